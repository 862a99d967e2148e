/* The host's time. Nothing that a machine can observe depends on it. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_MS INT64_C(1000000)
#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

static inline int64_t clock_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

static inline void clock_sleep_ns(int64_t duration) {
    if (duration > 0)
        nanosleep(&(struct timespec){duration / NANOSECONDS_PER_SECOND, duration % NANOSECONDS_PER_SECOND}, NULL);
}

/* For pthread_cond_timedwait. */
static inline struct timespec clock_wall_time_in(int64_t duration) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    duration += now.tv_nsec;
    return (struct timespec){now.tv_sec + duration / NANOSECONDS_PER_SECOND, duration % NANOSECONDS_PER_SECOND};
}

static inline double clock_ms_since(int64_t start_ns) { return (double)(clock_now_ns() - start_ns) / 1e6; }
