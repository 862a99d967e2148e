/* A slot under GDB's control: its breakpoints and watchpoints, and running in both directions. */
#pragma once

#include "session/slot.h"

enum { GDB_MOST_POINTS = 4096 };

/* GDB's numbers, in Z packets and in stop replies. */
typedef enum { POINT_SOFTWARE, POINT_HARDWARE, POINT_WRITE, POINT_READ, POINT_ACCESS } gdb_point_type_t;
enum { GDB_SIGINT = 2, GDB_SIGTRAP = 5, GDB_SIGABRT = 6, GDB_SIGSEGV = 11 };

typedef struct {
    gdb_point_type_t type;
    uint64_t address; /* as GDB gave it */
    uint32_t length;
    hook_t hook;
} gdb_point_t;

typedef struct {
    int signal; /* 0 while it runs, and if it ended without a stop to tell of */
    bool at_point, at_start_of_history;
    gdb_point_t point;
} gdb_stop_t;

typedef struct {
    bool steps;
    uint32_t range_start, range_end; /* stepping goes on while pc is in this */
} gdb_motion_t;

typedef struct {
    slot_t *slot;
    bool closed; /* its game was closed or replaced */
    bool was_running;
    LIST(gdb_point_t) points;
    gdb_stop_t stop;
    gdb_motion_t motion;
    int step_hook;
    uint64_t instructions_before;

    /* Asked at least once a frame while the machine moves. True stops it with SIGINT. */
    bool (*interrupted)(void *context);
    void *context;
} gdb_target_t;

/* All but gdb_target_run need the slot's lock, and a game that is not `closed`. Attaching stops the machine. */
void gdb_target_attach(gdb_target_t *target, slot_t *slot);
void gdb_target_detach(gdb_target_t *target);

/* Both may be repeated. Adding is false when there are too many. */
bool gdb_target_add_point(gdb_target_t *target, gdb_point_type_t type, uint64_t address, uint32_t length);
void gdb_target_remove_point(gdb_target_t *target, gdb_point_type_t type, uint64_t address, uint32_t length);

/* These leave the reason in `stop`. Running takes the lock itself and lets other clients in between frames. */
void gdb_target_run(gdb_target_t *target, gdb_motion_t motion);
void gdb_target_run_back(gdb_target_t *target, bool one_step);
