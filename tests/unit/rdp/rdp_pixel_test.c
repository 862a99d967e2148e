/* The rasteriser, combiner, blender and Z buffer; and lists of random commands. */
#include "rdp_stand.h"

#include "base/random.h"

static int coverage_at(const stand_t *stand, int x, int y) { return (pixel32(stand, x, y) >> 5 & 7) + 1; }

static void paint(stand_t *stand, uint64_t modes, uint32_t color) {
    draw_with(stand, modes, PRIMITIVE);
    command(stand, RDP_SET_PRIM_COLOR, color);
    rectangle(stand, 0, 0, WIDTH, WIDTH);
}

static void fill_includes_the_far_edges_and_alternates_halves(void **state) {
    stand_t *stand = *state;
    use_pixels(stand, SIZE_16);
    command(stand, RDP_SET_OTHER_MODES, FILL_MODE);
    command(stand, RDP_SET_FILL_COLOR, 0x12345678);
    rectangle(stand, 1, 1, 4, 2);
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 6; x++)
            assert_int_equal(pixel16(stand, x, y), x < 1 || x > 4 || y < 1 || y > 2 ? 0 : x % 2 ? 0x5678 : 0x1234);
}

static void the_scissor_cuts_edges_and_fields(void **state) {
    stand_t *stand = *state;
    command(stand, RDP_SET_SCISSOR, corners(2, 2, 5, 6) | BIT(25) | BIT(24));
    paint(stand, PLAIN, 0x102030FF);
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            assert_int_equal(rgb_at(stand, x, y), x >= 2 && x < 5 && (y == 3 || y == 5) ? 0x102030 : 0);
}

static void coverage_counts_eight_samples(void **state) {
    stand_t *stand = *state;
    draw_with(stand, PLAIN | ANTIALIAS, ONE);
    rectangle(stand, 20.5, 0, 22.25, 1.25);
    assert_int_equal(coverage_at(stand, 20, 0), 4);
    assert_int_equal(coverage_at(stand, 21, 0), 8);
    assert_int_equal(coverage_at(stand, 22, 0), 2);
    assert_int_equal(coverage_at(stand, 21, 1), 2);
    triangle(stand, (triangle_t){.size = 8});
    assert_int_equal(coverage_at(stand, 3, 3), 8);
    assert_int_equal(coverage_at(stand, 4, 3), 4);
    assert_int_equal(pixel32(stand, 5, 3), 0);
    draw_with(stand, PLAIN, ONE);
    rectangle(stand, 10.25, 10, 12.25, 11);
    assert_int_equal(rgb_at(stand, 10, 10), 0);
    assert_int_equal(rgb_at(stand, 12, 10), 0xFFFFFF);
}

static void shade_is_stepped_and_clamped(void **state) {
    stand_t *stand = *state;
    draw_with(stand, PLAIN, SHADE);
    triangle(stand, (triangle_t){32, .shade = {{200, 4, 0}, {10, 0, 3}, {20, -2, 0}}});
    for (int y = 0; y < 12; y++)
        for (int x = 0; x < 20; x++)
            assert_int_equal(rgb_at(stand, x, y), MIN(200 + 4 * x, 255) << 16 | (10 + 3 * y) << 8 | MAX(20 - 2 * x, 0));
}

static void the_combiner_saturates_and_then_wraps(void **state) {
    stand_t *stand = *state;
    command(stand, RDP_SET_OTHER_MODES, PLAIN);
    command(stand, RDP_SET_COMBINE, combine_of(1, ONE, ZERO, PRIMITIVE, ENVIRONMENT));
    command(stand, RDP_SET_PRIM_COLOR, 0x10C0C000);
    command(stand, RDP_SET_ENV_COLOR, 0x20BFC000);
    rectangle(stand, 0, 0, 1, 1);
    assert_int_equal(rgb_at(stand, 0, 0), 0x30FF00);
    command(stand, RDP_SET_OTHER_MODES, PLAIN | TWO_CYCLES);
    command(stand, RDP_SET_COMBINE,
            combine_of(0, ONE, ZERO, PRIMITIVE, ENVIRONMENT) | combine_of(1, COMBINED, ZERO, PRIMITIVE, ZERO));
    rectangle(stand, 0, 0, 1, 1);
    assert_int_equal(rgb_at(stand, 0, 0), 0x03FF00);
}

static void combined_in_one_cycle_is_the_pixel_before(void **state) {
    stand_t *stand = *state;
    command(stand, RDP_SET_OTHER_MODES, PLAIN);
    command(stand, RDP_SET_COMBINE, combine_of(1, ONE, ZERO, PRIMITIVE, COMBINED));
    command(stand, RDP_SET_PRIM_COLOR, 0x01020300);
    rectangle(stand, 0, 0, 8, 1);
    for (int x = 0; x < 8; x++) assert_int_equal(rgb_at(stand, x, 0), 0x010203 * (x + 1));
}

static void the_blender_mixes_with_memory_and_fog(void **state) {
    stand_t *stand = *state;
    uint64_t translucent = PLAIN | IMAGE_READ | FORCE_BLEND;
    paint(stand, PLAIN, 0x008040FF);
    paint(stand, translucent | blend_of(0, BLEND_PIXEL, BLEND_A_PIXEL, BLEND_MEMORY, BLEND_B_REST), 0x80004040);
    assert_int_equal(rgb_at(stand, 5, 5), 0x206040);
    command(stand, RDP_SET_FOG_COLOR, 0xC0C0C080);
    paint(stand,
          translucent | TWO_CYCLES | blend_of(0, BLEND_FOG, BLEND_A_FOG, BLEND_PIXEL, BLEND_B_REST) |
              blend_of(1, BLEND_PIXEL, BLEND_A_PIXEL, BLEND_MEMORY, BLEND_B_REST),
          0x00000080);
    assert_int_equal(rgb_at(stand, 5, 5), 0x406050);
}

static void two_edges_of_a_surface_blend_by_coverage_in_the_hidden_bits(void **state) {
    stand_t *stand = *state;
    use_pixels(stand, SIZE_16);
    memset(stand->bytes + DEPTH, 0xFF, 2);
    stand->bytes[COLOR + 1] = 1;
    draw_with(stand,
              PLAIN | ANTIALIAS | IMAGE_READ | ALPHA_FROM_COVERAGE | Z_COMPARE | Z_UPDATE |
                  blend_of(0, BLEND_PIXEL, BLEND_A_PIXEL, BLEND_MEMORY, BLEND_B_COVERAGE),
              PRIMITIVE);
    command(stand, RDP_SET_PRIM_COLOR, 0x800000FF);
    rectangle(stand, 0, 0, 0.25, 1);
    assert_int_equal(pixel16(stand, 0, 0), 0x8000);
    assert_int_equal(rdp_hidden_decode(0x8000, stand->hidden[COLOR / 2]), 1);
    assert_int_equal(rdp_hidden_decode(0x1235, stand->hidden[COLOR / 2]), 3);
    command(stand, RDP_SET_PRIM_COLOR, 0x008000FF);
    rectangle(stand, 0.25, 0, 1, 1);
    assert_int_equal(pixel16(stand, 0, 0), 0x20 << 8 | 0x60 << 3 | 1);
}

static uint32_t paint_at_depth(stand_t *stand, rdp_z_mode_t mode, uint64_t z, uint32_t color) {
    command(stand, RDP_SET_PRIM_DEPTH, z << 16 | 4);
    paint(stand, PLAIN | PRIMITIVE_Z | Z_COMPARE | (mode == Z_OPAQUE ? Z_UPDATE : 0) | mode << 10, color << 8);
    return rgb_at(stand, 3, 3);
}

static void each_z_mode_has_its_test(void **state) {
    stand_t *stand = *state;
    memset(stand->bytes + DEPTH, 0xFF, (size_t)WIDTH * WIDTH * 2);
    assert_int_equal(paint_at_depth(stand, Z_DECAL, 0x7FFF, 9), 0);
    assert_int_equal(paint_at_depth(stand, Z_OPAQUE, 0x7010, 1), 1);
    assert_int_equal(word_at(stand, DEPTH), 3 << 13 | 0x10 << 2);
    assert_int_equal(paint_at_depth(stand, Z_OPAQUE, 0x7010, 2), 1);
    assert_int_equal(paint_at_depth(stand, Z_TRANSPARENT, 0x7011, 3), 1);
    assert_int_equal(paint_at_depth(stand, Z_TRANSPARENT, 0x700F, 4), 4);
    assert_int_equal(paint_at_depth(stand, Z_DECAL, 0x7014, 5), 5);
    assert_int_equal(paint_at_depth(stand, Z_DECAL, 0x7015, 6), 5);
    assert_int_equal(paint_at_depth(stand, Z_DECAL, 0x700B, 7), 5);

    draw_with(stand, PLAIN | Z_COMPARE, ONE);
    triangle(stand, (triangle_t){32, .z = {0x7000, 2, 0}});
    assert_int_equal(rgb_at(stand, 7, 2), 0xFFFFFF);
    assert_int_equal(rgb_at(stand, 8, 2), 5);
    /* At x = 6 the triangle is ahead by one step of the steeper slope, which is 4. */
    draw_with(stand, PLAIN | Z_COMPARE | ANTIALIAS | Z_INTERPENETRATING << 10, ONE);
    triangle(stand, (triangle_t){32, .z = {0x7001, 2, 0}});
    assert_int_equal(coverage_at(stand, 5, 2), 8);
    assert_int_equal(coverage_at(stand, 6, 2), 6);
    assert_int_equal(coverage_at(stand, 7, 2), 2);
}

static void alpha_decides_what_is_drawn(void **state) {
    stand_t *stand = *state;
    triangle_t fading = {32, .shade = {{255, 0, 0}, {0}, {0}, {0, 16, 0}}};
    command(stand, RDP_SET_BLEND_COLOR, 64);
    draw_with(stand, PLAIN | ALPHA_COMPARE, SHADE);
    triangle(stand, fading);
    assert_int_equal(rgb_at(stand, 3, 0), 0);
    assert_int_equal(rgb_at(stand, 4, 0), 0xFF0000);
    draw_with(stand, PLAIN | ALPHA_COMPARE | TWO_CYCLES, SHADE);
    triangle(stand, fading);
    assert_int_equal(rgb_at(stand, 2, 0), 0);
    assert_int_equal(rgb_at(stand, 3, 0), 0xFF0000);
    draw_with(stand, PLAIN | ANTIALIAS | COVERAGE_TIMES_ALPHA, SHADE);
    triangle(stand, fading);
    assert_int_equal(rgb_at(stand, 1, 0), 0);
    assert_int_equal(coverage_at(stand, 6, 0), 3);
}

static void the_chroma_key_gives_alpha_near_its_colour(void **state) {
    stand_t *stand = *state;
    command(stand, RDP_SET_OTHER_MODES, PLAIN | KEY | ALPHA_COMPARE);
    command(stand, RDP_SET_COMBINE, combine_of(1, SHADE, ONE /* the centre */, ONE /* the scale */, ZERO));
    command(stand, RDP_SET_KEY_R, 0x040 << 16 | 100 << 8 | 255);
    command(stand, RDP_SET_KEY_GB, 0xFFFFFFull << 32);
    command(stand, RDP_SET_BLEND_COLOR, 255);
    triangle(stand, (triangle_t){32, .shade = {{90, 1, 0}}});
    for (int x = 0; x < 20; x++) assert_int_equal(rgb_at(stand, x, 0), x >= 7 && x <= 12 ? (90 + x) << 16 : 0);
}

static void dither_follows_the_matrices_or_the_noise(void **state) {
    stand_t *stand = *state;
    static const char *const rounded_up[] = {"1010010110100101", "1010010110100101"};
    static const char *const below_two[] = {"1010000000000101", "1010010100000000"};
    for (uint64_t matrix = 0; matrix < 2; matrix++) {
        paint(stand, (PLAIN & ~(3ull << 38)) | matrix << 38, 0x0402FF00);
        for (int i = 0; i < 16; i++)
            assert_int_equal(rgb_at(stand, 4 + i % 4, 8 + i / 4), (rounded_up[matrix][i] == '1' ? 8 : 4) << 16 |
                                                                      (below_two[matrix][i] == '1' ? 8 : 2) << 8 |
                                                                      0xFF);
    }
    paint(stand, PLAIN & ~BIT(38), 0x02000000);
    int raised = 0;
    for (int i = 0; i < WIDTH * WIDTH; i++) raised += rgb_at(stand, i % WIDTH, i / WIDTH) == 0x080000;
    assert_in_range(raised, 200, 312);
}

static void count_bytes(void *context, uint32_t address, const uint8_t *bytes, uint32_t length) {
    stand_t *stand = context;
    memcpy(stand->bytes + address, bytes, length);
    stand->bytes[0] += length;
}

static void a_watcher_hears_only_of_pixels_that_are_drawn(void **state) {
    stand_t *stand = *state;
    stand->rdp.memory.write = count_bytes;
    stand->rdp.memory.context = stand;
    draw_with(stand, PLAIN, ONE);
    rectangle(stand, 0.5, 0.5, 4, 3);
    assert_int_equal(stand->bytes[0], 3 * 2 * 4);
    assert_int_equal(rgb_at(stand, 3, 2), 0xFFFFFF);
}

static void commands_read_as_text(void **state) {
    (void)state;
    static const struct {
        uint64_t words[4];
        const char *text;
    } cases[] = {
        {{0x3F10013F00100000}, "SetColorImage $100000 width=320 rgba16"},
        {{0x364FC3BC00004008}, "FillRectangle (1,2)-(319,239)"},
        {{0x2402002001000000, 0x0020004010000400}, "TextureRectangle tile=1 (0,0)-(8,8) s=1 t=2 dsdx=4 dtdy=1"},
        {{0x0880002000000000, 0x00080000FFFF0000}, "Triangle (0.00,0) (8.00,0) (0.00,8)"},
        {{0x2F20800000000001}, "SetOtherModes copy tlut=rgba16 alphatest"},
        {{0x3100000000000000}, "Unused $31"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[RDP_COMMAND_TEXT_SIZE];
        rdp_command_text(cases[i].words, text);
        assert_string_equal(text, cases[i].text);
    }
}

/* Images lie in or just past the memory, and most triangles cross the screen. */
static void run_random_command(stand_t *stand, uint64_t *seed) {
    uint64_t words[RDP_LONGEST_COMMAND];
    for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = random_next(seed);
    unsigned opcode = rdp_opcode(words[0]);
    if (opcode >= RDP_SET_TEXTURE_IMAGE && random_below(seed, 8)) words[0] &= ~0x3C000FF0000ull;
    if (opcode == RDP_SET_SCISSOR) words[0] &= ~corners(1008, 1020, 0, 992);
    if (opcode == RDP_LOAD_TILE || opcode == RDP_LOAD_TLUT || opcode == RDP_FILL_RECTANGLE ||
        opcode == RDP_TEXTURE_RECTANGLE)
        words[0] &= ~corners(0, 1008, 960, 1016);
    if (rdp_is_triangle(opcode) && random_below(seed, 4)) {
        words[0] &= ~0x3F003FC03FF0ull;
        for (size_t i = 1; i < 4; i++) words[i] &= 0x007FFFFF0003FFFF;
    }
    char text[RDP_COMMAND_TEXT_SIZE];
    rdp_command_text(words, text);
    assert_in_range(rdp_execute(&stand->rdp, words), 1, 3 << 20);
}

/* The twin starts each stretch with fresh scratch space, as after loading a state. */
static void random_commands_are_safe_and_depend_on_the_state_alone(void **state) {
    stand_t *stand = *state, *twin = alloc_zeroed(sizeof *twin);
    uint64_t seed = 64;
    int stretches_that_drew = 0;
    for (int stretch = 0; stretch < 200; stretch++) {
        *twin = *stand;
        rdp_init(&twin->rdp, (rdp_memory_t){twin->bytes, twin->hidden, .size = MEMORY_SIZE});
        memcpy(&twin->rdp, &stand->rdp, offsetof(rdp_t, memory));
        uint64_t twin_seed = seed;
        for (int i = 0; i < 100; i++) run_random_command(stand, &seed);
        stretches_that_drew += memcmp(stand->bytes, twin->bytes, MEMORY_SIZE) != 0;
        for (int i = 0; i < 100; i++) run_random_command(twin, &twin_seed);
        assert_memory_equal(stand->bytes, twin->bytes, MEMORY_SIZE);
        assert_memory_equal(stand->hidden, twin->hidden, MEMORY_SIZE / 2);
        assert_memory_equal(&stand->rdp, &twin->rdp, offsetof(rdp_t, memory));
        rdp_free(&twin->rdp);
    }
    assert_in_range(stretches_that_drew, 100, 200);
    free(twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAND(fill_includes_the_far_edges_and_alternates_halves),
        ON_STAND(the_scissor_cuts_edges_and_fields),
        ON_STAND(coverage_counts_eight_samples),
        ON_STAND(shade_is_stepped_and_clamped),
        ON_STAND(the_combiner_saturates_and_then_wraps),
        ON_STAND(combined_in_one_cycle_is_the_pixel_before),
        ON_STAND(the_blender_mixes_with_memory_and_fog),
        ON_STAND(two_edges_of_a_surface_blend_by_coverage_in_the_hidden_bits),
        ON_STAND(each_z_mode_has_its_test),
        ON_STAND(alpha_decides_what_is_drawn),
        ON_STAND(the_chroma_key_gives_alpha_near_its_colour),
        ON_STAND(dither_follows_the_matrices_or_the_noise),
        ON_STAND(a_watcher_hears_only_of_pixels_that_are_drawn),
        ON_STAND(commands_read_as_text),
        ON_STAND(random_commands_are_safe_and_depend_on_the_state_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
