#include "debug/breakpoints.h"

#include "base/text.h"
#include "debug/bdos.h"
#include "debug/debugger.h"
#include "debug/location.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SYSTEM_CALL_BYTES = 16 << 20 };

static const char *const action_names[] = {"break", "count", "log", "respond"};

const char *breakpoint_action_name(breakpoint_action_t action) { return action_names[action]; }

breakpoint_action_t breakpoint_action_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(action_names); i++)
        if (!strcmp(name, action_names[i])) return i;
    return BREAKPOINT_BREAK;
}

static bool parse_kinds(const char *text, unsigned *kinds, bool *ports, failure_t *failure) {
    static const struct {
        const char *names;
        unsigned kinds;
    } known[] = {
        {"read r in", HOOK_READ},
        {"write w out", HOOK_WRITE},
        {"rw readwrite access", HOOKS_ACCESS},
        {"exec execute x", HOOK_EXECUTE},
        {"irq", HOOK_IRQ},
        {"nmi", HOOK_NMI},
        {"brk", HOOK_BRK},
        {"reset", HOOK_RESET},
    };
    char copy[128], *rest;
    snprintf(copy, sizeof copy, "%s", text);
    for (char *word = strtok_r(copy, ",|+ ", &rest); word; word = strtok_r(NULL, ",|+ ", &rest)) {
        size_t i = 0;
        while (i < COUNT_OF(known) && !text_has_word(known[i].names, word)) i++;
        if (i == COUNT_OF(known))
            return FAIL(failure, "invalid_argument",
                        "'%s' is not a callbackType. Use read, write, exec, in, out, irq, nmi, reset or brk.", word);
        *kinds |= known[i].kinds;
        *ports |= text_has_word("in out", word);
    }
    return *kinds || FAIL(failure, "invalid_argument", "It needs a callbackType, such as read, write or exec.");
}

static bool place_range(breakpoint_t *breakpoint, memory_t *memory, machine_t *machine, const labels_t *labels,
                        failure_t *failure) {
    const breakpoint_spec_t *spec = &breakpoint->spec;
    location_t start, end;
    if (!location_parse(machine, labels, memory, spec->start, &start, failure) ||
        (spec->end && !location_parse(machine, labels, memory, spec->end, &end, failure)))
        return false;
    /* A label means its bytes, through whichever mirror or bank the program reaches them. */
    bool physical = start.names_place &&
                    (!spec->end || (end.place != PLACE_NONE && place_memory(end.place) == place_memory(start.place)));
    breakpoint->memory = (int)(physical ? place_memory(start.place) : memory->index);
    breakpoint->first = physical ? place_offset(start.place) : start.bus_address;
    if (spec->end)
        breakpoint->last = physical ? place_offset(end.place) : end.bus_address;
    else
        breakpoint->last = breakpoint->first + (breakpoint->kinds & HOOKS_ACCESS ? start.length - 1 : 0);
    if (breakpoint->last >= breakpoint->first) return true;
    return FAIL(failure, "invalid_argument", "Its endAddress ($%X) is before its startAddress ($%X). Swap them.",
                breakpoint->last, breakpoint->first);
}

static bool check_responses(const breakpoint_t *breakpoint, const processor_t *cpu, failure_t *failure) {
    if (breakpoint->spec.action != BREAKPOINT_RESPOND)
        return !breakpoint->spec.responses || FAIL(failure, "invalid_argument", "`responses` need the action respond.");
    if (breakpoint->kinds != HOOK_EXECUTE || cpu->index)
        return FAIL(failure, "invalid_argument",
                    "Only an exec breakpoint of the main CPU can respond. Put it on the routine's first instruction.");
    return responses_check(breakpoint->spec.responses, cpu, failure);
}

static bool resolve(breakpoint_t *breakpoint, machine_t *machine, const labels_t *labels, int64_t *fault_position,
                    failure_t *failure) {
    const breakpoint_spec_t *spec = &breakpoint->spec;
    bool ports = false;
    const processor_t *cpu = location_processor(machine, spec->processor, failure);
    if (!cpu || !parse_kinds(spec->kinds, &breakpoint->kinds, &ports, failure)) return false;
    memory_t *memory = location_memory(machine, spec->memory || !ports ? spec->memory : "io", cpu, failure);
    if (!memory) return false;
    breakpoint->memory = -1;
    if (spec->start) {
        if (!place_range(breakpoint, memory, machine, labels, failure)) return false;
    } else if (spec->end || ((breakpoint->kinds & FLAGS_WATCH) && !spec->memory && !spec->condition && !ports)) {
        return FAIL(failure, "invalid_argument", "It needs a startAddress, or a memType or condition to watch all of.");
    } else if (breakpoint->kinds & FLAGS_WATCH) {
        breakpoint->memory = (int)memory->index;
        breakpoint->last = (uint32_t)(memory->size - 1);
    }
    if (!spec->processor && breakpoint->memory >= 0)
        cpu = &machine->processors[machine->memories[breakpoint->memory].processor];
    breakpoint->processor = cpu->index;
    breakpoint->any_high_byte = memory->role == MEMORY_IO && memory->size == 0x10000 && machine->system->keyboard &&
                                spec->start && breakpoint->memory == (int)memory->index &&
                                breakpoint->last <= UINT8_MAX;
    breakpoint->hears_restart = (breakpoint->kinds & HOOK_RESET) && breakpoint->memory < 0 &&
                                machine->system->keyboard && cpu->model->reset_address;
    if (!check_responses(breakpoint, cpu, failure)) return false;
    if (!spec->condition) return true;
    expression_fault_t fault;
    breakpoint->condition = expression_compile(spec->condition, machine, cpu, labels, &fault);
    if (breakpoint->condition) return true;
    *fault_position = (int64_t)fault.position;
    return FAIL(failure, "invalid_condition", "The condition \"%.300s\" has a fault at position %zu: %s",
                spec->condition, fault.position, fault.message);
}

static const char *copy_text(const char *text) { return text && *text ? alloc_text(text) : NULL; }

static breakpoint_spec_t copy_spec(breakpoint_spec_t spec) {
    spec.kinds = alloc_text(spec.kinds);
    const char **texts[] = {&spec.start,     &spec.end,  &spec.memory,   &spec.processor,
                            &spec.condition, &spec.name, &spec.responses};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = copy_text(*texts[i]);
    return spec;
}

breakpoint_t *breakpoint_create(const breakpoint_spec_t *spec, machine_t *machine, const labels_t *labels,
                                int64_t *fault_position, failure_t *failure) {
    breakpoint_t *breakpoint = alloc_zeroed(sizeof *breakpoint);
    breakpoint->id = NO_BREAKPOINT;
    breakpoint->spec = copy_spec(*spec);
    *fault_position = -1;
    if (resolve(breakpoint, machine, labels, fault_position, failure)) return breakpoint;
    breakpoint_free(breakpoint);
    return NULL;
}

breakpoint_t *breakpoint_copy(const breakpoint_t *breakpoint) {
    breakpoint_t *copy = alloc_copy(breakpoint, sizeof *breakpoint);
    copy->spec = copy_spec(breakpoint->spec);
    if (copy->condition) copy->condition = expression_copy(breakpoint->condition);
    copy->count = copy->logged = copy->announced_count = 0;
    return copy;
}

void breakpoint_free(breakpoint_t *breakpoint) {
    const breakpoint_spec_t *spec = &breakpoint->spec;
    const char *texts[] = {spec->kinds,     spec->start,     spec->end,  spec->memory,
                           spec->processor, spec->condition, spec->name, spec->responses};
    for (size_t i = 0; i < COUNT_OF(texts); i++) free((char *)texts[i]);
    if (breakpoint->condition) expression_free(breakpoint->condition);
    free(breakpoint);
}

hook_t breakpoint_hook(const breakpoint_t *breakpoint, const machine_t *machine) {
    hook_t hook = {
        .kinds = breakpoint->kinds,
        .memory = breakpoint->memory < 0 ? NULL : &machine->memories[breakpoint->memory],
        .first = breakpoint->first,
        .last = breakpoint->any_high_byte ? UINT16_MAX : breakpoint->last,
        .processor = breakpoint->processor,
        .halts = breakpoint->spec.action == BREAKPOINT_BREAK,
    };
    /* Bytes that two processors reach are watched for both, unless one was named. */
    if (hook.memory && !breakpoint->spec.processor && !(hook.kinds & ~FLAGS_WATCH) &&
        breakpoint->spec.action != BREAKPOINT_RESPOND)
        hook.processor = ANY_PROCESSOR;
    if (!breakpoint->hears_restart) return hook;
    const processor_t *cpu = &machine->processors[breakpoint->processor];
    hook.kinds |= HOOK_EXECUTE;
    hook.memory = cpu->bus->memory;
    hook.first = hook.last = cpu->model->reset_address(processor_peek, (void *)cpu);
    return hook;
}

bool breakpoint_matches(const breakpoint_t *breakpoint, const hit_t *hit) {
    uint8_t low_byte = hit->address;
    if (breakpoint->any_high_byte && hit->access && (low_byte < breakpoint->first || low_byte > breakpoint->last))
        return false;
    /* Power-on and the button lead there too, and are no program's doing. */
    if (breakpoint->hears_restart && hit->kind == HOOK_EXECUTE &&
        (!hit->cpu->instructions || breakpoint->reset_at == hit->cpu->instructions + 1))
        return false;
    if (hit_is_idle_access(hit) &&
        !(breakpoint->spec.condition && text_contains(breakpoint->spec.condition, "isdummy")))
        return false;
    if (!breakpoint->condition) return true;
    expression_context_t context = hit_context(hit);
    return expression_evaluate(breakpoint->condition, &context) != 0;
}

static void log_hit(breakpoints_t *breakpoints, breakpoint_t *breakpoint, const hit_t *hit) {
    if (breakpoint->logged >= breakpoint->spec.most_logged || breakpoints->hits.count == MOST_LOGGED_HITS) return;
    logged_hit_t row = {++breakpoints->last_hit_number, breakpoint->id, .record = hit_record(hit)};
    const cpu_model_t *model = hit->cpu->model;
    for (size_t i = 0, kept = 0; i < model->register_count && kept < HIT_REGISTERS; i++)
        if (model->registers[i].traits & REGISTER_SHOWN)
            row.registers[kept++] = (uint32_t)model->get(hit->cpu->core, (int)i);
    if (breakpoint->hears_restart && hit->kind == HOOK_EXECUTE) row.record = hit_record_of_restart(hit->cpu);
    if (!breakpoints->hits.count) buffer_truncate(&breakpoints->system_calls, 0);
    size_t start = breakpoints->system_calls.size;
    if (start < MOST_SYSTEM_CALL_BYTES && bdos_describe(hit, &breakpoints->system_calls)) {
        buffer_add(&breakpoints->system_calls, "", 1);
        row.system_call = start + 1;
    }
    LIST_ADD(&breakpoints->hits, row);
    breakpoint->logged++;
}

/* The processor stops before the routine, and the run loop makes the writes through the journal. */
static bool respond(breakpoint_t *breakpoint, const hit_t *hit) {
    debugger_t *debugger = breakpoint->debugger;
    if (debugger->response.count) return true;
    if (responses_plan(breakpoint->spec.responses, breakpoint->responded, hit->cpu, &debugger->response)) {
        debugger->response_address = hit->address;
        breakpoint->responded++;
        return true;
    }
    debugger_stop_at(debugger, STOP_BREAKPOINT, hit, breakpoint->id);
    snprintf(debugger->stop.message, sizeof debugger->stop.message, "%s",
             breakpoint->responded < responses_count(breakpoint->spec.responses)
                 ? "No call is known to have led here, so there is nowhere to return to."
                 : "It has no response left. Set it again with more, or run on into the routine.");
    return true;
}

static bool on_hit(void *context, const hit_t *hit) {
    breakpoint_t *breakpoint = context;
    debugger_t *debugger = breakpoint->debugger;
    bool responds = breakpoint->spec.action == BREAKPOINT_RESPOND;
    bool halts = breakpoint->spec.action == BREAKPOINT_BREAK ||
                 (responds && breakpoint->responded == responses_count(breakpoint->spec.responses));
    if (hit->kind == HOOK_RESET) breakpoint->reset_at = hit->cpu->instructions + 1;
    if ((halts && debugger_is_leaving(debugger, hit)) || !breakpoint_matches(breakpoint, hit)) return false;
    if (++breakpoint->count <= breakpoint->spec.ignore_count) return false;
    if (breakpoint->spec.action != BREAKPOINT_COUNT) log_hit(&debugger->breakpoints, breakpoint, hit);
    if (responds) return respond(breakpoint, hit);
    return halts && debugger_stop_at(debugger, STOP_BREAKPOINT, hit, breakpoint->id);
}

void breakpoints_add(debugger_t *debugger, breakpoint_t *breakpoint) {
    breakpoints_t *breakpoints = &debugger->breakpoints;
    if (breakpoint->id == NO_BREAKPOINT) breakpoint->id = breakpoints->next_id;
    breakpoints->next_id = MAX(breakpoints->next_id, breakpoint->id + 1);
    breakpoint->debugger = debugger;
    hook_t hook = breakpoint_hook(breakpoint, debugger->machine);
    hook.halts |= breakpoint->spec.action == BREAKPOINT_RESPOND;
    hook.function = on_hit;
    hook.context = breakpoint;
    breakpoint->hook = breakpoint->spec.disabled ? 0 : hooks_add(debugger->hooks, hook);
    LIST_ADD(&breakpoints->list, breakpoint);
}

void breakpoints_reset_hits(breakpoints_t *breakpoints, int id) {
    size_t kept = 0;
    for (size_t i = 0; id != NO_BREAKPOINT && i < breakpoints->hits.count; i++)
        if (breakpoints->hits.items[i].breakpoint != id) breakpoints->hits.items[kept++] = breakpoints->hits.items[i];
    breakpoints->hits.count = kept;
    for (size_t i = 0; i < breakpoints->list.count; i++) {
        breakpoint_t *breakpoint = breakpoints->list.items[i];
        if (id == NO_BREAKPOINT || breakpoint->id == id)
            breakpoint->count = breakpoint->logged = breakpoint->announced_count = 0;
    }
}

void breakpoints_remove(debugger_t *debugger, size_t index) {
    breakpoint_t *breakpoint = debugger->breakpoints.list.items[index];
    if (breakpoint->logged) breakpoints_reset_hits(&debugger->breakpoints, breakpoint->id);
    if (debugger->hooks) hooks_remove(debugger->hooks, breakpoint->hook);
    breakpoint_free(breakpoint);
    LIST_REMOVE(&debugger->breakpoints.list, index, 1);
}

void breakpoints_clear(debugger_t *debugger) {
    breakpoints_t *breakpoints = &debugger->breakpoints;
    breakpoints_reset_hits(breakpoints, NO_BREAKPOINT);
    while (breakpoints->list.count) breakpoints_remove(debugger, breakpoints->list.count - 1);
    free(breakpoints->list.items);
    free(breakpoints->hits.items);
    buffer_free(&breakpoints->system_calls);
    *breakpoints = (breakpoints_t){.last_hit_number = breakpoints->last_hit_number};
}

const breakpoint_t *breakpoints_find(const breakpoints_t *breakpoints, int id) {
    for (size_t i = 0; i < breakpoints->list.count; i++)
        if (breakpoints->list.items[i]->id == id) return breakpoints->list.items[i];
    return NULL;
}

void breakpoints_relocate(debugger_t *debugger, void (*lost)(void *context, const breakpoint_t *, const failure_t *),
                          void *context) {
    breakpoint_list_t old = debugger->breakpoints.list;
    debugger->breakpoints.list = (breakpoint_list_t){0};
    debugger->breakpoints.hits.count = 0;
    for (size_t i = 0; i < old.count; i++) {
        failure_t failure;
        int64_t position;
        breakpoint_t *moved =
            breakpoint_create(&old.items[i]->spec, debugger->machine, &debugger->labels, &position, &failure);
        if (moved) {
            moved->id = old.items[i]->id;
            breakpoints_add(debugger, moved);
        } else {
            lost(context, old.items[i], &failure);
        }
        breakpoint_free(old.items[i]);
    }
    free(old.items);
}
