/* Makes the patches that patch.h applies. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

/* Each appends the patch that turns `source` into `target`. Both of those start with `header_size` bytes of a copier's,
 * which the patch leaves out. IPS fails with `too_large` for a change beyond its 16 MB. */
bool patch_write_ips(const buffer_t *source, const buffer_t *target, size_t header_size, buffer_t *patch,
                     failure_t *failure);
void patch_write_bps(const buffer_t *source, const buffer_t *target, size_t header_size, buffer_t *patch);

/* The end of the run of bytes from `at` in which the target differs from the source, or does not. */
size_t patch_run_end(const buffer_t *source, const buffer_t *target, size_t at, bool differing);
