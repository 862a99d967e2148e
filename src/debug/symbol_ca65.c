/* The debug file of `ld65 --dbgfile`, version 2: rows of `kind key=value,key=value` that refer to each other by id. */
#include "base/text.h"
#include "debug/banked_address.h"
#include "debug/symbol_reader.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_INSTRUCTION = 4, SMALLEST_BANK = 0x1000, LARGEST_FILE_HEADER = 16 + 512, MOST_FIELDS = 16 };
enum { LINE_IN_ASSEMBLY, LINE_IN_C };
typedef enum { FILES, SEGMENTS, SPANS, LINES, SCOPES, SYMBOLS, KIND_COUNT } kind_t;
static const char *const kind_names[KIND_COUNT] = {"file", "seg", "span", "line", "scope", "sym"};

/* The fields of all kinds. A number that is not given is -1, and such a text is empty. */
typedef struct {
    int64_t id, file, segment, scope, parent, line, start, size, value, bank, file_offset;
    const char *name, *type, *spans, *output;
    size_t line_in_file;
    bool has_code; /* of a span */
} row_t;

typedef struct {
    symbol_reader_t *reader;
    const bus_t *bus;
    LIST(row_t) rows[KIND_COUNT];
    int64_t promised[KIND_COUNT];
    bool trusts_offsets;
} debug_file_t;

typedef struct {
    const char *keys[MOST_FIELDS], *values[MOST_FIELDS];
    size_t count;
    bool damaged;
} fields_t;

static fields_t split_fields(char *text) {
    fields_t fields = {0};
    while (*text && fields.count < MOST_FIELDS) {
        char *value = strchr(text, '=');
        if (!value) return (fields_t){.damaged = true};
        *value++ = '\0';
        value += strspn(value, " \t");
        bool quoted = *value == '"';
        value += quoted;
        char *end = value + strcspn(value, quoted ? "\"" : ",");
        if (quoted && !*end) return (fields_t){.damaged = true};
        char *next = end + strspn(end, "\", \t");
        *end = '\0';
        fields.keys[fields.count] = text_trim(text);
        fields.values[fields.count++] = text_trim(value);
        text = next;
    }
    return fields;
}

static const char *text_field(const fields_t *fields, const char *key) {
    for (size_t i = 0; i < fields->count; i++)
        if (!strcasecmp(fields->keys[i], key)) return fields->values[i];
    return "";
}

static int64_t number_field(fields_t *fields, const char *key) {
    const char *text = text_field(fields, key);
    int64_t number = -1;
    if (!*text) return -1;
    /* A negative constant is written sign-extended. */
    if (strlen(text) == strlen("0xFFFFFFFF00000000") && !strncasecmp(text, "0xFFFFFFFF", 10) &&
        text_parse_digits(text + 10, 8, 16, (uint64_t *)&number))
        return number;
    fields->damaged |= !text_parse_number(text, &number) || number < 0;
    return number & UINT32_MAX;
}

static row_t make_row(fields_t *fields, kind_t kind, size_t line_in_file) {
    row_t row = {.id = number_field(fields, "id"),
                 .file = number_field(fields, "file"),
                 .segment = number_field(fields, "seg"),
                 .scope = number_field(fields, "scope"),
                 .parent = number_field(fields, "parent"),
                 .line = number_field(fields, "line"),
                 .start = number_field(fields, "start"),
                 .size = number_field(fields, "size"),
                 .value = number_field(fields, "val"),
                 .bank = number_field(fields, "bank"),
                 .file_offset = number_field(fields, "ooffs"),
                 .name = text_field(fields, "name"),
                 .type = text_field(fields, "type"),
                 .spans = text_field(fields, "span"),
                 .output = text_field(fields, "oname"),
                 .line_in_file = line_in_file};
    fields->damaged |= row.id < 0 || ((kind == SEGMENTS || kind == SPANS) && (row.start < 0 || row.size < 0));
    return row;
}

static bool read_row(debug_file_t *debug, char *line, failure_t *failure) {
    char *rest = line + strcspn(line, " \t");
    if (*rest) *rest++ = '\0';
    fields_t fields = split_fields(rest);
    if (!strcasecmp(line, "version") && number_field(&fields, "major") != 2)
        return FAIL(failure, "invalid_labels", "The debug file is not of version 2. Link with ld65 2.14 or later.");
    for (kind_t kind = 0; kind < KIND_COUNT; kind++) {
        if (!strcasecmp(line, "info")) debug->promised[kind] = number_field(&fields, kind_names[kind]);
        if (!strcasecmp(line, kind_names[kind]))
            LIST_ADD(&debug->rows[kind], make_row(&fields, kind, debug->reader->line));
    }
    return !fields.damaged ||
           FAIL(failure, "invalid_labels", "Line %zu of the debug file is damaged. Link again with --dbgfile.",
                debug->reader->line);
}

static int by_id(const void *left, const void *right) {
    const row_t *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static bool read_rows(debug_file_t *debug, char *text, failure_t *failure) {
    for (char *line; (line = text_next_line(&text));) {
        debug->reader->line++;
        if (!read_row(debug, text_trim(line), failure)) return false;
    }
    for (kind_t kind = 0; kind < KIND_COUNT; kind++) {
        size_t count = debug->rows[kind].count;
        /* The count of files includes those of library modules that were not linked. */
        if (kind != FILES && (int64_t)count < debug->promised[kind])
            return FAIL(failure, "invalid_labels",
                        "The debug file is cut off: it has %zu of its %lld `%s` rows. Link again with --dbgfile.",
                        count, (long long)debug->promised[kind], kind_names[kind]);
        if (count) qsort(debug->rows[kind].items, count, sizeof(row_t), by_id);
    }
    return true;
}

static row_t *find_row(const debug_file_t *debug, kind_t kind, int64_t id) {
    if (!debug->rows[kind].count) return NULL;
    return bsearch(&(row_t){.id = id}, debug->rows[kind].items, debug->rows[kind].count, sizeof(row_t), by_id);
}

/* The ROM with banks in whose window a segment runs, or NULL. */
static const memory_t *banked_rom(const debug_file_t *debug, const row_t *segment) {
    if (debug->bus->address_mask > 0xFFFF || segment->file_offset < 0 || !segment->size) return NULL;
    place_t place = bus_place(debug->bus, segment->start & 0xFFFF);
    const memory_t *memory = place == PLACE_NONE ? NULL : &debug->bus->machine->memories[place_memory(place)];
    return memory && memory->role == MEMORY_PRG_ROM && memory->bank_size ? memory : NULL;
}

/* Offsets in the output tell the bank only if the linker wrote all the banks to one file. */
static bool offsets_name_banks(const debug_file_t *debug) {
    const char *output = NULL;
    bool several_banks = false;
    for (size_t i = 0; i < debug->rows[SEGMENTS].count; i++) {
        const row_t *segment = &debug->rows[SEGMENTS].items[i];
        const memory_t *rom = banked_rom(debug, segment);
        if (!rom) continue;
        if (output && strcmp(output, segment->output) != 0) return false;
        output = segment->output;
        several_banks |= segment->file_offset + segment->size > rom->bank_size;
    }
    return several_banks;
}

static place_t place_in_segment(const debug_file_t *debug, const row_t *segment, int64_t value, uint32_t *address) {
    const memory_t *rom = debug->trusts_offsets ? banked_rom(debug, segment) : NULL;
    /* Banks are aligned both in the ROM and on the bus, so what remains is the file's header. */
    int64_t header = (segment->file_offset - segment->start) & (SMALLEST_BANK - 1);
    int64_t offset = segment->file_offset - header + value - segment->start;
    if (rom && header <= LARGEST_FILE_HEADER && value >= segment->start && value <= segment->start + segment->size) {
        *address = value & 0xFFFF;
        return offset >= 0 && (uint64_t)offset < rom->size ? place_make(rom->index, offset) : PLACE_NONE;
    }
    if (segment->bank > 0 && value <= 0xFFFF) value |= segment->bank << 16;
    return banked_address_place(debug->bus, (uint32_t)value, address);
}

/* Of those that start together, data comes first, and then the outer before the inner. */
static int by_position(const void *left, const void *right) {
    const row_t *a = left, *b = right;
    if (a->segment != b->segment) return a->segment < b->segment ? -1 : 1;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (!*a->type != !*b->type) return *a->type ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

/* Data directives give their span a type. A short span without one is an instruction, and a longer one has code if it
 * holds an instruction. */
static void find_code(row_t *spans, size_t count) {
    if (!count) return;
    qsort(spans, count, sizeof *spans, by_position);
    int64_t data_end = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && spans[i].segment != spans[i - 1].segment) data_end = 0;
        if (*spans[i].type) data_end = MAX(data_end, spans[i].start + spans[i].size);
        spans[i].has_code = spans[i].start >= data_end && spans[i].size <= LONGEST_INSTRUCTION;
    }
    const row_t *next = NULL;
    for (size_t i = count; i-- > 0;) {
        if (spans[i].has_code) next = &spans[i];
        spans[i].has_code = next && next->segment == spans[i].segment && next->start < spans[i].start + spans[i].size;
    }
    qsort(spans, count, sizeof *spans, by_id);
}

static bool add_span(const debug_file_t *debug, source_span_t span, int64_t id) {
    const row_t *row = find_row(debug, SPANS, id), *segment = row ? find_row(debug, SEGMENTS, row->segment) : NULL;
    if (!segment) return false;
    span.place = place_in_segment(debug, segment, segment->start + row->start, &span.address);
    span.length = (uint32_t)row->size;
    span.is_data = !row->has_code;
    /* Variables are not stored, and file headers and tiles are linked at addresses that mean nothing. */
    bool in_rom = span.place != PLACE_NONE && debug->bus->machine->memories[place_memory(span.place)].read_only;
    if (*segment->output && row->size && (row->has_code || in_rom)) symbol_add_span(debug->reader, span);
    return true;
}

static void add_line(const debug_file_t *debug, const row_t *line) {
    const row_t *file = find_row(debug, FILES, line->file);
    int64_t type = LINE_IN_ASSEMBLY;
    bool valid = file && file->value >= 0 && line->line >= 0 && (!*line->type || text_parse_number(line->type, &type));
    for (const char *at = line->spans; valid && *at;) {
        size_t length = strcspn(at, "+");
        uint64_t id;
        source_span_t span = {.file = (uint32_t)file->value,
                              .line = (uint32_t)line->line,
                              .level = type == LINE_IN_C          ? SOURCE_COMPILED
                                       : type == LINE_IN_ASSEMBLY ? SOURCE_ASSEMBLED
                                                                  : SOURCE_IN_MACRO};
        valid = text_parse_digits(at, length, 10, &id) && add_span(debug, span, (int64_t)id);
        at += length + (at[length] == '+');
    }
    if (!valid) symbol_skip(debug->reader, "it names a file, span or segment that is not listed");
}

/* 0 at the top of a module, 1 in a scope, and 2 for a cheap local such as `@loop`. */
static int depth_of(const debug_file_t *debug, const row_t *symbol) {
    const row_t *scope = find_row(debug, SCOPES, symbol->scope);
    return symbol->parent >= 0 ? 2 : scope && scope->parent >= 0;
}

/* cc65 calls its branch targets L0001 and so on; ca65 renames each `.local` of a macro. */
static bool is_generated(const char *name, int depth) {
    uint64_t number;
    return text_starts_with(name, "LOCAL-MACRO_SYMBOL") ||
           (depth && *name == 'L' && strlen(name) == 5 && text_parse_digits(name + 1, 4, 16, &number));
}

static void add_symbol(const debug_file_t *debug, const row_t *symbol) {
    symbol_reader_t *reader = debug->reader;
    const row_t *segment = find_row(debug, SEGMENTS, symbol->segment);
    label_t label = {symbol->name, .length = MIN(MAX(symbol->size, 1), 1 << PLACE_OFFSET_BITS),
                     .processor = reader->processor};
    label.place = segment ? place_in_segment(debug, segment, symbol->value, &label.address) : PLACE_NONE;
    if (!segment && strcasecmp(symbol->type, "lab") != 0) {
        /* A label file may know it as an address. */
        const label_t *known = labels_find(reader->kept, label.name);
        if (!known || known->place == PLACE_NONE || known->address != symbol->value)
            symbol_add_constant(reader, label.name, (uint32_t)symbol->value);
    } else if (label.place != PLACE_NONE && debug->bus->address_mask <= 0xFFFF) {
        symbol_add(reader, label);
    } else {
        symbol_add_banked(reader, label, reader->processor, label.place == PLACE_NONE ? symbol->value : label.address);
    }
}

static void add_everything(debug_file_t *debug) {
    debug->trusts_offsets = offsets_name_banks(debug);
    find_code(debug->rows[SPANS].items, debug->rows[SPANS].count);
    for (size_t i = 0; i < debug->rows[FILES].count; i++)
        debug->rows[FILES].items[i].value = symbol_add_source(debug->reader, debug->rows[FILES].items[i].name);
    for (size_t i = 0; i < debug->rows[LINES].count; i++) {
        debug->reader->line = debug->rows[LINES].items[i].line_in_file;
        add_line(debug, &debug->rows[LINES].items[i]);
    }
    /* The outermost first: of two that share a name, the later one is renamed. */
    for (int depth = 0; depth <= 2; depth++) {
        for (size_t i = 0; i < debug->rows[SYMBOLS].count; i++) {
            const row_t *symbol = &debug->rows[SYMBOLS].items[i];
            debug->reader->line = symbol->line_in_file;
            if (symbol->value >= 0 && *symbol->name && depth_of(debug, symbol) == depth &&
                !is_generated(symbol->name, depth))
                add_symbol(debug, symbol);
        }
    }
}

bool symbol_read_ca65(symbol_reader_t *reader, char *text, failure_t *failure) {
    debug_file_t debug = {reader, .bus = reader->machine->processors[reader->processor].bus};
    bool done = read_rows(&debug, text, failure);
    if (done && !debug.rows[SPANS].count && !debug.rows[SYMBOLS].count)
        done = FAIL(failure, "invalid_labels", "The debug file has no lines or symbols. Assemble with ca65 -g.");
    if (done) add_everything(&debug);
    for (kind_t kind = 0; kind < KIND_COUNT; kind++) free(debug.rows[kind].items);
    return done;
}
