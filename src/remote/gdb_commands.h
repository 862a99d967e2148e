/* What each packet of GDB's remote protocol does, after the appendix "Remote Protocol" of its manual. */
#pragma once

#include "remote/gdb_connection.h"
#include "remote/gdb_registers.h"
#include "remote/gdb_target.h"

typedef enum { CLIENT_STAYS, CLIENT_DETACHES, CLIENT_KILLS } gdb_parting_t;

typedef struct {
    gdb_connection_t connection;
    gdb_target_t target;
    gdb_layout_t layout;
    bool names_breakpoints; /* it takes swbreak and hwbreak in a stop reply */
    bool has_description;
    int owed_step; /* 1 or -1: a step in this direction has been taken already */

    /* Of the packet in hand. */
    buffer_t packet, reply;
    enum { THEN_REPLY, THEN_RUN, THEN_NOTHING } then;
    gdb_motion_t motion;
    gdb_parting_t parting;
} gdb_client_t;

/* Both need the slot's lock, and fill in the reply. */
void gdb_command(gdb_client_t *client);
void gdb_tell_stop(gdb_client_t *client, int direction);
