#include "session/disc_folder.h"

#include "base/text.h"
#include "media/dfs_builder.h"

#include <string.h>
#include <strings.h>

enum { LARGEST_FILE = 200 << 10, LARGEST_INF = 64 << 10, MOST_LEFT_OUT_TEXT = 1000 };
#define USUAL_ADDRESS 0xFFFF1900u /* PAGE on a model B with DFS */

static bool is_inf(const char *name) { return text_ends_with(name, ".inf"); }

static const char *inf_of(const file_names_t *names, const char *name) {
    path_t wanted = path_format("%s.inf", name);
    for (size_t i = 0; i < names->count; i++)
        if (!strcasecmp(names->items[i], wanted.text)) return names->items[i];
    return NULL;
}

static bool add_described(const char *path, const char *inf_path, buffer_t *image, failure_t *failure) {
    buffer_t inf = {0}, bytes = {0};
    disk_file_t file = {0};
    bool added = file_read_text(inf_path, LARGEST_INF, &inf, failure);
    if (added && !dfs_parse_inf(buffer_text(&inf), &file, failure)) {
        failure_prefix(failure, "%s: ", inf_path);
        added = false;
    }
    added = added && file_read(path, LARGEST_FILE, &bytes, failure);
    const char *obstacle = added ? dfs_add_file(image, &file, bytes.bytes, bytes.size) : NULL;
    if (obstacle) failure_set(failure, "invalid_disk", "%s does not fit, as %s. Move some files away.", path, obstacle);
    buffer_free(&inf);
    buffer_free(&bytes);
    return added && !obstacle;
}

/* Returns why it is left out, or NULL. */
static const char *add_plain(const char *path, buffer_t *image) {
    disk_file_t file = {.load = USUAL_ADDRESS, .exec = USUAL_ADDRESS};
    const char *name = path_name(path);
    if (!dfs_name_file(&file, name, strlen(name)) &&
        !dfs_name_file(&file, name, strlen(path_without_extension(name).text)))
        return "its name is no DFS name";
    buffer_t bytes = {0};
    failure_t failure;
    if (!file_read(path, LARGEST_FILE, &bytes, &failure)) return "it is too large or cannot be read";
    /* *EXEC types the file, and only a carriage return ends a line. */
    if (!strcasecmp(file.name, "$.!BOOT") && file_read_text(path, LARGEST_FILE, &bytes, &failure)) {
        if (bytes.size && bytes.bytes[bytes.size - 1] != '\n') buffer_add_text(&bytes, "\n");
        for (size_t i = 0; i < bytes.size; i++)
            if (bytes.bytes[i] == '\n') bytes.bytes[i] = '\r';
        file.exec = 0;
    } else if (!bytes.size) {
        file_read(path, LARGEST_FILE, &bytes, &failure);
    }
    const char *obstacle = dfs_add_file(image, &file, bytes.bytes, bytes.size);
    buffer_free(&bytes);
    return obstacle;
}

static bool has_name(const file_names_t *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (!strcasecmp(names->items[i], name)) return true;
    return false;
}

bool disc_folder_read(const char *folder, buffer_t *image, buffer_t *left_out, failure_t *failure) {
    enum { MOST_NAMES = 1000 };
    file_names_t names = {0};
    bool read = file_list(folder, &names, failure);
    if (read && names.count > MOST_NAMES)
        read = FAIL(failure, "too_large", "%s has %zu files, and a disc holds 31. Give a folder of their own.", folder,
                    names.count);
    dfs_start_image(image, path_name(folder));
    for (int described = 1; described >= 0; described--) {
        for (size_t i = 0; read && i < names.count; i++) {
            const char *name = names.items[i], *inf = inf_of(&names, name), *obstacle = NULL;
            path_t path = path_format("%s/%s", folder, name);
            if ((inf != NULL) != described || path_is_folder(path.text)) continue;
            if (inf)
                read = add_described(path.text, path_format("%s/%s", folder, inf).text, image, failure);
            else if (!is_inf(name))
                obstacle = add_plain(path.text, image);
            else if (!has_name(&names, path_without_extension(name).text))
                obstacle = "no file has its name without .inf";
            if (obstacle && left_out->size < MOST_LEFT_OUT_TEXT)
                buffer_printf(left_out, "%s%s (%s)", left_out->size ? ", " : "", name, obstacle);
        }
    }
    file_names_free(&names);
    return read;
}
