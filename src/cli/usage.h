/* The help, the man page and shell completion, all written from the table of flags. */
#pragma once

#include "base/buffer.h"

void usage_write_help(buffer_t *text);
void usage_write_man_page(buffer_t *text);
/* For bash, zsh or fish. It writes nothing for another shell. */
void usage_write_completion(const char *shell, buffer_t *text);
