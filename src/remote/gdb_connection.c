#include "remote/gdb_connection.h"

#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CTRL_C = 3, ESCAPE = '}', ESCAPE_BIT = 0x20, MOST_UNREAD = 4 * GDB_LONGEST_PACKET };

void gdb_connection_close(gdb_connection_t *connection) {
    close(connection->socket);
    buffer_free(&connection->input);
    buffer_free(&connection->last_sent);
}

static void send_bytes(gdb_connection_t *connection, const void *bytes, size_t size) {
    for (size_t done = 0; done < size && !connection->gone;) {
        ssize_t sent = send(connection->socket, (const char *)bytes + done, size - done, 0);
        connection->gone = sent < 0 && errno != EINTR;
        done += MAX(sent, 0);
    }
}

static bool read_more(gdb_connection_t *connection, int timeout_ms) {
    if (connection->gone || poll(&(struct pollfd){connection->socket, .events = POLLIN}, 1, timeout_ms) <= 0)
        return false;
    uint8_t block[4096];
    ssize_t got = recv(connection->socket, block, sizeof block, 0);
    if (got > 0) buffer_add(&connection->input, block, got);
    connection->gone = !got || (got < 0 && errno != EINTR) || connection->input.size > MOST_UNREAD;
    return got > 0;
}

static void consume(buffer_t *input, size_t count) {
    if (!count) return;
    memmove(input->bytes, input->bytes + count, input->size - count);
    buffer_truncate(input, input->size - count);
}

/* What lies between packets. A web page can make a browser post packets to a local port, behind a request line. */
static void skip_to_packet(gdb_connection_t *connection) {
    buffer_t *input = &connection->input;
    static const char *const methods[] = {"GET /", "POST /", "HEAD /", "OPTIONS /"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) connection->gone |= text_starts_with(buffer_text(input), methods[i]);
    size_t count = 0;
    bool resend = false;
    for (; count < input->size && input->bytes[count] != '$'; count++) resend |= input->bytes[count] == '-';
    if (resend && !connection->without_acks)
        send_bytes(connection, connection->last_sent.bytes, connection->last_sent.size);
    consume(input, count);
}

static uint8_t checksum(const uint8_t *bytes, size_t size) {
    uint8_t sum = 0;
    for (size_t i = 0; i < size; i++) sum += bytes[i];
    return sum;
}

static bool take_packet(gdb_connection_t *connection, buffer_t *packet) {
    buffer_t *input = &connection->input;
    for (;;) {
        skip_to_packet(connection);
        size_t end = 1;
        while (end < input->size && input->bytes[end] != '#' && input->bytes[end] != '$') end++;
        if (end < input->size && input->bytes[end] == '$') {
            consume(input, end); /* a packet that was given up */
            continue;
        }
        if (connection->gone || end + 3 > input->size) return false;
        uint64_t sum;
        bool whole =
            text_parse_digits(buffer_text(input) + end + 1, 2, 16, &sum) && sum == checksum(input->bytes + 1, end - 1);
        buffer_truncate(packet, 0);
        for (size_t i = 1; i < end; i++) {
            uint8_t byte = input->bytes[i];
            if (byte == ESCAPE && i + 1 < end) byte = input->bytes[++i] ^ ESCAPE_BIT;
            buffer_add(packet, &byte, 1);
        }
        consume(input, end + 3);
        if (!connection->without_acks) send_bytes(connection, whole ? "+" : "-", 1);
        if (whole) return true;
    }
}

bool gdb_receive(gdb_connection_t *connection, int timeout_ms, buffer_t *packet) {
    return take_packet(connection, packet) || (read_more(connection, timeout_ms) && take_packet(connection, packet));
}

void gdb_send(gdb_connection_t *connection, const buffer_t *packet) {
    buffer_t *frame = &connection->last_sent;
    buffer_truncate(frame, 0);
    buffer_add_text(frame, "$");
    for (size_t i = 0; i < packet->size; i++) {
        uint8_t byte = packet->bytes[i];
        if (byte && strchr("$#}*", byte))
            buffer_add(frame, (uint8_t[]){ESCAPE, byte ^ ESCAPE_BIT}, 2);
        else
            buffer_add(frame, &byte, 1);
    }
    buffer_printf(frame, "#%02x", checksum(frame->bytes + 1, frame->size - 1));
    send_bytes(connection, frame->bytes, frame->size);
}

bool gdb_interrupted(gdb_connection_t *connection) {
    read_more(connection, 0);
    const buffer_t *input = &connection->input;
    return connection->gone || (input->size && memchr(input->bytes, CTRL_C, input->size));
}

void gdb_add_hex(buffer_t *packet, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) buffer_printf(packet, "%02x", ((const uint8_t *)bytes)[i]);
}

bool gdb_parse_hex(const char *text, buffer_t *bytes) {
    for (uint64_t byte; *text; text += 2) {
        if (!text[1] || !text_parse_digits(text, 2, 16, &byte)) return false;
        buffer_add_le(bytes, byte, 1);
    }
    return true;
}
