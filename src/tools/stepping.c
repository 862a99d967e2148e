#include "tools/stepping.h"

#include "tools/pictures.h"
#include "tools/source_report.h"

enum { CALLERS_IN_A_BREAK = 4, STACK_WORDS_IN_A_RESTART = 8 };

stop_reason_t stepping_run(call_t *call, run_t *run) {
    slot_pause(call->slot);
    run->real_time = !arg_bool(call->args, "turbo", !call->settings->video && !call->settings->audio);
    run->render_all |= arg_is(call->args, "render", "all");
    return slot_run(call->slot, run, &call->control);
}

uint64_t stepping_frames_done(const call_t *call) { return call->slot->frames_run - call->frames_before; }

/* The top of the stack usually tells why a return went there. */
static void put_stack_words(json_t *details, const processor_t *cpu) {
    uint32_t top = (uint32_t)cpu->model->get(cpu->core, cpu->model->stack_pointer);
    /* A stack pointer of one byte names the free place in page 1. */
    if (cpu->model->registers[cpu->model->stack_pointer].bits == 8) top += 0x101;
    json_t *words = put_json(details, "stack", json_array());
    for (uint32_t at = top; at < top + 2 * STACK_WORDS_IN_A_RESTART; at += 2)
        json_array_append_new(words,
                              json_integer(processor_peek((void *)cpu, at) | processor_peek((void *)cpu, at + 1) << 8));
}

static json_t *describe_break(slot_t *slot) {
    const stop_t *stop = &slot->debugger.stop;
    if (stop->reason != STOP_BREAKPOINT && stop->reason != STOP_BREAK) return NULL;
    const slot_t *stopped = stop->in_partner && slot->partner ? slot->partner : slot;
    const debugger_t *debugger = &stopped->debugger;

    const breakpoint_t *breakpoint =
        stop->reason == STOP_BREAKPOINT ? breakpoints_find(&debugger->breakpoints, stop->breakpoint) : NULL;
    bool restarted = breakpoint && breakpoint->hears_restart && stop->hit.kind == HOOK_EXECUTE;
    hit_record_t hit = restarted ? hit_record_of_restart(stopped->machine->processors) : stop->hit;
    json_t *details = hit.kind ? reply_hit(debugger, &hit) : json_object();
    if (restarted) put_stack_words(details, stopped->machine->processors);
    if (breakpoint) put_int(details, "breakpointId", breakpoint->id);
    if (breakpoint && breakpoint->spec.name) put_text(details, "name", breakpoint->spec.name);
    if (*stop->message) put_text(details, "message", stop->message);
    if (stop->in_partner) put_text(details, "slot", stopped->name);
    if (!hit.kind) return details;
    const processor_t *cpu = &stopped->machine->processors[hit.processor];
    if (!arg_given(details, "source")) put_text(details, "source", "cpu");
    put_text(details, "cpuType", cpu->name);
    put_text(details, "callbackType", hook_kind_name(hit.kind));
    put_text(details, "operationType", hook_kind_name(hit.kind));
    put_text(details, "memoryType", stopped->machine->memories[hit.through].name);
    put_hit_disassembly(details, debugger, &hit);
    put_source_text(details, debugger, hit.pc_place);
    put_json(details, "callstack",
             reply_calls(debugger, cpu, cpu->calls, processor_call_depth(cpu), CALLERS_IN_A_BREAK));
    if (cpu->index) put_json(details, "cpu", reply_cpu(debugger, cpu));
    return details;
}

json_t *stepping_break_event(server_t *server, slot_t *slot) {
    json_t *details = describe_break(slot), *event = details ? server_new_event(server, EVENT_BREAKPOINT_HIT) : NULL;
    if (event) json_object_update(event, details);
    json_decref(details);
    return event;
}

static void add_events(call_t *call, json_t *details) {
    json_t *event = details ? call_event(call, EVENT_BREAKPOINT_HIT) : NULL;
    if (event) json_object_update(event, details);
    const breakpoint_list_t *breakpoints = &call->debugger->breakpoints.list;
    for (size_t i = 0; i < breakpoints->count; i++) {
        breakpoint_t *breakpoint = breakpoints->items[i];
        uint64_t new_hits = breakpoint->count - breakpoint->announced_count;
        breakpoint->announced_count = breakpoint->count;
        event = new_hits && breakpoint->spec.action != BREAKPOINT_BREAK ? call_event(call, EVENT_BREAKPOINT_HIT) : NULL;
        if (!event) continue;
        put_int(event, "breakpointId", breakpoint->id);
        put_text(event, "action", breakpoint_action_name(breakpoint->spec.action));
        put_text(event, "callbackType", breakpoint->spec.kinds);
        put_text(event, "name", breakpoint->spec.name);
        put_int(event, "count", (int64_t)breakpoint->count);
        put_int(event, "newHits", (int64_t)new_hits);
        put_int(event, "frame", (int64_t)call->machine->frame);
    }
    uint64_t interval = call->server->frame_event_interval;
    event =
        call->slot->frames_run / interval != call->frames_before / interval ? call_event(call, EVENT_FRAME_END) : NULL;
    if (event) put_int(event, "frame", (int64_t)call->machine->frame);
}

json_t *stepping_reply(call_t *call, stop_reason_t reason) {
    json_t *reply = json_object();
    double elapsed_ms = clock_ms_since(call->started_ns);
    const processor_t *cpu = call_processor(call);
    put_text(reply, "stopReason", stop_reason_name(reason));
    put_int(reply, "framesAdvanced", (int64_t)stepping_frames_done(call));
    put_int(reply, "instructionsExecuted", (int64_t)(call->slot->instructions_run - call->instructions_before));
    put_int(reply, "frame", (int64_t)call->machine->frame);
    put_int(reply, "cycle", (int64_t)call->machine->cycle);
    put_int(reply, "scanline", machine_timing(call->machine).scanline);
    put_real(reply, "elapsedMs", elapsed_ms);
    put_int(reply, "framesPerSecond",
            (int64_t)((double)stepping_frames_done(call) * 1000 / MAX(elapsed_ms, 0.001) + 0.5));
    if (!cpu) cpu = call->machine->processors;
    json_t *registers = put_json(reply, "cpu", reply_cpu(call->debugger, cpu));
    put_source_text(registers, call->debugger, bus_place(cpu->bus, processor_pc(cpu)));
    const stop_t *stop = &call->debugger->stop;
    json_t *details = reason == stop->reason ? describe_break(call->slot) : NULL;
    if (details)
        put_json(reply, "break", details);
    else if (reason == stop->reason && *stop->message)
        put_text(reply, "message", stop->message);
    add_events(call, details);
    if (arg_bool(call->args, "screenshot", false)) {
        picture_t picture = {0};
        pictures_screen(call->slot, &picture);
        picture_encode_png(&picture, &call->image);
        picture_free(&picture);
    }
    return reply;
}
