/* MCP on standard input and output: one message a line, or with Content-Length headers if the client starts that way.
 */
#pragma once

#include "mcp/scheduler.h"

/* Serves until the input ends, a `stop` call, or SIGINT, SIGTERM or SIGHUP. All its calls have ended when it returns.
 */
void stdio_serve(scheduler_t *scheduler);
