/* Registers and their values in arguments. */
#pragma once

#include "tools/call.h"

/* A number, a boolean or an address. */
bool register_value(call_t *call, const char *name, json_t *given, const processor_t *cpu, uint64_t *value);
/* The action that sets a register; one of another kind for a name that replies merely add to the registers. */
bool register_argument(call_t *call, const processor_t *cpu, const char *name, json_t *given, action_t *action);
