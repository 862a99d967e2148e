/* Registers go without the assembler's `$`, which marks hex numbers here. */
#include "cpu/mips/mips.h"

typedef struct {
    mips_cpu_t cpu;
    uint32_t word, address;
    const mips_opcode_t *opcode;
    char *text;
    operand_t *operand;
} writer_t;

static void put_text(writer_t *writer, const char *text) {
    while (*text) *writer->text++ = *text++;
}

static void put_small_number(writer_t *writer, const char *prefix, unsigned number) {
    put_text(writer, prefix);
    if (number >= 10) *writer->text++ = (char)('0' + number / 10);
    *writer->text++ = (char)('0' + number % 10);
}

static void put_operand(writer_t *writer, operand_kind_t kind, uint32_t value, uint8_t digits) {
    *writer->text++ = '%';
    *writer->operand++ = (operand_t){kind, value, digits, value};
}

static void put_signed(writer_t *writer, int32_t value) {
    uint32_t magnitude = value < 0 ? -value : value;
    if (value < 0) *writer->text++ = '-';
    put_operand(writer, OPERAND_NUMBER, magnitude, magnitude > 0xFF ? 4 : 2);
}

static void put_target(writer_t *writer, uint32_t target) {
    if (writer->cpu == MIPS_RSP)
        put_operand(writer, OPERAND_CODE, MIPS_RSP_IMEM | (target & 0xFFC), 4);
    else
        put_operand(writer, OPERAND_CODE, target, 8);
}

static int32_t memory_offset(const mips_opcode_t *opcode, uint32_t word) {
    return opcode->cpus == MIPS_RSP ? ((int32_t)(word << 25) >> 25) * opcode->size : (int16_t)word;
}

static void put_memory(writer_t *writer) {
    int32_t offset = memory_offset(writer->opcode, writer->word);
    /* Microcode reaches its variables from register 0, so there the offset is an address. */
    if (writer->cpu == MIPS_RSP && !mips_rs(writer->word))
        put_operand(writer, OPERAND_DATA, offset & 0xFFF, 4);
    else
        put_signed(writer, offset);
    put_text(writer, "(");
    put_text(writer, mips_register_names[mips_rs(writer->word)]);
    put_text(writer, ")");
}

static void put_field(writer_t *writer, char letter) {
    static const char *const selectors[16] = {"",    "[E1]", "[0Q]", "[1Q]", "[0H]", "[1H]", "[2H]", "[3H]",
                                              "[0]", "[1]",  "[2]",  "[3]",  "[4]",  "[5]",  "[6]",  "[7]"};
    static const char *const vector_controls[4] = {"VCO", "VCC", "VCE", "VCE"};
    uint32_t word = writer->word, slot = writer->address + 4;
    switch (letter) {
    case 's': put_text(writer, mips_register_names[mips_rs(word)]); break;
    case 't': put_text(writer, mips_register_names[mips_rt(word)]); break;
    case 'd': put_text(writer, mips_register_names[mips_rd(word)]); break;
    case 'a': put_small_number(writer, "", mips_sa(word)); break;
    case 'k': put_operand(writer, OPERAND_NUMBER, mips_rt(word), 2); break;
    case 'i': put_signed(writer, (int16_t)word); break;
    case 'u': put_operand(writer, OPERAND_NUMBER, word & 0xFFFF, 4); break;
    case 'x':
        if (word >> 6) put_operand(writer, OPERAND_NUMBER, word >> 6, 5);
        break;
    case 'b': put_target(writer, slot + (int16_t)word * 4); break;
    case 'j': put_target(writer, (slot & 0xF0000000) | (word & 0x03FFFFFF) << 2); break;
    case 'm':
    case 'M': put_memory(writer); break;
    case 'c':
        put_text(writer, writer->cpu == MIPS_RSP ? mips_rsp_cop0_names[mips_rd(word) & 15]
                                                 : mips_vr4300_cop0_names[mips_rd(word)]);
        break;
    case 'n': put_small_number(writer, "", mips_rd(word)); break;
    case 'D': put_small_number(writer, "F", mips_sa(word)); break;
    case 'S': put_small_number(writer, "F", mips_rd(word)); break;
    case 'T': put_small_number(writer, "F", mips_rt(word)); break;
    /* Two digits tell vector register V01 from the general register V1. */
    case 'V': put_small_number(writer, mips_sa(word) < 10 ? "V0" : "V", mips_sa(word)); break;
    case 'W': put_small_number(writer, mips_rd(word) < 10 ? "V0" : "V", mips_rd(word)); break;
    case 'X': put_small_number(writer, mips_rt(word) < 10 ? "V0" : "V", mips_rt(word)); break;
    case 'C': put_text(writer, vector_controls[mips_rd(word) & 3]); break;
    case 'e': put_text(writer, selectors[mips_rs(word) & 15]); break;
    case 'E': put_small_number(writer, "", word >> 7 & 15); break;
    case 'L': put_small_number(writer, "", mips_rd(word) & 7); break;
    default: *writer->text++ = letter;
    }
}

static void decode(mips_cpu_t cpu, uint32_t word, uint32_t address, instruction_t *instruction) {
    *instruction = (instruction_t){.length = 4};
    writer_t writer = {cpu, word, address, mips_find_opcode(cpu, word), instruction->text, instruction->operands};
    if (!writer.opcode) {
        put_text(&writer, ".WORD ");
        put_operand(&writer, OPERAND_NUMBER, word, 8);
        return;
    }
    instruction->flow = writer.opcode->flow;
    put_text(&writer, writer.opcode->name);
    put_text(&writer, " ");
    for (const char *letter = writer.opcode->operands; *letter; letter++) put_field(&writer, *letter);
    if (writer.text[-1] == ' ') writer.text[-1] = '\0';
}

void mips_decode_vr4300(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode, const void *core,
                        instruction_t *instruction) {
    (void)mode, (void)core;
    decode(MIPS_VR4300, mips_word(bytes), address, instruction);
}

void mips_decode_rsp(const uint8_t bytes[CPU_LONGEST_INSTRUCTION], uint32_t address, uint8_t mode, const void *core,
                     instruction_t *instruction) {
    (void)mode, (void)core;
    decode(MIPS_RSP, mips_word(bytes), address, instruction);
}

int mips_effective_address(mips_cpu_t cpu, uint32_t word, uint32_t base, uint32_t *address) {
    const mips_opcode_t *opcode = mips_find_opcode(cpu, word);
    if (!opcode || !opcode->size) return 0;
    *address = base + memory_offset(opcode, word);
    /* LWL, SDR and their kin touch a part of one aligned unit. The RSP needs no alignment. */
    *address &= cpu == MIPS_RSP ? 0xFFF : -(uint32_t)opcode->size;
    return opcode->size;
}
