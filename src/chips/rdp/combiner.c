/* The colour combiner, the chroma key, and what alpha and coverage do to each other (Programming Manual, "CC: Color
 * Combiner" and "Alpha Compare Calculation"). */
#include "chips/rdp/pipeline.h"

/* Only the multiplier reads its nine bits as an ordinary signed number. The product has the shape of a SIMD rounding
 * multiply, and equals ((a - b) * c + 128) >> 8. */
ALWAYS_INLINE int16_t evaluate(int16_t a, int16_t b, int16_t c, int16_t d) {
    int16_t difference = a - b, factor = c * 128, product = (((difference * factor) >> 14) + 1) >> 1;
    return nine_bit_color(product + d);
}

ALWAYS_INLINE void run_cycle(size_t count, const rdp_term_planes_t *equations, color_planes_t out) {
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        const int16_t *a = equations[channel].terms[TERM_A], *b = equations[channel].terms[TERM_B];
        const int16_t *c = equations[channel].terms[TERM_C], *d = equations[channel].terms[TERM_D];
        if (a)
            FOR_LANES (count) out[channel][i] = evaluate(a[i], b[i], c[i], d[i]);
        else
            FOR_LANES (count) out[channel][i] = nine_bit_color(d[i]);
    }
}

static void combine_one_pixel(rdp_t *rdp, size_t i) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        pipeline->previous_combined[channel][i] = nine_bit_color(rdp->last_combined[channel]);
    for (unsigned cycle = !pipeline->two_cycles; cycle < 2; cycle++)
        for (unsigned channel = 0; channel < CHANNELS; channel++) {
            const int16_t *const *terms = pipeline->equations[cycle][channel].terms;
            int16_t *result = cycle ? &rdp->last_combined[channel] : &pipeline->combined[channel][i];
            *result = terms[TERM_A] ? evaluate(terms[TERM_A][i], terms[TERM_B][i], terms[TERM_C][i], terms[TERM_D][i])
                                    : terms[TERM_D][i];
        }
}

/* Before any cycle has run, "combined" is what the pixel before came to. That has to be followed one by one. */
static void follow_previous_pixels(rdp_t *rdp) {
    const rdp_pipeline_t *pipeline = rdp->pipeline;
    for (size_t r = 0; r < pipeline->run_count; r++) {
        rdp_run_t run = pipeline->runs[r];
        for (size_t i = 0; i < (size_t)run.count + pipeline->looks_ahead; i++)
            combine_one_pixel(rdp, run.lane + (pipeline->primitive->major_is_left ? i : run.count - 1 - i));
    }
}

/* The combiner has measured the distance from the key colour; the colour itself passes by from input A. */
static void apply_key(const rdp_t *rdp, int16_t *alpha) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    const int32_t widths[] = {rdp_field(rdp->key_r, 16, 12), rdp_field(rdp->key_gb, 44, 12),
                              rdp_field(rdp->key_gb, 32, 12)};
    fill_lanes(alpha, pipeline->count, 255);
    for (unsigned channel = RED; channel <= BLUE; channel++) {
        const int16_t *const *terms = pipeline->equations[1][channel].terms;
        FOR_LANES (pipeline->count) {
            int32_t factor = (int16_t)(terms[TERM_C][i] * 128) / 128;
            int32_t sum = (terms[TERM_A][i] - terms[TERM_B][i]) * factor + terms[TERM_D][i] * 256 + 128;
            int32_t inside = widths[channel] * 16 - abs(((sum + 0x10000) & 0x1FFFF) - 0x10000);
            alpha[i] = CLAMP(inside, 0, alpha[i]);
            pipeline->pixel[channel][i] = terms[TERM_A][i];
        }
    }
}

ALWAYS_INLINE void choose_alpha_dither(rdp_pipeline_t *pipeline) {
    rdp_alpha_dither_t mode = pipeline->modes.alpha_dither;
    int16_t inverse = mode == ALPHA_INVERSE_PATTERN ? 7 : 0;
    if (mode == ALPHA_UNDITHERED)
        fill_lanes(pipeline->alpha_dither, pipeline->count, 0);
    else if (mode == ALPHA_NOISE)
        FOR_LANES (pipeline->count) pipeline->alpha_dither[i] = pipeline->noise[i] >> 9 & 7;
    else
        FOR_LANES (pipeline->count) pipeline->alpha_dither[i] = pipeline->dither_pattern[i] ^ inverse;
}

/* Turns the combiner's alpha into the blender's, and gives the coverage that goes with it. 255 counts as 1. */
ALWAYS_INLINE void mix_with_coverage(const rdp_pipeline_t *pipeline, int16_t *alphas, int16_t *coverages) {
    int16_t multiplies = mask_of(pipeline->modes.coverage_times_alpha);
    int16_t from_coverage = mask_of(pipeline->modes.alpha_from_coverage);
    FOR_LANES (pipeline->count) {
        int16_t alpha = clamp_color(alphas[i]);
        alpha -= mask_of(alpha == 255);
        int16_t covered = (int16_t)(pick(multiplies, alpha, 256) * pipeline->coverage[i] + 4) >> 3;
        alphas[i] = lesser(pick(from_coverage, covered, alpha + pipeline->alpha_dither[i]), 255);
        coverages[i] = covered >> 5;
    }
}

/* In two-cycle mode the comparison comes so early that it sees the next pixel's first cycle. */
ALWAYS_INLINE void take_next_alpha(rdp_pipeline_t *pipeline, int16_t *next) {
    int16_t *alphas = pipeline->combined[ALPHA];
    plane_t unused_coverage;
    mix_with_coverage(pipeline, alphas, unused_coverage);
    bool rightwards = pipeline->primitive->major_is_left;
    next[0] = 0;
    memcpy(next + !rightwards, alphas + rightwards, whole_vectors(pipeline->count) * sizeof *next);
}

ALWAYS_INLINE void compare_alpha(const rdp_t *rdp, const int16_t *alphas) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    int16_t random = mask_of(pipeline->modes.random_threshold), threshold = rdp_channel(rdp->blend_color, ALPHA);
    FOR_LANES (pipeline->count) {
        pipeline->written[i] &= mask_of(alphas[i] >= pick(random, pipeline->noise[i] >> 4 & 0xFF, threshold));
    }
}

VECTOR_STAGE void rdp_combine(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    const rdp_modes_t *modes = &pipeline->modes;
    size_t count = pipeline->count;
    plane_t key_alpha, next_alpha;
    if (pipeline->uses_previous_combined) follow_previous_pixels(rdp);
    if (pipeline->two_cycles) run_cycle(count, pipeline->equations[0], pipeline->combined);
    run_cycle(count, pipeline->equations[1], pipeline->pixel);
    for (unsigned channel = 0; channel < CHANNELS && !pipeline->uses_previous_combined; channel++)
        rdp->last_combined[channel] = pipeline->pixel[channel][count - 1];
    if (modes->key) apply_key(rdp, key_alpha);
    FOR_LANES (count) {
        for (unsigned channel = RED; channel <= BLUE; channel++)
            pipeline->pixel[channel][i] = clamp_color(pipeline->pixel[channel][i]);
        /* Without anti-aliasing, a pixel is drawn if its top left sample is covered. */
        pipeline->written[i] = mask_of(pipeline->first_sample[i] == 0) & mask_of(pipeline->coverage[i] != 0);
    }

    choose_alpha_dither(pipeline);
    if (pipeline->looks_ahead) take_next_alpha(pipeline, next_alpha);
    mix_with_coverage(pipeline, pipeline->pixel[ALPHA], pipeline->coverage);
    if (modes->key && !modes->alpha_from_coverage)
        FOR_LANES (count) pipeline->pixel[ALPHA][i] = key_alpha[i];
    if (modes->antialias)
        FOR_LANES (count) pipeline->written[i] = mask_of(pipeline->coverage[i] != 0);
    if (modes->alpha_compare) compare_alpha(rdp, pipeline->looks_ahead ? next_alpha : pipeline->pixel[ALPHA]);
}
