#include "support/rig.h"

#include "chips/saa5050.h"

enum { LIT_FIELD = 20 };

/* The last cell of a line of the screen, all of whose rows hold this text. */
static saa5050_cell_t last_cell(const char *text, unsigned line, unsigned field) {
    saa5050_t chip;
    saa5050_cell_t cell = {0};
    saa5050_begin_field(&chip);
    for (unsigned i = 0; i <= line; i++, saa5050_end_line(&chip))
        for (const char *byte = text; *byte; byte++) cell = saa5050_character(&chip, *byte, field);
    return cell;
}

static void diagonals_are_rounded_and_straight_lines_are_not(void **state) {
    (void)state;
    saa5050_cell_t slash = last_cell("/", 4, LIT_FIELD), stem = last_cell("T", 4, LIT_FIELD);
    assert_int_equal(slash.dots[0], 0x038);
    assert_int_equal(slash.dots[1], 0x070);
    assert_int_equal(stem.dots[0], 0x030);
    assert_int_equal(stem.dots[1], 0x030);
}

static void double_height_takes_two_rows_and_hides_the_rest_of_the_second(void **state) {
    (void)state;
    assert_int_equal(last_cell("\015T", 2, LIT_FIELD).dots[1], 0x3FF);
    assert_int_equal(last_cell("\015T", 3, LIT_FIELD).dots[0], 0x3FF);
    assert_int_equal(last_cell("\015T", 12, LIT_FIELD).dots[0], 0x030);
    assert_int_equal(last_cell("\015\014T", 11, LIT_FIELD).dots[0], 0);
    assert_int_equal(last_cell("\015\014T", 21, LIT_FIELD).dots[0], 0x3FF);
}

static void mosaics_are_separated_and_held(void **state) {
    (void)state;
    assert_int_equal(last_cell("\021!", 0, LIT_FIELD).dots[0], 0xFC0);
    assert_int_equal(last_cell("\021\032\177", 0, LIT_FIELD).dots[0], 0x3CF);
    assert_int_equal(last_cell("\021\032\177", 2, LIT_FIELD).dots[0], 0);
    assert_int_equal(last_cell("\021\177\022", 0, LIT_FIELD).dots[0], 0);
    saa5050_cell_t held = last_cell("\021\177\036\022", 0, LIT_FIELD);
    assert_int_equal(held.dots[0], 0xFFF);
    assert_int_equal(held.foreground, 1);
    assert_int_equal(last_cell("\021T", 1, LIT_FIELD).dots[0], 0x3FF);
}

static void backgrounds_flashing_and_concealing(void **state) {
    (void)state;
    assert_int_equal(last_cell("\004\035", 0, LIT_FIELD).background, 4);
    assert_int_equal(last_cell("\004\035\034", 0, LIT_FIELD).background, 0);
    assert_int_equal(last_cell("\030T", 1, LIT_FIELD).dots[0], 0);
    int lit = 0;
    for (unsigned field = 0; field < 64; field++) lit += last_cell("\010T", 1, field).dots[0] != 0;
    assert_int_equal(lit, 48);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diagonals_are_rounded_and_straight_lines_are_not),
        cmocka_unit_test(double_height_takes_two_rows_and_hides_the_rest_of_the_second),
        cmocka_unit_test(mosaics_are_separated_and_held),
        cmocka_unit_test(backgrounds_flashing_and_concealing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
