#include "debug/code_patch.h"

#include "debug/listing.h"

#include <string.h>

static bool find_label(void *context, const char *name, assembly_value_t *value) {
    const code_patch_t *patch = context;
    const machine_t *machine = patch->cpu->machine;
    const label_t *label = labels_find(patch->labels, name);
    if (!label) return false;
    int64_t address = label_address(machine, label);
    *value = (assembly_value_t){.number = address < 0 ? place_offset(label->place) : address};
    if (address < 0 || label->place == PLACE_NONE) return true;
    value->is_address = true;
    value->bank = MAX(location_bank(patch->cpu->bus, (uint32_t)address, label->place), 0);
    return true;
}

static bool same_byte(void *context, uint32_t address, uint32_t other) {
    const bus_t *bus = ((const code_patch_t *)context)->cpu->bus;
    return bus_place(bus, address) != PLACE_NONE && bus_place(bus, address) == bus_place(bus, other);
}

/* The widths that the disassembly shows there. */
static uint8_t mode_at_start(const code_patch_t *patch) {
    const processor_t *cpu = patch->cpu;
    const location_t *start = &patch->start;
    if (start->bus_address == processor_pc(cpu)) return processor_mode(cpu);
    return listing_start(cpu, start->bus_address, start->place).mode;
}

assembly_t code_patch_assemble(code_patch_t *patch, const char *source) {
    const location_t *start = &patch->start;
    return assembly_make(&(assembly_request_t){patch->cpu->model, source, start->bus_address,
                                               MAX(location_bank(patch->cpu->bus, start->bus_address, start->place), 0),
                                               mode_at_start(patch), patch, find_label, same_byte});
}

bool code_patch_check_room(const code_patch_t *patch, size_t size, failure_t *failure) {
    const location_t *start = &patch->start;
    const memory_t *memory = start->memory;
    uint64_t wrap = patch->cpu->model->pc_wrap, room = wrap + 1 - (start->bus_address & wrap);
    if (!memory->bus && memory->bank_size) room = MIN(room, memory->bank_size - start->address % memory->bank_size);
    if (size > room)
        return FAIL(failure, "out_of_range",
                    "The code has %zu bytes, and its bank ends after %u. Shorten it, or start earlier.", size,
                    (unsigned)room);
    if (!location_check_length(start, size, failure)) return false;
    for (uint32_t i = 0; i < size; i++) {
        place_t place = machine_place(memory, start->address + i);
        if (place == PLACE_NONE || !patch->cpu->machine->memories[place_memory(place)].bytes)
            return FAIL(failure, "invalid_address",
                        "There is no ROM or RAM at $%X to take the code. Choose another address.", start->address + i);
    }
    return true;
}

size_t code_patch_left_over(const code_patch_t *patch, size_t size) {
    listing_t listing = listing_start(patch->cpu, patch->start.bus_address, patch->start.place);
    decoded_t old = {0};
    size_t covered = 0;
    for (; covered < size; covered += old.instruction.length) listing_next(&listing, &old);
    bool is_filler = !memcmp(old.bytes, old.bytes + 1, sizeof old.bytes - 1);
    return is_filler ? 0 : covered - size;
}

int64_t code_patch_rom_copy(const code_patch_t *patch) {
    enum { COMPARED = 32 };
    machine_t *machine = patch->cpu->machine;
    const memory_t *rom = machine_memory_with_role(machine, MEMORY_PRG_ROM);
    const memory_t *ram = &machine->memories[place_memory(patch->start.place)];
    uint32_t start = place_offset(patch->start.place);
    int64_t found = -1;
    if (!rom || start + COMPARED > ram->size) return -1;
    const uint8_t *code = ram->bytes + start;
    if (!memcmp(code, code + 1, COMPARED - 1)) return -1;
    for (uint32_t at = 0; at + COMPARED <= rom->size; at++) {
        if (memcmp(rom->bytes + at, code, 4) != 0 || memcmp(rom->bytes + at, code, COMPARED) != 0) continue;
        if (found >= 0) return -1;
        found = at;
    }
    return found;
}
