/* The conditions that run_until waits for and run_back looks for. */
#pragma once

#include "session/run.h"
#include "tools/call.h"

typedef struct condition {
    const processor_t *cpu;
    /* Asked at the end of each frame; or before each instruction, or at every stop point. NULL if only `hook` tells. */
    bool (*holds)(struct condition *condition, machine_t *machine);
    enum { EACH_FRAME, EACH_INSTRUCTION, EACH_STOP_POINT } when;
    hook_t hook;          /* where execution meets it; no kinds if that is not how it is met */
    bool needs_live_slot; /* it cannot be judged in a replay */
    bool needs_pictures, is_breakpoint, shows_screen_text;
    void (*release)(struct condition *condition); /* may be NULL */

    slot_t *slot;
    union {
        expression_t *expression;
        struct {
            unsigned memory;
            uint32_t address, size;
            uint64_t value, mask;
        } equals;
        struct {
            const char *text;
            uint64_t last_seen;
        } log;
        struct {
            picture_t last;
            int64_t frames_wanted, frames_same; /* frames_wanted is 0 when it waits for a change */
        } screen;
        struct {
            buffer_t wanted, screen;
        } text;
        void *context;
    };
} condition_t;

extern const param_t condition_members[];

/* `given` has been checked against condition_members. */
bool condition_create(call_t *call, const json_t *given, condition_t *condition);
void condition_free(condition_t *condition);
