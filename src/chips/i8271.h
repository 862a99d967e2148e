/* Intel's 8271 floppy disk controller, single density, without DMA. See floppy.h for how a board wires it.
 * It selects drive, side and motor itself, from its commands and its drive control output port. */
#pragma once

#include "chips/floppy.h"

/* A1 and A0; and DACK, which the BBC Micro decodes from A2. */
enum { I8271_STATUS_COMMAND = 0, I8271_RESULT_PARAMETER = 1, I8271_RESET = 2, I8271_DATA = 4 };

typedef struct {
    floppy_t floppy;
    uint8_t status, command, result, data;
    uint8_t parameters[5], parameter_count;
    uint8_t registers[64]; /* the special registers */
    uint8_t phase;
    uint8_t record, records_left; /* the sector that is wanted, and how many are still to do */
    uint8_t retries;              /* steps taken because the ids named another track */
    bool met_deleted;
    uint8_t ids[32 * 4]; /* of the track that is being formatted */
} i8271_t;

extern const state_field_t i8271_fields[];

void i8271_reset(i8271_t *chip, uint64_t now);
void i8271_run(i8271_t *chip, uint64_t now);
/* `address` is A2 to A0. */
uint8_t i8271_read(i8271_t *chip, unsigned address, uint64_t now);
uint8_t i8271_peek(const i8271_t *chip, unsigned address);
void i8271_write(i8271_t *chip, unsigned address, uint8_t value, uint64_t now);
static inline bool i8271_interrupt(const i8271_t *chip) { return chip->status & 0x08; }
void i8271_describe(const i8271_t *chip, report_t *report);
