/* The one expression language of conditions, watches and goals. docs/expressions.md describes it. */
#pragma once

#include "debug/labels.h"

enum { EXPRESSION_LONGEST = 2000, EXPRESSION_DEEPEST = 64 };

/* It holds only indexes and numbers, so it runs on any machine of the same configuration, on any thread. Labels are
 * looked up once: compile it again when they move. */
typedef struct expression expression_t;

typedef struct {
    size_t position; /* in the text, from 0 */
    char message[640];
} expression_fault_t;

typedef struct {
    const machine_t *machine;
    const processor_t *cpu; /* the machine's processor that it was compiled for; NULL finds it */
    /* The access that is being judged. Without one, `place` is PLACE_NONE and the rest zero. */
    int64_t value, old_value;
    uint32_t address;
    place_t place;
    bool is_write, is_read, is_dma, is_dummy;
    uint32_t instruction_address;
} expression_context_t;

/* NULL, with the fault, for a bad text. `labels` may be NULL. */
expression_t *expression_compile(const char *text, machine_t *machine, const processor_t *cpu, const labels_t *labels,
                                 expression_fault_t *fault);
/* It has no effect on the machine, and does not catch it up. */
int64_t expression_evaluate(const expression_t *expression, const expression_context_t *context);
/* How far it is from holding, by the gaps in its comparisons; 0 if it holds. It guides searches. */
uint64_t expression_distance(const expression_t *expression, const expression_context_t *context);
/* Whether its value may change with every instruction, or even while the CPU waits, without memory changing. */
bool expression_reads_registers(const expression_t *expression);
bool expression_reads_beam(const expression_t *expression);
expression_t *expression_copy(const expression_t *expression);
void expression_free(expression_t *expression);
