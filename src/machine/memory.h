/* A memory type: a block of RAM or ROM, a bank of registers, or an address space that maps others. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A physical address: the index of a memory and an offset into it. Mirrors and banks share one place. */
typedef uint32_t place_t;

enum { PLACE_OFFSET_BITS = 27, MACHINE_MAX_MEMORIES = 31 };
#define PLACE_NONE 0xFFFFFFFFu

static inline place_t place_make(unsigned memory, uint32_t offset) { return memory << PLACE_OFFSET_BITS | offset; }
static inline unsigned place_memory(place_t place) { return place >> PLACE_OFFSET_BITS; }
static inline uint32_t place_offset(place_t place) { return place & ((1u << PLACE_OFFSET_BITS) - 1); }

/* What a memory is for. The short type names (`workRam`, `vram` ...) pick the first memory with the role. */
typedef enum {
    MEMORY_OTHER,
    MEMORY_BUS,
    MEMORY_PRG_ROM,
    MEMORY_WORK_RAM,
    MEMORY_SAVE_RAM,
    MEMORY_VRAM,
    MEMORY_PALETTE,
    MEMORY_OAM,
    MEMORY_IO,
    MEMORY_CHR_ROM,
    MEMORY_BOOT_ROM,
} memory_role_t;

/* The flag byte of each place. A set bit sends the access to the probe, which decides what it means. */
enum {
    FLAG_WATCH_READ = 0x01,
    FLAG_WATCH_WRITE = 0x02,
    FLAG_WATCH_EXECUTE = 0x04,
    FLAG_FROZEN = 0x08,   /* a cheat holds the value */
    FLAG_NEW_CODE = 0x10, /* the four NEW bits: not yet in the code/data log */
    FLAG_NEW_DATA = 0x20,
    FLAG_NEW_JUMP = 0x40,
    FLAG_NEW_CALL = 0x80,
    FLAGS_WATCH = FLAG_WATCH_READ | FLAG_WATCH_WRITE | FLAG_WATCH_EXECUTE,
    FLAGS_NEW = FLAG_NEW_CODE | FLAG_NEW_DATA | FLAG_NEW_JUMP | FLAG_NEW_CALL,
};

/* The code/data log's byte, as in Mesen's files. The upper four bits are the system's own. */
enum { LOGGED_CODE = 0x01, LOGGED_DATA = 0x02, LOGGED_JUMP_TARGET = 0x04, LOGGED_SUBROUTINE = 0x08 };

typedef struct {
    /* Given by the board. */
    const char *name;    /* Mesen's: "snesWorkRam" */
    const char *aliases; /* further names, separated by spaces; may be NULL */
    memory_role_t role;
    uint64_t size;
    uint8_t *bytes;     /* NULL asks for zeroed storage; it stays NULL for registers and address spaces */
    bool registers;     /* has no storage: the system's peek, read and write serve it */
    bool read_only;     /* ROM: not in states or the hash */
    bool battery;       /* kept in the battery save */
    uint32_t bank_size; /* of the banks that a mapper switches, so that replies and symbol files can name them; or 0 */
    int processor;      /* index of the processor that it belongs to */
    /* A large ROM that is reached by DMA: it gets no NEW flags, so that its flag bytes take no memory, and the board
     * logs its use with probe_log_range. */
    bool logged_by_board;

    /* Filled in by machine_add_memory. */
    unsigned index;
    struct machine *machine;
    bool owns_bytes;
    struct bus *bus; /* of an address space */
    uint8_t *flags;  /* one a byte; NULL for an address space */
    uint8_t *log;    /* the code/data log, one a byte; NULL while nothing is logged */
} memory_t;
