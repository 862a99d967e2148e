/* Loads and stores, as the plain interpreter does them. */
#include "cpu/vr4300/internal.h"

/* The bytes of an aligned word or doubleword that an instruction touches. */
typedef struct {
    uint64_t address; /* of the whole unit */
    uint32_t physical;
    bool uncached;
    unsigned unit, first, count;
} span_t;

/* With Status.RE, user programs are little-endian: the lanes of the bus swap, and memory stays as it is. */
static unsigned reversed_lanes(const vr4300_t *cpu) {
    return (cpu->r.cop0.status & STATUS_RE) && vr4300_mode(cpu) == MODE_USER ? 7 : 0;
}

static bool locate(vr4300_t *cpu, uint64_t address, unsigned unit, bool write, span_t *span) {
    vr4300_location_t location;
    if (!vr4300_translate(cpu, address, write, &location)) return false;
    unsigned lanes = reversed_lanes(cpu);
    *span = (span_t){
        (address ^ lanes) & -(uint64_t)unit, (location.physical ^ lanes) & -unit, location.uncached, unit, 0, unit};
    return true;
}

static bool locate_aligned(vr4300_t *cpu, uint64_t address, unsigned unit, bool write, span_t *span) {
    if (!(address & (unit - 1))) return locate(cpu, address, unit, write, span);
    vr4300_raise_for_address(cpu, write ? EXCEPTION_ADDRESS_STORE : EXCEPTION_ADDRESS_LOAD, address, false);
    return false;
}

/* From the address to the end of its unit for the "left" instructions, else from the unit's start to the address. */
static bool locate_part(vr4300_t *cpu, uint64_t address, unsigned unit, bool left, bool write, span_t *span) {
    if (!locate(cpu, address, unit, write, span)) return false;
    unsigned byte = (address ^ reversed_lanes(cpu)) & (unit - 1);
    span->first = left ? byte : 0;
    span->count = left ? unit - byte : byte + 1;
    return true;
}

static uint64_t show_to_probe(vr4300_t *cpu, const span_t *span, uint64_t value, unsigned traits) {
    const bus_t *bus = cpu->processor->bus;
    uint32_t physical = span->physical + span->first;
    if (physical > bus->physical->address_mask) return value;
    const bus_page_t *page = &bus->physical->pages[physical >> VR4300_PAGE_BITS];
    uint64_t flags;
    memcpy(&flags, page->flags + (physical & page->mask), sizeof flags);
    if (LIKELY(!(flags & low_bytes(span->count) & PROBE_EACH_BYTE(traits ? PROBE_ON_WRITE : PROBE_ON_READ))))
        return value;
    vr4300_note_effect(cpu);
    /* The tools' virtual addresses have 32 bits. */
    bool narrow = span->address == extend32(span->address);
    return probe_wide_access(cpu->processor, narrow ? bus->memory : bus->physical->memory,
                             narrow ? (uint32_t)span->address + span->first : physical, span->count, value, traits);
}

static uint64_t read_span(vr4300_t *cpu, const span_t *span) {
    uint64_t unit;
    if (span->physical < cpu->ram->size) {
        if (span->uncached) cpu->machine->cycle += VR4300_UNCACHED_LOAD_CYCLES;
        unit =
            load_big_endian(cpu->ram->bytes + (span->physical & -8u), 8) >> 8 * (8 - span->unit - span->physical % 8);
    } else {
        unit = cpu->board->read(cpu, span->physical, span->unit);
    }
    return show_to_probe(cpu, span, unit >> 8 * (span->unit - span->first - span->count) & low_bytes(span->count), 0);
}

static void remember_for_lap(vr4300_t *cpu, uint32_t physical) {
    vr4300_lap_t *lap = &cpu->lap;
    uint32_t address = physical & -8u;
    for (unsigned i = 0; i < lap->store_count; i++)
        if (lap->stores[i].address == address) return;
    if (lap->store_count == VR4300_LAP_STORES) {
        vr4300_note_effect(cpu);
        return;
    }
    lap->stores[lap->store_count].address = address;
    lap->stores[lap->store_count++].before = load_big_endian(cpu->ram->bytes + address, 8);
}

static void write_span(vr4300_t *cpu, const span_t *span, uint64_t value) {
    uint64_t mask = low_bytes(span->count);
    value = (value & ~mask) | show_to_probe(cpu, span, value & mask, ACCESS_WRITE);
    if (span->physical >= cpu->ram->size || (span->uncached && cpu->board_takes_store)) {
        cpu->board->write(cpu, span->physical, span->unit, value << 8 * (span->unit - span->first - span->count));
        return;
    }
    if (cpu->lap.recording) remember_for_lap(cpu, span->physical);
    uint8_t *bytes = cpu->ram->bytes + span->physical + span->first;
    for (unsigned i = span->count; i--; value >>= 8) bytes[i] = (uint8_t)value;
}

static bool load(vr4300_t *cpu, uint64_t address, unsigned size, bool is_signed, uint64_t *target) {
    span_t span;
    if (!locate_aligned(cpu, address, size, false, &span)) return false;
    uint64_t value = read_span(cpu, &span);
    *target = is_signed ? (uint64_t)((int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size)) : value;
    return true;
}

static void store(vr4300_t *cpu, uint64_t address, unsigned size, uint64_t value) {
    span_t span;
    if (locate_aligned(cpu, address, size, true, &span)) write_span(cpu, &span, value);
}

static void load_part(vr4300_t *cpu, uint64_t address, unsigned unit, bool left, uint64_t *target) {
    span_t span;
    if (!locate_part(cpu, address, unit, left, false, &span)) return;
    uint64_t loaded = read_span(cpu, &span);
    *target = merge_loaded(*target, loaded, unit, span.first, span.count, left);
}

static void store_part(vr4300_t *cpu, uint64_t address, unsigned unit, bool left, uint64_t value) {
    span_t span;
    if (locate_part(cpu, address, unit, left, true, &span)) write_span(cpu, &span, value >> 8 * span.first);
}

static void load_linked(vr4300_t *cpu, uint64_t address, unsigned size, uint64_t *target) {
    span_t span;
    if (!locate_aligned(cpu, address, size, false, &span)) return;
    uint64_t value = read_span(cpu, &span);
    *target = size == 4 ? extend32(value) : value;
    cpu->r.ll_bit = true;
    cpu->r.cop0.ll_address = span.physical >> 4;
}

static void store_conditional(vr4300_t *cpu, uint64_t address, unsigned size, uint64_t *source) {
    span_t span;
    if (!locate_aligned(cpu, address, size, true, &span)) return;
    if (cpu->r.ll_bit) write_span(cpu, &span, *source);
    *source = cpu->r.ll_bit;
}

static void execute_coprocessor(vr4300_t *cpu, unsigned opcode, uint64_t address, unsigned rt) {
    vr4300_registers_t *r = &cpu->r;
    uint64_t value;
    if (!vr4300_coprocessor_usable(cpu, opcode & 3)) return;
    switch (opcode) {
    case 49:
        if (load(cpu, address, 4, false, &value)) fpr_set_word(r, rt, (uint32_t)value);
        break;
    case 53: load(cpu, address, 8, false, fpr_double(r, rt)); break;
    case 57: store(cpu, address, 4, fpr_word(r, rt)); break;
    case 61: store(cpu, address, 8, *fpr_double(r, rt)); break;
    /* There is no COP2, but its loads and stores pass through a latch. */
    case 50: load(cpu, address & -UINT64_C(8), 8, false, &r->cop2_latch); break;
    case 54: load(cpu, address, 8, false, &r->cop2_latch); break;
    case 58: store(cpu, address, 4, r->cop2_latch); break;
    default: store(cpu, address, 8, r->cop2_latch); break;
    }
}

void vr4300_execute_memory(vr4300_t *cpu, uint32_t word) {
    static const uint64_t needs_64_bits = 1ull << 26 | 1ull << 27 | 1ull << 39 | 1ull << 44 | 1ull << 45 | 1ull << 52 |
                                          1ull << 55 | 1ull << 60 | 1ull << 63;
    unsigned opcode = word >> 26;
    uint64_t address = cpu->r.gpr[mips_rs(word)] + immediate_of(word), *rt = &cpu->r.gpr[mips_rt(word)];
    if ((needs_64_bits >> opcode & 1) && !vr4300_allows_64_bits(cpu)) return;
    switch (opcode) {
    case 26: load_part(cpu, address, 8, true, rt); break;
    case 27: load_part(cpu, address, 8, false, rt); break;
    case 32: load(cpu, address, 1, true, rt); break;
    case 33: load(cpu, address, 2, true, rt); break;
    case 34: load_part(cpu, address, 4, true, rt); break;
    case 35: load(cpu, address, 4, true, rt); break;
    case 36: load(cpu, address, 1, false, rt); break;
    case 37: load(cpu, address, 2, false, rt); break;
    case 38: load_part(cpu, address, 4, false, rt); break;
    case 39: load(cpu, address, 4, false, rt); break;
    case 40: store(cpu, address, 1, *rt); break;
    case 41: store(cpu, address, 2, *rt); break;
    case 42: store_part(cpu, address, 4, true, *rt); break;
    case 43: store(cpu, address, 4, *rt); break;
    case 44: store_part(cpu, address, 8, true, *rt); break;
    case 45: store_part(cpu, address, 8, false, *rt); break;
    case 46: store_part(cpu, address, 4, false, *rt); break;
    case 47: /* CACHE has no cache to work on, but it does translate its address */
        if (vr4300_coprocessor_usable(cpu, 0)) vr4300_translate(cpu, address, false, &(vr4300_location_t){0});
        break;
    case 48: load_linked(cpu, address, 4, rt); break;
    case 52: load_linked(cpu, address, 8, rt); break;
    case 55: load(cpu, address, 8, false, rt); break;
    case 56: store_conditional(cpu, address, 4, rt); break;
    case 60: store_conditional(cpu, address, 8, rt); break;
    case 63: store(cpu, address, 8, *rt); break;
    case 51:
    case 59: vr4300_raise(cpu, EXCEPTION_RESERVED, 0); break;
    default: execute_coprocessor(cpu, opcode, address, mips_rt(word));
    }
}
