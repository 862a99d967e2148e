/* Memory and event callbacks. The registry keeps their functions under their ids, which are negative there. */
#include "script/host.h"

static int call_function(lua_State *lua) {
    notice_t *notice = lua_touserdata(lua, 1);
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, -notice->id) == LUA_TNIL) return 0;
    lua_pushinteger(lua, notice->address);
    if (notice->kind != CALLBACK_EVENT) lua_pushinteger(lua, notice->value);
    lua_call(lua, notice->kind == CALLBACK_EVENT ? 1 : 2, 1);
    if (notice->kind > CALLBACK_WRITE || lua_type(lua, -1) != LUA_TNUMBER) return 0;
    const access_t *access = host_access(notice->script->host);
    uint64_t value = (uint64_t)api_integer(lua, -1) & UINT64_MAX >> (64 - 8 * access->size);
    if (value != access->value) actions_submit(lua, (action_t){ACTION_REPLACE, .value = value}, access->cpu->index);
    return 0;
}

/* On the way forward from the past, the journal acts before a memory callback is called. One that was there the first
 * time must not act again. */
static bool has_acted_here_before(const script_t *script) {
    const host_t *host = script->host;
    uint64_t position = player_position(&host->slot->player);
    return position < host->journalled_until && position >= script->start_position &&
           script->travels_before_start < host->travels;
}

void callbacks_deliver(notice_t *notice) {
    host_t *host = notice->script->host;
    host->muted = notice->kind != CALLBACK_EVENT && has_acted_here_before(notice->script);
    host->in_exec_callback = notice->kind == CALLBACK_EXEC;
    script_enter(notice->script, call_function, notice);
    host->muted = host->in_exec_callback = false;
}

static bool on_access(void *context, const hit_t *hit) {
    const callback_t *callback = context;
    host_t *host = callback->script->host;
    if (host->running || host->slot->script_acting) return false;
    bool drew_on_last = host->draws_on_last;
    host->draws_on_last = false;
    callbacks_deliver(
        &(notice_t){callback->script, callback->id, callback->kind, hit->address, (int64_t)hit->access->value});
    host->draws_on_last = drew_on_last;
    return false;
}

static bool on_instruction_or_interrupt(void *context, const hit_t *hit) {
    const callback_t *callback = context;
    host_t *host = callback->script->host;
    notice_t notice = {callback->script, callback->id, callback->kind, .address = host->main_cpu_type};
    if (hit->kind == HOOK_EXECUTE) {
        if (!hit->cpu->index && host->skip_exec_position == player_position(&host->slot->player) + 1) return false;
        notice.address = hit->address;
        notice.value = machine_peek(hit->cpu->machine, hit->through, hit->address);
    }
    LIST_ADD(&host->notices, notice);
    return true;
}

static void hook(callback_t *callback) {
    static const hook_kind_t kinds[] = {HOOK_READ, HOOK_WRITE, HOOK_EXECUTE};
    hook_t wanted = {.halts = true, .function = on_instruction_or_interrupt, .context = callback};
    if (callback->kind == CALLBACK_EVENT) {
        wanted.kinds = callback->event == ON_NMI ? HOOK_NMI : callback->event == ON_IRQ ? HOOK_IRQ : 0;
    } else {
        wanted.memory = callback->script->memories[callback->memory_type];
        wanted.kinds = wanted.memory ? kinds[callback->kind] : 0;
        wanted.first = callback->first;
        wanted.last = callback->last;
        wanted.processor = callback->processor;
    }
    if (callback->kind <= CALLBACK_WRITE) {
        wanted.function = on_access;
        wanted.halts = callback->processor > 0; /* which keeps a second processor in step with the first */
    }
    callback->hook = wanted.kinds ? hooks_add(&callback->script->host->slot->player.hooks, wanted) : 0;
}

void callbacks_hook_again(script_t *script) {
    for (size_t i = 0; i < script->callbacks.count; i++) hook(script->callbacks.items[i]);
}

static int add(lua_State *lua, callback_t wanted) {
    script_t *script = wanted.script = api_script(lua);
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    if (script->callbacks.count == MOST_CALLBACKS || script->last_callback_id == INT32_MAX)
        return luaL_error(lua, "a script may have %d callbacks. Give one callback a range", MOST_CALLBACKS);
    wanted.id = ++script->last_callback_id;
    lua_pushvalue(lua, 1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, -wanted.id);
    callback_t *callback = alloc_copy(&wanted, sizeof wanted);
    LIST_ADD(&script->callbacks, callback);
    hook(callback);
    if (wanted.kind == CALLBACK_EVENT && !script->host->listeners[wanted.event]++ && wanted.event == ON_START_FRAME)
        host_await_frame_start(script->host);
    lua_pushinteger(lua, wanted.id);
    return 1;
}

static void remove_at(script_t *script, size_t index) {
    callback_t *callback = script->callbacks.items[index];
    hooks_remove(&script->host->slot->player.hooks, callback->hook);
    if (callback->kind == CALLBACK_EVENT) script->host->listeners[callback->event]--;
    LIST_REMOVE(&script->callbacks, index, 1);
    free(callback);
}

void callbacks_remove_all(script_t *script) {
    while (script->callbacks.count) remove_at(script, script->callbacks.count - 1);
}

static int add_memory_callback(lua_State *lua) {
    machine_t *machine = api_machine(lua);
    callback_kind_t kind = api_enum(lua, 2, "callbackType");
    lua_Integer first = api_integer(lua, 3), last = api_optional_integer(lua, 4, first);
    const memory_t *memory = api_memory(lua, 6, api_processor(lua, 5, machine->processors)->bus->memory);
    const processor_t *cpu = api_processor(lua, 5, &machine->processors[memory->processor]);
    if (first < 0 || (uint64_t)first >= memory->size)
        luaL_argerror(lua, 3, lua_pushfstring(lua, "%s has %I bytes", memory->name, (lua_Integer)memory->size));
    luaL_argcheck(lua, last >= first, 4, "the range ends before it starts");
    return add(lua, (callback_t){.kind = kind,
                                 .memory_type = api_memory_type(api_script(lua), memory),
                                 .processor = cpu->index,
                                 .first = (uint32_t)first,
                                 .last = (uint32_t)MIN((uint64_t)last, memory->size - 1)});
}

static int add_event_callback(lua_State *lua) {
    return add(lua, (callback_t){.kind = CALLBACK_EVENT, .event = api_enum(lua, 2, "eventType")});
}

int callbacks_add_reporter(lua_State *lua) {
    return add(lua, (callback_t){.kind = CALLBACK_EVENT, .event = ON_REPORT});
}

/* The reference says it all, so Mesen's further arguments are ignored. */
static int remove_callback(lua_State *lua) {
    script_t *script = api_script(lua);
    lua_Integer id = api_integer(lua, 1);
    for (size_t i = 0; i < script->callbacks.count; i++) {
        if (script->callbacks.items[i]->id != id) continue;
        remove_at(script, i);
        lua_pushnil(lua);
        lua_rawseti(lua, LUA_REGISTRYINDEX, -id);
    }
    return 0;
}

const luaL_Reg callback_functions[] = {{"addMemoryCallback", add_memory_callback},
                                       {"addEventCallback", add_event_callback},
                                       {"removeMemoryCallback", remove_callback},
                                       {"removeEventCallback", remove_callback},
                                       {0}};
