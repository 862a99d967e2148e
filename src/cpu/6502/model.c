/* The 6502 as the tools see it: registers, opcode tables and the disassembler. */
#include "cpu/6502/m6502.h"

#include "cpu/6502/opcodes.h"
#include "cpu/assembler/dialect.h"

#include <string.h>

const state_field_t m6502_fields[] = {
    STATE_FIELD(m6502_t, pc),
    STATE_FIELD(m6502_t, a),
    STATE_FIELD(m6502_t, x),
    STATE_FIELD(m6502_t, y),
    STATE_FIELD(m6502_t, sp),
    STATE_FIELD(m6502_t, p),
    STATE_FIELD(m6502_t, requests),
    STATE_FIELD(m6502_t, accepted),
    STATE_FIELD(m6502_t, stalled),
    STATE_FIELD(m6502_t, jammed),
    STATE_END,
};

#define DOCUMENTED(opcode, name, mode, pattern) [opcode] = {#name, M6502_MODE_##mode, true},
#define UNDOCUMENTED(opcode, name, mode, pattern) [opcode] = {#name, M6502_MODE_##mode, false},

const m6502_opcode_t m6502_opcodes[256] = {M6502_COMMON_OPCODES(DOCUMENTED) M6502_UNDOCUMENTED_OPCODES(UNDOCUMENTED)};
const m6502_opcode_t m65c12_opcodes[256] = {M6502_COMMON_OPCODES(DOCUMENTED) M65C12_OPCODES(
    DOCUMENTED) M65C12_UNUSED_OPCODES(UNDOCUMENTED) M65C12_ONE_CYCLE_OPCODES(UNDOCUMENTED)};

enum { A, X, Y, SP, PC, PS, IRQ, NMI, FIRST_FLAG };
enum { EVERYWHERE = REGISTER_SHOWN | REGISTER_TRACED };

static const cpu_register_t registers[] = {
    {"a", NULL, 8, EVERYWHERE},
    {"x", NULL, 8, EVERYWHERE},
    {"y", NULL, 8, EVERYWHERE},
    {"sp", "s", 8, EVERYWHERE},
    {"pc", NULL, 16, REGISTER_SHOWN},
    {"ps", "p", 8, EVERYWHERE},
    {"irq", NULL, 1, 0},
    {"nmi", NULL, 1, 0},
    {"psCarry", NULL, 1, 0},
    {"psZero", NULL, 1, 0},
    {"psInterrupt", NULL, 1, 0},
    {"psDecimal", NULL, 1, 0},
    {"psOverflow", NULL, 1, 0},
    {"psNegative", NULL, 1, 0},
};

static const uint8_t flag_bits[] = {M6502_C, M6502_Z, M6502_I, M6502_D, M6502_V, M6502_N};

static uint64_t get_register(const void *core, int index) {
    const m6502_t *cpu = core;
    switch (index) {
    case A: return cpu->a;
    case X: return cpu->x;
    case Y: return cpu->y;
    case SP: return cpu->sp;
    case PC: return cpu->pc;
    case PS: return cpu->p;
    case IRQ: return !!(cpu->requests & M6502_IRQ);
    case NMI: return !!(cpu->requests & M6502_NMI);
    default: return !!(cpu->p & flag_bits[index - FIRST_FLAG]);
    }
}

static uint8_t with_bit(uint8_t bits, uint8_t bit, bool on) { return on ? bits | bit : bits & ~bit; }

static void set_register(void *core, int index, uint64_t value) {
    m6502_t *cpu = core;
    switch (index) {
    case A: cpu->a = value; break;
    case X: cpu->x = value; break;
    case Y: cpu->y = value; break;
    case SP: cpu->sp = value; break;
    case PC:
        cpu->jammed &= cpu->pc == (uint16_t)value;
        cpu->pc = value;
        break;
    case PS: cpu->p = value & ~(M6502_B | M6502_ONE); break;
    case IRQ: break; /* the line is the board's */
    case NMI:
        cpu->requests = with_bit(cpu->requests, M6502_NMI, value);
        cpu->accepted &= cpu->requests | M6502_IRQ;
        break;
    default: cpu->p = with_bit(cpu->p, flag_bits[index - FIRST_FLAG], value);
    }
}

static instruction_flow_t flow_of(const m6502_opcode_t *row) {
    static const struct {
        char mnemonic[4];
        instruction_flow_t flow;
    } flows[] = {{"JMP", FLOW_JUMP}, {"BRA", FLOW_JUMP},   {"JAM", FLOW_JUMP},  {"JSR", FLOW_CALL},
                 {"BRK", FLOW_CALL}, {"RTS", FLOW_RETURN}, {"RTI", FLOW_RETURN}};
    for (size_t i = 0; i < COUNT_OF(flows); i++)
        if (!memcmp(flows[i].mnemonic, row->mnemonic, sizeof row->mnemonic)) return flows[i].flow;
    return row->mode == M6502_MODE_REL ? FLOW_BRANCH : FLOW_NEXT;
}

static void decode(const m6502_opcode_t *row, const uint8_t *bytes, uint32_t address, instruction_t *instruction) {
    static const char syntax[][8] = {"",     " A", " #%", " %",   " %,X", " %,Y", " (%,X)", " (%),Y",
                                     " (%)", " %", " %",  " %,X", " %,Y", " (%)", " (%,X)"};
    *instruction = (instruction_t){.length = 1, .flow = flow_of(row)};
    memcpy(instruction->text, row->mnemonic, 3);
    memcpy(instruction->text + 3, syntax[row->mode], sizeof syntax[0]);
    if (row->mode < M6502_MODE_IMM) return;
    bool wide = row->mode >= M6502_MODE_ABS, relative = row->mode == M6502_MODE_REL;
    uint16_t value = wide ? bytes[1] | bytes[2] << 8 : bytes[1];
    if (relative) value = address + 2 + (int8_t)value;
    operand_kind_t kind = row->mode == M6502_MODE_IMM ? OPERAND_NUMBER : OPERAND_DATA;
    if (instruction->flow != FLOW_NEXT && row->mode < M6502_MODE_IND) kind = OPERAND_CODE;
    instruction->length = 2 + wide;
    instruction->operands[0] = (operand_t){kind, value, wide || relative ? 4 : 2, value};
}

static uint16_t peek_pointer(cpu_peek_t peek, void *context, uint8_t address) {
    return peek(context, address) | peek(context, (uint8_t)(address + 1)) << 8;
}

static int locate(const m6502_opcode_t *row, const m6502_t *cpu, const uint8_t *bytes, cpu_peek_t peek, void *context,
                  uint32_t *address) {
    uint16_t word = bytes[1] | bytes[2] << 8;
    switch (row->mode) {
    case M6502_MODE_ZP: *address = bytes[1]; return 1;
    case M6502_MODE_ZPX: *address = (uint8_t)(bytes[1] + cpu->x); return 1;
    case M6502_MODE_ZPY: *address = (uint8_t)(bytes[1] + cpu->y); return 1;
    case M6502_MODE_IZX: *address = peek_pointer(peek, context, bytes[1] + cpu->x); return 1;
    case M6502_MODE_IZY: *address = (uint16_t)(peek_pointer(peek, context, bytes[1]) + cpu->y); return 1;
    case M6502_MODE_IZP: *address = peek_pointer(peek, context, bytes[1]); return 1;
    case M6502_MODE_ABS: *address = word; return flow_of(row) == FLOW_NEXT;
    case M6502_MODE_ABX: *address = (uint16_t)(word + cpu->x); return 1;
    case M6502_MODE_ABY: *address = (uint16_t)(word + cpu->y); return 1;
    case M6502_MODE_IND: *address = word; return 2;
    case M6502_MODE_IAX: *address = (uint16_t)(word + cpu->x); return 2;
    default: return 0;
    }
}

static uint32_t reset_address(cpu_peek_t peek, void *context) {
    return peek(context, 0xFFFC) | peek(context, 0xFFFD) << 8;
}

#define DEFINE_MODEL(prefix, title)                                                                             \
    static void prefix##_decode(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode,   \
                                const void *core, instruction_t *instruction) {                                 \
        (void)mode, (void)core;                                                                                 \
        decode(&prefix##_opcodes[bytes[0]], bytes, address, instruction);                                       \
    }                                                                                                           \
    static int prefix##_locate(const void *core, const uint8_t bytes[CPU_LONGEST_INSTRUCTION], cpu_peek_t peek, \
                               void *context, uint32_t *address) {                                              \
        return locate(&prefix##_opcodes[bytes[0]], core, bytes, peek, context, address);                        \
    }                                                                                                           \
    const cpu_model_t prefix##_model = {.name = (title),                                                        \
                                        .registers = registers,                                                 \
                                        .register_count = COUNT_OF(registers),                                  \
                                        .pc = PC,                                                               \
                                        .stack_pointer = SP,                                                    \
                                        .flags = PS,                                                            \
                                        .flag_letters = "NV--DIZC",                                             \
                                        .pc_wrap = 0xFFFF,                                                      \
                                        .get = get_register,                                                    \
                                        .set = set_register,                                                    \
                                        .decode = prefix##_decode,                                              \
                                        .dialect = &prefix##_dialect,                                           \
                                        .effective_address = prefix##_locate,                                   \
                                        .reset_address = reset_address}

DEFINE_MODEL(m6502, "6502");
DEFINE_MODEL(m65c12, "65c12");
