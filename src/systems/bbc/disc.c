/* Two double-sided drives, on the model B's 8271 or the Masters' 1770, either of which interrupts through NMI. */
#include "media/disk_image.h"
#include "systems/bbc/board.h"

/* The Masters' latch at $FE24. */
enum { DRIVE_0 = 0x01, DRIVE_1 = 0x02, NOT_RESET = 0x04, SIDE_1 = 0x10, SINGLE_DENSITY = 0x20 };
enum { I8271_BUSY = 0x80, WD1770_BUSY = 0x01, BOOT_SHIFT_FRAMES = 100 };

static floppy_t *floppy_of(bbc_t *board) {
    return board->model == BBC_MODEL_B ? &board->i8271.floppy : &board->wd1770.floppy;
}

void disc_connect(bbc_t *board) {
    machine_t *machine = &board->machine;
    floppy_of(board)->wiring =
        (floppy_wiring_t){machine, {&machine->media[0], &machine->media[1]}, .event_kind = BBC_EVENT_DISC};
    board->wd1770.kind = board->model == BBC_COMPACT ? WD_1772 : WD_1770;
}

void disc_catch_up(bbc_t *board) {
    if (board->model == BBC_MODEL_B)
        i8271_run(&board->i8271, board->machine.cycle);
    else
        wd1770_run(&board->wd1770, board->machine.cycle);
}

void disc_write_control(bbc_t *board, uint8_t value) {
    uint64_t now = board->machine.cycle;
    board->disc_control = value;
    if (!(value & NOT_RESET)) wd1770_reset(&board->wd1770, now);
    int unit = value & DRIVE_0 ? 0 : value & DRIVE_1 ? 1 : -1;
    wd1770_select(&board->wd1770, unit, !!(value & SIDE_1), !(value & SINGLE_DENSITY), now);
}

void disc_reset(bbc_t *board) {
    if (board->model == BBC_MODEL_B)
        i8271_reset(&board->i8271, board->machine.cycle);
    else
        disc_write_control(board, 0);
}

bool disc_busy(const bbc_t *board) {
    return board->model == BBC_MODEL_B ? board->i8271.status & I8271_BUSY : board->wd1770.status & WD1770_BUSY;
}

bool disc_wants_nmi(const bbc_t *board) {
    if (board->model == BBC_MODEL_B) return i8271_interrupt(&board->i8271);
    return board->wd1770.interrupt || board->wd1770.data_request;
}

void disc_hold_shift(bbc_t *board) { board->boot_shift_frames = BOOT_SHIFT_FRAMES; }

static bool decode(const machine_t *machine, int drive, image_t file, const char *extension, buffer_t *contents,
                   failure_t *failure) {
    (void)machine, (void)drive;
    return disk_decode(file.bytes, file.size, extension, contents, failure);
}

static void changed(machine_t *machine, int drive) {
    bbc_t *board = bbc_of(machine);
    (void)drive;
    disc_catch_up(board);
    floppy_changed(floppy_of(board));
    bbc_reschedule(board);
}

/* The filing systems boot from drive 0 whichever drive is meant. */
static void boot(machine_t *machine, int drive) {
    (void)drive;
    disc_hold_shift(bbc_of(machine));
    machine_reset(machine);
}

static const drive_t drives[BBC_DRIVES + 1] = {
    {"0", "a disk disc", DRIVE_DISK, "ssd dsd adl adf"},
    {"1", "b", DRIVE_DISK, "ssd dsd adl adf"},
};

const drive_service_t bbc_drives = {drives, decode, changed, boot};
