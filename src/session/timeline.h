/* A slot's history: the journal of actions, and checkpoints from which any moment can be reached by replay. */
#pragma once

#include "session/action.h"

/* With history off there are still a few, from which a frame that was not drawn can be. */
enum { CHECKPOINT_FRAMES = 30, CHECKPOINT_FRAMES_WITHOUT_HISTORY = 1800 };

enum { PICTURE_FRAMES = 2 }; /* an interlaced picture is two frames */

/* Where a machine stands in a timeline. */
typedef struct {
    uint64_t next_action;    /* actions are numbered from the slot's start */
    uint64_t cycle_base;     /* position = cycle_base + machine->cycle */
    uint64_t frame_base;     /* frames played = frame_base + machine->frame */
    uint64_t frames_at_jump; /* played when the latest state was loaded, or history began */
} bearings_t;

typedef struct keyframe keyframe_t;

typedef struct {
    bearings_t bearings;
    uint64_t position, frames_played;
    bool at_frame_start;
    unsigned classes; /* of state; the first has the pictures, which no replay could draw */
    size_t size;      /* of the snapshot, in whole blocks */
    size_t rom_edit_count;
    cheat_t *cheats;
    size_t cheat_count;
    keyframe_t *keyframe;
    void *delta; /* compressed: what differs from the keyframe, or the whole snapshot if there is none */
    size_t delta_size;
} checkpoint_t;

typedef struct {
    LIST(action_t) actions;
    uint64_t first_action;          /* the number of actions.items[0] */
    LIST(checkpoint_t) checkpoints; /* in order of time, none after the present */
    size_t bytes, journal_bytes;    /* all that it holds, and the journal's part */

    keyframe_t *keyframe; /* the newest, also kept unpacked */
    uint8_t *keyframe_bytes, *scratch;
    void *compressor;
} timeline_t;

void timeline_free(timeline_t *timeline);

/* NULL beyond the last. */
const action_t *timeline_action(const timeline_t *timeline, uint64_t number);
/* Copies the action's data. */
void timeline_append(timeline_t *timeline, const action_t *action);
void timeline_drop_actions_from(timeline_t *timeline, uint64_t number);
void timeline_drop_checkpoints_after(timeline_t *timeline, uint64_t position, uint64_t next_action);

void timeline_checkpoint(timeline_t *timeline, machine_t *machine, bearings_t bearings, bool at_frame_start);
/* Puts a machine at a checkpoint. `live` is the slot's own machine, whose list of ROM edits reaches furthest. */
void timeline_restore(timeline_t *timeline, const checkpoint_t *checkpoint, machine_t *machine, const machine_t *live);

/* The latest checkpoint from which replay passes the start of a frame; else the oldest. */
const checkpoint_t *timeline_before_frame(const timeline_t *timeline, uint64_t frames_played);
/* The latest checkpoint before a state, or with `or_at` at it; NULL if there is none. */
const checkpoint_t *timeline_before(const timeline_t *timeline, uint64_t position, uint64_t next_action, bool or_at);
/* The earliest frame that can be reached with its picture. */
uint64_t timeline_first_frame(const timeline_t *timeline);

/* Thins old checkpoints, then gives up the oldest history, until the timeline holds no more than this. */
void timeline_shrink(timeline_t *timeline, size_t bytes);
