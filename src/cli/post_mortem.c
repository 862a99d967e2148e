#include "cli/post_mortem.h"

#include "base/picture_comparison.h"
#include "cli/commands.h"
#include "debug/backtrace.h"
#include "tools/pictures.h"

#include <inttypes.h>

path_t post_mortem_folder(const flags_t *flags) {
    const char *usual = arg_text(flags->given, "mcp-results-dir", "vblank-failures");
    return path_absolute(arg_text(flags->given, "artifacts", usual), NULL);
}

static void describe(const slot_t *slot, const char *reason, buffer_t *text) {
    const processor_t *cpu = &slot->machine->processors[0];
    buffer_printf(text, "%s\n\n%s, frame %" PRIu64 "\n\nBacktrace:\n", reason, slot->game->path.text,
                  slot->machine->frame);
    backtrace_write(&slot->debugger, text);
    buffer_add_text(text, "\nRegisters:\n");
    for (size_t i = 0; i < cpu->model->register_count; i++) {
        const cpu_register_t *shown = &cpu->model->registers[i];
        if (shown->traits & REGISTER_SHOWN)
            buffer_printf(text, "%-14s %0*" PRIX64 "\n", shown->name, (shown->bits + 3) / 4,
                          cpu->model->get(cpu->core, (int)i));
    }
}

static bool write_state(slot_t *slot, const char *path, failure_t *failure) {
    call_t *call = command_new_call(slot->session->context, "save_state_file",
                                    json_pack("{so}", "path", json_string_nocheck(path)));
    call_run(call);
    bool written = call->reply;
    if (!written) *failure = call->failure;
    call_free(call);
    return written;
}

bool post_mortem_write(slot_t *slot, const char *stem, const char *reason, failure_t *failure) {
    buffer_t text = {0}, log = {0};
    picture_t picture = {0};
    describe(slot, reason, &text);
    backtrace_write_log(&slot->debugger, TEXT_LOG_LINES, &log);
    pictures_screen(slot, &picture);
    bool written = file_write(path_format("%s.txt", stem).text, text.bytes, text.size, failure);
    written &= file_write(path_format("%s.log", stem).text, log.bytes, log.size, failure);
    written &= picture_write_png(path_format("%s.png", stem).text, &picture, failure);
    written &= write_state(slot, path_format("%s.mss", stem).text, failure);
    buffer_free(&text);
    buffer_free(&log);
    picture_free(&picture);
    return written;
}
