#include "chips/ay38910.h"

enum { NOISE_PERIOD = 6, MIXER, FIRST_VOLUME, ENVELOPE_PERIOD = 11, ENVELOPE_SHAPE = 13 };
enum { HOLD = 1, ALTERNATE = 2, ATTACK = 4, CONTINUE = 8, USE_ENVELOPE = 0x10, RAMP = 32, NOISE_BITS = 17 };

const state_field_t ay38910_fields[] = {
    STATE_FIELD(ay38910_t, registers),
    STATE_FIELD(ay38910_t, tone_counts),
    STATE_FIELD(ay38910_t, noise_count),
    STATE_FIELD(ay38910_t, envelope_count),
    STATE_FIELD(ay38910_t, tones),
    STATE_INDEX(ay38910_t, noise, (1 << NOISE_BITS) - 1),
    STATE_INDEX(ay38910_t, envelope_step, 2 * RAMP - 1),
    STATE_END,
};

void ay38910_reset(ay38910_t *chip) { *chip = (ay38910_t){.noise = 1}; }

void ay38910_write(ay38910_t *chip, unsigned index, uint8_t value) {
    static const uint8_t widths[16] = {8, 4, 8, 4, 8, 4, 5, 8, 5, 5, 5, 8, 8, 4, 8, 8};
    if (index >= COUNT_OF(widths)) return;
    chip->registers[index] = value & ((1 << widths[index]) - 1);
    if (index == ENVELOPE_SHAPE) chip->envelope_count = chip->envelope_step = 0;
}

static uint32_t period_at(const ay38910_t *chip, unsigned index) {
    return MAX(chip->registers[index] | chip->registers[index + 1] << 8, 1);
}

/* The counters count up, so one that is beyond a new, shorter period wraps on the next tick. */
static uint32_t count_up(uint16_t *count, uint32_t period, uint32_t ticks) {
    uint32_t total = MIN(*count, period - 1) + ticks;
    *count = total % period;
    return total / period;
}

void ay38910_run(ay38910_t *chip, uint32_t ticks) {
    if (!ticks) return;
    for (unsigned i = 0; i < 3; i++)
        chip->tones[i] ^= count_up(&chip->tone_counts[i], period_at(chip, i * 2), ticks) & 1;

    uint32_t shifts = count_up(&chip->noise_count, 2 * MAX(chip->registers[NOISE_PERIOD], 1), ticks);
    for (uint32_t part; shifts; shifts -= part) {
        part = MIN(shifts, NOISE_BITS - 3); /* as many at once as there are bits above the tap */
        chip->noise =
            (chip->noise >> part | (chip->noise ^ chip->noise >> 3) << (NOISE_BITS - part)) & ((1u << NOISE_BITS) - 1);
    }

    uint32_t step = chip->envelope_step + count_up(&chip->envelope_count, period_at(chip, ENVELOPE_PERIOD), ticks);
    bool repeats = (chip->registers[ENVELOPE_SHAPE] & (CONTINUE | HOLD)) == CONTINUE;
    chip->envelope_step = repeats ? step % (2 * RAMP) : MIN(step, RAMP);
}

static unsigned envelope_level(const ay38910_t *chip) {
    unsigned shape = chip->registers[ENVELOPE_SHAPE];
    bool second = chip->envelope_step >= RAMP, rising = !!(shape & ATTACK) != (second && (shape & ALTERNATE));
    if (second && !(shape & CONTINUE)) return 0;
    if (second && (shape & HOLD)) return rising ? RAMP - 1 : 0;
    return (rising ? chip->envelope_step : ~(unsigned)chip->envelope_step) % RAMP;
}

int32_t ay38910_level(const ay38910_t *chip, ay38910_kind_t kind, unsigned channel) {
    /* The data sheets' ideal curve: 1.5 dB a step. */
    static const int16_t levels[RAMP] = {0,    0,    219,  260,   309,   368,   437,   519,   617,   734,  872,
                                         1036, 1232, 1464, 1740,  2067,  2457,  2920,  3471,  4125,  4903, 5827,
                                         6925, 8231, 9782, 11626, 13818, 16422, 19518, 23197, 27570, 32767};
    unsigned disabled = chip->registers[MIXER] >> channel, volume = chip->registers[FIRST_VOLUME + channel];
    if (!(chip->tones[channel] || (disabled & 1)) || !((chip->noise & 1) || (disabled & 8))) return 0;
    unsigned step = volume & USE_ENVELOPE ? envelope_level(chip) : (volume & 15) * 2 + 1;
    return levels[kind == AY_8910 ? step | 1 : step];
}

static uint32_t ticks_to_wrap(uint16_t count, uint32_t period) { return period - MIN(count, period - 1); }

uint32_t ay38910_steady_ticks(const ay38910_t *chip) {
    uint32_t ticks = UINT32_MAX;
    for (unsigned i = 0; i < 3; i++) {
        unsigned disabled = chip->registers[MIXER] >> i, volume = chip->registers[FIRST_VOLUME + i];
        if (!volume) continue;
        if (!(disabled & 1)) ticks = MIN(ticks, ticks_to_wrap(chip->tone_counts[i], period_at(chip, i * 2)));
        if (!(disabled & 8))
            ticks = MIN(ticks, ticks_to_wrap(chip->noise_count, 2 * MAX(chip->registers[NOISE_PERIOD], 1)));
        if (volume & USE_ENVELOPE)
            ticks = MIN(ticks, ticks_to_wrap(chip->envelope_count, period_at(chip, ENVELOPE_PERIOD)));
    }
    return ticks;
}

void ay38910_describe(const ay38910_t *chip, uint32_t clock_hz, report_t *report) {
    const uint8_t *registers = chip->registers;
    report_list(report, "registers");
    for (size_t i = 0; i < sizeof chip->registers; i++) report_int(report, NULL, registers[i]);
    report_end(report);
    report_list(report, "channels");
    for (unsigned i = 0; i < 3; i++) {
        report_group(report, NULL);
        report_int(report, "period", period_at(chip, i * 2));
        report_real(report, "frequencyHz", clock_hz / (2.0 * AY38910_CLOCKS_A_TICK * period_at(chip, i * 2)));
        report_int(report, "volume", registers[FIRST_VOLUME + i] & 15);
        report_bool(report, "tone", !(registers[MIXER] >> i & 1));
        report_bool(report, "noise", !(registers[MIXER] >> i & 8));
        report_bool(report, "envelope", registers[FIRST_VOLUME + i] & USE_ENVELOPE);
        report_end(report);
    }
    report_end(report);
    report_int(report, "noisePeriod", registers[NOISE_PERIOD]);
    report_int(report, "envelopePeriod", period_at(chip, ENVELOPE_PERIOD));
    report_int(report, "envelopeShape", registers[ENVELOPE_SHAPE]);
    report_int(report, "envelopeLevel", envelope_level(chip) / 2);
}
