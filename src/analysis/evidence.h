/* What the parts of a diagnosis keep of the code that they saw. */
#pragma once

#include "debug/disassembly.h"
#include "debug/hooks.h"

enum { EVIDENCE_MOST_SITES = 8, EVIDENCE_MOST_CALLERS = 8 };

/* Its `cpu` is NULL where there is none. */
typedef decoded_t code_site_t;

typedef struct {
    call_frame_t frames[EVIDENCE_MOST_CALLERS]; /* the innermost ones, outermost first */
    size_t count;
} callers_t;

/* The accesses of one instruction, and the first of them. */
typedef struct {
    code_site_t code;
    uint32_t address;
    place_t place;
    uint64_t count, first_frame, last_frame;
    int scanline;
    char text[64];
} access_site_t;

typedef struct {
    access_site_t sites[EVIDENCE_MOST_SITES];
    size_t site_count;
    uint64_t count; /* with those of instructions that found no room */
} access_sites_t;

code_site_t evidence_code(const processor_t *cpu, uint32_t address);
callers_t evidence_callers(const processor_t *cpu);
/* Takes a read, a write or an event. */
void evidence_count(access_sites_t *sites, const hit_t *hit);
/* Equal for equal registers, leaving out those that count by themselves. */
uint64_t evidence_register_hash(const processor_t *cpu);
/* Such a machine runs a hundred times the instructions in a frame, so it gets fewer frames. */
bool evidence_is_costly(const machine_t *machine);
/* For a hook on the event kind of this name; 0 if the system has none. */
uint64_t evidence_event_mask(const machine_t *machine, const char *name);
