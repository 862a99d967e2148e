/* The Z buffer (Programming Manual, "Z Calculation" and "Z Image Format"). Depths have 18 bits. A stored word has
 * three bits of exponent, eleven of mantissa and, with its hidden bits, four for the logarithm of DeltaZ. */
#include "chips/rdp/hidden_bits.h"
#include "chips/rdp/pipeline.h"

enum { FARTHEST = 0x3FFFF, STEEPEST = 15 };

ALWAYS_INLINE int32_t mantissa_shift(int32_t exponent) { return MAX(6 - exponent, 0); }

ALWAYS_INLINE int32_t expanded(int32_t word) {
    int32_t exponent = word >> 13;
    return ((word >> 2 & 0x7FF) << mantissa_shift(exponent)) + FARTHEST + 1 - ((FARTHEST + 1) >> exponent);
}

/* The exponent counts leading ones. */
ALWAYS_INLINE int32_t compressed(int32_t z) {
    int32_t exponent = 17 - highest_bit((~z & FARTHEST) | 0x400);
    return exponent << 13 | (z >> mantissa_shift(exponent) & 0x7FF) << 2;
}

/* Z is taken at the first covered sample. It has one spare bit: the lower half of that range is too far, and the upper
 * half negative. */
ALWAYS_INLINE void correct_depth(rdp_pipeline_t *pipeline) {
    int32_t per_x = (int32_t)pipeline->steps[STEPPED_Z] >> 10,
            per_y = (int32_t)pipeline->primitive->per_y[STEPPED_Z] >> 10;
    FOR_LANES (pipeline->count) {
        int32_t sample = pipeline->first_sample[i] & 15;
        int32_t z = ((pipeline->z[i] >> 10) * 4 + (sample & 3) * per_x + (sample >> 2) * per_y) >> 5;
        z = ((z + 0x20000) & 0x7FFFF) - 0x20000;
        z = MAX(z, 0);
        pipeline->z[i] = MIN(z, FARTHEST);
    }
}

VECTOR_STAGE bool rdp_compare_depth(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    const rdp_stored_t *stored = &pipeline->stored_depth;
    int32_t primitive_z = rdp_field(rdp->prim_depth, 16, 15) << 3;
    if (pipeline->modes.primitive_z)
        FOR_LANES (pipeline->count) pipeline->z[i] = primitive_z;
    else
        correct_depth(pipeline);
    rdp_load_runs(rdp, rdp_image(rdp->z_image).address, 2, &pipeline->stored_depth);
    if (!pipeline->modes.z_compare) return true;

    int16_t own_slope = pipeline->compared_slope, decal = mask_of(pipeline->modes.z_mode == Z_DECAL);
    int16_t visible = 0, lane = 0, count = pipeline->count;
    FOR_LANES (pipeline->count) {
        uint16_t word = swap_bytes(stored->words[i]);
        int16_t slope = (word & 3) << 2 | rdp_hidden_decode(word, stored->hidden[i]), exponent = word >> 13;
        /* Near depths are stored coarsely, so they get a wider margin. */
        int16_t widened = lesser(greater(slope + 1, 4 - exponent), STEEPEST);
        int16_t steeper = greater(pick(mask_of(exponent < 3), widened, slope), own_slope);
        int32_t margin = 8 << steeper;
        int32_t memory_z = expanded(word), ahead = memory_z - pipeline->z[i];
        int16_t cleared = mask_of(word >= 0xFFFC), nearer = mask_of(ahead >= -margin) & ~(cleared & decal);
        pipeline->memory_z[i] = memory_z;
        pipeline->memory_slope[i] = slope;
        pipeline->steeper_slope[i] = steeper;
        pipeline->in_front[i] = mask_of(ahead > 0) | cleared;
        pipeline->farther[i] = mask_of(ahead <= margin);
        pipeline->nearer[i] = nearer;
        visible |= nearer & mask_of(lane++ < count);
    }
    /* The lanes that look ahead have no depth in memory. */
    return visible || pipeline->looks_ahead;
}

/* Where two surfaces cut through each other, the one in front covers as much as it is ahead. */
ALWAYS_INLINE void soften_intersections(rdp_pipeline_t *pipeline) {
    int16_t needs_coverage = mask_of(pipeline->modes.antialias);
    FOR_LANES (pipeline->count) {
        int32_t slope = pipeline->steeper_slope[i] & 15;
        int16_t lead = ((pipeline->memory_z[i] >> slope) - (pipeline->z[i] >> slope)) & 15;
        int16_t crossing =
            mask_of(pipeline->z[i] < pipeline->memory_z[i]) & pipeline->farther[i] & pipeline->overflows[i];
        int16_t coverage = pick(crossing, (int16_t)(lead * pipeline->coverage[i]) >> 3 & 15, pipeline->coverage[i]);
        pipeline->coverage[i] = coverage;
        pipeline->written[i] &= ~(needs_coverage & mask_of(coverage == 0));
    }
}

/* While coverage does not overflow, a pixel within the margin belongs to the surface that is there already. */
VECTOR_STAGE void rdp_reject_hidden(rdp_pipeline_t *pipeline) {
    rdp_z_mode_t mode = pipeline->modes.z_mode;
    int16_t *written = pipeline->written;
    if (mode == Z_TRANSPARENT)
        FOR_LANES (pipeline->count) written[i] &= pipeline->in_front[i];
    else if (mode == Z_DECAL)
        FOR_LANES (pipeline->count) written[i] &= pipeline->nearer[i] & pipeline->farther[i];
    else
        FOR_LANES (pipeline->count)
            written[i] &= pick(pipeline->overflows[i], pipeline->in_front[i], pipeline->nearer[i]);
    if (mode == Z_INTERPENETRATING) soften_intersections(pipeline);
}

VECTOR_STAGE void rdp_write_depth(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    rdp_stored_t *stored = &pipeline->stored_depth;
    int16_t slope = pipeline->slope;
    FOR_LANES (pipeline->count) {
        uint16_t word = compressed(pipeline->z[i]) | slope >> 2;
        stored->words[i] = pick(pipeline->written[i], swap_bytes(word), stored->words[i]);
        stored->hidden[i] = pick(pipeline->written[i], rdp_hidden_encode(word, slope & 3), stored->hidden[i]);
    }
    rdp_store_runs(rdp, rdp_image(rdp->z_image).address, 2, stored);
}
