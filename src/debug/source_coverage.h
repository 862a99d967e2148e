/* The code/data log by source line, as an lcov tracefile. */
#pragma once

#include "debug/source_lines.h"

typedef struct {
    size_t files, lines, lines_run, functions, functions_run;
} coverage_t;

coverage_t source_coverage_write(const machine_t *machine, const labels_t *labels, buffer_t *file);
