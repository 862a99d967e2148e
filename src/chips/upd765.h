/* NEC's uPD765A floppy disk controller at 4 MHz, polled: without DMA, interrupt or terminal count, as Amstrad wired it.
 * See floppy.h for how a board does. */
#pragma once

#include "chips/floppy.h"

/* A0. */
enum { UPD765_STATUS = 0, UPD765_DATA = 1 };

typedef struct {
    floppy_t floppy;
    uint8_t status, data;
    uint8_t phase;
    uint8_t command[9], command_count; /* C, H, R and N in it move on as the command does */
    uint8_t result[7], result_count, result_at;
    uint8_t st1, st2;
    uint8_t first_record, records_done;
    bool scan_equal, scan_satisfied;
    uint8_t step_rate, head_load;
    uint64_t ready_slot; /* when the motors are up to speed */
    uint64_t seek_ends[FLOPPY_DRIVES];
    uint8_t seek_results[FLOPPY_DRIVES], present_cylinders[FLOPPY_DRIVES];
    uint8_t ids[DISK_MOST_SECTORS * 4]; /* of the track that is being formatted */
} upd765_t;

extern const state_field_t upd765_fields[];

/* It stops the motors too. */
void upd765_reset(upd765_t *chip, uint64_t now);
void upd765_run(upd765_t *chip, uint64_t now);
void upd765_set_motor(upd765_t *chip, bool on, uint64_t now);
uint8_t upd765_read(upd765_t *chip, unsigned address, uint64_t now);
uint8_t upd765_peek(const upd765_t *chip, unsigned address);
/* To the data register. */
void upd765_write(upd765_t *chip, uint8_t value, uint64_t now);
void upd765_describe(const upd765_t *chip, report_t *report);
