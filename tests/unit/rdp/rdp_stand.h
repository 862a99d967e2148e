/* An RDP with a little memory of its own, and its commands as functions. Images are 32 pixels wide. */
#pragma once

#include "chips/rdp/attributes.h"
#include "chips/rdp/hidden_bits.h"
#include "support/rig.h"

#include <math.h>
#include <string.h>

enum { MEMORY_SIZE = 0x10000, COLOR = 0x1000, DEPTH = 0x3000, TEXTURE = 0x4000, PALETTE = 0x6000, WIDTH = 32 };

typedef struct {
    rdp_t rdp;
    uint8_t bytes[MEMORY_SIZE], hidden[MEMORY_SIZE / 2];
} stand_t;

#define BIT(number) (1ull << (number))
#define TWO_CYCLES BIT(52)
#define COPY_MODE BIT(53)
#define FILL_MODE (BIT(52) | BIT(53))
#define PERSPECTIVE BIT(51)
#define SHARPEN BIT(49)
#define LOD BIT(48)
#define TLUT BIT(47)
#define TLUT_IA BIT(46)
#define BILINEAR BIT(45)
#define MID_TEXEL BIT(44)
#define KEY BIT(40)
/* Texels are filtered and not converted, and nothing is dithered. */
#define PLAIN (BIT(43) | BIT(42) | 15ull << 36)
enum {
    ALPHA_COMPARE = 1,
    RANDOM_THRESHOLD = 2,
    PRIMITIVE_Z = 4,
    ANTIALIAS = 8,
    Z_COMPARE = 0x10,
    Z_UPDATE = 0x20,
    IMAGE_READ = 0x40,
    COVERAGE_TIMES_ALPHA = 0x1000,
    ALPHA_FROM_COVERAGE = 0x2000,
    FORCE_BLEND = 0x4000,
};
/* The combiner's selectors. */
enum { COMBINED, TEXEL0, TEXEL1, PRIMITIVE, SHADE, ENVIRONMENT, ONE, NOISE, LOD_FRACTION = 13, ZERO = 31 };

static inline void command(stand_t *stand, uint64_t opcode, uint64_t operands) {
    uint64_t word = opcode << 56 | operands;
    rdp_execute(&stand->rdp, &word);
}

static inline uint64_t corners(double a, double b, double c, double d) {
    return (uint64_t)(a * 4) << 44 | (uint64_t)(b * 4) << 32 | (uint64_t)(c * 4) << 12 | (uint64_t)(d * 4);
}

static inline uint64_t image_of(uint64_t format, uint64_t size, uint64_t width, uint64_t address) {
    return format << 53 | size << 51 | (width - 1) << 32 | address;
}

static inline uint64_t blend_of(unsigned cycle, uint64_t p, uint64_t a, uint64_t m, uint64_t b) {
    return (p << 12 | a << 8 | m << 4 | b) << (18 - 2 * cycle);
}

/* Alpha follows the same equation; its selectors have three bits. */
static inline uint64_t combine_of(unsigned cycle, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    uint64_t alpha_c = c == LOD_FRACTION ? 0 : c & 7;
    if (cycle == 0)
        return (a & 15) << 52 | (b & 15) << 28 | c << 47 | (d & 7) << 15 | (a & 7) << 44 | (b & 7) << 12 |
               alpha_c << 41 | (d & 7) << 9;
    return (a & 15) << 37 | (b & 15) << 24 | c << 32 | (d & 7) << 6 | (a & 7) << 21 | (b & 7) << 3 | alpha_c << 18 |
           (d & 7);
}

static inline void draw_with(stand_t *stand, uint64_t modes, unsigned input) {
    command(stand, RDP_SET_OTHER_MODES, modes);
    command(stand, RDP_SET_COMBINE,
            combine_of(0, ZERO, ZERO, ZERO, input) |
                combine_of(1, ZERO, ZERO, ZERO, modes & TWO_CYCLES ? COMBINED : input));
}

static inline void rectangle(stand_t *stand, double left, double top, double right, double bottom) {
    command(stand, RDP_FILL_RECTANGLE, corners(right, bottom, left, top));
}

static inline void use_pixels(stand_t *stand, rdp_size_t size) {
    command(stand, RDP_SET_COLOR_IMAGE, image_of(FORMAT_RGBA, size, WIDTH, COLOR));
}

static inline uint16_t word_at(const stand_t *stand, uint32_t address) {
    return stand->bytes[address] << 8 | stand->bytes[address + 1];
}
static inline uint16_t pixel16(const stand_t *stand, int x, int y) {
    return word_at(stand, COLOR + (y * WIDTH + x) * 2);
}
static inline uint32_t pixel32(const stand_t *stand, int x, int y) {
    return (uint32_t)pixel16(stand, x * 2, y * 2) << 16 | pixel16(stand, x * 2 + 1, y * 2);
}
static inline uint32_t rgb_at(const stand_t *stand, int x, int y) { return pixel32(stand, x, y) >> 8; }

/* A plane over the screen: its value at (0, 0), and its slopes. */
typedef struct {
    double at_origin, per_x, per_y;
} slope_t;

static inline uint64_t fixed(double value) { return (uint32_t)(int32_t)lround(value * 65536); }

static inline void put_slopes(uint64_t *block, const slope_t *slopes, unsigned count) {
    static const uint8_t words[] = {0, 1, 4, 5};
    for (unsigned i = 0; i < count; i++) {
        const double values[] = {slopes[i].at_origin, slopes[i].per_x, slopes[i].per_y, slopes[i].per_y};
        for (unsigned kind = 0; kind < COUNT_OF(words); kind++) {
            block[words[kind]] |= fixed(values[kind]) >> 16 << (48 - 16 * i);
            block[words[kind] + 2] |= (fixed(values[kind]) & 0xFFFF) << (48 - 16 * i);
        }
    }
}

/* The triangle with the corners (0, 0), (size, 0) and (0, size). */
typedef struct {
    int size;
    uint64_t last_level;
    slope_t shade[CHANNELS], texture[3], z;
} triangle_t;

static inline void triangle(stand_t *stand, triangle_t shape) {
    uint64_t bottom = shape.size * 4;
    uint64_t words[RDP_LONGEST_COMMAND] = {15ull << 56 | BIT(55) | shape.last_level << 51 | bottom << 32,
                                           fixed(shape.size) << 32 | fixed(-1)};
    put_slopes(words + 4, shape.shade, CHANNELS);
    put_slopes(words + 12, shape.texture, 3);
    words[20] = fixed(shape.z.at_origin) << 32 | fixed(shape.z.per_x);
    words[21] = fixed(shape.z.per_y) << 32 | fixed(shape.z.per_y);
    rdp_execute(&stand->rdp, words);
}

static inline int set_up(void **state) {
    stand_t *stand = *state = alloc_zeroed(sizeof *stand);
    rdp_init(&stand->rdp, (rdp_memory_t){stand->bytes, stand->hidden, .size = MEMORY_SIZE});
    use_pixels(stand, SIZE_32);
    command(stand, RDP_SET_Z_IMAGE, DEPTH);
    command(stand, RDP_SET_SCISSOR, corners(0, 0, WIDTH, WIDTH));
    return 0;
}

static inline int tear_down(void **state) {
    stand_t *stand = *state;
    rdp_free(&stand->rdp);
    free(stand);
    return 0;
}

#define ON_STAND(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
