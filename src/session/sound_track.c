#include "session/sound_track.h"

#include <math.h>

enum { CHANNELS = 2, QUALITY = 5, ANALYSED_SAMPLES = 60 * SOUND_TRACK_RATE, BLOCK = 2048 };

void sound_track_init(sound_track_t *track, const machine_t *machine, double most_seconds) {
    *track = (sound_track_t){
        .most_samples = (uint64_t)(most_seconds * SOUND_TRACK_RATE), .lowest = INT16_MAX, .highest = INT16_MIN};
    /* In tenths of a hertz, which is exact to a few parts in a million. */
    double rate = machine->samples_per_second;
    track->resampler = speex_resampler_init_frac(CHANNELS, (spx_uint32_t)lround(rate * 10), SOUND_TRACK_RATE * 10,
                                                 (spx_uint32_t)rate, SOUND_TRACK_RATE, QUALITY, NULL);
    speex_resampler_skip_zeros(track->resampler);
}

void sound_track_free(sound_track_t *track) {
    speex_resampler_destroy(track->resampler);
    buffer_free(&track->pending);
    free(track->start.items);
}

static void add_samples(sound_track_t *track, const int16_t *samples, size_t count) {
    track->truncated |= count > track->most_samples - track->samples;
    count = MIN(count, track->most_samples - track->samples);
    buffer_add(&track->pending, samples, count * SOUND_TRACK_SAMPLE_BYTES);
    for (size_t i = 0; i < count; i++, track->samples++) {
        int left = samples[2 * i], right = samples[2 * i + 1];
        track->sum += left + right;
        track->energy += (double)left * left + (double)right * right;
        track->lowest = MIN(track->lowest, MIN(left, right));
        track->highest = MAX(track->highest, MAX(left, right));
        if (track->start.count < ANALYSED_SAMPLES) LIST_ADD(&track->start, (int16_t)((left + right) / 2));
    }
}

static void resample(sound_track_t *track, const int16_t *input, size_t count) {
    while (count && !track->truncated) {
        int16_t output[BLOCK * CHANNELS];
        spx_uint32_t used = count, made = BLOCK;
        speex_resampler_process_interleaved_int(track->resampler, input, &used, output, &made);
        add_samples(track, output, made);
        if (input) input += used * CHANNELS;
        count -= used;
    }
}

void sound_track_add(sound_track_t *track, const machine_t *machine) {
    resample(track, machine->audio[0], machine->audio_count);
}

void sound_track_drain(sound_track_t *track) {
    bool truncated = track->truncated;
    if (track->samples) resample(track, NULL, speex_resampler_get_input_latency(track->resampler));
    track->truncated = truncated;
}

sound_summary_t sound_track_summary(const sound_track_t *track) {
    sound_summary_t summary = sound_analyse(track->start.items, track->start.count, SOUND_TRACK_RATE);
    if (!track->samples) return summary;
    double values = (double)track->samples * CHANNELS, mean = track->sum / values;
    summary.rms = sqrt(fmax(0, track->energy / values - mean * mean)) / 32768;
    summary.peak = fmax(track->highest - mean, mean - track->lowest) / 32768;
    return summary;
}
