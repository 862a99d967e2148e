#include "analysis/history_search.h"

static const checkpoint_t *checkpoint_before(const slot_t *slot, waypoint_t waypoint, bool or_at) {
    return timeline_before(&slot->timeline, waypoint.moment.position, waypoint.next_action, or_at);
}

player_t *history_reach(slot_t *slot, waypoint_t waypoint, control_t *control, stop_reason_t *reason) {
    const checkpoint_t *checkpoint = checkpoint_before(slot, waypoint, !waypoint.moment.held);
    player_t *shadow = replay_from(slot, checkpoint ? checkpoint : slot->timeline.checkpoints.items);
    *reason = replay_run(shadow, &(replay_t){waypoint, .control = control});
    return *reason == STOP_DONE ? shadow : NULL;
}

/* Makes sure of a checkpoint at the start of a frame, so that a stretch can begin there. */
static stop_reason_t split_at_frame(slot_t *slot, uint64_t frame, waypoint_t present, control_t *control) {
    const checkpoint_t *checkpoint = timeline_before_frame(&slot->timeline, frame);
    if (checkpoint->frames_played >= frame) return STOP_DONE;
    player_t *shadow = replay_from(slot, checkpoint);
    stop_reason_t reason = replay_run(shadow, &(replay_t){present, .end_frame = frame, .control = control});
    if (reason == STOP_DONE) timeline_checkpoint(&slot->timeline, shadow->machine, shadow->bearings, true);
    return reason;
}

stop_reason_t history_search(slot_t *slot, history_search_t *search, control_t *control) {
    uint64_t now = player_frames(&slot->player);
    uint64_t limit = search->most_frames && search->most_frames < now ? now - search->most_frames : 0;
    waypoint_t present = replay_here(&slot->player);
    /* Most answers lie in the last frame or two, and the next question will start from there again. */
    stop_reason_t reason = now > 1 ? split_at_frame(slot, now - 1, present, control) : STOP_DONE;
    search->stretch_start = present;
    for (const checkpoint_t *start;
         reason == STOP_DONE && (start = checkpoint_before(slot, search->stretch_start, false));) {
        search->stretch_end = search->stretch_start;
        if (search->latest_position && start->position > search->latest_position) {
            search->stretch_start = (waypoint_t){{.position = start->position}, start->bearings.next_action};
            continue;
        }
        player_t *shadow = replay_from(slot, start);
        if (start->frames_played < limit)
            reason = replay_run(shadow, &(replay_t){present, .end_frame = limit, .control = control});
        if (reason != STOP_DONE) break;
        waypoint_t from = replay_here(shadow);
        uint64_t from_frame = player_frames(shadow);
        search->arm(search->context, shadow);
        reason = replay_run(shadow, &(replay_t){search->stretch_end, 0, search->stop_point, search->context, control});
        if (reason != STOP_DONE) break;
        search->stretch_start = from;
        search->frames_searched = now - from_frame;
        if (search->satisfied(search->context, shadow)) return STOP_CONDITION;
        if (limit && from_frame <= limit) break;
        stop_reason_t interruption = control_progress(control, (double)search->frames_searched, 0);
        if (interruption) return interruption;
    }
    return reason;
}
