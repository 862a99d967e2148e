/* What the readers of the symbol formats share. */
#pragma once

#include "debug/symbol_file.h"

typedef struct {
    machine_t *machine; /* NULL while a format is only being tried on the file: rows are counted, not kept */
    int processor;
    const labels_t *kept; /* the labels that the file joins */
    labels_t found;
    symbol_report_t *report;
    size_t line, recognised;
    int section; /* the format's own; 0 at the start */
    buffer_t name, comment;
} symbol_reader_t;

typedef struct {
    const char *name;
    const char *aliases;
    /* Takes a line that is trimmed and neither blank nor a comment, and may cut it up. */
    void (*read_line)(symbol_reader_t *reader, char *line);
} symbol_format_t;

/* Ends with a NULL name. Where two fit a file equally well, the earlier is taken. */
extern const symbol_format_t symbol_line_formats[];

bool symbol_read_json(symbol_reader_t *reader, const char *text, failure_t *failure);
bool symbol_read_elf(symbol_reader_t *reader, buffer_t *file, failure_t *failure);

/* Each row ends in one of these. */

void symbol_skip(symbol_reader_t *reader, const char *format, ...) PRINTF_LIKE(2, 3);
void symbol_add(symbol_reader_t *reader, label_t label);
void symbol_add_constant(symbol_reader_t *reader, const char *name, uint32_t value);
/* Both fill in the label's place, address and processor first. The memory may be an address space. */
void symbol_add_banked(symbol_reader_t *reader, label_t label, int processor, uint32_t banked);
void symbol_add_in_memory(symbol_reader_t *reader, label_t label, const memory_t *memory, uint64_t offset);
