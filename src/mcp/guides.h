/* MCP's resources and prompts: a sheet for each system, and instructions for the usual jobs. Both come from the
 * Markdown files in guides/. */
#pragma once

#include "base/failure.h"

#include <jansson.h>

/* Each gives the result of its method. */
json_t *guides_list_resources(void);
json_t *guides_list_templates(void);
json_t *guides_list_prompts(void);
/* NULL if there is no such resource. */
json_t *guides_read_resource(const char *uri);
json_t *guides_get_prompt(const char *name, const json_t *arguments, failure_t *failure);
