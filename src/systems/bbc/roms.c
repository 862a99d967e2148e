/* Acorn's firmware, and the sockets that it and the user's ROM go into. */
#include "systems/bbc/bbc.h"
#include "systems/bbc/board.h"

#include <string.h>

enum { MOS_SOCKET = BBC_SLOTS, FIRST_MEGABIT_SLOT = 9, MEGABIT_SIZE = 8 * BBC_ROM_SIZE, SMALLEST_ROM = 16 };
enum { COPYRIGHT_OFFSET = 7, TITLE = 9 };

/* clang-format off */
#define ROM(file, what, hash) {.name = (file), .description = (what), .sha1 = (hash), .size = BBC_ROM_SIZE}

const firmware_t bbc_b_firmware[] = {
    ROM("bbc-os12.rom", "BBC Micro OS 1.20", "0d9bcaf6a393c9ce2359ed700ddb53c232c2c45d"),
    ROM("bbc-basic2.rom", "BBC BASIC II", "4a7393f3a45ea309f744441c16723e2ef447a281"),
    ROM("bbc-dfs12.rom", "Acorn DFS 1.20, for the 8271", "7e3c536baeae84d6498a14e8405319e01ee78232"),
    {"bbc-dfs12.rom", "Acorn DFS 0.90, which serves as well", "5cc0f14b8f46855c70eaa653cca4ad079b458732", .size = 0x2000},
    {0},
};

const firmware_t bbc_master_firmware[] = {
    {"bbc-mos320.rom", "Master 128 MOS 3.20 with its sideways ROMs", "3b4218043d3ce1dd0bdf8c2651e8a0b9cd3d1c8a", MEGABIT_SIZE,
     .part_sha1s = "a43b9f07d0846246177a67b1ff92cea96992fbb5 cff80460954b3b9f75c83bd6a301c45d24d118a6 "
                   "b7e85a55f517959912422b02248a03a4d32f6998 96d209441f4cabacf3d4e8e9da68cce918ea923e "
                   "c45fd3c0abdcd32b78d2288addd2a777b19e9a1d 7557e99be10d81c0395df2dc6c2f8e2f95896c29 "
                   "14820174e8ea802f1ae95186285a4592fd519699 909562a77d8c35c18251e69ad0959d27775e2c9b"},
    {"bbc-mos320.rom", "The same with the year printed as 19xx, as Acorn made it", "eacacbec3892dc4809ad5800e6c8299ff9eb528f", MEGABIT_SIZE,
     .part_sha1s = "04d5876999f93fc61a18f172b1fbb3b75db733ac cff80460954b3b9f75c83bd6a301c45d24d118a6 "
                   "b7e85a55f517959912422b02248a03a4d32f6998 96d209441f4cabacf3d4e8e9da68cce918ea923e "
                   "c45fd3c0abdcd32b78d2288addd2a777b19e9a1d 7557e99be10d81c0395df2dc6c2f8e2f95896c29 "
                   "14820174e8ea802f1ae95186285a4592fd519699 d990f41a3a0605127083a3cf7a3a676dd30423ef"},
    {0},
};

const firmware_t bbc_mos35_firmware[] = {
    ROM("bbc-mos350-mos.rom", "Master 128 MOS 3.50", "3b6f5a82a4581da9a0a4ccd203571141720ddbd2"),
    ROM("bbc-mos350-dfs.rom", "MOS 3.50's DFS", "0a1cc8747e49390ae0d80458649ab1df0fbd8372"),
    ROM("bbc-mos350-viewsht.rom", "MOS 3.50's ViewSheet", "7e97cd3539ab973f898bae17714285a6e85042ea"),
    ROM("bbc-mos350-edit.rom", "MOS 3.50's Edit", "85519afe983a5a4cee33d4c061bc4a0c77eef922"),
    ROM("bbc-mos350-basic4.rom", "MOS 3.50's BASIC", "8e9d3eeba3797d966505a538252c73222cb5d202"),
    ROM("bbc-mos350-adfs.rom", "MOS 3.50's ADFS", "c81cf13f11d9783efbebebc63f5525f4373f7cd7"),
    ROM("bbc-mos350-view.rom", "MOS 3.50's View", "313a248dadcd9e0a3a25032c3d2cf388bee7432c"),
    ROM("bbc-mos350-terminal.rom", "MOS 3.50's Terminal", "4ca97b439e8bcecb56531dc3864c1e5778099762"),
    {0},
};

const firmware_t bbc_compact_firmware[] = {
    ROM("bbc-compact-os51.rom", "Master Compact MOS 5.10", "1c5094095160665d6dd8968bff52758f5e461f27"),
    ROM("bbc-compact-adfs210.rom", "The Compact's ADFS 2.10", "a080fff109e19d189c324eb8537e1764b6fb0a01"),
    ROM("bbc-compact-basic48.rom", "The Compact's BASIC", "2278018884c65ef7b4edd174505ac1138e4dc2db"),
    ROM("bbc-compact-utils.rom", "The Compact's utilities", "8134476d88509b024fbc81cba1b4e89cb8e3d655"),
    {0},
};
/* clang-format on */

/* By row of the system's table. The 128K ROM goes on in slots 9 to 15. */
static const uint8_t *sockets_of(const system_t *system) {
    static const uint8_t model_b[] = {MOS_SOCKET, 15, 14, 14}, master[] = {MOS_SOCKET, MOS_SOCKET};
    static const uint8_t mos35[] = {MOS_SOCKET, 9, 10, 11, 12, 13, 14, 15}, compact[] = {MOS_SOCKET, 13, 14, 15};
    if (system == &bbc_b_system) return model_b;
    return system == &bbc_master_system ? master : system == &bbc_mos35_system ? mos35 : compact;
}

/* The MOS's own test: the header points at a zero and "(C)". */
bool bbc_is_sideways_rom(image_t image) {
    if (image.size < SMALLEST_ROM || image.size > BBC_ROM_SIZE) return false;
    size_t copyright = image.bytes[COPYRIGHT_OFFSET];
    return copyright + 4 <= image.size && !memcmp(image.bytes + copyright, "\0(C)", 4);
}

/* An 8K chip shows twice. */
static void fit(bbc_t *board, unsigned socket, image_t image) {
    uint8_t *bytes = socket == MOS_SOCKET ? board->mos->bytes : board->sideways_rom->bytes + socket * BBC_ROM_SIZE;
    memcpy(bytes, image.bytes, MIN(image.size, BBC_ROM_SIZE));
    if (image.size == BBC_ROM_SIZE / 2) memcpy(bytes + image.size, image.bytes, image.size);
    if (image.size == MEGABIT_SIZE)
        memcpy(board->sideways_rom->bytes + FIRST_MEGABIT_SLOT * BBC_ROM_SIZE, image.bytes + BBC_ROM_SIZE,
               MEGABIT_SIZE - BBC_ROM_SIZE);
}

static bool fit_firmware(bbc_t *board, const machine_config_t *config, failure_t *failure) {
    const system_t *system = board->machine.system;
    const uint8_t *sockets = sockets_of(system);
    uint32_t filled = 0;
    for (int row = 0; system->firmware[row].name; row++) {
        if ((filled >> sockets[row] & 1) || config->firmware[row].size != system->firmware[row].size) continue;
        fit(board, sockets[row], config->firmware[row]);
        filled |= 1u << sockets[row];
    }
    for (int row = 0; system->firmware[row].name; row++)
        if (!(filled >> sockets[row] & 1))
            return FAIL(failure, "firmware_missing", "The %s needs %s.", system->title, system->firmware[row].name);
    return true;
}

static unsigned socket_for(const bbc_t *board, image_t rom) {
    return !bbc_is_sideways_rom(rom) ? MOS_SOCKET : board->model == BBC_MODEL_B ? 13 : 8;
}

bool bbc_fit_roms(bbc_t *board, const machine_config_t *config, image_t rom, failure_t *failure) {
    bool sideways = bbc_is_sideways_rom(rom);
    if (rom.size && !sideways && rom.size != BBC_ROM_SIZE)
        return FAIL(failure, "invalid_rom",
                    "This file of %zu bytes is no disc image (.ssd .dsd .adl .adf), no sideways ROM (up to 16K, with "
                    "\"(C)\" in its header) and no replacement for the MOS (exactly 16K). Check that it is whole.",
                    rom.size);
    memset(board->sideways_rom->bytes, 0xFF, board->sideways_rom->size);
    board->has_firmware = sideways || !rom.size;
    if (rom.size) {
        fit(board, socket_for(board, rom), rom);
        board->media_kind = sideways ? "sidewaysRom" : "mos";
    }
    return !board->has_firmware || fit_firmware(board, config, failure);
}

int64_t bbc_file_offset(const machine_t *machine, const machine_config_t *config, place_t place) {
    const bbc_t *board = bbc_seen(machine);
    bool is_rom = !board->has_firmware || !strcmp(board->media_kind, "sidewaysRom");
    unsigned socket = place_memory(place) == board->mos->index ? MOS_SOCKET : place_offset(place) / BBC_ROM_SIZE;
    return is_rom && socket == socket_for(board, config->media) ? (int64_t)(place_offset(place) % BBC_ROM_SIZE) : -1;
}

void bbc_describe_slots(const bbc_t *board, report_t *report) {
    report_list(report, "slots");
    for (unsigned slot = 0; slot < BBC_SLOTS; slot++) {
        bool ram = bbc_is_ram_slot(board, slot);
        const uint8_t *bytes = ram ? board->sideways_ram->bytes + (slot - BBC_FIRST_RAM_SLOT) * BBC_ROM_SIZE
                                   : board->sideways_rom->bytes + slot * BBC_ROM_SIZE;
        bool titled = bbc_is_sideways_rom((image_t){bytes, BBC_ROM_SIZE});
        if (!ram && !titled) continue;
        report_group(report, NULL);
        report_int(report, "slot", slot);
        report_bool(report, "ram", ram);
        if (titled) report_format(report, "title", "%.40s", (const char *)bytes + TITLE);
        report_end(report);
    }
    report_end(report);
}
