/* The figures are those of the comp.sys.sinclair FAQ. */
#include "spectrum_rig.h"

#include "base/random.h"

#include <string.h>

#define NOP "\x00"
#define IN_A_C "\xED\x78"
#define OUT_C_A "\xED\x79"
#define INC_BC "\x03"
#define LD_HL_A "\x77"

static const system_t *const models[] = {&spectrum_16k_system,   &spectrum_48k_system,    &spectrum_128k_system,
                                         &spectrum_plus2_system, &spectrum_plus2a_system, &spectrum_plus3_system};

static void out(spectrum_t *board, uint16_t port, uint8_t value) { rig_write(&board->machine, "port", port, value); }

static void each_model_has_its_frame_interrupt_and_delays(void **state) {
    static const struct {
        uint32_t line, frame, interrupt, first_delay;
        uint8_t delays[8];
    } expected[] = {{224, 69888, 32, 14335, {6, 5, 4, 3, 2, 1, 0, 0}},
                    {228, 70908, 36, 14361, {6, 5, 4, 3, 2, 1, 0, 0}},
                    {228, 70908, 32, 14361, {1, 0, 7, 6, 5, 4, 3, 2}}};
    (void)state;
    for (size_t model = 0; model < COUNT_OF(models); model++) {
        spectrum_t *board = blank_spectrum(models[model]);
        uint32_t first = expected[model / 2].first_delay, line = expected[model / 2].line;
        poke_bytes(board, 0, "\x76", 1);
        rig_run_frames(&board->machine, 2);
        assert_int_equal(board->machine.cycle, 2 * expected[model / 2].frame);
        board->z80.halted = false;
        for (uint32_t i = 0; i < 8; i++) {
            assert_int_equal(TIME(board, 0x6000, NOP, first + i), 4 + expected[model / 2].delays[i]);
            assert_int_equal(board->ula.contention, expected[model / 2].delays[i]);
            assert_int_equal(TIME(board, 0x6000, NOP, first + 191 * line + 120 + i), 4 + expected[model / 2].delays[i]);
        }
        const uint32_t free_times[] = {first - 1, first + 130, first + 192 * line};
        for (size_t i = 0; i < COUNT_OF(free_times); i++) assert_int_equal(TIME(board, 0x6000, NOP, free_times[i]), 4);
        assert_int_equal(TIME(board, 0x1000, NOP, first), 4);

        board->z80.iff1 = true;
        board->z80.im = 1;
        assert_int_equal(TIME(board, 0x1000, NOP, expected[model / 2].interrupt), 4);
        assert_int_equal(TIME(board, 0x1000, NOP, expected[model / 2].interrupt - 1), 13);
        machine_destroy(&board->machine);
    }
}

static void the_contended_banks_differ_by_model(void **state) {
    (void)state;
    spectrum_t *grey = blank_spectrum(&spectrum_plus2_system), *black = blank_spectrum(&spectrum_plus2a_system);
    for (unsigned bank = 0; bank < 8; bank++) {
        out(grey, 0x7FFD, bank);
        out(black, 0x7FFD, bank);
        assert_int_equal(TIME(grey, 0xC000, NOP, 14363), bank % 2 ? 8 : 4);
        assert_int_equal(TIME(black, 0xC000, NOP, 14363), bank >= 4 ? 11 : 4);
    }
    /* Only the ULA holds internal cycles, here with IR on the bus, and ports. */
    grey->z80.i = black->z80.i = 0x40;
    grey->z80.bc = black->z80.bc = 0x40FE;
    assert_int_equal(TIME(grey, 0x8000, INC_BC, 14357), 12);
    assert_int_equal(TIME(black, 0x8000, INC_BC, 14357), 6);
    assert_int_equal(TIME(black, 0x8000, IN_A_C, 14357), 12);
    machine_destroy(&grey->machine);
    machine_destroy(&black->machine);
}

static void ports_are_contended_in_four_patterns(void **state) {
    static const unsigned lost[][2] = {{0x80FF, 0}, {0x80FE, 5}, {0x40FE, 6}, {0x40FF, 12}};
    (void)state;
    spectrum_t *board = blank_spectrum(&spectrum_48k_system);
    for (size_t i = 0; i < COUNT_OF(lost); i++) {
        board->z80.bc = lost[i][0];
        assert_int_equal(TIME(board, 0x8000, IN_A_C, 14335 - 8), 12 + lost[i][1]);
        assert_int_equal(TIME(board, 0x8000, OUT_C_A, 14335 - 8), 12 + lost[i][1]);
    }
    machine_destroy(&board->machine);
}

static void an_unused_port_gives_what_the_ula_fetches(void **state) {
    static const uint8_t expected[] = {0xFF, 1, 11, 2, 12, 0xFF, 0xFF, 0xFF, 0xFF, 3};
    (void)state;
    for (size_t model = 1; model < COUNT_OF(models); model += 2) {
        spectrum_t *board = blank_spectrum(models[model]);
        poke_bytes(board, 0x4000, "\1\2\3", 3);
        poke_bytes(board, 0x5800, "\13\14", 2);
        board->z80.bc = 0x00FF;
        for (size_t i = 0; i < sizeof expected; i++) {
            TIME(board, 0x8000, IN_A_C, (model == 1 ? 14337 : 14363) + i - 11);
            assert_int_equal(board->z80.a, spectrum_has_gate_array(board) ? 0xFF : expected[i]);
        }
        machine_destroy(&board->machine);
    }
}

static void paging_follows_both_ports_until_it_is_locked(void **state) {
    (void)state;
    spectrum_t *board = blank_spectrum(&spectrum_plus3_system);
    machine_t *machine = &board->machine;
    for (unsigned bank = 0; bank < 8; bank++) board->ram->bytes[bank * SPECTRUM_BANK] = 10 + bank;
    out(board, 0x7FFD, 3 | PAGING_SHADOW_SCREEN);
    assert_int_equal(rig_peek(machine, "cpu", 0xC000), 13);
    assert_int_equal(rig_peek(machine, "screen", 0), 17);
    assert_int_equal(rig_peek(machine, "bank6", 0), 16);
    out(board, 0x1FFD, 7);
    for (unsigned i = 0; i < 4; i++) assert_int_equal(rig_peek(machine, "cpu", i * SPECTRUM_BANK), "\16\21\20\15"[i]);
    out(board, 0x1FFD, 0);
    out(board, 0x7FFD, 1 | PAGING_LOCKED);
    out(board, 0x7FFD, 4);
    out(board, 0x1FFD, 1);
    assert_int_equal(rig_peek(machine, "cpu", 0xC000), 11);
    machine_reset(machine);
    assert_int_equal(rig_peek(machine, "cpu", 0xC000), 10);
    machine_destroy(machine);

    /* The 128K's latch takes the floating bus when its port is read. */
    board = blank_spectrum(&spectrum_128k_system);
    rig_read(&board->machine, "port", 0x7FFD);
    assert_int_equal(board->paging, 0xFF);
    machine_destroy(&board->machine);

    board = blank_spectrum(&spectrum_16k_system);
    board->z80.hl = 0x8000;
    board->z80.a = 0;
    TIME(board, 0x6000, LD_HL_A, 100);
    assert_int_equal(rig_peek(&board->machine, "cpu", 0x8000), 0xFF);
    machine_destroy(&board->machine);
}

static void the_border_and_attributes_change_under_the_beam(void **state) {
    enum { LEFT = 32, TOP = 24, RED = 0xD70000, BLUE = 0x0000D7, BRIGHT_GREEN = 0x00FF00 };
    (void)state;
    spectrum_t *board = blank_spectrum(&spectrum_48k_system);
    machine_t *machine = &board->machine;
    poke_bytes(board, 0x5800, "\x08\x08\x08", 3);
    board->z80.bc = 0x00FE;
    board->z80.a = 2;
    TIME(board, 0x8000, OUT_C_A, 14339 - 224 - 12);
    board->z80.a = ATTRIBUTE_BRIGHT | 4 << 3;
    for (unsigned column = 1; column < 3; column++) {
        /* Each write comes just after the first two cells of a line were fetched. */
        board->z80.hl = 0x5800 + column;
        TIME(board, 0x8000, LD_HL_A, 14337 + column * 3 * 224);
    }
    skip_to(board, board->timing.frame - 1);
    rig_run_frames(machine, 1);
    assert_int_equal(rig_pixel(machine, LEFT - 1, TOP - 1), 0);
    assert_int_equal(rig_pixel(machine, LEFT, TOP - 1), RED);
    assert_int_equal(rig_pixel(machine, LEFT + 8, TOP + 3), BLUE);
    assert_int_equal(rig_pixel(machine, LEFT + 8, TOP + 4), BRIGHT_GREEN);
    assert_int_equal(rig_pixel(machine, LEFT + 16, TOP + 5), BLUE);
    assert_int_equal(rig_pixel(machine, LEFT + 16, TOP + 6), BRIGHT_GREEN);
    machine_destroy(machine);
}

static void keys_the_joystick_and_the_ay_answer_on_their_ports(void **state) {
    (void)state;
    spectrum_t *board = blank_spectrum(&spectrum_48k_system);
    machine_t *machine = &board->machine;
    machine->input[0] = (port_input_t){.buttons = BUTTON_UP | BUTTON_A, .keys = KEY_PAIR(1, 38)};
    assert_int_equal(rig_read(machine, "port", 0xFEFE), 0xBD);
    assert_int_equal(rig_read(machine, "port", 0x7EFE), 0xB5);
    assert_int_equal(rig_read(machine, "port", 0x001F), 0x18);
    out(board, 0xFE, ULA_MIC);
    assert_int_equal(rig_read(machine, "port", 0xFFFE), 0xBF);
    machine->options[OPTION_ISSUE] = machine->options[OPTION_KEMPSTON] = 1;
    assert_int_equal(rig_read(machine, "port", 0xFFFE), 0xFF);
    assert_int_equal(rig_read(machine, "port", 0x001F), 0xFF);
    for (int fitted = 0; fitted < 2; fitted++) {
        machine->options[OPTION_AY] = fitted;
        out(board, 0xFFFD, 1);
        out(board, 0xBFFD, 0x77);
        assert_int_equal(rig_read(machine, "port", 0xFFFD), fitted ? 0x07 : 0xFF);
    }
    machine_destroy(machine);
}

static void random_programs_and_states_do_no_harm(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t round = 0; round < 4 * COUNT_OF(models); round++) {
        uint8_t rom[SPECTRUM_BANK];
        for (size_t i = 0; i < sizeof rom; i++) rom[i] = (uint8_t)random_next(&seed);
        machine_config_t config = {.media = {rom, sizeof rom}, .extension = "rom", .seed = seed};
        machine_t *machine = rig_create(models[round % COUNT_OF(models)], &config);
        static screen_text_t screen;
        machine_set_output(machine, true, round & 1);
        for (int i = 0; i < 200; i++) rig_write(machine, "port", random_below(&seed, 0x10000), random_next(&seed));
        for (size_t i = 0; i < machine->state.count; i++) {
            const state_entry_t *entry = &machine->state.items[i];
            if (entry->maximum || entry->buffer || entry->size > 8 || !strncmp(entry->name, "machine", 7)) continue;
            uint64_t before, noise = random_next(&seed);
            memcpy(&before, entry->bytes, entry->size);
            memcpy(entry->bytes, &noise, entry->size);
            if (!machine_state_changed(machine)) memcpy(entry->bytes, &before, entry->size);
        }
        assert_true(machine_state_changed(machine));
        rig_run_frames(machine, 3);
        machine->system->screen_text->read(machine, 0, &screen);
        assert_int_equal(machine->frame, 3);
        machine_destroy(machine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_model_has_its_frame_interrupt_and_delays),
        cmocka_unit_test(the_contended_banks_differ_by_model),
        cmocka_unit_test(ports_are_contended_in_four_patterns),
        cmocka_unit_test(an_unused_port_gives_what_the_ula_fetches),
        cmocka_unit_test(paging_follows_both_ports_until_it_is_locked),
        cmocka_unit_test(the_border_and_attributes_change_under_the_beam),
        cmocka_unit_test(keys_the_joystick_and_the_ay_answer_on_their_ports),
        cmocka_unit_test(random_programs_and_states_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
