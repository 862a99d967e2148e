/* IEEE 754 arithmetic in integers, so that results and flags do not depend on the host. Operands are zero, infinite
 * or normal: the VR4300 leaves subnormals and NaNs to its caller or to software. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order of FCSR's fields. */
typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_UP, ROUND_DOWN } ieee_rounding_t;
enum { IEEE_INEXACT = 1, IEEE_UNDERFLOW = 2, IEEE_OVERFLOW = 4, IEEE_DIVIDE_BY_ZERO = 8, IEEE_INVALID = 16 };

typedef enum { IEEE_ZERO, IEEE_NORMAL, IEEE_INFINITE, IEEE_SUBNORMAL, IEEE_NAN } ieee_class_t;

/* A normal number is significand * 2^(exponent - 62), with bit 62 set; bit 0 stands for all that was shifted out. */
typedef struct {
    uint64_t significand;
    int exponent;
    uint8_t kind; /* an ieee_class_t */
    bool negative;
} ieee_t;

typedef struct {
    ieee_rounding_t rounding;
    unsigned flags;
} ieee_context_t;

/* A NaN keeps its fraction, with the top bit at bit 61. */
ieee_t ieee_unpack(uint64_t bits, bool is_double);
/* Rounds. A result below the normal range is flushed and flagged as an underflow; a NaN is MIPS's default one. */
uint64_t ieee_pack(ieee_context_t *context, ieee_t value, bool is_double);

ieee_t ieee_add(ieee_context_t *context, ieee_t a, ieee_t b);
ieee_t ieee_multiply(ieee_context_t *context, ieee_t a, ieee_t b);
ieee_t ieee_divide(ieee_context_t *context, ieee_t a, ieee_t b);
ieee_t ieee_square_root(ieee_context_t *context, ieee_t a);

ieee_t ieee_from_integer(int64_t value);
/* For a zero, or a normal number below 2^62. */
int64_t ieee_to_integer(ieee_context_t *context, ieee_t value);
