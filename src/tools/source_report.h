/* Source lines in replies. */
#pragma once

#include "tools/call.h"

/* Adds pcSourceText, if a line made that place and its file can be read. */
void put_source_text(json_t *object, const debugger_t *debugger, place_t place);
/* Writes an lcov tracefile, and returns its totals. */
json_t *source_save_coverage(call_t *call, const char *path);
