/* Where one processor's cycles go, function by function. It follows the machine's own call stack. */
#pragma once

#include "debug/hooks.h"

typedef struct {
    uint32_t address; /* on the bus, when it was first called */
    place_t place;
    call_kind_t kind; /* CALL_RESET for the top level: the code outside every call */
    uint64_t calls;
    uint64_t inclusive, exclusive; /* an interrupt's cycles are its own, and not those of what it interrupted */
    uint64_t whole_calls, whole_cycles, shortest, longest; /* of the calls that were seen from entry to return */
} profiled_function_t;

typedef LIST(profiled_function_t) profile_t;

typedef struct {
    uint32_t function;
    uint64_t cycles;
    bool interrupt, seen_entering;
} open_call_t;

/* A zeroed one is empty. It serves any machine of one game. */
typedef struct {
    profile_t functions; /* the top level first */
    uint32_t *buckets;   /* indexes into `functions`; 0 where free */
    size_t bucket_count;
    open_call_t open[CALL_STACK_DEPTH + 1]; /* the top level, then the processor's calls */
    size_t open_count;
    uint64_t clock, total_cycles;
    uint32_t thread; /* that `open` belongs to */
} profiler_t;

/* Adds a hook and returns its id. It goes on from where it was; if that is not here, call profiler_time_jumped. */
int profiler_attach(profiler_t *profiler, hooks_t *hooks, int processor);
/* Takes up the processor's clock and call stack as they are now. */
void profiler_time_jumped(profiler_t *profiler, const processor_t *cpu);
/* Gives the cycles up to now to the function that is running. */
void profiler_catch_up(profiler_t *profiler, const processor_t *cpu);
void profiler_clear(profiler_t *profiler);

/* The figures, with those of the calls in progress. The caller frees `items`. */
profile_t profiler_result(const profiler_t *profiler);
