/* The blender, the coverage to store, and colour dither (Programming Manual, "Blender"). */
#include "chips/rdp/pipeline.h"

/* Five bits each. The blender adds 1 to `b`, so that an alpha and its complement make 32. */
typedef struct {
    plane_t a, b;
} factors_t;

static plane_t *color_input(rdp_pipeline_t *pipeline, unsigned selector) {
    plane_t *const inputs[] = {pipeline->pixel, pipeline->memory_color, pipeline->blend_color, pipeline->fog_color};
    return inputs[selector];
}

/* Of a factor's top three bits, as they alone count. SIMD has no 16-bit shift by lane. */
ALWAYS_INLINE int16_t shifted_down(int16_t factor, int16_t shift) {
    return pick(mask_of(shift > 1), factor >> 2 & mask_of(shift == 2), pick(mask_of(shift == 1), factor >> 1, factor));
}

/* When an edge is blended by coverage, the steeper of the two surfaces counts for less. */
ALWAYS_INLINE void weigh_by_slope(const rdp_pipeline_t *pipeline, factors_t *factors) {
    int16_t own = pipeline->slope, compared = mask_of(pipeline->modes.z_compare);
    FOR_LANES (pipeline->count) {
        int16_t steeper = own - pick(compared, pipeline->memory_slope[i], 15);
        factors->a[i] = shifted_down(factors->a[i], steeper) & 0x1C;
        factors->b[i] = shifted_down(pipeline->memory_coverage[i] * 4, -steeper) | 3;
    }
}

ALWAYS_INLINE void choose_factors(const rdp_pipeline_t *pipeline, rdp_blend_t inputs, factors_t *factors) {
    const int16_t *const alphas[] = {pipeline->pixel[ALPHA], pipeline->fog_color[ALPHA], pipeline->shade[ALPHA],
                                     pipeline->zero};
    const int16_t *alpha = alphas[inputs.a],
                  *dither = inputs.a == BLEND_A_SHADE ? pipeline->alpha_dither : pipeline->zero;
    int16_t rest = mask_of(inputs.b == BLEND_B_REST), whole = inputs.b == BLEND_B_ZERO ? 0 : 31;
    FOR_LANES (pipeline->count) {
        int16_t a = lesser(alpha[i] + dither[i], 255) >> 3;
        factors->a[i] = a;
        factors->b[i] = whole - (a & rest);
    }
    if (inputs.b == BLEND_B_COVERAGE) weigh_by_slope(pipeline, factors);
}

ALWAYS_INLINE uint16_t weighted_sum(int16_t p, int16_t m, const factors_t *factors, size_t lane) {
    return p * factors->a[lane] + m * (factors->b[lane] + 1);
}

/* The first of two cycles always blends, and never divides. */
ALWAYS_INLINE void blend_first_cycle(rdp_pipeline_t *pipeline) {
    rdp_blend_t inputs = pipeline->modes.blend[0];
    plane_t *p = color_input(pipeline, inputs.p), *m = color_input(pipeline, inputs.m);
    if (inputs.p == BLEND_PIXEL && inputs.m == BLEND_PIXEL && inputs.a == BLEND_A_ZERO && inputs.b == BLEND_B_ONE)
        return;
    factors_t factors;
    choose_factors(pipeline, inputs, &factors);
    for (unsigned channel = RED; channel <= BLUE; channel++)
        FOR_LANES (pipeline->count) {
            pipeline->pixel[channel][i] = weighted_sum(p[channel][i], m[channel][i], &factors, i) >> 5 & 0xFF;
        }
}

/* The divider sees three bits of each factor. The half keeps a float's rounding away from whole numbers. */
ALWAYS_INLINE int16_t divided(uint16_t sum, const factors_t *factors, size_t lane) {
    int16_t divisor = (factors->a[lane] >> 2) + (factors->b[lane] >> 2) + 1;
    return lesser((int32_t)(((float)(sum >> 2 & 0x7FF) + 0.5f) * (1.0f / (float)divisor)), 255);
}

ALWAYS_INLINE void blend_last_cycle(rdp_pipeline_t *pipeline, int16_t *blends) {
    const rdp_modes_t *modes = &pipeline->modes;
    rdp_blend_t inputs = modes->blend[pipeline->two_cycles];
    plane_t *p = color_input(pipeline, inputs.p), *m = color_input(pipeline, inputs.m), *out = pipeline->pixel;
    size_t count = pipeline->count;
    /* An opaque pixel is left alone, as 31/32 of it would let the background through. */
    int16_t spares_opaque = mask_of(inputs.a == BLEND_A_PIXEL && inputs.b == BLEND_B_REST), any = 0;
    int16_t on_overflow = mask_of(modes->color_on_coverage);
    FOR_LANES (count) {
        blends[i] &= pipeline->written[i] & ~(spares_opaque & mask_of(out[ALPHA][i] == 255));
        any |= blends[i];
    }
    if (!any && !on_overflow && p == out) return;
    factors_t factors;
    choose_factors(pipeline, inputs, &factors);
    plane_t blended[BLUE + 1];
    FOR_LANES (count)
        for (unsigned channel = RED; channel <= BLUE; channel++) {
            blended[channel][i] = weighted_sum(p[channel][i], m[channel][i], &factors, i);
        }
    if (modes->force_blend)
        FOR_LANES (count)
            for (unsigned channel = RED; channel <= BLUE; channel++) {
                blended[channel][i] = blended[channel][i] >> 5 & 0xFF;
            }
    else
        FOR_LANES (count)
            for (unsigned channel = RED; channel <= BLUE; channel++) {
                blended[channel][i] = divided(blended[channel][i], &factors, i);
            }
    FOR_LANES (count)
        for (unsigned channel = RED; channel <= BLUE; channel++) {
            int16_t color = pick(blends[i], blended[channel][i], p[channel][i]);
            out[channel][i] = pick(on_overflow & ~pipeline->overflows[i], m[channel][i], color);
        }
}

/* Memory holds a coverage less 1. */
ALWAYS_INLINE void update_coverage(const rdp_pipeline_t *pipeline, const int16_t *blends, int16_t *stored) {
    rdp_coverage_mode_t mode = pipeline->modes.coverage_mode;
    const int16_t *own = pipeline->coverage, *old = pipeline->memory_coverage;
    if (mode == COVERAGE_CLAMP)
        FOR_LANES (pipeline->count) stored[i] = lesser((own[i] + (old[i] | ~blends[i])) & 15, 7);
    else if (mode == COVERAGE_WRAP)
        FOR_LANES (pipeline->count) stored[i] = (own[i] + old[i]) & 7;
    else if (mode == COVERAGE_SAVE)
        FOR_LANES (pipeline->count) stored[i] = old[i];
    else
        fill_lanes(stored, pipeline->count, 7);
}

/* Rounds up to five bits where the three below them exceed the threshold. */
ALWAYS_INLINE int16_t dithered(int16_t color, int16_t threshold) {
    return pick(mask_of((int16_t)(color & 7) > threshold), lesser((color | 7) + 1, 255), color);
}

ALWAYS_INLINE void dither(rdp_pipeline_t *pipeline) {
    plane_t *pixel = pipeline->pixel;
    if (pipeline->modes.dither == DITHER_NOISE)
        FOR_LANES (pipeline->count)
            for (unsigned channel = RED; channel <= BLUE; channel++) {
                pixel[channel][i] = dithered(pixel[channel][i], pipeline->noise[i] >> 3 * channel & 7);
            }
    else if (pipeline->modes.dither != DITHER_NONE)
        FOR_LANES (pipeline->count)
            for (unsigned channel = RED; channel <= BLUE; channel++) {
                pixel[channel][i] = dithered(pixel[channel][i], pipeline->dither_pattern[i]);
            }
}

VECTOR_STAGE void rdp_blend(rdp_pipeline_t *pipeline) {
    const rdp_modes_t *modes = &pipeline->modes;
    /* Unless it is forced, blending is for an edge that another part of the same surface has left unfinished. */
    int16_t forced = mask_of(modes->force_blend), edges = mask_of(modes->antialias), flat = mask_of(!modes->z_compare);
    plane_t blends;
    FOR_LANES (pipeline->count) blends[i] = forced | (edges & ~pipeline->overflows[i] & (pipeline->farther[i] | flat));
    update_coverage(pipeline, blends, pipeline->new_coverage);
    if (pipeline->two_cycles) blend_first_cycle(pipeline);
    blend_last_cycle(pipeline, blends);
    dither(pipeline);
}
