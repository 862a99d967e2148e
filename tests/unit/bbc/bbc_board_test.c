/* The board, under small programs that take the place of the MOS. */
#include "support/rig.h"

#include "base/random.h"
#include "systems/bbc/bbc.h"
#include "systems/bbc/board.h"

#include <string.h>

#define CODE(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define WORD(address) (address) % 256, (address) / 256
#define LDA(address) 0xAD, WORD(address)
#define STA(address) 0x8D, WORD(address)
#define SET(address, value) 0xA9, value, STA(address)
#define JMP(address) 0x4C, WORD(address)

enum { NOP = 0xEA, CLI = 0x58, SED = 0xF8, HANDLER = 0xE000, WHITE = 0xFFFFFF, LEFT = 64, TOP = 32 };

/* The code is at $C000, with NOPs after it. */
static machine_t *start(const system_t *system, const uint8_t *code, size_t size) {
    uint8_t rom[BBC_ROM_SIZE];
    memset(rom, NOP, sizeof rom);
    memcpy(rom, code, size);
    memcpy(rom + 0x3FFA, CODE(WORD(HANDLER), WORD(0xC000), WORD(HANDLER)));
    return rig_create(system, &(machine_config_t){.media = {rom, sizeof rom}});
}

static uint64_t step(machine_t *machine, int count) {
    uint64_t before = machine->cycle;
    while (count--) machine_run(machine, machine->cycle + 1);
    return machine->cycle - before;
}

static void slow_devices_stretch_the_clock_by_its_phase(void **state) {
    (void)state;
    machine_t *machine = start(&bbc_b_system, CODE(LDA(0xFE60), 0xA5, 0, LDA(0xFC00), LDA(0xFE30), 0xEE, WORD(0xFE60)));
    static const uint64_t cycles[] = {6, 3, 5, 4, 10};
    for (size_t i = 0; i < COUNT_OF(cycles); i++) assert_int_equal(step(machine, 1), cycles[i]);
    machine_destroy(machine);
}

static void a_masters_decimal_cycle_is_not_stretched(void **state) {
    (void)state;
    machine_t *machine = start(&bbc_master_system, CODE(SED, 0x6D, WORD(0xFC00)));
    assert_int_equal(step(machine, 2), 2 + 6 + 1);
    machine_destroy(machine);
}

/* DEC's first write restarts the timer, a microsecond after it has fired. */
static void an_interrupt_that_is_cleared_in_the_cycle_of_the_poll_is_still_taken(void **state) {
    (void)state;
    machine_t *machine = start(
        &bbc_b_system, CODE(SET(0xFE6E, 0xC0), SET(0xFE64, 4), CLI, SET(0xFE65, 0), NOP, NOP, NOP, 0xCE, WORD(0xFE65)));
    step(machine, 12);
    assert_int_equal(processor_pc(&machine->processors[0]), HANDLER);
    assert_int_equal(rig_peek(machine, "cpu", 0xFE6D), 0);
    machine_destroy(machine);
}

static void only_code_in_the_vdu_drivers_place_follows_their_shadow_bit(void **state) {
    (void)state;
    machine_t *machine = start(&bbc_master_system, CODE(SET(0xFE34, ACCCON_VDU_SHADOW), SET(0x3000, 1), JMP(0x0400)));
    static const uint8_t elsewhere[] = {SET(0x3000, 2),
                                        SET(0xFE30, ROMSEL_PRIVATE_RAM | 5),
                                        SET(0x8000, 3),
                                        SET(0x9000, 4),
                                        SET(0xFE34, ACCCON_FILING_RAM),
                                        SET(0xC000, 5),
                                        0x80,
                                        0xFE};
    for (uint32_t i = 0; i < sizeof elsewhere; i++) rig_write(machine, "cpu", 0x400 + i, elsewhere[i]);
    rig_run_frames(machine, 1);
    assert_int_equal(rig_peek(machine, "shadowRam", 0x3000), 1);
    assert_int_equal(rig_peek(machine, "ram", 0x3000), 2);
    assert_int_equal(rig_peek(machine, "shadowRam", 0), 3);
    assert_int_equal(rig_peek(machine, "sidewaysRam", BBC_ROM_SIZE + 0x1000), 4);
    assert_int_equal(rig_peek(machine, "shadowRam", 0x1000), 5);
    machine_destroy(machine);
}

static machine_t *start_mode_4(void) {
    static const uint8_t registers[] = {63, 40, 49, 0x24, 38, 0, 32, 35, 0, 7, 0x20, 0, 0x0B, 0};
    machine_t *machine = start(&bbc_b_system, CODE(0x02));
    for (uint32_t i = 0; i < sizeof registers; i++) {
        rig_write(machine, "cpu", 0xFE00, i);
        rig_write(machine, "cpu", 0xFE01, registers[i]);
    }
    rig_write(machine, "cpu", 0xFE20, 0x88);
    for (unsigned entry = 0; entry < 8; entry++) rig_write(machine, "cpu", 0xFE21, entry << 4 | 7);
    rig_run_frames(machine, 1);
    return machine;
}

static void the_palette_changes_where_the_beam_is(void **state) {
    (void)state;
    machine_t *machine = start_mode_4();
    machine_run(machine, bbc_of(machine)->video.top_cycle + 100 * BBC_LINE_CYCLES + 40);
    rig_write(machine, "cpu", 0xFE21, 6);
    rig_run_frames(machine, 1);
    assert_int_equal(rig_pixel(machine, LEFT + 319, TOP + 200), 0);
    assert_int_equal(rig_pixel(machine, LEFT + 320, TOP + 200), 0xFF0000);
    assert_int_equal(rig_pixel(machine, LEFT, TOP + 202), 0xFF0000);
    assert_int_equal(rig_pixel(machine, LEFT - 1, TOP + 202), 0);
    machine_destroy(machine);
}

static void a_scrolled_screen_wraps_by_the_size_in_the_latch(void **state) {
    (void)state;
    machine_t *machine = start_mode_4();
    static const uint16_t writes[][2] = {{0xFE42, 0x0F}, {0xFE40, 12},   {0xFE40, 13},   {0xFE00, 12},  {0xFE01, 0x0F},
                                         {0xFE00, 13},   {0xFE01, 0xFF}, {0x7FF8, 0x80}, {0x5801, 0x80}};
    for (size_t i = 0; i < COUNT_OF(writes); i++) rig_write(machine, "cpu", writes[i][0], writes[i][1]);
    rig_run_frames(machine, 1);
    assert_int_equal(rig_pixel(machine, LEFT, TOP), WHITE);
    assert_int_equal(rig_pixel(machine, LEFT + 16, TOP), 0);
    assert_int_equal(rig_pixel(machine, LEFT + 16, TOP + 2), WHITE);
    machine_destroy(machine);
}

static void frames_go_on_without_vertical_sync(void **state) {
    (void)state;
    machine_t *machine = start_mode_4();
    rig_write(machine, "cpu", 0xFE00, CRTC_V_SYNC);
    rig_write(machine, "cpu", 0xFE01, 100);
    rig_run_frames(machine, 1);
    uint64_t cycle = machine->cycle;
    rig_run_frames(machine, 3);
    assert_int_equal(machine->cycle - cycle, 3 * BBC_FRAME_CYCLES);
    machine_destroy(machine);
}

static void break_holds_the_cpu_and_spares_the_system_via(void **state) {
    (void)state;
    machine_t *machine = start(&bbc_b_system, CODE(SET(0xFE4E, 0x88), STA(0xFE6E), 0x02));
    rig_run_frames(machine, 1);
    key_set_add(&machine->input[0].keys, BBC_KEY_BREAK);
    rig_run_frames(machine, 2);
    assert_int_equal(processor_pc(&machine->processors[0]), 0xC000);
    assert_int_equal(rig_peek(machine, "cpu", 0xFE4E), 0x88);
    assert_int_equal(rig_peek(machine, "cpu", 0xFE6E), 0x80);
    machine->input[0].keys = (key_set_t){0};
    rig_run_frames(machine, 1);
    assert_int_equal(rig_peek(machine, "cpu", 0xFE6E), 0x88);
    machine_destroy(machine);
}

/* Noise as a program, and as writes to every device. One machine sprints and draws; the other does neither. */
static void noise_runs_alike_with_and_without_sprints(void **state) {
    (void)state;
    static const system_t *const systems[] = {&bbc_b_system, &bbc_master_system, &bbc_compact_system};
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round;
        const m6502_opcode_t *opcodes = round % 3 ? m65c12_opcodes : m6502_opcodes;
        uint8_t noise[BBC_ROM_SIZE];
        for (size_t i = 0; i < sizeof noise; i++) do
                noise[i] = random_below(&seed, 16) ? random_next(&seed) : 0xFE;
            while (!strcmp(opcodes[noise[i]].mnemonic, "JAM"));
        machine_t *pair[] = {start(systems[round % 3], noise, sizeof noise),
                             start(systems[round % 3], noise, sizeof noise)};
        pair[1]->processors[0].forced_flags = FLAG_WATCH_EXECUTE;
        machine_set_output(pair[1], false, false);
        for (int burst = 0; burst < 1500; burst++) {
            uint64_t choice = random_next(&seed), until = pair[0]->cycle + choice % 300;
            machine_set_output(pair[0], burst % 4 == 0, false);
            for (int i = 0; i < 2; i++) {
                rig_write(pair[i], "cpu", 0xFE00 + (uint8_t)(choice >> 16), choice >> 24);
                bbc_of(pair[i])->cpu.pc = 0xC000 + (choice >> 32) % 0x3C00;
                bbc_of(pair[i])->cpu.jammed = false;
                while (pair[i]->cycle < until) machine_run(pair[i], until);
            }
            assert_int_equal(pair[0]->cycle, pair[1]->cycle);
        }
        assert_int_equal(machine_hash(pair[0]), machine_hash(pair[1]));
        assert_int_equal(pair[0]->processors[0].instructions, pair[1]->processors[0].instructions);
        const processor_t *first = pair[0]->processors, *second = pair[1]->processors;
        assert_int_equal(first->instruction_address, second->instruction_address);
        assert_int_equal(first->call_depth, second->call_depth);
        assert_memory_equal(first->calls, second->calls, sizeof first->calls);
        assert_true(machine_state_changed(pair[0]));
        for (int i = 0; i < 2; i++) machine_destroy(pair[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_devices_stretch_the_clock_by_its_phase),
        cmocka_unit_test(a_masters_decimal_cycle_is_not_stretched),
        cmocka_unit_test(an_interrupt_that_is_cleared_in_the_cycle_of_the_poll_is_still_taken),
        cmocka_unit_test(only_code_in_the_vdu_drivers_place_follows_their_shadow_bit),
        cmocka_unit_test(the_palette_changes_where_the_beam_is),
        cmocka_unit_test(a_scrolled_screen_wraps_by_the_size_in_the_latch),
        cmocka_unit_test(frames_go_on_without_vertical_sync),
        cmocka_unit_test(break_holds_the_cpu_and_spares_the_system_via),
        cmocka_unit_test(noise_runs_alike_with_and_without_sprints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
