/* The events of a recording that concern a computer's drives, options and switches. */
#pragma once

#include "tools/call.h"

#define PERIPHERAL_EVENTS "medium boot option action"
#define PERIPHERAL_EVENT_MEMBERS \
    {"drive", .type = ARG_TEXT}, {"writeable", .type = ARG_BOOL}, { "choice", .type = ARG_TEXT }

/* Adds nothing for an action of another kind. */
void recording_peripheral_describe(const action_t *action, const system_t *system, json_t *row);
bool recording_peripheral_parse(call_t *call, const json_t *row, action_t *action, buffer_t *data);
