#include "base/random.h"
#include "media/dfs_builder.h"
#include "media/disk_image.h"
#include "media/disk_stream.h"
#include "support/rig.h"

#include <string.h>

static failure_t failure;
static const track_place_t FIRST = {0, 0};

static buffer_t noise(size_t size, uint64_t seed) {
    buffer_t bytes = {0};
    for (size_t i = 0; i < size; i++) buffer_add_le(&bytes, random_next(&seed), 1);
    return bytes;
}

static buffer_t decoded(const buffer_t *file, const char *extension) {
    buffer_t disk = {0};
    if (!disk_decode(file->bytes, file->size, extension, &disk, &failure)) fail_msg("%s", failure.message);
    assert_true(disk_is_valid(&disk));
    return disk;
}

static buffer_t encoded(const buffer_t *disk, disk_format_t format) {
    buffer_t file = {0};
    if (!disk_encode(disk, format, &file, &failure)) fail_msg("%s", failure.message);
    return file;
}

static sector_t sector_at(const buffer_t *disk, unsigned cylinder, unsigned side, unsigned r) {
    sector_t sector = {0};
    track_place_t place = {cylinder, side};
    assert_true(disk_sector(disk, place, disk_find_sector(disk, place, r), &sector));
    return sector;
}

/* 40 tracks of nine 512-byte sectors, all E5. */
static buffer_t cpm_disk(unsigned first_r) {
    buffer_t disk = {0};
    disk_create(&disk, 40, 1);
    for (unsigned cylinder = 0; cylinder < 40; cylinder++) {
        track_t track = {.count = 9, .gap = 0x52, .filler = 0xE5};
        for (unsigned i = 0; i < 9; i++)
            track.sectors[i] = (sector_t){{cylinder, 0, first_r + i, 2}, SECTOR_MFM, 1, 0, 512, NULL};
        track_spread(&track);
        assert_true(disk_set_track(&disk, (track_place_t){cylinder, 0}, &track));
    }
    return disk;
}

static void plain_images_keep_every_byte_in_its_place(void **state) {
    (void)state;
    static const struct {
        const char *extension;
        unsigned sides, sectors;
    } FORMATS[] = {{"ssd", 1, 10}, {"DSD", 2, 10}, {"adf", 1, 16}, {"adl", 2, 16}};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        unsigned sides = FORMATS[i].sides, sectors = FORMATS[i].sectors;
        buffer_t file = noise(80 * sides * sectors * 256, i);
        memset(file.bytes + 0xFC, 0, 3);
        buffer_t disk = decoded(&file, FORMATS[i].extension);
        assert_int_equal(disk_cylinders(&disk), 80);
        sector_t sector = sector_at(&disk, 7, sides - 1, 3);
        assert_memory_equal(sector.data, file.bytes + ((8 * sides - 1) * sectors + 3) * 256, 256);
        assert_int_equal(sector.flags, sectors == 16 ? SECTOR_MFM : 0);
        buffer_t again = encoded(&disk, disk_format_of_extension(FORMATS[i].extension));
        assert_int_equal(again.size, file.size);
        assert_memory_equal(again.bytes, file.bytes, file.size);
        buffer_free(&file), buffer_free(&disk), buffer_free(&again);
    }
}

static void a_short_image_is_as_long_as_its_catalogue_says(void **state) {
    (void)state;
    buffer_t file = {0};
    dfs_start_image(&file, "SHORT");
    assert_int_equal(disk_detect(file.bytes, file.size), DISK_FORMAT_SSD);
    buffer_add_text(&file, "tail");
    buffer_t disk = decoded(&file, "ssd");
    assert_int_equal(disk_cylinders(&disk), 80);
    assert_string_equal((const char *)sector_at(&disk, 0, 0, 2).data, "tail");
    buffer_free(&disk);
    file.bytes[0x106] = 400 >> 8, file.bytes[0x107] = 400 & 0xFF;
    disk = decoded(&file, "ssd");
    assert_int_equal(disk_cylinders(&disk), 40);
    file.bytes[0x106] = file.bytes[0x107] = 0;
    buffer_truncate(&file, 512);
    assert_int_equal(disk_detect(file.bytes, file.size), DISK_FORMAT_NONE);
    assert_null(dfs_add_file(&file, &(disk_file_t){.name = "$.A"}, (const uint8_t *)"a", 1));
    assert_int_equal(disk_detect(file.bytes, file.size), DISK_FORMAT_SSD);
    buffer_free(&file), buffer_free(&disk);
}

static void an_extended_dsk_keeps_marks_faults_and_copies(void **state) {
    (void)state;
    buffer_t disk = cpm_disk(1), data = noise(6144, 1), plain = encoded(&disk, DISK_FORMAT_DSK);
    assert_int_equal(disk_detect(plain.bytes, plain.size), DISK_FORMAT_DSK);
    assert_int_equal(plain.size, 256 + 40 * (256 + 9 * 512));
    track_t track = {4,
                     0x20,
                     0xAA,
                     {{{9, 1, 5, 2}, SECTOR_MFM | SECTOR_DELETED, 1, 0, 512, data.bytes},
                      {{9, 1, 6, 2}, SECTOR_MFM | SECTOR_DATA_CRC_ERROR, 3, 0, 512, data.bytes},
                      {{9, 1, 7, 6}, SECTOR_MFM | SECTOR_ID_CRC_ERROR, 1, 0, 6144, data.bytes},
                      {{9, 1, 7, 0}, SECTOR_MFM | SECTOR_NO_DATA, 1, 0, 0, data.bytes}}};
    track_spread(&track);
    assert_true(disk_set_track(&disk, (track_place_t){41, 0}, &track));
    buffer_t file = encoded(&disk, DISK_FORMAT_DSK), again = decoded(&file, "");
    assert_int_equal(disk_detect(file.bytes, file.size), DISK_FORMAT_EXTENDED_DSK);
    assert_int_equal(again.size, disk.size);
    assert_memory_equal(again.bytes, disk.bytes, disk.size);
    sector_t weak = sector_at(&again, 41, 0, 6);
    assert_int_equal(sector_read_byte(&weak, 4, 10), data.bytes[512 + 10]);
    assert_false(disk_encode(&disk, DISK_FORMAT_SSD, &file, &failure));
    assert_string_equal(failure.code, "format_too_simple");
    buffer_free(&disk), buffer_free(&data), buffer_free(&plain), buffer_free(&file), buffer_free(&again);
}

static void damaged_images_are_refused_with_the_cause(void **state) {
    (void)state;
    buffer_t disk = cpm_disk(1), file = encoded(&disk, DISK_FORMAT_EXTENDED_DSK);
    assert_false(disk_decode(file.bytes, 20000, "dsk", &disk, &failure));
    assert_non_null(strstr(failure.message, "track 4 of side 0 is cut off"));
    assert_int_equal(disk.size, 0);
    file.bytes[256] = 'X';
    assert_false(disk_decode(file.bytes, file.size, "dsk", &disk, &failure));
    assert_non_null(strstr(failure.message, "Track-Info"));
    assert_false(disk_decode(file.bytes + 9, 300, "ssd", &disk, &failure));
    assert_false(disk_decode(file.bytes + 9, 30000, "dsk", &disk, &failure));
    assert_false(disk_decode(file.bytes + 9, 30000, "txt", &disk, &failure));
    assert_string_equal(failure.code, "invalid_disk");
    buffer_free(&file);
}

static void read_everything(const buffer_t *disk) {
    catalogue_t catalogue;
    buffer_t bytes = {0};
    if (catalogue_read(disk, 0, &catalogue)) {
        for (size_t i = 0; i < MIN(catalogue.files.count, 3); i++)
            catalogue.read(disk, &catalogue, &catalogue.files.items[i], &bytes);
        catalogue_free(&catalogue);
    }
    for (disk_format_t format = DISK_FORMAT_SSD; format <= DISK_FORMAT_VDSK; format++)
        disk_encode(disk, format, &bytes, &failure);
    buffer_free(&bytes);
}

static void whatever_decodes_is_valid_and_safe_to_read(void **state) {
    (void)state;
    buffer_t original = cpm_disk(0xC1), disk = {0};
    for (unsigned cylinder = 2; cylinder < 40; cylinder++)
        disk_set_track(&original, (track_place_t){cylinder, 0}, &(track_t){0});
    uint64_t seed = 5;
    int accepted = 0;
    for (int round = 0; round < 600; round++) {
        buffer_t file = encoded(&original, round % 2 ? DISK_FORMAT_VDSK : DISK_FORMAT_EXTENDED_DSK);
        for (int i = 0; i < 3; i++)
            file.bytes[random_below(&seed, 1500)] = random_below(&seed, round % 4 < 2 ? 256 : 4);
        if (disk_decode(file.bytes, file.size, "dsk", &disk, &failure)) {
            assert_true(disk_is_valid(&disk));
            read_everything(&disk);
            accepted++;
        }
        buffer_free(&file);
    }
    assert_in_range(accepted, 100, 599);
    buffer_free(&original), buffer_free(&disk);
}

/* This is a released format. */
static void the_layout_is_version_1(void **state) {
    (void)state;
    buffer_t disk = {0};
    disk_create(&disk, 1, 1);
    disk_set_track(&disk, FIRST, &(track_t){1, 21, 0xE5, {{{1, 2, 3, 4}, SECTOR_DELETED, 1, 0x123, 2, NULL}}});
    assert_int_equal(disk.size, 844 + 19);
    assert_memory_equal(disk.bytes, "VDSK\1\1\1\0\x4C\3\0\0\x5F\3\0\0", 16);
    assert_memory_equal(disk.bytes + 844, "\1\x15\xE5\1\2\3\4\2\1\x23\1\2\0\x11\0\0\0\xE5\xE5", 19);
    buffer_free(&disk);
}

static void the_stream_has_marks_and_crcs(void **state) {
    (void)state;
    buffer_t disk = cpm_disk(1);
    /* The id 0, 0, 1, 2 has the CRC CA6F, and 512 times E5 have C40B, on any IBM PC's disk. */
    static const uint8_t ID[] = {0, 0xA1, 0xA1, 0xA1, 0xFE, 0, 0, 1, 2, 0xCA, 0x6F, 0x4E},
                         END[] = {0xE5, 0xC4, 0x0B, 0x4E};
    unsigned mark = sector_at(&disk, 0, 0, 1).position;
    for (unsigned i = 0; i < sizeof ID; i++)
        assert_int_equal(disk_stream_byte(&disk, FIRST, true, mark - 4 + i), ID[i]);
    for (unsigned i = 0; i < sizeof END; i++)
        assert_int_equal(disk_stream_byte(&disk, FIRST, true, mark + 45 + 511 + i), END[i]);
    buffer_free(&disk);
}

static void assert_file(const buffer_t *disk, const catalogue_t *catalogue, const char *name, const void *bytes,
                        size_t size) {
    const disk_file_t *file = catalogue_find(catalogue, name);
    buffer_t read = {0};
    assert_true(file && catalogue->read(disk, catalogue, file, &read));
    assert_int_equal(read.size, size);
    assert_memory_equal(read.bytes, bytes, size);
    buffer_free(&read);
}

static void files_built_into_a_dfs_disc_are_in_its_catalogue(void **state) {
    (void)state;
    buffer_t image = {0}, data = noise(70000, 2);
    disk_file_t game = {0}, boot = {0};
    assert_true(dfs_parse_inf("G.Game\tFF1900 &31234 011170 L CRC=1234\n", &game, &failure));
    assert_true(dfs_parse_inf("\"!BOOT\" 0", &boot, &failure));
    dfs_start_image(&image, "A LONG TITLE HERE");
    assert_null(dfs_add_file(&image, &boot, (const uint8_t *)"*GAME\r", 6));
    assert_null(dfs_add_file(&image, &game, data.bytes, data.size));
    assert_non_null(dfs_add_file(&image, &game, data.bytes, 1));
    buffer_t disk = decoded(&image, "");
    catalogue_t catalogue;
    assert_true(catalogue_read(&disk, 0, &catalogue));
    assert_string_equal(catalogue.title, "A LONG TITLE");
    assert_int_equal(catalogue.boot_option, 3);
    assert_int_equal(catalogue.free, (800 - 3 - 274) * 256);
    const disk_file_t *first = catalogue.files.items;
    assert_true(first->locked && first->load == 0xFFFF1900 && first->exec == 0xFFFF1234 && first->start == 3);
    assert_file(&disk, &catalogue, "g.game", data.bytes, data.size);
    assert_file(&disk, &catalogue, "!boot", "*GAME\r", 6);
    static const char *const WRONG[] = {"", "TOOLONGNAME 0 0", "GAME", "GAME 19G0 0", "GAME 1900 8O23", "A.B.C 0 0"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) assert_false(dfs_parse_inf(WRONG[i], &game, &failure));
    catalogue_free(&catalogue);
    buffer_free(&image), buffer_free(&data), buffer_free(&disk);
}

static void put(buffer_t *file, size_t at, const char *bytes, size_t size) { memcpy(file->bytes + at, bytes, size); }

static void adfs_folders_are_walked_onto_the_second_side(void **state) {
    (void)state;
    buffer_t file = {0};
    memset(buffer_extend(&file, 655360), 0, 655360);
    put(&file, 0xFC, "\0\x0A\0", 3);
    put(&file, 0x201,
        "HugoGAM\xC5S\r\0\0\0\0"
        "\0\0\0\0"
        "\0\0\0\0"
        "\0\5\0\0"
        "\7\0\0",
        29);
    put(&file, 0x701,
        "HugoEL\xC9TE\r\0\0\0\0"
        "\0\x19\0\0"
        "\x23\x80\0\0"
        "\4\0\0\0"
        "\1\5\0",
        29);
    put(&file, 17 * 256, "data", 4); /* sector 0x501 is the second of side 1 */
    assert_int_equal(disk_format_of_file(file.bytes, file.size, "adf"), DISK_FORMAT_ADL);
    buffer_t disk = decoded(&file, "");
    catalogue_t catalogue;
    assert_true(catalogue_read(&disk, 0, &catalogue));
    assert_int_equal(catalogue.files.count, 2);
    assert_true(catalogue.files.items[0].is_folder && catalogue.files.items[1].locked);
    assert_int_equal(catalogue.files.items[1].exec, 0x8023);
    assert_file(&disk, &catalogue, "$.GAMES.ELITE", "data", 4);
    catalogue_free(&catalogue);
    buffer_free(&file), buffer_free(&disk);
}

static void cpm_extents_join_up(void **state) {
    (void)state;
    buffer_t disk = cpm_disk(1), expected = {0};
    const track_place_t directory = {1, 0};
    static const uint8_t ENTRIES[2][32] = {
        {0, 'B', 'I', 'G', ' ', ' ', ' ', ' ', ' ', 'B', 'I', 'N', 1, 0, 0, 1, 2},
        {0, 'B', 'I', 'G', ' ', ' ', ' ', ' ', ' ', 'B', 'I', 'N', 0, 0, 0, 0x80, 3}};
    disk_write_bytes(&disk, directory, 0, 0, (const uint8_t *)ENTRIES, sizeof ENTRIES);
    disk_write_bytes(&disk, directory, 4, 0, (const uint8_t *)"last", 4);
    disk_write_bytes(&disk, directory, 6, 0, (const uint8_t *)"first", 5);
    memset(buffer_extend(&expected, 16384 + 128), 0xE5, 16384 + 128);
    memset(expected.bytes + 1024, 0, 15 * 1024);
    put(&expected, 0, "first", 5);
    put(&expected, 16384, "last", 4);
    catalogue_t catalogue;
    assert_true(catalogue_read(&disk, 0, &catalogue));
    assert_int_equal(catalogue.files.count, 1);
    assert_int_equal(catalogue.free, 171 * 1024);
    assert_file(&disk, &catalogue, "big.bin", expected.bytes, expected.size);
    catalogue_free(&catalogue);
    buffer_free(&disk), buffer_free(&expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_images_keep_every_byte_in_its_place),
        cmocka_unit_test(a_short_image_is_as_long_as_its_catalogue_says),
        cmocka_unit_test(an_extended_dsk_keeps_marks_faults_and_copies),
        cmocka_unit_test(damaged_images_are_refused_with_the_cause),
        cmocka_unit_test(whatever_decodes_is_valid_and_safe_to_read),
        cmocka_unit_test(the_layout_is_version_1),
        cmocka_unit_test(the_stream_has_marks_and_crcs),
        cmocka_unit_test(files_built_into_a_dfs_disc_are_in_its_catalogue),
        cmocka_unit_test(adfs_folders_are_walked_onto_the_second_side),
        cmocka_unit_test(cpm_extents_join_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
