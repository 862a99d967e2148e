/* Feeds a recording to a machine, a slot's own or a private copy. The owner runs the machine, and calls
 * playback_follow and playback_act wherever it stops. */
#pragma once

#include "session/recording.h"
#include "session/slot.h"

typedef struct {
    const recording_t *recording;
    const game_t *game;
    machine_t *machine;
    slot_t *slot; /* NULL for a private copy, which has no journal */
    bool edits_rom, checks_hashes;

    stamp_t now;
    bool frame_begun; /* the input and the hash of this frame have been seen to */
    size_t next_cue, next_segment;
    uint64_t seen_position, seen_frames;

    hooks_t *hooks; /* while it listens */
    int first_hook, hook_count;

    uint64_t hashes_checked;
    bool drifted;
    uint64_t drift_frame;
} playback_t;

/* Puts the machine in the state of `source`, another of the same game. */
void playback_jump(playback_t *playback, machine_t *source);
/* Puts the machine where the recording starts. `state` is its start state; NULL for a plain power-on. */
void playback_go_to_start(playback_t *playback, machine_t *state);
/* The present becomes the recording's frame 0. */
void playback_begin(playback_t *playback);

/* Listens to the machine's hooks for the accesses during which cues are due. The struct must stay where it is. */
void playback_listen(playback_t *playback, hooks_t *hooks);
void playback_stop_listening(playback_t *playback);

/* Brings `now` up to where the machine has run. */
void playback_follow(playback_t *playback);
/* Does what is due. Returns the master cycles that may run before the next cue or `end`; 0 for the whole frame. */
uint64_t playback_act(playback_t *playback, stamp_t end);
void playback_set_input(playback_t *playback, int port, port_input_t input);
/* Compares the end hash, once the end has been reached. */
void playback_check_end(playback_t *playback);
