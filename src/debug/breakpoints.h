/* Breakpoints that halt, count, log or respond. */
#pragma once

#include "debug/hit_record.h"

enum { MOST_BREAKPOINTS = 10000, MOST_LOGGED_HITS = 500000, HIT_REGISTERS = 12, NO_BREAKPOINT = -1 };

typedef enum { BREAKPOINT_BREAK, BREAKPOINT_COUNT, BREAKPOINT_LOG, BREAKPOINT_RESPOND } breakpoint_action_t;

/* As the user gave it, so that it can follow its labels into a rebuilt ROM. Each text may be NULL but `kinds`. */
typedef struct {
    const char *kinds; /* "read,write" */
    const char *start, *end, *memory, *processor, *condition, *name;
    const char *responses; /* see responses.h */
    breakpoint_action_t action;
    uint64_t most_logged, ignore_count;
    bool disabled;
} breakpoint_spec_t;

typedef struct {
    int id;
    breakpoint_spec_t spec;
    unsigned kinds;
    int memory; /* an index, or -1 for anywhere */
    uint32_t first, last;
    int processor;
    expression_t *condition;
    bool any_high_byte; /* of a 16-bit port */
    bool hears_restart; /* a `reset` on a computer: a jump to the reset address counts too */

    size_t responded;
    uint64_t reset_at; /* 1 + the instruction count at the latest press of the reset button */
    uint64_t count, logged, announced_count;
    int hook;
    struct debugger *debugger;
} breakpoint_t;

typedef struct {
    uint64_t number; /* from 1, never reused */
    int breakpoint;
    hit_record_t record;
    uint32_t registers[HIT_REGISTERS]; /* the first of those that replies show, in the model's order */
    size_t system_call;                /* 1 + the offset of its words in `system_calls`, or 0 */
} logged_hit_t;

typedef LIST(breakpoint_t *) breakpoint_list_t;

typedef struct {
    breakpoint_list_t list;
    int next_id; /* from 0, so that the id of a list's item is its index */
    LIST(logged_hit_t) hits;
    buffer_t system_calls;
    uint64_t last_hit_number;
} breakpoints_t;

/* Works out what a description means on this machine. NULL on failure; a bad condition also gives its position. */
breakpoint_t *breakpoint_create(const breakpoint_spec_t *spec, machine_t *machine, const labels_t *labels,
                                int64_t *fault_position, failure_t *failure);
breakpoint_t *breakpoint_copy(const breakpoint_t *breakpoint);
void breakpoint_free(breakpoint_t *breakpoint);

/* The hook that hears what the breakpoint watches on this machine; the caller gives it a function. */
hook_t breakpoint_hook(const breakpoint_t *breakpoint, const machine_t *machine);
bool breakpoint_matches(const breakpoint_t *breakpoint, const hit_t *hit);
const char *breakpoint_action_name(breakpoint_action_t action);
/* BREAKPOINT_BREAK for any other name. */
breakpoint_action_t breakpoint_action_named(const char *name);

/* Takes the breakpoint over and arms it. It gets the next id unless it has one. */
void breakpoints_add(struct debugger *debugger, breakpoint_t *breakpoint);
void breakpoints_remove(struct debugger *debugger, size_t index);
/* Removes them all with their hits; ids start again. */
void breakpoints_clear(struct debugger *debugger);
/* Zeroes the counts and drops the rows of one id, or of all for NO_BREAKPOINT. */
void breakpoints_reset_hits(breakpoints_t *breakpoints, int id);
const breakpoint_t *breakpoints_find(const breakpoints_t *breakpoints, int id);

/* After a reload: places each anew, by its labels. One that cannot be placed is removed, after `lost` is told why. */
void breakpoints_relocate(struct debugger *debugger,
                          void (*lost)(void *context, const breakpoint_t *, const failure_t *), void *context);
