/* The VDP's colours, and the frames that drawn lines add up to. */
#include "systems/sega8/vdp.h"

#include <string.h>

/* The Master System shows the TMS9918's modes in fixed colours of its own; the Game Gear uses its sprite palette. */
unsigned vdp_raw_colour(const vdp_t *vdp, unsigned index) {
    static const uint8_t fixed[16] = {0x00, 0x00, 0x08, 0x0C, 0x10, 0x30, 0x01, 0x3C,
                                      0x02, 0x03, 0x05, 0x0F, 0x04, 0x33, 0x15, 0x3F};
    if (vdp->model == VDP_TMS9918) return index % 16;
    if (vdp->model != VDP_GAME_GEAR) return vdp_in_mode_4(vdp) ? vdp->cram->bytes[index] & 0x3F : fixed[index % 16];
    const uint8_t *word = vdp->cram->bytes + 2 * (size_t)(vdp_in_mode_4(vdp) ? index : index | 16);
    return word[0] | (word[1] & 0x0F) << 8;
}

void vdp_refresh_colour(vdp_t *vdp, unsigned index) {
    unsigned raw = vdp_raw_colour(vdp, index);
    if (vdp->model == VDP_TMS9918)
        vdp->colours[index] = tms9918_colours[raw];
    else if (vdp->model == VDP_GAME_GEAR)
        vdp->colours[index] = ((raw & 15) << 16 | (raw >> 4 & 15) << 8 | raw >> 8) * 0x11;
    else
        vdp->colours[index] = ((raw & 3) << 16 | (raw >> 2 & 3) << 8 | raw >> 4) * 0x55;
    if (!vdp_in_mode_4(vdp)) vdp->colours[index ^ 16] = vdp->colours[index];
}

void vdp_refresh_colours(vdp_t *vdp) {
    for (unsigned index = 0; index < VDP_COLOURS; index++) vdp_refresh_colour(vdp, index);
}

/* The Game Gear's screen is the middle of the VDP's picture. */
static int first_shown_line(const vdp_t *vdp, int height) {
    return vdp->model == VDP_GAME_GEAR ? MAX(height - VDP_LCD_HEIGHT, 0) / 2 : 0;
}

uint8_t *vdp_open_line(vdp_t *vdp) {
    if (vdp->lines_drawn != vdp->line) return NULL;
    vdp->lines_drawn++;
    int first = first_shown_line(vdp, vdp->height);
    if (vdp->line < first || vdp->line >= vdp->height - first) return NULL;
    vdp_frame_t *frame = &vdp->frames[!vdp->shown_frame];
    memcpy(frame->colours + (size_t)vdp->line * VDP_COLOURS, vdp->colours, sizeof vdp->colours);
    return frame->pixels + (size_t)vdp->line * VDP_WIDTH;
}

void vdp_explain_line(const vdp_t *vdp, const vdp_line_t *found, const uint8_t *pixels) {
    pixel_query_t *query = vdp->machine->pixel_query;
    if (vdp->line != query->y + first_shown_line(vdp, vdp->height)) return;
    int x = query->x + (VDP_WIDTH - query->width) / 2;
    bool display = vdp->chip.registers[1] & TMS9918_DISPLAY;
    pixel_source_t source = pixel_source(vdp->machine, display ? "backdrop" : "blank", vdp->line);
    if (display && found)
        vdp_explain_mode_4(vdp, found, x, &source);
    else if (display)
        tms9918_explain_pixel(&vdp->chip, vdp->line, x, &source);
    source.palette_index = pixels[x] % VDP_COLOURS;
    source.palette_value = (int)vdp_raw_colour(vdp, source.palette_index);
    pixel_answer(query, &source);
}

void vdp_close_frame(vdp_t *vdp) {
    if (vdp->lines_drawn != vdp->height) return;
    vdp->shown_frame = !vdp->shown_frame;
    vdp->frames[vdp->shown_frame].height = vdp->height;
    vdp->lines_drawn = 0;
}

void vdp_picture(const vdp_t *vdp, picture_t *picture) {
    const vdp_frame_t *frame = &vdp->frames[vdp->shown_frame];
    bool lcd = vdp->model == VDP_GAME_GEAR;
    int width = lcd ? VDP_LCD_WIDTH : VDP_WIDTH, height = lcd ? VDP_LCD_HEIGHT : MAX(frame->height, TMS9918_HEIGHT);
    picture_resize(picture, width, height);
    uint32_t *out = picture->pixels;
    for (size_t y = first_shown_line(vdp, frame->height), end = y + height; y < end; y++) {
        const uint8_t *pixels = frame->pixels + y * VDP_WIDTH + (VDP_WIDTH - width) / 2;
        const uint32_t *colours = frame->colours + y * VDP_COLOURS;
        for (int x = 0; x < width; x++) *out++ = colours[pixels[x] % VDP_COLOURS] & 0xFFFFFF;
    }
}
