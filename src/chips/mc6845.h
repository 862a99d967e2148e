/* The 6845 CRT controller, as Hitachi's HD6845S behaves (the CPC's "type 0"). One tick is a character.
 * Its counters are compared for equality only, so a register that is changed too late makes them run round. */
#pragma once

#include "machine/report.h"
#include "machine/state.h"

enum {
    CRTC_H_TOTAL,
    CRTC_H_DISPLAYED,
    CRTC_H_SYNC,
    CRTC_SYNC_WIDTHS,
    CRTC_V_TOTAL,
    CRTC_V_ADJUST,
    CRTC_V_DISPLAYED,
    CRTC_V_SYNC,
    CRTC_MODE,
    CRTC_LAST_RASTER,
    CRTC_CURSOR_START,
    CRTC_CURSOR_END,
    CRTC_START_HIGH,
    CRTC_START_LOW,
    CRTC_CURSOR_HIGH,
    CRTC_CURSOR_LOW,
    CRTC_PEN_HIGH,
    CRTC_PEN_LOW,
    CRTC_REGISTERS,
};

enum { CRTC_ADDRESS_MASK = 0x3FFF, CRTC_SKEW_OFF = 3 };

typedef struct {
    uint8_t registers[CRTC_REGISTERS];
    uint8_t selected;
    uint8_t column, raster, row; /* of the character that comes next */
    uint16_t address, row_address;
    bool h_display, v_display, first_line;
    uint8_t hsync_left;  /* characters */
    uint8_t vsync_left;  /* lines */
    bool vsync;          /* the pin, which in a late field follows half a line behind */
    bool vsync_late;     /* this pulse does */
    bool vsync_in_row;   /* a row starts only one pulse */
    bool rows_done;      /* the last line of the last row was seen */
    bool adjust_due;     /* R5 is looked at in the next character */
    bool adjusting;      /* in the lines that R5 adds */
    bool adjust_done;    /* the frame ends with this line, or with the extra one */
    bool in_extra_line;  /* which every other interlaced field has */
    uint8_t adjust_line; /* counts up to R5 */
    uint8_t fields;      /* counts for interlace and for the cursor's blinking */
} mc6845_t;

/* Characters in a row during which only the address changes. Skew is left to the board. */
typedef struct {
    unsigned length;
    uint16_t address;
    uint8_t raster, column;
    bool display, hsync, hsync_began, vsync;
} mc6845_span_t;

extern const state_field_t mc6845_fields[];
extern const char *const mc6845_register_names[CRTC_REGISTERS];

static inline void mc6845_select(mc6845_t *crtc, uint8_t value) { crtc->selected = value & 31; }
void mc6845_write(mc6845_t *crtc, uint8_t value);
uint8_t mc6845_read(const mc6845_t *crtc);

/* Runs from 1 to `most` ticks. */
mc6845_span_t mc6845_step(mc6845_t *crtc, uint64_t most);
/* Runs whole lines quickly while `vsync` cannot change, to the same state as steps would. Returns the ticks, maybe 0.
 */
uint64_t mc6845_skip_lines(mc6845_t *crtc, uint64_t most);
/* At least this many characters, perhaps 0, come before one in which `vsync` changes, unless a register is written. */
uint32_t mc6845_quiet_ticks(const mc6845_t *crtc);

static inline uint16_t mc6845_pair(const mc6845_t *crtc, unsigned high) {
    return (crtc->registers[high] << 8 | crtc->registers[high + 1]) & CRTC_ADDRESS_MASK;
}
static inline unsigned mc6845_display_skew(const mc6845_t *crtc) { return crtc->registers[CRTC_MODE] >> 4 & 3; }
static inline unsigned mc6845_cursor_skew(const mc6845_t *crtc) { return crtc->registers[CRTC_MODE] >> 6; }
/* Whether the cursor shows on this raster, at this point of its blinking. */
bool mc6845_cursor_lit(const mc6845_t *crtc, unsigned raster);

void mc6845_describe(const mc6845_t *crtc, report_t *report);
