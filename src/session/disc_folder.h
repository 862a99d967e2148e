/* A host folder as an Acorn DFS disc. */
#pragma once

#include "base/file.h"

/* Makes an .ssd image. A file with an .inf beside it must fit; any other that does not is named in `left_out`. */
bool disc_folder_read(const char *folder, buffer_t *image, buffer_t *left_out, failure_t *failure);
