/* The fields of the commands that set attributes, as the Command Summary lays them out. */
#pragma once

#include "chips/rdp/rdp.h"

static inline uint32_t rdp_field(uint64_t word, unsigned lowest_bit, unsigned width) {
    return word >> lowest_bit & ((1ull << width) - 1);
}
static inline int32_t rdp_signed_field(uint64_t word, unsigned lowest_bit, unsigned width) {
    return (int64_t)(word << (64 - lowest_bit - width)) >> (64 - width);
}
/* Red, green, blue or alpha of a colour register. */
static inline uint8_t rdp_channel(uint64_t color, unsigned channel) { return color >> (24 - 8 * channel); }

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };
enum { AXIS_S, AXIS_T, AXES };

typedef enum { FORMAT_RGBA, FORMAT_YUV, FORMAT_CI, FORMAT_IA, FORMAT_I } rdp_format_t;
typedef enum { SIZE_4, SIZE_8, SIZE_16, SIZE_32 } rdp_size_t;

typedef struct {
    rdp_format_t format;
    rdp_size_t size;
    uint32_t width, address;
} rdp_image_t;

static inline rdp_image_t rdp_image(uint64_t word) {
    return (rdp_image_t){MIN(rdp_field(word, 53, 3), FORMAT_I), rdp_field(word, 51, 2), rdp_field(word, 32, 10) + 1,
                         rdp_field(word, 0, 24)};
}

/* A 4-bit colour image takes a byte for each pixel. */
static inline uint32_t rdp_pixel_bytes(rdp_image_t image) { return image.size == SIZE_4 ? 1 : 1u << (image.size - 1); }

/* The corners in Set Scissor, Set Tile Size and the loads, in quarters. The rectangles have them the other way round.
 */
typedef struct {
    int32_t left, top, right, bottom;
} rdp_box_t;

static inline rdp_box_t rdp_box(uint64_t word) {
    return (rdp_box_t){rdp_field(word, 44, 12), rdp_field(word, 32, 12), rdp_field(word, 12, 12),
                       rdp_field(word, 0, 12)};
}
static inline rdp_box_t rdp_rectangle_box(uint64_t word) { return rdp_box(word << 32 | word >> 32); }
static inline unsigned rdp_tile_number(uint64_t word) { return rdp_field(word, 24, 3); }
static inline bool rdp_scissor_by_field(uint64_t scissor) { return rdp_field(scissor, 25, 1); }
static inline bool rdp_scissor_keeps_odd(uint64_t scissor) { return rdp_field(scissor, 24, 1); }

typedef struct {
    bool clamp, mirror;
    uint8_t mask, shift;
    uint16_t low, high; /* in quarter texels */
} rdp_tile_axis_t;

typedef struct {
    rdp_format_t format;
    rdp_size_t size;
    uint16_t line, address; /* in 64-bit words */
    uint8_t palette;
    rdp_tile_axis_t axes[AXES];
} rdp_tile_t;

static inline rdp_tile_t rdp_tile_from(uint64_t word, uint64_t size_word) {
    rdp_image_t image = rdp_image(word);
    rdp_tile_t tile = {image.format, image.size, rdp_field(word, 41, 9), rdp_field(word, 32, 9),
                       .palette = rdp_field(word, 20, 4)};
    for (unsigned axis = 0; axis < AXES; axis++) {
        uint32_t bits = rdp_field(word, axis * 10, 10);
        tile.axes[axis] = (rdp_tile_axis_t){bits >> 9,
                                            bits >> 8 & 1,
                                            bits >> 4 & 15,
                                            bits & 15,
                                            rdp_field(size_word, 44 - axis * 12, 12),
                                            rdp_field(size_word, 12 - axis * 12, 12)};
    }
    return tile;
}
static inline rdp_tile_t rdp_tile(const rdp_t *rdp, unsigned number) {
    return rdp_tile_from(rdp->tiles[number % RDP_TILES], rdp->tile_sizes[number % RDP_TILES]);
}

typedef enum { CYCLE_ONE, CYCLE_TWO, CYCLE_COPY, CYCLE_FILL } rdp_cycle_type_t;
typedef enum { DITHER_MAGIC_SQUARE, DITHER_BAYER, DITHER_NOISE, DITHER_NONE } rdp_dither_t;
typedef enum { ALPHA_PATTERN, ALPHA_INVERSE_PATTERN, ALPHA_NOISE, ALPHA_UNDITHERED } rdp_alpha_dither_t;
typedef enum { Z_OPAQUE, Z_INTERPENETRATING, Z_TRANSPARENT, Z_DECAL } rdp_z_mode_t;
typedef enum { COVERAGE_CLAMP, COVERAGE_WRAP, COVERAGE_FULL, COVERAGE_SAVE } rdp_coverage_mode_t;

/* The blender computes p * a + m * b. */
enum { BLEND_PIXEL, BLEND_MEMORY, BLEND_COLOR, BLEND_FOG };
enum { BLEND_A_PIXEL, BLEND_A_FOG, BLEND_A_SHADE, BLEND_A_ZERO };
enum { BLEND_B_REST, BLEND_B_COVERAGE, BLEND_B_ONE, BLEND_B_ZERO };
typedef struct {
    uint8_t p, a, m, b;
} rdp_blend_t;

typedef struct {
    rdp_cycle_type_t cycle_type;
    bool perspective, detail, sharpen, lod, tlut, tlut_is_ia, bilinear, mid_texel, filter[2], convert_one, key;
    rdp_dither_t dither;
    rdp_alpha_dither_t alpha_dither;
    rdp_blend_t blend[2];
    bool force_blend, alpha_from_coverage, coverage_times_alpha;
    rdp_z_mode_t z_mode;
    rdp_coverage_mode_t coverage_mode;
    bool color_on_coverage, image_read, z_update, z_compare, antialias, primitive_z, random_threshold, alpha_compare;
} rdp_modes_t;

static inline rdp_modes_t rdp_modes(uint64_t word) {
    rdp_modes_t modes = {.cycle_type = word >> 52 & 3,
                         .perspective = word >> 51 & 1,
                         .detail = word >> 50 & 1,
                         .sharpen = word >> 49 & 1,
                         .lod = word >> 48 & 1,
                         .tlut = word >> 47 & 1,
                         .tlut_is_ia = word >> 46 & 1,
                         .bilinear = word >> 45 & 1,
                         .mid_texel = word >> 44 & 1,
                         .filter = {word >> 43 & 1, word >> 42 & 1},
                         .convert_one = word >> 41 & 1,
                         .key = word >> 40 & 1,
                         .dither = word >> 38 & 3,
                         .alpha_dither = word >> 36 & 3,
                         .force_blend = word >> 14 & 1,
                         .alpha_from_coverage = word >> 13 & 1,
                         .coverage_times_alpha = word >> 12 & 1,
                         .z_mode = word >> 10 & 3,
                         .coverage_mode = word >> 8 & 3,
                         .color_on_coverage = word >> 7 & 1,
                         .image_read = word >> 6 & 1,
                         .z_update = word >> 5 & 1,
                         .z_compare = word >> 4 & 1,
                         .antialias = word >> 3 & 1,
                         .primitive_z = word >> 2 & 1,
                         .random_threshold = word >> 1 & 1,
                         .alpha_compare = word & 1};
    for (unsigned cycle = 0; cycle < 2; cycle++) {
        uint64_t bits = word >> (18 - 2 * cycle);
        modes.blend[cycle] = (rdp_blend_t){bits >> 12 & 3, bits >> 8 & 3, bits >> 4 & 3, bits & 3};
    }
    return modes;
}

/* The combiner's inputs. A colour has four channels; the inputs from INPUT_COMBINED_ALPHA on are single values. */
typedef enum {
    INPUT_ZERO,
    INPUT_COMBINED,
    INPUT_TEXEL0,
    INPUT_TEXEL1,
    INPUT_PRIMITIVE,
    INPUT_SHADE,
    INPUT_ENVIRONMENT,
    INPUT_KEY_CENTER,
    INPUT_KEY_SCALE,
    INPUT_COMBINED_ALPHA,
    INPUT_TEXEL0_ALPHA,
    INPUT_TEXEL1_ALPHA,
    INPUT_PRIMITIVE_ALPHA,
    INPUT_SHADE_ALPHA,
    INPUT_ENVIRONMENT_ALPHA,
    INPUT_LOD_FRACTION,
    INPUT_PRIM_LOD_FRACTION,
    INPUT_ONE,
    INPUT_NOISE,
    INPUT_K4,
    INPUT_K5,
    INPUT_COUNT,
} rdp_input_t;

/* (a - b) * c + d */
enum { TERM_A, TERM_B, TERM_C, TERM_D, TERMS };
typedef struct {
    rdp_input_t terms[TERMS];
} rdp_equation_t;

rdp_equation_t rdp_equation(uint64_t combine, unsigned cycle, bool alpha);
