/* The RDP's command interface: the DPC and DPS registers, DMA from RDRAM or DMEM, and the interrupt. */
#pragma once

#include "chips/rdp/rdp.h"
#include "machine/machine.h"

typedef struct n64 n64_t;

/* The RSP's COP0 registers 8 to 15 are the eight words from N64_DPC_BASE. */
enum { N64_DPC_BASE = 0x04100000, N64_DPS_BASE = 0x04200000, N64_DP_RECENT_IMAGES = 8 };

typedef struct {
    rdp_t rdp;
    uint32_t start, end, current;
    uint32_t transfer_end; /* differs from `end` while a second transfer waits */
    bool xbus, freeze, flush, start_pending, end_pending, pipe_busy;

    /* The command that is being fetched or run. A probe that hears of a write by the RDP finds its cause here. */
    uint64_t command[RDP_LONGEST_COMMAND];
    uint8_t words_fetched;
    uint32_t command_address;
    uint64_t commands_run;

    uint64_t busy_until;  /* when a real RDP would be through with the commands that have run */
    uint64_t sync_due[2]; /* when the first and the last unfinished Sync Full end; 0 for none */
    uint64_t clock_zeroed;
    uint32_t buffer_cycles, pipe_cycles, tmem_cycles;
    uint32_t test_registers[3], span_buffer[128];
    uint32_t recent_images[N64_DP_RECENT_IMAGES]; /* addresses of colour images, the latest first */
} n64_dp_t;

void n64_dp_create(n64_t *board);
void n64_dp_destroy(n64_t *board);
void n64_dp_reset(n64_t *board);
bool n64_dp_restored(n64_t *board);
void n64_dp_alarm(n64_t *board, uint64_t due);
/* For both blocks of registers. Apart from DPC_CLOCK, they change only in a write or the alarm. */
uint32_t n64_dp_peek(const n64_t *board, uint32_t address);
static inline uint32_t n64_dp_read(n64_t *board, uint32_t address) { return n64_dp_peek(board, address); }
void n64_dp_write(n64_t *board, uint32_t address, uint32_t value);
void n64_dp_describe(const machine_t *machine, report_t *report);
