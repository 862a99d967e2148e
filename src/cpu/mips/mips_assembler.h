/* One MIPS instruction from its text, by the operand letters of mips.h. */
#pragma once

#include "cpu/assembler/dialect.h"
#include "cpu/mips/mips.h"

/* The number of the general register at `*at`, which then moves past it; or -1. */
int mips_take_register(const char **at);
/* False if the operands do not have the row's shape. A value that does not fit is the assembler's error. */
bool mips_encode_row(assembler_t *assembler, mips_cpu_t cpu, const mips_opcode_t *row, const char *operands,
                     uint32_t *word);
