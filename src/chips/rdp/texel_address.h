/* The steps from a texture coordinate to TMEM that sampling and copying share (Programming Manual, chapter 14). */
#pragma once

#include "chips/rdp/attributes.h"
#include "chips/rdp/lanes.h"

enum { TMEM_HALF = RDP_TMEM_SIZE / 2, WIDEST_MASK = 10 };

ALWAYS_INLINE int16_t shifted_coordinate(int16_t coordinate, unsigned shift) {
    return (int16_t)(coordinate * (shift > 10 ? 1 << (16 - shift) : 1)) >> (shift > 10 ? 0 : shift);
}

typedef struct {
    int16_t kept_bits, mirror_bit;
} wrap_t;

ALWAYS_INLINE wrap_t wrap_of(rdp_tile_axis_t axis) {
    int16_t period = 1 << MIN(axis.mask, WIDEST_MASK);
    return axis.mask ? (wrap_t){period - 1, axis.mirror ? period : 0} : (wrap_t){-1, 0};
}

ALWAYS_INLINE int16_t wrapped(wrap_t wrap, int16_t texel) {
    return (texel ^ mask_of((int16_t)(texel & wrap.mirror_bit) != 0)) & wrap.kept_bits;
}

/* Addresses count nibbles. */
typedef struct {
    uint16_t base, per_row, per_texel, mask;
} layout_t;

/* YUV and 32-bit texels are split over both halves of TMEM, and a palette takes the upper half. */
ALWAYS_INLINE layout_t layout_of(const rdp_tile_t *tile, bool tlut) {
    bool yuv = tile->format == FORMAT_YUV, split = tile->size == SIZE_32 && tile->format == FORMAT_RGBA;
    return (layout_t){tile->address * 16, tile->line * 16, yuv ? 2 : 1 << MIN(tile->size, SIZE_16),
                      (tlut || yuv || split ? TMEM_HALF : RDP_TMEM_SIZE) * 2 - 1};
}

/* Odd rows have the halves of each 64-bit word swapped, so that a filter's four texels lie in four banks. */
ALWAYS_INLINE int16_t texel_address(layout_t layout, int16_t s, int16_t t) {
    return ((layout.base + t * layout.per_row + s * layout.per_texel) ^ (t & 1) << 3) & layout.mask;
}

/* In TMEM's byte order. */
ALWAYS_INLINE uint16_t tmem_word(const uint8_t *tmem, size_t index) {
    uint16_t word;
    memcpy(&word, tmem + index * 2, sizeof word);
    return word;
}

/* Of the word that an address lies in, the part from that address on, moved to the top. */
ALWAYS_INLINE uint16_t from_address_on(uint16_t stored_word, int16_t address) {
    uint16_t word = pick(mask_of((int16_t)(address & 2) != 0), stored_word & 0xFF00, swap_bytes(stored_word));
    return pick(mask_of((int16_t)(address & 1) != 0), word << 4, word);
}

/* Each of a palette's entries is stored four times, once in every bank. */
ALWAYS_INLINE int16_t palette_word_index(int16_t entry, int16_t bank) { return TMEM_HALF / 2 + entry * 4 + bank; }
