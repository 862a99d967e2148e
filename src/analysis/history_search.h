/* Searches the past from the present backwards, by replaying one stretch between checkpoints after another. */
#pragma once

#include "session/replay.h"

typedef struct {
    /* Before each stretch: sets hooks on the shadow. */
    void (*arm)(void *context, player_t *shadow);
    bool (*stop_point)(void *context, player_t *shadow,
                       bool frame_ended); /* as in replay_t, returning false; may be NULL */
    /* After each stretch: true once enough has been found. */
    bool (*satisfied)(void *context, player_t *shadow);
    void *context;
    uint64_t most_frames;     /* 0 for all of history */
    uint64_t latest_position; /* stretches that begin after it are skipped; 0 skips none */

    /* Results. */
    uint64_t frames_searched;
    waypoint_t stretch_start, stretch_end; /* of the last one searched */
} history_search_t;

/* STOP_CONDITION if it was satisfied, STOP_DONE if history or `most_frames` ran out, else why it was interrupted. */
stop_reason_t history_search(slot_t *slot, history_search_t *search, control_t *control);

/* Puts the shadow at a waypoint. NULL, with the reason, if it was interrupted. */
player_t *history_reach(slot_t *slot, waypoint_t waypoint, control_t *control, stop_reason_t *reason);
