/* The 6522 versatile interface adapter: two ports with their control lines, two timers and a shift register.
 * One tick is a cycle of its clock. An access belongs to the tick that has just been run.
 * Left out: the shift register's clock and data on CB1 and CB2, and pulses on PB6. */
#pragma once

#include "machine/report.h"
#include "machine/state.h"

enum {
    VIA_ORB,
    VIA_ORA,
    VIA_DDRB,
    VIA_DDRA,
    VIA_T1CL,
    VIA_T1CH,
    VIA_T1LL,
    VIA_T1LH,
    VIA_T2CL,
    VIA_T2CH,
    VIA_SR,
    VIA_ACR,
    VIA_PCR,
    VIA_IFR,
    VIA_IER,
    VIA_ORA_QUIET, /* without handshake */
};

/* The bits of IFR and IER. */
enum { VIA_CA2 = 0x01, VIA_CA1 = 0x02, VIA_SHIFT = 0x04, VIA_CB2 = 0x08, VIA_CB1 = 0x10, VIA_T2 = 0x20, VIA_T1 = 0x40 };

enum { VIA_NEVER = 1 << 30 };

typedef struct {
    uint8_t ora, orb, ddra, ddrb, sr, acr, pcr, ifr, ier;
    uint8_t input_a, input_b; /* the board's: what the outside puts on the ports */
    uint8_t latched_a, latched_b;
    uint8_t lines; /* the levels of the four control lines, at their bits of IFR */
    uint16_t t1_counter, t1_latch, t2_counter;
    uint8_t t2_latch;
    bool t1_loading; /* the next tick takes the latch */
    bool t2_resting; /* the next tick does not count */
    bool t1_armed, t2_armed;
    bool pb7;
    uint8_t firing;       /* flags set by the latest tick, which an access in that tick cannot clear */
    uint16_t shift_ticks; /* until eight bits are through; 0 at rest */
} via6522_t;

extern const state_field_t via6522_fields[];
extern const char *const via6522_register_names[16];

void via6522_power_on(via6522_t *via);
/* The reset pin leaves the timers and the shift register alone. */
void via6522_reset(via6522_t *via);

void via6522_run(via6522_t *via, uint64_t ticks);
/* Until it next raises an enabled flag by itself, or VIA_NEVER. */
uint32_t via6522_ticks_to_interrupt(const via6522_t *via);

uint8_t via6522_read(via6522_t *via, unsigned index);
void via6522_write(via6522_t *via, unsigned index, uint8_t value);
/* `line` is VIA_CA1, VIA_CA2, VIA_CB1 or VIA_CB2. */
void via6522_set_line(via6522_t *via, unsigned line, bool level);

static inline bool via6522_irq(const via6522_t *via) { return via->ifr & via->ier; }
/* What it drives; inputs float high. */
static inline uint8_t via6522_output_a(const via6522_t *via) { return via->ora | ~via->ddra; }
static inline uint8_t via6522_output_b(const via6522_t *via) { return via->orb | ~via->ddrb; }

void via6522_describe(const via6522_t *via, report_t *report);
