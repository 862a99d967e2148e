/* Takes one game out of a zip, 7z, gz or tar.gz file. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

enum {
    ARCHIVE_MOST_ENTRIES = 20000,
    ARCHIVE_WORK_FACTOR = 4, /* 7z and tar.gz unpack what precedes a member too: up to this many times `largest` */
};

typedef struct {
    const char *member;     /* a full path or a base name, in any case; NULL picks the only game */
    const char *extensions; /* of games, separated by spaces, without dots */
    size_t largest;         /* the limit on the unpacked file */
} archive_choice_t;

bool archive_is_packed(const uint8_t *bytes, size_t size);

/* Replaces `content` with the chosen file and `name` with its path in the archive, as UTF-8; a gz file may have no
 * name. A failure (invalid_archive, ambiguous_archive, member_not_found, too_large) leaves both as they were. */
bool archive_unpack(const uint8_t *bytes, size_t size, const archive_choice_t *choice, buffer_t *content,
                    buffer_t *name, failure_t *failure);

/* Shows each file of up to `largest` bytes, as far as the archive can be read. */
void archive_visit(const uint8_t *bytes, size_t size, size_t largest,
                   void (*visit)(void *context, const uint8_t *bytes, size_t size), void *context);
