#include "base/roots.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    char *folder; /* without links, and with a slash at its end */
    root_use_t use;
} root_t;

static LIST(root_t) roots;
static _Thread_local bool is_lifted;

/* Follows the links in the part that exists. False where the rest could lead anywhere: through a link to nothing, or
 * up from a folder that a write would make. */
static bool resolve(const char *path, path_t *resolved) {
    path_t whole = path_absolute(path, NULL), start = whole;
    char *real;
    while (!(real = realpath(*start.text ? start.text : "/", NULL))) {
        struct stat status;
        char *slash = strrchr(start.text, '/');
        if (!slash || !strcmp(slash, "/..") || lstat(start.text, &status) == 0) return false;
        *slash = '\0';
    }
    *resolved = path_format("%s%s", strcmp(real, "/") ? real : "", whole.text + strlen(start.text));
    if (!text_ends_with(resolved->text, "/")) *resolved = path_format("%s/", resolved->text);
    free(real);
    return true;
}

void roots_add(const char *folder, root_use_t use) {
    path_t resolved;
    if (!resolve(folder, &resolved)) resolved = path_format("%s/", folder);
    LIST_ADD(&roots, (root_t){alloc_text(resolved.text), use});
}

bool roots_allow(const char *path, root_use_t use, failure_t *failure) {
    if (!roots.count || is_lifted) return true;
    path_t resolved;
    bool known = resolve(path, &resolved);
    for (size_t i = 0; known && i < roots.count; i++)
        if (roots.items[i].use <= use && text_starts_with(resolved.text, roots.items[i].folder)) return true;
    buffer_t names = {0};
    for (size_t i = 0; i < roots.count; i++)
        if (roots.items[i].use == ROOT_FOR_CLIENTS)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", roots.items[i].folder);
    failure_set(failure, "outside_root",
                "%.800s leads outside the folders that this server may use: %.1000s. Use a path in one of them, or "
                "start the server with --root DIR.",
                path, buffer_text(&names));
    buffer_free(&names);
    return false;
}

void roots_lift(bool lifted) { is_lifted = lifted; }
