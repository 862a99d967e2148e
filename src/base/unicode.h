/* UTF-8 to characters and back. */
#pragma once

#include "base/buffer.h"

enum { UNICODE_REPLACEMENT = 0xFFFD };

/* The character at `*text`, which it moves past; UNICODE_REPLACEMENT for a byte that starts none. */
uint32_t unicode_next(const char **text);
void unicode_append(buffer_t *text, uint32_t character);

/* Appends text as a typewriter would have it: plain quotes, hyphens and spaces for typographic ones, and LF line ends.
 */
void unicode_simplify(const char *text, buffer_t *plain);
