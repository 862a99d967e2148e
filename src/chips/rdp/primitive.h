/* A triangle or rectangle, and the spans that the rasteriser cuts it into. */
#pragma once

#include "chips/rdp/attributes.h"

/* What is stepped across a primitive: the four channels of the shade, then these. All are s15.16 and wrap. */
enum { STEPPED_S = CHANNELS, STEPPED_T, STEPPED_W, STEPPED_Z, STEPPED_COUNT };

typedef struct {
    uint32_t x, step; /* s11.16, and its change in a quarter line */
} rdp_edge_t;

typedef struct {
    int32_t top, middle, bottom; /* in quarter lines */
    rdp_edge_t major, upper, lower;
    bool major_is_left; /* the hardware draws each span away from the major edge */
    unsigned tile, last_level;
    uint32_t start[STEPPED_COUNT], along_edge[STEPPED_COUNT], per_x[STEPPED_COUNT], per_y[STEPPED_COUNT];
} rdp_primitive_t;

enum { SUBLINES = 4, LONGEST_SPAN = 1024 };

typedef struct {
    int32_t x, y, count;
    int32_t left[SUBLINES], right[SUBLINES]; /* what each quarter line covers, in quarter pixels, `right` excluded */
    int32_t inner_left, inner_right;         /* what all four cover */
    int32_t major_x;
    uint32_t values[STEPPED_COUNT]; /* at the top left corner of the pixel at `major_x` */
} rdp_span_t;

/* Each returns the cycles taken. */
uint32_t rdp_draw_triangle(rdp_t *rdp, const uint64_t *command);
uint32_t rdp_draw_rectangle(rdp_t *rdp, const uint64_t *command);
uint32_t rdp_fill_span(const rdp_t *rdp, const rdp_span_t *span);
uint32_t rdp_copy_span(rdp_t *rdp, const rdp_primitive_t *primitive, const rdp_span_t *span);
