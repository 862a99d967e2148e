/* The tiled backgrounds of modes 0-6, and the rotated one of mode 7. */
#include "systems/snes/ppu/pipeline.h"

enum { OFFSET_FOR_BG1 = 0x2000, OFFSET_IS_VERTICAL = 0x8000, OFFSET_BITS = 0x3FF };

typedef struct {
    unsigned x, y;
} scroll_t;

/* In modes 2, 4 and 6, BG3's map holds scroll values for every column of tiles but the first. */
static scroll_t column_scroll(const snes_ppu_t *ppu, int layer, unsigned column) {
    const snes_background_t *table = &ppu->layers[SNES_LAYER_BG3];
    scroll_t scroll = {ppu->layers[layer].hscroll, ppu->layers[layer].vscroll};
    if (column == 0) return scroll;
    bool wide = table->large_tiles && !has_hires_tiles(ppu);
    unsigned x = (column - 1) * 8 + (table->hscroll & ~7u), applies = OFFSET_FOR_BG1 << layer;
    unsigned horizontal = map_entry(ppu->vram->bytes, table, wide, x, table->vscroll), vertical = 0;
    if (ppu->bg_mode != 4) {
        vertical = map_entry(ppu->vram->bytes, table, wide, x, table->vscroll + 8);
    } else if (horizontal & OFFSET_IS_VERTICAL) {
        vertical = horizontal;
        horizontal = 0;
    }
    if (horizontal & applies) scroll.x = horizontal & OFFSET_BITS;
    if (vertical & applies) scroll.y = vertical & OFFSET_BITS;
    return scroll;
}

/* What stays the same along a line of one background. */
typedef struct {
    const uint8_t *vram;
    snes_background_t registers;
    bool wide;
    pixels8_t attributes[16]; /* by a map entry's priority and palette */
} tile_source_t;

ALWAYS_INLINE void draw_tiles(const tile_source_t *source, unsigned planes, bool wide, unsigned x, unsigned y,
                              int count, int16_t *restrict pixels) {
    const snes_background_t registers = source->registers;
    const uint8_t *vram = source->vram;
    unsigned row_address = map_row_address(&registers, y), previous = UINT32_MAX;
    pixels8_t drawn = {0};
    for (; count > 0; count--, x += 8, pixels += 8) {
        unsigned entry = vram_word(vram, row_address + map_column_offset(&registers, x >> (3 + wide)));
        if (wide || entry != previous) { /* runs of one tile fill most maps */
            pixels8_t colors = map_pixels(vram, &registers, planes, wide, entry, x, y);
            drawn = (colors | source->attributes[entry >> MAP_PALETTE_SHIFT & 15]) & ~(colors == 0);
            previous = entry;
        }
        pixels8_store(pixels, drawn);
    }
}

static void draw_run(const tile_source_t *source, unsigned planes, unsigned x, unsigned y, int count, int16_t *pixels) {
    switch (planes + source->wide) {
    case 2: draw_tiles(source, 2, false, x, y, count, pixels); break;
    case 3: draw_tiles(source, 2, true, x, y, count, pixels); break;
    case 4: draw_tiles(source, 4, false, x, y, count, pixels); break;
    case 5: draw_tiles(source, 4, true, x, y, count, pixels); break;
    default: draw_tiles(source, 8, source->wide, x, y, count, pixels); break;
    }
}

static void fill_attributes(const snes_ppu_t *ppu, int layer, unsigned planes, pixels8_t attributes[16]) {
    bool direct = has_direct_color(ppu, layer);
    int16_t common = direct ? 0 : layer_math(ppu, layer) | background_first_color(ppu, layer);
    pixels8_t step = pixels8_of(direct ? 1 << PIXEL_PALETTE_SHIFT : planes == 8 ? 0 : 1 << planes);
    for (int priority = 0; priority < 2; priority++) {
        pixels8_t value = pixels8_of(background_depth(ppu, layer, priority) | common);
        for (int palette = 0; palette < 8; palette++, value += step) attributes[priority * 8 + palette] = value;
    }
}

static unsigned line_before_scroll(const snes_ppu_t *ppu, int layer, int line) {
    bool mosaic = has_mosaic(ppu, layer);
    unsigned y = mosaic ? ppu->mosaic_block_line : line;
    return has_hires_tiles(ppu) && ppu->screen_interlace ? y * 2 + (ppu->beam->field && !mosaic) : y;
}

static bool has_offset_per_tile(const snes_ppu_t *ppu) {
    return ppu->bg_mode == 2 || ppu->bg_mode == 4 || ppu->bg_mode == 6;
}

graphics_point_t snes_background_point(const snes_ppu_t *ppu, int layer, int x, int line, bool on_main) {
    x += ppu->layers[layer].hscroll & 7;
    scroll_t scroll = column_scroll(ppu, layer, has_offset_per_tile(ppu) ? x / 8 : 0);
    x += (int)(scroll.x & ~7u);
    if (has_hires_tiles(ppu)) x = x * 2 + (on_main && !has_mosaic(ppu, layer));
    return (graphics_point_t){x, (int)(line_before_scroll(ppu, layer, line) + scroll.y)};
}

void snes_draw_background(const snes_ppu_t *ppu, int layer, span_t span, int16_t *pixels) {
    const snes_background_t *background = &ppu->layers[layer];
    unsigned planes = background_planes(ppu, layer), hires = has_hires_tiles(ppu);
    tile_source_t source;
    source.vram = ppu->vram->bytes;
    source.registers = *background;
    source.wide = hires || background->large_tiles;
    fill_attributes(ppu, layer, planes, source.attributes);

    unsigned y = line_before_scroll(ppu, layer, span.line);
    int fine = background->hscroll & 7, scale = 1 + hires;
    int first = (span.from + fine) / 8, end = (span.to + fine + 7) / 8;
    bool offset_per_tile = has_offset_per_tile(ppu);
    int run = offset_per_tile ? 1 : end - first;
    for (int column = first; column < end; column += run) {
        scroll_t scroll = column_scroll(ppu, layer, offset_per_tile ? column : 0);
        draw_run(&source, planes, ((scroll.x & ~7u) + column * 8) * scale, y + scroll.y, run * scale,
                 pixels + (column * 8 - fine) * scale);
    }
}

/* The distance from the centre keeps its sign and ten bits. */
static int mode7_origin(int scroll, int center) {
    int distance = scroll - center;
    return distance & 0x2000 ? distance | ~0x3FF : distance & 0x3FF;
}

/* The hardware drops six bits of each product before it adds them (fullsnes, "Rotation/Scaling"). */
static int mode7_line_start(const snes_mode7_t *mode7, int across, int down, int center, int y) {
    return (across * mode7_origin(mode7->hscroll, mode7->center_x) & ~63) +
           (down * mode7_origin(mode7->vscroll, mode7->center_y) & ~63) + (down * y & ~63) + center * 256;
}

graphics_point_t snes_mode7_point(const snes_mode7_t *mode7, int x, int line) {
    const int16_t *matrix = mode7->matrix;
    if (mode7->horizontal_mirroring) x = 255 - x;
    if (mode7->vertical_mirroring) line = 255 - line;
    return (graphics_point_t){
        (mode7_line_start(mode7, matrix[0], matrix[1], mode7->center_x, line) + matrix[0] * x) >> 8,
        (mode7_line_start(mode7, matrix[2], matrix[3], mode7->center_y, line) + matrix[2] * x) >> 8};
}

static void sample_mode7(const snes_ppu_t *ppu, span_t span, int y, int16_t *restrict pixels) {
    const snes_mode7_t *mode7 = &ppu->mode7;
    const uint8_t *vram = ppu->vram->bytes;
    int a = mode7->matrix[0], b = mode7->matrix[1], c = mode7->matrix[2], d = mode7->matrix[3];
    int x = mode7->horizontal_mirroring ? 255 - span.from : span.from;
    if (mode7->vertical_mirroring) y = 255 - y;
    unsigned u = mode7_line_start(mode7, a, b, mode7->center_x, y) + a * x;
    unsigned v = mode7_line_start(mode7, c, d, mode7->center_y, y) + c * x;
    unsigned u_step = mode7->horizontal_mirroring ? -a : a, v_step = mode7->horizontal_mirroring ? -c : c;
    unsigned outside = mode7->large_map ? ~0x3FFFFu : 0;
    for (x = span.from; x < span.to; x++, u += u_step, v += v_step) {
        if (LIKELY(!((u | v) & outside)))
            pixels[x] = mode7_pixel(vram, mode7_tile(vram, u >> 8, v >> 8), u >> 8, v >> 8);
        else
            pixels[x] = mode7->fill_with_tile0 ? mode7_pixel(vram, 0, u >> 8, v >> 8) : 0;
    }
}

/* EXTBG's BG2 shows the same pixels with bit 7 as their priority, and takes its vertical mosaic from BG1. */
void snes_draw_mode7(const snes_ppu_t *ppu, int layer, span_t span, int16_t *pixels) {
    sample_mode7(ppu, span, has_mosaic(ppu, SNES_LAYER_BG1) ? ppu->mosaic_block_line : span.line, pixels);
    bool extended = layer == SNES_LAYER_BG2;
    int16_t math = has_direct_color(ppu, layer) ? 0 : layer_math(ppu, layer), color_bits = extended ? 0x7F : 0xFF;
    int16_t low = background_depth(ppu, layer, false) | math, high = background_depth(ppu, layer, extended) | math;
    for (int x = span.from; x < span.to; x++) {
        int16_t color = pixels[x] & color_bits;
        pixels[x] = color ? color | (pixels[x] > 0x7F ? high : low) : 0;
    }
}
