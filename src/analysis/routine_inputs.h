/* The routine that made the bytes of a trail, and the data that it read without writing it. */
#pragma once

#include "analysis/access_log.h"

enum { MOST_INPUT_RANGES = 4 };

typedef struct {
    place_t first;
    uint32_t length;
    place_t near_writes; /* the first that was read while the trail's bytes were made, or PLACE_NONE */
    uint64_t weight;
} input_range_t;

typedef struct {
    size_t depth;    /* of the routine on the call stack; 0 if it was never called */
    bool whole_call; /* the log holds its entry and its return */
    int count;
    input_range_t ranges[MOST_INPUT_RANGES]; /* the likeliest source first */
} routine_inputs_t;

/* The log has the writes. */
routine_inputs_t routine_inputs_find(const machine_t *machine, const access_log_t *log, const byte_trail_t *trail);
