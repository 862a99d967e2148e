/* Types on a computer's keyboard at the pace of its firmware. */
#pragma once

#include "tools/stepping.h"

typedef struct {
    call_t *call;
    LIST(uint32_t) text;
    typing_t typing;
    size_t typed;     /* characters whose keys have been pressed */
    bool cut_short;   /* the machine stopped while the last of them was down */
    bool gave_up;     /* a program never came back to the firmware's keyboard routine */
    bool more_to_run; /* the caller runs on afterwards, so no frame need be drawn */
} typist_t;

/* Fails, naming the character, if one has no key. Free the typist either way. */
bool typist_prepare(typist_t *typist, call_t *call, const char *text, bool raw);
stop_reason_t typist_type(typist_t *typist);
void typist_free(typist_t *typist);

/* Presses the keys that bring BASIC's prompt nearer. The caller runs on afterwards. */
stop_reason_t typist_head_for_prompt(call_t *call);

bool system_has_keyboard(const system_t *system);
