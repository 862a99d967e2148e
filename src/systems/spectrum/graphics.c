/* The screen for the graphics tools: one layer, whose attributes are its map. There are no sprites. */
#include "systems/spectrum/board.h"

enum { WIDTH = DISPLAY_COLUMNS * 8, COLOURS = 16 };

static int mode(const machine_t *machine) {
    (void)machine;
    return 0;
}

static void palette(const machine_t *machine, palette_info_t *palette) {
    (void)machine;
    palette->count = COLOURS;
    palette->colours_per_row = COLOURS / 2;
    palette->first_sprite_colour = 0;
    palette->raw_format = "index";
    for (unsigned i = 0; i < COLOURS; i++) palette->colours[i] = (palette_colour_t){ula_colour(i), i};
}

static bool tilemap(const machine_t *machine, int layer, tilemap_info_t *tilemap) {
    (void)machine;
    *tilemap = (tilemap_info_t){.enabled = true,
                                .width = WIDTH,
                                .height = DISPLAY_LINES,
                                .tile_width = 8,
                                .tile_height = 8,
                                .map_address = DISPLAY_ATTRIBUTES,
                                .format = TILES_1BPP,
                                .entry_size = 1,
                                .block_columns = DISPLAY_COLUMNS,
                                .block_rows = DISPLAY_LINES / 8,
                                .block_size = DISPLAY_SIZE - DISPLAY_ATTRIBUTES};
    return layer == 0;
}

static graphics_pixel_t tilemap_pixel(const machine_t *machine, int layer, int x, int y) {
    (void)layer;
    uint16_t cell = ula_cell(spectrum_seen(machine), (unsigned)x % WIDTH / 8, (unsigned)y % DISPLAY_LINES);
    return (graphics_pixel_t){true, ula_colour(cell >> (cell << (x & 7) & 0x80 ? 8 : 12) & 15)};
}

static void screen(const machine_t *machine, screen_info_t *screen) {
    (void)machine;
    *screen = (screen_info_t){.width = WIDTH, .height = DISPLAY_LINES, .sprite_format = TILES_1BPP};
}

const graphics_service_t spectrum_graphics = {
    .layers = (const char *const[]){"bg1", NULL},
    .background_count = 1,
    .tile_memory = "spectrumVideoRam",
    .mode = mode,
    .palette = palette,
    .tilemap = tilemap,
    .tilemap_pixel = tilemap_pixel,
    .screen = screen,
};
