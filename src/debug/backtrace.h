/* The call stack as text for people. */
#pragma once

#include "debug/debugger.h"

/* One line a frame of the main processor, innermost first. After a crash it starts at the instruction at fault. */
void backtrace_write(const debugger_t *debugger, buffer_t *text);
/* The last `most` lines of the log, each with its frame and source. */
void backtrace_write_log(const debugger_t *debugger, uint64_t most, buffer_t *text);
