/* The slots of one server. */
#pragma once

#include "session/slot.h"

#define DEFAULT_SLOT "default"

struct session {
    settings_t settings;
    int64_t started_ns;

    pthread_mutex_t lock; /* of the list, the active name, and each slot's `game` and `partner` */
    LIST(slot_t *) slots;
    char active[SLOT_NAME_SIZE];
    pthread_mutex_t slot_locks[MOST_SLOTS];

    _Atomic size_t history_share; /* of the budget, for each slot */
    _Atomic int runners;          /* threads of machines that run by themselves */

    /* Set by the layer above; each is called with the slot's lock held, and may be NULL. */
    void (*stopped_by_itself)(slot_t *slot);
    void (*closing)(slot_t *slot);
    void *context;
    /* At the end of each frame of a slot with spectators. It may do what an extension may at a stop point. */
    void (*frame_shown)(void *audience, slot_t *slot);
    void *audience;
};

/* Takes over the settings. */
void session_init(session_t *session, settings_t settings);
/* Closes every slot, which writes its battery save and finishes its captures. */
void session_free(session_t *session);

/* These give a reference, for slot_release. Finding gives NULL if there is no such slot. */
slot_t *session_find_slot(session_t *session, const char *name);
slot_t *session_add_slot(session_t *session, const char *name, failure_t *failure);
size_t session_all_slots(session_t *session, slot_t *slots[MOST_SLOTS]);

/* The caller holds the slot's lock. If it was the active one, the first that is left becomes active. */
void session_close_slot(session_t *session, slot_t *slot);

void session_active_name(session_t *session, char name[SLOT_NAME_SIZE]);
void session_activate(session_t *session, const char *name);
/* Whether two names are one slot, or two that are linked: calls on them must then take turns. */
bool session_same_lane(session_t *session, const char *first, const char *second);

/* Divides the history budget among the slots, and trims those that are idle. */
void session_share_history(session_t *session);
