/* A computer's screen as text, in replies and conditions. */
#pragma once

#include "tools/conditions.h"

/* Adds `text`, without the blanks at the ends of rows and of the screen. Nothing on a machine without a text screen. */
void put_screen_text(json_t *reply, const machine_t *machine);
/* Adds `mode`, `rows` at their full width, `text` and `cursor`. `controls` is space, question or escape. */
void put_screen_rows(json_t *reply, const machine_t *machine, int mode, const char *controls);

bool screen_text_prepare_condition(call_t *call, const json_t *given, condition_t *condition);
