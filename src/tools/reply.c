#include "tools/reply.h"

#include "base/text.h"
#include "debug/disassembly.h"
#include "debug/location.h"
#include "debug/source_lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <nettle/base64.h>
#include <stdarg.h>
#include <string.h>

json_t *reply_string(const char *text) {
    if (!text) return json_null();
    json_t *string = json_string(text);
    if (string) return string;
    buffer_t escaped = {0};
    text_escape_invalid(text, strlen(text), &escaped);
    string = json_string(buffer_text(&escaped));
    buffer_free(&escaped);
    return string;
}

json_t *put_json(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value);
    return value;
}

void put_int(json_t *object, const char *key, int64_t value) { put_json(object, key, json_integer(value)); }

void put_bool(json_t *object, const char *key, bool value) { put_json(object, key, json_boolean(value)); }

void put_real(json_t *object, const char *key, double value) {
    put_json(object, key, isfinite(value) ? json_real(round(value * 1e4) / 1e4) : json_null());
}

void put_text(json_t *object, const char *key, const char *text) { put_json(object, key, reply_string(text)); }

void put_format(json_t *object, const char *key, const char *format, ...) {
    char text[4400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(object, key, text);
}

typedef struct {
    char text[64];
} json_key_t;

/* "pc" and "label" make "pcLabel"; no prefix leaves "label". */
static json_key_t join(const char *prefix, const char *name) {
    json_key_t key;
    snprintf(key.text, sizeof key.text, "%s%c%s", prefix, *prefix ? toupper(*name) : *name, name + 1);
    return key;
}

void put_address(json_t *object, const char *key, uint32_t address) {
    put_int(object, key, address);
    put_format(object, join(key, "hex").text, "0x%X", address);
}

void put_hex_bytes(json_t *object, const char *key, const uint8_t *bytes, size_t count, const char *separator) {
    char *text = alloc_zeroed(count * (2 + strlen(separator)) + 1), *end = text;
    for (size_t i = 0; i < count; i++) end = put_hex_digits(put_string(end, i ? separator : ""), bytes[i], 2);
    put_text(object, key, text);
    free(text);
}

json_t *reply_base64(const uint8_t *bytes, size_t size) {
    size_t length = BASE64_ENCODE_RAW_LENGTH(size);
    char *text = alloc_resize(NULL, length);
    if (size) base64_encode_raw(text, size, bytes);
    json_t *string = json_stringn_nocheck(text, length);
    free(text);
    return string;
}

json_t *reply_words(const char *words) {
    json_t *list = json_array();
    for (word_t word = {.text = words}; text_next_word(&word);)
        json_array_append_new(list, json_stringn(word.text, word.length));
    return list;
}

/* False if the memory has no short name for its offsets. */
static bool put_offset_and_label(json_t *object, const char *prefix, const debugger_t *debugger, place_t place) {
    memory_role_t role = debugger->machine->memories[place_memory(place)].role;
    const char *name = role == MEMORY_PRG_ROM    ? "prgOffset"
                       : role == MEMORY_WORK_RAM ? "wramOffset"
                       : role == MEMORY_SAVE_RAM ? "sramOffset"
                                                 : NULL;
    if (name) put_int(object, join(prefix, name).text, place_offset(place));
    address_text_t label = location_label_text(&debugger->labels, place);
    if (*label.text) put_text(object, join(prefix, "label").text, label.text);
    return name;
}

static void put_memory_and_offset(json_t *object, const char *prefix, const debugger_t *debugger, place_t place) {
    put_text(object, join(prefix, "absType").text, debugger->machine->memories[place_memory(place)].name);
    put_int(object, join(prefix, "absOffset").text, place_offset(place));
}

void put_place(json_t *object, const char *prefix, const debugger_t *debugger, place_t place) {
    if (place == PLACE_NONE) return;
    put_memory_and_offset(object, prefix, debugger, place);
    put_offset_and_label(object, prefix, debugger, place);
}

static void put_code_details(json_t *object, const char *key, const debugger_t *debugger, const processor_t *cpu,
                             uint32_t address, place_t place) {
    const char *prefix = strcmp(key, "address") ? key : "";
    int bank = location_bank(cpu->bus, address, place);
    put_text(object, join(key, "hex").text, location_code_text(cpu->bus, address, place).text);
    if (bank >= 0) put_int(object, join(prefix, "bank").text, bank);
    if (place != PLACE_NONE && !put_offset_and_label(object, prefix, debugger, place))
        put_memory_and_offset(object, prefix, debugger, place);
    const source_lines_t *lines = labels_lines(&debugger->labels);
    const source_span_t *span = source_lines_at(lines, place);
    if (span) put_format(object, join(prefix, "source").text, "%s:%u", lines->files.items[span->file].name, span->line);
}

void put_code_address(json_t *object, const char *key, const debugger_t *debugger, const processor_t *cpu,
                      uint32_t address, place_t place) {
    put_int(object, key, address);
    put_code_details(object, key, debugger, cpu, address, place);
}

json_t *reply_cpu(const debugger_t *debugger, const processor_t *cpu) {
    const cpu_model_t *model = cpu->model;
    json_t *reply = json_object();
    for (size_t i = 0; i < model->register_count; i++) {
        const cpu_register_t *row = &model->registers[i];
        if (!(row->traits & REGISTER_SHOWN)) continue;
        uint64_t value = model->get(cpu->core, (int)i);
        if (row->bits == 1)
            put_bool(reply, row->name, value);
        else if (row->bits > 32)
            put_format(reply, row->name, "0x%016" PRIX64, value);
        else
            put_int(reply, row->name, (int64_t)value);
    }
    if (model->flag_letters) {
        char letters[65];
        size_t count = strlen(model->flag_letters);
        uint64_t flags = model->get(cpu->core, model->flags);
        for (size_t i = 0; i < count; i++)
            letters[i] =
                (char)(flags >> (count - 1 - i) & 1 ? model->flag_letters[i] : tolower(model->flag_letters[i]));
        letters[count] = '\0';
        put_text(reply, "psFlags", letters);
    }
    put_code_details(reply, "pc", debugger, cpu, processor_pc(cpu), bus_place(cpu->bus, processor_pc(cpu)));
    return reply;
}

/* JSON readers round numbers beyond 53 bits, so the value of a 64-bit access goes as hex, like a register's. */
static void put_hit_value(json_t *reply, const char *key, const hit_record_t *hit, uint64_t value) {
    if (hit->size > 4)
        put_format(reply, key, "0x%016" PRIX64, value);
    else
        put_int(reply, key, (int64_t)value);
}

json_t *reply_hit(const debugger_t *debugger, const hit_record_t *hit) {
    const machine_t *machine = debugger->machine;
    const processor_t *cpu = &machine->processors[hit->processor];
    json_t *reply = json_object();
    put_text(reply, "kind", hook_kind_name(hit->kind));
    put_int(reply, "frame", (int64_t)hit->frame);
    put_int(reply, "cycle", (int64_t)hit->cycle);
    put_int(reply, "scanline", hit->scanline);
    put_address(reply, "address", hit->address);
    put_place(reply, "", debugger, hit->place);
    if (hit->size > 1) put_int(reply, "size", hit->size);
    put_hit_value(reply, "value", hit, hit->value);
    if (hit->kind == HOOK_WRITE) put_hit_value(reply, "oldValue", hit, hit->old_value);
    if (hit->kind & HOOKS_ACCESS) put_text(reply, "source", hit->traits & ACCESS_DMA ? "dma" : "cpu");
    if (hit->processor) put_text(reply, "cpuType", cpu->name);
    put_code_address(reply, "pc", debugger, cpu, hit->pc, hit->pc_place);
    return reply;
}

void put_hit_disassembly(json_t *object, const debugger_t *debugger, const hit_record_t *hit) {
    decoded_t decoded;
    char text[DISASSEMBLY_TEXT_SIZE];
    disassembly_decode(&debugger->machine->processors[hit->processor], hit->pc, hit->pc_place, hit->mode, &decoded);
    disassembly_text(&decoded, &debugger->labels, text);
    put_text(object, "disassembly", text);
}

/* Places in a call stack may come from a state file. */
static place_t valid_place(const machine_t *machine, place_t place) {
    bool valid = place_memory(place) < machine->memory_count &&
                 place_offset(place) < machine->memories[place_memory(place)].size;
    return valid ? place : PLACE_NONE;
}

json_t *reply_calls(const debugger_t *debugger, const processor_t *cpu, const call_frame_t *frames, size_t depth,
                    size_t most) {
    static const char *const kinds[] = {"call", "irq", "nmi", "brk", "reset"};
    json_t *list = json_array();
    for (size_t i = depth; i-- > 0 && json_array_size(list) < most;) {
        const call_frame_t *frame = &frames[i];
        json_t *row = json_object();
        put_text(row, "kind", kinds[frame->kind % COUNT_OF(kinds)]);
        put_code_address(row, "target", debugger, cpu, frame->to, valid_place(debugger->machine, frame->to_place));
        put_code_address(row, "source", debugger, cpu, frame->from, valid_place(debugger->machine, frame->from_place));
        put_int(row, "return", frame->return_address);
        place_t back = valid_place(debugger->machine, frame->from_place + (frame->return_address - frame->from));
        put_text(row, "returnHex", location_code_text(cpu->bus, frame->return_address, back).text);
        address_text_t label = location_label_text(&debugger->labels, back);
        if (*label.text) put_text(row, "returnLabel", label.text);
        put_int(row, "stackPointer", frame->stack_pointer);
        json_array_append_new(list, row);
    }
    return list;
}

typedef struct {
    report_t report;
    LIST(json_t *) open;
    bool flat;
    int skipped_depth;
} json_report_t;

static json_t *item_value(report_item_t item) {
    switch (item.kind) {
    case REPORT_INT: return json_integer(item.integer);
    case REPORT_REAL: return isfinite(item.real) ? json_real(round(item.real * 1e4) / 1e4) : json_null();
    case REPORT_BOOL: return json_boolean(item.integer);
    case REPORT_TEXT: return reply_string(item.text);
    case REPORT_LIST: return json_array();
    default: return json_object();
    }
}

static void add_item(report_t *base, report_item_t item) {
    json_report_t *report = (json_report_t *)base;
    bool opens = item.kind == REPORT_GROUP || item.kind == REPORT_LIST;
    if (report->skipped_depth || (report->flat && opens)) {
        report->skipped_depth += opens - (item.kind == REPORT_END);
        return;
    }
    if (item.kind == REPORT_END) {
        report->open.count -= report->open.count > 1;
        return;
    }
    json_t *parent = report->open.items[report->open.count - 1], *value = item_value(item);
    if (json_is_array(parent))
        json_array_append_new(parent, value);
    else
        put_json(parent, item.name, value);
    if (opens) LIST_ADD(&report->open, value);
}

static json_t *gather_report(const machine_t *machine, void (*describe)(const machine_t *, report_t *), bool flat) {
    json_t *object = json_object();
    json_report_t report = {.report = {add_item}, .flat = flat};
    LIST_ADD(&report.open, object);
    describe(machine, &report.report);
    free(report.open.items);
    return object;
}

json_t *reply_report(const machine_t *machine, void (*describe)(const machine_t *, report_t *)) {
    return gather_report(machine, describe, false);
}

json_t *reply_report_summary(const machine_t *machine, void (*describe)(const machine_t *, report_t *)) {
    return gather_report(machine, describe, true);
}

rows_t rows_begin(json_t *reply, const char *key, size_t most, bool chosen) {
    return (rows_t){put_json(reply, key, json_array()), most, .room = chosen ? REPLY_LARGEST_SIZE : REPLY_DEFAULT_SIZE};
}

bool rows_add(rows_t *rows, json_t *row) {
    size_t size = json_dumpb(row, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY) + 1, count = json_array_size(rows->list);
    rows->full |= count >= rows->most || (count && size > rows->room);
    if (rows->full) {
        json_decref(row);
        return false;
    }
    rows->room -= MIN(size, rows->room);
    json_array_append_new(rows->list, row);
    return true;
}

void rows_reverse(rows_t *rows) {
    for (size_t low = 0, high = json_array_size(rows->list); low + 1 < high; low++) {
        json_t *first = json_incref(json_array_get(rows->list, low));
        json_array_set(rows->list, low, json_array_get(rows->list, --high));
        json_array_set_new(rows->list, high, first);
    }
}
