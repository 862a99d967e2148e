#include "base/http_guard.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { USUAL_PORT = 80 };

bool http_guard_is_loopback(struct in_addr address) { return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET; }

static bool names_address(const char *authority, const struct sockaddr_in *local, uint64_t implied_port) {
    const char *colon = strrchr(authority, ':');
    if (colon && strchr(colon, ']')) colon = NULL;
    uint64_t port = implied_port;
    if (colon && !text_parse_digits(colon + 1, strlen(colon + 1), 10, &port)) return false;
    size_t length = colon ? (size_t)(colon - authority) : strlen(authority);
    char name[32], own[INET_ADDRSTRLEN];
    if (port != ntohs(local->sin_port) || length >= sizeof name) return false;
    snprintf(name, sizeof name, "%.*s", (int)length, authority);
    inet_ntop(AF_INET, &local->sin_addr, own, sizeof own);
    return !strcmp(name, own) ||
           (http_guard_is_loopback(local->sin_addr) && text_has_word("localhost 127.0.0.1 [::1]", name));
}

bool http_guard_host(const char *host, const struct sockaddr_in *local) {
    return host && names_address(host, local, ntohs(local->sin_port));
}

bool http_guard_origin(const char *origin, const struct sockaddr_in *local) {
    static const char scheme[] = "http://";
    return !strncasecmp(origin, scheme, strlen(scheme)) && names_address(origin + strlen(scheme), local, USUAL_PORT);
}

static void digest_of(const char *text, uint8_t digest[SHA256_DIGEST_SIZE]) {
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

bool http_guard_token(const char *given, const char *token) {
    /* Digests have one size, so the token's length does not show either. */
    uint8_t digests[2][SHA256_DIGEST_SIZE];
    digest_of(given, digests[0]);
    digest_of(token, digests[1]);
    return memeql_sec(digests[0], digests[1], SHA256_DIGEST_SIZE);
}
