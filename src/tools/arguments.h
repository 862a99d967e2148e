/* Schemas and argument checks, both from a tool's declaration. */
#pragma once

#include "base/failure.h"
#include "tools/tool.h"

json_t *arguments_schema(const tool_t *tool);
const char *arguments_type_name(const param_t *param);

/* A new object with every argument under its declared name and type, or NULL. `given` may be NULL. */
json_t *arguments_check(const tool_t *tool, json_t *given, failure_t *failure);
/* The same for one value, such as a part of a file. */
json_t *arguments_check_value(const param_t *param, json_t *given, failure_t *failure);

/* A member of `options` as a new string; true and false are choices too. */
json_t *arguments_option_text(const char *name, json_t *given, failure_t *failure);

/* For checked objects. */

static inline bool arg_given(const json_t *object, const char *name) { return json_object_get(object, name); }

static inline int64_t arg_int(const json_t *object, const char *name, int64_t fallback) {
    return arg_given(object, name) ? json_integer_value(json_object_get(object, name)) : fallback;
}

static inline double arg_number(const json_t *object, const char *name, double fallback) {
    return arg_given(object, name) ? json_number_value(json_object_get(object, name)) : fallback;
}

static inline bool arg_bool(const json_t *object, const char *name, bool fallback) {
    return arg_given(object, name) ? json_is_true(json_object_get(object, name)) : fallback;
}

static inline const char *arg_text(const json_t *object, const char *name, const char *fallback) {
    return arg_given(object, name) ? json_string_value(json_object_get(object, name)) : fallback;
}

/* Whether a text argument is this choice. */
bool arg_is(const json_t *object, const char *name, const char *choice);
/* Fails if more than one of these arguments (separated by spaces) is given, or if none is and one is `needed`. */
bool arg_one_of(const json_t *object, const char *names, bool needed, failure_t *failure);
