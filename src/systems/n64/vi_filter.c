/* The picture as the VI sends it to the television (Programming Manual, "Video Filter"): anti-aliasing or the dither
 * filter, then the divot filter, scaling and gamma. The noise that gamma dither adds is left out. */
#include "systems/n64/n64.h"

#include <math.h>

enum { SCREEN_WIDTH = 640, FULL_COVERAGE = 7 };

typedef struct {
    const uint32_t *pixels;
    int width, height;
} plane_t;

static uint32_t pixel_at(plane_t plane, int x, int y) {
    return plane.pixels[CLAMP(y, 0, plane.height - 1) * plane.width + CLAMP(x, 0, plane.width - 1)];
}
static int coverage_of(uint32_t pixel) { return pixel >> 24 & 7; }
static int channel_of(uint32_t pixel, int shift) { return pixel >> shift & 0xFF; }

/* A partly covered pixel is mixed with a guess at what lies behind it. Of the covered pixels around it, the second
 * brightest and the second darkest stand for the two surfaces, so their sum less the pixel is the background. */
static int antialiased(plane_t plane, int x, int y, int shift) {
    static const int8_t around[6][2] = {{-1, -1}, {1, -1}, {-2, 0}, {2, 0}, {-1, 1}, {1, 1}};
    uint32_t centre = pixel_at(plane, x, y);
    int own = channel_of(centre, shift), highest = own, high = own, lowest = own, low = own;
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        uint32_t other = pixel_at(plane, x + around[i][0], y + around[i][1]);
        if (coverage_of(other) != FULL_COVERAGE) continue;
        int value = channel_of(other, shift);
        high = MAX(high, MIN(value, highest));
        highest = MAX(highest, value);
        low = MIN(low, MAX(value, lowest));
        lowest = MIN(lowest, value);
    }
    return own + (((high + low - 2 * own) * (FULL_COVERAGE - coverage_of(centre)) + 4) >> 3);
}

/* Each of the eight neighbours pulls the pixel an eighth of a 5-bit step towards itself. */
static int dedithered(plane_t plane, int x, int y, int shift) {
    int value = channel_of(pixel_at(plane, x, y), shift), own = value >> 3;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int other = channel_of(pixel_at(plane, x + dx, y + dy), shift) >> 3;
            value += (other > own) - (other < own);
        }
    return value;
}

static uint32_t smoothed(plane_t plane, int x, int y, uint32_t control) {
    uint32_t pixel = pixel_at(plane, x, y), result = pixel & 0xFF000000;
    bool covered = coverage_of(pixel) == FULL_COVERAGE;
    if (covered && !(control & VI_CTRL_DEDITHER)) return pixel;
    for (int shift = 0; shift < 24; shift += 8) {
        int value = covered ? dedithered(plane, x, y, shift) : antialiased(plane, x, y, shift);
        result |= (uint32_t)CLAMP(value, 0, 255) << shift;
    }
    return result;
}

/* Anti-aliasing leaves notches where silhouettes cross; the median of three pixels removes them. */
static uint32_t without_divot(plane_t plane, int x, int y) {
    uint32_t left = pixel_at(plane, x - 1, y), centre = pixel_at(plane, x, y), right = pixel_at(plane, x + 1, y);
    if (coverage_of(left & centre & right) == FULL_COVERAGE) return centre;
    uint32_t result = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int a = channel_of(left, shift), b = channel_of(right, shift), own = channel_of(centre, shift);
        result |= (uint32_t)CLAMP(own, MIN(a, b), MAX(a, b)) << shift;
    }
    return result;
}

/* The caller frees the pixels. */
static uint32_t *filtered_buffer(const n64_frame_t *frame) {
    uint32_t control = frame->registers[VI_CTRL];
    size_t count = (size_t)frame->width * frame->height;
    uint32_t *first = alloc_zeroed(count * sizeof *first), *second = alloc_zeroed(count * sizeof *second);
    uint32_t kept = (control & VI_CTRL_TYPE) == VI_TYPE_16_BIT ? 0x07F8F8F8 : 0x07FFFFFF;
    uint32_t forced = control & VI_CTRL_NO_ANTIALIAS ? FULL_COVERAGE << 24 : 0;
    for (size_t i = 0; i < count; i++) first[i] = (frame->pixels[i] & kept) | forced;
    plane_t plane = {first, frame->width, frame->height};
    for (size_t i = 0; i < count; i++) second[i] = smoothed(plane, i % frame->width, i / frame->width, control);
    plane.pixels = second;
    for (size_t i = 0; i < count; i++)
        first[i] = control & VI_CTRL_DIVOT ? without_divot(plane, i % frame->width, i / frame->width) : second[i];
    free(second);
    return first;
}

static int mix(int from, int to, int fraction) { return from + (((to - from) * fraction + 16) >> 5); }

/* The position has ten bits of fraction, of which the VI uses five. */
static int resampled(plane_t plane, int x, int y, int shift) {
    int columns[2];
    for (int i = 0; i < 2; i++)
        columns[i] = mix(channel_of(pixel_at(plane, (x >> 10) + i, y >> 10), shift),
                         channel_of(pixel_at(plane, (x >> 10) + i, (y >> 10) + 1), shift), y >> 5 & 31);
    return mix(columns[0], columns[1], x >> 5 & 31);
}

/* Both fields of an interlaced picture come from the one buffer; each line of a progressive picture is shown twice. */
static int buffer_y(const n64_frame_t *frame, int half_line) {
    const uint32_t *registers = frame->registers;
    int step = n64_vi_step(registers[VI_Y_SCALE]);
    if (!(registers[VI_CTRL] & VI_CTRL_SERRATE))
        return frame->rows_above_origin * 1024 + n64_vi_offset(registers[VI_Y_SCALE]) % 1024 + half_line / 2 * step;
    unsigned pixel_bytes = (registers[VI_CTRL] & VI_CTRL_TYPE) == VI_TYPE_32_BIT ? 4 : 2;
    bool rows_are_paired = frame->row_bytes != registers[VI_WIDTH] * pixel_bytes;
    return half_line * step / (rows_are_paired ? 1 : 2);
}

void n64_vi_filtered_picture(const machine_t *machine, picture_t *picture) {
    const n64_t *board = n64_seen(machine);
    const n64_frame_t *frame = board->vi.frame;
    picture_resize(picture, SCREEN_WIDTH, board->pal ? 576 : 480);
    memset(picture->pixels, 0, sizeof *picture->pixels * picture->width * picture->height);
    if (!frame->width || !frame->height) return;

    const uint32_t *registers = frame->registers;
    uint8_t levels[256];
    for (int i = 0; i < 256; i++) levels[i] = registers[VI_CTRL] & VI_CTRL_GAMMA ? 2 * (int)sqrt(i * 64) : i;
    int precision = (registers[VI_CTRL] & VI_CTRL_REPLICATE) == VI_CTRL_REPLICATE ? ~1023 : ~0;
    int screen_left = board->pal ? 128 : 108, screen_top = board->pal ? 45 : 35;
    int left = n64_vi_start(registers[VI_H_VIDEO]) - screen_left;
    int right = MIN(n64_vi_end(registers[VI_H_VIDEO]) - screen_left, picture->width);
    int top = n64_vi_start(registers[VI_V_VIDEO]) - screen_top;
    int bottom = MIN(n64_vi_end(registers[VI_V_VIDEO]) - screen_top, picture->height);
    uint32_t *buffer = filtered_buffer(frame);
    plane_t plane = {buffer, frame->width, frame->height};
    for (int row = MAX(top, 0); row < bottom; row++) {
        int y = buffer_y(frame, row - top) & precision;
        for (int dot = MAX(left, 0); dot < right; dot++) {
            int x = n64_vi_offset(registers[VI_X_SCALE]) + (dot - left) * n64_vi_step(registers[VI_X_SCALE]);
            for (int shift = 0; shift < 24; shift += 8)
                picture->pixels[row * SCREEN_WIDTH + dot] |= levels[resampled(plane, x & precision, y, shift)] << shift;
        }
    }
    free(buffer);
}
