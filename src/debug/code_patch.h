/* Assembling into a machine: its labels and register widths, and what the new code would replace. */
#pragma once

#include "cpu/assembler/assembler.h"
#include "debug/location.h"

typedef struct {
    const processor_t *cpu;
    const labels_t *labels;
    location_t start; /* its `bus_address` is where the code will run */
} code_patch_t;

assembly_t code_patch_assemble(code_patch_t *patch, const char *source);

/* Fails unless that many bytes from the start are memory, and the processor would run through them in order. */
bool code_patch_check_room(const code_patch_t *patch, size_t size, failure_t *failure);
/* How many bytes of an old instruction would be left over after that many new ones. */
size_t code_patch_left_over(const code_patch_t *patch, size_t size);
/* For a start in RAM: the one offset in the program ROM that has the bytes which are there now, or -1. */
int64_t code_patch_rom_copy(const code_patch_t *patch);
