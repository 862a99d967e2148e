/* Execution traces: of the past by replay, and to a file as the machine runs. */
#include "analysis/travel.h"
#include "base/text.h"
#include "debug/zxtl.h"
#include "session/trace.h"
#include "tools/event_arguments.h"
#include "tools/stepping.h"

#include <string.h>

#define FRAME_EVENTS "cpu.interrupts ula.contention ula.screen ula.border"

enum { MOST_ROWS = 10000, MOST_RANGES = 1000, DEFAULT_TRACE_BYTES = 1 << 30 };

/* The beam, and what the video chip has cost the CPU where the machine keeps count. */
static const char *frame_format(const system_t *system) {
#define FRAME_FORMAT "[Disassembly][EffectiveAddress][Align,30] T:[CycleCount] V:[Scanline] H:[HClock]"
    for (const system_value_t *value = system->values; value && value->name; value++)
        if (!strcmp(value->name, "contention")) return FRAME_FORMAT " Contention:[Contention]";
    return FRAME_FORMAT;
}

static trace_format_t *read_format(call_t *call, const processor_t *cpu) {
    const char *text =
        arg_text(call->args, "format", arg_is(call->args, "mode", "frame") ? frame_format(call->machine->system) : "");
    if (strlen(text) > TRACE_LONGEST_FORMAT)
        return REFUSE(call, "too_large", "`format` may have %d characters. Shorten it.", TRACE_LONGEST_FORMAT);
    return trace_format_compile(*text ? text : NULL, cpu);
}

static void warn_of_invalid_tag(json_t *reply, const trace_format_t *format) {
    if (trace_format_invalid_tag(format))
        reply_warn(reply, "The format's tag %s is unknown and prints as [Invalid tag]. Tags are case-sensitive.",
                   trace_format_invalid_tag(format));
}

typedef struct {
    call_t *call;
    const trace_format_t *format;
    size_t wanted;
    json_t *rows; /* oldest first */
    char *text;
} recent_t;

static bool add_recent_row(void *context, const hit_t *hit) {
    recent_t *recent = context;
    if (json_array_size(recent->rows) == recent->wanted) return false;
    const debugger_t *debugger = recent->call->debugger;
    decoded_t decoded;
    json_t *row = json_object();
    disassembly_decode_next(hit->cpu, hit->address, &decoded);
    put_code_address(row, "pc", debugger, hit->cpu, hit->address, hit->place);
    put_hex_bytes(row, "byteCode", decoded.bytes, decoded.instruction.length, " ");
    disassembly_text(&decoded, &debugger->labels, recent->text);
    put_text(row, "disassembly", recent->text);
    *trace_format_row(recent->format, &decoded, &debugger->labels, recent->text) = '\0';
    put_text(row, "text", recent->text);
    put_int(row, "frame", (int64_t)hit->cpu->machine->frame);
    json_array_append_new(recent->rows, row);
    return false;
}

static bool has_all_rows(void *context, player_t *shadow, bool frame_ended) {
    (void)shadow, (void)frame_ended;
    const recent_t *recent = context;
    return json_array_size(recent->rows) == recent->wanted;
}

static stop_reason_t gather_recent(call_t *call, const processor_t *cpu, uint64_t skipped, recent_t *recent) {
    uint64_t back = skipped + recent->wanted;
    stop_reason_t reason = travel_to_instruction(call->slot, cpu->index, &back, &call->control);
    if (reason == STOP_DONE && back > skipped)
        reason = travel_to_instruction(call->slot, cpu->index, &back, &call->control);
    if (reason != STOP_CONDITION) return reason;
    recent->wanted = back - skipped;
    player_t *shadow = &call->slot->shadow;
    hooks_add(&shadow->hooks,
              (hook_t){HOOK_EXECUTE, .processor = cpu->index, .function = add_recent_row, .context = recent});
    reason = replay_run(shadow, &(replay_t){replay_here(&call->slot->player), 0, has_all_rows, recent, &call->control});
    return reason == STOP_CONDITION ? STOP_DONE : reason;
}

static json_t *get_execution_trace(call_t *call) {
    const processor_t *cpu = call_processor(call);
    trace_format_t *format = cpu ? read_format(call, cpu) : NULL;
    if (!format) return NULL;
    uint64_t skipped = arg_int(call->args, "startOffset", 0);
    recent_t recent = {call, format, arg_int(call->args, "maxRowCount", 50), json_array(),
                       alloc_resize(NULL, TRACE_LONGEST_ROW)};
    stop_reason_t reason = gather_recent(call, cpu, skipped, &recent);
    json_t *reply =
        json_pack("{ss ss ss}", "cpuType", cpu->name, "order", "newestFirst", "stopReason", stop_reason_name(reason));
    rows_t rows = rows_begin(reply, "rows", SIZE_MAX, arg_given(call->args, "maxRowCount"));
    for (size_t i = json_array_size(recent.rows); reason == STOP_DONE && i-- > 0;)
        rows_add(&rows, json_incref(json_array_get(recent.rows, i)));
    put_bool(reply, "truncated", rows.full);
    put_int(reply, "nextOffset", (int64_t)(skipped + json_array_size(rows.list)));
    warn_of_invalid_tag(reply, format);
    json_decref(recent.rows);
    free(recent.text);
    trace_format_free(format);
    return reply;
}

static bool read_range(call_t *call, const json_t *pair, trace_plan_t *plan) {
    location_t ends[2];
    if (json_array_size(pair) != 2)
        return FAIL(&call->failure, "invalid_argument", "Each of `pcRanges` is a pair: [start, end].");
    for (int i = 0; i < 2; i++)
        if (!location_parse(call->machine, &call->debugger->labels, plan->cpu->bus->memory,
                            json_string_value(json_array_get(pair, i)), &ends[i], &call->failure))
            return false;
    bool physical = ends[0].names_place && ends[1].place != PLACE_NONE &&
                    place_memory(ends[0].place) == place_memory(ends[1].place);
    hook_t hook =
        physical ? location_hook(call->machine, &ends[0], HOOK_EXECUTE, plan->cpu)
                 : (hook_t){HOOK_EXECUTE, plan->cpu->bus->memory, ends[0].bus_address, .processor = plan->cpu->index};
    hook.last = physical ? place_offset(ends[1].place) : ends[1].bus_address;
    LIST_ADD(&plan->ranges, hook);
    return hook.last >= hook.first ||
           FAIL(&call->failure, "invalid_argument", "A range of `pcRanges` ends before it starts. Swap its ends.");
}

static bool read_mode(call_t *call, trace_plan_t *plan) {
    plan->ports = arg_is(call->args, "mode", "portio");
    plan->zxtl = arg_is(call->args, "mode", "zxtl");
    plan->frames = arg_int(call->args, "frames", arg_is(call->args, "mode", "frame"));
    plan->instructions = arg_bool(call->args, "instructions", !plan->ports);
    if (plan->zxtl) plan->most_lines = arg_int(call->args, "maxLines", ZXTL_HEADER_LINES + ZXTL_USUAL_MOST_ROWS);
    if (plan->ports && !machine_memory_with_role(call->machine, MEMORY_IO))
        return FAIL(&call->failure, "unsupported",
                    "This machine has no I/O ports. Log its registers with a breakpoint.");
    if (plan->zxtl && (arg_given(call->args, "format") || arg_given(call->args, "events")))
        return FAIL(&call->failure, "invalid_argument", "ZXTL has fixed rows. Leave `format` and `events` out.");
    failure_t lacking; /* only some machines have these events */
    for (word_t kind = {.text = FRAME_EVENTS}; arg_is(call->args, "mode", "frame") && text_next_word(&kind);)
        event_choice_add(&plan->events, call->machine->system, path_format("%.*s", (int)kind.length, kind.text).text,
                         &lacking);
    return !plan->zxtl || zxtl_suits(plan->cpu) ||
           FAIL(&call->failure, "unsupported", "ZXTL is for the Z80. Leave `mode` out.");
}

static bool read_plan(call_t *call, trace_plan_t *plan) {
    *plan = (trace_plan_t){call_processor(call), .use_labels = arg_bool(call->args, "useLabels", true),
                           .most_lines = arg_int(call->args, "maxLines", INT64_MAX),
                           .most_bytes = arg_int(call->args, "maxBytes", DEFAULT_TRACE_BYTES)};
    if (!plan->cpu || !(plan->format = read_format(call, plan->cpu)) ||
        !event_arguments_read(call, "events", &plan->events) || !read_mode(call, plan))
        return false;
    const char *condition = arg_text(call->args, "condition", "");
    if (*condition && !(plan->condition = call_expression(call, condition, plan->cpu))) return false;
    const json_t *ranges = json_object_get(call->args, "pcRanges");
    for (size_t i = 0; i < json_array_size(ranges); i++)
        if (!read_range(call, json_array_get(ranges, i), plan)) return false;
    return true;
}

/* The reply so far, or NULL. */
static json_t *open_trace(call_t *call) {
    trace_plan_t plan;
    path_t path;
    json_t *reply = json_object();
    bool ready = read_plan(call, &plan) && call_output_path(call, arg_text(call->args, "path", ""), &path);
    if (ready) {
        put_text(reply, "path", path.text);
        warn_of_invalid_tag(reply, plan.format);
        event_arguments_warn(call, "events", &plan.events, reply);
        ready = trace_open(call->slot, path.text, &plan, &call->failure);
    }
    trace_plan_free(&plan);
    if (ready) return reply;
    json_decref(reply);
    return NULL;
}

static json_t *start_trace(call_t *call) {
    json_t *reply = open_trace(call);
    if (!reply) return NULL;
    trace_begin(call->slot);
    put_bool(reply, "tracing", true);
    put_int(reply, "frame", (int64_t)call->machine->frame);
    return reply;
}

static json_t *stop_trace(call_t *call) {
    trace_report_t report;
    if (!trace_stop(call->slot, &report, &call->failure)) return NULL;
    return json_pack("{so sI sI sI ss sb}", "path", reply_string(report.path.text), "size", (json_int_t)report.bytes,
                     "sizeBytes", (json_int_t)report.bytes, "lines", (json_int_t)report.lines, "sha1", report.sha1.hex,
                     "truncated", report.truncated);
}

typedef struct {
    debugger_t *debugger;
    bool even_here; /* the instruction that the CPU stands at counts */
} arrival_t;

static bool on_arrival(void *context, const hit_t *hit) {
    const arrival_t *arrival = context;
    return (arrival->even_here || !debugger_is_leaving(arrival->debugger, hit)) &&
           debugger_stop_at(arrival->debugger, STOP_CONDITION, hit, 0);
}

static stop_reason_t run_to(call_t *call, const processor_t *cpu, const location_t *location, bool even_here) {
    arrival_t arrival = {call->debugger, even_here};
    hook_t hook = location_hook(call->machine, location, HOOK_EXECUTE, cpu);
    hook.halts = true;
    hook.function = on_arrival;
    hook.context = &arrival;
    int id = hooks_add(call->debugger->hooks, hook);
    stop_reason_t reason = stepping_run(
        call, &(run_t){arg_int(call->args, "maxFrames", 600), .frames_before = stepping_frames_done(call)});
    hooks_remove(call->debugger->hooks, id);
    return reason;
}

static json_t *trace_between(call_t *call) {
    const processor_t *cpu = call_processor(call);
    location_t start, stop;
    if (!cpu || !call_location(call, call->args, "startPc", cpu->bus->memory, &start) ||
        !call_location(call, call->args, "stopPc", cpu->bus->memory, &stop))
        return NULL;
    json_t *opened = open_trace(call);
    if (!opened) return NULL;
    stop_reason_t reason = run_to(call, cpu, &start, true);
    bool started = reason == STOP_CONDITION;
    if (started) {
        trace_begin(call->slot);
        reason = run_to(call, cpu, &stop, false);
    } else {
        trace_discard(call->slot);
        json_object_del(opened, "path");
    }
    json_t *reply = stepping_reply(call, reason), *file = started ? stop_trace(call) : json_pack("{si}", "lines", 0);
    json_object_update_new(reply, opened);
    put_bool(reply, "started", started);
    put_bool(reply, "completed", started && reason == STOP_CONDITION);
    if (file)
        json_object_update_new(reply, file);
    else
        reply_warn(reply, "%s", call->failure.message); /* time has moved, so the call is not refused */
    return reply;
}

#define FORMAT_PARAM \
    { "format", ARG_TEXT, .description = "Mesen's, such as [Disassembly][Align,30] A:[A,4h] [Scanline]" }
#define TRACE_FILE_PARAMS                                                                                             \
    {"path", ARG_TEXT, "The file", .required = true},                                                                 \
        {"condition", ARG_TEXT, .description = "Only instructions before which this holds"}, FORMAT_PARAM,            \
        {"pcRanges", ARG_LIST, "Only inside these [start, end] pairs", .most = MOST_RANGES,                           \
         .item = ITEM(ARG_LIST, .item = ITEM(ARG_ADDRESS))},                                                          \
        {"mode", ARG_TEXT,                                                                                            \
         "full (default); portio has only I/O; frame is one frame with timing and contention; zxtl is ZX84's format", \
         .choices = "full portio frame zxtl"},                                                                        \
        {"frames", ARG_INT, "Stop writing after this many", .least = 1},                                              \
        {"maxLines", ARG_INT, "Keep only the first so many", .least = 1, .most = INT64_MAX},                          \
        {"maxBytes", ARG_INT, "Default 1 GiB", .least = 1, .most = INT64_MAX},                                        \
        {"useLabels", ARG_BOOL, .description = "Default true"},                                                       \
        {"events", ARG_LIST, "Hardware events to mix in; get_event_log lists the kinds", .item = ITEM(ARG_TEXT),      \
         .aliases = "filters"},                                                                                       \
        {"instructions", ARG_BOOL, .description = "false leaves only the events"}, VBLANK_WATCH_PARAMS, CPU_TYPE_PARAM

static const tool_t tools[] = {
    {"get_execution_trace", TOOL_READ_ONLY | TOOL_SLOW, get_execution_trace,
     "Get the instructions that led here, newest first, with the registers before each. Nothing has to be switched on "
     "first.",
     PARAMS({"maxRowCount", ARG_INT, "Default 50", .least = 1, .most = MOST_ROWS, .aliases = "count max"},
            {"startOffset", ARG_INT, .description = "Skip this many of the newest"}, FORMAT_PARAM, CPU_TYPE_PARAM)},
    {"start_trace", 0, start_trace,
     "Write every instruction that runs from now on to a file, which appears at stop_trace.",
     PARAMS(TRACE_FILE_PARAMS)},
    {"stop_trace", 0, stop_trace, "Finish the trace file, and get its size, line count and SHA-1.", NULL},
    {"trace_between", TOOL_RUNS, trace_between,
     "Run to one address, then trace to a file up to, but not including, another.",
     PARAMS(
         {"startPc", ARG_ADDRESS, .required = true}, {"stopPc", ARG_ADDRESS, .required = true}, TRACE_FILE_PARAMS,
         {"maxFrames", ARG_INT, "For each of the two phases (default 600)", .least = 1, .most = MOST_FRAMES_PER_CALL})},
    {0},
};

const tool_family_t trace_tools = {"trace", tools};
