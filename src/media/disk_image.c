#include "media/disk_image.h"

#include "media/disk_catalogue.h"
#include "media/disk_dsk.h"

#include <string.h>
#include <strings.h>

enum { ACORN_SECTOR = 256, ACORN_N = 1, SHORT_CYLINDERS = 40, LONG_CYLINDERS = 80, MOST_PLAIN_CYLINDERS = 84 };

/* An image that is nothing but its sectors, the sides of each cylinder in turn. */
typedef struct {
    uint8_t sides, sectors, flags, gap;
} geometry_t;

static const struct {
    const char *name, *extension;
    geometry_t geometry;
} FORMATS[] = {
    [DISK_FORMAT_NONE] = {"none", "", {0}},
    [DISK_FORMAT_SSD] = {"ssd", "ssd", {1, 10, 0, 21}},
    [DISK_FORMAT_DSD] = {"dsd", "dsd", {2, 10, 0, 21}},
    [DISK_FORMAT_ADF] = {"adf", "adf", {1, 16, SECTOR_MFM, 57}},
    [DISK_FORMAT_ADL] = {"adl", "adl", {2, 16, SECTOR_MFM, 57}},
    [DISK_FORMAT_DSK] = {"dsk", "dsk", {0}},
    [DISK_FORMAT_EXTENDED_DSK] = {"extendedDsk", "dsk", {0}},
    [DISK_FORMAT_VDSK] = {"vdsk", "vdsk", {0}},
};

const char *disk_format_name(disk_format_t format) { return FORMATS[format].name; }
const char *disk_format_extension(disk_format_t format) { return FORMATS[format].extension; }

static size_t cylinder_size(disk_format_t format) {
    return FORMATS[format].geometry.sides * FORMATS[format].geometry.sectors * ACORN_SECTOR;
}

static bool is_dsk(disk_format_t format) { return format == DISK_FORMAT_DSK || format == DISK_FORMAT_EXTENDED_DSK; }

static bool is_large_adfs(const uint8_t *file, size_t size) {
    size_t one_side = MOST_PLAIN_CYLINDERS * cylinder_size(DISK_FORMAT_ADF);
    return MAX(size, (size_t)adfs_sector_count(file, size) * ACORN_SECTOR) > one_side;
}

disk_format_t disk_detect(const uint8_t *file, size_t size) {
    disk_format_t format = disk_has_signature(file, size) ? DISK_FORMAT_VDSK : dsk_detect(file, size);
    if (format || size % ACORN_SECTOR) return format;
    if (adfs_sector_count(file, size)) return is_large_adfs(file, size) ? DISK_FORMAT_ADL : DISK_FORMAT_ADF;
    if (!dfs_sector_count(file, size) || size > MOST_PLAIN_CYLINDERS * cylinder_size(DISK_FORMAT_DSD))
        return DISK_FORMAT_NONE;
    size_t track = cylinder_size(DISK_FORMAT_SSD);
    bool has_second_side = size > track && dfs_sector_count(file + track, size - track);
    return has_second_side || size > MOST_PLAIN_CYLINDERS * track ? DISK_FORMAT_DSD : DISK_FORMAT_SSD;
}

disk_format_t disk_format_of_extension(const char *extension) {
    for (size_t format = DISK_FORMAT_SSD; format < COUNT_OF(FORMATS); format++)
        if (!strcasecmp(extension, FORMATS[format].extension)) return format;
    return DISK_FORMAT_NONE;
}

disk_format_t disk_format_of_file(const uint8_t *file, size_t size, const char *extension) {
    disk_format_t found = disk_detect(file, size), named = disk_format_of_extension(extension);
    if (is_dsk(found) || found == DISK_FORMAT_VDSK || !named || (is_dsk(named) && found)) return found;
    return named == DISK_FORMAT_ADF && is_large_adfs(file, size) ? DISK_FORMAT_ADL : named;
}

/* A short image leaves out unused sectors at the end, and its catalogue says how many there are. */
static unsigned plain_cylinders(const uint8_t *file, size_t size, disk_format_t format) {
    const geometry_t *geometry = &FORMATS[format].geometry;
    unsigned present = (size + cylinder_size(format) - 1) / cylinder_size(format);
    unsigned declared = geometry->flags ? adfs_sector_count(file, size) : dfs_sector_count(file, size);
    bool is_short = declared == SHORT_CYLINDERS * geometry->sectors && present <= SHORT_CYLINDERS;
    return is_short ? SHORT_CYLINDERS : MAX(present, LONG_CYLINDERS);
}

static bool decode_plain(const uint8_t *file, size_t size, disk_format_t format, buffer_t *disk, failure_t *failure) {
    const geometry_t *geometry = &FORMATS[format].geometry;
    if (size > MOST_PLAIN_CYLINDERS * cylinder_size(format))
        return FAIL(failure, "invalid_disk",
                    "With %zu bytes this is too large for a .%s image, which has up to %zu. Give it the extension of "
                    "its real format.",
                    size, FORMATS[format].extension, LONG_CYLINDERS * cylinder_size(format));
    if (size && size < 2 * ACORN_SECTOR)
        return FAIL(failure, "invalid_disk",
                    "This .%s image is damaged: it ends after %zu bytes, inside its catalogue. Get another copy of it.",
                    FORMATS[format].extension, size);
    unsigned cylinders = plain_cylinders(file, size, format);
    disk_create(disk, cylinders, geometry->sides);
    uint8_t last[ACORN_SECTOR] = {0};
    if (size % ACORN_SECTOR) memcpy(last, file + size - size % ACORN_SECTOR, size % ACORN_SECTOR);
    size_t at = 0;
    for (unsigned number = 0; number < cylinders * geometry->sides; number++) {
        track_place_t place = {number / geometry->sides, number % geometry->sides};
        track_t track = {.count = geometry->sectors, .gap = geometry->gap};
        for (unsigned r = 0; r < track.count; r++, at += ACORN_SECTOR) {
            const uint8_t *data = at + ACORN_SECTOR <= size ? file + at : at < size ? last : NULL;
            track.sectors[r] = (sector_t){{place.cylinder, 0, r, ACORN_N}, geometry->flags, 1, 0, ACORN_SECTOR, data};
        }
        track_spread(&track);
        disk_set_track(disk, place, &track);
    }
    return true;
}

static bool decode_vdsk(const uint8_t *file, size_t size, buffer_t *disk, failure_t *failure) {
    buffer_truncate(disk, 0);
    buffer_add(disk, file, size);
    if (!size || !disk_is_valid(disk))
        return FAIL(failure, "invalid_disk",
                    "This .vdsk image is damaged, or from a later vblank. Get another copy of it.");
    disk_set_being_written(disk, false);
    return true;
}

static bool decode(const uint8_t *file, size_t size, const char *extension, buffer_t *disk, failure_t *failure) {
    disk_format_t format = disk_format_of_file(file, size, extension);
    if (!format)
        return FAIL(failure, "invalid_disk",
                    "This is no disk image that vblank knows. Give a .ssd, .dsd, .adf, .adl or .dsk file.");
    if (format == DISK_FORMAT_VDSK) return decode_vdsk(file, size, disk, failure);
    if (!is_dsk(format)) return decode_plain(file, size, format, disk, failure);
    if (dsk_detect(file, size)) return dsk_decode(file, size, disk, failure);
    if (size)
        return FAIL(failure, "invalid_disk",
                    "This .dsk image starts with neither \"MV - CPC\" nor \"EXTENDED\": it is damaged, or for another "
                    "kind of machine. Get another copy of it.");
    disk_create(disk, SHORT_CYLINDERS, 1);
    return true;
}

bool disk_decode(const uint8_t *file, size_t size, const char *extension, buffer_t *disk, failure_t *failure) {
    if (decode(file, size, extension, disk, failure)) return true;
    buffer_free(disk);
    return false;
}

/* Returns what the format has no room for, or NULL. The order of the sectors and their H are not kept: neither of
 * Acorn's filing systems looks at them. */
static const char *add_plain_track(const buffer_t *disk, track_place_t place, const geometry_t *geometry,
                                   buffer_t *file) {
    unsigned count = disk_sector_count(disk, place);
    if (place.side >= geometry->sides) return count ? "is on a second side" : NULL;
    size_t size = geometry->sectors * ACORN_SECTOR;
    uint8_t *data = memset(buffer_extend(file, size), 0, size);
    if (!count) return NULL;
    if (place.cylinder >= MOST_PLAIN_CYLINDERS) return "lies beyond its last track";
    if (count != geometry->sectors) return "has another number of sectors";
    for (unsigned r = 0; r < count; r++) {
        sector_t sector;
        if (!disk_sector(disk, place, disk_find_sector(disk, place, r), &sector) || sector.id.c != place.cylinder)
            return "has other sector ids";
        if (sector.id.n != ACORN_N || sector.size != ACORN_SECTOR) return "has another size of sector";
        if (sector.flags != geometry->flags || sector.copies > 1)
            return "has another density, or a deleted, weak or faulty sector";
        memcpy(data + r * ACORN_SECTOR, sector.data, ACORN_SECTOR);
    }
    return NULL;
}

static bool encode_plain(const buffer_t *disk, disk_format_t format, buffer_t *file, failure_t *failure) {
    for (unsigned number = 0; number < disk_cylinders(disk) * 2; number++) {
        track_place_t place = {number / 2, number % 2};
        const char *excess = add_plain_track(disk, place, &FORMATS[format].geometry, file);
        if (excess)
            return FAIL(failure, "format_too_simple", "A .%s image cannot hold track %u of side %u, which %s.",
                        FORMATS[format].extension, place.cylinder, place.side, excess);
    }
    return true;
}

bool disk_encode(const buffer_t *disk, disk_format_t format, buffer_t *file, failure_t *failure) {
    buffer_truncate(file, 0);
    if (!format) return FAIL(failure, "format_too_simple", "Only a disk image can hold a disk.");
    if (is_dsk(format)) return dsk_encode(disk, format == DISK_FORMAT_EXTENDED_DSK, file, failure);
    if (format != DISK_FORMAT_VDSK) return encode_plain(disk, format, file, failure);
    buffer_add(file, disk->bytes, disk->size);
    return true;
}
