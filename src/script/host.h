/* The slot extension that carries scripts, and what the parts of the API share.
 *
 * Read and write callbacks run inside the access. Everything else is noted and delivered at the next stop point, on a
 * machine that has been caught up. Only one script runs at a time. */
#pragma once

#include "script/script.h"

/* In the order of Mesen's enums. */
typedef enum { CALLBACK_READ, CALLBACK_WRITE, CALLBACK_EXEC, CALLBACK_EVENT } callback_kind_t;
typedef enum {
    ON_NMI,
    ON_IRQ,
    ON_START_FRAME,
    ON_END_FRAME,
    ON_RESET,
    ON_SCRIPT_ENDED,
    ON_INPUT_POLLED,
    ON_STATE_LOADED,
    ON_STATE_SAVED,
    ON_CODE_BREAK,
    ON_REPORT, /* ours: somebody is about to read the result */
    SCRIPT_EVENT_COUNT,
} script_event_t;

enum { MEMORY_TYPE_DEBUG = 0x100, AT_STOP_POINT = -1, UNATTENDED_SECONDS = 2 };

struct callback {
    script_t *script;
    int id, hook;
    callback_kind_t kind;
    script_event_t event;
    int memory_type, processor;
    uint32_t first, last;
};

/* One call of a callback. */
typedef struct {
    script_t *script;
    int id;
    callback_kind_t kind;
    uint32_t address; /* or an event's cpuType */
    int64_t value;
} notice_t;

/* A port whose buttons scripts have overridden. */
typedef struct {
    bool overridden, set_in_poll;
    uint32_t base, wanted;
} port_override_t;

/* An emu.step in progress. */
typedef struct {
    bool active;
    int type, processor, hook;
    int64_t remaining;
    uint32_t depth;
    timing_t last;
    uint32_t thread; /* that `depth` is of */
} script_step_t;

typedef struct state_keys state_keys_t;

struct host {
    slot_t *slot;
    LIST(script_t *) scripts;
    int last_script_id;
    script_log_t log;
    uint64_t announced_rows;

    script_t *running;
    control_t unattended; /* for events that come while no call is at work on the slot */
    LIST(notice_t) notices;
    size_t next_notice;
    int listeners[SCRIPT_EVENT_COUNT];
    int main_cpu_type, last_scanline;
    uint64_t skip_exec_position; /* 1 + where a state that an exec callback loaded goes on */
    script_step_t step;

    /* What an access could not do. Each action owns its data, and an ACTION_JUMP stands for `next_state` or a rewind.
     */
    LIST(action_t) deferred;
    machine_t *next_state;
    size_t actions_in_accesses;
    uint64_t travels, journalled_until; /* 1 + the position of the last script action in the journal's future */

    port_override_t ports[MACHINE_MAX_PORTS];

    uint64_t frame;   /* the overlays' clock, which never goes back */
    picture_t screen; /* the last complete frame, if `screen_is_current` */
    picture_t scratch_picture;
    buffer_t scratch;
    machine_t *scratch_machine;
    state_keys_t *state_keys;

    bool settling, polling, in_exec_callback;
    bool muted;                        /* the running callback's actions are in the journal already */
    bool draws_on_last, draws_on_next; /* which pictures what is drawn now belongs to */
    bool screen_is_current;
};

/* host.c */

/* NULL if the slot has never had a script. */
host_t *host_find(const slot_t *slot);
host_t *host_of(slot_t *slot);
static inline const access_t *host_access(const host_t *host) { return host->slot->player.hooks.inside; }
static inline void host_renew_unattended_time(host_t *host) {
    if (!host->slot->control)
        host->unattended.deadline_ns = clock_now_ns() + UNATTENDED_SECONDS * NANOSECONDS_PER_SECOND;
}
/* Notes an event for the callbacks of one script, or of all if it is NULL. */
void host_raise(host_t *host, script_t *only, script_event_t event);
/* Does what was deferred and delivers what was noted, unless a script is running or an access is in progress. */
void host_settle(host_t *host);
void host_stop(host_t *host, stop_reason_t reason, const char *message);
/* Asks for a stop point at or before the start of the next frame, if anybody listens for it. */
void host_await_frame_start(host_t *host);
void host_wake_in(host_t *host, uint64_t cycles);

/* script.c */

/* Runs a function in the script's sandbox. A failure ends the script and the run. */
bool script_enter(script_t *script, lua_CFunction body, void *argument);
/* Ends it without calling it again. */
void script_close(script_t *script, script_status_t status);
void script_log_text(script_t *script, const char *text, size_t length);
/* Keeps the value at a stack index as its result. */
void script_set_result(lua_State *lua, int index);

/* actions.c */

/* Acts now, unless an access is in progress that is not this processor's. AT_STOP_POINT waits for the end of any. */
void actions_submit(lua_State *lua, action_t action, int processor);
/* Takes the machine over; with NULL it rewinds by some frames. */
void actions_submit_jump(lua_State *lua, machine_t *state, uint64_t frames);
void actions_perform(host_t *host, action_t action);
void actions_perform_deferred(host_t *host);
void actions_drop_deferred(host_t *host);

/* callbacks.c */

int callbacks_add_reporter(lua_State *lua);
void callbacks_deliver(notice_t *notice);
/* After a reload, whose machine has none of the old hooks. */
void callbacks_hook_again(script_t *script);
void callbacks_remove_all(script_t *script);

/* input_api.c */

void input_begin_poll(host_t *host);
void input_end_poll(host_t *host);
/* Learns what is overridden from an action that no running script made. */
void input_follow(host_t *host, const action_t *action);
void input_follow_journal(host_t *host);

/* control_api.c */

/* emu.resume: the run goes on after all. */
int resume_after_break(lua_State *lua);

/* step_api.c */

void step_at_stop_point(host_t *host, bool frame_ended);
void step_cancel(host_t *host);

/* state_api.c */

void state_keys_free(state_keys_t *keys);

/* screen_api.c */

void screen_decorate(const host_t *host, bool with_hud, picture_t *picture);
/* Until this is called, a script that has looked at the screen makes the machine draw every frame. */
void screen_stop_drawing(host_t *host);

/* api.c */

void api_install(lua_State *lua, bool with_mcp);
/* Finds the machine's memories for the script's emu.memType. */
void api_bind(script_t *script);
/* Every API function starts here or in api_host. */
script_t *api_script(lua_State *lua);
static inline host_t *api_host(lua_State *lua) { return api_script(lua)->host; }
static inline machine_t *api_machine(lua_State *lua) { return api_host(lua)->slot->machine; }
/* As in Mesen, a fraction is cut off. */
lua_Integer api_integer(lua_State *lua, int index);
lua_Integer api_optional_integer(lua_State *lua, int index, lua_Integer fallback);
/* The value of an enum of `emu`, and its name. */
int api_enum(lua_State *lua, int index, const char *name);
const char *api_enum_name(lua_State *lua, const char *name, lua_Integer value);
int api_memory_type(const script_t *script, const memory_t *memory);
/* Without the argument, these give the fallback. */
memory_t *api_memory(lua_State *lua, int index, memory_t *fallback);
processor_t *api_processor(lua_State *lua, int index, processor_t *fallback);
/* Sets a field of the table on top of the stack. */
void api_set_integer(lua_State *lua, const char *key, lua_Integer value);
void api_set_boolean(lua_State *lua, const char *key, bool value);
void api_set_text(lua_State *lua, const char *key, const char *text);

extern const luaL_Reg callback_functions[], memory_functions[], control_functions[], step_functions[],
    state_functions[], input_functions[], screen_functions[], output_functions[], mcp_functions[];
