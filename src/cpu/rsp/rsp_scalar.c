/* The RSP's scalar unit. Nothing overflows, and addresses need no alignment. */
#include "cpu/rsp/rsp_core.h"

#define S (rsp->gpr[op->s])
#define T (rsp->gpr[op->t])
#define SIGNED_IMMEDIATE ((uint32_t)op->immediate)
#define UNSIGNED_IMMEDIATE ((uint32_t)(uint16_t)op->immediate)

void rsp_nothing(rsp_t *rsp, const rsp_op_t *op) { (void)rsp, (void)op; }

/* The decoder drops those that would write register 0. */
#define ARITHMETIC(name, result) \
    static void name(rsp_t *rsp, const rsp_op_t *op) { rsp->gpr[op->d] = (result); }

ARITHMETIC(op_sll, T << op->element)
ARITHMETIC(op_srl, T >> op->element)
ARITHMETIC(op_sra, (int32_t)T >> op->element)
ARITHMETIC(op_sllv, T << (S & 31))
ARITHMETIC(op_srlv, T >> (S & 31))
ARITHMETIC(op_srav, (int32_t)T >> (S & 31))
ARITHMETIC(op_add, S + T)
ARITHMETIC(op_sub, S - T)
ARITHMETIC(op_and, (S & T))
ARITHMETIC(op_or, S | T)
ARITHMETIC(op_xor, S ^ T)
ARITHMETIC(op_nor, ~(S | T))
ARITHMETIC(op_slt, (int32_t)S < (int32_t)T)
ARITHMETIC(op_sltu, S < T)
ARITHMETIC(op_addi, S + SIGNED_IMMEDIATE)
ARITHMETIC(op_slti, (int32_t)S < op->immediate)
ARITHMETIC(op_sltiu, S < SIGNED_IMMEDIATE)
ARITHMETIC(op_andi, (S & UNSIGNED_IMMEDIATE))
ARITHMETIC(op_ori, S | UNSIGNED_IMMEDIATE)
ARITHMETIC(op_xori, S ^ UNSIGNED_IMMEDIATE)
ARITHMETIC(op_lui, UNSIGNED_IMMEDIATE << 16)

static NEVER_INLINE uint32_t load_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned size) {
    uint8_t bytes[4] = {0};
    rsp_load_slowly(rsp, op, address, bytes + 4 - size, size);
    return mips_word(bytes);
}

static NEVER_INLINE void store_slowly(rsp_t *rsp, const rsp_op_t *op, uint32_t address, unsigned size) {
    uint8_t bytes[4] = {T >> 24, T >> 16, T >> 8, T};
    rsp_store_slowly(rsp, op, address, bytes + 4 - size, size);
}

ALWAYS_INLINE uint32_t load(rsp_t *rsp, const rsp_op_t *op, unsigned size) {
    uint32_t address = rsp_address(rsp, op), value = 0;
    if (!rsp_is_direct(rsp, address, size, PROBE_ON_READ)) return load_slowly(rsp, op, address, size);
    memcpy(&value, rsp->dmem + address, size);
    return __builtin_bswap32(value) >> (32 - 8 * size);
}

ALWAYS_INLINE void store(rsp_t *rsp, const rsp_op_t *op, unsigned size) {
    uint32_t address = rsp_address(rsp, op), value = __builtin_bswap32(T << (32 - 8 * size));
    if (rsp_is_direct(rsp, address, size, PROBE_ON_WRITE))
        memcpy(rsp->dmem + address, &value, size);
    else
        store_slowly(rsp, op, address, size);
}

static void op_lb(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, (int8_t)load(rsp, op, 1)); }
static void op_lh(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, (int16_t)load(rsp, op, 2)); }
static void op_lw(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, load(rsp, op, 4)); }
static void op_lbu(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, load(rsp, op, 1)); }
static void op_lhu(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, load(rsp, op, 2)); }
static void op_sb(rsp_t *rsp, const rsp_op_t *op) { store(rsp, op, 1); }
static void op_sh(rsp_t *rsp, const rsp_op_t *op) { store(rsp, op, 2); }
static void op_sw(rsp_t *rsp, const rsp_op_t *op) { store(rsp, op, 4); }

static void jump(rsp_t *rsp, const rsp_op_t *op, rsp_jump_t kind, uint32_t target) {
    rsp->next_pc = target & RSP_PC_MASK;
    rsp->jump_kind = kind;
    rsp->jump_address = op->address;
}

static void jump_and_link(rsp_t *rsp, const rsp_op_t *op, bool taken, uint32_t target) {
    rsp_set_gpr(rsp, op->d, (op->address + 8) & RSP_PC_MASK);
    if (taken) jump(rsp, op, RSP_CALL, target);
}

#define BRANCH(name, condition)                                \
    static void name(rsp_t *rsp, const rsp_op_t *op) {         \
        if (condition) jump(rsp, op, RSP_JUMP, op->immediate); \
    }

BRANCH(op_beq, S == T)
BRANCH(op_bne, S != T)
BRANCH(op_blez, (int32_t)S <= 0)
BRANCH(op_bgtz, (int32_t)S > 0)
BRANCH(op_bltz, (int32_t)S < 0)
BRANCH(op_bgez, (int32_t)S >= 0)

static void op_j(rsp_t *rsp, const rsp_op_t *op) { jump(rsp, op, RSP_JUMP, op->immediate); }
static void op_jr(rsp_t *rsp, const rsp_op_t *op) { jump(rsp, op, RSP_JUMP_BY_REGISTER, S); }
static void op_jal(rsp_t *rsp, const rsp_op_t *op) { jump_and_link(rsp, op, true, op->immediate); }
static void op_jalr(rsp_t *rsp, const rsp_op_t *op) { jump_and_link(rsp, op, true, S); }
static void op_bltzal(rsp_t *rsp, const rsp_op_t *op) { jump_and_link(rsp, op, (int32_t)S < 0, op->immediate); }
static void op_bgezal(rsp_t *rsp, const rsp_op_t *op) { jump_and_link(rsp, op, (int32_t)S >= 0, op->immediate); }

static void op_mfc0(rsp_t *rsp, const rsp_op_t *op) { rsp_set_gpr(rsp, op->t, rsp->owner->read(rsp, op->d & 15)); }
static void op_mtc0(rsp_t *rsp, const rsp_op_t *op) { rsp->owner->write(rsp, op->d & 15, T); }

static void op_break(rsp_t *rsp, const rsp_op_t *op) {
    (void)op;
    rsp->halted = true;
    rsp->owner->broke(rsp);
}

static void as(rsp_op_t *op, rsp_op_kind_t kind, rsp_handler_t *run) {
    op->kind = kind;
    op->run = run;
}

static void as_arithmetic(rsp_op_t *op, rsp_handler_t *run) { as(op, RSP_OP_PURE, op->d ? run : rsp_nothing); }

static void as_branch(rsp_op_t *op, rsp_handler_t *run, uint32_t target) {
    as(op, RSP_OP_BRANCH, run);
    op->d = 31;
    op->immediate = (int16_t)(target & RSP_PC_MASK);
}

static void decode_special(uint32_t word, rsp_op_t *op) {
    static rsp_handler_t *const arithmetic[64] = {
        [0] = op_sll,  [2] = op_srl,  [3] = op_sra,  [4] = op_sllv, [6] = op_srlv, [7] = op_srav,
        [32] = op_add, [33] = op_add, [34] = op_sub, [35] = op_sub, [36] = op_and, [37] = op_or,
        [38] = op_xor, [39] = op_nor, [42] = op_slt, [43] = op_sltu};
    unsigned function = word & 63;
    if (function == 8 || function == 9) {
        as(op, RSP_OP_BRANCH, function == 8 ? op_jr : op_jalr);
    } else if (function == 13) {
        as(op, RSP_OP_CONTROL, op_break);
    } else if (arithmetic[function]) {
        as_arithmetic(op, arithmetic[function]);
    } else {
        /* The reserved functions shift rs right by itself. */
        op->t = op->s;
        as_arithmetic(op, op_srlv);
    }
}

static void decode_scalar(uint32_t word, rsp_op_t *op) {
    /* clang-format off */
    static rsp_handler_t *const primary[64] = {
        [2] = op_j, op_jal, op_beq, op_bne, op_blez, op_bgtz,
        [8] = op_addi, op_addi, op_slti, op_sltiu, op_andi, op_ori, op_xori, op_lui,
        [32] = op_lb, op_lh, NULL, op_lw, op_lbu, op_lhu, NULL, op_lw,
        [40] = op_sb, op_sh, NULL, op_sw,
    };
    /* clang-format on */
    static rsp_handler_t *const by_sign[32] = {[0] = op_bltz, [1] = op_bgez, [16] = op_bltzal, [17] = op_bgezal};
    unsigned code = word >> 26;
    rsp_handler_t *run = code == 1 ? by_sign[op->t] : primary[code];
    if (code == 0) {
        decode_special(word, op);
    } else if (code == 16 && op->s == 0) {
        as(op, RSP_OP_POLL, op_mfc0);
    } else if (code == 16 && op->s == 4) {
        as(op, RSP_OP_CONTROL, op_mtc0);
    } else if (!run) {
        as(op, RSP_OP_PURE, rsp_nothing);
    } else if (code < 8) {
        as_branch(op, run, code == 2 || code == 3 ? word << 2 : op->address + 4 + (word << 2));
    } else if (code < 16) {
        op->d = op->t;
        as_arithmetic(op, run);
    } else {
        as(op, code < 40 ? RSP_OP_PURE : RSP_OP_PLAIN, run);
    }
}

void rsp_decode(uint32_t word, rsp_op_t *op) {
    unsigned code = word >> 26;
    if (code == 18 && mips_rs(word) >= 16) {
        rsp_decode_computation(word, op);
    } else if (code == 18) {
        rsp_decode_move(word, op);
    } else if (code == 50 || code == 58) {
        rsp_decode_transfer(word, code == 58, op);
    } else {
        op->d = mips_rd(word), op->s = mips_rs(word), op->t = mips_rt(word);
        op->element = mips_sa(word);
        op->immediate = (int16_t)word;
        decode_scalar(word, op);
    }
}
