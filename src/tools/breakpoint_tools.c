/* Breakpoints and expressions. */
#include "base/text.h"
#include "tools/call.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_LOGGED = 1000, MOST_EXPRESSIONS = 1000, MOST_RESPONSES = 4096 };

static json_t *describe(const debugger_t *debugger, const breakpoint_t *breakpoint) {
    const breakpoint_spec_t *spec = &breakpoint->spec;
    json_t *row = json_pack("{si so ss}", "id", breakpoint->id, "callbackType", reply_string(spec->kinds), "action",
                            breakpoint_action_name(spec->action));
    if (spec->name) put_text(row, "name", spec->name);
    if (breakpoint->memory >= 0) {
        const memory_t *memory = &debugger->machine->memories[breakpoint->memory];
        put_text(row, "memType", memory->name);
        put_address(row, "startAddress", breakpoint->first);
        put_int(row, "endAddress", breakpoint->last);
        address_text_t label = location_label_text(&debugger->labels, machine_place(memory, breakpoint->first));
        if (*label.text) put_text(row, "label", label.text);
    }
    if (breakpoint->processor) put_text(row, "cpuType", debugger->machine->processors[breakpoint->processor].name);
    if (spec->condition) put_text(row, "condition", spec->condition);
    if (spec->ignore_count) put_int(row, "ignoreCount", (int64_t)spec->ignore_count);
    if (spec->action == BREAKPOINT_RESPOND)
        put_int(row, "responsesLeft", (int64_t)(responses_count(spec->responses) - breakpoint->responded));
    if (spec->disabled) put_bool(row, "enabled", false);
    put_int(row, "count", (int64_t)breakpoint->count);
    return row;
}

static json_t *list_from(call_t *call, size_t first) {
    const breakpoint_list_t *list = &call->debugger->breakpoints.list;
    json_t *reply = json_pack("{sI}", "count", (json_int_t)list->count);
    rows_t rows = rows_begin(reply, "breakpoints", SIZE_MAX, false);
    size_t next = first;
    while (next < list->count && rows_add(&rows, describe(call->debugger, list->items[next]))) next++;
    put_bool(reply, "truncated", rows.full);
    if (rows.full) put_int(reply, "nextFirst", (int64_t)next);
    return reply;
}

static json_t *list_breakpoints(call_t *call) { return list_from(call, arg_int(call->args, "first", 0)); }

static void spell_responses(const json_t *responses, buffer_t *text) {
    for (size_t i = 0; i < json_array_size(responses); i++) {
        const char *name;
        json_t *value;
        json_object_foreach(json_array_get(responses, i), name, value) {
            char *number =
                json_is_string(value) ? alloc_text(json_string_value(value)) : json_dumps(value, JSON_ENCODE_ANY);
            size_t start = text->size;
            buffer_printf(text, "%s=%s", name, number);
            for (char *at; (at = strpbrk((char *)text->bytes + start, " ;"));) *at = '_';
            buffer_add_text(text, " ");
            free(number);
        }
        buffer_add_text(text, ";");
    }
}

static breakpoint_t *create(call_t *call, const json_t *item) {
    buffer_t kinds = {0}, responses = {0};
    spell_responses(json_object_get(item, "responses"), &responses);
    buffer_add_text(&kinds, arg_text(item, "callbackType", ""));
    const json_t *listed = json_object_get(item, "kinds");
    for (size_t i = 0; i < json_array_size(listed); i++)
        buffer_printf(&kinds, "%s%s", kinds.size ? "," : "", json_string_value(json_array_get(listed, i)));
    breakpoint_spec_t spec = {
        .kinds = kinds.size ? buffer_text(&kinds) : "exec",
        .start = arg_text(item, "startAddress", NULL),
        .end = arg_text(item, "endAddress", NULL),
        .memory = arg_text(item, "memType", NULL),
        .processor = arg_text(item, "cpuType", arg_text(call->args, "cpuType", NULL)),
        .condition = arg_text(item, "condition", NULL),
        .name = arg_text(item, "name", NULL),
        .responses = buffer_text(&responses),
        .action = breakpoint_action_named(arg_text(item, "action", responses.size ? "respond" : "break")),
        .most_logged = arg_int(item, "maxLogged", DEFAULT_LOGGED),
        .ignore_count = arg_int(item, "ignoreCount", 0),
        .disabled = !arg_bool(item, "enabled", true),
    };
    int64_t position;
    breakpoint_t *breakpoint =
        breakpoint_create(&spec, call->machine, &call->debugger->labels, &position, &call->failure);
    if (position >= 0) put_int(call_details(call), "position", position);
    buffer_free(&kinds);
    buffer_free(&responses);
    return breakpoint;
}

static json_t *refuse_item(call_t *call, size_t index) {
    put_int(call_details(call), "index", (int64_t)index);
    failure_prefix(&call->failure, "No breakpoint was changed. breakpoints[%zu]: ", index);
    return NULL;
}

/* Which breakpoints an item of a removal means: by id, by name, or by where they are. */
static bool mark_for_removal(call_t *call, const json_t *item, bool *marked) {
    const breakpoint_list_t *list = &call->debugger->breakpoints.list;
    breakpoint_t *like = arg_given(item, "id") || arg_given(item, "name") ? NULL : create(call, item);
    bool any_kind = !arg_given(item, "callbackType") && !arg_given(item, "kinds"), found = false;
    if (!like && !arg_given(item, "id") && !arg_given(item, "name")) return false;
    for (size_t i = 0; i < list->count; i++) {
        const breakpoint_t *old = list->items[i];
        bool meant =
            like ? old->memory == like->memory && old->first == like->first && (any_kind || old->kinds == like->kinds)
            : arg_given(item, "id") ? old->id == arg_int(item, "id", 0)
                                    : old->spec.name && arg_is(item, "name", old->spec.name);
        marked[i] |= meant;
        found |= meant;
    }
    if (like) breakpoint_free(like);
    return found ||
           FAIL(&call->failure, "unknown_breakpoint", "There is no such breakpoint. list_breakpoints shows their ids.");
}

static json_t *remove_breakpoints(call_t *call, const json_t *items) {
    size_t count = call->debugger->breakpoints.list.count, checked = 0;
    bool *marked = alloc_zeroed(count);
    while (checked < json_array_size(items) && mark_for_removal(call, json_array_get(items, checked), marked))
        checked++;
    for (size_t i = count; checked == json_array_size(items) && i-- > 0;)
        if (marked[i]) breakpoints_remove(call->debugger, i);
    free(marked);
    if (checked < json_array_size(items)) return refuse_item(call, checked);
    json_t *reply = list_from(call, 0);
    put_int(reply, "removed", (int64_t)(count - call->debugger->breakpoints.list.count));
    return reply;
}

/* Programs reach RAM through mirrors far more often than people expect. */
static void hint_at_mirrors(call_t *call, json_t *reply, const breakpoint_t *breakpoint) {
    const memory_t *memory = breakpoint->memory < 0 ? NULL : &call->machine->memories[breakpoint->memory];
    place_t place = memory && memory->bus && (breakpoint->kinds & HOOKS_ACCESS)
                        ? bus_place(memory->bus, breakpoint->first)
                        : PLACE_NONE;
    if (place == PLACE_NONE || bus_find_address(memory->bus, place, bus_find_address(memory->bus, place, 0) + 1) < 0)
        return;
    put_format(reply, "note",
               "Breakpoint %d watches only the address $%X, and that byte has mirrors. memType %s with startAddress "
               "$%X catches them all.",
               breakpoint->id, breakpoint->first, call->machine->memories[place_memory(place)].name,
               place_offset(place));
}

static void put_tally(json_t *reply, const breakpoint_list_t *made) {
    static const char *const keys[] = {[BREAKPOINT_BREAK] = "halting",
                                       [BREAKPOINT_COUNT] = "counting",
                                       [BREAKPOINT_LOG] = "logging",
                                       [BREAKPOINT_RESPOND] = "responding"};
    int64_t counts[COUNT_OF(keys)] = {0};
    for (size_t i = 0; i < made->count; i++) counts[made->items[i]->spec.action]++;
    put_int(reply, "set", (int64_t)made->count);
    for (size_t i = 0; i < COUNT_OF(keys); i++) put_int(reply, keys[i], counts[i]);
}

static json_t *set_breakpoints(call_t *call) {
    const json_t *items = json_object_get(call->args, "breakpoints");
    if (arg_is(call->args, "mode", "remove")) return remove_breakpoints(call, items);
    bool adding = arg_is(call->args, "mode", "add");
    size_t kept = adding ? call->debugger->breakpoints.list.count : 0;
    if (kept + json_array_size(items) > MOST_BREAKPOINTS)
        return REFUSE(call, "too_large", "A slot holds at most %d breakpoints. Remove some, or use ranges.",
                      MOST_BREAKPOINTS);
    breakpoint_list_t made = {0};
    for (breakpoint_t *next;
         made.count < json_array_size(items) && (next = create(call, json_array_get(items, made.count)));)
        LIST_ADD(&made, next);
    bool valid = made.count == json_array_size(items);
    if (valid && !adding) breakpoints_clear(call->debugger);
    for (size_t i = 0; i < made.count; i++) {
        if (valid)
            breakpoints_add(call->debugger, made.items[i]);
        else
            breakpoint_free(made.items[i]);
    }
    json_t *reply = valid ? list_from(call, kept) : refuse_item(call, made.count);
    if (valid) put_tally(reply, &made);
    for (size_t i = 0; valid && i < made.count && !arg_given(reply, "note"); i++)
        hint_at_mirrors(call, reply, made.items[i]);
    free(made.items);
    return reply;
}

static json_t *clear_breakpoints(call_t *call) {
    json_t *reply = json_pack("{sI}", "cleared", (json_int_t)call->debugger->breakpoints.list.count);
    breakpoints_clear(call->debugger);
    return reply;
}

static json_t *describe_hit(const debugger_t *debugger, const logged_hit_t *hit) {
    json_t *row = json_pack("{sI si}", "seq", (json_int_t)hit->number, "id", hit->breakpoint);
    const breakpoint_t *breakpoint = breakpoints_find(&debugger->breakpoints, hit->breakpoint);
    if (breakpoint->spec.name) put_text(row, "name", breakpoint->spec.name);
    put_text(row, "memType",
             debugger->machine->memories[breakpoint->memory < 0 ? hit->record.through : breakpoint->memory].name);
    json_object_update_new(row, reply_hit(debugger, &hit->record));
    const cpu_model_t *model = debugger->machine->processors[hit->record.processor].model;
    for (size_t i = 0, kept = 0; i < model->register_count && kept < HIT_REGISTERS; i++) {
        const cpu_register_t *described = &model->registers[i];
        if (!(described->traits & REGISTER_SHOWN)) continue;
        /* The program counter has moved on by the time of an access; the row's `pc` is the instruction's own. */
        if (!text_starts_with(described->name, "pc") && described->bits > 1)
            put_int(row, described->name, hit->registers[kept]);
        kept++;
    }
    put_hit_disassembly(row, debugger, &hit->record);
    if (hit->system_call)
        put_text(row, "bdos", buffer_text(&debugger->breakpoints.system_calls) + hit->system_call - 1);
    return row;
}

static json_t *describe_count(const breakpoint_t *breakpoint) {
    const breakpoint_spec_t *spec = &breakpoint->spec;
    return json_pack("{si so ss so sI sI so sI sI}", "id", breakpoint->id, "name", reply_string(spec->name), "action",
                     breakpoint_action_name(spec->action), "kinds", reply_string(spec->kinds), "start",
                     (json_int_t)breakpoint->first, "end", (json_int_t)breakpoint->last, "condition",
                     reply_string(spec->condition), "count", (json_int_t)breakpoint->count, "logged",
                     (json_int_t)breakpoint->logged);
}

static json_t *get_breakpoint_hits(call_t *call) {
    breakpoints_t *breakpoints = &call->debugger->breakpoints;
    int id = (int)arg_int(call->args, "id", NO_BREAKPOINT);
    bool all = id == NO_BREAKPOINT;
    if (!all && !breakpoints_find(breakpoints, id))
        return REFUSE(call, "unknown_breakpoint", "There is no breakpoint %d. list_breakpoints shows their ids.", id);
    json_t *reply = json_pack("{sI}", "frame", (json_int_t)call->machine->frame);
    rows_t counts = rows_begin(reply, "counts", SIZE_MAX, arg_given(call->args, "max"));
    for (size_t i = 0; i < breakpoints->list.count; i++)
        if (all || breakpoints->list.items[i]->id == id) rows_add(&counts, describe_count(breakpoints->list.items[i]));
    rows_t rows = rows_begin(reply, "hits", arg_int(call->args, "max", 500), false);
    rows.room = counts.room;
    uint64_t last = arg_int(call->args, "sinceSeq", 0);
    for (size_t i = 0; i < breakpoints->hits.count && !rows.full; i++) {
        const logged_hit_t *hit = &breakpoints->hits.items[i];
        if (hit->number > last && (all || hit->breakpoint == id) && rows_add(&rows, describe_hit(call->debugger, hit)))
            last = hit->number;
    }
    put_bool(reply, "truncated", rows.full || counts.full);
    put_int(reply, "nextSeq", (int64_t)last);
    if (arg_bool(call->args, "reset", false)) breakpoints_reset_hits(breakpoints, id);
    return reply;
}

static json_t *evaluate(call_t *call) {
    const processor_t *cpu = call_processor(call);
    if (!cpu) return NULL;
    const json_t *texts = json_object_get(call->args, "expressions");
    json_t *values = json_array(), *hex = json_array(), *reply = json_pack("{so so}", "values", values, "hex", hex);
    expression_context_t context = hit_context_at_rest(cpu);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        expression_t *expression = call_expression(call, json_string_value(json_array_get(texts, i)), cpu);
        if (!expression) {
            put_int(call_details(call), "index", (int64_t)i);
            json_decref(reply);
            return NULL;
        }
        int64_t value = expression_evaluate(expression, &context);
        json_array_append_new(values, json_integer(value));
        json_array_append_new(hex, json_sprintf("0x%" PRIX64, (uint64_t)value));
        expression_free(expression);
    }
    return reply;
}

static const param_t breakpoint_members[] = {
    {"callbackType", ARG_TEXT, "exec (default), read, write, in, out, irq, nmi, reset or brk; several with commas",
     .aliases = "type"},
    {"startAddress", ARG_ADDRESS, "A label catches every mirror; a number only that address",
     .aliases = "address start"},
    {"endAddress", ARG_ADDRESS, "Inclusive", .aliases = "end"},
    {"memType", ARG_TEXT, "cpu (default); workRam, prgRom, vram, oam ... catch every mirror and DMA",
     .aliases = "memoryType"},
    {"condition", ARG_TEXT, .description = "Such as value == 0 && [lives] < 3"},
    {"action", ARG_TEXT, "count and log never stop; see get_breakpoint_hits",
     .choices = "break halt count log respond"},
    {"responses", ARG_LIST,
     "For respond: each hit sets the next of these registers, such as {\"a\": 13}, and returns from the routine; it "
     "stops when none is left",
     .most = MOST_RESPONSES, .item = ITEM(ARG_OBJECT)},
    {"name", .type = ARG_TEXT},
    {"ignoreCount", ARG_INT, .description = "Hits to let pass first"},
    {"maxLogged", ARG_INT, "Default 1000", .most = MOST_LOGGED_HITS},
    {"kinds", ARG_LIST, "callbackType as a list", .item = ITEM(ARG_TEXT)},
    {"enabled", .type = ARG_BOOL},
    {"id", ARG_INT, .description = "For mode remove"},
    CPU_TYPE_PARAM,
    {0},
};

static const tool_t tools[] = {
    {"set_breakpoints", TOOL_CORE | TOOL_DESTRUCTIVE, set_breakpoints,
     "Replace, add or remove breakpoints on execution, memory, ports or interrupts. Execution stops before the "
     "instruction; an access stops after it, and `break.pc` names it.",
     PARAMS({"breakpoints", ARG_LIST, .required = true, .most = MOST_BREAKPOINTS,
             .item = ITEM(ARG_OBJECT, .members = breakpoint_members)},
            {"mode", ARG_TEXT, "Default replace; remove goes by id, name or address", .choices = "replace add remove"},
            CPU_TYPE_PARAM)},
    {"clear_breakpoints", TOOL_DESTRUCTIVE, clear_breakpoints, "Remove all breakpoints and their hits.", NULL},
    {"list_breakpoints", TOOL_READ_ONLY, list_breakpoints, "List the breakpoints with their ids and hit counts.",
     PARAMS({"first", ARG_INT, .description = "Skip this many"})},
    {"get_breakpoint_hits", TOOL_CORE, get_breakpoint_hits,
     "Get each breakpoint's count, and the logged hits: what was accessed, by which instruction, with the registers.",
     PARAMS({"id", ARG_INT, .description = "Only this breakpoint"},
            {"sinceSeq", ARG_INT, "Only later hits; pass `nextSeq` back", .most = INT64_MAX},
            {"max", ARG_INT, .description = "Rows (default 500)"},
            {"reset", ARG_BOOL, .description = "Zero the counts and drop the rows afterwards"})},
    {"evaluate", TOOL_CORE | TOOL_READ_ONLY, evaluate,
     "Evaluate expressions with C's operators over registers, labels and memory: [x] reads a byte and {x} a word.",
     PARAMS({"expressions", ARG_LIST, "Such as [lives], {score} + 1, pc == main_loop", .required = true,
             .most = MOST_EXPRESSIONS, .aliases = "expression", .item = ITEM(ARG_TEXT)},
            CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t breakpoint_tools = {"debugger", tools};
