/* Data, space and settings, as ca65, pasmo, WLA-DX and GNU as spell them. */
#include "base/text.h"
#include "cpu/assembler/dialect.h"

#include <string.h>

enum { NARROW_INDEX = 0x10, NARROW_ACCUMULATOR = 0x20 };

typedef struct {
    const char *names; /* each is taken with a dot before it too */
    bool (*obey)(assembler_t *assembler, const char **at, int argument);
    int argument, gnu_argument;
} directive_t;

static bool take_string(assembler_t *assembler, const char **at) {
    const char *start = assembler_skip_spaces(*at), *end = start + 1;
    if (*start != '"' && *start != '\'') return false;
    while (*end && *end != *start) assembler_take_character(&end);
    /* One character may start an expression: "A"+$80. */
    if (!*end || !strchr(",", *assembler_skip_spaces(end + 1))) return false;
    for (const char *next = start + 1; next < end;) assembler_emit(assembler, assembler_take_character(&next), 1);
    *at = end + 1;
    return true;
}

static bool put_data(assembler_t *assembler, const char **at, int size) {
    do {
        assembly_value_t value;
        if (size == 1 && take_string(assembler, at)) continue;
        if (!assembler_take_value(assembler, at, &value)) return false;
        bool leaves_bank_out = size == 2 && value.is_address && assembler->dialect->has_banks;
        if (size < 8 && !leaves_bank_out)
            assembler_check_range(assembler, value.number, -(1ll << (8 * size - 1)), (1ll << 8 * size) - 1);
        assembler_emit(assembler, value.number, size);
    } while (assembler_take(at, ','));
    return true;
}

static bool put_terminated(assembler_t *assembler, const char **at, int after_each) {
    do {
        if (!take_string(assembler, at)) return false;
        if (after_each) assembler_emit(assembler, 0, 1);
    } while (assembler_take(at, ','));
    if (!after_each) assembler_emit(assembler, 0, 1);
    return true;
}

typedef enum { FILL_COUNT, FILL_TO_MULTIPLE, FILL_TO_POWER } fill_t;

static bool put_fill(assembler_t *assembler, const char **at, int kind) {
    assembly_value_t amount, filler = {0};
    if (!assembler_take_value(assembler, at, &amount) ||
        (assembler_take(at, ',') && !assembler_take_value(assembler, at, &filler)))
        return false;
    if (!assembler_check_range(assembler, amount.number, kind == FILL_TO_MULTIPLE,
                               kind == FILL_TO_POWER ? 16 : ASSEMBLY_LARGEST))
        return true;
    assembler_check_range(assembler, filler.number, INT8_MIN, UINT8_MAX);
    uint32_t count = kind == FILL_TO_POWER ? 1u << amount.number : amount.number;
    if (kind != FILL_COUNT && count) count = (count - assembler_address(assembler) % count) % count;
    while (count-- && assembler->result.bytes.size <= ASSEMBLY_LARGEST) assembler_emit(assembler, filler.number, 1);
    return true;
}

static bool check_origin(assembler_t *assembler, const char **at, int unused) {
    (void)unused;
    assembly_value_t value;
    if (!assembler_take_value(assembler, at, &value)) return false;
    if (value.number != assembler_address(assembler))
        assembler_fail(
            assembler,
            "The code has reached $%X, and one call assembles one stretch. Make another call, with that `address`.",
            assembler_address(assembler));
    return true;
}

static bool set_mode_bit(assembler_t *assembler, int bit, bool narrow) {
    if (!assembler->dialect->has_banks)
        assembler_fail(assembler, "Only the 65816 has register widths. Leave this out.");
    assembler->mode = narrow ? assembler->mode | bit : assembler->mode & ~bit;
    return true;
}

static bool set_narrow(assembler_t *assembler, const char **at, int bit) {
    (void)at;
    return set_mode_bit(assembler, bit, true);
}

static bool set_wide(assembler_t *assembler, const char **at, int bit) {
    (void)at;
    return set_mode_bit(assembler, bit, false);
}

static bool set_width(assembler_t *assembler, const char **at, int bit) {
    assembly_value_t bits;
    return assembler_take_value(assembler, at, &bits) && (bits.number == 8 || bits.number == 16) &&
           set_mode_bit(assembler, bit, bits.number == 8);
}

static bool define(assembler_t *assembler, const char **at, int unused) {
    (void)unused;
    char name[ASSEMBLER_NAME_SIZE];
    assembly_value_t value;
    if (!assembler_take_name(at, name)) return false;
    if (!*assembler_skip_spaces(*at) && text_has_word("noreorder noat at nomacro macro mips3 reorder", name)) {
        if (text_has_word("reorder", name))
            assembler_fail(assembler, "Instructions are never reordered. Fill each delay slot yourself.");
        return true;
    }
    assembler_take(at, ',');
    if (!assembler_take_value(assembler, at, &value)) return false;
    if (!*assembler->error) assembler_define(assembler, name, value);
    return true;
}

static bool ignore(assembler_t *assembler, const char **at, int unused) {
    (void)assembler, (void)unused;
    *at += strlen(*at);
    return true;
}

static bool accept(assembler_t *assembler, const char **at, int unused) {
    (void)assembler, (void)at, (void)unused;
    return true;
}

static const directive_t directives[] = {
    {"byte byt db defb defm dm ascii", put_data, 1, 1},
    {"addr half hword short dh", put_data, 2, 2},
    {"word dw defw", put_data, 2, 4},
    {"long dl faraddr", put_data, 3, 4},
    {"dword dd", put_data, 4, 8},
    {"asciiz asciz string", put_terminated, false, true},
    {"res ds dsb defs space skip", put_fill, FILL_COUNT, FILL_COUNT},
    {"align", put_fill, FILL_TO_MULTIPLE, FILL_TO_POWER},
    {"balign", put_fill, FILL_TO_MULTIPLE, FILL_TO_MULTIPLE},
    {"org orga", .obey = check_origin},
    {"a8", .obey = set_narrow, NARROW_ACCUMULATOR},
    {"i8", .obey = set_narrow, NARROW_INDEX},
    {"a16", .obey = set_wide, NARROW_ACCUMULATOR},
    {"i16", .obey = set_wide, NARROW_INDEX},
    {"accu", .obey = set_width, NARROW_ACCUMULATOR},
    {"index", .obey = set_width, NARROW_INDEX},
    {"equ set define def", .obey = define},
    {"text code", .obey = accept},
    {"setcpu p02 pc02 p816 smart globl global export", .obey = ignore},
};

static const directive_t *find_directive(const char *word) {
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (text_has_word(directives[i].names, word + (*word == '.'))) return &directives[i];
    return NULL;
}

bool assembler_is_directive(const char *word) { return find_directive(word); }

void assembler_obey(assembler_t *assembler, const char *word, const char *operands) {
    const directive_t *directive = find_directive(word);
    int argument = assembler->dialect->is_gnu ? directive->gnu_argument : directive->argument;
    if (directive->obey(assembler, &operands, argument) && !*assembler_skip_spaces(operands)) return;
    operands = assembler_skip_spaces(operands);
    if (*operands)
        assembler_fail(assembler,
                       "%s cannot take '%.60s'. Separate values with commas, and close each quote and bracket.", word,
                       operands);
    else
        assembler_fail(assembler, "%s lacks a value that it can take. Add one.", word);
}
