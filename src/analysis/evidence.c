#include "analysis/evidence.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

code_site_t evidence_code(const processor_t *cpu, uint32_t address) {
    code_site_t site;
    disassembly_decode_next(cpu, address, &site);
    return site;
}

callers_t evidence_callers(const processor_t *cpu) {
    size_t depth = processor_call_depth(cpu);
    callers_t callers = {.count = MIN(depth, EVIDENCE_MOST_CALLERS)};
    memcpy(callers.frames, cpu->calls + depth - callers.count, callers.count * sizeof *cpu->calls);
    return callers;
}

void evidence_count(access_sites_t *sites, const hit_t *hit) {
    const processor_t *cpu = hit->cpu;
    place_t place = bus_place(cpu->bus, cpu->instruction_address);
    access_site_t *site = sites->sites, *end = site + sites->site_count;
    sites->count++;
    while (site < end && site->code.place != place) site++;
    if (site == sites->sites + EVIDENCE_MOST_SITES) return;
    if (site == end) {
        sites->site_count++;
        *site = (access_site_t){evidence_code(cpu, cpu->instruction_address),
                                hit->event ? hit->event->address : hit->address, hit->event ? PLACE_NONE : hit->place,
                                .first_frame = cpu->machine->frame, .scanline = machine_timing(cpu->machine).scanline};
        if (hit->event) snprintf(site->text, sizeof site->text, "%s", hit->event->text);
    }
    site->count++;
    site->last_frame = cpu->machine->frame;
}

uint64_t evidence_register_hash(const processor_t *cpu) {
    const cpu_model_t *model = cpu->model;
    uint64_t hash = processor_pc(cpu);
    for (size_t i = 0; i < model->register_count; i++) {
        const cpu_register_t *row = &model->registers[i];
        if (!(row->traits & REGISTER_SHOWN) || text_has_word("r count random cause epc k0 k1", row->name)) continue;
        hash = (hash ^ model->get(cpu->core, (int)i)) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    return hash;
}

bool evidence_is_costly(const machine_t *machine) {
    const cpu_model_t *model = machine->processors[0].model;
    return model->registers[model->stack_pointer].bits > 16;
}

uint64_t evidence_event_mask(const machine_t *machine, const char *name) {
    const event_kind_t *kinds = machine->system->event_kinds;
    for (int i = 0; kinds && kinds[i].name; i++)
        if (!strcmp(kinds[i].name, name)) return UINT64_C(1) << i;
    return 0;
}
