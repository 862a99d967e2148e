/* A loader of our own and the deck that follows it, and the first three promises in the middle of a tape. */
#include "spectrum_rig.h"

#include "base/random.h"

enum { BLOCK_SIZE = 256, BLOCKS_LOADED = 0x6000, BUFFER = 0x6100, FRAMES_A_BLOCK = 60 };

/* Byte i of block n is i * (2n + 3). */
static machine_t *start_loader(const system_t *system) {
    machine_t *machine = rig_load_on(system, "spectrum-loader.rom");
    medium_t medium = {0};
    tape_writer_t writer = {.tape = &medium.contents};
    for (unsigned block = 0; block < 2; block++) {
        uint8_t data[BLOCK_SIZE];
        for (unsigned i = 0; i < BLOCK_SIZE; i++) data[i] = i * (2 * block + 3);
        tape_write_pulses(&writer, 1500, 700);
        tape_write_pulses(&writer, 400, 2);
        tape_write_data(&writer, data, 8 * BLOCK_SIZE, 400, 1000);
        tape_write_pulses(&writer, 1500, 1);
    }
    machine_insert(machine, SPECTRUM_TAPE, &medium);
    buffer_free(&medium.contents);
    return machine;
}

static void expect_block(machine_t *machine, unsigned block) {
    for (int i = 0; i < 2 * FRAMES_A_BLOCK && rig_peek(machine, "cpu", BLOCKS_LOADED) == block; i++)
        rig_run_frames(machine, 1);
    assert_int_equal(rig_peek(machine, "cpu", BLOCKS_LOADED), block + 1);
    for (unsigned i = 0; i < BLOCK_SIZE; i++)
        assert_int_equal(rig_peek(machine, "cpu", BUFFER + i), (uint8_t)(i * (2 * block + 3)));
}

static void the_deck_plays_only_while_the_loader_listens(void **state) {
    (void)state;
    machine_t *machine = start_loader(&spectrum_48k_system);
    const deck_t *deck = &spectrum_of(machine)->deck;
    expect_block(machine, 0);
    rig_run_frames(machine, 15);
    assert_false(deck_is_playing(deck));
    expect_block(machine, 1);
    rig_run_frames(machine, 5);
    assert_false(deck_is_playing(deck) || deck_has_more(spectrum_of(machine)));
    machine_destroy(machine);
}

static void a_wait_for_a_key_does_not_start_it(void **state) {
    (void)state;
    machine_t *machine = start_loader(&spectrum_48k_system);
    /* XOR A; IN A,($FE); CPL; AND $1F; JR Z,back */
    poke_bytes(spectrum_of(machine), 0, "\xAF\xDB\xFE\x2F\xE6\x1F\x28\xF8", 8);
    rig_run_frames(machine, 3);
    assert_int_equal(spectrum_of(machine)->deck.cursor.block, 0);
    machine_destroy(machine);
}

static void restore_into_a_new_machine(machine_t **machine) {
    machine_t *copy = rig_load_on((*machine)->system, "spectrum-loader.rom");
    buffer_t saved = {0};
    failure_t failure;
    machine_catch_up(*machine);
    state_write_named(&(*machine)->state, &saved);
    assert_true(state_read_named(&copy->state, saved.bytes, saved.size, &failure) && machine_state_changed(copy));
    buffer_free(&saved);
    machine_destroy(*machine);
    *machine = copy;
}

static void slices_looks_and_states_change_nothing(void **state) {
    static const system_t *const systems[] = {&spectrum_48k_system, &spectrum_128k_system, &spectrum_plus3_system};
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        machine_t *whole = start_loader(systems[i]), *sliced = start_loader(systems[i]);
        while (sliced->frame < 3 * FRAMES_A_BLOCK + 20) {
            machine_set_output(sliced, random_below(&seed, 2), random_below(&seed, 2));
            sliced->wanted_events = random_next(&seed);
            for (int n = 0; n < 100; n++) {
                machine_run(sliced, sliced->cycle + 1 + random_below(&seed, 1u << random_below(&seed, 16)));
                if (random_below(&seed, 2)) machine_catch_up(sliced);
                sliced->audio_count = 0;
            }
            if (!random_below(&seed, 4)) restore_into_a_new_machine(&sliced);
            while (whole->cycle < sliced->cycle) machine_run(whole, sliced->cycle);
            assert_int_equal(machine_hash(whole), machine_hash(sliced));
        }
        assert_int_equal(rig_peek(sliced, "cpu", BLOCKS_LOADED), 2);
        machine_destroy(whole);
        machine_destroy(sliced);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deck_plays_only_while_the_loader_listens),
        cmocka_unit_test(a_wait_for_a_key_does_not_start_it),
        cmocka_unit_test(slices_looks_and_states_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
