/* The names of buttons, keys and axes in arguments and replies. */
#pragma once

#include "machine/button_names.h"
#include "tools/call.h"

/* From an array of names. */
bool buttons_parse(call_t *call, const json_t *names, uint32_t *mask);
json_t *buttons_names(const system_t *system, uint32_t mask);
bool buttons_check_port(call_t *call, int64_t port);

/* Adds a key, or a combination such as shift+2. */
bool keys_add(call_t *call, const char *name, key_set_t *keys);
/* From an array of those, which may be NULL. */
bool keys_parse(call_t *call, const json_t *names, key_set_t *keys);

/* Replaces the buttons and keys with an array of names of either. */
bool input_parse_held(call_t *call, const json_t *names, int port, port_input_t *input);
/* Changes the axes that an object names; it may be NULL. */
bool input_parse_axes(call_t *call, json_t *axes, port_input_t *input);
/* Adds `keys` and `axes` where the system has them. */
void input_describe_extras(json_t *object, const system_t *system, const port_input_t *input);

#define BUTTONS_PARAM \
    { "buttons", ARG_LIST, "Buttons to hold, such as right, a, start; on a computer, keys too", .item = ITEM(ARG_TEXT) }
#define AXES_PARAM \
    { "axes", ARG_OBJECT, .description = "A stick, such as {\"x\": -100, \"y\": 50}: right and up are positive" }
