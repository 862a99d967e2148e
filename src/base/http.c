#include "base/http.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/http_guard.h"
#include "base/http_sockets.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

enum { SPARE_THREADS = 6, HANDLER_STACK_BYTES = 8 << 20, READ_SIZE = 1 << 16, LONGEST_TOKEN = 1024 };
#define PARTING_NS NANOSECONDS_PER_SECOND

typedef struct http_connection {
    http_listener_t *listener;
    struct mg_connection *civet;
    int socket;
    struct sockaddr_in local;
    bool streaming, body_unread, broken;
    bool in_handler; /* under the listener's lock */
} connection_t;

struct http_listener {
    http_options_t options;
    char origin[48];
    atomic_int port;
    atomic_bool closing;
    pthread_mutex_t lock; /* of what follows */
    http_sockets_t sockets;
    LIST(connection_t *) connections;
    char complaint[200]; /* civetweb's first */
};

static int connection_opened(const struct mg_connection *civet, void **data) {
    http_listener_t *listener = mg_get_user_data(mg_get_context(civet));
    connection_t *connection = *data = alloc_zeroed(sizeof *connection);
    connection->listener = listener;
    connection->socket = -1; /* civetweb tells who it is only with the first request */
    pthread_mutex_lock(&listener->lock);
    LIST_ADD(&listener->connections, connection);
    if (listener->connections.count > HTTP_MOST_CONNECTIONS)
        http_sockets_trim(&listener->sockets, listener->port, HTTP_MOST_CONNECTIONS);
    pthread_mutex_unlock(&listener->lock);
    return 0;
}

static void connection_closing(const struct mg_connection *civet) {
    connection_t *connection = mg_get_user_connection_data(civet);
    if (!connection) return;
    http_listener_t *listener = connection->listener;
    pthread_mutex_lock(&listener->lock);
    for (size_t i = 0; i < listener->connections.count; i++)
        if (listener->connections.items[i] == connection) LIST_REMOVE(&listener->connections, i, 1);
    pthread_mutex_unlock(&listener->lock);
    free(connection);
}

/* False if too many requests are being served already. */
static bool set_served(connection_t *connection, bool served) {
    http_listener_t *listener = connection->listener;
    pthread_mutex_lock(&listener->lock);
    bool has_room = http_sockets_served(&listener->sockets) < HTTP_MOST_REQUESTS;
    listener->sockets.items[connection->socket].served = served && has_room;
    listener->sockets.items[connection->socket].waiting_since_ns = clock_now_ns();
    pthread_mutex_unlock(&listener->lock);
    return has_room;
}

static bool admit(const http_request_t *request) {
    if (set_served(request->connection, true)) return true;
    http_refuse(request, 503, "Retry-After: 1\r\n", "Too many requests are open. Try again when some have ended.");
    return false;
}

const char *http_header(const http_request_t *request, const char *name) {
    return mg_get_header(request->connection->civet, name);
}

bool http_query(const http_request_t *request, const char *name, char *value, size_t size) {
    const char *query = mg_get_request_info(request->connection->civet)->query_string;
    return query && mg_get_var(query, strlen(query), name, value, size) >= 0;
}

static bool write_bytes(connection_t *connection, const void *bytes, size_t size) {
    connection->broken = connection->broken || (size && mg_write(connection->civet, bytes, size) != (int)size);
    return !connection->broken;
}

static void add_head(buffer_t *out, const connection_t *connection, int status, const char *type, const char *headers) {
    buffer_printf(out, "HTTP/1.1 %d %s\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n%s", status,
                  mg_get_response_code_text(connection->civet, status), headers);
    if (type) buffer_printf(out, "Content-Type: %s\r\n", type);
    if (connection->body_unread) buffer_add_text(out, "Connection: close\r\n");
}

void http_respond(const http_request_t *request, int status, const char *type, const char *headers, const void *body,
                  size_t size) {
    buffer_t out = {0};
    add_head(&out, request->connection, status, type, headers);
    buffer_printf(&out, "Content-Length: %zu\r\n\r\n", size);
    if (size && strcmp(request->method, "HEAD") != 0) buffer_add(&out, body, size);
    write_bytes(request->connection, out.bytes, out.size);
    buffer_free(&out);
}

void http_refuse(const http_request_t *request, int status, const char *headers, const char *message) {
    buffer_t body = {0};
    buffer_printf(&body, "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32600,\"message\":\"%s\"}}\n", message);
    http_respond(request, status, "application/json", headers, body.bytes, body.size);
    buffer_free(&body);
}

bool http_require_method(const http_request_t *request, const char *method) {
    if (!strcmp(request->method, method)) return true;
    char allow[32], message[48];
    snprintf(allow, sizeof allow, "Allow: %s\r\n", method);
    snprintf(message, sizeof message, "Use %s for this path.", method);
    http_refuse(request, 405, allow, message);
    return false;
}

bool http_read_body(const http_request_t *request, size_t largest, buffer_t *body) {
    connection_t *connection = request->connection;
    long long announced = mg_get_request_info(connection->civet)->content_length;
    bool too_large = announced > (long long)largest;
    if (!connection->body_unread) return true;
    if (!too_large &&
        text_has_word("100-continue", http_header(request, "Expect") ? http_header(request, "Expect") : ""))
        mg_printf(connection->civet, "HTTP/1.1 100 Continue\r\n\r\n");
    int got = 1;
    while (!too_large && got > 0) {
        size_t kept = body->size;
        got = mg_read(connection->civet, buffer_extend(body, READ_SIZE), READ_SIZE);
        buffer_truncate(body, kept + MAX(got, 0));
        too_large = body->size > largest;
    }
    connection->body_unread = too_large || got < 0 || (long long)body->size < announced;
    if (!connection->body_unread && admit(request)) return true;
    if (too_large)
        http_refuse(request, 413, "", "The body is too large. Put large data in a file and give its path.");
    else if (connection->body_unread)
        http_refuse(request, 400, "", "The body was cut short. Send it whole.");
    buffer_free(body);
    return false;
}

void http_stream_begin(const http_request_t *request, const char *type) {
    buffer_t out = {0};
    add_head(&out, request->connection, 200, type, "Transfer-Encoding: chunked\r\nX-Accel-Buffering: no\r\n");
    buffer_add_text(&out, "\r\n");
    request->connection->streaming = true;
    write_bytes(request->connection, out.bytes, out.size);
    buffer_free(&out);
}

bool http_stream_write(const http_request_t *request, const void *bytes, size_t size) {
    if (!size) return !request->connection->broken;
    buffer_t chunk = {0};
    buffer_printf(&chunk, "%zx\r\n", size);
    buffer_add(&chunk, bytes, size);
    buffer_add_text(&chunk, "\r\n");
    bool written = write_bytes(request->connection, chunk.bytes, chunk.size);
    buffer_free(&chunk);
    return written;
}

bool http_client_gone(const http_request_t *request) {
    ssize_t got = recv(request->connection->socket, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
    return request->connection->broken || got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
}

bool http_is_closing(const http_request_t *request) { return request->connection->listener->closing; }

static bool is_page(const http_request_t *request) {
    const char *page = request->connection->listener->options.page_path;
    return page && !strcmp(request->path, page);
}

static bool has_token(const http_request_t *request, const char *token) {
    static const char scheme[] = "Bearer ";
    const char *header = http_header(request, "Authorization");
    char given[LONGEST_TOKEN];
    if (header && !strncasecmp(header, scheme, strlen(scheme)))
        return http_guard_token(header + strlen(scheme) + strspn(header + strlen(scheme), " "), token);
    return is_page(request) && http_query(request, "token", given, sizeof given) && http_guard_token(given, token);
}

static void ask_for_token(const http_request_t *request) {
    static const char challenge[] = "WWW-Authenticate: Bearer\r\n";
    static const char form[] = "<!doctype html><meta name=color-scheme content=dark><title>vblank</title>"
                               "<form style='font:16px system-ui;margin:30vh auto;width:fit-content'>"
                               "<label>This server's token (VBLANK_HTTP_TOKEN) "
                               "<input name=token type=password autofocus></label> <button>Open</button></form>\n";
    if (is_page(request))
        http_respond(request, 401, "text/html; charset=utf-8", challenge, form, strlen(form));
    else
        http_refuse(request, 401, challenge, "Send the server's token in the header Authorization: Bearer TOKEN.");
}

static void *answer(void *context) {
    connection_t *connection = context;
    const http_options_t *options = &connection->listener->options;
    const struct mg_request_info *info = mg_get_request_info(connection->civet);
    const http_request_t request = {info->request_method, info->local_uri, info->remote_addr, connection};
    const char *origin = http_header(&request, "Origin");
    connection->streaming = false;
    connection->body_unread = info->content_length > 0 || http_header(&request, "Transfer-Encoding");
    if (!http_guard_host(http_header(&request, "Host"), &connection->local))
        http_refuse(&request, 403, "", "The Host header must be this server's own address and port.");
    else if (origin && !http_guard_origin(origin, &connection->local))
        http_refuse(&request, 403, "", "Pages from other origins may not use this server.");
    else if (options->token && !has_token(&request, options->token))
        ask_for_token(&request);
    else if (http_is_closing(&request))
        http_refuse(&request, 503, "", "The server is shutting down.");
    else if (connection->body_unread || admit(&request))
        options->handle(options->context, &request);
    if (connection->streaming) write_bytes(connection, "0\r\n\r\n", 5);
    return NULL;
}

/* Closing a socket with unread bytes resets it, and the client would lose the answer that says why. */
static void part_gently(const connection_t *connection) {
    char unwanted[4096];
    shutdown(connection->socket, SHUT_WR);
    for (int64_t end_ns = clock_now_ns() + PARTING_NS; clock_now_ns() < end_ns;)
        if (poll(&(struct pollfd){.fd = connection->socket, .events = POLLIN}, 1, 100) > 0 &&
            recv(connection->socket, unwanted, sizeof unwanted, MSG_DONTWAIT) <= 0)
            break;
}

static void set_in_handler(connection_t *connection, bool in_handler) {
    pthread_mutex_lock(&connection->listener->lock);
    connection->in_handler = in_handler;
    pthread_mutex_unlock(&connection->listener->lock);
}

static bool find_socket(connection_t *connection) {
    const struct mg_request_info *info = mg_get_request_info(connection->civet);
    http_listener_t *listener = connection->listener;
    pthread_mutex_lock(&listener->lock);
    connection->socket = http_sockets_find(&listener->sockets, info->server_port, info->remote_addr, info->remote_port);
    if (connection->socket >= 0) connection->local = listener->sockets.items[connection->socket].local;
    pthread_mutex_unlock(&listener->lock);
    return connection->socket >= 0;
}

static int request_arrived(struct mg_connection *civet) {
    connection_t *connection = mg_get_user_connection_data(civet);
    connection->civet = civet;
    if (connection->socket < 0 && !find_socket(connection)) return 1; /* the client has gone already */
    set_in_handler(connection, true);
    /* civetweb's threads have stacks of 100 KB, too small for deep JSON or a machine. */
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HANDLER_STACK_BYTES);
    if (pthread_create(&thread, &attributes, answer, connection) == 0)
        pthread_join(thread, NULL);
    else
        connection->broken = true;
    pthread_attr_destroy(&attributes);
    set_served(connection, false);
    set_in_handler(connection, false);
    if (connection->body_unread) part_gently(connection);
    if (connection->body_unread || connection->broken) shutdown(connection->socket, SHUT_RDWR);
    return 1;
}

static int note_complaint(const struct mg_connection *civet, const char *message) {
    http_listener_t *listener = mg_get_user_data(mg_get_context(civet));
    pthread_mutex_lock(&listener->lock);
    if (!*listener->complaint) snprintf(listener->complaint, sizeof listener->complaint, "%s", message);
    pthread_mutex_unlock(&listener->lock);
    return 1;
}

static struct mg_context *start_civetweb(http_listener_t *listener, const char *address) {
    char ports[32], threads[16], patience[16];
    snprintf(ports, sizeof ports, "%s:%d", address, listener->options.port);
    snprintf(threads, sizeof threads, "%d", HTTP_MOST_CONNECTIONS + SPARE_THREADS);
    snprintf(patience, sizeof patience, "%d", HTTP_PATIENCE_SECONDS * 1000);
    const char *settings[][2] = {{"listening_ports", ports},          {"num_threads", threads},
                                 {"request_timeout_ms", patience},    {"enable_keep_alive", "yes"},
                                 {"keep_alive_timeout_ms", patience}, {"tcp_nodelay", "1"},
                                 {"listen_backlog", "1024"},          {NULL, NULL}};
    const struct mg_callbacks callbacks = {.begin_request = request_arrived,
                                           .log_message = note_complaint,
                                           .init_connection = connection_opened,
                                           .connection_close = connection_closing};
    mg_init_library(0);
    return mg_start(&callbacks, listener, (const char **)settings);
}

http_listener_t *http_listen(const http_options_t *options, failure_t *failure) {
    const char *address = strcasecmp(options->address, "localhost") ? options->address : "127.0.0.1";
    struct in_addr parsed;
    if (inet_pton(AF_INET, address, &parsed) != 1)
        return FAIL_NULL(failure, "invalid_argument", "'%s' is not an IPv4 address. Give one such as 127.0.0.1.",
                         address);
    if (!options->token && !http_guard_is_loopback(parsed))
        return FAIL_NULL(failure, "invalid_argument",
                         "Other machines could reach %s. Set VBLANK_HTTP_TOKEN to a secret first, or use 127.0.0.1.",
                         address);
    http_listener_t *listener = alloc_zeroed(sizeof *listener);
    listener->options = *options;
    pthread_mutex_init(&listener->lock, NULL);
    struct mg_context *context = start_civetweb(listener, address);
    struct mg_server_port bound;
    if (context && mg_get_server_ports(context, 1, &bound) == 1) {
        listener->port = bound.port;
        snprintf(listener->origin, sizeof listener->origin, "http://%s:%d", parsed.s_addr ? address : "127.0.0.1",
                 bound.port);
        return listener;
    }
    failure_set(failure, "listen_failed",
                "Cannot listen on %s:%d (%s). Choose another port with --mcp-http-port; 0 takes any that is free.",
                address, options->port, listener->complaint);
    free(listener);
    return NULL;
}

const char *http_origin(const http_listener_t *listener) { return listener->origin; }

void http_close(http_listener_t *listener, void (*hurry)(void *context)) {
    listener->closing = true;
    int64_t give_up_ns = clock_now_ns() + PARTING_NS;
    for (bool busy = true; busy;) {
        hurry(listener->options.context);
        busy = false;
        pthread_mutex_lock(&listener->lock);
        for (size_t i = 0; i < listener->connections.count; i++) {
            connection_t *connection = listener->connections.items[i];
            busy |= connection->in_handler;
            if (connection->in_handler && clock_now_ns() > give_up_ns) shutdown(connection->socket, SHUT_RDWR);
        }
        pthread_mutex_unlock(&listener->lock);
        if (busy) clock_sleep_ns(2 * NANOSECONDS_PER_MS);
    }
}
