#include "media/disk.h"

#include "base/random.h"

#include <string.h>

enum {
    LAYOUT_VERSION = 1,
    AT_VERSION = 4,
    AT_CYLINDERS = 5,
    AT_SIDES = 6,
    AT_FLAGS = 7,
    AT_TABLE = 8, /* where each track starts, and where the last one ends */
    TABLE_TRACKS = DISK_MOST_CYLINDERS * 2,
    HEADER_SIZE = AT_TABLE + (TABLE_TRACKS + 1) * 4,
    FLAG_BEING_WRITTEN = 1,
    TRACK_HEADER_SIZE = 3,
    ENTRY_FLAGS = 4,
    ENTRY_COPIES = 5,
    ENTRY_POSITION = 6,
    ENTRY_DATA_SIZE = 8,
    ENTRY_DATA = 10,
    ENTRY_SIZE = 14,
    LARGEST_DISK = 16 << 20,
};

static const char SIGNATURE[4] = {'V', 'D', 'S', 'K'};

static uint32_t number_at(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static size_t track_number(track_place_t place) { return place.cylinder * 2 + place.side; }
static uint32_t track_start(const buffer_t *disk, size_t number) {
    return number_at(disk->bytes + AT_TABLE + number * 4, 4);
}
static void set_track_start(buffer_t *disk, size_t number, uint32_t start) {
    memcpy(disk->bytes + AT_TABLE + number * 4, &start, 4);
}
static bool is_possible(track_place_t place) { return place.cylinder < DISK_MOST_CYLINDERS && place.side < 2; }

/* NULL where nothing is formatted. */
static uint8_t *track_record(const buffer_t *disk, track_place_t place) {
    if (!disk->size || !is_possible(place)) return NULL;
    uint32_t start = track_start(disk, track_number(place));
    return start == track_start(disk, track_number(place) + 1) ? NULL : disk->bytes + start;
}

static uint8_t *sector_entry(const buffer_t *disk, track_place_t place, unsigned index) {
    uint8_t *record = track_record(disk, place);
    return record && index < record[0] ? record + TRACK_HEADER_SIZE + index * ENTRY_SIZE : NULL;
}

uint8_t sector_read_byte(const sector_t *sector, uint32_t read, unsigned offset) {
    uint8_t byte = sector->data[read % sector->copies * sector->size + offset];
    /* Protections expect the start of a weak sector to hold, and the rest to change. */
    if (!(sector->flags & SECTOR_WEAK) || offset < sector->size / 2u) return byte;
    uint64_t seed = (uint64_t)read << 16 | offset;
    return read ? byte ^ (uint8_t)random_next(&seed) : byte;
}

void disk_create(buffer_t *disk, unsigned cylinders, unsigned sides) {
    buffer_truncate(disk, 0);
    buffer_add(disk, SIGNATURE, sizeof SIGNATURE);
    uint8_t fields[] = {LAYOUT_VERSION, MIN(cylinders, DISK_MOST_CYLINDERS), CLAMP(sides, 1, 2), 0};
    buffer_add(disk, fields, sizeof fields);
    for (int i = 0; i <= TABLE_TRACKS; i++) buffer_add_le(disk, HEADER_SIZE, 4);
}

static bool track_is_valid(const uint8_t *record, size_t size) {
    if (size < TRACK_HEADER_SIZE || record[0] > DISK_MOST_SECTORS) return false;
    size_t end = TRACK_HEADER_SIZE + record[0] * ENTRY_SIZE;
    if (end > size) return false;
    for (unsigned i = 0; i < record[0]; i++) {
        const uint8_t *entry = record + TRACK_HEADER_SIZE + i * ENTRY_SIZE;
        uint32_t data_size = number_at(entry + ENTRY_DATA_SIZE, 2), copies = entry[ENTRY_COPIES];
        if (!copies || copies > DISK_MOST_COPIES || data_size > DISK_LARGEST_SECTOR) return false;
        if (number_at(entry + ENTRY_POSITION, 2) >= DISK_TRACK_SLOTS) return false;
        if (number_at(entry + ENTRY_DATA, 4) != end) return false;
        end += data_size * copies;
    }
    return end == size;
}

bool disk_has_signature(const uint8_t *bytes, size_t size) {
    return size >= HEADER_SIZE && !memcmp(bytes, SIGNATURE, sizeof SIGNATURE);
}

bool disk_is_valid(const buffer_t *disk) {
    if (!disk->size) return true;
    if (!disk_has_signature(disk->bytes, disk->size) || disk->size > LARGEST_DISK) return false;
    if (disk->bytes[AT_VERSION] != LAYOUT_VERSION) return false;
    if (disk_cylinders(disk) > DISK_MOST_CYLINDERS || disk_sides(disk) < 1 || disk_sides(disk) > 2) return false;
    if (track_start(disk, 0) != HEADER_SIZE || track_start(disk, TABLE_TRACKS) != disk->size) return false;
    for (size_t number = 0; number < TABLE_TRACKS; number++) {
        uint32_t start = track_start(disk, number), end = track_start(disk, number + 1);
        if (end == start) continue;
        if (end < start || end > disk->size || !track_is_valid(disk->bytes + start, end - start)) return false;
        if (number / 2 >= disk_cylinders(disk) || number % 2 >= disk_sides(disk)) return false;
    }
    return true;
}

unsigned disk_cylinders(const buffer_t *disk) { return disk->size ? disk->bytes[AT_CYLINDERS] : 0; }
unsigned disk_sides(const buffer_t *disk) { return disk->size ? disk->bytes[AT_SIDES] : 0; }

unsigned disk_sector_count(const buffer_t *disk, track_place_t place) {
    const uint8_t *record = track_record(disk, place);
    return record ? record[0] : 0;
}

bool disk_sector(const buffer_t *disk, track_place_t place, unsigned index, sector_t *sector) {
    const uint8_t *entry = sector_entry(disk, place, index);
    if (!entry) return false;
    *sector = (sector_t){
        .id = {entry[0], entry[1], entry[2], entry[3]},
        .flags = entry[ENTRY_FLAGS],
        .copies = entry[ENTRY_COPIES],
        .position = number_at(entry + ENTRY_POSITION, 2),
        .size = number_at(entry + ENTRY_DATA_SIZE, 2),
    };
    sector->data = disk->bytes + track_start(disk, track_number(place)) + number_at(entry + ENTRY_DATA, 4);
    return true;
}

void disk_track(const buffer_t *disk, track_place_t place, track_t *track) {
    const uint8_t *record = track_record(disk, place);
    track->gap = record ? record[1] : 0;
    track->filler = record ? record[2] : 0;
    track->count = 0;
    while (disk_sector(disk, place, track->count, &track->sectors[track->count])) track->count++;
}

int disk_find_sector(const buffer_t *disk, track_place_t place, unsigned r) {
    sector_t sector;
    for (int index = 0; disk_sector(disk, place, index, &sector); index++)
        if (sector.id.r == r) return index;
    return -1;
}

/* From its id's mark to the next one's, but for the gap: the data's CRC and the next sync bytes count too. */
static unsigned sector_span(const sector_t *sector) {
    unsigned bytes = MIN(sector->size, sector_size_of(sector->id.n)) + 2 + (sector->flags & SECTOR_MFM ? 15 : 6);
    return sector_data_slots(sector->flags) + bytes * sector_byte_slots(sector->flags);
}

void track_spread(track_t *track) {
    enum { FIRST_MFM_MARK = 161, FIRST_FM_MARK = 44, LEAST_LEAD = 16 };
    if (!track->count) return;
    unsigned flags = track->sectors[0].flags, needed = 0;
    for (unsigned i = 0; i < track->count; i++) needed += sector_span(&track->sectors[i]);
    unsigned lead = flags & SECTOR_MFM ? FIRST_MFM_MARK : FIRST_FM_MARK;
    if (lead + needed > DISK_TRACK_SLOTS) lead = LEAST_LEAD;
    unsigned room = DISK_TRACK_SLOTS - lead;
    unsigned gap = needed < room ? MIN(track->gap * sector_byte_slots(flags), (room - needed) / track->count) : 0;
    uint64_t at = 0;
    for (unsigned i = 0; i < track->count; i++) {
        /* Sectors that hold more than a track overlap, as they do on a protected disk. */
        track->sectors[i].position = lead + (needed > room ? at * room / needed : at);
        at += sector_span(&track->sectors[i]) + gap;
    }
}

static buffer_t make_record(const track_t *track) {
    buffer_t record = {0};
    if (!track->count) return record;
    buffer_add(&record, (uint8_t[]){track->count, track->gap, track->filler}, TRACK_HEADER_SIZE);
    size_t data_at = TRACK_HEADER_SIZE + track->count * ENTRY_SIZE;
    for (unsigned i = 0; i < track->count; i++) {
        const sector_t *sector = &track->sectors[i];
        buffer_add(&record, &sector->id, sizeof sector->id);
        buffer_add(&record, (uint8_t[]){sector->flags, sector->copies}, 2);
        buffer_add_le(&record, sector->position % DISK_TRACK_SLOTS, 2);
        buffer_add_le(&record, sector->size, 2);
        buffer_add_le(&record, data_at, 4);
        data_at += sector->size * sector->copies;
    }
    for (unsigned i = 0; i < track->count; i++) {
        const sector_t *sector = &track->sectors[i];
        size_t size = sector->size * sector->copies;
        if (sector->data)
            buffer_add(&record, sector->data, size);
        else
            memset(buffer_extend(&record, size), track->filler, size);
    }
    return record;
}

bool disk_set_track(buffer_t *disk, track_place_t place, const track_t *track) {
    if (!disk->size || !is_possible(place)) return false;
    buffer_t record = make_record(track);
    size_t number = track_number(place), start = track_start(disk, number), old_end = track_start(disk, number + 1);
    size_t tail = disk->size - old_end, end = start + record.size;
    bool fits = end + tail <= LARGEST_DISK;
    if (fits) {
        if (end > old_end) buffer_extend(disk, end - old_end);
        memmove(disk->bytes + end, disk->bytes + old_end, tail);
        if (record.size) memcpy(disk->bytes + start, record.bytes, record.size);
        buffer_truncate(disk, end + tail);
        for (size_t later = number + 1; later <= TABLE_TRACKS; later++)
            set_track_start(disk, later, track_start(disk, later) + end - old_end);
    }
    if (fits && track->count) {
        disk->bytes[AT_CYLINDERS] = MAX(disk_cylinders(disk), place.cylinder + 1);
        disk->bytes[AT_SIDES] = MAX(disk_sides(disk), place.side + 1);
    }
    buffer_free(&record);
    return fits;
}

bool disk_reshape_sector(buffer_t *disk, track_place_t place, unsigned index, unsigned size) {
    track_t track;
    disk_track(disk, place, &track);
    if (index >= track.count || size > DISK_LARGEST_SECTOR) return false;
    sector_t *sector = &track.sectors[index];
    if (sector->size == size && sector->copies == 1) return true;
    uint8_t data[DISK_LARGEST_SECTOR];
    memset(data, track.filler, size);
    memcpy(data, sector->data, MIN(size, sector->size));
    sector->data = data;
    sector->size = size;
    sector->copies = 1;
    return disk_set_track(disk, place, &track);
}

void disk_set_sector_flags(buffer_t *disk, track_place_t place, unsigned index, unsigned flags) {
    uint8_t *entry = sector_entry(disk, place, index);
    if (entry) entry[ENTRY_FLAGS] = flags;
}

void disk_write_bytes(buffer_t *disk, track_place_t place, unsigned index, size_t offset, const uint8_t *bytes,
                      size_t count) {
    sector_t sector;
    if (!disk_sector(disk, place, index, &sector) || offset >= sector.size) return;
    uint8_t *data = disk->bytes + (sector.data - disk->bytes);
    for (unsigned copy = 0; copy < sector.copies; copy++)
        memcpy(data + copy * sector.size + offset, bytes, MIN(count, sector.size - offset));
}

bool disk_is_being_written(const buffer_t *disk) { return disk->size && disk->bytes[AT_FLAGS] & FLAG_BEING_WRITTEN; }

void disk_set_being_written(buffer_t *disk, bool writing) {
    if (disk->size) disk->bytes[AT_FLAGS] = writing ? FLAG_BEING_WRITTEN : 0;
}
