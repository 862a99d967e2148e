/* Runs a 6502 an instruction at a time, without bus cycles, for as long as nothing could tell the difference: every
 * access is to plain memory that takes one cycle, no interrupt is near and the probe has nothing to see. It stops
 * before any other instruction, which the board then gives to core.h. Dummy reads of plain memory are not probed. */
#pragma once

#include "cpu/6502/m6502.h"
#include "machine/machine.h"

/* The bus has pages of this size, of which the first two are one block of RAM. Every page has a place. */
enum { M6502_SPRINT_PAGE_BITS = 8, M6502_LONGEST_INSTRUCTION = 8 /* cycles */ };

typedef struct {
    processor_t *processor; /* its core is an m6502_t, and its machine's clock counts the CPU's cycles */
    bool cmos;
    uint16_t guarded_start, guarded_length; /* writes here are the board's business; above the stack */
    uint8_t zone;                           /* code runs only in pages whose `wait` is this */
} m6502_track_t;

/* Begins no instruction at or after `end`. The interrupt lines must stay as they are for one instruction longer. */
void m6502_sprint(const m6502_track_t *track, uint64_t end);
