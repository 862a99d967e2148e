#include "support/rig.h"

#include "base/random.h"
#include "chips/mc6845.h"

static const mc6845_t teletext = {.registers = {63, 40, 51, 0x24, 30, 2, 25, 27, 0x93, 18, 0x72, 19, 0x28, 0}};

/* From one rise of vertical sync to the next. */
static unsigned field_ticks(mc6845_t *crtc, unsigned *displayed) {
    unsigned ticks = 0;
    *displayed = 0;
    for (bool before = true, rose = false; !rose; ticks++) {
        mc6845_span_t span = mc6845_step(crtc, 1);
        *displayed += span.display;
        rose = span.vsync && !before;
        before = span.vsync;
    }
    return ticks;
}

static void an_interlaced_field_has_half_a_line_more(void **state) {
    (void)state;
    mc6845_t crtc = teletext;
    unsigned displayed;
    for (int field = 0; field < 6; field++) {
        unsigned ticks = field_ticks(&crtc, &displayed);
        if (field < 2) continue;
        assert_int_equal(ticks, 312 * 64 + 32);
        assert_int_equal(displayed, 40 * 250);
    }
    crtc.registers[CRTC_MODE] = 0;
    crtc.registers[CRTC_LAST_RASTER] = 9;
    for (int field = 0; field < 2; field++) field_ticks(&crtc, &displayed);
    assert_int_equal(field_ticks(&crtc, &displayed), 312 * 64);
}

static void a_total_that_is_lowered_too_late_lets_the_row_run_round(void **state) {
    (void)state;
    mc6845_t crtc = teletext;
    while (crtc.row != 10) mc6845_step(&crtc, 64);
    crtc.registers[CRTC_V_TOTAL] = 5;
    unsigned highest = 0;
    for (; crtc.row; mc6845_step(&crtc, 64)) highest = crtc.row;
    assert_int_equal(highest, 127);
}

static void shortcuts_equal_single_steps_whatever_is_written(void **state) {
    (void)state;
    uint64_t seed = 1;
    mc6845_t quick = teletext, slow = teletext;
    for (int round = 0; round < 20000; round++) {
        unsigned index = random_below(&seed, CRTC_CURSOR_START), ticks = random_below(&seed, 400);
        uint8_t value = random_below(&seed, index == CRTC_SYNC_WIDTHS ? 256 : index < CRTC_V_TOTAL ? 14 : 5);
        mc6845_select(&quick, index);
        mc6845_select(&slow, index);
        mc6845_write(&quick, value);
        mc6845_write(&slow, value);
        uint32_t quiet = mc6845_quiet_ticks(&slow);
        bool vsync = slow.vsync;
        for (unsigned tick = 0; tick < ticks; tick++)
            if (mc6845_step(&slow, 1).vsync != vsync) assert_true(tick >= quiet);
        while (ticks) {
            uint64_t skipped = mc6845_skip_lines(&quick, ticks);
            ticks -= skipped ? skipped : mc6845_step(&quick, ticks).length;
        }
        for (const state_field_t *field = mc6845_fields; field->name; field++)
            assert_memory_equal((char *)&quick + field->offset, (char *)&slow + field->offset, field->size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interlaced_field_has_half_a_line_more),
        cmocka_unit_test(a_total_that_is_lowered_too_late_lets_the_row_run_round),
        cmocka_unit_test(shortcuts_equal_single_steps_whatever_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
