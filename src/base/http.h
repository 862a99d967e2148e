/* An HTTP/1.1 listener on civetweb. Requests reach the handler only once they have passed http_guard.h. */
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

enum { HTTP_MOST_CONNECTIONS = 250, HTTP_MOST_REQUESTS = 200, HTTP_PATIENCE_SECONDS = 30 };

typedef struct http_listener http_listener_t;

typedef struct {
    const char *method, *path, *peer; /* `peer` is the client's address */
    struct http_connection *connection;
} http_request_t;

typedef struct {
    const char *address;   /* IPv4, or localhost */
    int port;              /* 0 for any that is free */
    const char *token;     /* may be NULL on a loopback address */
    const char *page_path; /* a browser may give the token in this path's query; may be NULL */
    /* Answers the request, on a thread of its own. */
    void (*handle)(void *context, const http_request_t *request);
    void *context;
} http_options_t;

/* Fails with `invalid_argument` for options that cannot work, and `listen_failed` if the port cannot be had. */
http_listener_t *http_listen(const http_options_t *options, failure_t *failure);
/* Such as http://127.0.0.1:7777 */
const char *http_origin(const http_listener_t *listener);
/* Refuses new requests and waits for the handlers, calling `hurry` meanwhile. Clients that do not take their answers
 * are cut off. The port stays bound until the process ends, because civetweb takes seconds to stop. */
void http_close(http_listener_t *listener, void (*hurry)(void *context));

/* For handlers. */

/* NULL if there is none. */
const char *http_header(const http_request_t *request, const char *name);
/* False if there is none, or if it does not fit. */
bool http_query(const http_request_t *request, const char *name, char *value, size_t size);
/* If it fails, the request has been answered. */
bool http_read_body(const http_request_t *request, size_t largest, buffer_t *body);

/* `headers` are further whole lines, or empty. */
void http_respond(const http_request_t *request, int status, const char *type, const char *headers, const void *body,
                  size_t size);
/* An error, as JSON-RPC has it. The message holds nothing that JSON would have to escape. */
void http_refuse(const http_request_t *request, int status, const char *headers, const char *message);
/* False, after answering, if the request has another method. */
bool http_require_method(const http_request_t *request, const char *method);

/* An answer that is sent in pieces until the handler returns. Writing is false once the client has gone. */
void http_stream_begin(const http_request_t *request, const char *type);
bool http_stream_write(const http_request_t *request, const void *bytes, size_t size);

bool http_client_gone(const http_request_t *request);
bool http_is_closing(const http_request_t *request);
