/* What a `respond` breakpoint answers in a routine's place: registers for each call, and a return. */
#pragma once

#include "machine/machine.h"

typedef struct {
    int index;
    uint64_t value;
} register_write_t;

typedef LIST(register_write_t) register_writes_t;

/* A list of responses is text, such as "a=1 hl=2;;a=0;": each ends with a semicolon. */
bool responses_check(const char *responses, const processor_t *cpu, failure_t *failure);
size_t responses_count(const char *responses);

/* The writes that give a response and return from the routine that is about to start. False, with none, if there are
 * fewer responses or nothing tells where to return to. */
bool responses_plan(const char *responses, size_t index, const processor_t *cpu, register_writes_t *writes);
