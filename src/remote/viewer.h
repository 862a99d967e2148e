/* The page in web/, and the routes behind it. */
#pragma once

#include "base/http.h"
#include "mcp/scheduler.h"

#define VIEWER_PATH "/"

typedef struct viewer viewer_t;

/* Freeing takes NULL too, and comes after the listener has closed. */
viewer_t *viewer_create(scheduler_t *scheduler);
void viewer_free(viewer_t *viewer);

/* False if the path is not one of its own. */
bool viewer_answer(viewer_t *viewer, const http_request_t *request);
