/* An open page of the viewer. Whichever thread holds the machine leaves pictures, sound and reports here, and the
 * page's own thread sends them, so a slow page loses frames and delays nobody. */
#pragma once

#include "remote/viewer.h"

enum { MOST_PAGES = 32, REMEMBERED_CALLS = 100 };

typedef struct {
    picture_t picture;
    bool has_picture;
    buffer_t sound; /* stereo samples of 16 bits */
    double sound_rate;
    json_t *report; /* may be NULL */
} parcel_t;

typedef struct {
    int64_t id;
    slot_t *slot; /* NULL while there is no game to show */

    /* Under the slot's lock. */
    port_input_t held; /* what this page's player holds on the machine */
    int frames_to_hold;
    int64_t next_picture_ns, next_report_ns;

    pthread_mutex_t lock; /* of what follows */
    pthread_cond_t news;
    parcel_t parcel;
    json_t *inputs; /* that have yet to reach the machine */
} page_t;

typedef struct {
    uint64_t change; /* numbers the starts and ends of all calls */
    const void *running;
    const char *tool, *outcome; /* `outcome` is NULL while it runs */
    char slot[SLOT_NAME_SIZE], arguments[200];
    double duration_ms;
} seen_call_t;

struct viewer {
    scheduler_t *scheduler;
    server_t *server;

    pthread_rwlock_t pages_lock; /* taken after a slot's, and before a page's */
    LIST(page_t *) pages;
    int64_t last_page_id;

    /* Under the server's lock. */
    seen_call_t calls[REMEMBERED_CALLS];
    uint64_t call_count, call_changes;
};

/* viewer_stream.c. Sends one slot's news until the page closes or another machine takes the slot's place. */
void viewer_stream(viewer_t *viewer, const http_request_t *request);
void viewer_frame_shown(void *audience, slot_t *slot);

/* viewer_report.c. The first needs the slot's lock. */
json_t *viewer_report_machine(server_t *server, slot_t *slot, bool in_a_run);
json_t *viewer_report_slots(server_t *server);
void viewer_observe_call(void *observer, const call_t *call, bool ended);
/* Those that started or ended after change number `*seen`, which moves on. */
json_t *viewer_report_calls(viewer_t *viewer, uint64_t *seen);

/* viewer_input.c. An input is all that the player holds: {buttons, axes, keys, character}. Queueing takes it over. */
void viewer_queue_input(page_t *page, json_t *input);
/* With the slot's lock. False if there was none. */
bool viewer_apply_input(page_t *page);
