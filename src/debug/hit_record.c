#include "debug/hit_record.h"

expression_context_t hit_context_at_rest(const processor_t *cpu) {
    return (expression_context_t){cpu->machine, cpu, .place = PLACE_NONE, .instruction_address = processor_pc(cpu)};
}

static int64_t stored_value(const machine_t *machine, const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++) value = value << 8 | bytes[machine->system->big_endian ? i : size - 1 - i];
    return (int64_t)value;
}

expression_context_t hit_context(const hit_t *hit) {
    const machine_t *machine = hit->cpu->machine;
    expression_context_t context = {
        .machine = machine,
        .address = hit->address,
        .place = hit->place,
        .instruction_address = hit->kind == HOOK_EXECUTE || hit->kind == HOOK_RESET ? hit->address
                               : hit->call                                          ? hit->call->from
                                                                                    : hit->cpu->instruction_address,
    };
    const memory_t *storage = hit->place == PLACE_NONE ? NULL : &machine->memories[place_memory(hit->place)];
    /* Peeking a register in the middle of an access to it could give anything. */
    if (storage && storage->bytes)
        context.value = context.old_value =
            stored_value(machine, storage->bytes + place_offset(hit->place), hit_size(hit));
    if (!hit->access) return context;
    context.value = (int64_t)hit->access->value;
    context.is_write = hit->kind == HOOK_WRITE;
    context.is_read = hit->kind == HOOK_READ;
    context.is_dma = hit->access->traits & ACCESS_DMA;
    context.is_dummy = hit->access->traits & ACCESS_DUMMY;
    if (context.is_read) context.old_value = context.value;
    return context;
}

hit_record_t hit_record(const hit_t *hit) {
    const processor_t *cpu = hit->cpu;
    expression_context_t context = hit_context(hit);
    return (hit_record_t){
        .kind = hit->kind,
        .processor = cpu->index,
        .through = hit->through->index,
        .size = hit_size(hit),
        .value = context.value,
        .old_value = context.old_value,
        .traits = hit->access ? hit->access->traits : 0,
        .mode = processor_mode(cpu),
        .address = hit->address,
        .place = hit->place,
        .pc = context.instruction_address,
        .pc_place = bus_place(cpu->bus, context.instruction_address),
        .frame = cpu->machine->frame,
        .cycle = cpu->machine->cycle,
        .scanline = machine_timing(cpu->machine).scanline,
    };
}

hit_record_t hit_record_of_restart(const processor_t *cpu) {
    uint32_t address = processor_pc(cpu);
    hit_record_t record = hit_record(
        &(hit_t){HOOK_RESET, (processor_t *)cpu, cpu->bus->memory, address, .place = bus_place(cpu->bus, address)});
    record.pc = cpu->instruction_address;
    record.pc_place = bus_place(cpu->bus, record.pc);
    return record;
}
