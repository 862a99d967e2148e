#include "session/trace.h"

#include "base/block_writer.h"
#include "debug/location.h"
#include "debug/zxtl.h"

#include <inttypes.h>

enum { BLOCK_SIZE = 1 << 20 };

typedef struct {
    slot_t *slot;
    trace_plan_t plan;
    output_file_t file;
    block_writer_t *writer;
    sha1_t sha1;
    event_tap_t tap;
    LIST(int) hooks;
    zxtl_t zxtl;
    uint64_t frames, lines, last_instruction, bytes_passed_on;
    bool truncated;
    size_t used;
    char *block; /* the one being filled */
    char blocks[2][BLOCK_SIZE + TRACE_LONGEST_ROW];
} trace_t;

void trace_plan_free(trace_plan_t *plan) {
    if (plan->format) trace_format_free(plan->format);
    if (plan->condition) expression_free(plan->condition);
    free(plan->ranges.items);
}

static void stop_listening(trace_t *trace) {
    for (size_t i = 0; i < trace->hooks.count; i++) hooks_remove(&trace->slot->player.hooks, trace->hooks.items[i]);
    trace->hooks.count = 0;
    event_tap_detach(&trace->tap);
}

/* Keeps the row that was just written after the others, unless it passes a cap. */
static void keep_row(trace_t *trace, char *end) {
    *end++ = '\n';
    size_t used = end - trace->block;
    trace->truncated |=
        trace->lines == trace->plan.most_lines || trace->bytes_passed_on + used > trace->plan.most_bytes;
    if (trace->truncated) {
        stop_listening(trace);
        return;
    }
    trace->lines++;
    trace->used = used < BLOCK_SIZE ? used : 0;
    if (used < BLOCK_SIZE) return;
    if (!block_writer_add(trace->writer, trace->block, used)) stop_listening(trace);
    trace->bytes_passed_on += used;
    trace->block = trace->blocks[trace->block == trace->blocks[0]];
}

static bool on_instruction(void *context, const hit_t *hit) {
    trace_t *trace = context;
    /* Ranges may overlap. */
    if (trace->hooks.count > 1 && trace->last_instruction == hit->cpu->instructions + 1) return false;
    trace->last_instruction = hit->cpu->instructions + 1;
    if (trace->plan.condition) {
        expression_context_t seen = hit_context(hit);
        if (!expression_evaluate(trace->plan.condition, &seen)) return false;
    }
    if (trace->plan.zxtl) {
        /* Its row is written at the stop point after it, before any interrupt. */
        zxtl_begin(&trace->zxtl, hit->cpu, hit->address);
        probe_stop(hit->cpu->machine);
        return false;
    }
    decoded_t decoded;
    disassembly_decode_next(hit->cpu, hit->address, &decoded);
    const labels_t *labels = trace->plan.use_labels ? &trace->slot->debugger.labels : NULL;
    keep_row(trace, trace_format_row(trace->plan.format, &decoded, labels, trace->block + trace->used));
    return false;
}

static bool on_port(void *context, const hit_t *hit) {
    trace_t *trace = context;
    expression_context_t seen = hit_context(hit);
    if (trace->plan.condition && !expression_evaluate(trace->plan.condition, &seen)) return false;
    hit_record_t record = hit_record(hit);
    char *row = trace->block + trace->used;
    keep_row(trace,
             row + snprintf(row, TRACE_LONGEST_ROW - 1, "%04X  %-3s $%04X $%02" PRIX64 "  %s  V:%d H:%d Fr:%" PRIu64,
                            record.pc, hit->kind == HOOK_READ ? "IN" : "OUT", record.address, record.value,
                            location_code_text(hit->cpu->bus, record.pc, record.pc_place).text, record.scanline,
                            machine_timing(hit->cpu->machine).line_cycle, record.frame));
    return false;
}

static void on_event(void *context, const tapped_event_t *event) {
    trace_t *trace = context;
    char *row = trace->block + trace->used;
    keep_row(trace, row + snprintf(row, TRACE_LONGEST_ROW - 1, "; %s  %s  V:%d Fr:%" PRIu64,
                                   event_kind(trace->slot->machine->system, event->kind).name, event->text,
                                   event->scanline, event->frame));
}

void trace_tap_acted(event_tap_t *tap, const action_t *action) {
    if (action->kind == ACTION_INPUT) event_tap_input_changed(tap);
}

void trace_tap_changed(event_tap_t *tap, slot_change_t change) {
    if (change != CHANGE_STOPPED && change != CHANGE_STATE_SAVED) event_tap_time_jumped(tap);
}

static void stop_point(void *context, slot_t *slot, bool frame_ended) {
    (void)slot;
    trace_t *trace = context;
    if (trace->zxtl.begun) keep_row(trace, zxtl_finish(&trace->zxtl, trace->block + trace->used));
    if (!frame_ended || !trace->tap.hooks) return;
    event_tap_frame_ended(&trace->tap);
    if (++trace->frames == trace->plan.frames) stop_listening(trace);
}

static void acted(void *context, slot_t *slot, const action_t *action) {
    (void)slot;
    trace_tap_acted(&((trace_t *)context)->tap, action);
}

static void changed(void *context, slot_t *slot, slot_change_t change) {
    static const char *const jumps[CHANGE_STOPPED + 1] = {[CHANGE_RESET] = "reset",
                                                          [CHANGE_POWER] = "power cycle",
                                                          [CHANGE_STATE_LOADED] = "state loaded",
                                                          [CHANGE_TRAVELLED] = "went back"};
    trace_t *trace = context;
    trace_tap_changed(&trace->tap, change);
    if (!jumps[change] || !trace->tap.hooks || trace->plan.zxtl) return;
    char *row = trace->block + trace->used;
    trace->last_instruction = 0;
    keep_row(trace,
             row + snprintf(row, TRACE_LONGEST_ROW - 1, "; %s  Fr:%" PRIu64, jumps[change], slot->machine->frame));
}

static bool finish(trace_t *trace, failure_t *failure) {
    block_writer_add(trace->writer, trace->block, trace->used);
    trace->sha1 = block_writer_finish(trace->writer);
    return output_commit(&trace->file, failure);
}

static void destroy(void *context, slot_t *slot) {
    (void)slot;
    trace_t *trace = context;
    failure_t failure;
    stop_listening(trace);
    if (trace->file.stream && !finish(trace, &failure)) fprintf(stderr, "vblank: %s\n", failure.message);
    trace_plan_free(&trace->plan);
    free(trace->hooks.items);
    free(trace);
}

static const extension_type_t trace_type = {
    .stop_point = stop_point, .acted = acted, .changed = changed, .destroy = destroy};

bool trace_open(slot_t *slot, const char *path, trace_plan_t *plan, failure_t *failure) {
    const trace_t *running = slot_extension(slot, &trace_type);
    if (running)
        return FAIL(failure, "trace_active", "A trace is already going to %s. Call stop_trace first.",
                    running->file.path.text);
    trace_t *trace = alloc_zeroed(sizeof *trace);
    if (!output_open(&trace->file, path, failure)) {
        free(trace);
        return false;
    }
    trace->slot = slot;
    trace->writer = block_writer_start(&trace->file);
    trace->block = trace->blocks[0];
    trace->plan = *plan;
    *plan = (trace_plan_t){0};
    slot_add_extension(slot, &trace_type, trace);
    return true;
}

void trace_begin(slot_t *slot) {
    trace_t *trace = slot_extension(slot, &trace_type);
    const trace_plan_t *plan = &trace->plan;
    for (size_t i = 0; plan->instructions && i < MAX(plan->ranges.count, 1); i++) {
        hook_t hook =
            plan->ranges.count ? plan->ranges.items[i] : (hook_t){HOOK_EXECUTE, .processor = plan->cpu->index};
        hook.function = on_instruction;
        hook.context = trace;
        LIST_ADD(&trace->hooks, hooks_add(&slot->player.hooks, hook));
    }
    const memory_t *ports = plan->ports ? machine_memory_with_role(slot->machine, MEMORY_IO) : NULL;
    if (ports)
        LIST_ADD(&trace->hooks, hooks_add(&slot->player.hooks, (hook_t){HOOKS_ACCESS, ports, 0, ports->size - 1,
                                                                        .processor = ports->processor,
                                                                        .function = on_port, .context = trace}));
    trace->tap = (event_tap_t){plan->events, on_event, .context = trace};
    trace->tap.choice.kinds[TAP_INSTRUCTIONS] = false; /* they have rows of their own */
    event_tap_attach(&trace->tap, &slot->player.hooks);
    for (int i = 0; plan->zxtl && i < ZXTL_HEADER_LINES; i++)
        keep_row(trace, put_string(trace->block + trace->used, zxtl_header[i]));
}

bool trace_stop(slot_t *slot, trace_report_t *report, failure_t *failure) {
    trace_t *trace = slot_extension(slot, &trace_type);
    if (!trace) return FAIL(failure, "no_trace", "No trace is running. Call start_trace first.");
    bool written = finish(trace, failure);
    *report = (trace_report_t){trace->file.path, trace->lines, trace->file.size, trace->sha1, trace->truncated};
    slot_remove_extension(slot, &trace_type);
    return written;
}

void trace_discard(slot_t *slot) {
    trace_t *trace = slot_extension(slot, &trace_type);
    block_writer_finish(trace->writer);
    output_discard(&trace->file);
    slot_remove_extension(slot, &trace_type);
}
