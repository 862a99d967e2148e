/* LOAD and SAVE at once, in place of the ROM's routines. Names and addresses are those of Logan and O'Hara's "The
 * Complete Spectrum ROM Disassembly". They are caught at their first use of port $FE, which costs other code nothing.
 * A load reads the pulses as the ROM would, so it takes any tape that the ROM takes, recordings too. */
#include "systems/spectrum/board.h"

enum { AFTER_SAVE_OUT = 0x04DC, SA_LEADER = 0x04D8, LD_START = 0x056C, LD_RETURN = 0x05E2, AFTER_SAMPLE_IN = 0x05F3 };

/* What the ROM's counters allow, in T-states: for two pulses, but for the one of the sync. */
enum {
    SHORTEST_LEADER = 3500,
    LONGEST_LEADER = 6800,
    LEADER_WAVES = 256,
    LONGEST_SYNC = 1100,
    LONGEST_ZERO = 2480,
    LONGEST_ONE = 5600,
};

tape_trap_t spectrum_load_trap(const spectrum_t *board) {
    bool waiting_for_leader = board->z80.pc == AFTER_SAMPLE_IN && deck_has_more(board) &&
                              spectrum_peek_word(board, board->z80.sp) == LD_START + 3 &&
                              spectrum_basic_rom_paged(board) &&
                              spectrum_code_is(board, LD_START, "\xCD\xE7\x05\x30\xFA", 5);
    bool deck_would_play =
        board->deck.mode == DECK_STOPPED ? spectrum_option_on(board, OPTION_AUTO_PLAY) : deck_is_playing(&board->deck);
    return waiting_for_leader && deck_would_play && spectrum_option_on(board, OPTION_FAST_LOAD) ? TRAP_LOAD : TRAP_NONE;
}

tape_trap_t spectrum_save_trap(const spectrum_t *board) {
    enum { HEADER_LEADER = 0x1F80, DATA_LEADER = 0x0C98, FIRST_OUTPUT = 2 };
    const z80_t *z80 = &board->z80;
    bool starting = z80->pc == AFTER_SAVE_OUT && (z80->hl == HEADER_LEADER || z80->hl == DATA_LEADER) &&
                    z80->a == FIRST_OUTPUT && spectrum_basic_rom_paged(board) &&
                    spectrum_code_is(board, SA_LEADER, "\x10\xFE\xD3\xFE", 4);
    return starting ? TRAP_SAVE : TRAP_NONE;
}

typedef struct {
    spectrum_t *board;
    bool ended;
} listener_t;

/* The time to the next edge. The deck is left at the start of the pulse that follows it. */
static uint32_t next_edge(listener_t *listener) {
    spectrum_t *board = listener->board;
    deck_t *deck = &board->deck;
    uint32_t time = deck->pulse_rest;
    for (;;) {
        uint32_t block = deck->cursor.block;
        tape_pulse_t pulse;
        tape_step_t step = tape_next(spectrum_tape(board), &deck->cursor, &pulse);
        if (step == TAPE_END) {
            deck->cursor = (tape_cursor_t){.block = spectrum_tape(board)->size};
            deck->pulse_rest = 0;
            listener->ended = !time;
            return time ? time : TAPE_CLOCK;
        }
        if (step != TAPE_PULSE) continue;
        if (deck->cursor.block != block) deck_report_block(board, deck->cursor.block);
        if (pulse.level != deck->level) {
            deck->level = pulse.level;
            deck->pulse_rest = pulse.length;
            return MIN(time, TAPE_CLOCK);
        }
        time = MIN(time, TAPE_CLOCK) + pulse.length;
    }
}

static bool find_sync(listener_t *listener) {
    uint32_t previous = 0, pulses = 0;
    while (!listener->ended) {
        uint32_t length = next_edge(listener);
        if (pulses >= 2 * LEADER_WAVES && length <= LONGEST_SYNC) {
            next_edge(listener);
            return true;
        }
        bool fits = previous + length >= SHORTEST_LEADER && previous + length <= LONGEST_LEADER;
        pulses = fits || (pulses >= 2 * LEADER_WAVES && length < LONGEST_LEADER / 2) ? pulses + 1 : 0;
        previous = length;
    }
    return false;
}

/* -1 if the signal has stopped. */
static int read_byte(listener_t *listener) {
    int value = 0;
    for (int bit = 0; bit < 8; bit++) {
        uint32_t time = next_edge(listener);
        if (time <= LONGEST_ONE) time += next_edge(listener);
        if (time > LONGEST_ONE) return -1;
        value = value << 1 | (time > LONGEST_ZERO);
    }
    return value;
}

static void finish(spectrum_t *board, uint8_t a, uint8_t flags) {
    board->z80.a = a;
    board->z80.f = flags;
    board->z80.pc = LD_RETURN;
}

static void fail_with_difference(spectrum_t *board, uint8_t difference) {
    finish(board, difference, z80_result_flags[difference]);
}

/* IX is where to, DE how many, A' the flag byte; F' has carry for LOAD rather than VERIFY, and zero for no flag. */
static void load(spectrum_t *board) {
    enum { TIMING_CONSTANT = 0xB0 };
    z80_t *z80 = &board->z80;
    listener_t listener = {.board = board};
    deck_set_mode(board, DECK_STOPPED);
    if (!find_sync(&listener)) return;
    z80->sp += 2;
    probe_return(board->machine.processors, z80->sp ? z80->sp : 0x10000);
    z80->bc = TIMING_CONSTANT << 8 | 1;
    z80->hl = 0;
    for (int byte; (byte = read_byte(&listener)) >= 0;) {
        uint8_t checksum = z80->hl >> 8 ^ byte;
        z80->hl = checksum << 8 | byte;
        if (!z80->de) {
            /* The flags of CP 1. */
            uint8_t result = checksum - 1;
            finish(board, checksum,
                   (z80_result_flags[result] & (Z80_SIGN | Z80_ZERO)) | Z80_SUBTRACT |
                       (checksum & 15 ? 0 : Z80_HALF_CARRY) | (checksum == 0x80) * Z80_PARITY | !checksum * Z80_CARRY);
            return;
        }
        bool is_flag = !(z80->alt_af & Z80_ZERO), loading = z80->alt_af & Z80_CARRY;
        uint8_t expected = is_flag ? z80->alt_af >> 8 : loading ? byte : spectrum_peek(board, z80->ix);
        if (expected != byte) {
            fail_with_difference(board, expected ^ byte);
            return;
        }
        z80->alt_af = z80->c << 8 | Z80_ZERO | Z80_PARITY | loading * Z80_CARRY;
        if (is_flag) continue;
        if (loading) spectrum_store(board, z80->ix, byte, ACCESS_DMA);
        z80->ix++;
        z80->de--;
    }
    z80->b = 0;
    finish(board, 0, Z80_ZERO | Z80_HALF_CARRY);
}

/* By now IX is one below the data, DE one above its length, and A' the flag byte. */
static void save(spectrum_t *board) {
    enum { LARGEST_BLOCK = 0x10100 };
    z80_t *z80 = &board->z80;
    medium_t *medium = &board->machine.media[SPECTRUM_TAPE];
    if (!medium->contents.size || !medium->writeable || medium->contents.size + LARGEST_BLOCK > LARGEST_MEDIUM) {
        probe_log(&board->machine, "tape", "SAVE records nothing: mount_media a tape with `writeable` first.");
        return;
    }
    buffer_t block = {0};
    uint8_t checksum = z80->alt_af >> 8;
    buffer_add_le(&block, checksum, 1);
    while (--z80->de) {
        uint8_t byte = spectrum_peek(board, ++z80->ix);
        checksum ^= byte;
        buffer_add_le(&block, byte, 1);
    }
    buffer_add_le(&block, checksum, 1);
    deck_catch_up(board);
    tape_write_standard(&(tape_writer_t){.tape = &medium->contents}, block.bytes, block.size, TAPE_CLOCK);
    medium->writes++;
    SPECTRUM_EVENT(board, EVENT_TAPE_BLOCKS, 0, block.size, "saved %zu bytes, flag $%02X", block.size, block.bytes[0]);
    buffer_free(&block);
    z80->ix += 2;
    z80->de = 0xFFFF;
    z80->hl = 0;
    z80->b = 0;
    finish(board, 0, Z80_ZERO | Z80_HALF_CARRY | Z80_CARRY);
}

void spectrum_serve_trap(spectrum_t *board) {
    tape_trap_t trap = board->trap;
    board->trap = TRAP_NONE;
    if (trap == TRAP_LOAD)
        load(board);
    else
        save(board);
}
