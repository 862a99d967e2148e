/* The RSP's reciprocals. Its ROM has 512 entries of 16 bits for each kind; they are computed here as they are needed,
 * with their leading 1. */
#include "cpu/rsp/rsp_core.h"

#include <math.h>

/* `leading` is the input's first ten bits. */
static uint32_t reciprocal_entry(uint32_t leading) { return MIN((((uint64_t)1 << 34) / leading + 1) >> 8, 0x1FFFF); }

static uint32_t root_entry(uint32_t leading) { return (uint32_t)sqrt((0x1p44 - 1) / leading) >> 1; }

ALWAYS_INLINE uint32_t invert(int32_t input, bool root) {
    if (input == 0) return INT32_MAX;
    if (input == INT16_MIN) return 0xFFFF0000;
    /* Negation is a ones' complement beyond 16 bits, and in the result. */
    uint32_t sign = input >> 31, magnitude = (input ^ sign) + (input < 0 && input > INT16_MIN);
    unsigned zeros = __builtin_clz(magnitude), exponent = 31 - zeros;
    uint32_t leading = magnitude << zeros >> 22;
    if (root) return (root_entry((leading & ~1u) >> (zeros & 1)) << 14 >> exponent / 2) ^ sign;
    return (reciprocal_entry(leading) << 14 >> exponent) ^ sign;
}

uint32_t rsp_reciprocal(int32_t input) { return invert(input, false); }
uint32_t rsp_reciprocal_root(int32_t input) { return invert(input, true); }
