#include "base/picture_comparison.h"

#include "base/canvas.h"
#include "base/file.h"

#include <png.h>
#include <string.h>

enum { TOP_FIVE_BITS = 0xF8F8F8, GAP = 4, LARGEST_PNG_FILE = 64 << 20, LONGEST_SIDE = 4096 };

shape_t picture_shape(const picture_t *picture) {
    size_t count = (size_t)picture->width * picture->height, bucket_count = 2 * count + 1;
    struct {
        uint32_t colour, number; /* 1 + the order of its first appearance; 0 in a free bucket */
    } *buckets = alloc_zeroed(bucket_count * sizeof *buckets);
    uint32_t *words = alloc_zeroed((count + 1) * sizeof *words), colours = 0;
    words[0] = picture->width | picture->height << 16;
    for (size_t i = 0; i < count; i++) {
        uint32_t colour = picture->pixels[i] & 0xFFFFFF;
        size_t at = (uint64_t)(colour * 0x9E3779B1u) * bucket_count >> 32;
        while (buckets[at].number && buckets[at].colour != colour) at = (at + 1) % bucket_count;
        if (!buckets[at].number) buckets[at].colour = colour, buckets[at].number = ++colours;
        words[i + 1] = buckets[at].number - 1;
    }
    shape_t shape = {0};
    memcpy(shape.hex, hash_sha1(words, (count + 1) * sizeof *words).hex, SHAPE_DIGITS);
    free(words);
    free(buckets);
    return shape;
}

double picture_match(const picture_t *a, const picture_t *b) {
    size_t count = (size_t)a->width * MIN(a->height, b->height), equal = 0;
    for (size_t i = 0; i < count; i++) equal += !((a->pixels[i] ^ b->pixels[i]) & TOP_FIVE_BITS);
    return (double)equal / (double)count;
}

void picture_side_by_side(const picture_t *expected, const picture_t *actual, picture_t *sheet) {
    int left = expected->width + actual->width + 2 * GAP;
    picture_resize(sheet, left + actual->width, MAX(expected->height, actual->height));
    canvas_fill(sheet, 0, 0, sheet->width, sheet->height, 0x808080);
    canvas_paste(sheet, 0, 0, expected);
    canvas_paste(sheet, expected->width + GAP, 0, actual);
    for (int y = 0; y < actual->height; y++) {
        for (int x = 0; x < actual->width; x++) {
            uint32_t pixel = actual->pixels[y * actual->width + x];
            bool equal = x < expected->width && y < expected->height &&
                         !((pixel ^ expected->pixels[y * expected->width + x]) & TOP_FIVE_BITS);
            sheet->pixels[y * sheet->width + left + x] = equal ? (pixel >> 10 & 0x3F) * 0x010101 : 0xFF0000;
        }
    }
}

static void take_png_bytes(png_structp png, png_bytep bytes, size_t size) {
    const uint8_t *next = reader_take(png_get_io_ptr(png), size);
    if (!next) png_error(png, "it is cut off");
    memcpy(bytes, next, size);
}

static void give_up(png_structp png, png_const_charp message) {
    failure_set(png_get_error_ptr(png), "invalid_file", "it is not a usable PNG (%s). Save it again.", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

/* The samples as they are stored: libpng's simplified reader would apply the file's gamma. */
static bool decode_png(png_structp png, png_infop info, picture_t *picture) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_user_limits(png, LONGEST_SIDE, LONGEST_SIDE);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_strip_alpha(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    picture_resize(picture, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info));
    while (passes--)
        for (int y = 0; y < picture->height; y++)
            png_read_row(png, (png_bytep)(picture->pixels + y * picture->width), NULL);
    return true;
}

bool picture_read_png(const char *path, picture_t *picture, failure_t *failure) {
    buffer_t file = {0};
    if (!file_read(path, LARGEST_PNG_FILE, &file, failure)) return false;
    reader_t reader = {file.bytes, .size = file.size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, failure, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &reader, take_png_bytes);
    bool decoded = decode_png(png, info, picture);
    png_destroy_read_struct(&png, &info, NULL);
    buffer_free(&file);
    if (decoded) return true;
    picture_free(picture);
    failure_prefix(failure, "Cannot read %s: ", path);
    return false;
}

bool picture_write_png(const char *path, const picture_t *picture, failure_t *failure) {
    buffer_t png = {0};
    picture_encode_png(picture, &png);
    bool written = file_write(path, png.bytes, png.size, failure);
    buffer_free(&png);
    return written;
}
