#include "cpu/65816/cpu65816.h"
#include "cpu/assembler/dialect.h"

#include <string.h>

enum { NARROW = CPU65816_NARROW_INDEX | CPU65816_NARROW_MEMORY, OPCODE_JSL = 0x22 };

/* An opcode that grows when a register is wide has two forms. */
static void learn_wide_form(assembler_t *assembler, uint8_t opcode, size_t narrow_index, uint8_t bit) {
    form_t *wide = forms_learn(assembler, FORM_SEED(opcode), NARROW & ~bit);
    form_t *narrow = &assembler->forms.items[narrow_index];
    if (wide->length == narrow->length)
        assembler->forms.count--;
    else
        wide->width_bit = narrow->width_bit = bit;
}

static void list_forms(assembler_t *assembler) {
    for (int opcode = 0; opcode < 256; opcode++) {
        size_t index = assembler->forms.count;
        form_t *form = forms_learn(assembler, FORM_SEED(opcode), NARROW);
        if (!strncmp(form->text, "MV", 2)) form->fields[0].kind = form->fields[1].kind = FIELD_BANK;
        learn_wide_form(assembler, opcode, index, CPU65816_NARROW_MEMORY);
        learn_wide_form(assembler, opcode, index, CPU65816_NARROW_INDEX);
    }
    LIST_ADD(&assembler->forms, (form_t){"BRK", .length = 1});
    /* JSR becomes JSL only on request, because the routine must end in RTL. */
    form_t *far_call = forms_learn(assembler, FORM_SEED(OPCODE_JSL), NARROW);
    far_call->text[2] = 'R';
    far_call->needs_size = true;
    forms_respell(assembler);
}

static const respelling_t respellings[] = {
    {"INC A", "INA"},
    {"DEC A", "DEA"},
    {" A", ""},
    {"BCC", "BLT"},
    {"BCS", "BGE"},
    {"JML", "JMP"},
    {"JML [%]", "JML (%)"},
    {"BRK #", "BRK "},
    {"COP #", "COP "},
    {"WDM #", "WDM "},
    {"PEA ", "PEA #"},
    {"PEI (%)", "PEI %"},
    {" %,%", " #%,#%"},
    {"TCD", "TAD"},
    {"TDC", "TDA"},
    {"TCS", "TAS"},
    {"TSC", "TSA"},
    {"XBA", "SWA"},
    {0},
};

const assembler_dialect_t cpu65816_dialect = {
    forms_know, forms_encode, "a x y s", .has_banks = true, .list_forms = list_forms, .respellings = respellings};
