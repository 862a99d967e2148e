/* Runs calls on worker threads: those on one slot in order of arrival, those on different slots in parallel. */
#pragma once

#include "tools/call.h"

enum { MOST_WAITING_CALLS = 10000 };

typedef struct job {
    call_t *call;
    /* Called after the call has run or, if it was cancelled first, in place of it. The scheduler then frees both. */
    void (*finished)(struct job *job);
    /* Whether `finished` can send the result now without waiting for the client to read. If it is NULL the job
     * is never run by the thread that submits it, unless its tool jumps the queue. */
    bool (*can_finish_at_once)(const struct job *job);
    /* Its client is one of several, and no order holds between their calls: it goes to the slot that is active when
     * it arrives, and waits only for calls on that slot. */
    bool independent;
    bool started, has_run;
} job_t;

typedef struct {
    server_t *server;
    pthread_mutex_t lock;
    pthread_cond_t work, progress;
    LIST(job_t *) jobs; /* unfinished, in order of arrival */
    LIST(pthread_t) workers;
    size_t idle_workers;
    bool closing;
} scheduler_t;

void scheduler_init(scheduler_t *scheduler, server_t *server);
/* Waits for every job. */
void scheduler_free(scheduler_t *scheduler);

/* Waits while too many are queued. */
void scheduler_submit(scheduler_t *scheduler, job_t *job);
/* Interrupts the jobs for which `chosen` is true; all of them if it is NULL. */
void scheduler_interrupt(scheduler_t *scheduler, stop_reason_t reason,
                         bool (*chosen)(const job_t *job, const void *context), const void *context);
bool scheduler_is_idle(scheduler_t *scheduler);
void scheduler_wait_until_idle(scheduler_t *scheduler);
