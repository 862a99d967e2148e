/* Makes an Acorn DFS disc of loose files, whose names and addresses stand in .inf files. */
#pragma once

#include "media/disk_catalogue.h"

/* Turns "NAME" or "D.NAME" into the file's name. False if DFS has no such name. */
bool dfs_name_file(disk_file_t *file, const char *name, size_t length);
/* The first line of an .inf file: name, load and execution address in hex, then perhaps length and access. It leaves
 * `length` alone. */
bool dfs_parse_inf(const char *text, disk_file_t *file, failure_t *failure);

/* An empty 80-track .ssd image, as long as its files need. */
void dfs_start_image(buffer_t *image, const char *title);
/* Returns why the file does not fit, or NULL. A $.!BOOT sets the boot option: *EXEC for text, else *RUN. */
const char *dfs_add_file(buffer_t *image, const disk_file_t *file, const uint8_t *bytes, size_t size);
