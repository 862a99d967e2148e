/* How the PPU finds and decodes tiles, eight pixels at a time. Drawing and the graphics service share it. */
#pragma once

#include "base/compiler.h"
#include "systems/snes/ppu/ppu.h"

#include <string.h>

enum {
    MAP_TILE = 0x03FF,
    MAP_PALETTE_SHIFT = 10,
    MAP_PRIORITY = 0x2000,
    MAP_FLIP_X = 0x4000,
    MAP_FLIP_Y = 0x8000,
    VRAM_WORD_MASK = 0x7FFF,
    FIRST_SPRITE_COLOR = 128,
};

typedef int16_t pixels8_t __attribute__((vector_size(16)));

ALWAYS_INLINE pixels8_t pixels8_of(int16_t value) {
    return (pixels8_t){value, value, value, value, value, value, value, value};
}

ALWAYS_INLINE pixels8_t pixels8_load(const int16_t *from) {
    pixels8_t pixels;
    memcpy(&pixels, from, sizeof pixels);
    return pixels;
}

ALWAYS_INLINE void pixels8_store(int16_t *to, pixels8_t pixels) { memcpy(to, &pixels, sizeof pixels); }

ALWAYS_INLINE uint16_t word_at(const uint8_t *bytes, size_t index) {
    uint16_t word;
    memcpy(&word, bytes + index * 2, sizeof word);
    return word;
}

ALWAYS_INLINE uint16_t vram_word(const uint8_t *vram, unsigned address) {
    return word_at(vram, address & VRAM_WORD_MASK);
}

/* A word holds one row of two bit planes, leftmost pixel highest; further pairs of planes follow 8 words apart. */
ALWAYS_INLINE pixels8_t tile_row(const uint8_t *vram, unsigned address, unsigned planes, bool flip) {
    static const pixels8_t bits[2][2] = {
        {{0x80, 0x40, 0x20, 0x10, 8, 4, 2, 1}, {INT16_MIN, 0x4000, 0x2000, 0x1000, 0x800, 0x400, 0x200, 0x100}},
        {{1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80}, {0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, INT16_MIN}},
    };
    pixels8_t low = bits[flip][0], high = bits[flip][1], row = {0};
    const uint8_t *words = vram + (size_t)(address & VRAM_WORD_MASK) * 2;
    for (unsigned pair = planes / 2; pair-- > 0;) {
        pixels8_t word = pixels8_of((int16_t)word_at(words, pair * 8));
        row = row + row - ((word & high) == high); /* a true comparison is -1 */
        row = row + row - ((word & low) == low);
    }
    return row;
}

/* Bits a pixel, or 0 where the mode has no such background. */
static inline unsigned background_planes(const snes_ppu_t *ppu, int layer) {
    static const uint8_t planes[8][SNES_PPU_BACKGROUNDS] = {{2, 2, 2, 2}, {4, 4, 2}, {4, 4}, {8, 4},
                                                            {8, 2},       {4, 2},    {4},    {8}};
    if (ppu->bg_mode == 7 && layer == SNES_LAYER_BG2 && ppu->ext_bg_enabled) return 7;
    return planes[ppu->bg_mode][layer];
}

/* Modes 5 and 6 have 512 pixels a line, and their map entries are always 16 of those wide. */
static inline bool has_hires_tiles(const snes_ppu_t *ppu) { return ppu->bg_mode == 5 || ppu->bg_mode == 6; }

static inline bool has_direct_color(const snes_ppu_t *ppu, int layer) {
    return ppu->direct_color_mode && background_planes(ppu, layer) == 8;
}

/* The pixel is BBGGGRRR, and the map's palette number adds one lower bit to each as bgr. */
static inline uint16_t direct_color(unsigned pixel, unsigned palette) {
    unsigned red = (pixel & 7) << 2 | (palette & 1) << 1;
    unsigned green = (pixel >> 3 & 7) << 2 | (palette & 2);
    unsigned blue = (pixel >> 6 & 3) << 3 | (palette & 4);
    return red | green << 5 | blue << 10;
}

/* In mode 0 each background has 32 colours of its own. */
static inline unsigned background_first_color(const snes_ppu_t *ppu, int layer) {
    return ppu->bg_mode == 0 ? layer * 32 : 0;
}

/* A map is one to four screens of 32x32 entries. */
ALWAYS_INLINE unsigned map_row_address(const snes_background_t *background, unsigned y) {
    unsigned row = y >> (3 + background->large_tiles);
    unsigned lower_screens = background->double_height && (row & 32) ? 0x400u << background->double_width : 0;
    return background->tilemap_address + (row & 31) * 32 + lower_screens;
}

ALWAYS_INLINE unsigned map_column_offset(const snes_background_t *background, unsigned column) {
    return (column & 31) + (column & background->double_width * 32u) * 32;
}

ALWAYS_INLINE uint16_t map_entry(const uint8_t *vram, const snes_background_t *background, bool wide, unsigned x,
                                 unsigned y) {
    return vram_word(vram, map_row_address(background, y) + map_column_offset(background, x >> (3 + wide)));
}

/* The tile at (x, y) of a map, given the entry there. A large tile is tiles n, n+1, n+16 and n+17. */
ALWAYS_INLINE unsigned map_tile(const snes_background_t *background, bool wide, unsigned entry, unsigned x,
                                unsigned y) {
    bool flip_x = entry & MAP_FLIP_X;
    unsigned row = entry & MAP_FLIP_Y ? ~y : y;
    return (entry + (((x >> 3) ^ flip_x) & wide) + (row & background->large_tiles * 8u) * 2) & MAP_TILE;
}

/* The eight pixels around that place. */
ALWAYS_INLINE pixels8_t map_pixels(const uint8_t *vram, const snes_background_t *background, unsigned planes, bool wide,
                                   unsigned entry, unsigned x, unsigned y) {
    unsigned row = entry & MAP_FLIP_Y ? ~y : y, tile = map_tile(background, wide, entry, x, y);
    unsigned address = (background->chr_address & 0x7000) + tile * planes * 4 + (row & 7);
    return tile_row(vram, address, planes, entry & MAP_FLIP_X);
}

/* Mode 7 keeps its 128x128 map in the low bytes of VRAM and its tiles, a byte a pixel, in the high bytes. */
ALWAYS_INLINE unsigned mode7_tile(const uint8_t *vram, unsigned x, unsigned y) {
    return vram[(y & 0x3F8) << 5 | (x & 0x3F8) >> 2];
}

ALWAYS_INLINE unsigned mode7_pixel(const uint8_t *vram, unsigned tile, unsigned x, unsigned y) {
    return vram[tile * 128 + (y & 7) * 16 + (x & 7) * 2 + 1];
}
