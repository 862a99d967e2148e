#include "cpu/vr4300/ieee.h"

#include <math.h>

enum { POINT = 62 };

typedef struct {
    int fraction_bits, bias, sign_bit;
} format_t;

static format_t format_of(bool is_double) { return is_double ? (format_t){52, 1023, 63} : (format_t){23, 127, 31}; }

static uint64_t low_bits(int count) { return (UINT64_C(1) << count) - 1; }

static uint64_t shift_right_sticky(uint64_t value, int count) {
    return count > 63 ? value != 0 : value >> count | ((value & low_bits(count)) != 0);
}

static ieee_t special(ieee_class_t kind, bool negative) { return (ieee_t){.kind = kind, .negative = negative}; }

static ieee_t invalid(ieee_context_t *context) {
    context->flags |= IEEE_INVALID;
    return special(IEEE_NAN, false);
}

static ieee_t normalise(uint64_t significand, int exponent, bool negative) {
    int shift = __builtin_clzll(significand) - 1;
    return (ieee_t){shift < 0 ? shift_right_sticky(significand, 1) : significand << shift, exponent - shift,
                    IEEE_NORMAL, negative};
}

ieee_t ieee_unpack(uint64_t bits, bool is_double) {
    format_t format = format_of(is_double);
    int top = 2 * format.bias + 1, exponent = (int)(bits >> format.fraction_bits) & top;
    uint64_t fraction = (bits & low_bits(format.fraction_bits)) << (POINT - format.fraction_bits);
    ieee_class_t kind = exponent == top ? (fraction ? IEEE_NAN : IEEE_INFINITE)
                        : exponent      ? IEEE_NORMAL
                                        : (fraction ? IEEE_SUBNORMAL : IEEE_ZERO);
    return (ieee_t){fraction | UINT64_C(1) << POINT, exponent - format.bias, kind, bits >> format.sign_bit & 1};
}

static bool rounds_outwards(ieee_rounding_t rounding, bool negative) {
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

static uint64_t round_off(ieee_context_t *context, uint64_t significand, int dropped, bool negative) {
    uint64_t kept = significand >> dropped, rest = significand & low_bits(dropped), half = UINT64_C(1) << (dropped - 1);
    if (!rest) return kept;
    context->flags |= IEEE_INEXACT;
    if (context->rounding == ROUND_NEAREST) return kept + (rest + (kept & 1) > half);
    return kept + rounds_outwards(context->rounding, negative);
}

uint64_t ieee_pack(ieee_context_t *context, ieee_t value, bool is_double) {
    format_t format = format_of(is_double);
    uint64_t sign = (uint64_t)value.negative << format.sign_bit, smallest = UINT64_C(1) << format.fraction_bits;
    uint64_t infinity = (2 * format.bias + 1) * smallest;
    if (value.kind == IEEE_ZERO) return sign;
    if (value.kind == IEEE_INFINITE) return sign | infinity;
    if (value.kind != IEEE_NORMAL) return infinity | (smallest / 2 - 1);
    uint64_t rounded = round_off(context, value.significand, POINT - format.fraction_bits, value.negative);
    int exponent = value.exponent + format.bias + (rounded >= 2 * smallest);
    bool outwards = rounds_outwards(context->rounding, value.negative);
    if (exponent > 2 * format.bias) {
        context->flags |= IEEE_OVERFLOW | IEEE_INEXACT;
        return sign | (infinity - !(outwards || context->rounding == ROUND_NEAREST));
    }
    if (exponent < 1) {
        context->flags |= IEEE_UNDERFLOW | IEEE_INEXACT;
        return sign | (outwards ? smallest : 0);
    }
    return sign | exponent * smallest | (rounded & (smallest - 1));
}

ieee_t ieee_add(ieee_context_t *context, ieee_t a, ieee_t b) {
    bool opposed = a.negative != b.negative;
    ieee_t cancelled = special(IEEE_ZERO, context->rounding == ROUND_DOWN);
    if (a.kind == IEEE_INFINITE) return b.kind == IEEE_INFINITE && opposed ? invalid(context) : a;
    if (b.kind == IEEE_ZERO) return a.kind == IEEE_ZERO && opposed ? cancelled : a;
    if (b.kind == IEEE_INFINITE || a.kind == IEEE_ZERO) return b;
    bool swap = b.exponent > a.exponent || (b.exponent == a.exponent && b.significand > a.significand);
    ieee_t large = swap ? b : a, small = swap ? a : b;
    uint64_t aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
    uint64_t sum = opposed ? large.significand - aligned : large.significand + aligned;
    return sum ? normalise(sum, large.exponent, large.negative) : cancelled;
}

ieee_t ieee_multiply(ieee_context_t *context, ieee_t a, ieee_t b) {
    bool negative = a.negative != b.negative, zero = a.kind == IEEE_ZERO || b.kind == IEEE_ZERO;
    if (a.kind == IEEE_INFINITE || b.kind == IEEE_INFINITE)
        return zero ? invalid(context) : special(IEEE_INFINITE, negative);
    if (zero) return special(IEEE_ZERO, negative);
    __uint128_t product = (__uint128_t)a.significand * b.significand;
    return normalise((uint64_t)(product >> POINT) | (((uint64_t)product & low_bits(POINT)) != 0),
                     a.exponent + b.exponent, negative);
}

ieee_t ieee_divide(ieee_context_t *context, ieee_t a, ieee_t b) {
    bool negative = a.negative != b.negative;
    if (a.kind == b.kind && a.kind != IEEE_NORMAL) return invalid(context);
    if (a.kind == IEEE_NORMAL && b.kind == IEEE_ZERO) context->flags |= IEEE_DIVIDE_BY_ZERO;
    if (a.kind == IEEE_INFINITE || b.kind == IEEE_ZERO) return special(IEEE_INFINITE, negative);
    if (a.kind == IEEE_ZERO || b.kind == IEEE_INFINITE) return special(IEEE_ZERO, negative);
    __uint128_t dividend = (__uint128_t)a.significand << POINT;
    uint64_t quotient = (uint64_t)(dividend / b.significand);
    return normalise(quotient | ((__uint128_t)quotient * b.significand != dividend), a.exponent - b.exponent, negative);
}

ieee_t ieee_square_root(ieee_context_t *context, ieee_t a) {
    if (a.kind == IEEE_ZERO) return a;
    if (a.negative) return invalid(context);
    if (a.kind == IEEE_INFINITE) return a;
    /* A root of 56 bits. The host's is only the first guess, and is off by a few units. */
    int odd = a.exponent & 1;
    __uint128_t square = (__uint128_t)a.significand << (48 + odd);
    uint64_t root = (uint64_t)(sqrt((double)(int64_t)a.significand * (1 + odd)) * (1 << 24));
    while ((__uint128_t)root * root > square) root--;
    while ((__uint128_t)(root + 1) * (root + 1) <= square) root++;
    return (ieee_t){root << 7 | ((__uint128_t)root * root != square), (a.exponent - odd) / 2, IEEE_NORMAL, false};
}

ieee_t ieee_from_integer(int64_t value) {
    return value ? normalise(value < 0 ? -(uint64_t)value : (uint64_t)value, POINT, value < 0)
                 : special(IEEE_ZERO, false);
}

int64_t ieee_to_integer(ieee_context_t *context, ieee_t value) {
    if (value.kind == IEEE_ZERO) return 0;
    int dropped = POINT - value.exponent;
    uint64_t significand = dropped > 63 ? shift_right_sticky(value.significand, dropped - 63) : value.significand;
    int64_t magnitude = (int64_t)round_off(context, significand, dropped > 63 ? 63 : dropped, value.negative);
    return value.negative ? -magnitude : magnitude;
}
