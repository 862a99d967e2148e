#include "mcp/scheduler.h"

#include <string.h>

enum { MOST_WORKERS = MOST_SLOTS + 1, LOOK_AHEAD = 256, WORKER_STACK_BYTES = 8 << 20 };

void scheduler_init(scheduler_t *scheduler, server_t *server) {
    *scheduler = (scheduler_t){.server = server};
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->work, NULL);
    pthread_cond_init(&scheduler->progress, NULL);
}

typedef struct {
    const char *names[4];
    size_t count;
    bool all;
} lanes_t;

static lanes_t lanes_of(const call_t *call) {
    lanes_t lanes = {.names = {call->slot_name}, .count = 1};
    const json_t *slots = json_object_get(call->args, "slots");
    if ((call->tool->traits & TOOL_NAMES_SLOT) && arg_given(call->args, "name"))
        lanes.names[lanes.count++] = arg_text(call->args, "name", "");
    if (!(call->tool->traits & TOOL_ALL_SLOTS)) return lanes;
    lanes.all = !slots;
    for (size_t i = 0; i < json_array_size(slots) && i < 2; i++)
        lanes.names[lanes.count++] = json_string_value(json_array_get(slots, i));
    return lanes;
}

static bool share_a_slot(session_t *session, const call_t *first, const call_t *second) {
    lanes_t a = lanes_of(first), b = lanes_of(second);
    bool shared = a.all || b.all;
    for (size_t i = 0; i < a.count && !shared; i++)
        for (size_t j = 0; j < b.count && !shared; j++) shared = session_same_lane(session, a.names[i], b.names[j]);
    return shared;
}

/* A call without `slot` goes to the slot that is active once every earlier call that may change that has finished. */
static void settle_slots(scheduler_t *scheduler) {
    for (size_t i = 0; i < MIN(scheduler->jobs.count, LOOK_AHEAD); i++) {
        call_t *call = scheduler->jobs.items[i]->call;
        if (scheduler->jobs.items[i]->independent) continue;
        if (!*call->slot_name) session_active_name(&scheduler->server->session, call->slot_name);
        if (call->tool->traits & TOOL_ACTIVATES) return;
    }
}

static bool may_start(scheduler_t *scheduler, size_t index) {
    const call_t *call = scheduler->jobs.items[index]->call;
    if (scheduler->jobs.items[index]->started || !*call->slot_name) return false;
    for (size_t i = 0; i < index; i++) {
        const call_t *earlier = scheduler->jobs.items[i]->call;
        bool ordered = !scheduler->jobs.items[index]->independent && !scheduler->jobs.items[i]->independent;
        if (ordered && (!*earlier->slot_name || (earlier->tool->traits & call->tool->traits & TOOL_ACTIVATES)))
            return false;
        if (share_a_slot(&scheduler->server->session, earlier, call)) return false;
    }
    return true;
}

static job_t *next_job(scheduler_t *scheduler) {
    settle_slots(scheduler);
    for (size_t i = 0; i < MIN(scheduler->jobs.count, LOOK_AHEAD); i++)
        if (may_start(scheduler, i)) return scheduler->jobs.items[i];
    return NULL;
}

static void *work(void *context);

static void wake_a_worker(scheduler_t *scheduler) {
    if (!next_job(scheduler)) return;
    if (scheduler->idle_workers || scheduler->workers.count == MOST_WORKERS) {
        pthread_cond_signal(&scheduler->work);
        return;
    }
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    if (pthread_create(&thread, &attributes, work, scheduler) == 0) LIST_ADD(&scheduler->workers, thread);
    pthread_attr_destroy(&attributes);
}

static void run_job(scheduler_t *scheduler, job_t *job) {
    job->started = true;
    wake_a_worker(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
    if (!job->has_run && job->call->control.interruption != STOP_CANCELLED) call_run(job->call);
    /* Until it is off the list, later calls on its slot wait: replies on one slot keep their order. */
    job->finished(job);
    pthread_mutex_lock(&scheduler->lock);
    size_t index = 0;
    while (scheduler->jobs.items[index] != job) index++;
    LIST_REMOVE(&scheduler->jobs, index, 1);
    call_free(job->call);
    free(job);
    pthread_cond_broadcast(&scheduler->progress);
}

static void *work(void *context) {
    scheduler_t *scheduler = context;
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->closing) {
        job_t *job = next_job(scheduler);
        if (job) {
            run_job(scheduler, job);
            continue;
        }
        scheduler->idle_workers++;
        pthread_cond_wait(&scheduler->work, &scheduler->lock);
        scheduler->idle_workers--;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

static bool shares_slot_with(const job_t *job, const void *context) {
    const call_t *call = context;
    return !*job->call->slot_name || !*call->slot_name || share_a_slot(&call->server->session, job->call, call);
}

/* Waking a worker takes as long as a small call does, so a quick look at idle machines is done where it arrives. */
static bool is_quick_look(scheduler_t *scheduler, const call_t *call) {
    return (call->tool->traits & (TOOL_READ_ONLY | TOOL_SLOW | TOOL_MOVES_TIME)) == TOOL_READ_ONLY &&
           scheduler_is_idle(scheduler);
}

void scheduler_submit(scheduler_t *scheduler, job_t *job) {
    call_t *call = job->call;
    bool jumps_queue = !call->args || (call->tool->traits & TOOL_JUMPS_QUEUE);
    if (job->independent) {
        if (!*call->slot_name) session_active_name(&scheduler->server->session, call->slot_name);
        jumps_queue |= (call->tool->traits & (TOOL_NO_SLOT | TOOL_READ_ONLY | TOOL_ALL_SLOTS | TOOL_SLOW)) ==
                       (TOOL_NO_SLOT | TOOL_READ_ONLY);
    }
    job->has_run = jumps_queue || (job->can_finish_at_once && is_quick_look(scheduler, call));
    if (job->has_run) call_run(call);
    /* A client may write all its requests before it reads, so the thread that reads them must not wait to write. */
    if (jumps_queue || (job->has_run && job->can_finish_at_once(job))) {
        job->finished(job);
        call_free(call);
        free(job);
        return;
    }
    pthread_mutex_lock(&scheduler->lock);
    while (scheduler->jobs.count >= MOST_WAITING_CALLS) pthread_cond_wait(&scheduler->progress, &scheduler->lock);
    LIST_ADD(&scheduler->jobs, job);
    settle_slots(scheduler);
    /* What is ahead of it ends at once, so it answers at once and still tells where the machine came to rest. */
    for (size_t i = 0; (call->tool->traits & TOOL_INTERRUPTS) && i + 1 < scheduler->jobs.count; i++)
        if (shares_slot_with(scheduler->jobs.items[i], call))
            atomic_compare_exchange_strong(&scheduler->jobs.items[i]->call->control.interruption, &(int){STOP_NONE},
                                           STOP_PAUSED);
    wake_a_worker(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_interrupt(scheduler_t *scheduler, stop_reason_t reason,
                         bool (*chosen)(const job_t *job, const void *context), const void *context) {
    pthread_mutex_lock(&scheduler->lock);
    for (size_t i = 0; i < scheduler->jobs.count; i++) {
        control_t *control = &scheduler->jobs.items[i]->call->control;
        if ((!chosen || chosen(scheduler->jobs.items[i], context)) && control->interruption != STOP_CANCELLED)
            control->interruption = reason;
    }
    pthread_mutex_unlock(&scheduler->lock);
}

bool scheduler_is_idle(scheduler_t *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    bool idle = !scheduler->jobs.count;
    pthread_mutex_unlock(&scheduler->lock);
    return idle;
}

void scheduler_wait_until_idle(scheduler_t *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    while (scheduler->jobs.count) pthread_cond_wait(&scheduler->progress, &scheduler->lock);
    pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_free(scheduler_t *scheduler) {
    scheduler_wait_until_idle(scheduler);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->closing = true;
    pthread_cond_broadcast(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
    for (size_t i = 0; i < scheduler->workers.count; i++) pthread_join(scheduler->workers.items[i], NULL);
    free(scheduler->workers.items);
    free(scheduler->jobs.items);
}
