/* How often each byte was run, read and written. Only the blocks that were touched take memory. */
#pragma once

#include "debug/hooks.h"

typedef enum { COUNT_EXECUTE, COUNT_READ, COUNT_WRITE, COUNT_KINDS } count_kind_t;

/* After a kind's tallies come those of the accesses among them that began at a lower byte. */
enum { TALLY_KINDS = 2 * COUNT_KINDS };

/* A zeroed one has counted nothing. It serves any machine of one game. */
typedef struct {
    struct tally **blocks[MACHINE_MAX_MEMORIES][TALLY_KINDS];
    size_t block_count[MACHINE_MAX_MEMORIES];
    uint64_t counted[MACHINE_MAX_PROCESSORS]; /* 1 + the count of each processor's latest instruction */
} access_counters_t;

typedef struct {
    uint64_t count;
    uint64_t first_cycle, last_cycle; /* of the master clock */
} access_count_t;

/* Adds a hook and returns its id. It counts what a breakpoint on the same byte would. */
int access_counters_attach(access_counters_t *counters, hooks_t *hooks);
void access_counters_time_jumped(access_counters_t *counters);
/* Frees everything and leaves them at zero. */
void access_counters_clear(access_counters_t *counters);

access_count_t access_counters_at(const access_counters_t *counters, place_t place, count_kind_t kind);

typedef struct {
    uint64_t totals[COUNT_KINDS], first_cycle, last_cycle;
    uint32_t touched_bytes, executed_bytes;
    uint32_t hottest_offset; /* of the byte that ran most often */
    uint64_t hottest_count;
} access_summary_t;

access_summary_t access_counters_sum(const access_counters_t *counters, place_t first, uint32_t length);
