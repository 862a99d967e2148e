#include "cli/test_junit.h"

#include "base/text.h"

#include <string.h>

static void add_escaped(buffer_t *xml, const char *text, size_t length) {
    buffer_t valid = {0};
    text_escape_invalid(text, length, &valid);
    for (const char *at = buffer_text(&valid); *at; at++) {
        /* XML 1.0 has no way to write the other control characters, nor U+FFFE and U+FFFF. */
        if (strchr("&<>\"\n\t", *at))
            buffer_printf(xml, "&#%d;", *at);
        else if ((unsigned char)*at < ' ')
            buffer_printf(xml, "\\x%02X", *at);
        else if (text_starts_with(at, "\xEF\xBF\xBE") || text_starts_with(at, "\xEF\xBF\xBF"))
            buffer_add_text(xml, "?"), at += 2;
        else
            buffer_add(xml, at, 1);
    }
    buffer_free(&valid);
}

static void add_attribute(buffer_t *xml, const char *name, const char *value) {
    buffer_printf(xml, " %s=\"", name);
    add_escaped(xml, value, strlen(value));
    buffer_add_text(xml, "\"");
}

static void add_totals(buffer_t *xml, const test_case_t *cases, size_t count) {
    size_t failures = 0, errors = 0;
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        failures += cases[i].verdict == CASE_FAILED;
        errors += cases[i].verdict == CASE_BROKEN;
        seconds += cases[i].seconds;
    }
    buffer_printf(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n", count, failures, errors,
                  seconds);
}

/* Jenkins and GitLab show the files that the output names in this way. */
static void add_attachments(buffer_t *xml, const char *paths) {
    buffer_add_text(xml, "      <system-out>");
    for (; *paths; paths += strcspn(paths, "\n") + 1) {
        buffer_add_text(xml, "[[ATTACHMENT|");
        add_escaped(xml, paths, strcspn(paths, "\n"));
        buffer_add_text(xml, "]]\n");
    }
    buffer_add_text(xml, "</system-out>\n");
}

static void add_case(buffer_t *xml, const test_case_t *test) {
    buffer_add_text(xml, "    <testcase");
    add_attribute(xml, "name", test->id);
    add_attribute(xml, "classname", path_without_extension(path_name(test->file)).text);
    add_attribute(xml, "file", test->file);
    buffer_printf(xml, " line=\"%zu\" time=\"%.3f\"%s>\n", test->line, test->seconds,
                  test->verdict < CASE_FAILED ? "/" : "");
    if (test->verdict < CASE_FAILED) return;
    const char *element = test->verdict == CASE_FAILED ? "failure" : "error";
    buffer_printf(xml, "      <%s", element);
    add_attribute(xml, "message", buffer_text(&test->message));
    buffer_add_text(xml, ">");
    add_escaped(xml, buffer_text(&test->message), test->message.size);
    buffer_printf(xml, "</%s>\n", element);
    if (test->artifacts.size) add_attachments(xml, buffer_text(&test->artifacts));
    buffer_add_text(xml, "    </testcase>\n");
}

bool test_junit_write(const char *path, const test_cases_t *cases, failure_t *failure) {
    buffer_t xml = {0};
    buffer_add_text(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vblank\"");
    add_totals(&xml, cases->items, cases->count);
    for (size_t first = 0, end = 0; first < cases->count; first = end) {
        while (end < cases->count && cases->items[end].file == cases->items[first].file) end++;
        buffer_add_text(&xml, "  <testsuite");
        add_attribute(&xml, "name", cases->items[first].file);
        add_totals(&xml, cases->items + first, end - first);
        for (size_t i = first; i < end; i++) add_case(&xml, &cases->items[i]);
        buffer_add_text(&xml, "  </testsuite>\n");
    }
    buffer_add_text(&xml, "</testsuites>\n");
    bool written = file_write(path, xml.bytes, xml.size, failure);
    buffer_free(&xml);
    return written;
}
