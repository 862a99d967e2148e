/* Both forms, with the extensions for weak and long sectors. */
#include "media/disk_dsk.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCK = 256,
    AT_CREATOR = 0x22,
    AT_CYLINDERS = 0x30,
    AT_SIDES = 0x31,
    AT_TRACK_SIZE = 0x32,
    AT_TRACK_SIZES = 0x34,
    MOST_TRACKS = BLOCK - AT_TRACK_SIZES,
    LARGEST_TRACK = 255 * BLOCK,
    TRACK_CYLINDER = 0x10,
    TRACK_RATE = 0x12,
    TRACK_MODE = 0x13,
    TRACK_N = 0x14,
    TRACK_COUNT = 0x15,
    TRACK_GAP = 0x16,
    TRACK_FILLER = 0x17,
    TRACK_ENTRIES = 0x18,
    ENTRY_SIZE = 8,
    MODE_FM = 1,
    MODE_MFM = 2,
    PLAIN_LARGEST_SECTOR = 0x1800,
    WEAK_COPIES = 3,
    /* The uPD765's status registers 1 and 2, as they were after reading the sector. */
    ST1_MISSING_MARK = 0x01,
    ST1_CRC = 0x20,
    ST2_MISSING_DATA = 0x01,
    ST2_DATA_CRC = 0x20,
    ST2_DELETED = 0x40,
};

static const char PLAIN_SIGNATURE[] = "MV - CPCEMU Disk-File\r\nDisk-Info\r\n";
static const char EXTENDED_SIGNATURE[] = "EXTENDED CPC DSK File\r\nDisk-Info\r\n";
static const char TRACK_SIGNATURE[] = "Track-Info\r\n";

disk_format_t dsk_detect(const uint8_t *file, size_t size) {
    enum { TELLING = 8 }; /* the tools that wrote these files agree on no more */
    if (size < TELLING) return DISK_FORMAT_NONE;
    if (!memcmp(file, EXTENDED_SIGNATURE, TELLING)) return DISK_FORMAT_EXTENDED_DSK;
    return memcmp(file, PLAIN_SIGNATURE, TELLING) ? DISK_FORMAT_NONE : DISK_FORMAT_DSK;
}

static size_t whole_blocks(size_t size) { return (size + BLOCK - 1) / BLOCK * BLOCK; }
static size_t track_header_size(unsigned sectors) { return whole_blocks(TRACK_ENTRIES + sectors * ENTRY_SIZE); }

static unsigned flags_of_status(uint8_t st1, uint8_t st2) {
    unsigned flags = st2 & ST2_DELETED ? SECTOR_DELETED : 0;
    if (st2 & ST2_DATA_CRC)
        flags |= SECTOR_DATA_CRC_ERROR;
    else if (st1 & ST1_CRC)
        flags |= SECTOR_ID_CRC_ERROR;
    return st2 & ST2_MISSING_DATA ? flags | SECTOR_NO_DATA : flags;
}

/* Dumps from before the format had copies keep one reading of Speedlock's weak sector, which is always this one. */
static bool is_lone_weak_copy(const sector_t *sector) {
    return sector->flags & SECTOR_DATA_CRC_ERROR && sector->copies == 1 && sector->id.c == 0 && sector->id.r == 2 &&
           sector->id.n == 2;
}

/* Returns what is wrong, or NULL. */
static const char *read_track(const uint8_t *block, size_t size, bool extended, track_t *track) {
    if (size < BLOCK) return "is cut off";
    if (memcmp(block, TRACK_SIGNATURE, strlen("Track-Info")) != 0) return "does not start with \"Track-Info\"";
    if (block[TRACK_COUNT] > DISK_MOST_SECTORS) return "claims more sectors than a track holds";
    track->count = block[TRACK_COUNT];
    track->gap = block[TRACK_GAP];
    track->filler = block[TRACK_FILLER];
    size_t at = track_header_size(track->count);
    if (at > size) return "is cut off";
    for (unsigned i = 0; i < track->count; i++) {
        const uint8_t *entry = block + TRACK_ENTRIES + i * ENTRY_SIZE;
        size_t stored = entry[6] | entry[7] << 8, nominal = sector_size_of(entry[3]);
        if (!extended) stored = MIN(sector_size_of(block[TRACK_N]), PLAIN_LARGEST_SECTOR);
        if (stored > size - at) return "is cut off";
        size_t copies = extended && stored > nominal && stored % nominal == 0 ? stored / nominal : 1;
        sector_t *sector = &track->sectors[i];
        *sector = (sector_t){
            .id = {entry[0], entry[1], entry[2], entry[3]},
            .flags = flags_of_status(entry[4], entry[5]) | (extended && block[TRACK_MODE] == MODE_FM ? 0 : SECTOR_MFM),
            .copies = MIN(copies, DISK_MOST_COPIES),
            .size = MIN(stored / copies, extended ? DISK_LARGEST_SECTOR : nominal),
            .data = block + at,
        };
        if (is_lone_weak_copy(sector)) sector->flags |= SECTOR_WEAK;
        at += stored;
    }
    track_spread(track);
    return NULL;
}

static bool damaged(failure_t *failure, const char *fault) {
    return FAIL(failure, "invalid_disk", "This .dsk image is damaged: %s. Get another copy of it.", fault);
}

bool dsk_decode(const uint8_t *file, size_t size, buffer_t *disk, failure_t *failure) {
    if (size < BLOCK) return damaged(failure, "its header is cut off");
    bool extended = dsk_detect(file, size) == DISK_FORMAT_EXTENDED_DSK;
    unsigned cylinders = file[AT_CYLINDERS], sides = file[AT_SIDES] & 0x7F;
    if (sides < 1 || sides > 2) return damaged(failure, "it claims neither one side nor two");
    if (cylinders > DISK_MOST_CYLINDERS || cylinders * sides > MOST_TRACKS)
        return damaged(failure, "it claims more tracks than a disk has");
    disk_create(disk, cylinders, sides);
    size_t at = BLOCK;
    /* A file may end between two tracks; those that follow are unformatted. */
    for (unsigned number = 0; number < cylinders * sides && (at < size || at == BLOCK); number++) {
        size_t length =
            extended ? file[AT_TRACK_SIZES + number] * BLOCK : file[AT_TRACK_SIZE] | file[AT_TRACK_SIZE + 1] << 8;
        if (extended && !length) continue;
        track_place_t place = {number / sides, number % sides};
        track_t track;
        const char *fault = read_track(file + at, MIN(length, size - at), extended, &track);
        if (!fault && !disk_set_track(disk, place, &track)) fault = "is too large";
        if (fault) {
            char text[100];
            snprintf(text, sizeof text, "track %u of side %u %s", place.cylinder, place.side, fault);
            return damaged(failure, text);
        }
        at += length;
    }
    return true;
}

static void add_sector(const sector_t *sector, size_t entry_at, bool extended, buffer_t *file) {
    /* A reader tells copies by the stored size being a multiple of the id's. */
    bool has_copies = sector->size == sector_size_of(sector->id.n);
    unsigned copies = !has_copies ? 1 : sector->flags & SECTOR_WEAK ? WEAK_COPIES : sector->copies;
    size_t stored = copies * sector->size;
    uint8_t *data = buffer_extend(file, stored);
    for (size_t i = 0; i < stored; i++) data[i] = sector_read_byte(sector, i / sector->size, i % sector->size);
    uint8_t *entry = file->bytes + entry_at;
    memcpy(entry, &sector->id, sizeof sector->id);
    bool missing = sector->flags & SECTOR_NO_DATA;
    entry[4] = (sector->flags & (SECTOR_ID_CRC_ERROR | SECTOR_DATA_CRC_ERROR) ? ST1_CRC : 0) |
               (missing ? ST1_MISSING_MARK : 0);
    entry[5] = (sector->flags & SECTOR_DATA_CRC_ERROR ? ST2_DATA_CRC : 0) | (missing ? ST2_MISSING_DATA : 0) |
               (sector->flags & SECTOR_DELETED ? ST2_DELETED : 0);
    if (!extended) return;
    entry[6] = stored & 0xFF;
    entry[7] = stored >> 8 & 0xFF;
}

static void add_zeros(buffer_t *file, size_t count) { memset(buffer_extend(file, count), 0, count); }

/* False if the format cannot hold it. */
static bool add_track(const track_t *track, track_place_t place, bool extended, buffer_t *file) {
    size_t start = file->size;
    add_zeros(file, track_header_size(track->count));
    uint8_t *header = file->bytes + start;
    unsigned density = track->sectors[0].flags & SECTOR_MFM;
    memcpy(header, TRACK_SIGNATURE, sizeof TRACK_SIGNATURE);
    header[TRACK_CYLINDER] = place.cylinder;
    header[TRACK_CYLINDER + 1] = place.side;
    header[TRACK_RATE] = extended;
    header[TRACK_MODE] = !extended ? 0 : density ? MODE_MFM : MODE_FM;
    header[TRACK_N] = track->sectors[0].id.n;
    header[TRACK_COUNT] = track->count;
    header[TRACK_GAP] = track->gap;
    header[TRACK_FILLER] = track->filler;
    for (unsigned i = 0; i < track->count; i++) {
        if ((track->sectors[i].flags & SECTOR_MFM) != density) return false;
        add_sector(&track->sectors[i], start + TRACK_ENTRIES + i * ENTRY_SIZE, extended, file);
    }
    add_zeros(file, whole_blocks(file->size) - file->size);
    return file->size - start <= LARGEST_TRACK;
}

static track_place_t place_of(const buffer_t *disk, unsigned number) {
    return (track_place_t){number / disk_sides(disk), number % disk_sides(disk)};
}

/* The plain form has one size of track and of sector, one copy, and double density. */
static bool is_regular(const buffer_t *disk) {
    track_t first, track;
    disk_track(disk, (track_place_t){0, 0}, &first);
    if (!first.count) return false;
    unsigned n = first.sectors[0].id.n;
    for (unsigned number = 0; number < disk_cylinders(disk) * disk_sides(disk); number++) {
        disk_track(disk, place_of(disk, number), &track);
        if (track.count != first.count) return false;
        for (const sector_t *sector = track.sectors; sector < track.sectors + track.count; sector++) {
            if (sector->id.n != n || sector->size != sector_size_of(n) || sector->size > PLAIN_LARGEST_SECTOR)
                return false;
            if (sector->copies > 1 || (sector->flags & (SECTOR_MFM | SECTOR_WEAK)) != SECTOR_MFM) return false;
        }
    }
    return true;
}

bool dsk_encode(const buffer_t *disk, bool extended, buffer_t *file, failure_t *failure) {
    unsigned tracks = disk_cylinders(disk) * disk_sides(disk);
    if (tracks > MOST_TRACKS)
        return FAIL(failure, "format_too_simple", "A .dsk image cannot hold more than %d tracks.", MOST_TRACKS);
    extended = extended || !is_regular(disk);
    add_zeros(file, BLOCK);
    memcpy(file->bytes, extended ? EXTENDED_SIGNATURE : PLAIN_SIGNATURE, sizeof PLAIN_SIGNATURE);
    memcpy(file->bytes + AT_CREATOR, "vblank", sizeof "vblank");
    file->bytes[AT_CYLINDERS] = disk_cylinders(disk);
    file->bytes[AT_SIDES] = disk_sides(disk);
    for (unsigned number = 0; number < tracks; number++) {
        track_place_t place = place_of(disk, number);
        track_t track;
        disk_track(disk, place, &track);
        size_t start = file->size;
        if (track.count && !add_track(&track, place, extended, file))
            return FAIL(failure, "format_too_simple",
                        "A .dsk image cannot hold track %u of side %u: it mixes densities or is too long.",
                        place.cylinder, place.side);
        file->bytes[extended ? AT_TRACK_SIZES + number : AT_TRACK_SIZE + 1] = (file->size - start) / BLOCK;
    }
    return true;
}
