/* From Hitachi's HD6845S data sheet. When within a line each comparison is made follows Longshot's "Amstrad CPC CRTC
 * Compendium". */
#include "chips/mc6845.h"

#include "base/compiler.h"

enum { INTERLACE_SYNC = 1, INTERLACE_VIDEO = 3, ROW_MASK = 0x7F, RASTER_MASK = 0x1F };

const state_field_t mc6845_fields[] = {
    STATE_FIELD(mc6845_t, registers),
    STATE_INDEX(mc6845_t, selected, 31),
    STATE_FIELD(mc6845_t, column),
    STATE_INDEX(mc6845_t, raster, RASTER_MASK),
    STATE_INDEX(mc6845_t, row, ROW_MASK),
    STATE_INDEX(mc6845_t, address, CRTC_ADDRESS_MASK),
    STATE_INDEX(mc6845_t, row_address, CRTC_ADDRESS_MASK),
    STATE_FIELD(mc6845_t, h_display),
    STATE_FIELD(mc6845_t, v_display),
    STATE_FIELD(mc6845_t, first_line),
    STATE_INDEX(mc6845_t, hsync_left, 15),
    STATE_INDEX(mc6845_t, vsync_left, 16),
    STATE_FIELD(mc6845_t, vsync),
    STATE_FIELD(mc6845_t, vsync_late),
    STATE_FIELD(mc6845_t, vsync_in_row),
    STATE_FIELD(mc6845_t, rows_done),
    STATE_FIELD(mc6845_t, adjust_due),
    STATE_FIELD(mc6845_t, adjusting),
    STATE_FIELD(mc6845_t, adjust_done),
    STATE_FIELD(mc6845_t, in_extra_line),
    STATE_INDEX(mc6845_t, adjust_line, RASTER_MASK),
    STATE_FIELD(mc6845_t, fields),
    STATE_END,
};

const char *const mc6845_register_names[CRTC_REGISTERS] = {
    "horizontalTotal", "horizontalDisplayed", "horizontalSync", "syncWidths", "verticalTotal",
    "verticalAdjust",  "verticalDisplayed",   "verticalSync",   "mode",       "lastRaster",
    "cursorStart",     "cursorEnd",           "startHigh",      "startLow",   "cursorHigh",
    "cursorLow",       "lightPenHigh",        "lightPenLow"};

void mc6845_write(mc6845_t *crtc, uint8_t value) {
    static const uint8_t widths[CRTC_PEN_HIGH] = {0xFF, 0xFF, 0xFF, 0xFF, 0x7F, 0x1F, 0x7F, 0x7F,
                                                  0xF3, 0x1F, 0x7F, 0x1F, 0x3F, 0xFF, 0x3F, 0xFF};
    if (crtc->selected < CRTC_PEN_HIGH) crtc->registers[crtc->selected] = value & widths[crtc->selected];
}

uint8_t mc6845_read(const mc6845_t *crtc) {
    return crtc->selected >= CRTC_START_HIGH && crtc->selected < CRTC_REGISTERS ? crtc->registers[crtc->selected] : 0;
}

/* 1 where each field shows every other raster. */
static unsigned raster_shift(const mc6845_t *crtc) {
    return (crtc->registers[CRTC_MODE] & INTERLACE_VIDEO) == INTERLACE_VIDEO;
}

static bool on_last_raster(const mc6845_t *crtc) {
    return !((crtc->raster ^ crtc->registers[CRTC_LAST_RASTER]) >> raster_shift(crtc));
}

static bool in_late_field(const mc6845_t *crtc) {
    return (crtc->registers[CRTC_MODE] & INTERLACE_SYNC) && (crtc->fields & 1);
}

static unsigned half_line(const mc6845_t *crtc) { return (crtc->registers[CRTC_H_TOTAL] + 1u) / 2; }

static bool vsync_due(const mc6845_t *crtc) { return crtc->row == crtc->registers[CRTC_V_SYNC] && !crtc->vsync_in_row; }

/* Even with R6 at 0 a frame's first line shows. */
static void compare_displayed_rows(mc6845_t *crtc) {
    if (crtc->row != crtc->registers[CRTC_V_DISPLAYED] || !crtc->v_display || crtc->first_line) return;
    crtc->v_display = false;
    crtc->fields++;
}

static void compare_vsync(mc6845_t *crtc) {
    if (vsync_due(crtc) && !crtc->vsync_left) {
        unsigned width = crtc->registers[CRTC_SYNC_WIDTHS] >> 4;
        crtc->vsync_left = width ? width : 16;
        crtc->vsync_in_row = true;
        crtc->vsync_late = in_late_field(crtc);
    }
    if (!crtc->vsync_late || crtc->column == half_line(crtc)) crtc->vsync = crtc->vsync_left;
}

/* The end of a frame is decided in a line's second and third characters; later writes cannot take it back. */
static void compare_frame_end(mc6845_t *crtc) {
    if (crtc->adjust_due) {
        crtc->adjust_done |= crtc->adjust_line == crtc->registers[CRTC_V_ADJUST];
        crtc->adjust_line = (crtc->adjust_line + 1) & RASTER_MASK;
    }
    if (crtc->column == 1 && crtc->row == crtc->registers[CRTC_V_TOTAL] && on_last_raster(crtc)) crtc->rows_done = true;
    crtc->adjust_due = crtc->column == 1 && crtc->rows_done;
}

static void begin_frame(mc6845_t *crtc) {
    crtc->row = crtc->raster = crtc->adjust_line = 0;
    crtc->rows_done = crtc->adjust_due = crtc->adjusting = crtc->adjust_done = crtc->in_extra_line = false;
    crtc->vsync_in_row = false;
    crtc->v_display = crtc->first_line = true;
    crtc->row_address = mc6845_pair(crtc, CRTC_START_HIGH);
}

ALWAYS_INLINE void end_line(mc6845_t *crtc) {
    bool row_ends = on_last_raster(crtc);
    unsigned shift = raster_shift(crtc);
    crtc->raster = row_ends ? 0 : ((crtc->raster >> shift) + 1) << shift & RASTER_MASK;
    crtc->first_line = false;
    if (crtc->vsync_left) crtc->vsync_left--;
    if (row_ends && !crtc->adjusting) {
        crtc->row = (crtc->row + 1) & ROW_MASK;
        crtc->vsync_in_row = false;
    }
    crtc->adjusting = crtc->rows_done;
    if (crtc->adjust_done) {
        if (in_late_field(crtc) && !crtc->in_extra_line)
            crtc->in_extra_line = true;
        else
            begin_frame(crtc);
    }
    crtc->column = 0;
    crtc->address = crtc->row_address;
    crtc->h_display = true;
}

/* Up to the next column at which something is compared. The last character is a span of its own. */
static unsigned span_length(const mc6845_t *crtc) {
    const uint8_t *registers = crtc->registers;
    if (crtc->column == registers[CRTC_H_TOTAL] || crtc->adjust_due) return 1;
    const uint8_t marks[] = {1, registers[CRTC_H_TOTAL], registers[CRTC_H_DISPLAYED], registers[CRTC_H_SYNC],
                             half_line(crtc)};
    unsigned length = crtc->hsync_left ? crtc->hsync_left : 256;
    for (size_t i = 0; i < COUNT_OF(marks); i++) length = MIN(length, (uint8_t)(marks[i] - crtc->column - 1) + 1u);
    return length;
}

mc6845_span_t mc6845_step(mc6845_t *crtc, uint64_t most) {
    const uint8_t *registers = crtc->registers;
    bool last = crtc->column == registers[CRTC_H_TOTAL];
    bool hsync_begins = crtc->column == registers[CRTC_H_SYNC] && !crtc->hsync_left;
    if (hsync_begins) crtc->hsync_left = registers[CRTC_SYNC_WIDTHS] & 15;
    if (crtc->column == registers[CRTC_H_DISPLAYED]) {
        crtc->h_display = false;
        if (on_last_raster(crtc)) crtc->row_address = crtc->address;
    }
    compare_displayed_rows(crtc);
    compare_vsync(crtc);
    compare_frame_end(crtc);
    unsigned length = span_length(crtc);
    mc6845_span_t span = {
        .length = MIN(length, most),
        .address = crtc->address,
        .raster = crtc->raster | (raster_shift(crtc) & crtc->fields),
        .column = crtc->column,
        .display = crtc->h_display && crtc->v_display && !last,
        .hsync = crtc->hsync_left,
        .hsync_began = hsync_begins && crtc->hsync_left,
        .vsync = crtc->vsync,
    };
    if (crtc->hsync_left) crtc->hsync_left -= span.length;
    crtc->column += span.length;
    crtc->address = (crtc->address + span.length) & CRTC_ADDRESS_MASK;
    if (last) end_line(crtc);
    return span;
}

uint64_t mc6845_skip_lines(mc6845_t *crtc, uint64_t most) {
    const uint8_t *registers = crtc->registers;
    unsigned line = registers[CRTC_H_TOTAL] + 1u, displayed = registers[CRTC_H_DISPLAYED];
    bool hsync_overhangs =
        registers[CRTC_H_SYNC] < line && registers[CRTC_H_SYNC] + (registers[CRTC_SYNC_WIDTHS] & 15u) > line;
    if (crtc->column || crtc->hsync_left || hsync_overhangs || crtc->vsync_left || crtc->vsync || crtc->rows_done ||
        crtc->adjust_due || crtc->adjust_done)
        return 0;
    uint64_t ticks = 0;
    for (; most - ticks >= line && !vsync_due(crtc); ticks += line) {
        if (on_last_raster(crtc)) {
            if (crtc->row == registers[CRTC_V_TOTAL]) break;
            if (displayed < line) crtc->row_address = (crtc->address + displayed) & CRTC_ADDRESS_MASK;
        }
        compare_displayed_rows(crtc);
        end_line(crtc);
    }
    return ticks;
}

/* The fewest whole lines between this one and one in which the row is R7. */
static unsigned lines_before_vsync(const mc6845_t *crtc) {
    const uint8_t *registers = crtc->registers;
    unsigned shift = raster_shift(crtc), last = (registers[CRTC_LAST_RASTER] & RASTER_MASK) >> shift;
    unsigned raster = crtc->raster >> shift, sync = registers[CRTC_V_SYNC], total = registers[CRTC_V_TOTAL];
    if (crtc->rows_done || crtc->adjust_done || raster > last) return 0;
    unsigned rows_between = crtc->row < sync ? sync - crtc->row - 1 : crtc->row <= total ? total - crtc->row + sync : 0;
    return last - raster + MIN(rows_between, ROW_MASK - (unsigned)crtc->row) * (last + 1);
}

uint32_t mc6845_quiet_ticks(const mc6845_t *crtc) {
    unsigned total = crtc->registers[CRTC_H_TOTAL], to_next_line = (uint8_t)(total - crtc->column) + 1u;
    bool pulse = crtc->vsync_left;
    if (!pulse && vsync_due(crtc)) return 0;
    if (crtc->vsync != pulse)
        return crtc->vsync_late ? MIN(to_next_line, (uint8_t)(half_line(crtc) - crtc->column)) : 0;
    return to_next_line + (pulse ? crtc->vsync_left - 1u : lines_before_vsync(crtc)) * (total + 1);
}

bool mc6845_cursor_lit(const mc6845_t *crtc, unsigned raster) {
    enum { STEADY, HIDDEN, FAST, SLOW };
    unsigned start = crtc->registers[CRTC_CURSOR_START], blink = start >> 5 & 3;
    if (blink == HIDDEN || (blink != STEADY && (crtc->fields & (blink == FAST ? 8 : 16)))) return false;
    return raster >= (start & RASTER_MASK) && raster <= crtc->registers[CRTC_CURSOR_END];
}

void mc6845_describe(const mc6845_t *crtc, report_t *report) {
    report_list(report, "registers");
    for (unsigned i = 0; i < CRTC_REGISTERS; i++) report_int(report, NULL, crtc->registers[i]);
    report_end(report);
    report_int(report, "selected", crtc->selected);
    for (unsigned i = 0; i < CRTC_START_HIGH; i++) report_int(report, mc6845_register_names[i], crtc->registers[i]);
    report_int(report, "startAddress", mc6845_pair(crtc, CRTC_START_HIGH));
    report_int(report, "cursorAddress", mc6845_pair(crtc, CRTC_CURSOR_HIGH));
    report_bool(report, "interlaced", crtc->registers[CRTC_MODE] & INTERLACE_SYNC);
    report_int(report, "column", crtc->column);
    report_int(report, "raster", crtc->raster);
    report_int(report, "row", crtc->row);
    report_int(report, "address", crtc->address);
    report_bool(report, "displaying", crtc->h_display && crtc->v_display);
    report_bool(report, "hsync", crtc->hsync_left);
    report_bool(report, "vsync", crtc->vsync);
}
