/* Reads and writes the symbol files of assemblers, linkers and debuggers. docs/labels.md has the formats. */
#pragma once

#include "debug/labels.h"

enum { SYMBOL_SKIPS_KEPT = 50, SYMBOL_MOST_LABELS = 2000000 };

typedef struct {
    const char *format; /* one of those in docs/labels.md; NULL tells by content */
    bool replace;       /* removes all labels first, those made by hand too */
    int processor;      /* whose addresses the file gives */
    const char *folder; /* in which the file lies, to find its sources; may be NULL */
    bool lines_only;    /* takes its source lines, and leaves the labels as they are */
} symbol_options_t;

typedef struct {
    size_t line; /* from 1 */
    char reason[160];
} symbol_skip_t;

typedef struct {
    const char *format;
    size_t parsed;   /* labels taken; a row that repeats another counts once */
    size_t renamed;  /* of those: the name was not valid, or an earlier row had it */
    size_t unmapped; /* of those: the address leads nowhere, so the label is only a value */
    size_t spans;    /* runs of bytes that have a source line */
    size_t skipped;
    symbol_skip_t skips[SYMBOL_SKIPS_KEPT]; /* the first of the skipped rows */
} symbol_report_t;

/* Adds a file's labels and source lines. `options` may be NULL. A failure (invalid_labels, invalid_argument, too_large)
 * changes no label. */
bool symbol_file_read(const uint8_t *bytes, size_t size, const symbol_options_t *options, machine_t *machine,
                      labels_t *labels, symbol_report_t *report, failure_t *failure);

/* Appends a file in the format "mlb", "sym" or "json". Only JSON holds every label whole; `omitted` counts those for
 * which another format has no row. */
bool symbol_file_write(const labels_t *labels, const machine_t *machine, const char *format, buffer_t *file,
                       size_t *omitted, failure_t *failure);
