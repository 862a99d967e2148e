/* An AVI 1.0 file of one video stream and one of 16-bit stereo sound, after Microsoft's "AVI RIFF File Reference".
 * It plays at any moment while it is written, so a killed process leaves a usable file. */
#pragma once

#include "base/file.h"
#include "base/picture.h"

enum { AVI_LARGEST_FILE = 2000 << 20 }; /* many players take the 32-bit sizes as signed */

typedef enum { AVI_JPEG_LOW, AVI_JPEG_MEDIUM, AVI_JPEG_HIGH, AVI_UNCOMPRESSED, AVI_PNG } avi_quality_t;

typedef struct {
    int width, height;
    double frames_per_second;
    avi_quality_t quality;
    uint32_t sample_rate;
    uint64_t most_bytes;
} avi_format_t;

typedef struct {
    output_file_t file; /* `file.temporary` is the name under which it grows */
    avi_format_t format;
    uint32_t frames, samples, largest_frame;
    uint64_t whole_size; /* up to the last chunk that was written completely */
    picture_t previous;
    buffer_t frame, index;
} avi_t;

/* It grows under `path`; if there is a file of that name, beside it as NAME.partial.avi until it is closed. */
bool avi_open(avi_t *avi, const char *path, avi_format_t format, failure_t *failure);
/* Encodes a picture of any size, stretched to the file's. False if it and that much sound would not fit. */
bool avi_prepare_frame(avi_t *avi, const picture_t *picture, size_t sound_bytes);
/* Writes the prepared frame. */
void avi_add_frame(avi_t *avi);
void avi_add_sound(avi_t *avi, const buffer_t *samples);
/* After a failure, the frames before it stay in the file that the message names. */
bool avi_close(avi_t *avi, failure_t *failure);
