/* Shares one machine's probe among all who listen: breakpoints, traces, steps, scripts and replays. */
#pragma once

#include "machine/probe.h"

typedef enum {
    HOOK_READ = FLAG_WATCH_READ,
    HOOK_WRITE = FLAG_WATCH_WRITE,
    HOOK_EXECUTE = FLAG_WATCH_EXECUTE,
    HOOK_IRQ = 1 << 3,
    HOOK_NMI = 1 << 4,
    HOOK_BRK = 1 << 5,
    HOOK_RESET = 1 << 6,
    HOOK_CALL = 1 << 7,
    HOOK_UNWOUND = 1 << 8,
    HOOK_HALT = 1 << 9,
    HOOK_EVENT = 1 << 10,
    HOOK_LOG = 1 << 11,
    HOOKS_ACCESS = HOOK_READ | HOOK_WRITE,
    HOOKS_INTERRUPT = HOOK_IRQ | HOOK_NMI | HOOK_BRK,
} hook_kind_t;

enum { ANY_PROCESSOR = -1 };

typedef struct {
    hook_kind_t kind;
    processor_t *cpu;
    const memory_t *through; /* the memory type that `address` is in */
    uint32_t address;        /* accessed, about to be executed, or called */
    place_t place;
    access_t *access;              /* HOOKS_ACCESS */
    const call_frame_t *call;      /* HOOK_CALL and HOOKS_INTERRUPT */
    const hardware_event_t *event; /* HOOK_EVENT */
    const char *source, *text;     /* HOOK_LOG; HOOK_HALT has the instruction as `text` */
} hit_t;

/* How many bytes from `address` and `place` upwards it concerns. */
static inline unsigned hit_size(const hit_t *hit) { return hit->access && hit->access->size ? hit->access->size : 1; }

typedef struct {
    unsigned kinds;
    /* Limits reads, writes and execution to a range. NULL is everywhere, which slows the machine down. */
    const memory_t *memory;
    uint32_t first, last;
    int processor;   /* an index, or ANY_PROCESSOR */
    uint64_t events; /* HOOK_EVENT: a bit for each kind wanted */
    /* The function may return true, to stop the machine: before the instruction, or else at the next stop point.
     * Hooks that do not halt hear of an instruction only once none has stopped before it. */
    bool halts;
    bool passive; /* sets no flags: it hears only what others have flagged */
    bool (*function)(void *context, const hit_t *hit);
    void *context;

    int id;
    place_t fixed_place; /* of `first`, if the range of an address space stands for its bytes; else PLACE_NONE */
    uint64_t heard[MACHINE_MAX_PROCESSORS]; /* 1 + the count of the latest instruction that it was told of */
} hook_t;

typedef struct {
    machine_t *machine;
    LIST(hook_t) list;
    int last_id;
    bool removed, stale_flags;
    bool lockstep;          /* a hook may stop a second processor, which must then not lag */
    const access_t *inside; /* the access that hooks are being told of */
} hooks_t;

/* The struct must stay where it is while the machine lives. */
void hooks_attach(hooks_t *hooks, machine_t *machine);
void hooks_free(hooks_t *hooks);

/* Both may be called from a hook. Ids are above 0; removing 0 does nothing. */
int hooks_add(hooks_t *hooks, hook_t hook);
void hooks_remove(hooks_t *hooks, int id);

/* Before each run: tidies up after removals. */
void hooks_prepare(hooks_t *hooks);
/* After the machine has jumped in time. */
void hooks_forget_position(hooks_t *hooks);
/* For what the probe does not report by itself. True if a hook wants to stop. */
bool hooks_dispatch(hooks_t *hooks, const hit_t *hit);

const char *hook_kind_name(hook_kind_t kind);
