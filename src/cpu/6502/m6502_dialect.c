#include "cpu/6502/m6502.h"
#include "cpu/assembler/dialect.h"

/* Documented opcodes first, so that NOP is $EA and SBC # is $E9. */
static void learn(assembler_t *assembler, const m6502_opcode_t opcodes[256]) {
    for (int documented = 1; documented >= 0; documented--)
        for (int opcode = 0; opcode < 256; opcode++)
            if (opcodes[opcode].documented == documented) forms_learn(assembler, FORM_SEED(opcode), 0);
    forms_respell(assembler);
}

static void list_nmos_forms(assembler_t *assembler) { learn(assembler, m6502_opcodes); }
static void list_cmos_forms(assembler_t *assembler) { learn(assembler, m65c12_opcodes); }

static const respelling_t respellings[] = {
    {"INC A", "INA"}, {"DEC A", "DEA"}, {" A", ""}, {"BCC", "BLT"}, {"BCS", "BGE"}, {"ISC", "ISB"},
    {"JAM", "KIL"},   {"LXA", "LAX"},   {0},
};

const assembler_dialect_t m6502_dialect = {forms_know, forms_encode, "a x y", .list_forms = list_nmos_forms,
                                           .respellings = respellings};
const assembler_dialect_t m65c12_dialect = {forms_know, forms_encode, "a x y", .list_forms = list_cmos_forms,
                                            .respellings = respellings};
