/* Runs one subroutine by itself, on the slot's shadow machine. */
#pragma once

#include "session/replay.h"

enum { ROUTINE_MOST_WRITES = 65536 };

typedef struct {
    int processor;
    uint32_t address;
    LIST(action_t) preparations; /* registers and pokes; the caller owns them */
    uint64_t most_cycles;

    /* Results. */
    bool returned;
    char crash[64]; /* the instruction that stopped the processor, or empty */
    uint64_t cycles, master_cycles, instructions, write_count;
    LIST(hit_record_t) writes;       /* the first, in order, without pushes; the caller frees them */
    LIST(uint64_t) registers_before; /* the caller frees them */
} routine_call_t;

/* The shadow is left where the routine ended. If it returned, the program counter, the stack pointer and the interrupt
 * mask are those of the live machine again. */
stop_reason_t routine_call(slot_t *slot, routine_call_t *routine, control_t *control);
/* Gives the interrupted program on the shadow the rest of its registers back. */
void routine_restore_registers(slot_t *slot, const routine_call_t *routine);
