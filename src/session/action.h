/* Everything that reaches a machine from outside is an action, so that the journal can replay it. */
#pragma once

#include "machine/probe.h"

/* A place in a slot's time. The position counts master cycles and only grows, across resets and state loads too. */
typedef struct {
    uint64_t position;
    int held;                   /* the second processor that the debugger holds back here, or 0 */
    uint64_t held_instructions; /* and its count */
} moment_t;

typedef enum {
    ACTION_INPUT,       /* port `target` gets `data`, a port_input_t */
    ACTION_POKE,        /* `data` goes to `address` of memory `target` */
    ACTION_BUS_WRITE,   /* the same, as real accesses */
    ACTION_BUS_READ,    /* `value` real reads from there */
    ACTION_REGISTER,    /* register `address` of processor `target` gets `value` */
    ACTION_FIELD,       /* state entry `address` gets `data` */
    ACTION_RESET,       /* the reset button */
    ACTION_JUMP,        /* a state load or, if `value`, a power cycle: `data` is a compressed snapshot of everything */
    ACTION_CHEATS,      /* `data` is the new array of cheat_t */
    ACTION_CABLE,       /* plugged in if `value` */
    ACTION_CABLE_INPUT, /* `value` is the other machine's output */
    ACTION_REPLACE,     /* inside an access: it carries `value` instead */
    ACTION_MEDIUM,      /* drive `target` gets `data`, from action_medium_data */
    ACTION_BOOT,        /* from drive `target` */
    ACTION_OPTION,      /* live option `target` gets choice `value` */
    ACTION_MACHINE,     /* row `target` of the system's actions */
} action_kind_t;

/* The access during which a script acted. */
typedef struct {
    bool inside, write;
    uint8_t processor, memory;
    uint32_t address;
    uint64_t instructions;
} access_stamp_t;

typedef struct {
    action_kind_t kind;
    uint8_t target;
    bool timed;     /* input that a later action is due to release */
    bool by_script; /* and not by a tool */
    uint32_t address;
    uint64_t value;
    const void *data;
    size_t size;

    /* Stamped by the journal. */
    moment_t moment;
    access_stamp_t access;
} action_t;

/* `access` is the one in progress, or NULL at a stop point. `read` receives the bytes of a bus read; it may be NULL. */
void action_apply(const action_t *action, machine_t *machine, access_t *access, uint8_t *read);

/* The data of an ACTION_JUMP to where `machine` stands. */
buffer_t action_jump_data(machine_t *machine);

/* The data of an ACTION_MEDIUM, and back; free the medium's contents. */
buffer_t action_medium_data(const medium_t *medium);
medium_t action_medium(const action_t *action);
