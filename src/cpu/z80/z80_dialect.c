#include "cpu/assembler/dialect.h"
#include "cpu/z80/z80_opcodes.h"

#include <string.h>

enum { PREFIX_CB = 0xCB, PREFIX_IX = 0xDD, PREFIX_ED = 0xED, PREFIX_IY = 0xFD, ON_MEMORY = 6 };

static void learn_prefixed(assembler_t *assembler, uint8_t prefix, uint8_t opcode) {
    forms_learn(assembler, (uint8_t[CPU_LONGEST_INSTRUCTION]){prefix, opcode, FORM_MARK(2), FORM_MARK(3)}, 0);
}

static void learn_indexed(assembler_t *assembler, uint8_t prefix) {
    for (int opcode = 0; opcode < 256; opcode++) {
        const char *pattern = z80_pattern(Z80_PAGE_MAIN, opcode);
        if (pattern && strpbrk(pattern, "ixhl")) learn_prefixed(assembler, prefix, opcode);
        /* BIT copies to no register, so all eight of its opcodes read alike. */
        if (opcode >> 6 != 1 || (opcode & 7) == ON_MEMORY)
            forms_learn(assembler, (uint8_t[CPU_LONGEST_INSTRUCTION]){prefix, PREFIX_CB, FORM_MARK(2), opcode}, 0);
    }
}

static void list_forms(assembler_t *assembler) {
    for (int opcode = 0; opcode < 256; opcode++) {
        if (z80_pattern(Z80_PAGE_MAIN, opcode)) forms_learn(assembler, FORM_SEED(opcode), 0);
        if (z80_pattern(Z80_PAGE_ED, opcode)) learn_prefixed(assembler, PREFIX_ED, opcode);
        learn_prefixed(assembler, PREFIX_CB, opcode);
    }
    learn_indexed(assembler, PREFIX_IX);
    learn_indexed(assembler, PREFIX_IY);
    forms_respell(assembler);
}

static const respelling_t respellings[] = {
    {"SUB ", "SUB A,"},   {"AND ", "AND A,"},   {"OR ", "OR A,"},   {"CP ", "CP A,"},
    {"ADD A,", "ADD "},   {"ADC A,", "ADC "},   {"SBC A,", "SBC "}, {"JP (HL)", "JP HL"},
    {"JP (IX)", "JP IX"}, {"JP (IY)", "JP IY"}, {"AF'", "AF"},      {"EX DE,HL", "EX HL,DE"},
    {"SLL", "SLI"},       {"SLL", "SL1"},       {"IN F,", "IN "},   {0},
};

const assembler_dialect_t z80_dialect = {forms_know,
                                         forms_encode,
                                         "a b c d e h l i r af bc de hl sp ix iy ixh ixl iyh iyl",
                                         .hash_is_hex = true,
                                         .list_forms = list_forms,
                                         .respellings = respellings};
