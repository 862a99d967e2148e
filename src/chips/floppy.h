/* What the three disk controllers share: the drives, the turning disk and the passing of sectors under the head.
 *
 * A board sets `chip.floppy.wiring` in `create`, adds the chip's fields to the state and resets it. Times are master
 * cycles. Each function that takes `now` first runs the chip up to then, so a board that wires no interrupt needs
 * only `_run` in its `catch_up`. One that does calls `_run` when the clock reaches `chip.floppy.due`, and looks at the
 * outputs and at `due` again after every call. `restored` calls floppy_restored, and the drive service's `changed`
 * calls floppy_changed. */
#pragma once

#include "machine/probe.h"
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
    uint64_t search_end;              /* the slot at which a search gives up */
    uint8_t cylinders[FLOPPY_DRIVES]; /* where the heads are */
    uint8_t unit, side;
    bool selected; /* some drive is */
    bool motor;
    bool swapped;    /* a disk was changed since the chip last ran */
    uint8_t sector;  /* the index on its track of the one that is passing */
    uint16_t offset; /* of its next byte */
    uint32_t weak_reads;
} floppy_t;

extern const state_field_t floppy_fields[];

/* False if a loaded disk is damaged or the chip's clock is far from `now`. */
bool floppy_restored(const floppy_t *floppy, uint64_t now);
/* Call the chip's `_run` first. */
static inline void floppy_changed(floppy_t *floppy) { floppy->swapped = true; }

/* The rest is for the controllers. Time. */

static inline unsigned floppy_slots_of_ms(unsigned ms) { return ms * DISK_SLOTS_PER_SECOND / 1000; }
uint64_t floppy_slot_at(const floppy_t *floppy, uint64_t now);
/* Drops what was due, so that the next wait counts from `now`. */
void floppy_restart(floppy_t *floppy, uint64_t now);
void floppy_wait(floppy_t *floppy, uint64_t slots);
/* Until the `pulses`th index pulse from here. */
void floppy_wait_for_index(floppy_t *floppy, unsigned pulses);
/* A command is over: nothing is due, and no disk is being written. */
void floppy_rest(floppy_t *floppy);

/* The selected drive. */

/* NULL if it is empty or missing. */
medium_t *floppy_medium(const floppy_t *floppy);
bool floppy_is_protected(const floppy_t *floppy);
bool floppy_at_track_0(const floppy_t *floppy);
bool floppy_at_index(const floppy_t *floppy, uint64_t now);
void floppy_step(floppy_t *floppy, int cylinders);

/* Finding a sector. */

void floppy_begin_search(floppy_t *floppy, unsigned index_pulses);
/* Waits until the next id of that density has passed, or the search ends. */
void floppy_wait_for_id(floppy_t *floppy, bool mfm);
/* What that wait led to: false at the end of the search. It goes on giving that sector until the next such wait. */
bool floppy_sector(const floppy_t *floppy, sector_t *sector);

/* Its data. After the first two, `offset` is 0. */

void floppy_begin_read(floppy_t *floppy);
/* The sector has a CRC error from here until floppy_end_write. */
void floppy_begin_write(floppy_t *floppy, unsigned size, bool deleted);
/* Past the end of the sector it gives what follows on the track. */
uint8_t floppy_read_byte(floppy_t *floppy);
void floppy_write_byte(floppy_t *floppy, uint8_t byte);
/* Whether the two bytes that follow `size` bytes of data are their CRC. */
bool floppy_crc_is_good(const floppy_t *floppy, unsigned size);
void floppy_end_write(floppy_t *floppy);

/* Whole tracks. */

uint8_t floppy_stream_byte(const floppy_t *floppy, bool mfm, unsigned slot);
void floppy_write_track(floppy_t *floppy, const track_t *track);

typedef struct {
    const uint8_t *ids; /* four bytes a sector */
    unsigned count, size;
    uint8_t flags, gap, filler;
} floppy_format_t;

void floppy_format(floppy_t *floppy, const floppy_format_t *format);

static inline bool floppy_wants_event(const floppy_t *floppy) {
    return probe_wants_event(floppy->wiring.machine, floppy->wiring.event_kind);
}
/* The event's address is the command byte, and its value the result. */
void floppy_event(const floppy_t *floppy, uint8_t command, uint32_t result, const char *format, ...) PRINTF_LIKE(4, 5);
/* Appends the names of the bits that are set, highest first, each after a space. NULL names are left out. */
void floppy_name_bits(buffer_t *text, uint8_t bits, const char *const names[8]);
void floppy_describe(const floppy_t *floppy, report_t *report);
