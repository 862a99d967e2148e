/* Every tool, in a fixed order. */
#pragma once

#include "base/buffer.h"
#include "tools/tool.h"

typedef struct {
    const char *name, *title, *description;
} tool_category_t;

/* Each ends with NULL. */
extern const tool_category_t tool_categories[];
extern const tool_family_t *const tool_families[];

/* Stands in for `stop` on a server that several clients share. */
extern const tool_t shared_stop_tool;

/* Walks all tools: `for (tool_cursor_t at = {0}; registry_next(&at);) use(at.tool)`. */
typedef struct {
    const tool_t *tool;
    const tool_family_t *const *family;
} tool_cursor_t;

bool registry_next(tool_cursor_t *cursor);
const tool_t *registry_find(const char *name);
const char *registry_suggest(const char *name);

/* As tools/list gives it. */
json_t *registry_describe(const tool_t *tool);
json_t *registry_list(bool all);
/* docs/tools.md. */
void registry_write_manual(buffer_t *markdown);
