#include "tools/work_parts.h"

#include "debug/cheat_list.h"
#include "debug/rom_changes.h"
#include "session/state_file.h"
#include "tools/byte_arguments.h"
#include "tools/notes.h"
#include "tools/symbol_loading.h"

#include <string.h>

/* Takes the rows over. */
static void add_rows(buffer_t *part, json_t *rows) {
    char *text = json_array_size(rows) ? json_dumps(rows, JSON_COMPACT) : NULL;
    if (text) buffer_add_text(part, text);
    free(text);
    json_decref(rows);
}

/* Appends a part's rows, checked against `members` if there are any. */
static bool read_rows(const buffer_t *part, const param_t *members, json_t *rows, failure_t *failure) {
    json_t *given = json_loadb(buffer_text(part), part->size, 0, NULL);
    bool valid = json_is_array(given) || FAIL(failure, "invalid_saved_work", "it is not a JSON list.");
    for (size_t i = 0; valid && i < json_array_size(given); i++) {
        const param_t row = {"row", ARG_OBJECT, .members = members};
        valid = !json_array_append_new(rows, arguments_check_value(&row, json_array_get(given, i), failure));
    }
    json_decref(given);
    return valid;
}

/* A machine that stands at power-on holds nothing worth keeping, unless a tool has changed more than its ROM. */
static bool has_state(const slot_t *slot) {
    for (size_t i = 0; !slot->machine->cycle && i < slot->timeline.actions.count; i++) {
        const action_t *action = &slot->timeline.actions.items[i];
        if (action->kind == ACTION_REGISTER || action->kind == ACTION_BUS_WRITE) return true;
        if (action->kind != ACTION_POKE) continue;
        place_t place = machine_place(&slot->machine->memories[action->target], action->address);
        if (place != PLACE_NONE && !slot->machine->memories[place_memory(place)].read_only) return true;
    }
    return slot->machine->cycle;
}

static void encode_state(slot_t *slot, buffer_t *part) {
    if (has_state(slot)) state_file_encode(slot, part);
}

static void add_labels(const labels_t *labels, const machine_t *machine, buffer_t *part) {
    size_t omitted;
    failure_t failure;
    if (labels->count) symbol_file_write(labels, machine, "json", part, &omitted, &failure);
}

static void encode_some_labels(slot_t *slot, bool by_hand, buffer_t *part) {
    const labels_t *all = &slot->debugger.labels;
    labels_t chosen = {0};
    for (size_t i = 0; i < all->count; i++)
        if (labels_item(all, i)->by_hand == by_hand) labels_add(&chosen, labels_item(all, i));
    add_labels(&chosen, slot->machine, part);
    labels_clear(&chosen);
}

static void encode_labels(slot_t *slot, buffer_t *part) { encode_some_labels(slot, true, part); }

/* Labels that came with the ROM will come with it again. */
static void encode_imported_labels(slot_t *slot, buffer_t *part) {
    if (json_array_size(symbols_remembered(slot))) encode_some_labels(slot, false, part);
}

static bool decode_labels(const buffer_t *part, work_t *work, failure_t *failure) {
    labels_t read = {0};
    symbol_report_t report;
    bool valid = symbol_file_read(part->bytes, part->size, &(symbol_options_t){.format = "json"}, work->machine, &read,
                                  &report, failure);
    labels_copy(work->labels, &read);
    labels_clear(&read);
    return valid;
}

static void merge_labels(slot_t *slot, const buffer_t *saved, buffer_t *part) {
    labels_t labels = {0};
    work_t work = {slot->machine, .labels = &labels};
    failure_t failure;
    decode_labels(saved, &work, &failure);
    decode_labels(part, &work, &failure);
    buffer_free(part);
    add_labels(&labels, slot->machine, part);
    labels_clear(&labels);
}

static void encode_symbol_files(slot_t *slot, buffer_t *part) {
    add_rows(part, json_deep_copy(symbols_remembered(slot)));
}

static bool decode_symbol_files(const buffer_t *part, work_t *work, failure_t *failure) {
    return read_rows(
        part, PARAMS({"path", ARG_TEXT, .required = true}, {"format", .type = ARG_TEXT}, {"cpuType", .type = ARG_TEXT}),
        work->symbol_files, failure);
}

static void encode_notes(slot_t *slot, buffer_t *part) { add_rows(part, json_incref(notes_of(slot))); }

static bool decode_notes(const buffer_t *part, work_t *work, failure_t *failure) {
    return read_rows(part, NULL, work->notes, failure) && notes_check(work->notes, failure);
}

static void merge_notes(slot_t *slot, const buffer_t *saved, buffer_t *part) {
    work_t work = {.notes = json_array()};
    failure_t failure;
    if (!decode_notes(saved, &work, &failure)) json_array_clear(work.notes);
    notes_append(work.notes, notes_of(slot), true);
    buffer_free(part);
    add_rows(part, work.notes);
}

static json_t *describe_breakpoint(int id, const breakpoint_spec_t *spec) {
    return json_pack("{si ss ss* ss* ss* ss* ss* ss* ss* ss sI sI sb}", "id", id, "callbackType", spec->kinds,
                     "startAddress", spec->start, "endAddress", spec->end, "memType", spec->memory, "cpuType",
                     spec->processor, "condition", spec->condition, "name", spec->name, "responses", spec->responses,
                     "action", breakpoint_action_name(spec->action), "maxLogged",
                     (json_int_t)MIN(spec->most_logged, INT64_MAX), "ignoreCount",
                     (json_int_t)MIN(spec->ignore_count, INT64_MAX), "enabled", !spec->disabled);
}

json_t *work_lost_breakpoint(int id, const breakpoint_spec_t *spec, const failure_t *failure) {
    json_t *row = describe_breakpoint(id, spec);
    put_text(row, "reason", failure->message);
    return row;
}

static void encode_breakpoints(slot_t *slot, buffer_t *part) {
    const breakpoint_list_t *list = &slot->debugger.breakpoints.list;
    json_t *rows = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(rows, describe_breakpoint(list->items[i]->id, &list->items[i]->spec));
    add_rows(part, rows);
}

static bool decode_breakpoints(const buffer_t *part, work_t *work, failure_t *failure) {
    return read_rows(part,
                     PARAMS({"id", ARG_INT, .most = INT32_MAX / 2}, {"callbackType", ARG_TEXT, .required = true},
                            {"startAddress", .type = ARG_TEXT}, {"endAddress", .type = ARG_TEXT},
                            {"memType", .type = ARG_TEXT}, {"cpuType", .type = ARG_TEXT},
                            {"condition", .type = ARG_TEXT}, {"name", .type = ARG_TEXT},
                            {"responses", .type = ARG_TEXT}, {"action", ARG_TEXT, .choices = "break count log respond"},
                            {"maxLogged", ARG_INT, .most = INT64_MAX}, {"ignoreCount", ARG_INT, .most = INT64_MAX},
                            {"enabled", .type = ARG_BOOL}),
                     work->breakpoints, failure);
}

void work_set_breakpoints(debugger_t *debugger, const json_t *breakpoints, json_t *lost) {
    for (size_t i = 0; i < json_array_size(breakpoints); i++) {
        const json_t *row = json_array_get(breakpoints, i);
        breakpoint_spec_t spec = {
            .kinds = arg_text(row, "callbackType", ""),
            .start = arg_text(row, "startAddress", NULL),
            .end = arg_text(row, "endAddress", NULL),
            .memory = arg_text(row, "memType", NULL),
            .processor = arg_text(row, "cpuType", NULL),
            .condition = arg_text(row, "condition", NULL),
            .name = arg_text(row, "name", NULL),
            .responses = arg_text(row, "responses", NULL),
            .action = breakpoint_action_named(arg_text(row, "action", "break")),
            .most_logged = arg_int(row, "maxLogged", 0),
            .ignore_count = arg_int(row, "ignoreCount", 0),
            .disabled = !arg_bool(row, "enabled", true),
        };
        failure_t failure;
        int64_t position;
        int id = (int)arg_int(row, "id", NO_BREAKPOINT);
        breakpoint_t *breakpoint = breakpoint_create(&spec, debugger->machine, &debugger->labels, &position, &failure);
        if (!breakpoint) {
            json_array_append_new(lost, work_lost_breakpoint(id, &spec, &failure));
            continue;
        }
        breakpoint->id = id;
        breakpoints_add(debugger, breakpoint);
    }
}

static void add_log(buffer_t *part, const char *name, const uint8_t *log, size_t size) {
    buffer_add(part, name, strlen(name) + 1);
    buffer_add_le(part, size, 4);
    buffer_add(part, log, size);
}

static void encode_code_log(slot_t *slot, buffer_t *part) {
    for (unsigned i = 0; i < slot->machine->memory_count; i++) {
        const memory_t *memory = &slot->machine->memories[i];
        if (memory->log && (memory->log[0] || memcmp(memory->log, memory->log + 1, memory->size - 1) != 0))
            add_log(part, memory->name, memory->log, memory->size);
    }
}

/* NULL if the part has no log of that memory's name and size. */
static const uint8_t *find_log(const buffer_t *part, const memory_t *memory) {
    for (reader_t reader = {.bytes = part->bytes, .size = part->size}; reader.at < reader.size && !reader.overrun;) {
        const char *name = buffer_text(part) + reader.at;
        reader_take(&reader, strlen(name) + 1);
        size_t size = reader_le(&reader, 4);
        const uint8_t *log = reader_take(&reader, size);
        if (!reader.overrun && size == memory->size && !strcmp(name, memory->name)) return log;
    }
    return NULL;
}

static bool decode_code_log(const buffer_t *part, work_t *work, failure_t *failure) {
    (void)failure;
    probe_start_code_log(work->machine);
    for (unsigned i = 0; i < work->machine->memory_count; i++) {
        memory_t *memory = &work->machine->memories[i];
        const uint8_t *log = memory->log ? find_log(part, memory) : NULL;
        if (!log) continue;
        memcpy(memory->log, log, memory->size);
        probe_code_log_changed(memory);
    }
    return true;
}

static void merge_code_log(slot_t *slot, const buffer_t *saved, buffer_t *part) {
    buffer_free(part);
    for (unsigned i = 0; i < slot->machine->memory_count; i++) {
        const memory_t *memory = &slot->machine->memories[i];
        if (!memory->log) continue;
        add_log(part, memory->name, memory->log, memory->size);
        const uint8_t *other = find_log(saved, memory);
        uint8_t *log = part->bytes + part->size - memory->size;
        /* The upper bits give an instruction's register widths, which cannot be mixed. */
        for (size_t at = 0, size = other ? memory->size : 0; at < size; at++)
            log[at] |= log[at] & LOGGED_CODE ? other[at] & 0x0F : other[at];
    }
}

static json_t *describe_place(const machine_t *machine, place_t place) {
    if (place == PLACE_NONE) return json_object();
    return json_pack("{ss sI}", "memoryType", machine->memories[place_memory(place)].name, "offset",
                     (json_int_t)place_offset(place));
}

#define PLACE_MEMBERS \
    {"memoryType", .type = ARG_TEXT}, { "offset", .type = ARG_INT }

static const memory_t *find_storage(machine_t *machine, const json_t *row, size_t length, failure_t *failure) {
    const memory_t *memory = machine_find_memory(machine, arg_text(row, "memoryType", ""));
    if (memory && memory->bytes && arg_int(row, "offset", 0) + length <= memory->size) return memory;
    return FAIL_NULL(failure, "invalid_saved_work", "it names a part of %.40s that this machine lacks.",
                     arg_text(row, "memoryType", ""));
}

static void encode_rom_edits(slot_t *slot, buffer_t *part) {
    rom_changes_t changes = rom_changes_of(slot->machine);
    json_t *rows = json_array();
    for (size_t first = 0, count; first < changes.count; first += count) {
        count = rom_changes_run(&changes, first);
        place_t place = changes.items[first].place;
        json_t *row = describe_place(slot->machine, place);
        put_hex_bytes(row, "hex", slot->machine->memories[place_memory(place)].bytes + place_offset(place), count, "");
        json_array_append_new(rows, row);
    }
    free(changes.items);
    add_rows(part, rows);
}

static bool decode_rom_edits(const buffer_t *part, work_t *work, failure_t *failure) {
    json_t *rows = json_array();
    bool valid = read_rows(part, PARAMS(PLACE_MEMBERS, {"hex", .type = ARG_TEXT}), rows, failure);
    for (size_t i = 0; valid && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        buffer_t bytes = {0};
        const memory_t *rom = bytes_from_hex(arg_text(row, "hex", ""), &bytes, NULL, failure)
                                  ? find_storage(work->machine, row, bytes.size, failure)
                                  : NULL;
        uint32_t start = arg_int(row, "offset", 0);
        for (size_t at = 0; rom && at < bytes.size; at++) machine_poke(work->machine, rom, start + at, bytes.bytes[at]);
        valid = rom;
        buffer_free(&bytes);
    }
    json_decref(rows);
    return valid;
}

static void encode_cheats(slot_t *slot, buffer_t *part) {
    json_t *rows = json_array();
    for (size_t i = 0; i < slot->machine->cheats.count; i++) {
        const cheat_t *cheat = &slot->machine->cheats.items[i];
        json_t *row = describe_place(slot->machine, cheat->place);
        json_object_update_new(row,
                               json_pack("{si sI si si so so}", "id", cheat->id, "address", (json_int_t)cheat->address,
                                         "value", cheat->value, "compare", cheat->compare, "code",
                                         reply_string(cheat->code), "description", reply_string(cheat->description)));
        json_array_append_new(rows, row);
    }
    add_rows(part, rows);
}

static bool decode_cheats(const buffer_t *part, work_t *work, failure_t *failure) {
    json_t *rows = json_array();
    cheat_list_t list = {0};
    bool valid = read_rows(part,
                           PARAMS(PLACE_MEMBERS, {"id", ARG_INT, .most = INT32_MAX / 2},
                                  {"address", ARG_INT, .most = UINT32_MAX}, {"value", ARG_INT, .most = 255},
                                  {"compare", ARG_INT, .least = -1, .most = 255}, {"code", .type = ARG_TEXT},
                                  {"description", .type = ARG_TEXT}),
                           rows, failure);
    for (size_t i = 0; valid && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        cheat_t cheat = {PLACE_NONE, arg_int(row, "address", 0), arg_int(row, "value", 0),
                         (int16_t)arg_int(row, "compare", -1), .id = (int)arg_int(row, "id", 0)};
        const memory_t *memory = arg_given(row, "memoryType") ? find_storage(work->machine, row, 1, failure) : NULL;
        if (memory) cheat.place = place_make(memory->index, arg_int(row, "offset", 0));
        valid = memory || !arg_given(row, "memoryType");
        snprintf(cheat.code, sizeof cheat.code, "%s", arg_text(row, "code", ""));
        snprintf(cheat.description, sizeof cheat.description, "%s", arg_text(row, "description", ""));
        LIST_ADD(&list, cheat);
    }
    if (valid) machine_set_cheats(work->machine, list.items, list.count);
    free(list.items);
    json_decref(rows);
    return valid;
}

/* In the order in which they are read. The names are part of the file format. */
const work_kind_t work_kinds[WORK_KINDS] = {
    [WORK_STATE] = {"state", .encode = encode_state},
    {"importedLabels", encode_imported_labels, decode_labels, .survives_reload = true},
    {"symbolFiles", encode_symbol_files, decode_symbol_files, .survives_reload = true},
    {"labels", encode_labels, decode_labels, merge_labels, .survives_reload = true},
    {"notes", encode_notes, decode_notes, merge_notes, .survives_reload = true},
    {"breakpoints", encode_breakpoints, decode_breakpoints, .survives_reload = true, .irreplaceable = true},
    {"codeDataLog", encode_code_log, decode_code_log, .merge = merge_code_log},
    {"romEdits", encode_rom_edits, decode_rom_edits, .irreplaceable = true},
    {"cheats", encode_cheats, decode_cheats, .irreplaceable = true},
};
