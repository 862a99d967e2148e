#include "cpu/assembler/dialect.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 16 };

static instruction_t decode(const assembler_t *assembler, const uint8_t *bytes, uint32_t address, uint8_t mode) {
    instruction_t instruction;
    assembler->request->model->decode(bytes, address, mode, NULL, &instruction);
    return instruction;
}

static field_t learn_field(const assembler_t *assembler, const form_t *form, int index) {
    enum { ELSEWHERE = 0x100 };
    operand_t operand = decode(assembler, form->bytes, 0, form->mode).operands[index];
    bool relative = decode(assembler, form->bytes, ELSEWHERE, form->mode).operands[index].value != operand.value;
    uint32_t value = operand.value - (relative ? form->length : 0);
    if (form->length == 1) return (field_t){FIELD_FIXED, .fixed = value};
    field_t field = {.kind = relative ? FIELD_RELATIVE : FIELD_PLAIN, (uint8_t)value - FORM_MARK(0)};
    for (; value; value >>= 8) field.bits += 8;
    if (!index && strstr(form->text, "+%)")) field.kind = FIELD_DISPLACEMENT;
    return field;
}

form_t *forms_learn(assembler_t *assembler, const uint8_t seed[CPU_LONGEST_INSTRUCTION], uint8_t mode) {
    instruction_t instruction = decode(assembler, seed, 0, mode);
    form_t form = {.length = instruction.length, .mode = mode};
    memcpy(form.text, instruction.text, sizeof form.text);
    memcpy(form.bytes, seed, sizeof form.bytes);
    int index = 0;
    for (const char *at = form.text; (at = strchr(at, '%')); at++, index++)
        form.fields[index] = learn_field(assembler, &form, index);
    LIST_ADD(&assembler->forms, form);
    return &assembler->forms.items[assembler->forms.count - 1];
}

void forms_respell(assembler_t *assembler) {
    for (const respelling_t *respelling = assembler->dialect->respellings; respelling->ours; respelling++) {
        for (size_t i = 0, count = assembler->forms.count; i < count; i++) {
            const char *text = assembler->forms.items[i].text, *found = strstr(text, respelling->ours);
            if (!found) continue;
            form_t form = assembler->forms.items[i];
            snprintf(form.text, sizeof form.text, "%.*s%s%s", (int)(found - text), text, respelling->theirs,
                     found + strlen(respelling->ours));
            form.respelled = true;
            LIST_ADD(&assembler->forms, form);
        }
    }
}

/* A mnemonic, and the size that its suffix asks for: LDA.W. */
typedef struct {
    const char *text;
    size_t length;
    uint8_t size;
} mnemonic_t;

static mnemonic_t read_mnemonic(const char *text) {
    size_t length = strlen(text);
    uint8_t size = length > 2 && text[length - 2] == '.' ? assembler_size_of_letter(text[length - 1]) : 0;
    return (mnemonic_t){text, size ? length - 2 : length, size};
}

static bool has_mnemonic(const form_t *form, mnemonic_t mnemonic) {
    return *form->text == *mnemonic.text && !strncmp(form->text, mnemonic.text, mnemonic.length) &&
           form->text[mnemonic.length] <= ' ';
}

bool forms_know(const assembler_t *assembler, const char *mnemonic) {
    mnemonic_t wanted = read_mnemonic(mnemonic);
    for (size_t i = 0; i < assembler->forms.count; i++)
        if (has_mnemonic(&assembler->forms.items[i], wanted)) return true;
    return false;
}

/* Brackets around a whole operand mean indirection, never grouping. */
static bool is_enclosed(const char *start, const char *end) {
    int depth = 0;
    if (*start != '(') return false;
    do depth += (*start == '(') - (*start == ')');
    while (++start < end && depth);
    return start == end;
}

static bool match_field(assembler_t *assembler, const char *pattern, const field_t *field, const char **at,
                        assembly_value_t *value) {
    const char *start = assembler_skip_spaces(*at);
    *value = (assembly_value_t){0};
    if (field->kind == FIELD_DISPLACEMENT && *start != '+' && *start != '-') return *start == ')';
    return assembler_take_value(assembler, at, value) && (!strchr(" ,", pattern[-1]) || !is_enclosed(start, *at)) &&
           (field->kind != FIELD_FIXED || value->number == field->fixed);
}

/* Leaves `*at` where the operands and the pattern part. */
static bool match(assembler_t *assembler, const form_t *form, const char *pattern, const char **at,
                  assembly_value_t values[CPU_MOST_OPERANDS]) {
    for (int index = 0; *pattern; pattern++) {
        const char *next = assembler_skip_spaces(*at);
        if (*pattern == ' ' || (pattern[0] == '+' && pattern[1] == '%')) continue;
        if (*pattern == '%') {
            if (!match_field(assembler, pattern, &form->fields[index], at, &values[index])) return false;
            index++;
        } else if (isdigit((unsigned char)*pattern)) {
            char *end;
            assembly_value_t value;
            if (!assembler_take_value(assembler, &next, &value) || value.number != strtol(pattern, &end, 10))
                return false;
            pattern = end - 1;
            *at = next;
        } else {
            if (toupper((unsigned char)*next) != *pattern) return false;
            *at = next + 1;
        }
    }
    return !*assembler_skip_spaces(*at);
}

static void put_field(assembler_t *assembler, form_t *form, const field_t *field, assembly_value_t value) {
    int64_t number = value.number, limit = 1ll << field->bits;
    if (field->kind == FIELD_RELATIVE) {
        number = (int16_t)((uint64_t)number - assembler->statement_address - form->length);
        if (number < -limit / 2 || number >= limit / 2)
            assembler_fail(assembler,
                           "The branch is out of range: its target is %" PRId64
                           " bytes away, and it reaches from -128 to 127. Use a jump.",
                           number);
    }
    if (field->kind == FIELD_DISPLACEMENT) assembler_check_range(assembler, number, INT8_MIN, INT8_MAX);
    if (field->kind == FIELD_BANK && (value.is_address || number > UINT8_MAX)) number >>= 16;
    uint32_t bits = 0, mask = (uint32_t)(limit - 1);
    memcpy(&bits, form->bytes + field->offset, sizeof bits);
    bits = (bits & ~mask) | ((uint32_t)number & mask);
    memcpy(form->bytes + field->offset, &bits, sizeof bits);
}

static void check_number(assembler_t *assembler, const form_t *form, const field_t *field, assembly_value_t value) {
    int64_t limit = 1ll << field->bits;
    if (value.is_address && field->bits == 16 && assembler->dialect->has_banks) return;
    if (form->width_bit && field->bits == 8 && value.number >= limit)
        assembler_fail(assembler,
                       "$%" PRIX64
                       " is too large: the register has 8 bits here. If it has 16, say so with REP, .a16 or .i16.",
                       value.number);
    assembler_check_range(assembler, value.number, -limit / 2, limit - 1);
}

/* The disassembler tells where the finished operand leads. */
static void check_address(assembler_t *assembler, const field_t *field, assembly_value_t value,
                          const operand_t *operand) {
    const assembly_request_t *request = assembler->request;
    bool has_banks = assembler->dialect->has_banks;
    if (!assembler_check_range(assembler, value.number, 0, has_banks ? 0xFFFFFF : 0xFFFF)) return;
    uint32_t address = (uint32_t)value.number;
    if (address == operand->address || (address == operand->value && !(value.is_address && has_banks))) return;
    if (!has_banks) {
        assembler_fail(assembler,
                       "The address $%X is too large for this mode, which has %d bits for it. Use another mode.",
                       address, field->bits);
        return;
    }
    bool is_mirror = request->same_byte && request->same_byte(request->context, address, operand->address);
    if (is_mirror || (value.size && field->kind != FIELD_RELATIVE)) return;
    if (operand->kind == OPERAND_CODE)
        assembler_fail(assembler, "The target $%06X is in another bank. Use JSL or JML.", address);
    else
        assembler_fail(assembler,
                       "This mode reaches $%06X only if the data bank or the direct page leads there. If it does, add "
                       ".w or .b to the mnemonic.",
                       address);
}

/* How well the form's size suits what was written: 0 not at all, 1 well enough, 2 exactly. */
static int size_fit(const assembler_t *assembler, const form_t *form, assembly_value_t value) {
    const field_t *field = form->fields;
    if (value.size && field->kind == FIELD_PLAIN && field->bits) return (field->bits + 7) / 8 == value.size ? 2 : 0;
    if (form->width_bit) return (form->mode ^ assembler->mode) & form->width_bit ? 0 : 2;
    return value.digits && (value.digits + 1) / 2 == field->bits / 8 ? 2 : !form->needs_size;
}

static void fill(assembler_t *assembler, form_t *form, const assembly_value_t values[CPU_MOST_OPERANDS]) {
    for (int i = 0; i < CPU_MOST_OPERANDS; i++) put_field(assembler, form, &form->fields[i], values[i]);
    instruction_t instruction = decode(assembler, form->bytes, assembler->statement_address, form->mode);
    for (int i = 0; i < CPU_MOST_OPERANDS; i++) {
        const field_t *field = &form->fields[i];
        if (!field->bits || field->kind == FIELD_DISPLACEMENT) continue;
        /* The Z80's loads show large words as addresses, yet they may be negative numbers. */
        bool is_number = instruction.operands[i].kind == OPERAND_NUMBER ||
                         (instruction.operands[i].kind == OPERAND_DATA && field->bits == 16 && values[i].number < 0);
        if (field->kind == FIELD_BANK)
            assembler_check_range(assembler, values[i].number, 0, 0xFFFFFF);
        else if (is_number)
            check_number(assembler, form, field, values[i]);
        else
            check_address(assembler, field, values[i], &instruction.operands[i]);
    }
}

static void list_form(const form_t *form, buffer_t *list) {
    buffer_t text = {0};
    buffer_add_text(&text, "  ");
    const field_t *field = form->fields;
    for (const char *letter = form->text; *letter; letter++) {
        if (*letter != '%')
            buffer_add(&text, letter, 1);
        else if (field->kind == FIELD_FIXED)
            buffer_printf(&text, "$%02X", field++->fixed);
        else
            buffer_printf(&text, "$%.*s", field->kind == FIELD_RELATIVE ? 4 : (field->bits + 7) / 8 * 2, "nnnnnn"),
                field++;
    }
    buffer_add_text(&text, ";");
    if (!strstr(buffer_text(list), buffer_text(&text) + 1)) buffer_add_text(list, buffer_text(&text) + 1);
    buffer_free(&text);
}

/* Where a mnemonic has many forms, it lists those that agree with the operands for longest. */
static void fail_with_forms(assembler_t *assembler, mnemonic_t mnemonic, const char *operands, const char *farthest,
                            size_t form_count) {
    buffer_t list = {0};
    for (size_t i = 0, listed = 0; i < assembler->forms.count && listed < MOST_LISTED; i++) {
        const form_t *form = &assembler->forms.items[i];
        assembly_value_t values[CPU_MOST_OPERANDS];
        const char *at = operands;
        if (!has_mnemonic(form, mnemonic)) continue;
        match(assembler, form, form->text + mnemonic.length, &at, values);
        if ((form_count > MOST_LISTED && at < farthest) || (form->respelled && listed)) continue;
        list_form(form, &list);
        listed++;
    }
    *assembler->error = '\0';
    assembler_fail(assembler, "%s has no such mode. Use one such as:%.*s.", mnemonic.text, (int)list.size - 1,
                   buffer_text(&list));
    buffer_free(&list);
}

void forms_encode(assembler_t *assembler, const char *written, const char *operands) {
    mnemonic_t mnemonic = read_mnemonic(written);
    form_t best = {0};
    assembly_value_t best_value = {0};
    char best_error[ASSEMBLY_MESSAGE_SIZE] = "";
    const char *farthest = operands;
    size_t form_count = 0;
    int best_score = 0;
    if (*assembler->error) return;
    for (size_t i = 0; i < assembler->forms.count; i++) {
        if (!has_mnemonic(&assembler->forms.items[i], mnemonic)) continue;
        form_t form = assembler->forms.items[i];
        assembly_value_t values[CPU_MOST_OPERANDS] = {0};
        const char *at = operands;
        *assembler->error = '\0';
        bool matches = match(assembler, &form, form.text + mnemonic.length, &at, values);
        farthest = MAX(farthest, at);
        form_count += !form.respelled;
        if (mnemonic.size) values[0].size = mnemonic.size;
        int fit = matches ? size_fit(assembler, &form, values[0]) : 0;
        if (!fit) continue;
        fill(assembler, &form, values);
        /* The shortest form that works; failing that the longest, whose error says the most. */
        int score = *assembler->error ? form.length : fit * 2 * CPU_LONGEST_INSTRUCTION - form.length;
        if (score <= best_score) continue;
        best = form, best_score = score, best_value = values[0];
        memcpy(best_error, assembler->error, sizeof best_error);
    }
    if (!best_score) {
        fail_with_forms(assembler, mnemonic, operands, farthest, form_count);
        return;
    }
    memcpy(assembler->error, best_error, sizeof best_error);
    if (best.width_bit && best.fields->bits == 8 && best_value.digits == 4 && !best_value.size)
        snprintf(assembler->warning, sizeof assembler->warning,
                 "The operand has four digits, but the register has 8 bits here. If it has 16, add .a16 or .i16.");
    buffer_add(&assembler->result.bytes, best.bytes, best.length);
    assembler->mode = decode(assembler, best.bytes, assembler->statement_address, assembler->mode).next_mode;
}
