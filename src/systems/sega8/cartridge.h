/* The cartridge: what its file says, its mapper, and the chips that it saves to. */
#pragma once

#include "chips/eeprom_93c46/eeprom_93c46.h"
#include "machine/machine.h"

typedef struct sega8 sega8_t;

/* In the order of the `mapper` option's choices. */
typedef enum {
    MAPPER_AUTO,
    MAPPER_NONE,
    MAPPER_SEGA,
    MAPPER_EEPROM,
    MAPPER_FLASH,
    MAPPER_CODEMASTERS,
    MAPPER_KOREAN,
    MAPPER_MSX,
    MAPPER_NEMESIS,
    MAPPER_JANGGUN,
    MAPPER_4PAK,
    MAPPER_RAM_2000,
    MAPPER_RAM_8000,
} mapper_t;

enum { BANK_SIZE = 0x4000, FLASH_SECTOR = 0x1000 };

/* What answers when the Sega mapper's RAM bit is set. */
typedef enum { SAVE_CHIP_RAM, SAVE_CHIP_EEPROM, SAVE_CHIP_UNKNOWN } save_chip_t;

typedef struct {
    uint8_t step; /* of a command sequence */
    bool erase_armed, program_armed, identifying;
} flash_t;

typedef struct {
    uint8_t banks[4]; /* as written; of 16 KB for the three slots, or of 8 KB from $4000 */
    uint8_t control;  /* $FFFC, or the Janggun mapper's bit reversal for each slot */
    uint8_t bios_banks[3];
    uint8_t save_chip;      /* a save_chip_t */
    uint8_t displaced_byte; /* the first of the save, while the chip is unknown */
    bool displaced;
    bool warned; /* that the program wants RAM that is not there */
    eeprom_93c46_t eeprom;
    flash_t flash;

    /* Constants. */
    mapper_t mapper;
    uint32_t file_size, address_mask;
    const memory_t *rom, *ram;
    const memory_t *flash_memory; /* the chip's bytes, then one for each sector: not 0 once it replaces the ROM's */
} cartridge_t;

/* cartridge.c: the file. */

extern const char *const mapper_names[];
size_t cartridge_copier_header_size(image_t media);
/* The upper half of the header's last byte: 3 and 4 for the Master System, 5 to 7 for the Game Gear; 0 without one. */
unsigned cartridge_region_code(image_t rom);
image_t cartridge_program(image_t media);
bool cartridge_check(image_t media, failure_t *failure);
void cartridge_insert(sega8_t *board, image_t rom, mapper_t mapper);
int64_t cartridge_file_offset(const machine_t *machine, const machine_config_t *config, place_t place);
const char *cartridge_mend_checksum(uint8_t *file, size_t size);
void cartridge_describe_media(const machine_t *machine, report_t *report);

/* mapper.c: the address space. */

extern const state_field_t cartridge_fields[];
void mapper_reset(sega8_t *board);
void mapper_remap(sega8_t *board);
/* Reads have no side effects on any cartridge. */
uint8_t mapper_read(const sega8_t *board, uint16_t address);
void mapper_write(sega8_t *board, uint16_t address, uint8_t value);
void mapper_describe(const machine_t *machine, report_t *report);

/* save_chips.c: the EEPROM and the flash chip. Flash addresses are the chip's own. */

uint8_t eeprom_port_read(const cartridge_t *cartridge, uint16_t address, uint8_t rom_byte);
void eeprom_port_write(sega8_t *board, uint16_t address, uint8_t value);
/* Sees each write to the save window while the chip is unknown. True once it is known. */
bool save_chip_identify(sega8_t *board, uint16_t address, uint8_t value);
bool flash_holds(const cartridge_t *cartridge, uint32_t address);
uint8_t flash_identity(const cartridge_t *cartridge, uint32_t address);
/* True if what is mapped must change. */
bool flash_write(sega8_t *board, uint32_t address, uint8_t value);
