/* The board's smaller parts. Registers are known by their physical address and are always read and written whole. */
#pragma once

#include "cpu/mips/mips.h"
#include "cpu/vr4300/vr4300.h"

typedef struct n64 n64_t;

enum { N64_PORTS = 4, N64_PIF_RAM_SIZE = 64, N64_PAK_SIZE = 0x8000, N64_BOOT_CODE = 0x40, N64_BOOT_END = 0x1000 };

enum {
    N64_SP_MEMORY = 0x04000000,
    N64_MI_BASE = 0x04300000,
    N64_VI_BASE = 0x04400000,
    N64_AI_BASE = 0x04500000,
    N64_PI_BASE = 0x04600000,
    N64_RI_BASE = 0x04700000,
    N64_SI_BASE = 0x04800000,
    N64_REGISTERS_END = 0x04900000,
    N64_PI_BUS = 0x05000000,
    N64_SAVE_CHIP = 0x08000000,
    N64_ROM = 0x10000000,
    N64_IS_VIEWER = 0x13FF0000,
    N64_PIF = 0x1FC00000,
    N64_PIF_RAM = 0x1FC007C0,
    N64_PIF_END = 0x1FD00000,
};

enum {
    BUTTON_Z = BUTTON_FIRST_EXTRA,
    BUTTON_CAMERA_UP = BUTTON_FIRST_EXTRA << 1,
    BUTTON_CAMERA_DOWN = BUTTON_FIRST_EXTRA << 2,
    BUTTON_CAMERA_LEFT = BUTTON_FIRST_EXTRA << 3,
    BUTTON_CAMERA_RIGHT = BUTTON_FIRST_EXTRA << 4,
};

static inline void n64_put_word(uint8_t *bytes, uint32_t word) {
    for (int i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> (24 - 8 * i));
}

/* bus.c: the physical address space. */
extern const vr4300_board_t n64_cpu_board;
void n64_bus_create(n64_t *board);
uint8_t n64_bus_peek(const machine_t *machine, const memory_t *memory, uint32_t address);
uint8_t n64_bus_read_unseen(machine_t *machine, const memory_t *memory, uint32_t address);
void n64_bus_write_unseen(machine_t *machine, const memory_t *memory, uint32_t address, uint8_t value);
int64_t n64_usual_address(const machine_t *machine, place_t place);

/* mi.c: the MIPS Interface, and the RDRAM Interface's few registers. */
typedef struct {
    uint16_t mode;
    uint8_t interrupts, mask;
    uint32_t ri[8];
} n64_mi_t;

extern const state_field_t n64_mi_fields[];
void n64_mi_reset(n64_t *board);
void n64_mi_restored(n64_t *board);
uint32_t n64_mi_peek(const n64_t *board, uint32_t address);
void n64_mi_write(n64_t *board, uint32_t address, uint32_t value);
/* An uncached store in repeat mode. `pattern` is what the 64-bit bus carries. */
void n64_mi_repeat_store(n64_t *board, uint32_t address, uint64_t pattern);
void n64_mi_describe(const machine_t *machine, report_t *report);

/* pi.c: the Peripheral Interface. */
typedef struct {
    uint32_t dram_address, cart_address;
    uint8_t write_length;
    uint8_t timing[8]; /* latency, pulse width, page size and release of each domain */
    bool error;
    uint32_t latch; /* the CPU's last store, which goes on until `store_ends` */
    uint64_t store_ends;
} n64_pi_t;

extern const state_field_t n64_pi_fields[];
void n64_pi_reset(n64_t *board);
void n64_pi_alarm(n64_t *board, uint64_t due);
uint32_t n64_pi_peek(const n64_t *board, uint32_t address);
void n64_pi_write(n64_t *board, uint32_t address, uint32_t value);
/* The CPU's own accesses to the cartridge. */
uint32_t n64_pi_bus_peek(const n64_t *board, uint32_t address);
uint32_t n64_pi_bus_read(n64_t *board, uint32_t address);
void n64_pi_bus_write(n64_t *board, uint32_t address, uint32_t value);
void n64_pi_describe(const machine_t *machine, report_t *report);

/* ai.c: the Audio Interface. */
typedef struct {
    uint32_t next_address;
    uint32_t addresses[2], lengths[2]; /* the playing buffer and the waiting one */
    uint8_t queued, bit_rate;
    uint16_t dac_rate;
    bool enabled, carry;
    uint64_t started, ends; /* of the first buffer, while it plays */
    uint64_t mixed_cycle;   /* not in the state */
} n64_ai_t;

enum { N64_CYCLES_A_SAMPLE = 2000 };
extern const state_field_t n64_ai_fields[];
void n64_ai_reset(n64_t *board);
bool n64_ai_restored(n64_t *board);
void n64_ai_alarm(n64_t *board, uint64_t due);
void n64_ai_catch_up(n64_t *board);
uint32_t n64_ai_peek(const n64_t *board, uint32_t address);
void n64_ai_write(n64_t *board, uint32_t address, uint32_t value);
void n64_ai_describe(const machine_t *machine, report_t *report);

/* si.c: the Serial Interface and the PIF behind it. */
typedef struct {
    uint32_t dram_address, pif_address;
    bool reading;           /* the transfer that is under way goes to RDRAM */
    bool polls, challenged; /* what the PIF does before it is next read */
    bool boot_ended;
    memory_t *ram;
} n64_si_t;

extern const state_field_t n64_si_fields[];
void n64_si_reset(n64_t *board);
void n64_si_alarm(n64_t *board, uint64_t due);
uint32_t n64_si_peek(const n64_t *board, uint32_t address);
void n64_si_write(n64_t *board, uint32_t address, uint32_t value);
uint32_t n64_pif_peek(const n64_t *board, uint32_t address);
void n64_pif_write(n64_t *board, uint32_t address, uint32_t value);
void n64_si_describe(const machine_t *machine, report_t *report);

/* One command on a Joybus channel. A device returns the length of its reply, or 0 to stay silent. */
enum { JOYBUS_LONGEST = 64 };
typedef struct {
    const uint8_t *sent;
    unsigned length;
    uint8_t reply[JOYBUS_LONGEST];
} joybus_message_t;

/* pad.c: a controller and its Controller Pak. */
typedef struct {
    uint32_t held, unreported, reported; /* buttons: now, pressed since the last poll, and in the last reply */
    int16_t stick[2], flick[2];          /* now, and the last move since the last poll */
    bool connected, has_pak;             /* by the options */
} n64_pad_t;

extern const state_field_t n64_pad_fields[];
/* Before a poll, and once time has passed in a run: the input changes only between runs, and is no part of the hash. */
void n64_pads_notice_input(n64_t *board);
unsigned n64_pad_answer(n64_t *board, unsigned port, joybus_message_t *message);
void n64_pak_format(uint8_t pak[N64_PAK_SIZE], unsigned port);
void n64_pads_describe(const machine_t *machine, report_t *report);

/* saves.c: the cartridge's EEPROM, SRAM and FlashRAM. In the order of the option's choices. */
typedef enum {
    SAVE_AUTO,
    SAVE_NONE,
    SAVE_EEPROM_4K,
    SAVE_EEPROM_16K,
    SAVE_SRAM,
    SAVE_SRAM_BANKED,
    SAVE_SRAM_1M,
    SAVE_FLASH
} n64_save_type_t;
extern const char *const n64_save_type_names[];

enum { N64_FLASH_PAGE = 128 };
typedef struct {
    uint8_t used; /* an n64_save_type_t: what a program has shown that it expects, under SAVE_AUTO */
    uint8_t flash_mode, flash_status;
    uint16_t erase_page;
    uint8_t page_buffer[N64_FLASH_PAGE];
    n64_save_type_t type;
    memory_t *eeprom, *paks, *sram, *flash;
} n64_saves_t;

void n64_saves_create(n64_t *board, n64_save_type_t type);
unsigned n64_eeprom_answer(n64_t *board, joybus_message_t *message);
/* From N64_SAVE_CHIP up. The first two are false where nothing answers. */
bool n64_save_chip_peek(const n64_t *board, uint32_t address, uint8_t *byte);
bool n64_save_chip_dma_read(n64_t *board, uint32_t address, uint8_t *byte);
void n64_save_chip_dma_write(n64_t *board, uint32_t address, uint8_t byte);
void n64_save_chip_store(n64_t *board, uint32_t address, uint32_t value);
void n64_saves_describe(const machine_t *machine, report_t *report);

/* cartridge.c: the image and its header. */
typedef struct {
    const char *name;
    uint32_t boot_code_crc;
    uint8_t seed;
} n64_cic_t;

typedef struct {
    memory_t *rom;
    uint32_t file_size;
    unsigned byte_order;  /* what to XOR an offset with in the file */
    const n64_cic_t *cic; /* NULL for boot code that is not Nintendo's */
} n64_cartridge_t;

media_match_t n64_cartridge_detect(image_t media);
bool n64_cartridge_check(image_t media, failure_t *failure);
void n64_cartridge_insert(n64_t *board, image_t media);
bool n64_cartridge_is_pal(const n64_cartridge_t *cartridge);
n64_save_type_t n64_cartridge_save_type(const n64_cartridge_t *cartridge);
int64_t n64_cartridge_file_offset(const machine_t *machine, const machine_config_t *config, place_t place);
const char *n64_cartridge_mend_checksum(uint8_t *file, size_t size);
void n64_cartridge_describe(const machine_t *machine, report_t *report);

/* boot.c: what the PIF's ROM would have done. */
void n64_boot(n64_t *board, bool by_reset_button);
/* A word of the header as the boot code is to see it. */
uint32_t n64_boot_checksum(n64_t *board, uint32_t stored);
bool n64_has_handler(const vr4300_t *cpu, uint32_t vector);

/* console.c: what a program says to its developer, through the IS-Viewer, emux and its exceptions. */
enum { N64_LONGEST_LINE = 400, N64_IS_VIEWER_SIZE = 0x10000 };
typedef struct {
    uint8_t line[N64_LONGEST_LINE];
    uint16_t length;
    bool from_emux, grew;
    uint32_t logged_address, logged_code; /* of the last exception in the log */
    uint8_t logged_in_frame;
    bool emux;           /* the option `homebrew` */
    memory_t *is_viewer; /* NULL where the ROM covers it */
} n64_console_t;

void n64_console_create(n64_t *board, bool emux);
void n64_console_end_frame(n64_t *board);
void n64_is_viewer_store(n64_t *board, uint32_t offset, uint32_t value);
void n64_emux(vr4300_t *cpu, uint32_t word);
void n64_report_exception(vr4300_t *cpu, vr4300_exception_t code, uint64_t address);

/* inspect.c */
extern const device_t n64_devices[];
extern const event_kind_t n64_event_kinds[];
extern const system_value_t n64_values[];
extern const cheat_format_t n64_cheat_formats[];
bool n64_cheat_next_byte(const char *code, uint8_t *value);
void n64_report_tlb_write(vr4300_t *cpu, unsigned index);
