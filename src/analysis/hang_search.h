/* Tells a program that is stuck from one that waits for vblank, a timer or the player. */
#pragma once

#include "analysis/evidence.h"
#include "session/replay.h"

enum { HANG_LONGEST_LOOP = 64, HANG_MOST_READS = 32 };

typedef enum { HANG_NONE, HANG_ON_RAM, HANG_ON_REGISTER, HANG_ON_INTERRUPT, HANG_ENDLESS } hang_cause_t;

/* Something that the loop reads. */
typedef struct {
    const memory_t *through;
    uint32_t address;
    place_t place;
    uint8_t size;
    uint64_t value;
    bool is_register, changed_by_loop, changed_by_others;
    code_site_t writer; /* outside the loop */
} loop_read_t;

typedef struct {
    code_site_t code;
    bool went_on, jumped;
    uint32_t reads; /* a bit for each that was made since the jump before */
    int last_read;  /* of those; -1 for none */
} loop_step_t;

typedef struct {
    hang_cause_t cause;
    loop_step_t steps[HANG_LONGEST_LOOP];
    size_t step_count;
    loop_read_t reads[HANG_MOST_READS];
    size_t read_count;
    const loop_read_t *awaited;
    code_site_t at;
    callers_t callers;
    bool interrupts_masked, in_handler, in_exception, picture_changes;
    uint64_t interrupts; /* taken while no input was tried */
    int frames, inputs_tried;

    struct {
        code_site_t at;
        cpu_activity_t activity;
    } others[MACHINE_MAX_PROCESSORS];
} hang_t;

/* Runs the shadow on from where it stands, beyond history. It removes the hooks that it finds there. */
stop_reason_t hang_search(player_t *shadow, hang_t *hang, control_t *control);
