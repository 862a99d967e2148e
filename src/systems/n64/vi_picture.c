/* The plain picture: the frame buffer's own pixels. No register holds its size, so that is worked out from what the VI
 * shows of it. */
#include "chips/rdp/hidden_bits.h"
#include "systems/n64/n64.h"

enum { BLANK_WIDTH = 320, BLANK_HEIGHT = 240 };
/* The standard modes show 237 lines of a 240-line buffer, and begin up to two rows into it. */
enum { FULL_LINES = 240, FULL_PAL_LINES = 288, MOST_HIDDEN_LINES = 4, MOST_ROWS_ABOVE_ORIGIN = 2 };

static int buffer_lines(uint32_t v_video) {
    int lines = (n64_vi_end(v_video) - n64_vi_start(v_video)) / 2;
    int full = lines > FULL_LINES ? FULL_PAL_LINES : FULL_LINES;
    return lines < full && lines >= full - MOST_HIDDEN_LINES ? full : lines;
}

/* Where the RDP drew an image that starts just above the origin, the picture starts there too. Its coordinates are then
 * the RDP's, and it stands still when an interlaced mode moves the origin by a row. */
static unsigned rows_above(const n64_t *board, uint32_t origin, uint32_t row_bytes) {
    for (unsigned rows = MOST_ROWS_ABOVE_ORIGIN; rows > 0; rows--)
        for (unsigned i = 0; i < N64_DP_RECENT_IMAGES; i++)
            if (board->dp.recent_images[i] && board->dp.recent_images[i] + rows * row_bytes == origin) return rows;
    return 0;
}

static void latch_16_bit_row(uint32_t *restrict pixels, const uint8_t *bytes, const uint8_t *hidden, size_t count) {
    for (size_t x = 0; x < count; x++) {
        uint32_t word = bytes[x * 2] << 8 | bytes[x * 2 + 1];
        uint32_t coverage = (word & 1) << 2 | rdp_hidden_decode(word, hidden[x]);
        uint32_t colour = (word & 0xF800) << 8 | (word & 0x07C0) << 5 | (word & 0x003E) << 2;
        pixels[x] = coverage << 24 | colour | (colour >> 5 & 0x070707);
    }
}

static void latch_32_bit_row(uint32_t *restrict pixels, const uint8_t *bytes, size_t count) {
    for (size_t x = 0; x < count; x++, bytes += 4)
        pixels[x] = (bytes[3] >> 5) << 24 | bytes[0] << 16 | bytes[1] << 8 | bytes[2];
}

void n64_vi_latch_frame(n64_t *board) {
    n64_frame_t *frame = board->vi.frame;
    const uint32_t *registers = board->vi.registers;
    unsigned type = registers[VI_CTRL] & VI_CTRL_TYPE, pixel_bytes = type == VI_TYPE_32_BIT ? 4 : 2;
    int dots = n64_vi_end(registers[VI_H_VIDEO]) - n64_vi_start(registers[VI_H_VIDEO]);
    int shown = (dots * n64_vi_step(registers[VI_X_SCALE]) + 512) / 1024, stride = registers[VI_WIDTH] & 0xFFF;
    int height = (buffer_lines(registers[VI_V_VIDEO]) * n64_vi_step(registers[VI_Y_SCALE]) + 512) / 1024;
    /* One way to interlace is to give the VI two rows as one, and to start the other field half-way along it. */
    if (registers[VI_CTRL] & VI_CTRL_SERRATE && stride >= 2 * shown && height <= FULL_PAL_LINES) {
        stride /= 2;
        height *= 2;
    }
    int width = stride && stride <= shown + shown / 8 ? stride : shown;
    frame->width = frame->height = 0;
    if (type < VI_TYPE_16_BIT || shown <= 0 || height <= 0) return;

    uint32_t origin = registers[VI_ORIGIN] & 0xFFFFFF & ~(pixel_bytes - 1);
    frame->width = MIN(width, N64_PICTURE_MOST_WIDTH);
    frame->height = MIN(height, N64_PICTURE_MOST_HEIGHT);
    frame->row_bytes = stride * pixel_bytes;
    frame->rows_above_origin = rows_above(board, origin, frame->row_bytes);
    frame->address = origin - frame->rows_above_origin * frame->row_bytes;
    memcpy(frame->registers, registers, sizeof frame->registers);
    for (size_t y = 0; y < frame->height; y++) {
        uint32_t *row = frame->pixels + y * frame->width;
        uint32_t address = MIN(frame->address + y * frame->row_bytes, board->rdram_size);
        size_t count = MIN(frame->width, (board->rdram_size - address) / pixel_bytes);
        if (type == VI_TYPE_32_BIT)
            latch_32_bit_row(row, board->rdram + address, count);
        else
            latch_16_bit_row(row, board->rdram + address, board->dp.rdp.memory.hidden + address / 2, count);
        memset(row + count, 0, (frame->width - count) * sizeof *row);
    }
}

void n64_vi_picture(const n64_t *board, picture_t *picture) {
    const n64_frame_t *frame = board->vi.frame;
    bool blank = !frame->width || !frame->height;
    picture_resize(picture, blank ? BLANK_WIDTH : frame->width, blank ? BLANK_HEIGHT : frame->height);
    size_t count = (size_t)picture->width * picture->height;
    for (size_t i = 0; i < count; i++) picture->pixels[i] = blank ? 0 : frame->pixels[i] & 0xFFFFFF;
}
