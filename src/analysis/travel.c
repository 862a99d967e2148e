#include "analysis/travel.h"

enum { MOST_NOTED_STEPS = 4096 };

static stop_reason_t found_if_done(stop_reason_t reason) { return reason == STOP_DONE ? STOP_CONDITION : reason; }

stop_reason_t travel_to_frame(slot_t *slot, uint64_t frames, control_t *control) {
    uint64_t now = player_frames(&slot->player);
    if (now < timeline_first_frame(&slot->timeline) + frames) return STOP_DONE;
    waypoint_t present = replay_here(&slot->player);
    player_t *shadow = replay_from(slot, timeline_before_frame(&slot->timeline, now - frames));
    stop_reason_t reason = STOP_DONE;
    if (player_frames(shadow) < now - frames)
        reason = replay_run(shadow, &(replay_t){present, .end_frame = now - frames, .control = control});
    shadow->action_limit = present.next_action;
    if (reason == STOP_DONE) player_apply_due(shadow);
    return found_if_done(reason);
}

typedef struct {
    waypoint_t waypoint;
    int processor;
    uint64_t instructions;
} noted_step_t;

typedef LIST(noted_step_t) noted_steps_t;

static void forget_other_timelines(void *context, slot_t *slot, slot_change_t change) {
    noted_steps_t *steps = context;
    if (change == CHANGE_POWER || change == CHANGE_STATE_LOADED) steps->count = 0;
    if (change != CHANGE_TRAVELLED) return;
    waypoint_t here = replay_here(&slot->player);
    while (steps->count && (steps->items[steps->count - 1].waypoint.moment.position >= here.moment.position ||
                            steps->items[steps->count - 1].waypoint.next_action > here.next_action))
        steps->count--;
}

static void free_steps(void *context, slot_t *slot) {
    (void)slot;
    free(((noted_steps_t *)context)->items);
    free(context);
}

static const extension_type_t noted_steps_type = {.changed = forget_other_timelines, .destroy = free_steps};

void travel_note_step(slot_t *slot, const processor_t *cpu) {
    noted_steps_t *steps = slot_extension(slot, &noted_steps_type);
    if (!steps) slot_add_extension(slot, &noted_steps_type, steps = alloc_zeroed(sizeof *steps));
    if (steps->count == MOST_NOTED_STEPS) LIST_REMOVE(steps, 0, MOST_NOTED_STEPS / 2);
    LIST_ADD(steps, (noted_step_t){replay_here(&slot->player), cpu->index, cpu->instructions});
}

static const waypoint_t *noted_step(const slot_t *slot, int processor, uint64_t count) {
    const noted_steps_t *steps = slot_extension(slot, &noted_steps_type);
    for (size_t i = steps ? steps->count : 0; i-- > 0;) {
        const noted_step_t *step = &steps->items[i];
        if (step->processor == processor &&
            step->instructions + count == slot->machine->processors[processor].instructions)
            return step->waypoint.moment.position > slot->timeline.checkpoints.items[0].position ? &step->waypoint
                                                                                                 : NULL;
    }
    return NULL;
}

/* Counts instructions through a stretch. A state load replaces the processor's own count, so that is not enough. */
typedef struct {
    int processor;
    const processor_t *cpu;
    uint64_t carried, base;
    uint64_t wanted; /* first how many are still to be gone back; then how many to run from the stretch's start */
    uint64_t passed;
    bool arrived;
} instruction_count_t;

static uint64_t counted(const instruction_count_t *count) {
    return count->carried + count->cpu->instructions - count->base;
}

static void before_action(void *context, const action_t *action) {
    instruction_count_t *count = context;
    if (action->kind == ACTION_JUMP) count->carried = counted(count);
}

static void after_action(void *context, const action_t *action) {
    instruction_count_t *count = context;
    if (action->kind == ACTION_JUMP) count->base = count->cpu->instructions;
}

static void start_counting(void *context, player_t *shadow) {
    instruction_count_t *count = shadow->context = context;
    shadow->before_action = before_action;
    shadow->after_action = after_action;
    count->cpu = &shadow->machine->processors[count->processor];
    count->base = count->cpu->instructions;
    count->carried = 0;
}

static bool holds_enough(void *context, player_t *shadow) {
    (void)shadow;
    instruction_count_t *count = context;
    if (counted(count) >= count->wanted) {
        count->wanted = counted(count) - count->wanted;
        return true;
    }
    count->passed += counted(count);
    count->wanted -= counted(count);
    return false;
}

static bool on_counted_instruction(void *context, const hit_t *hit) {
    (void)hit;
    instruction_count_t *count = context;
    return count->arrived |= counted(count) >= count->wanted;
}

static bool has_arrived(void *context, player_t *shadow, bool frame_ended) {
    (void)shadow, (void)frame_ended;
    return ((const instruction_count_t *)context)->arrived;
}

stop_reason_t travel_to_instruction(slot_t *slot, int processor, uint64_t *instructions, control_t *control) {
    instruction_count_t count = {processor, .wanted = *instructions};
    history_search_t search = {start_counting, NULL, holds_enough, .context = &count};
    stop_reason_t reason = history_search(slot, &search, control);
    if (reason == STOP_DONE) *instructions = count.passed;
    if (reason != STOP_CONDITION) return reason;
    const waypoint_t *noted = noted_step(slot, processor, *instructions);
    player_t *shadow = history_reach(slot, noted ? *noted : search.stretch_start, control, &reason);
    if (!shadow || noted) return found_if_done(reason);
    start_counting(&count, shadow);
    int hook = hooks_add(&shadow->hooks, (hook_t){HOOK_EXECUTE, .processor = processor, .halts = true,
                                                  .function = on_counted_instruction, .context = &count});
    machine_catch_up(shadow->machine); /* a second processor may stand at the instruction already */
    if (!count.arrived) reason = replay_run(shadow, &(replay_t){search.stretch_end, 0, has_arrived, &count, control});
    hooks_remove(&shadow->hooks, hook);
    shadow->before_action = shadow->after_action = NULL;
    return found_if_done(reason);
}

typedef struct goal_search goal_search_t;

typedef struct {
    goal_search_t *search;
    const breakpoint_t *breakpoint; /* NULL for the goal's own hook */
} watcher_t;

struct goal_search {
    slot_t *slot;
    travel_goal_t *goal;
    watcher_t *watchers;
    waypoint_t present, found;
    bool has_found, pending; /* pending: a hit waits for the stop point after it */
    hit_record_t pending_hit;
    int pending_breakpoint;
};

static bool is_before(waypoint_t a, waypoint_t b) {
    if (a.moment.position != b.moment.position) return a.moment.position < b.moment.position;
    return a.moment.held && (!b.moment.held || a.moment.held_instructions < b.moment.held_instructions);
}

static bool accept_pending_hit(void *context, player_t *shadow, bool frame_ended) {
    (void)frame_ended;
    goal_search_t *search = context;
    bool present_counts = search->goal->hooks && (search->pending_hit.kind & HOOKS_ACCESS);
    if (search->pending && (present_counts || is_before(replay_here(shadow), search->present))) {
        search->has_found = true;
        search->found = replay_here(shadow);
        search->goal->hit = search->pending_hit;
        search->goal->breakpoint = search->pending_breakpoint;
    }
    search->pending = false;
    return false;
}

static bool on_goal_hit(void *context, const hit_t *hit) {
    const watcher_t *watcher = context;
    goal_search_t *search = watcher->search;
    const travel_goal_t *goal = search->goal;
    if (watcher->breakpoint ? !breakpoint_matches(watcher->breakpoint, hit)
                            : goal->holds && !goal->holds(goal->context, hit->cpu->machine))
        return false;
    if (goal->hooks && hit_is_idle_access(hit)) return false;
    search->pending = true;
    search->pending_hit = watcher->breakpoint || goal->hooks ? hit_record(hit) : (hit_record_t){0};
    search->pending_breakpoint = watcher->breakpoint ? watcher->breakpoint->id : 0;
    if (hit->kind != HOOK_EXECUTE || hit->cpu->index) return true;
    /* The main CPU is at a stop point already, and a condition may hold for millions of instructions. */
    return accept_pending_hit(search, &search->slot->shadow, false);
}

static void watch(player_t *shadow, hook_t hook, watcher_t *watcher) {
    if (hook.memory) hook.memory = &shadow->machine->memories[hook.memory->index];
    hook.halts = true;
    hook.function = on_goal_hit;
    hook.context = watcher;
    hooks_add(&shadow->hooks, hook);
}

static void arm_goal(void *context, player_t *shadow) {
    goal_search_t *search = context;
    const travel_goal_t *goal = search->goal;
    search->watchers[0] = (watcher_t){search, NULL};
    for (size_t i = 0; i < goal->hook_count; i++) watch(shadow, goal->hooks[i], search->watchers);
    if (goal->hooks) return;
    if (goal->hook.kinds || goal->holds) {
        watch(shadow, goal->hook.kinds ? goal->hook : (hook_t){HOOK_EXECUTE, .processor = goal->processor},
              search->watchers);
        return;
    }
    const breakpoint_list_t *breakpoints = &search->slot->debugger.breakpoints.list;
    for (size_t i = 0; i < breakpoints->count; i++) {
        const breakpoint_t *breakpoint = breakpoints->items[i];
        search->watchers[i] = (watcher_t){search, breakpoint};
        if (breakpoint->spec.action == BREAKPOINT_BREAK && !breakpoint->spec.disabled)
            watch(shadow, breakpoint_hook(breakpoint, shadow->machine), &search->watchers[i]);
    }
}

static bool goal_was_found(void *context, player_t *shadow) {
    goal_search_t *search = context;
    (void)shadow;
    search->pending = false;
    return search->has_found;
}

stop_reason_t travel_to_goal(slot_t *slot, travel_goal_t *goal, control_t *control) {
    goal_search_t state = {slot, goal, alloc_zeroed((slot->debugger.breakpoints.list.count + 1) * sizeof(watcher_t)),
                           .present = replay_here(&slot->player)};
    history_search_t search = {arm_goal, accept_pending_hit, goal_was_found, &state, .most_frames = goal->most_frames};
    stop_reason_t reason = history_search(slot, &search, control);
    free(state.watchers);
    goal->frames_searched = search.frames_searched;
    if (reason != STOP_CONDITION) return reason;
    history_reach(slot, state.found, control, &reason);
    return found_if_done(reason);
}
