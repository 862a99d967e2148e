#include "debug/source_text.h"

#include "base/file.h"
#include "base/roots.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 16 << 20, MOST_FOLDERS_UP = 2 };

static bool is_readable(const char *path) {
    failure_t failure;
    struct stat status;
    return roots_allow(path, ROOT_FOR_CLIENTS, &failure) && !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Paths start at the folder of the build, which often lies above its output. A project that was built elsewhere keeps
 * only the tails of its paths. */
bool source_file_locate(const source_file_t *file, path_t *path) {
    bool relative = *file->path != '/';
    *path = relative && *file->folder ? path_format("%s/%s", file->folder, file->path) : path_format("%s", file->path);
    if (is_readable(path->text)) return true;
    for (const char *tail = file->path; tail && *file->folder; tail = strchr(tail + 1, '/')) {
        path_t folder = path_format("%s", file->folder);
        for (int up = 0; up <= MOST_FOLDERS_UP; up++, folder = path_folder(folder.text)) {
            path_t candidate = path_format("%s/%s", folder.text, tail + (*tail == '/'));
            if (!is_readable(candidate.text)) continue;
            *path = candidate;
            return true;
        }
    }
    return false;
}

source_text_t source_text_read(const source_file_t *file) {
    source_text_t text = {0};
    path_t path;
    failure_t failure;
    if (!source_file_locate(file, &path) || !file_read_text(path.text, LARGEST_SOURCE, &text.content, &failure) ||
        !text.content.size)
        return text;
    char *rest = (char *)text.content.bytes;
    for (char *line; (line = text_next_line(&rest));) LIST_ADD(&text.lines, text_trim(line));
    return text;
}

const char *source_text_line(const source_text_t *text, uint32_t line) {
    return line && line <= text->lines.count ? text->lines.items[line - 1] : NULL;
}

void source_text_free(source_text_t *text) {
    buffer_free(&text->content);
    free((void *)text->lines.items);
}
