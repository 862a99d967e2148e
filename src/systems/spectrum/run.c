/* The Z80 on this board, and the loop that runs it. Contention follows the comp.sys.sinclair FAQ's "48K reference". */
#include "cpu/z80/z80_alu.h"
#include "systems/spectrum/board.h"

typedef spectrum_t z80_bus_t;

enum { HALT_CYCLES = 4, LONGEST_INSTRUCTION = 32 /* in T-states, but for contention */ };

Z80_INLINE size_t page_of(uint16_t address) { return (size_t)address >> SPECTRUM_PAGE_BITS; }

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

#include "cpu/z80/z80_core.h"

static NEVER_INLINE void run_instructions(spectrum_t *board, uint64_t deadline) {
    board->machine.deadline = deadline;
    while (board->machine.cycle < board->machine.deadline && z80_step(&board->z80, board)) continue;
}

static void run_halted(spectrum_t *board, uint64_t end) {
    machine_t *machine = &board->machine;
    bool contended = board->map.wait[page_of(board->z80.pc)];
    do {
        if (contended) contend(board, board->z80.pc);
        uint64_t fetches = contended ? 1 : (end - machine->cycle + HALT_CYCLES - 1) / HALT_CYCLES;
        z80_skip_halted_fetches(&board->z80, fetches);
        machine->cycle += fetches * HALT_CYCLES;
    } while (machine->cycle < MIN(end, machine->until));
}

static void end_frame(spectrum_t *board) {
    deck_end_frame(board);
    /* The owner takes the samples every frame, and a long silence is cheaper in one piece. */
    if (board->machine.mix) spectrum_catch_up_sound(board);
    if (board->model == SPECTRUM_PLUS3) upd765_run(&board->fdc, board->machine.cycle);
    ula_end_frame(board);
    spectrum_watch_editor(board);
    if (board->autostart.script) spectrum_autostart_frame(board);
    board->machine.frame++;
}

/* In the top and bottom borders no page waits. Returns the cycle at which that next changes. */
static uint64_t choose_waits(spectrum_t *board) {
    const ula_timing_t *timing = &board->timing;
    uint32_t time = spectrum_frame_time(board), first = timing->first_pixel - 2 * LONGEST_INSTRUCTION;
    uint32_t last = timing->first_pixel + DISPLAY_LINES * timing->line;
    bool fetching = time >= first && time < last;
    if (fetching != board->map.fetching) {
        board->map.fetching = fetching;
        spectrum_refresh_map(board);
    }
    return board->ula.frame_start + (time < first ? first : fetching ? last : timing->frame);
}

void spectrum_run(machine_t *machine) {
    spectrum_t *board = spectrum_of(machine);
    z80_t *z80 = &board->z80;
    uint64_t frame_end = board->ula.frame_start + board->timing.frame;
    spectrum_refresh_map(board);
    while (machine->cycle < frame_end && machine->cycle < machine->until) {
        uint64_t event = choose_waits(board);
        bool irq = spectrum_frame_time(board) < board->timing.interrupt;
        if (z80_take_interrupt(z80, board, irq)) continue;
        uint64_t end = z80_defers_interrupt(z80, irq) ? machine->cycle + 1 : MIN(event, machine->until);
        if (z80->halted)
            run_halted(board, end);
        else
            run_instructions(board, end);
        if (board->trap) spectrum_serve_trap(board);
    }
    if (machine->cycle >= frame_end) end_frame(board);
}
