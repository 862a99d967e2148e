/* The PPU's answer to a pixel query. Everything here needs the machine to have one. */
#pragma once

#include "machine/pixel_query.h"
#include "systems/snes/ppu/pipeline.h"
#include "systems/snes/ppu/sprites.h"

/* What the two screens hold at a pixel, and what the colour window decides there. */
typedef struct {
    int16_t main, sub;
    bool hires, black, math_allowed;
} snes_pixel_mix_t;

/* The pixel that is asked about; `y` is its scanline. */
static inline graphics_point_t snes_asked_point(const pixel_query_t *query) {
    return (graphics_point_t){query->x >> (query->width > SNES_PPU_WIDTH),
                              (query->y >> (query->height > SNES_PPU_OVERSCAN_HEIGHT)) + 1};
}

static inline bool snes_span_is_asked(const snes_ppu_t *ppu, span_t span) {
    if (LIKELY(!ppu->machine->pixel_query)) return false;
    graphics_point_t asked = snes_asked_point(ppu->machine->pixel_query);
    return asked.y == span.line && asked.x >= span.from && asked.x < span.to;
}

/* For each sprite of a line, from the back one to the front one: its row `y` is drawn up to a column of tiles. */
void snes_explain_sprite(const snes_ppu_t *ppu, int line, unsigned index, unsigned y, int columns_end);
void snes_explain_pixel(const snes_ppu_t *ppu, snes_pixel_mix_t mix);
