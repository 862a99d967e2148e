#include "base/http_sockets.h"

#include "base/clock.h"

#include <arpa/inet.h>
#include <sys/socket.h>

/* Descriptors are handed out from the lowest, and the process has far fewer. */
enum { MOST_DESCRIPTORS = 2048 };

/* NULL if it is not a connection to the port. */
static http_socket_t *look_at(http_sockets_t *sockets, int descriptor, int port) {
    struct sockaddr_in peer = {0}, local = {0};
    if (getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.sin_family != AF_INET ||
        getsockname(descriptor, (struct sockaddr *)&local, &(socklen_t){sizeof local}) != 0 ||
        ntohs(local.sin_port) != port)
        return NULL;
    while (sockets->count <= (size_t)descriptor) LIST_ADD(sockets, (http_socket_t){0});
    http_socket_t *known = &sockets->items[descriptor];
    if (known->peer.sin_port != peer.sin_port || known->peer.sin_addr.s_addr != peer.sin_addr.s_addr)
        *known = (http_socket_t){peer, local, .waiting_since_ns = clock_now_ns()};
    return known;
}

int http_sockets_find(http_sockets_t *sockets, int port, const char *peer_address, int peer_port) {
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        const http_socket_t *found = look_at(sockets, descriptor, port);
        if (found && ntohs(found->peer.sin_port) == peer_port && found->peer.sin_addr.s_addr == inet_addr(peer_address))
            return descriptor;
    }
    return -1;
}

size_t http_sockets_served(const http_sockets_t *sockets) {
    size_t count = 0;
    for (size_t i = 0; i < sockets->count; i++) count += sockets->items[i].served;
    return count;
}

void http_sockets_trim(http_sockets_t *sockets, int port, size_t most) {
    for (;;) {
        size_t open = 0;
        int oldest = -1;
        for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
            const http_socket_t *found = look_at(sockets, descriptor, port);
            if (!found || found->cut_off) continue;
            open++;
            if (!found->served && (oldest < 0 || found->waiting_since_ns < sockets->items[oldest].waiting_since_ns))
                oldest = descriptor;
        }
        if (open <= most || oldest < 0) return;
        sockets->items[oldest].cut_off = true;
        shutdown(oldest, SHUT_RDWR);
    }
}
