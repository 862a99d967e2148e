/* The cached interpreter, with its skipping of idle loops, equals the plain one: on random programs, on waits of every
 * kind, and on our ROMs. Further ROMs may be named on the command line. */
#include "n64_rig.h"

#include "base/random.h"
#include "cpu/mips/mips.h"

enum { RANDOM_WORDS = 1536, MAPPED = 0x00400000, LOW_RAM = 0x20000 };

static void expect_equal(n64_t *plain, n64_t *cached, size_t most_bytes) {
    machine_catch_up(&plain->machine);
    machine_catch_up(&cached->machine);
    for (size_t i = 0; i < plain->machine.state.count; i++) {
        const state_entry_t *entry = &plain->machine.state.items[i];
        if (memcmp(entry->bytes, cached->machine.state.items[i].bytes, MIN(entry->size, most_bytes)) != 0)
            fail_msg("%s differs at $%08X", entry->name, plain->machine.processors[0].instruction_address);
    }
}

static void run_both(n64_t *plain, n64_t *cached, uint64_t cycles, size_t most_bytes) {
    n64_rig_wait(plain, cycles);
    n64_rig_wait(cached, cycles);
    expect_equal(plain, cached, most_bytes);
}

/* Registers 24 to 27 are never written: they point at data through KSEG0, KSEG1 and the TLB, and at code. */
static uint32_t random_instruction(uint64_t *seed, unsigned index) {
    const mips_opcode_t *opcode = &mips_opcodes[random_below(seed, (uint32_t)mips_opcode_count)];
    /* Count, and Status with interrupts masked or unmasked while a software interrupt is pending. */
    if (opcode->match >> 26 == 16 && index % 2)
        return index % 8 == 1 ? MTC0(20 + index / 8 % 2, 12) : MFC0(1 + index % 7, index % 8 == 3 ? 12 : 9);
    if (!(opcode->cpus & MIPS_VR4300) || opcode->match >> 26 == 16)
        return I_TYPE(ADDIU, 1 + index % 7, index % 8, random_next(seed));
    uint32_t fields = (uint32_t)random_next(seed) & ~R_TYPE(0, 24, 24, 24, 24);
    if (strchr(opcode->operands, 'm'))
        fields = I_TYPE(0, mips_rt(fields), 24 + random_below(seed, 3),
                        random_below(seed, 256) & (random_below(seed, 8) ? -8 : -1));
    else if (strchr(opcode->operands, 'b'))
        fields = (fields & 0xFFFF0000) |
                 (uint16_t)(random_below(seed, 40) ? 1 + random_below(seed, 6) : -random_below(seed, 6));
    else if (strchr(opcode->operands, 'j'))
        fields = (PROGRAM & 0xFFFFFF) / 4 + index + 1 + random_below(seed, 8);
    else if (opcode->flow != FLOW_NEXT)
        fields = (fields & 0xFFFF) | 27 << 21;
    return opcode->match | (fields & ~opcode->mask);
}

static void load_random_program(n64_t *board, uint64_t seed) {
    vr4300_registers_t *r = &board->cpu.r;
    machine_reset(&board->machine);
    /* The handler goes on after the instruction, or after its branch. */
    for (uint32_t vector = 0; vector <= 0x180; vector += 0x80)
        n64_rig_put(board, vector, WORDS(MFC0(28, 14), I_TYPE(ADDIU, 28, 28, 4), MTC0(28, 14), MTC0(0, 13), ERET));
    for (unsigned i = 0; i < RANDOM_WORDS; i++)
        n64_rig_put(board, PROGRAM + 4 * i, WORDS(random_instruction(&seed, i)));
    for (unsigned i = 0; i < 16; i++)
        n64_rig_put(board, PROGRAM + 4 * (RANDOM_WORDS + i), WORDS(i % 2 ? 0 : R_TYPE(8, 0, 27, 0, 0)));
    for (int i = 1; i < 8; i++) {
        r->gpr[i] = i % 2 ? random_next(&seed) : WIDE(random_next(&seed));
        r->fpr[i] = (random_next(&seed) & 0x81FFFFFF81FFFFFF) | 0x4000000040000000;
    }
    board->cpu.tlb[0] = (vr4300_tlb_entry_t){MAPPED, {0x1F, 0x10000 >> 6 | 0x1F}, 0x1E000};
    r->gpr[24] = WIDE(0x80010000);
    r->gpr[25] = WIDE(0xA0010000);
    r->gpr[26] = MAPPED + 0x10000;
    r->pc = random_below(&seed, 3) ? WIDE(PROGRAM) : MAPPED + (PROGRAM & 0xFFFF);
    r->gpr[27] = r->pc + (uint64_t)4 * random_below(&seed, RANDOM_WORDS);
    r->gpr[VR4300_RA] = r->gpr[27];
    r->fcsr = 1 << 24;
    if (!random_below(&seed, 3)) r->cop0.status ^= random_below(&seed, 4) ? STATUS_FR : STATUS_CU1;
    r->gpr[20] = r->cop0.status | 0x100;
    r->gpr[21] = r->cop0.status | STATUS_IE | (seed % 8 ? 0x200 : 0x100);
    r->cop0.cause = 0x100;
    assert_true(machine_state_changed(&board->machine));
}

static void random_programs_run_alike(void **state) {
    (void)state;
    n64_t *plain = n64_rig_create("interpreter", "on"), *cached = n64_rig_create(NULL, NULL);
    probe_start_code_log(&plain->machine);
    probe_start_code_log(&cached->machine);
    for (uint64_t program = 1, seed = 0; program <= 200; program++) {
        load_random_program(plain, program);
        load_random_program(cached, program);
        if (program % 4) cached->cpu.lap.next_look = UINT64_MAX;
        for (int i = 0; i < 12; i++) run_both(plain, cached, 1 + random_below(&seed, 2u << i), LOW_RAM);
        assert_memory_equal(plain->rdram_memory->log, cached->rdram_memory->log, LOW_RAM);
    }
    assert_true(plain->machine.processors[0].instructions > 100000);
    machine_destroy(&plain->machine);
    machine_destroy(&cached->machine);
}

/* Returns whether the wait was found idle. */
static bool wait_alike(const uint32_t *words, size_t count) {
    n64_t *boards[] = {n64_rig_create("interpreter", "on"), n64_rig_create(NULL, NULL)};
    for (int i = 0; i < 2; i++) {
        n64_rig_put(boards[i], PROGRAM, words, count);
        boards[i]->cpu.r.gpr[1] = WIDE(DATA);
        boards[i]->cpu.r.gpr[2] = WIDE(0xA0000000 + N64_VI_BASE);
        boards[i]->cpu.r.gpr[3] = 20;
    }
    run_both(boards[0], boards[1], 30001, LOW_RAM);
    bool idle = boards[1]->cpu.lap.patience <= 128;
    run_both(boards[0], boards[1], 200003, LOW_RAM);
    for (int i = 0; i < 2; i++) machine_destroy(&boards[i]->machine);
    return idle;
}

static void only_laps_without_effect_are_skipped(void **state) {
    (void)state;
    assert_true(wait_alike(WORDS(SPIN)));
    /* For a line of the picture, and then counting. */
    assert_true(wait_alike(
        WORDS(I_TYPE(LW, 4, 2, 0x10), I_TYPE(BNE, 4, 3, -2), 0, I_TYPE(BEQ, 0, 0, -1), I_TYPE(ADDIU, 5, 5, 1))));
    /* A routine that counts a word up, and its caller down again. */
    assert_true(wait_alike(WORDS(JAL(PROGRAM + 16), I_TYPE(LW, 4, 1, 0), I_TYPE(BEQ, 0, 0, -3), I_TYPE(SW, 4, 1, 0),
                                 I_TYPE(ADDIU, 5, 4, 1), R_TYPE(8, 0, 31, 0, 0), I_TYPE(SW, 5, 1, 0))));
    /* The registers come round, but memory does not; and a wait for Count. */
    assert_false(wait_alike(WORDS(I_TYPE(LW, 4, 1, 0), I_TYPE(ADDIU, 4, 4, 1), I_TYPE(SW, 4, 1, 0),
                                  I_TYPE(ORI, 4, 0, 0), 0, 0, 0, 0, I_TYPE(BEQ, 0, 0, -9), 0)));
    assert_false(wait_alike(WORDS(MFC0(4, 9), I_TYPE(ANDI, 4, 4, 0x8000), I_TYPE(BEQ, 4, 0, -3), 0,
                                  I_TYPE(BEQ, 0, 0, -1), I_TYPE(ADDIU, 5, 5, 1))));
}

static void run_rom_alike(const char *file, int frames) {
    buffer_t rom = rig_read_rom(file);
    image_t media = {rom.bytes, rom.size};
    n64_t *plain = n64_rig_start(media, "interpreter", "on"), *cached = n64_rig_start(media, NULL, NULL);
    for (int i = 0; i < frames; i += 4) run_both(plain, cached, 4 * N64_CLOCK / 60, SIZE_MAX);
    machine_destroy(&plain->machine);
    machine_destroy(&cached->machine);
    buffer_free(&rom);
}

static void roms_run_alike(void **state) {
    char **files = *state;
    if (!*files) run_rom_alike("n64-demo.z64", 12);
    if (!*files) run_rom_alike("n64-threads.z64", 4);
    for (; *files; files++) run_rom_alike(*files, 400);
}

int main(int argc, char **argv) {
    (void)argc;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_run_alike),
        cmocka_unit_test(only_laps_without_effect_are_skipped),
        cmocka_unit_test_prestate(roms_run_alike, argv + 1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
