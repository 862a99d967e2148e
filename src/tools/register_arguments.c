#include "tools/register_arguments.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* A 64-bit register as replies give it. */
static bool parse_all_digits(const char *text, uint64_t *value) {
    return text && strlen(text) == 18 && text_starts_with(text, "0x") && text_parse_digits(text + 2, 16, 16, value);
}

bool register_value(call_t *call, const char *name, json_t *given, const processor_t *cpu, uint64_t *value) {
    int64_t number = json_is_boolean(given) ? json_is_true(given) : json_integer_value(given);
    const char *text = json_string_value(given);
    location_t location;
    if (text && text_has_word("true false", text)) {
        number = text_has_word("true", text);
    } else if (text && !text_parse_number(text, &number)) {
        if (!location_parse(call->machine, &call->debugger->labels, cpu->bus->memory, text, &location, &call->failure))
            return false;
        number = location.bus_address;
    } else if (!text && !json_is_boolean(given) && !json_is_integer(given)) {
        return FAIL(&call->failure, "invalid_argument", "`%.40s` must be a whole number, a boolean or an address.",
                    name);
    }
    *value = (uint64_t)number;
    return true;
}

static bool no_such_register(call_t *call, const processor_t *cpu, const char *name) {
    buffer_t names = {0};
    for (size_t i = 0; i < cpu->model->register_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", cpu->model->registers[i].name);
    failure_set(&call->failure, "invalid_argument", "The %s has no register '%.40s'. It has: %s.", cpu->model->name,
                name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool register_argument(call_t *call, const processor_t *cpu, const char *name, json_t *given, action_t *action) {
    *action = (action_t){0};
    int index = processor_find_register(cpu, name);
    /* What replies add to the registers is ignored, so that a `cpu` object can be sent back. */
    if (index < 0)
        return text_has_word("psFlags pcHex pcBank pcLabel pcPrgOffset pcWramOffset pcSramOffset pcAbsType pcAbsOffset "
                             "pcSource pcSourceText",
                             name) ||
               no_such_register(call, cpu, name);
    uint64_t value;
    bool in_full = parse_all_digits(json_string_value(given), &value);
    if (!in_full && !register_value(call, name, given, cpu, &value)) return false;
    bool whole_address =
        value > 0xFFFF || (json_is_string(given) && !text_parse_number(json_string_value(given), &(int64_t){0}));
    if (text_has_word("pc", name) && whole_address) index = cpu->model->pc;
    unsigned bits = cpu->model->registers[index].bits;
    /* A 64-bit MIPS keeps its pointers sign-extended; only all 16 digits say otherwise. */
    if (bits == 64 && value >> 30 == 2 && !in_full) value = (uint64_t)(int32_t)value;
    if (bits == 32 && in_full && value == (uint64_t)(int32_t)value) value = (uint32_t)value;
    if (bits < 64 && value >> bits)
        return FAIL(&call->failure, "out_of_range", "`%.40s` has %u bits, so it takes 0 to %" PRIu64 ".", name, bits,
                    (UINT64_C(1) << bits) - 1);
    *action = (action_t){ACTION_REGISTER, cpu->index, .address = index, .value = value};
    return true;
}
