#include "machine/bus.h"

#include "machine/machine.h"

#include <assert.h>
#include <string.h>

static uint32_t page_size(const bus_t *bus) { return 1u << bus->page_bits; }

static size_t page_count(const bus_t *bus) {
    return bus->translation ? 1 : (size_t)(bus->address_mask >> bus->page_bits) + 1;
}

static void flag_page(const bus_t *bus, size_t index) {
    const page_watch_t watch = bus->watches[index];
    uint8_t *restrict flags = bus->pages[index].flags;
    size_t period = bus->pages[index].mask + 1u;
    for (size_t i = 0; watch.everywhere && i < period; i++) flags[i] |= watch.everywhere;
    for (size_t start = 0; watch.by_offset && start < page_size(bus); start += period)
        for (size_t i = 0; i < period; i++) flags[i] |= watch.by_offset[start + i];
}

/* A Game Genie sits between the console and the cartridge, so the ROM itself stays as it is. */
static void patch_page(bus_t *bus, size_t index) {
    bus_page_t *page = &bus->pages[index];
    if (!page->read) return;
    const memory_t *memory = &bus->machine->memories[place_memory(page->place)];
    if (!memory->read_only) return;
    const uint8_t *original = memory->bytes + place_offset(page->place);
    page->read = original;
    for (size_t i = 0; i < bus->machine->cheats.count; i++) {
        const cheat_t *cheat = &bus->machine->cheats.items[i];
        if (cheat->place == PLACE_NONE && bus != bus->machine->processors[0].bus) continue;
        uint32_t at = cheat->place == PLACE_NONE ? cheat->address - ((uint32_t)index << bus->page_bits)
                                                 : cheat->place - page->place;
        if (at >= page_size(bus) || (cheat->compare >= 0 && original[at] != cheat->compare)) continue;
        if (!bus->patched_pages) bus->patched_pages = alloc_zeroed(page_count(bus) * sizeof(uint8_t *));
        if (!bus->patched_pages[index]) bus->patched_pages[index] = alloc_zeroed(page_size(bus));
        if (page->read == original) page->read = memcpy(bus->patched_pages[index], original, page_size(bus));
        bus->patched_pages[index][at] = cheat->value;
    }
}

static void set_page(bus_t *bus, size_t index, bus_page_t page) {
    const bus_page_t *old = &bus->pages[index];
    /* Mappers often select what is already there. */
    if (old->flags == page.flags && old->read == page.read && old->write == page.write && old->mask == page.mask)
        return;
    page.wait = old->wait;
    bus->pages[index] = page;
    if (bus->watches) flag_page(bus, index);
    if (bus->machine->cheats.count) patch_page(bus, index);
}

void bus_map_repeating(bus_t *bus, uint32_t address, uint32_t length, const memory_t *memory, uint32_t offset,
                       uint32_t period) {
    assert(period <= page_size(bus) && offset + period <= memory->size);
    bus_page_t page = {.flags = memory->flags + offset, .place = place_make(memory->index, offset), .mask = period - 1};
    for (uint32_t i = 0; i < length >> bus->page_bits; i++) set_page(bus, (address >> bus->page_bits) + i, page);
}

void bus_map(bus_t *bus, uint32_t address, uint32_t length, const memory_t *memory, uint32_t offset,
             bus_access_t direct) {
    uint32_t size = (uint32_t)memory->size;
    if (size < page_size(bus)) {
        bus_map_repeating(bus, address, length, memory, 0, size);
        return;
    }
    if (!memory->bytes) direct = BUS_DEVICE;
    for (uint32_t i = 0; i < length >> bus->page_bits; i++, offset += page_size(bus)) {
        if (offset >= size) offset %= size;
        assert(offset + page_size(bus) <= size);
        size_t index = (address >> bus->page_bits) + i;
        bus_page_t page = {
            .read = direct & BUS_READ ? memory->bytes + offset : NULL,
            .write = direct & BUS_WRITE ? memory->bytes + offset : NULL,
            .flags = memory->flags + offset,
            .place = place_make(memory->index, offset),
            .mask = page_size(bus) - 1,
        };
        set_page(bus, index, page);
    }
}

void bus_unmap(bus_t *bus, uint32_t address, uint32_t length) {
    bus_page_t page = {.flags = bus->unmapped_flags, .place = PLACE_NONE, .mask = page_size(bus) - 1};
    for (uint32_t i = 0; i < length >> bus->page_bits; i++) set_page(bus, (address >> bus->page_bits) + i, page);
}

const bus_page_t *bus_translated_page(const bus_t *bus, uint32_t address) {
    int64_t physical = bus->translation->physical_address(bus->machine, address);
    if (physical < 0 || physical > bus->physical->address_mask) return bus->pages;
    return &bus->physical->pages[physical >> bus->page_bits];
}

static int64_t find_virtual_address(const bus_t *bus, place_t place, uint64_t from) {
    enum { MOST_MIRRORS = 64 }; /* a register may have tens of thousands */
    int64_t lowest = -1;
    for (int64_t at = bus_find_address(bus->physical, place, 0), tried = 0; at >= 0 && tried++ < MOST_MIRRORS;
         at = bus_find_address(bus->physical, place, at + 1)) {
        int64_t address = bus->translation->virtual_address(bus->machine, (uint32_t)at, from);
        if (address >= 0 && (lowest < 0 || address < lowest)) lowest = address;
    }
    return lowest;
}

place_t bus_fixed_place(const bus_t *bus, uint32_t first, uint32_t last) {
    if (!bus->fixed_last || first < bus->fixed_first || last > bus->fixed_last) return PLACE_NONE;
    place_t place = bus_place(bus, first);
    return place != PLACE_NONE && bus_place(bus, last) - place == last - first ? place : PLACE_NONE;
}

static void flag_virtual_range(const bus_t *bus, uint32_t first, uint32_t last, uint8_t flags) {
    for (uint64_t address = first, end; address <= last; address = end) {
        const bus_page_t *page = bus_page(bus, (uint32_t)address);
        end = MIN(address | (page_size(bus) - 1), last) + 1;
        if (page->place == PLACE_NONE) continue;
        for (uint64_t at = address; at < MIN(end, address + page->mask + 1); at++)
            page->flags[at & page->mask] |= flags;
    }
}

void bus_translation_changed(bus_t *bus, uint32_t first, uint32_t last) {
    for (size_t i = 0; i < bus->watched_ranges.count; i++) {
        watched_range_t range = bus->watched_ranges.items[i];
        flag_virtual_range(bus, MAX(first, range.first), MIN(last, range.last), range.flags);
    }
}

int64_t bus_find_address(const bus_t *bus, place_t place, uint64_t from) {
    if (bus->translation) return find_virtual_address(bus, place, from);
    for (size_t index = from >> bus->page_bits; index < page_count(bus); index++) {
        const bus_page_t *page = &bus->pages[index];
        if (page->place == PLACE_NONE || place - page->place > page->mask) continue;
        uint64_t address = ((uint64_t)index << bus->page_bits) + (place - page->place);
        if (address >= from) return (int64_t)address;
    }
    return -1;
}

void bus_watch(bus_t *bus, uint32_t first, uint32_t last, uint8_t flags) {
    if (bus->translation) {
        LIST_ADD(&bus->watched_ranges, (watched_range_t){first, last, flags});
        flag_virtual_range(bus, first, last, flags);
        return;
    }
    if (!bus->watches) bus->watches = alloc_zeroed(page_count(bus) * sizeof *bus->watches);
    last = MIN(last, bus->address_mask);
    for (size_t index = first >> bus->page_bits; index <= last >> bus->page_bits; index++) {
        page_watch_t *watch = &bus->watches[index];
        const bus_page_t *page = &bus->pages[index];
        uint32_t start = (uint32_t)index << bus->page_bits;
        uint32_t from = MAX(first, start) - start, to = MIN(last - start, page_size(bus) - 1);
        if (!from && to == page_size(bus) - 1) {
            watch->everywhere |= flags;
            flag_page(bus, index);
            continue;
        }
        if (!watch->by_offset) watch->by_offset = alloc_zeroed(page_size(bus));
        for (uint32_t i = from; i <= to; i++) {
            watch->by_offset[i] |= flags;
            page->flags[i & page->mask] |= flags;
        }
    }
}

void bus_forget_watches(bus_t *bus) {
    for (size_t index = 0; bus->watches && index < page_count(bus); index++) free(bus->watches[index].by_offset);
    free(bus->watches);
    bus->watches = NULL;
    bus->watched_ranges.count = 0;
}

void bus_refresh_patches(bus_t *bus) {
    if (!bus->machine->cheats.count && !bus->patched_pages) return;
    for (size_t index = 0; index < page_count(bus); index++) patch_page(bus, index);
}

bus_t *bus_create(machine_t *machine, memory_t *memory, unsigned address_bits, unsigned page_bits) {
    assert(1u << page_bits <= BUS_LARGEST_PAGE);
    bus_t *bus = alloc_zeroed(sizeof *bus);
    bus->page_bits = page_bits;
    bus->address_mask = (uint32_t)((1ull << address_bits) - 1);
    bus->machine = machine;
    bus->memory = memory;
    bus->unmapped_flags = alloc_zeroed(page_size(bus) + sizeof(uint64_t)); /* for a wide test at its end */
    bus->pages = alloc_zeroed(page_count(bus) * sizeof *bus->pages);
    for (size_t index = 0; index < page_count(bus); index++)
        bus_unmap(bus, (uint32_t)index << page_bits, page_size(bus));
    return bus;
}

bus_t *bus_create_virtual(memory_t *memory, bus_t *physical, const bus_translation_t *translation) {
    bus_t *bus = bus_create(physical->machine, memory, physical->page_bits, physical->page_bits);
    bus->address_mask = UINT32_MAX;
    bus->translation = translation;
    bus->physical = physical;
    return bus;
}

void bus_destroy(bus_t *bus) {
    if (!bus) return;
    for (size_t index = 0; bus->patched_pages && index < page_count(bus); index++) free(bus->patched_pages[index]);
    free(bus->patched_pages);
    bus_forget_watches(bus);
    free(bus->watched_ranges.items);
    free(bus->unmapped_flags);
    free(bus->pages);
    free(bus);
}
