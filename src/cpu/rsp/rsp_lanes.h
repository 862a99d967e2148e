/* Eight 16-bit lanes, by names that read well in the vector unit's formulas. A mask has 0 or $FFFF in each lane. */
#pragma once

#include "cpu/rsp/rsp_core.h"

#include <simde/x86/ssse3.h>

typedef simde__m128i lanes_t;

ALWAYS_INLINE lanes_t lanes_at(const void *memory) { return simde_mm_loadu_si128(memory); }
ALWAYS_INLINE void lanes_put(void *memory, lanes_t value) { simde_mm_storeu_si128(memory, value); }

#define ZERO simde_mm_setzero_si128()
#define ONES simde_mm_set1_epi16(-1)
#define AND simde_mm_and_si128
#define OR simde_mm_or_si128
#define XOR simde_mm_xor_si128
#define NOT(a) XOR(a, ONES)
#define UNLESS simde_mm_andnot_si128 /* the second operand where the first is clear */
#define ADD simde_mm_add_epi16
#define SUBTRACT simde_mm_sub_epi16
#define EQUAL simde_mm_cmpeq_epi16
#define LESS simde_mm_cmplt_epi16
#define SIGN(a) simde_mm_srai_epi16(a, 15)

ALWAYS_INLINE lanes_t choose(lanes_t mask, lanes_t set, lanes_t clear) {
    return XOR(AND(XOR(set, clear), mask), clear);
}
