/* The call stack of a CPU whose calls leave their return address in a register. The stack pointer does not move at a
 * call there, so a frame ends when the program jumps to its return address with its stack pointer. */
#pragma once

#include "machine/probe.h"

enum { PARKED_THREADS = 24, PARKED_DEPTH = 32 };

/* The innermost calls of a thread that is not running. */
typedef struct {
    uint32_t thread, depth;
    uint32_t parked_at; /* the count of switches */
    call_frame_t calls[PARKED_DEPTH];
} parked_stack_t;

typedef struct {
    uint32_t switches;
    parked_stack_t stacks[PARKED_THREADS];
} parked_threads_t;

/* Puts them, and the processor's `thread`, in the state. */
void linked_calls_add_state(processor_t *cpu, parked_threads_t *parked);

/* A call, an interrupt or an exception, with pc at its target. */
void linked_call(processor_t *cpu, call_kind_t kind, uint32_t from, uint32_t target, uint32_t return_address,
                 uint32_t stack_pointer);
/* A jump through the link register, and the return from an exception. Either may go on in another thread, unless
 * `parked` is NULL. */
void linked_return(processor_t *cpu, parked_threads_t *parked, uint32_t target, uint32_t stack_pointer);
void linked_resume(processor_t *cpu, parked_threads_t *parked, uint32_t target, uint32_t stack_pointer);

static inline bool linked_frame_ends(const call_frame_t *frame, uint32_t target, uint32_t stack_pointer) {
    return frame->return_address == target && frame->stack_pointer == stack_pointer;
}

/* The usual cases, for a core that knows the places and has seen that the target has no FLAG_NEW_CALL. When they
 * return false they have done nothing, and the functions above must be called. */

ALWAYS_INLINE bool linked_call_quietly(processor_t *cpu, call_frame_t frame) {
    if (!PROBE_ENABLED) return true;
    uint32_t depth = cpu->call_depth;
    if (UNLIKELY(cpu->watch_calls || depth == CALL_STACK_DEPTH)) return false;
    if (UNLIKELY(depth && linked_frame_ends(&cpu->calls[depth - 1], frame.return_address, frame.stack_pointer)))
        return false;
    cpu->calls[depth] = frame;
    cpu->call_depth = depth + 1;
    return true;
}

ALWAYS_INLINE bool linked_return_quietly(processor_t *cpu, uint32_t target, uint32_t stack_pointer) {
    if (!PROBE_ENABLED) return true;
    uint32_t depth = cpu->call_depth;
    if (UNLIKELY(cpu->watch_calls || !depth || !linked_frame_ends(&cpu->calls[depth - 1], target, stack_pointer)))
        return false;
    cpu->call_depth = depth - 1;
    return true;
}
