/* JSON-RPC and the MCP revisions, for one client on any transport. */
#pragma once

#include "mcp/scheduler.h"

enum { LARGEST_REQUEST = 16 << 20 };

/* The transport's side of a connection. It is used from any thread. */
typedef struct {
    void (*send)(void *context, const char *text, size_t size); /* one message */
    bool (*has_room)(void *context);                            /* for a small one, without waiting; may be NULL */
    void *context;
    /* May be NULL. Called once for each message that was received, in place of `send` for its reply; the size is 0 if
     * it gets none. The connection is not used afterwards. */
    void (*conclude)(void *context, const char *text, size_t size);
} output_t;

/* What came with a message over HTTP, where a connection carries just that one. */
typedef struct {
    char *version, *method, *name; /* headers that must agree with it; each may be NULL */
    const char *client;            /* as much as is known of who sent it */
    struct connection *hub;        /* holds the events that wait for any client */
} envelope_t;

typedef enum { REFUSED_NOT, REFUSED_MALFORMED, REFUSED_METHOD } refusal_t;

typedef struct connection {
    server_t *server;
    scheduler_t *scheduler;
    output_t output;
    const envelope_t *envelope; /* NULL on stdio */
    refusal_t refusal;          /* of a message with an envelope, once protocol_receive has returned */
    bool listens;               /* it was subscriptions/listen, which stays open */

    pthread_mutex_t lock;
    bool has_handshake;  /* the client called `initialize`, so it takes notifications */
    json_t *held_events; /* for a client without: they go into its next result */
} connection_t;

void protocol_init(connection_t *connection, scheduler_t *scheduler, output_t output);
void protocol_free(connection_t *connection);

/* One message from the client. Tool calls are answered later, from other threads. */
void protocol_receive(connection_t *connection, const char *text, size_t size);
/* Cancels the connection's calls. */
void protocol_cancel_all(connection_t *connection);
/* Answers a message that the transport could not take. */
void protocol_refuse(connection_t *connection, const char *reason);
/* Passes on an event that no call caused; `context` is the connection. */
void protocol_notify(void *context, json_t *event);
