/* Rows of a Z80 trace in the ZXTL format, each of which shows the registers after its instruction. */
#pragma once

#include "debug/disassembly.h"

enum { ZXTL_USUAL_MOST_ROWS = 500000, ZXTL_HEADER_LINES = 2 };

extern const char *const zxtl_header[ZXTL_HEADER_LINES];

typedef struct {
    bool begun; /* `instruction` is running, and has no row yet */
    decoded_t instruction;
    bool has_predecessor, reached_by_jump;
} zxtl_t;

bool zxtl_suits(const processor_t *cpu);
/* Before an instruction, and after it. The second returns the end of the row. */
void zxtl_begin(zxtl_t *zxtl, const processor_t *cpu, uint32_t address);
char *zxtl_finish(zxtl_t *zxtl, char *out);
