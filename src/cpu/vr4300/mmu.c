/* Address spaces and the TLB: the manual's chapter 5. */
#include "cpu/vr4300/internal.h"

enum { ENTRY_GLOBAL = 1, ENTRY_VALID = 2, ENTRY_DIRTY = 4, ENTRY_LO_KEPT = 0x03FFFFFE, CACHE_MODE_UNCACHED = 2 };
#define SEGMENT_SIZE (UINT64_C(1) << 40)

typedef enum { SEGMENT_FORBIDDEN, SEGMENT_MAPPED, SEGMENT_CACHED, SEGMENT_UNCACHED } segment_t;

/* The offset bits of an entry's pair of pages. */
static uint32_t pair_mask(const vr4300_tlb_entry_t *entry) { return (entry->page_mask & 0x01FFE000) | 0x1FFF; }

static bool in_address_space(const vr4300_t *cpu, const vr4300_tlb_entry_t *entry) {
    return (entry->entry_lo[0] & ENTRY_GLOBAL) || !((entry->entry_hi ^ cpu->r.cop0.entry_hi) & ENTRY_HI_ASID);
}

static const vr4300_tlb_entry_t *find_entry(const vr4300_t *cpu, uint64_t address) {
    for (const vr4300_tlb_entry_t *entry = cpu->tlb; entry < cpu->tlb + VR4300_TLB_SIZE; entry++)
        if (!((entry->entry_hi ^ address) & ENTRY_HI_PAGE & ~(uint64_t)pair_mask(entry)) &&
            in_address_space(cpu, entry))
            return entry;
    return NULL;
}

static uint32_t half_for(const vr4300_tlb_entry_t *entry, uint64_t address) {
    return entry->entry_lo[(address & (pair_mask(entry) / 2 + 1)) != 0];
}

static uint32_t frame_of(uint32_t half) { return half >> 6 << VR4300_PAGE_BITS; }

static uint32_t mapped_address(const vr4300_tlb_entry_t *entry, uint64_t address) {
    return frame_of(half_for(entry, address)) + (address & pair_mask(entry) / 2);
}

static segment_t segment_of(const vr4300_t *cpu, uint64_t address) {
    vr4300_mode_t mode = vr4300_mode(cpu);
    if (address == extend32(address)) {
        unsigned eighth = (uint32_t)address / KSEG_SIZE;
        if (eighth < 4 || (eighth == 6 && mode != MODE_USER)) return SEGMENT_MAPPED;
        if (mode != MODE_KERNEL) return SEGMENT_FORBIDDEN;
        return eighth == 4 ? SEGMENT_CACHED : eighth == 5 ? SEGMENT_UNCACHED : SEGMENT_MAPPED;
    }
    unsigned region = address >> 62;
    uint64_t offset = address << 2 >> 2;
    bool allowed = mode == MODE_KERNEL || region == 0 || (region == 1 && mode == MODE_SUPERVISOR);
    if (!allowed || !vr4300_wide_addresses(cpu)) return SEGMENT_FORBIDDEN;
    if (region == 2) {
        if (address << 5 >> 37) return SEGMENT_FORBIDDEN;
        return (address >> 59 & 7) == CACHE_MODE_UNCACHED ? SEGMENT_UNCACHED : SEGMENT_CACHED;
    }
    return offset < SEGMENT_SIZE - (region == 3 ? 0x80000000 : 0) ? SEGMENT_MAPPED : SEGMENT_FORBIDDEN;
}

static bool translate_mapped(vr4300_t *cpu, uint64_t address, bool write, vr4300_location_t *location) {
    vr4300_mapping_t *mapping = address == extend32(address) ? vr4300_mapping_slot(cpu, address) : NULL;
    if (mapping && mapping->tag == vr4300_mapping_tag(address) && (!write || mapping->writable)) {
        *location = (vr4300_location_t){mapping->frame + address % VR4300_PAGE_SIZE, false};
        return true;
    }
    const vr4300_tlb_entry_t *entry = find_entry(cpu, address);
    uint32_t half = entry ? half_for(entry, address) : 0;
    if (!(half & ENTRY_VALID)) {
        vr4300_raise_for_address(cpu, write ? EXCEPTION_TLB_STORE : EXCEPTION_TLB_LOAD, address, !entry);
        return false;
    }
    if (write && !(half & ENTRY_DIRTY)) {
        vr4300_raise_for_address(cpu, EXCEPTION_TLB_MODIFIED, address, false);
        return false;
    }
    *location = (vr4300_location_t){mapped_address(entry, address), (half >> 3 & 7) == CACHE_MODE_UNCACHED};
    if (mapping && !location->uncached)
        *mapping =
            (vr4300_mapping_t){vr4300_mapping_tag(address), location->physical & -VR4300_PAGE_SIZE, half & ENTRY_DIRTY};
    return true;
}

bool vr4300_translate(vr4300_t *cpu, uint64_t address, bool write, vr4300_location_t *location) {
    segment_t segment = segment_of(cpu, address);
    if (segment == SEGMENT_MAPPED) return translate_mapped(cpu, address, write, location);
    if (segment == SEGMENT_FORBIDDEN) {
        vr4300_raise_for_address(cpu, write ? EXCEPTION_ADDRESS_STORE : EXCEPTION_ADDRESS_LOAD, address, false);
        return false;
    }
    uint32_t physical = address == extend32(address) ? address % KSEG_SIZE : (uint32_t)address;
    *location = (vr4300_location_t){physical, segment == SEGMENT_UNCACHED};
    return true;
}

void vr4300_forget_mappings(vr4300_t *cpu) {
    memset(cpu->mappings, 0, sizeof cpu->mappings);
    bus_t *bus = cpu->processor->bus;
    for (unsigned i = 0; bus->watched_ranges.count && i < VR4300_TLB_SIZE; i++) {
        const vr4300_tlb_entry_t *entry = &cpu->tlb[i];
        uint32_t first = (uint32_t)entry->entry_hi & ~pair_mask(entry);
        if ((entry->entry_lo[0] | entry->entry_lo[1]) & ENTRY_VALID)
            bus_translation_changed(bus, first, first + pair_mask(entry));
    }
}

void vr4300_tlb_read(vr4300_t *cpu) {
    vr4300_cop0_t *cop0 = &cpu->r.cop0;
    const vr4300_tlb_entry_t *entry = &cpu->tlb[cop0->index % VR4300_TLB_SIZE];
    memcpy(cop0->entry_lo, entry->entry_lo, sizeof cop0->entry_lo);
    cop0->page_mask = entry->page_mask;
    vr4300_write_cop0(cpu, COP0_ENTRY_HI, entry->entry_hi);
}

void vr4300_tlb_write(vr4300_t *cpu, unsigned index) {
    const vr4300_cop0_t *cop0 = &cpu->r.cop0;
    vr4300_tlb_entry_t *entry = &cpu->tlb[index % VR4300_TLB_SIZE];
    uint32_t global = cop0->entry_lo[0] & cop0->entry_lo[1] & ENTRY_GLOBAL;
    /* An entry stores the upper bit of each pair in the mask. */
    uint32_t mask = cop0->page_mask & 0x01554000;
    entry->page_mask = mask | mask >> 1;
    entry->entry_hi = cop0->entry_hi & ~(uint64_t)entry->page_mask;
    for (int i = 0; i < 2; i++) entry->entry_lo[i] = (cop0->entry_lo[i] & ENTRY_LO_KEPT) | global;
    vr4300_forget_mappings(cpu);
    cpu->board->tlb_written(cpu, index % VR4300_TLB_SIZE);
}

void vr4300_tlb_probe(vr4300_t *cpu) {
    const vr4300_tlb_entry_t *entry = find_entry(cpu, cpu->r.cop0.entry_hi);
    cpu->r.cop0.index = entry ? (uint32_t)(entry - cpu->tlb) : 0x80000000;
}

/* The tools see the 32-bit space as the kernel does. */

static int64_t physical_address(const machine_t *machine, uint32_t address) {
    if (address >> 30 == 2) return address % KSEG_SIZE;
    const vr4300_tlb_entry_t *entry = find_entry(machine->processors[0].core, extend32(address));
    if (!entry || !(half_for(entry, address) & ENTRY_VALID)) return -1;
    return mapped_address(entry, address);
}

static int64_t virtual_address(const machine_t *machine, uint32_t physical, uint64_t from) {
    const vr4300_t *cpu = machine->processors[0].core;
    uint32_t candidates[2 + 2 * VR4300_TLB_SIZE] = {(uint32_t)KSEG0 + physical, (uint32_t)KSEG0 + KSEG_SIZE + physical};
    for (unsigned i = 0; i < 2 * VR4300_TLB_SIZE; i++) {
        const vr4300_tlb_entry_t *entry = &cpu->tlb[i / 2];
        uint32_t page = ((uint32_t)entry->entry_hi & ~pair_mask(entry)) + i % 2 * (pair_mask(entry) / 2 + 1);
        candidates[2 + i] = page + (physical - frame_of(entry->entry_lo[i % 2]));
    }
    int64_t lowest = -1;
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] >= from && (lowest < 0 || candidates[i] < lowest) &&
            physical_address(machine, candidates[i]) == physical)
            lowest = candidates[i];
    return lowest;
}

const bus_translation_t vr4300_translation = {physical_address, virtual_address};
