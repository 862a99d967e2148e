/* The VI and the RDP's command interface, through their registers. */
#include "n64_rig.h"

#include "base/random.h"

enum { VI = 0x04400000, MI_INTERRUPT = 0x04300008, COMMANDS = 0x10000, BUFFER = 0x100000 };
enum { DP_START = N64_DPC_BASE, DP_END = DP_START + 4, DP_CURRENT = DP_START + 8, DP_STATUS = DP_START + 12 };
enum { IDLE = 0x80, DRAWING = 0xA8, FROZEN = 2, START_PENDING = 0x400, END_PENDING = 0x200 };
enum { SET_XBUS = 2, CLEAR_FREEZE = 4, SET_FREEZE = 8 };

/* Fills 320 by 240 pixels with a colour. */
#define CLEAR(color) \
    0x3F10013F, BUFFER, 0x2D000000, 0x005003C0, 0x2F300000, 0, 0x37000000, (color)*0x10001u, 0x364FC3BC, 0
#define SYNC_FULL 0x29000000, 0

static void set_vi(n64_t *board, n64_vi_register_t index, uint32_t value) {
    n64_rig_write(board, VI + index * 4, value);
}
static uint32_t half_line(n64_t *board) { return n64_rig_read(board, VI + VI_V_CURRENT * 4); }
static bool raised(n64_t *board, n64_irq_t line) { return n64_rig_read(board, MI_INTERRUPT) & line; }
static uint32_t word_at(const n64_t *board, uint32_t address) { return mips_word(n64_rig_ram(board, address)); }

static void show_320_by_240(n64_t *board, uint32_t control) {
    const uint32_t values[] = {control, BUFFER,     320,        2,          0,          0x03E52239, 525,
                               3093,    0x0C150C15, 0x006C02EC, 0x002501FF, 0x000E0204, 0x200,      0x400};
    for (size_t i = 0; i < COUNT_OF(values); i++) set_vi(board, i, values[i]);
}

static void send(n64_t *board, uint32_t address, const uint32_t *words, size_t count) {
    n64_rig_put(board, address, words, count);
    n64_rig_write(board, DP_START, address);
    n64_rig_write(board, DP_END, address + count * 4);
}

static uint64_t cycles_of_frames(n64_t *board, int frames) {
    rig_run_frames(&board->machine, 2);
    uint64_t start = board->machine.cycle;
    rig_run_frames(&board->machine, frames);
    return board->machine.cycle - start;
}

static void assert_picture_size(n64_t *board, int width, int height) {
    picture_t picture = {0};
    rig_run_frames(&board->machine, 1);
    n64_vi_picture(board, &picture);
    assert_int_equal(picture.width, width);
    assert_int_equal(picture.height, height);
    picture_free(&picture);
}

static uint32_t filtered_pixel(n64_t *board, uint32_t control, int x, int y) {
    picture_t picture = {0};
    set_vi(board, VI_CTRL, VI_TYPE_16_BIT | control);
    rig_run_frames(&board->machine, 1);
    n64_vi_filtered_picture(&board->machine, &picture);
    uint32_t pixel = picture.pixels[(y + 2) * picture.width + x];
    picture_free(&picture);
    return pixel;
}

static void put_pixel(n64_t *board, int x, int y, uint16_t word) {
    uint8_t *bytes = n64_rig_ram(board, BUFFER + (y * 320 + x) * 2);
    bytes[0] = word >> 8;
    bytes[1] = word;
}

static void frames_end_at_the_televisions_rate_with_the_vi_off(void **state) {
    n64_t *board = *state;
    set_vi(board, VI_V_INTR, 2);
    assert_in_range(cycles_of_frames(board, 1), N64_CLOCK / 59.83, N64_CLOCK / 59.82);
    assert_int_equal(half_line(board), 0);
    assert_false(raised(board, N64_IRQ_VI));
    n64_t *pal = n64_rig_create("region", "pal");
    assert_in_range(cycles_of_frames(pal, 1), N64_CLOCK / 49.93, N64_CLOCK / 49.92);
    machine_destroy(&pal->machine);
}

static void the_interrupt_comes_as_its_line_begins(void **state) {
    n64_t *board = *state;
    show_320_by_240(board, VI_TYPE_16_BIT);
    rig_run_frames(&board->machine, 1);
    assert_int_equal(half_line(board), 512);
    n64_rig_wait(board, 100000);
    set_vi(board, VI_V_INTR, 100);
    set_vi(board, VI_V_CURRENT, 0);
    while (half_line(board) < 100) {
        assert_false(raised(board, N64_IRQ_VI));
        n64_rig_wait(board, n64_vi_next_line(board) - board->machine.cycle);
    }
    assert_true(raised(board, N64_IRQ_VI));
}

static void interlaced_fields_alternate(void **state) {
    n64_t *board = *state;
    show_320_by_240(board, VI_TYPE_16_BIT | VI_CTRL_SERRATE);
    set_vi(board, VI_V_TOTAL, 524);
    assert_in_range(cycles_of_frames(board, 2), N64_CLOCK / 29.971, N64_CLOCK / 29.969);
    uint32_t first = half_line(board);
    rig_run_frames(&board->machine, 1);
    assert_int_equal(half_line(board), first ^ 1);
}

static void the_picture_has_the_buffers_size(void **state) {
    n64_t *board = *state;
    show_320_by_240(board, VI_TYPE_32_BIT | VI_CTRL_SERRATE);
    n64_rig_put(board, BUFFER + (239 * 320 + 319) * 4, WORDS(0x12345678));
    assert_picture_size(board, 320, 240);
    assert_int_equal(rig_pixel(&board->machine, 319, 239), 0x123456);
    set_vi(board, VI_X_SCALE, 0x400);
    set_vi(board, VI_WIDTH, 1280);
    assert_picture_size(board, 640, 480);
    set_vi(board, VI_WIDTH, 640);
    set_vi(board, VI_Y_SCALE, 0x800);
    assert_picture_size(board, 640, 480);
    set_vi(board, VI_H_VIDEO, 0);
    assert_picture_size(board, 320, 240);
    assert_int_equal(rig_pixel(&board->machine, 319, 239), 0);
}

static void the_picture_starts_where_the_rdp_drew_and_is_latched(void **state) {
    n64_t *board = *state;
    show_320_by_240(board, VI_TYPE_16_BIT);
    set_vi(board, VI_ORIGIN, BUFFER + 640);
    send(board, COMMANDS, WORDS(CLEAR(0x07C1)));
    put_pixel(board, 0, 0, 0xF801);
    rig_run_frames(&board->machine, 1);
    put_pixel(board, 0, 0, 0);
    assert_int_equal(rig_pixel(&board->machine, 0, 0), 0xFF0000);
    assert_int_equal(rig_pixel(&board->machine, 319, 239), 0x00FF00);
}

static void each_filter_does_its_part(void **state) {
    n64_t *board = *state;
    show_320_by_240(board, VI_TYPE_16_BIT);
    send(board, COMMANDS, WORDS(CLEAR(0x4001)));
    put_pixel(board, 10, 10, 0xC000); /* with one sample covered */
    put_pixel(board, 20, 10, 0x4801);
    assert_int_equal(filtered_pixel(board, VI_CTRL_REPLICATE, 21, 21), 0xC00000);
    assert_int_equal(filtered_pixel(board, VI_CTRL_NO_ANTIALIAS, 21, 21), 0x800000);
    assert_int_equal(filtered_pixel(board, 0, 20, 20), 0x500000);
    assert_int_equal(filtered_pixel(board, VI_CTRL_DIVOT, 20, 20), 0x400000);
    assert_int_equal(filtered_pixel(board, 0, 40, 20), 0x480000);
    assert_int_equal(filtered_pixel(board, VI_CTRL_DEDITHER, 40, 20), 0x400000);
    assert_int_equal(filtered_pixel(board, VI_CTRL_GAMMA, 100, 100), 0x800000);
}

static void sync_full_interrupts_when_drawing_would_end(void **state) {
    n64_t *board = *state;
    send(board, COMMANDS, WORDS(CLEAR(0x1234), SYNC_FULL));
    assert_int_equal(word_at(board, BUFFER + 320 * 240 * 2 - 4), 0x12341234);
    assert_int_equal(n64_rig_read(board, DP_CURRENT), COMMANDS + 48);
    n64_rig_wait(board, 320 * 240 / 4 * 3 / 2);
    assert_false(raised(board, N64_IRQ_DP));
    assert_int_equal(n64_rig_read(board, DP_STATUS), DRAWING);
    n64_rig_wait(board, 3000);
    assert_true(raised(board, N64_IRQ_DP));
    assert_int_equal(n64_rig_read(board, DP_STATUS), IDLE);
    n64_rig_write(board, DP_START, COMMANDS);
    n64_rig_write(board, DP_END, COMMANDS);
    assert_int_equal(n64_rig_read(board, DP_STATUS), DRAWING);
}

static void a_frozen_rdp_queues_two_transfers(void **state) {
    n64_t *board = *state;
    n64_rig_write(board, DP_STATUS, SET_FREEZE);
    send(board, COMMANDS, WORDS(CLEAR(0x1111)));
    send(board, COMMANDS + 0x100, WORDS(0x37000000, 0x22222222, 0x36004000, 0));
    n64_rig_write(board, DP_START, 0x888);
    assert_int_equal(n64_rig_read(board, DP_START), COMMANDS + 0x100);
    assert_int_equal(n64_rig_read(board, DP_STATUS), IDLE | FROZEN | START_PENDING | END_PENDING);
    assert_int_equal(word_at(board, BUFFER), 0);
    n64_rig_write(board, DP_STATUS, CLEAR_FREEZE);
    assert_int_equal(word_at(board, BUFFER), 0x22222222);
    assert_int_equal(word_at(board, BUFFER + 4), 0x11111111);
}

static void commands_come_from_dmem_and_in_pieces(void **state) {
    n64_t *board = *state;
    const uint32_t words[] = {CLEAR(0x4321), 0x24004000, 0, SYNC_FULL /* the rectangle's second word */};
    for (size_t i = 0; i < COUNT_OF(words); i++) n64_put_word(board->dmem->bytes + (0xFF0 + i * 4) % 0x1000, words[i]);
    n64_rig_write(board, DP_STATUS, SET_XBUS);
    n64_rig_write(board, DP_START, 0xFF0);
    for (uint32_t length = 8; length <= sizeof words; length += 8) n64_rig_write(board, DP_END, 0xFF0 + length);
    rig_run_frames(&board->machine, 1);
    assert_int_equal(word_at(board, BUFFER + 1000), 0x43214321);
    assert_int_equal(board->dp.commands_run, 6);
    assert_false(raised(board, N64_IRQ_DP));
}

static void a_long_list_is_spread_over_its_frames(void **state) {
    n64_t *board = *state;
    send(board, COMMANDS, WORDS(CLEAR(1)));
    for (uint32_t i = 0; i < 10000; i++) n64_rig_put(board, COMMANDS + 40 + i * 8, WORDS(0x364FC3BC, 0));
    n64_rig_write(board, DP_END, COMMANDS + 80000);
    assert_in_range(board->dp.commands_run, 60, 75);
    rig_run_frames(&board->machine, 2);
    assert_in_range(board->dp.commands_run, 135, 180);
}

static void random_registers_are_safe(void **state) {
    n64_t *board = *state;
    uint64_t seed = 1996;
    picture_t picture = {0};
    for (int round = 0; round < 40; round++) {
        for (unsigned i = 0; i < VI_REGISTER_COUNT; i++) set_vi(board, i, random_next(&seed));
        uint64_t start = board->machine.cycle;
        rig_run_frames(&board->machine, 1);
        assert_in_range(board->machine.cycle - start, 1, N64_CLOCK / 20);
        assert_true(machine_state_changed(&board->machine));
        if (round % 8)
            n64_vi_picture(board, &picture);
        else
            n64_vi_filtered_picture(&board->machine, &picture);
        assert_in_range(picture.width, 1, N64_PICTURE_MOST_WIDTH);
    }
    picture_free(&picture);
}

static int set_up(void **state) {
    *state = n64_rig_create(NULL, NULL);
    return 0;
}

static int tear_down(void **state) {
    machine_destroy(*state);
    return 0;
}

#define ON_BOARD(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOARD(frames_end_at_the_televisions_rate_with_the_vi_off),
        ON_BOARD(the_interrupt_comes_as_its_line_begins),
        ON_BOARD(interlaced_fields_alternate),
        ON_BOARD(the_picture_has_the_buffers_size),
        ON_BOARD(the_picture_starts_where_the_rdp_drew_and_is_latched),
        ON_BOARD(each_filter_does_its_part),
        ON_BOARD(sync_full_interrupts_when_drawing_would_end),
        ON_BOARD(a_frozen_rdp_queues_two_transfers),
        ON_BOARD(commands_come_from_dmem_and_in_pieces),
        ON_BOARD(a_long_list_is_spread_over_its_frames),
        ON_BOARD(random_registers_are_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
