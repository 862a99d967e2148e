/* The flags of `vblank run` that choose a system's options. */
#pragma once

#include "cli/flags.h"

/* On wrong usage it says why on stderr. */
bool run_options_check(const flags_t *flags);
/* The `options` that go with these arguments of load_rom. */
json_t *run_options(const flags_t *flags, const settings_t *settings, const json_t *arguments);
