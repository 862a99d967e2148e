/* Answers a pixel query. Tiles and sprites are noted when they are fetched, since banks may change before they show. */
#include "machine/pixel_query.h"
#include "systems/nes/board.h"

#include <string.h>

enum { FETCHED_TILE, FETCHED_SPRITE };

static void note_pattern(const nes_t *nes, const nes_window_t *windows, unsigned address, pixel_source_t *source,
                         unsigned x) {
    const nes_window_t *window = &windows[address >> 10];
    pixel_source_tile(source, nes->ppu_bus->memory, address & ~15u, TILES_2BPP_PLANES, x, 0);
    source->tile = (int)(address >> 4 & 0xFF);
    source->tile_y = (int)(address & 7);
    source->bytes = (place_run_t){0};
    if (window->memory)
        source->bytes = (place_run_t){place_make(window->memory->index, window->offset + (address & 0x3F0)), 16, 1};
}

void nes_ppu_explain_tile(const nes_t *nes, int column, unsigned address, const uint32_t *replaced_by) {
    const nes_ppu_t *ppu = &nes->ppu;
    pixel_query_t *query = nes->machine.pixel_query;
    int x = query->x + ppu->fine_x;
    /* The first two tiles of a line are fetched during the line before. */
    if (ppu->scanline + (column < 2) != query->y || column != x / 8) return;
    pixel_source_t source = pixel_source(&nes->machine, "bg1", query->y);
    note_pattern(nes, ppu->background_windows, address, &source, x);
    source.map_address = 0x2000 | (ppu->v & 0x0FFF);
    source.map_value = source.tile;
    source.colour_address = (int)nes_attribute_address(ppu->v);
    if (replaced_by) source.bytes = (place_run_t){place_make(nes->chr->index, *replaced_by & ~15u), 16, 1};
    query->fetched[FETCHED_TILE] = source;
}

/* Secondary OAM does not say which sprite it copied: of equal ones, the first is in front. */
static int sprite_index(const nes_t *nes, const uint8_t *sprite) {
    for (int index = 0; index < 64; index++)
        if (!memcmp(nes->oam->bytes + index * 4, sprite, 4)) return index;
    return PIXEL_NONE;
}

void nes_ppu_explain_sprite(const nes_t *nes, int slot, unsigned address) {
    pixel_query_t *query = nes->machine.pixel_query;
    pixel_source_t *source = &query->fetched[FETCHED_SPRITE];
    const nes_sprite_unit_t *unit = &nes->ppu.sprites[slot];
    if (nes->ppu.scanline + 1 != query->y) return;
    if (slot == 0) source->layer = NULL;
    unsigned x = query->x - unit->x;
    if (source->layer || x >= 8 || !((unit->low | unit->high) << x & 0x80)) return;
    *source = pixel_source(&nes->machine, "obj", query->y);
    source->sprite = sprite_index(nes, nes->secondary_oam->bytes + slot * 4);
    source->flip_x = unit->attributes & SPRITE_FLIP_X;
    source->flip_y = unit->attributes & SPRITE_FLIP_Y;
    source->priority = !(unit->attributes & SPRITE_BEHIND);
    note_pattern(nes, nes->ppu.sprite_windows, address, source, x);
}

void nes_ppu_explain_pixel(const nes_t *nes, const uint8_t *indexes, int from, int to) {
    pixel_query_t *query = nes->machine.pixel_query;
    if (nes->ppu.scanline != query->y || query->x < from || query->x >= to) return;
    int index = indexes[query->x] & 31;
    const pixel_source_t *fetched = &query->fetched[index < 16 ? FETCHED_TILE : FETCHED_SPRITE];
    pixel_source_t source = pixel_source(&nes->machine, nes->ppu.rendering ? "backdrop" : "blank", query->y);
    if (nes->ppu.rendering && index && fetched->layer) {
        source = *fetched;
        source.frame = nes->machine.frame;
        source.value = index & 3;
    }
    source.palette_index = index;
    source.palette_value = nes->palette->bytes[index];
    pixel_answer(query, &source);
}
