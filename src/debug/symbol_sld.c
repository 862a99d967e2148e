/* sjasmplus's Source Level Debugging data, version 1: file|line|macro file|macro line|page|value|type|data */
#include "base/text.h"
#include "debug/symbol_reader.h"

#include <string.h>
#include <strings.h>

enum { FILE_NAME, LINE, MACRO_FILE_NAME, MACRO_LINE, PAGE, VALUE, TYPE, DATA, FIELD_COUNT };

typedef struct {
    symbol_reader_t *reader;
    int64_t page_size; /* 0 for a device without paging, whose pages are only quarters of the address space */
    bool has_new_labels;
    buffer_t name;
} sld_t;

static char *next_field(char **rest, char separator) {
    char *field = *rest, *end = strchr(field, separator);
    *rest = end ? end + 1 : field + strlen(field);
    if (end) *end = '\0';
    return text_trim(field);
}

/* pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152 */
static void read_device(sld_t *sld, char *data) {
    int64_t size = 0, count = 0;
    while (*data) {
        char *value = next_field(&data, ',');
        const char *key = next_field(&value, ':');
        if (!strcasecmp(key, "pages.size")) text_parse_number(value, &size);
        if (!strcasecmp(key, "pages.count")) text_parse_number(value, &count);
    }
    sld->page_size = size > 0 && size <= 0x10000 && count > 0x10000 / size ? size : 0;
}

static place_t place_of(const sld_t *sld, int64_t page, int64_t address) {
    const machine_t *machine = sld->reader->machine;
    if (address < 0 || address > 0xFFFF) return PLACE_NONE;
    place_t mapped = bus_place(machine->processors[sld->reader->processor].bus, address);
    if (mapped == PLACE_NONE || !sld->page_size || page < 0 || page > 0xFFFF) return mapped;
    const memory_t *memory = &machine->memories[place_memory(mapped)];
    uint64_t offset = page * sld->page_size + address % sld->page_size;
    return memory->bank_size && offset < memory->size ? place_make(memory->index, offset) : mapped;
}

static void add_label(const sld_t *sld, const char *name, bool is_constant, int64_t page, int64_t value) {
    label_t label = {name, .place = is_constant ? PLACE_NONE : place_of(sld, page, value), .address = (uint32_t)value,
                     .processor = sld->reader->processor};
    if (*name) symbol_add(sld->reader, label);
}

/* module,label,local label, then traits such as +equ */
static void read_label(sld_t *sld, char *data, int64_t page, int64_t value) {
    buffer_truncate(&sld->name, 0);
    for (int i = 0; i < 3; i++) {
        const char *part = next_field(&data, ',');
        if (*part) buffer_printf(&sld->name, "%s%s", sld->name.size ? "." : "", part);
    }
    bool is_constant = false;
    while (*data) {
        const char *trait = next_field(&data, ',');
        if (text_has_word("+module +endmod +sizeof", trait)) return;
        is_constant |= text_has_word("+equ +struct_def", trait);
    }
    add_label(sld, buffer_text(&sld->name), is_constant, page, value);
}

/* The line may be followed by its columns: 12:5:9. */
static bool add_line(const sld_t *sld, const char *file_name, const char *line, source_span_t span) {
    uint64_t number;
    if (!text_parse_digits(line, strcspn(line, ":"), 10, &number) || number > UINT32_MAX) return false;
    if (!number) return true;
    int file = symbol_add_source(sld->reader, file_name);
    span.file = (uint32_t)file;
    span.line = (uint32_t)number;
    if (file >= 0) symbol_add_span(sld->reader, span);
    return file >= 0;
}

static bool read_row(sld_t *sld, char *line) {
    char *fields[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++) fields[i] = next_field(&line, '|');
    int64_t page, value;
    if (!text_parse_number(fields[PAGE], &page) || !text_parse_number(fields[VALUE], &value) || !*fields[TYPE])
        return false;
    if (!strcasecmp(fields[TYPE], "Z")) read_device(sld, fields[DATA]);
    if (!strcasecmp(fields[TYPE], "L")) read_label(sld, fields[DATA], page, value);
    if (text_has_word("F D", fields[TYPE]) && !sld->has_new_labels)
        add_label(sld, fields[DATA], !strcasecmp(fields[TYPE], "D"), page, value);
    if (strcasecmp(fields[TYPE], "T") != 0) return true;
    source_span_t span = {place_of(sld, page, value), .address = (uint32_t)value, .level = SOURCE_ASSEMBLED,
                          .open_ended = true};
    if (!add_line(sld, fields[FILE_NAME], fields[LINE], span)) return false;
    span.level = SOURCE_IN_MACRO;
    return !*fields[MACRO_LINE] ||
           add_line(sld, fields[*fields[MACRO_FILE_NAME] ? MACRO_FILE_NAME : FILE_NAME], fields[MACRO_LINE], span);
}

bool symbol_read_sld(symbol_reader_t *reader, char *text, failure_t *failure) {
    /* L rows repeat the older F and D rows, with more detail. */
    sld_t sld = {reader, .has_new_labels = text_contains(text, "|L|")};
    bool known = true;
    for (char *line; known && (line = text_next_line(&text));) {
        reader->line++;
        line = text_trim(line);
        if (!strncasecmp(line, SLD_SIGNATURE, strlen(SLD_SIGNATURE)))
            known = text_has_word("0 1", text_trim(line + strlen(SLD_SIGNATURE)));
        else if (*line && !text_starts_with(line, "||") && !read_row(&sld, line))
            symbol_skip(reader, "expected file|line|file|line|page|value|type|data");
    }
    buffer_free(&sld.name);
    return known || FAIL(failure, "invalid_labels", "The SLD file is not of version 1. Load sjasmplus's --sym file.");
}
