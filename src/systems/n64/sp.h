/* The RSP's place on the board: its registers, its DMA and its share of the time.
 *
 * The RSP works in turns. Its alarm grants one, which runs at once and covers the time until the next alarm, so what
 * either processor sees of the other depends on the state alone. Only a breakpoint cuts a turn short. The board must
 * then do nothing more, and call n64_sp_catch_up before it goes on: so this alarm is the last to ring.
 */
#pragma once

#include "cpu/rsp/rsp.h"

typedef struct n64 n64_t;

enum { N64_SP_REGISTERS = 0x04040000, N64_SP_PC = 0x04080000 };

typedef struct {
    rsp_t rsp;
    uint32_t next_memory_address, next_rdram_address; /* as written, for the next transfer */
    uint32_t memory_address, rdram_address, length;   /* as the last transfer left them */
    bool broke, interrupt_on_break, semaphore;
    uint8_t signals;
    uint32_t turn_cycles; /* the length of the next turn, in master cycles */
    uint64_t dma_end;     /* of the RSP's own transfers, on its clock */
} n64_sp_t;

/* Adds the memories `dmem` and `imem`, the RSP's address space and the processor. The VR4300 must be there already. */
void n64_sp_create(n64_t *board);
void n64_sp_reset(n64_t *board);
bool n64_sp_restored(n64_t *board);
void n64_sp_alarm(n64_t *board, uint64_t due);
void n64_sp_dma_alarm(n64_t *board, uint64_t due);
/* Ends the present turn, unless the RSP is held or gets held. Where nothing is owed it only offers the probe the next
 * instruction. */
void n64_sp_catch_up(n64_t *board);

/* For physical addresses from N64_SP_REGISTERS to $040FFFFF. */
uint32_t n64_sp_read(n64_t *board, uint32_t address);
uint32_t n64_sp_peek(const n64_t *board, uint32_t address);
void n64_sp_write(n64_t *board, uint32_t address, uint32_t value);

/* Fills in the RSP's cycles and activity. */
void n64_sp_timing(const n64_t *board, timing_t *timing);
void n64_sp_describe(const machine_t *machine, report_t *report);
void n64_sp_describe_vectors(const machine_t *machine, report_t *report);
