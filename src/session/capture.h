/* Records a slot's sound to a WAV file, or its pictures and sound to an AVI file. */
#pragma once

#include "base/avi.h"
#include "session/slot.h"
#include "session/sound_track.h"

enum { CAPTURE_MOST_SECONDS = 3600 };

typedef struct {
    const char *path;
    double most_seconds;
    void (*screen)(slot_t *slot, picture_t *picture); /* NULL for sound alone */
    avi_format_t video;                               /* but for its two rates */
} capture_request_t;

typedef struct {
    path_t path, partial_path; /* the second is where a video lies until it is stopped */
    uint64_t frames, samples, bytes;
    int width, height; /* 0 for sound alone */
    bool truncated;    /* it reached its length or size, and what came after is not in it */
    sound_summary_t summary;
} capture_report_t;

bool capture_start(slot_t *slot, const capture_request_t *request, capture_report_t *report, failure_t *failure);
/* A capture that is not stopped is finished when its game is closed. */
bool capture_stop(slot_t *slot, capture_report_t *report, failure_t *failure);
