/* The Reality Signal Processor: a 32-bit MIPS core with no exceptions, and a vector unit of eight 16-bit lanes.
 *
 * Every instruction takes one cycle: dual issue and stalls, which about cancel out in tuned microcode, are left out.
 * Its address space, for the tools, has DMEM at 0 and IMEM at MIPS_RSP_IMEM.
 */
#pragma once

#include "machine/probe.h"

enum { RSP_MEMORY_SIZE = 0x1000, RSP_WORDS = RSP_MEMORY_SIZE / 4, RSP_LANES = 8, RSP_PC_MASK = 0xFFC };

/* COP0 has the eight registers of the SP and then the eight of the DP. */
enum { RSP_COP0_STATUS = 4, RSP_COP0_FIRST_DP = 8 };

typedef struct rsp rsp_t;
typedef struct rsp_op rsp_op_t;
typedef void rsp_handler_t(rsp_t *rsp, const rsp_op_t *op);

typedef enum {
    RSP_OP_PLAIN,   /* stores and the vector unit */
    RSP_OP_PURE,    /* changes only a general register */
    RSP_OP_POLL,    /* MFC0 */
    RSP_OP_CONTROL, /* BREAK and MTC0, which may halt the processor or replace its code */
    RSP_OP_BRANCH,
} rsp_op_kind_t;

/* A word of IMEM, decoded. Vector registers are given as indexes into `vectors`. */
struct rsp_op {
    rsp_handler_t *run;
    uint16_t d, s, t;
    int16_t immediate; /* a branch's is its target */
    uint16_t address;
    uint16_t straight; /* how many plain or pure instructions begin here */
    uint8_t element, kind;
    bool may_poll; /* a branch back over nothing but pure instructions, polls and branches */
};

/* The owner's side of COP0 and BREAK. */
typedef struct {
    /* While one run lasts a register must keep its value, unless the RSP writes one or rsp_forget_loop is called. */
    uint32_t (*read)(rsp_t *rsp, unsigned index);
    void (*write)(rsp_t *rsp, unsigned index, uint32_t value);
    void (*broke)(rsp_t *rsp);
} rsp_owner_t;

/* The latest pass of what may be a polling loop. */
typedef struct {
    const rsp_op_t *branch; /* NULL if there is none */
    uint64_t cycle;
    uint32_t gpr[32];
} rsp_loop_t;

struct rsp {
    /* Lane 0 comes first, and holds bytes 0 and 1 of the register. A flag is 0 or $FFFF in its lane. */
    _Alignas(16) uint16_t vectors[32 * RSP_LANES];
    uint16_t accumulator_high[RSP_LANES], accumulator_middle[RSP_LANES], accumulator_low[RSP_LANES];
    uint16_t carry[RSP_LANES], not_equal[RSP_LANES]; /* VCO */
    uint16_t compare[RSP_LANES], clip[RSP_LANES];    /* VCC */
    uint16_t extension[RSP_LANES];                   /* VCE */
    uint32_t gpr[32];
    uint16_t pc, next_pc;
    uint16_t divide_in, divide_out;
    bool divide_in_loaded;
    bool halted, single_step;
    uint64_t cycle, limit; /* of the RCP's clock: rsp_run goes on until the one reaches the other */

    /* The jump whose delay slot comes next. */
    uint8_t jump_kind;
    uint16_t jump_address;

    uint8_t *dmem;
    const uint8_t *imem, *dmem_flags, *imem_flags;
    processor_t *processor;
    const rsp_owner_t *owner;
    bool plain; /* set by the owner: take every instruction singly and skip no loop */

    /* While instructions run back to back, with pc and the counters left behind: where they end. Otherwise NULL. */
    const rsp_op_t *straight_end;
    rsp_loop_t loop;
    uint8_t decoded_from[RSP_MEMORY_SIZE];
    rsp_op_t code[RSP_WORDS];
};

/* Adds a halted RSP to a machine, with its memories, its address space and its state. */
void rsp_create(rsp_t *rsp, machine_t *machine, const rsp_owner_t *owner, memory_t **dmem, memory_t **imem);
/* Runs until `limit`, a halt, or the probe holds it. IMEM may change freely between runs. */
void rsp_run(rsp_t *rsp);
/* To be called when IMEM changes during a run. */
void rsp_refresh_code(rsp_t *rsp);
void rsp_set_pc(rsp_t *rsp, uint32_t address);

static inline void rsp_forget_loop(rsp_t *rsp) { rsp->loop.branch = NULL; }

extern const cpu_model_t rsp_model;
/* The vector unit's registers, lane by lane. */
void rsp_describe_vectors(const rsp_t *rsp, report_t *report);
