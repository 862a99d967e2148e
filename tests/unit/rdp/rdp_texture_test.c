/* Loads, texel formats, coordinates, filters and the level of detail. */
#include "rdp_stand.h"

enum { MIRROR = 0x100, CLAMPED = 0x200 };

static void set_tile(stand_t *stand, uint64_t tile, rdp_format_t format, rdp_size_t size, uint64_t line,
                     uint64_t address, uint64_t rest) {
    command(stand, RDP_SET_TILE, image_of(format, size, 1, 0) | line << 41 | address << 32 | tile << 24 | rest);
}

/* Sixteen bytes a row, eight rows. Texels of 4 bits are loaded as bytes. */
static void load(stand_t *stand, rdp_format_t format, rdp_size_t size, uint64_t rest) {
    rdp_size_t loaded = MAX(size, SIZE_8);
    command(stand, RDP_SET_TEXTURE_IMAGE, image_of(format, loaded, 32 >> loaded, TEXTURE));
    set_tile(stand, 0, format, loaded, 2, 0, 0);
    command(stand, RDP_LOAD_TILE, corners(0, 0, (32 >> loaded) - 1, 7));
    set_tile(stand, 0, format, size, 2, 0, rest);
}

static void load_palette(stand_t *stand) {
    for (int i = 0; i < 256; i++) {
        stand->bytes[PALETTE + i * 2] = i;
        stand->bytes[PALETTE + i * 2 + 1] = ~i;
    }
    command(stand, RDP_SET_TEXTURE_IMAGE, image_of(FORMAT_RGBA, SIZE_16, 1, PALETTE));
    set_tile(stand, 7, FORMAT_RGBA, SIZE_4, 0, 256, 0);
    command(stand, RDP_LOAD_TLUT, corners(0, 0, 255, 0) | 7 << 24);
}

/* An I8 texture in which a texel is 16 * row + column. */
static void load_numbers(stand_t *stand, uint64_t rest) {
    for (int i = 0; i < 128; i++) stand->bytes[TEXTURE + i] = i;
    load(stand, FORMAT_I, SIZE_8, rest);
}

static void textured(stand_t *stand, uint64_t opcode, double s, double t, double s_step, double t_step) {
    const uint64_t words[] = {opcode << 56 | corners(24, 8, 0, 0),
                              (fixed(s) >> 11 & 0xFFFF) << 48 | (fixed(t) >> 11 & 0xFFFF) << 32 |
                                  (fixed(s_step) >> 6 & 0xFFFF) << 16 | (fixed(t_step) >> 6 & 0xFFFF)};
    rdp_execute(&stand->rdp, words);
}

static int grey_at(const stand_t *stand, int x, int y) { return rgb_at(stand, x, y) >> 16; }

/* The alpha is drawn as a grey. */
static uint32_t texel_at(stand_t *stand, uint64_t modes, double s, double t) {
    draw_with(stand, modes, TEXEL0);
    textured(stand, RDP_TEXTURE_RECTANGLE, s, t, 0, 0);
    uint32_t rgb = rgb_at(stand, 0, 0);
    command(stand, RDP_SET_COMBINE, combine_of(1, ONE, ZERO, 8 /* the texel's alpha */, ZERO));
    textured(stand, RDP_TEXTURE_RECTANGLE, s, t, 0, 0);
    return rgb << 8 | grey_at(stand, 0, 0);
}

static void every_format_is_expanded_to_rgba(void **state) {
    stand_t *stand = *state;
    static const struct {
        rdp_format_t format;
        rdp_size_t size;
        uint64_t modes;
        uint32_t second_texel;
    } cases[] = {{FORMAT_I, SIZE_4, 0, 0xBBBBBBBB},
                 {FORMAT_I, SIZE_8, 0, 0x5C5C5C5C},
                 {FORMAT_IA, SIZE_4, 0, 0xB6B6B6FF},
                 {FORMAT_IA, SIZE_8, 0, 0x555555CC},
                 {FORMAT_IA, SIZE_16, 0, 0x84848427},
                 {FORMAT_RGBA, SIZE_16, 0, 0x84849CFF},
                 {FORMAT_RGBA, SIZE_32, 0, 0x11223344},
                 {FORMAT_CI, SIZE_4, TLUT | TLUT_IA, 0x3B3B3BC4},
                 {FORMAT_CI, SIZE_8, TLUT | TLUT_IA, 0x5C5C5CA3},
                 {FORMAT_CI, SIZE_8, TLUT, 0x5A948CFF}};
    static const uint8_t row[] = {0x1B, 0x5C, 0x84, 0x27, 0x11, 0x22, 0x33, 0x44};
    for (size_t y = 2; y <= 3; y++) {
        memset(stand->bytes + TEXTURE, 0, 128);
        memcpy(stand->bytes + TEXTURE + y * 16, row, sizeof row);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            load_palette(stand);
            load(stand, cases[i].format, cases[i].size, 3 << 20);
            assert_int_equal(texel_at(stand, PLAIN | cases[i].modes, 1, y), cases[i].second_texel);
        }
    }
}

static void yuv_is_converted_in_either_cycle(void **state) {
    stand_t *stand = *state;
    static const uint8_t pair[] = {128 + 16, 50, 128 + 32, 100};
    memcpy(stand->bytes + TEXTURE, pair, sizeof pair);
    load(stand, FORMAT_YUV, SIZE_16, 0);
    command(stand, RDP_SET_CONVERT, 175ull << 45 | (512ull - 43) << 36 | (512ull - 89) << 27 | 222 << 18);
    uint32_t expected = (100 + 44) << 16 | (100 - 27) << 8 | (100 + 28);
    assert_int_equal(texel_at(stand, PLAIN & ~BIT(43), 1, 0), expected << 8 | 100);
    draw_with(stand, (PLAIN & ~BIT(42)) | BIT(41) | TWO_CYCLES, TEXEL1);
    textured(stand, RDP_TEXTURE_RECTANGLE, 0, 0, 1, 0);
    assert_int_equal(rgb_at(stand, 0, 0), expected - 0x323232);
}

static void load_block_swaps_odd_rows_by_dxt(void **state) {
    stand_t *stand = *state;
    load_numbers(stand, 0);
    uint8_t by_tile[128];
    memcpy(by_tile, stand->rdp.tmem, sizeof by_tile);
    assert_int_equal(by_tile[16], 20);
    memset(stand->rdp.tmem, 0, sizeof by_tile);
    set_tile(stand, 0, FORMAT_I, SIZE_8, 0, 0, 0);
    command(stand, RDP_LOAD_BLOCK, 127 << 12 | 1024);
    assert_memory_equal(stand->rdp.tmem, by_tile, sizeof by_tile);
}

static void coordinates_are_shifted_clamped_mirrored_and_masked(void **state) {
    stand_t *stand = *state;
    static const struct {
        uint64_t axis;
        uint8_t columns[12];
    } cases[] = {{0, {0, 0, 0, 1, 2, 3, 4, 5, 6, 6, 6, 6}},
                 {2 << 4, {2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1}},
                 {2 << 4 | MIRROR, {1, 0, 0, 1, 2, 3, 3, 2, 1, 0, 0, 1}},
                 {2 << 4 | MIRROR | CLAMPED, {0, 0, 0, 1, 2, 3, 3, 2, 1, 1, 1, 1}},
                 {1, {0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3}},
                 {15, {0, 0, 2, 4, 6, 6, 6, 6, 6, 6, 6, 6}}};
    draw_with(stand, PLAIN, TEXEL0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        load_numbers(stand, cases[i].axis);
        command(stand, RDP_SET_TILE_SIZE, corners(2, 0, 8, 7));
        textured(stand, RDP_TEXTURE_RECTANGLE, 0, 0, 1, 1);
        for (int x = 0; x < 12; x++) assert_int_equal(grey_at(stand, x, 1), 16 + cases[i].columns[x]);
    }
    load_numbers(stand, 0);
    textured(stand, RDP_TEXTURE_RECTANGLE_FLIP, 0, 0, 1, 1);
    assert_int_equal(grey_at(stand, 5, 2), 0x52);
}

static void the_filter_takes_three_texels_or_the_mean_of_four(void **state) {
    stand_t *stand = *state;
    stand->bytes[TEXTURE + 1] = 40;
    stand->bytes[TEXTURE + 16] = 80;
    stand->bytes[TEXTURE + 17] = 240;
    load(stand, FORMAT_I, SIZE_8, 0);
    assert_int_equal(texel_at(stand, PLAIN, 0.75, 0.75), 0);
    assert_int_equal(texel_at(stand, PLAIN | BILINEAR, 0.25, 0.5), 50 * 0x01010101u);
    assert_int_equal(texel_at(stand, PLAIN | BILINEAR, 0.75, 0.75), 150 * 0x01010101u);
    assert_int_equal(texel_at(stand, PLAIN | BILINEAR, 0.5, 0.5), 60 * 0x01010101u);
    assert_int_equal(texel_at(stand, PLAIN | BILINEAR | MID_TEXEL, 0.5, 0.5), 90 * 0x01010101u);
}

static void perspective_divides_by_w(void **state) {
    stand_t *stand = *state;
    load_numbers(stand, 0);
    draw_with(stand, PLAIN | PERSPECTIVE, TEXEL0);
    triangle(stand, (triangle_t){32, .texture = {{5, 9, 0}, {0}, {30000, -1000, 0}}});
    for (int x = 0; x < 19; x++) assert_int_equal(grey_at(stand, x, 0), (5 + 9 * x) * 1024 / (30000 - 1000 * x));
}

static void the_other_texel_of_the_last_cycle_is_the_next_pixels(void **state) {
    stand_t *stand = *state;
    load_numbers(stand, 0);
    draw_with(stand, PLAIN, TEXEL1);
    textured(stand, RDP_TEXTURE_RECTANGLE, 0, 0, 1, 1);
    assert_int_equal(grey_at(stand, 3, 2), 0x24);
}

static int grey_at_scale(stand_t *stand, uint64_t modes, double texels_per_pixel) {
    command(stand, RDP_SET_OTHER_MODES, PLAIN | TWO_CYCLES | LOD | modes);
    triangle(stand, (triangle_t){16, .last_level = 3, .texture = {{0, 4, 0}, {0, 0, texels_per_pixel * 32}}});
    return grey_at(stand, 1, 1);
}

/* Each level is one flat grey: 64, 96, 128, 160. */
static void the_level_of_detail_picks_and_mixes_tiles(void **state) {
    stand_t *stand = *state;
    for (size_t level = 0; level < 4; level++) {
        memset(stand->rdp.tmem + level * 8, 64 + level * 32, 8);
        set_tile(stand, level, FORMAT_I, SIZE_8, 0, level, 0);
    }
    command(stand, RDP_SET_COMBINE,
            combine_of(0, TEXEL1, TEXEL0, LOD_FRACTION, TEXEL0) | combine_of(1, ZERO, ZERO, ZERO, COMBINED));
    assert_int_equal(grey_at_scale(stand, 0, 0.5), 64);
    assert_int_equal(grey_at_scale(stand, 0, 1.5), 80);
    assert_int_equal(grey_at_scale(stand, 0, 7.5), 156);
    assert_int_equal(grey_at_scale(stand, 0, 100), 160);
    assert_int_equal(grey_at_scale(stand, SHARPEN, 0.5), 48);
    assert_int_equal(grey_at_scale(stand, BIT(50) /* detail */, 0.5), 80);
    assert_int_equal(grey_at_scale(stand, BIT(50), 1.5), 112);
}

static void copy_mode_moves_texels_and_skips_clear_ones(void **state) {
    stand_t *stand = *state;
    use_pixels(stand, SIZE_16);
    load_palette(stand);
    load_numbers(stand, 4 << 4);
    command(stand, RDP_SET_OTHER_MODES, COPY_MODE | TLUT | ALPHA_COMPARE);
    textured(stand, RDP_TEXTURE_RECTANGLE, 2, 0, 4, 1);
    for (int x = 0; x <= 25; x++) {
        int index = 0x30 + (x + 2) % 16;
        assert_int_equal(pixel16(stand, x, 3), x % 2 ? 0 : index << 8 | (255 - index));
    }
    load(stand, FORMAT_RGBA, SIZE_16, 0);
    command(stand, RDP_SET_OTHER_MODES, COPY_MODE);
    textured(stand, RDP_TEXTURE_RECTANGLE, 0, 0, 4, 1);
    assert_memory_equal(stand->bytes + COLOR + (size_t)WIDTH * 2, stand->bytes + TEXTURE + 16, 16);
}

static void an_8_bit_image_gets_both_bytes_of_a_palette_entry(void **state) {
    stand_t *stand = *state;
    use_pixels(stand, SIZE_8);
    load_palette(stand);
    load_numbers(stand, 0);
    command(stand, RDP_SET_OTHER_MODES, COPY_MODE | TLUT);
    textured(stand, RDP_TEXTURE_RECTANGLE, 0, 0, 4, 1);
    assert_memory_equal(stand->bytes + COLOR, stand->bytes + PALETTE, 24);
}

/* A 32-bit image moves on by half a word of a 4-bit tile, so every second entry replaces the one before. */
static void a_load_with_unlike_sizes_stores_whole_words(void **state) {
    stand_t *stand = *state;
    for (int i = 0; i < 32; i++) stand->bytes[PALETTE + i] = i;
    command(stand, RDP_SET_TEXTURE_IMAGE, image_of(FORMAT_RGBA, SIZE_32, 1, PALETTE));
    set_tile(stand, 0, FORMAT_RGBA, SIZE_4, 0, 0, 0);
    command(stand, RDP_LOAD_TLUT, corners(0, 0, 7, 0));
    static const uint8_t expected[24] = {8, 9, 8, 9, 8, 9, 8, 9, 24, 25, 24, 25, 24, 25, 24, 25};
    assert_memory_equal(stand->rdp.tmem, expected, sizeof expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAND(an_8_bit_image_gets_both_bytes_of_a_palette_entry),
        ON_STAND(a_load_with_unlike_sizes_stores_whole_words),
        ON_STAND(every_format_is_expanded_to_rgba),
        ON_STAND(yuv_is_converted_in_either_cycle),
        ON_STAND(load_block_swaps_odd_rows_by_dxt),
        ON_STAND(coordinates_are_shifted_clamped_mirrored_and_masked),
        ON_STAND(the_filter_takes_three_texels_or_the_mean_of_four),
        ON_STAND(perspective_divides_by_w),
        ON_STAND(the_other_texel_of_the_last_cycle_is_the_next_pixels),
        ON_STAND(the_level_of_detail_picks_and_mixes_tiles),
        ON_STAND(copy_mode_moves_texels_and_skips_clear_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
