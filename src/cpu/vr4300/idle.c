/* Skipping idle loops, exactly. Now and then the plain interpreter runs one lap of whatever the CPU is doing. If the
 * lap leaves registers and memory as it found them, and nothing else has noticed it, so will every lap until the next
 * event, and those are only counted. A lap may call, store and mask interrupts, as the waits of real libraries do. */
#include "cpu/vr4300/internal.h"

enum { LONGEST_LAP = 160, LEAST_PATIENCE = 128, MOST_PATIENCE = 1 << 15 };

static bool memory_is_as_before(const vr4300_t *cpu) {
    const vr4300_lap_t *lap = &cpu->lap;
    for (unsigned i = 0; i < lap->store_count; i++)
        if (load_big_endian(cpu->ram->bytes + lap->stores[i].address, 8) != lap->stores[i].before) return false;
    return true;
}

static bool same_bytes(const void *a, const void *b, size_t size) { return !memcmp(a, b, size); }

/* False if the CPU is busy. */
static bool run_lap_and_skip(vr4300_t *cpu) {
    machine_t *machine = cpu->machine;
    processor_t *processor = cpu->processor;
    vr4300_lap_t *lap = &cpu->lap;
    vr4300_registers_t before;
    memcpy(&before, &cpu->r, sizeof before);
    uint64_t first_cycle = machine->cycle;
    uint32_t depth = processor->call_depth, switches = cpu->parked.switches;
    unsigned steps = 0;
    lap->steady_until = UINT64_MAX;
    lap->store_count = 0;
    do {
        if (machine->cycle >= machine->deadline) return lap->patience <= LEAST_PATIENCE;
        if (++steps > LONGEST_LAP || !vr4300_step(cpu) || !lap->steady_until) return false;
    } while (cpu->r.pc != before.pc || !same_bytes(cpu->r.gpr, before.gpr, sizeof before.gpr));
    if (!same_bytes(&cpu->r, &before, sizeof before) || !memory_is_as_before(cpu) || processor->call_depth != depth ||
        cpu->parked.switches != switches)
        return false;
    uint64_t end = MIN(machine->deadline, lap->steady_until), length = machine->cycle - first_cycle;
    uint64_t laps = end > machine->cycle ? (end - machine->cycle) / MAX(length, 1) : 0;
    machine->cycle += laps * length;
    processor->instructions += laps * steps;
    return true;
}

void vr4300_run_cached(vr4300_t *cpu) {
    machine_t *machine = cpu->machine;
    vr4300_lap_t *lap = &cpu->lap;
    if (vr4300_attend(cpu)) return;
    while (machine->cycle < machine->deadline) {
        if (machine->cycle < lap->next_look) {
            vr4300_run_decoded(cpu, lap->next_look);
            continue;
        }
        lap->recording = true;
        bool idle = run_lap_and_skip(cpu);
        lap->recording = false;
        lap->patience = idle ? 0 : CLAMP(lap->patience * 2, LEAST_PATIENCE, MOST_PATIENCE);
        lap->next_look = machine->cycle + lap->patience;
    }
}
