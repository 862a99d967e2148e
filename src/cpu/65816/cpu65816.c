#include "cpu/65816/cpu65816.h"

#include "cpu/65816/disassembler.h"
#include "cpu/assembler/dialect.h"

const state_field_t cpu65816_fields[] = {
    STATE_FIELD(cpu65816_t, a),
    STATE_FIELD(cpu65816_t, x),
    STATE_FIELD(cpu65816_t, y),
    STATE_FIELD(cpu65816_t, pc),
    STATE_FIELD(cpu65816_t, sp),
    STATE_FIELD(cpu65816_t, d),
    STATE_FIELD(cpu65816_t, k),
    STATE_FIELD(cpu65816_t, dbr),
    STATE_FIELD(cpu65816_t, carry),
    STATE_FIELD(cpu65816_t, zero),
    STATE_FIELD(cpu65816_t, irq_disabled),
    STATE_FIELD(cpu65816_t, decimal),
    STATE_FIELD(cpu65816_t, narrow_index),
    STATE_FIELD(cpu65816_t, narrow_memory),
    STATE_FIELD(cpu65816_t, overflow),
    STATE_FIELD(cpu65816_t, negative),
    STATE_FIELD(cpu65816_t, emulation),
    STATE_FIELD(cpu65816_t, waiting),
    STATE_FIELD(cpu65816_t, stopped),
    STATE_END,
};

void cpu65816_set_status(cpu65816_t *cpu, uint8_t status) {
    cpu->carry = status & 0x01;
    cpu->zero = status & 0x02;
    cpu->irq_disabled = status & 0x04;
    cpu->decimal = status & 0x08;
    cpu->narrow_index = (status & CPU65816_NARROW_INDEX) || cpu->emulation;
    cpu->narrow_memory = (status & CPU65816_NARROW_MEMORY) || cpu->emulation;
    cpu->overflow = status & 0x40;
    cpu->negative = status & 0x80;
    if (cpu->narrow_index) cpu->x &= 0xFF, cpu->y &= 0xFF;
}

void cpu65816_set_emulation(cpu65816_t *cpu, bool emulation) {
    cpu->emulation = emulation;
    cpu65816_set_status(cpu, cpu65816_status(cpu));
    if (emulation) cpu->sp = 0x100 | (cpu->sp & 0xFF);
}

void cpu65816_reset(cpu65816_t *cpu, uint16_t entry) {
    cpu->sp -= 3; /* the pushes of an interrupt, with writing suppressed */
    cpu65816_set_emulation(cpu, true);
    cpu65816_set_pc(cpu, entry);
    cpu->d = cpu->dbr = 0;
    cpu->irq_disabled = true;
    cpu->decimal = cpu->waiting = cpu->stopped = false;
}

enum { K, PC, PC24, A, X, Y, SP, D, DBR, PS, EMULATION, FIRST_FLAG };
enum { TRACED = REGISTER_SHOWN | REGISTER_TRACED };

static const cpu_register_t registers[] = {
    [K] = {"k", "pb pbr", 8, REGISTER_SHOWN},
    [PC] = {"pc", NULL, 16, REGISTER_SHOWN},
    [PC24] = {"pc24", NULL, 24, REGISTER_SHOWN},
    [A] = {"a", NULL, 16, TRACED},
    [X] = {"x", NULL, 16, TRACED},
    [Y] = {"y", NULL, 16, TRACED},
    [SP] = {"sp", "s", 16, TRACED},
    [D] = {"d", "dp", 16, TRACED},
    [DBR] = {"dbr", "db", 8, TRACED},
    [PS] = {"ps", "p", 8, TRACED},
    [EMULATION] = {"emulationMode", "e", 1, REGISTER_SHOWN},
    [FIRST_FLAG] = {"psCarry", NULL, 1, 0},
    {"psZero", NULL, 1, 0},
    {"psInterrupt", NULL, 1, 0},
    {"psDecimal", NULL, 1, 0},
    {"psIndex", NULL, 1, 0},
    {"psMemory", NULL, 1, 0},
    {"psOverflow", NULL, 1, 0},
    {"psNegative", NULL, 1, 0},
};

static uint64_t get_register(const void *core, int index) {
    const cpu65816_t *cpu = core;
    switch (index) {
    case K: return cpu->k;
    case PC: return cpu->pc;
    case PC24: return cpu65816_pc(cpu);
    case A: return cpu->a;
    case X: return cpu->x;
    case Y: return cpu->y;
    case SP: return cpu->sp;
    case D: return cpu->d;
    case DBR: return cpu->dbr;
    case PS: return cpu65816_status(cpu);
    case EMULATION: return cpu->emulation;
    default: return cpu65816_status(cpu) >> (index - FIRST_FLAG) & 1;
    }
}

static void set_register(void *core, int index, uint64_t value) {
    cpu65816_t *cpu = core;
    uint32_t old_pc = cpu65816_pc(cpu);
    switch (index) {
    case K: cpu->k = value; break;
    case PC: cpu->pc = value; break;
    case PC24: cpu65816_set_pc(cpu, value); break;
    case A: cpu->a = value; break;
    case X: cpu->x = value; break;
    case Y: cpu->y = value; break;
    case SP: cpu->sp = value; break;
    case D: cpu->d = value; break;
    case DBR: cpu->dbr = value; break;
    case PS: cpu65816_set_status(cpu, value); break;
    case EMULATION: cpu->emulation = value; break;
    default: {
        unsigned bit = 1u << (index - FIRST_FLAG);
        cpu65816_set_status(cpu, value ? cpu65816_status(cpu) | bit : cpu65816_status(cpu) & ~bit);
    }
    }
    cpu65816_set_emulation(cpu, cpu->emulation);
    /* Whoever moves a halted processor wants it to run there. */
    if (cpu65816_pc(cpu) != old_pc) cpu->waiting = cpu->stopped = false;
}

static uint8_t decoding_mode(const void *core) {
    return cpu65816_status(core) & (CPU65816_NARROW_INDEX | CPU65816_NARROW_MEMORY);
}

const cpu_model_t cpu65816_model = {
    .name = "65816",
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC24,
    .stack_pointer = SP,
    .flags = PS,
    .flag_letters = "NVMXDIZC",
    .pc_wrap = 0xFFFF,
    .get = get_register,
    .set = set_register,
    .mode = decoding_mode,
    .decode = cpu65816_decode,
    .dialect = &cpu65816_dialect,
    .effective_address = cpu65816_effective_address,
};
