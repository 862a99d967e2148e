#include "debug/debugger.h"

#include "debug/location.h"

#include <stdio.h>
#include <string.h>

void debugger_log(debugger_t *debugger, const char *source, const char *text) {
    text_log_add(&debugger->log, debugger->machine->frame, source, text);
    if (debugger->echo_log) fprintf(stderr, "[%s] %s\n", source, text);
}

static bool outranks(stop_reason_t reason, stop_reason_t earlier) { return reason > earlier && earlier <= STOP_DONE; }

void debugger_stop(debugger_t *debugger, stop_reason_t reason) {
    if (!outranks(reason, debugger->stop.reason)) return;
    debugger->stop = (stop_t){.reason = reason};
    probe_stop(debugger->machine);
}

bool debugger_stop_at(debugger_t *debugger, stop_reason_t reason, const hit_t *hit, int breakpoint) {
    if (outranks(reason, debugger->stop.reason))
        debugger->stop = (stop_t){reason, hit_record(hit), .breakpoint = breakpoint};
    return true;
}

void debugger_leave(debugger_t *debugger, const processor_t *cpu) {
    debugger->leaving[cpu->index] = cpu->instructions + 1;
    debugger->leaving_address[cpu->index] = processor_pc(cpu);
}

bool debugger_is_leaving(const debugger_t *debugger, const hit_t *hit) {
    return hit->kind == HOOK_EXECUTE && debugger->leaving[hit->cpu->index] == hit->cpu->instructions + 1 &&
           debugger->leaving_address[hit->cpu->index] == hit->address;
}

void debugger_time_jumped(debugger_t *debugger) {
    memset(debugger->leaving, 0, sizeof debugger->leaving);
    debugger->response.count = 0;
}

static bool on_log(void *context, const hit_t *hit) {
    debugger_log(context, hit->source, hit->text);
    return false;
}

/* An unused vector holds what an assembler pads with, or leads to nothing that could be code. */
static bool has_handler(const hit_t *hit) {
    if (hit->cpu->model->links_calls) return true; /* its vectors are fixed addresses, which the core itself checks */
    uint32_t vector = hit->address & 0xFFFF;
    return vector != 0 && vector != 0xFFFF && hit->place != PLACE_NONE &&
           hit->cpu->machine->memories[place_memory(hit->place)].bytes;
}

static bool on_crash(void *context, const hit_t *hit) {
    debugger_t *debugger = context;
    if (hit->kind == HOOK_BRK && has_handler(hit)) return false;
    const processor_t *cpu = hit->cpu;
    char message[sizeof debugger->stop.message];
    snprintf(message, sizeof message, "%s at %.16s %s the %s", hit->text ? hit->text : "BRK",
             location_code_text(cpu->bus, cpu->instruction_address, bus_place(cpu->bus, cpu->instruction_address)).text,
             hit->text ? "has stopped" : "has no handler on", cpu->model->name);
    debugger_log(debugger, cpu->name, message);
    /* A game plays on without its sound processor, and that one lags, so its end is only logged. */
    if (cpu->index > 0) return false;
    debugger_stop_at(debugger, STOP_BREAK, hit, 0);
    memcpy(debugger->stop.message, message, sizeof message);
    return true;
}

void debugger_attach(debugger_t *debugger, hooks_t *hooks) {
    debugger->hooks = hooks;
    debugger->machine = hooks->machine;
    debugger->stop = (stop_t){0};
    debugger_time_jumped(debugger);
    probe_start_code_log(hooks->machine);
    hooks_add(hooks, (hook_t){HOOK_LOG, .processor = ANY_PROCESSOR, .function = on_log, .context = debugger});
    hooks_add(hooks,
              (hook_t){HOOK_HALT | HOOK_BRK, .processor = ANY_PROCESSOR, .function = on_crash, .context = debugger});
}

void debugger_detach(debugger_t *debugger) {
    debugger->hooks = NULL;
    debugger->machine = NULL;
}

void debugger_free(debugger_t *debugger) {
    breakpoints_clear(debugger);
    labels_clear(&debugger->labels);
    text_log_clear(&debugger->log);
    free(debugger->response.items);
    *debugger = (debugger_t){0};
}

void debugger_copy_work(debugger_t *debugger, const debugger_t *source) {
    labels_copy(&debugger->labels, &source->labels);
    for (size_t i = 0; i < source->breakpoints.list.count; i++)
        breakpoints_add(debugger, breakpoint_copy(source->breakpoints.list.items[i]));
    memcpy(debugger->leaving, source->leaving, sizeof debugger->leaving);
    memcpy(debugger->leaving_address, source->leaving_address, sizeof debugger->leaving_address);
    for (unsigned i = 0; i < debugger->machine->memory_count; i++) {
        memory_t *memory = &debugger->machine->memories[i];
        if (!memory->log) continue;
        memcpy(memory->log, source->machine->memories[i].log, memory->size);
        probe_code_log_changed(memory);
    }
}
