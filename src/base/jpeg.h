/* Pictures as JPEG, for video. */
#pragma once

#include "base/picture.h"

/* Appends a baseline JPEG. `quality` is 1 to 100; without `full_colour` four pixels share their hue. */
void jpeg_encode_picture(const picture_t *picture, int quality, bool full_colour, buffer_t *jpeg);
