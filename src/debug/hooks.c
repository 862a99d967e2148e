#include "debug/hooks.h"

static bool overlaps(uint32_t start, const hit_t *hit, uint32_t first, uint32_t last) {
    return start <= last && start + (hit_size(hit) - 1) >= first;
}

static bool in_range(const hook_t *hook, const hit_t *hit) {
    if (!hook->memory || !(hit->kind & FLAGS_WATCH)) return true;
    if (hook->memory == hit->through && overlaps(hit->address, hit, hook->first, hook->last)) return true;
    if (hit->place == PLACE_NONE) return false;
    if (hook->fixed_place != PLACE_NONE)
        return overlaps(hit->place, hit, hook->fixed_place, hook->fixed_place + (hook->last - hook->first));
    return place_memory(hit->place) == hook->memory->index &&
           overlaps(place_offset(hit->place), hit, hook->first, hook->last);
}

static bool concerns(const hook_t *hook, const hit_t *hit) {
    if (!(hook->kinds & hit->kind)) return false;
    if (hit->kind == HOOK_EVENT) return hook->events >> hit->event->kind & 1;
    return (hook->processor == ANY_PROCESSOR || hook->processor == hit->cpu->index) && in_range(hook, hit);
}

static bool tell(hooks_t *hooks, const hit_t *hit, bool halting) {
    bool stop = false;
    /* By index, since a hook may add others; those wait for the next hit. */
    for (size_t i = 0, count = hooks->list.count; i < count; i++) {
        hook_t *hook = &hooks->list.items[i];
        if (hook->halts != halting || !concerns(hook, hit)) continue;
        if (hit->kind == HOOK_EXECUTE) {
            if (hook->heard[hit->cpu->index] == hit->cpu->instructions + 1) continue;
            hook->heard[hit->cpu->index] = hit->cpu->instructions + 1;
        }
        stop |= hook->function(hook->context, hit);
    }
    return stop;
}

bool hooks_dispatch(hooks_t *hooks, const hit_t *hit) {
    bool stop = tell(hooks, hit, true);
    if (stop && hit->kind == HOOK_EXECUTE && hit->cpu->index == 0) {
        hit->cpu->offered = 0; /* the other hooks hear of it when it runs */
        return true;
    }
    stop |= tell(hooks, hit, false);
    if (stop) {
        probe_stop(hooks->machine);
        hit->cpu->held = hit->cpu->index > 0;
    }
    return stop;
}

static bool on_execute(void *context, processor_t *cpu, uint32_t address, place_t place) {
    return hooks_dispatch(context, &(hit_t){HOOK_EXECUTE, cpu, cpu->bus->memory, address, .place = place});
}

static void on_access(void *context, access_t *access) {
    hooks_t *hooks = context;
    hook_kind_t kind = access->traits & ACCESS_WRITE ? HOOK_WRITE : HOOK_READ;
    hooks->inside = access;
    hooks_dispatch(hooks,
                   &(hit_t){kind, access->cpu, access->through, access->address, access->place, .access = access});
    hooks->inside = NULL;
}

static void on_call(void *context, processor_t *cpu, const call_frame_t *frame) {
    static const hook_kind_t kinds[] = {[CALL_SUBROUTINE] = HOOK_CALL,
                                        [CALL_IRQ] = HOOK_IRQ,
                                        [CALL_NMI] = HOOK_NMI,
                                        [CALL_BRK] = HOOK_BRK,
                                        [CALL_RESET] = HOOK_RESET};
    hooks_dispatch(context,
                   &(hit_t){kinds[frame->kind], cpu, cpu->bus->memory, frame->to, frame->to_place, .call = frame});
}

static hit_t hit_at_instruction(hook_kind_t kind, processor_t *cpu) {
    return (hit_t){kind, cpu, cpu->bus->memory, cpu->instruction_address,
                   .place = bus_place(cpu->bus, cpu->instruction_address)};
}

static void on_unwound(void *context, processor_t *cpu) {
    hit_t hit = hit_at_instruction(HOOK_UNWOUND, cpu);
    hooks_dispatch(context, &hit);
}

static void on_halt(void *context, processor_t *cpu, const char *instruction) {
    hit_t hit = hit_at_instruction(HOOK_HALT, cpu);
    hit.text = instruction;
    hooks_dispatch(context, &hit);
}

static void on_event(void *context, const hardware_event_t *event) {
    hooks_t *hooks = context;
    hit_t hit = hit_at_instruction(HOOK_EVENT, &hooks->machine->processors[0]);
    hit.event = event;
    hooks_dispatch(hooks, &hit);
}

static void on_log(void *context, const char *source, const char *text) {
    hooks_t *hooks = context;
    hit_t hit = hit_at_instruction(HOOK_LOG, &hooks->machine->processors[0]);
    hit.source = source;
    hit.text = text;
    hooks_dispatch(hooks, &hit);
}

void hooks_attach(hooks_t *hooks, machine_t *machine) {
    static const probe_listener_t listener = {on_execute, on_access, on_call, on_unwound, on_halt, on_event, on_log};
    *hooks = (hooks_t){.machine = machine};
    machine->listener = &listener;
    machine->listener_context = hooks;
}

void hooks_free(hooks_t *hooks) {
    free(hooks->list.items);
    *hooks = (hooks_t){0};
}

static uint8_t flags_of(const hook_t *hook) {
    if (hook->passive) return 0;
    return hook->kinds & (hook->memory ? FLAGS_WATCH : HOOKS_ACCESS);
}

static void set_flags(machine_t *machine, const hook_t *hook) {
    uint8_t flags = flags_of(hook);
    if (flags && hook->memory) probe_watch(&machine->memories[hook->memory->index], hook->first, hook->last, flags);
    for (unsigned i = 0; flags && !hook->memory && i < machine->memory_count; i++)
        if (!machine->memories[i].bus) probe_watch(&machine->memories[i], 0, UINT32_MAX, flags);
}

static void set_switches(hooks_t *hooks, const hook_t *hook) {
    machine_t *machine = hooks->machine;
    if (hook->kinds & HOOK_EVENT) machine->wanted_events |= hook->events;
    if (hook->passive) return;
    for (int i = 0; i < machine->processor_count; i++) {
        if (hook->processor != ANY_PROCESSOR && hook->processor != i) continue;
        if (!hook->memory) machine->processors[i].forced_flags |= hook->kinds & HOOK_EXECUTE;
        if (hook->kinds & (HOOK_CALL | HOOK_UNWOUND)) machine->processors[i].watch_calls = true;
    }
    hooks->lockstep |= hook->halts && (hook->processor > 0 || (hook->memory && hook->memory->processor > 0));
}

int hooks_add(hooks_t *hooks, hook_t hook) {
    hook.id = ++hooks->last_id;
    const bus_t *bus = hook.memory ? hook.memory->bus : NULL;
    hook.fixed_place = bus ? bus_fixed_place(bus, hook.first, hook.last) : PLACE_NONE;
    LIST_ADD(&hooks->list, hook);
    set_flags(hooks->machine, &hook);
    set_switches(hooks, &hook);
    /* A second processor has been offered the instruction that it stands at; the new hook should hear of it too. */
    for (int i = 1; i < hooks->machine->processor_count && !hooks->inside; i++)
        hooks->machine->processors[i].offered = 0;
    return hook.id;
}

void hooks_remove(hooks_t *hooks, int id) {
    /* Ids only grow along the list. */
    size_t low = 0, high = hooks->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (hooks->list.items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == hooks->list.count || hooks->list.items[low].id != id) return;
    hooks->stale_flags |= flags_of(&hooks->list.items[low]) != 0;
    hooks->list.items[low].kinds = 0;
    hooks->removed = true;
}

void hooks_prepare(hooks_t *hooks) {
    if (!hooks->removed) return;
    machine_t *machine = hooks->machine;
    if (hooks->stale_flags) probe_clear_watches(machine);
    machine->wanted_events = 0;
    hooks->lockstep = false;
    for (int i = 0; i < machine->processor_count; i++) {
        machine->processors[i].forced_flags = 0;
        machine->processors[i].watch_calls = false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < hooks->list.count; i++) {
        const hook_t *hook = &hooks->list.items[i];
        if (!hook->kinds) continue;
        if (hooks->stale_flags) set_flags(machine, hook);
        set_switches(hooks, hook);
        hooks->list.items[kept++] = *hook;
    }
    hooks->list.count = kept;
    hooks->removed = hooks->stale_flags = false;
}

void hooks_forget_position(hooks_t *hooks) {
    for (size_t i = 0; i < hooks->list.count; i++)
        for (int cpu = 0; cpu < MACHINE_MAX_PROCESSORS; cpu++) hooks->list.items[i].heard[cpu] = 0;
}

const char *hook_kind_name(hook_kind_t kind) {
    static const char *const names[] = {"read",  "write", "exec",   "irq",  "nmi",   "brk",
                                        "reset", "call",  "return", "halt", "event", "log"};
    return names[__builtin_ctz(kind)];
}
