/* What the text of every BASIC has in common: numbered lines, and \{N} for a byte that is no character. */
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/failure.h"

typedef struct {
    unsigned number;
    size_t row;       /* in the source, from 1 */
    const char *text; /* after the number, with its leading spaces */
} basic_line_t;

typedef struct {
    LIST(basic_line_t) lines; /* in order of number */
    char *storage;
} basic_source_t;

/* Lines are numbered in tens if none has a number. Free the source either way. */
bool basic_source_split(const char *text, unsigned highest_number, basic_source_t *source, failure_t *failure);
void basic_source_free(basic_source_t *source);

/* Fails with `invalid_program`, naming the line. */
bool basic_line_fault(const basic_line_t *line, failure_t *failure, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same for a character that the machine lacks. */
bool basic_character_fault(const basic_line_t *line, uint32_t character, failure_t *failure);

/* The byte of a \{N} at `*text`, which it then moves past; or -1. */
int basic_take_escape(const char **text);
void basic_append_escape(buffer_t *text, uint8_t byte);
