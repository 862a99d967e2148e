/* What a failed run or case leaves behind: STEM.txt (backtrace and registers), STEM.log, STEM.mss and STEM.png. */
#pragma once

#include "cli/flags.h"

/* --artifacts, else the results folder if one was named, else vblank-failures in the working directory. */
path_t post_mortem_folder(const flags_t *flags);
/* Every file is tried, whatever became of the others. */
bool post_mortem_write(slot_t *slot, const char *stem, const char *reason, failure_t *failure);
