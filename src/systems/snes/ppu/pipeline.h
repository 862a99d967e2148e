/* The stages that draw a span of one scanline: layers, then their composition, then the field that keeps the result.
 *
 * A layer's pixel is a number that is larger the nearer it is to the viewer, so the front one is the maximum:
 * bits 11-14 are its depth, bit 8 allows colour math and bits 0-7 are its colour. Zero is transparent. A direct-colour
 * pixel has its palette number in bits 8-10 instead. */
#pragma once

#include "systems/snes/ppu/tiles.h"

enum { PIXEL_COLOR = 0xFF, PIXEL_MATH = 0x100, PIXEL_PALETTE_SHIFT = 8, PIXEL_DEPTH_SHIFT = 11 };

/* The pixels from `from` up to but not including `to`. */
typedef struct {
    int line, from, to;
} span_t;

/* A background's line. Stages write whole tiles, so they may spill over both ends of a span. */
typedef struct {
    _Alignas(16) int16_t pixels[2 * (SNES_PPU_WIDTH + 4 * SNES_PPU_LINE_MARGIN)];
} layer_line_t;

static inline int16_t *layer_line_start(layer_line_t *line) { return line->pixels + 2 * SNES_PPU_LINE_MARGIN; }

/* Sprites have depths 3, 6, 9 and 12 in every mode, and backgrounds lie between them. */
static inline int16_t sprite_depth(unsigned priority) { return (priority + 1) * 3 << PIXEL_DEPTH_SHIFT; }

static inline int16_t background_depth(const snes_ppu_t *ppu, int layer, bool high) {
    static const uint8_t four_layers[4][2] = {{8, 11}, {7, 10}, {2, 5}, {1, 4}}, two_layers[4][2] = {{4, 10}, {1, 7}};
    if (ppu->bg_mode == 1 && ppu->mode1_bg3_priority && layer == SNES_LAYER_BG3 && high) return 13 << PIXEL_DEPTH_SHIFT;
    return (ppu->bg_mode <= 1 ? four_layers : two_layers)[layer][high] << PIXEL_DEPTH_SHIFT;
}

/* PIXEL_MATH or 0. */
static inline int16_t layer_math(const snes_ppu_t *ppu, int layer) {
    return (ppu->color_math_enabled >> layer & 1) * PIXEL_MATH;
}

static inline bool has_mosaic(const snes_ppu_t *ppu, int layer) { return ppu->mosaic_enabled >> layer & 1; }

/* In modes 5 and 6 this draws two pixels for each of the span's. */
void snes_draw_background(const snes_ppu_t *ppu, int layer, span_t span, int16_t *pixels);
void snes_draw_mode7(const snes_ppu_t *ppu, int layer, span_t span, int16_t *pixels);
/* The map's pixel that a background of modes 0-6 shows, given the first pixel of a mosaic block. */
graphics_point_t snes_background_point(const snes_ppu_t *ppu, int layer, int x, int line, bool on_main);
graphics_point_t snes_mode7_point(const snes_mode7_t *mode7, int x, int line);

/* Draws the span into the present field. */
void snes_draw_span(snes_ppu_t *ppu, span_t span);

/* Both arrays hold a whole line of colours. `left_halves` is NULL unless the span is in hi-res. */
void snes_field_store(snes_field_t *field, span_t span, const int16_t *colors, const int16_t *left_halves,
                      unsigned brightness);
void snes_field_store_black(snes_field_t *field, span_t span);
/* 0x00RRGGBB at a brightness from 0 to 15. */
uint32_t snes_color_rgb(unsigned color, unsigned brightness);

/* The first pixel that the beam has not reached, in the units of the PPU's `position`. */
unsigned snes_beam_position(const snes_ppu_t *ppu);
