/* Loads move 64 bits a cycle from RDRAM to TMEM. The texture image's size says how many texels that is, and the tile's
 * size how far that many texels reach in TMEM, so a load in which the two differ leaves gaps or overlaps. */
#include "chips/rdp/load.h"

#include "chips/rdp/rdram.h"
#include "chips/rdp/texel_address.h"

enum { WORD_BYTES = 8, SETUP_CYCLES = 12, MOST_BLOCK_TEXELS = 2048, LONGEST_ROW_BYTES = MOST_BLOCK_TEXELS * 4 };

ALWAYS_INLINE void store_plain(uint8_t *tmem, uint32_t address, unsigned swap, const uint8_t *word) {
    address -= address % WORD_BYTES;
    memcpy(tmem + (address ^ swap) % RDP_TMEM_SIZE, word, 4);
    memcpy(tmem + (address ^ swap ^ 4) % RDP_TMEM_SIZE, word + 4, 4);
}

/* Red and green, or U and V, go to the lower half; blue and alpha, or Y, to the upper. */
ALWAYS_INLINE void store_split(uint8_t *tmem, uint32_t address, unsigned swap, const uint8_t *word, bool yuv) {
    uint64_t parts;
    memcpy(&parts, word, sizeof parts);
    /* Each exchange swaps the middle two of four parts. */
    uint64_t exchange = yuv ? (parts ^ parts >> 8) & 0x0000FF000000FF00 : 0;
    parts ^= exchange | exchange << 8;
    exchange = (parts ^ parts >> 16) & 0xFFFF0000;
    parts ^= exchange | exchange << 16;
    uint32_t low = parts, high = parts >> 32;
    address = ((address & ~3u) ^ swap) % TMEM_HALF;
    memcpy(tmem + address, &low, sizeof low);
    memcpy(tmem + TMEM_HALF + address, &high, sizeof high);
}

typedef struct {
    uint32_t t, t_step;       /* 1.11 */
    uint32_t texels_per_word; /* as the tile sees them */
} row_t;

static void store_row(uint8_t *tmem, const rdp_tile_t *tile, row_t row, const uint8_t *words, uint32_t count) {
    bool yuv = tile->format == FORMAT_YUV, split = tile->format == FORMAT_RGBA && tile->size == SIZE_32;
    uint32_t nibbles_per_word = row.texels_per_word * layout_of(tile, false).per_texel;
    uint32_t base = tile->address, line = tile->line;
    for (uint32_t i = 0; i < count; i++, row.t += row.t_step, words += WORD_BYTES) {
        uint32_t t = row.t >> 11, address = (base + t * line) * WORD_BYTES + i * nibbles_per_word / 2;
        if (yuv)
            store_split(tmem, address, t % 2 * 4, words, true);
        else if (split)
            store_split(tmem, address, t % 2 * 4, words, false);
        else
            store_plain(tmem, address, t % 2 * 4, words);
    }
}

/* The first 16 bits of each step are stored four times. Only a 16-bit image steps by just that much. */
static uint32_t read_palette(const rdp_t *rdp, rdp_size_t size, uint32_t address, uint32_t texels, uint8_t *words) {
    uint32_t step = size == SIZE_16 ? 2 : WORD_BYTES, count = (((texels << size) + 1) / 2 + step - 1) / step;
    uint8_t source[LONGEST_ROW_BYTES];
    rdram_read(&rdp->memory, address, source, count * step + WORD_BYTES);
    for (uint32_t i = 0; i < count; i++)
        for (unsigned part = 0; part < 4; part++)
            memcpy(words + i * WORD_BYTES + part * 2, source + i * step + (address % 2 ? part * 2 : 0), 2);
    return count;
}

uint32_t rdp_load(rdp_t *rdp, uint64_t command) {
    unsigned opcode = rdp_opcode(command);
    rdp_image_t image = rdp_image(rdp->texture_image);
    rdp_tile_t tile = rdp_tile(rdp, rdp_tile_number(command));
    rdp_box_t box = rdp_box(command);
    row_t row = {.texels_per_word = (opcode == RDP_LOAD_TLUT ? 64 : 16) >> image.size};
    if (opcode == RDP_LOAD_BLOCK) {
        row.t_step = box.bottom;
        box.top = box.bottom = box.top & 0x3FF;
    } else {
        box = (rdp_box_t){box.left >> 2, box.top >> 2, box.right >> 2, box.bottom >> 2};
    }
    uint32_t texels = box.right - box.left + 1, cycles = SETUP_CYCLES;
    if (texels > MOST_BLOCK_TEXELS) return cycles;
    for (int32_t y = box.top; y <= box.bottom; y++, row.t += 1 << 11) {
        uint32_t address = image.address + ((y * image.width + box.left) << image.size) / 2;
        uint32_t count = ((texels << image.size) + 15) / 16;
        uint8_t words[LONGEST_ROW_BYTES];
        if (opcode == RDP_LOAD_TLUT)
            count = read_palette(rdp, image.size, address, texels, words);
        else
            rdram_read(&rdp->memory, address, words, count * WORD_BYTES);
        store_row(rdp->tmem, &tile, row, words, count);
        cycles += count + 2;
    }
    return cycles;
}
