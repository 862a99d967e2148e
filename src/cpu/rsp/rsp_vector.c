/* The computations of the RSP's vector unit, from chapter 3 and appendix A of SGI's RSP Programmer's Guide. What the
 * guide leaves out or has wrong follows the hardware, as n64-systemtest records it. */
#include "cpu/rsp/rsp_lanes.h"

/* clang-format off */
#define LANE(n) 2 * (n), 2 * (n) + 1
#define PICK(a, b, c, d, e, f, g, h) {LANE(a), LANE(b), LANE(c), LANE(d), LANE(e), LANE(f), LANE(g), LANE(h)}
#define WHOLE(n) PICK(n, n, n, n, n, n, n, n)
static const _Alignas(16) uint8_t selectors[16][16] = {
    PICK(0, 1, 2, 3, 4, 5, 6, 7), PICK(0, 1, 2, 3, 4, 5, 6, 7),
    PICK(0, 0, 2, 2, 4, 4, 6, 6), PICK(1, 1, 3, 3, 5, 5, 7, 7),
    PICK(0, 0, 0, 0, 4, 4, 4, 4), PICK(1, 1, 1, 1, 5, 5, 5, 5),
    PICK(2, 2, 2, 2, 6, 6, 6, 6), PICK(3, 3, 3, 3, 7, 7, 7, 7),
    WHOLE(0), WHOLE(1), WHOLE(2), WHOLE(3), WHOLE(4), WHOLE(5), WHOLE(6), WHOLE(7),
};
/* clang-format on */

ALWAYS_INLINE lanes_t selected(const rsp_t *rsp, const rsp_op_t *op) {
    return simde_mm_shuffle_epi8(lanes_at(rsp->vectors + op->t), lanes_at(selectors[op->element]));
}

/* Defines an instruction's handler from a formula of its operands `s` and `t`. */
#define COMPUTATION(name, result)                                                       \
    static void name(rsp_t *rsp, const rsp_op_t *op) {                                  \
        MAYBE_UNUSED lanes_t s = lanes_at(rsp->vectors + op->s), t = selected(rsp, op); \
        lanes_put(rsp->vectors + op->d, result);                                        \
    }

/* Products and the accumulator: 48 bits a lane. */

typedef struct {
    lanes_t high, middle, low;
} wide_t;

/* The mask of the lanes in which a + b does not fit 16 unsigned bits. */
ALWAYS_INLINE lanes_t carries(lanes_t a, lanes_t b) { return NOT(EQUAL(simde_mm_adds_epu16(a, b), ADD(a, b))); }

ALWAYS_INLINE wide_t wide_sum(wide_t a, wide_t b) {
    lanes_t low_carry = carries(a.low, b.low), middle = ADD(a.middle, b.middle);
    lanes_t middle_carry = OR(carries(a.middle, b.middle), AND(low_carry, EQUAL(middle, ONES)));
    return (wide_t){SUBTRACT(ADD(a.high, b.high), middle_carry), SUBTRACT(middle, low_carry), ADD(a.low, b.low)};
}

ALWAYS_INLINE wide_t accumulator(const rsp_t *rsp) {
    return (wide_t){lanes_at(rsp->accumulator_high), lanes_at(rsp->accumulator_middle), lanes_at(rsp->accumulator_low)};
}

ALWAYS_INLINE wide_t keep(rsp_t *rsp, wide_t value) {
    lanes_put(rsp->accumulator_high, value.high);
    lanes_put(rsp->accumulator_middle, value.middle);
    lanes_put(rsp->accumulator_low, value.low);
    return value;
}

ALWAYS_INLINE wide_t accumulate(rsp_t *rsp, wide_t value) { return keep(rsp, wide_sum(accumulator(rsp), value)); }

/* Twice the signed product. */
ALWAYS_INLINE wide_t fraction_product(lanes_t s, lanes_t t) {
    lanes_t low = simde_mm_mullo_epi16(s, t), high = simde_mm_mulhi_epi16(s, t);
    return (wide_t){SIGN(high), OR(ADD(high, high), simde_mm_srli_epi16(low, 15)), ADD(low, low)};
}

ALWAYS_INLINE wide_t rounded_product(lanes_t s, lanes_t t) {
    lanes_t low = simde_mm_mullo_epi16(s, t), middle = simde_mm_mulhrs_epi16(s, t);
    /* A square is never negative, though -1 times -1 sets the top bit of the middle. */
    return (wide_t){UNLESS(EQUAL(s, t), SIGN(middle)), middle, XOR(ADD(low, low), simde_mm_set1_epi16(INT16_MIN))};
}

ALWAYS_INLINE wide_t low_product(lanes_t s, lanes_t t) { return (wide_t){ZERO, ZERO, simde_mm_mulhi_epu16(s, t)}; }

ALWAYS_INLINE wide_t mixed_product(lanes_t with_sign, lanes_t without) {
    lanes_t middle = SUBTRACT(simde_mm_mulhi_epu16(with_sign, without), AND(SIGN(with_sign), without));
    return (wide_t){SIGN(middle), middle, simde_mm_mullo_epi16(with_sign, without)};
}

ALWAYS_INLINE wide_t high_product(lanes_t s, lanes_t t) {
    return (wide_t){simde_mm_mulhi_epi16(s, t), simde_mm_mullo_epi16(s, t), ZERO};
}

ALWAYS_INLINE wide_t accumulate_high(rsp_t *rsp, wide_t product) {
    wide_t sum = accumulator(rsp);
    sum.high = SUBTRACT(ADD(sum.high, product.high), carries(sum.middle, product.middle));
    sum.middle = ADD(sum.middle, product.middle);
    return keep(rsp, sum);
}

ALWAYS_INLINE lanes_t clamp_signed(wide_t value) {
    return simde_mm_packs_epi32(simde_mm_unpacklo_epi16(value.middle, value.high),
                                simde_mm_unpackhi_epi16(value.middle, value.high));
}

/* The threshold is that of a signed number, but the result is $FFFF. */
ALWAYS_INLINE lanes_t clamp_unsigned(wide_t value) {
    return UNLESS(SIGN(value.high), OR(OR(value.middle, SIGN(value.middle)), LESS(ZERO, value.high)));
}

ALWAYS_INLINE lanes_t clamp_low(wide_t value) {
    return choose(EQUAL(value.high, SIGN(value.middle)), value.low, LESS(ONES, value.high));
}

COMPUTATION(vmulf, clamp_signed(keep(rsp, rounded_product(s, t))))
COMPUTATION(vmulu, clamp_unsigned(keep(rsp, rounded_product(s, t))))
COMPUTATION(vmudl, keep(rsp, low_product(s, t)).low)
COMPUTATION(vmudm, keep(rsp, mixed_product(s, t)).middle)
COMPUTATION(vmudn, keep(rsp, mixed_product(t, s)).low)
COMPUTATION(vmudh, clamp_signed(keep(rsp, high_product(s, t))))
COMPUTATION(vmacf, clamp_signed(accumulate(rsp, fraction_product(s, t))))
COMPUTATION(vmacu, clamp_unsigned(accumulate(rsp, fraction_product(s, t))))
COMPUTATION(vmadl, clamp_low(accumulate(rsp, low_product(s, t))))
COMPUTATION(vmadm, clamp_signed(accumulate(rsp, mixed_product(s, t))))
COMPUTATION(vmadn, clamp_low(accumulate(rsp, mixed_product(t, s))))
COMPUTATION(vmadh, clamp_signed(accumulate_high(rsp, high_product(s, t))))

/* The steps of MPEG decoding. */

/* The lowest bit of the vs field says whether `t` is shifted up. */
static lanes_t round_lanes(rsp_t *rsp, const rsp_op_t *op, lanes_t t, lanes_t mask) {
    t = AND(t, mask);
    bool shifted = op->s / RSP_LANES & 1;
    return clamp_signed(accumulate(rsp, shifted ? (wide_t){SIGN(t), t, ZERO} : (wide_t){SIGN(t), SIGN(t), t}));
}

static lanes_t clamp_quantised(wide_t value) {
    lanes_t middle = OR(simde_mm_srli_epi16(value.middle, 1), simde_mm_slli_epi16(value.high, 15));
    return AND(clamp_signed((wide_t){simde_mm_srai_epi16(value.high, 1), middle, ZERO}), simde_mm_set1_epi16(~15));
}

static wide_t quantised_product(lanes_t s, lanes_t t) {
    wide_t product = high_product(s, t);
    return wide_sum(product, (wide_t){ZERO, AND(SIGN(product.high), simde_mm_set1_epi16(31)), ZERO});
}

/* What moves the accumulator towards zero until its bit 21 is set. */
static wide_t step_to_odd(wide_t value) {
    lanes_t unit = simde_mm_set1_epi16(32), even = EQUAL(AND(value.middle, unit), ZERO);
    lanes_t small = EQUAL(OR(value.high, simde_mm_srli_epi16(value.middle, 5)), ZERO);
    lanes_t up = AND(even, SIGN(value.high)), down = UNLESS(OR(SIGN(value.high), small), even);
    return (wide_t){down, SUBTRACT(AND(up, unit), AND(down, unit)), ZERO};
}

COMPUTATION(vrndp, round_lanes(rsp, op, t, LESS(ONES, accumulator(rsp).high)))
COMPUTATION(vrndn, round_lanes(rsp, op, t, SIGN(accumulator(rsp).high)))
COMPUTATION(vmulq, clamp_quantised(keep(rsp, quantised_product(s, t))))
COMPUTATION(vmacq, clamp_quantised(accumulate(rsp, step_to_odd(accumulator(rsp)))))

/* Sums and logic, which leave their unclamped result in the accumulator's low part. */

ALWAYS_INLINE lanes_t keep_low(rsp_t *rsp, lanes_t value) {
    lanes_put(rsp->accumulator_low, value);
    return value;
}

ALWAYS_INLINE void set_vco(rsp_t *rsp, lanes_t carry, lanes_t not_equal) {
    lanes_put(rsp->carry, carry);
    lanes_put(rsp->not_equal, not_equal);
}

ALWAYS_INLINE lanes_t add_with_carry(rsp_t *rsp, lanes_t s, lanes_t t, lanes_t carry) {
    keep_low(rsp, SUBTRACT(ADD(s, t), carry));
    set_vco(rsp, ZERO, ZERO);
    /* The carry goes to the smaller operand, where it saturates only if the whole sum does. */
    return simde_mm_adds_epi16(simde_mm_subs_epi16(simde_mm_min_epi16(s, t), carry), simde_mm_max_epi16(s, t));
}

ALWAYS_INLINE lanes_t absolute(rsp_t *rsp, lanes_t s, lanes_t t) {
    lanes_t result = keep_low(rsp, simde_mm_sign_epi16(t, s));
    return ADD(result, SIGN(AND(AND(s, t), result))); /* only -$8000 stays negative when it is negated */
}

ALWAYS_INLINE lanes_t add_setting_carry(rsp_t *rsp, lanes_t s, lanes_t t) {
    set_vco(rsp, carries(s, t), ZERO);
    return keep_low(rsp, ADD(s, t));
}

ALWAYS_INLINE lanes_t at_least_unsigned(lanes_t a, lanes_t b) { return EQUAL(simde_mm_subs_epu16(b, a), ZERO); }

ALWAYS_INLINE lanes_t subtract_setting_carry(rsp_t *rsp, lanes_t s, lanes_t t) {
    set_vco(rsp, NOT(at_least_unsigned(s, t)), NOT(EQUAL(s, t)));
    return keep_low(rsp, SUBTRACT(s, t));
}

ALWAYS_INLINE lanes_t accumulator_part(const rsp_t *rsp, unsigned element) {
    wide_t value = accumulator(rsp);
    return element == 8 ? value.high : element == 9 ? value.middle : element == 10 ? value.low : ZERO;
}

COMPUTATION(vadd, add_with_carry(rsp, s, t, lanes_at(rsp->carry)))
COMPUTATION(vsub, add_with_carry(rsp, s, NOT(t), NOT(lanes_at(rsp->carry))))
COMPUTATION(vabs, absolute(rsp, s, t))
COMPUTATION(vaddc, add_setting_carry(rsp, s, t))
COMPUTATION(vsubc, subtract_setting_carry(rsp, s, t))
COMPUTATION(vsar, accumulator_part(rsp, op->element))
COMPUTATION(vand, keep_low(rsp, AND(s, t)))
COMPUTATION(vnand, keep_low(rsp, NOT(AND(s, t))))
COMPUTATION(vor, keep_low(rsp, OR(s, t)))
COMPUTATION(vnor, keep_low(rsp, NOT(OR(s, t))))
COMPUTATION(vxor, keep_low(rsp, XOR(s, t)))
COMPUTATION(vnxor, keep_low(rsp, NOT(XOR(s, t))))
COMPUTATION(reserved, (keep_low(rsp, ADD(s, t)), ZERO))

/* Comparing and clipping. */

ALWAYS_INLINE void set_vcc(rsp_t *rsp, lanes_t compare, lanes_t clip) {
    lanes_put(rsp->compare, compare);
    lanes_put(rsp->clip, clip);
}

ALWAYS_INLINE lanes_t merge(rsp_t *rsp, lanes_t mask, lanes_t s, lanes_t t) {
    set_vco(rsp, ZERO, ZERO);
    return keep_low(rsp, choose(mask, s, t));
}

ALWAYS_INLINE lanes_t pick(rsp_t *rsp, lanes_t mask, lanes_t s, lanes_t t) {
    set_vcc(rsp, mask, ZERO);
    return merge(rsp, mask, s, t);
}

/* These two go on from what VSUBC found in the low halves. */
ALWAYS_INLINE lanes_t is_less(const rsp_t *rsp, lanes_t s, lanes_t t) {
    return OR(LESS(s, t), AND(EQUAL(s, t), AND(lanes_at(rsp->carry), lanes_at(rsp->not_equal))));
}

ALWAYS_INLINE lanes_t is_equal(const rsp_t *rsp, lanes_t s, lanes_t t) {
    return UNLESS(lanes_at(rsp->not_equal), EQUAL(s, t));
}

/* `opposite` marks the lanes whose bound is the negative one. */
ALWAYS_INLINE lanes_t clip_to(rsp_t *rsp, lanes_t s, lanes_t bound, lanes_t opposite, lanes_t below, lanes_t above) {
    set_vcc(rsp, below, above);
    return keep_low(rsp, choose(choose(opposite, below, above), bound, s));
}

ALWAYS_INLINE lanes_t clip_by_sign(rsp_t *rsp, lanes_t s, lanes_t t, lanes_t bound, lanes_t opposite) {
    lanes_t difference = SUBTRACT(s, bound);
    return clip_to(rsp, s, bound, opposite, choose(opposite, NOT(LESS(ZERO, difference)), SIGN(t)),
                   choose(opposite, SIGN(t), LESS(ONES, difference)));
}

ALWAYS_INLINE lanes_t clip_high(rsp_t *rsp, lanes_t s, lanes_t t) {
    lanes_t opposite = SIGN(XOR(s, t)), bound = SUBTRACT(XOR(t, opposite), opposite);
    lanes_t one_short = EQUAL(s, NOT(t));
    set_vco(rsp, opposite, NOT(OR(EQUAL(s, bound), one_short)));
    lanes_put(rsp->extension, one_short);
    return clip_by_sign(rsp, s, t, bound, opposite);
}

ALWAYS_INLINE void end_clipping(rsp_t *rsp) {
    set_vco(rsp, ZERO, ZERO);
    lanes_put(rsp->extension, ZERO);
}

ALWAYS_INLINE lanes_t clip_ones_complement(rsp_t *rsp, lanes_t s, lanes_t t) {
    lanes_t opposite = SIGN(XOR(s, t));
    end_clipping(rsp);
    return clip_by_sign(rsp, s, t, XOR(t, opposite), opposite);
}

/* The low halves decide only where VCH found the high halves equal. */
ALWAYS_INLINE lanes_t clip_low(rsp_t *rsp, lanes_t s, lanes_t t) {
    lanes_t opposite = lanes_at(rsp->carry), decided = lanes_at(rsp->not_equal);
    lanes_t zero = EQUAL(ADD(s, t), ZERO), fits = NOT(carries(s, t));
    lanes_t below = choose(lanes_at(rsp->extension), OR(zero, fits), AND(zero, fits));
    below = choose(UNLESS(decided, opposite), below, lanes_at(rsp->compare));
    lanes_t above = choose(OR(decided, opposite), lanes_at(rsp->clip), at_least_unsigned(s, t));
    end_clipping(rsp);
    return clip_to(rsp, s, SUBTRACT(XOR(t, opposite), opposite), opposite, below, above);
}

COMPUTATION(vlt, pick(rsp, is_less(rsp, s, t), s, t))
COMPUTATION(veq, pick(rsp, is_equal(rsp, s, t), s, t))
COMPUTATION(vne, pick(rsp, NOT(is_equal(rsp, s, t)), s, t))
COMPUTATION(vge, pick(rsp, NOT(is_less(rsp, s, t)), s, t))
COMPUTATION(vcl, clip_low(rsp, s, t))
COMPUTATION(vch, clip_high(rsp, s, t))
COMPUTATION(vcr, clip_ones_complement(rsp, s, t))
COMPUTATION(vmrg, merge(rsp, lanes_at(rsp->compare), s, t))

/* Instructions on one lane, whose number is in the vs field. */

ALWAYS_INLINE unsigned target_lane(const rsp_op_t *op) { return op->s / RSP_LANES % RSP_LANES; }
ALWAYS_INLINE uint16_t source(const rsp_t *rsp, const rsp_op_t *op) { return rsp->vectors[op->t + op->element % 8]; }

ALWAYS_INLINE void put_lane(rsp_t *rsp, const rsp_op_t *op, uint16_t value) {
    keep_low(rsp, selected(rsp, op));
    rsp->vectors[op->d + target_lane(op)] = value;
}

static void vmov(rsp_t *rsp, const rsp_op_t *op) {
    put_lane(rsp, op, rsp->vectors[op->t + selectors[op->element][(size_t)target_lane(op) * 2] / 2]);
}

ALWAYS_INLINE void divide(rsp_t *rsp, const rsp_op_t *op, uint32_t function(int32_t), bool wide) {
    uint16_t low = source(rsp, op);
    uint32_t result = function(wide ? (int32_t)((uint32_t)rsp->divide_in << 16 | low) : (int16_t)low);
    rsp->divide_in_loaded = false;
    rsp->divide_out = result >> 16;
    put_lane(rsp, op, result);
}

static void vrcp(rsp_t *rsp, const rsp_op_t *op) { divide(rsp, op, rsp_reciprocal, false); }
static void vrcpl(rsp_t *rsp, const rsp_op_t *op) { divide(rsp, op, rsp_reciprocal, rsp->divide_in_loaded); }
static void vrsq(rsp_t *rsp, const rsp_op_t *op) { divide(rsp, op, rsp_reciprocal_root, false); }
static void vrsql(rsp_t *rsp, const rsp_op_t *op) { divide(rsp, op, rsp_reciprocal_root, rsp->divide_in_loaded); }

/* VRCPH and VRSQH. */
static void high_halves(rsp_t *rsp, const rsp_op_t *op) {
    rsp->divide_in = source(rsp, op);
    rsp->divide_in_loaded = true;
    put_lane(rsp, op, rsp->divide_out);
}

void rsp_decode_computation(uint32_t word, rsp_op_t *op) {
    /* clang-format off */
    static rsp_handler_t *const handlers[64] = {
        vmulf, vmulu, vrndp, vmulq, vmudl, vmudm, vmudn, vmudh,
        vmacf, vmacu, vrndn, vmacq, vmadl, vmadm, vmadn, vmadh,
        vadd, vsub, NULL, vabs, vaddc, vsubc, [29] = vsar,
        [32] = vlt, veq, vne, vge, vcl, vch, vcr, vmrg,
        vand, vnand, vor, vnor, vxor, vnxor,
        [48] = vrcp, vrcpl, high_halves, vmov, vrsq, vrsql, high_halves, rsp_nothing,
        [63] = rsp_nothing,
    };
    /* clang-format on */
    op->run = handlers[word & 63] ? handlers[word & 63] : reserved;
    op->d = mips_sa(word) * RSP_LANES, op->s = mips_rd(word) * RSP_LANES, op->t = mips_rt(word) * RSP_LANES;
    op->element = mips_rs(word) & 15;
}
