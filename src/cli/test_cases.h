/* The case files of `vblank test`: one JSON object a line. docs/testing-roms.md has the format. */
#pragma once

#include "base/file.h"
#include "tools/arguments.h"

typedef enum { CASE_PENDING, CASE_PASSED, CASE_UPDATED, CASE_FAILED, CASE_BROKEN /* it could not be run */ } verdict_t;

typedef struct {
    const char *file; /* as the user named it */
    size_t line;
    json_t *fields; /* checked */
    const char *id;

    /* Results. */
    verdict_t verdict;
    buffer_t message;
    buffer_t artifacts; /* the files that it left, one a line */
    double seconds;
    json_t *new_values; /* of `expect`, for CASE_UPDATED */
} test_case_t;

typedef LIST(test_case_t) test_cases_t;

/* Adds a file's cases, and tells of every faulty line on stderr. With `updating`, expected values may be missing. */
bool test_cases_read(const char *path, bool updating, test_cases_t *cases);
/* Puts the new values into the lines of this file's updated cases, and leaves the other lines as they are. */
bool test_cases_rewrite(const char *path, const test_cases_t *cases, failure_t *failure);
void test_case_free(test_case_t *test);

/* A path of the case, which is relative to its file. */
path_t test_case_path(const test_case_t *test, const char *given);
/* Where --update keeps the picture that has a shape, to show it beside a later failure. */
path_t test_case_shape_path(const test_case_t *test, const char *shape);
