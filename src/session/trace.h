/* Streams a slot's instructions and hardware events to a file. */
#pragma once

#include "debug/event_tap.h"
#include "debug/trace_format.h"
#include "session/slot.h"

typedef struct {
    const processor_t *cpu;
    bool instructions, use_labels, ports, zxtl;
    trace_format_t *format;
    expression_t *condition; /* may be NULL */
    LIST(hook_t) ranges;     /* none: everywhere */
    event_choice_t events;
    uint64_t most_lines, most_bytes, frames;
} trace_plan_t;

typedef struct {
    path_t path;
    uint64_t lines, bytes;
    sha1_t sha1;
    bool truncated;
} trace_report_t;

void trace_plan_free(trace_plan_t *plan);

/* Opens the file and, if that works, takes the plan over. Rows are written once trace_begin has been called. */
bool trace_open(slot_t *slot, const char *path, trace_plan_t *plan, failure_t *failure);
void trace_begin(slot_t *slot);
/* A trace that is not stopped is finished when its game is closed. */
bool trace_stop(slot_t *slot, trace_report_t *report, failure_t *failure);
void trace_discard(slot_t *slot);

/* What an extension that owns an event tap passes on to it. */
void trace_tap_acted(event_tap_t *tap, const action_t *action);
void trace_tap_changed(event_tap_t *tap, slot_change_t change);
