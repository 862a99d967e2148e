/* What the stages of the one- and two-cycle pipelines share. None of it is state: it follows from the attributes, or
 * lasts for one batch. A batch holds spans of one primitive, end to end. */
#pragma once

#include "chips/rdp/lanes.h"
#include "chips/rdp/primitive.h"

/* Pixels that lie side by side in the images. */
typedef struct {
    uint32_t pixel; /* y * width + x */
    uint16_t lane, count;
} rdp_run_t;

/* What the batch's pixels hold in one image, in RDRAM's byte order. */
typedef struct {
    union {
        uint8_t bytes[PLANE_LANES * 4];
        uint16_t words[PLANE_LANES];
        uint32_t longs[PLANE_LANES];
    };
    uint8_t hidden[PLANE_LANES + VECTOR_LANES];
} rdp_stored_t;

/* The texture unit runs ahead, so a combiner that asks for "the other texel" in its last cycle gets the next pixel's.
 */
enum { TEXEL_FIRST, TEXEL_SECOND, TEXEL_OF_NEXT_PIXEL, TEXEL_KINDS };

enum { FULL_COVERAGE = 8, SINGLE_INPUTS = INPUT_COUNT - INPUT_LOD_FRACTION };

typedef struct {
    const int16_t *terms[TERMS]; /* `a` is NULL where the product is 0 */
} rdp_term_planes_t;

typedef struct rdp_pipeline {
    /* The combiner's and the blender's inputs. Constants fill their planes. */
    _Alignas(32) color_planes_t shade;
    color_planes_t texels[TEXEL_KINDS], combined, previous_combined;
    color_planes_t primitive_color, environment_color, key_center, key_scale, blend_color, fog_color;
    plane_t zero, singles[SINGLE_INPUTS];

    uint32_t ramps[STEPPED_COUNT][VECTOR_LANES]; /* the first multiples of each of `steps` */

    /* From the rasteriser. */
    plane_t coverage;     /* 0 to FULL_COVERAGE */
    plane_t first_sample; /* the first covered one: its quarter line times 4, plus its quarter pixel */
    plane_t dither_pattern, noise, levels[2];
    wide_plane_t s, t, w, z;

    /* On the way to the images. */
    color_planes_t pixel, memory_color;
    plane_t alpha_dither, memory_coverage, new_coverage, memory_slope, steeper_slope;
    plane_t in_front, nearer, farther, overflows, written; /* masks */
    wide_plane_t memory_z;
    rdp_stored_t stored_color, stored_depth;

    /* Copy mode borrows room for a span. */
    uint16_t copied[LONGEST_SPAN];
    int16_t copy_enables[LONGEST_SPAN];

    size_t count, run_count;
    rdp_run_t runs[BATCH_PIXELS];

    const rdp_primitive_t *primitive;
    uint32_t steps[STEPPED_COUNT]; /* from one pixel to the next on its right */
    rdp_image_t image;
    int16_t slope, compared_slope; /* log2 of the primitive's DeltaZ */

    /* The plan, and the attributes that it and the constants were made from. */
    rdp_modes_t modes;
    rdp_term_planes_t equations[2][CHANNELS];
    bool two_cycles, uses_shade[CHANNELS], uses_texel[TEXEL_KINDS], uses_texture, uses_lod, uses_noise, uses_depth;
    bool looks_ahead; /* each run has a further lane, for the pixel that would be drawn after its last */
    bool uses_pattern, uses_previous_combined;
    struct {
        uint64_t other_modes, combine, prim_color, env_color, blend_color, fog_color, key_r, key_gb, convert;
    } planned;
} rdp_pipeline_t;

static inline int16_t *rdp_single_input(rdp_pipeline_t *pipeline, rdp_input_t input) {
    return pipeline->singles[input - INPUT_LOD_FRACTION];
}

/* plan.c */
rdp_pipeline_t *rdp_pipeline_create(void);
void rdp_pipeline_begin(rdp_t *rdp, const rdp_primitive_t *primitive);

/* pipeline.c */
void rdp_pipeline_add(rdp_t *rdp, const rdp_span_t *span);
void rdp_pipeline_flush(rdp_t *rdp);

/* The stages, in their order. */

/* depth.c: false if every pixel is hidden, whatever its coverage turns out to be. */
bool rdp_compare_depth(rdp_t *rdp);
/* texture.c */
void rdp_make_texels(rdp_t *rdp);
/* combiner.c: gives `pixel`, the final `coverage`, and `written` as far as alpha and coverage decide it. */
void rdp_combine(rdp_t *rdp);
/* image.c */
void rdp_read_color(rdp_t *rdp);
/* depth.c */
void rdp_reject_hidden(rdp_pipeline_t *pipeline);
/* blender.c: leaves the colour in `pixel`, and the coverage to store in `new_coverage`. */
void rdp_blend(rdp_pipeline_t *pipeline);
/* image.c */
void rdp_write_color(rdp_t *rdp);
/* depth.c */
void rdp_write_depth(rdp_t *rdp);

/* sampler.c: filters one tile at s10.5 coordinates, as the texture filter does in that cycle. */
void rdp_sample(const rdp_t *rdp, unsigned tile_number, unsigned cycle, plane_t coordinates[AXES],
                color_planes_t texel);

/* image.c: between an image and the batch. Only 16-bit pixels have their hidden bits moved. */
void rdp_load_runs(const rdp_t *rdp, uint32_t image_address, uint32_t pixel_bytes, rdp_stored_t *stored);
void rdp_store_runs(const rdp_t *rdp, uint32_t image_address, uint32_t pixel_bytes, const rdp_stored_t *stored);
