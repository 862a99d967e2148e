#include "debug/backtrace.h"

#include "debug/location.h"

#include <inttypes.h>

static void write_frame(const debugger_t *debugger, size_t number, uint32_t address, place_t place, buffer_t *text) {
    address_text_t label = location_label_text(&debugger->labels, place);
    buffer_printf(text, "#%-2zu %s%s%s\n", number,
                  location_code_text(debugger->machine->processors[0].bus, address, place).text,
                  *label.text ? " in " : "", label.text);
}

void backtrace_write(const debugger_t *debugger, buffer_t *text) {
    static const char *const entries[] = {
        [CALL_IRQ] = "interrupt", [CALL_NMI] = "NMI", [CALL_BRK] = "exception", [CALL_RESET] = "reset"};
    const processor_t *cpu = &debugger->machine->processors[0];
    const hit_record_t *hit = &debugger->stop.hit;
    uint32_t pc = hit->kind & (HOOK_HALT | HOOK_LOG) ? hit->pc : processor_pc(cpu);
    write_frame(debugger, 0, pc, bus_place(cpu->bus, pc), text);
    for (size_t depth = processor_call_depth(cpu), i = depth; i-- > 0;) {
        const call_frame_t *call = &cpu->calls[i];
        if (call->kind != CALL_SUBROUTINE) buffer_printf(text, "    <%s>\n", entries[call->kind]);
        write_frame(debugger, depth - i, call->from, call->from_place, text);
    }
}

void backtrace_write_log(const debugger_t *debugger, uint64_t most, buffer_t *text) {
    const text_log_t *log = &debugger->log;
    for (uint64_t number = MAX(text_log_first(log), log->last - MIN(most, log->last) + 1); number <= log->last;
         number++) {
        const log_line_t *line = text_log_line(log, number);
        buffer_printf(text, "%" PRIu64 " [%s] %s\n", line->frame, line->source, line->text);
    }
}
