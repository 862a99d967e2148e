#include "mcp/stdio_transport.h"

#include "base/ending_signals.h"
#include "mcp/protocol.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16, LONGEST_HEADERS = 4096 };
/* A script that pipes its calls in gets its replies; a client that has gone is not kept waiting for long. */
#define GRACE_AFTER_EOF_NS (3 * NANOSECONDS_PER_SECOND)

typedef struct {
    connection_t connection;
    pthread_mutex_t write_lock;
    atomic_bool uses_headers, output_closed;
    bool framing_known;
    buffer_t input;
    size_t scanned;    /* no line end before here */
    size_t to_discard; /* of a message that is too large; SIZE_MAX for the rest of its line */
} transport_t;

/* Signals and the `stop` tool end the wait for input through this descriptor. */
static int endings;

static bool write_all(struct iovec *parts, int count) {
    while (count) {
        ssize_t written = writev(STDOUT_FILENO, parts, count);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        for (; written >= 0 && count && (size_t)written >= parts->iov_len; parts++, count--)
            written -= (ssize_t)parts->iov_len;
        if (written > 0 && count) *parts = (struct iovec){(char *)parts->iov_base + written, parts->iov_len - written};
    }
    return true;
}

static void send_message(void *context, const char *text, size_t size) {
    transport_t *transport = context;
    char header[48];
    bool framed = transport->uses_headers;
    struct iovec parts[] = {{header, framed ? snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", size) : 0},
                            {(char *)text, size},
                            {"\n", !framed}};
    pthread_mutex_lock(&transport->write_lock);
    if (!write_all(parts, COUNT_OF(parts))) transport->output_closed = true;
    pthread_mutex_unlock(&transport->write_lock);
    if (transport->output_closed || transport->connection.server->stopping) ending_signals_wake(0);
}

static bool has_room(void *context) {
    (void)context;
    return poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0) > 0;
}

static void refuse_too_large(transport_t *transport, size_t to_discard) {
    protocol_refuse(&transport->connection,
                    "The message is larger than the limit of 16 MiB. Put large data in a file and give its path.");
    transport->to_discard = to_discard;
}

/* Each of these returns how many bytes it used; 0 when it needs more. */

static size_t discard(transport_t *transport, const char *bytes, size_t size) {
    if (transport->to_discard != SIZE_MAX) {
        size = MIN(size, transport->to_discard);
        transport->to_discard -= size;
        return size;
    }
    const char *end = memchr(bytes, '\n', size);
    if (end) transport->to_discard = 0;
    return end ? (size_t)(end - bytes) + 1 : size;
}

static size_t take_line(transport_t *transport, const char *bytes, size_t size) {
    const char *end = memchr(bytes + transport->scanned, '\n', size - transport->scanned);
    size_t length = end ? (size_t)(end - bytes) : size;
    transport->scanned = end || length > LARGEST_REQUEST ? 0 : size;
    if (length > LARGEST_REQUEST)
        refuse_too_large(transport, SIZE_MAX);
    else if (end)
        protocol_receive(&transport->connection, bytes, length);
    else
        return 0;
    return length;
}

static size_t take_framed(transport_t *transport, const char *bytes, size_t size) {
    static const char name[] = "Content-Length:";
    size_t length = SIZE_MAX, at = 0;
    for (bool blank = false; !blank;) {
        const char *end = memchr(bytes + at, '\n', size - at);
        if (!end && size <= LONGEST_HEADERS) return 0;
        if (!end || at > LONGEST_HEADERS) break;
        blank = (size_t)(end - (bytes + at)) == strspn(bytes + at, "\r");
        const char *value = strncasecmp(bytes + at, name, strlen(name)) ? "" : bytes + at + strlen(name);
        if (isdigit((unsigned char)value[strspn(value, " \t")])) length = MIN(strtoull(value, NULL, 10), SIZE_MAX - 1);
        at = end - bytes + 1;
    }
    if (length == SIZE_MAX)
        protocol_refuse(&transport->connection, "The headers have no valid Content-Length.");
    else if (length > LARGEST_REQUEST)
        refuse_too_large(transport, length);
    else if (size - at < length)
        return 0;
    else
        protocol_receive(&transport->connection, bytes + at, length);
    return length <= LARGEST_REQUEST ? at + length : at ? at : size;
}

static size_t take_message(transport_t *transport, const char *bytes, size_t size) {
    static const char header_start[] = "Content-", byte_order_mark[] = "\xEF\xBB\xBF";
    if (transport->to_discard) return discard(transport, bytes, size);
    if (isspace((unsigned char)*bytes)) return 1;
    if (!strncmp(bytes, byte_order_mark, strlen(byte_order_mark))) return strlen(byte_order_mark);
    bool may_be_header = !strncasecmp(bytes, header_start, MIN(size, strlen(header_start)));
    if (may_be_header && size < strlen(header_start)) return 0;
    if (!transport->framing_known) transport->uses_headers = may_be_header;
    transport->framing_known = true;
    return may_be_header && transport->uses_headers ? take_framed(transport, bytes, size)
                                                    : take_line(transport, bytes, size);
}

static void take_messages(transport_t *transport) {
    buffer_t *input = &transport->input;
    size_t done = 0;
    for (size_t used = 1; used && done < input->size && !transport->connection.server->stopping; done += used)
        used = take_message(transport, (const char *)input->bytes + done, input->size - done);
    if (!done) return;
    memmove(input->bytes, input->bytes + done, input->size - done);
    buffer_truncate(input, input->size - done);
    if (!input->size && input->capacity > 4 * READ_SIZE) buffer_free(input);
}

/* False when it was woken, true at the end of the input. */
static bool read_until_end(transport_t *transport) {
    for (;;) {
        struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = endings, .events = POLLIN}};
        if (poll(sources, COUNT_OF(sources), -1) < 0) continue;
        if (sources[1].revents) return false;
        size_t kept = transport->input.size;
        ssize_t got = read(STDIN_FILENO, buffer_extend(&transport->input, READ_SIZE), READ_SIZE);
        bool ended = got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN);
        buffer_truncate(&transport->input, kept + MAX(got, 0));
        if (ended) buffer_add_text(&transport->input, "\n"); /* the last line need not have one */
        take_messages(transport);
        if (ended) return true;
    }
}

static void wait_for_queued_calls(scheduler_t *scheduler) {
    struct stat input;
    bool from_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    int64_t give_up_ns = from_file ? INT64_MAX : clock_now_ns() + GRACE_AFTER_EOF_NS;
    while (!scheduler_is_idle(scheduler) && clock_now_ns() < give_up_ns)
        if (poll(&(struct pollfd){.fd = endings, .events = POLLIN}, 1, 1) > 0) return;
}

void stdio_serve(scheduler_t *scheduler) {
    server_t *server = scheduler->server;
    endings = ending_signals_catch(false);

    transport_t transport = {0};
    pthread_mutex_init(&transport.write_lock, NULL);
    protocol_init(&transport.connection, scheduler, (output_t){send_message, has_room, .context = &transport});
    server_set_listener(server, protocol_notify, &transport.connection);
    if (read_until_end(&transport)) wait_for_queued_calls(scheduler);
    scheduler_interrupt(scheduler, STOP_PAUSED, NULL, NULL);
    scheduler_wait_until_idle(scheduler);
    server_set_listener(server, NULL, NULL);
    protocol_free(&transport.connection);
    buffer_free(&transport.input);
}
