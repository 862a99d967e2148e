#include "session/session.h"

#include <string.h>

void session_init(session_t *session, settings_t settings) {
    *session = (session_t){.settings = settings, .started_ns = clock_now_ns(), .active = DEFAULT_SLOT};
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&session->lock, &recursive);
    for (int i = 0; i < MOST_SLOTS; i++) pthread_mutex_init(&session->slot_locks[i], &recursive);
    pthread_mutexattr_destroy(&recursive);
}

void session_free(session_t *session) {
    slot_t *slots[MOST_SLOTS];
    /* From the last, so that the first slot is the one whose work is saved last and restored next time. */
    for (size_t i = session_all_slots(session, slots); i-- > 0;) {
        pthread_mutex_t *lock = slot_lock(slots[i]);
        session_close_slot(session, slots[i]);
        pthread_mutex_unlock(lock);
        slot_release(slots[i]);
    }
    while (session->runners) clock_sleep_ns(NANOSECONDS_PER_MS);
    free(session->slots.items);
    settings_free(&session->settings);
}

static slot_t *find(const session_t *session, const char *name) {
    for (size_t i = 0; i < session->slots.count; i++)
        if (!strcmp(session->slots.items[i]->name, name)) return session->slots.items[i];
    return NULL;
}

slot_t *session_find_slot(session_t *session, const char *name) {
    pthread_mutex_lock(&session->lock);
    slot_t *slot = find(session, name);
    if (slot) slot_share(slot);
    pthread_mutex_unlock(&session->lock);
    return slot;
}

static pthread_mutex_t *unused_lock(session_t *session) {
    for (int i = 0; i < MOST_SLOTS; i++) {
        bool used = false;
        for (size_t j = 0; j < session->slots.count; j++)
            used |= session->slots.items[j]->own_lock == &session->slot_locks[i];
        if (!used) return &session->slot_locks[i];
    }
    return NULL;
}

slot_t *session_add_slot(session_t *session, const char *name, failure_t *failure) {
    pthread_mutex_lock(&session->lock);
    pthread_mutex_t *lock = unused_lock(session);
    slot_t *slot = NULL;
    if (find(session, name)) {
        failure_set(failure, "slot_exists", "There is already a slot '%s'. Choose another name, or close_slot first.",
                    name);
    } else if (!lock) {
        failure_set(failure, "too_many_slots", "There are %d slots already. Free one with close_slot.", MOST_SLOTS);
    } else {
        slot = alloc_zeroed(sizeof *slot);
        snprintf(slot->name, sizeof slot->name, "%s", name);
        slot->session = session;
        slot->lock = slot->own_lock = lock;
        slot->references = 2;
        LIST_ADD(&session->slots, slot);
    }
    pthread_mutex_unlock(&session->lock);
    return slot;
}

size_t session_all_slots(session_t *session, slot_t *slots[MOST_SLOTS]) {
    pthread_mutex_lock(&session->lock);
    size_t count = session->slots.count;
    for (size_t i = 0; i < count; i++) slots[i] = slot_share(session->slots.items[i]);
    pthread_mutex_unlock(&session->lock);
    return count;
}

void session_close_slot(session_t *session, slot_t *slot) {
    slot_unload(slot);
    pthread_mutex_lock(&session->lock);
    for (size_t i = 0; i < session->slots.count; i++)
        if (session->slots.items[i] == slot) LIST_REMOVE(&session->slots, i, 1);
    if (!strcmp(session->active, slot->name))
        session_activate(session, session->slots.count ? session->slots.items[0]->name : DEFAULT_SLOT);
    session->history_share = session->settings.history_bytes / MAX(1, session->slots.count);
    pthread_mutex_unlock(&session->lock);
    slot_release(slot);
}

void session_active_name(session_t *session, char name[SLOT_NAME_SIZE]) {
    pthread_mutex_lock(&session->lock);
    memcpy(name, session->active, SLOT_NAME_SIZE);
    pthread_mutex_unlock(&session->lock);
}

void session_activate(session_t *session, const char *name) {
    pthread_mutex_lock(&session->lock);
    snprintf(session->active, sizeof session->active, "%s", name);
    pthread_mutex_unlock(&session->lock);
}

bool session_same_lane(session_t *session, const char *first, const char *second) {
    if (!strcmp(first, second)) return true;
    pthread_mutex_lock(&session->lock);
    const slot_t *slot = find(session, first);
    bool linked = slot && slot->partner && !strcmp(slot->partner->name, second);
    pthread_mutex_unlock(&session->lock);
    return linked;
}

void session_share_history(session_t *session) {
    slot_t *slots[MOST_SLOTS];
    size_t count = session_all_slots(session, slots);
    session->history_share = session->settings.history_bytes / MAX(1, count);
    for (size_t i = 0; i < count; i++) {
        /* A busy slot trims itself at its next checkpoint. */
        pthread_mutex_t *lock = slot_try_lock(slots[i]);
        if (lock) {
            timeline_shrink(&slots[i]->timeline, session->history_share);
            pthread_mutex_unlock(lock);
        }
        slot_release(slots[i]);
    }
}
