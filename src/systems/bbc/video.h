/* The 6845, the video ULA, the teletext chip and the monitor that they drive. */
#pragma once

#include "chips/mc6845.h"
#include "chips/saa5050.h"
#include "machine/machine.h"

enum {
    BBC_LINE_CYCLES = 128,
    BBC_FRAME_CYCLES = 40000,
    BBC_FIRST_SCANLINE = -33, /* line 0 is the first that the MOS's modes display */
    BBC_SCANLINES = 313,
    BBC_PIXELS_PER_CYCLE = 8,
    BBC_PICTURE_WIDTH = 768,
    BBC_PICTURE_HEIGHT = 576,
    BBC_PICTURE_SIZE = BBC_PICTURE_WIDTH * BBC_PICTURE_HEIGHT,
    BBC_PALETTE_SIZE = 16,
};

/* The ULA's control register. Bits 2 and 3 are the pixel rate, and the top three the cursor's segments. */
enum { ULA_FLASH = 0x01, ULA_TELETEXT = 0x02, ULA_FAST_CLOCK = 0x10 };

/* The 6845's address lines that choose how memory is read. */
enum { MA_WRAPS = 0x1000, MA_TELETEXT = 0x2000 };

typedef struct {
    /* A pixel is a colour, a second colour << 3, and the thirds of it that the second covers << 6. */
    uint8_t frames[2][BBC_PICTURE_SIZE];
    uint8_t shown_frame;
    bool spoiled; /* a part of the frame in progress went by without drawing */
    bool cleared;
    uint16_t sync_phase;     /* the middle of horizontal sync, in pixels from a multiple of the line's length */
    uint8_t display_history; /* DISPTMG and CUDISP before skew, the latest character in bit 0 */
    uint8_t cursor_history;
    bool teletext_line_open;
    uint8_t teletext_latch;
    saa5050_t teletext;

    /* A cache of what the ULA makes of each byte. */
    uint8_t byte_pixels[256][2 * BBC_PIXELS_PER_CYCLE];
    bool byte_known[256];
} monitor_t;

typedef struct {
    mc6845_t crtc;
    uint8_t control;
    uint64_t cycle;         /* at which the next character begins */
    uint64_t flyback_cycle; /* at which the frame began */
    uint64_t top_cycle;     /* at which its scanline 0 begins */
    bool in_sync;           /* it began with vertical sync */
    monitor_t monitor;
} video_t;

typedef struct bbc bbc_t;

static inline unsigned video_character_cycles(const video_t *video) { return video->control & ULA_FAST_CLOCK ? 1 : 2; }
static inline unsigned video_pixels_per_byte(const video_t *video) {
    return video_character_cycles(video) << (video->control >> 2 & 3);
}

/* video.c */
void video_power_on(bbc_t *board);
bool video_restored(bbc_t *board);
void video_catch_up(bbc_t *board);
/* No later than the next change of vertical sync, or the frame's end. */
uint64_t video_next_event(const bbc_t *board);
void video_write_crtc(bbc_t *board, unsigned address, uint8_t value);
void video_write_ula(bbc_t *board, unsigned address, uint8_t value);
/* The 32K that is displayed, and where in it the 6845's outputs lead. */
const uint8_t *video_memory(const bbc_t *board);
unsigned video_address(const bbc_t *board, unsigned crtc_address, unsigned raster);
/* Writes below this address cannot change the picture. */
unsigned video_lowest_address(const bbc_t *board);
/* Red in bit 0, green in bit 1 and blue in bit 2. */
unsigned video_colour(const bbc_t *board, unsigned palette_index);

/* monitor.c */
extern const state_field_t monitor_fields[];
void monitor_forget_colours(monitor_t *monitor);
void monitor_draw(bbc_t *board, const mc6845_span_t *span);
/* Answers the pixel query, which may be NULL, for the frame that ends. */
void monitor_fly_back(monitor_t *monitor, struct pixel_query *query);
void monitor_picture(const machine_t *machine, picture_t *picture);
uint32_t monitor_rgb(unsigned pixel);
