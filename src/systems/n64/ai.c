/* The Audio Interface plays a queue of two buffers of 16-bit stereo samples. It interrupts when a buffer starts, which
 * is when there is room for another. */
#include "systems/n64/n64.h"

enum { AI_DRAM_ADDR, AI_LENGTH, AI_CONTROL, AI_STATUS, AI_DACRATE, AI_BITRATE };
enum { STATUS_ALWAYS = 0x01100000, STATUS_ENABLED = 1 << 25, STATUS_BUSY = 1 << 30 };
enum { SAMPLE_SIZE = 4, LONGEST_BUFFER = 0x3FFF8, SHORTEST_PERIOD = 132, ADDRESS_LOW_BITS = 0x1FFF };
#define STATUS_FULL 0x80000001u

const state_field_t n64_ai_fields[] = {
    STATE_FIELD(n64_ai_t, next_address),
    STATE_FIELD(n64_ai_t, addresses),
    STATE_INDEX(n64_ai_t, lengths, LONGEST_BUFFER),
    STATE_INDEX(n64_ai_t, queued, 2),
    STATE_FIELD(n64_ai_t, bit_rate),
    STATE_FIELD(n64_ai_t, dac_rate),
    STATE_FIELD(n64_ai_t, enabled),
    STATE_FIELD(n64_ai_t, carry),
    STATE_FIELD(n64_ai_t, started),
    STATE_FIELD(n64_ai_t, ends),
    STATE_END,
};

static bool playing(const n64_t *board) { return board->alarms[N64_ALARM_AI] != N64_NEVER; }
static uint32_t video_clock(const n64_t *board) { return board->pal ? N64_PAL_VIDEO_CLOCK : N64_NTSC_VIDEO_CLOCK; }
static uint32_t sample_period(const n64_ai_t *ai) { return MAX(ai->dac_rate + 1, SHORTEST_PERIOD); }

/* How far the playing buffer has got, in 1/256 samples. */
static uint64_t position_at(const n64_ai_t *ai, uint64_t cycle) {
    return (CLAMP(cycle, ai->started, ai->ends) - ai->started) * (ai->lengths[0] / SAMPLE_SIZE * 256) /
           (ai->ends - ai->started);
}

/* Past the playing buffer's end comes the waiting one, or else the last sample again. */
static int sample_at(const n64_t *board, uint32_t index, unsigned channel) {
    const n64_ai_t *ai = &board->ai;
    uint32_t address = ai->addresses[0] + MIN(index * SAMPLE_SIZE, ai->lengths[0] - SAMPLE_SIZE);
    if (index * SAMPLE_SIZE >= ai->lengths[0] && ai->queued == 2) address = ai->addresses[1];
    const uint8_t *bytes = board->rdram + (address & (N64_RDRAM_MOST - SAMPLE_SIZE)) + 2 * channel;
    return (int16_t)(bytes[0] << 8 | bytes[1]);
}

static void mix_until(n64_t *board, uint64_t cycle) {
    n64_ai_t *ai = &board->ai;
    if (!board->machine.mix) ai->mixed_cycle = MAX(ai->mixed_cycle, cycle - cycle % N64_CYCLES_A_SAMPLE);
    for (; ai->mixed_cycle + N64_CYCLES_A_SAMPLE <= cycle; ai->mixed_cycle += N64_CYCLES_A_SAMPLE) {
        int levels[2] = {0};
        for (unsigned channel = 0; ai->ends && channel < 2; channel++) {
            uint64_t position = position_at(ai, ai->mixed_cycle + N64_CYCLES_A_SAMPLE);
            int from = sample_at(board, position / 256, channel), to = sample_at(board, position / 256 + 1, channel);
            levels[channel] = from + (to - from) * (int)(position % 256) / 256;
        }
        machine_emit_audio(&board->machine, (int16_t)levels[0], (int16_t)levels[1]);
    }
}

void n64_ai_catch_up(n64_t *board) { mix_until(board, board->machine.cycle); }

static void start_buffer(n64_t *board, uint64_t cycle) {
    n64_ai_t *ai = &board->ai;
    if (!ai->queued || !ai->enabled || playing(board)) return;
    /* The carry out of the address's low 13 bits comes a buffer late. Nintendo's library allows for it. */
    if (ai->carry) ai->addresses[0] += ADDRESS_LOW_BITS + 1;
    ai->carry = !((ai->addresses[0] + ai->lengths[0]) & ADDRESS_LOW_BITS);
    ai->started = cycle;
    ai->ends = cycle + (uint64_t)(ai->lengths[0] / SAMPLE_SIZE) * sample_period(ai) * N64_CLOCK / video_clock(board);
    n64_set_alarm(board, N64_ALARM_AI, ai->ends);
    if (probe_wants_event(&board->machine, N64_EVENT_AI_DMA))
        probe_event(&board->machine, N64_EVENT_AI_DMA, EVENT_NOW, ai->addresses[0], ai->lengths[0],
                    "%u bytes from RDRAM $%06X at %u Hz", ai->lengths[0], ai->addresses[0],
                    video_clock(board) / sample_period(ai));
    n64_raise(board, N64_IRQ_AI);
}

void n64_ai_alarm(n64_t *board, uint64_t due) {
    n64_ai_t *ai = &board->ai;
    mix_until(board, due);
    ai->addresses[0] = ai->addresses[1];
    ai->lengths[0] = ai->lengths[1];
    ai->started = ai->ends = ai->lengths[1] = 0;
    ai->queued--;
    start_buffer(board, due);
}

void n64_ai_reset(n64_t *board) {
    board->ai = (n64_ai_t){.mixed_cycle = board->ai.mixed_cycle};
    n64_set_alarm(board, N64_ALARM_AI, N64_NEVER);
}

bool n64_ai_restored(n64_t *board) {
    n64_ai_t *ai = &board->ai;
    ai->mixed_cycle = board->machine.cycle - board->machine.cycle % N64_CYCLES_A_SAMPLE;
    for (unsigned i = 0; i < ai->queued; i++)
        if (ai->lengths[i] < 2 * SAMPLE_SIZE) return false;
    return playing(board) ? ai->queued && ai->started < ai->ends && ai->ends == board->alarms[N64_ALARM_AI] : !ai->ends;
}

static uint32_t bytes_left(const n64_t *board) {
    const n64_ai_t *ai = &board->ai;
    uint32_t played = playing(board) ? (uint32_t)(position_at(ai, board->machine.cycle) / 256) * SAMPLE_SIZE : 0;
    return ai->lengths[0] - (played & -8u);
}

/* The other registers cannot be read, and mirror the length. */
uint32_t n64_ai_peek(const n64_t *board, uint32_t address) {
    const n64_ai_t *ai = &board->ai;
    if (address / 4 % 8 != AI_STATUS) return bytes_left(board);
    return STATUS_ALWAYS | (ai->enabled ? STATUS_ENABLED : 0) | (ai->queued ? STATUS_BUSY : 0) |
           (ai->queued == 2 ? STATUS_FULL : 0);
}

void n64_ai_write(n64_t *board, uint32_t address, uint32_t value) {
    n64_ai_t *ai = &board->ai;
    n64_ai_catch_up(board);
    switch (address / 4 % 8) {
    case AI_DRAM_ADDR: ai->next_address = value & 0xFFFFF8; break;
    case AI_LENGTH:
        if (ai->queued == 2 || !(value & LONGEST_BUFFER)) break;
        ai->addresses[ai->queued] = ai->next_address;
        ai->lengths[ai->queued++] = value & LONGEST_BUFFER;
        break;
    case AI_CONTROL: ai->enabled = value & 1; break;
    case AI_STATUS: n64_lower(board, N64_IRQ_AI); break;
    case AI_DACRATE: ai->dac_rate = value & 0x3FFF; break;
    case AI_BITRATE: ai->bit_rate = value & 15; break;
    default: break;
    }
    start_buffer(board, board->machine.cycle);
}

void n64_ai_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    const n64_ai_t *ai = &board->ai;
    report_bool(report, "enabled", ai->enabled);
    report_bool(report, "playing", playing(board));
    report_int(report, "dacRate", ai->dac_rate);
    report_int(report, "bitRate", ai->bit_rate);
    report_int(report, "sampleRate", video_clock(board) / sample_period(ai));
    report_int(report, "bytesLeft", bytes_left(board));
    report_list(report, "buffers");
    for (unsigned i = 0; i < ai->queued; i++) {
        report_group(report, NULL);
        report_int(report, "address", ai->addresses[i]);
        report_int(report, "length", ai->lengths[i]);
        report_end(report);
    }
    report_end(report);
}
