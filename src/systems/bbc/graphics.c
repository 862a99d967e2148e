/* The screen for the graphics tools: a palette and one layer, which is a bitmap and has no map. There are no sprites.
 */
#include "systems/bbc/board.h"

enum { TELETEXT_MODE = 7, TEXT_ROW_RASTERS = 8 };

unsigned bbc_bits_per_pixel(const video_t *video) { return CLAMP(8 / video_pixels_per_byte(video), 1, 4); }

/* The modes for text alone leave gaps between rows. 16 colours at 1 MHz are known as mode 8. */
int bbc_screen_mode(const machine_t *machine) {
    const video_t *video = &bbc_seen(machine)->video;
    bool gaps = video->crtc.registers[CRTC_LAST_RASTER] >= TEXT_ROW_RASTERS;
    unsigned depth = bbc_bits_per_pixel(video);
    if (video->control & ULA_TELETEXT) return TELETEXT_MODE;
    if (video->control & ULA_FAST_CLOCK) return depth == 4 ? 2 : depth == 2 ? 1 : gaps ? 3 : 0;
    return depth == 4 ? 8 : depth == 2 ? 5 : gaps ? 6 : 4;
}

static void palette(const machine_t *machine, palette_info_t *palette) {
    const bbc_t *board = bbc_seen(machine);
    palette->count = palette->colours_per_row = BBC_PALETTE_SIZE;
    palette->first_sprite_colour = 0;
    palette->raw_format = "index";
    for (unsigned i = 0; i < BBC_PALETTE_SIZE; i++)
        palette->colours[i] = (palette_colour_t){monitor_rgb(video_colour(board, i)), board->palette->bytes[i]};
}

static bool tilemap(const machine_t *machine, int layer, tilemap_info_t *tilemap) {
    (void)machine, (void)layer;
    *tilemap = (tilemap_info_t){0};
    return false;
}

static void screen(const machine_t *machine, screen_info_t *screen) {
    const video_t *video = &bbc_seen(machine)->video;
    const uint8_t *registers = video->crtc.registers;
    bool teletext = video->control & ULA_TELETEXT;
    *screen = (screen_info_t){
        .width = registers[CRTC_H_DISPLAYED] * (teletext ? SAA5050_WIDTH : (int)video_pixels_per_byte(video)),
        .height = registers[CRTC_V_DISPLAYED] * (teletext ? 2 * SAA5050_LINES : registers[CRTC_LAST_RASTER] + 1),
        .sprite_format = TILES_1BPP};
}

const graphics_service_t bbc_graphics = {
    .layers = (const char *const[]){"bg1", NULL},
    .background_count = 1,
    .tile_memory = "bbcRam",
    .mode = bbc_screen_mode,
    .palette = palette,
    .tilemap = tilemap,
    .screen = screen,
};
