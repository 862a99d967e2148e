/* What each 6502 instruction does to registers and operands, apart from its bus cycles. Part of core.h. */
#pragma once

#include "base/compiler.h"
#include "cpu/6502/m6502.h"

ALWAYS_INLINE void m6502_set_flag(m6502_t *cpu, uint8_t flag, bool on) { cpu->p = (cpu->p & ~flag) | (on ? flag : 0); }

#ifndef M6502_OWN_RESULT
ALWAYS_INLINE uint8_t m6502_result(m6502_t *cpu, uint8_t value) {
    cpu->p = (cpu->p & ~(M6502_N | M6502_Z)) | (value & M6502_N) | (value ? 0 : M6502_Z);
    return value;
}
#endif

ALWAYS_INLINE uint8_t m6502_compare(m6502_t *cpu, uint8_t left, uint8_t right) {
    m6502_set_flag(cpu, M6502_C, left >= right);
    return m6502_result(cpu, left - right);
}

ALWAYS_INLINE uint8_t m6502_add(m6502_t *cpu, uint8_t value) {
    unsigned sum = cpu->a + value + (cpu->p & M6502_C);
    m6502_set_flag(cpu, M6502_V, (cpu->a ^ sum) & (value ^ sum) & 0x80);
    m6502_set_flag(cpu, M6502_C, sum > 0xFF);
    return m6502_result(cpu, sum);
}

ALWAYS_INLINE bool m6502_in_decimal(const m6502_t *cpu) { return M6502_HAS_DECIMAL && (cpu->p & M6502_D); }

/* Decimal mode follows Bruce Clark's "Decimal Mode" tutorial, appendix A, for invalid digits too. */
static inline void m6502_add_decimal(m6502_t *cpu, uint8_t value) {
    unsigned carry = cpu->p & M6502_C, low = (cpu->a & 15) + (value & 15) + carry;
    if (low > 9) low = ((low + 6) & 15) + 16;
    unsigned sum = (cpu->a & 0xF0) + (value & 0xF0) + low;
    m6502_set_flag(cpu, M6502_Z, !(uint8_t)(cpu->a + value + carry));
    m6502_set_flag(cpu, M6502_N, sum & 0x80);
    m6502_set_flag(cpu, M6502_V, (cpu->a ^ sum) & (value ^ sum) & 0x80);
    if (sum >= 0xA0) sum += 0x60;
    m6502_set_flag(cpu, M6502_C, sum > 0xFF);
    cpu->a = M6502_IS_CMOS ? m6502_result(cpu, sum) : sum;
}

static inline void m6502_subtract_decimal(m6502_t *cpu, uint8_t value) {
    int borrow = !(cpu->p & M6502_C), low = (cpu->a & 15) - (value & 15) - borrow;
    int difference = M6502_IS_CMOS ? cpu->a - value - borrow
                                   : (cpu->a & 0xF0) - (value & 0xF0) + (low < 0 ? ((low - 6) & 15) - 16 : low);
    if (difference < 0) difference -= 0x60;
    m6502_add(cpu, ~value);
    cpu->a = M6502_IS_CMOS ? m6502_result(cpu, difference - (low < 0 ? 6 : 0)) : difference;
}

ALWAYS_INLINE uint8_t m6502_shifted(m6502_t *cpu, uint8_t value, bool carry) {
    m6502_set_flag(cpu, M6502_C, carry);
    return m6502_result(cpu, value);
}

/* Those that take a value. */

#define M6502_TAKES(name) ALWAYS_INLINE void m6502_##name(m6502_t *cpu, uint8_t value)

M6502_TAKES(LDA) { cpu->a = m6502_result(cpu, value); }
M6502_TAKES(LDX) { cpu->x = m6502_result(cpu, value); }
M6502_TAKES(LDY) { cpu->y = m6502_result(cpu, value); }
M6502_TAKES(PLA) { m6502_LDA(cpu, value); }
M6502_TAKES(PLX) { m6502_LDX(cpu, value); }
M6502_TAKES(PLY) { m6502_LDY(cpu, value); }
M6502_TAKES(PLP) { cpu->p = value & ~(M6502_B | M6502_ONE); }
M6502_TAKES(ORA) { m6502_LDA(cpu, cpu->a | value); }
M6502_TAKES(AND) { m6502_LDA(cpu, cpu->a & value); }
M6502_TAKES(EOR) { m6502_LDA(cpu, cpu->a ^ value); }
M6502_TAKES(CMP) { m6502_compare(cpu, cpu->a, value); }
M6502_TAKES(CPX) { m6502_compare(cpu, cpu->x, value); }
M6502_TAKES(CPY) { m6502_compare(cpu, cpu->y, value); }
M6502_TAKES(NOP) { (void)cpu, (void)value; }
M6502_TAKES(LAX) { cpu->a = cpu->x = m6502_result(cpu, value); }
M6502_TAKES(LAS) { cpu->a = cpu->x = cpu->sp = m6502_result(cpu, value & cpu->sp); }
M6502_TAKES(LXA) { m6502_LAX(cpu, (cpu->a | M6502_LXA_CONSTANT) & value); }
M6502_TAKES(ANE) { m6502_LDA(cpu, (cpu->a | 0xEE) & cpu->x & value); }
M6502_TAKES(AXS) { cpu->x = m6502_compare(cpu, cpu->a & cpu->x, value); }
M6502_TAKES(ANC) { cpu->a = m6502_shifted(cpu, cpu->a & value, cpu->a & value & 0x80); }
M6502_TAKES(ALR) { cpu->a = m6502_shifted(cpu, (cpu->a & value) >> 1, cpu->a & value & 1); }

M6502_TAKES(BIT) {
    cpu->p = (cpu->p & ~(M6502_N | M6502_V)) | (value & (M6502_N | M6502_V));
    m6502_set_flag(cpu, M6502_Z, !(cpu->a & value));
}

M6502_TAKES(ADC) {
    if (m6502_in_decimal(cpu))
        m6502_add_decimal(cpu, value);
    else
        cpu->a = m6502_add(cpu, value);
}

M6502_TAKES(SBC) {
    if (m6502_in_decimal(cpu))
        m6502_subtract_decimal(cpu, value);
    else
        cpu->a = m6502_add(cpu, ~value);
}

/* AND and ROR, with the adder's flags and its decimal correction of the value before the rotation. */
M6502_TAKES(ARR) {
    uint8_t masked = cpu->a & value;
    cpu->a = m6502_shifted(cpu, masked >> 1 | cpu->p << 7, masked & 0x80);
    m6502_set_flag(cpu, M6502_V, (masked ^ cpu->a) & 0x40);
    if (!m6502_in_decimal(cpu)) return;
    if ((masked & 15) >= 5) cpu->a = (cpu->a & 0xF0) | ((cpu->a + 6) & 15);
    m6502_set_flag(cpu, M6502_C, masked >= 0x50);
    if (masked >= 0x50) cpu->a += 0x60;
}

/* Those that change one. */

#define M6502_CHANGES(name) ALWAYS_INLINE uint8_t m6502_##name(m6502_t *cpu, uint8_t value)
#define M6502_COMBINES(name, change, take)  \
    M6502_CHANGES(name) {                   \
        value = m6502_##change(cpu, value); \
        m6502_##take(cpu, value);           \
        return value;                       \
    }

M6502_CHANGES(ASL) { return m6502_shifted(cpu, value << 1, value & 0x80); }
M6502_CHANGES(LSR) { return m6502_shifted(cpu, value >> 1, value & 1); }
M6502_CHANGES(ROL) { return m6502_shifted(cpu, value << 1 | (cpu->p & M6502_C), value & 0x80); }
M6502_CHANGES(ROR) { return m6502_shifted(cpu, value >> 1 | cpu->p << 7, value & 1); }
M6502_CHANGES(INC) { return m6502_result(cpu, value + 1); }
M6502_CHANGES(DEC) { return m6502_result(cpu, value - 1); }
M6502_COMBINES(SLO, ASL, ORA)
M6502_COMBINES(RLA, ROL, AND)
M6502_COMBINES(SRE, LSR, EOR)
M6502_COMBINES(RRA, ROR, ADC)
M6502_COMBINES(DCP, DEC, CMP)
M6502_COMBINES(ISC, INC, SBC)

M6502_CHANGES(TSB) {
    m6502_set_flag(cpu, M6502_Z, !(cpu->a & value));
    return value | cpu->a;
}

M6502_CHANGES(TRB) { return m6502_TSB(cpu, value) & ~cpu->a; }

/* Those that give one: to store, to push, or to decide a branch. */

#define M6502_GIVES(name, expression)                  \
    ALWAYS_INLINE uint8_t m6502_##name(m6502_t *cpu) { \
        (void)cpu;                                     \
        return expression;                             \
    }

M6502_GIVES(STA, cpu->a)
M6502_GIVES(STX, cpu->x)
M6502_GIVES(STY, cpu->y)
M6502_GIVES(STZ, 0)
M6502_GIVES(SAX, cpu->a & cpu->x)
M6502_GIVES(SHA, cpu->a & cpu->x)
M6502_GIVES(SHX, cpu->x)
M6502_GIVES(SHY, cpu->y)
M6502_GIVES(TAS, cpu->sp = cpu->a & cpu->x)
M6502_GIVES(PHA, cpu->a)
M6502_GIVES(PHX, cpu->x)
M6502_GIVES(PHY, cpu->y)
M6502_GIVES(PHP, cpu->p | M6502_B | M6502_ONE)
M6502_GIVES(BPL, !(cpu->p & M6502_N))
M6502_GIVES(BMI, cpu->p &M6502_N)
M6502_GIVES(BVC, !(cpu->p & M6502_V))
M6502_GIVES(BVS, cpu->p &M6502_V)
M6502_GIVES(BCC, !(cpu->p & M6502_C))
M6502_GIVES(BCS, cpu->p &M6502_C)
M6502_GIVES(BNE, !(cpu->p & M6502_Z))
M6502_GIVES(BEQ, cpu->p &M6502_Z)
M6502_GIVES(BRA, 1)

/* Those that stay inside the processor. */

#define M6502_INSIDE(name) ALWAYS_INLINE void m6502_##name(m6502_t *cpu)

M6502_INSIDE(CLC) { cpu->p &= ~M6502_C; }
M6502_INSIDE(SEC) { cpu->p |= M6502_C; }
M6502_INSIDE(CLI) { cpu->p &= ~M6502_I; }
M6502_INSIDE(SEI) { cpu->p |= M6502_I; }
M6502_INSIDE(CLD) { cpu->p &= ~M6502_D; }
M6502_INSIDE(SED) { cpu->p |= M6502_D; }
M6502_INSIDE(CLV) { cpu->p &= ~M6502_V; }
M6502_INSIDE(DEX) { m6502_LDX(cpu, cpu->x - 1); }
M6502_INSIDE(DEY) { m6502_LDY(cpu, cpu->y - 1); }
M6502_INSIDE(INX) { m6502_LDX(cpu, cpu->x + 1); }
M6502_INSIDE(INY) { m6502_LDY(cpu, cpu->y + 1); }
M6502_INSIDE(TAX) { m6502_LDX(cpu, cpu->a); }
M6502_INSIDE(TAY) { m6502_LDY(cpu, cpu->a); }
M6502_INSIDE(TXA) { m6502_LDA(cpu, cpu->x); }
M6502_INSIDE(TYA) { m6502_LDA(cpu, cpu->y); }
M6502_INSIDE(TSX) { m6502_LDX(cpu, cpu->sp); }
M6502_INSIDE(TXS) { cpu->sp = cpu->x; }
