/* Who may talk to the HTTP listener. A page on another site must not, even if its name resolves to this machine. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

bool http_guard_is_loopback(struct in_addr address);
/* Whether a Host or an Origin header names `local`, the address at which the connection arrived. */
bool http_guard_host(const char *host, const struct sockaddr_in *local);
bool http_guard_origin(const char *origin, const struct sockaddr_in *local);
/* In a time that does not depend on how much of it is right. */
bool http_guard_token(const char *given, const char *token);
