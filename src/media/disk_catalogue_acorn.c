/* Acorn's DFS, and ADFS with the old free space map. */
#include "media/disk_catalogue.h"

#include <stdio.h>
#include <string.h>

enum {
    SECTOR = 256,
    DFS_TRACK_SECTORS = 10,
    DFS_ENTRY_SIZE = 8,
    ADFS_TRACK_SECTORS = 16,
    ADFS_SIDE_TRACKS = 80,
    ADFS_ROOT = 2,
    ADFS_FOLDER_SIZE = 5 * SECTOR,
    ADFS_FIRST_ENTRY = 5,
    ADFS_ENTRY_SIZE = 26,
    ADFS_FOLDER_ENTRIES = 47,
    ADFS_TITLE = 0x4D9,
    ADFS_SIZE = 0xFC,
    ADFS_BOOT_OPTION = 0x1FD,
    ADFS_FREE_END = 0x1FE,
};

static uint32_t number_at(const uint8_t *bytes, size_t size) {
    return reader_le(&(reader_t){bytes, size, 0, false}, size);
}

/* DFS counts along one side. ADFS goes on to the second after the first's last track. */
static bool read_run(const buffer_t *disk, bool adfs, unsigned side, uint32_t first, size_t size, buffer_t *bytes) {
    unsigned per_track = adfs ? ADFS_TRACK_SECTORS : DFS_TRACK_SECTORS;
    for (size_t done = 0; done < size; done += SECTOR, first++) {
        unsigned track = first / per_track;
        track_place_t place =
            adfs ? (track_place_t){track % ADFS_SIDE_TRACKS, track / ADFS_SIDE_TRACKS} : (track_place_t){track, side};
        if (!catalogue_add_sector(disk, place, first % per_track, MIN(size - done, SECTOR), bytes)) return false;
    }
    return true;
}

static bool read_file(const buffer_t *disk, const catalogue_t *catalogue, const disk_file_t *file, buffer_t *bytes) {
    return read_run(disk, !strcmp(catalogue->filing_system, "adfs"), catalogue->side, file->start, file->length, bytes);
}

static bool is_sound_entry(const uint8_t *name) {
    for (int i = 0; i < DFS_ENTRY_SIZE; i++)
        if ((name[i] & 0x7F) < ' ' || name[i] == 0xFF) return false;
    return (name[SECTOR + 7] | (name[SECTOR + 6] & 3) << 8) >= 2;
}

unsigned dfs_sector_count(const uint8_t *start, size_t size) {
    enum { SHORT_DISC = 400, LONG_DISC = 800 };
    if (size < 2 * SECTOR) return 0;
    const uint8_t *details = start + SECTOR;
    unsigned count = (details[6] & 3) << 8 | details[7], sound = 0;
    if (details[5] % DFS_ENTRY_SIZE || details[6] & 0xC8) return 0;
    if (count == SHORT_DISC || count == LONG_DISC) return count;
    /* Some tools leave the size at 0, and some discs hide files behind control codes. */
    for (unsigned at = DFS_ENTRY_SIZE; at <= details[5]; at += DFS_ENTRY_SIZE) sound += is_sound_entry(start + at);
    if (sound * 2 * DFS_ENTRY_SIZE <= details[5]) return 0;
    return count ? count : LONG_DISC;
}

/* Of 18 bits; with both top bits set it is in the I/O processor. */
static uint32_t dfs_address(const uint8_t *low, unsigned high) {
    return number_at(low, 2) | ((high & 3) == 3 ? 0xFFFF0000 : (high & 3) << 16);
}

static void read_dfs(const uint8_t *names, unsigned sectors, catalogue_t *catalogue) {
    const uint8_t *details = names + SECTOR;
    uint8_t title[12];
    memcpy(title, names, 8);
    memcpy(title + 8, details, 4);
    catalogue->filing_system = "dfs";
    catalogue_add_name(catalogue->title, sizeof catalogue->title, title, sizeof title);
    catalogue->boot_option = details[6] >> 4 & 3;
    unsigned used = 2;
    for (unsigned at = DFS_ENTRY_SIZE; at <= details[5]; at += DFS_ENTRY_SIZE) {
        const uint8_t *entry = details + at;
        disk_file_t file = {
            .name = {(char)MAX(names[at + 7] & 0x7F, ' '), '.'},
            .length = number_at(entry + 4, 2) | (entry[6] >> 4 & 3) << 16,
            .has_addresses = true,
            .locked = names[at + 7] & 0x80,
            .load = dfs_address(entry, entry[6] >> 2),
            .exec = dfs_address(entry + 2, entry[6] >> 6),
            .start = entry[7] | (entry[6] & 3) << 8,
        };
        catalogue_add_name(file.name, sizeof file.name, names + at, 7);
        LIST_ADD(&catalogue->files, file);
        used += (file.length + SECTOR - 1) / SECTOR;
    }
    catalogue->size = sectors * SECTOR;
    catalogue->free = (sectors - MIN(used, sectors)) * SECTOR;
}

static bool is_adfs_folder(const uint8_t *folder) { return !memcmp(folder + 1, "Hugo", 4); }

unsigned adfs_sector_count(const uint8_t *start, size_t size) {
    if (size < (ADFS_ROOT + 1) * SECTOR || !is_adfs_folder(start + ADFS_ROOT * SECTOR)) return 0;
    return number_at(start + ADFS_SIZE, 3);
}

static void add_adfs_folder(const buffer_t *disk, disk_file_t parent, catalogue_t *catalogue) {
    buffer_t folder = {0};
    bool found = read_run(disk, true, 0, parent.start, ADFS_FOLDER_SIZE, &folder) && is_adfs_folder(folder.bytes);
    if (found && !catalogue->files.count)
        catalogue_add_name(catalogue->title, sizeof catalogue->title, folder.bytes + ADFS_TITLE, 19);
    for (unsigned i = 0; found && i < ADFS_FOLDER_ENTRIES && catalogue->files.count < CATALOGUE_MOST_FILES; i++) {
        const uint8_t *entry = folder.bytes + ADFS_FIRST_ENTRY + i * ADFS_ENTRY_SIZE;
        if (!entry[0]) break;
        /* The attributes R, W, L and D are the top bits of the name's first letters. */
        disk_file_t file = {
            .length = number_at(entry + 18, 4),
            .has_addresses = !(entry[3] & 0x80),
            .locked = entry[2] & 0x80,
            .is_folder = entry[3] & 0x80,
            .load = number_at(entry + 10, 4),
            .exec = number_at(entry + 14, 4),
            .start = number_at(entry + 22, 3),
        };
        snprintf(file.name, sizeof file.name, "%.*s.", CATALOGUE_NAME_SIZE - 12, parent.name);
        catalogue_add_name(file.name, sizeof file.name, entry, 10);
        LIST_ADD(&catalogue->files, file);
    }
    buffer_free(&folder);
}

static void read_adfs(const buffer_t *disk, const uint8_t *map, unsigned sectors, catalogue_t *catalogue) {
    catalogue->filing_system = "adfs";
    catalogue->boot_option = map[ADFS_BOOT_OPTION] & 3;
    catalogue->size = sectors * SECTOR;
    for (unsigned at = 0; at + 3 <= map[ADFS_FREE_END]; at += 3)
        catalogue->free += number_at(map + SECTOR + at, 3) * SECTOR;
    add_adfs_folder(disk, (disk_file_t){.name = "$", .start = ADFS_ROOT}, catalogue);
    for (size_t i = 0; i < catalogue->files.count; i++)
        if (catalogue->files.items[i].is_folder) add_adfs_folder(disk, catalogue->files.items[i], catalogue);
}

bool acorn_catalogue_read(const buffer_t *disk, unsigned side, catalogue_t *catalogue) {
    sector_t first;
    if (!disk_sector(disk, (track_place_t){0, side}, 0, &first)) return false;
    bool mfm = first.flags & SECTOR_MFM;
    buffer_t start = {0};
    unsigned sectors = 0;
    if (!(mfm && side) && read_run(disk, mfm, side, 0, (mfm ? ADFS_ROOT + 1 : 2) * SECTOR, &start))
        sectors = (mfm ? adfs_sector_count : dfs_sector_count)(start.bytes, start.size);
    if (sectors) {
        if (mfm)
            read_adfs(disk, start.bytes, sectors, catalogue);
        else
            read_dfs(start.bytes, sectors, catalogue);
        catalogue->read = read_file;
    }
    buffer_free(&start);
    return sectors;
}
