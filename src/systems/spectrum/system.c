/* The six rows of the system table: their options and firmware, and how a machine is made, reset and looked into. */
#include "systems/spectrum/board.h"
#include "systems/spectrum/spectrum.h"

/* clang-format off */
#define CHOICES(...) (const char *const[]){__VA_ARGS__, NULL}
#define COMMON_OPTIONS \
    [OPTION_REGION] = {"region", "The television standard, which is always PAL", CHOICES("auto", "pal"), .live = false}, \
    [OPTION_KEMPSTON] = {"kempston", "A Kempston joystick interface, for the pad's buttons", CHOICES("on", "off"), .live = true}, \
    [OPTION_FAST_LOAD] = {"fastLoad", "The ROM's routine loads a block of tape at once", CHOICES("on", "off"), .live = true}, \
    [OPTION_AUTO_PLAY] = {"autoPlay", "The tape plays while a loader listens, and only then", CHOICES("on", "off"), .live = true}

static const system_option_t options_128k[] = {COMMON_OPTIONS, {0}};
static const system_option_t options_48k[] = {
    COMMON_OPTIONS,
    [OPTION_ISSUE] = {"issue", "The circuit board: a few early games need the EAR bit of issue 2", CHOICES("3", "2"), .live = true},
    [OPTION_AY] = {"ay", "An AY sound interface on the 128K's ports", CHOICES("off", "on"), .live = true},
    {0},
};

static const button_t buttons[] = {
    {"up", NULL, BUTTON_UP}, {"down", NULL, BUTTON_DOWN}, {"left", NULL, BUTTON_LEFT}, {"right", NULL, BUTTON_RIGHT},
    {"fire", "a", BUTTON_A}, {0},
};

#define ROM_SOURCE "spectrumforeveryone/zx-roms/main/"

static const firmware_t firmware_48k[] = {
    {"spectrum-48.rom", "ZX Spectrum 16K and 48K ROM", "5ea7c2b824672e914525d1d5c419d71b84a426a2", 0x4000,
     .source = ROM_SOURCE "spectrum16-48/spec48.rom"},
    {"opense.rom", "OpenSE BASIC, from the package opense-basic", "b98ba4b969f905836e65344e3427aa0fca8f6fd6", 0x4000,
     .stand_in = true},
    {0},
};
static const firmware_t firmware_128k[] = {
    {"spectrum-128.rom", "ZX Spectrum 128 ROMs", "16375d42ea109b47edded7a16028de7fdb3013a1", 0x8000,
     .part_sha1s = "4f4b11ec22326280bdb96e3baf9db4b4cb1d02c5 80080644289ed93d71a1103992a154cc9802b2fa",
     .source = ROM_SOURCE "spectrum128-plus2/128/spec128uk.rom"},
    {0},
};
static const firmware_t firmware_plus2[] = {
    {"spectrum-plus2.rom", "ZX Spectrum +2 ROMs", "8cafb292af58617907b9e6b9093d3588a75849b8", 0x8000,
     .part_sha1s = "72703f9a3e734f3c23ec34c0727aae4ccbef9a91 de8b0d2d0379cfe7c39322a086ca6da68c7f23cb",
     .source = ROM_SOURCE "spectrum128-plus2/plus2/plus2uk.rom"},
    {0},
};
#define VERSION_4_1 \
    "ZX Spectrum +2A and +3 ROMs, version 4.1", "500c0945760abeefcbd08bc22c0d07b14b336cf0", 0x10000, \
    .part_sha1s = "62ec15a4af56cd1d206d0bd7011eac7c889a595d 1a7812c383a3701e90e88d1da086efb0c033ac72 " \
                  "8df145d10ff78f98138682ea15ebccb2874bf759 be365f331942ec7ec35456b641dac56a0dbfe1f0", \
    .source = ROM_SOURCE "spectrum-plus3/plus2a/plus2a.rom"
#define VERSION_4_0 \
    "ZX Spectrum +2A and +3 ROMs, version 4.0", "929bf1a5e5687ebd8d7245f9b513a596c0ec21a4", 0x10000, \
    .part_sha1s = "e319ed08b4d53a5e421a75ea00ea02039ba6555b c9969fc36095a59787554026a9adc3b87678c794 " \
                  "22e50c6ba4157a3f6a821bd9937cd26e292775c6 65f031caa8148a5493afe42c41f4929deab26b4e", \
    .source = ROM_SOURCE "spectrum-plus3/plus3/plus3.rom"
/* Either version runs on either machine. */
static const firmware_t firmware_plus2a[] = {{"spectrum-plus2a.rom", VERSION_4_1}, {"spectrum-plus2a.rom", VERSION_4_0}, {0}};
static const firmware_t firmware_plus3[] = {{"spectrum-plus3.rom", VERSION_4_0}, {"spectrum-plus3.rom", VERSION_4_1}, {0}};
/* clang-format on */

static const state_field_t paging_fields[] = {STATE_FIELD(spectrum_t, paging), STATE_END};
static const state_field_t gate_array_fields[] = {STATE_FIELD(spectrum_t, plus3_paging), STATE_END};
static const state_field_t io_fields[] = {
    STATE_FIELD(spectrum_t, ay_address),
    STATE_FIELD(spectrum_t, frames_since_editor),
    STATE_FIELD(spectrum_t, frames_since_key_scan),
    STATE_END,
};

static void reset(machine_t *machine) {
    spectrum_t *board = spectrum_of(machine);
    z80_reset(&board->z80);
    ay38910_reset(&board->ay);
    if (board->model == SPECTRUM_PLUS3) upd765_reset(&board->fdc, machine->cycle);
    board->paging = board->plus3_paging = board->ay_address = 0;
    board->autostart = (autostart_t){0};
    board->frames_since_editor = 0;
    board->frames_since_key_scan = UINT8_MAX;
    spectrum_remap(board);
}

static void add_chips(spectrum_t *board) {
    machine_t *machine = &board->machine;
    machine_add_processor(machine, "spectrum", &z80_model, &board->z80, board->bus);
    ula_create(board);
    machine->region = "pal";
    machine->cycles_per_second = board->timing.clock_hz;
    machine->frames_per_second = (double)board->timing.clock_hz / board->timing.frame;
    machine->samples_per_second = (double)board->timing.clock_hz / SPECTRUM_SOUND_TICK;
    state_add(&machine->state, "cpu", &board->z80, z80_fields);
    state_add(&machine->state, "ula", &board->ula, ula_fields);
    state_add(&machine->state, "io", board, io_fields);
    state_add(&machine->state, "ay", &board->ay, ay38910_fields);
    state_add(&machine->state, "tape", &board->deck, deck_fields);
    state_add(&machine->state, "autostart", &board->autostart, autostart_fields);
    if (spectrum_has_paging(board)) state_add(&machine->state, "io", board, paging_fields);
    if (spectrum_has_gate_array(board)) state_add(&machine->state, "io", board, gate_array_fields);
    if (board->model != SPECTRUM_PLUS3) return;
    board->fdc.floppy.wiring = (floppy_wiring_t){
        machine, {&machine->media[SPECTRUM_DRIVE_A], &machine->media[SPECTRUM_DRIVE_B]}, EVENT_FDC_COMMANDS, 1};
    state_add(&machine->state, "fdc", &board->fdc, upd765_fields);
}

static machine_t *create(const system_t *system, spectrum_model_t model, const machine_config_t *config,
                         failure_t *failure) {
    buffer_t rom = {0};
    spectrum_find_cartridge(config, &rom);
    bool cartridge = rom.size;
    const firmware_t *rows = system->firmware;
    int row = 0;
    while (rows[row].name && config->firmware[row].size != rows[row].size) row++;
    if (!cartridge && !rows[row].name)
        return FAIL_NULL(failure, "firmware_missing", "The %s needs its ROM, %s.", system->title, rows->name);
    machine_t *machine = machine_allocate(system, sizeof(spectrum_t));
    spectrum_t *board = spectrum_of(machine);
    board->model = model;
    board->has_cartridge = cartridge;
    board->spells_keywords = !cartridge && rows[row].stand_in;
    machine_add_options(machine, config);
    spectrum_add_memories(board, cartridge ? (image_t){rom.bytes, rom.size} : config->firmware[row], config->seed);
    buffer_free(&rom);
    add_chips(board);
    z80_power_on(&board->z80);
    reset(machine);
    if (spectrum_insert_media(board, config, failure)) return machine;
    machine_destroy(machine);
    return NULL;
}

static void catch_up(machine_t *machine) {
    spectrum_t *board = spectrum_of(machine);
    ula_catch_up(board);
    spectrum_catch_up_sound(board);
    if (board->model == SPECTRUM_PLUS3) upd765_run(&board->fdc, machine->cycle);
}

static bool restored(machine_t *machine) {
    spectrum_t *board = spectrum_of(machine);
    board->sound_cycle = machine->cycle;
    board->beeper_sum = 0;
    spectrum_remap(board);
    return machine->cycle <= INT64_MAX && ula_restored(board) && deck_restored(board) &&
           (board->model != SPECTRUM_PLUS3 || floppy_restored(&board->fdc.floppy, machine->cycle));
}

static void timing(const machine_t *machine, timing_t *timing) {
    const spectrum_t *board = spectrum_seen(machine);
    uint32_t time = spectrum_frame_time(board) % board->timing.frame;
    timing->scanline = (int)(time / board->timing.line);
    timing->scanline_count = (int)(board->timing.frame / board->timing.line);
    timing->line_cycle = (int)(time % board->timing.line);
    timing->dot = timing->line_cycle * 2;
    timing->cpu_cycles[0] = machine->cycle;
    timing->activity[0] = board->z80.halted ? CPU_WAITING : CPU_RUNNING;
}

static uint8_t peek(const machine_t *machine, const memory_t *memory, uint32_t address) {
    const spectrum_t *board = spectrum_seen(machine);
    return memory == board->ports ? spectrum_peek_port(board, address) : 0xFF;
}

/* A tool's access to a port takes the program's own path, with the probe out of the way. */
static uint8_t read_unseen(machine_t *machine, const memory_t *memory, uint32_t address) {
    spectrum_t *board = spectrum_of(machine);
    if (memory != board->ports) return machine_peek(machine, memory, address);
    const probe_listener_t *listener = machine->listener;
    machine->listener = NULL;
    uint8_t value = spectrum_read_port(board, address);
    machine->listener = listener;
    return value;
}

static void write_unseen(machine_t *machine, const memory_t *memory, uint32_t address, uint8_t value) {
    spectrum_t *board = spectrum_of(machine);
    const probe_listener_t *listener = machine->listener;
    machine->listener = NULL;
    ula_catch_up(board);
    if (memory == board->ports)
        spectrum_write_port(board, address, value);
    else if (memory->bus && bus_page(memory->bus, address)->write)
        bus_page(memory->bus, address)->write[address % SPECTRUM_PAGE] = value;
    machine->listener = listener;
}

static void press_nmi(machine_t *machine) { spectrum_of(machine)->z80.nmi_pending = true; }
static void play_tape(machine_t *machine) { deck_set_mode(spectrum_of(machine), DECK_PLAYING); }
static void stop_tape(machine_t *machine) { deck_set_mode(spectrum_of(machine), DECK_HELD); }
static void rewind_tape(machine_t *machine) { deck_rewind(spectrum_of(machine)); }

static const machine_action_t actions[] = {
    {"nmi", "Raises a non-maskable interrupt", press_nmi},
    {"tapePlay", "Plays the tape, whether or not a loader listens", play_tape},
    {"tapeStop", "Stops the tape, until tapePlay or the next loader", stop_tape},
    {"tapeRewind", "Stops the tape and winds it to its start", rewind_tape},
    {0},
};

/* clang-format off */
#define SPECTRUM_ROW(variable, model, ...) \
    static media_match_t detect_##variable(image_t media) { return spectrum_detect(media, model); } \
    static machine_t *create_##variable(const system_t *system, const machine_config_t *config, failure_t *failure) { \
        return create(system, model, config, failure); \
    } \
    const system_t variable = { \
        __VA_ARGS__, .console_type = "Spectrum", .battery_extension = "sav", .port_count = 1, .buttons = buttons, \
        .event_kinds = spectrum_event_kinds, .values = spectrum_values, .cheat_formats = spectrum_cheat_formats, \
        .graphics = &spectrum_graphics, .keyboard = &spectrum_keyboard, .screen_text = &spectrum_screen_text, \
        .snapshots = &spectrum_snapshots, .actions = actions, .demo = "spectrum-demo", .detect = detect_##variable, \
        .file_offset = spectrum_file_offset, \
        .create = create_##variable, .reset = reset, .run = spectrum_run, .catch_up = catch_up, .restored = restored, \
        .timing = timing, .picture = ula_picture, .describe_media = spectrum_describe_media, .peek = peek, \
        .read = read_unseen, .write = write_unseen, .usual_address = spectrum_usual_address, .basic = &spectrum_basic, \
    };
#define EXTENSIONS "tap tzx pzx csw sna z80 szx rom"
#define AS_48K .extensions = EXTENSIONS, .options = options_48k, .devices = spectrum_48k_devices, .drives = &spectrum_drives
#define AS_128K .extensions = EXTENSIONS, .options = options_128k, .devices = spectrum_128k_devices, .drives = &spectrum_drives

SPECTRUM_ROW(spectrum_48k_system, SPECTRUM_48K, .name = "spectrum-48k", .title = "ZX Spectrum 48K", .firmware = firmware_48k, AS_48K)
SPECTRUM_ROW(spectrum_16k_system, SPECTRUM_16K, .name = "spectrum-16k", .title = "ZX Spectrum 16K", .firmware = firmware_48k, AS_48K)
SPECTRUM_ROW(spectrum_128k_system, SPECTRUM_128K, .name = "spectrum-128k", .title = "ZX Spectrum 128K", .firmware = firmware_128k, AS_128K)
SPECTRUM_ROW(spectrum_plus2_system, SPECTRUM_PLUS2, .name = "spectrum-plus2", .title = "ZX Spectrum +2", .firmware = firmware_plus2, AS_128K)
SPECTRUM_ROW(spectrum_plus2a_system, SPECTRUM_PLUS2A, .name = "spectrum-plus2a", .title = "ZX Spectrum +2A", .firmware = firmware_plus2a, AS_128K)
SPECTRUM_ROW(spectrum_plus3_system, SPECTRUM_PLUS3, .name = "spectrum-plus3", .title = "ZX Spectrum +3", .firmware = firmware_plus3,
             .extensions = EXTENSIONS " dsk", .options = options_128k, .devices = spectrum_plus3_devices, .drives = &spectrum_plus3_drives)
/* clang-format on */
