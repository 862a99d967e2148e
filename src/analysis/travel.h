/* Finding moments in the past. Each function leaves the shadow at the moment, for replay_travel, and returns
 * STOP_CONDITION; or STOP_DONE if history does not hold one; or why it was interrupted. The live machine stays put. */
#pragma once

#include "analysis/history_search.h"

/* The start of the frame `frames` before this one, after whatever was done to the machine there. */
stop_reason_t travel_to_frame(slot_t *slot, uint64_t frames, control_t *control);

/* Before the instruction that began `*instructions` instructions ago. On STOP_DONE, `*instructions` is how many history
 * holds. */
stop_reason_t travel_to_instruction(slot_t *slot, int processor, uint64_t *instructions, control_t *control);
/* A step may begin in the middle of a wait. Noting the place lets a step back end exactly there. */
void travel_note_step(slot_t *slot, const processor_t *cpu);

typedef struct {
    /* Without `holds` and `hook`, it looks for the latest hit of a breakpoint that halts. */
    bool (*holds)(void *context, machine_t *machine); /* asked before each instruction of `processor` */
    void *context;
    hook_t hook; /* of the live machine: execution here is what it looks for */
    int processor;
    uint64_t most_frames;
    /* Or it looks for the latest hit of one of these hooks. An access by the instruction just done counts too. */
    const hook_t *hooks;
    size_t hook_count;

    /* Results. */
    uint64_t frames_searched;
    hit_record_t hit;
    int breakpoint;
} travel_goal_t;

stop_reason_t travel_to_goal(slot_t *slot, travel_goal_t *goal, control_t *control);
