/* What the tools for tapes and disks share. */
#pragma once

#include "tools/call.h"

/* The machine's table, or NULL and `unsupported`. */
const drive_t *drives_of(call_t *call);
/* From the `drive` argument: a name, or a disk drive's number. -1 after a failure. */
int drives_find(call_t *call);

json_t *reply_drive(const slot_t *slot, int drive);
/* `drives`, if the machine has any. */
void put_drives(json_t *reply, const slot_t *slot);

/* For a medium that is about to leave its drive: writes it back, and warns of writes that no file has. */
void drives_release(slot_t *slot, int drive, json_t *reply);
/* For a game that is about to be closed. */
void drives_release_all(slot_t *slot, json_t *reply);
/* Writes mutable disks back, and says so in the reply, which may be NULL. */
void drives_finish_call(slot_t *slot, json_t *reply);
