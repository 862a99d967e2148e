#include "debug/access_counters.h"

#include <string.h>

enum { BLOCK_SIZE = 256, CYCLE_BITS = 44, HALF_COUNT_BITS = 64 - CYCLE_BITS };
#define CYCLE_MASK ((UINT64_C(1) << CYCLE_BITS) - 1)

/* Sixteen bytes: each word has a cycle, good for days of running, under one half of the count. */
struct tally {
    uint64_t high_and_first, low_and_last;
};

static access_count_t unpack(struct tally tally) {
    return (access_count_t){tally.high_and_first >> CYCLE_BITS << HALF_COUNT_BITS | tally.low_and_last >> CYCLE_BITS,
                            tally.high_and_first & CYCLE_MASK, tally.low_and_last & CYCLE_MASK};
}

static void add_one(struct tally *tally, uint64_t cycle) {
    access_count_t old = unpack(*tally);
    uint64_t count = old.count + 1;
    tally->high_and_first = count >> HALF_COUNT_BITS << CYCLE_BITS | (old.count ? old.first_cycle : cycle);
    tally->low_and_last = count << CYCLE_BITS | cycle;
}

static struct tally *tally_for(access_counters_t *counters, const memory_t *memory, uint32_t offset,
                               count_kind_t kind) {
    struct tally ***blocks = &counters->blocks[memory->index][kind];
    if (UNLIKELY(!*blocks)) {
        counters->block_count[memory->index] = (memory->size + BLOCK_SIZE - 1) / BLOCK_SIZE;
        *blocks = alloc_zeroed(counters->block_count[memory->index] * sizeof(struct tally *));
    }
    struct tally **block = &(*blocks)[offset / BLOCK_SIZE];
    if (UNLIKELY(!*block)) *block = alloc_zeroed(BLOCK_SIZE * sizeof(struct tally));
    return &(*block)[offset % BLOCK_SIZE];
}

static bool on_hit(void *context, const hit_t *hit) {
    access_counters_t *counters = context;
    if (hit->place == PLACE_NONE) return false;
    const machine_t *machine = hit->cpu->machine;
    const memory_t *memory = &machine->memories[place_memory(hit->place)];
    count_kind_t kind = hit->kind == HOOK_EXECUTE ? COUNT_EXECUTE : hit->kind == HOOK_READ ? COUNT_READ : COUNT_WRITE;
    if (kind == COUNT_EXECUTE) {
        /* A second processor offers the instruction that it stands at again when the hook moves to another machine. */
        if (counters->counted[hit->cpu->index] == hit->cpu->instructions + 1) return false;
        counters->counted[hit->cpu->index] = hit->cpu->instructions + 1;
    } else if ((hit->access->traits & ACCESS_DUMMY) && memory->bytes) {
        return false;
    }
    for (unsigned i = 0; i < hit_size(hit); i++) {
        add_one(tally_for(counters, memory, place_offset(hit->place) + i, kind), machine->cycle & CYCLE_MASK);
        if (i) add_one(tally_for(counters, memory, place_offset(hit->place) + i, kind + COUNT_KINDS), 0);
    }
    return false;
}

int access_counters_attach(access_counters_t *counters, hooks_t *hooks) {
    return hooks_add(hooks, (hook_t){HOOK_EXECUTE | HOOKS_ACCESS, .processor = ANY_PROCESSOR, .function = on_hit,
                                     .context = counters});
}

void access_counters_time_jumped(access_counters_t *counters) {
    memset(counters->counted, 0, sizeof counters->counted);
}

void access_counters_clear(access_counters_t *counters) {
    for (int memory = 0; memory < MACHINE_MAX_MEMORIES; memory++) {
        for (int kind = 0; kind < TALLY_KINDS; kind++) {
            struct tally **blocks = counters->blocks[memory][kind];
            for (size_t i = 0; blocks && i < counters->block_count[memory]; i++) free(blocks[i]);
            free(blocks);
        }
    }
    *counters = (access_counters_t){0};
}

static const struct tally *block_of(const access_counters_t *counters, place_t place, count_kind_t kind) {
    struct tally *const *blocks = counters->blocks[place_memory(place)][kind];
    return blocks ? blocks[place_offset(place) / BLOCK_SIZE] : NULL;
}

access_count_t access_counters_at(const access_counters_t *counters, place_t place, count_kind_t kind) {
    const struct tally *block = block_of(counters, place, kind);
    return block ? unpack(block[place % BLOCK_SIZE]) : (access_count_t){0};
}

static void add_byte(const access_counters_t *counters, place_t place, bool first, access_summary_t *summary) {
    bool touched = false;
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        access_count_t byte = access_counters_at(counters, place, kind);
        if (!byte.count) continue;
        touched = true;
        /* A wide access counts once, at its first byte inside the range. */
        summary->totals[kind] +=
            byte.count - (first ? 0 : access_counters_at(counters, place, kind + COUNT_KINDS).count);
        summary->first_cycle = MIN(summary->first_cycle, byte.first_cycle);
        summary->last_cycle = MAX(summary->last_cycle, byte.last_cycle);
        summary->executed_bytes += kind == COUNT_EXECUTE;
        if (kind != COUNT_EXECUTE || byte.count <= summary->hottest_count) continue;
        summary->hottest_count = byte.count;
        summary->hottest_offset = place_offset(place);
    }
    summary->touched_bytes += touched;
}

access_summary_t access_counters_sum(const access_counters_t *counters, place_t first, uint32_t length) {
    access_summary_t summary = {.first_cycle = UINT64_MAX};
    for (place_t place = first; place - first < length; place++) {
        if (block_of(counters, place, COUNT_EXECUTE) || block_of(counters, place, COUNT_READ) ||
            block_of(counters, place, COUNT_WRITE))
            add_byte(counters, place, place == first, &summary);
        else
            place |= BLOCK_SIZE - 1;
    }
    return summary;
}
