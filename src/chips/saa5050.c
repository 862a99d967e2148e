/* From the Mullard SAA5050 data sheet and the 1976 Broadcast Teletext Specification. */
#include "chips/saa5050.h"

enum { WHITE = 7, FLASH_FIELDS = 64, FLASH_DARK_FIELDS = 16 };

const state_field_t saa5050_fields[] = {
    STATE_DRAWN(saa5050_t, line, SAA5050_LINES - 1),
    STATE_DRAWN(saa5050_t, lower_half, 1),
    STATE_DRAWN(saa5050_t, double_in_row, 1),
    STATE_DRAWN(saa5050_t, foreground, WHITE),
    STATE_DRAWN(saa5050_t, background, WHITE),
    STATE_DRAWN(saa5050_t, graphics, 1),
    STATE_DRAWN(saa5050_t, separated, 1),
    STATE_DRAWN(saa5050_t, flashing, 1),
    STATE_DRAWN(saa5050_t, concealed, 1),
    STATE_DRAWN(saa5050_t, double_height, 1),
    STATE_DRAWN(saa5050_t, holding, 1),
    STATE_DRAWN(saa5050_t, held, 0x7F),
    STATE_DRAWN(saa5050_t, held_separated, 1),
    STATE_END,
};

void saa5050_begin_field(saa5050_t *chip) { *chip = (saa5050_t){.foreground = WHITE}; }

void saa5050_end_line(saa5050_t *chip) {
    bool row_ends = chip->line == SAA5050_LINES - 1;
    *chip = (saa5050_t){
        .line = row_ends ? 0 : chip->line + 1,
        .lower_half = row_ends ? chip->double_in_row && !chip->lower_half : chip->lower_half,
        .double_in_row = chip->double_in_row && !row_ends,
        .foreground = WHITE,
    };
}

static unsigned half_dots(unsigned dots) {
    unsigned spread = (dots & 16) << 4 | (dots & 8) << 3 | (dots & 4) << 2 | (dots & 2) << 1 | (dots & 1);
    return spread * 3;
}

/* Rounding puts half a dot into each corner where the nearer line's dots meet this line's diagonally. */
static unsigned letter_dots(unsigned code, unsigned half_line) {
    int line = (int)half_line / 2;
    unsigned own = half_dots(saa5050_font_row(code, line));
    unsigned near = half_dots(saa5050_font_row(code, half_line & 1 ? line + 1 : line - 1));
    return own | (own >> 1 & near & ~(near >> 1)) | (own << 1 & near & ~(near << 1));
}

/* Three blocks of 3, 4 and 3 lines. Separation blanks each one's left dot and last line. */
static unsigned mosaic_dots(unsigned code, unsigned half_line, bool separated) {
    unsigned line = half_line / 2, blocks = line < 3 ? code : line < 7 ? code >> 2 : (code >> 4 & 1) | (code >> 5 & 2);
    unsigned dots = (blocks & 1 ? 0xFC0 : 0) | (blocks & 2 ? 0x03F : 0);
    if (!separated) return dots;
    return line == 2 || line == 6 || line == 9 ? 0 : dots & 0x3CF;
}

/* These codes act on their own cell. */
static void set_at(saa5050_t *chip, unsigned code) {
    switch (code) {
    case TELETEXT_STEADY: chip->flashing = false; break;
    case TELETEXT_NORMAL_HEIGHT:
    case TELETEXT_DOUBLE_HEIGHT:
        if (chip->double_height != (code & 1)) chip->held = 0;
        chip->double_height = code & 1;
        chip->double_in_row |= chip->double_height;
        break;
    case TELETEXT_CONCEAL: chip->concealed = true; break;
    case TELETEXT_CONTIGUOUS: chip->separated = false; break;
    case TELETEXT_SEPARATED: chip->separated = true; break;
    case TELETEXT_BLACK_BACKGROUND: chip->background = 0; break;
    case TELETEXT_NEW_BACKGROUND: chip->background = chip->foreground; break;
    case TELETEXT_HOLD: chip->holding = true; break;
    default: break;
    }
    /* Unlike the specification, the chip forgets the mosaic at any code that is not being held over. */
    if (!chip->holding) chip->held = 0;
}

/* And these from the next. */
static void set_after(saa5050_t *chip, unsigned code) {
    if (code == TELETEXT_FLASH) chip->flashing = true;
    if (code == TELETEXT_RELEASE) chip->holding = false;
    if (!saa5050_is_colour(code)) return;
    chip->foreground = code & WHITE;
    chip->graphics = code & TELETEXT_GRAPHICS;
    chip->concealed = false;
    if (!chip->graphics) chip->held = 0;
}

saa5050_cell_t saa5050_character(saa5050_t *chip, uint8_t byte, unsigned field) {
    unsigned code = byte & 0x7F;
    bool control = code < 0x20, mosaic = chip->graphics && saa5050_is_mosaic(code);
    if (control) set_at(chip, code);
    if (mosaic) {
        chip->held = code;
        chip->held_separated = chip->separated;
    }
    saa5050_cell_t cell = {.foreground = chip->foreground, .background = chip->background};
    bool hidden = chip->concealed || (chip->flashing && field % FLASH_FIELDS < FLASH_DARK_FIELDS) ||
                  (chip->lower_half && !chip->double_height);
    for (unsigned i = 0; i < 2 && !hidden && code != ' '; i++) {
        unsigned half_line =
            chip->double_height ? chip->line + (unsigned)chip->lower_half * SAA5050_LINES : 2 * chip->line + i;
        cell.dots[i] =
            control || mosaic ? mosaic_dots(chip->held, half_line, chip->held_separated) : letter_dots(code, half_line);
    }
    if (control) set_after(chip, code);
    return cell;
}
