/* MCP's Streamable HTTP, without sessions: each POST is one message, answered as JSON or as a stream of events. */
#pragma once

#include "base/http.h"
#include "mcp/protocol.h"

#define MCP_HTTP_PATH "/mcp"

/* `hub` is a connection without an output. It holds the events that no call caused. */
void http_transport_answer(connection_t *hub, const http_request_t *request);
