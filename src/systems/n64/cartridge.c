/* A cartridge image in any of the three byte orders, and what its header and boot code tell. */
#include "base/hash.h"
#include "base/text.h"
#include "systems/n64/n64.h"

enum {
    ENTRY = 8,
    CHECKSUM = 0x10,
    TITLE = 0x20,
    TITLE_LENGTH = 20,
    GAME_CODE = 0x3B,
    GAME_ID = 0x3C,
    COUNTRY = 0x3E,
    VERSION = 0x3F
};
/* Boot code loads and sums a whole megabyte, and those who make shorter images count on zeros there. */
enum { SMALLEST_ROM = N64_BOOT_END + (1 << 20), LARGEST_ROM = 1 << PLACE_OFFSET_BITS, UNKNOWN_ORDER = -1 };

/* A PAL cartridge's 71xx has the boot code and seed of the 61xx beside it. */
static const n64_cic_t cics[] = {
    {"6101", 0x6170A4A1, 0x3F},      {"6102/7101", 0x90BB6CB5, 0x3F}, {"7102", 0x009E9EA3, 0x3F},
    {"6103/7103", 0x0B050EE0, 0x78}, {"6105/7105", 0x98BC2C86, 0x91}, {"6106/7106", 0xACC8580A, 0x85},
};

/* An EEPROM must tell its size before the game has used it, so the games with the large one are known by their ID. */
static const char large_eeprom_games[] = "B7 CW CZ D2 D3 D6 DO EP EV FU GC GT IM K4 M8 MV MX NB PD PP R7 RZ UB YS";

/* The first word sets the PI's timing: $80371240 on nearly all cartridges. .z64 is 0, .v64 1 and .n64 3. */
static int byte_order(image_t media) {
    static const int orders[] = {0, 1, 3};
    for (size_t i = 0; media.size >= 4 && i < COUNT_OF(orders); i++)
        if (media.bytes[orders[i]] == 0x80 && (media.bytes[1 ^ orders[i]] & 0xEF) == 0x27) return orders[i];
    return UNKNOWN_ORDER;
}

media_match_t n64_cartridge_detect(image_t media) {
    int order = byte_order(media);
    return order != UNKNOWN_ORDER && media.bytes[2 ^ order] == 0x12 && media.bytes[3 ^ order] == 0x40 ? MATCH_CERTAIN
                                                                                                      : MATCH_POSSIBLE;
}

bool n64_cartridge_check(image_t media, failure_t *failure) {
    if (media.size < N64_BOOT_END)
        return FAIL(
            failure, "invalid_rom",
            "The file has %zu bytes, but a Nintendo 64 ROM's header and boot code alone take 4096. Is it cut off?",
            media.size);
    if (byte_order(media) == UNKNOWN_ORDER)
        return FAIL(failure, "invalid_rom",
                    "This is not a Nintendo 64 ROM: it does not start with 80 37 12 40 in any byte order. Load a .z64, "
                    ".v64 or .n64 image, or name another `system`.");
    if (media.size > LARGEST_ROM)
        return FAIL(failure, "unsupported_cartridge",
                    "The ROM has %zu bytes, and at most 128 MB can be loaded. Trim its padding.", media.size);
    return true;
}

static const n64_cic_t *cic_of(const uint8_t *rom) {
    uint32_t crc = hash_crc32(rom + N64_BOOT_CODE, N64_BOOT_END - N64_BOOT_CODE);
    for (size_t i = 0; i < COUNT_OF(cics); i++)
        if (cics[i].boot_code_crc == crc) return &cics[i];
    return NULL;
}

void n64_cartridge_insert(n64_t *board, image_t media) {
    n64_cartridge_t *cartridge = &board->cartridge;
    uint32_t size = MAX(SMALLEST_ROM, (media.size + VR4300_PAGE_SIZE - 1) & -(size_t)VR4300_PAGE_SIZE);
    cartridge->rom = machine_add_memory(&board->machine, (memory_t){"n64PrgRom", "rom cartridge", MEMORY_PRG_ROM, size,
                                                                    .read_only = true, .logged_by_board = true});
    cartridge->file_size = (uint32_t)media.size;
    cartridge->byte_order = byte_order(media);
    uint8_t *rom = memcpy(cartridge->rom->bytes, media.bytes, media.size);
    for (uint32_t at = 0, order = cartridge->byte_order; order && at < media.size; at += 4) {
        const uint8_t word[4] = {rom[at ^ order], rom[(at + 1) ^ order], rom[(at + 2) ^ order], rom[(at + 3) ^ order]};
        memcpy(rom + at, word, sizeof word);
    }
    cartridge->cic = cic_of(rom);
}

int64_t n64_cartridge_file_offset(const machine_t *machine, const machine_config_t *config, place_t place) {
    (void)config;
    const n64_cartridge_t *cartridge = &n64_seen(machine)->cartridge;
    return place_memory(place) == cartridge->rom->index ? (int64_t)(place_offset(place) ^ cartridge->byte_order) : -1;
}

/* What Nintendo's boot code makes of the megabyte after it. Its versions are told apart by their CIC's seed. */
static void sum_as_boot_code(const uint8_t *rom, uint8_t seed, uint32_t halves[2]) {
    enum { SEED_6103 = 0x78, SEED_6105 = 0x91, SEED_6106 = 0x85, TABLE_6105 = 0x750 };
    uint32_t start = seed * (seed == SEED_6103 || seed == SEED_6106 ? 0x6C078965u : 0x5D588B65u) + 1;
    uint32_t total = start, carries = start, parity = start, rotated_total = start, mixed = start, chained = start;
    for (uint32_t at = N64_BOOT_END; at < SMALLEST_ROM; at += 4) {
        uint32_t word = mips_word(rom + at), rotated = word << (word & 31) | word >> (-word & 31);
        carries += __builtin_add_overflow(total, word, &total);
        parity ^= word;
        rotated_total += rotated;
        mixed ^= mixed > word ? rotated : total ^ word;
        chained += word ^ (seed == SEED_6105 ? mips_word(rom + TABLE_6105 + (at & 0xFF)) : rotated_total);
    }
    const uint32_t parts[2][3] = {{total, carries, parity}, {rotated_total, mixed, chained}};
    for (int i = 0; i < 2; i++) {
        uint32_t pair = seed == SEED_6106 ? parts[i][0] * parts[i][1] : parts[i][0] ^ parts[i][1];
        halves[i] = seed == SEED_6103 || seed == SEED_6106 ? pair + parts[i][2] : pair ^ parts[i][2];
    }
}

const char *n64_cartridge_mend_checksum(uint8_t *file, size_t size) {
    int order = byte_order((image_t){file, size});
    if (order == UNKNOWN_ORDER) return NULL;
    uint8_t *rom = alloc_zeroed(SMALLEST_ROM);
    for (size_t at = 0; at < MIN(size, SMALLEST_ROM); at++) rom[at ^ order] = file[at];
    const n64_cic_t *cic = cic_of(rom);
    if (cic) {
        uint32_t halves[2];
        sum_as_boot_code(rom, cic->seed, halves);
        for (int i = 0; i < 8; i++) file[(CHECKSUM + i) ^ order] = halves[i / 4] >> (24 - i % 4 * 8) & 0xFF;
    }
    free(rom);
    return cic ? "N64 boot code" : NULL;
}

bool n64_cartridge_is_pal(const n64_cartridge_t *cartridge) {
    uint8_t country = cartridge->rom->bytes[COUNTRY];
    return country && strchr("DFHILPSUWXYZ", country);
}

/* The homebrew header has the ID "ED", and the save type in place of the version's upper half. */
static bool has_homebrew_header(const uint8_t *rom) { return !memcmp(rom + GAME_ID, "ED", 2); }

n64_save_type_t n64_cartridge_save_type(const n64_cartridge_t *cartridge) {
    static const uint8_t declared[16] = {SAVE_NONE,        SAVE_EEPROM_4K, SAVE_EEPROM_16K, SAVE_SRAM,
                                         SAVE_SRAM_BANKED, SAVE_FLASH,     SAVE_SRAM_1M};
    const uint8_t *rom = cartridge->rom->bytes;
    if (has_homebrew_header(rom)) return declared[rom[VERSION] >> 4];
    const char id[] = {(char)rom[GAME_ID], (char)rom[GAME_ID + 1], '\0'};
    return rom[GAME_CODE] == 'N' && strlen(id) == 2 && text_has_word(large_eeprom_games, id) ? SAVE_EEPROM_16K
                                                                                             : SAVE_AUTO;
}

static void report_header_text(report_t *report, const char *name, const uint8_t *bytes, int length) {
    while (length && bytes[length - 1] <= ' ') length--;
    report_format(report, name, "%.*s", length, (const char *)bytes);
}

void n64_cartridge_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    const n64_cartridge_t *cartridge = &board->cartridge;
    const uint8_t *rom = cartridge->rom->bytes;
    report_header_text(report, "title", rom + TITLE, TITLE_LENGTH);
    report_header_text(report, "gameCode", rom + GAME_CODE, 4);
    report_int(report, "version", rom[VERSION]);
    report_int(report, "romSize", cartridge->file_size);
    report_text(report, "byteOrder", cartridge->byte_order == 3 ? "n64" : cartridge->byte_order ? "v64" : "z64");
    report_format(report, "entryPoint", "%08X", mips_word(rom + ENTRY));
    report_format(report, "checksum", "%08X%08X", mips_word(rom + CHECKSUM), mips_word(rom + CHECKSUM + 4));
    report_text(report, "cic", cartridge->cic ? cartridge->cic->name : "other");
    report_bool(report, "homebrewHeader", has_homebrew_header(rom));
    report_int(report, "rdramSize", board->rdram_size);
    n64_saves_describe(machine, report);
}
