/* Playing and recording, by Patrik Rak's "PZX file format version 1.0". */
#include "media/tape.h"

#include <string.h>

/* In a 32-bit count or length the top bit is the level; in a 16-bit word of pulses it marks a count or a long length.
 */
#define LEVEL_BIT 0x80000000u
enum { MARK = 0x8000, DATA_HEADER = 8 };

const state_field_t tape_cursor_fields[] = {
    STATE_FIELD(tape_cursor_t, block),
    STATE_FIELD(tape_cursor_t, item),
    STATE_FIELD(tape_cursor_t, part),
    STATE_FIELD(tape_cursor_t, flipped),
    STATE_END,
};

static uint32_t word_at(const uint8_t *bytes) { return bytes[0] | bytes[1] << 8; }
static uint32_t long_at(const uint8_t *bytes) { return word_at(bytes) | word_at(bytes + 2) << 16; }

static bool find_data(tape_block_t *block) {
    if (block->size < DATA_HEADER) return false;
    size_t start = DATA_HEADER + 2 * (block->body[6] + block->body[7]);
    block->bits = long_at(block->body) & ~LEVEL_BIT;
    if (start + (block->bits + 7) / 8 > block->size) return false;
    block->data = block->body + start;
    return true;
}

bool tape_block(const buffer_t *tape, uint32_t offset, tape_block_t *block) {
    if ((size_t)offset + TAPE_BLOCK_HEADER > tape->size) return false;
    const uint8_t *tag = tape->bytes + offset;
    uint32_t size = long_at(tag + 4);
    if (size > tape->size - offset - TAPE_BLOCK_HEADER) return false;
    *block = (tape_block_t){.next = offset + TAPE_BLOCK_HEADER + size, .body = tag + TAPE_BLOCK_HEADER, .size = size};
    block->kind = !memcmp(tag, "DATA", 4)                ? TAPE_BLOCK_DATA
                  : !memcmp(tag, "PULS", 4)              ? TAPE_BLOCK_PULSES
                  : !memcmp(tag, "PAUS", 4) && size >= 4 ? TAPE_BLOCK_PAUSE
                  : !memcmp(tag, "STOP", 4) && size >= 2 ? TAPE_BLOCK_STOP
                                                         : TAPE_BLOCK_OTHER;
    return block->kind != TAPE_BLOCK_DATA || find_data(block);
}

static bool next_in_run(const tape_block_t *block, tape_cursor_t *cursor, uint32_t *length) {
    size_t at = cursor->item;
    uint32_t count = 1;
    if (at + 2 > block->size) return false;
    if (word_at(block->body + at) > MARK) {
        count = word_at(block->body + at) - MARK;
        if ((at += 2) + 2 > block->size) return false;
    }
    *length = word_at(block->body + at);
    if (*length >= MARK) {
        if ((at += 2) + 2 > block->size) return false;
        *length = (*length - MARK) << 16 | word_at(block->body + at);
    }
    /* Pulses of no length only change the level, so all of them pass at once. */
    if (!*length) cursor->flipped ^= !(count & 1);
    if (!*length || ++cursor->part >= count) {
        cursor->item = at + 2;
        cursor->part = 0;
    }
    return true;
}

static bool next_in_data(const tape_block_t *block, tape_cursor_t *cursor, uint32_t *length) {
    for (; cursor->item < block->bits; cursor->item++, cursor->part = 0) {
        bool one = block->data[cursor->item / 8] << cursor->item % 8 & 0x80;
        if (cursor->part >= block->body[6 + one]) continue;
        *length = word_at(block->body + DATA_HEADER + 2 * (one * block->body[6] + cursor->part++));
        return true;
    }
    if (cursor->item > block->bits) return false;
    cursor->item++;
    *length = word_at(block->body + 4);
    return true;
}

/* The block's next pulse, which may have no length. */
static bool next_in_block(const tape_block_t *block, tape_cursor_t *cursor, tape_pulse_t *pulse) {
    bool found = false, first_level = false;
    if (block->kind == TAPE_BLOCK_PULSES) {
        found = next_in_run(block, cursor, &pulse->length);
    } else if (block->kind == TAPE_BLOCK_DATA) {
        found = next_in_data(block, cursor, &pulse->length);
        first_level = block->body[3] >> 7;
    } else if (block->kind == TAPE_BLOCK_PAUSE) {
        found = !cursor->item;
        cursor->item = 1;
        pulse->length = long_at(block->body) & ~LEVEL_BIT;
        first_level = block->body[3] >> 7;
    }
    pulse->level = first_level != cursor->flipped;
    cursor->flipped ^= 1;
    return found;
}

tape_step_t tape_next(const buffer_t *tape, tape_cursor_t *cursor, tape_pulse_t *pulse) {
    for (tape_block_t block; tape_block(tape, cursor->block, &block);) {
        while (next_in_block(&block, cursor, pulse))
            if (pulse->length) return TAPE_PULSE;
        *cursor = (tape_cursor_t){.block = block.next};
        if (block.kind == TAPE_BLOCK_STOP) return word_at(block.body) == 1 ? TAPE_STOP_IF_48K : TAPE_STOP;
    }
    return TAPE_END;
}

void tape_write_header(tape_writer_t *writer) {
    if (!writer->tape->size) buffer_add(writer->tape, "PZXT\2\0\0\0\1\0", TAPE_BLOCK_HEADER + 2);
}

static void start_block(tape_writer_t *writer, const char *tag, size_t size) {
    tape_write_header(writer);
    writer->open_block = 0;
    buffer_add(writer->tape, tag, 4);
    buffer_add_le(writer->tape, size, 4);
}

void tape_write_pulses(tape_writer_t *writer, uint32_t length, size_t count) {
    buffer_t *tape = writer->tape;
    if (!count) return;
    if (!writer->open_block) {
        start_block(writer, "PULS", 0);
        writer->open_block = tape->size - TAPE_BLOCK_HEADER;
        writer->open_level = false;
    }
    if (writer->open_level != writer->level) buffer_add_le(tape, 0, 2);
    writer->open_level = writer->level ^= count & 1;
    length = MIN(length, ~LEVEL_BIT);
    for (size_t part; count; count -= part) {
        part = MIN(count, MARK - 1u);
        if (part > 1 || length >= MARK) buffer_add_le(tape, MARK | part, 2);
        if (length >= MARK) buffer_add_le(tape, MARK | length >> 16, 2);
        buffer_add_le(tape, length & 0xFFFF, 2);
    }
    uint32_t size = tape->size - writer->open_block - TAPE_BLOCK_HEADER;
    memcpy(tape->bytes + writer->open_block + 4, &size, sizeof size);
}

void tape_write_data(tape_writer_t *writer, const uint8_t *data, uint32_t bits, uint16_t zero, uint16_t one) {
    const uint16_t tail_and_sequences[] = {0, 0x0202, zero, zero, one, one};
    if (!bits) return;
    start_block(writer, "DATA", 4 + sizeof tail_and_sequences + (bits + 7) / 8);
    buffer_add_le(writer->tape, bits | writer->level * LEVEL_BIT, 4);
    buffer_add(writer->tape, tail_and_sequences, sizeof tail_and_sequences);
    buffer_add(writer->tape, data, (bits + 7) / 8);
}

void tape_write_pause(tape_writer_t *writer, uint32_t length) {
    if (!length) return;
    tape_write_pulses(writer, TAPE_TAIL_PULSE, writer->level);
    start_block(writer, "PAUS", 4);
    buffer_add_le(writer->tape, MIN(length, ~LEVEL_BIT), 4);
}

void tape_write_stop(tape_writer_t *writer, bool only_48k) {
    start_block(writer, "STOP", 2);
    buffer_add_le(writer->tape, only_48k, 2);
}

void tape_write_standard(tape_writer_t *writer, const uint8_t *data, size_t size, uint32_t pause) {
    enum { HEADER_LEADER = 8063, DATA_LEADER = 3223 };
    tape_write_pulses(writer, TAPE_LEADER_PULSE, size && data[0] >= 0x80 ? DATA_LEADER : HEADER_LEADER);
    tape_write_pulses(writer, TAPE_FIRST_SYNC, 1);
    tape_write_pulses(writer, TAPE_SECOND_SYNC, 1);
    tape_write_data(writer, data, size * 8, TAPE_ZERO_PULSE, TAPE_ONE_PULSE);
    tape_write_pause(writer, pause);
}
