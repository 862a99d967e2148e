/* Who wrote some bytes, found by replay. */
#pragma once

#include "analysis/history_search.h"

enum { WRITE_CALLERS = 16 };

typedef struct {
    hit_record_t hit; /* for a tool's write, `pc` is where the CPU stood */
    const char *tool; /* what a tool did: "write", "script", "cheat", "stateLoad", "powerCycle", "reset"; else NULL */
    uint64_t frames_ago;
    size_t depth;
    call_frame_t calls[WRITE_CALLERS]; /* the innermost, outermost first */
} found_write_t;

typedef struct {
    const memory_t *memory; /* of the live machine; an address space only for addresses that lead nowhere */
    uint32_t first, length;
    size_t wanted;
    bool only_changes;
    uint64_t most_frames;

    /* Results. */
    LIST(found_write_t) writes; /* newest first; the caller frees them */
    uint64_t frames_searched;
} write_search_t;

/* As history_search. What was found before an interruption is kept. */
stop_reason_t last_writes_find(slot_t *slot, write_search_t *search, control_t *control);

/* For other searches: a program's write with the innermost of `depth` calls, and what an action is called in `tool`. */
void last_writes_describe(found_write_t *write, hit_record_t hit, const processor_t *cpu, size_t depth);
const char *last_writes_tool_name(const action_t *action);
