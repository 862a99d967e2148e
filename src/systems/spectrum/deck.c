/* The cassette deck, and the person beside it who presses PLAY when a loader listens and STOP when it has done. */
#include "systems/spectrum/board.h"

#include <stdio.h>

enum { LONGEST_SAMPLING_LOOP = 1000, READS_TO_START = 8, FRAMES_TO_STOP = 10 };
enum { HEADER_SIZE = 19, NAME_LENGTH = 10, MOST_BLOCKS_LISTED = 100 };

const state_field_t deck_fields[] = {
    STATE_STRUCT(deck_t, cursor, tape_cursor_t, tape_cursor_fields),
    STATE_FIELD(deck_t, pulse_end),
    STATE_FIELD(deck_t, pulse_rest),
    STATE_FIELD(deck_t, level),
    STATE_INDEX(deck_t, mode, DECK_FOLLOWING),
    STATE_FIELD(deck_t, read_cycle),
    STATE_FIELD(deck_t, read_b),
    STATE_FIELD(deck_t, reads_in_a_row),
    STATE_FIELD(deck_t, quiet_frames),
    STATE_END,
};

bool deck_has_more(const spectrum_t *board) { return board->deck.cursor.block < spectrum_tape(board)->size; }

/* `Program: name`, or the size and flag of anything that is no header. */
static void name_block(const tape_block_t *block, char *text, size_t size) {
    static const char *const kinds[] = {"Program", "Number array", "Character array", "Bytes"};
    const uint8_t *data = block->data;
    if (block->bits != HEADER_SIZE * 8 || data[0] || data[1] >= COUNT_OF(kinds)) {
        snprintf(text, size, "%u bytes, flag $%02X", (block->bits + 7) / 8, block->bits ? data[0] : 0);
        return;
    }
    char name[NAME_LENGTH + 1] = "";
    for (int i = 0; i < NAME_LENGTH; i++) name[i] = data[2 + i] >= ' ' && data[2 + i] < 0x7F ? data[2 + i] : '?';
    for (int i = NAME_LENGTH; i > 0 && name[i - 1] == ' '; i--) name[i - 1] = '\0';
    snprintf(text, size, "%s: %s", kinds[data[1]], name);
}

/* The number of blocks of data before an offset. */
static uint32_t block_number(const buffer_t *tape, uint32_t offset) {
    uint32_t count = 0;
    for (tape_block_t block = {0}; block.next < offset && tape_block(tape, block.next, &block);)
        count += block.kind == TAPE_BLOCK_DATA;
    return count;
}

void deck_report_block(spectrum_t *board, uint32_t offset) {
    tape_block_t block;
    char name[48];
    if (!probe_wants_event(&board->machine, EVENT_TAPE_BLOCKS) || !tape_block(spectrum_tape(board), offset, &block) ||
        block.kind != TAPE_BLOCK_DATA)
        return;
    name_block(&block, name, sizeof name);
    uint32_t number = block_number(spectrum_tape(board), offset);
    probe_event(&board->machine, EVENT_TAPE_BLOCKS, EVENT_NOW, number, block.bits / 8, "block %u: %s", number, name);
}

static void stop_by_itself(spectrum_t *board, const char *reason) {
    board->deck.mode = DECK_STOPPED;
    board->deck.pulse_end = board->deck.reads_in_a_row = 0;
    SPECTRUM_EVENT(board, EVENT_TAPE_DECK, 0, 0, "stopped: %s", reason);
}

static NEVER_INLINE void play_pulses(spectrum_t *board) {
    deck_t *deck = &board->deck;
    while (deck_is_playing(deck) && deck->pulse_end <= board->machine.cycle) {
        if (board->machine.mix) spectrum_sound_until(board, deck->pulse_end);
        uint32_t block = deck->cursor.block;
        tape_pulse_t pulse;
        tape_step_t step = tape_next(spectrum_tape(board), &deck->cursor, &pulse);
        if (step == TAPE_PULSE) {
            deck->pulse_end += pulse.length;
            deck->level = pulse.level;
            if (deck->cursor.block != block) deck_report_block(board, deck->cursor.block);
        } else if (step == TAPE_END) {
            deck->cursor = (tape_cursor_t){.block = spectrum_tape(board)->size};
            stop_by_itself(board, "the tape has ended");
        } else if (step == TAPE_STOP || !spectrum_has_paging(board) || (board->paging & PAGING_LOCKED)) {
            stop_by_itself(board, "the tape says so");
        }
    }
}

void deck_catch_up(spectrum_t *board) {
    if (deck_is_playing(&board->deck) && board->deck.pulse_end <= board->machine.cycle) play_pulses(board);
}

void deck_set_mode(spectrum_t *board, deck_mode_t mode) {
    deck_t *deck = &board->deck;
    spectrum_catch_up_sound(board);
    bool was_playing = deck_is_playing(deck);
    deck->mode = mode;
    deck->quiet_frames = deck->reads_in_a_row = 0;
    if (was_playing == deck_is_playing(deck)) return;
    uint64_t rest = was_playing ? deck->pulse_end - board->machine.cycle : deck->pulse_rest;
    deck->pulse_rest = was_playing ? rest : 0;
    deck->pulse_end = was_playing ? 0 : board->machine.cycle + rest;
    SPECTRUM_EVENT(board, EVENT_TAPE_DECK, 0, !was_playing, "%s",
                   was_playing              ? "stopped"
                   : mode == DECK_FOLLOWING ? "playing: a loader is listening"
                                            : "playing");
    deck_catch_up(board);
}

void deck_rewind(spectrum_t *board) { board->deck = (deck_t){0}; }

/* Loaders compare the EAR bit with its last level and mask it, perhaps after a rotation; or they test the parity. */
static bool code_looks_at_ear(const spectrum_t *board) {
    enum { AND_N = 0xE6, BIT_PREFIX = 0xCB, BIT_6_A = 0x77, LOOK_AHEAD = 6 };
    uint16_t pc = board->z80.pc;
    if ((spectrum_peek(board, pc) & 0xF5) == 0xE0 && spectrum_peek(board, pc - 2) == 0xED) return true;
    for (unsigned i = 0; i < LOOK_AHEAD; i++) {
        uint8_t opcode = spectrum_peek(board, pc + i), operand = spectrum_peek(board, pc + i + 1);
        if (opcode == AND_N) return operand == ULA_EAR || operand == ULA_EAR >> 1;
        if (opcode == BIT_PREFIX && operand == BIT_6_A) return true;
    }
    return false;
}

/* A loader reads the port in a tight loop, and most count its laps in B. */
void deck_notice_read(spectrum_t *board) {
    deck_t *deck = &board->deck;
    deck_catch_up(board);
    if (!deck_has_more(board) || deck->mode == DECK_PLAYING) return;
    uint8_t step = board->z80.b - deck->read_b;
    bool soon = board->machine.cycle - deck->read_cycle < LONGEST_SAMPLING_LOOP;
    deck->read_cycle = board->machine.cycle;
    deck->read_b = board->z80.b;
    if (!soon || !(step == 1 || step == 0xFF || code_looks_at_ear(board))) {
        deck->reads_in_a_row = 0;
        return;
    }
    if (deck->reads_in_a_row < READS_TO_START) {
        deck->reads_in_a_row++;
        return;
    }
    deck->quiet_frames = 0;
    if (deck->mode == DECK_STOPPED && spectrum_option_on(board, OPTION_AUTO_PLAY)) deck_set_mode(board, DECK_FOLLOWING);
}

void deck_end_frame(spectrum_t *board) {
    deck_t *deck = &board->deck;
    deck_catch_up(board);
    if ((deck->mode == DECK_FOLLOWING || deck->mode == DECK_HELD) && ++deck->quiet_frames >= FRAMES_TO_STOP)
        deck_set_mode(board, DECK_STOPPED);
}

bool deck_restored(const spectrum_t *board) {
    return !deck_is_playing(&board->deck) || board->deck.pulse_end - board->machine.cycle <= INT32_MAX;
}

void deck_describe(const machine_t *machine, report_t *report) {
    const spectrum_t *board = spectrum_seen(machine);
    const buffer_t *tape = spectrum_tape(board);
    report_bool(report, "inserted", tape->size);
    report_bool(report, "writeable", machine->media[SPECTRUM_TAPE].writeable);
    report_bool(report, "playing", deck_is_playing(&board->deck));
    report_bool(report, "atEnd", !deck_has_more(board));
    report_int(report, "level", board->deck.level);
    report_int(report, "block", block_number(tape, board->deck.cursor.block));
    report_int(report, "blockCount", block_number(tape, UINT32_MAX));
    report_list(report, "blocks");
    int listed = 0;
    for (tape_block_t block = {0}; listed < MOST_BLOCKS_LISTED && tape_block(tape, block.next, &block);) {
        char name[48];
        if (block.kind != TAPE_BLOCK_DATA) continue;
        name_block(&block, name, sizeof name);
        report_text(report, NULL, name);
        listed++;
    }
    report_end(report);
}
