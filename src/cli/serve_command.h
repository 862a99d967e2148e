/* The transports that the flags of `serve` ask for. */
#pragma once

#include "cli/flags.h"

/* Returns the exit status. No call is running by then. */
int serve_until_ended(server_t *server, const flags_t *flags);
