/* Why a program is stuck or shows nothing. The shadow replays history and runs on beyond the present. */
#pragma once

#include "analysis/blank_screen.h"
#include "analysis/crash_watch.h"
#include "analysis/hang_search.h"
#include "analysis/unset_ram.h"

enum { DIAGNOSIS_MOST_RECENT_FRAMES = 60 };

typedef struct {
    int frames_examined;
    int count, without_input, without_wait;
    uint64_t frames[DIAGNOSIS_MOST_RECENT_FRAMES];
    code_site_t busy_at; /* at the end of the last frame that had no wait */
} lag_t;

typedef struct {
    crash_t crash;
    hang_t hang;
    blank_screen_t blank;
    bool blank_passes; /* there is a picture at the end of the run ahead */
    access_sites_t late_video_writes, unset_reads;
    lag_t lag;

    bool from_power_on;
    uint64_t unset_ram_frames; /* from power-on */
    uint64_t first_recent_frame, last_frame;
} diagnosis_t;

/* Fills a zeroed diagnosis, whose sites point into the shadow. If it is interrupted, what was found so far stands. */
stop_reason_t diagnosis_make(slot_t *slot, diagnosis_t *diagnosis, control_t *control);
