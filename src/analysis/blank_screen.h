/* Whether the picture is one colour, and why. */
#pragma once

#include "machine/machine.h"

enum { BLANK_MOST_REASONS = 4 };

typedef struct {
    bool found;
    uint32_t colour;
    char reasons[BLANK_MOST_REASONS][96];
    int reason_count;
} blank_screen_t;

/* The machine has been caught up, and has drawn its last frame. */
void blank_screen_examine(machine_t *machine, blank_screen_t *blank);
