#include "support/rsp_rig.h"

#include "support/rig.h"

#include <string.h>

static rsp_rig_t *rig_of(const rsp_t *rsp) { return (rsp_rig_t *)rsp->processor->machine; }

static uint32_t read_cop0(rsp_t *rsp, unsigned index) {
    rig_of(rsp)->cop0_reads++;
    return rig_of(rsp)->cop0[index];
}

static void write_cop0(rsp_t *rsp, unsigned index, uint32_t value) { rig_of(rsp)->cop0[index] = value; }
static void on_break(rsp_t *rsp) { (void)rsp; }

rsp_rig_t *rsp_rig_create(void) {
    static const system_t system = {.name = "rsp", .big_endian = true};
    static const rsp_owner_t owner = {read_cop0, write_cop0, on_break};
    rsp_rig_t *rig = (rsp_rig_t *)machine_allocate(&system, sizeof *rig);
    rsp_create(&rig->rsp, &rig->machine, &owner, &rig->dmem, &rig->imem);
    return rig;
}

void rsp_rig_start(rsp_rig_t *rig, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count * 4; i++) rig->imem->bytes[i] = words[i / 4] >> (24 - i % 4 * 8);
    rsp_set_pc(&rig->rsp, 0);
    rig->rsp.halted = false;
}

void rsp_rig_run(rsp_rig_t *rig, uint64_t cycles) {
    rig->rsp.limit = rig->rsp.cycle + cycles;
    rsp_run(&rig->rsp);
}

void rsp_rig_execute(rsp_rig_t *rig, uint32_t word) {
    rsp_rig_start(rig, &word, 1);
    rsp_rig_run(rig, 1);
}

static int register_index(const rsp_rig_t *rig, const char *name) {
    int index = processor_find_register(rig->rsp.processor, name);
    assert_true(index >= 0);
    return index;
}

uint64_t rsp_rig_register(const rsp_rig_t *rig, const char *name) {
    return rsp_model.get(&rig->rsp, register_index(rig, name));
}

void rsp_rig_set_register(rsp_rig_t *rig, const char *name, uint64_t value) {
    rsp_model.set(&rig->rsp, register_index(rig, name), value);
}

uint32_t rsp_opcode(const char *name) {
    /* The general form of an instruction comes last. */
    for (size_t i = mips_opcode_count; i-- > 0;)
        if ((mips_opcodes[i].cpus & MIPS_RSP) && !strcmp(mips_opcodes[i].name, name)) return mips_opcodes[i].match;
    fail_msg("the RSP has no instruction %s", name);
    return 0;
}
