#include "chips/rdp/attributes.h"

/* The first six selectors name the same colours in every term. */
enum { COMMON_SELECTORS = 6 };

rdp_equation_t rdp_equation(uint64_t combine, unsigned cycle, bool alpha) {
    static const uint8_t lowest_bits[2][2][TERMS] = {{{52, 28, 47, 15}, {37, 24, 32, 6}},
                                                     {{44, 12, 41, 9}, {21, 3, 18, 0}}};
    static const uint8_t color_widths[TERMS] = {4, 4, 5, 3};
    static const uint8_t others[2][TERMS][32 - COMMON_SELECTORS] = {
        {{INPUT_ONE, INPUT_NOISE},
         {INPUT_KEY_CENTER, INPUT_K4},
         {INPUT_KEY_SCALE, INPUT_COMBINED_ALPHA, INPUT_TEXEL0_ALPHA, INPUT_TEXEL1_ALPHA, INPUT_PRIMITIVE_ALPHA,
          INPUT_SHADE_ALPHA, INPUT_ENVIRONMENT_ALPHA, INPUT_LOD_FRACTION, INPUT_PRIM_LOD_FRACTION, INPUT_K5},
         {INPUT_ONE}},
        {{INPUT_ONE}, {INPUT_ONE}, {INPUT_PRIM_LOD_FRACTION}, {INPUT_ONE}}};
    rdp_equation_t equation;
    for (unsigned term = 0; term < TERMS; term++) {
        unsigned selector = rdp_field(combine, lowest_bits[alpha][cycle][term], alpha ? 3 : color_widths[term]);
        equation.terms[term] =
            selector < COMMON_SELECTORS ? INPUT_COMBINED + selector : others[alpha][term][selector - COMMON_SELECTORS];
    }
    if (alpha && equation.terms[TERM_C] == INPUT_COMBINED) equation.terms[TERM_C] = INPUT_LOD_FRACTION;
    return equation;
}
