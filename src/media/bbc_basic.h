/* BBC BASIC programs, between text and the form in memory. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

/* `basic_4` adds the Master's COLOR and EDIT. */
bool bbc_basic_tokenise(const char *source, bool basic_4, buffer_t *program, failure_t *failure);
/* False if the bytes are no program, which BASIC calls "Bad program". */
bool bbc_basic_list(const uint8_t *program, size_t size, buffer_t *listing);
