/* Notices the first sign that a program has left its code. */
#pragma once

#include "analysis/unset_ram.h"
#include "session/replay.h"

enum { CRASH_TRAIL_LENGTH = 8 };

typedef enum {
    CRASH_NONE,
    CRASH_STOPPED,
    CRASH_BREAK,
    CRASH_UNMAPPED,
    CRASH_UNSET_CODE,
    CRASH_DEEP_STACK,
    CRASH_LEAKING_STACK,
} crash_cause_t;

typedef struct {
    crash_cause_t cause;
    char detail[96];
    code_site_t at;
    callers_t callers;
    uint64_t frame, position, instructions; /* begun before the one at fault */
    bool before_history;                    /* it was found stopped, so `frame` is only a bound */
    code_site_t trail[CRASH_TRAIL_LENGTH];  /* what ran before, oldest first */
    size_t trail_length;
} crash_t;

typedef struct {
    crash_t *crash;
    player_t *shadow;
    const unset_ram_t *unset;
    uint64_t first_position; /* what happened before the latest reset is over */
    uint64_t stack, stack_step;
    int equal_steps;
} crash_watch_t;

void crash_watch_arm(crash_watch_t *watch);
void crash_watch_frame_ended(crash_watch_t *watch);
/* Replays the moments before the crash, for its trail. */
void crash_find_trail(slot_t *slot, crash_t *crash, control_t *control);
/* The instruction that led to the one at fault: the jump, and not its delay slot. NULL without a trail. */
const code_site_t *crash_last_good_instruction(const crash_t *crash);
