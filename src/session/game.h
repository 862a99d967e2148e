/* A game as it was read from the host, with all that is needed to make machines of it. It never changes, so slots
 * share it. */
#pragma once

#include "machine/machine.h"
#include "session/settings.h"

typedef struct {
    const char *name, *value;
} game_option_t;

typedef struct {
    const char *path;                    /* a file, an archive or "builtin:NAME"; NULL for a bare computer */
    const char *member, *patch, *system; /* each may be NULL */
    const game_option_t *options;
    size_t option_count;
    bool without_autostart;
} game_request_t;

typedef struct {
    _Atomic int references;
    const system_t *system;
    machine_config_t config;
    path_t path, patch_path; /* absolute; either may be empty */
    char *member;            /* its name in an archive, or NULL */
    char *name;              /* without folder or extension: battery saves and numbered states are called by it */
    bool builtin;

    size_t file_size, header_size;
    sha1_t file_sha1; /* of the file, or of the archive's member, before any patch */
    uint32_t file_crc32;
    sha1_t sha1; /* of the program that runs: patched, without a copier header. States and recordings are bound to it */
    buffer_t media, firmware[MACHINE_MAX_FIRMWARE];
    buffer_t unpatched; /* the media as the user has it, if a patch was applied */
} game_t;

game_t *game_load(const settings_t *settings, const game_request_t *request, failure_t *failure);
game_t *game_share(game_t *game);
void game_release(game_t *game);

machine_t *game_start(const game_t *game, failure_t *failure);
/* For a game that has started once before. */
machine_t *game_start_again(const game_t *game);

/* The free replacement that it runs on for want of the real firmware, or NULL. */
const firmware_t *game_stand_in(const game_t *game);

/* Appends "name=choice" for each option that is fixed at the start, separated by spaces, with the region and the
 * versions of firmware that the machine really has. */
void game_describe_options(const game_t *game, const machine_t *machine, buffer_t *out);

/* The index of the system's option with this name, or -1 and a failure; and that of a choice. */
int game_find_option(const system_t *system, const char *name, failure_t *failure);
int game_find_choice(const system_t *system, int option, const char *value, failure_t *failure);
