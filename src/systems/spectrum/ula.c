/* The ULA's beam, or the gate array's: what it draws, and when it wants the memory. The "snow" of a refresh address in
 * contended memory is left out. */
#include "machine/pixel_query.h"
#include "systems/spectrum/board.h"

#include <string.h>

/* A cell takes four T-states, and the border changes colour only between cells. */
enum { CELL_TIME = 4, FETCH_TIME = DISPLAY_COLUMNS * CELL_TIME, BORDER_COLUMNS = 4, BORDER_LINES = 24 };
enum { FLASH_PHASE = 16 };

const state_field_t ula_fields[] = {
    STATE_FIELD(ula_t, frame_start),
    STATE_FIELD(ula_t, contention),
    STATE_FIELD(ula_t, output),
    STATE_FIELD(ula_t, flash_count),
    STATE_DRAWN(ula_t, drawing, 0),
    STATE_DRAWN(ula_t, shown, 0),
    STATE_END,
};

void ula_create(spectrum_t *board) {
    static const ula_timing_t timing_48k = {3500000, 224, 69888, 32, 14336},
                              timing_128k = {3546900, 228, 70908, 36, 14362},
                              timing_plus3 = {3546900, 228, 70908, 32, 14365};
    static const uint8_t ula_delays[8] = {6, 5, 4, 3, 2, 1, 0, 0}, gate_array_delays[8] = {1, 0, 7, 6, 5, 4, 3, 2};
    bool gate_array = spectrum_has_gate_array(board);
    board->timing = gate_array ? timing_plus3 : spectrum_has_paging(board) ? timing_128k : timing_48k;
    uint8_t *line = board->delays + board->timing.first_pixel - (gate_array ? 4 : 1);
    for (unsigned y = 0; y < DISPLAY_LINES; y++, line += board->timing.line)
        for (unsigned t = 0; t < FETCH_TIME; t += 8) memcpy(line + t, gate_array ? gate_array_delays : ula_delays, 8);
}

/* The first cell that the beam has not finished. */
static uint32_t beam_position(const spectrum_t *board) {
    uint32_t corner = board->timing.first_pixel - BORDER_LINES * board->timing.line - BORDER_COLUMNS * CELL_TIME;
    uint32_t now = spectrum_frame_time(board);
    if (now < corner) return 0;
    uint32_t y = (now - corner) / board->timing.line, column = (now - corner) % board->timing.line / CELL_TIME;
    return MIN(y * PICTURE_COLUMNS + MIN(column, PICTURE_COLUMNS), PICTURE_CELLS);
}

/* `flash` is ATTRIBUTE_FLASH in the phase that swaps ink and paper. */
static inline uint16_t make_cell(uint8_t pixels, uint8_t attribute, uint8_t flash) {
    uint8_t colours = (attribute & 7) | (attribute << 1 & 0x70) | (attribute & ATTRIBUTE_BRIGHT ? 0x88 : 0);
    return (uint8_t)(attribute & flash ? ~pixels : pixels) | colours << 8;
}

static uint8_t flash_mask(const spectrum_t *board) {
    return board->ula.flash_count & FLASH_PHASE ? ATTRIBUTE_FLASH : 0;
}

uint16_t ula_cell(const spectrum_t *board, unsigned column, unsigned y) {
    return make_cell(board->screen[display_line_offset(y) + column],
                     board->screen[display_attribute_offset(y) + column], flash_mask(board));
}

static void draw_span(spectrum_t *board, unsigned line, unsigned from, unsigned to) {
    uint16_t *restrict cells = board->ula.drawing + line * PICTURE_COLUMNS;
    uint16_t border = (board->ula.output & ULA_BORDER) << 12;
    for (size_t i = from; i < to; i++) cells[i] = border;
    unsigned y = line - BORDER_LINES;
    if (y >= DISPLAY_LINES || (board->machine.hidden_layers & 1) || to <= BORDER_COLUMNS) return;
    const uint8_t *pixels = board->screen + display_line_offset(y),
                  *colours = board->screen + display_attribute_offset(y);
    uint8_t flash = flash_mask(board);
    size_t end = MIN(to - BORDER_COLUMNS, DISPLAY_COLUMNS);
    for (size_t i = MAX(from, BORDER_COLUMNS) - BORDER_COLUMNS; i < end; i++)
        cells[BORDER_COLUMNS + i] = make_cell(pixels[i], colours[i], flash);
}

/* Answers the pixel query, once the beam has passed its cell. */
static NEVER_INLINE void explain_pixel(const spectrum_t *board, pixel_query_t *query) {
    unsigned column = query->x / 8 - BORDER_COLUMNS, y = query->y - BORDER_LINES, x = query->x % 8;
    pixel_source_t source = pixel_source(&board->machine, "border", PIXEL_NONE);
    source.palette_index = board->ula.output & ULA_BORDER;
    if (column < DISPLAY_COLUMNS && y < DISPLAY_LINES) {
        uint16_t cell = ula_cell(board, column, y);
        uint32_t top = (uint32_t)(board->screen - board->ram->bytes) + display_line_offset(y & ~7u) + column;
        source.layer = "bg1";
        source.video_address = display_line_offset(y) + column;
        source.value = board->screen[source.video_address] >> (7 - x) & 1;
        source.tile_x = (int)x;
        source.tile_y = source.own_byte = (int)y % 8;
        source.map_address = source.colour_address = (int)(display_attribute_offset(y) + column);
        source.map_value = board->screen[source.map_address];
        source.palette_index = cell >> (cell << x & 0x80 ? 8 : 12) & 15;
        source.bytes = (place_run_t){place_make(board->ram->index, top), 8, (int)display_line_offset(1)};
    }
    pixel_answer(query, &source);
}

void ula_catch_up(spectrum_t *board) {
    uint32_t at = board->ula.beam, end = board->ula.beam = beam_position(board);
    pixel_query_t *query = board->machine.pixel_query;
    if (UNLIKELY(query) && at < end && (uint32_t)(query->y * PICTURE_COLUMNS + query->x / 8) - at < end - at)
        explain_pixel(board, query);
    while (board->machine.draw && at < end) {
        unsigned from = at % PICTURE_COLUMNS, to = MIN(from + (end - at), PICTURE_COLUMNS);
        draw_span(board, at / PICTURE_COLUMNS, from, to);
        at += to - from;
    }
}

void ula_end_frame(spectrum_t *board) {
    ula_t *ula = &board->ula;
    ula_catch_up(board);
    if (board->machine.draw) memcpy(ula->shown, ula->drawing, sizeof ula->shown);
    ula->frame_start += board->timing.frame;
    ula->contention = ula->beam = 0;
    ula->flash_count++;
}

bool ula_restored(spectrum_t *board) {
    board->ula.beam = beam_position(board);
    return board->machine.cycle - board->ula.frame_start < board->timing.frame;
}

/* Of every eight T-states four fetch pixels, attribute, pixels, attribute (Ramsoft, "The floating bus"). */
uint8_t ula_floating_bus(const spectrum_t *board) {
    uint32_t time = spectrum_frame_time(board) - board->timing.first_pixel - 2;
    uint32_t y = time / board->timing.line, x = time % board->timing.line;
    if (y >= DISPLAY_LINES || x >= FETCH_TIME || (x & 4)) return 0xFF;
    return board->screen[(x & 1 ? display_attribute_offset(y) : display_line_offset(y)) + x / 8 * 2 + (x >> 1 & 1)];
}

uint32_t ula_colour(unsigned index) {
    uint32_t level = index & 8 ? 0xFF : 0xD7;
    return level * ((index & 1) | (index & 2) << 15 | (index & 4) << 6);
}

void ula_picture(const machine_t *machine, picture_t *picture) {
    const uint16_t *cells = spectrum_seen(machine)->ula.shown;
    static const uint32_t bits[8] = {128, 64, 32, 16, 8, 4, 2, 1};
    uint32_t colours[16];
    for (unsigned i = 0; i < 16; i++) colours[i] = ula_colour(i);
    picture_resize(picture, PICTURE_COLUMNS * 8, PICTURE_LINES);
    uint32_t *restrict out = picture->pixels;
    for (size_t i = 0; i < PICTURE_CELLS; i++, out += 8) {
        uint32_t cell = cells[i], paper = colours[cell >> 12], difference = paper ^ colours[cell >> 8 & 15];
        for (size_t x = 0; x < 8; x++) out[x] = paper ^ (difference & -(uint32_t)((cell & bits[x]) != 0));
    }
}
