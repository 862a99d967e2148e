/* The results of `vblank test` as JUnit XML, with a suite for each case file. */
#pragma once

#include "cli/test_cases.h"

bool test_junit_write(const char *path, const test_cases_t *cases, failure_t *failure);
