#include "support/rig.h"

#include "base/random.h"
#include "chips/via6522.h"

static via6522_t started(uint8_t acr, unsigned high_register, uint8_t count) {
    via6522_t via;
    via6522_power_on(&via);
    via6522_write(&via, VIA_IER, 0xFF);
    via6522_write(&via, VIA_ACR, acr);
    via6522_write(&via, high_register - 1, count);
    via6522_write(&via, high_register, 0);
    return via;
}

static void timer_1_passes_through_minus_one_and_reloads(void **state) {
    (void)state;
    static const uint16_t counts[] = {2, 1, 0, 0xFFFF, 2, 1, 0, 0xFFFF};
    for (int free_running = 0; free_running < 2; free_running++) {
        via6522_t via = started(free_running ? 0xC0 : 0x80, VIA_T1CH, 2);
        for (int tick = 0; tick < 8; tick++) {
            via6522_write(&via, VIA_IFR, VIA_T1);
            via6522_run(&via, 1);
            assert_int_equal(via.t1_counter, counts[tick]);
            if (tick % 4 == 3) assert_int_equal(via6522_irq(&via), tick == 3 || free_running);
            if (tick < 3) assert_false(via6522_irq(&via));
        }
        assert_int_equal(via6522_read(&via, VIA_ORB) >> 7, !free_running);
    }
}

static void a_flag_cannot_be_cleared_in_the_tick_that_sets_it(void **state) {
    (void)state;
    via6522_t via = started(0, VIA_T1CH, 2);
    via6522_run(&via, 4);
    via6522_read(&via, VIA_T1CL);
    assert_int_equal(via6522_read(&via, VIA_IFR), 0xC0);
    via6522_run(&via, 1);
    via6522_read(&via, VIA_T1CL);
    assert_int_equal(via6522_read(&via, VIA_IFR), 0);
}

static void timer_2_fires_once_and_stands_while_it_counts_pulses(void **state) {
    (void)state;
    via6522_t via = started(0, VIA_T2CH, 5);
    assert_int_equal(via6522_ticks_to_interrupt(&via), 7);
    via6522_run(&via, 8);
    assert_int_equal(via6522_read(&via, VIA_T2CL), 0xFE);
    via6522_run(&via, 0x10000);
    assert_false(via6522_irq(&via));
    via6522_write(&via, VIA_ACR, 0x20);
    via6522_run(&via, 100);
    assert_int_equal(via.t2_counter, 0xFFFD);
}

static void control_lines_flag_the_chosen_edge_and_latch_the_port(void **state) {
    (void)state;
    via6522_t via = started(0x01, VIA_T1LH, 0);
    via.input_a = 0x5A;
    via6522_set_line(&via, VIA_CA1, true);
    assert_int_equal(via.ifr, 0);
    via6522_set_line(&via, VIA_CA1, false);
    via.input_a = 0x11;
    assert_int_equal(via6522_read(&via, VIA_ORA_QUIET), 0x5A);
    assert_int_equal(via.ifr, VIA_CA1);
    assert_int_equal(via6522_read(&via, VIA_ORA), 0x5A);
    assert_int_equal(via6522_read(&via, VIA_ORA), 0x11);
}

static void long_runs_equal_single_ticks_and_interrupts_come_when_foretold(void **state) {
    (void)state;
    uint64_t seed = 1;
    via6522_t whole = started(0, VIA_T1CH, 9), single = whole;
    for (int round = 0; round < 20000; round++) {
        unsigned index = random_below(&seed, 16), ticks = random_below(&seed, 80);
        bool high_byte = index == VIA_T1CH || index == VIA_T1LH || index == VIA_T2CH;
        uint8_t value = high_byte ? 0 : random_below(&seed, index >= VIA_SR ? 256 : 30);
        via6522_write(&whole, index, value);
        via6522_write(&single, index, value);
        uint32_t foretold = via6522_ticks_to_interrupt(&whole);
        uint8_t before = whole.ifr & whole.ier;
        via6522_run(&whole, ticks);
        for (unsigned tick = 1; tick <= ticks; tick++) {
            via6522_run(&single, 1);
            assert_int_equal((single.ifr & single.ier) != before, tick >= foretold);
        }
        for (const state_field_t *field = via6522_fields; field->name; field++)
            assert_memory_equal((char *)&whole + field->offset, (char *)&single + field->offset, field->size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timer_1_passes_through_minus_one_and_reloads),
        cmocka_unit_test(a_flag_cannot_be_cleared_in_the_tick_that_sets_it),
        cmocka_unit_test(timer_2_fires_once_and_stands_while_it_counts_pulses),
        cmocka_unit_test(control_lines_flag_the_chosen_edge_and_latch_the_port),
        cmocka_unit_test(long_runs_equal_single_ticks_and_interrupts_come_when_foretold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
