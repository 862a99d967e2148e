#include "session/settings.h"

#include "base/roots.h"
#include "base/text.h"
#include "systems/table.h"

#include <string.h>

void settings_init(settings_t *settings) {
    *settings = (settings_t){.history_bytes = (size_t)DEFAULT_HISTORY_MB << 20};
    const char *data_home = getenv("XDG_DATA_HOME");
    if (data_home && *data_home == '/')
        settings->data_dir = path_format("%s/vblank", data_home);
    else
        settings->data_dir = path_absolute(getenv("HOME") ? "~/.local/share/vblank" : ".vblank", NULL);
    settings->results_dir = path_format("%s/results", settings->data_dir.text);
}

void settings_free(settings_t *settings) {
    file_names_free(&settings->firmware_dirs);
    file_names_free(&settings->lib_dirs);
}

static bool check_given(const char *given, failure_t *failure) {
    if (!*given) return FAIL(failure, "invalid_argument", "The path is empty. Name a file.");
    if (strlen(given) >= 4096) return FAIL(failure, "invalid_argument", "The path is longer than 4095 bytes.");
    return true;
}

bool settings_input_path(const settings_t *settings, const char *given, path_t *path, failure_t *failure) {
    if (!check_given(given, failure)) return false;
    *path = path_absolute(given, NULL);
    bool allowed = roots_allow(path->text, ROOT_FOR_CLIENTS, failure);
    if (!path_is_relative(given)) return allowed;
    path_t result = path_absolute(given, settings->results_dir.text);
    /* What lies outside the roots is not even looked for, so a reply does not tell whether it exists. */
    bool result_allowed = roots_allow(result.text, ROOT_FOR_CLIENTS, failure);
    bool in_results = result_allowed && path_exists(result.text), in_working = allowed && path_exists(path->text);
    if (!in_results && !in_working && !(allowed && result_allowed)) return false;
    if (in_results && in_working && !path_same_file(result.text, path->text))
        return FAIL(failure, "ambiguous_path", "Both %s and %s exist. Give the absolute path of the one you mean.",
                    result.text, path->text);
    if (!in_results && !in_working)
        return FAIL(failure, "file_not_found", "Neither %s nor %s exists. Check the path.", result.text, path->text);
    if (in_results) *path = result;
    return true;
}

static bool is_game(const char *path) {
    const char *extension = path_extension(path);
    /* Memory dumps are called .bin too, and writing one twice is routine. */
    if (text_has_word("bin", extension)) return false;
    for (const system_t *const *system = system_table; *system; system++)
        if (text_has_word((*system)->extensions, extension)) return true;
    return text_has_word("zip 7z", extension);
}

/* A write goes through a symbolic link, so its target counts too. */
static bool holds_a_game(const char *path) {
    char *target = realpath(path, NULL);
    bool holds = target && (is_game(path) || is_game(target));
    free(target);
    return holds;
}

bool settings_output_path(const settings_t *settings, const char *given, bool overwrite, path_t *path,
                          failure_t *failure) {
    if (!check_given(given, failure)) return false;
    *path = path_absolute(given, settings->results_dir.text);
    if (!roots_allow(path->text, ROOT_FOR_CLIENTS, failure)) return false;
    if (!overwrite && holds_a_game(path->text))
        return FAIL(failure, "file_exists", "%s looks like a game. Choose another name, or pass overwrite: true.",
                    path->text);
    return true;
}
