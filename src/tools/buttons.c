#include "tools/buttons.h"

#include <string.h>

enum { AXIS_RANGE = 100 };

static bool no_such_button(call_t *call, const char *name) {
    buffer_t names = {0};
    for (const button_t *button = call->machine->system->buttons; button->name; button++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", button->name);
    const keyboard_service_t *keyboard = call->machine->system->keyboard;
    for (const key_name_t *key = keyboard ? keyboard->keys : NULL; key && key->name; key++)
        buffer_printf(&names, "%s %s", key == keyboard->keys ? "; and on port 0 the keys" : "", key->name);
    failure_set(&call->failure, "unknown_button", "The system %s has no button '%.40s'. It has: %s.",
                call->machine->system->name, name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool buttons_parse(call_t *call, const json_t *names, uint32_t *mask) {
    *mask = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const button_t *button = buttons_find(call->machine->system, name ? name : "");
        if (!button) return no_such_button(call, name ? name : "");
        *mask |= button->mask;
    }
    return true;
}

json_t *buttons_names(const system_t *system, uint32_t mask) {
    json_t *names = json_array();
    for (const button_t *button = system->buttons; button->name; button++)
        if (mask & button->mask) json_array_append_new(names, json_string(button->name));
    return names;
}

bool buttons_check_port(call_t *call, int64_t port) {
    const system_t *system = call->machine->system;
    if (port >= 0 && port < system->port_count) return true;
    return FAIL(&call->failure, "invalid_argument", "The system %s has the ports 0 to %d. Choose one of those.",
                system->name, system->port_count - 1);
}

static const key_name_t *find_key(const keyboard_service_t *keyboard, const char *name) {
    for (const key_name_t *key = keyboard->keys; key->name; key++)
        if (!strcasecmp(key->name, name) || text_has_word(key->aliases, name)) return key;
    return NULL;
}

static bool add_combination(const keyboard_service_t *keyboard, const char *name, key_set_t *keys) {
    /* A key may be called + itself, so the search starts after the first character. */
    const char *plus = *name && !find_key(keyboard, name) ? strchr(name + 1, '+') : NULL;
    const key_name_t *key = find_key(keyboard, plus ? path_format("%.*s", (int)(plus - name), name).text : name);
    if (!key || (plus && !add_combination(keyboard, plus + 1, keys))) return false;
    key_set_merge(keys, &key->keys);
    return true;
}

static bool add_keys(const system_t *system, const char *name, key_set_t *keys) {
    enum { LONGEST_COMBINATION = 200 };
    return system->keyboard && strlen(name) <= LONGEST_COMBINATION && add_combination(system->keyboard, name, keys);
}

bool keys_add(call_t *call, const char *name, key_set_t *keys) {
    const system_t *system = call->machine->system;
    if (add_keys(system, name, keys)) return true;
    buffer_t names = {0};
    for (const key_name_t *key = system->keyboard ? system->keyboard->keys : NULL; key && key->name; key++)
        buffer_printf(&names, " %s", key->name);
    failure_set(&call->failure, "unknown_key", "The system %s has no key '%.40s'. Its keys are:%s", system->name, name,
                names.size ? buffer_text(&names) : " none.");
    buffer_free(&names);
    return false;
}

bool keys_parse(call_t *call, const json_t *names, key_set_t *keys) {
    *keys = (key_set_t){0};
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!keys_add(call, json_string_value(json_array_get(names, i)), keys)) return false;
    return true;
}

bool input_parse_held(call_t *call, const json_t *names, int port, port_input_t *input) {
    const system_t *system = call->machine->system;
    input->buttons = 0;
    input->keys = (key_set_t){0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const button_t *button = buttons_find(system, name);
        /* A key's name goes before a button's alias: on a computer, `a` is the letter. */
        bool own_name = button && !strcasecmp(button->name, name) && name[1];
        if (!own_name && !port && add_keys(system, name, &input->keys)) continue;
        if (!button) return no_such_button(call, name);
        input->buttons |= button->mask;
    }
    return true;
}

static bool has_axes(const system_t *system) { return system->axes; }

bool input_parse_axes(call_t *call, json_t *axes, port_input_t *input) {
    const char *const *names = call->machine->system->axes, *name;
    json_t *value;
    json_object_foreach(axes, name, value) {
        if (!names) return call_unsupported(call, "analogue stick", has_axes);
        size_t axis = 0;
        while (names[axis] && strcasecmp(names[axis], name) != 0) axis++;
        if (!names[axis])
            return FAIL(&call->failure, "invalid_argument", "There is no axis '%.40s'. Use %s or %s.", name, names[0],
                        names[1]);
        json_t *number = arguments_check_value(&(param_t){name, ARG_INT, .least = -AXIS_RANGE, .most = AXIS_RANGE},
                                               value, &call->failure);
        if (!number) return false;
        input->axes[axis] = (int16_t)json_integer_value(number);
        json_decref(number);
    }
    return true;
}

static json_t *key_names(const keyboard_service_t *keyboard, key_set_t keys) {
    json_t *names = json_array();
    for (const key_name_t *key = keyboard->keys; key->name; key++) {
        key_set_t with_it = keys;
        key_set_merge(&with_it, &key->keys);
        if (memcmp(&with_it, &keys, sizeof keys) != 0) continue;
        json_array_append_new(names, json_string(key->name));
        key_set_remove(&keys, &key->keys);
    }
    return names;
}

void input_describe_extras(json_t *object, const system_t *system, const port_input_t *input) {
    if (system->keyboard) put_json(object, "keys", key_names(system->keyboard, input->keys));
    json_t *axes = system->axes ? put_json(object, "axes", json_object()) : NULL;
    for (size_t i = 0; axes && system->axes[i]; i++) put_int(axes, system->axes[i], input->axes[i]);
}
