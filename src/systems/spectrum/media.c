/* What a file given to `create` is: a tape, a disk, a snapshot or an Interface 2 cartridge. */
#include "base/text.h"
#include "systems/spectrum/board.h"

#include <string.h>

typedef enum { MEDIA_NONE, MEDIA_TAPE, MEDIA_DISK, MEDIA_SNAPSHOT, MEDIA_CARTRIDGE, MEDIA_UNKNOWN } media_kind_t;

static bool starts_with(image_t media, const char *text) {
    return media.size >= strlen(text) && !memcmp(media.bytes, text, strlen(text));
}

static bool is_disk(image_t media) { return starts_with(media, "MV - CPC") || starts_with(media, "EXTENDED CPC"); }

media_match_t spectrum_detect(image_t media, spectrum_model_t model) {
    if (tape_has_signature(media.bytes, media.size)) return MATCH_CERTAIN;
    if (is_disk(media)) return model == SPECTRUM_PLUS3 ? MATCH_LIKELY : MATCH_NO;
    if (tape_looks_like_tap(media.bytes, media.size)) return MATCH_LIKELY;
    if (spectrum_snapshot_model(media) != (int)model) return MATCH_POSSIBLE;
    return starts_with(media, "ZXST") ? MATCH_CERTAIN : MATCH_LIKELY;
}

/* A signature outweighs the extension, and the extension outweighs a resemblance. */
static media_kind_t kind_of(const machine_config_t *config) {
    image_t media = config->media;
    const char *extension = config->extension;
    if (!media.size) return MEDIA_NONE;
    if (tape_has_signature(media.bytes, media.size)) return MEDIA_TAPE;
    if (is_disk(media) || text_has_word("dsk", extension)) return MEDIA_DISK;
    if (starts_with(media, "ZXST") || text_has_word(spectrum_snapshots.extensions, extension)) return MEDIA_SNAPSHOT;
    if (text_has_word("rom", extension)) return media.size <= SPECTRUM_BANK ? MEDIA_CARTRIDGE : MEDIA_UNKNOWN;
    if (text_has_word("tap", extension) || tape_looks_like_tap(media.bytes, media.size)) return MEDIA_TAPE;
    if (media.size == SPECTRUM_BANK) return MEDIA_CARTRIDGE;
    return spectrum_snapshot_model(media) >= 0 ? MEDIA_SNAPSHOT : MEDIA_UNKNOWN;
}

void spectrum_find_cartridge(const machine_config_t *config, buffer_t *rom) {
    media_kind_t kind = kind_of(config);
    if (kind == MEDIA_CARTRIDGE) buffer_add(rom, config->media.bytes, config->media.size);
    if (kind == MEDIA_SNAPSHOT) spectrum_snapshot_cartridge(config->media, rom);
}

int64_t spectrum_file_offset(const machine_t *machine, const machine_config_t *config, place_t place) {
    (void)machine;
    return kind_of(config) == MEDIA_CARTRIDGE && place_offset(place) < SPECTRUM_BANK ? (int64_t)place_offset(place)
                                                                                     : -1;
}

static bool insert(spectrum_t *board, int drive, const machine_config_t *config, failure_t *failure) {
    machine_t *machine = &board->machine;
    const drive_service_t *drives = machine->system->drives;
    if (!drives->decode(machine, drive, config->media, config->extension, &machine->media[drive].contents, failure))
        return false;
    drives->changed(machine, drive);
    if (config->autostart) spectrum_start_medium(board, drive);
    return true;
}

bool spectrum_insert_media(spectrum_t *board, const machine_config_t *config, failure_t *failure) {
    switch (kind_of(config)) {
    case MEDIA_TAPE: return insert(board, SPECTRUM_TAPE, config, failure);
    case MEDIA_DISK:
        if (board->model == SPECTRUM_PLUS3) return insert(board, SPECTRUM_DRIVE_A, config, failure);
        return FAIL(failure, "invalid_rom",
                    "This model has no disk drive. Load the disk with the system spectrum-plus3.");
    case MEDIA_SNAPSHOT:
        if (spectrum_snapshots.load(&board->machine, config->media, config->extension, failure)) return true;
        failure->code = "invalid_rom";
        return false;
    case MEDIA_UNKNOWN:
        return FAIL(failure, "invalid_rom",
                    "A Spectrum cannot load this file. Give a tape (.tap .tzx .pzx .csw), a snapshot (.sna .z80 .szx), "
                    "a +3 disk (.dsk) or a cartridge of up to 16K (.rom). Firmware goes in a firmware folder.");
    default: return true;
    }
}

void spectrum_describe_media(const machine_t *machine, report_t *report) {
    const spectrum_t *board = spectrum_seen(machine);
    report_text(report, "model", machine->system->title);
    report_text(report, "rom",
                board->has_cartridge     ? "Interface 2 cartridge"
                : board->spells_keywords ? "OpenSE BASIC"
                                         : "original firmware");
    report_int(report, "romSize", (int64_t)board->rom->size);
    report_int(report, "ramSize", (int64_t)board->ram->size);
    if (!spectrum_tape(board)->size) return;
    report_group(report, "tape");
    deck_describe(machine, report);
    report_end(report);
}
