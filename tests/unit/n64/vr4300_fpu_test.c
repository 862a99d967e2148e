/* The FPU against the host's IEEE arithmetic in every rounding mode, and the VR4300's own rules at the edges. */
#include "support/rig.h"

#include "base/random.h"
#include "cpu/vr4300/internal.h"

#include <fenv.h>
#include <math.h>

enum {
    ADD,
    SUB,
    MUL,
    DIV,
    SQRT,
    ROUND_W = 12,
    TRUNC_W,
    CEIL_W,
    FLOOR_W,
    CVT_S = 32,
    CVT_D,
    CVT_W = 36,
    CVT_L,
    C_EQ = 50,
    C_LT = 60
};
enum { SINGLE = 16, DOUBLE = 17, WORD = 20, LONG = 21, FLUSH = 1 << 24 };
enum { INEXACT = 1, UNDERFLOW_CAUSE = 2, OVERFLOW_CAUSE = 4, BY_ZERO = 8, INVALID = 16, UNIMPLEMENTED = 32 };

typedef struct {
    uint64_t result;
    unsigned causes;
    bool traps, condition;
} outcome_t;

static outcome_t emulate(unsigned format, unsigned function, uint32_t fcsr, uint64_t a, uint64_t b) {
    vr4300_registers_t r = {.fpr = {a, 0, b}, .fcsr = fcsr};
    bool traps = vr4300_fpu_compute(&r, 17u << 26 | format << 21 | 2 << 16 | 4 << 6 | function) == FPU_TRAPS;
    return (outcome_t){r.fpr[4], r.fcsr >> 12 & 63, traps, r.fcsr & FCSR_CONDITION};
}

typedef union {
    uint64_t bits;
    float single;
    double wide;
} number_t;

/* Volatile, so that the work happens between the calls that set the mode and read the flags. */
static outcome_t on_host(unsigned format, unsigned function, unsigned rounding, uint64_t a, uint64_t b) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    volatile number_t x = {a}, y = {b}, z = {0};
    fesetround(modes[rounding]);
    feclearexcept(FE_ALL_EXCEPT);
    if (function == CVT_S)
        z.single = (float)x.wide;
    else if (format == SINGLE)
        z.single = function == ADD   ? x.single + y.single
                   : function == SUB ? x.single - y.single
                   : function == MUL ? x.single * y.single
                   : function == DIV ? x.single / y.single
                                     : sqrtf(x.single);
    else
        z.wide = function == ADD   ? x.wide + y.wide
                 : function == SUB ? x.wide - y.wide
                 : function == MUL ? x.wide * y.wide
                 : function == DIV ? x.wide / y.wide
                                   : sqrt(x.wide);
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    bool tiny = (function == CVT_S || format == SINGLE ? fpclassify(z.single) : fpclassify(z.wide)) == FP_SUBNORMAL;
    return (outcome_t){z.bits, .causes = (raised & FE_INEXACT ? INEXACT : 0) |
                                         (tiny || raised & FE_UNDERFLOW ? UNDERFLOW_CAUSE : 0) |
                                         (raised & FE_OVERFLOW ? OVERFLOW_CAUSE : 0) |
                                         (raised & FE_DIVBYZERO ? BY_ZERO : 0) | (raised & FE_INVALID ? INVALID : 0)};
}

/* Often with few digits and near 1, so that ties, exact results and cancellation happen. */
static uint64_t random_number(uint64_t *seed, bool is_double) {
    unsigned digits = is_double ? 52 : 23, bias = is_double ? 1023 : 127;
    uint64_t exponent = random_below(seed, 3) ? bias - 30 + random_below(seed, 60) : random_below(seed, 2 * bias + 2);
    uint64_t fraction = random_next(seed) << random_below(seed, digits) & ((UINT64_C(1) << digits) - 1);
    if (!exponent || exponent == 2 * bias + 1) fraction = 0;
    return (uint64_t)random_below(seed, 2) << (is_double ? 63 : 31) | exponent << digits | fraction;
}

static void results_and_flags_are_those_of_ieee_754(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 300000; i++) {
        unsigned function = random_below(&seed, SQRT + 2), format = SINGLE + random_below(&seed, 2),
                 rounding = random_below(&seed, 4);
        if (function > SQRT) function = CVT_S, format = DOUBLE;
        uint64_t a = random_number(&seed, format == DOUBLE), b = random_number(&seed, format == DOUBLE);
        outcome_t expected = on_host(format, function, rounding, a, b), got = emulate(format, function, rounding, a, b);
        if (expected.causes & UNDERFLOW_CAUSE) {
            assert_true(got.traps);
            continue;
        }
        assert_int_equal(got.causes, expected.causes);
        if (!(expected.causes & INVALID)) assert_int_equal(got.result, expected.result);
    }
}

static void the_edges_follow_the_manual(void **state) {
    (void)state;
    static const struct {
        unsigned format, function;
        uint32_t fcsr;
        uint64_t a, b;
        outcome_t outcome;
    } cases[] = {
        {SINGLE, DIV, 0, 0, 0, {0x7FBFFFFF, .causes = INVALID}},
        {SINGLE, DIV, BY_ZERO << 7, 0x3F800000, 0, {0, BY_ZERO, .traps = true}},
        {SINGLE, ADD, 0, 0x7FC00000, 0, {0x7FBFFFFF, .causes = INVALID}},
        {SINGLE, ADD, 0, 0x7F800001, 0, {0, UNIMPLEMENTED, .traps = true}},
        {SINGLE, ADD, FLUSH, 1, 0, {0, UNIMPLEMENTED, .traps = true}},
        {SINGLE, MUL, FLUSH, 0x00800000, 0xBF000000, {0x80000000, .causes = UNDERFLOW_CAUSE | INEXACT}},
        {SINGLE, MUL, FLUSH | 2, 0x00800000, 0x3F000000, {0x00800000, .causes = UNDERFLOW_CAUSE | INEXACT}},
        {SINGLE, ROUND_W, 0, 0x40200000, 0, {2, .causes = INEXACT}},
        {SINGLE, TRUNC_W, 0, 0xC0200000, 0, {0xFFFFFFFE, .causes = INEXACT}},
        {SINGLE, CEIL_W, 0, 0x00800000, 0, {1, .causes = INEXACT}},
        {SINGLE, FLOOR_W, 0, 0xC0200000, 0, {0xFFFFFFFD, .causes = INEXACT}},
        {SINGLE, CVT_W, 0, 0xCF000000, 0, {.result = 0x80000000}},
        {SINGLE, CVT_W, 0, 0x4F000000, 0, {0, UNIMPLEMENTED, .traps = true}},
        {SINGLE, CVT_L, 0, 0x4F000000, 0, {.result = 0x80000000}},
        {SINGLE, CVT_S, 0, 0, 0, {0, UNIMPLEMENTED, .traps = true}},
        {WORD, CVT_S, 1, 0x7FFFFFFF, 0, {0x4EFFFFFF, .causes = INEXACT}},
        {LONG, CVT_D, 0, (uint64_t)-3, 0, {.result = 0xC008000000000000}},
        {LONG, CVT_D, 0, UINT64_C(1) << 55, 0, {0, UNIMPLEMENTED, .traps = true}},
        {SINGLE, C_EQ, 0, 0x80000000, 0, {.condition = true}},
        {SINGLE, C_LT, 0, 0xC0000000, 0xBF800000, {.condition = true}},
        {SINGLE, C_LT, 0, 0x7F800001, 0, {.causes = INVALID}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        outcome_t got = emulate(cases[i].format, cases[i].function, cases[i].fcsr, cases[i].a, cases[i].b);
        assert_int_equal(got.result, cases[i].outcome.result);
        assert_int_equal(got.causes, cases[i].outcome.causes);
        assert_int_equal(got.traps, cases[i].outcome.traps);
        assert_int_equal(got.condition, cases[i].outcome.condition);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_flags_are_those_of_ieee_754),
        cmocka_unit_test(the_edges_follow_the_manual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
