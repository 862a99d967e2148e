/* An address space as a page table. A board inlines the fast path:
 *
 *   const bus_page_t *page = &pages[address >> PAGE_BITS];
 *   if (LIKELY(page->read && !(page->flags[offset] & PROBE_ON_READ))) return page->read[offset];
 *
 * and on its slow path serves the device, then calls probe_bus_read. The tools map addresses through the same table,
 * so it must always say what is paged where. It is a cache: rebuild it in the system's `restored`.
 */
#pragma once

#include "base/alloc.h"
#include "base/compiler.h"
#include "machine/memory.h"

enum { BUS_LARGEST_PAGE = 1 << 14 };

typedef struct {
    const uint8_t *read; /* the page's first byte, or NULL for the slow path */
    uint8_t *write;
    uint8_t *flags; /* never NULL, and readable for a whole page */
    place_t place;  /* of the first byte, or PLACE_NONE */
    uint16_t mask;  /* the address bits that count: fewer than a page's where something small repeats */
    uint8_t wait;   /* the board's own, for access times; mapping leaves it alone */
} bus_page_t;

typedef enum { BUS_DEVICE = 0, BUS_READ = 1, BUS_WRITE = 2, BUS_READ_WRITE = 3 } bus_access_t;

/* The watches on one page's addresses, to be copied to whatever gets mapped there. */
typedef struct {
    uint8_t everywhere;
    uint8_t *by_offset; /* may be NULL */
} page_watch_t;

struct machine;

/* What an MMU does to addresses. Both functions have no side effects and return -1 for none. */
typedef struct {
    int64_t (*physical_address)(const struct machine *machine, uint32_t address);
    /* The lowest address from `from` upwards that leads to a physical one. */
    int64_t (*virtual_address)(const struct machine *machine, uint32_t physical, uint64_t from);
} bus_translation_t;

typedef struct {
    uint32_t first, last;
    uint8_t flags;
} watched_range_t;

typedef struct bus {
    bus_page_t *pages;
    unsigned page_bits;
    uint32_t address_mask;
    struct machine *machine;
    memory_t *memory; /* this address space as a memory type */
    uint8_t *unmapped_flags;
    page_watch_t *watches;   /* one a page; NULL while there is none */
    uint8_t **patched_pages; /* copies of ROM pages with cheats applied; NULL until there is one */

    /* Set by a board whose DMA and uncached mirrors would slip past a watch on an address: the range whose map never
     * changes. A watch inside it means the bytes there, however they are reached. Empty if `fixed_last` is 0. */
    uint32_t fixed_first, fixed_last;

    /* A virtual address space has only one page, which is unmapped, and borrows the rest from a physical one. */
    const bus_translation_t *translation;
    struct bus *physical;
    LIST(watched_range_t) watched_ranges;
} bus_t;

/* Maps whole pages. Offsets wrap at the memory's size. `direct` says which accesses may take the fast path; it is
 * ignored for registers and for a memory smaller than a page, which repeats and is always served by the slow path. */
void bus_map(bus_t *bus, uint32_t address, uint32_t length, const memory_t *memory, uint32_t offset,
             bus_access_t direct);
/* Maps `period` bytes (a power of two, at most a page) over and over, for the slow path. */
void bus_map_repeating(bus_t *bus, uint32_t address, uint32_t length, const memory_t *memory, uint32_t offset,
                       uint32_t period);
void bus_unmap(bus_t *bus, uint32_t address, uint32_t length);

/* These virtual addresses may now lead somewhere else. */
void bus_translation_changed(bus_t *bus, uint32_t first, uint32_t last);

const bus_page_t *bus_translated_page(const bus_t *bus, uint32_t address) __attribute__((pure));

static inline const bus_page_t *bus_page(const bus_t *bus, uint32_t address) {
    if (UNLIKELY(bus->translation)) return bus_translated_page(bus, address);
    return &bus->pages[(address & bus->address_mask) >> bus->page_bits];
}

static inline place_t bus_page_place(const bus_page_t *page, uint32_t address) {
    return page->place == PLACE_NONE ? PLACE_NONE : page->place + (address & page->mask);
}

static inline place_t bus_place(const bus_t *bus, uint32_t address) {
    return bus_page_place(bus_page(bus, address), address);
}

static inline uint8_t bus_flags(const bus_t *bus, uint32_t address) {
    const bus_page_t *page = bus_page(bus, address);
    return page->flags[address & page->mask];
}

/* The rest is for the layers above the boards. */

/* The lowest address from `from` upwards at which a place is mapped now, or -1. */
int64_t bus_find_address(const bus_t *bus, place_t place, uint64_t from);

/* The place of `first`, if the range is fixed and runs through one memory without a gap; else PLACE_NONE. */
place_t bus_fixed_place(const bus_t *bus, uint32_t first, uint32_t last);

/* Flags whatever is mapped at these addresses, now or later. */
void bus_watch(bus_t *bus, uint32_t first, uint32_t last, uint8_t flags);
/* Stops flagging; the flags that are set stay. */
void bus_forget_watches(bus_t *bus);

/* Applies the machine's cheats anew, after they or the ROM have changed. */
void bus_refresh_patches(bus_t *bus);

bus_t *bus_create(struct machine *machine, memory_t *memory, unsigned address_bits, unsigned page_bits);
bus_t *bus_create_virtual(memory_t *memory, bus_t *physical, const bus_translation_t *translation);
void bus_destroy(bus_t *bus);
