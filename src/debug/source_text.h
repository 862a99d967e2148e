/* The source files themselves, on the host. */
#pragma once

#include "base/path.h"
#include "debug/source_lines.h"

/* False, and the path at which it was expected, if it is not found where clients may read. */
bool source_file_locate(const source_file_t *file, path_t *path);

typedef struct {
    buffer_t content;
    LIST(char *) lines;
} source_text_t;

/* It has no lines if the file cannot be read. */
source_text_t source_text_read(const source_file_t *file);
/* Without its indentation; NULL if there is no such line. */
const char *source_text_line(const source_text_t *text, uint32_t line);
void source_text_free(source_text_t *text);
