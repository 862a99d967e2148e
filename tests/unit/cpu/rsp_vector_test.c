/* The vector unit's SIMD formulas against the same instructions written lane by lane, in plain arithmetic. */
#include "support/rig.h"

#include "base/random.h"
#include "support/rsp_rig.h"

enum { VD = 1, VT = 4 };

typedef struct {
    int64_t accumulator;
    bool carry, not_equal, compare, clip, extension;
} lane_t;

static int clamp(int64_t value) { return (int)CLAMP(value, INT16_MIN, INT16_MAX); }

static int64_t keep(lane_t *lane, int64_t value) { return lane->accumulator = (int64_t)((uint64_t)value << 16) >> 16; }

static int keep_low(lane_t *lane, int value) {
    lane->accumulator = (lane->accumulator & ~0xFFFFLL) | (uint16_t)value;
    return value;
}

static int mpeg_step(lane_t *lane, unsigned function, int64_t s, int64_t t, bool odd_vs) {
    int64_t now = lane->accumulator, top = now >> 16;
    if (function == 2 || function == 10)
        return clamp(keep(lane, now + ((now < 0) == (function == 10)) * t * (odd_vs ? 65536 : 1)) >> 16);
    if (function == 3) now = (s * t + (s * t < 0 ? 31 : 0)) * 65536;
    if (function == 11 && !(top & 32)) now += top < 0 ? 32 << 16 : top >= 32 ? -(32 << 16) : 0;
    return clamp(keep(lane, now) >> 17) & ~15;
}

static int multiply(lane_t *lane, unsigned function, int64_t s, int64_t t) {
    int64_t unsigned_s = (uint16_t)s, unsigned_t = (uint16_t)t, fraction = s * t * 2 + (function < 8 ? 0x8000 : 0);
    int64_t products[8] = {fraction,       fraction,       [4] = unsigned_s * unsigned_t >> 16,
                           s * unsigned_t, unsigned_s * t, s * t * 65536};
    int64_t sum = keep(lane, products[function % 8] + (function < 8 ? 0 : lane->accumulator)), top = sum >> 16;
    if (function % 8 == 1) return top < 0 ? 0 : top > INT16_MAX ? 0xFFFF : (int)top;
    if (function % 8 == 4 || function % 8 == 6) return top < INT16_MIN ? 0 : top > INT16_MAX ? 0xFFFF : (uint16_t)sum;
    return clamp(top);
}

static int add(lane_t *lane, unsigned function, int s, int t) {
    int carry = lane->carry, unsigned_s = (uint16_t)s, unsigned_t = (uint16_t)t;
    lane->carry = function == 20 ? unsigned_s + unsigned_t > 0xFFFF : function == 21 && unsigned_s < unsigned_t;
    lane->not_equal = function == 21 && s != t;
    if (function >= 20) return keep_low(lane, function == 20 ? s + t : s - t);
    return clamp(keep_low(lane, function == 16 ? s + t + carry : s - t - carry));
}

static int compare(lane_t *lane, unsigned function, int s, int t) {
    bool less = s < t || (s == t && lane->carry && lane->not_equal), equal = s == t && !lane->not_equal;
    bool results[4] = {less, equal, !equal, !less};
    if (function != 39) lane->compare = results[function - 32], lane->clip = false;
    lane->carry = lane->not_equal = false;
    return keep_low(lane, lane->compare ? s : t);
}

static int clip(lane_t *lane, unsigned function, int s, int t) {
    bool opposite = function == 36 ? lane->carry : (s < 0) != (t < 0), high = function == 37;
    int negated = function == 38 ? ~t : -t, sum = (uint16_t)s + (uint16_t)t;
    if (function != 36) {
        lane->compare = opposite ? s <= negated : t < 0;
        lane->clip = opposite ? t < 0 : s >= t;
    } else if (!lane->not_equal && opposite) {
        lane->compare = lane->extension ? sum <= 0x10000 : sum == 0;
    } else if (!lane->not_equal) {
        lane->clip = (uint16_t)s >= (uint16_t)t;
    }
    lane->carry = high && opposite;
    lane->extension = high && s + t == -1;
    lane->not_equal = high && s != (opposite ? -t : t) && !lane->extension;
    return keep_low(lane, opposite && lane->compare ? negated : !opposite && lane->clip ? t : s);
}

static int compute(lane_t *lane, unsigned function, int s, int t, uint32_t word) {
    int logic[3] = {s & t, s | t, s ^ t};
    unsigned element = mips_rs(word) & 15;
    if (function < 16 && (function & 6) == 2) return mpeg_step(lane, function, s, t, mips_rd(word) & 1);
    if (function < 16) return multiply(lane, function, s, t);
    if ((function & ~5u) == 16) return add(lane, function, s, t);
    if (function == 19) return clamp(keep_low(lane, ((s > 0) - (s < 0)) * t));
    if (function == 29) return element >= 8 && element <= 10 ? (uint16_t)(lane->accumulator >> 16 * (10 - element)) : 0;
    if (function >= 36 && function <= 38) return clip(lane, function, s, t);
    if (function >= 32 && function <= 39) return compare(lane, function, s, t);
    if (function >= 40 && function <= 45) return keep_low(lane, logic[(function - 40) / 2] ^ -(int)(function & 1));
    keep_low(lane, s + t);
    return 0;
}

static lane_t lane_of(const rsp_t *rsp, unsigned i) {
    int64_t high = (int16_t)rsp->accumulator_high[i];
    return (lane_t){(high * 65536 + rsp->accumulator_middle[i]) * 65536 + rsp->accumulator_low[i],
                    rsp->carry[i],
                    rsp->not_equal[i],
                    rsp->compare[i],
                    rsp->clip[i],
                    rsp->extension[i]};
}

static void fill_with_edge_cases(uint16_t *lanes, uint64_t *seed) {
    for (int i = 0; i < RSP_LANES; i++)
        lanes[i] =
            random_below(seed, 3) ? random_below(seed, 2) * 0x8000 + random_below(seed, 5) - 2 : random_next(seed);
}

static void check_once(rsp_rig_t *rig, uint32_t word, uint64_t *seed) {
    rsp_t *rsp = &rig->rsp;
    uint16_t *s = rsp->vectors + (size_t)mips_rd(word) * RSP_LANES, *t = rsp->vectors + (size_t)VT * RSP_LANES;
    uint16_t *filled[] = {s, t, rsp->accumulator_high, rsp->accumulator_middle, rsp->accumulator_low};
    for (size_t i = 0; i < COUNT_OF(filled); i++) fill_with_edge_cases(filled[i], seed);
    static const char *const controls[] = {"vco", "vcc", "vce"};
    for (size_t i = 0; i < COUNT_OF(controls); i++) rsp_rig_set_register(rig, controls[i], random_next(seed));

    lane_t lanes[RSP_LANES];
    uint16_t results[RSP_LANES];
    unsigned element = mips_rs(word) & 15, group = element >= 8 ? 7 : element >= 4 ? 3 : element >= 2;
    for (unsigned i = 0; i < RSP_LANES; i++) {
        lanes[i] = lane_of(rsp, i);
        results[i] = compute(&lanes[i], word & 63, (int16_t)s[i], (int16_t)t[(i & ~group) | (element & group)], word);
    }
    rsp_rig_execute(rig, word);
    for (unsigned i = 0; i < RSP_LANES; i++) {
        lane_t want = lanes[i], got = lane_of(rsp, i);
        if (results[i] != rsp->vectors[VD * RSP_LANES + i] || want.accumulator != got.accumulator ||
            want.carry != got.carry || want.not_equal != got.not_equal || want.compare != got.compare ||
            want.clip != got.clip || want.extension != got.extension)
            fail_msg("function %u, element %u: lane %u is wrong for s = $%04X", word & 63, element, i, s[i]);
    }
}

static void every_computation_matches_plain_arithmetic(void **state) {
    uint64_t seed = 1;
    for (unsigned function = 0; function < 63; function++) {
        if (function >= 48 && function <= 55) continue;
        for (unsigned round = 0; round < 320; round++) {
            unsigned element = round / 20, vs = 2 + round / 10 % 2;
            check_once(*state, rsp_opcode("VMULF") | element << 21 | VT << 16 | vs << 11 | VD << 6 | function, &seed);
        }
    }
}

/* From lane 2 of VT to lane 5 of VD. */
static uint16_t on_one_lane(rsp_rig_t *rig, const char *name, uint16_t input) {
    rig->rsp.vectors[VT * RSP_LANES + 2] = input;
    rsp_rig_execute(rig, rsp_opcode(name) | 10 << 21 | VT << 16 | 5 << 11 | VD << 6);
    return rig->rsp.vectors[VD * RSP_LANES + 5];
}

static uint32_t inverse(rsp_rig_t *rig, const char *name, uint16_t input) {
    uint16_t low = on_one_lane(rig, name, input);
    return (uint32_t)on_one_lane(rig, "VRCPH", 0) << 16 | low;
}

static void reciprocals_have_the_roms_digits(void **state) {
    assert_int_equal(inverse(*state, "VRCP", 0), 0x7FFFFFFF);
    assert_int_equal(inverse(*state, "VRCP", 1), 0x7FFFC000);
    assert_int_equal(inverse(*state, "VRCP", 3), 0x2AAAA000);
    assert_int_equal(inverse(*state, "VRCP", -3), 0xD5555FFF);
    assert_int_equal(inverse(*state, "VRCP", 0x8000), 0xFFFF0000);
    assert_int_equal(inverse(*state, "VRSQ", 2), 0x5A824000);
    assert_int_equal(inverse(*state, "VRSQ", 4), 0x3FFFE000);
    on_one_lane(*state, "VRCPH", 3);
    assert_int_equal(on_one_lane(*state, "VRCPL", 0), 0x2AAA);
    assert_int_equal(inverse(*state, "VRCPL", 3), 0x2AAAA000); /* the high half was used up */
    assert_int_equal(on_one_lane(*state, "VMOV", 0x1234), 0x1234);
}

int main(void) {
    rsp_rig_t *rig = rsp_rig_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_computation_matches_plain_arithmetic, rig),
        cmocka_unit_test_prestate(reciprocals_have_the_roms_digits, rig),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    machine_destroy(&rig->machine);
    return failures;
}
