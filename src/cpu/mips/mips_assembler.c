#include "cpu/mips/mips_assembler.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { RS = 21, RT = 16, RD = 11, SA = 6, VECTOR_BYTE = 7 };

typedef struct {
    assembler_t *assembler;
    mips_cpu_t cpu;
    const mips_opcode_t *row;
    const char *at;
    uint32_t word;
} encoder_t;

/* A register by one of `count` names, or by its number after one of the prefixes; with or without `$`. */
static int take_named(const char **at, const char *const *names, int count, const char *prefixes, bool plain_number) {
    char name[ASSEMBLER_NAME_SIZE];
    const char *next = *at;
    bool dollar = assembler_take(&next, '$');
    if (!assembler_take_name(&next, name)) return -1;
    uint64_t number = 32;
    for (int i = 0; i < count; i++)
        if (!strcasecmp(name, names[i])) number = i;
    if (number == 32 && (dollar || plain_number) && !text_parse_digits(name, strlen(name), 10, &number)) number = 32;
    for (word_t prefix = {.text = prefixes}; number == 32 && text_next_word(&prefix);)
        if (strncasecmp(name, prefix.text, prefix.length) != 0 ||
            !text_parse_digits(name + prefix.length, strlen(name + prefix.length), 10, &number))
            number = 32;
    if (number >= 32) return -1;
    *at = next;
    return (int)number;
}

int mips_take_register(const char **at) {
    enum { FRAME_POINTER = 30 };
    int number = take_named(at, mips_register_names, 32, "r", false);
    const char *next = *at;
    char name[ASSEMBLER_NAME_SIZE];
    assembler_take(&next, '$');
    if (number >= 0 || !assembler_take_name(&next, name) || strcasecmp(name, "s8") != 0) return number;
    *at = next;
    return FRAME_POINTER;
}

static bool put_register(encoder_t *encoder, int number, int shift) {
    /* A row for one register, such as JR RA, leaves the others to the next row. */
    bool is_fixed = (encoder->row->mask >> shift & 31) == 31;
    if (number < 0 || (is_fixed && (uint32_t)number != (encoder->row->match >> shift & 31))) return false;
    encoder->word |= (uint32_t)number << shift;
    return true;
}

/* `$10` and `$A0` are hex numbers here, as the disassembler writes them, but `t0` is never a label. */
static bool take_value(encoder_t *encoder, int64_t *number) {
    const char *next = encoder->at;
    assembly_value_t value;
    if (*assembler_skip_spaces(next) != '$' && mips_take_register(&next) >= 0) return false;
    if (!assembler_take_value(encoder->assembler, &encoder->at, &value)) return false;
    /* Registers hold 32-bit values sign-extended, so $FFFFFFF0 is -16. */
    *number = value.number >> 31 == 1 ? (int32_t)value.number : value.number;
    return true;
}

static bool put_number(encoder_t *encoder, int64_t least, int bits, int shift) {
    int64_t number;
    if (!take_value(encoder, &number)) return false;
    assembler_check_range(encoder->assembler, number, least, (1 << bits) - 1);
    encoder->word |= ((uint32_t)number & ((1u << bits) - 1)) << shift;
    return true;
}

static bool put_target(encoder_t *encoder, bool relative) {
    int64_t number;
    if (!take_value(encoder, &number)) return false;
    assembler_t *assembler = encoder->assembler;
    uint32_t target = (uint32_t)number, slot = assembler_address(assembler) + 4;
    /* The RSP's program counter has 12 bits. */
    int32_t distance =
        encoder->cpu == MIPS_RSP ? (int32_t)(target & 0xFFF) - (int32_t)(slot & 0xFFF) : (int32_t)(target - slot);
    assembler_check_range(assembler, number, INT32_MIN, UINT32_MAX);
    if (target % 4) assembler_fail(assembler, "The target $%X is not a multiple of 4. Align it.", target);
    if (relative && distance / 4 != (int16_t)(distance / 4))
        assembler_fail(assembler,
                       "The branch is out of range: its target is %d bytes away, and it reaches 128 KB. Use J.",
                       distance);
    if (!relative && encoder->cpu != MIPS_RSP && (target ^ slot) >> 28)
        assembler_fail(assembler,
                       "The target $%08X is outside the 256 MB that a jump from $%08X reaches. Use JR or JALR, or give "
                       "the `origin` at which the code will run.",
                       target, slot - 4);
    encoder->word |= relative ? (uint16_t)(distance / 4) : target >> 2 & 0x03FFFFFF;
    return true;
}

static int take_base(const char **at) {
    const char *next = *at;
    int base = assembler_take(&next, '(') ? mips_take_register(&next) : -1;
    if (base < 0 || !assembler_take(&next, ')')) return -1;
    *at = next;
    return base;
}

static bool put_memory(encoder_t *encoder, int unit, int bits) {
    int64_t offset = 0, reach = (int64_t)unit << (bits - 1);
    int base = take_base(&encoder->at);
    if (base < 0 && take_value(encoder, &offset)) base = take_base(&encoder->at);
    /* DMEM's addresses wrap, and the disassembler shows those below register 0 as $0FF0. */
    if (encoder->cpu == MIPS_RSP && !base && offset >= reach && offset < MIPS_RSP_IMEM &&
        offset - MIPS_RSP_IMEM >= -reach)
        offset -= MIPS_RSP_IMEM;
    assembler_check_range(encoder->assembler, offset, -reach, reach - unit);
    if (offset % unit)
        assembler_fail(encoder->assembler,
                       "The offset %" PRId64 " is not a multiple of %d. Put the rest in the register.", offset, unit);
    encoder->word |= (uint32_t)(offset / unit) & ((1u << bits) - 1);
    return put_register(encoder, base, RS);
}

static bool put_selector(encoder_t *encoder) {
    char name[ASSEMBLER_NAME_SIZE];
    if (!assembler_take(&encoder->at, '[')) return true;
    if (!assembler_take_name(&encoder->at, name) || !assembler_take(&encoder->at, ']')) return false;
    int number = 0;
    for (word_t word = {.text = "E0 E1 0Q 1Q 0H 1H 2H 3H 0 1 2 3 4 5 6 7"}; text_next_word(&word); number++)
        if (strlen(name) == word.length && !strncasecmp(name, word.text, word.length))
            return put_register(encoder, number, RS);
    return false;
}

static bool put_field(encoder_t *encoder, char letter) {
    static const char *const vector_controls[] = {"VCO", "VCC", "VCE"};
    const char **at = &encoder->at;
    int shift = strchr("DV", letter) ? SA : strchr("TX", letter) ? RT : RD;
    bool rsp = encoder->cpu == MIPS_RSP;
    switch (letter) {
    case 's': return put_register(encoder, mips_take_register(at), RS);
    case 't': return put_register(encoder, mips_take_register(at), RT);
    case 'd': return put_register(encoder, mips_take_register(at), RD);
    case 'a': return put_number(encoder, 0, 5, SA);
    case 'k': return put_number(encoder, 0, 5, RT);
    case 'i': return put_number(encoder, INT16_MIN, 16, 0);
    case 'u': return put_number(encoder, strstr(*at, "%lo") ? INT16_MIN : 0, 16, 0);
    case 'x': return !*assembler_skip_spaces(*at) || put_number(encoder, 0, 20, SA);
    case 'b':
    case 'j': return put_target(encoder, letter == 'b');
    case 'm': return put_memory(encoder, 1, 16);
    case 'M': return put_memory(encoder, encoder->row->size, 7);
    case 'c':
        return put_register(
            encoder, take_named(at, rsp ? mips_rsp_cop0_names : mips_vr4300_cop0_names, rsp ? 16 : 32, "c", true), RD);
    case 'n': return put_register(encoder, take_named(at, NULL, 0, "f fcr", true), RD);
    case 'D':
    case 'S':
    case 'T': return put_register(encoder, take_named(at, NULL, 0, "f", false), shift);
    case 'V':
    case 'W':
    case 'X': return put_register(encoder, take_named(at, NULL, 0, "v", false), shift);
    case 'C': return put_register(encoder, take_named(at, vector_controls, COUNT_OF(vector_controls), NULL, true), RD);
    case 'e': return put_selector(encoder);
    case 'E': return put_number(encoder, 0, 4, VECTOR_BYTE);
    case 'L': return put_number(encoder, 0, 3, RD);
    default: return assembler_take(at, letter);
    }
}

bool mips_encode_row(assembler_t *assembler, mips_cpu_t cpu, const mips_opcode_t *row, const char *operands,
                     uint32_t *word) {
    encoder_t encoder = {assembler, cpu, row, operands, row->match};
    for (const char *letter = row->operands; *letter; letter++) {
        if (!strncmp(letter, "[E]", 3) && *assembler_skip_spaces(encoder.at) != '[')
            letter += 2; /* byte 0 may be left out */
        else if (!put_field(&encoder, *letter))
            return false;
    }
    *word = encoder.word;
    return !*assembler_skip_spaces(encoder.at);
}
