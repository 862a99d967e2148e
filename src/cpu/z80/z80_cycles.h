/* Part of z80_core.h: the machine cycles and register fields that instructions are made of. */
#pragma once

#include "cpu/z80/z80_alu.h"
#include "machine/probe.h"

/* The board's side, described in z80_core.h, is declared before this file is included. */

Z80_INLINE uint8_t z80_fetch_opcode(z80_t *z80, z80_bus_t *bus) {
    uint16_t refresh = z80->i << 8 | z80_r(z80);
    z80->refresh_count++;
    return z80_bus_opcode(bus, z80->pc++, refresh);
}

/* Internal T-states after an opcode fetch, which leave its refresh address on the bus. */
Z80_INLINE void z80_extend_fetch(const z80_t *z80, z80_bus_t *bus, unsigned t_states) {
    z80_bus_idle(bus, z80->i << 8 | (z80->refresh_bit7 & 0x80) | ((z80->refresh_count - 1) & 0x7F), t_states);
}

Z80_INLINE uint8_t z80_fetch_byte(z80_t *z80, z80_bus_t *bus) { return z80_bus_operand(bus, z80->pc++); }

#ifndef Z80_BUS_HAS_WORDS
Z80_INLINE uint16_t z80_bus_operand_word(z80_bus_t *bus, uint16_t address) {
    uint8_t low = z80_bus_operand(bus, address);
    return low | z80_bus_operand(bus, address + 1) << 8;
}

Z80_INLINE uint16_t z80_bus_read_word(z80_bus_t *bus, uint16_t address) {
    uint8_t low = z80_bus_read(bus, address);
    return low | z80_bus_read(bus, address + 1) << 8;
}

Z80_INLINE void z80_bus_write_word(z80_bus_t *bus, uint16_t address, uint16_t value, bool high_first) {
    z80_bus_write(bus, address + high_first, value >> 8 * high_first);
    z80_bus_write(bus, address + !high_first, value >> 8 * !high_first);
}

Z80_INLINE void z80_bus_called(z80_bus_t *bus, uint16_t target, uint16_t return_address, uint32_t stack_height) {
    probe_call(z80_bus_processor(bus), CALL_SUBROUTINE, target, return_address, stack_height);
}
#endif

Z80_INLINE uint16_t z80_fetch_word(z80_t *z80, z80_bus_t *bus) {
    uint16_t address = z80->pc;
    z80->pc += 2;
    return z80_bus_operand_word(bus, address);
}

Z80_INLINE uint16_t z80_load_direct(z80_t *z80, z80_bus_t *bus) {
    uint16_t address = z80_fetch_word(z80, bus);
    z80->wz = address + 1;
    return z80_bus_read_word(bus, address);
}

Z80_INLINE void z80_store_direct(z80_t *z80, z80_bus_t *bus, uint16_t value) {
    uint16_t address = z80_fetch_word(z80, bus);
    z80->wz = address + 1;
    z80_bus_write_word(bus, address, value, false);
}

Z80_INLINE void z80_push(z80_t *z80, z80_bus_t *bus, uint16_t value) {
    z80_bus_write_word(bus, z80->sp -= 2, value, true);
}

Z80_INLINE uint16_t z80_pop(z80_t *z80, z80_bus_t *bus) {
    uint16_t sp = z80->sp;
    z80->sp += 2;
    return z80_bus_read_word(bus, sp);
}

/* Register `field` of an opcode (B, C, D, E, H, L, -, A), where `pair` stands in for HL. */
Z80_INLINE uint8_t *z80_register(z80_t *z80, unsigned field, uint16_t *pair) {
    switch (field) {
    case 0: return &z80->b;
    case 1: return &z80->c;
    case 2: return &z80->d;
    case 3: return &z80->e;
    case 4: return (uint8_t *)pair + 1;
    case 5: return (uint8_t *)pair;
    default: return &z80->a;
    }
}

/* BC, DE, HL or its stand-in, SP. */
Z80_INLINE uint16_t *z80_pair(z80_t *z80, unsigned field, uint16_t *pair) {
    return field == 0 ? &z80->bc : field == 1 ? &z80->de : field == 2 ? pair : &z80->sp;
}

/* A stack that starts at 0 starts above $FFFF. */
Z80_INLINE uint32_t z80_stack_height(uint16_t sp) { return (uint16_t)(sp - 1) + 1u; }

Z80_INLINE void z80_jump(z80_t *z80, z80_bus_t *bus, uint16_t target) {
    z80->pc = target;
    probe_jump(z80_bus_processor(bus), target, z80_bus_flags(bus, target));
}

/* After the return address was pushed. */
Z80_INLINE void z80_enter(z80_t *z80, z80_bus_t *bus, call_kind_t kind, uint16_t target) {
    uint16_t return_address = z80->pc;
    z80->pc = z80->wz = target;
    probe_call(z80_bus_processor(bus), kind, target, return_address, z80_stack_height(z80->sp + 2));
}

static NEVER_INLINE void z80_call(z80_t *z80, z80_bus_t *bus, uint16_t target) {
    z80_push(z80, bus, z80->pc);
    uint16_t return_address = z80->pc;
    z80->pc = z80->wz = target;
    z80_bus_called(bus, target, return_address, z80_stack_height(z80->sp + 2));
}

static NEVER_INLINE void z80_return(z80_t *z80, z80_bus_t *bus) {
    uint16_t target = z80_pop(z80, bus);
    z80->pc = z80->wz = target;
    processor_t *cpu = z80_bus_processor(bus);
    uint32_t height = z80_stack_height(z80->sp), depth = cpu->call_depth;
    /* Nearly every return is from the innermost call. */
    if (LIKELY(depth && cpu->calls[depth - 1].stack_pointer == height && !cpu->watch_calls))
        cpu->call_depth = depth - 1;
    else
        probe_return(cpu, height);
}
