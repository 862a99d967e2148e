/* The tape and the +3's two drives, and the typing that starts what is in them. */
#include "media/disk_image.h"
#include "systems/spectrum/board.h"

#include <string.h>

/* `\v` is the cursor key that moves down a menu. */
enum { NO_SCRIPT, LOAD_PROGRAM, LOAD_CODE, MENU_LOADER, MENU_CODE, PLUS3_PROGRAM, PLUS3_CODE, DRIVE_B, SCRIPT_COUNT };
static const char *const scripts[SCRIPT_COUNT] = {
    [NO_SCRIPT] = "",
    [LOAD_PROGRAM] = "LOAD \"\"\n",
    [LOAD_CODE] = "LOAD \"\"CODE\n",
    [MENU_LOADER] = "\n",
    [MENU_CODE] = "\v\nLOAD \"\"CODE\n",
    [PLUS3_PROGRAM] = "\v\nLOAD \"t:\":LOAD \"\"\n",
    [PLUS3_CODE] = "\v\nLOAD \"t:\":LOAD \"\"CODE\n",
    [DRIVE_B] = "\v\nLOAD \"b:\":LOAD \"disk\"\n",
};
enum { LONGEST_SCRIPT = 32 };

const state_field_t autostart_fields[] = {
    STATE_INDEX(autostart_t, script, SCRIPT_COUNT - 1),
    STATE_FIELD(autostart_t, at),
    STATE_FIELD(autostart_t, stroke),
    STATE_FIELD(autostart_t, frames),
    STATE_FIELD(autostart_t, keys),
    STATE_END,
};

/* Whether it has no BASIC program, but does have bytes. */
static bool holds_only_code(const buffer_t *tape) {
    enum { HEADER_BITS = 19 * 8, PROGRAM = 0, CODE = 3 };
    bool code = false;
    for (tape_block_t block = {0}; tape_block(tape, block.next, &block);) {
        if (block.kind != TAPE_BLOCK_DATA || block.bits != HEADER_BITS || block.data[0]) continue;
        if (block.data[1] == PROGRAM) return false;
        code |= block.data[1] == CODE;
    }
    return code;
}

/* The +3's Loader tries drive A, and then the tape. */
static uint8_t script_for(const spectrum_t *board, int drive) {
    if (drive != SPECTRUM_TAPE) return drive == SPECTRUM_DRIVE_A ? MENU_LOADER : DRIVE_B;
    bool code = holds_only_code(spectrum_tape(board));
    if (!spectrum_has_paging(board)) return code ? LOAD_CODE : LOAD_PROGRAM;
    if (code) return spectrum_has_gate_array(board) ? PLUS3_CODE : MENU_CODE;
    return board->machine.media[SPECTRUM_DRIVE_A].contents.size ? PLUS3_PROGRAM : MENU_LOADER;
}

void spectrum_start_medium(spectrum_t *board, int drive) {
    if (!board->has_cartridge) board->autostart = (autostart_t){.script = script_for(board, drive)};
}

static int script_strokes(const spectrum_t *board, typing_t *typing, keystroke_t *strokes) {
    if (typing->text[typing->at] != '\v') return spectrum_keyboard.strokes(&board->machine, typing, strokes);
    const key_name_t *key = spectrum_keyboard.keys;
    while (strcmp(key->name, "down") != 0) key++;
    strokes[0].keys = key->keys;
    typing->at++;
    return 1;
}

/* Each stroke is held for a few frames, once the firmware is ready for it. */
void spectrum_autostart_frame(spectrum_t *board) {
    enum { HOLD_FRAMES = 2 };
    autostart_t *autostart = &board->autostart;
    if (autostart->frames) {
        if (!--autostart->frames) autostart->keys = 0;
        return;
    }
    const char *script = scripts[autostart->script];
    uint32_t text[LONGEST_SCRIPT] = {0};
    typing_t typing = {.text = text, .at = autostart->at};
    for (; script[typing.length]; typing.length++) text[typing.length] = (uint8_t)script[typing.length];
    /* A machine that does not come to its editor has been given something else to do. */
    if (typing.at >= typing.length || board->frames_since_editor == UINT8_MAX) *autostart = (autostart_t){0};
    if (!autostart->script || spectrum_readiness(&board->machine) != KEYBOARD_READY) return;
    keystroke_t strokes[KEYBOARD_MOST_STROKES];
    int count = script_strokes(board, &typing, strokes);
    if (autostart->stroke < count) autostart->keys = spectrum_key_bits(&strokes[autostart->stroke++].keys);
    autostart->frames = HOLD_FRAMES;
    if (autostart->stroke < count) return;
    autostart->at = typing.at;
    autostart->stroke = 0;
}

static bool decode(const machine_t *machine, int drive, image_t file, const char *extension, buffer_t *contents,
                   failure_t *failure) {
    (void)machine;
    if (drive == SPECTRUM_TAPE) return tape_decode(file.bytes, file.size, contents, failure);
    return disk_decode(file.bytes, file.size, extension, contents, failure);
}

static void changed(machine_t *machine, int drive) {
    spectrum_t *board = spectrum_of(machine);
    if (drive == SPECTRUM_TAPE) {
        deck_rewind(board);
        return;
    }
    upd765_run(&board->fdc, machine->cycle);
    floppy_changed(&board->fdc.floppy);
}

static void boot(machine_t *machine, int drive) {
    machine_reset(machine);
    if (drive == SPECTRUM_TAPE) deck_rewind(spectrum_of(machine));
    spectrum_start_medium(spectrum_of(machine), drive);
}

/* clang-format off */
#define TAPE_DRIVE {"tape", "cassette", DRIVE_TAPE, "tap tzx pzx csw"}
static const drive_t tape_only[] = {TAPE_DRIVE, {0}};
static const drive_t with_disks[] = {TAPE_DRIVE, {"a", "0 a:", DRIVE_DISK, "dsk"}, {"b", "1 b:", DRIVE_DISK, "dsk"}, {0}};
/* clang-format on */

const drive_service_t spectrum_drives = {.drives = tape_only, .decode = decode, .changed = changed, .boot = boot};
const drive_service_t spectrum_plus3_drives = {
    .drives = with_disks, .decode = decode, .changed = changed, .boot = boot};
