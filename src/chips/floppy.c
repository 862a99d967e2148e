#include "chips/floppy.h"

#include "media/disk_stream.h"

#include <stdarg.h>
#include <stdio.h>

enum { NO_SECTOR = 0xFF, INDEX_PULSE_SLOTS = 125, LONGEST_WAIT_SECONDS = 300 };

const state_field_t floppy_fields[] = {
    STATE_FIELD(floppy_t, due),
    STATE_FIELD(floppy_t, slot),
    STATE_FIELD(floppy_t, search_end),
    STATE_INDEX(floppy_t, cylinders, DISK_MOST_CYLINDERS - 1),
    STATE_INDEX(floppy_t, unit, FLOPPY_DRIVES - 1),
    STATE_INDEX(floppy_t, side, 1),
    STATE_FIELD(floppy_t, selected),
    STATE_FIELD(floppy_t, motor),
    STATE_FIELD(floppy_t, swapped),
    STATE_FIELD(floppy_t, sector),
    STATE_FIELD(floppy_t, offset),
    STATE_FIELD(floppy_t, weak_reads),
    STATE_END,
};

uint64_t floppy_slot_at(const floppy_t *floppy, uint64_t now) {
    uint64_t rate = floppy->wiring.machine->cycles_per_second;
    return now / rate * DISK_SLOTS_PER_SECOND + now % rate * DISK_SLOTS_PER_SECOND / rate;
}

static uint64_t cycle_of(const floppy_t *floppy, uint64_t slot) {
    uint64_t rate = floppy->wiring.machine->cycles_per_second, part = slot % DISK_SLOTS_PER_SECOND * rate;
    return slot / DISK_SLOTS_PER_SECOND * rate + (part + DISK_SLOTS_PER_SECOND - 1) / DISK_SLOTS_PER_SECOND;
}

bool floppy_restored(const floppy_t *floppy, uint64_t now) {
    for (int unit = 0; unit < FLOPPY_DRIVES; unit++)
        if (floppy->wiring.media[unit] && !disk_is_valid(&floppy->wiring.media[unit]->contents)) return false;
    if (floppy->due == FLOPPY_NEVER) return true;
    uint64_t earliest_lead = floppy->slot + DISK_SLOTS_PER_SECOND - floppy_slot_at(floppy, now);
    return earliest_lead < (uint64_t)LONGEST_WAIT_SECONDS * DISK_SLOTS_PER_SECOND &&
           floppy->due == cycle_of(floppy, floppy->slot);
}

void floppy_restart(floppy_t *floppy, uint64_t now) {
    floppy->slot = floppy_slot_at(floppy, now);
    floppy->due = FLOPPY_NEVER;
}

void floppy_wait(floppy_t *floppy, uint64_t slots) {
    floppy->slot += MAX(slots, 1);
    floppy->due = cycle_of(floppy, floppy->slot);
}

/* Every disk is taken to have turned since power-on, so its angle follows from the time alone. */
static unsigned slots_to_index(const floppy_t *floppy, unsigned pulses) {
    return pulses * DISK_TRACK_SLOTS - floppy->slot % DISK_TRACK_SLOTS;
}

void floppy_wait_for_index(floppy_t *floppy, unsigned pulses) { floppy_wait(floppy, slots_to_index(floppy, pulses)); }

void floppy_rest(floppy_t *floppy) {
    floppy->due = FLOPPY_NEVER;
    for (int unit = 0; unit < FLOPPY_DRIVES; unit++) {
        medium_t *medium = floppy->wiring.media[unit];
        if (!medium || !disk_is_being_written(&medium->contents)) continue;
        disk_set_being_written(&medium->contents, false);
        medium->writes++;
    }
}

static bool has_drive(const floppy_t *floppy) { return floppy->selected && floppy->wiring.media[floppy->unit]; }

medium_t *floppy_medium(const floppy_t *floppy) {
    return has_drive(floppy) && floppy->wiring.media[floppy->unit]->contents.size ? floppy->wiring.media[floppy->unit]
                                                                                  : NULL;
}

static const buffer_t *disk_of(const floppy_t *floppy) {
    static const buffer_t none = {0};
    const medium_t *medium = floppy_medium(floppy);
    return medium ? &medium->contents : &none;
}

static track_place_t place_of(const floppy_t *floppy) {
    return (track_place_t){floppy->cylinders[floppy->unit], floppy->side};
}

bool floppy_is_protected(const floppy_t *floppy) {
    const medium_t *medium = floppy_medium(floppy);
    return medium && !medium->writeable;
}

bool floppy_at_track_0(const floppy_t *floppy) { return has_drive(floppy) && !floppy->cylinders[floppy->unit]; }

bool floppy_at_index(const floppy_t *floppy, uint64_t now) {
    return floppy->motor && floppy_medium(floppy) && floppy_slot_at(floppy, now) % DISK_TRACK_SLOTS < INDEX_PULSE_SLOTS;
}

void floppy_step(floppy_t *floppy, int cylinders) {
    if (!has_drive(floppy)) return;
    floppy->cylinders[floppy->unit] = CLAMP(floppy->cylinders[floppy->unit] + cylinders, 0, DISK_MOST_CYLINDERS - 1);
}

void floppy_begin_search(floppy_t *floppy, unsigned index_pulses) {
    floppy->search_end = floppy->slot + slots_to_index(floppy, index_pulses);
}

void floppy_wait_for_id(floppy_t *floppy, bool mfm) {
    uint64_t nearest = floppy->search_end > floppy->slot ? floppy->search_end - floppy->slot : 0;
    unsigned angle = floppy->slot % DISK_TRACK_SLOTS;
    floppy->sector = NO_SECTOR;
    sector_t sector;
    for (unsigned index = 0; disk_sector(disk_of(floppy), place_of(floppy), index, &sector); index++) {
        unsigned distance =
            (sector.position + DISK_TRACK_SLOTS - angle) % DISK_TRACK_SLOTS + sector_id_slots(sector.flags);
        if ((bool)(sector.flags & SECTOR_MFM) != mfm || distance >= nearest) continue;
        nearest = distance;
        floppy->sector = index;
    }
    floppy_wait(floppy, nearest);
}

bool floppy_sector(const floppy_t *floppy, sector_t *sector) {
    return disk_sector(disk_of(floppy), place_of(floppy), floppy->sector, sector);
}

void floppy_begin_read(floppy_t *floppy) {
    sector_t sector;
    floppy->offset = 0;
    if (floppy_sector(floppy, &sector) && (sector.copies > 1 || sector.flags & SECTOR_WEAK)) floppy->weak_reads++;
}

uint8_t floppy_read_byte(floppy_t *floppy) {
    unsigned offset = floppy->offset++;
    sector_t sector;
    if (!floppy_sector(floppy, &sector)) return 0;
    if (offset < sector.size) return sector_read_byte(&sector, floppy->weak_reads, offset);
    unsigned slot = sector.position + sector_data_slots(sector.flags) + offset * sector_byte_slots(sector.flags);
    return floppy_stream_byte(floppy, sector.flags & SECTOR_MFM, slot);
}

bool floppy_crc_is_good(const floppy_t *floppy, unsigned size) {
    sector_t sector;
    if (!floppy_sector(floppy, &sector) || sector.flags & SECTOR_DATA_CRC_ERROR) return false;
    return size == sector.size || size == sector_size_of(sector.id.n);
}

/* The drive itself keeps the write current off a protected disk. */
static buffer_t *disk_to_write(floppy_t *floppy) {
    medium_t *medium = floppy_medium(floppy);
    if (!medium || !medium->writeable) return NULL;
    medium->writes++;
    disk_set_being_written(&medium->contents, true);
    return &medium->contents;
}

void floppy_begin_write(floppy_t *floppy, unsigned size, bool deleted) {
    floppy->offset = 0;
    sector_t sector;
    buffer_t *disk = floppy_sector(floppy, &sector) ? disk_to_write(floppy) : NULL;
    if (!disk) return;
    disk_reshape_sector(disk, place_of(floppy), floppy->sector, size);
    unsigned flags = (sector.flags & SECTOR_MFM) | SECTOR_DATA_CRC_ERROR | (deleted ? SECTOR_DELETED : 0);
    disk_set_sector_flags(disk, place_of(floppy), floppy->sector, flags);
}

/* A disk that was put in during the write is left alone. */
static bool is_writing(const floppy_t *floppy) { return disk_is_being_written(disk_of(floppy)); }

void floppy_write_byte(floppy_t *floppy, uint8_t byte) {
    buffer_t *disk = is_writing(floppy) ? disk_to_write(floppy) : NULL;
    if (disk) disk_write_bytes(disk, place_of(floppy), floppy->sector, floppy->offset, &byte, 1);
    floppy->offset++;
}

void floppy_end_write(floppy_t *floppy) {
    sector_t sector;
    buffer_t *disk = is_writing(floppy) && floppy_sector(floppy, &sector) ? disk_to_write(floppy) : NULL;
    if (disk) disk_set_sector_flags(disk, place_of(floppy), floppy->sector, sector.flags & ~SECTOR_DATA_CRC_ERROR);
}

uint8_t floppy_stream_byte(const floppy_t *floppy, bool mfm, unsigned slot) {
    return disk_stream_byte(disk_of(floppy), place_of(floppy), mfm, slot);
}

void floppy_write_track(floppy_t *floppy, const track_t *track) {
    buffer_t *disk = disk_to_write(floppy);
    if (disk) disk_set_track(disk, place_of(floppy), track);
}

void floppy_format(floppy_t *floppy, const floppy_format_t *format) {
    track_t track = {.gap = format->gap, .filler = format->filler};
    unsigned size = MIN(format->size, DISK_TRACK_SLOTS), flags = format->flags;
    if (size < format->size) flags |= SECTOR_DATA_CRC_ERROR;
    /* Sectors that go round more than once are written over the first ones. */
    unsigned fitting = MAX(DISK_TRACK_SLOTS / (sector_data_slots(flags) + size * sector_byte_slots(flags)), 1);
    for (unsigned i = format->count - MIN(format->count, fitting); i < format->count; i++) {
        const uint8_t *id = format->ids + 4 * i;
        track.sectors[track.count++] = (sector_t){{id[0], id[1], id[2], id[3]}, flags, 1, 0, size, NULL};
    }
    track_spread(&track);
    floppy_write_track(floppy, &track);
}

void floppy_event(const floppy_t *floppy, uint8_t command, uint32_t result, const char *format, ...) {
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    probe_event(floppy->wiring.machine, floppy->wiring.event_kind, EVENT_NOW, command, result, "%s", text);
}

void floppy_name_bits(buffer_t *text, uint8_t bits, const char *const names[8]) {
    for (int bit = 7; bit >= 0; bit--)
        if (bits >> bit & 1 && names[bit]) buffer_printf(text, " %s", names[bit]);
}

void floppy_describe(const floppy_t *floppy, report_t *report) {
    report_bool(report, "motor", floppy->motor);
    report_int(report, "selectedDrive", floppy->selected ? floppy->unit : -1);
    report_int(report, "side", floppy->side);
    report_list(report, "drives");
    for (int unit = 0; unit < FLOPPY_DRIVES; unit++) {
        const medium_t *medium = floppy->wiring.media[unit];
        if (!medium) continue;
        report_group(report, NULL);
        report_int(report, "unit", unit);
        report_int(report, "headTrack", floppy->cylinders[unit]);
        report_bool(report, "hasDisk", medium->contents.size);
        report_bool(report, "writeable", medium->contents.size && medium->writeable);
        report_end(report);
    }
    report_end(report);
}
