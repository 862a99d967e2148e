#include "analysis/state_difference.h"

#include <string.h>
#include <xxhash.h>

const char *state_layout_mismatch(const machine_t *first, const machine_t *second) {
    const state_t *a = &first->state, *b = &second->state;
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (a->items[i].size != b->items[i].size || strcmp(a->items[i].name, b->items[i].name) != 0)
            return a->items[i].name;
    return a->count == b->count ? NULL : a->count > b->count ? a->items[b->count].name : b->items[a->count].name;
}

const memory_t *state_entry_memory(const machine_t *machine, size_t entry) {
    for (unsigned i = 0; i < machine->memory_count; i++)
        if (!strcmp(machine->memories[i].name, machine->state.items[entry].name)) return &machine->memories[i];
    return NULL;
}

spans_t spans_of_hardware(const machine_t *machine) {
    spans_t spans = {0};
    for (size_t i = 0; i < machine->state.count; i++)
        if (machine->state.items[i].kind == STATE_HARDWARE && !machine->state.items[i].buffer)
            LIST_ADD(&spans, (span_t){i, 0, machine->state.items[i].size});
    return spans;
}

void spans_remove(spans_t *spans, span_t removed) {
    spans_t kept = {0};
    size_t removed_end = removed.offset + removed.size;
    for (size_t i = 0; i < spans->count; i++) {
        span_t span = spans->items[i];
        size_t end = span.offset + span.size;
        if (span.entry != removed.entry || removed_end <= span.offset || removed.offset >= end) {
            LIST_ADD(&kept, span);
            continue;
        }
        if (span.offset < removed.offset)
            LIST_ADD(&kept, (span_t){span.entry, span.offset, removed.offset - span.offset});
        if (removed_end < end) LIST_ADD(&kept, (span_t){span.entry, removed_end, end - removed_end});
    }
    free(spans->items);
    *spans = kept;
}

static const uint8_t *span_bytes(const span_t *span, const machine_t *machine) {
    return machine->state.items[span->entry].bytes + span->offset;
}

uint64_t spans_hash(const spans_t *spans, const machine_t *machine) {
    uint64_t hash = 0;
    for (size_t i = 0; i < spans->count; i++)
        hash = XXH3_64bits_withSeed(span_bytes(&spans->items[i], machine), spans->items[i].size, hash);
    return hash;
}

static bool span_differs(const span_t *span, const machine_t *first, const machine_t *second) {
    return memcmp(span_bytes(span, first), span_bytes(span, second), span->size) != 0;
}

bool spans_differ(const spans_t *spans, const machine_t *first, const machine_t *second) {
    for (size_t i = 0; i < spans->count; i++)
        if (span_differs(&spans->items[i], first, second)) return true;
    return false;
}

spans_t spans_differing(const spans_t *spans, const machine_t *first, const machine_t *second) {
    spans_t found = {0};
    for (size_t i = 0; i < spans->count; i++) {
        const span_t *span = &spans->items[i];
        if (!span_differs(span, first, second)) continue;
        size_t step = MIN(first->state.items[span->entry].element_size, span->size);
        bool joins = state_entry_memory(first, span->entry);
        for (span_t at = {span->entry, span->offset, step}; at.offset + step <= span->offset + span->size;
             at.offset += step) {
            if (!span_differs(&at, first, second)) continue;
            span_t *last = found.count ? &found.items[found.count - 1] : NULL;
            if (joins && last && last->entry == at.entry && last->offset + last->size == at.offset)
                last->size += step;
            else
                LIST_ADD(&found, at);
        }
    }
    return found;
}
