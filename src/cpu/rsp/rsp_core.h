/* What the files of the RSP share. */
#pragma once

#include "cpu/mips/mips.h"
#include "cpu/rsp/rsp.h"

#include <string.h>

enum { RSP_ADDRESS_MASK = RSP_MEMORY_SIZE - 1 };
typedef enum { RSP_NO_JUMP, RSP_JUMP, RSP_JUMP_BY_REGISTER, RSP_CALL } rsp_jump_t;
typedef enum { RSP_VCO, RSP_VCC, RSP_VCE } rsp_control_t;

/* Each fills in an op that has only its address. */
void rsp_decode(uint32_t word, rsp_op_t *op);
void rsp_decode_computation(uint32_t word, rsp_op_t *op);
void rsp_decode_move(uint32_t word, rsp_op_t *op);
void rsp_decode_transfer(uint32_t word, bool store, rsp_op_t *op);

rsp_handler_t rsp_nothing;

extern const state_field_t rsp_fields[];

uint16_t rsp_control(const rsp_t *rsp, rsp_control_t which);
void rsp_set_control(rsp_t *rsp, rsp_control_t which, uint16_t value);

/* The 32-bit results of VRCP and VRSQ. */
uint32_t rsp_reciprocal(int32_t input);
uint32_t rsp_reciprocal_root(int32_t input);

/* The slow way to DMEM: addresses wrap, and the probe hears of flagged ones, up to eight bytes at a time. */
void rsp_load_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, uint8_t *bytes, unsigned count);
void rsp_store_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, const uint8_t *bytes, unsigned count);

static inline uint8_t rsp_load_byte(rsp_t *rsp, const rsp_op_t *op, uint32_t address) {
    address &= RSP_ADDRESS_MASK;
    if (LIKELY(!(rsp->dmem_flags[address] & PROBE_ON_READ))) return rsp->dmem[address];
    uint8_t value;
    rsp_load_slowly(rsp, op, address, &value, 1);
    return value;
}

static inline void rsp_store_byte(rsp_t *rsp, const rsp_op_t *op, uint32_t address, uint8_t value) {
    address &= RSP_ADDRESS_MASK;
    if (UNLIKELY(rsp->dmem_flags[address] & PROBE_ON_WRITE))
        rsp_store_slowly(rsp, op, address, &(uint8_t){value}, 1);
    else
        rsp->dmem[address] = value;
}

/* Whether up to eight bytes may be reached directly. */
ALWAYS_INLINE bool rsp_is_direct(const rsp_t *rsp, uint32_t address, unsigned size, uint8_t flags) {
    if (UNLIKELY(address > RSP_MEMORY_SIZE - size)) return false;
    uint64_t found = 0;
    memcpy(&found, rsp->dmem_flags + address, size);
    return LIKELY(!(found & PROBE_EACH_BYTE(flags) >> (64 - 8 * size)));
}

ALWAYS_INLINE uint32_t rsp_address(const rsp_t *rsp, const rsp_op_t *op) {
    return (rsp->gpr[op->s] + op->immediate) & RSP_ADDRESS_MASK;
}

ALWAYS_INLINE void rsp_set_gpr(rsp_t *rsp, unsigned index, uint32_t value) {
    rsp->gpr[index] = value;
    rsp->gpr[0] = 0;
}
