/* The one- and two-cycle pipelines work on a batch of pixels at a time, one stage after another. Each quantity is a
 * plane with a lane for every pixel, so a stage is a few plain loops, chosen by the mode, that compile to SIMD. */
#pragma once

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Loops run on to a multiple of VECTOR_LANES. What they leave in the lanes past the last pixel means nothing. */
enum { VECTOR_LANES = 16, BATCH_PIXELS = 256, PLANE_LANES = BATCH_PIXELS + VECTOR_LANES };

typedef int16_t plane_t[PLANE_LANES];
typedef int32_t wide_plane_t[PLANE_LANES];
typedef plane_t color_planes_t[4];

#if defined(__GNUC__) && !defined(__clang__)
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#else
#define INDEPENDENT_ITERATIONS
#define NOT_UNROLLED
#endif

/* A stage is compiled for AVX2 as well, where the loader can choose. Both versions compute the same. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(VBLANK_SANITIZED)
#define VECTOR_STAGE __attribute__((target_clones("avx2", "default")))
#else
#define VECTOR_STAGE
#endif

ALWAYS_INLINE size_t whole_vectors(size_t count) { return (count + VECTOR_LANES - 1) & ~(size_t)(VECTOR_LANES - 1); }

/* Loops over `i`. No lane may depend on another. */
#define FOR_LANES(count) INDEPENDENT_ITERATIONS for (size_t i = 0, end = whole_vectors(count); i < end; i++)

/* Unrolled, so short a loop would no longer be vectorised. */
#define FOR_ONE_VECTOR(i) INDEPENDENT_ITERATIONS NOT_UNROLLED for (uint32_t i = 0; (i) < VECTOR_LANES; (i)++)

/* These keep the compiler from widening 16-bit lanes, and from branching. A mask is 0 or -1. */
ALWAYS_INLINE int16_t mask_of(int condition) { return condition ? -1 : 0; }
ALWAYS_INLINE int16_t pick(int16_t mask, int16_t yes, int16_t no) { return (yes & mask) | (no & ~mask); }
ALWAYS_INLINE int32_t pick_wide(int32_t mask, int32_t yes, int32_t no) { return (yes & mask) | (no & ~mask); }
ALWAYS_INLINE int16_t lesser(int16_t a, int16_t b) { return a < b ? a : b; }
ALWAYS_INLINE int16_t greater(int16_t a, int16_t b) { return a > b ? a : b; }
ALWAYS_INLINE uint16_t swap_bytes(uint16_t word) { return word << 8 | word >> 8; }

/* Colours have nine bits between the stages: 256 to 383 have overflowed, and the rest above them are negative. */
ALWAYS_INLINE int16_t nine_bit_color(int16_t value) { return (int16_t)((value + 128) & 511) - 128; }
ALWAYS_INLINE int16_t clamp_color(int16_t value) { return lesser(greater(nine_bit_color(value), 0), 255); }

/* A float's exponent is the highest set bit, and its mantissa the bits below. Exact below 2^24. */
ALWAYS_INLINE int32_t float_bits(int32_t value) {
    union {
        float real;
        int32_t bits;
    } number = {(float)value};
    return number.bits;
}
ALWAYS_INLINE int32_t highest_bit(int32_t value) { return (float_bits(value) >> 23) - 127; }

ALWAYS_INLINE void fill_lanes(int16_t *plane, size_t count, int16_t value) {
    FOR_LANES (count) plane[i] = value;
}

/* The hardware's noise comes from shift registers that run with the clock. Ours is a hash of a count of pixels. */
ALWAYS_INLINE uint16_t noise_at(uint32_t position) {
    uint32_t mixed = position * 0x9E3779B1u;
    return (mixed ^ mixed >> 15) * 0x85EBCA6Bu >> 16;
}
