#include "remote/gdb_target.h"

#include "analysis/travel.h"
#include "session/run.h"
#include "session/session.h"

/* A slice ends long before its deadline, which is for a script that hangs. */
#define SLICE_NS (100 * NANOSECONDS_PER_MS)
#define SLICE_DEADLINE_NS (10 * NANOSECONDS_PER_SECOND)

static processor_t *cpu_of(const gdb_target_t *target) { return &target->slot->machine->processors[0]; }

static void forget_game(void *context, slot_t *slot) {
    gdb_target_t *target = context;
    for (size_t i = 0; i < target->points.count; i++)
        hooks_remove(&slot->player.hooks, target->points.items[i].hook.id);
    free(target->points.items);
    target->closed = true;
}

static const extension_type_t target_type = {.destroy = forget_game};

void gdb_target_attach(gdb_target_t *target, slot_t *slot) {
    target->slot = slot;
    target->was_running = slot->running;
    target->stop = (gdb_stop_t){.signal = GDB_SIGTRAP};
    slot_pause(slot);
    slot_add_extension(slot, &target_type, target);
}

void gdb_target_detach(gdb_target_t *target) {
    slot_remove_extension(target->slot, &target_type);
    if (target->was_running) slot_resume(target->slot);
}

static bool point_was_hit(const gdb_point_t *point, const hit_record_t *hit) {
    const hook_t *hook = &point->hook;
    bool by_address = hook->memory->index == hit->through;
    if (!(hook->kinds & hit->kind) || (!by_address && hook->memory->index != place_memory(hit->place))) return false;
    uint32_t first = by_address ? hit->address : place_offset(hit->place);
    return first <= hook->last && first + (hit->size - 1) >= hook->first;
}

static void stop_at_hit(gdb_target_t *target, const hit_record_t *hit) {
    target->stop = (gdb_stop_t){.signal = GDB_SIGTRAP};
    for (size_t i = 0; i < target->points.count && !target->stop.at_point; i++) {
        target->stop.point = target->points.items[i];
        target->stop.at_point = point_was_hit(&target->stop.point, hit);
    }
}

/* It may be a tool or `resume` that runs the machine, so the hooks note their own stops. */
static bool on_point(void *context, const hit_t *hit) {
    gdb_target_t *target = context;
    debugger_t *debugger = &target->slot->debugger;
    if (debugger_is_leaving(debugger, hit) || hit_is_idle_access(hit)) return false;
    hit_record_t record = hit_record(hit);
    if (!target->stop.signal) stop_at_hit(target, &record);
    return debugger_stop_at(debugger, STOP_BREAKPOINT, hit, NO_BREAKPOINT);
}

static hook_t hook_for(gdb_target_t *target, gdb_point_type_t type, uint32_t first, uint32_t length) {
    static const unsigned kinds[] = {HOOK_EXECUTE, HOOK_EXECUTE, HOOK_WRITE, HOOK_READ, HOOKS_ACCESS};
    const bus_t *bus = cpu_of(target)->bus;
    uint32_t last = type < POINT_WRITE ? first : first + (length - 1);
    hook_t hook = {kinds[type], bus->memory, first, last, .halts = true, .function = on_point, .context = target};
    place_t place = bus_place(bus, first);
    if (type < POINT_WRITE || place == PLACE_NONE || bus_place(bus, last) != place + (last - first)) return hook;
    /* A variable changes through its mirrors too. */
    hook.memory = &target->slot->machine->memories[place_memory(place)];
    hook.first = place_offset(place);
    hook.last = hook.first + (last - first);
    return hook;
}

void gdb_target_remove_point(gdb_target_t *target, gdb_point_type_t type, uint64_t address, uint32_t length) {
    for (size_t i = target->points.count; i-- > 0;) {
        const gdb_point_t *point = &target->points.items[i];
        if (point->type != type || point->address != address || point->length != length) continue;
        hooks_remove(target->slot->debugger.hooks, point->hook.id);
        LIST_REMOVE(&target->points, i, 1);
    }
}

bool gdb_target_add_point(gdb_target_t *target, gdb_point_type_t type, uint64_t address, uint32_t length) {
    gdb_target_remove_point(target, type, address, length);
    if (target->points.count == GDB_MOST_POINTS) return false;
    gdb_point_t point = {type, address, length, hook_for(target, type, (uint32_t)address, length)};
    point.hook.id = hooks_add(target->slot->debugger.hooks, point.hook);
    LIST_ADD(&target->points, point);
    return true;
}

/* GDB takes a jump and its delay slot as one step. */
static bool on_step(void *context, const hit_t *hit) {
    gdb_target_t *target = context;
    if (hit->cpu->instructions == target->instructions_before || processor_in_delay_slot(hit->cpu)) return false;
    if (hit->address >= target->motion.range_start && hit->address < target->motion.range_end) return false;
    if (!target->stop.signal) target->stop.signal = GDB_SIGTRAP;
    return debugger_stop_at(&target->slot->debugger, STOP_DONE, hit, 0);
}

static bool has_crashed(const slot_t *slot) { return machine_timing(slot->machine).activity[0] == CPU_STOPPED; }

static void begin_run(gdb_target_t *target) {
    slot_t *slot = target->slot;
    processor_t *cpu = cpu_of(target);
    if (has_crashed(slot)) target->stop.signal = GDB_SIGSEGV;
    slot_pause(slot);
    slot->running = true; /* a tool that pauses or moves the machine clears it */
    debugger_leave(&slot->debugger, cpu);
    if (!target->motion.steps) return;
    travel_note_step(slot, cpu);
    target->instructions_before = cpu->instructions;
    target->step_hook =
        hooks_add(slot->debugger.hooks, (hook_t){HOOK_EXECUTE, .halts = true, .function = on_step, .context = target});
}

typedef struct {
    gdb_target_t *target;
    int64_t end_ns;
} slice_t;

static stop_reason_t check_slice(void *context, slot_t *slot, bool frame_ended) {
    const slice_t *slice = context;
    gdb_target_t *target = slice->target;
    if (!frame_ended) return STOP_NONE;
    if (target->interrupted(target->context)) return STOP_PAUSED;
    return slot->lock_waiters || clock_now_ns() >= slice->end_ns ? STOP_DONE : STOP_NONE;
}

static int run_slice(gdb_target_t *target) {
    slot_t *slot = target->slot;
    const settings_t *settings = &slot->session->settings;
    slice_t slice = {target, clock_now_ns() + SLICE_NS};
    control_t control = {.deadline_ns = slice.end_ns + SLICE_DEADLINE_NS};
    run_t run = {.check = check_slice, .context = &slice, .real_time = settings->video || settings->audio};
    slot->control = &control;
    stop_reason_t reason = slot_run(slot, &run, &control);
    slot->control = NULL;
    switch (reason) {
    case STOP_DONE: return 0;
    case STOP_PAUSED: return GDB_SIGINT;
    case STOP_BREAK: return has_crashed(slot) ? GDB_SIGSEGV : GDB_SIGTRAP;
    case STOP_BREAKPOINT:
    case STOP_SCRIPT_DONE: return GDB_SIGTRAP;
    default: return GDB_SIGABRT;
    }
}

void gdb_target_run(gdb_target_t *target, gdb_motion_t motion) {
    slot_t *slot = target->slot;
    pthread_mutex_t *lock = slot_lock(slot);
    target->stop = (gdb_stop_t){0};
    target->motion = motion;
    target->step_hook = 0;
    if (!target->closed) begin_run(target);
    while (!target->closed && !target->stop.signal) {
        int signal = slot->running ? run_slice(target) : GDB_SIGINT;
        if (!target->stop.signal) target->stop.signal = signal;
        if (target->stop.signal) break;
        pthread_mutex_unlock(lock);
        if (slot->lock_waiters) clock_sleep_ns(NANOSECONDS_PER_MS);
        lock = slot_lock(slot);
    }
    if (!target->closed) {
        hooks_remove(slot->debugger.hooks, target->step_hook);
        slot_pause(slot);
    }
    pthread_mutex_unlock(lock);
}

typedef struct {
    gdb_target_t *target;
    control_t control;
} search_t;

static void watch_search(void *context, double done, double total) {
    (void)done, (void)total;
    search_t *search = context;
    if (search->target->interrupted(search->target->context)) search->control.interruption = STOP_PAUSED;
}

static stop_reason_t step_back(gdb_target_t *target, control_t *control) {
    stop_reason_t found = STOP_CONDITION;
    for (int steps = 0; found == STOP_CONDITION && steps < 2; steps++) {
        if (steps && !processor_in_delay_slot(cpu_of(target))) break;
        found = travel_to_instruction(target->slot, 0, &(uint64_t){1}, control);
        if (found == STOP_CONDITION) replay_travel(target->slot);
    }
    return found;
}

static stop_reason_t continue_back(gdb_target_t *target, control_t *control) {
    slot_t *slot = target->slot;
    hook_t *hooks = alloc_zeroed((target->points.count + 1) * sizeof *hooks);
    for (size_t i = 0; i < target->points.count; i++) hooks[i] = target->points.items[i].hook;
    travel_goal_t goal = {.hooks = hooks, .hook_count = target->points.count};
    stop_reason_t found = goal.hook_count ? travel_to_goal(slot, &goal, control) : STOP_DONE;
    free(hooks);
    if (found == STOP_DONE) {
        replay_from(slot, slot->timeline.checkpoints.items);
        replay_travel(slot);
    }
    if (found != STOP_CONDITION) return found;
    replay_travel(slot);
    stop_at_hit(target, &goal.hit);
    /* Backwards, a watchpoint has been passed once its access is undone. */
    return goal.hit.kind & HOOKS_ACCESS ? step_back(target, control) : found;
}

void gdb_target_run_back(gdb_target_t *target, bool one_step) {
    search_t search = {target, {.deadline_ns = INT64_MAX, .progress = watch_search, .progress_context = &search}};
    slot_pause(target->slot);
    target->stop = (gdb_stop_t){.signal = GDB_SIGTRAP};
    stop_reason_t found = (one_step ? step_back : continue_back)(target, &search.control);
    if (found == STOP_DONE) target->stop = (gdb_stop_t){GDB_SIGTRAP, .at_start_of_history = true};
    if (found == STOP_PAUSED) target->stop = (gdb_stop_t){.signal = GDB_SIGINT};
    target->slot->debugger.stop = (stop_t){.reason = STOP_DONE};
    debugger_leave(&target->slot->debugger, cpu_of(target));
}
