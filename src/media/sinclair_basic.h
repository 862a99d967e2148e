/* Spectrum BASIC programs, between text and the form in memory. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

enum {
    SINCLAIR_FIRST_128_TOKEN = 0xA3, /* SPECTRUM and PLAY, which are graphics on the 48K */
    SINCLAIR_FIRST_TOKEN = 0xA5,
    SINCLAIR_FIRST_COMMAND = 0xCE,
    SINCLAIR_TOKEN_THEN = 0xCB,
    SINCLAIR_TOKEN_REM = 0xEA,
};

/* From SINCLAIR_FIRST_128_TOKEN to 0xFF. A space inside one, as in GO TO, may be left out. */
extern const char *const sinclair_keywords[0x100 - SINCLAIR_FIRST_128_TOKEN];

/* The character with a code from 0x20 to 0x8F, as Unicode; and the code of a character, or -1. */
uint32_t sinclair_character(uint8_t code);
int sinclair_code(uint32_t character);

bool sinclair_basic_tokenise(const char *source, bool basic_128, buffer_t *program, failure_t *failure);
void sinclair_basic_list(const uint8_t *program, size_t size, buffer_t *listing);
