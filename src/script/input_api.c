/* Buttons. What a script sets lasts until the next poll, at the end of the frame; then the port is the player's again.
 * The journal's action carries the player's buttons as its `value`, so that they are known after a rewind too. */
#include "machine/button_names.h"
#include "script/host.h"

#include <string.h>

static uint32_t buttons_in(const action_t *action) { return ((const port_input_t *)action->data)->buttons; }

void input_follow(host_t *host, const action_t *action) {
    if (action->kind == ACTION_JUMP && !action->by_script && !action->value) memset(host->ports, 0, sizeof host->ports);
    if (action->kind != ACTION_INPUT) return;
    uint32_t buttons = buttons_in(action), base = action->by_script ? (uint32_t)action->value : buttons;
    host->ports[action->target] = (port_override_t){buttons != base, .base = base, .wanted = buttons};
}

void input_follow_journal(host_t *host) {
    const timeline_t *timeline = &host->slot->timeline;
    memset(host->ports, 0, sizeof host->ports);
    for (uint64_t number = timeline->first_action; number < host->slot->player.bearings.next_action; number++)
        input_follow(host, timeline_action(timeline, number));
}

/* False if the port already has the buttons that are wanted. */
static bool plan_input(const host_t *host, int port, port_input_t *input, action_t *action) {
    const port_override_t *override = &host->ports[port];
    *input = host->slot->machine->input[port];
    bool differs = input->buttons != override->wanted;
    input->buttons = override->wanted;
    *action = (action_t){
        ACTION_INPUT,         port, .timed = override->wanted != override->base, .value = override->base, .data = input,
        .size = sizeof *input};
    return differs;
}

void input_begin_poll(host_t *host) {
    host->polling = true;
    for (int port = 0; port < MACHINE_MAX_PORTS; port++) {
        host->ports[port].wanted = host->ports[port].base;
        host->ports[port].set_in_poll = false;
    }
}

void input_end_poll(host_t *host) {
    host->polling = false;
    for (int port = 0; port < MACHINE_MAX_PORTS; port++) {
        port_override_t *override = &host->ports[port];
        if (!override->overridden) continue;
        port_input_t input;
        action_t action;
        /* In the past, the journal knows when the buttons were let go. */
        if (!override->set_in_poll && player_pending(&host->slot->player))
            override->wanted = host->slot->machine->input[port].buttons;
        else if (plan_input(host, port, &input, &action))
            actions_perform(host, action);
        override->overridden = override->wanted != override->base;
    }
    host_settle(host);
}

/* A sub-port counts on from its port, as the pads of a multitap do. */
static int check_port(lua_State *lua, int index) {
    lua_Integer port = api_optional_integer(lua, index, 0), sub_port = api_optional_integer(lua, index + 1, 0);
    int count = api_machine(lua)->system->port_count;
    if (port < 0 || sub_port < 0 || port >= count || sub_port >= count - port)
        luaL_argerror(lua, index, lua_pushfstring(lua, "the ports are 0 to %d", count - 1));
    return (int)(port + sub_port);
}

static int get_input(lua_State *lua) {
    const host_t *host = api_host(lua);
    const machine_t *machine = host->slot->machine;
    int port = check_port(lua, 1);
    uint32_t buttons = host->ports[port].overridden ? host->ports[port].wanted : machine->input[port].buttons;
    lua_newtable(lua);
    for (const button_t *button = machine->system->buttons; button->name; button++)
        api_set_boolean(lua, text_has_word(button->aliases, "pause") ? "pause" : button->name, buttons & button->mask);
    return 1;
}

/* As in Mesen, keys that the pad lacks are passed over, so that one script can serve several consoles. */
static int set_input(lua_State *lua) {
    script_t *script = api_script(lua);
    host_t *host = script->host;
    luaL_checktype(lua, 1, LUA_TTABLE);
    int port = check_port(lua, 2);
    uint32_t pressed = 0, released = 0, now = host->slot->machine->input[port].buttons;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) return luaL_argerror(lua, 1, "a table like {a = true} expected");
        bool down = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) != 0 : lua_toboolean(lua, -1);
        const button_t *button = buttons_find(host->slot->machine->system, lua_tostring(lua, -2));
        if (button) *(down ? &pressed : &released) |= button->mask;
    }
    if (host->muted) return 0;
    port_override_t *override = &host->ports[port];
    if (!override->overridden) *override = (port_override_t){true, .base = now, .wanted = now};
    override->wanted = (override->wanted & ~released) | pressed;
    override->set_in_poll = script->sets_input = true;
    port_input_t input;
    action_t action;
    if (!host->polling && plan_input(host, port, &input, &action)) actions_submit(lua, action, 0);
    return 0;
}

/* The server has no keyboard or mouse of its own. */
static int is_key_pressed(lua_State *lua) {
    luaL_checkstring(lua, 1);
    lua_pushboolean(lua, false);
    return 1;
}

static int get_mouse_state(lua_State *lua) {
    static const char *const positions[] = {"x", "y", "relativeX", "relativeY"}, *const buttons[] = {"left", "middle",
                                                                                                     "right"};
    lua_newtable(lua);
    for (size_t i = 0; i < COUNT_OF(positions); i++) api_set_integer(lua, positions[i], -1);
    for (size_t i = 0; i < COUNT_OF(buttons); i++) api_set_boolean(lua, buttons[i], false);
    return 1;
}

const luaL_Reg input_functions[] = {{"getInput", get_input},
                                    {"setInput", set_input},
                                    {"isKeyPressed", is_key_pressed},
                                    {"getMouseState", get_mouse_state},
                                    {0}};
