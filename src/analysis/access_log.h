/* Every byte that one processor and the DMA units read and wrote around the writes of a trail, recorded by replay. */
#pragma once

#include "analysis/byte_trail.h"

typedef enum { LOG_READ, LOG_WRITE, LOG_DMA_READ, LOG_DMA_WRITE, LOG_PORT_READ, LOG_CALL } log_kind_t;

typedef struct {
    uint64_t position;
    place_t place;
    uint8_t kind, value;
    uint8_t depth;           /* of the call stack; a call counts itself */
    uint8_t interrupt_depth; /* of the innermost interrupt on it, or 0 */
} logged_access_t;

typedef struct {
    LIST(logged_access_t) accesses; /* the caller frees them */
    bool overflowed;                /* so it covers less than was asked */

    bool has_writes;                 /* all of the trail's */
    size_t writes[PIXEL_MOST_BYTES]; /* where they are in `accesses` */
} access_log_t;

/* Replaces the log's contents with the time from `lead` cycles before the first write to `lag` after the last. */
stop_reason_t access_log_record(slot_t *slot, access_log_t *log, const byte_trail_t *trail, uint64_t lead, uint64_t lag,
                                control_t *control);
