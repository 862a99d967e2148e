/* The SAA5050 teletext character generator, English set. A character is 12 half-dots wide and 10 lines high, and each
 * line is given for both fields at once. Left out: the box and picture-on signals, which computers do not wire. */
#pragma once

#include "machine/state.h"

enum { SAA5050_WIDTH = 12, SAA5050_LINES = 10 };

/* The control codes that are not colours. */
enum {
    TELETEXT_FLASH = 0x08,
    TELETEXT_STEADY = 0x09,
    TELETEXT_NORMAL_HEIGHT = 0x0C,
    TELETEXT_DOUBLE_HEIGHT = 0x0D,
    TELETEXT_GRAPHICS = 0x10, /* plus a colour */
    TELETEXT_CONCEAL = 0x18,
    TELETEXT_CONTIGUOUS = 0x19,
    TELETEXT_SEPARATED = 0x1A,
    TELETEXT_BLACK_BACKGROUND = 0x1C,
    TELETEXT_NEW_BACKGROUND = 0x1D,
    TELETEXT_HOLD = 0x1E,
    TELETEXT_RELEASE = 0x1F,
};

/* No program can see any of this, so its fields are of the picture class. */
typedef struct {
    uint8_t line;
    bool lower_half, double_in_row;
    uint8_t foreground, background; /* red in bit 0, green in bit 1, blue in bit 2 */
    bool graphics, separated, flashing, concealed, double_height, holding;
    uint8_t held; /* the latest mosaic, or 0 */
    bool held_separated;
} saa5050_t;

typedef struct {
    uint16_t dots[2]; /* the upper field's and the lower's; bit 11 is on the left */
    uint8_t foreground, background;
} saa5050_cell_t;

extern const state_field_t saa5050_fields[];

/* The DEW pin, and the end of LOSE. */
void saa5050_begin_field(saa5050_t *chip);
void saa5050_end_line(saa5050_t *chip);

/* `field` counts fields, for flashing. */
saa5050_cell_t saa5050_character(saa5050_t *chip, uint8_t byte, unsigned field);

static inline bool saa5050_is_colour(unsigned code) { return code < 0x20 && (code & 7) && !(code & 8); }
/* Capitals stay letters among the mosaics. */
static inline bool saa5050_is_mosaic(unsigned code) { return code & 0x20; }

/* saa5050_font.c: five dots of a character from $20 to $7F, the left one in bit 4; 0 outside the cell. */
unsigned saa5050_font_row(unsigned code, int line);
