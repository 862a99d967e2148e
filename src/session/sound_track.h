/* A machine's sound on its way to a file: brought to 48 kHz, 16 bits, stereo, and measured. */
#pragma once

#include "base/buffer.h"
#include "base/sound_analysis.h"
#include "machine/machine.h"

#include <speex/speex_resampler.h>

enum { SOUND_TRACK_RATE = 48000, SOUND_TRACK_SAMPLE_BYTES = 4 };

typedef struct {
    buffer_t pending; /* samples for the owner to take */
    uint64_t samples, most_samples;
    bool truncated; /* sound came after `most_samples` */
    SpeexResamplerState *resampler;
    double sum, energy;
    int lowest, highest;
    LIST(int16_t) start; /* in mono */
} sound_track_t;

void sound_track_init(sound_track_t *track, const machine_t *machine, double most_seconds);
void sound_track_free(sound_track_t *track);
/* Takes what the machine has mixed in this frame so far. */
void sound_track_add(sound_track_t *track, const machine_t *machine);
/* Takes what the resampler still holds. */
void sound_track_drain(sound_track_t *track);
/* The level of all of it, and the pitch of its first minute. */
sound_summary_t sound_track_summary(const sound_track_t *track);
