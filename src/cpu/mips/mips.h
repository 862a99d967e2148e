/* The instruction sets of the VR4300 (MIPS III with COP0 and COP1) and of the RSP (part of MIPS I, with a vector unit
 * as COP2): one table, and the disassembler that reads it. The cores decode for themselves. */
#pragma once

#include "machine/cpu_model.h"

typedef enum { MIPS_VR4300 = 1, MIPS_RSP = 2, MIPS_BOTH = 3 } mips_cpu_t;

/* The RSP's address space, as the tools see it, has DMEM at 0 and IMEM here. */
enum { MIPS_RSP_IMEM = 0x1000 };

static inline unsigned mips_rs(uint32_t word) { return word >> 21 & 31; }
static inline unsigned mips_rt(uint32_t word) { return word >> 16 & 31; }
static inline unsigned mips_rd(uint32_t word) { return word >> 11 & 31; }
static inline unsigned mips_sa(uint32_t word) { return word >> 6 & 31; }

static inline uint32_t mips_word(const uint8_t bytes[4]) {
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* A word is this instruction if `(word & mask) == match`; an assembler adds the operands' fields to `match`.
 * In `operands`, commas and brackets stand for themselves and each letter for a field:
 *
 *   s t d   general register in rs, rt, rd        a   number in sa             k   number in rt
 *   i u     signed, unsigned 16-bit immediate     x   20-bit code, left out when it is 0
 *   b j     branch target, jump target            m   offset(rs)
 *   c       COP0 register in rd                   n   number of a coprocessor's register in rd
 *   D S T   floating-point register in sa, rd, rt
 *   V W X   vector register in sa, rd, rt         C   vector control register in rd
 *   e       lane selector in bits 21-24, as [1Q], [3H] or [7], left out when it is 0
 *   E       byte of a vector, in bits 7-10        L   lane in rd               M   offset(rs), in units of `size`
 */
typedef struct {
    const char *name, *operands;
    uint32_t match, mask;
    uint8_t cpus; /* mips_cpu_t */
    uint8_t flow; /* instruction_flow_t; all but FLOW_NEXT have a delay slot, except ERET and SYSCALL */
    uint8_t size; /* of a load or store, in bytes */
} mips_opcode_t;

/* In the order of the top six bits. A short form (NOP, MOVE, BEQZ) comes before the instruction that it stands for. */
extern const mips_opcode_t mips_opcodes[];
extern const size_t mips_opcode_count;

extern const char *const mips_register_names[32];
extern const char *const mips_vr4300_cop0_names[32];
extern const char *const mips_rsp_cop0_names[16];

/* NULL for a reserved instruction. */
const mips_opcode_t *mips_find_opcode(mips_cpu_t cpu, uint32_t word);

/* These two have the type of cpu_model_t's `decode`. */
void mips_decode_vr4300(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode, const void *core,
                        instruction_t *instruction);
void mips_decode_rsp(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode, const void *core,
                     instruction_t *instruction);

/* The body of cpu_model_t's `effective_address`. `base` is the value of register mips_rs(word). */
int mips_effective_address(mips_cpu_t cpu, uint32_t word, uint32_t base, uint32_t *address);
