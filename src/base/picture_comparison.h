/* Holding a picture against the one that was expected. */
#pragma once

#include "base/failure.h"
#include "base/picture.h"

enum { SHAPE_DIGITS = 16 };

typedef struct {
    char hex[SHAPE_DIGITS + 1];
} shape_t;

/* A hash of which pixels share a colour, whatever the colours are. docs/testing-roms.md defines it. */
shape_t picture_shape(const picture_t *picture);
/* The share of pixels that are equal in the top five bits of each channel, over the rows that both have.
 * The widths are equal. */
double picture_match(const picture_t *a, const picture_t *b);
/* Three panels: the expected picture, the actual one, and their differences in red. */
void picture_side_by_side(const picture_t *expected, const picture_t *actual, picture_t *sheet);

bool picture_read_png(const char *path, picture_t *picture, failure_t *failure);
bool picture_write_png(const char *path, const picture_t *picture, failure_t *failure);
