#include "media/basic_source.h"

#include "base/text.h"
#include "base/unicode.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NUMBERING_STEP = 10 };

bool basic_line_fault(const basic_line_t *line, failure_t *failure, const char *format, ...) {
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return FAIL(failure, "invalid_program", "Line %u (row %zu of the text) %s", line->number, line->row, reason);
}

bool basic_character_fault(const basic_line_t *line, uint32_t character, failure_t *failure) {
    buffer_t shown = {0};
    if (character >= ' ') unicode_append(&shown, character);
    basic_line_fault(line, failure,
                     "has '%s' (U+%04X), which this machine lacks. Take it out, or give a code as \\{N}.",
                     buffer_text(&shown), character);
    buffer_free(&shown);
    return false;
}

static int by_number(const void *a, const void *b) {
    const basic_line_t *first = a, *second = b;
    if (first->number != second->number) return first->number < second->number ? -1 : 1;
    return first->row < second->row ? -1 : 1;
}

static bool check_numbers(basic_source_t *source, unsigned highest_number, failure_t *failure) {
    basic_line_t *lines = source->lines.items;
    qsort(lines, source->lines.count, sizeof *lines, by_number);
    for (size_t i = 0; i < source->lines.count; i++) {
        if (lines[i].number > highest_number)
            return basic_line_fault(&lines[i], failure, "is beyond the highest number, %u. Renumber it.",
                                    highest_number);
        if (i && lines[i].number == lines[i - 1].number)
            return basic_line_fault(&lines[i], failure, "has the number of row %zu. Renumber one.", lines[i - 1].row);
    }
    return true;
}

bool basic_source_split(const char *text, unsigned highest_number, basic_source_t *source, failure_t *failure) {
    *source = (basic_source_t){.storage = alloc_text(text)};
    size_t row = 0, first_unnumbered = 0, numbered = 0;
    char *rest = source->storage;
    for (char *line; (line = text_next_line(&rest));) {
        row++;
        line = text_trim(line);
        if (!*line) continue;
        unsigned long number = (source->lines.count + 1) * NUMBERING_STEP;
        if (isdigit((unsigned char)*line)) {
            number = strtoul(line, &line, 10);
            numbered++;
        } else if (!first_unnumbered) {
            first_unnumbered = row;
        }
        LIST_ADD(&source->lines, (basic_line_t){MIN(number, UINT_MAX), row, line});
    }
    if (!source->lines.count) return FAIL(failure, "invalid_program", "The program is empty. Give at least one line.");
    if (numbered && first_unnumbered)
        return FAIL(failure, "invalid_program",
                    "Row %zu of the text has no line number. Number every line or none, and leave out RUN.",
                    first_unnumbered);
    return check_numbers(source, highest_number, failure);
}

void basic_source_free(basic_source_t *source) {
    free(source->lines.items);
    free(source->storage);
}

int basic_take_escape(const char **text) {
    if (!text_starts_with(*text, "\\{")) return -1;
    size_t digits = strspn(*text + 2, "0123456789");
    uint64_t value;
    if ((*text)[2 + digits] != '}' || !text_parse_digits(*text + 2, digits, 10, &value) || value > UINT8_MAX) return -1;
    *text += digits + 3;
    return (int)value;
}

void basic_append_escape(buffer_t *text, uint8_t byte) { buffer_printf(text, "\\{%d}", byte); }
