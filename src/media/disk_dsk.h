/* CPCEMU's .dsk files and their extended form, for disk_image.c. */
#pragma once

#include "media/disk_image.h"

disk_format_t dsk_detect(const uint8_t *file, size_t size);
bool dsk_decode(const uint8_t *file, size_t size, buffer_t *disk, failure_t *failure);
/* The plain form turns into the extended one where it cannot hold the disk. */
bool dsk_encode(const buffer_t *disk, bool extended, buffer_t *file, failure_t *failure);
