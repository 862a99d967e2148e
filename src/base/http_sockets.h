/* The listener's sockets. civetweb keeps them to itself and gives each a thread, so they are found by their addresses:
 * to see a client leave, and to close those that only take up room. The caller serialises the calls. */
#pragma once

#include "base/alloc.h"

#include <netinet/in.h>
#include <stdbool.h>

typedef struct {
    struct sockaddr_in peer, local;
    int64_t waiting_since_ns;
    bool served; /* its request is whole and being answered; otherwise we wait for the client */
    bool cut_off;
} http_socket_t;

/* By descriptor. */
typedef LIST(http_socket_t) http_sockets_t;

/* The descriptor of a connection to `port`, or -1. */
int http_sockets_find(http_sockets_t *sockets, int port, const char *peer_address, int peer_port);
size_t http_sockets_served(const http_sockets_t *sockets);
/* Cuts off those that have kept us waiting longest, until at most `most` are open. */
void http_sockets_trim(http_sockets_t *sockets, int port, size_t most);
