/* Drawing. The picture is 96 of a line's 128 cycles at 16 MHz, by 288 lines that are each two rows of pixels. */
#include "machine/pixel_query.h"
#include "systems/bbc/board.h"

#include <string.h>

enum {
    LINE_PIXELS = BBC_LINE_CYCLES * BBC_PIXELS_PER_CYCLE,
    LEFT_EDGE = 18 * BBC_PIXELS_PER_CYCLE, /* from the middle of horizontal sync */
    LINES_ABOVE = 16,                      /* scanline 0 */
    TELETEXT_PIXELS = 16,
    TELETEXT_DELAY = 2 * TELETEXT_PIXELS, /* through the SAA5050, after the latch in front of it */
    INVERTED = 0x3F,
};

const state_field_t monitor_fields[] = {
    STATE_DRAWN(monitor_t, frames, 0),
    STATE_DRAWN(monitor_t, shown_frame, 1),
    STATE_DRAWN(monitor_t, spoiled, 1),
    STATE_DRAWN(monitor_t, cleared, 1),
    STATE_DRAWN(monitor_t, sync_phase, 0),
    STATE_DRAWN(monitor_t, display_history, 0),
    STATE_DRAWN(monitor_t, cursor_history, 0),
    STATE_DRAWN(monitor_t, teletext_line_open, 1),
    STATE_DRAWN(monitor_t, teletext_latch, 0),
    STATE_STRUCT(monitor_t, teletext, saa5050_t, saa5050_fields),
    STATE_END,
};

/* Where a character goes: `line` is NULL, or `x` outside the picture, if it is not seen. */
typedef struct {
    uint8_t *line;
    int x;
} beam_t;

void monitor_forget_colours(monitor_t *monitor) { memset(monitor->byte_known, 0, sizeof monitor->byte_known); }

void monitor_fly_back(monitor_t *monitor, pixel_query_t *query) {
    if (query && query->fetched[0].layer) pixel_answer(query, &query->fetched[0]);
    if (monitor->cleared && !monitor->spoiled) monitor->shown_frame ^= 1;
    monitor->spoiled = monitor->cleared = monitor->teletext_line_open = false;
    monitor->display_history = monitor->cursor_history = 0;
    saa5050_begin_field(&monitor->teletext);
}

static beam_t find_beam(video_t *video, uint64_t cycle) {
    monitor_t *monitor = &video->monitor;
    int64_t time = (int64_t)(cycle * BBC_PIXELS_PER_CYCLE);
    int x = (int)((uint64_t)(time - monitor->sync_phase) % LINE_PIXELS);
    int64_t below_edge = time - x - (int64_t)video->top_cycle * BBC_PIXELS_PER_CYCLE + (LINES_ABOVE + 1) * LINE_PIXELS;
    bool seen = below_edge >= 0 && below_edge < BBC_PICTURE_HEIGHT / 2 * LINE_PIXELS;
    uint8_t *frame = monitor->frames[!monitor->shown_frame];
    return (beam_t){seen ? frame + below_edge / LINE_PIXELS * 2 * BBC_PICTURE_WIDTH : NULL, x - LEFT_EDGE};
}

ALWAYS_INLINE void put(beam_t beam, const uint8_t *upper, const uint8_t *lower, int width) {
    if (!beam.line) return;
    if (LIKELY(beam.x >= 0 && beam.x + width <= BBC_PICTURE_WIDTH)) {
        memcpy(beam.line + beam.x, upper, width);
        memcpy(beam.line + BBC_PICTURE_WIDTH + beam.x, lower, width);
        return;
    }
    for (int x = MAX(beam.x, 0); x < MIN(beam.x + width, BBC_PICTURE_WIDTH); x++) {
        beam.line[x] = upper[x - beam.x];
        beam.line[BBC_PICTURE_WIDTH + x] = lower[x - beam.x];
    }
}

/* Which of a byte's pixels shows at `x` of the picture's, counted from the byte's first. */
static unsigned pixel_in_byte(const video_t *video, unsigned x) { return x >> (3 - (video->control >> 2 & 3)); }

/* The ULA shifts the byte left, filling with ones, and looks bits 7, 5, 3 and 1 up in its palette. */
static unsigned palette_index(uint8_t byte, unsigned pixel) {
    unsigned bits = (byte << 16 | 0xFFFF) >> (16 - pixel);
    return (bits >> 4 & 8) | (bits >> 3 & 4) | (bits >> 2 & 2) | (bits >> 1 & 1);
}

static void serialise(bbc_t *board, uint8_t byte) {
    monitor_t *monitor = &board->video.monitor;
    for (unsigned x = 0; x < sizeof monitor->byte_pixels[0]; x++)
        monitor->byte_pixels[byte][x] = video_colour(board, palette_index(byte, pixel_in_byte(&board->video, x)));
    monitor->byte_known[byte] = true;
}

static void draw_bitmap(bbc_t *board, beam_t beam, uint8_t byte) {
    monitor_t *monitor = &board->video.monitor;
    if (!monitor->byte_known[byte]) serialise(board, byte);
    const uint8_t *pixels = monitor->byte_pixels[byte];
    if (board->video.control & ULA_FAST_CLOCK)
        put(beam, pixels, pixels, BBC_PIXELS_PER_CYCLE);
    else
        put(beam, pixels, pixels, 2 * BBC_PIXELS_PER_CYCLE);
}

/* Three half-dots make four pixels. */
static void widen(unsigned dots, uint8_t colours, uint8_t pixels[TELETEXT_PIXELS]) {
    for (int shift = SAA5050_WIDTH - 3; shift >= 0; shift -= 3) {
        unsigned left = dots >> (shift + 2) & 1, middle = dots >> (shift + 1) & 1, right = dots >> shift & 1;
        *pixels++ = colours | 3 * left << 6;
        *pixels++ = colours | (left + 2 * middle) << 6;
        *pixels++ = colours | (2 * middle + right) << 6;
        *pixels++ = colours | 3 * right << 6;
    }
}

/* The chip counts lines by DISPTMG whether or not the ULA shows it. */
static void clock_teletext(bbc_t *board, beam_t beam, bool display, uint8_t byte) {
    monitor_t *monitor = &board->video.monitor;
    uint8_t latched = monitor->teletext_latch;
    monitor->teletext_latch = byte;
    if (monitor->teletext_line_open && !display) saa5050_end_line(&monitor->teletext);
    monitor->teletext_line_open = display;
    if (!display || !(board->video.control & ULA_TELETEXT)) return;
    saa5050_cell_t cell = saa5050_character(&monitor->teletext, latched, board->machine.frame);
    if (!cell.dots[0] && !cell.dots[1] && !cell.background) return;
    uint8_t rows[2][TELETEXT_PIXELS];
    for (int i = 0; i < 2; i++) widen(cell.dots[i], cell.background | cell.foreground << 3, rows[i]);
    beam.x += TELETEXT_DELAY;
    put(beam, rows[0], rows[1], TELETEXT_PIXELS);
}

/* The ULA stretches the cursor over up to four characters, in segments of one, one and two. */
static void draw_cursor(const video_t *video, beam_t beam, int width) {
    unsigned skew = mc6845_cursor_skew(&video->crtc), control = video->control;
    unsigned segments = (control >> 7 & 1) | (control >> 5 & 2) | (control & 0x20 ? 12 : 0);
    if (!beam.line || skew == CRTC_SKEW_OFF || !(video->monitor.cursor_history >> skew & segments)) return;
    for (int x = MAX(beam.x, 0); x < MIN(beam.x + width, BBC_PICTURE_WIDTH); x++) {
        beam.line[x] ^= INVERTED;
        beam.line[BBC_PICTURE_WIDTH + x] ^= INVERTED;
    }
}

/* To refresh the RAM, teletext addressing inverts MA6 in the half of each microsecond that MODE 7 does not use. */
static unsigned fetch_address(const bbc_t *board, unsigned address, unsigned raster, uint64_t cycle) {
    if ((address & MA_TELETEXT) && (cycle & 1)) address ^= 0x40;
    return video_address(board, address, raster);
}

/* Notes the byte at `address` for the pixel query if it shows there. A teletext character waits in the latch, and is
 * placed by the time at which the next is fetched. */
static NEVER_INLINE void explain_byte(const bbc_t *board, beam_t beam, unsigned address, bool teletext) {
    const video_t *video = &board->video;
    pixel_query_t *query = board->machine.pixel_query;
    const uint8_t *frame = video->monitor.frames[!video->monitor.shown_frame];
    unsigned x = query->x - beam.x - (teletext ? TELETEXT_DELAY + TELETEXT_PIXELS : 0);
    unsigned width = teletext ? TELETEXT_PIXELS : video_character_cycles(video) * BBC_PIXELS_PER_CYCLE;
    if (beam.line != frame + (query->y & ~1) * BBC_PICTURE_WIDTH || x >= width) return;
    const memory_t *memory = video_memory(board) == board->ram->bytes ? board->ram : board->shadow_ram;
    uint8_t byte = memory->bytes[address];
    pixel_source_t source = pixel_source(&board->machine, "bg1", query->y / 2 - LINES_ABOVE);
    source.video_address = address;
    source.own_byte = teletext ? 0 : (int)address % 8;
    source.bytes = (place_run_t){place_make(memory->index, address - source.own_byte), teletext ? 1 : 8, 1};
    if (teletext) {
        source.tile = byte & 0x7F;
    } else {
        source.tile_x = (int)pixel_in_byte(video, x);
        source.tile_y = source.own_byte;
        source.palette_index = (int)palette_index(byte, source.tile_x);
        source.palette_value = board->palette->bytes[source.palette_index];
        source.value = 0;
        for (unsigned bit = 0; bit < bbc_bits_per_pixel(video); bit++)
            source.value = source.value << 1 | (source.palette_index >> (3 - bit * 4 / bbc_bits_per_pixel(video)) & 1);
    }
    query->fetched[0] = source;
}

static void clear_frame(bbc_t *board) {
    monitor_t *monitor = &board->video.monitor;
    memset(monitor->frames[!monitor->shown_frame], 0, BBC_PICTURE_SIZE);
    monitor->cleared = true;
    if (board->machine.pixel_query)
        board->machine.pixel_query->fetched[0] = pixel_source(&board->machine, "border", PIXEL_NONE);
}

void monitor_draw(bbc_t *board, const mc6845_span_t *span) {
    video_t *video = &board->video;
    monitor_t *monitor = &video->monitor;
    const mc6845_t *crtc = &video->crtc;
    unsigned cycles = video_character_cycles(video), skew = mc6845_display_skew(crtc);
    int width = (int)cycles * BBC_PIXELS_PER_CYCLE;
    if (!monitor->cleared) clear_frame(board);
    if (board->machine.hidden_layers & 1) return;
    if (span->hsync_began)
        monitor->sync_phase =
            (video->cycle * BBC_PIXELS_PER_CYCLE + (crtc->registers[CRTC_SYNC_WIDTHS] & 15u) * width / 2) % LINE_PIXELS;
    if (span->vsync) saa5050_begin_field(&monitor->teletext);
    bool bitmap = !(video->control & ULA_TELETEXT) && !(span->raster & 8);
    int cursor = span->display && mc6845_cursor_lit(crtc, span->raster) ? mc6845_pair(crtc, CRTC_CURSOR_HIGH) : -1;
    beam_t beam = find_beam(video, video->cycle);
    for (unsigned i = 0; i < span->length && (span->display || monitor->display_history); i++) {
        uint64_t cycle = video->cycle + i * cycles;
        unsigned address = (span->address + i) & CRTC_ADDRESS_MASK;
        monitor->display_history = monitor->display_history << 1 | span->display;
        monitor->cursor_history = monitor->cursor_history << 1 | ((int)address == cursor);
        bool display = skew != CRTC_SKEW_OFF && (monitor->display_history >> skew & 1);
        unsigned fetched = fetch_address(board, address, span->raster, cycle);
        uint8_t byte = video_memory(board)[fetched];
        if (UNLIKELY(board->machine.pixel_query)) {
            if (display && bitmap) explain_byte(board, beam, fetched, false);
            if (span->display && (video->control & ULA_TELETEXT) && !(cycle & 1))
                explain_byte(board, beam, fetched, true);
        }
        if (display && bitmap) draw_bitmap(board, beam, byte);
        if (!(cycle & 1)) clock_teletext(board, beam, display, address & MA_TELETEXT ? byte : 0);
        if (monitor->cursor_history) draw_cursor(video, beam, width);
        beam.x += width;
        if (beam.x >= LINE_PIXELS - LEFT_EDGE) beam = find_beam(video, cycle + cycles);
    }
}

uint32_t monitor_rgb(unsigned pixel) {
    uint32_t rgb = 0;
    for (unsigned gun = 0, thirds = pixel >> 6; gun < 3; gun++)
        rgb = rgb << 8 | 0x55 * ((pixel >> gun & 1) * (3 - thirds) + (pixel >> (gun + 3) & 1) * thirds);
    return rgb;
}

void monitor_picture(const machine_t *machine, picture_t *picture) {
    const monitor_t *monitor = &bbc_seen(machine)->video.monitor;
    const uint8_t *frame = monitor->frames[monitor->shown_frame];
    uint32_t colours[256];
    for (unsigned pixel = 0; pixel < COUNT_OF(colours); pixel++) colours[pixel] = monitor_rgb(pixel);
    picture_resize(picture, BBC_PICTURE_WIDTH, BBC_PICTURE_HEIGHT);
    for (size_t i = 0; i < BBC_PICTURE_SIZE; i++) picture->pixels[i] = colours[frame[i]];
}
