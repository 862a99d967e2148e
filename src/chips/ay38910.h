/* General Instrument's AY-3-8910 and Yamaha's YM2149: three square waves, noise and one envelope.
 * The board keeps the register address and wires the two I/O ports, which are plain registers here. */
#pragma once

#include "machine/report.h"
#include "machine/state.h"

/* They differ in the DAC: the YM2149 gives its envelope 32 levels where the AY has 16. */
typedef enum { AY_8910, AY_YM2149 } ay38910_kind_t;

enum { AY38910_CLOCKS_A_TICK = 8, AY38910_FULL_LEVEL = 32767 };

typedef struct {
    uint8_t registers[16];
    uint16_t tone_counts[3], noise_count, envelope_count;
    bool tones[3];
    uint32_t noise;
    uint8_t envelope_step; /* two ramps of 32 */
} ay38910_t;

extern const state_field_t ay38910_fields[];

void ay38910_reset(ay38910_t *chip);
/* An index above 15 does not select the chip. Read `registers` directly. */
void ay38910_write(ay38910_t *chip, unsigned index, uint8_t value);
/* Passes any number of ticks by arithmetic. To listen, run one tick at a time and take the levels. */
void ay38910_run(ay38910_t *chip, uint32_t ticks);
/* From 0 to AY38910_FULL_LEVEL. */
int32_t ay38910_level(const ay38910_t *chip, ay38910_kind_t kind, unsigned channel);
/* At least 1: no level changes before that many ticks have passed, unless a register is written. */
uint32_t ay38910_steady_ticks(const ay38910_t *chip);
void ay38910_describe(const ay38910_t *chip, uint32_t clock_hz, report_t *report);
