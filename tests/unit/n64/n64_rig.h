/* A Nintendo 64 that runs a few hand-encoded instructions, and access to its bus as a program has it. */
#pragma once

#include "support/rig.h"

#include "systems/n64/n64.h"

#define PROGRAM 0x80001000u
#define DATA 0x80002000u
#define WIDE(address) ((uint64_t)(int64_t)(int32_t)(address))

#define R_TYPE(function, rd, rs, rt, sa) ((uint32_t)(rs) << 21 | (rt) << 16 | (rd) << 11 | (sa) << 6 | (function))
#define I_TYPE(opcode, rt, rs, immediate) ((uint32_t)(opcode) << 26 | (rs) << 21 | (rt) << 16 | (uint16_t)(immediate))
#define JAL(target) (3u << 26 | ((target) >> 2 & 0x03FFFFFF))
#define MTC0(rt, index) I_TYPE(16, rt, 4, (index) << 11)
#define MFC0(rt, index) I_TYPE(16, rt, 0, (index) << 11)
#define ERET 0x42000018u
#define TLBWI 0x42000002u
#define SPIN I_TYPE(4, 0, 0, -1), 0
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4

enum { BEQ = 4, BNE = 5, ADDI = 8, ADDIU = 9, ANDI = 12, ORI = 13, LUI = 15, BEQL = 20, LDL = 26, LDR = 27 };
enum { LB = 32, LH = 33, LWL = 34, LW = 35, LWR = 38, SB = 40, SWL = 42, SW = 43, SWR = 46, LD = 55, SD = 63 };
enum { RIG_ROM_SIZE = 0x4000 };

/* A cartridge with no boot code, whose program spins. */
static inline void n64_rig_image(uint8_t rom[RIG_ROM_SIZE]) {
    memset(rom, 0, RIG_ROM_SIZE);
    n64_put_word(rom, 0x80371240);
    n64_put_word(rom + 8, PROGRAM);
    n64_put_word(rom + N64_BOOT_END, I_TYPE(BEQ, 0, 0, -1));
    for (int i = 0x2000; i < RIG_ROM_SIZE; i++) rom[i] = (uint8_t)i;
}

/* With one option set, unless its name is NULL. */
static inline n64_t *n64_rig_start(image_t media, const char *option, const char *choice) {
    machine_config_t config = {.media = media};
    for (int i = 0; option && n64_system.options[i].name; i++) {
        if (strcmp(n64_system.options[i].name, option) != 0) continue;
        while (strcmp(n64_system.options[i].choices[config.options[i]], choice) != 0) config.options[i]++;
    }
    return n64_of(rig_create(&n64_system, &config));
}

static inline n64_t *n64_rig_create(const char *option, const char *choice) {
    uint8_t rom[RIG_ROM_SIZE];
    n64_rig_image(rom);
    return n64_rig_start((image_t){rom, sizeof rom}, option, choice);
}

static inline uint8_t *n64_rig_ram(const n64_t *board, uint32_t address) { return board->rdram + (address & 0x7FFFFF); }

static inline void n64_rig_put(n64_t *board, uint32_t address, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) n64_put_word(n64_rig_ram(board, address) + 4 * i, words[i]);
}

static inline void n64_rig_wait(n64_t *board, uint64_t cycles) {
    for (uint64_t end = board->machine.cycle + cycles; board->machine.cycle < end;) machine_run(&board->machine, end);
}

/* Runs the words from PROGRAM, followed by a spin. Exceptions end in a spin at their vector. */
static inline void n64_rig_run(n64_t *board, const uint32_t *words, size_t count) {
    for (uint32_t vector = 0; vector <= 0x180; vector += 0x80) n64_rig_put(board, vector, WORDS(SPIN));
    n64_rig_put(board, PROGRAM, words, count);
    n64_rig_put(board, PROGRAM + 4 * count, WORDS(SPIN));
    board->cpu.r.pc = WIDE(PROGRAM);
    board->cpu.r.delay = DELAY_NONE;
    board->cpu.r.jump_target = 0;
    board->cpu.r.cop0.status &= ~STATUS_EXL;
    n64_rig_wait(board, 1000);
}

static inline uint32_t n64_rig_read(n64_t *board, uint32_t physical) {
    return (uint32_t)n64_cpu_board.read(&board->cpu, physical, 4);
}

static inline void n64_rig_write(n64_t *board, uint32_t physical, uint32_t value) {
    n64_cpu_board.write(&board->cpu, physical, 4, value);
}
