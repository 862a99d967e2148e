/* libspectrum, started once and with its complaints kept for the thread that caused them. */
#pragma once

#include "base/buffer.h"

#include <libspectrum.h>

/* To be called before each use of the library. It forgets the last complaint. */
void spectrum_library_start(void);
/* The first complaint since then. */
const char *spectrum_library_complaint(void);
/* A copy with zeros after its end, since some of the library's readers look ahead before they check the length. */
buffer_t spectrum_library_padded(const uint8_t *bytes, size_t size);
