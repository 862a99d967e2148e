/* The Z80's bus on this board, for z80_core.h. Contention follows the comp.sys.sinclair FAQ's "48K reference". */
#pragma once

#include "cpu/z80/z80_alu.h"
#include "systems/spectrum/board.h"

#include <string.h>

typedef spectrum_t z80_bus_t;

Z80_INLINE size_t page_of(uint16_t address) { return (size_t)address >> SPECTRUM_PAGE_BITS; }

Z80_INLINE uint16_t word_at(const uint8_t *bytes) {
    uint16_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

Z80_INLINE processor_t *z80_bus_processor(spectrum_t *board) { return &board->machine.processors[0]; }

Z80_INLINE uint8_t z80_bus_flags(const spectrum_t *board, uint16_t address) {
    return board->map.flags[page_of(address)][address];
}

Z80_INLINE uint8_t z80_bus_peek(const spectrum_t *board, uint16_t address) {
    return board->map.read[page_of(address)][address];
}

static NEVER_INLINE void report_delay(spectrum_t *board, uint16_t address, unsigned delay) {
    if (delay)
        probe_event(&board->machine, EVENT_CONTENTION, EVENT_NOW, address, delay, "$%04X held for %u at T-state %u",
                    address, delay, spectrum_frame_time(board) - delay);
}

/* Holds the CPU while the ULA fetches from the screen. */
Z80_INLINE void contend(spectrum_t *board, uint16_t address) {
    unsigned delay = board->delays[spectrum_frame_time(board)];
    board->machine.cycle += delay;
    board->ula.contention += delay;
    if (probe_wants_event(&board->machine, EVENT_CONTENTION)) report_delay(board, address, delay);
}

static NEVER_INLINE void contend_each(spectrum_t *board, uint16_t address, unsigned t_states) {
    if (probe_wants_event(&board->machine, EVENT_CONTENTION)) {
        for (; t_states; t_states--, board->machine.cycle++) contend(board, address);
        return;
    }
    uint32_t start = spectrum_frame_time(board), time = start;
    for (unsigned i = 0; i < t_states; i++) time += board->delays[time] + 1;
    board->machine.cycle += time - start;
    board->ula.contention += time - start - t_states;
}

Z80_INLINE void z80_bus_idle(spectrum_t *board, uint16_t address, unsigned t_states) {
    if (UNLIKELY(board->map.wait[page_of(address)] & PAGE_CONTENDED_IDLE))
        contend_each(board, address, t_states);
    else
        board->machine.cycle += t_states;
}

Z80_INLINE void request_memory(spectrum_t *board, uint16_t address, unsigned t_states) {
    if (UNLIKELY(board->map.wait[page_of(address)])) contend(board, address);
    board->machine.cycle += t_states;
}

Z80_INLINE uint8_t z80_bus_opcode(spectrum_t *board, uint16_t address, uint16_t refresh) {
    (void)refresh;
    uint8_t opcode = z80_bus_peek(board, address);
    request_memory(board, address, 4);
    return opcode;
}

Z80_INLINE uint8_t z80_bus_operand(spectrum_t *board, uint16_t address) {
    uint8_t value = z80_bus_peek(board, address);
    request_memory(board, address, 3);
    return value;
}

/* The probe's listener may poke the screen, so the beam is brought up to date before it is called. */
static NEVER_INLINE uint8_t read_watched(spectrum_t *board, uint16_t address) {
    uint8_t value = z80_bus_operand(board, address);
    ula_catch_up(board);
    return probe_bus_read(z80_bus_processor(board), board->bus, address, value, 0);
}

Z80_INLINE uint8_t z80_bus_read(spectrum_t *board, uint16_t address) {
    if (UNLIKELY(z80_bus_flags(board, address) & PROBE_ON_READ)) return read_watched(board, address);
    return z80_bus_operand(board, address);
}

static NEVER_INLINE void write_slowly(spectrum_t *board, uint16_t address, uint8_t value) {
    request_memory(board, address, 3);
    spectrum_store(board, address, value, 0);
}

Z80_INLINE void z80_bus_write(spectrum_t *board, uint16_t address, uint8_t value) {
    uint8_t *bytes = board->map.write[page_of(address)];
    if (LIKELY(bytes && !(z80_bus_flags(board, address) & PROBE_ON_WRITE))) {
        request_memory(board, address, 3);
        bytes[address] = value;
    } else {
        write_slowly(board, address, value);
    }
}

#define Z80_BUS_HAS_WORDS

/* Whether two bytes lie in one page and have none of these flags. */
Z80_INLINE bool is_plain_word(const spectrum_t *board, uint16_t address, unsigned flags) {
    if (UNLIKELY(address % SPECTRUM_PAGE == SPECTRUM_PAGE - 1)) return false;
    return !(word_at(board->map.flags[page_of(address)] + address) & flags * 0x101);
}

Z80_INLINE void request_word(spectrum_t *board, uint16_t first, uint16_t second) {
    if (UNLIKELY(board->map.wait[page_of(first)])) {
        contend(board, first);
        board->machine.cycle += 3;
        contend(board, second);
        board->machine.cycle += 3;
    } else {
        board->machine.cycle += 6;
    }
}

static NEVER_INLINE uint16_t read_bytewise(spectrum_t *board, uint16_t address, bool operand) {
    uint8_t low = operand ? z80_bus_operand(board, address) : z80_bus_read(board, address);
    return low | (operand ? z80_bus_operand(board, address + 1) : z80_bus_read(board, address + 1)) << 8;
}

Z80_INLINE uint16_t read_word(spectrum_t *board, uint16_t address, bool operand) {
    if (UNLIKELY(!is_plain_word(board, address, operand ? 0 : PROBE_ON_READ)))
        return read_bytewise(board, address, operand);
    uint16_t value = word_at(board->map.read[page_of(address)] + address);
    request_word(board, address, address + 1);
    return value;
}

Z80_INLINE uint16_t z80_bus_operand_word(spectrum_t *board, uint16_t address) {
    return read_word(board, address, true);
}
Z80_INLINE uint16_t z80_bus_read_word(spectrum_t *board, uint16_t address) { return read_word(board, address, false); }

static NEVER_INLINE void write_bytewise(spectrum_t *board, uint16_t address, uint16_t value, bool high_first) {
    z80_bus_write(board, address + high_first, value >> 8 * high_first);
    z80_bus_write(board, address + !high_first, value >> 8 * !high_first);
}

Z80_INLINE void z80_bus_write_word(spectrum_t *board, uint16_t address, uint16_t value, bool high_first) {
    uint8_t *bytes = board->map.write[page_of(address)];
    if (LIKELY(bytes && is_plain_word(board, address, PROBE_ON_WRITE))) {
        request_word(board, address + high_first, address + !high_first);
        memcpy(bytes + address, &value, sizeof value);
    } else {
        write_bytewise(board, address, value, high_first);
    }
}

/* BASIC makes a call every dozen instructions. This is probe_call for one that drops no frames and that nobody watches.
 */
Z80_INLINE void z80_bus_called(spectrum_t *board, uint16_t target, uint16_t return_address, uint32_t stack_height) {
    processor_t *cpu = z80_bus_processor(board);
    size_t depth = cpu->call_depth;
    uint16_t from = cpu->instruction_address;
    if (UNLIKELY(!PROBE_ENABLED || depth == CALL_STACK_DEPTH || cpu->watch_calls || board->model == SPECTRUM_16K ||
                 (depth && cpu->calls[depth - 1].stack_pointer <= stack_height) ||
                 (z80_bus_flags(board, target) & FLAG_NEW_CALL))) {
        probe_call(cpu, CALL_SUBROUTINE, target, return_address, stack_height);
        return;
    }
    cpu->calls[depth] = (call_frame_t){from,
                                       target,
                                       return_address,
                                       board->map.places[page_of(from)] + from,
                                       board->map.places[page_of(target)] + target,
                                       stack_height,
                                       CALL_SUBROUTINE};
    cpu->call_depth = depth + 1;
}

/* The ULA holds an I/O cycle both for its own port and for an address that looks like its memory. */
static void start_port_cycle(spectrum_t *board, uint16_t port) { z80_bus_idle(board, port, 1); }

static void continue_port_cycle(spectrum_t *board, uint16_t port) {
    if (port & 1 || spectrum_has_gate_array(board)) {
        z80_bus_idle(board, port, 2);
        if (board->map.wait[page_of(port)] & PAGE_CONTENDED_IDLE) contend(board, port);
    } else {
        contend(board, port);
        board->machine.cycle += 2;
    }
}

static void arm_trap(spectrum_t *board, tape_trap_t trap) {
    board->trap = trap;
    if (trap) board->machine.deadline = 0;
}

static NEVER_INLINE uint8_t z80_bus_in(spectrum_t *board, uint16_t port) {
    start_port_cycle(board, port);
    continue_port_cycle(board, port);
    if (!(port & 1)) {
        arm_trap(board, spectrum_load_trap(board));
        if (!board->trap) deck_notice_read(board);
        spectrum_notice_key_scan(board, port);
    }
    uint8_t value = probe_read(z80_bus_processor(board), board->ports, port, spectrum_read_port(board, port), 0);
    SPECTRUM_EVENT(board, EVENT_PORT_READS, port, value, "IN $%04X = $%02X", port, value);
    board->machine.cycle++;
    return value;
}

static NEVER_INLINE void z80_bus_out(spectrum_t *board, uint16_t port, uint8_t value) {
    start_port_cycle(board, port);
    value = probe_write(z80_bus_processor(board), board->ports, port, value, 0);
    SPECTRUM_EVENT(board, EVENT_PORT_WRITES, port, value, "OUT $%04X = $%02X", port, value);
    spectrum_write_port(board, port, value);
    if (!(port & 1)) arm_trap(board, spectrum_save_trap(board));
    continue_port_cycle(board, port);
    board->machine.cycle++;
}

/* Nothing drives the data bus, and it is pulled high. The ULA is not fetching at that time of the frame. */
Z80_INLINE uint8_t z80_bus_acknowledge(spectrum_t *board, uint16_t address, uint16_t refresh) {
    (void)refresh;
    SPECTRUM_EVENT(board, EVENT_INTERRUPTS, address, board->z80.im, "taken in mode %d at T-state %u", board->z80.im,
                   spectrum_frame_time(board));
    board->machine.cycle += 6;
    return 0xFF;
}

Z80_INLINE void z80_bus_signal(spectrum_t *board, z80_signal_t signal) {
    if (signal == Z80_SIGNAL_PROBE)
        ula_catch_up(board);
    else
        board->machine.deadline = 0;
}
