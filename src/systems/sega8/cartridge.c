/* A cartridge's file. No header names the mapper, so it is told from the stores that the program contains. */
#include "systems/sega8/board.h"

#include <stdio.h>
#include <string.h>

enum {
    COPIER_HEADER = 512,
    SMALLEST_ROM = 16,
    LARGEST_ROM = 4 << 20,
    UNBANKED_SIZE = 0xC000,
    SMALLEST_FLASH = 0x80000
};
enum { LD_ADDRESS_A = 0x32, LD_HL = 0x21, LD_DE = 0x11 };

const char *const mapper_names[] = {"auto", "none",    "sega",    "eeprom", "flash",    "codemasters", "korean",
                                    "msx",  "nemesis", "janggun", "4pak",   "ram-2000", "ram-8000",    NULL};

size_t cartridge_copier_header_size(image_t media) {
    return media.size > BANK_SIZE && media.size % BANK_SIZE == COPIER_HEADER ? COPIER_HEADER : 0;
}

image_t cartridge_program(image_t media) {
    size_t skipped = cartridge_copier_header_size(media);
    return skipped ? (image_t){media.bytes + skipped, media.size - skipped} : media;
}

static bool has_text(image_t rom, size_t offset, const char *text) {
    return rom.size >= offset + 16 && !memcmp(rom.bytes + offset, text, strlen(text));
}

static unsigned word_at(const uint8_t *bytes) { return bytes[0] | bytes[1] << 8; }

static const uint8_t *find_header(image_t rom) {
    for (size_t end = 0x8000; end >= 0x2000; end /= 2)
        if (has_text(rom, end - 16, "TMR SEGA")) return rom.bytes + end - 16;
    return NULL;
}

/* 0 for a code that means nothing. */
static size_t declared_size(const uint8_t *header) {
    static const uint16_t kilobytes[16] = {[0xA] = 8, 16, 32, 48, 64, 128, [0] = 256, 512, 1024};
    return (size_t)kilobytes[header[15] & 0x0F] << 10;
}

unsigned cartridge_region_code(image_t rom) {
    const uint8_t *header = find_header(rom);
    return header ? header[15] >> 4 : 0;
}

static const char *foreign_kind(image_t rom) {
    static const struct {
        const char *signature, *kind;
    } kinds[] = {{"NES\x1A", "a NES ROM"},
                 {"PK\x03\x04", "a zip archive"},
                 {"\x89PNG", "a picture"},
                 {"\177ELF", "an ELF program"},
                 {"%PDF", "a document"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (has_text(rom, 0, kinds[i].signature)) return kinds[i].kind;
    bool text = true, blank = true;
    for (size_t i = 0; i < rom.size && (text || blank); i++) {
        text = text && rom.bytes[i] < 0x7F && (rom.bytes[i] >= ' ' || (rom.bytes[i] >= '\t' && rom.bytes[i] <= '\r'));
        blank = blank && rom.bytes[i] == rom.bytes[0];
    }
    return text ? "text" : blank ? "one byte over and over" : NULL;
}

bool cartridge_check(image_t media, failure_t *failure) {
    image_t rom = cartridge_program(media);
    if (rom.size < SMALLEST_ROM)
        return FAIL(failure, "invalid_rom",
                    "The file has %zu bytes, too few for a cartridge. Give the whole .sms, .gg or .sg file.", rom.size);
    if (rom.size > LARGEST_ROM)
        return FAIL(
            failure, "unsupported_cartridge",
            "The file has %zu bytes, but Sega's 8-bit mappers reach 4 MB at most. Check that it is for this system.",
            rom.size);
    /* Size codes are often wrong, so only a file that also ends in mid-bank counts as cut off. */
    const uint8_t *header = find_header(rom);
    if (header && header[15] >> 4 && declared_size(header) > rom.size && rom.size % 0x2000)
        return FAIL(failure, "invalid_rom",
                    "The file has %zu bytes, but its header says %zu, so it seems cut off. Copy it again, or pad a "
                    "program of your own to a multiple of 8 KB.",
                    rom.size, declared_size(header));
    const char *kind = foreign_kind(rom);
    if (kind)
        return FAIL(failure, "invalid_rom", "The file is %s, not a Sega 8-bit cartridge. Give a .sms, .gg or .sg file.",
                    kind);
    return true;
}

static int count_instructions(image_t rom, uint8_t opcode, unsigned operand) {
    int count = 0;
    const uint8_t *end = rom.bytes + rom.size - 2;
    for (const uint8_t *at = rom.bytes; (at = memchr(at, opcode, end - at)); at++) count += word_at(at + 1) == operand;
    return count;
}

static int stores(image_t rom, unsigned address) { return count_instructions(rom, LD_ADDRESS_A, address); }

/* The first place from `from` on at which these bytes stand, or the end of the file. */
static size_t find_code(image_t rom, size_t from, const char *code) {
    size_t length = strlen(code);
    for (; from + length <= rom.size; from++)
        if (rom.bytes[from] == (uint8_t)code[0] && !memcmp(rom.bytes + from, code, length)) return from;
    return rom.size;
}

static bool has_code(image_t rom, const char *code) { return find_code(rom, 0, code) < rom.size; }

static bool refers_to(image_t rom, unsigned address) {
    return stores(rom, address) || count_instructions(rom, LD_HL, address) || count_instructions(rom, LD_DE, address);
}

/* Every flash command opens with $AA to $5555 and $55 to $2AAA. */
static bool unlocks_flash(image_t rom) {
    enum { REACH = 16 };
    for (size_t at = REACH; (at = find_code(rom, at, "\xAA\x2A")) + REACH < rom.size; at++) {
        image_t window = {rom.bytes + at - REACH, 2 * (size_t)REACH};
        bool loads_key = has_code(window, "\x3E\xAA") || has_code(window, "\x36\xAA");
        if (loads_key && refers_to(window, 0x5555) && refers_to(window, 0x2AAA)) return true;
    }
    return false;
}

static bool has_codemasters_header(image_t rom) {
    return rom.size >= 0x8000 && word_at(rom.bytes + 0x7FE6) + word_at(rom.bytes + 0x7FE8) == 0x10000 &&
           !has_text(rom, 0x7FE0, "SDSC");
}

static bool is_blank(image_t rom, size_t first, size_t size) {
    return rom.size >= first + size && !memcmp(rom.bytes + first, rom.bytes + first + 1, size - 1);
}

static mapper_t guess_sg1000_mapper(image_t rom) {
    int low_stores = 0;
    for (size_t i = 0; i + 2 < rom.size; i++) low_stores += rom.bytes[i] == LD_ADDRESS_A && rom.bytes[i + 2] >> 5 == 1;
    /* Conversions from the MSX came with an adapter that has RAM where their ROM has a hole. */
    if (is_blank(rom, 0x2000, 0x2000) && !is_blank(rom, 0x4000, 0x2000) && low_stores >= 8) return MAPPER_RAM_2000;
    return rom.size <= 0x8000 ? MAPPER_RAM_8000 : MAPPER_NONE;
}

/* Graphics hold chance matches, so another mapper must have clearly more stores than Sega's. */
static mapper_t guess_banked_mapper(image_t rom) {
    int sega = stores(rom, 0xFFFF), korean = stores(rom, 0xA000);
    int msx_high = stores(rom, 0x0002) + stores(rom, 0x0003);

    if (stores(rom, 0x3FFE) && stores(rom, 0x7FFF) && stores(rom, 0xBFFF)) return MAPPER_4PAK;
    if (find_header(rom) && refers_to(rom, 0xFFFC)) return MAPPER_SEGA;
    if (stores(rom, 0x4000) > 1 && stores(rom, 0x6000) > 1 && stores(rom, 0x8000) > 1 && korean > 1)
        return MAPPER_JANGGUN;
    if (msx_high > sega + 1 && stores(rom, 0x0001))
        /* One such cartridge starts in its last 8 KB, and has no code at the start of its file. */
        return is_blank(rom, 0, 3) && !is_blank(rom, rom.size - 0x2000, 3) ? MAPPER_NEMESIS : MAPPER_MSX;
    return korean > sega + 1 ? MAPPER_KOREAN : MAPPER_SEGA;
}

static mapper_t guess_mapper(image_t rom, sega8_model_t model) {
    bool banked = rom.size > UNBANKED_SIZE;
    if (model == MODEL_SG1000 && !banked) return guess_sg1000_mapper(rom);
    if (has_codemasters_header(rom)) return MAPPER_CODEMASTERS;
    if (model != MODEL_SG1000 && unlocks_flash(rom)) return MAPPER_FLASH;
    if (banked) return guess_banked_mapper(rom);
    /* Small cartridges have no mapper, unless they plainly want battery RAM: LD A,8 and LD ($FFFC),A. */
    return has_code(rom, "\x3E\x08\x32\xFC\xFF") ? MAPPER_SEGA : MAPPER_NONE;
}

static void add_cartridge_ram(sega8_t *board) {
    cartridge_t *cartridge = &board->cartridge;
    memory_t ram = {"smsCartRam", "cartRam", MEMORY_SAVE_RAM, .size = 0x2000};
    switch (cartridge->mapper) {
    case MAPPER_SEGA:
    case MAPPER_EEPROM:
    case MAPPER_FLASH:
        ram.size = 0x8000;
        ram.bank_size = BANK_SIZE;
        ram.battery = true;
        break;
    case MAPPER_RAM_8000: ram.size = BANK_SIZE; break;
    case MAPPER_CODEMASTERS:
    case MAPPER_RAM_2000: break;
    default: return;
    }
    cartridge->ram = machine_add_memory(&board->machine, ram);
    if (cartridge->mapper == MAPPER_EEPROM) memset(cartridge->ram->bytes, 0xFF, EEPROM_93C46_SIZE);
}

void cartridge_insert(sega8_t *board, image_t rom, mapper_t mapper) {
    cartridge_t *cartridge = &board->cartridge;
    cartridge->mapper = mapper == MAPPER_AUTO ? guess_mapper(rom, board->model) : mapper;
    /* Only Game Gear cartridges have an EEPROM, and they look like any other until they use it. */
    bool may_be_eeprom = mapper == MAPPER_AUTO && cartridge->mapper == MAPPER_SEGA && board->model == MODEL_GAME_GEAR;
    cartridge->save_chip = mapper == MAPPER_EEPROM ? SAVE_CHIP_EEPROM
                           : may_be_eeprom         ? SAVE_CHIP_UNKNOWN
                                                   : SAVE_CHIP_RAM;
    cartridge->file_size = rom.size;
    uint32_t span = cartridge->mapper == MAPPER_FLASH ? SMALLEST_FLASH : BANK_SIZE;
    while (span < rom.size) span *= 2;
    cartridge->address_mask = span - 1;

    bool small_banks = cartridge->mapper >= MAPPER_MSX && cartridge->mapper <= MAPPER_JANGGUN;
    size_t size = (rom.size + SEGA8_PAGE_SIZE - 1) & ~(size_t)(SEGA8_PAGE_SIZE - 1);
    cartridge->rom =
        machine_add_memory(&board->machine, (memory_t){"smsPrgRom", "rom", MEMORY_PRG_ROM, size, .read_only = true,
                                                       .bank_size = BANK_SIZE >> small_banks});
    memset(cartridge->rom->bytes, 0xFF, size);
    memcpy(cartridge->rom->bytes, rom.bytes, rom.size);
    add_cartridge_ram(board);
    if (cartridge->mapper == MAPPER_FLASH) {
        cartridge->flash_memory = machine_add_memory(
            &board->machine, (memory_t){"smsCartFlash", "flash", MEMORY_OTHER, span + span / FLASH_SECTOR,
                                        .battery = true, .bank_size = BANK_SIZE});
        memset(cartridge->flash_memory->bytes, 0xFF, span);
    }
    state_add(&board->machine.state, "mapper", cartridge, cartridge_fields);
}

/* The sum leaves out the header, and reaches as far as the header's size code says. -1 if the ROM does not. */
static int sega_checksum(image_t rom, const uint8_t *header) {
    size_t size = declared_size(header), gap = MIN(size, 0x8000) - 16;
    if (!size || size > rom.size) return -1;
    uint16_t sum = 0;
    for (size_t i = 0; i < size - (size == UNBANKED_SIZE ? 16 : 0); i++) sum += i - gap < 16 ? 0 : rom.bytes[i];
    return sum;
}

static void put_word(uint8_t *bytes, uint16_t word) { bytes[0] = word & 0xFF, bytes[1] = word >> 8; }

/* Codemasters add up the words of the banks that their header counts, without Sega's header. The sum and its negative,
 * which follows it, cancel out. */
static void mend_codemasters_checksum(uint8_t *rom, size_t size) {
    uint16_t sum = 0;
    for (size_t i = 0; i + 1 < MIN(size, rom[0x7FE0] * (size_t)BANK_SIZE); i += 2)
        sum += i - 0x7FF0 < 16 ? 0 : word_at(rom + i);
    /* A pair of zeros would hide which mapper the cartridge has. */
    if (!sum) return;
    put_word(rom + 0x7FE6, sum);
    put_word(rom + 0x7FE8, -sum);
}

const char *cartridge_mend_checksum(uint8_t *file, size_t size) {
    image_t rom = cartridge_program((image_t){file, size});
    bool codemasters = has_codemasters_header(rom);
    if (codemasters) mend_codemasters_checksum(file + (size - rom.size), rom.size);
    const uint8_t *header = find_header(rom);
    int sum = header ? sega_checksum(rom, header) : -1;
    if (sum < 0) return codemasters ? "Codemasters header" : NULL;
    put_word(file + (header - file) + 10, sum);
    return codemasters ? "Sega and Codemasters headers" : "Sega header";
}

int64_t cartridge_file_offset(const machine_t *machine, const machine_config_t *config, place_t place) {
    if (place_memory(place) != sega8_seen(machine)->cartridge.rom->index) return -1;
    return (int64_t)cartridge_copier_header_size(config->media) + place_offset(place);
}

static void describe_sdsc_text(report_t *report, const char *name, image_t rom, size_t pointer) {
    char text[256];
    size_t start = word_at(rom.bytes + pointer);
    if (!start || start == 0xFFFF || start >= rom.size) return;
    snprintf(text, sizeof text, "%.*s", (int)MIN(rom.size - start, sizeof text - 1), (const char *)rom.bytes + start);
    report_text(report, name, text);
}

void cartridge_describe_media(const machine_t *machine, report_t *report) {
    static const char *const regions[16] = {
        [3] = "SMS Japan", "SMS Export", "GG Japan", "GG Export", "GG International"};
    const sega8_t *board = sega8_seen(machine);
    const cartridge_t *cartridge = &board->cartridge;
    image_t rom = {cartridge->rom->bytes, cartridge->file_size};
    const uint8_t *header = find_header(rom);
    report_text(report, "mapper",
                mapper_names[cartridge->save_chip == SAVE_CHIP_EEPROM ? MAPPER_EEPROM : cartridge->mapper]);
    report_int(report, "romSize", (int64_t)rom.size);
    report_int(report, "bankCount", (int64_t)((rom.size + cartridge->rom->bank_size - 1) / cartridge->rom->bank_size));
    report_text(report, "nationality", board->japanese ? "japan" : "export");
    report_bool(report, "hasHeader", header);
    if (header) {
        char product[16];
        snprintf(product, sizeof product, "%.0d%04X", header[14] >> 4, word_at(header + 12));
        report_int(report, "headerOffset", header - rom.bytes);
        report_text(report, "productCode", product);
        report_int(report, "version", header[14] & 0x0F);
        report_text(report, "regionCode", regions[header[15] >> 4] ? regions[header[15] >> 4] : "unknown");
        report_int(report, "checksum", word_at(header + 10));
        report_bool(report, "checksumValid", sega_checksum(rom, header) == (int)word_at(header + 10));
    }
    if (!has_text(rom, 0x7FE0, "SDSC")) return;
    describe_sdsc_text(report, "author", rom, 0x7FEA);
    describe_sdsc_text(report, "title", rom, 0x7FEC);
    describe_sdsc_text(report, "notes", rom, 0x7FEE);
}
