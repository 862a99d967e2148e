/* One case of `vblank test` as it runs, on a server of its own. */
#pragma once

#include "cli/flags.h"
#include "cli/test_cases.h"
#include "tools/call.h"

typedef struct {
    test_case_t *test;
    const json_t *expect;
    server_t server;
    slot_t *slot; /* NULL until the game is loaded */
    int64_t deadline_ns;
    bool updating;

    /* Why it does not pass. The code is "unmet" while waiting may help, and "failed" when the game is at fault. */
    failure_t fault;
    picture_t expected; /* may be empty */
} trial_t;

/* Runs the case and fills in its results. `stem` starts the names of the files that a failure leaves. */
void trial_run_case(test_case_t *test, const flags_t *flags, const char *stem);

/* These set the trial's fault when they fail. The call takes its arguments over. */
json_t *trial_call(trial_t *trial, const char *tool, json_t *arguments);
bool trial_advance(trial_t *trial, int64_t frames);
bool trial_type(trial_t *trial, const char *text);
/* Waits as long as the case allows for all that it expects. With `record`, what can be updated is. */
bool trial_check(trial_t *trial, bool record);
/* The screen, or the part that the case crops. */
bool trial_picture(trial_t *trial, picture_t *picture);
