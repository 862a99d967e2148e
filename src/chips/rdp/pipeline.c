/* Gathers spans into a batch, with each pixel's coverage and stepped values, and sends it through the stages. */
#include "chips/rdp/pipeline.h"

#define FIVE_TIMES(a, b, c, d) \
    { a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d }

/* The magic square, then Bayer's matrix; each row is long enough for a vector that starts at any column. */
static const int16_t dither_rows[2][4][VECTOR_LANES + 4] = {
    {FIVE_TIMES(0, 6, 1, 7), FIVE_TIMES(4, 2, 5, 3), FIVE_TIMES(3, 5, 2, 4), FIVE_TIMES(7, 1, 6, 0)},
    {FIVE_TIMES(0, 4, 1, 5), FIVE_TIMES(4, 0, 5, 1), FIVE_TIMES(3, 7, 2, 6), FIVE_TIMES(7, 3, 6, 2)}};

/* Eight of a pixel's sixteen subpixels count, in a checkerboard (Programming Manual, "Coverage Unit"). */
ALWAYS_INLINE void add_coverage(rdp_pipeline_t *restrict pipeline, size_t lane, const rdp_span_t *restrict span,
                                int32_t x) {
    int16_t *coverage = pipeline->coverage + lane, *first_sample = pipeline->first_sample + lane;
    if (x * 4 >= span->inner_left && (x + VECTOR_LANES) * 4 <= span->inner_right) {
        FOR_ONE_VECTOR (i) coverage[i] = FULL_COVERAGE, first_sample[i] = 0;
        return;
    }
    int16_t lefts[SUBLINES], rights[SUBLINES];
    for (int subline = 0; subline < SUBLINES; subline++) {
        lefts[subline] = span->left[subline] - x * 4;
        rights[subline] = span->right[subline] - x * 4;
    }
    FOR_ONE_VECTOR (i) {
        int16_t covered = 0, first = 0;
        for (int sample = FULL_COVERAGE - 1; sample >= 0; sample--) {
            int subline = sample / 2, column = sample % 2 * 2 + subline % 2;
            int16_t quarter = i * 4 + column,
                    inside = ~mask_of(lefts[subline] > quarter) & mask_of(rights[subline] > quarter);
            covered -= inside;
            first = pick(inside, subline * 4 + column, first);
        }
        coverage[i] = covered;
        first_sample[i] = first;
    }
}

ALWAYS_INLINE uint32_t value_at(const rdp_pipeline_t *pipeline, const rdp_span_t *span, unsigned kind, int32_t x) {
    return span->values[kind] + pipeline->steps[kind] * (uint32_t)(x - span->major_x);
}

ALWAYS_INLINE void add_ramp(rdp_pipeline_t *pipeline, int32_t *lanes, const rdp_span_t *span, unsigned kind,
                            int32_t x) {
    uint32_t value = value_at(pipeline, span, kind, x);
    FOR_ONE_VECTOR (i) lanes[i] = value + pipeline->ramps[kind][i];
}

/* With two bits of fraction. */
ALWAYS_INLINE void add_shade(rdp_pipeline_t *pipeline, size_t lane, const rdp_span_t *span, unsigned channel,
                             int32_t x) {
    uint32_t value = value_at(pipeline, span, channel, x);
    int16_t *lanes = pipeline->shade[channel] + lane;
    FOR_ONE_VECTOR (i) lanes[i] = (value + pipeline->ramps[channel][i]) << 7 >> 21;
}

/* Fills a whole vector from pixel `x` on; the next span overwrites what is too much. */
ALWAYS_INLINE void add_vector(const rdp_t *rdp, size_t lane, const rdp_span_t *span, int32_t x) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    add_coverage(pipeline, lane, span, x);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        if (pipeline->uses_shade[channel]) add_shade(pipeline, lane, span, channel, x);
    if (pipeline->uses_texture) {
        add_ramp(pipeline, pipeline->s + lane, span, STEPPED_S, x);
        add_ramp(pipeline, pipeline->t + lane, span, STEPPED_T, x);
        if (pipeline->modes.perspective) add_ramp(pipeline, pipeline->w + lane, span, STEPPED_W, x);
    }
    if (pipeline->uses_depth) add_ramp(pipeline, pipeline->z + lane, span, STEPPED_Z, x);
    if (pipeline->uses_pattern) {
        const int16_t *row = dither_rows[pipeline->modes.dither & 1][span->y >> rdp_scissor_by_field(rdp->scissor) & 3];
        memcpy(pipeline->dither_pattern + lane, row + (x & 3), VECTOR_LANES * sizeof *row);
    }
}

VECTOR_STAGE void rdp_pipeline_add(rdp_t *rdp, const rdp_span_t *span) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    int32_t extra = pipeline->looks_ahead, extra_on_left = extra && !pipeline->primitive->major_is_left;
    for (int32_t x = span->x, end = x + span->count; x < end;) {
        int32_t count = MIN(end - x, BATCH_PIXELS - extra - (int32_t)pipeline->count);
        pipeline->runs[pipeline->run_count++] =
            (rdp_run_t){span->y * pipeline->image.width + x, pipeline->count + extra_on_left, count};
        for (int32_t i = 0; i < count + extra; i += VECTOR_LANES)
            add_vector(rdp, pipeline->count + i, span, x - extra_on_left + i);
        pipeline->count += count + extra;
        x += count;
        if (pipeline->count + extra >= BATCH_PIXELS) rdp_pipeline_flush(rdp);
    }
}

/* The shade is taken at the first covered sample, where it cannot have run past the primitive's edge. */
VECTOR_STAGE static void correct_shade(rdp_pipeline_t *pipeline) {
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        if (!pipeline->uses_shade[channel]) continue;
        int16_t *shade = pipeline->shade[channel];
        int16_t per_x = pipeline->steps[channel] >> 14, per_y = pipeline->primitive->per_y[channel] >> 14;
        FOR_LANES (pipeline->count) {
            int16_t sample = pipeline->first_sample[i];
            shade[i] = clamp_color((int16_t)(shade[i] * 4 + (sample & 3) * per_x + (sample >> 2) * per_y) >> 4);
        }
    }
}

VECTOR_STAGE static void make_noise(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    int16_t *input = rdp_single_input(pipeline, INPUT_NOISE);
    uint32_t position = rdp->noise;
    FOR_LANES (pipeline->count) {
        uint16_t noise = noise_at(position++);
        pipeline->noise[i] = noise;
        input[i] = nine_bit_color(noise >> 13 << 6 | 0x20);
    }
    rdp->noise += pipeline->count;
}

static void draw_batch(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    if (pipeline->uses_depth && !rdp_compare_depth(rdp)) return;
    if (pipeline->uses_noise) make_noise(rdp);
    correct_shade(pipeline);
    if (pipeline->uses_texture) rdp_make_texels(rdp);
    rdp_combine(rdp);
    rdp_read_color(rdp);
    if (pipeline->modes.z_compare) rdp_reject_hidden(pipeline);
    rdp_blend(pipeline);
    rdp_write_color(rdp);
    if (pipeline->modes.z_update) rdp_write_depth(rdp);
}

void rdp_pipeline_flush(rdp_t *rdp) {
    if (rdp->pipeline->count) draw_batch(rdp);
    rdp->pipeline->count = rdp->pipeline->run_count = 0;
}
