/* MIPS statements: rows of the opcode table, and the pseudo-instructions that GNU as makes of them. */
#include "base/text.h"
#include "cpu/mips/mips_assembler.h"

#include <stdio.h>
#include <string.h>

enum { MOST_OPERANDS = 3 };

typedef struct {
    int count;
    const char *texts[MOST_OPERANDS];
    int lengths[MOST_OPERANDS];
} operands_t;

/* In an expansion, a digit after `@` is that operand and `;` ends an instruction. The first that fits is taken. */
static const struct {
    const char *names;
    int operand_count;
    const char *expansion; /* `*` is the mnemonic as it was written */
} pseudos[] = {
    {"NOT", 2, "NOR @1,@2,zero"},
    {"NEG", 2, "SUB @1,zero,@2"},
    {"NEGU", 2, "SUBU @1,zero,@2"},
    {"BEQZL", 2, "BEQL @1,zero,@2"},
    {"BNEZL", 2, "BNEL @1,zero,@2"},
    {"BLT", 3, "SLT at,@1,@2;BNEZ at,@3"},
    {"BGE", 3, "SLT at,@1,@2;BEQZ at,@3"},
    {"BGT", 3, "SLT at,@2,@1;BNEZ at,@3"},
    {"BLE", 3, "SLT at,@2,@1;BEQZ at,@3"},
    {"BLTU", 3, "SLTU at,@1,@2;BNEZ at,@3"},
    {"BGEU", 3, "SLTU at,@1,@2;BEQZ at,@3"},
    {"BGTU", 3, "SLTU at,@2,@1;BNEZ at,@3"},
    {"BLEU", 3, "SLTU at,@2,@1;BEQZ at,@3"},
    {"BEQ BNE", 3, "LI at,@2;=* @1,at,@3"},
    {"ADD DADD AND OR XOR SLT", 3, "=*I @1,@2,@3"},
    {"ADDU", 3, "ADDIU @1,@2,@3"},
    {"DADDU", 3, "DADDIU @1,@2,@3"},
    {"SLTU", 3, "SLTIU @1,@2,@3"},
    {"SUB SUBI", 3, "ADDI @1,@2,-(@3)"},
    {"SUBU SUBIU", 3, "ADDIU @1,@2,-(@3)"},
    {"SLL SRL SRA DSLL DSRL DSRA", 3, "=*V @1,@2,@3"},
    {"ADD ADDU ADDI ADDIU DADDU DADDIU SUB SUBU SUBI SUBIU AND ANDI OR ORI XOR XORI SLL SRL SRA", 2, "* @1,@1,@2"},
    {"J", 1, "JR @1"},
    {"JAL", 1, "JALR @1"},
    {"L.S", 2, "LWC1 @1,@2"},
    {"S.S", 2, "SWC1 @1,@2"},
    {"L.D", 2, "LDC1 @1,@2"},
    {"S.D", 2, "SDC1 @1,@2"},
    {"LA", 2, "LUI @1,%hi(@2);ADDIU @1,@1,%lo(@2)"},
    {"LB LBU LH LHU LW LWU LD", 2, "LUI @1,%hi(@2);=* @1,%lo(@2)(@1)"},
    {"SB SH SW SD LWC1 SWC1 LDC1 SDC1", 2, "LUI at,%hi(@2);=* @1,%lo(@2)(at)"},
};

static mips_cpu_t cpu_of(const assembler_t *assembler) {
    return assembler->dialect == &rsp_dialect ? MIPS_RSP : MIPS_VR4300;
}

static const mips_opcode_t *next_row(const assembler_t *assembler, const char *mnemonic, const mips_opcode_t *after) {
    for (const mips_opcode_t *row = after ? after + 1 : mips_opcodes; row < mips_opcodes + mips_opcode_count; row++)
        if ((row->cpus & cpu_of(assembler)) && !strcmp(row->name, mnemonic)) return row;
    return NULL;
}

static bool knows(const assembler_t *assembler, const char *mnemonic) {
    for (size_t i = 0; i < COUNT_OF(pseudos); i++)
        if (text_has_word(pseudos[i].names, mnemonic)) return true;
    return next_row(assembler, mnemonic, NULL);
}

static bool try_rows(assembler_t *assembler, const char *mnemonic, const char *operands) {
    bool had_error = *assembler->error;
    for (const mips_opcode_t *row = NULL; (row = next_row(assembler, mnemonic, row));) {
        uint32_t word;
        if (mips_encode_row(assembler, cpu_of(assembler), row, operands, &word)) {
            assembler_emit(assembler, word, sizeof word);
            return true;
        }
        if (!had_error) *assembler->error = '\0';
    }
    return false;
}

static operands_t split_operands(const char *text) {
    operands_t operands = {0};
    for (; operands.count < MOST_OPERANDS; text++) {
        operands.texts[operands.count] = text;
        text += operands.lengths[operands.count++] = (int)strcspn(text, ",");
        if (!*text) return operands;
    }
    return (operands_t){0};
}

static bool try_statement(assembler_t *assembler, const char *mnemonic, const char *text);

/* An instruction that starts with `=` is a row of the table, and is not expanded again. */
static bool try_expansion(assembler_t *assembler, const char *expansion, const char *mnemonic,
                          const operands_t *operands) {
    size_t start = assembler->result.bytes.size;
    bool fits = true, had_error = *assembler->error;
    for (const char *at = expansion; fits && *at; at += *at == ';') {
        buffer_t line = {0};
        bool is_row = assembler_take(&at, '=');
        for (; *at && *at != ';'; at++) {
            int index = *at == '@' ? *++at - '1' : -1;
            if (index >= 0)
                buffer_add(&line, operands->texts[index], operands->lengths[index]);
            else
                buffer_add(&line, *at == '*' ? mnemonic : at, *at == '*' ? strlen(mnemonic) : 1);
        }
        char name[ASSEMBLER_NAME_SIZE];
        const char *rest = buffer_text(&line);
        fits = assembler_take_name(&rest, name) && (is_row ? try_rows : try_statement)(assembler, name, rest);
        buffer_free(&line);
    }
    if (fits) return true;
    buffer_truncate(&assembler->result.bytes, start);
    if (!had_error) *assembler->error = '\0';
    return false;
}

static const char *load_immediate_expansion(assembler_t *assembler, const char *text) {
    assembly_value_t value;
    const char *rest = text;
    if (mips_take_register(&rest) >= 0 && *assembler_skip_spaces(text) != '$') return NULL;
    if (!assembler_take_value(assembler, &text, &value)) return NULL;
    assembler_check_range(assembler, value.number, INT32_MIN, UINT32_MAX);
    int32_t number = (int32_t)value.number;
    if (number == (int16_t)number) return "=LI @1,@2";
    if (number == (uint16_t)number) return "ORI @1,zero,@2";
    return number & 0xFFFF ? "LUI @1,.hiword(@2);ORI @1,@1,.loword(@2)" : "LUI @1,.hiword(@2)";
}

/* Whether arithmetic has a constant that its immediate form would get wrong. */
static bool needs_whole_register(assembler_t *assembler, const char *mnemonic, const char *text) {
    bool logical = text_has_word("AND OR XOR", mnemonic), negated = text_has_word("SUB SUBU", mnemonic);
    if (!logical && !negated && !text_has_word("ADD ADDU DADD DADDU SLT SLTU", mnemonic)) return false;
    assembly_value_t value;
    if (mips_take_register(&text) >= 0 || !assembler_take_value(assembler, &text, &value)) return false;
    int32_t number = (int32_t)(negated ? -(uint64_t)value.number : (uint64_t)value.number);
    return number != (logical ? (uint16_t)number : (int16_t)number);
}

/* The expansions that depend on a value or on the processor. */
static const char *special_expansion(assembler_t *assembler, const char *mnemonic, const operands_t *operands) {
    const char *first = operands->texts[0];
    if (operands->count == 3 && text_has_word("DIV DIVU DDIV DDIVU", mnemonic) && !mips_take_register(&first))
        return "=* @2,@3";
    if (operands->count == 3 && needs_whole_register(assembler, mnemonic, operands->texts[2]))
        return "LI at,@3;=* @1,@2,at";
    if (operands->count != 2) return NULL;
    bool rsp = cpu_of(assembler) == MIPS_RSP;
    if (!strcmp(mnemonic, "LI") || (rsp && !strcmp(mnemonic, "LA")))
        return load_immediate_expansion(assembler, operands->texts[1]);
    const mips_opcode_t *row = next_row(assembler, mnemonic, NULL);
    return rsp && row && row->size ? "=* @1,@2(zero)" : NULL;
}

static bool try_statement(assembler_t *assembler, const char *mnemonic, const char *text) {
    operands_t operands = split_operands(text);
    const char *special = special_expansion(assembler, mnemonic, &operands);
    if ((special && try_expansion(assembler, special, mnemonic, &operands)) || try_rows(assembler, mnemonic, text))
        return true;
    for (size_t i = 0; i < COUNT_OF(pseudos); i++)
        if (pseudos[i].operand_count == operands.count && text_has_word(pseudos[i].names, mnemonic) &&
            try_expansion(assembler, pseudos[i].expansion, mnemonic, &operands))
            return true;
    return false;
}

static void fail_with_shape(assembler_t *assembler, const char *mnemonic) {
    static const char *const shapes[128] = {
        ['s'] = "rs",         ['t'] = "rt",         ['d'] = "rd",       ['a'] = "shift",    ['k'] = "operation",
        ['i'] = "value",      ['u'] = "value",      ['x'] = "code",     ['b'] = "target",   ['j'] = "target",
        ['m'] = "offset(rs)", ['M'] = "offset(rs)", ['c'] = "register", ['n'] = "register", ['D'] = "fd",
        ['S'] = "fs",         ['T'] = "ft",         ['V'] = "vd",       ['W'] = "vs",       ['X'] = "vt",
        ['C'] = "vcc",        ['e'] = "[lanes]",    ['E'] = "byte",     ['L'] = "lane",     [','] = ",",
        ['['] = "[",          [']'] = "]"};
    const mips_opcode_t *row = next_row(assembler, mnemonic, NULL);
    buffer_t shape = {0};
    for (const char *letter = row ? row->operands : ""; *letter; letter++)
        buffer_add_text(&shape, shapes[(int)*letter]);
    if (row)
        assembler_fail(assembler, "%s has no such mode. Write %s%s%s.", mnemonic, mnemonic, shape.size ? " " : "",
                       buffer_text(&shape));
    else
        assembler_fail(assembler,
                       "The pseudo-instruction %s has no such mode on this processor. Write out what it stands for.",
                       mnemonic);
    buffer_free(&shape);
}

static bool has_delay_slot(const assembler_t *assembler, size_t end) {
    const mips_opcode_t *row = mips_find_opcode(cpu_of(assembler), mips_word(assembler->result.bytes.bytes + end - 4));
    return row && row->flow != FLOW_NEXT && !text_has_word("ERET SYSCALL", row->name);
}

static void encode(assembler_t *assembler, const char *mnemonic, const char *operands) {
    size_t start = assembler->result.bytes.size;
    if (assembler_address(assembler) % 4)
        assembler_fail(assembler,
                       "An instruction must lie at a multiple of 4. Check the address, or add .align 2 after data.");
    if (!try_statement(assembler, mnemonic, operands)) {
        fail_with_shape(assembler, mnemonic);
        assembler_emit(assembler, 0, 4);
        return;
    }
    size_t end = assembler->result.bytes.size;
    const char *warning = "";
    if (assembler->statement + 1 == assembler->result.statements.count && has_delay_slot(assembler, end))
        warning = "The old instruction after this one is its delay slot, and will run. Add a NOP if it should not.";
    if (end - start > 4 && start >= 4 && assembler->result.statements.items[assembler->statement - 1].is_code &&
        has_delay_slot(assembler, start))
        warning = "This makes several instructions, and only the first lies in the delay slot. Add a NOP before it.";
    snprintf(assembler->warning, sizeof assembler->warning, "%s", warning);
}

const assembler_dialect_t vr4300_dialect = {knows, encode, .is_gnu = true};
const assembler_dialect_t rsp_dialect = {knows, encode, .is_gnu = true};
