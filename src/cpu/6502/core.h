/* The 6502's instructions as the bus cycles that they perform (MCS6500 hardware manual, appendix A).
 *
 * A board includes this once, in one file, after it has defined:
 *
 *   m6502_board_t        its own type, with the member `m6502_t cpu`
 *   M6502_IS_CMOS        true for the 65C12
 *   M6502_HAS_DECIMAL    false for the 2A03
 *   M6502_LXA_CONSTANT   what opcode $AB ORs into A, which differs from chip to chip
 *   uint8_t m6502_bus_fetch(board, address)               one bus cycle each: an operand,
 *   uint8_t m6502_bus_read(board, address, traits)        data or a dummy read (see access_trait_t),
 *   void m6502_bus_write(board, address, value, traits)   and a write
 *   void m6502_jumped(board)                              after a jump or taken branch, for probe_jump
 *   processor_t *m6502_processor(board)
 *
 * Between instructions the board calls m6502_interrupt if `cpu.accepted`. Otherwise it asks the probe, fetches the
 * opcode at `cpu.pc++` and calls m6502_execute. While `cpu.jammed` it only lets time pass.
 */
#pragma once

#include "cpu/6502/opcodes.h"
#include "cpu/6502/operations.h"
#include "machine/probe.h"

#ifdef VBLANK_SANITIZED
#define M6502_STEP static inline
#else
#define M6502_STEP ALWAYS_INLINE
#endif

/* Interrupts are decided before an instruction's last cycle, which is why CLI, SEI and PLP act one instruction late. */
M6502_STEP void m6502_poll(m6502_t *cpu) { cpu->accepted = cpu->requests & ~(cpu->p & M6502_I); }

M6502_STEP uint8_t m6502_operand(m6502_board_t *board) { return m6502_bus_fetch(board, board->cpu.pc++); }

M6502_STEP uint16_t m6502_operand_word(m6502_board_t *board) {
    uint8_t low = m6502_operand(board);
    return low | m6502_operand(board) << 8;
}

M6502_STEP void m6502_dummy_read(m6502_board_t *board, uint16_t address) {
    m6502_bus_read(board, address, ACCESS_DUMMY);
}

M6502_STEP uint8_t m6502_last_read(m6502_board_t *board, uint16_t address) {
    m6502_poll(&board->cpu);
    return m6502_bus_read(board, address, ACCESS_READ);
}

M6502_STEP void m6502_last_write(m6502_board_t *board, uint16_t address, uint8_t value) {
    m6502_poll(&board->cpu);
    m6502_bus_write(board, address, value, ACCESS_WRITE);
}

M6502_STEP void m6502_last_idle(m6502_board_t *board) {
    m6502_poll(&board->cpu);
    m6502_dummy_read(board, board->cpu.pc);
}

M6502_STEP void m6502_push(m6502_board_t *board, uint8_t value) {
    m6502_bus_write(board, 0x100 | board->cpu.sp, value, ACCESS_WRITE);
    board->cpu.sp--;
}

M6502_STEP uint8_t m6502_pull(m6502_board_t *board) {
    return m6502_bus_read(board, 0x100 | ++board->cpu.sp, ACCESS_READ);
}

M6502_STEP void m6502_prepare_pull(m6502_board_t *board) {
    m6502_dummy_read(board, board->cpu.pc);
    m6502_dummy_read(board, 0x100 | board->cpu.sp);
}

/* Addressing modes. `patient` ones spend the cycle that carries into the high byte even when there is no carry. */

M6502_STEP uint16_t m6502_pointer(m6502_board_t *board, uint8_t address) {
    uint8_t low = m6502_bus_read(board, address, ACCESS_READ);
    return low | m6502_bus_read(board, (uint8_t)(address + 1), ACCESS_READ) << 8;
}

M6502_STEP uint8_t m6502_zero_page_indexed(m6502_board_t *board, uint8_t index) {
    uint8_t base = m6502_operand(board);
    m6502_dummy_read(board, base);
    return base + index;
}

M6502_STEP uint16_t m6502_indexed(m6502_board_t *board, uint16_t base, uint8_t index, bool patient) {
    uint16_t address = base + index;
    bool carry = (address ^ base) >> 8;
    /* The CMOS part rereads its last operand rather than touch a wrong address. */
    if (carry || patient)
        m6502_dummy_read(board, M6502_IS_CMOS && carry ? board->cpu.pc - 1 : (base & 0xFF00) | (address & 0xFF));
    return address;
}

#define M6502_AT_ZP(patient) m6502_operand(board)
#define M6502_AT_ZPX(patient) m6502_zero_page_indexed(board, cpu->x)
#define M6502_AT_ZPY(patient) m6502_zero_page_indexed(board, cpu->y)
#define M6502_AT_ABS(patient) m6502_operand_word(board)
#define M6502_AT_ABX(patient) m6502_indexed(board, m6502_operand_word(board), cpu->x, patient)
#define M6502_AT_ABY(patient) m6502_indexed(board, m6502_operand_word(board), cpu->y, patient)
#define M6502_AT_IZP(patient) m6502_pointer(board, m6502_operand(board))
#define M6502_AT_IZX(patient) m6502_pointer(board, m6502_zero_page_indexed(board, cpu->x))
#define M6502_AT_IZY(patient) m6502_indexed(board, M6502_AT_IZP(patient), cpu->y, patient)
#define M6502_AT_IMM(patient) cpu->pc++

M6502_STEP uint8_t m6502_load(m6502_board_t *board, m6502_mode_t mode, uint16_t address) {
    if (mode != M6502_MODE_IMM) return m6502_last_read(board, address);
    m6502_poll(&board->cpu);
    return m6502_bus_fetch(board, address);
}

/* The first two cycles of a read-modify-write. The NMOS part writes the old value back. */
M6502_STEP uint8_t m6502_load_to_modify(m6502_board_t *board, uint16_t address) {
    uint8_t value = m6502_bus_read(board, address, ACCESS_READ);
    if (M6502_IS_CMOS)
        m6502_dummy_read(board, address);
    else
        m6502_bus_write(board, address, value, ACCESS_DUMMY);
    return value;
}

/* SHA and its kin: the high address byte plus one is still on an inner bus, unless RDY gave it time to fade. */
static inline void m6502_store_masked(m6502_board_t *board, m6502_mode_t mode, uint8_t value) {
    m6502_t *cpu = &board->cpu;
    uint16_t base = mode == M6502_MODE_IZY ? M6502_AT_IZP(true) : m6502_operand_word(board);
    cpu->stalled = false;
    uint16_t address = m6502_indexed(board, base, mode == M6502_MODE_ABX ? cpu->x : cpu->y, true);
    uint8_t masked = value & ((base >> 8) + 1);
    if ((address ^ base) >> 8) address = masked << 8 | (address & 0xFF);
    m6502_last_write(board, address, cpu->stalled ? value : masked);
}

/* Control flow. */

M6502_STEP void m6502_jump(m6502_board_t *board, uint16_t target) {
    board->cpu.pc = target;
    m6502_jumped(board);
}

/* A taken branch does not poll again unless it crosses a page. */
M6502_STEP void m6502_branch(m6502_board_t *board, bool taken) {
    m6502_t *cpu = &board->cpu;
    m6502_poll(cpu);
    int8_t distance = (int8_t)m6502_operand(board);
    if (!taken) return;
    uint16_t target = cpu->pc + distance;
    m6502_dummy_read(board, cpu->pc);
    if (UNLIKELY((target ^ cpu->pc) >> 8)) {
        uint8_t earlier = cpu->accepted;
        m6502_poll(cpu);
        cpu->accepted |= earlier;
        m6502_dummy_read(board, (cpu->pc & 0xFF00) | (target & 0xFF));
    }
    m6502_jump(board, target);
}

M6502_STEP void m6502_JMP_ABS(m6502_board_t *board) {
    uint8_t low = m6502_operand(board);
    m6502_poll(&board->cpu);
    m6502_jump(board, low | m6502_operand(board) << 8);
}

/* The NMOS part does not carry into the pointer's high byte. The CMOS part tries that address first, then mends it. */
static inline void m6502_JMP_IND(m6502_board_t *board) {
    uint16_t pointer = m6502_operand_word(board), same_page = (pointer & 0xFF00) | (uint8_t)(pointer + 1);
    uint8_t low = m6502_bus_read(board, pointer, ACCESS_READ);
    if (M6502_IS_CMOS) m6502_dummy_read(board, same_page);
    m6502_jump(board, low | m6502_last_read(board, M6502_IS_CMOS ? pointer + 1 : same_page) << 8);
}

static inline void m6502_JMP_IAX(m6502_board_t *board) {
    uint16_t pointer = m6502_operand_word(board) + board->cpu.x;
    m6502_dummy_read(board, board->cpu.pc - 1);
    uint8_t low = m6502_bus_read(board, pointer, ACCESS_READ);
    m6502_jump(board, low | m6502_last_read(board, pointer + 1) << 8);
}

M6502_STEP void m6502_JSR_ABS(m6502_board_t *board) {
    m6502_t *cpu = &board->cpu;
    uint8_t stack_pointer = cpu->sp, low = m6502_operand(board);
    m6502_dummy_read(board, 0x100 | cpu->sp);
    m6502_push(board, cpu->pc >> 8);
    m6502_push(board, cpu->pc);
    m6502_poll(cpu);
    uint16_t target = low | m6502_operand(board) << 8, return_address = cpu->pc;
    cpu->pc = target;
    probe_call(m6502_processor(board), CALL_SUBROUTINE, target, return_address, stack_pointer);
}

M6502_STEP void m6502_RTS_IMP(m6502_board_t *board) {
    m6502_prepare_pull(board);
    uint8_t low = m6502_pull(board);
    board->cpu.pc = low | m6502_pull(board) << 8;
    m6502_last_idle(board);
    board->cpu.pc++;
    probe_return(m6502_processor(board), board->cpu.sp);
}

static inline void m6502_RTI_IMP(m6502_board_t *board) {
    m6502_prepare_pull(board);
    m6502_PLP(&board->cpu, m6502_pull(board));
    uint8_t low = m6502_pull(board);
    m6502_poll(&board->cpu);
    board->cpu.pc = low | m6502_pull(board) << 8;
    probe_return(m6502_processor(board), board->cpu.sp);
}

/* The last five cycles of BRK, IRQ and NMI. The vector is chosen late, so an NMI can take over either of the others. */
static inline void m6502_enter_handler(m6502_board_t *board, bool software) {
    m6502_t *cpu = &board->cpu;
    uint16_t return_address = cpu->pc;
    uint8_t stack_pointer = cpu->sp;
    m6502_push(board, cpu->pc >> 8);
    m6502_push(board, cpu->pc);
    bool nmi = (cpu->requests & M6502_NMI) && !(M6502_IS_CMOS && software);
    if (nmi) cpu->requests &= ~M6502_NMI;
    m6502_push(board, cpu->p | M6502_ONE | (software ? M6502_B : 0));
    cpu->p = (cpu->p | M6502_I) & ~(M6502_IS_CMOS ? M6502_D : 0);
    uint16_t vector = nmi ? M6502_NMI_VECTOR : M6502_IRQ_VECTOR;
    uint8_t low = m6502_bus_read(board, vector, ACCESS_READ);
    cpu->pc = low | m6502_bus_read(board, vector + 1, ACCESS_READ) << 8;
    cpu->accepted = 0;
    call_kind_t kind = software ? CALL_BRK : CALL_IRQ;
    probe_call(m6502_processor(board), nmi ? CALL_NMI : kind, cpu->pc, return_address, stack_pointer);
}

static inline void m6502_BRK_IMP(m6502_board_t *board) {
    m6502_operand(board);
    m6502_enter_handler(board, true);
}

static inline void m6502_interrupt(m6502_board_t *board) {
    m6502_dummy_read(board, board->cpu.pc);
    m6502_dummy_read(board, board->cpu.pc);
    m6502_enter_handler(board, false);
}

static inline void m6502_JAM_IMP(m6502_board_t *board) {
    m6502_dummy_read(board, board->cpu.pc--);
    board->cpu.jammed = true;
    probe_halt(m6502_processor(board), "JAM");
}

/* The 65C12's opcode $5C takes eight cycles. */
static inline void m6502_NOP_ABS(m6502_board_t *board) {
    m6502_dummy_read(board, 0xFF00 | m6502_operand_word(board));
    for (int i = 0; i < 3; i++) m6502_dummy_read(board, 0xFFFF);
    m6502_poll(&board->cpu);
    m6502_dummy_read(board, 0xFFFF);
}

/* The bus patterns of opcodes.h. */

#define M6502_DO_READ(name, mode) m6502_##name(cpu, m6502_load(board, M6502_MODE_##mode, M6502_AT_##mode(false)))
/* The CMOS part takes a cycle more to correct its flags in decimal mode. Makers differ in what it reads meanwhile, so a
 * board may define this itself. */
#ifndef M6502_DECIMAL_IDLE_ADDRESS
#define M6502_DECIMAL_IDLE_ADDRESS address
#endif
#define M6502_DO_SUM(name, mode)                                      \
    address = M6502_AT_##mode(false);                                 \
    m6502_##name(cpu, m6502_load(board, M6502_MODE_##mode, address)); \
    if (M6502_IS_CMOS && m6502_in_decimal(cpu)) m6502_poll(cpu), m6502_dummy_read(board, M6502_DECIMAL_IDLE_ADDRESS)
#define M6502_DO_TEST(name, mode) m6502_set_flag(cpu, M6502_Z, !(m6502_load(board, M6502_MODE_IMM, cpu->pc++) & cpu->a))
#define M6502_DO_WRITE(name, mode)   \
    address = M6502_AT_##mode(true); \
    m6502_last_write(board, address, m6502_##name(cpu))
#define M6502_CHANGE_AT(name, where) \
    address = (where);               \
    m6502_last_write(board, address, m6502_##name(cpu, m6502_load_to_modify(board, address)))
#define M6502_DO_MODIFY(name, mode) M6502_CHANGE_AT(name, M6502_AT_##mode(true))
#define M6502_DO_SHIFT(name, mode) M6502_CHANGE_AT(name, M6502_AT_##mode(!M6502_IS_CMOS))
#define M6502_DO_MASKED(name, mode) m6502_store_masked(board, M6502_MODE_##mode, m6502_##name(cpu))
#define M6502_DO_IDLE(name, mode) m6502_last_idle(board)
#define M6502_DO_ON_A(name, mode) m6502_last_idle(board), cpu->a = m6502_##name(cpu, cpu->a)
#define M6502_DO_INSIDE(name, mode) m6502_last_idle(board), m6502_##name(cpu)
#define M6502_DO_BRANCH(name, mode) m6502_branch(board, m6502_##name(cpu))
#define M6502_DO_PUSH(name, mode) \
    m6502_dummy_read(board, cpu->pc), m6502_poll(cpu), m6502_push(board, m6502_##name(cpu))
#define M6502_DO_PULL(name, mode) m6502_prepare_pull(board), m6502_poll(cpu), m6502_##name(cpu, m6502_pull(board))
#define M6502_DO_FLOW(name, mode) m6502_##name##_##mode(board)

#define M6502_CASE(opcode, name, mode, pattern) \
    case opcode: M6502_DO_##pattern(name, mode); break;

/* Apart from the rest, which keeps the hot function small and halves the time to compile. */
static NEVER_INLINE __attribute__((cold)) void m6502_execute_undocumented(m6502_board_t *board, uint8_t opcode) {
    m6502_t *cpu = &board->cpu;
    uint16_t address __attribute__((unused));
    switch (opcode) {
#if M6502_IS_CMOS
        M65C12_UNUSED_OPCODES(M6502_CASE)
#else
        M6502_UNDOCUMENTED_OPCODES(M6502_CASE)
#endif
    default: break;
    }
}

ALWAYS_INLINE void m6502_execute(m6502_board_t *board, uint8_t opcode) {
    m6502_t *cpu = &board->cpu;
    uint16_t address;
    switch (opcode) {
        M6502_COMMON_OPCODES(M6502_CASE)
#if M6502_IS_CMOS
        M65C12_OPCODES(M6502_CASE)
#endif
    default: m6502_execute_undocumented(board, opcode);
    }
}
