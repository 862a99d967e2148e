/* Gathers spans into a batch, with each pixel's coverage and stepped values, and sends it through the stages. */
#include "chips/rdp/pipeline.h"

#define FIVE_TIMES(a, b, c, d) \
    { a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d }

/* The magic square, then Bayer's matrix; each row is long enough for a vector that starts at any column. */
static const int16_t dither_rows[2][4][VECTOR_LANES + 4] = {
    {FIVE_TIMES(0, 6, 1, 7), FIVE_TIMES(4, 2, 5, 3), FIVE_TIMES(3, 5, 2, 4), FIVE_TIMES(7, 1, 6, 0)},
    {FIVE_TIMES(0, 4, 1, 5), FIVE_TIMES(4, 0, 5, 1), FIVE_TIMES(3, 7, 2, 6), FIVE_TIMES(7, 3, 6, 2)}};

/* Eight of a pixel's sixteen subpixels count, in a checkerboard (Programming Manual, "Coverage Unit"). */
ALWAYS_INLINE void add_coverage(rdp_pipeline_t *pipeline, const rdp_span_t *span, int32_t first_x, size_t count) {
    int16_t *coverage = pipeline->coverage + pipeline->count, *first_sample = pipeline->first_sample + pipeline->count;
    int16_t left[SUBLINES], right[SUBLINES], quarter = first_x * 4;
    memcpy(left, span->left, sizeof left);
    memcpy(right, span->right, sizeof right);
    FOR_LANES (count) {
        int16_t covered = 0, first = 0;
        for (int sample = FULL_COVERAGE - 1; sample >= 0; sample--) {
            int subline = sample / 2, column = sample % 2 * 2 + subline % 2;
            int16_t x = quarter + column, inside = ~mask_of(left[subline] > x) & mask_of(right[subline] > x);
            covered -= inside;
            first = pick(inside, subline * 4 + column, first);
        }
        coverage[i] = covered;
        first_sample[i] = first;
        quarter += 4;
    }
}

ALWAYS_INLINE void add_wide_ramp(int32_t *lanes, size_t count, uint32_t value, uint32_t step) {
    FOR_LANES (count) {
        lanes[i] = value;
        value += step;
    }
}

/* With two bits of fraction. */
ALWAYS_INLINE void add_shade_ramp(int16_t *lanes, size_t count, uint32_t value, uint32_t step) {
    FOR_LANES (count) {
        lanes[i] = value >> 14 & 0x7FF;
        value += step;
    }
}

ALWAYS_INLINE void add_lanes(const rdp_t *rdp, const rdp_span_t *span, int32_t x, size_t count) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    const uint32_t *steps = pipeline->steps;
    size_t lane = pipeline->count;
    uint32_t values[STEPPED_COUNT];
    for (unsigned i = 0; i < STEPPED_COUNT; i++) values[i] = span->values[i] + steps[i] * (uint32_t)(x - span->major_x);
    add_coverage(pipeline, span, x, count);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        if (pipeline->uses_shade[channel])
            add_shade_ramp(pipeline->shade[channel] + lane, count, values[channel], steps[channel]);
    if (pipeline->uses_texture) {
        add_wide_ramp(pipeline->s + lane, count, values[STEPPED_S], steps[STEPPED_S]);
        add_wide_ramp(pipeline->t + lane, count, values[STEPPED_T], steps[STEPPED_T]);
        if (pipeline->modes.perspective) add_wide_ramp(pipeline->w + lane, count, values[STEPPED_W], steps[STEPPED_W]);
    }
    if (pipeline->uses_depth) add_wide_ramp(pipeline->z + lane, count, values[STEPPED_Z], steps[STEPPED_Z]);
    if (pipeline->uses_pattern) {
        const int16_t *row = dither_rows[pipeline->modes.dither & 1][span->y >> rdp_scissor_by_field(rdp->scissor) & 3];
        for (size_t i = 0; i < count; i += VECTOR_LANES)
            memcpy(pipeline->dither_pattern + lane + i, row + (x & 3), VECTOR_LANES * sizeof *row);
    }
    pipeline->count += count;
}

VECTOR_STAGE void rdp_pipeline_add(rdp_t *rdp, const rdp_span_t *span) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    int32_t extra = pipeline->looks_ahead, extra_on_left = extra && !pipeline->primitive->major_is_left;
    for (int32_t x = span->x, end = x + span->count; x < end;) {
        int32_t count = MIN(end - x, BATCH_PIXELS - extra - (int32_t)pipeline->count);
        pipeline->runs[pipeline->run_count++] =
            (rdp_run_t){span->y * pipeline->image.width + x, pipeline->count + extra_on_left, count};
        add_lanes(rdp, span, x - extra_on_left, count + extra);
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
