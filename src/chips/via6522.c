/* From the MOS 6522 and Rockwell R6522 data sheets. What happens when an access meets a time-out follows published
 * measurements of BBC Micros. */
#include "chips/via6522.h"

#include "base/compiler.h"

enum { LATCH_A = 0x01, LATCH_B = 0x02, T2_COUNTS_PULSES = 0x20, T1_FREE_RUNS = 0x40, T1_DRIVES_PB7 = 0x80 };
enum { SHIFT_OFF, SHIFT_IN_T2, SHIFT_IN_CLOCK, SHIFT_IN_CB1, SHIFT_FREE, SHIFT_OUT_T2, SHIFT_OUT_CLOCK, SHIFT_OUT_CB1 };
/* One port's half of PCR. */
enum { C1_RISING = 0x01, C2_INDEPENDENT = 0x02, C2_RISING = 0x04, C2_OUTPUT = 0x08 };

const state_field_t via6522_fields[] = {
    STATE_FIELD(via6522_t, ora),         STATE_FIELD(via6522_t, orb),
    STATE_FIELD(via6522_t, ddra),        STATE_FIELD(via6522_t, ddrb),
    STATE_FIELD(via6522_t, sr),          STATE_FIELD(via6522_t, acr),
    STATE_FIELD(via6522_t, pcr),         STATE_INDEX(via6522_t, ifr, 0x7F),
    STATE_INDEX(via6522_t, ier, 0x7F),   STATE_FIELD(via6522_t, input_a),
    STATE_FIELD(via6522_t, input_b),     STATE_FIELD(via6522_t, latched_a),
    STATE_FIELD(via6522_t, latched_b),   STATE_FIELD(via6522_t, lines),
    STATE_FIELD(via6522_t, t1_counter),  STATE_FIELD(via6522_t, t1_latch),
    STATE_FIELD(via6522_t, t2_counter),  STATE_FIELD(via6522_t, t2_latch),
    STATE_FIELD(via6522_t, t1_loading),  STATE_FIELD(via6522_t, t2_resting),
    STATE_FIELD(via6522_t, t1_armed),    STATE_FIELD(via6522_t, t2_armed),
    STATE_FIELD(via6522_t, pb7),         STATE_FIELD(via6522_t, firing),
    STATE_FIELD(via6522_t, shift_ticks), STATE_END,
};

const char *const via6522_register_names[16] = {"ORB",  "ORA",  "DDRB", "DDRA", "T1CL", "T1CH", "T1LL", "T1LH",
                                                "T2CL", "T2CH", "SR",   "ACR",  "PCR",  "IFR",  "IER",  "ORA"};

void via6522_power_on(via6522_t *via) {
    *via = (via6522_t){.input_a = 0xFF,
                       .input_b = 0xFF,
                       .t1_counter = 0xFFFF,
                       .t1_latch = 0xFFFF,
                       .t2_counter = 0xFFFF,
                       .t2_latch = 0xFF,
                       .pb7 = true};
}

void via6522_reset(via6522_t *via) {
    via->ora = via->orb = via->ddra = via->ddrb = via->acr = via->pcr = via->ifr = via->ier = via->firing = 0;
    via->t1_armed = via->t2_armed = false;
    via->shift_ticks = 0;
}

static unsigned shift_mode(const via6522_t *via) { return via->acr >> 2 & 7; }

/* A counter times out as it passes from 0 to $FFFF. */
static uint32_t ticks_to_t1(const via6522_t *via) {
    return via->t1_loading ? via->t1_latch + 2u : via->t1_counter + 1u;
}
static uint32_t ticks_to_t2(const via6522_t *via) { return via->t2_counter + 1u + via->t2_resting; }

static void fire(via6522_t *via, uint8_t flag, bool in_latest_tick) {
    via->ifr |= flag;
    if (in_latest_tick) via->firing |= flag;
}

/* It reloads in one-shot mode too; only the interrupt and PB7 wait for the next write. */
static void run_t1(via6522_t *via, uint64_t ticks) {
    uint32_t first = ticks_to_t1(via), period = via->t1_latch + 2u;
    if (ticks < first) {
        via->t1_counter = first - 1 - ticks;
        via->t1_loading = false;
        return;
    }
    uint64_t further = (ticks - first) / period, since = (ticks - first) % period;
    via->t1_loading = !since;
    via->t1_counter = since ? via->t1_latch + 1 - since : 0xFFFF;
    if (!via->t1_armed) return;
    via->t1_armed = via->acr & T1_FREE_RUNS;
    if (!via->t1_armed) further = 0;
    fire(via, VIA_T1, ticks == first + further * period);
    via->pb7 ^= !(further & 1);
}

static void run_t2(via6522_t *via, uint64_t ticks) {
    uint64_t counts = via->acr & T2_COUNTS_PULSES ? 0 : ticks - via->t2_resting;
    via->t2_resting = false;
    if (via->t2_armed && counts > via->t2_counter) {
        fire(via, VIA_T2, counts == via->t2_counter + 1u);
        via->t2_armed = false;
    }
    via->t2_counter -= counts;
}

static void run_shifter(via6522_t *via, uint64_t ticks) {
    via->shift_ticks -= MIN(ticks, via->shift_ticks);
    if (via->shift_ticks) return;
    via->ifr |= VIA_SHIFT;
    if (shift_mode(via) < SHIFT_FREE) via->sr = 0xFF; /* CB2 floats high */
}

void via6522_run(via6522_t *via, uint64_t ticks) {
    if (!ticks) return;
    via->firing = 0;
    run_t1(via, ticks);
    run_t2(via, ticks);
    if (via->shift_ticks) run_shifter(via, ticks);
}

uint32_t via6522_ticks_to_interrupt(const via6522_t *via) {
    unsigned awaited = via->ier & ~via->ifr;
    uint32_t ticks = VIA_NEVER;
    if ((awaited & VIA_T1) && via->t1_armed) ticks = ticks_to_t1(via);
    if ((awaited & VIA_T2) && via->t2_armed && !(via->acr & T2_COUNTS_PULSES)) ticks = MIN(ticks, ticks_to_t2(via));
    if ((awaited & VIA_SHIFT) && via->shift_ticks) ticks = MIN(ticks, via->shift_ticks);
    return ticks;
}

static void clear(via6522_t *via, uint8_t flags) { via->ifr &= ~flags | via->firing; }

static void acknowledge_port(via6522_t *via, unsigned control, uint8_t c1, uint8_t c2) {
    clear(via, (control & (C2_OUTPUT | C2_INDEPENDENT)) == C2_INDEPENDENT ? c1 : c1 | c2);
}

/* A bit takes two ticks, or two time-outs of the low half of timer 2. */
static void start_shifting(via6522_t *via) {
    unsigned mode = shift_mode(via);
    clear(via, VIA_SHIFT);
    if (mode == SHIFT_IN_CLOCK || mode == SHIFT_OUT_CLOCK) via->shift_ticks = 17;
    if (mode == SHIFT_IN_T2 || mode == SHIFT_OUT_T2) via->shift_ticks = 16 * (via->t2_latch + 2);
}

/* Port A reads its pins, so the outside can pull an output low. Port B reads its outputs from the register. */
static uint8_t pins_a(const via6522_t *via) { return via6522_output_a(via) & via->input_a; }

static uint8_t read_port_a(const via6522_t *via) {
    return (via->acr & LATCH_A) && (via->ifr & VIA_CA1) ? via->latched_a : pins_a(via);
}

static uint8_t read_port_b(const via6522_t *via) {
    uint8_t input = (via->acr & LATCH_B) && (via->ifr & VIA_CB1) ? via->latched_b : via->input_b;
    uint8_t value = (via->orb & via->ddrb) | (input & ~via->ddrb);
    return via->acr & T1_DRIVES_PB7 ? (value & 0x7F) | via->pb7 << 7 : value;
}

static uint8_t register_value(const via6522_t *via, unsigned index) {
    switch (index) {
    case VIA_ORB: return read_port_b(via);
    case VIA_DDRB: return via->ddrb;
    case VIA_DDRA: return via->ddra;
    case VIA_T1CL: return via->t1_counter;
    case VIA_T1CH: return via->t1_counter >> 8;
    case VIA_T1LL: return via->t1_latch;
    case VIA_T1LH: return via->t1_latch >> 8;
    case VIA_T2CL: return via->t2_counter;
    case VIA_T2CH: return via->t2_counter >> 8;
    case VIA_SR: return via->sr;
    case VIA_ACR: return via->acr;
    case VIA_PCR: return via->pcr;
    case VIA_IFR: return via->ifr | via6522_irq(via) << 7;
    case VIA_IER: return via->ier | 0x80;
    default: return read_port_a(via);
    }
}

uint8_t via6522_read(via6522_t *via, unsigned index) {
    uint8_t value = register_value(via, index);
    switch (index) {
    case VIA_ORB: acknowledge_port(via, via->pcr >> 4, VIA_CB1, VIA_CB2); break;
    case VIA_ORA: acknowledge_port(via, via->pcr, VIA_CA1, VIA_CA2); break;
    case VIA_T1CL: clear(via, VIA_T1); break;
    case VIA_T2CL: clear(via, VIA_T2); break;
    case VIA_SR: start_shifting(via); break;
    default: break;
    }
    return value;
}

static void write_acr(via6522_t *via, uint8_t value) {
    /* Timer 2 changes its source one tick late. */
    if ((via->acr ^ value) & T2_COUNTS_PULSES) {
        if (value & T2_COUNTS_PULSES)
            via->t2_counter--;
        else
            via->t2_resting = true;
    }
    if ((via->firing & VIA_T1) && !(value & T1_FREE_RUNS)) via->t1_armed = false;
    via->acr = value;
    if (shift_mode(via) == SHIFT_OFF) via->shift_ticks = 0;
}

void via6522_write(via6522_t *via, unsigned index, uint8_t value) {
    switch (index) {
    case VIA_ORB:
        via->orb = value;
        acknowledge_port(via, via->pcr >> 4, VIA_CB1, VIA_CB2);
        break;
    case VIA_ORA:
        via->ora = value;
        acknowledge_port(via, via->pcr, VIA_CA1, VIA_CA2);
        break;
    case VIA_DDRB: via->ddrb = value; break;
    case VIA_DDRA: via->ddra = value; break;
    case VIA_T1CL:
    case VIA_T1LL: via->t1_latch = (via->t1_latch & 0xFF00) | value; break;
    case VIA_T1CH:
    case VIA_T1LH:
        via->t1_latch = (via->t1_latch & 0xFF) | value << 8;
        clear(via, VIA_T1);
        if (index == VIA_T1LH) break;
        via->t1_loading = via->t1_armed = true;
        via->pb7 = false;
        break;
    case VIA_T2CL: via->t2_latch = value; break;
    case VIA_T2CH:
        via->t2_counter = via->t2_latch | value << 8;
        via->t2_resting = via->t2_armed = true;
        clear(via, VIA_T2);
        break;
    case VIA_SR:
        via->sr = value;
        start_shifting(via);
        break;
    case VIA_ACR: write_acr(via, value); break;
    case VIA_PCR: via->pcr = value; break;
    case VIA_IFR: clear(via, value); break;
    case VIA_IER: via->ier = (value & 0x80 ? via->ier | value : via->ier & ~value) & 0x7F; break;
    default: via->ora = value;
    }
}

void via6522_set_line(via6522_t *via, unsigned line, bool level) {
    if (level == !!(via->lines & line)) return;
    via->lines ^= line;
    unsigned control = line & (VIA_CB1 | VIA_CB2) ? via->pcr >> 4 : via->pcr;
    bool second = line & (VIA_CA2 | VIA_CB2);
    if ((second && (control & C2_OUTPUT)) || level != !!(control & (second ? C2_RISING : C1_RISING))) return;
    via->ifr |= line;
    if (line == VIA_CA1) via->latched_a = pins_a(via);
    if (line == VIA_CB1) via->latched_b = via->input_b;
}

static void describe_flags(report_t *report, const char *name, uint8_t flags) {
    static const char *const sources[] = {"ca2", "ca1", "shift", "cb2", "cb1", "timer2", "timer1"};
    report_list(report, name);
    for (unsigned bit = 0; bit < COUNT_OF(sources); bit++)
        if (flags >> bit & 1) report_text(report, NULL, sources[bit]);
    report_end(report);
}

void via6522_describe(const via6522_t *via, report_t *report) {
    static const struct {
        const char *name;
        unsigned index;
    } plain[] = {{"portA", VIA_ORA}, {"portB", VIA_ORB}, {"ddra", VIA_DDRA}, {"ddrb", VIA_DDRB}, {"sr", VIA_SR},
                 {"acr", VIA_ACR},   {"pcr", VIA_PCR},   {"ifr", VIA_IFR},   {"ier", VIA_IER}};
    for (size_t i = 0; i < COUNT_OF(plain); i++) report_int(report, plain[i].name, register_value(via, plain[i].index));
    report_bool(report, "irq", via6522_irq(via));
    describe_flags(report, "flagged", via->ifr);
    describe_flags(report, "enabled", via->ier);
    report_group(report, "timer1");
    report_int(report, "counter", via->t1_counter);
    report_int(report, "latch", via->t1_latch);
    report_bool(report, "freeRunning", via->acr & T1_FREE_RUNS);
    report_bool(report, "armed", via->t1_armed);
    report_end(report);
    report_group(report, "timer2");
    report_int(report, "counter", via->t2_counter);
    report_bool(report, "countsPulses", via->acr & T2_COUNTS_PULSES);
    report_bool(report, "armed", via->t2_armed);
    report_end(report);
}
