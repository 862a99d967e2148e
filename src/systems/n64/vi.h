/* The Video Interface: its registers, the beam, the end of a frame and the picture. */
#pragma once

#include "machine/machine.h"

typedef struct n64 n64_t;

typedef enum {
    VI_CTRL,
    VI_ORIGIN,
    VI_WIDTH,
    VI_V_INTR,
    VI_V_CURRENT,
    VI_BURST,
    VI_V_TOTAL,
    VI_H_TOTAL,
    VI_H_TOTAL_LEAP,
    VI_H_VIDEO,
    VI_V_VIDEO,
    VI_V_BURST,
    VI_X_SCALE,
    VI_Y_SCALE,
    VI_TEST_ADDR,
    VI_STAGED_DATA,
    VI_REGISTER_COUNT,
} n64_vi_register_t;

enum {
    VI_CTRL_TYPE = 3,
    VI_TYPE_16_BIT = 2,
    VI_TYPE_32_BIT = 3,
    VI_CTRL_GAMMA_DITHER = 1 << 2,
    VI_CTRL_GAMMA = 1 << 3,
    VI_CTRL_DIVOT = 1 << 4,
    VI_CTRL_SERRATE = 1 << 6,
    VI_CTRL_NO_ANTIALIAS = 1 << 9,
    VI_CTRL_REPLICATE = 3 << 8,
    VI_CTRL_DEDITHER = 1 << 16,
};

enum { N64_PICTURE_MOST_WIDTH = 1024, N64_PICTURE_MOST_HEIGHT = 640 };

/* The frame buffer as it was when the last drawn frame ended. */
typedef struct {
    uint16_t width, height; /* 0 while the screen is blank */
    uint32_t address, row_bytes;
    uint8_t rows_above_origin;
    uint32_t registers[VI_REGISTER_COUNT];
    uint32_t pixels[N64_PICTURE_MOST_WIDTH * N64_PICTURE_MOST_HEIGHT]; /* coverage - 1, red, green, blue */
} n64_frame_t;

typedef struct {
    uint32_t registers[VI_REGISTER_COUNT];
    /* A field keeps the timing that the registers gave it at its start. */
    uint64_t field_start;
    uint32_t line_length; /* in 1/65536 master cycles */
    uint16_t half_lines;
    uint16_t line_done, alarm_line;
    bool odd_field;
    n64_frame_t *frame;
} n64_vi_t;

/* The two numbers of VI_H_VIDEO and VI_V_VIDEO, and those of VI_X_SCALE and VI_Y_SCALE. */
static inline int n64_vi_start(uint32_t video) { return video >> 16 & 0x3FF; }
static inline int n64_vi_end(uint32_t video) { return video & 0x3FF; }
static inline int n64_vi_offset(uint32_t scale) { return scale >> 16 & 0xFFF; }
static inline int n64_vi_step(uint32_t scale) { return scale & 0xFFF; }

/* Sets the machine's `frames_per_second` too. */
void n64_vi_create(n64_t *board);
void n64_vi_destroy(n64_t *board);
void n64_vi_reset(n64_t *board);
bool n64_vi_restored(n64_t *board);
void n64_vi_alarm(n64_t *board, uint64_t due);
uint32_t n64_vi_peek(const n64_t *board, uint32_t address);
void n64_vi_write(n64_t *board, uint32_t address, uint32_t value);
void n64_vi_describe(const machine_t *machine, report_t *report);
/* Fills in the beam's position. */
void n64_vi_timing(const n64_t *board, timing_t *timing);
/* The cycle at which VI_V_CURRENT next changes, for skipping a loop that polls it. */
uint64_t n64_vi_next_line(const n64_t *board);

/* vi_picture.c */
void n64_vi_latch_frame(n64_t *board);
void n64_vi_picture(const n64_t *board, picture_t *picture);
/* explain.c: for a machine with a pixel query, once a frame is latched. */
void n64_vi_explain_pixel(const n64_t *board, unsigned pixel_bytes);
/* vi_filter.c: the system's `filtered_picture`. */
void n64_vi_filtered_picture(const machine_t *machine, picture_t *picture);
