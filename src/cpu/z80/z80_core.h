/* The Z80, written as the machine cycles that it performs. The board counts the time, so that it can stretch any cycle
 * (contention, wait states) or answer a fetch with something else (the ZX81's display).
 *
 * Before including this file in one source file, a board defines the type z80_bus_t and these inline functions, each of
 * which takes `z80_bus_t *bus` first. The T-states are those of a bus without waits.
 *
 *   uint8_t z80_bus_opcode(bus, uint16_t address, uint16_t refresh)        4  M1
 *   uint8_t z80_bus_operand(bus, uint16_t address)                         3  a read that the probe is not told of
 *   uint8_t z80_bus_read(bus, uint16_t address)                            3
 *   void    z80_bus_write(bus, uint16_t address, uint8_t value)            3
 *   uint8_t z80_bus_in(bus, uint16_t port)                                 4
 *   void    z80_bus_out(bus, uint16_t port, uint8_t value)                 4
 *   void    z80_bus_idle(bus, uint16_t address, unsigned t_states)            no request; `address` stays on the bus
 *   uint8_t z80_bus_acknowledge(bus, uint16_t address, uint16_t refresh)   6  gives the interrupting device's byte
 *   uint8_t z80_bus_peek(bus, uint16_t address)                            0  no side effects
 *   uint8_t z80_bus_flags(bus, uint16_t address)                           0  the probe's flag byte
 *   processor_t *z80_bus_processor(bus)
 *   void    z80_bus_signal(bus, z80_signal_t signal)
 *
 * A board that can move two bytes or note a call more quickly than z80_cycles.h does defines Z80_BUS_HAS_WORDS and the
 * four functions that it guards there.
 *
 * Z80_SIGNAL_PROBE says that the probe is about to look at an instruction. Any other signal means that the CPU has
 * halted or that it may accept an interrupt at another time than before. The board then leaves its loop of z80_step
 * after this instruction and calls z80_take_interrupt. While a request stands that the CPU only puts off for one
 * instruction (z80_defers_interrupt), it runs one instruction at a time.
 *
 * Left out: interrupt mode 0 runs only RST, and takes any other byte for a NOP.
 */
#pragma once

#include "cpu/z80/z80_prefixed.h"

/* HL, or the index register that a prefix has put in its place. `indexed` is a constant wherever this is used. */
typedef struct {
    uint16_t *pair;
    bool indexed;
} z80_hl_t;

Z80_INLINE uint16_t z80_memory_operand(z80_t *z80, z80_bus_t *bus, z80_hl_t hl) {
    if (!hl.indexed) return z80->hl;
    int8_t displacement = (int8_t)z80_fetch_byte(z80, bus);
    z80_bus_idle(bus, z80->pc - 1, 5);
    return z80->wz = *hl.pair + displacement;
}

Z80_INLINE uint8_t z80_source(z80_t *z80, z80_bus_t *bus, z80_hl_t hl, unsigned field) {
    return field == 6 ? z80_bus_read(bus, z80_memory_operand(z80, bus, hl)) : *z80_register(z80, field, hl.pair);
}

/* Beside (IX+d), H and L are themselves. */
Z80_INLINE void z80_move(z80_t *z80, z80_bus_t *bus, z80_hl_t hl, unsigned target, unsigned source) {
    if (target == 6 && source == 6) {
        z80->halted = true;
        z80_bus_signal(bus, Z80_SIGNAL_HALT);
    } else if (target == 6) {
        uint16_t address = z80_memory_operand(z80, bus, hl);
        z80_bus_write(bus, address, *z80_register(z80, source, &z80->hl));
    } else {
        uint8_t value = z80_source(z80, bus, hl, source);
        *z80_register(z80, target, source == 6 ? &z80->hl : hl.pair) = value;
    }
}

Z80_INLINE void z80_move_immediate(z80_t *z80, z80_bus_t *bus, z80_hl_t hl, unsigned target) {
    if (target == 6 && hl.indexed) {
        uint16_t operands = z80_fetch_word(z80, bus);
        z80_bus_idle(bus, z80->pc - 1, 2);
        z80->wz = *hl.pair + (int8_t)operands;
        z80_bus_write(bus, z80->wz, operands >> 8);
        return;
    }
    uint8_t value = z80_fetch_byte(z80, bus);
    if (target == 6)
        z80_bus_write(bus, z80->hl, value);
    else
        *z80_register(z80, target, hl.pair) = value;
}

Z80_INLINE void z80_count_operand(z80_t *z80, z80_bus_t *bus, z80_hl_t hl, unsigned field, int step) {
    if (field != 6) {
        uint8_t *operand = z80_register(z80, field, hl.pair);
        *operand = z80_count(z80, *operand, step);
        return;
    }
    uint16_t address = z80_memory_operand(z80, bus, hl);
    uint8_t value = z80_bus_read(bus, address);
    z80_bus_idle(bus, address, 1);
    z80_bus_write(bus, address, z80_count(z80, value, step));
}

Z80_INLINE void z80_load_a(z80_t *z80, z80_bus_t *bus, uint16_t address) {
    z80->a = z80_bus_read(bus, address);
    z80->wz = address + 1;
}

Z80_INLINE void z80_store_a(z80_t *z80, z80_bus_t *bus, uint16_t address) {
    z80->wz = z80->a << 8 | ((address + 1) & 0xFF);
    z80_bus_write(bus, address, z80->a);
}

Z80_INLINE void z80_in_a(z80_t *z80, z80_bus_t *bus) {
    uint16_t port = z80_fetch_byte(z80, bus);
    port |= z80->a << 8;
    z80->a = z80_bus_in(bus, port);
    z80->wz = port + 1;
}

Z80_INLINE void z80_out_a(z80_t *z80, z80_bus_t *bus) {
    uint8_t port = z80_fetch_byte(z80, bus);
    z80->wz = z80->a << 8 | ((port + 1) & 0xFF);
    z80_bus_out(bus, z80->a << 8 | port, z80->a);
}

Z80_INLINE void z80_jump_relative(z80_t *z80, z80_bus_t *bus, bool taken) {
    int8_t displacement = (int8_t)z80_fetch_byte(z80, bus);
    if (!taken) return;
    z80_bus_idle(bus, z80->pc - 1, 5);
    z80_jump(z80, bus, z80->wz = z80->pc + displacement);
}

Z80_INLINE void z80_jump_absolute(z80_t *z80, z80_bus_t *bus, bool taken) {
    z80->wz = z80_fetch_word(z80, bus);
    if (taken) z80_jump(z80, bus, z80->wz);
}

Z80_INLINE void z80_call_absolute(z80_t *z80, z80_bus_t *bus, bool taken) {
    z80->wz = z80_fetch_word(z80, bus);
    if (!taken) return;
    z80_bus_idle(bus, z80->pc - 1, 1);
    z80_call(z80, bus, z80->wz);
}

Z80_INLINE void z80_return_if(z80_t *z80, z80_bus_t *bus, bool taken) {
    z80_extend_fetch(z80, bus, 1);
    if (taken) z80_return(z80, bus);
}

Z80_INLINE void z80_swap(uint16_t *first, uint16_t *second) {
    uint16_t kept = *first;
    *first = *second;
    *second = kept;
}

static inline void z80_exchange_with_stack(z80_t *z80, z80_bus_t *bus, uint16_t *pair) {
    z80->wz = z80_bus_read_word(bus, z80->sp);
    z80_bus_idle(bus, z80->sp + 1, 1);
    z80_bus_write(bus, z80->sp + 1, *pair >> 8);
    z80_bus_write(bus, z80->sp, *pair);
    z80_bus_idle(bus, z80->sp, 2);
    *pair = z80->wz;
}

Z80_INLINE void z80_enable_interrupts(z80_t *z80, z80_bus_t *bus) {
    z80->iff1 = z80->iff2 = z80->previous.ei = true;
    z80_bus_signal(bus, Z80_SIGNAL_INTERRUPTS);
}

static void z80_execute_indexed(z80_t *z80, z80_bus_t *bus, uint16_t *index, uint8_t q);

/* Each gives the cases of an opcode field, with the field's value as the constant `n`. */
/* clang-format off */
#define Z80_CASE(opcode, value, ...) case opcode: { enum { n = (value) }; __VA_ARGS__; } break;
#define Z80_FOUR(first, stride, from, ...) \
    Z80_CASE(first, from, __VA_ARGS__) \
    Z80_CASE((first) + (stride), (from) + 1, __VA_ARGS__) \
    Z80_CASE((first) + 2 * (stride), (from) + 2, __VA_ARGS__) \
    Z80_CASE((first) + 3 * (stride), (from) + 3, __VA_ARGS__)
#define Z80_PAIRS(first, ...) Z80_FOUR(first, 16, 0, __VA_ARGS__)
#define Z80_ROWS(first, ...) Z80_FOUR(first, 8, 0, __VA_ARGS__) Z80_FOUR((first) + 32, 8, 4, __VA_ARGS__)
#define Z80_COLUMN(column) \
    Z80_ROWS(0x40 + (column), z80_move(z80, bus, hl, n, column)) \
    Z80_ROWS(0x80 + (column), z80_arithmetic(z80, n, z80_source(z80, bus, hl, column)))

Z80_INLINE void z80_execute(z80_t *z80, z80_bus_t *bus, uint8_t opcode, z80_hl_t hl, uint8_t q) {
    switch (opcode) {
    Z80_COLUMN(0) Z80_COLUMN(1) Z80_COLUMN(2) Z80_COLUMN(3) Z80_COLUMN(4) Z80_COLUMN(5) Z80_COLUMN(6) Z80_COLUMN(7)
    Z80_PAIRS(0x01, *z80_pair(z80, n, hl.pair) = z80_fetch_word(z80, bus))
    Z80_PAIRS(0x03, z80_extend_fetch(z80, bus, 2); ++*z80_pair(z80, n, hl.pair))
    Z80_PAIRS(0x0B, z80_extend_fetch(z80, bus, 2); --*z80_pair(z80, n, hl.pair))
    Z80_PAIRS(0x09, z80_extend_fetch(z80, bus, 7); *hl.pair = z80_add_words(z80, *hl.pair, *z80_pair(z80, n, hl.pair)))
    Z80_PAIRS(0xC1, *(n == 3 ? &z80->af : z80_pair(z80, n, hl.pair)) = z80_pop(z80, bus))
    Z80_PAIRS(0xC5, z80_extend_fetch(z80, bus, 1); z80_push(z80, bus, n == 3 ? z80->af : *z80_pair(z80, n, hl.pair)))
    Z80_ROWS(0x04, z80_count_operand(z80, bus, hl, n, 1))
    Z80_ROWS(0x05, z80_count_operand(z80, bus, hl, n, -1))
    Z80_ROWS(0x06, z80_move_immediate(z80, bus, hl, n))
    Z80_ROWS(0xC0, z80_return_if(z80, bus, z80_condition(z80, n)))
    Z80_ROWS(0xC2, z80_jump_absolute(z80, bus, z80_condition(z80, n)))
    Z80_ROWS(0xC4, z80_call_absolute(z80, bus, z80_condition(z80, n)))
    Z80_ROWS(0xC6, z80_arithmetic(z80, n, z80_fetch_byte(z80, bus)))
    Z80_ROWS(0xC7, z80_extend_fetch(z80, bus, 1); z80_call(z80, bus, n * 8))
    Z80_FOUR(0x07, 8, 0, z80_rotate_accumulator(z80, n))
    Z80_FOUR(0x20, 8, 0, z80_jump_relative(z80, bus, z80_condition(z80, n)))
    case 0x00: break;
    case 0x02: z80_store_a(z80, bus, z80->bc); break;
    case 0x08: z80_swap(&z80->af, &z80->alt_af); break;
    case 0x0A: z80_load_a(z80, bus, z80->bc); break;
    case 0x10: z80_extend_fetch(z80, bus, 1); z80_jump_relative(z80, bus, --z80->b); break;
    case 0x12: z80_store_a(z80, bus, z80->de); break;
    case 0x18: z80_jump_relative(z80, bus, true); break;
    case 0x1A: z80_load_a(z80, bus, z80->de); break;
    case 0x22: z80_store_direct(z80, bus, *hl.pair); break;
    case 0x27: z80_decimal_adjust(z80); break;
    case 0x2A: *hl.pair = z80_load_direct(z80, bus); break;
    case 0x2F: z80_complement(z80); break;
    case 0x32: z80_store_a(z80, bus, z80_fetch_word(z80, bus)); break;
    case 0x37: z80_set_carry(z80, q, Z80_CARRY); break;
    case 0x3A: z80_load_a(z80, bus, z80_fetch_word(z80, bus)); break;
    case 0x3F: z80_set_carry(z80, q, z80->f & Z80_CARRY ? Z80_HALF_CARRY : Z80_CARRY); break;
    case 0xC3: z80_jump_absolute(z80, bus, true); break;
    case 0xC9: z80_return(z80, bus); break;
    case 0xCB: if (hl.indexed) z80_execute_indexed_cb(z80, bus, *hl.pair); else z80_execute_cb(z80, bus); break;
    case 0xCD: z80_call_absolute(z80, bus, true); break;
    case 0xD3: z80_out_a(z80, bus); break;
    case 0xD9: z80_swap(&z80->bc, &z80->alt_bc); z80_swap(&z80->de, &z80->alt_de); z80_swap(&z80->hl, &z80->alt_hl); break;
    case 0xDB: z80_in_a(z80, bus); break;
    case 0xDD: if (!hl.indexed) z80_execute_indexed(z80, bus, &z80->ix, q); break;
    case 0xE3: z80_exchange_with_stack(z80, bus, hl.pair); break;
    case 0xE9: z80_jump(z80, bus, *hl.pair); break;
    case 0xEB: z80_swap(&z80->de, &z80->hl); break;
    case 0xED: z80_execute_ed(z80, bus); break;
    case 0xF3: z80->iff1 = z80->iff2 = false; break;
    case 0xF9: z80_extend_fetch(z80, bus, 2); z80->sp = *hl.pair; break;
    case 0xFB: z80_enable_interrupts(z80, bus); break;
    case 0xFD: if (!hl.indexed) z80_execute_indexed(z80, bus, &z80->iy, q); break;
    }
}
/* clang-format on */

/* A prefix that another one follows counts as an instruction, so that a run of them has stop points. */
static NEVER_INLINE void z80_execute_indexed(z80_t *z80, z80_bus_t *bus, uint16_t *index, uint8_t q) {
    uint8_t next = z80_bus_peek(bus, z80->pc);
    if (UNLIKELY(next == 0xDD || next == 0xED || next == 0xFD)) {
        z80->previous.prefix = true;
        z80_bus_signal(bus, Z80_SIGNAL_INTERRUPTS);
        return;
    }
    z80_execute(z80, bus, z80_fetch_opcode(z80, bus), (z80_hl_t){index, true}, q);
}

/* Runs one instruction of a CPU that is not halted. False if the probe stopped the CPU before it. */
Z80_INLINE bool z80_step(z80_t *z80, z80_bus_t *bus) {
    processor_t *cpu = z80_bus_processor(bus);
    if (probe_wants_instruction(cpu, z80_bus_flags(bus, z80->pc))) {
        z80_bus_signal(bus, Z80_SIGNAL_PROBE);
        if (probe_execute(cpu, z80->pc)) return false;
    }
    probe_instruction(cpu, z80->pc);
    uint8_t q = z80->previous.q;
    z80->previous = (z80_previous_t){0};
    z80_execute(z80, bus, z80_fetch_opcode(z80, bus), (z80_hl_t){&z80->hl, false}, q);
    return true;
}

/* An opcode fetch whose byte is dropped: a halted CPU does nothing else, and an NMI starts with one. */
static inline void z80_dummy_fetch(z80_t *z80, z80_bus_t *bus) {
    z80_fetch_opcode(z80, bus);
    z80->pc--;
}

static inline void z80_take_irq(z80_t *z80, z80_bus_t *bus) {
    uint16_t refresh = z80->i << 8 | z80_r(z80);
    z80->refresh_count++;
    uint8_t vector = z80_bus_acknowledge(bus, z80->pc, refresh);
    if (z80->im == 0 && (vector & 0xC7) != 0xC7) return;
    z80_extend_fetch(z80, bus, 1);
    z80_push(z80, bus, z80->pc);
    uint16_t target = z80->im == 2 ? z80_bus_read_word(bus, z80->i << 8 | vector) : z80->im ? 0x38 : vector & 0x38;
    z80_enter(z80, bus, CALL_IRQ, target);
}

/* Between instructions: enters an interrupt if one is due, and says so. `irq` is whether /INT is low. */
static inline bool z80_take_interrupt(z80_t *z80, z80_bus_t *bus, bool irq) {
    bool nmi = z80_accepts_nmi(z80);
    if (!nmi && !(irq && z80_accepts_irq(z80))) return false;
    if (!nmi && z80->previous.ld_a_i) z80->f &= ~Z80_PARITY;
    z80->previous = (z80_previous_t){0};
    z80->halted = z80->iff1 = false;
    if (!nmi) {
        z80->iff2 = false;
        z80_take_irq(z80, bus);
        return true;
    }
    z80->nmi_pending = false;
    z80_dummy_fetch(z80, bus);
    z80_extend_fetch(z80, bus, 1);
    z80_push(z80, bus, z80->pc);
    z80_enter(z80, bus, CALL_NMI, 0x66);
    return true;
}

/* After z80_take_interrupt said no. */
static inline bool z80_defers_interrupt(const z80_t *z80, bool irq) { return z80->nmi_pending || (irq && z80->iff1); }
