/* Instructions as the cached interpreter keeps them. */
#pragma once

#include <stdint.h>

/* NOP comes first, so that a zeroed entry stands for a zeroed word. PLAIN is left to the plain interpreter. */
/* clang-format off */
#define VR4300_OPERATIONS(X) \
    X(NOP) X(PLAIN) \
    X(SLL) X(SRL) X(SRA) X(SLLV) X(SRLV) X(SRAV) X(DSLL) X(DSRL) X(DSRA) X(DSLLV) X(DSRLV) X(DSRAV) \
    X(ADD) X(ADDU) X(SUB) X(SUBU) X(DADDU) X(DSUBU) X(AND) X(OR) X(XOR) X(NOR) X(SLT) X(SLTU) \
    X(ADDI) X(ADDIU) X(DADDIU) X(SLTI) X(SLTIU) X(ANDI) X(ORI) X(XORI) X(LUI) \
    X(MFHI) X(MFLO) X(MULT) X(MULTU) X(TEQ) X(CACHE) X(MFC0) X(MTC0_STATUS) \
    X(J) X(JAL) X(JR) X(RETURN) X(JALR) \
    X(BEQ) X(BNE) X(BLEZ) X(BGTZ) X(BLTZ) X(BGEZ) X(BC1) \
    X(LB) X(LBU) X(LH) X(LHU) X(LW) X(LWU) X(LD) X(SB) X(SH) X(SW) X(SD) \
    X(LOAD_LEFT) X(LOAD_RIGHT) X(STORE_LEFT) X(STORE_RIGHT) \
    X(LWC1) X(LDC1) X(SWC1) X(SDC1) X(MFC1) X(MTC1) X(FPU)
/* clang-format on */

#define VR4300_OPERATION_NAME(name) OP_##name,
typedef enum { VR4300_OPERATIONS(VR4300_OPERATION_NAME) } vr4300_operation_t;

typedef struct vr4300_decoded {
    uint32_t bytes; /* the word as RAM held it: an entry is good for as long as RAM still does */
    uint8_t operation;
    uint8_t d, s, t;   /* the register that is written (never 0 for a general one), and those that are read */
    int32_t immediate; /* or a shift, a branch's distance in bytes from itself, or for FPU the whole word */
    uint8_t likely;    /* a branch that skips its slot when it is not taken */
    uint8_t size;      /* of an unaligned access's unit */
} vr4300_decoded_t;

vr4300_decoded_t vr4300_decode(uint32_t bytes);
