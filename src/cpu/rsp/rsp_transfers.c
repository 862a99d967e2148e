/* How data enters and leaves the RSP's vector unit: loads, stores, and moves to and from general registers.
 * Loads stop at the end of the register; stores wrap around it. */
#include "cpu/rsp/rsp_lanes.h"

ALWAYS_INLINE uint8_t *byte_of(uint16_t *vector, unsigned index) { return (uint8_t *)vector + (index % 16 ^ 1); }
ALWAYS_INLINE uint16_t *vt(rsp_t *rsp, const rsp_op_t *op) { return rsp->vectors + op->t; }

/* The shuffle between a register's lanes and its bytes in address order, starting with byte `first`. */
ALWAYS_INLINE lanes_t byte_order(unsigned first) {
    static const uint8_t order[32] = {1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14,
                                      1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14};
    return lanes_at(order + first);
}

/* The mask of the bytes before `end`, which is at most 16. */
ALWAYS_INLINE lanes_t bytes_before(unsigned end) {
    static const int8_t edge[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    return lanes_at(edge + 16 - end);
}

/* Whether 16 bytes lie inside DMEM, with no flag on those of the mask. */
ALWAYS_INLINE bool window_is_direct(const rsp_t *rsp, uint32_t address, lanes_t mask, uint8_t flags) {
    if (UNLIKELY(address > RSP_MEMORY_SIZE - 16)) return false;
    lanes_t found = AND(AND(lanes_at(rsp->dmem_flags + address), mask), simde_mm_set1_epi8((int8_t)flags));
    return LIKELY(simde_mm_movemask_epi8(EQUAL(found, ZERO)) == 0xFFFF);
}

/* Runs of bytes. */

static NEVER_INLINE void load_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned first, unsigned end) {
    uint8_t bytes[16];
    rsp_load_slowly(rsp, op, address, bytes + first, end - first);
    for (unsigned i = first; i < end; i++) *byte_of(vt(rsp, op), i) = bytes[i];
}

static NEVER_INLINE void store_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned first,
                                      unsigned count) {
    uint8_t bytes[16];
    for (unsigned i = 0; i < 16; i++) bytes[i] = *byte_of(vt(rsp, op), first + i);
    rsp_store_slowly(rsp, op, address, bytes, count);
}

ALWAYS_INLINE void load_bytes(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned first, unsigned count) {
    unsigned end = MIN(first + count, 16);
    lanes_t mask = UNLESS(bytes_before(first), bytes_before(end));
    if (!window_is_direct(rsp, address - first, mask, PROBE_ON_READ)) {
        load_slowly(rsp, op, address, first, end);
        return;
    }
    lanes_t bytes = simde_mm_shuffle_epi8(lanes_at(rsp->dmem + (address - first)), byte_order(0));
    lanes_put(vt(rsp, op), choose(simde_mm_shuffle_epi8(mask, byte_order(0)), bytes, lanes_at(vt(rsp, op))));
}

ALWAYS_INLINE lanes_t bytes_from(rsp_t *rsp, const rsp_op_t *op, unsigned first) {
    return simde_mm_shuffle_epi8(lanes_at(vt(rsp, op)), byte_order(first));
}

ALWAYS_INLINE void store_bytes(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned first, unsigned count) {
    lanes_t mask = bytes_before(count);
    if (window_is_direct(rsp, address, mask, PROBE_ON_WRITE))
        lanes_put(rsp->dmem + address, choose(mask, bytes_from(rsp, op, first), lanes_at(rsp->dmem + address)));
    else
        store_slowly(rsp, op, address, first, count);
}

ALWAYS_INLINE void load_unit(rsp_t *rsp, const rsp_op_t *op, unsigned size) {
    load_bytes(rsp, op, rsp_address(rsp, op), op->element, size);
}

ALWAYS_INLINE void store_unit(rsp_t *rsp, const rsp_op_t *op, unsigned size) {
    uint32_t address = rsp_address(rsp, op);
    lanes_t bytes = bytes_from(rsp, op, op->element);
    if (rsp_is_direct(rsp, address, size, PROBE_ON_WRITE))
        memcpy(rsp->dmem + address, &bytes, size);
    else
        store_slowly(rsp, op, address, op->element, size);
}

static void lbv(rsp_t *rsp, const rsp_op_t *op) { load_unit(rsp, op, 1); }
static void lsv(rsp_t *rsp, const rsp_op_t *op) { load_unit(rsp, op, 2); }
static void llv(rsp_t *rsp, const rsp_op_t *op) { load_unit(rsp, op, 4); }
static void ldv(rsp_t *rsp, const rsp_op_t *op) { load_unit(rsp, op, 8); }
static void sbv(rsp_t *rsp, const rsp_op_t *op) { store_unit(rsp, op, 1); }
static void ssv(rsp_t *rsp, const rsp_op_t *op) { store_unit(rsp, op, 2); }
static void slv(rsp_t *rsp, const rsp_op_t *op) { store_unit(rsp, op, 4); }
static void sdv(rsp_t *rsp, const rsp_op_t *op) { store_unit(rsp, op, 8); }

/* LQV and SQV go from the address to the end of its 16 bytes; LRV and SRV take the bytes before it. */

static void lqv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op);
    load_bytes(rsp, op, address, op->element, 16 - address % 16);
}

static void sqv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op);
    store_bytes(rsp, op, address, op->element, 16 - address % 16);
}

static void lrv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op), count = address % 16, first = op->element + 16 - count;
    if (first < 16) load_bytes(rsp, op, address - count, first, count);
}

static void srv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op), count = address % 16;
    store_bytes(rsp, op, address - count, (op->element - count) % 16, count);
}

/* The others wrap inside the 16 bytes that begin at the address rounded down to a multiple of 8. */
ALWAYS_INLINE uint32_t wrapped(uint32_t address, unsigned offset) {
    return (address & ~7u) + (address % 8 + offset) % 16;
}

/* One byte a lane. */

ALWAYS_INLINE void load_packed(rsp_t *rsp, const rsp_op_t *op, unsigned stride, int shift) {
    uint32_t address = rsp_address(rsp, op);
    if (stride == 1 && !op->element && window_is_direct(rsp, address, bytes_before(8), PROBE_ON_READ)) {
        lanes_t high = simde_mm_unpacklo_epi8(ZERO, lanes_at(rsp->dmem + address));
        lanes_put(vt(rsp, op), shift == 8 ? high : simde_mm_srli_epi16(high, 1));
        return;
    }
    for (unsigned i = 0; i < RSP_LANES; i++)
        vt(rsp, op)[i] = rsp_load_byte(rsp, op, wrapped(address, i * stride - op->element)) << shift;
}

static void lpv(rsp_t *rsp, const rsp_op_t *op) { load_packed(rsp, op, 1, 8); }
static void luv(rsp_t *rsp, const rsp_op_t *op) { load_packed(rsp, op, 1, 7); }
static void lhv(rsp_t *rsp, const rsp_op_t *op) { load_packed(rsp, op, 2, 7); }

/* Past the eighth lane, SPV and SUV trade their shifts. */
ALWAYS_INLINE void store_packed(rsp_t *rsp, const rsp_op_t *op, unsigned shift) {
    uint32_t address = rsp_address(rsp, op);
    for (unsigned i = 0, lane = op->element; i < RSP_LANES; i++, lane++)
        rsp_store_byte(rsp, op, address + i, vt(rsp, op)[lane % 8] >> (lane & 8 ? 15 - shift : shift));
}

static void spv(rsp_t *rsp, const rsp_op_t *op) { store_packed(rsp, op, 8); }
static void suv(rsp_t *rsp, const rsp_op_t *op) { store_packed(rsp, op, 7); }

static uint16_t halfword_at(uint16_t *vector, unsigned index) {
    return *byte_of(vector, index) << 8 | *byte_of(vector, index + 1);
}

static void shv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op);
    for (unsigned i = 0; i < 16; i += 2)
        rsp_store_byte(rsp, op, wrapped(address, i), halfword_at(vt(rsp, op), op->element + i) >> 7);
}

/* Every fourth byte. */

static void lfv(rsp_t *rsp, const rsp_op_t *op) {
    static const uint8_t offsets[RSP_LANES] = {0, 4, 8, 12, 8, 12, 0, 4};
    uint32_t address = rsp_address(rsp, op);
    uint16_t lanes[RSP_LANES] = {0};
    unsigned first = op->element, end = MIN(first + 8, 16);
    for (unsigned i = first / 2; i < (end + 1) / 2; i++)
        lanes[i] = rsp_load_byte(rsp, op, wrapped(address, offsets[i] - first)) << 7;
    for (unsigned i = first; i < end; i++) *byte_of(vt(rsp, op), i) = *byte_of(lanes, i);
}

/* The lanes go round one half of the register. Half of the elements store zeros. */
static void sfv(rsp_t *rsp, const rsp_op_t *op) {
    static const int first_lanes[16] = {0, 6, -1, -1, 1, 7, -1, -1, 4, -1, -1, 3, 5, -1, -1, 0};
    uint32_t address = rsp_address(rsp, op);
    int first = first_lanes[op->element];
    for (unsigned i = 0; i < 4; i++)
        rsp_store_byte(rsp, op, wrapped(address, i * 4),
                       first < 0 ? 0 : vt(rsp, op)[(first & 4) + (first + i) % 4] >> 7);
}

/* Whole registers and diagonals. There is no LWV. */

static void swv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op);
    for (unsigned i = 0; i < 16; i++)
        rsp_store_byte(rsp, op, wrapped(address, i), *byte_of(vt(rsp, op), op->element + i));
}

/* Byte `index` of a diagonal through the eight registers of vt's group. */
static uint8_t *diagonal_byte(rsp_t *rsp, const rsp_op_t *op, unsigned index) {
    size_t group = op->t & ~(8u * RSP_LANES - 1), member = (op->element / 2 + index / 2) % 8;
    return byte_of(rsp->vectors + group + member * RSP_LANES, index);
}

static void ltv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op) & ~7u;
    for (unsigned i = 0; i < 16; i++)
        *diagonal_byte(rsp, op, i) = rsp_load_byte(rsp, op, wrapped(address, (address & 8) + op->element + i));
}

static void stv(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t address = rsp_address(rsp, op);
    for (unsigned i = 0; i < 16; i++) rsp_store_byte(rsp, op, wrapped(address, i), *diagonal_byte(rsp, op, i));
}

void rsp_decode_transfer(uint32_t word, bool store, rsp_op_t *op) {
    static const struct {
        rsp_handler_t *load, *store;
        int unit;
    } forms[32] = {{lbv, sbv, 1}, {lsv, ssv, 2}, {llv, slv, 4},  {ldv, sdv, 8},  {lqv, sqv, 16},  {lrv, srv, 16},
                   {lpv, spv, 8}, {luv, suv, 8}, {lhv, shv, 16}, {lfv, sfv, 16}, {NULL, swv, 16}, {ltv, stv, 16}};
    rsp_handler_t *run = store ? forms[mips_rd(word)].store : forms[mips_rd(word)].load;
    op->run = run ? run : rsp_nothing;
    op->s = mips_rs(word), op->t = mips_rt(word) * RSP_LANES;
    op->element = word >> 7 & 15;
    op->immediate = (int16_t)(((int32_t)(word << 25) >> 25) * forms[mips_rd(word)].unit);
}

/* Moves. */

static uint16_t bits_of(const uint16_t *low, lanes_t high) {
    return simde_mm_movemask_epi8(simde_mm_packs_epi16(lanes_at(low), high));
}

static void set_flags(uint16_t *flags, uint8_t bits) {
    lanes_t lane_bits = simde_mm_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128);
    lanes_put(flags, EQUAL(AND(simde_mm_set1_epi16(bits), lane_bits), lane_bits));
}

uint16_t rsp_control(const rsp_t *rsp, rsp_control_t which) {
    if (which == RSP_VCO) return bits_of(rsp->carry, lanes_at(rsp->not_equal));
    return which == RSP_VCC ? bits_of(rsp->compare, lanes_at(rsp->clip)) : bits_of(rsp->extension, ZERO);
}

void rsp_set_control(rsp_t *rsp, rsp_control_t which, uint16_t value) {
    set_flags(which == RSP_VCO ? rsp->carry : which == RSP_VCC ? rsp->compare : rsp->extension, value);
    if (which != RSP_VCE) set_flags(which == RSP_VCO ? rsp->not_equal : rsp->clip, value >> 8);
}

static void mfc2(rsp_t *rsp, const rsp_op_t *op) {
    rsp_set_gpr(rsp, op->s, (int16_t)halfword_at(vt(rsp, op), op->element));
}

static void mtc2(rsp_t *rsp, const rsp_op_t *op) {
    uint32_t value = rsp->gpr[op->s];
    *byte_of(vt(rsp, op), op->element) = value >> 8;
    if (op->element < 15) *byte_of(vt(rsp, op), op->element + 1) = value;
}

static void cfc2(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->s, (int16_t)rsp_control(rsp, op->d)); }
static void ctc2(rsp_t *rsp, const rsp_op_t *op) { rsp_set_control(rsp, op->d, rsp->gpr[op->s]); }

void rsp_decode_move(uint32_t word, rsp_op_t *op) {
    static rsp_handler_t *const handlers[16] = {[0] = mfc2, [2] = cfc2, [4] = mtc2, [6] = ctc2};
    op->run = handlers[mips_rs(word) & 15] ? handlers[mips_rs(word) & 15] : rsp_nothing;
    op->s = mips_rt(word), op->t = mips_rd(word) * RSP_LANES;
    op->d = MIN(mips_rd(word) & 3, RSP_VCE);
    op->element = word >> 7 & 15;
}
