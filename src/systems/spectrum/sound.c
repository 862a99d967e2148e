/* The beeper, the tape and the AY, in mono. One sample is a tick of the AY. */
#include "systems/spectrum/board.h"

enum { TICK = SPECTRUM_SOUND_TICK };
enum { SPEAKER_LEVEL = 9000, MIC_LEVEL = 900, TAPE_LEVEL = 1500, AY_DIVISOR = 5 };
/* The output is coupled through a capacitor; this many bits of a running average give about 17 Hz. */
enum { AVERAGE_BITS = 11 };

static int32_t beeper_level(const spectrum_t *board) {
    return (board->ula.output & ULA_SPEAKER ? SPEAKER_LEVEL : 0) + (board->ula.output & ULA_MIC ? MIC_LEVEL : 0) +
           (deck_is_playing(&board->deck) && board->deck.level ? TAPE_LEVEL : 0);
}

static int32_t ay_level(const spectrum_t *board) {
    int32_t sum = 0;
    for (unsigned i = 0; spectrum_has_ay(board) && i < 3; i++) sum += ay38910_level(&board->ay, AY_8910, i);
    return sum / AY_DIVISOR;
}

static void emit(spectrum_t *board, int32_t level, uint64_t count) {
    machine_t *machine = &board->machine;
    int32_t average = board->sound_average;
    size_t end = MIN(machine->audio_count + count, MACHINE_AUDIO_CAPACITY);
    for (size_t i = machine->audio_count; i < end; i++) {
        int32_t sample = level - (average >> AVERAGE_BITS);
        average += sample;
        machine->audio[i][0] = machine->audio[i][1] = (int16_t)sample;
    }
    machine->audio_count = end;
    board->sound_average = average;
}

/* A tick in which the beeper changes gets its mean, which keeps pulse-width music clean. */
static void mix(spectrum_t *board, uint64_t cycle, uint64_t ticks) {
    int32_t beeper = beeper_level(board);
    if (!ticks) {
        board->beeper_sum += beeper * (int32_t)(cycle - board->sound_cycle);
        return;
    }
    int32_t first = (board->beeper_sum + beeper * (int32_t)(TICK - board->sound_cycle % TICK)) / TICK;
    board->beeper_sum = beeper * (int32_t)(cycle % TICK);
    while (ticks) {
        uint32_t steady = MIN(ticks, ay38910_steady_ticks(&board->ay));
        int32_t tones = ay_level(board);
        emit(board, tones + first, 1);
        emit(board, tones + beeper, steady - 1);
        if (spectrum_has_ay(board)) ay38910_run(&board->ay, steady);
        first = beeper;
        ticks -= steady;
    }
}

void spectrum_sound_until(spectrum_t *board, uint64_t cycle) {
    enum { LONGEST_RUN = 1 << 30 };
    if (cycle <= board->sound_cycle) return;
    uint64_t ticks = cycle / TICK - board->sound_cycle / TICK;
    if (board->machine.mix) {
        mix(board, cycle, ticks);
    } else {
        board->beeper_sum = 0;
        for (; ticks && spectrum_has_ay(board); ticks -= MIN(ticks, LONGEST_RUN))
            ay38910_run(&board->ay, MIN(ticks, LONGEST_RUN));
    }
    board->sound_cycle = cycle;
}

void spectrum_catch_up_sound(spectrum_t *board) {
    deck_catch_up(board);
    spectrum_sound_until(board, board->machine.cycle);
}
