/* The RSP on its board: registers, DMA, interrupts and turns. */
#include "n64_rig.h"

#include "support/rsp_rig.h"

enum {
    MEM_ADDR = N64_SP_REGISTERS,
    DRAM_ADDR = MEM_ADDR + 4,
    RD_LEN = MEM_ADDR + 8,
    WR_LEN = MEM_ADDR + 12,
    STATUS = MEM_ADDR + 16,
    DMA_BUSY = MEM_ADDR + 24,
    SEMAPHORE = MEM_ADDR + 28,
};
enum { GO = 1, HALT = 2, CLEAR_BROKE = 4, SINGLE_STEP = 0x40, INTERRUPT_ON_BREAK = 0x100, SET_SIGNAL_0 = 0x400 };

static int create(void **state) {
    *state = n64_rig_create(NULL, NULL);
    return 0;
}

static int destroy(void **state) {
    machine_destroy(*state);
    return 0;
}

static void start(n64_t *board, uint32_t status, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) n64_rig_write(board, N64_SP_MEMORY + MIPS_RSP_IMEM + 4 * i, words[i]);
    n64_rig_write(board, N64_SP_PC, 0);
    n64_rig_write(board, STATUS, GO | CLEAR_BROKE | status);
}

static void dma_skips_between_rows_and_wraps_in_its_memory(void **state) {
    n64_t *board = *state;
    memcpy(n64_rig_ram(board, DATA), "first...skipped.second..", 24);
    n64_rig_write(board, MEM_ADDR, 0xFFF);
    n64_rig_write(board, DRAM_ADDR, DATA + 3);
    n64_rig_write(board, RD_LEN, 8 << 20 | 1 << 12 | 2);
    assert_memory_equal(board->dmem->bytes + 0xFF8, "first...", 8);
    assert_memory_equal(board->dmem->bytes, "second..", 8);
    assert_int_equal(board->imem->bytes[0], 0);
    assert_int_equal(n64_sp_peek(board, DMA_BUSY), 1);
    n64_rig_wait(board, 100);
    assert_int_equal(n64_rig_read(board, DMA_BUSY), 0);
    assert_int_equal(n64_rig_read(board, MEM_ADDR), 8);
    assert_int_equal(n64_rig_read(board, DRAM_ADDR), 0x2018);
    assert_int_equal(n64_rig_read(board, WR_LEN), 8 << 20 | 0xFF8);

    n64_rig_write(board, DRAM_ADDR, 0x7FFFF8);
    n64_rig_write(board, WR_LEN, 15);
    assert_memory_equal(board->rdram + 0x7FFFF8, "first...", 8);
}

static void status_bits_come_in_pairs_and_the_semaphore_is_taken_by_reading(void **state) {
    n64_t *board = *state;
    n64_rig_write(board, STATUS, GO | HALT | SET_SIGNAL_0 << 14);
    assert_int_equal(n64_rig_read(board, STATUS), 0x4001);
    assert_int_equal(n64_sp_peek(board, SEMAPHORE), 0);
    assert_int_equal(n64_rig_read(board, SEMAPHORE), 0);
    assert_int_equal(n64_rig_read(board, SEMAPHORE), 1);
    n64_rig_write(board, SEMAPHORE, 1);
    assert_int_equal(n64_rig_read(board, SEMAPHORE), 0);
}

static void microcode_waits_for_a_signal_and_breaks_with_an_interrupt(void **state) {
    n64_t *board = *state;
    start(board, INTERRUPT_ON_BREAK,
          WORDS(MFC0(1, RSP_COP0_STATUS), I_TYPE(ANDI, 1, 1, 0x80), I_TYPE(BEQ, 0, 1, -3), 0, RSP_BREAK));
    n64_rig_wait(board, 3000000);
    assert_int_equal(n64_rig_read(board, STATUS), 0x40);
    assert_in_range(board->sp.rsp.processor->instructions, 2000000, 2005000);
    n64_rig_write(board, STATUS, SET_SIGNAL_0);
    n64_rig_wait(board, 15000);
    assert_int_equal(n64_rig_read(board, STATUS), 0xC3);
    assert_int_equal(n64_rig_read(board, N64_SP_PC), 20);
    assert_true(board->mi.interrupts & N64_IRQ_SP);
}

static void microcode_loads_its_own_overlay(void **state) {
    n64_t *board = *state;
    n64_rig_put(board, DATA, WORDS(I_TYPE(ORI, 2, 0, 77), RSP_BREAK));
    start(board, 0,
          WORDS(I_TYPE(ORI, 1, 0, 0x1018), MTC0(1, 0), I_TYPE(ORI, 1, 0, DATA), MTC0(1, 1), MTC0(0, 2), MFC0(1, 6),
                I_TYPE(ORI, 2, 0, 1), RSP_BREAK));
    n64_rig_wait(board, 1000);
    assert_int_equal(board->sp.rsp.gpr[1], 0);
    assert_int_equal(board->sp.rsp.gpr[2], 77);
}

static void single_step_halts_after_each_instruction(void **state) {
    n64_t *board = *state;
    start(board, SINGLE_STEP, WORDS(0, 0, 0));
    n64_rig_wait(board, 1000);
    n64_rig_write(board, STATUS, GO);
    n64_rig_wait(board, 1000);
    assert_int_equal(n64_rig_read(board, N64_SP_PC), 8);
    assert_int_equal(n64_rig_read(board, STATUS), 0x21);
}

static bool hold_often(void *holds, processor_t *cpu, uint32_t address, place_t place) {
    (void)address, (void)place;
    *(int *)holds += cpu->instructions % 7 == 0;
    return cpu->instructions % 7 == 0;
}

/* Both processors count in one word of DMEM, so the sum shows how they took turns. */
static void holding_the_rsp_leaves_the_race_as_it_was(void **state) {
    static const probe_listener_t listener = {.execute = hold_often};
    n64_t *boards[2] = {*state, n64_rig_create(NULL, NULL)};
    int holds = 0;
    boards[1]->machine.listener = &listener;
    boards[1]->machine.listener_context = &holds;
    boards[1]->sp.rsp.processor->forced_flags = FLAG_WATCH_EXECUTE;
    for (int i = 0; i < 2; i++) {
        start(boards[i], 0,
              WORDS(I_TYPE(LW, 1, 0, 0), I_TYPE(ADDIU, 1, 1, 1), I_TYPE(BEQ, 0, 0, -3), I_TYPE(SW, 1, 0, 0)));
        n64_rig_run(boards[i], WORDS(I_TYPE(LUI, 2, 0, 0xA400), I_TYPE(LW, 1, 2, 0), I_TYPE(ADDIU, 1, 1, 1000),
                                     I_TYPE(BEQ, 0, 0, -3), I_TYPE(SW, 1, 2, 0)));
        n64_rig_wait(boards[i], 50000);
    }
    assert_true(holds > 4000 && mips_word(boards[0]->dmem->bytes) > 100000);
    assert_int_equal(machine_hash(&boards[0]->machine), machine_hash(&boards[1]->machine));
    machine_destroy(&boards[1]->machine);
}

#define BOARD_TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        BOARD_TEST(dma_skips_between_rows_and_wraps_in_its_memory),
        BOARD_TEST(status_bits_come_in_pairs_and_the_semaphore_is_taken_by_reading),
        BOARD_TEST(microcode_waits_for_a_signal_and_breaks_with_an_interrupt),
        BOARD_TEST(microcode_loads_its_own_overlay),
        BOARD_TEST(single_step_halts_after_each_instruction),
        BOARD_TEST(holding_the_rsp_leaves_the_race_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
