/* The Nintendo 64's row of the system table: its options, how a machine is made, and the loop that runs it. */
#include "systems/n64/n64.h"

enum {
    OPTION_REGION,
    OPTION_EXPANSION_PAK,
    OPTION_SAVE_TYPE,
    OPTION_CONTROLLERS,
    OPTION_CONTROLLER_PAK,
    OPTION_HOMEBREW,
    OPTION_INTERPRETER
};
enum { REGION_AUTO, REGION_NTSC, REGION_PAL, PHYSICAL_BITS = 29 };

/* clang-format off */
#define CHOICES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
static const system_option_t options[] = {
    [OPTION_REGION] = {"region", "The television standard. `auto` follows the header's country", CHOICES("auto", "ntsc", "pal")},
    [OPTION_EXPANSION_PAK] = {"expansionPak", "8 MB of RDRAM in place of 4", CHOICES("on", "off")},
    [OPTION_SAVE_TYPE] = {"saveType", "The cartridge's save chip. `auto` goes by the header, and else by what the program does", .choices = n64_save_type_names},
    [OPTION_CONTROLLERS] = {"controllers", "How many pads are plugged in", CHOICES("4", "1", "2", "3")},
    [OPTION_CONTROLLER_PAK] = {"controllerPak", "A formatted Controller Pak in each pad", CHOICES("on", "off")},
    [OPTION_HOMEBREW] = {"homebrew", "The emux extensions, with which a program logs and breaks", CHOICES("off", "on")},
    [OPTION_INTERPRETER] = {"interpreter", "The plain reference interpreters: slower, with the same results", CHOICES("off", "on"), .invisible = true},
    {0},
};

static const button_t buttons[] = {
    {"a", NULL, BUTTON_A}, {"b", NULL, BUTTON_B}, {"z", NULL, BUTTON_Z}, {"l", NULL, BUTTON_L}, {"r", NULL, BUTTON_R},
    {"start", NULL, BUTTON_START},
    {"up", NULL, BUTTON_UP}, {"down", NULL, BUTTON_DOWN}, {"left", NULL, BUTTON_LEFT}, {"right", NULL, BUTTON_RIGHT},
    {"cam_up", "c_up cUp", BUTTON_CAMERA_UP}, {"cam_down", "c_down cDown", BUTTON_CAMERA_DOWN},
    {"cam_left", "c_left cLeft", BUTTON_CAMERA_LEFT}, {"cam_right", "c_right cRight", BUTTON_CAMERA_RIGHT},
    {0},
};
/* clang-format on */

static const char *const axes[] = {"x", "y", NULL};

static const state_field_t board_fields[] = {
    STATE_FIELD(n64_t, alarms),
    STATE_FIELD(n64_t, tool_word),
    STATE_STRUCT(n64_t, pads, n64_pad_t, n64_pad_fields),
    STATE_END,
};

static void start(n64_t *board, bool by_reset_button) {
    vr4300_reset(&board->cpu);
    n64_mi_reset(board);
    n64_pi_reset(board);
    n64_ai_reset(board);
    n64_si_reset(board);
    n64_sp_reset(board);
    n64_dp_reset(board);
    n64_vi_reset(board);
    n64_boot(board, by_reset_button);
}

static void reset(machine_t *machine) { start(n64_of(machine), true); }

static void add_rdram(n64_t *board, const machine_config_t *config) {
    board->rdram = alloc_zeroed(N64_RDRAM_MOST);
    board->rdram_size = config->options[OPTION_EXPANSION_PAK] ? N64_RDRAM_MOST / 2 : N64_RDRAM_MOST;
    board->rdram_memory = machine_add_memory(&board->machine, (memory_t){"n64Rdram", "rdram ram", MEMORY_WORK_RAM,
                                                                         board->rdram_size, .bytes = board->rdram});
    if (config->seed) machine_fill_ram(board->rdram_memory, config->seed, 0);
}

static machine_t *create(const system_t *system, const machine_config_t *config, failure_t *failure) {
    if (!n64_cartridge_check(config->media, failure)) return NULL;
    machine_t *machine = machine_allocate(system, sizeof(n64_t));
    n64_t *board = n64_of(machine);
    const uint8_t *chosen = config->options;
    machine_add_options(machine, config);
    bus_t *bus = machine_add_virtual_bus(machine, "n64Memory", "n64PhysicalMemory", PHYSICAL_BITS, VR4300_PAGE_BITS,
                                         &vr4300_translation);
    board->physical_bus = bus->physical;
    n64_cartridge_insert(board, config->media);
    add_rdram(board, config);
    board->pal = chosen[OPTION_REGION] ? chosen[OPTION_REGION] == REGION_PAL : n64_cartridge_is_pal(&board->cartridge);
    board->plain_interpreter = chosen[OPTION_INTERPRETER];
    machine->region = board->pal ? "pal" : "ntsc";
    machine->cycles_per_second = N64_CLOCK;
    machine->samples_per_second = (double)N64_CLOCK / N64_CYCLES_A_SAMPLE;
    for (int port = 0; port < (chosen[OPTION_CONTROLLERS] ? chosen[OPTION_CONTROLLERS] : N64_PORTS); port++)
        board->pads[port] = (n64_pad_t){.connected = true, .has_pak = !chosen[OPTION_CONTROLLER_PAK]};
    for (int i = 0; i < N64_ALARM_COUNT; i++) board->alarms[i] = N64_NEVER;

    vr4300_create(&board->cpu, bus, board->rdram_memory, &n64_cpu_board);
    n64_sp_create(board);
    n64_dp_create(board);
    n64_vi_create(board);
    n64_saves_create(board,
                     chosen[OPTION_SAVE_TYPE] ? chosen[OPTION_SAVE_TYPE] : n64_cartridge_save_type(&board->cartridge));
    n64_console_create(board, chosen[OPTION_HOMEBREW]);
    board->si.ram = machine_add_memory(machine, (memory_t){"n64PifRam", "pif pifRam", .size = N64_PIF_RAM_SIZE});
    n64_bus_create(board);
    state_add(&machine->state, "board", board, board_fields);
    state_add(&machine->state, "mi", &board->mi, n64_mi_fields);
    state_add(&machine->state, "pi", &board->pi, n64_pi_fields);
    state_add(&machine->state, "ai", &board->ai, n64_ai_fields);
    state_add(&machine->state, "si", &board->si, n64_si_fields);
    start(board, false);
    return machine;
}

static void destroy(machine_t *machine) {
    n64_t *board = n64_of(machine);
    n64_vi_destroy(board);
    n64_dp_destroy(board);
    vr4300_destroy(&board->cpu);
    free(board->rdram);
}

/* One pass only: an alarm that is set for a time gone by waits for the next instruction, however the run is cut. */
static void ring_alarms(n64_t *board) {
    static void (*const ring[N64_ALARM_COUNT])(n64_t *, uint64_t) = {
        [N64_ALARM_SP_DMA] = n64_sp_dma_alarm, [N64_ALARM_DP] = n64_dp_alarm, [N64_ALARM_PI] = n64_pi_alarm,
        [N64_ALARM_SI] = n64_si_alarm,         [N64_ALARM_AI] = n64_ai_alarm, [N64_ALARM_VI] = n64_vi_alarm,
        [N64_ALARM_SP] = n64_sp_alarm,
    };
    vr4300_serve_timer(&board->cpu);
    for (int i = 0; i < N64_ALARM_COUNT; i++) {
        uint64_t due = board->alarms[i];
        if (due > board->machine.cycle) continue;
        board->alarms[i] = N64_NEVER;
        ring[i](board, due);
    }
}

static uint64_t next_alarm(const n64_t *board) {
    uint64_t next = board->cpu.r.cop0.timer_cycle;
    for (int i = 0; i < N64_ALARM_COUNT; i++) next = MIN(next, board->alarms[i]);
    return MAX(next, board->machine.cycle + 1);
}

static void run(machine_t *machine) {
    n64_t *board = n64_of(machine);
    uint64_t first_cycle = machine->cycle;
    n64_sp_catch_up(board);
    while (machine->cycle < machine->until && !board->frame_ended) {
        uint64_t before = machine->cycle;
        machine->deadline = MIN(next_alarm(board), machine->until);
        if (board->plain_interpreter)
            vr4300_run_plain(&board->cpu);
        else
            vr4300_run_cached(&board->cpu);
        if (machine->cycle == before) continue;
        if (before == first_cycle) n64_pads_notice_input(board);
        ring_alarms(board);
    }
    if (!board->frame_ended) return;
    board->frame_ended = false;
    machine->frame++;
    n64_ai_catch_up(board);
    n64_console_end_frame(board);
}

static void catch_up(machine_t *machine) {
    n64_sp_catch_up(n64_of(machine));
    n64_ai_catch_up(n64_of(machine));
}

static bool restored(machine_t *machine) {
    n64_t *board = n64_of(machine);
    n64_mi_restored(board);
    return machine->cycle <= INT64_MAX / 4 && vr4300_restored(&board->cpu) && n64_ai_restored(board) &&
           n64_sp_restored(board) && n64_dp_restored(board) && n64_vi_restored(board);
}

static void timing(const machine_t *machine, timing_t *timing) {
    const n64_t *board = n64_seen(machine);
    n64_vi_timing(board, timing);
    n64_sp_timing(board, timing);
    timing->cpu_cycles[0] = machine->cycle;
    timing->activity[0] = board->cpu.stopped ? CPU_STOPPED : CPU_RUNNING;
}

static void picture(const machine_t *machine, picture_t *picture) { n64_vi_picture(n64_seen(machine), picture); }

const system_t n64_system = {
    .name = "n64",
    .title = "Nintendo 64",
    .console_type = "N64",
    .extensions = "z64 n64 v64",
    .battery_extension = "srm",
    .big_endian = true,
    .port_count = N64_PORTS,
    .buttons = buttons,
    .axes = axes,
    .options = options,
    .devices = n64_devices,
    .event_kinds = n64_event_kinds,
    .values = n64_values,
    .cheat_formats = n64_cheat_formats,
    .cheat_next_byte = n64_cheat_next_byte,
    .detect = n64_cartridge_detect,
    .file_offset = n64_cartridge_file_offset,
    .mend_checksum = n64_cartridge_mend_checksum,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .catch_up = catch_up,
    .restored = restored,
    .timing = timing,
    .picture = picture,
    .filtered_picture = n64_vi_filtered_picture,
    .describe_media = n64_cartridge_describe,
    .peek = n64_bus_peek,
    .read = n64_bus_read_unseen,
    .write = n64_bus_write_unseen,
    .usual_address = n64_usual_address,
};
