/* The packets of GDB's remote serial protocol on one socket: framing, checksums and acknowledgements. */
#pragma once

#include "base/buffer.h"

enum { GDB_LONGEST_PACKET = 0x4000 };

typedef struct {
    int socket;
    bool gone; /* the peer has closed, stopped reading, or is no debugger */
    bool without_acks;
    buffer_t input, last_sent;
} gdb_connection_t;

void gdb_connection_close(gdb_connection_t *connection);
/* The next whole packet, with its escapes undone. False if none came within the time. */
bool gdb_receive(gdb_connection_t *connection, int timeout_ms, buffer_t *packet);
void gdb_send(gdb_connection_t *connection, const buffer_t *packet);
/* Whether Ctrl-C has come since the last packet, or the peer has gone. It does not wait. */
bool gdb_interrupted(gdb_connection_t *connection);

void gdb_add_hex(buffer_t *packet, const void *bytes, size_t size);
/* Appends the bytes of a text that is all pairs of hex digits. */
bool gdb_parse_hex(const char *text, buffer_t *bytes);
