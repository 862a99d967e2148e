#include "tools/source_report.h"

#include "debug/source_coverage.h"
#include "debug/source_text.h"

enum { LONGEST_SHOWN_LINE = 200 };

void put_source_text(json_t *object, const debugger_t *debugger, place_t place) {
    const source_lines_t *lines = labels_lines(&debugger->labels);
    const source_span_t *span = source_lines_at(lines, place);
    if (!span) return;
    source_text_t text = source_text_read(&lines->files.items[span->file]);
    const char *line = source_text_line(&text, span->line);
    if (line) put_format(object, "pcSourceText", "%.*s", LONGEST_SHOWN_LINE, line);
    source_text_free(&text);
}

json_t *source_save_coverage(call_t *call, const char *path) {
    buffer_t file = {0};
    coverage_t coverage = source_coverage_write(call->machine, &call->debugger->labels, &file);
    json_t *reply = NULL;
    if (file_write(path, file.bytes, file.size, &call->failure)) {
        reply = json_pack("{sb ss so sI ss}", "saved", true, "format", "lcov", "path", reply_string(path), "sizeBytes",
                          (json_int_t)file.size, "sha1", hash_sha1(file.bytes, file.size).hex);
        json_t *totals = put_json(reply, "coverage", json_object());
        put_int(totals, "files", (int64_t)coverage.files);
        put_int(totals, "lines", (int64_t)coverage.lines);
        put_int(totals, "linesRun", (int64_t)coverage.lines_run);
        put_int(totals, "functions", (int64_t)coverage.functions);
        put_int(totals, "functionsRun", (int64_t)coverage.functions_run);
    }
    buffer_free(&file);
    return reply;
}
