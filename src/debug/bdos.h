/* CP/M's system calls in words. */
#pragma once

#include "debug/hooks.h"

/* Appends "9 print string "HELLO"" if the hit is a computer's Z80 about to enter the BDOS; else returns false. */
bool bdos_describe(const hit_t *hit, buffer_t *text);
