/* Answers a pixel query: from the pixel that won on a screen back to its layer, map entry and tile. */
#include "systems/snes/ppu/explain.h"

static const char *const layer_names[] = {"bg1", "bg2", "bg3", "bg4", "obj", "backdrop"};

/* No two layers of a mode share a depth. */
static int layer_of(const snes_ppu_t *ppu, int16_t pixel) {
    int16_t depth = pixel >> PIXEL_DEPTH_SHIFT << PIXEL_DEPTH_SHIFT;
    if (!depth) return SNES_LAYER_BACKDROP;
    for (int layer = 0; layer < SNES_PPU_BACKGROUNDS; layer++)
        if (background_planes(ppu, layer) &&
            (depth == background_depth(ppu, layer, false) || depth == background_depth(ppu, layer, true)))
            return layer;
    return SNES_LAYER_OBJ;
}

static void explain_mode7(const snes_ppu_t *ppu, int x, int line, pixel_source_t *source) {
    graphics_point_t at =
        snes_mode7_point(&ppu->mode7, x, has_mosaic(ppu, SNES_LAYER_BG1) ? ppu->mosaic_block_line : line);
    source->tile = 0;
    if (!ppu->mode7.large_map || !((at.x | at.y) & ~0x3FF)) {
        source->map_address = (at.y & 0x3F8) << 5 | (at.x & 0x3F8) >> 2;
        source->tile = source->map_value = ppu->vram->bytes[source->map_address];
    }
    pixel_source_tile(source, ppu->vram, source->tile * 128, TILES_MODE7, at.x, at.y);
    source->value = mode7_pixel(ppu->vram->bytes, source->tile, at.x, at.y);
}

static void explain_background(const snes_ppu_t *ppu, int layer, graphics_point_t at, pixel_source_t *source) {
    const snes_background_t *background = &ppu->layers[layer];
    unsigned planes = background_planes(ppu, layer);
    bool wide = background->large_tiles || has_hires_tiles(ppu);
    unsigned address = map_row_address(background, at.y) + map_column_offset(background, at.x >> (3 + wide));
    unsigned entry = vram_word(ppu->vram->bytes, address);
    source->map_address = (int)(address & VRAM_WORD_MASK) * 2;
    source->map_value = (int)entry;
    source->flip_x = entry & MAP_FLIP_X;
    source->flip_y = entry & MAP_FLIP_Y;
    source->priority = !!(entry & MAP_PRIORITY);
    source->tile = (int)map_tile(background, wide, entry, at.x, at.y);
    source->value = map_pixels(ppu->vram->bytes, background, planes, wide, entry, at.x, at.y)[at.x & 7];
    tile_format_t deep_format = planes == 4 ? TILES_4BPP : TILES_8BPP;
    pixel_source_tile(source, ppu->vram, ((background->chr_address + source->tile * planes * 4) & VRAM_WORD_MASK) * 2,
                      planes == 2 ? TILES_2BPP : deep_format, at.x, at.y);
}

void snes_explain_sprite(const snes_ppu_t *ppu, int line, unsigned index, unsigned y, int columns_end) {
    pixel_query_t *query = ppu->machine->pixel_query;
    snes_sprite_t sprite = snes_sprite_decode(ppu, index);
    graphics_point_t asked = snes_asked_point(query);
    int x = asked.x - sprite.x;
    if (line != asked.y || x < 0 || x / 8 >= columns_end) return;
    int16_t value = snes_sprite_pixels(ppu, &sprite, x / 8, y)[x & 7];
    if (!value) return;
    pixel_source_t source = pixel_source(ppu->machine, "obj", line);
    source.sprite = (int)index;
    source.flip_x = sprite.flip_x;
    source.flip_y = sprite.flip_y;
    source.priority = (int)sprite.priority;
    source.value = value;
    unsigned column = (sprite.flip_x ? x ^ (sprite.width - 1) : x) / 8;
    unsigned row = (sprite.flip_y ? y ^ (sprite.width - 1) : y) / 8;
    unsigned address = snes_sprite_tile_address(ppu, &sprite, column, row);
    source.tile = (int)(address / 16 % 256);
    pixel_source_tile(&source, ppu->vram, address * 2, TILES_4BPP, x, y);
    query->fetched[0] = source;
}

static pixel_source_t explain_layer(const snes_ppu_t *ppu, int16_t pixel, bool on_main) {
    const pixel_query_t *query = ppu->machine->pixel_query;
    graphics_point_t asked = snes_asked_point(query);
    int layer = layer_of(ppu, pixel);
    pixel_source_t source = pixel_source(ppu->machine, layer_names[layer], asked.y);
    bool background = layer < SNES_PPU_BACKGROUNDS;
    if (background && has_mosaic(ppu, layer)) asked.x -= asked.x % MAX(ppu->mosaic_size, 1);
    if (layer == SNES_LAYER_OBJ && query->fetched[0].layer)
        source = query->fetched[0];
    else if (background && ppu->bg_mode == 7)
        explain_mode7(ppu, asked.x, asked.y, &source);
    else if (background)
        explain_background(ppu, layer, snes_background_point(ppu, layer, asked.x, asked.y, on_main), &source);
    if (background && has_direct_color(ppu, layer)) return source;
    source.palette_index = pixel & PIXEL_COLOR;
    source.palette_value = word_at(ppu->cgram->bytes, source.palette_index) & 0x7FFF;
    return source;
}

static pixel_source_t explain_mix(const snes_ppu_t *ppu, snes_pixel_mix_t mix) {
    const pixel_query_t *query = ppu->machine->pixel_query;
    if (mix.hires && query->width > SNES_PPU_WIDTH && query->x % 2 == 0) return explain_layer(ppu, mix.sub, false);
    int main_layer = layer_of(ppu, mix.main);
    bool direct = main_layer == SNES_LAYER_BG1 && has_direct_color(ppu, main_layer);
    bool math = mix.math_allowed && (direct ? layer_math(ppu, main_layer) : mix.main & PIXEL_MATH);
    bool with_sub = math && ppu->color_math_add_subscreen && mix.sub;
    /* Over a backdrop, or over black, it is the sub screen that gives the picture its shape. */
    if (with_sub && (mix.black || main_layer == SNES_LAYER_BACKDROP)) {
        pixel_source_t source = explain_layer(ppu, mix.sub, false);
        source.blended_with = mix.black ? NULL : layer_names[main_layer];
        return source;
    }
    pixel_source_t source =
        mix.black ? pixel_source(ppu->machine, "blank", snes_asked_point(query).y) : explain_layer(ppu, mix.main, true);
    if (with_sub)
        source.blended_with = layer_names[layer_of(ppu, mix.sub)];
    else if (math && (ppu->fixed_color || (ppu->color_math_halve_result && !ppu->color_math_add_subscreen)))
        source.blended_with = "fixedColor";
    return source;
}

void snes_explain_pixel(const snes_ppu_t *ppu, snes_pixel_mix_t mix) {
    pixel_query_t *query = ppu->machine->pixel_query;
    bool other_field = query->height > SNES_PPU_OVERSCAN_HEIGHT && (query->y & 1) != ppu->beam->field;
    if (other_field && query->answered) return;
    pixel_source_t source = explain_mix(ppu, mix);
    pixel_answer(query, &source);
}
