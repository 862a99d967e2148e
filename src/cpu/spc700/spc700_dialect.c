#include "cpu/assembler/dialect.h"
#include "cpu/spc700/opcodes.h"

enum { BIT_ADDRESS_BITS = 13 };

static void list_forms(assembler_t *assembler) {
    for (int opcode = 0; opcode < 256; opcode++) {
        bool has_bit = spc700_opcodes[opcode].mode == SPC700_ABSOLUTE_BIT;
        for (int bit = 0; bit < (has_bit ? 8 : 1); bit++) {
            uint8_t *seed = FORM_SEED(opcode);
            seed[2] |= bit << (BIT_ADDRESS_BITS - 8);
            form_t *form = forms_learn(assembler, seed, 0);
            if (has_bit) form->fields->bits = BIT_ADDRESS_BITS;
        }
    }
    forms_respell(assembler);
}

/* Without Sony's `!`, an address is absolute where it does not fit the direct page. */
static const respelling_t respellings[] = {
    {"!%", "%"},      {"[%+X]", "(%+X)"}, {"[%]", "(%)"},
    {"(X)+", "(X+)"}, {"DAA A", "DAA"},   {"DAS A", "DAS"},
    {"XCN A", "XCN"}, {"RETI", "RET1"},   {0},
};

const assembler_dialect_t spc700_dialect = {forms_know, forms_encode, "a x y ya sp psw c", .list_forms = list_forms,
                                            .respellings = respellings};
