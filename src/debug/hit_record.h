/* A hit, kept after the machine has moved on. */
#pragma once

#include "debug/expression.h"
#include "debug/hooks.h"

typedef struct {
    hook_kind_t kind; /* 0 for none */
    uint8_t processor, through;
    uint8_t size, traits, mode;
    uint64_t value, old_value;
    uint32_t address;
    place_t place;
    uint32_t pc; /* the instruction that made the access, or that is about to run */
    place_t pc_place;
    uint64_t frame, cycle;
    int scanline;
} hit_record_t;

hit_record_t hit_record(const hit_t *hit);
/* Of a processor that a program has sent to its reset address: `pc` is the instruction that did. */
hit_record_t hit_record_of_restart(const processor_t *cpu);
/* What conditions see of a hit. */
expression_context_t hit_context(const hit_t *hit);
/* What they see between hits. */
expression_context_t hit_context_at_rest(const processor_t *cpu);

/* A dummy cycle matters to a register; elsewhere it would only double the hits of a read-modify-write. */
static inline bool hit_is_idle_access(const hit_t *hit) {
    return hit->access && (hit->access->traits & ACCESS_DUMMY) &&
           (hit->place == PLACE_NONE || hit->cpu->machine->memories[place_memory(hit->place)].bytes);
}
