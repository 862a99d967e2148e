/* The three rows of the system table: their options, and how a machine is made, reset and looked into. */
#include "systems/sega8/board.h"
#include "systems/sega8/sega8.h"

#include <string.h>

enum { NTSC_CLOCK = 3579545, PAL_CLOCK = 3546895 };
/* Port $3E as the BIOS leaves it, and keeps a copy of at $C000; and as it is at power-on. */
enum { CARTRIDGE_RUNNING = 0xAB, BIOS_RUNNING = 0xE3 };

/* clang-format off */
#define CHOICES(...) (const char *const[]){__VA_ARGS__, NULL}
#define REGION_OPTION {"region", "The television standard. `auto` is NTSC, but PAL for Codemasters' Master System games", .choices = CHOICES("auto", "ntsc", "pal")}
#define MAPPER_OPTION {"mapper", "The cartridge's mapper. `auto` goes by the header and the program's code", .choices = mapper_names}
#define NATIONALITY_OPTION {"nationality", "What programs are told. `auto` follows the header", .choices = CHOICES("auto", "export", "japan")}
#define BIOS_OPTION {"bios", "Start from Sega's BIOS, which must be in a firmware folder", .choices = CHOICES("off", "on")}
#define KEYBOARD_OPTION {"keyboard", "The SK-1100 keyboard. A link cable attaches it too", .choices = CHOICES("off", "on")}
#define PAD_BUTTONS \
    {"up", NULL, BUTTON_UP}, {"down", NULL, BUTTON_DOWN}, {"left", NULL, BUTTON_LEFT}, {"right", NULL, BUTTON_RIGHT}, \
    {"one", "1 b", BUTTON_B}, {"two", "2 a", BUTTON_A}, {"start", "pause", BUTTON_START}
#define KEY_BUTTONS \
    {"key1", "key_1", BUTTON_KEY_1}, {"key2", "key_2", BUTTON_KEY_2}, {"space", NULL, BUTTON_KEY_SPACE}, \
    {"return", "enter", BUTTON_KEY_RETURN}

static const system_option_t sms_options[] = {
    REGION_OPTION, MAPPER_OPTION, NATIONALITY_OPTION, BIOS_OPTION, KEYBOARD_OPTION,
    {"fm", "The YM2413 FM sound unit", .choices = CHOICES("on", "off")},
    {"vdp", "The video chip: `sms1` has no tall modes and masks table addresses", .choices = CHOICES("sms2", "sms1")},
    {0},
};
static const system_option_t game_gear_options[] = {REGION_OPTION, MAPPER_OPTION, NATIONALITY_OPTION, BIOS_OPTION, {0}};
static const system_option_t sg1000_options[] = {
    REGION_OPTION, MAPPER_OPTION, KEYBOARD_OPTION,
    {"ram", "Work RAM: the console has 1k, the SC-3000 2k, and 8k also runs games made for an adapter", .choices = CHOICES("8k", "2k", "1k")},
    {0},
};

static const button_t sms_buttons[] = {PAD_BUTTONS, {"reset", NULL, BUTTON_RESET}, KEY_BUTTONS, {0}};
static const button_t game_gear_buttons[] = {PAD_BUTTONS, {0}};
static const button_t sg1000_buttons[] = {PAD_BUTTONS, KEY_BUTTONS, {0}};
/* clang-format on */

enum { JAPANESE_BIOS_ROW = 2 };
static const firmware_t sms_firmware[] = {
    {"bios.sms", "Master System BIOS 1.3 (optional)", "c315672807d8ddb8d91443729405c766dd95cae7", .size = 0x2000,
     .optional = true},
    {"bios.sms", "Master System II BIOS with Alex Kidd (optional)", "3af7b66248d34eb26da40c92bf2fa4c73a46a051",
     .size = 0x20000, .optional = true},
    {"bios_J.sms", "Japanese Master System BIOS 2.1 (optional)", "a8c1b39a2e41137835eda6a5de6d46dd9fadbaf2",
     .size = 0x2000, .optional = true},
    {0},
};
static const firmware_t game_gear_firmware[] = {
    {"bios.gg", "Game Gear BIOS (optional)", "914aa165e3d879f060be77870d345b60cfeb4ede", .size = 0x400,
     .optional = true},
    {0},
};

static const state_field_t io_fields[] = {
    STATE_FIELD(sega8_t, memory_control),
    STATE_FIELD(sega8_t, io_control),
    STATE_INDEX(sega8_t, audio_control, 3),
    STATE_FIELD(sega8_t, pause_held),
    STATE_END,
};

/* The index of an option's choice, and whether it is this one. A system that lacks the option has chosen nothing. */
static int choice_of(const system_t *system, const machine_config_t *config, const char *name, const char **choice) {
    for (int i = 0; system->options[i].name; i++) {
        if (strcmp(system->options[i].name, name) != 0) continue;
        *choice = system->options[i].choices[config->options[i]];
        return config->options[i];
    }
    *choice = "";
    return 0;
}

static bool chosen(const system_t *system, const machine_config_t *config, const char *name, const char *wanted) {
    const char *choice;
    choice_of(system, config, name, &choice);
    return !strcmp(choice, wanted);
}

/* Many homebrew programs carry the other console's header, so a header never outweighs the file's extension. */
static media_match_t detect(image_t media, unsigned first_code, unsigned last_code) {
    failure_t failure;
    unsigned code = cartridge_region_code(cartridge_program(media));
    return code >= first_code && code <= last_code && cartridge_check(media, &failure) ? MATCH_LIKELY : MATCH_POSSIBLE;
}

static media_match_t detect_sms(image_t media) { return detect(media, 3, 4); }
static media_match_t detect_game_gear(image_t media) { return detect(media, 5, 7); }
static media_match_t detect_sg1000(image_t media) {
    (void)media;
    return MATCH_POSSIBLE;
}

static void reset(machine_t *machine) {
    sega8_t *board = sega8_of(machine);
    bool skips_bios = !board->bios && board->model != MODEL_SG1000;
    z80_reset(&board->z80);
    board->memory_control = board->bios ? BIOS_RUNNING : CARTRIDGE_RUNNING;
    board->io_control = 0xFF;
    board->audio_control = 0;
    if (skips_bios) {
        board->z80.sp = 0xDFF0;
        board->z80.af = Z80_ZERO;
        board->z80.im = 1;
        if (board->model == MODEL_SMS) board->work_ram->bytes[0] = CARTRIDGE_RUNNING;
    }
    vdp_reset(&board->vdp, skips_bios);
    sn76489_reset(&board->psg, board->model == MODEL_SG1000 ? SN76489_DISCRETE : SN76489_SEGA);
    ym2413_init(&board->fm, YM2413_STANDARD);
    ext_port_reset(&board->ext);
    keyboard_reset(&board->keyboard);
    mapper_reset(board);
    board->sdsc = (sdsc_t){0};
}

static bool add_bios(sega8_t *board, const machine_config_t *config, failure_t *failure) {
    const firmware_t *rows = board->machine.system->firmware;
    const image_t *image = NULL;
    for (int i = 0; rows[i].name; i++) {
        const image_t *found = &config->firmware[i];
        if (found->size == rows[i].size && (!image || (i == JAPANESE_BIOS_ROW && board->japanese))) image = found;
    }
    if (!image)
        return FAIL(failure, "missing_firmware",
                    "The option `bios` is on, but no %s was found. Put it in a firmware folder (list_systems gives its "
                    "SHA-1), or leave the option out: games run without it.",
                    rows[0].name);
    board->bios = machine_add_memory(&board->machine, (memory_t){"smsBootRom", "bootRom bios", MEMORY_BOOT_ROM,
                                                                 image->size, .read_only = true,
                                                                 .bank_size = image->size > BANK_SIZE ? BANK_SIZE : 0});
    memcpy(board->bios->bytes, image->bytes, image->size);
    return true;
}

static void choose_region(sega8_t *board, const machine_config_t *config, image_t rom) {
    machine_t *machine = &board->machine;
    const system_t *system = machine->system;
    unsigned code = cartridge_region_code(rom);
    /* Codemasters sold its Master System games in Europe alone. */
    bool european = board->model == MODEL_SMS && board->cartridge.mapper == MAPPER_CODEMASTERS;
    board->pal = chosen(system, config, "region", "auto") ? european : chosen(system, config, "region", "pal");
    board->japanese = chosen(system, config, "nationality", "auto") ? code == 3 || code == 5
                                                                    : chosen(system, config, "nationality", "japan");
    machine->region = board->pal ? "pal" : "ntsc";
    machine->cycles_per_second = board->pal ? PAL_CLOCK : NTSC_CLOCK;
    machine->samples_per_second = (double)machine->cycles_per_second / SN76489_CLOCKS_PER_TICK;
}

static void add_chips(sega8_t *board, const machine_config_t *config) {
    machine_t *machine = &board->machine;
    const system_t *system = machine->system;
    uint32_t ram_size = chosen(system, config, "ram", "1k")   ? 0x400
                        : chosen(system, config, "ram", "2k") ? 0x800
                                                              : 0x2000;
    board->work_ram = machine_add_memory(machine, (memory_t){"smsWorkRam", "ram", MEMORY_WORK_RAM, .size = ram_size});
    machine_fill_ram(board->work_ram, config->seed, 0);
    vdp_model_t vdp = board->model == MODEL_SG1000            ? VDP_TMS9918
                      : board->model == MODEL_GAME_GEAR       ? VDP_GAME_GEAR
                      : chosen(system, config, "vdp", "sms1") ? VDP_SMS1
                                                              : VDP_SMS2;
    vdp_create(&board->vdp, machine, vdp, board->pal);
    machine->frames_per_second = (double)machine->cycles_per_second / (VDP_LINE_CYCLES * board->vdp.line_count);
    board->ports =
        machine_add_memory(machine, (memory_t){"smsPort", "port ports registers", MEMORY_IO, 256, .registers = true});
    board->has_fm = chosen(system, config, "fm", "on");
    board->has_keyboard = chosen(system, config, "keyboard", "on");

    state_add(&machine->state, "cpu", &board->z80, z80_fields);
    state_add(&machine->state, "io", board, io_fields);
    state_add(&machine->state, "psg", &board->psg, sn76489_fields);
    state_add(&machine->state, "sdsc", &board->sdsc, sdsc_fields);
    if (board->model == MODEL_SMS) state_add(&machine->state, "ym2413", &board->fm, ym2413_fields);
    if (board->model == MODEL_GAME_GEAR)
        state_add(&machine->state, "serial", &board->ext, ext_port_fields);
    else
        state_add(&machine->state, "keyboard", &board->keyboard, keyboard_fields);
}

static machine_t *create(const system_t *system, const machine_config_t *config, failure_t *failure) {
    if (!cartridge_check(config->media, failure)) return NULL;
    image_t rom = cartridge_program(config->media);
    machine_t *machine = machine_allocate(system, sizeof(sega8_t));
    sega8_t *board = sega8_of(machine);
    board->model = system == &sms_system ? MODEL_SMS : system == &game_gear_system ? MODEL_GAME_GEAR : MODEL_SG1000;
    board->bus = machine_add_bus(machine, "smsMemory", "smsDebug", 0, 16, SEGA8_PAGE_BITS);
    board->pages = board->bus->pages;
    machine_add_processor(machine, "sms", &z80_model, &board->z80, board->bus);
    const char *mapper_name;
    cartridge_insert(board, rom, choice_of(system, config, "mapper", &mapper_name));
    choose_region(board, config, rom);
    add_chips(board, config);
    if (chosen(system, config, "bios", "on") && !add_bios(board, config, failure)) {
        machine_destroy(machine);
        return NULL;
    }
    z80_power_on(&board->z80);
    reset(machine);
    vdp_power_on(&board->vdp);
    return machine;
}

static void catch_up(machine_t *machine) {
    vdp_catch_up(&sega8_of(machine)->vdp);
    sega8_catch_up_sound(sega8_of(machine));
    ext_port_catch_up(machine);
}

static bool restored(machine_t *machine) {
    sega8_t *board = sega8_of(machine);
    if (machine->cycle > INT64_MAX || (board->cartridge.save_chip != SAVE_CHIP_RAM && !board->cartridge.ram))
        return false;
    board->sound_cycle = machine->cycle - machine->cycle % SN76489_CLOCKS_PER_TICK;
    board->fm_level = 0;
    mapper_remap(board);
    return vdp_restored(&board->vdp);
}

static void timing(const machine_t *machine, timing_t *timing) {
    const sega8_t *board = sega8_seen(machine);
    timing->scanline = vdp_line_at(&board->vdp, machine->cycle);
    timing->scanline_count = board->vdp.line_count;
    timing->line_cycle = (int)(machine->cycle % VDP_LINE_CYCLES);
    timing->dot = timing->line_cycle * 3 / 2;
    timing->cpu_cycles[0] = machine->cycle;
    timing->activity[0] = board->z80.halted ? CPU_WAITING : CPU_RUNNING;
}

static void picture(const machine_t *machine, picture_t *picture) { vdp_picture(&sega8_seen(machine)->vdp, picture); }

static uint8_t peek(const machine_t *machine, const memory_t *memory, uint32_t address) {
    const sega8_t *board = sega8_seen(machine);
    const vdp_t *vdp = &board->vdp;
    if (memory == board->ports) return sega8_peek_port(board, address);
    if (memory == vdp->register_memory) return vdp->chip.registers[address];
    if (memory == vdp->sprite_memory)
        return vdp->chip.vram->bytes[(vdp_sprite_table(vdp) + address) % TMS9918_VRAM_SIZE];
    return mapper_read(board, address);
}

static void poked(machine_t *machine, const memory_t *memory, uint32_t offset) {
    sega8_t *board = sega8_of(machine);
    if (memory == board->vdp.chip.vram) board->vdp.sprite_rows_stale = true;
    if (memory == board->vdp.cram) vdp_refresh_colours(&board->vdp);
    if (memory == board->cartridge.flash_memory && offset > board->cartridge.address_mask) mapper_remap(board);
}

/* A tool's access takes the program's own path, with the probe out of the way. `value` is NULL for a read. */
static uint8_t access_unseen(machine_t *machine, const memory_t *memory, uint32_t address, const uint8_t *value) {
    sega8_t *board = sega8_of(machine);
    vdp_t *vdp = &board->vdp;
    const probe_listener_t *listener = machine->listener;
    bool log_paused = machine->code_log_paused;
    uint8_t result = 0;
    machine->listener = NULL;
    machine->code_log_paused = true;
    if (!value)
        result = memory == board->ports ? sega8_read_port(board, address) : peek(machine, memory, address);
    else if (memory == board->ports)
        sega8_write_port(board, address, *value);
    else if (memory == vdp->register_memory)
        vdp_write_register(vdp, address, *value);
    else if (memory == vdp->sprite_memory)
        machine_poke(machine, vdp->chip.vram, (vdp_sprite_table(vdp) + address) % TMS9918_VRAM_SIZE, *value);
    else
        mapper_write(board, address, *value);
    machine->listener = listener;
    machine->code_log_paused = log_paused;
    return result;
}

static uint8_t read_unseen(machine_t *machine, const memory_t *memory, uint32_t address) {
    return access_unseen(machine, memory, address, NULL);
}

static void write_unseen(machine_t *machine, const memory_t *memory, uint32_t address, uint8_t value) {
    access_unseen(machine, memory, address, &value);
}

/* The first 32 KB of ROM usually stay in place, and the other banks take turns at $8000. */
static int64_t usual_address(const machine_t *machine, place_t place) {
    const sega8_t *board = sega8_seen(machine);
    const memory_t *memory = &machine->memories[place_memory(place)];
    uint32_t offset = place_offset(place);
    if (memory == board->work_ram) return SEGA8_RAM_START + offset;
    bool rom = memory == board->cartridge.rom || memory == board->bios;
    if (rom && offset < 0x8000 && bus_place(board->bus, offset) == place) return offset;
    if (!memory->bank_size || bus_find_address(board->bus, place, 0) >= 0) return -1;
    return rom && offset < 0x8000 ? offset : 0x8000 + offset % BANK_SIZE;
}

/* clang-format off */
#define SHARED_MEMBERS \
    .console_type = "Sms", .battery_extension = "sav", .port_count = 2, .event_kinds = sega8_event_kinds, \
    .values = sega8_values, .cheat_formats = sega8_cheat_formats, .copier_header_size = cartridge_copier_header_size, \
    .file_offset = cartridge_file_offset, .mend_checksum = cartridge_mend_checksum, \
    .create = create, .reset = reset, .run = sega8_run, .catch_up = catch_up, .restored = restored, .timing = timing, \
    .picture = picture, .describe_media = cartridge_describe_media, .peek = peek, .read = read_unseen, \
    .write = write_unseen, .poked = poked, .usual_address = usual_address

const system_t sms_system = {
    .name = "sms", .title = "Sega Master System", .extensions = "sms", .detect = detect_sms,
    .buttons = sms_buttons, .options = sms_options, .firmware = sms_firmware,
    .devices = sms_devices, .graphics = &sega8_graphics, .cable = &mark_3_cable, SHARED_MEMBERS,
};

const system_t game_gear_system = {
    .name = "gg", .title = "Sega Game Gear", .extensions = "gg", .detect = detect_game_gear,
    .buttons = game_gear_buttons, .options = game_gear_options, .firmware = game_gear_firmware,
    .devices = game_gear_devices, .graphics = &sega8_graphics, .cable = &gear_to_gear_cable, SHARED_MEMBERS,
};

const system_t sg1000_system = {
    .name = "sg1000", .title = "Sega SG-1000", .extensions = "sg sc", .detect = detect_sg1000,
    .buttons = sg1000_buttons, .options = sg1000_options,
    .devices = sg1000_devices, .graphics = &sg1000_graphics, .cable = &mark_3_cable, SHARED_MEMBERS,
};
/* clang-format on */
