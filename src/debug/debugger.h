/* What is always on for a machine: its labels, breakpoints, log and code/data log, and why it last stopped. */
#pragma once

#include "base/control.h"
#include "debug/breakpoints.h"
#include "debug/responses.h"
#include "debug/text_log.h"

typedef struct {
    stop_reason_t reason;
    hit_record_t hit; /* its kind is 0 unless a hook caused the stop */
    int breakpoint;   /* its id, for STOP_BREAKPOINT */
    bool in_partner;  /* it was the machine at the other end of the cable that stopped */
    char message[256];
} stop_t;

typedef struct debugger {
    machine_t *machine;
    hooks_t *hooks;
    labels_t labels;
    breakpoints_t breakpoints;
    text_log_t log;
    bool echo_log; /* to stderr */
    stop_t stop;
    register_writes_t response; /* due before the main CPU runs on from `response_address` */
    uint32_t response_address;
    /* 1 + the count of the instruction that each processor was stopped before. No breakpoint halts there again. */
    uint64_t leaving[MACHINE_MAX_PROCESSORS];
    uint32_t leaving_address[MACHINE_MAX_PROCESSORS];
} debugger_t;

/* A zeroed debugger is empty. Labels, the log and the breakpoints' descriptions outlast a detach. */
void debugger_attach(debugger_t *debugger, hooks_t *hooks);
void debugger_detach(debugger_t *debugger);
void debugger_free(debugger_t *debugger);
/* Labels, breakpoints and the code/data log, from a machine of the same game. */
void debugger_copy_work(debugger_t *debugger, const debugger_t *source);

void debugger_log(debugger_t *debugger, const char *source, const char *text);

/* Ends the run at the next stop point. The first reason stands, except that anything outranks STOP_DONE. */
void debugger_stop(debugger_t *debugger, stop_reason_t reason);
/* The same from a hook; it returns true for the hook to pass on. */
bool debugger_stop_at(debugger_t *debugger, stop_reason_t reason, const hit_t *hit, int breakpoint);

/* The processor goes on from the instruction that it stands at, whatever breakpoint is on it. */
void debugger_leave(debugger_t *debugger, const processor_t *cpu);
bool debugger_is_leaving(const debugger_t *debugger, const hit_t *hit);
void debugger_time_jumped(debugger_t *debugger);
