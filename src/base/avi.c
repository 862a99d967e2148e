#include "base/avi.h"

#include "base/canvas.h"
#include "base/jpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_SIZE = 324, /* up to the first chunk of the `movi` list */
    CHUNK_HEADER_SIZE = 8,
    INDEX_ENTRY_SIZE = 16,
    SAMPLE_BYTES = 4,
    FRAME_RATE_SCALE = 1000000,
    HAS_INDEX = 0x10,
    IS_INTERLEAVED = 0x100,
    KEY_FRAME = 0x10,
    MOST_PARTIAL_FILES = 1000,
};

#define ADD_WORDS(buffer, ...) add_words(buffer, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static void add_words(buffer_t *buffer, const uint32_t *words, size_t size) { buffer_add(buffer, words, size); }

static uint32_t code(const char *letters) {
    uint32_t value;
    memcpy(&value, letters, sizeof value);
    return value;
}

static uint32_t row_size(int width) { return (width * 3 + 3) & ~3; }

static void add_video_header(const avi_t *avi, buffer_t *header) {
    const avi_format_t *format = &avi->format;
    uint32_t codec = format->quality == AVI_UNCOMPRESSED ? 0 : code(format->quality == AVI_PNG ? "MPNG" : "MJPG");
    uint32_t rate = (uint32_t)lround(format->frames_per_second * FRAME_RATE_SCALE);
    ADD_WORDS(header, code("LIST"), 116, code("strl"));
    ADD_WORDS(header, code("strh"), 56, code("vids"), codec, 0, 0, 0, FRAME_RATE_SCALE, rate, 0, avi->frames,
              avi->largest_frame, UINT32_MAX, 0, 0, format->width | format->height << 16);
    /* BITMAPINFOHEADER: one plane of 24 bits. */
    ADD_WORDS(header, code("strf"), 40, 40, format->width, format->height, 1 | 24 << 16, codec,
              row_size(format->width) * format->height, 0, 0, 0, 0);
}

static void add_sound_header(const avi_t *avi, buffer_t *header) {
    uint32_t rate = avi->format.sample_rate;
    ADD_WORDS(header, code("LIST"), 92, code("strl"));
    ADD_WORDS(header, code("strh"), 56, code("auds"), 0, 0, 0, 0, 1, rate, 0, avi->samples, 0, UINT32_MAX, SAMPLE_BYTES,
              0, 0);
    /* PCMWAVEFORMAT: two channels of 16 bits. */
    ADD_WORDS(header, code("strf"), 16, 1 | 2 << 16, rate, rate * SAMPLE_BYTES, SAMPLE_BYTES | 16 << 16);
}

/* The header counts only what is on the disk already. */
static void write_header(avi_t *avi, bool indexed) {
    buffer_t header = {0};
    uint32_t size = MAX(avi->file.size, HEADER_SIZE);
    ADD_WORDS(&header, code("RIFF"), size - CHUNK_HEADER_SIZE, code("AVI "), code("LIST"), 292, code("hdrl"));
    ADD_WORDS(&header, code("avih"), 56, (uint32_t)lround(1e6 / avi->format.frames_per_second), 0, 0,
              IS_INTERLEAVED | (indexed ? HAS_INDEX : 0), avi->frames, 0, 2, avi->largest_frame, avi->format.width,
              avi->format.height, 0, 0, 0, 0);
    add_video_header(avi, &header);
    add_sound_header(avi, &header);
    ADD_WORDS(&header, code("LIST"), avi->whole_size - HEADER_SIZE + 4, code("movi"));
    (avi->file.size ? output_rewrite_start : output_write)(&avi->file, header.bytes, header.size);
    buffer_free(&header);
}

/* Moves the hidden temporary file to the first name that is free, where a person will find it. */
static bool make_visible(output_file_t *file, failure_t *failure) {
    path_t stem = path_without_extension(file->path.text);
    for (int attempt = 0; attempt < MOST_PARTIAL_FILES; attempt++) {
        path_t name = attempt > 1 ? path_format("%s.partial-%d.avi", stem.text, attempt)
                      : attempt   ? path_format("%s.partial.avi", stem.text)
                                  : file->path;
        int reserved = open(name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (reserved < 0 && errno == EEXIST) continue;
        if (reserved < 0 || close(reserved) != 0 || rename(file->temporary.text, name.text) != 0) break;
        file->temporary = name;
        return true;
    }
    return FAIL(failure, "write_failed", "Cannot write beside %s: %s. Choose another path.", file->path.text,
                strerror(errno));
}

bool avi_open(avi_t *avi, const char *path, avi_format_t format, failure_t *failure) {
    *avi = (avi_t){.format = format, .whole_size = HEADER_SIZE};
    if (!output_open(&avi->file, path, failure)) return false;
    if (*avi->file.temporary.text) {
        write_header(avi, false);
        if (output_flush(&avi->file, failure) && make_visible(&avi->file, failure)) return true;
    } else {
        failure_set(failure, "write_failed", "%s is a device or pipe. Name a file for the video.", path);
    }
    output_discard(&avi->file);
    return false;
}

/* Blue first, from the bottom row up. */
static void encode_bitmap(const picture_t *picture, buffer_t *bitmap) {
    for (int y = picture->height; y-- > 0;) {
        uint8_t *row = memset(buffer_extend(bitmap, row_size(picture->width)), 0, row_size(picture->width));
        for (int x = 0; x < picture->width; x++) memcpy(row + x * 3, &picture->pixels[y * picture->width + x], 3);
    }
}

static void encode(avi_t *avi, const picture_t *picture) {
    static const int jpeg_quality[] = {[AVI_JPEG_LOW] = 60, [AVI_JPEG_MEDIUM] = 80, [AVI_JPEG_HIGH] = 95};
    size_t size = sizeof *picture->pixels * picture->width * picture->height;
    picture_resize(&avi->previous, picture->width, picture->height);
    memcpy(avi->previous.pixels, picture->pixels, size);
    picture_t scaled = {picture->width, picture->height, alloc_copy(picture->pixels, size)};
    canvas_scale(&scaled, avi->format.width, avi->format.height);
    buffer_truncate(&avi->frame, 0);
    avi_quality_t quality = avi->format.quality;
    if (quality == AVI_UNCOMPRESSED)
        encode_bitmap(&scaled, &avi->frame);
    else if (quality == AVI_PNG)
        picture_encode_png(&scaled, &avi->frame);
    else
        jpeg_encode_picture(&scaled, jpeg_quality[quality], quality == AVI_JPEG_HIGH, &avi->frame);
    picture_free(&scaled);
}

bool avi_prepare_frame(avi_t *avi, const picture_t *picture, size_t sound_bytes) {
    const picture_t *previous = &avi->previous;
    if (avi->file.error) return false;
    if (previous->width != picture->width || previous->height != picture->height ||
        memcmp(previous->pixels, picture->pixels, sizeof *picture->pixels * picture->width * picture->height) != 0)
        encode(avi, picture);
    /* This frame's two chunks, the sound's last one and the index's header. */
    size_t overhead = 4 * (CHUNK_HEADER_SIZE + INDEX_ENTRY_SIZE);
    return avi->file.size + avi->index.size + avi->frame.size + sound_bytes + overhead <= avi->format.most_bytes;
}

static bool add_chunk(avi_t *avi, const char *name, const buffer_t *data) {
    failure_t failure;
    output_write(&avi->file, (uint32_t[]){code(name), data->size}, CHUNK_HEADER_SIZE);
    output_write(&avi->file, data->bytes, data->size);
    output_write(&avi->file, "", data->size & 1);
    if (!output_flush(&avi->file, &failure)) return false;
    ADD_WORDS(&avi->index, code(name), KEY_FRAME, avi->whole_size - HEADER_SIZE + 4, data->size);
    avi->whole_size = avi->file.size;
    return true;
}

void avi_add_frame(avi_t *avi) {
    if (!add_chunk(avi, avi->format.quality == AVI_UNCOMPRESSED ? "00db" : "00dc", &avi->frame)) return;
    avi->frames++;
    avi->largest_frame = MAX(avi->largest_frame, avi->frame.size);
    write_header(avi, false);
}

void avi_add_sound(avi_t *avi, const buffer_t *samples) {
    if (!samples->size || !add_chunk(avi, "01wb", samples)) return;
    avi->samples += samples->size / SAMPLE_BYTES;
    write_header(avi, false);
}

bool avi_close(avi_t *avi, failure_t *failure) {
    output_file_t *file = &avi->file;
    output_write(file, (uint32_t[]){code("idx1"), avi->index.size}, CHUNK_HEADER_SIZE);
    output_write(file, avi->index.bytes, avi->index.size);
    if (output_flush(file, failure)) write_header(avi, true);
    picture_free(&avi->previous);
    buffer_free(&avi->frame);
    buffer_free(&avi->index);
    if (output_flush(file, failure)) return output_commit(file, failure);
    fclose(file->stream);
    file->stream = NULL;
    if (truncate(file->temporary.text, (off_t)avi->whole_size) == 0)
        failure_prefix(failure, "Only the first %u frames were kept, in %s. ", avi->frames, file->temporary.text);
    return false;
}
