#include "machine/linked_calls.h"

#include <stdio.h>
#include <string.h>

static const state_field_t stack_fields[] = {
    STATE_OBSERVED(parked_stack_t, thread, 0),
    STATE_OBSERVED(parked_stack_t, depth, PARKED_DEPTH),
    STATE_OBSERVED(parked_stack_t, parked_at, 0),
    STATE_OBSERVED(parked_stack_t, calls, 0),
    STATE_END,
};

static const state_field_t parked_fields[] = {
    STATE_OBSERVED(parked_threads_t, switches, 0),
    STATE_STRUCT(parked_threads_t, stacks, parked_stack_t, stack_fields),
    STATE_END,
};

static const state_field_t thread_fields[] = {STATE_OBSERVED(processor_t, thread, 0), STATE_END};

void linked_calls_add_state(processor_t *cpu, parked_threads_t *parked) {
    char section[64];
    snprintf(section, sizeof section, "threads.%s", cpu->name);
    state_add(&cpu->machine->state, section, parked, parked_fields);
    state_add(&cpu->machine->state, section, cpu, thread_fields);
}

static void unwind_to(processor_t *cpu, uint32_t depth) {
    const probe_listener_t *listener = cpu->machine->listener;
    cpu->call_depth = depth;
    if (cpu->watch_calls && listener && listener->unwound) listener->unwound(cpu->machine->listener_context, cpu);
}

void linked_call(processor_t *cpu, call_kind_t kind, uint32_t from, uint32_t target, uint32_t return_address,
                 uint32_t stack_pointer) {
    if (!PROBE_ENABLED) return;
    machine_t *machine = cpu->machine;
    /* The same call again, with no return between: it serves as a jump, or only to learn the address. */
    if (cpu->call_depth && linked_frame_ends(&cpu->calls[cpu->call_depth - 1], return_address, stack_pointer))
        unwind_to(cpu, cpu->call_depth - 1);
    if (cpu->call_depth == CALL_STACK_DEPTH) {
        cpu->call_depth = CALL_STACK_DEPTH / 2;
        memmove(cpu->calls, cpu->calls + CALL_STACK_DEPTH / 2, sizeof cpu->calls / 2);
    }
    place_t place = bus_place(cpu->bus, target);
    call_frame_t *frame = &cpu->calls[cpu->call_depth++];
    *frame = (call_frame_t){from, target, return_address, bus_place(cpu->bus, from), place, stack_pointer, kind};
    if (place != PLACE_NONE)
        probe_log_range(machine, &machine->memories[place_memory(place)], place_offset(place), 1, LOGGED_SUBROUTINE);
    if ((kind != CALL_SUBROUTINE || cpu->watch_calls) && machine->listener && machine->listener->call)
        machine->listener->call(machine->listener_context, cpu, frame);
}

/* The index of the frame that ends, or -1. A handler may go on after the instruction that it was called for. */
static int find_frame(const call_frame_t *calls, uint32_t depth, uint32_t target, uint32_t stack_pointer) {
    for (int i = (int)depth - 1; i >= 0; i--) {
        uint32_t skipped = calls[i].kind == CALL_SUBROUTINE ? 0 : 8;
        if (calls[i].stack_pointer == stack_pointer && target - calls[i].return_address <= skipped) return i;
    }
    return -1;
}

/* Takes an empty slot, or else that of the thread which has slept longest. */
static void park(processor_t *cpu, parked_threads_t *parked) {
    parked->switches++;
    if (!cpu->call_depth) return;
    parked_stack_t *slot = parked->stacks;
    for (parked_stack_t *other = slot; slot->depth && other < parked->stacks + PARKED_THREADS; other++)
        if (!other->depth || other->parked_at < slot->parked_at) slot = other;
    slot->thread = cpu->thread;
    slot->parked_at = parked->switches;
    slot->depth = MIN(cpu->call_depth, PARKED_DEPTH);
    memcpy(slot->calls, cpu->calls + cpu->call_depth - slot->depth, slot->depth * sizeof *cpu->calls);
}

static bool go_back(processor_t *cpu, parked_threads_t *parked, uint32_t target, uint32_t stack_pointer) {
    int frame = find_frame(cpu->calls, cpu->call_depth, target, stack_pointer);
    for (int i = 0; frame < 0 && parked && i < PARKED_THREADS; i++) {
        parked_stack_t *stack = &parked->stacks[i];
        frame = find_frame(stack->calls, stack->depth, target, stack_pointer);
        if (frame < 0) continue;
        parked_stack_t woken = *stack;
        stack->depth = 0;
        park(cpu, parked);
        cpu->thread = woken.thread;
        memcpy(cpu->calls, woken.calls, frame * sizeof *cpu->calls);
    }
    if (frame >= 0) unwind_to(cpu, frame);
    return frame >= 0;
}

void linked_return(processor_t *cpu, parked_threads_t *parked, uint32_t target, uint32_t stack_pointer) {
    if (!PROBE_ENABLED || go_back(cpu, parked, target, stack_pointer)) return;
    /* A longjmp: the calls that were made with no more stack than there is now are over. */
    uint32_t depth = cpu->call_depth;
    while (depth && cpu->calls[depth - 1].kind == CALL_SUBROUTINE &&
           cpu->calls[depth - 1].stack_pointer <= stack_pointer)
        depth--;
    if (depth != cpu->call_depth) unwind_to(cpu, depth);
}

void linked_resume(processor_t *cpu, parked_threads_t *parked, uint32_t target, uint32_t stack_pointer) {
    if (!PROBE_ENABLED || go_back(cpu, parked, target, stack_pointer)) return;
    for (uint32_t depth = cpu->call_depth; depth--;) {
        /* The handler sends the same thread somewhere else. */
        if (cpu->calls[depth].kind == CALL_SUBROUTINE || cpu->calls[depth].stack_pointer != stack_pointer) continue;
        unwind_to(cpu, depth);
        return;
    }
    if (parked) {
        park(cpu, parked);
        cpu->thread = parked->switches;
    }
    unwind_to(cpu, 0);
}
