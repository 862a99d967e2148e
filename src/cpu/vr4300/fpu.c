/* COP1: the manual's chapters 7 and 8. What the hardware cannot compute raises the "unimplemented" exception. */
#include "cpu/vr4300/ieee.h"
#include "cpu/vr4300/internal.h"

enum { FLAG_SHIFT = 2, ENABLE_SHIFT = 7, CAUSE_SHIFT = 12, UNIMPLEMENTED = 32, FLUSH_SUBNORMALS = 1 << 24 };
enum { FORMAT_SINGLE = 16, FORMAT_DOUBLE = 17, FORMAT_WORD = 20, FORMAT_LONG = 21 };
enum { ADD, SUB, MUL, DIV, SQRT, ABS, MOV, NEG, CVT_S = 32, CVT_D = 33, CVT_W = 36, CVT_L = 37, COMPARE = 48 };
enum { CONVERSION_CYCLES = 4 };

/* Latencies beyond the first cycle, for single and double: table 7-14. */
static const uint8_t latencies[][2] = {
    [ADD] = {2, 2}, [SUB] = {2, 2}, [MUL] = {4, 7}, [DIV] = {28, 57}, [SQRT] = {28, 57}, [NEG] = {0, 0}};

static unsigned trapping(uint32_t fcsr) { return (fcsr >> ENABLE_SHIFT & 31) | UNIMPLEMENTED; }

/* False if the instruction traps. */
static bool signal_causes(vr4300_registers_t *r, unsigned causes) {
    if ((causes & IEEE_UNDERFLOW) &&
        (!(r->fcsr & FLUSH_SUBNORMALS) || (trapping(r->fcsr) & (IEEE_UNDERFLOW | IEEE_INEXACT))))
        causes = UNIMPLEMENTED;
    r->fcsr = (r->fcsr & ~(63u << CAUSE_SHIFT)) | causes << CAUSE_SHIFT;
    if (causes & trapping(r->fcsr)) return false;
    r->fcsr |= causes << FLAG_SHIFT;
    return true;
}

static int finish(vr4300_registers_t *r, uint32_t word, uint64_t result, unsigned causes, int cycles) {
    if (!signal_causes(r, causes)) return FPU_TRAPS;
    r->fpr[mips_sa(word)] = result;
    return cycles;
}

static int unimplemented(vr4300_registers_t *r) {
    signal_causes(r, UNIMPLEMENTED);
    return FPU_TRAPS;
}

/* On MIPS a NaN signals when the top bit of its fraction is set. */
static bool is_signalling(ieee_t value) { return value.kind == IEEE_NAN && (value.significand >> 61 & 1); }

static bool is_unsupported(ieee_t value) { return value.kind >= IEEE_SUBNORMAL && !is_signalling(value); }

/* A number that orders as the float does. */
static int64_t rank(uint64_t bits, bool is_double) {
    uint64_t aligned = is_double ? bits : bits << 32;
    int64_t magnitude = (int64_t)(aligned & INT64_MAX);
    return aligned >> 63 ? -magnitude : magnitude;
}

static int compare(vr4300_registers_t *r, unsigned condition, uint64_t a, uint64_t b, bool is_double) {
    int64_t left = rank(a, is_double), right = rank(b, is_double);
    int64_t infinity = is_double ? INT64_C(0x7FF) << 52 : INT64_C(0xFF) << 55;
    bool unordered = llabs(left) > infinity || llabs(right) > infinity;
    bool invalid = unordered && ((condition & 8) || is_signalling(ieee_unpack(a, is_double)) ||
                                 is_signalling(ieee_unpack(b, is_double)));
    if (!signal_causes(r, invalid ? IEEE_INVALID : 0)) return FPU_TRAPS;
    bool holds = condition & (unordered ? 1 : left == right ? 2 : left < right ? 4 : 0);
    r->fcsr = (r->fcsr & ~FCSR_CONDITION) | (holds ? FCSR_CONDITION : 0);
    return 0;
}

static int to_integer(vr4300_registers_t *r, uint32_t word, ieee_t value, ieee_rounding_t rounding, bool is_long) {
    ieee_context_t context = {rounding, 0};
    if (value.kind > IEEE_NORMAL || (value.kind == IEEE_NORMAL && value.exponent >= 53)) return unimplemented(r);
    int64_t result = ieee_to_integer(&context, value);
    if (!is_long && result != (int32_t)result) return unimplemented(r);
    return finish(r, word, is_long ? (uint64_t)result : (uint32_t)result, context.flags, CONVERSION_CYCLES);
}

static int from_integer(vr4300_registers_t *r, uint32_t word, int64_t value) {
    ieee_context_t context = {r->fcsr & 3, 0};
    unsigned function = word & 63;
    const int64_t limit = INT64_C(1) << 55;
    if ((function != CVT_S && function != CVT_D) || value >= limit || value < -limit) return unimplemented(r);
    uint64_t result = ieee_pack(&context, ieee_from_integer(value), function == CVT_D);
    return finish(r, word, result, context.flags, CONVERSION_CYCLES);
}

static ieee_t operate(ieee_context_t *context, unsigned function, ieee_t a, ieee_t b) {
    if (a.kind == IEEE_NAN || b.kind == IEEE_NAN) {
        context->flags |= IEEE_INVALID;
        return (ieee_t){.kind = IEEE_NAN};
    }
    switch (function) {
    case SUB: b.negative = !b.negative; return ieee_add(context, a, b);
    case ADD: return ieee_add(context, a, b);
    case MUL: return ieee_multiply(context, a, b);
    case DIV: return ieee_divide(context, a, b);
    case SQRT: return ieee_square_root(context, a);
    case ABS: a.negative = false; return a;
    case NEG: a.negative = !a.negative; return a;
    default: return a;
    }
}

static int compute(vr4300_registers_t *r, uint32_t word, uint64_t fs, uint64_t ft, bool is_double) {
    unsigned function = word & 63;
    ieee_t a = ieee_unpack(fs, is_double), b = function <= DIV ? ieee_unpack(ft, is_double) : a;
    if (function >> 3 == 1) return to_integer(r, word, a, function & 3, !(function & 4));
    if (function == CVT_W || function == CVT_L) return to_integer(r, word, a, r->fcsr & 3, function == CVT_L);
    bool converts = function == (is_double ? CVT_S : CVT_D);
    if ((function > NEG && !converts) || is_unsupported(a) || is_unsupported(b)) return unimplemented(r);
    ieee_context_t context = {r->fcsr & 3, 0};
    uint64_t result = ieee_pack(&context, operate(&context, function, a, b), is_double != converts);
    return finish(r, word, result, context.flags, converts ? is_double : latencies[function][is_double]);
}

static float as_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Zero, or so far from both ends of the range that no sum, product or quotient of two such leaves it. */
static bool is_moderate(uint32_t bits) { return (bits >> 23 & 255) - 65 < 125 || !(bits << 1); }

/* Nearly all that games compute. A double has over twice a single's digits, so rounding through it is exact and shows
 * whether anything was lost, on any IEEE host. */
static int compute_singles_quickly(vr4300_registers_t *r, uint32_t word, double a, double b) {
    unsigned function = word & 63;
    if (function == SUB) b = -b;
    double wide = function == MUL ? a * b : function == DIV ? a / b : a + b;
    float result = (float)wide;
    bool inexact = result != wide || (function <= SUB && (wide - a != b || wide - b != a));
    uint32_t bits;
    memcpy(&bits, &result, sizeof bits);
    return finish(r, word, bits, inexact, latencies[function][0]);
}

int vr4300_fpu_compute(vr4300_registers_t *r, uint32_t word) {
    unsigned format = mips_rs(word), function = word & 63;
    /* Without Status.FR, only fs loses its lowest bit. */
    uint64_t fs = *fpr_double(r, mips_rd(word)), ft = r->fpr[mips_rt(word)];
    if (format == FORMAT_SINGLE && function <= DIV && (r->fcsr & 3) == ROUND_NEAREST && is_moderate((uint32_t)fs) &&
        is_moderate((uint32_t)ft) && (function != DIV || (uint32_t)ft << 1))
        return compute_singles_quickly(r, word, as_float((uint32_t)fs), as_float((uint32_t)ft));
    if (format == FORMAT_WORD || format == FORMAT_LONG)
        return from_integer(r, word, format == FORMAT_LONG ? (int64_t)fs : (int32_t)fs);
    if (format != FORMAT_SINGLE && format != FORMAT_DOUBLE) return unimplemented(r);
    if (function >= COMPARE) return compare(r, function, fs, ft, format == FORMAT_DOUBLE);
    if (function != MOV) return compute(r, word, fs, ft, format == FORMAT_DOUBLE);
    r->fpr[mips_sa(word)] = fs;
    return 0;
}

void vr4300_execute_cop1(vr4300_t *cpu, uint32_t word) {
    vr4300_registers_t *r = &cpu->r;
    uint64_t *rt = &r->gpr[mips_rt(word)];
    unsigned fs = mips_rd(word);
    switch (mips_rs(word)) {
    case 0: *rt = extend32(fpr_word(r, fs)); break;
    case 1: *rt = *fpr_double(r, fs); break;
    case 2: *rt = fs == 31 ? r->fcsr : fs == 0 ? FPU_REVISION : 0; break;
    case 4: fpr_set_word(r, fs, (uint32_t)*rt); break;
    case 5: *fpr_double(r, fs) = *rt; break;
    case 6:
        if (fs != 31) break;
        r->fcsr = *rt & FCSR_WRITABLE;
        if (r->fcsr >> CAUSE_SHIFT & trapping(r->fcsr)) vr4300_raise(cpu, EXCEPTION_FLOAT, 0);
        break;
    default: {
        int cycles = vr4300_fpu_compute(r, word);
        if (cycles == FPU_TRAPS)
            vr4300_raise(cpu, EXCEPTION_FLOAT, 0);
        else
            cpu->machine->cycle += cycles;
    }
    }
}
