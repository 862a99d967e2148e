/* The code/data log: which bytes have run, and which were read. */
#include "tools/call.h"

#include "base/text.h"
#include "debug/code_log.h"
#include "debug/source_lines.h"
#include "tools/source_report.h"

#include <math.h>

enum { DEFAULT_BYTES = 16384, MOST_BYTES = 65536, MOST_ROWS = 200000, LOGGED_INDEX_8 = 0x10, LOGGED_MEMORY_8 = 0x20 };

static memory_t *check_logged(call_t *call, memory_t *memory) {
    if (!memory || memory->log) return memory;
    return REFUSE(call, "invalid_argument", "%s has no code/data log. Give a ROM or RAM, such as prgRom or workRam.",
                  memory->name);
}

static memory_t *logged_memory(call_t *call) {
    return check_logged(call, call_memory(call, call->args, "type", "prgRom"));
}

static bool holds_tiles(const memory_t *memory) {
    return memory->role == MEMORY_CHR_ROM || text_has_word(memory->aliases, "chrRam");
}

static json_t *statistics(machine_t *machine, const memory_t *memory) {
    const memory_t *tiles = holds_tiles(memory) ? memory : code_log_companion(machine, memory);
    code_log_counts_t counts = code_log_count(memory, 0, memory == tiles ? 0 : memory->size);
    code_log_counts_t drawn = tiles ? code_log_count(tiles, 0, tiles->size) : (code_log_counts_t){0};
    size_t unreached = memory == tiles ? drawn.unreached : counts.unreached;
    json_t *reply = json_object();
    put_int(reply, "codeBytes", (int64_t)code_log_bytes_with(&counts, LOGGED_CODE));
    put_int(reply, "dataBytes", (int64_t)code_log_bytes_with(&counts, LOGGED_DATA));
    put_int(reply, "totalBytes", (int64_t)memory->size);
    put_real(reply, "reachedPercent", round(1e4 * (double)(memory->size - unreached) / (double)memory->size) / 100);
    put_int(reply, "jumpTargetCount", (int64_t)code_log_bytes_with(&counts, LOGGED_JUMP_TARGET));
    put_int(reply, "functionCount", (int64_t)code_log_bytes_with(&counts, LOGGED_SUBROUTINE));
    put_int(reply, "drawnChrBytes", (int64_t)code_log_bytes_with(&drawn, LOGGED_DRAWN));
    put_int(reply, "totalChrBytes", tiles ? (int64_t)tiles->size : 0);
    if (tiles) put_text(reply, "chrNote", "Tiles are logged in frames that are drawn: run with render: \"all\".");
    return reply;
}

static json_t *reply_with_statistics(call_t *call, const memory_t *memory, const char *deed) {
    return json_pack("{sb ss so}", deed, true, "memoryType", memory->name, "statistics",
                     statistics(call->machine, memory));
}

static void put_summary(call_t *call, json_t *reply, const memory_t *memory, size_t start, size_t length) {
    static const struct {
        const char *name;
        unsigned bit;
    } bits[] = {{"code", LOGGED_CODE},
                {"data", LOGGED_DATA},
                {"jumpTarget", LOGGED_JUMP_TARGET},
                {"subEntryPoint", LOGGED_SUBROUTINE},
                {"indexMode8", LOGGED_INDEX_8},
                {"memoryMode8", LOGGED_MEMORY_8}};
    code_log_counts_t found = code_log_count(memory, start, length);
    json_t *counts = put_json(reply, "counts", json_object());
    put_int(counts, "total", (int64_t)length);
    put_int(counts, "unreached", (int64_t)found.unreached);
    if (holds_tiles(memory)) {
        put_int(counts, "drawn", (int64_t)code_log_bytes_with(&found, LOGGED_DRAWN));
    } else {
        for (size_t i = 0; i < COUNT_OF(bits); i++)
            put_int(counts, bits[i].name, (int64_t)code_log_bytes_with(&found, bits[i].bit));
        put_int(counts, "codeAndData", (int64_t)found.code_and_data);
    }
    put_json(reply, "statistics", statistics(call->machine, memory));
}

static void put_ranges(call_t *call, json_t *reply, const memory_t *memory, size_t start, size_t length) {
    unsigned mask = arg_int(call->args, "flagMask", LOGGED_CODE | LOGGED_DATA);
    code_log_counts_t found = code_log_count(memory, start, holds_tiles(memory) ? 0 : length);
    put_int(reply, "flagMask", mask);
    put_int(reply, "codeBytesInWindow", (int64_t)code_log_bytes_with(&found, LOGGED_CODE));
    put_text(reply, "rowFormat",
             "[start, end, flags], end inclusive; flags: 1 code, 2 data, 4 jump target, 8 function");
    rows_t rows =
        rows_begin(reply, "ranges", arg_int(call->args, "maxRows", MOST_ROWS), arg_given(call->args, "maxRows"));
    rows.room /= 2; /* the list is sent under two names */
    for (size_t first = start, next; first < start + length && !rows.full; first = next) {
        unsigned flags = memory->log[first] & mask;
        for (next = first + 1; next < start + length && (memory->log[next] & mask) == flags;) next++;
        if (!flags && !arg_bool(call->args, "includeUnreached", false)) continue;
        if (!rows_add(&rows, json_pack("[I I i]", (json_int_t)first, (json_int_t)next - 1, (int)flags)))
            put_int(reply, "nextStart", (int64_t)first);
    }
    json_object_set(reply, "rows", rows.list);
    put_int(reply, "rowCount", (int64_t)json_array_size(rows.list));
    put_bool(reply, "truncated", rows.full);
}

static void put_bytes(call_t *call, json_t *reply, const memory_t *memory, size_t start, size_t length) {
    size_t sent = MIN(length, arg_given(call->args, "length") ? MOST_BYTES : DEFAULT_BYTES);
    put_int(reply, "length", (int64_t)sent);
    put_json(reply, "data", reply_base64(memory->log + start, sent));
    put_bool(reply, "truncated", sent < length);
    if (sent < length) put_int(reply, "nextStart", (int64_t)(start + sent));
}

/* ROM is only the default: code that was copied to RAM has its labels there. */
static bool locate_start(call_t *call, memory_t *memory, location_t *location) {
    if (call_location(call, call->args, "start", memory, location)) return true;
    failure_t refusal = call->failure;
    if (!arg_given(call->args, "type") && call_location(call, call->args, "start", call->machine->memories, location) &&
        location->names_place && location->place != PLACE_NONE)
        return true;
    call->failure = refusal;
    return false;
}

static json_t *get_cdl_data(call_t *call) {
    memory_t *memory = call_memory(call, call->args, "type", "prgRom");
    location_t location;
    if (!memory) return NULL;
    if (!locate_start(call, memory, &location)) return NULL;
    if (arg_given(call->args, "start") && location.place != PLACE_NONE)
        memory = &call->machine->memories[place_memory(location.place)];
    if (!check_logged(call, memory)) return NULL;
    size_t start = place_offset(location.place), left = memory->size - start;
    size_t length = MIN((size_t)arg_int(call->args, "length", (int64_t)left), left);
    json_t *reply =
        json_pack("{ss ss sI sI sI}", "memoryType", memory->name, "format", arg_text(call->args, "format", "summary"),
                  "start", (json_int_t)start, "length", (json_int_t)length, "memorySize", (json_int_t)memory->size);
    if (arg_is(call->args, "format", "ranges"))
        put_ranges(call, reply, memory, start, length);
    else if (arg_is(call->args, "format", "bytes_base64"))
        put_bytes(call, reply, memory, start, length);
    else
        put_summary(call, reply, memory, start, length);
    return reply;
}

static json_t *get_cdl_statistics(call_t *call) {
    const memory_t *memory = logged_memory(call);
    if (!memory) return NULL;
    json_t *reply = json_pack("{ss}", "memoryType", memory->name);
    json_object_update_new(reply, statistics(call->machine, memory));
    return reply;
}

static json_t *reset_cdl(call_t *call) {
    memory_t *memory = logged_memory(call);
    if (!memory) return NULL;
    code_log_clear(call->machine, memory);
    return reply_with_statistics(call, memory, "reset");
}

static json_t *save_coverage(call_t *call) {
    path_t path;
    if (!labels_lines(&call->debugger->labels)->spans.count)
        return REFUSE(call, "invalid_argument",
                      "A .info file lists source lines, and none are loaded. Give load_labels a file that has them, "
                      "or save to a .cdl path.");
    return call_output_path(call, arg_text(call->args, "path", ""), &path) ? source_save_coverage(call, path.text)
                                                                           : NULL;
}

static json_t *save_cdl(call_t *call) {
    if (text_ends_with(arg_text(call->args, "path", ""), ".info")) return save_coverage(call);
    const memory_t *memory = logged_memory(call);
    path_t path;
    if (!memory || !call_output_path(call, arg_text(call->args, "path", ""), &path)) return NULL;
    buffer_t file = {0};
    json_t *reply = NULL;
    code_log_encode(call->machine, memory, call->slot->game->file_crc32, &file);
    if (file_write(path.text, file.bytes, file.size, &call->failure)) {
        reply = reply_with_statistics(call, memory, "saved");
        put_text(reply, "path", path.text);
        put_int(reply, "sizeBytes", (int64_t)file.size);
        put_text(reply, "sha1", hash_sha1(file.bytes, file.size).hex);
    }
    buffer_free(&file);
    return reply;
}

static json_t *load_cdl(call_t *call) {
    memory_t *memory = logged_memory(call);
    path_t path;
    buffer_t file = {0};
    if (!memory || !call_input_path(call, arg_text(call->args, "path", ""), &path) ||
        !file_read(path.text, LARGEST_MEDIA_FILE, &file, &call->failure))
        return NULL;
    code_log_options_t options = {arg_bool(call->args, "merge", false), !arg_bool(call->args, "requireRomMatch", true)};
    bool loaded = code_log_decode(call->machine, memory, call->slot->game->file_crc32, (image_t){file.bytes, file.size},
                                  options, &call->failure);
    buffer_free(&file);
    if (!loaded) return NULL;
    json_t *reply = reply_with_statistics(call, memory, "loaded");
    put_text(reply, "path", path.text);
    put_bool(reply, "merged", options.merge);
    return reply;
}

#define TYPE_PARAM \
    { "type", ARG_TEXT, "Any ROM or RAM (default prgRom)", .aliases = "memoryType memType" }

static const tool_t tools[] = {
    {"get_cdl_data", TOOL_READ_ONLY, get_cdl_data,
     "See which bytes have run as code or were read as data, from the code/data log, which is always on. Flags: 1 "
     "code, 2 data, 4 jump target, 8 function.",
     PARAMS(TYPE_PARAM, {"start", ARG_ADDRESS, "An offset or a label (default 0)", .aliases = "offset"},
            {"length", ARG_INT, "Default: to the end. Raw flags come 16384 at a time, or up to 65536", .least = 1},
            {"format", ARG_TEXT, "Counts (default), runs of [start, end, flags], or raw flags",
             .choices = "summary ranges bytes_base64"},
            {"flagMask", ARG_INT, "The flags that ranges go by (default 3)", .most = 255},
            {"includeUnreached", ARG_BOOL, .description = "Also list runs with none of those flags"},
            {"maxRows", ARG_INT, "Default: what fits a reply; go on from `nextStart`", .least = 1, .most = MOST_ROWS})},
    {"get_cdl_statistics", TOOL_READ_ONLY, get_cdl_statistics,
     "Count the bytes that the code/data log knows as code and as data, and its functions and jump targets.",
     PARAMS(TYPE_PARAM)},
    {"reset_cdl", TOOL_DESTRUCTIVE, reset_cdl,
     "Clear the code/data log, to see what only the next stretch of play uses.", PARAMS(TYPE_PARAM)},
    {"save_cdl", 0, save_cdl,
     "Save the code/data log as a .cdl file in Mesen's format, with the ROM's CRC. A .info path gets lcov coverage of "
     "the source lines.",
     PARAMS({"path", ARG_TEXT, "The file", .required = true}, TYPE_PARAM, OVERWRITE_PARAM)},
    {"load_cdl", TOOL_DESTRUCTIVE, load_cdl,
     "Load a code/data log file, with or without Mesen's header. One of another ROM is refused.",
     PARAMS({"path", ARG_TEXT, "The file", .required = true}, TYPE_PARAM,
            {"merge", ARG_BOOL, .description = "Add it to the present log, and do not replace that"},
            {"requireRomMatch", ARG_BOOL, .description = "false takes the log of another ROM of the same size"})},
    {0},
};

const tool_family_t code_log_tools = {"trace", tools};
