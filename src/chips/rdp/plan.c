/* Works out from the attributes which stages a primitive needs, and which planes feed the combiner. */
#include "chips/rdp/pipeline.h"

static const int16_t *texel_plane(rdp_pipeline_t *pipeline, bool other, unsigned cycle, unsigned channel) {
    unsigned kind = other ? TEXEL_SECOND : TEXEL_FIRST;
    if (cycle == 1) kind = other ? TEXEL_OF_NEXT_PIXEL : pipeline->two_cycles ? TEXEL_SECOND : TEXEL_FIRST;
    pipeline->uses_texel[kind] = pipeline->uses_texture = true;
    return pipeline->texels[kind][channel];
}

/* Also notes that the input is in use. */
static const int16_t *input_plane(rdp_pipeline_t *pipeline, rdp_input_t input, unsigned cycle, unsigned channel) {
    if (input >= INPUT_LOD_FRACTION) {
        pipeline->uses_lod |= input == INPUT_LOD_FRACTION;
        pipeline->uses_noise |= input == INPUT_NOISE;
        return rdp_single_input(pipeline, input);
    }
    if (input >= INPUT_COMBINED_ALPHA) {
        input -= INPUT_COMBINED_ALPHA - INPUT_COMBINED;
        channel = ALPHA;
    }
    switch (input) {
    case INPUT_COMBINED:
        if (pipeline->two_cycles && cycle == 1) return pipeline->combined[channel];
        pipeline->uses_previous_combined = true;
        return pipeline->previous_combined[channel];
    case INPUT_TEXEL0:
    case INPUT_TEXEL1: return texel_plane(pipeline, input == INPUT_TEXEL1, cycle, channel);
    case INPUT_PRIMITIVE: return pipeline->primitive_color[channel];
    case INPUT_SHADE: pipeline->uses_shade[channel] = true; return pipeline->shade[channel];
    case INPUT_ENVIRONMENT: return pipeline->environment_color[channel];
    case INPUT_KEY_CENTER: return pipeline->key_center[channel];
    case INPUT_KEY_SCALE: return pipeline->key_scale[channel];
    default: return pipeline->zero;
    }
}

/* One-cycle mode uses the combiner's second cycle. */
static void plan_combiner(rdp_pipeline_t *pipeline) {
    for (unsigned cycle = !pipeline->two_cycles; cycle < 2; cycle++) {
        const rdp_equation_t equations[] = {rdp_equation(pipeline->planned.combine, cycle, false),
                                            rdp_equation(pipeline->planned.combine, cycle, true)};
        for (unsigned channel = 0; channel < CHANNELS; channel++) {
            const rdp_input_t *inputs = equations[channel == ALPHA].terms;
            bool multiplies = pipeline->modes.key || (inputs[TERM_A] != inputs[TERM_B] && inputs[TERM_C] != INPUT_ZERO);
            for (unsigned term = 0; term < TERMS; term++)
                pipeline->equations[cycle][channel].terms[term] =
                    multiplies || term == TERM_D ? input_plane(pipeline, inputs[term], cycle, channel) : NULL;
        }
    }
}

static void plan(rdp_pipeline_t *pipeline) {
    const rdp_modes_t modes = pipeline->modes = rdp_modes(pipeline->planned.other_modes);
    pipeline->two_cycles = modes.cycle_type == CYCLE_TWO;
    memset(pipeline->uses_shade, 0, sizeof pipeline->uses_shade);
    memset(pipeline->uses_texel, 0, sizeof pipeline->uses_texel);
    pipeline->uses_texture = pipeline->uses_lod = pipeline->uses_previous_combined = false;
    pipeline->uses_noise = modes.dither == DITHER_NOISE || modes.alpha_dither == ALPHA_NOISE ||
                           (modes.alpha_compare && modes.random_threshold);
    pipeline->uses_pattern = modes.dither < DITHER_NOISE || modes.alpha_dither < ALPHA_NOISE;
    pipeline->looks_ahead = pipeline->two_cycles && modes.alpha_compare;
    pipeline->uses_depth = modes.z_compare || modes.z_update;
    plan_combiner(pipeline);
    pipeline->uses_shade[ALPHA] |= modes.blend[0].a == BLEND_A_SHADE || modes.blend[1].a == BLEND_A_SHADE;
    pipeline->uses_texel[TEXEL_FIRST] |= pipeline->uses_texel[TEXEL_SECOND] && modes.convert_one;
    pipeline->uses_lod |= pipeline->uses_texture && modes.lod;
    pipeline->uses_texture |= pipeline->uses_lod;
}

rdp_pipeline_t *rdp_pipeline_create(void) {
    rdp_pipeline_t *pipeline = aligned_alloc(_Alignof(rdp_pipeline_t), sizeof *pipeline);
    if (!pipeline) abort();
    memset(pipeline, 0, sizeof *pipeline);
    fill_lanes(rdp_single_input(pipeline, INPUT_ONE), BATCH_PIXELS, 256);
    plan(pipeline);
    return pipeline;
}

static bool changes(uint64_t *planned, uint64_t attribute) {
    bool differs = *planned != attribute;
    *planned = attribute;
    return differs;
}

VECTOR_STAGE static void fill_constant(int16_t *plane, int16_t value) { fill_lanes(plane, BATCH_PIXELS, value); }

static void fill_color(color_planes_t planes, uint64_t color) {
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        if (planes[channel][0] != rdp_channel(color, channel))
            fill_constant(planes[channel], rdp_channel(color, channel));
}

static void fill_key(rdp_pipeline_t *pipeline, unsigned channel, uint64_t bits) {
    fill_constant(pipeline->key_center[channel], rdp_field(bits, 8, 8));
    fill_constant(pipeline->key_scale[channel], rdp_field(bits, 0, 8));
}

static void update_constants(const rdp_t *rdp, rdp_pipeline_t *pipeline) {
    if (changes(&pipeline->planned.prim_color, rdp->prim_color)) {
        fill_color(pipeline->primitive_color, rdp->prim_color);
        fill_constant(rdp_single_input(pipeline, INPUT_PRIM_LOD_FRACTION), rdp_field(rdp->prim_color, 32, 8));
    }
    if (changes(&pipeline->planned.env_color, rdp->env_color)) fill_color(pipeline->environment_color, rdp->env_color);
    if (changes(&pipeline->planned.blend_color, rdp->blend_color)) fill_color(pipeline->blend_color, rdp->blend_color);
    if (changes(&pipeline->planned.fog_color, rdp->fog_color)) fill_color(pipeline->fog_color, rdp->fog_color);
    if (changes(&pipeline->planned.key_r, rdp->key_r)) fill_key(pipeline, RED, rdp->key_r);
    if (changes(&pipeline->planned.key_gb, rdp->key_gb)) {
        fill_key(pipeline, GREEN, rdp->key_gb >> 16);
        fill_key(pipeline, BLUE, rdp->key_gb);
    }
    if (changes(&pipeline->planned.convert, rdp->convert)) {
        fill_constant(rdp_single_input(pipeline, INPUT_K4), nine_bit_color(rdp_field(rdp->convert, 9, 9)));
        fill_constant(rdp_single_input(pipeline, INPUT_K5), rdp_field(rdp->convert, 0, 9));
    }
}

static uint32_t whole_magnitude(uint32_t slope) { return (slope >> 31 ? ~slope : slope) >> 16; }

/* DeltaZ is |dz/dx| + |dz/dy|, raised to the next power of two. Its stored logarithm comes from an encoder that expects
 * one set bit, which a primitive depth need not have. */
static void find_depth_slope(const rdp_t *rdp, rdp_pipeline_t *pipeline) {
    const rdp_primitive_t *primitive = pipeline->primitive;
    uint32_t delta = whole_magnitude(primitive->per_x[STEPPED_Z]) + whole_magnitude(primitive->per_y[STEPPED_Z]);
    delta = delta ? 1u << MIN(highest_bit(delta) + 1, 15) : 1;
    if (pipeline->modes.primitive_z) delta = rdp_field(rdp->prim_depth, 0, 16);
    pipeline->slope = !!(delta & 0xFF00) << 3 | !!(delta & 0xF0F0) << 2 | !!(delta & 0xCCCC) << 1 | !!(delta & 0xAAAA);
    pipeline->compared_slope = highest_bit(delta | 1);
}

VECTOR_STAGE static void find_steps(rdp_pipeline_t *pipeline) {
    for (unsigned kind = 0; kind < STEPPED_COUNT; kind++) {
        uint32_t step = pipeline->steps[kind] = pipeline->primitive->per_x[kind] & (kind == STEPPED_Z ? ~0u : ~0x1Fu);
        FOR_ONE_VECTOR (i) pipeline->ramps[kind][i] = step * i;
    }
}

void rdp_pipeline_begin(rdp_t *rdp, const rdp_primitive_t *primitive) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    bool new_modes = changes(&pipeline->planned.other_modes, rdp->other_modes);
    if (changes(&pipeline->planned.combine, rdp->combine) || new_modes) plan(pipeline);
    update_constants(rdp, pipeline);
    pipeline->primitive = primitive;
    pipeline->image = rdp_image(rdp->color_image);
    find_steps(pipeline);
    find_depth_slope(rdp, pipeline);
}
