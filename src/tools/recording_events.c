/* The events of a recording as JSON: all that is not a button held from the start of a frame. */
#include "base/text.h"
#include "session/state_file.h"
#include "tools/buttons.h"
#include "tools/byte_arguments.h"
#include "tools/recording_file.h"
#include "tools/recording_peripherals.h"

#include <nettle/base64.h>
#include <string.h>

enum { LONGEST_READ = 1 << 24, MOST_CHEATS = 4096 };

static void put_location(json_t *row, const memory_t *memory, uint32_t address) {
    put_text(row, "memory", memory->name);
    put_format(row, "address", "$%04X", address);
}

static json_t *describe_cheats(const action_t *action, const machine_t *machine) {
    json_t *rows = json_array();
    const cheat_t *cheats = action->data;
    for (size_t i = 0; i < action->size / sizeof *cheats; i++) {
        json_t *row = json_pack("{si}", "id", cheats[i].id);
        if (*cheats[i].code) put_text(row, "code", cheats[i].code);
        if (*cheats[i].description) put_text(row, "description", cheats[i].description);
        if (cheats[i].place != PLACE_NONE)
            put_location(row, &machine->memories[place_memory(cheats[i].place)], place_offset(cheats[i].place));
        put_format(row, "cpuAddress", "$%04X", cheats[i].address);
        put_int(row, "value", cheats[i].value);
        if (cheats[i].compare >= 0) put_int(row, "compare", cheats[i].compare);
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *recording_event_describe(const cue_t *cue, const machine_t *machine) {
    static const char *const types[] = {
        [ACTION_INPUT] = "input",     [ACTION_POKE] = "poke",         [ACTION_BUS_WRITE] = "write",
        [ACTION_BUS_READ] = "read",   [ACTION_REGISTER] = "register", [ACTION_FIELD] = "field",
        [ACTION_RESET] = "reset",     [ACTION_JUMP] = "state",        [ACTION_CHEATS] = "cheats",
        [ACTION_REPLACE] = "replace", [ACTION_MEDIUM] = "medium",     [ACTION_BOOT] = "boot",
        [ACTION_OPTION] = "option",   [ACTION_MACHINE] = "action"};
    const action_t *action = &cue->action;
    json_t *row = json_pack("{sI}", "frame", (json_int_t)cue->stamp.frame);
    if (cue->stamp.cycle) put_int(row, "cycle", (int64_t)cue->stamp.cycle);
    put_text(row, "type", action->kind == ACTION_JUMP && action->value ? "power" : types[action->kind]);
    switch (action->kind) {
    case ACTION_INPUT:
        put_int(row, "port", action->target);
        put_json(row, "buttons", buttons_names(machine->system, ((const port_input_t *)action->data)->buttons));
        input_describe_extras(row, machine->system, action->data);
        break;
    case ACTION_POKE:
    case ACTION_BUS_WRITE:
        put_location(row, &machine->memories[action->target], action->address);
        put_hex_bytes(row, "hex", action->data, action->size, "");
        break;
    case ACTION_BUS_READ:
        put_location(row, &machine->memories[action->target], action->address);
        put_int(row, "length", (int64_t)action->value);
        break;
    case ACTION_REGISTER:
        put_text(row, "cpuType", machine->processors[action->target].name);
        put_text(row, "name", machine->processors[action->target].model->registers[action->address].name);
        put_int(row, "value", (int64_t)action->value);
        break;
    case ACTION_FIELD:
        put_text(row, "name", machine->state.items[action->address].name);
        put_hex_bytes(row, "hex", action->data, action->size, "");
        break;
    case ACTION_JUMP:
        if (!action->value) put_json(row, "data", reply_base64(action->data, action->size));
        break;
    case ACTION_CHEATS: put_json(row, "cheats", describe_cheats(action, machine)); break;
    case ACTION_REPLACE: put_int(row, "value", (int64_t)action->value); break;
    default: recording_peripheral_describe(action, machine->system, row); break;
    }
    if (action->access.inside) {
        json_t *during = put_json(row, "during", json_pack("{ss}", "access", action->access.write ? "write" : "read"));
        put_location(during, &machine->memories[action->access.memory], action->access.address);
    }
    return row;
}

bool recording_decode_base64(const char *text, buffer_t *bytes, failure_t *failure) {
    struct base64_decode_ctx decoder;
    size_t size = 0, length = strlen(text);
    base64_decode_init(&decoder);
    bool whole =
        base64_decode_update(&decoder, &size, buffer_extend(bytes, BASE64_DECODE_LENGTH(length)), length, text);
    buffer_truncate(bytes, size);
    return (whole && size) || FAIL(failure, "invalid_recording", "its `data` is not base64. Use another copy.");
}

static bool need(call_t *call, const json_t *row, const char *name) {
    return arg_one_of(row, name, true, &call->failure);
}

static bool parse_location(call_t *call, const json_t *row, size_t length, action_t *action) {
    memory_t *memory = call_memory(call, row, "memory", NULL);
    location_t location;
    if (!memory || !need(call, row, "address") || !call_location(call, row, "address", memory, &location) ||
        !location_check_length(&location, length, &call->failure))
        return false;
    action->target = location.memory->index;
    action->address = location.address;
    return true;
}

static bool parse_hex(call_t *call, const json_t *row, buffer_t *data) {
    return need(call, row, "hex") && bytes_from_hex(arg_text(row, "hex", ""), data, NULL, &call->failure);
}

static bool parse_input(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    port_input_t input = {0};
    if (!buttons_check_port(call, arg_int(row, "port", 0)) ||
        !buttons_parse(call, json_object_get(row, "buttons"), &input.buttons) ||
        !keys_parse(call, json_object_get(row, "keys"), &input.keys) ||
        !input_parse_axes(call, json_object_get(row, "axes"), &input))
        return false;
    action->target = arg_int(row, "port", 0);
    buffer_add(data, &input, sizeof input);
    return true;
}

static bool parse_write(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    return parse_hex(call, row, data) && parse_location(call, row, data->size, action);
}

static bool parse_register(call_t *call, const json_t *row, action_t *action) {
    const processor_t *cpu = location_processor(call->machine, arg_text(row, "cpuType", NULL), &call->failure);
    if (!cpu || !need(call, row, "value")) return false;
    int index = processor_find_register(cpu, arg_text(row, "name", ""));
    if (index < 0) return FAIL(&call->failure, "invalid_recording", "`name` is not a register of %s.", cpu->name);
    *action = (action_t){ACTION_REGISTER, cpu->index, .address = index, .value = arg_int(row, "value", 0)};
    action->value &= UINT64_MAX >> (64 - cpu->model->registers[index].bits);
    return true;
}

static bool parse_field(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    const state_t *state = &call->machine->state;
    const char *name = arg_text(row, "name", "");
    while (action->address < state->count && strcmp(state->items[action->address].name, name) != 0) action->address++;
    if (action->address == state->count || text_starts_with(name, "machine.") || text_starts_with(name, "medium."))
        return FAIL(&call->failure, "invalid_recording", "'%.80s' is not a field that can be set.", name);
    if (!parse_hex(call, row, data)) return false;
    const state_entry_t *entry = &state->items[action->address];
    bool fits = data->size == entry->size;
    for (reader_t elements = {data->bytes, .size = data->size}; fits && entry->maximum && elements.at < data->size;)
        fits = reader_le(&elements, entry->element_size) <= entry->maximum;
    return fits || FAIL(&call->failure, "invalid_recording", "`hex` does not fit the field %s.", name);
}

static bool parse_state(call_t *call, const json_t *row, buffer_t *data) {
    if (!recording_decode_base64(arg_text(row, "data", ""), data, &call->failure)) return false;
    machine_t *machine = state_file_decode(call->slot->game, (image_t){data->bytes, data->size}, &call->failure);
    bool fits = machine;
    machine_destroy(machine);
    return fits;
}

static bool parse_cheats(call_t *call, const json_t *rows, buffer_t *data) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        location_t on_bus;
        action_t place = {0};
        if (!call_location(call, row, "cpuAddress", call->machine->memories, &on_bus)) return false;
        cheat_t cheat = {PLACE_NONE, on_bus.bus_address, arg_int(row, "value", 0), arg_int(row, "compare", -1),
                         .id = arg_int(row, "id", (int64_t)i + 1)};
        snprintf(cheat.code, sizeof cheat.code, "%s", arg_text(row, "code", ""));
        snprintf(cheat.description, sizeof cheat.description, "%s", arg_text(row, "description", ""));
        if (arg_given(row, "address")) {
            if (!parse_location(call, row, 1, &place)) return false;
            cheat.place = machine_place(&call->machine->memories[place.target], place.address);
        }
        buffer_add(data, &cheat, sizeof cheat);
    }
    return true;
}

static bool parse_during(call_t *call, const json_t *during, action_t *action) {
    if (!during) return true;
    if (action->kind == ACTION_RESET || action->kind == ACTION_JUMP || action->kind == ACTION_FIELD ||
        action->kind >= ACTION_MEDIUM)
        return FAIL(&call->failure, "invalid_recording", "it cannot happen inside an access. Take `during` out.");
    action_t place = {0};
    if (!parse_location(call, during, 1, &place)) return false;
    action->access =
        (access_stamp_t){true, arg_is(during, "access", "write"), .memory = place.target, .address = place.address};
    return true;
}

static bool parse_action(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    if (arg_is(row, "type", "input")) return parse_input(call, row, action, data);
    if (text_has_word(PERIPHERAL_EVENTS, arg_text(row, "type", "")))
        return recording_peripheral_parse(call, row, action, data);
    if (arg_is(row, "type", "register")) return parse_register(call, row, action);
    if (arg_is(row, "type", "poke") || arg_is(row, "type", "write")) {
        action->kind = arg_is(row, "type", "poke") ? ACTION_POKE : ACTION_BUS_WRITE;
        return parse_write(call, row, action, data);
    }
    if (arg_is(row, "type", "read")) {
        *action = (action_t){ACTION_BUS_READ, .value = arg_int(row, "length", 1)};
        return parse_location(call, row, action->value, action);
    }
    if (arg_is(row, "type", "replace")) {
        *action = (action_t){ACTION_REPLACE, .value = (uint8_t)arg_int(row, "value", 0)};
        return need(call, row, "value") && need(call, row, "during");
    }
    if (arg_is(row, "type", "field")) {
        action->kind = ACTION_FIELD;
        return parse_field(call, row, action, data);
    }
    if (arg_is(row, "type", "cheats")) {
        action->kind = ACTION_CHEATS;
        return parse_cheats(call, json_object_get(row, "cheats"), data);
    }
    action->kind = arg_is(row, "type", "reset") ? ACTION_RESET : ACTION_JUMP;
    action->value = arg_is(row, "type", "power");
    return !arg_is(row, "type", "state") || parse_state(call, row, data);
}

#define LOCATION_MEMBERS \
    {"memory", .type = ARG_TEXT}, { "address", .type = ARG_ADDRESS }

static const param_t event_param = {
    "event", ARG_OBJECT,
    .members = PARAMS(
        {"frame", ARG_INT, .required = true, .most = RECORDING_MOST_FRAMES}, {"cycle", .type = ARG_INT},
        {"type", ARG_TEXT, .required = true,
         .choices = "input poke write read register field reset power state cheats replace " PERIPHERAL_EVENTS},
        {"during", ARG_OBJECT,
         .members = PARAMS({"access", ARG_TEXT, .required = true, .choices = "read write"}, LOCATION_MEMBERS)},
        {"port", .type = ARG_INT}, BUTTONS_PARAM, AXES_PARAM, {"keys", ARG_LIST, .item = ITEM(ARG_TEXT)},
        PERIPHERAL_EVENT_MEMBERS, LOCATION_MEMBERS, {"hex", .type = ARG_TEXT},
        {"length", ARG_INT, .most = LONGEST_READ}, CPU_TYPE_PARAM, {"name", .type = ARG_TEXT},
        {"value", ARG_INT, .least = INT64_MIN, .most = INT64_MAX}, {"data", .type = ARG_TEXT},
        {"comment", .type = ARG_TEXT},
        {"cheats", ARG_LIST, .most = MOST_CHEATS,
         .item = ITEM(ARG_OBJECT, .members = PARAMS(LOCATION_MEMBERS, {"cpuAddress", .type = ARG_ADDRESS},
                                                    {"id", ARG_INT, .most = INT32_MAX / 2}, {"code", .type = ARG_TEXT},
                                                    {"description", .type = ARG_TEXT},
                                                    {"value", ARG_INT, .required = true, .most = UINT8_MAX},
                                                    {"compare", ARG_INT, .most = UINT8_MAX}))})};

bool recording_event_parse(call_t *call, json_t *given, recording_t *recording) {
    json_t *row = arguments_check_value(&event_param, given, &call->failure);
    if (!row) return false;
    stamp_t stamp = {arg_int(row, "frame", 0), arg_int(row, "cycle", 0)};
    action_t action = {.kind = ACTION_INPUT};
    buffer_t data = {0};
    bool parsed =
        parse_action(call, row, &action, &data) && parse_during(call, json_object_get(row, "during"), &action);
    if (parsed && recording->cues.count && stamp_before(stamp, recording->cues.items[recording->cues.count - 1].stamp))
        parsed = FAIL(&call->failure, "invalid_recording", "it comes before the event above it. Put them in order.");
    if (parsed && stamp_before(recording->end, stamp))
        recording_note(recording, "Some events come after the last segment, and are not played.");
    action.data = data.bytes;
    action.size = data.size;
    if (parsed) recording_add_cue(recording, stamp, action);
    buffer_free(&data);
    json_decref(row);
    return parsed;
}
