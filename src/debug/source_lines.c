#include "debug/source_lines.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { FARTHEST_OPEN_END = 32, MOST_NAMED_FILES = 8 };

/* With `/` between its parts, and without `.` or a `..` that undoes a part. */
static path_t tidy_path(const char *path) {
    path_t tidy = {""};
    size_t length = *path == '/' || *path == '\\', fixed = length;
    if (length) *tidy.text = '/';
    for (size_t part; *path && length < SOURCE_LONGEST_PATH; path += part + (path[part] != '\0')) {
        part = strcspn(path, "/\\");
        bool goes_up = part == 2 && text_starts_with(path, "..");
        if (goes_up && length > fixed) {
            for (length--; length > fixed && tidy.text[length - 1] != '/';) length--;
        } else if (part > (size_t)(*path == '.')) {
            memcpy(tidy.text + length, path, MIN(part, SOURCE_LONGEST_PATH));
            length += MIN(part, SOURCE_LONGEST_PATH);
            tidy.text[length++] = '/';
            if (goes_up) fixed = length;
        }
    }
    tidy.text[length ? length - 1 : 0] = '\0';
    return tidy;
}

static int find_path(const source_lines_t *lines, const char *path) {
    for (size_t i = lines->files.count; i-- > 0;)
        if (!strcmp(lines->files.items[i].path, path)) return (int)i;
    return -1;
}

static int append_file(source_lines_t *lines, const char *path, const char *folder) {
    LIST_ADD(&lines->files, (source_file_t){alloc_text(path), .folder = alloc_text(folder)});
    return (int)lines->files.count - 1;
}

int source_lines_add_file(source_lines_t *lines, const char *path, const char *folder) {
    path_t tidy = tidy_path(path);
    int known = find_path(lines, tidy.text);
    if (known >= 0) return known;
    if (!*tidy.text || strlen(path) >= SOURCE_LONGEST_PATH || lines->files.count >= SOURCE_MOST_FILES) return -1;
    return append_file(lines, tidy.text, folder);
}

void source_lines_clear(source_lines_t *lines) {
    for (size_t i = 0; i < lines->files.count; i++) {
        free(lines->files.items[i].path);
        free(lines->files.items[i].folder);
    }
    free(lines->files.items);
    free(lines->spans.items);
    *lines = (source_lines_t){0};
}

/* Leaves out the files that `to` has already. */
static void add_new_files(source_lines_t *to, const source_lines_t *from) {
    enum { UNSEEN = 0, LEFT_OUT = -1 };
    int *numbers = alloc_zeroed(from->files.count * sizeof *numbers); /* from 1 */
    for (size_t i = 0; i < from->spans.count; i++) {
        source_span_t span = from->spans.items[i];
        const source_file_t *file = &from->files.items[span.file];
        if (numbers[span.file] == UNSEEN)
            numbers[span.file] =
                find_path(to, file->path) < 0 ? 1 + append_file(to, file->path, file->folder) : LEFT_OUT;
        if (numbers[span.file] == LEFT_OUT) continue;
        span.file = numbers[span.file] - 1;
        LIST_ADD(&to->spans, span);
    }
    free(numbers);
}

static int by_place(const void *left, const void *right) {
    const source_span_t *a = left, *b = right;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    if (a->file != b->file) return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void order_spans(source_span_t *spans, size_t count) {
    if (count) qsort(spans, count, sizeof *spans, by_place);
    for (size_t i = 0, next = 0; i < count; i++) {
        while (next < count && spans[next].place <= spans[i].place) next++;
        uint32_t gap = next < count ? spans[next].place - spans[i].place : UINT32_MAX;
        if (spans[i].open_ended) spans[i].length = gap <= FARTHEST_OPEN_END ? gap : 1;
        spans[i].reach = MAX(i ? spans[i - 1].reach : 0, spans[i].place + spans[i].length);
    }
}

static bool has_tail(const char *path, const char *tail) {
    size_t length = strlen(path), tail_length = strlen(tail);
    return text_ends_with(path, tail) && (length == tail_length || path[length - tail_length - 1] == '/');
}

static void name_file(const source_lines_t *lines, source_file_t *file) {
    file->name = path_name(file->path);
    for (size_t i = 0; i < lines->files.count; i++) {
        const source_file_t *other = &lines->files.items[i];
        while (other != file && file->name > file->path && has_tail(other->path, file->name))
            for (file->name--; file->name > file->path && file->name[-1] != '/';) file->name--;
    }
}

void source_lines_merge(source_lines_t *to, const source_lines_t *from) {
    source_lines_t merged = {0};
    add_new_files(&merged, from);
    add_new_files(&merged, to);
    order_spans(merged.spans.items, merged.spans.count);
    for (size_t i = 0; i < merged.files.count; i++) name_file(&merged, &merged.files.items[i]);
    source_lines_clear(to);
    *to = merged;
}

const source_span_t *source_lines_at(const source_lines_t *lines, place_t place) {
    const source_span_t *spans = lines->spans.items, *best = NULL;
    size_t low = 0, high = lines->spans.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans[middle].place <= place)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && spans[low].reach > place) {
        const source_span_t *span = &spans[low];
        if (place - span->place >= span->length) continue;
        if (!best || span->level < best->level || (span->level == best->level && span->length < best->length))
            best = span;
    }
    return best;
}

/* 0 for not at all. The user may also know more of the path than the symbol file does. */
static size_t how_well_it_fits(const char *path, const char *wanted) {
    if (!strcmp(path, wanted)) return SIZE_MAX;
    if (has_tail(path, wanted)) return SIZE_MAX - 1;
    while (text_starts_with(path, "../")) path += strlen("../");
    return has_tail(wanted, path) ? strlen(path) : 0;
}

static bool refuse_file(const source_lines_t *lines, const char *wanted, size_t fit, failure_t *failure) {
    buffer_t names = {0};
    suggestion_t nearest = {.typed = wanted};
    size_t count = 0;
    for (size_t i = 0; i < lines->files.count; i++) {
        const source_file_t *file = &lines->files.items[i];
        text_suggest(&nearest, file->name);
        if (how_well_it_fits(file->path, wanted) == fit && count++ < MOST_NAMED_FILES)
            buffer_printf(&names, "%s%.80s", names.size ? ", " : "", file->name);
    }
    if (count > MOST_NAMED_FILES) buffer_printf(&names, " and %zu more", count - MOST_NAMED_FILES);
    if (fit)
        failure_set(failure, "invalid_address", "'%.80s' fits several source files. Write one of: %s.", wanted,
                    buffer_text(&names));
    else if (nearest.best)
        failure_set(failure, "invalid_address", "No source file '%.80s' has code. Did you mean '%.80s'?", wanted,
                    nearest.best);
    else
        failure_set(failure, "invalid_address", "No source file '%.80s' has code. These have: %s.", wanted,
                    buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool find_file(const source_lines_t *lines, const char *wanted, uint32_t *file, failure_t *failure) {
    if (!lines->files.count)
        return FAIL(failure, "invalid_address",
                    "No source lines are loaded. Give load_labels a ca65 .dbg, a WLA-DX .sym with its line map, an "
                    "sjasmplus .sld or an ELF file built with -g.");
    size_t best_fit = 0, count = 0;
    for (uint32_t i = 0; i < lines->files.count; i++) {
        size_t fit = how_well_it_fits(lines->files.items[i].path, wanted);
        if (fit > best_fit) best_fit = fit, count = 0, *file = i;
        count += fit == best_fit;
    }
    return (best_fit && count == 1) || refuse_file(lines, wanted, best_fit, failure);
}

const source_span_t *source_lines_find(const source_lines_t *lines, const char *file, uint32_t line,
                                       failure_t *failure) {
    uint32_t index = 0, last = 0;
    if (!find_file(lines, tidy_path(file).text, &index, failure)) return NULL;
    if (!line) return FAIL_NULL(failure, "invalid_address", "Lines count from 1. Write %.80s:1.", file);
    const source_span_t *best = NULL;
    for (size_t i = 0; i < lines->spans.count; i++) {
        const source_span_t *span = &lines->spans.items[i];
        if (span->file != index || span->is_data) continue;
        last = MAX(last, span->line);
        if (span->line >= line && (!best || span->line < best->line)) best = span;
    }
    if (best) return best;
    if (!last) return FAIL_NULL(failure, "invalid_address", "%.80s has only data. Use a label for that.", file);
    return FAIL_NULL(failure, "invalid_address", "%.80s has no code from line %u on. Its last line with code is %u.",
                     file, line, last);
}
