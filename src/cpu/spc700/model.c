/* The SPC700 as the tools see it: registers, disassembly and saved fields. */
#include "cpu/assembler/dialect.h"
#include "cpu/spc700/opcodes.h"
#include "cpu/spc700/spc700.h"

#include <string.h>

enum { PC, A, X, Y, SP, PS, YA, FIRST_FLAG };
enum { USUAL = REGISTER_SHOWN | REGISTER_TRACED };

static const cpu_register_t registers[] = {
    [PC] = {"pc", NULL, 16, REGISTER_SHOWN},
    [A] = {"a", NULL, 8, USUAL},
    [X] = {"x", NULL, 8, USUAL},
    [Y] = {"y", NULL, 8, USUAL},
    [SP] = {"sp", "s", 8, USUAL},
    [PS] = {"ps", "p psw", 8, USUAL},
    [YA] = {"ya", NULL, 16, 0},
    [FIRST_FLAG] = {"psCarry", NULL, 1, 0},
    {"psZero", NULL, 1, 0},
    {"psInterrupt", NULL, 1, 0},
    {"psHalfCarry", NULL, 1, 0},
    {"psBreak", NULL, 1, 0},
    {"psDirectPage", NULL, 1, 0},
    {"psOverflow", NULL, 1, 0},
    {"psNegative", NULL, 1, 0},
};

static uint64_t get_register(const void *core, int index) {
    const spc700_t *cpu = core;
    switch (index) {
    case PC: return cpu->pc;
    case A: return cpu->a;
    case X: return cpu->x;
    case Y: return cpu->y;
    case SP: return cpu->sp;
    case PS: return cpu->ps;
    case YA: return cpu->y << 8 | cpu->a;
    default: return cpu->ps >> (index - FIRST_FLAG) & 1;
    }
}

static void set_register(void *core, int index, uint64_t value) {
    spc700_t *cpu = core;
    cpu->due = 0;
    switch (index) {
    case PC:
        /* Moving pc is the way to revive a stopped processor. */
        if (cpu->pc != (uint16_t)value) cpu->stopped = false;
        cpu->pc = value;
        break;
    case A: cpu->a = value; break;
    case X: cpu->x = value; break;
    case Y: cpu->y = value; break;
    case SP: cpu->sp = value; break;
    case PS: cpu->ps = value; break;
    case YA: cpu->a = value, cpu->y = value >> 8; break;
    default: cpu->ps = (cpu->ps & ~(1u << (index - FIRST_FLAG))) | (value & 1) << (index - FIRST_FLAG);
    }
}

static uint16_t direct_page(const spc700_t *cpu) { return cpu && (cpu->ps & SPC700_P) ? 0x100 : 0; }

static operand_t number(uint8_t value) { return (operand_t){OPERAND_NUMBER, value, 2, value}; }
static operand_t direct(const spc700_t *cpu, uint8_t offset) {
    return (operand_t){OPERAND_DATA, offset, 2, direct_page(cpu) | offset};
}
static operand_t absolute(operand_kind_t kind, uint16_t address) { return (operand_t){kind, address, 4, address}; }

static void decode(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode, const void *core,
                   instruction_t *instruction) {
    const spc700_opcode_t *opcode = &spc700_opcodes[bytes[0]];
    uint16_t word = bytes[1] | bytes[2] << 8;
    operand_t *operands = instruction->operands;
    *instruction = (instruction_t){.length = 3, .flow = opcode->flow, .next_mode = mode};
    memcpy(instruction->text, opcode->text, sizeof opcode->text);
    switch (opcode->mode) {
    case SPC700_IMPLIED:
    case SPC700_AT_X: instruction->length = 1; break;
    case SPC700_IMMEDIATE:
        instruction->length = 2;
        operands[0] = number(bytes[1]);
        break;
    case SPC700_RELATIVE:
        instruction->length = 2;
        operands[0] = absolute(OPERAND_CODE, address + 2 + (int8_t)bytes[1]);
        break;
    case SPC700_TOP_PAGE:
        instruction->length = 2;
        operands[0] = (operand_t){OPERAND_CODE, bytes[1], 2, 0xFF00 | bytes[1]};
        break;
    case SPC700_ABSOLUTE:
    case SPC700_ABSOLUTE_X:
    case SPC700_ABSOLUTE_Y:
    case SPC700_TARGET_TABLE: operands[0] = absolute(OPERAND_DATA, word); break;
    case SPC700_TARGET: operands[0] = absolute(OPERAND_CODE, word); break;
    case SPC700_ABSOLUTE_BIT:
        operands[0] = absolute(OPERAND_DATA, word & 0x1FFF);
        instruction->text[strcspn(opcode->text, "b")] = '0' + (word >> 13);
        break;
    case SPC700_DIRECT_DIRECT:
    case SPC700_DIRECT_IMMEDIATE:
        operands[0] = direct(core, bytes[2]);
        operands[1] = opcode->mode == SPC700_DIRECT_DIRECT ? direct(core, bytes[1]) : number(bytes[1]);
        break;
    case SPC700_DIRECT_RELATIVE:
    case SPC700_DIRECT_X_RELATIVE:
        operands[0] = direct(core, bytes[1]);
        operands[1] = absolute(OPERAND_CODE, address + 3 + (int8_t)bytes[2]);
        break;
    default: instruction->length = 2, operands[0] = direct(core, bytes[1]);
    }
}

static uint16_t peek_pointer(const spc700_t *cpu, uint8_t offset, cpu_peek_t peek, void *context) {
    uint16_t page = direct_page(cpu);
    return peek(context, page | offset) | peek(context, page | (uint8_t)(offset + 1)) << 8;
}

static int effective_address(const void *core, const uint8_t bytes[CPU_LONGEST_INSTRUCTION], cpu_peek_t peek,
                             void *context, uint32_t *address) {
    const spc700_t *cpu = core;
    uint16_t page = direct_page(cpu), word = bytes[1] | bytes[2] << 8;
    switch (spc700_opcodes[bytes[0]].mode) {
    case SPC700_AT_X: *address = page | cpu->x; return 1;
    case SPC700_DIRECT:
    case SPC700_DIRECT_RELATIVE: *address = page | bytes[1]; return 1;
    case SPC700_DIRECT_WORD: *address = page | bytes[1]; return 2;
    case SPC700_DIRECT_X:
    case SPC700_DIRECT_X_RELATIVE: *address = page | (uint8_t)(bytes[1] + cpu->x); return 1;
    case SPC700_DIRECT_Y: *address = page | (uint8_t)(bytes[1] + cpu->y); return 1;
    case SPC700_DIRECT_DIRECT:
    case SPC700_DIRECT_IMMEDIATE: *address = page | bytes[2]; return 1;
    case SPC700_POINTER_X: *address = peek_pointer(cpu, bytes[1] + cpu->x, peek, context); return 1;
    case SPC700_POINTER_Y: *address = (uint16_t)(peek_pointer(cpu, bytes[1], peek, context) + cpu->y); return 1;
    case SPC700_ABSOLUTE: *address = word; return 1;
    case SPC700_ABSOLUTE_X: *address = (uint16_t)(word + cpu->x); return 1;
    case SPC700_ABSOLUTE_Y: *address = (uint16_t)(word + cpu->y); return 1;
    case SPC700_ABSOLUTE_BIT: *address = word & 0x1FFF; return 1;
    case SPC700_TARGET_TABLE: *address = (uint16_t)(word + cpu->x); return 2;
    default: return 0;
    }
}

const cpu_model_t spc700_model = {
    .name = "spc700",
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC,
    .stack_pointer = SP,
    .flags = PS,
    .flag_letters = "NVPBHIZC",
    .pc_wrap = 0xFFFF,
    .get = get_register,
    .set = set_register,
    .decode = decode,
    .dialect = &spc700_dialect,
    .effective_address = effective_address,
};

const state_field_t spc700_fields[] = {
    STATE_FIELD(spc700_t, pc),      STATE_FIELD(spc700_t, a),     STATE_FIELD(spc700_t, x),
    STATE_FIELD(spc700_t, y),       STATE_FIELD(spc700_t, sp),    STATE_FIELD(spc700_t, ps),
    STATE_FIELD(spc700_t, stopped), STATE_FIELD(spc700_t, cycle), STATE_END,
};
