#include "base/jpeg.h"

#include <stdio.h>
#include <stdlib.h>

/* It needs FILE and size_t to be declared. */
#include <jpeglib.h>

void jpeg_encode_picture(const picture_t *picture, int quality, bool full_colour, buffer_t *jpeg) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &bytes, &size);
    encoder.image_width = picture->width;
    encoder.image_height = picture->height;
    encoder.input_components = sizeof *picture->pixels;
    encoder.in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, quality, TRUE);
    if (full_colour) encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&encoder, TRUE);
    for (int y = 0; y < picture->height; y++) {
        JSAMPROW row = (JSAMPROW)(picture->pixels + (size_t)y * picture->width);
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    buffer_add(jpeg, bytes, size);
    free(bytes);
}
