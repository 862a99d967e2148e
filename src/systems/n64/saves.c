/* The cartridge's save chips. A ROM does not say which it came with, so all are there unless a header or the user says
 * otherwise: an EEPROM answers on the Joybus, and the PI's domain 2 is SRAM until it gets a FlashRAM command. */
#include "systems/n64/n64.h"

enum { EEPROM_SIZE = 0x800, SRAM_SIZE = 0x8000, FLASH_SIZE = 0x20000, EEPROM_BLOCK = 8 };
enum { EEPROM_INFO = 0, EEPROM_READ = 4, EEPROM_WRITE = 5, EEPROM_RESET = 0xFF };
enum { FLASH_COMMANDS = 0x10000, FLASH_SECTOR = 0x4000, SRAM_BANK_SHIFT = 18, WHOLE_CHIP = 0xFFFF };
enum { FLASH_READING, FLASH_SHOWING_STATUS, FLASH_SHOWING_ID, FLASH_LOADING };
enum { STATUS_PROGRAMMED = 4, STATUS_ERASED = 8 };

const char *const n64_save_type_names[] = {"auto",     "none",   "eeprom4k", "eeprom16k", "sram",
                                           "sram768k", "sram1m", "flash",    NULL};

static const state_field_t fields[] = {
    STATE_INDEX(n64_saves_t, used, SAVE_FLASH), STATE_INDEX(n64_saves_t, flash_mode, FLASH_LOADING),
    STATE_FIELD(n64_saves_t, flash_status),     STATE_FIELD(n64_saves_t, erase_page),
    STATE_FIELD(n64_saves_t, page_buffer),      STATE_END,
};

static memory_t *add_battery(n64_t *board, const char *name, const char *aliases, bool is_main, uint32_t size,
                             uint8_t fill) {
    memory_t *memory = machine_add_memory(
        &board->machine, (memory_t){name, aliases, is_main ? MEMORY_SAVE_RAM : MEMORY_OTHER, size, .battery = true});
    memset(memory->bytes, fill, size);
    return memory;
}

/* The order and sizes make the battery file that of RetroArch's cores, whatever the cartridge has. */
void n64_saves_create(n64_t *board, n64_save_type_t type) {
    n64_saves_t *saves = &board->saves;
    bool eeprom = type == SAVE_EEPROM_4K || type == SAVE_EEPROM_16K;
    saves->type = type;
    saves->eeprom = add_battery(board, "n64Eeprom", "eeprom", eeprom, EEPROM_SIZE, 0xFF);
    saves->paks = add_battery(board, "n64ControllerPak", "controllerPak mempak", false, N64_PORTS * N64_PAK_SIZE, 0);
    saves->sram = add_battery(board, "n64Sram", "sram", !eeprom && type != SAVE_FLASH, SRAM_SIZE, 0xFF);
    saves->flash = add_battery(board, "n64FlashRam", "flash flashRam", type == SAVE_FLASH, FLASH_SIZE, 0xFF);
    for (unsigned port = 0; port < N64_PORTS; port++) n64_pak_format(saves->paks->bytes + port * N64_PAK_SIZE, port);
    state_add(&board->machine.state, "saves", saves, fields);
}

unsigned n64_eeprom_answer(n64_t *board, joybus_message_t *message) {
    n64_saves_t *saves = &board->saves;
    processor_t *cpu = board->machine.processors;
    if (saves->type != SAVE_AUTO && saves->type != SAVE_EEPROM_4K && saves->type != SAVE_EEPROM_16K) return 0;
    uint8_t command = message->sent[0];
    if (command == EEPROM_INFO || command == EEPROM_RESET) {
        message->reply[1] = saves->type == SAVE_EEPROM_16K ? 0xC0 : 0x80;
        return 3;
    }
    bool write = command == EEPROM_WRITE;
    if ((!write && command != EEPROM_READ) || message->length < (write ? 2 + EEPROM_BLOCK : 2)) return 0;
    uint32_t address =
        message->sent[1] * EEPROM_BLOCK % (saves->type == SAVE_EEPROM_4K ? EEPROM_SIZE / 4 : EEPROM_SIZE);
    if (saves->type == SAVE_AUTO && !saves->used) saves->used = SAVE_EEPROM_4K;
    if (write)
        probe_dma_write(cpu, saves->eeprom, address, message->sent + 2, EEPROM_BLOCK);
    else
        probe_dma_read(cpu, saves->eeprom, address, message->reply, EEPROM_BLOCK);
    return write ? 1 : EEPROM_BLOCK;
}

static bool is_flash(const n64_saves_t *saves) {
    return saves->type == SAVE_FLASH || (saves->type == SAVE_AUTO && saves->used == SAVE_FLASH);
}

/* Where a byte of SRAM is kept, or NULL. What lies beyond the first 32 KB takes the FlashRAM's room. */
static const memory_t *locate_sram(const n64_saves_t *saves, uint32_t address, uint32_t *offset) {
    if (saves->type != SAVE_AUTO && (saves->type < SAVE_SRAM || saves->type > SAVE_SRAM_1M)) return NULL;
    unsigned bank = saves->type == SAVE_SRAM      ? 0
                    : saves->type == SAVE_SRAM_1M ? address / SRAM_SIZE % 4
                                                  : address >> SRAM_BANK_SHIFT & 3;
    *offset = bank * SRAM_SIZE + address % SRAM_SIZE;
    return bank ? saves->flash : saves->sram;
}

/* The MX29L1101, which has byte addresses. Its registers read as the ID, with the status in the fourth byte. */
static uint8_t flash_register(const n64_saves_t *saves, uint32_t address) {
    static const uint8_t id[8] = {0x11, 0x11, 0x80, 0x01, 0x00, 0xC2, 0x00, 0x1D};
    return saves->flash_mode != FLASH_SHOWING_ID && address % 8 == 3 ? saves->flash_status : id[address % 8];
}

static const memory_t *locate_storage(const n64_saves_t *saves, uint32_t address, uint32_t *offset) {
    if (!is_flash(saves)) return locate_sram(saves, address, offset);
    *offset = address % FLASH_SIZE;
    return saves->flash_mode == FLASH_READING ? saves->flash : NULL;
}

bool n64_save_chip_peek(const n64_t *board, uint32_t address, uint8_t *byte) {
    uint32_t offset;
    const memory_t *memory = locate_storage(&board->saves, address, &offset);
    *byte = memory ? memory->bytes[offset] : flash_register(&board->saves, address);
    return memory || is_flash(&board->saves);
}

bool n64_save_chip_dma_read(n64_t *board, uint32_t address, uint8_t *byte) {
    uint32_t offset;
    const memory_t *memory = locate_storage(&board->saves, address, &offset);
    if (memory) probe_dma_read(board->machine.processors, memory, offset, byte, 1);
    return memory;
}

void n64_save_chip_dma_write(n64_t *board, uint32_t address, uint8_t byte) {
    n64_saves_t *saves = &board->saves;
    uint32_t offset;
    if (is_flash(saves)) {
        if (saves->flash_mode == FLASH_LOADING) saves->page_buffer[address % N64_FLASH_PAGE] = byte;
        return;
    }
    const memory_t *memory = locate_sram(saves, address, &offset);
    if (memory) probe_dma_write(board->machine.processors, memory, offset, &byte, 1);
    if (saves->type == SAVE_AUTO) saves->used = SAVE_SRAM;
}

/* Erasing and programming take no time. Programming can only clear bits. */
static void change_flash(n64_t *board, uint32_t first, uint32_t length, const uint8_t *page) {
    n64_saves_t *saves = &board->saves;
    for (uint32_t i = 0; i < length; i++) {
        uint8_t byte = page ? saves->flash->bytes[first + i] & page[i] : 0xFF;
        probe_dma_write(board->machine.processors, saves->flash, first + i, &byte, 1);
    }
    saves->flash_status = page ? STATUS_PROGRAMMED : STATUS_ERASED;
    saves->flash_mode = FLASH_SHOWING_STATUS;
}

static void command_flash(n64_t *board, uint32_t command) {
    n64_saves_t *saves = &board->saves;
    uint16_t page = command % (FLASH_SIZE / N64_FLASH_PAGE);
    switch (command >> 24) {
    case 0x3C: saves->erase_page = WHOLE_CHIP; break;
    case 0x4B: saves->erase_page = page; break;
    case 0x78:
        if (saves->erase_page == WHOLE_CHIP)
            change_flash(board, 0, FLASH_SIZE, NULL);
        else
            change_flash(board, saves->erase_page * N64_FLASH_PAGE & (FLASH_SIZE - FLASH_SECTOR), FLASH_SECTOR, NULL);
        break;
    case 0xA5: change_flash(board, page * N64_FLASH_PAGE, N64_FLASH_PAGE, saves->page_buffer); break;
    case 0xB4: saves->flash_mode = FLASH_LOADING; break;
    case 0xD2: saves->flash_mode = FLASH_SHOWING_STATUS; break;
    case 0xE1: saves->flash_mode = FLASH_SHOWING_ID; break;
    case 0xF0: saves->flash_mode = FLASH_READING; break;
    default: break;
    }
}

void n64_save_chip_store(n64_t *board, uint32_t address, uint32_t value) {
    n64_saves_t *saves = &board->saves;
    bool command = address == N64_SAVE_CHIP + FLASH_COMMANDS;
    if (command && saves->type == SAVE_AUTO && saves->used != SAVE_SRAM) saves->used = SAVE_FLASH;
    if (!is_flash(saves)) {
        /* The probe has seen the CPU's store already. */
        uint32_t offset;
        const memory_t *memory = locate_sram(saves, address, &offset);
        if (memory) n64_put_word(memory->bytes + offset, value);
    } else if (command) {
        command_flash(board, value);
    } else if (saves->flash_mode == FLASH_SHOWING_STATUS) {
        saves->flash_status = 0;
    }
}

void n64_saves_describe(const machine_t *machine, report_t *report) {
    static const char *const modes[] = {"read", "status", "id", "load"};
    const n64_saves_t *saves = &n64_seen(machine)->saves;
    report_text(report, "saveType", n64_save_type_names[saves->type]);
    if (saves->type == SAVE_AUTO)
        report_text(report, "usedAs", n64_save_type_names[saves->used ? saves->used : SAVE_NONE]);
    if (!is_flash(saves)) return;
    report_text(report, "flashMode", modes[saves->flash_mode]);
    report_int(report, "flashStatus", saves->flash_status);
}
