/* The folders that the process's files must stay under. Every function of file.h asks, so no caller has to. Until
 * roots_add is called every path is allowed; the list is filled before any other thread uses files. */
#pragma once

#include "base/failure.h"

/* Each is allowed what the later ones are. */
typedef enum {
    ROOT_FOR_CLIENTS, /* a client may name paths in it */
    ROOT_FOR_WRITING, /* the server reads and writes files of its own choosing there */
    ROOT_FOR_READING,
} root_use_t;

void roots_add(const char *folder, root_use_t use);
/* Whether a path leads into a root once its symbolic links are followed. It need not exist. */
bool roots_allow(const char *path, root_use_t use, failure_t *failure);
/* Lifts the limit for this thread, or restores it: for a search that no client steers. */
void roots_lift(bool lifted);
