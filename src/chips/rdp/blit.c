/* Fill and copy mode, which write 64 bits a cycle and bypass the combiner and the blender. */
#include "chips/rdp/pipeline.h"
#include "chips/rdp/rdram.h"
#include "chips/rdp/texel_address.h"

enum { STEP_BYTES = 8 };

static uint32_t span_address(rdp_image_t image, const rdp_span_t *span) {
    uint32_t pixel_bytes = rdp_pixel_bytes(image);
    return (image.address & ~(pixel_bytes - 1)) + (span->y * image.width + span->x) * pixel_bytes;
}

uint32_t rdp_fill_span(const rdp_t *rdp, const rdp_span_t *span) {
    rdp_image_t image = rdp_image(rdp->color_image);
    uint32_t address = span_address(image, span), length = span->count * rdp_pixel_bytes(image);
    uint32_t pattern[LONGEST_SPAN + VECTOR_LANES], word = __builtin_bswap32(rdp->fill_color);
    FOR_LANES (length / 4 + 2) pattern[i] = word;
    rdram_write(&rdp->memory, address, (const uint8_t *)pattern + address % 4, NULL, length);
    return length / STEP_BYTES + 1;
}

typedef struct {
    rdp_tile_t tile;
    uint32_t s, t, s_step, t_step;
    unsigned step_shift;     /* log2 of the pixels in one step */
    bool two_pixels_a_texel; /* 16-bit texels go to an 8-bit image as they are */
} copy_t;

/* Copy mode has no clamp. */
ALWAYS_INLINE int16_t whole_texel(rdp_tile_axis_t axis, uint32_t coordinate) {
    return ((shifted_coordinate(coordinate >> 16, axis.shift) >> 3) - axis.low) >> 2;
}

/* The coordinates move once for each 64 bits, which come from texels that lie side by side. */
VECTOR_STAGE static void fetch_texels(const rdp_t *rdp, const copy_t *copy, int32_t first, size_t count,
                                      uint16_t *texels) {
    const rdp_tile_t tile = copy->tile;
    bool tlut = rdp_modes(rdp->other_modes).tlut;
    layout_t layout = layout_of(&tile, tlut);
    wrap_t wrap_s = wrap_of(tile.axes[AXIS_S]), wrap_t_axis = wrap_of(tile.axes[AXIS_T]);
    int16_t addresses[LONGEST_SPAN];
    const copy_t at = *copy;
    FOR_LANES (count) {
        int32_t pixel = first + (int32_t)i;
        uint32_t step = pixel >> at.step_shift;
        int16_t s = whole_texel(tile.axes[AXIS_S], at.s + step * at.s_step) +
                    ((pixel & ((1 << at.step_shift) - 1)) >> at.two_pixels_a_texel);
        int16_t t = whole_texel(tile.axes[AXIS_T], at.t + step * at.t_step);
        addresses[i] = texel_address(layout, wrapped(wrap_s, s), wrapped(wrap_t_axis, t));
    }
    FOR_LANES (count) texels[i] = tmem_word(rdp->tmem, addresses[i] >> 2);
    FOR_LANES (count) texels[i] = from_address_on(texels[i], addresses[i]);
    if (tlut && tile.size == SIZE_4)
        FOR_LANES (count) texels[i] = tile.palette << 12 | texels[i] >> 12 << 8;
    else if (tile.size == SIZE_4)
        FOR_LANES (count) texels[i] = (texels[i] >> 12) * 0x1111;
    else if (tile.size == SIZE_8)
        FOR_LANES (count) texels[i] = (texels[i] >> 8) * 0x0101;
    if (tlut)
        FOR_LANES (count) {
            int16_t bank = (first + (int32_t)i) >> at.two_pixels_a_texel & 3;
            texels[i] = swap_bytes(tmem_word(rdp->tmem, palette_word_index(texels[i] >> 8, bank)));
        }
}

/* A texel's lowest bit is its write enable. */
VECTOR_STAGE static void copy_16_bit(const rdp_t *rdp, uint32_t address, uint16_t *texels, size_t count) {
    bool tested = rdp_modes(rdp->other_modes).alpha_compare;
    int16_t *wanted = rdp->pipeline->copy_enables;
    FOR_LANES (count) {
        wanted[i] = texels[i] & 1;
        texels[i] = swap_bytes(texels[i]);
    }
    if (tested)
        rdram_write_some(&rdp->memory, address, (const uint8_t *)texels, NULL, wanted, count, 2);
    else
        rdram_write(&rdp->memory, address, (const uint8_t *)texels, NULL, count * 2);
}

static void copy_8_bit(rdp_t *rdp, uint32_t address, const uint16_t *texels, int32_t first, size_t count) {
    rdp_modes_t modes = rdp_modes(rdp->other_modes);
    uint8_t bytes[LONGEST_SPAN];
    int16_t *wanted = rdp->pipeline->copy_enables;
    for (size_t i = 0; i < count; i++) {
        uint8_t threshold = modes.random_threshold ? noise_at(rdp->noise++) : rdp_channel(rdp->blend_color, ALPHA);
        bytes[i] = (first + i) % 2 ? texels[i] : texels[i] >> 8;
        wanted[i] = !modes.alpha_compare || bytes[i] >= threshold;
    }
    rdram_write_some(&rdp->memory, address, bytes, NULL, wanted, count, 1);
}

uint32_t rdp_copy_span(rdp_t *rdp, const rdp_primitive_t *primitive, const rdp_span_t *span) {
    rdp_image_t image = rdp_image(rdp->color_image);
    if (image.size != SIZE_8 && image.size != SIZE_16) return 1;
    copy_t copy = {.tile = rdp_tile(rdp, primitive->tile),
                   .s = span->values[STEPPED_S],
                   .t = span->values[STEPPED_T],
                   .s_step = primitive->per_x[STEPPED_S] & ~0x1Fu,
                   .t_step = primitive->per_x[STEPPED_T] & ~0x1Fu,
                   .step_shift = image.size == SIZE_16 ? 2 : 3};
    copy.two_pixels_a_texel = image.size == SIZE_8 && (copy.tile.size >= SIZE_16 || rdp_modes(rdp->other_modes).tlut);
    int32_t first = span->x - span->major_x;
    uint16_t *texels = rdp->pipeline->copied;
    fetch_texels(rdp, &copy, first, span->count, texels);
    if (image.size == SIZE_16)
        copy_16_bit(rdp, span_address(image, span), texels, span->count);
    else
        copy_8_bit(rdp, span_address(image, span), texels, first, span->count);
    return (span->count >> copy.step_shift) + 1;
}
