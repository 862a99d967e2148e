/* A guide starts with lines of the form `key: value`, which an empty line ends. A sheet has `systems`, a list of names
 * in which a final * stands for any ending. A prompt has `title`, `description` and any number of `argument` lines:
 * a name, a colon and a description. {name} in its text stands for the argument, and a line is left out if it uses
 * one that was not given. A name that ends in ? is optional. */
#include "mcp/guides.h"

#include "base/embedded.h"
#include "base/path.h"
#include "base/text.h"
#include "systems/table.h"
#include "tools/arguments.h"
#include "tools/reply.h"

#include <string.h>

#define SHEET_URI "vblank://systems/"
#define MARKDOWN "text/markdown"

extern const embedded_file_t builtin_sheets[], builtin_prompts[];

static const char *body_of(const embedded_file_t *guide) { return strstr((const char *)guide->bytes, "\n\n") + 2; }

/* The value of the key's line number `index`; empty if there are fewer. */
static path_t field_of(const embedded_file_t *guide, const char *key, int index) {
    for (const char *line = (const char *)guide->bytes; *line != '\n'; line = strchr(line, '\n') + 1) {
        if (!text_starts_with(line, key) || line[strlen(key)] != ':' || index--) continue;
        const char *value = line + strlen(key) + 2;
        return path_format("%.*s", (int)strcspn(value, "\n"), value);
    }
    return (path_t){""};
}

static const embedded_file_t *sheet_of(const system_t *system) {
    for (const embedded_file_t *sheet = builtin_sheets; sheet->name; sheet++) {
        path_t names = field_of(sheet, "systems", 0);
        if (text_has_word(names.text, system->name)) return sheet;
        for (word_t word = {.text = names.text}; text_next_word(&word);)
            if (word.text[word.length - 1] == '*' && !strncmp(word.text, system->name, word.length - 1)) return sheet;
    }
    return NULL;
}

json_t *guides_list_resources(void) {
    json_t *rows = json_array();
    for (const system_t *const *system = system_table; *system; system++) {
        if (!sheet_of(*system)) continue;
        json_t *row = json_pack("{ss+ ss ss ss+ ss}", "uri", SHEET_URI, (*system)->name, "name", (*system)->name,
                                "title", (*system)->title, "description",
                                "Memory map and hardware registers: ", (*system)->title, "mimeType", MARKDOWN);
        json_array_append_new(rows, row);
    }
    return json_pack("{so}", "resources", rows);
}

json_t *guides_list_templates(void) {
    return json_pack("{s[{ss ss ss ss}]}", "resourceTemplates", "uriTemplate", SHEET_URI "{system}", "name", "system",
                     "description", "Memory map and hardware registers of a system that list_systems names", "mimeType",
                     MARKDOWN);
}

json_t *guides_read_resource(const char *uri) {
    for (const system_t *const *system = system_table; *system; system++)
        if (text_starts_with(uri, SHEET_URI) && !strcmp(uri + strlen(SHEET_URI), (*system)->name) && sheet_of(*system))
            return json_pack("{s[{ss ss ss}]}", "contents", "uri", uri, "mimeType", MARKDOWN, "text",
                             body_of(sheet_of(*system)));
    return NULL;
}

static json_t *arguments_of(const embedded_file_t *prompt) {
    json_t *rows = json_array();
    for (int i = 0;; i++) {
        path_t line = field_of(prompt, "argument", i);
        if (!*line.text) return rows;
        size_t length = strcspn(line.text, "?:");
        json_array_append_new(rows, json_pack("{ss% ss sb}", "name", line.text, length, "description",
                                              strchr(line.text, ':') + 2, "required", line.text[length] != '?'));
    }
}

json_t *guides_list_prompts(void) {
    json_t *rows = json_array();
    for (const embedded_file_t *prompt = builtin_prompts; prompt->name; prompt++)
        json_array_append_new(rows,
                              json_pack("{ss ss ss so}", "name", path_without_extension(prompt->name).text, "title",
                                        field_of(prompt, "title", 0).text, "description",
                                        field_of(prompt, "description", 0).text, "arguments", arguments_of(prompt)));
    return json_pack("{so}", "prompts", rows);
}

static const char *value_of(const json_t *arguments, const char *name) {
    const char *value = json_string_value(json_object_get(arguments, name));
    return value && *value ? value : NULL;
}

static void fill_line(const char *line, size_t length, const json_t *arguments, buffer_t *text) {
    size_t start = text->size;
    for (const char *at = line; at < line + length; at++) {
        size_t name_length = *at == '{' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (!name_length || at[name_length + 1] != '}') {
            buffer_add(text, at, 1);
            continue;
        }
        const char *value = value_of(arguments, path_format("%.*s", (int)name_length, at + 1).text);
        if (!value) {
            buffer_truncate(text, start);
            return;
        }
        buffer_add_text(text, value);
        at += name_length + 1;
    }
}

static bool check_arguments(const embedded_file_t *prompt, const json_t *arguments, failure_t *failure) {
    json_t *declared = arguments_of(prompt);
    bool complete = true;
    for (size_t i = 0; complete && i < json_array_size(declared); i++) {
        const json_t *row = json_array_get(declared, i);
        complete = !arg_bool(row, "required", false) || value_of(arguments, arg_text(row, "name", "")) ||
                   FAIL(failure, "missing_argument", "Give the argument `%s`, as a string. %s.",
                        arg_text(row, "name", ""), arg_text(row, "description", ""));
    }
    json_decref(declared);
    return complete;
}

json_t *guides_get_prompt(const char *name, const json_t *arguments, failure_t *failure) {
    const embedded_file_t *prompt = builtin_prompts;
    while (prompt->name && strcmp(path_without_extension(prompt->name).text, name) != 0) prompt++;
    if (!prompt->name) return FAIL_NULL(failure, "unknown_prompt", "Unknown prompt: %.80s. See prompts/list.", name);
    if (!check_arguments(prompt, arguments, failure)) return NULL;
    buffer_t text = {0};
    for (const char *line = body_of(prompt), *end; (end = strchr(line, '\n')); line = end + 1)
        fill_line(line, end + 1 - line, arguments, &text);
    json_t *result =
        json_pack("{ss s[{ss s{ss so}}]}", "description", field_of(prompt, "description", 0).text, "messages", "role",
                  "user", "content", "type", "text", "text", reply_string(buffer_text(&text)));
    buffer_free(&text);
    return result;
}
