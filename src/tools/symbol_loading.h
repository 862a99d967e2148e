/* Symbol files on the host. */
#pragma once

#include "debug/symbol_file.h"
#include "tools/call.h"

/* Adds a file's labels and returns what was read and skipped; NULL, with the labels unchanged, on failure. */
json_t *symbols_load(const char *path, const symbol_options_t *options, machine_t *machine, labels_t *labels,
                     failure_t *failure);

/* Adds the labels that come with a game: a built-in ROM's own, or those of the symbol files that share its name. Each
 * file gets a row in `reports`; one that cannot be read is reported there and does not stop the load. */
void symbols_load_beside(const game_t *game, machine_t *machine, labels_t *labels, json_t *reports);

/* Adds the labels that were made by hand for one machine to those of another. The names of those whose place it lacks
 * go to `lost`. */
void symbols_carry_over(const debugger_t *from, machine_t *machine, labels_t *labels, json_t *lost);

/* The files that were named for a slot, which a reload reads again: an array of {path, format?, cpuType?}, or NULL. */
const json_t *symbols_remembered(const slot_t *slot);
/* `format` and `cpu_type` may be NULL. */
void symbols_remember(slot_t *slot, const char *path, const char *format, const char *cpu_type);
void symbols_remember_all(slot_t *slot, const json_t *files);
void symbols_forget(slot_t *slot);
/* Adds the labels of such files. Each gets a row in `reports`, as for symbols_load_beside. */
void symbols_load_again(const json_t *files, machine_t *machine, labels_t *labels, json_t *reports);
/* Adds only their source lines, which saved work does not hold. A file that cannot be read is passed over. */
void symbols_load_lines_again(const json_t *files, machine_t *machine, labels_t *labels);
