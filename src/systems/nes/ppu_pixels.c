/* Background fetches, sprite 0 and the picture. The line's tiles stand in for the PPU's shift registers. */
#include "systems/nes/board.h"

#include <string.h>

static uint8_t name_at(const nes_ppu_t *ppu, unsigned v) {
    return nes_window_read(ppu->windows, 0x2000 | (v & 0x0FFF));
}

static uint8_t palette_at(const nes_ppu_t *ppu, unsigned v) {
    uint8_t attributes = nes_window_read(ppu->windows, nes_attribute_address(v));
    return attributes >> ((v >> 4 & 4) | (v & 2)) & 3;
}

static unsigned pattern_address(const nes_ppu_t *ppu, uint8_t name, unsigned v) {
    return (ppu->control & PPUCTRL_BACKGROUND_HIGH) << 8 | name << 4 | v >> 12;
}

ALWAYS_INLINE uint8_t fetch_pattern(nes_t *nes, const nes_window_t *windows, unsigned address) {
    const nes_window_t *window = &windows[address >> 10];
    uint8_t bits = window->bytes[address & 0x3FF];
    if (nes->machine.draw && window->memory)
        probe_log_use(&nes->machine, window->memory, window->offset + (address & 0x3FF), NES_LOGGED_DRAWN);
    if (UNLIKELY(nes->mapper.pattern_read)) nes->mapper.pattern_read(nes, address);
    return bits;
}

uint8_t nes_ppu_fetch_pattern(nes_t *nes, const nes_window_t *windows, unsigned address) {
    return fetch_pattern(nes, windows, address);
}

static bool replace_tile(const nes_t *nes, int column, unsigned v, nes_tile_t *tile, uint32_t *offset) {
    if (!nes->mapper.replace_tile || !nes->mapper.replace_tile(nes, column, v, tile, offset)) return false;
    *offset %= nes->chr->size;
    tile->low = nes->chr->bytes[*offset];
    tile->high = nes->chr->bytes[*offset | 8];
    return true;
}

nes_tile_t nes_ppu_peek_tile(const nes_t *nes, unsigned v) {
    const nes_ppu_t *ppu = &nes->ppu;
    nes_tile_t tile = {.name = name_at(ppu, v), .palette = palette_at(ppu, v)};
    uint32_t offset;
    if (replace_tile(nes, -1, v, &tile, &offset)) return tile;
    tile.low = nes_window_read(ppu->background_windows, pattern_address(ppu, tile.name, v));
    tile.high = nes_window_read(ppu->background_windows, pattern_address(ppu, tile.name, v) + 8);
    return tile;
}

/* Each bit in a byte of its own, the highest first. */
static uint64_t spread(uint8_t bits) { return (bits * 0x8040201008040201u >> 7) & 0x0101010101010101u; }

ALWAYS_INLINE void finish_tile(nes_t *nes, int column, nes_tile_t tile) {
    uint32_t offset;
    bool replaced = replace_tile(nes, column, nes->ppu.v, &tile, &offset);
    if (UNLIKELY(nes->machine.pixel_query))
        nes_ppu_explain_tile(nes, column, pattern_address(&nes->ppu, tile.name, nes->ppu.v), replaced ? &offset : NULL);
    if (UNLIKELY(replaced) && nes->machine.draw) {
        probe_log_use(&nes->machine, nes->chr, offset, NES_LOGGED_DRAWN);
        probe_log_use(&nes->machine, nes->chr, offset | 8, NES_LOGGED_DRAWN);
    }
    uint64_t low = spread(tile.low), high = spread(tile.high);
    uint64_t pixels = low | high << 1 | (low | high) * (tile.palette << 2);
    memcpy(nes->ppu.background + column * 8, &pixels, sizeof pixels);
    nes_ppu_step_x(&nes->ppu, 1);
}

/* The dots of one tile, which count from 1 to 8. */
ALWAYS_INLINE void fetch_part(nes_t *nes, int column, nes_tile_t *tile, int from, int to) {
    const nes_ppu_t *ppu = &nes->ppu;
    if (from < 1) tile->name = name_at(ppu, ppu->v);
    if (from < 3 && to >= 3) tile->palette = palette_at(ppu, ppu->v);
    unsigned address = pattern_address(ppu, tile->name, ppu->v);
    if (from < 5 && to >= 5) tile->low = fetch_pattern(nes, ppu->background_windows, address);
    if (from < 7 && to >= 7) tile->high = fetch_pattern(nes, ppu->background_windows, address + 8);
    if (to >= 8) finish_tile(nes, column, *tile);
}

void nes_ppu_fetch_tiles(nes_t *nes, int column, int from, int to) {
    nes_tile_t tile = nes->ppu.tile;
    for (int start = from & ~7; start < to; start += 8) {
        if (start >= from && start + 8 <= to)
            fetch_part(nes, column + start / 8, &tile, 0, 8);
        else
            fetch_part(nes, column + start / 8, &tile, from - start, to - start);
    }
    nes->ppu.tile = tile;
}

void nes_ppu_miss_tiles(nes_t *nes, int column, int from, int to) {
    memset(nes->ppu.background + column * 8 + (from & ~7), 0, (to & ~7) - (from & ~7));
    nes->ppu.tile = (nes_tile_t){0};
}

static unsigned sprite_pixel(const nes_sprite_unit_t *sprite, int x) {
    int bit = 7 - (x - sprite->x);
    return (sprite->low >> bit & 1) | (sprite->high >> bit & 1) << 1;
}

/* The first pixel at which a layer shows. */
static int left_edge(const nes_ppu_t *ppu, uint8_t layer, uint8_t in_left_column) {
    if (!(ppu->mask & layer)) return NES_WIDTH;
    return ppu->mask & in_left_column ? 0 : 8;
}

/* Pixel x leaves on dot x + 1, so a span of dots is the pixels from `from` to just before `to`. */
void nes_ppu_test_sprite0(nes_t *nes, int from, int to) {
    nes_ppu_t *ppu = &nes->ppu;
    const nes_sprite_unit_t *sprite = &ppu->sprites[0];
    from = MAX(from, left_edge(ppu, PPUMASK_BACKGROUND, PPUMASK_BACKGROUND_LEFT));
    from = MAX(from, left_edge(ppu, PPUMASK_SPRITES, PPUMASK_SPRITES_LEFT));
    to = MIN(to, MIN(sprite->x + 8, NES_WIDTH - 1)); /* the last column never hits */
    for (int x = MAX(from, sprite->x); x < to; x++) {
        if (!sprite_pixel(sprite, x) || !ppu->background[x + ppu->fine_x]) continue;
        ppu->status |= PPUSTATUS_SPRITE0;
        if (probe_wants_event(&nes->machine, NES_EVENT_SPRITE0))
            probe_event(&nes->machine, NES_EVENT_SPRITE0, ppu->scanline, 0x2002, x, "sprite 0 hit at x %d, y %d", x,
                        ppu->scanline);
        return;
    }
}

/* The first opaque sprite owns a pixel, even where it then lies behind the background. */
static void add_sprites(const nes_ppu_t *ppu, uint8_t *indexes, int from, int to) {
    enum { OWNED = 0x80 };
    for (const nes_sprite_unit_t *sprite = ppu->sprites; sprite < ppu->sprites + ppu->sprite_count; sprite++) {
        for (int x = MAX(from, sprite->x); x < MIN(to, sprite->x + 8); x++) {
            unsigned pixel = sprite_pixel(sprite, x);
            if (!pixel || (indexes[x] & OWNED)) continue;
            if (!indexes[x] || !(sprite->attributes & SPRITE_BEHIND))
                indexes[x] = 16 | (sprite->attributes & 3) << 2 | pixel;
            indexes[x] |= OWNED;
        }
    }
}

void nes_ppu_draw(nes_t *nes, int from, int to) {
    nes_ppu_t *ppu = &nes->ppu;
    uint8_t indexes[NES_WIDTH];
    /* With rendering off, an address that points into the palette shows that colour. */
    memset(indexes + from, !ppu->rendering && (ppu->v & 0x3F00) == 0x3F00 ? ppu->v & 31 : 0, to - from);
    if (ppu->rendering) {
        int background = MAX(from, left_edge(ppu, PPUMASK_BACKGROUND, PPUMASK_BACKGROUND_LEFT));
        int sprites = MAX(from, left_edge(ppu, PPUMASK_SPRITES, PPUMASK_SPRITES_LEFT));
        if (background < to && !(nes->machine.hidden_layers & NES_LAYER_BACKGROUND))
            memcpy(indexes + background, ppu->background + background + ppu->fine_x, to - background);
        if (!(nes->machine.hidden_layers & NES_LAYER_SPRITES)) add_sprites(ppu, indexes, sprites, to);
    }
    if (UNLIKELY(nes->machine.pixel_query)) nes_ppu_explain_pixel(nes, indexes, from, to);
    uint16_t colours[32], kept = ppu->mask & PPUMASK_GREY ? 0x30 : 0x3F, emphasis = (ppu->mask & 0xE0) << 1;
    for (int i = 0; i < 32; i++) colours[i] = (nes->palette->bytes[i] & kept) | emphasis;
    uint16_t *line = ppu->pictures[!ppu->shown_picture] + ppu->scanline * NES_WIDTH;
    for (int x = from; x < to; x++) line[x] = colours[indexes[x] & 31];
}
