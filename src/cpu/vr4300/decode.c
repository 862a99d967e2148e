#include "cpu/vr4300/decode.h"

#include "cpu/vr4300/internal.h"

/* In these tables, what has no entry is PLAIN. */
static const uint8_t special_operations[64] = {
    [0] = OP_SLL,    [2] = OP_SRL,   [3] = OP_SRA,   [4] = OP_SLLV,   [6] = OP_SRLV,   [7] = OP_SRAV,   [8] = OP_JR,
    [9] = OP_JALR,   [16] = OP_MFHI, [18] = OP_MFLO, [20] = OP_DSLLV, [22] = OP_DSRLV, [23] = OP_DSRAV, [24] = OP_MULT,
    [25] = OP_MULTU, [32] = OP_ADD,  [33] = OP_ADDU, [34] = OP_SUB,   [35] = OP_SUBU,  [36] = OP_AND,   [37] = OP_OR,
    [38] = OP_XOR,   [39] = OP_NOR,  [42] = OP_SLT,  [43] = OP_SLTU,  [45] = OP_DADDU, [47] = OP_DSUBU, [52] = OP_TEQ,
    [56] = OP_DSLL,  [58] = OP_DSRL, [59] = OP_DSRA, [60] = OP_DSLL,  [62] = OP_DSRL,  [63] = OP_DSRA,
};

static const uint8_t primary_operations[64] = {
    [2] = OP_J,           [3] = OP_JAL,         [4] = OP_BEQ,          [5] = OP_BNE,
    [6] = OP_BLEZ,        [7] = OP_BGTZ,        [8] = OP_ADDI,         [9] = OP_ADDIU,
    [10] = OP_SLTI,       [11] = OP_SLTIU,      [12] = OP_ANDI,        [13] = OP_ORI,
    [14] = OP_XORI,       [15] = OP_LUI,        [20] = OP_BEQ,         [21] = OP_BNE,
    [22] = OP_BLEZ,       [23] = OP_BGTZ,       [25] = OP_DADDIU,      [26] = OP_LOAD_LEFT,
    [27] = OP_LOAD_RIGHT, [32] = OP_LB,         [33] = OP_LH,          [34] = OP_LOAD_LEFT,
    [35] = OP_LW,         [36] = OP_LBU,        [37] = OP_LHU,         [38] = OP_LOAD_RIGHT,
    [39] = OP_LWU,        [40] = OP_SB,         [41] = OP_SH,          [42] = OP_STORE_LEFT,
    [43] = OP_SW,         [44] = OP_STORE_LEFT, [45] = OP_STORE_RIGHT, [46] = OP_STORE_RIGHT,
    [47] = OP_CACHE,      [49] = OP_LWC1,       [53] = OP_LDC1,        [55] = OP_LD,
    [57] = OP_SWC1,       [61] = OP_SDC1,       [63] = OP_SD,
};

static void make_branch(vr4300_decoded_t *decoded, vr4300_operation_t operation, bool likely) {
    decoded->operation = operation;
    decoded->immediate = decoded->immediate * 4 + 4;
    decoded->likely = likely;
}

static void decode_special(vr4300_decoded_t *decoded, uint32_t word) {
    unsigned function = word & 63, operation = special_operations[function];
    bool writes = operation != OP_JR && operation != OP_MULT && operation != OP_MULTU && operation != OP_TEQ;
    decoded->d = mips_rd(word);
    decoded->immediate = (int32_t)mips_sa(word) + (function >= 60 ? 32 : 0);
    if (operation && (decoded->d || !writes)) decoded->operation = operation;
    if (operation == OP_JR && decoded->s == VR4300_RA) decoded->operation = OP_RETURN;
    if (!word) decoded->operation = OP_NOP;
}

static void decode_cop0(vr4300_decoded_t *decoded, uint32_t word) {
    unsigned index = decoded->s = mips_rd(word);
    if (mips_rs(word) == 0 && decoded->d && (index == COP0_STATUS || index == COP0_COUNT)) decoded->operation = OP_MFC0;
    if (mips_rs(word) == 4 && index == COP0_STATUS) decoded->operation = OP_MTC0_STATUS;
}

static void decode_cop1(vr4300_decoded_t *decoded, uint32_t word) {
    unsigned format = mips_rs(word);
    decoded->s = mips_rd(word);
    if (format == 0 && decoded->d) decoded->operation = OP_MFC1;
    if (format == 4) decoded->operation = OP_MTC1;
    if (format == 8 && decoded->t < 4) make_branch(decoded, OP_BC1, decoded->t & 2);
    if (format < 16) return;
    decoded->operation = OP_FPU;
    decoded->immediate = (int32_t)word;
}

static void decode_primary(vr4300_decoded_t *decoded, uint32_t word) {
    unsigned opcode = word >> 26, operation = primary_operations[opcode];
    bool writes = (opcode >= 8 && opcode < 16) || (opcode >= 25 && opcode < 40) || operation == OP_LD;
    if (!operation || (writes && !decoded->d)) return;
    decoded->operation = operation;
    decoded->size = opcode == 26 || opcode == 27 || opcode == 44 || opcode == 45 ? 8 : 4;
    if (operation >= OP_BEQ && operation <= OP_BGTZ) make_branch(decoded, operation, opcode & 16);
    if (operation == OP_J || operation == OP_JAL) decoded->immediate = (int32_t)(word & 0x03FFFFFF) << 2;
    if (operation >= OP_ANDI && operation <= OP_XORI) decoded->immediate = (uint16_t)word;
    if (operation == OP_LUI) decoded->immediate = (int32_t)(word << 16);
}

vr4300_decoded_t vr4300_decode(uint32_t bytes) {
    uint32_t word = __builtin_bswap32(bytes);
    vr4300_decoded_t decoded = {bytes,         OP_PLAIN,      mips_rt(word),
                                mips_rs(word), mips_rt(word), .immediate = (int16_t)word};
    switch (word >> 26) {
    case 0: decode_special(&decoded, word); break;
    case 1:
        if (decoded.t < 4) make_branch(&decoded, decoded.t & 1 ? OP_BGEZ : OP_BLTZ, decoded.t & 2);
        break;
    case 16: decode_cop0(&decoded, word); break;
    case 17: decode_cop1(&decoded, word); break;
    default: decode_primary(&decoded, word);
    }
    return decoded;
}
