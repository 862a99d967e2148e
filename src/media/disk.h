/* A floppy disk as one run of bytes: tracks of sectors, each with its id, its place on the track and its faults.
 * State files store it, so the layout is a released format; docs/formats.md describes it. Every function but
 * disk_is_valid takes a disk that is valid, and keeps it so. An empty buffer is an empty drive, and has no sectors. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

enum {
    DISK_MOST_CYLINDERS = 104,
    DISK_MOST_SECTORS = 64, /* on a track */
    DISK_LARGEST_SECTOR = 32768,
    DISK_MOST_COPIES = 16,
    /* The unit of place and time is the slot: 32 microseconds, one MFM byte or half an FM byte, at 300 rpm. */
    DISK_TRACK_SLOTS = 6250,
    DISK_SLOTS_PER_SECOND = 31250,
};

typedef enum {
    SECTOR_MFM = 1, /* double density */
    SECTOR_DELETED = 2,
    SECTOR_ID_CRC_ERROR = 4,
    SECTOR_DATA_CRC_ERROR = 8,
    SECTOR_NO_DATA = 16,
    SECTOR_WEAK = 32, /* it reads differently each time, though only one copy is known */
} sector_flag_t;

typedef struct {
    uint8_t c, h, r, n;
} sector_id_t;

typedef struct {
    sector_id_t id;
    uint8_t flags;
    uint8_t copies;      /* several for a weak sector: what successive reads gave */
    uint16_t position;   /* of the id's address mark, in slots after the index hole */
    uint16_t size;       /* of one copy; a protected disk may hold more or less than `n` says */
    const uint8_t *data; /* the copies end to end; good until the disk changes */
} sector_t;

typedef struct {
    uint8_t count;
    uint8_t gap, filler; /* what it was formatted with: the bytes between sectors, and in them */
    sector_t sectors[DISK_MOST_SECTORS];
} track_t;

typedef struct {
    unsigned cylinder, side;
} track_place_t;

static inline unsigned sector_size_of(unsigned n) { return 128u << MIN(n, 8u); }
static inline unsigned sector_byte_slots(unsigned flags) { return flags & SECTOR_MFM ? 1 : 2; }
/* Slots from the id's mark to the end of its CRC, and to the first byte of data (IBM 3740 and System 34). */
static inline unsigned sector_id_slots(unsigned flags) { return 7 * sector_byte_slots(flags); }
static inline unsigned sector_data_slots(unsigned flags) { return flags & SECTOR_MFM ? 45 : 50; }

/* What the `read`th reading of a sector finds at an offset below its size. */
uint8_t sector_read_byte(const sector_t *sector, uint32_t read, unsigned offset);

/* Replaces the buffer's contents with an unformatted disk. Formatting beyond this size makes it larger. */
void disk_create(buffer_t *disk, unsigned cylinders, unsigned sides);
bool disk_has_signature(const uint8_t *bytes, size_t size);
/* An empty buffer is valid. */
bool disk_is_valid(const buffer_t *disk);

unsigned disk_cylinders(const buffer_t *disk);
unsigned disk_sides(const buffer_t *disk);

/* Any place may be asked for. Sectors are numbered in the order in which they pass the head. */
unsigned disk_sector_count(const buffer_t *disk, track_place_t place);
bool disk_sector(const buffer_t *disk, track_place_t place, unsigned index, sector_t *sector);
void disk_track(const buffer_t *disk, track_place_t place, track_t *track);
/* The index of the first sector with this R, or -1. */
int disk_find_sector(const buffer_t *disk, track_place_t place, unsigned r);

/* Sets each sector's position as a controller would format them, with a smaller gap if they do not fit. */
void track_spread(track_t *track);
/* A sector whose `data` is NULL is filled with the track's filler; others may point into the disk. False, with
 * nothing changed, beyond the last possible cylinder or where the disk would grow past any real one. */
bool disk_set_track(buffer_t *disk, track_place_t place, const track_t *track);
/* Leaves a sector with one copy of `size` bytes, which keeps what it can of the first. */
bool disk_reshape_sector(buffer_t *disk, track_place_t place, unsigned index, unsigned size);
void disk_set_sector_flags(buffer_t *disk, track_place_t place, unsigned index, unsigned flags);
/* Changes every copy. Bytes beyond the sector's end are dropped. */
void disk_write_bytes(buffer_t *disk, track_place_t place, unsigned index, size_t offset, const uint8_t *bytes,
                      size_t count);

/* Set from a write command's first byte to its end: the disk is not worth saving meanwhile. */
bool disk_is_being_written(const buffer_t *disk);
void disk_set_being_written(buffer_t *disk, bool writing);
