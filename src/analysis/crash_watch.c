#include "analysis/crash_watch.h"

#include <stdio.h>
#include <string.h>

enum {
    SHORTEST_UNSET_CODE = 8,
    DEEPEST_IN_ONE_PAGE = 80, /* a stack of 256 bytes holds 85 interrupts */
    LEAKING_FRAMES = 24,
    TRAIL_SHARE_OF_SECOND = 500,
};

static void record(crash_watch_t *watch, const processor_t *cpu, crash_cause_t cause, uint32_t address, bool begun,
                   const char *detail) {
    crash_t *crash = watch->crash;
    if (crash->cause || player_position(watch->shadow) < watch->first_position) return;
    *crash = (crash_t){cause,
                       .at = evidence_code(cpu, address),
                       .callers = evidence_callers(cpu),
                       .frame = cpu->machine->frame,
                       .position = player_position(watch->shadow),
                       .instructions = cpu->instructions - begun};
    snprintf(crash->detail, sizeof crash->detail, "%s", detail);
}

static bool holds_no_code(const machine_t *machine, place_t place) {
    return place == PLACE_NONE || machine->memories[place_memory(place)].registers;
}

/* NULL if the handler may be a real one. */
static const char *fault_of_handler(const crash_watch_t *watch, const hit_t *hit) {
    processor_t *cpu = hit->cpu;
    if (cpu->model->links_calls) return NULL; /* the core itself knows its fatal exceptions */
    if (holds_no_code(cpu->machine, hit->place)) return "leads to no memory";
    if (!(uint16_t)hit->address || (uint16_t)hit->address == UINT16_MAX) return "is blank";
    if (unset_ram_holds(watch->unset, hit->place, 1)) return "leads to RAM that was never written";
    if (cpu->model->reset_address && hit->address == cpu->model->reset_address(processor_peek, cpu))
        return "restarts the program";
    if (hit->address == hit->call->from) return "leads to the same instruction";
    return evidence_code(cpu, hit->address).instruction.flow == FLOW_RETURN ? "leads to a bare return" : NULL;
}

static unsigned stack_bits(const processor_t *cpu) { return cpu->model->registers[cpu->model->stack_pointer].bits; }

static bool on_flow(void *context, const hit_t *hit) {
    crash_watch_t *watch = context;
    const processor_t *cpu = hit->cpu;
    if (watch->crash->cause) return false;
    const char *fault = hit->kind == HOOK_BRK ? fault_of_handler(watch, hit) : NULL;
    if (hit->kind == HOOK_HALT)
        record(watch, cpu, CRASH_STOPPED, hit->address, true, hit->text);
    else if (fault)
        record(watch, cpu, CRASH_BREAK, hit->call->from, true, fault);
    else if (!cpu->model->links_calls &&
             cpu->call_depth >= (stack_bits(cpu) > 8 ? CALL_STACK_DEPTH : DEEPEST_IN_ONE_PAGE))
        record(watch, cpu, CRASH_DEEP_STACK, hit->call->from, true, "");
    return false;
}

static bool on_flagged_instruction(void *context, const hit_t *hit) {
    crash_watch_t *watch = context;
    /* Behind an MMU such a fetch is an exception, which a program may handle. */
    if (!hit->cpu->bus->translation && holds_no_code(hit->cpu->machine, hit->place))
        record(watch, hit->cpu, CRASH_UNMAPPED, hit->address, false, "");
    else if (unset_ram_holds(watch->unset, hit->place, SHORTEST_UNSET_CODE))
        record(watch, hit->cpu, CRASH_UNSET_CODE, hit->address, false, "");
    return false;
}

void crash_watch_arm(crash_watch_t *watch) {
    hooks_t *hooks = &watch->shadow->hooks;
    machine_t *machine = hooks->machine;
    const processor_t *cpu = machine->processors;
    unsigned calls = evidence_is_costly(machine) ? 0 : HOOK_CALL | HOOKS_INTERRUPT;
    hooks_add(hooks, (hook_t){HOOK_HALT, .processor = ANY_PROCESSOR, .function = on_flow, .context = watch});
    if (calls) hooks_add(hooks, (hook_t){calls, .function = on_flow, .context = watch});
    hooks_add(hooks, (hook_t){HOOK_EXECUTE, .passive = true, .function = on_flagged_instruction, .context = watch});
    const memory_t *io = machine_memory_with_role(machine, MEMORY_IO);
    if (io && !cpu->bus->translation) {
        /* This hook's removal also clears the flags of unmapped addresses. */
        hooks_add(hooks,
                  (hook_t){HOOK_EXECUTE, io, 0, io->size - 1, .function = on_flagged_instruction, .context = watch});
        for (size_t i = 0; i < (size_t)1 << cpu->bus->page_bits; i++) cpu->bus->unmapped_flags[i] |= FLAG_WATCH_EXECUTE;
    }
    watch->equal_steps = 0;
    if (watch->crash->cause || machine_timing(machine).activity[0] != CPU_STOPPED) return;
    record(watch, cpu, CRASH_STOPPED, cpu->instruction_address, true, "an instruction that stops it");
    watch->crash->before_history = watch->crash->cause;
}

void crash_watch_frame_ended(crash_watch_t *watch) {
    const processor_t *cpu = watch->shadow->machine->processors;
    uint64_t stack = cpu->model->get(cpu->core, cpu->model->stack_pointer), mask = UINT64_MAX >> (64 - stack_bits(cpu));
    uint64_t step = (watch->stack - stack) & mask;
    watch->equal_steps = step && step <= mask / 2 && step == watch->stack_step ? watch->equal_steps + 1 : 0;
    watch->stack = stack;
    watch->stack_step = step;
    if (watch->equal_steps < LEAKING_FRAMES) return;
    char detail[32];
    snprintf(detail, sizeof detail, "%u", (unsigned)step);
    record(watch, cpu, CRASH_LEAKING_STACK, processor_pc(cpu), false, detail);
}

static bool on_trail(void *context, const hit_t *hit) {
    crash_t *crash = context;
    if (hit->cpu->instructions >= crash->instructions) return false;
    if (crash->trail_length == CRASH_TRAIL_LENGTH)
        memmove(crash->trail, crash->trail + 1, --crash->trail_length * sizeof *crash->trail);
    crash->trail[crash->trail_length++] = evidence_code(hit->cpu, hit->address);
    return false;
}

void crash_find_trail(slot_t *slot, crash_t *crash, control_t *control) {
    if (crash->before_history || crash->cause == CRASH_LEAKING_STACK) return;
    uint64_t lead = slot->machine->cycles_per_second / TRAIL_SHARE_OF_SECOND;
    replay_t replay = {{{.position = crash->position - MIN(crash->position, lead)}, slot->player.bearings.next_action},
                       .control = control};
    const checkpoint_t *start = timeline_before(&slot->timeline, replay.end.moment.position, 0, true);
    player_t *shadow = replay_from(slot, start ? start : slot->timeline.checkpoints.items);
    if (replay_run(shadow, &replay) != STOP_DONE) return;
    machine_catch_up(shadow->machine);
    hooks_add(&shadow->hooks,
              (hook_t){HOOK_EXECUTE, .processor = crash->at.cpu->index, .function = on_trail, .context = crash});
    replay.end.moment.position = crash->position;
    replay_run(shadow, &replay);
}

const code_site_t *crash_last_good_instruction(const crash_t *crash) {
    if (!crash->trail_length) return NULL;
    const code_site_t *last = &crash->trail[crash->trail_length - 1];
    bool in_slot = last->cpu->model->in_delay_slot && last > crash->trail &&
                   last->address + last->instruction.length != crash->at.address;
    return in_slot ? last - 1 : last;
}
