/* The game's file with the machine's ROM edits in it. */
#pragma once

#include "session/game.h"

typedef struct {
    buffer_t bytes;
    size_t edit_count;        /* bytes of ROM that were edited, and are in the file */
    const memory_t *firmware; /* a ROM with edits that are not, or NULL */
    const char *checksum;     /* the kind that was mended, or NULL */
} edited_file_t;

edited_file_t edited_file_make(const game_t *game, const machine_t *machine);
