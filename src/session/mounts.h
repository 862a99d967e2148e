/* The host files behind a slot's disks. A disk belongs to the machine's state; its file follows only if it was mounted
 * `mutable`, and only when the live machine has written to it in time that is new. */
#pragma once

#include "media/disk_image.h"
#include "session/slot.h"

typedef struct {
    path_t path; /* absolute */
    disk_format_t format;
    bool is_mutable;
    sha1_t file_sha1; /* of the host file, as it was last read or written */
} mount_source_t;

/* What medium_t.mount holds for a path. */
uint64_t mounts_id(const char *path);
/* NULL if this slot has not mounted what is in the drive: it came with the game, a state or a clone. */
const mount_source_t *mounts_source(const slot_t *slot, int drive);
/* Whether the disk has writes that no file has. */
bool mounts_is_unsaved(const slot_t *slot, int drive);

/* Through the journal. Call mounts_release first. A medium without contents, and no source, ejects. */
void mounts_insert(slot_t *slot, int drive, const medium_t *medium, const mount_source_t *source);
/* Puts an edited copy of the drive's own medium in its place, as if the machine had written it. */
void mounts_replace(slot_t *slot, int drive, medium_t *medium);
/* The disk was saved under this path. */
void mounts_exported(slot_t *slot, int drive, const char *path, sha1_t file_sha1);

/* Writes back what is due, unless the controller is still writing. */
void mounts_write_back(slot_t *slot);
/* The same for a disk that is about to leave its drive, whatever the controller is doing. */
void mounts_release(slot_t *slot, int drive);
/* What the machine has just written was a replay, and stays off the host. */
void mounts_disown_writes(slot_t *slot);

/* Moves out what has happened since the last call: the paths that were written, and what needs attention. */
void mounts_take_news(slot_t *slot, file_names_t *written, file_names_t *warnings);
