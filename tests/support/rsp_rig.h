/* An RSP with its two memories and nothing else, and words for it to run. */
#pragma once

#include "cpu/mips/mips.h"
#include "cpu/rsp/rsp.h"

typedef struct {
    machine_t machine;
    rsp_t rsp;
    memory_t *dmem, *imem;
    uint32_t cop0[16]; /* plain storage */
    uint64_t cop0_reads;
} rsp_rig_t;

enum { RSP_BREAK = 13 };

rsp_rig_t *rsp_rig_create(void);
/* Puts words at the start of IMEM and lets the processor go from there. */
void rsp_rig_start(rsp_rig_t *rig, const uint32_t *words, size_t count);
void rsp_rig_run(rsp_rig_t *rig, uint64_t cycles);
void rsp_rig_execute(rsp_rig_t *rig, uint32_t word);
uint64_t rsp_rig_register(const rsp_rig_t *rig, const char *name);
void rsp_rig_set_register(rsp_rig_t *rig, const char *name, uint64_t value);

/* The bits that make an instruction, by its name in the opcode table. */
uint32_t rsp_opcode(const char *name);

static inline uint32_t rsp_immediate(const char *name, unsigned rt, unsigned rs, int immediate) {
    return rsp_opcode(name) | rs << 21 | rt << 16 | (uint16_t)immediate;
}

/* With the address in register 1. */
static inline uint32_t rsp_transfer(const char *name, unsigned vt, unsigned element) {
    return rsp_opcode(name) | 1 << 21 | vt << 16 | element << 7;
}
