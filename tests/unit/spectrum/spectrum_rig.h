/* A Spectrum with a blank cartridge, on which a test places code and the beam. */
#pragma once

#include "support/rig.h"

#include "systems/spectrum/board.h"
#include "systems/spectrum/spectrum.h"

static inline spectrum_t *blank_spectrum(const system_t *system) {
    static const uint8_t nops[SPECTRUM_BANK];
    return spectrum_of(rig_create(system, &(machine_config_t){.media = {nops, sizeof nops}}));
}

static inline void poke_bytes(spectrum_t *board, uint16_t address, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        machine_poke(&board->machine, board->bus->memory, (uint16_t)(address + i), ((const uint8_t *)bytes)[i]);
}

/* Lets time pass without the CPU, to a T-state of this frame or the next. */
static inline void skip_to(spectrum_t *board, uint32_t time) {
    if (time < spectrum_frame_time(board)) {
        board->machine.cycle = board->ula.frame_start + board->timing.frame;
        ula_end_frame(board);
    }
    board->machine.cycle = board->ula.frame_start + time;
}

/* The T-states that one instruction takes if it starts at `time`. */
static inline unsigned time_code(spectrum_t *board, uint16_t address, const char *code, size_t size, uint32_t time) {
    skip_to(board, time);
    machine_catch_up(&board->machine);
    poke_bytes(board, address, code, size);
    board->z80.pc = address;
    machine_run(&board->machine, board->machine.cycle + 1);
    return spectrum_frame_time(board) - time;
}

#define TIME(board, address, code, time) time_code(board, address, code, sizeof(code) - 1, time)
