/* What the three disk controllers share: the drives, the turning disk and the passing of sectors under the head.
 *
 * A board sets `chip.floppy.wiring` in `create`, adds the chip's fields to the state and resets it. Times are master
 * cycles. Each function that takes `now` first runs the chip up to then, so a board that wires no interrupt needs
 * only `_run` in its `catch_up`. One that does calls `_run` when the clock reaches `chip.floppy.due`, and looks at the
 * outputs and at `due` again after every call. `restored` calls floppy_restored, and the drive service's `changed`
 * calls floppy_changed. */
#pragma once

#include "machine/machine.h"
#include "media/disk.h"

enum { FLOPPY_DRIVES = 4 };
#define FLOPPY_NEVER UINT64_MAX

/* The row of a system's event kinds. */
#define FLOPPY_EVENT_KIND \
    { "fdc.commands", "Each command of the disk controller, with its result" }

typedef struct {
    machine_t *machine;             /* its cycles_per_second is set by the time that the chip runs */
    medium_t *media[FLOPPY_DRIVES]; /* by unit number, into machine->media; NULL where no drive is fitted */
    int event_kind;                 /* the index of FLOPPY_EVENT_KIND */
    uint8_t unit_mask;              /* uPD765 only: 1 where US1 is not connected, as on the +3 and CPC; else 3 */
} floppy_wiring_t;

typedef struct {
    floppy_wiring_t wiring;           /* not part of the state */
    uint64_t due;                     /* the cycle of the chip's next event, or FLOPPY_NEVER */
    uint64_t slot;                    /* the time of the event in hand, then of the next, in slots since power-on */
    uint8_t cylinders[FLOPPY_DRIVES]; /* where the heads are */
    uint8_t unit, side;
    bool selected; /* some drive is */
    bool motor;
    uint8_t sector;  /* the index on its track of the one that is passing */
    uint16_t offset; /* of its next byte */
    uint32_t weak_reads;
} floppy_t;

extern const state_field_t floppy_fields[];

/* False if a loaded disk is damaged or the chip's clock is far from `now`. */
bool floppy_restored(const floppy_t *floppy, uint64_t now);
/* Call the chip's `_run` first. */
void floppy_changed(floppy_t *floppy);
