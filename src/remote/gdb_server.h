/* The GDB server: a port on the loopback address, and one debugger at a time on the active slot. */
#pragma once

#include "tools/server.h"

typedef struct gdb_server gdb_server_t;

/* Port 0 picks a free one. It says on stderr where it listens. */
gdb_server_t *gdb_server_open(server_t *server, int port, failure_t *failure);
/* A debugger that is waiting for the program learns its exit status. NULL does nothing. */
void gdb_server_close(gdb_server_t *gdb, int exit_status);

/* Either serves debuggers on a thread of its own, until it is closed ... */
void gdb_server_start(gdb_server_t *gdb);

/* ... or on the caller's. */
bool gdb_server_has_caller(gdb_server_t *gdb, int timeout_ms);
/* Serves it until it leaves, or until `over` says so, which is asked at least once a frame. False if it killed the
 * program. */
bool gdb_server_serve(gdb_server_t *gdb, bool (*over)(void *context), void *context);
