/* Looks for the input that leads to a goal, on copies of a machine and on every core. */
#pragma once

#include "session/slot.h"

enum { SEARCH_MOST_CHOICES = 64 };

typedef struct {
    const expression_t *goal, *maximize; /* one may be NULL */
    int port;
    port_input_t choices[SEARCH_MOST_CHOICES];
    size_t choice_count;
    uint32_t hold_frames, most_frames;
    uint64_t seed;
    size_t width; /* of the one beam to try; 0 widens it until the goal is met */

    /* Results. */
    bool found, exhausted;  /* `exhausted`: every sequence was tried */
    LIST(uint8_t) sequence; /* of choices: the answer, or else the best so far. The caller frees it */
    uint32_t frames;        /* its length; the last choice may be cut short */
    int64_t best_value;
    uint64_t end_hash, frames_tried, duplicates;
    size_t threads, widest;
} input_search_t;

/* Unless it is interrupted, the result depends on the machine's state and the search alone. */
stop_reason_t input_search_run(slot_t *slot, input_search_t *search, control_t *control);
