/* The texture memory unit and the texture filter: from coordinates in a tile to one colour (Programming Manual,
 * chapters 13 and 14). */
#include "chips/rdp/pipeline.h"
#include "chips/rdp/texel_address.h"

/* The filter uses the three corners of the square that are nearest to the sample; only an average has the fourth. */
enum { TAP_NEAREST, TAP_ALONG_S, TAP_ALONG_T, TAP_OPPOSITE, TAPS };
enum { WHOLE = 32, HALF = 16 };

typedef struct {
    plane_t near, far, fraction;
} axis_planes_t;

typedef struct {
    const rdp_t *rdp;
    size_t count;
    rdp_tile_t tile;
    bool chroma; /* of a YUV tile, the U and V that two texels share */
    axis_planes_t axes[AXES];
} sampler_t;

/* Shift, then clamp, then mirror and mask. Returns whether any sample lies between two texels. */
VECTOR_STAGE static bool locate(size_t count, rdp_tile_axis_t axis, const int16_t *coordinates, bool pairs,
                                axis_planes_t *out) {
    if (axis.shift) {
        FOR_LANES (count) out->near[i] = shifted_coordinate(coordinates[i], axis.shift);
        coordinates = out->near;
    }
    wrap_t wrap = wrap_of(axis);
    int16_t low = axis.low, high = axis.high, last = ((high >> 2) - (low >> 2)) & 0x3FF, stride = pairs ? 2 : 1;
    int16_t clamps = mask_of(axis.clamp || !axis.mask), between = 0;
    FOR_LANES (count) {
        int16_t quarters = coordinates[i] >> 3, inside = quarters - low;
        int16_t past = clamps & mask_of(quarters >= high), clamped = past | (clamps & mask_of(inside < 0));
        int16_t texel = pick(clamped, last & past, inside >> 2);
        int16_t fraction = ((inside & 3) << 3 | (coordinates[i] & 7)) & ~clamped;
        out->near[i] = wrapped(wrap, texel);
        out->far[i] = wrapped(wrap, texel + stride);
        out->fraction[i] = fraction;
        between |= fraction;
    }
    if (pairs)
        FOR_LANES (count) out->fraction[i] = out->fraction[i] >> 1 | (out->near[i] & 1) << 4;
    return between || pairs;
}

/* Past the square's diagonal the opposite corner is the nearest. */
VECTOR_STAGE static void choose_triangle(sampler_t *sampler) {
    FOR_LANES (sampler->count) {
        int16_t past =
            mask_of((int16_t)(sampler->axes[AXIS_S].fraction[i] + sampler->axes[AXIS_T].fraction[i]) >= WHOLE);
        for (unsigned axis = 0; axis < AXES; axis++) {
            axis_planes_t *planes = &sampler->axes[axis];
            int16_t exchange = (planes->near[i] ^ planes->far[i]) & past;
            planes->near[i] ^= exchange;
            planes->far[i] ^= exchange;
            planes->fraction[i] = pick(past, WHOLE - planes->fraction[i], planes->fraction[i]);
        }
    }
}

ALWAYS_INLINE void gather(size_t count, const uint8_t *tmem, const int16_t *indices, uint16_t *words) {
    FOR_LANES (count) words[i] = tmem_word(tmem, (uint16_t)indices[i]);
}

ALWAYS_INLINE int16_t from_five_bits(uint16_t at_top) { return (at_top >> 8 & 0xF8) | at_top >> 13; }

ALWAYS_INLINE void unpack_rgba16(size_t count, const uint16_t *stored, color_planes_t out) {
    FOR_LANES (count) {
        uint16_t word = swap_bytes(stored[i]);
        out[RED][i] = from_five_bits(word);
        out[GREEN][i] = from_five_bits(word << 5);
        out[BLUE][i] = from_five_bits(word << 10);
        out[ALPHA][i] = -(word & 1) & 0xFF;
    }
}

ALWAYS_INLINE void unpack_bytes(size_t count, const uint16_t *stored, int16_t *first, int16_t *second) {
    FOR_LANES (count) {
        first[i] = stored[i] & 0xFF;
        second[i] = stored[i] >> 8;
    }
}

ALWAYS_INLINE void set_grey(color_planes_t out, size_t lane, int16_t intensity, int16_t alpha) {
    out[RED][lane] = out[GREEN][lane] = out[BLUE][lane] = intensity;
    out[ALPHA][lane] = alpha;
}

ALWAYS_INLINE void unpack_ia16(size_t count, const uint16_t *stored, color_planes_t out) {
    FOR_LANES (count) set_grey(out, i, stored[i] & 0xFF, stored[i] >> 8);
}

/* For texels of 4 and 8 bits, at the top of their words. Without a palette, any format but IA reads as I. */
ALWAYS_INLINE void unpack_small(size_t count, const rdp_tile_t *tile, const uint16_t *texels, color_planes_t out) {
    int16_t scale = tile->format == FORMAT_CI ? 1 : 0x11, base = tile->format == FORMAT_CI ? tile->palette << 4 : 0;
    if (tile->format == FORMAT_IA && tile->size == SIZE_4)
        FOR_LANES (count) set_grey(out, i, (uint16_t)((texels[i] >> 13) * 0x49) >> 1, -(texels[i] >> 12 & 1) & 0xFF);
    else if (tile->format == FORMAT_IA)
        FOR_LANES (count) set_grey(out, i, (texels[i] >> 12) * 0x11, (texels[i] >> 8 & 15) * 0x11);
    else if (tile->size == SIZE_4)
        FOR_LANES (count) set_grey(out, i, base + (texels[i] >> 12) * scale, base + (texels[i] >> 12) * scale);
    else
        FOR_LANES (count) set_grey(out, i, texels[i] >> 8, texels[i] >> 8);
}

VECTOR_STAGE static void fetch(const sampler_t *sampler, unsigned tap, color_planes_t out) {
    const rdp_tile_t *tile = &sampler->tile;
    const rdp_modes_t *modes = &sampler->rdp->pipeline->modes;
    const uint8_t *tmem = sampler->rdp->tmem;
    const int16_t *s = tap & TAP_ALONG_S ? sampler->axes[AXIS_S].far : sampler->axes[AXIS_S].near;
    const int16_t *t = tap & TAP_ALONG_T ? sampler->axes[AXIS_T].far : sampler->axes[AXIS_T].near;
    size_t count = sampler->count;
    layout_t layout = layout_of(tile, modes->tlut);
    bool luma = tile->format == FORMAT_YUV && !modes->tlut && !sampler->chroma;
    plane_t addresses, indices;
    uint16_t words[PLANE_LANES];
    FOR_LANES (count) {
        addresses[i] = texel_address(layout, s[i], t[i]);
        indices[i] = addresses[i] >> 2;
    }
    gather(count, luma ? tmem + TMEM_HALF : tmem, indices, words);
    if (sampler->chroma) {
        unpack_bytes(count, words, out[RED], out[GREEN]);
        FOR_LANES (count) out[RED][i] -= 128, out[GREEN][i] -= 128, out[BLUE][i] = out[ALPHA][i] = 0;
    } else if (modes->tlut) {
        int16_t narrow = mask_of(tile->size == SIZE_4), palette = tile->palette << 4, bank = tap;
        FOR_LANES (count) {
            uint16_t texel = from_address_on(words[i], addresses[i]);
            indices[i] = palette_word_index(pick(narrow, palette | texel >> 12, texel >> 8), bank);
        }
        gather(count, tmem, indices, words);
        if (modes->tlut_is_ia)
            unpack_ia16(count, words, out);
        else
            unpack_rgba16(count, words, out);
    } else if (tile->size < SIZE_16 || luma) {
        FOR_LANES (count) words[i] = from_address_on(words[i], addresses[i]);
        unpack_small(count, tile, words, out);
    } else if (tile->size == SIZE_16 && tile->format == FORMAT_RGBA) {
        unpack_rgba16(count, words, out);
    } else if (tile->size == SIZE_16 && tile->format == FORMAT_IA) {
        unpack_ia16(count, words, out);
    } else {
        unpack_bytes(count, words, out[RED], out[GREEN]);
        if (tile->format == FORMAT_RGBA) gather(count, tmem + TMEM_HALF, indices, words);
        unpack_bytes(count, words, out[BLUE], out[ALPHA]);
    }
}

/* With mid_texel, a sample in the very middle of four texels is their mean. */
static void average_middles(const sampler_t *sampler, color_planes_t taps[TAPS], color_planes_t out) {
    fetch(sampler, TAP_OPPOSITE, taps[TAP_OPPOSITE]);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        FOR_LANES (sampler->count) {
            int16_t middle =
                mask_of(sampler->axes[AXIS_S].fraction[i] == HALF) & mask_of(sampler->axes[AXIS_T].fraction[i] == HALF);
            int16_t sum = taps[0][channel][i] + taps[1][channel][i] + taps[2][channel][i] + taps[3][channel][i] + 2;
            out[channel][i] = pick(middle, sum >> 2, out[channel][i]);
        }
}

VECTOR_STAGE static void interpolate(const sampler_t *sampler, color_planes_t out) {
    color_planes_t taps[TAPS];
    for (unsigned tap = 0; tap < TAP_OPPOSITE; tap++) fetch(sampler, tap, taps[tap]);
    FOR_LANES (sampler->count) {
        for (unsigned channel = 0; channel < CHANNELS; channel++) {
            int16_t nearest = taps[TAP_NEAREST][channel][i];
            int16_t change = (taps[TAP_ALONG_S][channel][i] - nearest) * sampler->axes[AXIS_S].fraction[i] +
                             (taps[TAP_ALONG_T][channel][i] - nearest) * sampler->axes[AXIS_T].fraction[i] + HALF;
            out[channel][i] = nearest + (change >> 5);
        }
    }
    if (sampler->rdp->pipeline->modes.mid_texel) average_middles(sampler, taps, out);
}

static void filter_tile(sampler_t *sampler, plane_t coordinates[AXES], bool filtered, color_planes_t out) {
    bool between = false;
    for (unsigned axis = 0; axis < AXES; axis++)
        between |= locate(sampler->count, sampler->tile.axes[axis], coordinates[axis],
                          sampler->chroma && axis == AXIS_S, &sampler->axes[axis]);
    between &= sampler->rdp->pipeline->modes.bilinear;
    if (between) choose_triangle(sampler);
    if (between && filtered)
        interpolate(sampler, out);
    else
        fetch(sampler, TAP_NEAREST, out);
}

ALWAYS_INLINE int32_t signed_nine_bits(int32_t value) { return ((value + 256) & 511) - 256; }

/* The first half of YUV to RGB; the combiner does the rest. The texel's red, green and blue are U, V and Y. */
VECTOR_STAGE static void convert(size_t count, uint64_t coefficients, color_planes_t texel, color_planes_t out) {
    int32_t k[4];
    for (unsigned i = 0; i < COUNT_OF(k); i++) k[i] = rdp_signed_field(coefficients, 45 - 9 * i, 9) * 2 + 1;
    FOR_LANES (count) {
        int32_t u = signed_nine_bits(texel[RED][i]), v = signed_nine_bits(texel[GREEN][i]), y = texel[BLUE][i];
        out[RED][i] = nine_bit_color(y + ((k[0] * v + 128) >> 8));
        out[GREEN][i] = nine_bit_color(y + ((k[1] * u + k[2] * v + 128) >> 8));
        out[BLUE][i] = nine_bit_color(y + ((k[3] * u + 128) >> 8));
        out[ALPHA][i] = y;
    }
}

void rdp_sample(const rdp_t *rdp, unsigned tile_number, unsigned cycle, plane_t coordinates[AXES],
                color_planes_t texel) {
    rdp_pipeline_t *pipeline = rdp->pipeline;
    bool filtered = pipeline->modes.filter[cycle];
    if (cycle == 1 && pipeline->modes.convert_one) {
        convert(pipeline->count, rdp->convert, pipeline->texels[TEXEL_FIRST], texel);
        return;
    }
    sampler_t sampler;
    sampler.rdp = rdp;
    sampler.count = pipeline->count;
    sampler.tile = rdp_tile(rdp, tile_number);
    sampler.chroma = false;
    filter_tile(&sampler, coordinates, filtered, texel);
    if (sampler.tile.format == FORMAT_YUV && sampler.tile.size >= SIZE_16 && !pipeline->modes.tlut) {
        color_planes_t chroma;
        sampler.chroma = true;
        filter_tile(&sampler, coordinates, filtered, chroma);
        memcpy(texel, chroma, sizeof chroma[RED] + sizeof chroma[GREEN]);
    }
    if (!filtered) convert(pipeline->count, rdp->convert, texel, texel);
}
