/* From stepped coordinates to texels: perspective, the level of detail, and the tile for each cycle (Programming
 * Manual, "Tile Selection"). */
#include "chips/rdp/pipeline.h"

enum { OUT_OF_RANGE = 0x10000, ONE_TEXEL = 32, TOO_DISTANT = 0x4000 };

typedef struct {
    wide_plane_t axes[AXES];
} projected_t;

typedef struct {
    uint32_t s, t, w;
} offset_t;

/* The divider interpolates between 64 reciprocals with 14 bits of fraction. IEEE division gives them on any host. */
ALWAYS_INLINE int32_t reciprocal_point(int32_t index) { return (int32_t)(2097152.0f / (float)(64 + index) + 1) >> 1; }

VECTOR_STAGE static void project(const rdp_pipeline_t *pipeline, offset_t offset, projected_t *out) {
    bool perspective = pipeline->modes.perspective;
    if (!perspective)
        FOR_LANES (pipeline->count) {
            out->axes[AXIS_S][i] = (int32_t)(pipeline->s[i] + offset.s) >> 16;
            out->axes[AXIS_T][i] = (int32_t)(pipeline->t[i] + offset.t) >> 16;
        }
    if (perspective)
        FOR_LANES (pipeline->count) {
            int32_t w = (int32_t)(pipeline->w[i] + offset.w) >> 16, bits = float_bits(MAX(w, 1));
            int32_t index = bits >> 17 & 63, point = reciprocal_point(index), shift = (bits >> 23) - 127;
            int32_t reciprocal = 2 * (point + (((reciprocal_point(index + 1) - point) * (bits >> 9 & 255)) >> 8));
            int32_t s = (((int32_t)(pipeline->s[i] + offset.s) >> 16) * reciprocal) >> shift;
            int32_t t = (((int32_t)(pipeline->t[i] + offset.t) >> 16) * reciprocal) >> shift;
            int32_t behind_eye = -(w <= 0);
            out->axes[AXIS_S][i] = pick_wide(behind_eye, OUT_OF_RANGE, s);
            out->axes[AXIS_T][i] = pick_wide(behind_eye, OUT_OF_RANGE, t);
        }
}

/* To the pixel that is drawn so many later. */
static offset_t offset_along(const rdp_pipeline_t *pipeline, uint32_t pixels) {
    const uint32_t *steps = pipeline->steps;
    if (!pipeline->primitive->major_is_left) pixels = -pixels;
    return (offset_t){steps[STEPPED_S] * pixels, steps[STEPPED_T] * pixels, steps[STEPPED_W] * pixels};
}

static offset_t offset_down(const rdp_pipeline_t *pipeline) {
    const uint32_t *per_y = pipeline->primitive->per_y;
    return (offset_t){per_y[STEPPED_S] & ~0x7FFFu, per_y[STEPPED_T] & ~0x7FFFu, per_y[STEPPED_W] & ~0x7FFFu};
}

VECTOR_STAGE static void widen_lod(size_t count, const projected_t *from, const projected_t *to, int32_t *lod) {
    for (unsigned axis = 0; axis < AXES; axis++)
        FOR_LANES (count) {
            int32_t a = from->axes[axis][i], b = to->axes[axis][i], distance = (b - a) ^ (b - a) >> 31;
            distance |= ((a ^ a >> 31) | (b ^ b >> 31)) & -OUT_OF_RANGE;
            lod[i] = MAX(lod[i], distance);
        }
}

/* The most that a coordinate moves to a neighbouring pixel. One-cycle mode has no time to look at the line below. */
static void measure_lod(const rdp_pipeline_t *pipeline, const projected_t *here, int32_t *lod) {
    projected_t next, other;
    memset(lod, 0, whole_vectors(pipeline->count) * sizeof *lod);
    project(pipeline, offset_along(pipeline, 1), &next);
    project(pipeline, pipeline->two_cycles ? offset_down(pipeline) : offset_along(pipeline, 2), &other);
    if (pipeline->two_cycles) widen_lod(pipeline->count, here, &next, lod);
    widen_lod(pipeline->count, pipeline->two_cycles ? here : &next, &other, lod);
}

/* Gives the fraction for the combiner, and each cycle's tile counted from the primitive's. */
VECTOR_STAGE static void choose_levels(const rdp_t *rdp, const int32_t *lods, plane_t levels[2]) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    int16_t *fractions = rdp_single_input(pipeline, INPUT_LOD_FRACTION);
    int16_t detail = mask_of(pipeline->modes.detail), sharpen = mask_of(pipeline->modes.sharpen);
    int16_t plain = ~(detail | sharpen), last_level = pipeline->primitive->last_level;
    int32_t least = rdp_field(rdp->prim_color, 40, 5);
    FOR_LANES (pipeline->count) {
        int32_t lod = MAX(lods[i], least);
        lod = MIN(lod, TOO_DISTANT);
        int32_t level = highest_bit((lod >> 5 & 0xFF) | 1);
        int16_t magnified = mask_of((int16_t)lod < ONE_TEXEL);
        int16_t distant = mask_of((int16_t)level >= last_level) | mask_of((int16_t)lod >= TOO_DISTANT / 2);
        int16_t fraction = (int16_t)((lod << 3 >> level) & 0xFF) & ~(plain & magnified);
        fraction |= ((plain & distant) | mask_of((int16_t)lod == TOO_DISTANT)) & 0xFF;
        fractions[i] = fraction | (sharpen & magnified & 0x100);
        int16_t first = pick(distant, last_level, level) + (detail & ~magnified & 1);
        int16_t same = pick(detail, distant & ~magnified, distant | (magnified & ~sharpen));
        levels[0][i] = first;
        levels[1][i] = first + (~same & 1);
    }
}

VECTOR_STAGE static void saturate(size_t count, const projected_t *projected, plane_t coordinates[AXES]) {
    for (unsigned axis = 0; axis < AXES; axis++)
        FOR_LANES (count) {
            int32_t value = MAX(projected->axes[axis][i], INT16_MIN);
            coordinates[axis][i] = MIN(value, INT16_MAX);
        }
}

/* A batch seldom spans more than two levels, so all of it is sampled at each level that it has. */
VECTOR_STAGE static void sample_levels(const rdp_t *rdp, unsigned cycle, plane_t coordinates[AXES],
                                       const int16_t *levels, color_planes_t texel) {
    const rdp_pipeline_t *pipeline = rdp->pipeline;
    int16_t lowest = INT16_MAX, highest = 0;
    for (size_t i = 0; i < pipeline->count; i++) {
        lowest = lesser(lowest, levels[i]);
        highest = greater(highest, levels[i]);
    }
    rdp_sample(rdp, pipeline->primitive->tile + lowest, cycle, coordinates, texel);
    for (int16_t level = lowest + 1; level <= highest; level++) {
        color_planes_t coarser;
        rdp_sample(rdp, pipeline->primitive->tile + level, cycle, coordinates, coarser);
        for (unsigned channel = 0; channel < CHANNELS; channel++)
            FOR_LANES (pipeline->count) {
                texel[channel][i] = pick(mask_of(levels[i] == level), coarser[channel][i], texel[channel][i]);
            }
    }
}

void rdp_make_texels(rdp_t *rdp) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    projected_t projected;
    plane_t coordinates[AXES];
    project(pipeline, (offset_t){0}, &projected);
    if (pipeline->uses_lod) {
        wide_plane_t lod;
        measure_lod(pipeline, &projected, lod);
        choose_levels(rdp, lod, pipeline->levels);
    }
    saturate(pipeline->count, &projected, coordinates);
    for (unsigned kind = 0; kind < TEXEL_KINDS; kind++) {
        unsigned cycle = kind == TEXEL_SECOND;
        if (!pipeline->uses_texel[kind]) continue;
        if (kind == TEXEL_OF_NEXT_PIXEL) {
            project(pipeline, offset_along(pipeline, 1), &projected);
            saturate(pipeline->count, &projected, coordinates);
        }
        if (pipeline->modes.lod)
            sample_levels(rdp, cycle, coordinates, pipeline->levels[cycle], pipeline->texels[kind]);
        else
            rdp_sample(rdp, pipeline->primitive->tile + cycle, cycle, coordinates, pipeline->texels[kind]);
    }
}
