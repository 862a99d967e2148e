/* Promises 1 to 3 at the machine interface, on every ROM of ours and so on every row of the system table.
 * Further ROMs may be named on the command line. tests/protocol/test_promises.py checks all five through the tools. */
#include "support/rig.h"

#include "base/random.h"
#include "machine/probe.h"
#include "systems/table.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

enum { OWN_ROM_FRAMES = 16, OTHER_ROM_FRAMES = 600 };

typedef struct {
    char *name;
    buffer_t bytes;
    const system_t *system;
} program_t;

static LIST(program_t) programs;
static int frames_to_run = OWN_ROM_FRAMES;

static machine_t *start(const program_t *program) {
    return rig_create(program->system, &(machine_config_t){.media = {program->bytes.bytes, program->bytes.size}});
}

/* Input is a function of the frame, and is set only where a frame has just ended. */
static void run_once(machine_t *machine, uint64_t until) {
    uint64_t frame = machine->frame;
    machine_run(machine, until);
    if (machine->frame == frame) return;
    assert_int_equal(machine->frame, frame + 1);
    uint64_t seed = machine->frame / 5;
    machine_catch_up(machine);
    machine->input[0].buttons = random_next(&seed) & (BUTTON_FIRST_EXTRA - 1);
    machine->audio_count = 0;
}

static void run_to(machine_t *machine, uint64_t cycle) {
    while (machine->cycle < cycle) run_once(machine, cycle);
}

static void expect_same_state(const program_t *program, machine_t *a, machine_t *b) {
    bool same = machine_hash(a) == machine_hash(b);
    for (size_t i = 0; !same && i < a->state.count; i++) {
        const state_entry_t *entry = &a->state.items[i];
        if (entry->kind == STATE_HARDWARE && memcmp(entry->bytes, b->state.items[i].bytes, entry->size) != 0)
            print_error("%s differs\n", entry->name);
    }
    if (!same) fail_msg("%s: the machines differ in frame %d", program->name, (int)a->frame);
    assert_int_equal(a->processors[0].instructions, b->processors[0].instructions);
    assert_int_equal(machine_timing(a).cpu_cycles[0], machine_timing(b).cpu_cycles[0]);
}

static void expect_same_picture(const program_t *program, machine_t *a, machine_t *b) {
    picture_t first = {0}, second = {0};
    a->system->picture(a, &first);
    b->system->picture(b, &second);
    if (first.width != second.width || first.height != second.height ||
        memcmp(first.pixels, second.pixels, sizeof(uint32_t) * first.width * first.height) != 0)
        fail_msg("%s: the pictures differ in frame %d", program->name, (int)a->frame);
    picture_free(&first);
    picture_free(&second);
}

static uint64_t random_slice(uint64_t *seed) { return 1 + random_below(seed, 1u << random_below(seed, 17)); }

static void slicing_changes_nothing(const program_t *program) {
    uint64_t seed = 1;
    machine_t *whole = start(program), *sliced = start(program);
    while (sliced->frame < (uint64_t)frames_to_run) {
        bool seen = sliced->frame + 3 >= (uint64_t)frames_to_run;
        machine_set_output(sliced, seen || random_below(&seed, 2), random_below(&seed, 2));
        for (uint32_t i = random_below(&seed, 60); i > 0 && sliced->frame < (uint64_t)frames_to_run; i--) {
            run_once(sliced, sliced->cycle + random_slice(&seed));
            if (random_below(&seed, 2)) machine_catch_up(sliced);
            if (sliced->frame + 3 >= (uint64_t)frames_to_run) machine_set_output(sliced, true, sliced->mix);
        }
        run_to(whole, sliced->cycle);
        expect_same_state(program, whole, sliced);
    }
    expect_same_picture(program, whole, sliced);
    machine_destroy(whole);
    machine_destroy(sliced);
}

typedef struct {
    uint64_t seed, instructions;
} onlooker_t;

static bool on_execute(void *context, processor_t *cpu, uint32_t address, place_t place) {
    onlooker_t *onlooker = context;
    assert_int_equal(address, processor_pc(cpu));
    assert_int_equal(place, bus_place(cpu->bus, address));
    onlooker->instructions += cpu->index == 0;
    return cpu->index == 0 && !random_below(&onlooker->seed, 3000);
}

static void on_access(void *context, access_t *access) {
    onlooker_t *onlooker = context;
    machine_peek(access->cpu->machine, access->through, access->address);
    if (!random_below(&onlooker->seed, 3000)) probe_stop(access->cpu->machine);
}

static void ignore_item(report_t *report, report_item_t item) { (void)report, (void)item; }

static void look_at_everything(machine_t *machine, uint64_t *seed) {
    const system_t *system = machine->system;
    report_t report = {ignore_item};
    machine_catch_up(machine);
    for (unsigned i = 0; i < machine->memory_count; i++)
        for (int n = 0; n < 300; n++)
            machine_peek(machine, &machine->memories[i], random_next(seed) % machine->memories[i].size);
    for (const device_t *device = system->devices; device && device->name; device++) device->describe(machine, &report);
    for (const system_value_t *value = system->values; value && value->name; value++) value->get(machine);
    system->describe_media(machine, &report);
}

static void looking_changes_nothing(const program_t *program) {
    static const probe_listener_t listener = {.execute = on_execute, .access = on_access};
    onlooker_t onlooker = {.seed = 2};
    machine_t *plain = start(program), *watched = start(program);
    watched->listener = &listener;
    watched->listener_context = &onlooker;
    watched->wanted_events = UINT64_MAX;
    probe_start_code_log(watched);
    for (unsigned i = 0; i < watched->memory_count; i++)
        if (!watched->memories[i].bus) probe_watch(&watched->memories[i], 0, UINT32_MAX, FLAGS_WATCH);
    for (int i = 0; i < watched->processor_count; i++) watched->processors[i].forced_flags = FLAG_WATCH_EXECUTE;
    while (watched->frame < (uint64_t)frames_to_run) {
        run_once(watched, UINT64_MAX);
        if (!random_below(&onlooker.seed, 4)) look_at_everything(watched, &onlooker.seed);
    }
    run_to(plain, watched->cycle);
    expect_same_state(program, plain, watched);
    expect_same_picture(program, plain, watched);
    assert_int_equal(onlooker.instructions, plain->processors[0].instructions);
    machine_destroy(plain);
    machine_destroy(watched);
}

static void a_state_is_whole(const program_t *program) {
    uint64_t seed = 3;
    machine_t *original = start(program);
    while (original->frame < (uint64_t)frames_to_run) {
        buffer_t saved = {0};
        failure_t failure;
        machine_t *copy = start(program);
        /* The copy has a past of its own, so a cache that survives the load shows. */
        run_to(copy, random_slice(&seed) * 8);
        machine_catch_up(original);
        state_write_named(&original->state, &saved);
        if (!state_read_named(&copy->state, saved.bytes, saved.size, &failure))
            fail_msg("%s: %s", program->name, failure.message);
        assert_true(machine_state_changed(copy));
        expect_same_picture(program, original, copy);
        uint64_t frame_cycles = (uint64_t)(original->cycles_per_second / original->frames_per_second);
        run_to(original, original->cycle + 1 + random_next(&seed) % (frame_cycles * frames_to_run / 4));
        run_to(copy, original->cycle);
        expect_same_state(program, original, copy);
        expect_same_picture(program, original, copy);
        machine_destroy(copy);
        buffer_free(&saved);
    }
    machine_destroy(original);
}

static void on_every_program(void **state) {
    void (*promise)(const program_t *) = *(void (**)(const program_t *)) * state;
    for (size_t i = 0; i < programs.count; i++) promise(&programs.items[i]);
}

static void every_system_has_a_program(void **state) {
    (void)state;
    if (frames_to_run != OWN_ROM_FRAMES) skip();
    for (const system_t *const *system = system_table; *system; system++) {
        bool found = false;
        for (size_t i = 0; i < programs.count; i++) found |= programs.items[i].system == *system;
        if (!found) fail_msg("roms/ has no program for %s", (*system)->name);
    }
}

static void add_program(const char *path, const system_t *system) {
    const char *extension = strrchr(path, '.');
    if (!extension || !strcmp(extension, ".o") || !strcmp(extension, ".sym") || !extension[1]) return;
    program_t program = {.bytes = rig_read_rom(path)};
    program.system = system ? system : system_detect((image_t){program.bytes.bytes, program.bytes.size}, extension + 1);
    if (!program.system) {
        buffer_free(&program.bytes);
        return;
    }
    program.name = alloc_text(path);
    LIST_ADD(&programs, program);
}

/* Where models share a demo, its file alone picks only the first of them. */
static void add_shared_demos(void) {
    for (const system_t *const *system = system_table + 1; *system; system++) {
        if (!(*system)->demo || !system[-1]->demo || strcmp((*system)->demo, system[-1]->demo) != 0) continue;
        char file[64];
        rig_demo_file(*system, file, sizeof file);
        add_program(file, *system);
    }
}

int main(int argc, char **argv) {
    static void (*promises[])(const program_t *) = {slicing_changes_nothing, looking_changes_nothing, a_state_is_whole};
    DIR *folder = opendir(rig_rom_folder());
    if (!folder) return 1;
    for (const struct dirent *entry; argc == 1 && (entry = readdir(folder));) add_program(entry->d_name, NULL);
    closedir(folder);
    if (argc == 1) add_shared_demos();
    for (int i = 1; i < argc; i++) add_program(argv[i], NULL);
    if (argc > 1) frames_to_run = OTHER_ROM_FRAMES;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_system_has_a_program),
        {"slicing_changes_nothing", on_every_program, .initial_state = &promises[0]},
        {"looking_changes_nothing", on_every_program, .initial_state = &promises[1]},
        {"a_state_is_whole", on_every_program, .initial_state = &promises[2]},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
