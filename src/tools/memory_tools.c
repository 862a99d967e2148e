/* Reading, writing and dumping memory. */
#include "debug/memory_range.h"
#include "tools/byte_arguments.h"

#include <string.h>

enum {
    LONGEST_READ = 65536,
    LONGEST_HEX_DUMP = 4096,
    LONGEST_WRITE = 16 << 20,
    LONGEST_DUMP = 256 << 20,
    MOST_ECHOED = 256
};

static bool locate(call_t *call, const char *key, location_t *location) {
    memory_t *memory = call_memory(call, call->args, "type", NULL);
    return memory && call_location(call, call->args, key, memory, location);
}

static json_t *describe_location(call_t *call, const location_t *location) {
    json_t *reply = json_pack("{ss}", "memoryType", location->memory->name);
    put_address(reply, "address", location->address);
    put_place(reply, "", call->debugger, location->place);
    return reply;
}

static buffer_t peek_bytes(call_t *call, const location_t *location, size_t length) {
    return memory_range_peek(call->machine, (memory_range_t){location->memory, location->address, length});
}

static buffer_t read_bytes(call_t *call, const location_t *location, size_t length) {
    if (!arg_bool(call->args, "sideEffects", false)) return peek_bytes(call, location, length);
    buffer_t bytes = {0};
    slot_act(call->slot,
             (action_t){ACTION_BUS_READ, location->memory->index, .address = location->address, .value = length},
             buffer_extend(&bytes, length));
    return bytes;
}

static void write_hex_dump(buffer_t *out, const location_t *location, const buffer_t *bytes) {
    buffer_printf(out, "Memory dump (%s, %zu bytes @ 0x%X):", location->memory->name, bytes->size, location->address);
    for (size_t row = 0; row < bytes->size; row += 16) {
        char hex[16 * 3 + 1], letters[16 + 1] = "";
        memset(hex, ' ', sizeof hex);
        for (size_t i = 0; i < 16 && row + i < bytes->size; i++) {
            uint8_t byte = bytes->bytes[row + i];
            hex[3 * i] = "0123456789ABCDEF"[byte >> 4];
            hex[3 * i + 1] = "0123456789ABCDEF"[byte & 15];
            letters[i] = (char)(byte >= 0x20 && byte < 0x7F ? byte : '.');
        }
        buffer_printf(out, "\n%04zX: %.48s%s", location->address + row, hex, letters);
    }
}

static void put_contents(call_t *call, json_t *reply, const buffer_t *bytes, const text_table_t *table) {
    if (table) {
        buffer_t text = {0};
        text_table_decode(table, bytes->bytes, bytes->size, false, &text);
        put_text(reply, "text", buffer_text(&text));
        buffer_free(&text);
    }
    if (arg_is(call->args, "format", "base64")) put_json(reply, "data", reply_base64(bytes->bytes, bytes->size));
    bool words = arg_is(call->args, "format", "words_le");
    if (!words && !arg_is(call->args, "format", "bytes")) return;
    json_t *list = put_json(reply, words ? "words" : "bytes", json_array());
    for (size_t i = 0; i + words < bytes->size; i += 1 + words)
        json_array_append_new(list, json_integer(bytes->bytes[i] | (words ? bytes->bytes[i + 1] << 8 : 0)));
}

static json_t *read_memory(call_t *call) {
    location_t location;
    text_table_t *table;
    if (!locate(call, "address", &location) || !bytes_table(call, &table)) return NULL;
    bool dump = !arg_given(call->args, "format") || arg_is(call->args, "format", "hex");
    uint64_t wanted = arg_int(call->args, "length", 0), available = location.memory->size - location.address;
    size_t length = MIN(MIN(wanted, available), dump ? LONGEST_HEX_DUMP : LONGEST_READ);
    buffer_t bytes = read_bytes(call, &location, length);
    json_t *reply = describe_location(call, &location);
    put_int(reply, "length", (int64_t)length);
    put_bool(reply, "truncated", length < wanted);
    if (length < MIN(wanted, available)) put_int(reply, "nextAddress", (int64_t)(location.address + length));
    put_contents(call, reply, &bytes, table);
    if (dump && !table) {
        write_hex_dump(&call->text, &location, &bytes);
        if (length < wanted && length == available)
            buffer_add_text(&call->text, "\ntruncated: the memory ends here.");
        else if (length < wanted)
            buffer_printf(&call->text, "\ntruncated: go on at 0x%zX, or use another format or dump_memory.",
                          location.address + length);
    }
    if (table) text_table_free(table);
    buffer_free(&bytes);
    return reply;
}

static bool bytes_from_file(call_t *call, buffer_t *bytes) {
    path_t path;
    if (!call_input_path(call, arg_text(call->args, "path", ""), &path) ||
        !file_read(path.text, LARGEST_MEDIA_FILE, bytes, &call->failure))
        return false;
    size_t offset = arg_int(call->args, "offset", 0),
           length = arg_int(call->args, "length", (int64_t)(bytes->size - MIN(offset, bytes->size)));
    if (offset + length > bytes->size)
        return FAIL(&call->failure, "out_of_range", "%s has only %zu bytes. Lower `offset` or `length`.", path.text,
                    bytes->size);
    memmove(bytes->bytes, bytes->bytes + offset, length);
    buffer_truncate(bytes, length);
    return true;
}

static bool bytes_to_write(call_t *call, buffer_t *bytes) {
    if (!arg_one_of(call->args, "data hex text path", true, &call->failure)) return false;
    if (arg_given(call->args, "offset") && !arg_given(call->args, "path"))
        return FAIL(&call->failure, "invalid_argument",
                    "`offset` is into the file at `path`. Add it to `address` instead.");
    if (arg_given(call->args, "hex"))
        return bytes_from_hex(arg_text(call->args, "hex", ""), bytes, NULL, &call->failure);
    if (arg_given(call->args, "text")) return bytes_from_text(call, bytes);
    if (arg_given(call->args, "path")) return bytes_from_file(call, bytes);
    const json_t *data = json_object_get(call->args, "data");
    for (size_t i = 0; i < json_array_size(data); i++)
        buffer_add_le(bytes, json_integer_value(json_array_get(data, i)), 1);
    return true;
}

static int64_t number_of(const call_t *call, const buffer_t *bytes) {
    return memory_number(call->machine, bytes->bytes, (int)bytes->size, false);
}

static void put_value(const call_t *call, json_t *reply, const buffer_t *bytes) {
    put_int(reply, "value", number_of(call, bytes));
    put_format(reply, "hex", "0x%0*X", (int)bytes->size * 2, (unsigned)number_of(call, bytes));
}

static json_t *write_bytes(call_t *call, const buffer_t *bytes) {
    location_t location;
    if (!bytes->size) return REFUSE(call, "invalid_argument", "There are no bytes to write. Give at least one.");
    if (arg_int(call->args, "length", (int64_t)bytes->size) != (int64_t)bytes->size)
        return REFUSE(call, "invalid_argument", "`length` differs from the %zu bytes given. Leave it out.",
                      bytes->size);
    if (bytes->size > LONGEST_WRITE)
        return REFUSE(call, "too_large", "One call writes at most %d bytes. Write it in parts.", LONGEST_WRITE);
    if (!locate(call, "address", &location) || !location_check_length(&location, bytes->size, &call->failure))
        return NULL;
    size_t rom_edits = call->machine->rom_edits.count;
    action_kind_t kind = arg_bool(call->args, "sideEffects", false) ? ACTION_BUS_WRITE : ACTION_POKE;
    slot_act(call->slot,
             (action_t){kind, location.memory->index, .address = location.address, .data = bytes->bytes,
                        .size = bytes->size},
             NULL);
    buffer_t now = peek_bytes(call, &location, bytes->size);
    json_t *reply = describe_location(call, &location);
    put_int(reply, "written", (int64_t)bytes->size);
    put_bool(reply, "verified", !memcmp(now.bytes, bytes->bytes, bytes->size));
    json_t *echo = bytes->size <= MOST_ECHOED ? put_json(reply, "bytes", json_array()) : NULL;
    for (size_t i = 0; echo && i < bytes->size; i++) json_array_append_new(echo, json_integer(bytes->bytes[i]));
    if (bytes->size <= 4) {
        put_value(call, reply, bytes);
        put_int(reply, "readBack", number_of(call, &now));
    }
    if (call->machine->rom_edits.count != rom_edits) put_bool(reply, "romPatched", true);
    if (location.place == PLACE_NONE && kind == ACTION_POKE) reply_warn(reply, "Nothing is mapped at this address.");
    buffer_free(&now);
    return reply;
}

static json_t *write_memory(call_t *call) {
    buffer_t bytes = {0};
    json_t *reply = bytes_to_write(call, &bytes) ? write_bytes(call, &bytes) : NULL;
    buffer_free(&bytes);
    return reply;
}

static json_t *read_word(call_t *call) {
    location_t location;
    if (!locate(call, "address", &location) || !location_check_length(&location, 2, &call->failure)) return NULL;
    buffer_t bytes = read_bytes(call, &location, 2);
    json_t *reply = describe_location(call, &location);
    put_value(call, reply, &bytes);
    buffer_free(&bytes);
    return reply;
}

static json_t *write_word(call_t *call) {
    uint16_t value = arg_int(call->args, "value", 0);
    if (call->machine->system->big_endian) value = __builtin_bswap16(value);
    return write_bytes(call, &(buffer_t){(uint8_t *)&value, .size = 2});
}

static json_t *list_memory_types(call_t *call) {
    json_t *types = json_array();
    for (unsigned i = 0; i < call->machine->memory_count; i++) {
        const memory_t *memory = &call->machine->memories[i];
        json_t *aliases = reply_words(memory->aliases);
        const char *short_name = location_short_name(call->machine, memory);
        if (short_name) json_array_insert_new(aliases, 0, json_string(short_name));
        const char *kind = memory->bus ? "bus" : memory->registers ? "registers" : memory->read_only ? "rom" : "ram";
        json_array_append_new(types,
                              json_pack("{ss sI sI ss so ss}", "name", memory->name, "size", (json_int_t)memory->size,
                                        "sizeBytes", (json_int_t)memory->size, "kind", kind, "aliases", aliases,
                                        "cpuType", call->machine->processors[memory->processor].name));
    }
    return json_pack("{so}", "memoryTypes", types);
}

static json_t *dump_memory(call_t *call) {
    location_t location;
    path_t path;
    if (!locate(call, "start", &location) || !call_output_path(call, arg_text(call->args, "path", ""), &path))
        return NULL;
    uint64_t length = arg_int(call->args, "length", (int64_t)(location.memory->size - location.address));
    if (!location_check_length(&location, length, &call->failure)) return NULL;
    if (length > LONGEST_DUMP)
        return REFUSE(call, "too_large", "A dump holds at most %d bytes. Give a `length`.", LONGEST_DUMP);
    buffer_t bytes = peek_bytes(call, &location, length);
    json_t *reply = NULL;
    if (file_write(path.text, bytes.bytes, bytes.size, &call->failure))
        reply = json_pack("{ss sI sI sI sI so ss}", "memoryType", location.memory->name, "start",
                          (json_int_t)location.address, "length", (json_int_t)length, "size", (json_int_t)length,
                          "sizeBytes", (json_int_t)length, "path", reply_string(path.text), "sha1",
                          hash_sha1(bytes.bytes, bytes.size).hex);
    buffer_free(&bytes);
    return reply;
}

#define ADDRESS_PARAM \
    { "address", ARG_ADDRESS, "Such as $7E0010, 80:8000 or a label", .required = true }
#define TYPE_PARAM                                                                               \
    {                                                                                            \
        "type", ARG_TEXT, "cpu (default), workRam, prgRom, saveRam, vram, palette, oam, io ...", \
            .aliases = "memType memoryType"                                                      \
    }
#define SIDE_EFFECTS_PARAM \
    { "sideEffects", ARG_BOOL, .description = "A real bus access, as for a port or a mapper" }

static const tool_t tools[] = {
    {"read_memory", TOOL_CORE | TOOL_READ_ONLY, read_memory,
     "Read memory, without side effects unless asked. The hex dump holds up to 4096 bytes, the other formats 65536.",
     PARAMS(ADDRESS_PARAM, {"length", ARG_INT, "Bytes", .required = true, .least = 1}, TYPE_PARAM,
            {"format", ARG_TEXT, "Default hex", .choices = "hex bytes words_le base64"}, TABLE_PARAM,
            SIDE_EFFECTS_PARAM, CPU_TYPE_PARAM)},
    {"write_memory", TOOL_CORE, write_memory,
     "Write bytes, given as data, hex, text or a host file. A write to ROM patches it in memory, not on disk.",
     PARAMS(ADDRESS_PARAM, {"data", ARG_LIST, "Bytes", .item = ITEM(ARG_INT, .most = 255)},
            {"hex", ARG_TEXT, .description = "Such as \"A9 05\""},
            {"text", ARG_TEXT, .description = "ASCII, or through `table`"},
            {"path", ARG_TEXT, .description = "A file to copy in"},
            {"offset", ARG_INT, .description = "Into that file"},
            {"length", ARG_INT, .description = "Of the part of that file"}, TYPE_PARAM, TABLE_PARAM, SIDE_EFFECTS_PARAM,
            CPU_TYPE_PARAM)},
    {"read_word", TOOL_READ_ONLY, read_word, "Read a 16-bit word, in the machine's byte order.",
     PARAMS(ADDRESS_PARAM, TYPE_PARAM, SIDE_EFFECTS_PARAM, CPU_TYPE_PARAM)},
    {"write_word", 0, write_word, "Write a 16-bit word, in the machine's byte order.",
     PARAMS(ADDRESS_PARAM, {"value", ARG_INT, "0 to 65535", .required = true, .most = 65535}, TYPE_PARAM,
            SIDE_EFFECTS_PARAM, CPU_TYPE_PARAM)},
    {"list_memory_types", TOOL_READ_ONLY, list_memory_types,
     "List the machine's memory types with their sizes and short names.", NULL},
    {"dump_memory", 0, dump_memory, "Write any amount of memory to a file, and get its size and SHA-1.",
     PARAMS({"type", ARG_TEXT, "A memory type", .required = true, .aliases = "memType memoryType"},
            {"path", ARG_TEXT, "The file", .required = true}, {"start", ARG_ADDRESS, "Default 0", .aliases = "address"},
            {"length", ARG_INT, "Default: to the end", .least = 1}, OVERWRITE_PARAM)},
    {0},
};

const tool_family_t memory_tools = {"memory", tools};
