#include "mcp/http_transport.h"

#include "base/text.h"

#include <nettle/base64.h>
#include <string.h>

#define LOOK_INTERVAL_NS (50 * NANOSECONDS_PER_MS)
#define KEEP_ALIVE_NS (15 * NANOSECONDS_PER_SECOND)

/* Workers only queue their messages here, so a client that reads slowly holds up its own thread alone. */
typedef struct {
    const http_request_t *request;
    connection_t connection;
    pthread_mutex_t lock;
    pthread_cond_t news;
    buffer_t notifications; /* as events */
    buffer_t reply;
    bool answered, streaming;
} exchange_t;

static void add_event(buffer_t *events, const void *text, size_t size) {
    buffer_add_text(events, "event: message\ndata: ");
    buffer_add(events, text, size);
    buffer_add_text(events, "\n\n");
}

static void queue_notification(void *context, const char *text, size_t size) {
    exchange_t *exchange = context;
    pthread_mutex_lock(&exchange->lock);
    add_event(&exchange->notifications, text, size);
    pthread_cond_signal(&exchange->news);
    pthread_mutex_unlock(&exchange->lock);
}

static void queue_reply(void *context, const char *text, size_t size) {
    exchange_t *exchange = context;
    pthread_mutex_lock(&exchange->lock);
    if (size) buffer_add(&exchange->reply, text, size);
    exchange->answered = true;
    pthread_cond_signal(&exchange->news);
    pthread_mutex_unlock(&exchange->lock);
}

static bool takes_events(const http_request_t *request) {
    const char *accept = http_header(request, "Accept");
    return accept && text_contains(accept, "text/event-stream");
}

static void send_events(exchange_t *exchange, const void *events, size_t size) {
    if (!exchange->streaming) http_stream_begin(exchange->request, "text/event-stream");
    exchange->streaming = true;
    http_stream_write(exchange->request, events, size);
}

static void await_reply(exchange_t *exchange) {
    for (bool answered = false; !answered;) {
        pthread_mutex_lock(&exchange->lock);
        if (!exchange->answered && !exchange->notifications.size) {
            struct timespec until = clock_wall_time_in(LOOK_INTERVAL_NS);
            pthread_cond_timedwait(&exchange->news, &exchange->lock, &until);
        }
        buffer_t events = exchange->notifications;
        exchange->notifications = (buffer_t){0};
        answered = exchange->answered;
        pthread_mutex_unlock(&exchange->lock);
        if (events.size && (takes_events(exchange->request) || (answered && exchange->connection.listens)))
            send_events(exchange, events.bytes, events.size);
        buffer_free(&events);
        if (!answered && http_client_gone(exchange->request)) protocol_cancel_all(&exchange->connection);
    }
}

static void stay_open(exchange_t *exchange) {
    static const char comment[] = ":\n\n";
    int64_t last_ns = clock_now_ns();
    while (!http_client_gone(exchange->request) && !http_is_closing(exchange->request)) {
        clock_sleep_ns(LOOK_INTERVAL_NS);
        if (clock_now_ns() - last_ns < KEEP_ALIVE_NS) continue;
        send_events(exchange, comment, strlen(comment));
        last_ns = clock_now_ns();
    }
}

static void send_reply(exchange_t *exchange) {
    static const int statuses[] = {[REFUSED_NOT] = 200, [REFUSED_MALFORMED] = 400, [REFUSED_METHOD] = 404};
    const buffer_t *reply = &exchange->reply;
    buffer_t event = {0};
    if (reply->size && !exchange->streaming) {
        http_respond(exchange->request, statuses[exchange->connection.refusal], "application/json", "", reply->bytes,
                     reply->size);
    } else if (reply->size) {
        add_event(&event, reply->bytes, reply->size);
        send_events(exchange, event.bytes, event.size);
    } else if (exchange->connection.listens && exchange->streaming) {
        stay_open(exchange);
    } else if (!exchange->streaming) {
        http_respond(exchange->request, 202, NULL, "", NULL, 0);
    }
    buffer_free(&event);
}

/* A header's value without the spaces around it, and decoded if it has the form =?base64?...?= */
static char *header_value(const http_request_t *request, const char *name) {
    static const char opening[] = "=?base64?", closing[] = "?=";
    if (!http_header(request, name)) return NULL;
    char *copy = alloc_text(http_header(request, name)), *value = alloc_text(text_trim(copy));
    size_t length = strlen(value), wrapping = strlen(opening) + strlen(closing), size;
    if (length >= wrapping && text_starts_with(value, opening) && text_ends_with(value, closing)) {
        struct base64_decode_ctx decoder;
        base64_decode_init(&decoder);
        if (base64_decode_update(&decoder, &size, (uint8_t *)copy, length - wrapping, value + strlen(opening)) &&
            base64_decode_final(&decoder) && !memchr(copy, 0, size))
            snprintf(value, length, "%.*s", (int)size, copy);
    }
    free(copy);
    return value;
}

void http_transport_answer(connection_t *hub, const http_request_t *request) {
    buffer_t body = {0};
    if (!http_require_method(request, "POST") || !http_read_body(request, LARGEST_REQUEST, &body)) return;
    const char *agent = http_header(request, "User-Agent");
    path_t client = path_format("%s %s", request->peer, agent ? agent : "");
    envelope_t envelope = {header_value(request, "MCP-Protocol-Version"), header_value(request, "Mcp-Method"),
                           header_value(request, "Mcp-Name"), client.text, hub};
    exchange_t exchange = {.request = request};
    pthread_mutex_init(&exchange.lock, NULL);
    pthread_cond_init(&exchange.news, NULL);
    protocol_init(&exchange.connection, hub->scheduler,
                  (output_t){queue_notification, .context = &exchange, .conclude = queue_reply});
    exchange.connection.envelope = &envelope;
    protocol_receive(&exchange.connection, buffer_text(&body), body.size);
    buffer_free(&body);
    await_reply(&exchange);
    send_reply(&exchange);
    protocol_free(&exchange.connection);
    pthread_cond_destroy(&exchange.news);
    pthread_mutex_destroy(&exchange.lock);
    buffer_free(&exchange.reply);
    free(envelope.version);
    free(envelope.method);
    free(envelope.name);
}
