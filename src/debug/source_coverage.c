#include "debug/source_coverage.h"

#include "base/text.h"
#include "debug/source_text.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const machine_t *machine;
    const labels_t *labels;
    buffer_t *file;
    coverage_t total;
} writer_t;

static uint8_t logged_use(const machine_t *machine, place_t place, uint32_t length) {
    const uint8_t *log = machine->memories[place_memory(place)].log;
    uint8_t use = 0;
    for (uint32_t i = 0; log && i < MAX(length, 1); i++) use |= log[place_offset(place) + i];
    return use;
}

/* WLA-DX maps data like code, and ca65 does so for a few reserved bytes. Only the source tells them apart. */
static bool is_data_directive(const char *line) {
    for (int words = 0; line && words < 2; words++) { /* the first may be a label */
        char word[16];
        size_t length = strcspn(line, " \t:;");
        snprintf(word, sizeof word, "%.*s", (int)MIN(length, sizeof word - 1), line);
        if (text_has_word(".db .dw .dl .dd .ds .dsb .dsw .dsl .dbm .dwm .byt .byte .word .long .addr .faraddr .asc "
                          ".ascstr .data .row .hex .dstruct .dbsin .dbcos .dwsin .dwcos .incbin .res .align .tag",
                          word))
            return true;
        line += length + strspn(line + length, " \t:");
    }
    return false;
}

/* A label that is neither local nor inside a routine of known size, if this span is the one shown for it. */
static const label_t *function_at(const labels_t *labels, const source_span_t *span) {
    const label_t *label = labels_at(labels, span->place);
    if (!label || strchr(label->name, '@') || source_lines_at(labels_lines(labels), span->place) != span) return NULL;
    const label_t *before = place_offset(span->place) ? labels_near(labels, span->place - 1) : NULL;
    return before && before->place + before->length > span->place ? NULL : label;
}

static void write_file(writer_t *writer, const source_span_t *const *spans, size_t count) {
    const source_file_t *source = &labels_lines(writer->labels)->files.items[spans[0]->file];
    source_text_t text = source_text_read(source);
    buffer_t functions = {0}, calls = {0}, lines = {0};
    coverage_t found = {0};
    bool has_code = false, ran = false;
    for (size_t i = 0; i < count; i++) {
        const source_span_t *span = spans[i];
        bool span_ran = logged_use(writer->machine, span->place, span->length) & LOGGED_CODE;
        bool is_code = span_ran || (!span->is_data && !is_data_directive(source_text_line(&text, span->line)));
        const label_t *function = is_code ? function_at(writer->labels, span) : NULL;
        if (function) {
            buffer_printf(&functions, "FN:%u,%s\n", span->line, function->name);
            buffer_printf(&calls, "FNDA:%d,%s\n", span_ran, function->name);
            found.functions++, found.functions_run += span_ran;
        }
        has_code |= is_code, ran |= span_ran;
        if (i + 1 < count && spans[i + 1]->line == span->line) continue;
        if (has_code) buffer_printf(&lines, "DA:%u,%d\n", span->line, ran);
        found.lines += has_code, found.lines_run += ran;
        has_code = ran = false;
    }
    if (found.lines) {
        path_t path;
        source_file_locate(source, &path);
        buffer_printf(writer->file, "TN:\nSF:%s\n%s%sFNF:%zu\nFNH:%zu\n%sLF:%zu\nLH:%zu\nend_of_record\n", path.text,
                      buffer_text(&functions), buffer_text(&calls), found.functions, found.functions_run,
                      buffer_text(&lines), found.lines, found.lines_run);
        coverage_t *total = &writer->total;
        total->files++;
        total->lines += found.lines, total->lines_run += found.lines_run;
        total->functions += found.functions, total->functions_run += found.functions_run;
    }
    buffer_free(&functions);
    buffer_free(&calls);
    buffer_free(&lines);
    source_text_free(&text);
}

static int by_line(const void *left, const void *right) {
    const source_span_t *a = *(const source_span_t *const *)left, *b = *(const source_span_t *const *)right;
    if (a->file != b->file) return a->file < b->file ? -1 : 1;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return (a > b) - (a < b);
}

coverage_t source_coverage_write(const machine_t *machine, const labels_t *labels, buffer_t *file) {
    const source_lines_t *lines = labels_lines(labels);
    size_t count = lines->spans.count;
    const source_span_t **spans = (const source_span_t **)alloc_zeroed(count * sizeof(source_span_t *));
    for (size_t i = 0; i < count; i++) spans[i] = &lines->spans.items[i];
    qsort((void *)spans, count, sizeof(source_span_t *), by_line);
    writer_t writer = {machine, labels, .file = file};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spans[end]->file == spans[first]->file) end++;
        write_file(&writer, spans + first, end - first);
    }
    free((void *)spans);
    return writer.total;
}
