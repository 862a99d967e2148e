/* The cartridge, the PI, the AI, the PIF and what hangs on the Joybus, driven through their registers. */
#include "n64_rig.h"

#include "base/random.h"

enum {
    BUFFER = 0x3000,
    PI_STATUS = N64_PI_BASE + 0x10,
    SI_STATUS = N64_SI_BASE + 0x18,
    FLASH_COMMAND = N64_SAVE_CHIP + 0x10000
};
#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

static uint64_t pi_transfer(n64_t *board, bool to_rdram, uint32_t rdram, uint32_t cartridge, uint32_t length) {
    uint64_t start = board->machine.cycle;
    n64_rig_write(board, PI_STATUS, 2);
    n64_rig_write(board, N64_PI_BASE, rdram);
    n64_rig_write(board, N64_PI_BASE + 4, cartridge);
    n64_rig_write(board, N64_PI_BASE + (to_rdram ? 12 : 8), length - 1);
    assert_false(board->mi.interrupts & N64_IRQ_PI);
    while (n64_rig_read(board, PI_STATUS) & 1) n64_rig_wait(board, 100);
    assert_true(board->mi.interrupts & N64_IRQ_PI);
    return board->machine.cycle - start;
}

static void cartridge_store(n64_t *board, uint32_t address, uint32_t value) {
    n64_rig_write(board, address, value);
    while (n64_rig_read(board, PI_STATUS) & 2) n64_rig_wait(board, 100);
    n64_rig_wait(board, 100);
}

/* Returns the frame's second length, which the reply follows after the command. */
static const uint8_t *joybus(n64_t *board, unsigned channel, unsigned reply_length, const uint8_t *command,
                             size_t length) {
    uint8_t *block = memset(board->rdram + BUFFER, 0, N64_PIF_RAM_SIZE), *frame = block + channel;
    frame[0] = (uint8_t)length;
    frame[1] = (uint8_t)reply_length;
    memcpy(frame + 2, command, length);
    frame[2 + length + reply_length] = 0xFE;
    block[N64_PIF_RAM_SIZE - 1] = 1;
    for (int reading = 0; reading < 2; reading++) {
        n64_rig_write(board, N64_SI_BASE, BUFFER);
        n64_rig_write(board, N64_SI_BASE + (reading ? 4 : 16), N64_PIF_RAM);
        while (!(n64_rig_read(board, SI_STATUS) & 0x1000)) n64_rig_wait(board, 1000);
        n64_rig_write(board, SI_STATUS, 0);
    }
    return frame + 1;
}

static uint32_t poll(n64_t *board, unsigned port) { return mips_word(joybus(board, port, 4, BYTES(1)) + 2); }

static void images_are_known_by_content(void **state) {
    (void)state;
    uint8_t rom[RIG_ROM_SIZE], swapped[RIG_ROM_SIZE];
    failure_t failure;
    n64_rig_image(rom);
    rom[0x3E] = 'P';
    for (int order = 1; order <= 3; order += 2) {
        for (int i = 0; i < RIG_ROM_SIZE; i++) swapped[i ^ order] = rom[i];
        assert_int_equal(n64_system.detect((image_t){swapped, sizeof swapped}), MATCH_CERTAIN);
        n64_t *board = n64_rig_start((image_t){swapped, sizeof swapped}, "expansionPak", "off");
        assert_memory_equal(board->cartridge.rom->bytes, rom, sizeof rom);
        assert_string_equal(board->machine.region, "pal");
        assert_int_equal(mips_word(board->rdram + 0x318), 4 << 20);
        n64_rig_write(board, 0x400000, 1);
        assert_int_equal(n64_rig_read(board, 0x400000), 0);
        machine_destroy(&board->machine);
    }
    assert_null(n64_system.create(&n64_system, &(machine_config_t){.media = {rom, 100}}, &failure));
    assert_string_equal(failure.code, "invalid_rom");
    assert_null(n64_system.create(&n64_system, &(machine_config_t){.media = {rom + 8, 5000}}, &failure));
    assert_string_equal(failure.code, "invalid_rom");
}

static void boot_code_gets_the_checksum_that_it_computed(void **state) {
    (void)state;
    n64_t *board = n64_rig_create(NULL, NULL);
    for (int ended = 0; ended < 2; ended++) {
        n64_rig_put(board, 0x200,
                    WORDS(I_TYPE(LUI, 1, 0, 0xB000), I_TYPE(ORI, 2, 0, 77), I_TYPE(LW, 3, 1, 0x10),
                          I_TYPE(BNE, 3, 2, 1), 0, SPIN));
        n64_rig_run(board, WORDS(JAL(0x200), 0));
        assert_int_equal(board->cpu.r.gpr[3], ended ? 0 : 77);
        n64_rig_write(board, N64_PIF_RAM + 60, 8);
    }
    machine_destroy(&board->machine);
}

static void the_pi_takes_its_time_and_has_its_faults(void **state) {
    (void)state;
    n64_t *board = n64_rig_create(NULL, NULL);
    uint64_t cycles = pi_transfer(board, true, BUFFER, N64_ROM + 0x2000, 0x2000);
    assert_memory_equal(board->rdram + BUFFER, board->cartridge.rom->bytes + 0x2000, 0x2000);
    assert_in_range((uint64_t)0x2000 * N64_CLOCK / cycles, 5000000, 5500000);
    pi_transfer(board, true, 0x6006, N64_ROM + 0x2010, 9);
    assert_memory_equal(board->rdram + 0x6006, "\x10\x11\x12\0", 4);
    /* Nothing answers; every other halfword is out of reach; a store is read back. */
    assert_int_equal(n64_rig_read(board, 0x1F001234), 0x12341234);
    assert_int_equal(n64_cpu_board.read(&board->cpu, N64_ROM + 0x2002, 2), 0x0405);
    n64_rig_write(board, N64_ROM, 0xCAFE);
    assert_int_equal(n64_rig_read(board, N64_ROM + 0x2000), 0xCAFE);
    assert_int_equal(n64_rig_read(board, N64_ROM + 0x2000), 0x00010203);
    machine_destroy(&board->machine);
}

static void the_ai_plays_two_buffers_and_interrupts_as_each_starts(void **state) {
    (void)state;
    enum { SAMPLES = 3200, RATE = 32000 };
    n64_t *board = n64_rig_create(NULL, NULL);
    for (int i = 0; i < SAMPLES; i++) n64_rig_put(board, 0x10000 + 4 * i, WORDS(i % 32 < 16 ? 0x20000000 : 0xE0000000));
    n64_rig_write(board, N64_AI_BASE + 16, N64_NTSC_VIDEO_CLOCK / RATE - 1);
    n64_rig_write(board, N64_AI_BASE + 8, 1);
    for (int i = 0; i < 2; i++) {
        n64_rig_write(board, N64_AI_BASE, 0x10000);
        n64_rig_write(board, N64_AI_BASE + 4, 4 * SAMPLES);
        assert_int_equal(board->mi.interrupts & N64_IRQ_AI, i ? 0 : N64_IRQ_AI);
        n64_rig_write(board, N64_AI_BASE + 12, 0);
    }
    assert_int_equal(n64_rig_read(board, N64_AI_BASE + 12) >> 30, 3);
    n64_rig_wait(board, N64_CLOCK / 20);
    assert_in_range(n64_rig_read(board, N64_AI_BASE + 4), 2 * SAMPLES - 16, 2 * SAMPLES + 16);
    assert_in_range(rig_listen(&board->machine, 6, 0).pitch_hz, 990, 1010);
    assert_true(board->mi.interrupts & N64_IRQ_AI);
    assert_int_equal(n64_rig_read(board, N64_AI_BASE + 12) >> 30, 1);
    machine_destroy(&board->machine);
}

static void hold(n64_t *board, unsigned port, port_input_t input) {
    board->machine.input[port] = input;
    n64_rig_wait(board, 100);
}

static void no_press_is_lost_between_polls(void **state) {
    (void)state;
    n64_t *board = n64_rig_create("controllers", "3");
    hold(board, 2, (port_input_t){BUTTON_A | BUTTON_CAMERA_RIGHT, .axes = {100, -50}});
    hold(board, 2, (port_input_t){0});
    assert_int_equal(poll(board, 2), 0x800150D8);
    assert_int_equal(poll(board, 2), 0);
    hold(board, 0, (port_input_t){.buttons = BUTTON_Z});
    assert_int_equal(poll(board, 0), 0x20000000);
    hold(board, 0, (port_input_t){0});
    hold(board, 0, (port_input_t){.buttons = BUTTON_Z});
    assert_int_equal(poll(board, 0), 0);
    assert_int_equal(poll(board, 0), 0x20000000);
    assert_int_equal(poll(board, 0), 0x20000000);
    assert_int_equal(*joybus(board, 3, 4, BYTES(1)), 0x84);
    machine_destroy(&board->machine);
}

static void the_controller_pak_is_formatted_and_keeps_blocks(void **state) {
    (void)state;
    n64_t *board = n64_rig_create(NULL, NULL);
    assert_memory_equal(joybus(board, 1, 3, BYTES(0)) + 2, "\x05\x00\x01", 3);
    const uint8_t *id = joybus(board, 1, 33, BYTES(2, 0, 0x35)) + 4;
    assert_int_equal((uint16_t)((mips_word(id + 28) >> 16) + mips_word(id + 28)), 0xFFF2);
    uint8_t write[35] = {3, 0x05, 0x00};
    memset(write + 3, 0x80, 32);
    assert_int_equal(joybus(board, 1, 1, write, sizeof write)[36], 0xB8); /* as for the Rumble Pak's well-known probe */
    assert_memory_equal(joybus(board, 1, 33, BYTES(2, 0x05, 0x00)) + 4, write + 3, 32);
    assert_int_equal(joybus(board, 0, 33, BYTES(2, 0x05, 0x00))[4], 0);
    machine_destroy(&board->machine);
}

static void the_eeprom_has_the_size_that_the_header_gives(void **state) {
    (void)state;
    static const struct {
        char code[6];
        uint8_t id, block_64;
    } cases[] = {{"NXXE", 0x80, 0xFF}, {"NEDE\x10", 0x80, 1}, {"NEDE\x20", 0xC0, 0xFF}, {"NEDE\x30", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t rom[RIG_ROM_SIZE];
        n64_rig_image(rom);
        memcpy(rom + 0x3B, cases[i].code, 5);
        n64_t *board = n64_rig_start((image_t){rom, sizeof rom}, NULL, NULL);
        assert_int_equal(joybus(board, 4, 3, BYTES(0))[3], cases[i].id);
        joybus(board, 4, 1, BYTES(5, 0, 1, 2, 3, 4, 5, 6, 7, 8));
        assert_int_equal(joybus(board, 4, 8, BYTES(4, 0))[10], cases[i].id ? 8 : 0);
        assert_int_equal(joybus(board, 4, 8, BYTES(4, 64))[3], cases[i].block_64);
        machine_destroy(&board->machine);
    }
}

static void sram_and_flash_are_told_apart_by_use(void **state) {
    (void)state;
    n64_t *board = n64_rig_create(NULL, NULL);
    n64_rig_put(board, BUFFER, WORDS(0x12345678));
    pi_transfer(board, false, BUFFER, N64_SAVE_CHIP + 0x100, 8);
    pi_transfer(board, true, BUFFER + 8, N64_SAVE_CHIP + 0x100, 8);
    assert_int_equal(mips_word(board->rdram + BUFFER + 8), 0x12345678);
    assert_int_equal(rig_peek(&board->machine, "sram", 0x103), 0x78);
    machine_destroy(&board->machine);

    board = n64_rig_create(NULL, NULL);
    cartridge_store(board, FLASH_COMMAND, 0xE1000000);
    pi_transfer(board, true, BUFFER, N64_SAVE_CHIP, 8);
    assert_int_equal(mips_word(board->rdram + BUFFER), 0x11118001);
    cartridge_store(board, FLASH_COMMAND, 0xB4000000);
    pi_transfer(board, false, BUFFER, N64_SAVE_CHIP, 128);
    cartridge_store(board, FLASH_COMMAND, 0xA5000000 | 600);
    assert_int_equal(n64_rig_read(board, N64_SAVE_CHIP) & 0xFF, 4);
    cartridge_store(board, FLASH_COMMAND, 0xF0000000);
    pi_transfer(board, true, BUFFER + 128, N64_SAVE_CHIP + 600 * 128, 128);
    assert_memory_equal(board->rdram + BUFFER + 128, board->rdram + BUFFER, 128);
    cartridge_store(board, FLASH_COMMAND, 0x4B000000 | 513);
    cartridge_store(board, FLASH_COMMAND, 0x78000000);
    assert_int_equal(n64_rig_read(board, N64_SAVE_CHIP) & 0xFF, 8);
    assert_int_equal(rig_peek(&board->machine, "flash", 600 * 128), 0xFF);
    machine_destroy(&board->machine);
}

static void random_accesses_do_no_harm(void **state) {
    (void)state;
    static const uint32_t bases[] = {N64_MI_BASE, N64_AI_BASE,   N64_PI_BASE,   N64_RI_BASE,   N64_SI_BASE,
                                     N64_PIF_RAM, N64_SAVE_CHIP, FLASH_COMMAND, N64_IS_VIEWER, 0x7FFFFFC0};
    n64_t *board = n64_rig_create(NULL, NULL);
    uint64_t seed = 5;
    machine_set_output(&board->machine, false, true);
    for (int i = 0; i < 20000; i++) {
        uint32_t address = bases[random_below(&seed, COUNT_OF(bases))] + 4 * random_below(&seed, 16);
        uint32_t value = (uint32_t)random_next(&seed) >> random_below(&seed, 32);
        bool is_length = address == N64_PI_BASE + 8 || address == N64_PI_BASE + 12 || address == N64_IS_VIEWER + 0x14;
        n64_rig_write(board, address, is_length ? value % 0x1000 : value);
        n64_rig_read(board, address);
        n64_rig_wait(board, 1 + random_below(&seed, 500));
    }
    machine_catch_up(&board->machine);
    assert_true(machine_state_changed(&board->machine));
    machine_destroy(&board->machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_are_known_by_content),
        cmocka_unit_test(boot_code_gets_the_checksum_that_it_computed),
        cmocka_unit_test(the_pi_takes_its_time_and_has_its_faults),
        cmocka_unit_test(the_ai_plays_two_buffers_and_interrupts_as_each_starts),
        cmocka_unit_test(no_press_is_lost_between_polls),
        cmocka_unit_test(the_controller_pak_is_formatted_and_keeps_blocks),
        cmocka_unit_test(the_eeprom_has_the_size_that_the_header_gives),
        cmocka_unit_test(sram_and_flash_are_told_apart_by_use),
        cmocka_unit_test(random_accesses_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
