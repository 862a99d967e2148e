/* Which bytes each line of a program's source became. docs/source-lines.md has the rules. */
#pragma once

#include "debug/labels.h"

enum { SOURCE_MOST_SPANS = 4000000, SOURCE_MOST_FILES = 20000, SOURCE_LONGEST_PATH = 1024 };

/* Where several lines made one byte, the lowest is shown. */
typedef enum { SOURCE_COMPILED, SOURCE_ASSEMBLED, SOURCE_IN_MACRO } source_level_t;

typedef struct {
    place_t place;
    uint32_t length;  /* 0 for a line that shares its code with the next */
    uint32_t address; /* on the bus */
    uint32_t file, line;
    source_level_t level;
    bool is_data;
    bool open_ended; /* the format gives no length, so it reaches to the next span if that is near */
    uint32_t reach;  /* filled in: the farthest end of this span and those before it */
} source_span_t;

typedef struct {
    char *path;       /* as the symbol file has it, with `/` */
    char *folder;     /* of the symbol file; may be empty */
    const char *name; /* the shortest tail of `path` that means no other file */
} source_file_t;

/* A zeroed table is empty. */
typedef struct {
    LIST(source_file_t) files;
    LIST(source_span_t) spans; /* by place, in a table that source_lines_merge has filled */
} source_lines_t;

/* A label store carries the lines that came with its labels, and copies and clears them with those. */
const source_lines_t *labels_lines(const labels_t *labels);
void labels_add_lines(labels_t *labels, const source_lines_t *lines);

/* Returns the file's index, which is the old one if the path is known; -1 for an unusable path, or one too many. */
int source_lines_add_file(source_lines_t *lines, const char *path, const char *folder);
/* Adds the files that have spans, each in place of an older one of that path, and puts the result in order. */
void source_lines_merge(source_lines_t *to, const source_lines_t *from);
void source_lines_clear(source_lines_t *lines);

/* The line that made a byte, or NULL. */
const source_span_t *source_lines_at(const source_lines_t *lines, place_t place);
/* The first code of a line, or of the next line that has some. Fails with `invalid_address`. */
const source_span_t *source_lines_find(const source_lines_t *lines, const char *file, uint32_t line,
                                       failure_t *failure);
