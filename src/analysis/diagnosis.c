#include "analysis/diagnosis.h"

#include "analysis/history_search.h"
#include "base/text.h"

enum { IDLE_STEPS = 128, LAST_PART_OF_FRAME = 28 };

typedef struct {
    uint64_t from_power_on, recent, ahead;
} frame_budget_t;

typedef struct {
    slot_t *slot;
    diagnosis_t *diagnosis;
    control_t *control;
    stop_reason_t reason;
    player_t *shadow;
    crash_watch_t crash_watch;
    unset_ram_t unset;
    bool polled;
} survey_t;

static bool on_busy_video(void *context, const hit_t *hit) {
    survey_t *survey = context;
    bool counts = player_position(survey->shadow) >= survey->crash_watch.first_position;
    if (counts && !survey->diagnosis->crash.cause && text_contains(hit->event->text, "written"))
        evidence_count(&survey->diagnosis->late_video_writes, hit);
    return false;
}

static bool on_input_read(void *context, const hit_t *hit) {
    (void)hit;
    ((survey_t *)context)->polled = true;
    return false;
}

static void watch(survey_t *survey, player_t *shadow) {
    unset_ram_free(&survey->unset);
    survey->shadow = survey->crash_watch.shadow = shadow;
    crash_watch_arm(&survey->crash_watch);
    hooks_add(&shadow->hooks, (hook_t){HOOK_EVENT, .events = evidence_event_mask(shadow->machine, "ppu.busy"),
                                       .function = on_busy_video, .context = survey});
}

static bool at_stop_point(void *context, player_t *shadow, bool frame_ended) {
    survey_t *survey = context;
    if (frame_ended) crash_watch_frame_ended(&survey->crash_watch);
    if (frame_ended && survey->unset.ram) survey->diagnosis->unset_ram_frames = shadow->machine->frame;
    return false;
}

/* What follows a crash is noise, so the survey ends there. */
static bool goes_on(const survey_t *survey) {
    const crash_t *crash = &survey->diagnosis->crash;
    return survey->reason == STOP_DONE && (!crash->cause || crash->at.cpu->index);
}

/* To the start of a frame or to a position in it, whichever comes first. Beyond the present no action applies. */
static void run(survey_t *survey, uint64_t end_frame, uint64_t position) {
    replay_t replay = {
        {{.position = position}, survey->slot->player.bearings.next_action}, 0, at_stop_point, survey, survey->control};
    player_t *shadow = survey->shadow;
    while (goes_on(survey) && player_frames(shadow) < end_frame && player_position(shadow) < position) {
        replay.end_frame = player_frames(shadow) + 1;
        survey->reason = replay_run(shadow, &replay);
    }
}

/* Lag. */

/* A program that waits comes back to the same instruction with the same registers. */
static bool is_idle(survey_t *survey, uint64_t end_frame) {
    player_t *shadow = survey->shadow;
    uint64_t seen[IDLE_STEPS];
    for (int step = 0; step < IDLE_STEPS; step++) {
        if (player_frames(shadow) >= end_frame || machine_timing(shadow->machine).activity[0] == CPU_WAITING)
            return true;
        seen[step] = evidence_register_hash(shadow->machine->processors);
        for (int i = 0; i < step; i++)
            if (seen[i] == seen[step]) return true;
        run(survey, end_frame, player_position(shadow) + 1);
    }
    return false;
}

/* The frames from the first to the last that kept a habit, if a quarter of all did. */
static uint64_t span_of_habit(uint64_t kept, int frames) {
    if (!kept || __builtin_popcountll(kept) * 4 < frames) return 0;
    return UINT64_MAX << __builtin_ctzll(kept) & UINT64_MAX >> __builtin_clzll(kept);
}

static void look_for_lag(survey_t *survey, uint64_t end_frame) {
    player_t *shadow = survey->shadow;
    machine_t *machine = shadow->machine;
    lag_t *lag = &survey->diagnosis->lag;
    hooks_add(&shadow->hooks, (hook_t){HOOK_EVENT, .events = evidence_event_mask(machine, "input.reads"),
                                       .function = on_input_read, .context = survey});
    uint64_t polled = 0, waited = 0, first = machine->frame;
    uint64_t cycles = (uint64_t)(machine->cycles_per_second / machine->frames_per_second);
    code_site_t busy = {0};
    for (int i = 0; goes_on(survey) && player_frames(shadow) < end_frame; i = ++lag->frames_examined) {
        uint64_t next = player_frames(shadow) + 1;
        survey->polled = false;
        run(survey, next, player_position(shadow) + cycles - cycles / LAST_PART_OF_FRAME);
        bool idle = is_idle(survey, next);
        if (idle)
            lag->busy_at = busy;
        else
            busy = evidence_code(machine->processors, processor_pc(machine->processors));
        run(survey, next, UINT64_MAX);
        waited |= (uint64_t)idle << i;
        polled |= (uint64_t)survey->polled << i;
    }
    /* A program that has yet to poll, or no longer does, is loading. */
    uint64_t polling = span_of_habit(polled, lag->frames_examined), without_input = polling & ~polled;
    uint64_t without_wait = span_of_habit(waited, lag->frames_examined) & ~waited & (polling ? polling : UINT64_MAX);
    lag->without_input = __builtin_popcountll(without_input);
    lag->without_wait = __builtin_popcountll(without_wait);
    for (int i = 0; i < lag->frames_examined; i++)
        if ((without_input | without_wait) >> i & 1) lag->frames[lag->count++] = first + i;
}

/* Choosing what to replay. */

/* The moment after the latest state load or power cycle, or with `or_reset` reset; else the start of history. */
static waypoint_t latest_start(const slot_t *slot, bool or_reset) {
    const timeline_t *timeline = &slot->timeline;
    const checkpoint_t *oldest = timeline->checkpoints.items;
    for (uint64_t next = slot->player.bearings.next_action; next > oldest->bearings.next_action; next--) {
        const action_t *action = timeline_action(timeline, next - 1);
        if (action->kind == ACTION_JUMP || (or_reset && action->kind == ACTION_RESET))
            return (waypoint_t){{.position = action->moment.position + (action->kind == ACTION_JUMP)}, next};
    }
    return (waypoint_t){{.position = oldest->position}, oldest->bearings.next_action};
}

/* For a processor that is stopped now: the latest checkpoint at which it still ran, else the oldest. */
static const checkpoint_t *before_stop(slot_t *slot, uint64_t first_position) {
    const checkpoint_t *checkpoints = slot->timeline.checkpoints.items;
    size_t low = 0, high = slot->timeline.checkpoints.count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        bool stopped = checkpoints[middle].position >= first_position &&
                       machine_timing(replay_from(slot, &checkpoints[middle])->machine).activity[0] == CPU_STOPPED;
        *(stopped ? &high : &low) = middle;
    }
    return &checkpoints[low];
}

static void survey_history(survey_t *survey, frame_budget_t budget) {
    slot_t *slot = survey->slot;
    diagnosis_t *diagnosis = survey->diagnosis;
    uint64_t now = player_frames(&slot->player);
    player_t *shadow = history_reach(slot, latest_start(slot, false), survey->control, &survey->reason);
    if (!shadow) return;
    uint64_t start = player_frames(shadow), recent = MAX(start, now - MIN(now, budget.recent));
    diagnosis->first_recent_frame = recent - slot->player.bearings.frame_base;
    diagnosis->from_power_on = !shadow->machine->cycle;
    watch(survey, shadow);
    if (diagnosis->from_power_on) {
        unset_ram_follow(&survey->unset, &shadow->hooks, &slot->game->config, &diagnosis->unset_reads);
        run(survey, MIN(recent, start + budget.from_power_on), UINT64_MAX);
    }
    if (!goes_on(survey)) return;
    uint64_t reached = player_frames(shadow);
    const checkpoint_t *skip_to = machine_timing(slot->machine).activity[0] == CPU_STOPPED
                                      ? before_stop(slot, survey->crash_watch.first_position)
                                      : NULL;
    if (skip_to || timeline_before_frame(&slot->timeline, recent)->frames_played > reached)
        watch(survey, replay_from(slot, skip_to ? skip_to : timeline_before_frame(&slot->timeline, recent)));
    run(survey, recent, UINT64_MAX);
    look_for_lag(survey, now);
}

static void survey_ahead(survey_t *survey, frame_budget_t budget) {
    diagnosis_t *diagnosis = survey->diagnosis;
    machine_t *machine = survey->shadow->machine;
    uint64_t end = player_frames(&survey->slot->player) + budget.ahead;
    run(survey, end - PICTURE_FRAMES, UINT64_MAX);
    machine_set_output(machine, diagnosis->blank.found, false);
    run(survey, end, UINT64_MAX);
    machine_set_output(machine, false, false);
    if (!goes_on(survey)) return;
    blank_screen_t later = {0};
    if (diagnosis->blank.found) blank_screen_examine(machine, &later);
    diagnosis->blank_passes = !later.found;
    survey->reason = hang_search(survey->shadow, &diagnosis->hang, survey->control);
}

stop_reason_t diagnosis_make(slot_t *slot, diagnosis_t *diagnosis, control_t *control) {
    frame_budget_t budget = evidence_is_costly(slot->machine) ? (frame_budget_t){30, 20, 10}
                                                              : (frame_budget_t){600, DIAGNOSIS_MOST_RECENT_FRAMES, 30};
    replay_picture(slot);
    if (slot->machine->frame) blank_screen_examine(slot->machine, &diagnosis->blank);
    survey_t survey = {slot, diagnosis, control, .reason = STOP_DONE};
    survey.crash_watch = (crash_watch_t){&diagnosis->crash, .unset = &survey.unset,
                                         .first_position = latest_start(slot, true).moment.position};
    survey_history(&survey, budget);
    if (goes_on(&survey)) survey_ahead(&survey, budget);
    diagnosis->last_frame = slot->shadow.machine->frame;
    if (diagnosis->crash.cause) crash_find_trail(slot, &diagnosis->crash, control);
    hooks_t *hooks = &slot->shadow.hooks;
    for (size_t i = 0; i < hooks->list.count; i++) hooks_remove(hooks, hooks->list.items[i].id);
    unset_ram_free(&survey.unset);
    return survey.reason;
}
