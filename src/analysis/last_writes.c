#include "analysis/last_writes.h"

#include <string.h>

typedef struct {
    write_search_t *search;
    player_t *shadow;
    const memory_t *memory; /* the shadow's */
    uint64_t now_frames;
    found_write_t *ring; /* the latest of this stretch */
    size_t seen;
    uint8_t *before; /* the bytes before an action */
    bool *aimed_at;  /* and which of them it writes */
} finder_t;

void last_writes_describe(found_write_t *write, hit_record_t hit, const processor_t *cpu, size_t depth) {
    write->hit = hit;
    write->tool = NULL;
    write->depth = MIN(depth, WRITE_CALLERS);
    memcpy(write->calls, cpu->calls + depth - write->depth, write->depth * sizeof *cpu->calls);
}

static found_write_t *add_write(finder_t *finder, hit_record_t hit, const processor_t *cpu) {
    found_write_t *write = &finder->ring[finder->seen++ % finder->search->wanted];
    last_writes_describe(write, hit, cpu, processor_call_depth(cpu));
    write->frames_ago = finder->now_frames - player_frames(finder->shadow);
    return write;
}

/* A wide write may change only bytes beside those that were asked about. */
static bool changes_range(const finder_t *finder, const hit_record_t *record) {
    const write_search_t *search = finder->search;
    uint32_t start = finder->memory->bus ? record->address : place_offset(record->place);
    uint64_t changed = record->value ^ record->old_value;
    for (unsigned i = 0; i < record->size; i++) {
        unsigned byte = finder->shadow->machine->system->big_endian ? record->size - 1 - i : i;
        if (start + i - search->first < search->length && (uint8_t)(changed >> 8 * byte)) return true;
    }
    return record->size == 1 && changed;
}

static bool on_write(void *context, const hit_t *hit) {
    finder_t *finder = context;
    if (hit_is_idle_access(hit)) return false;
    hit_record_t record = hit_record(hit);
    if (!finder->search->only_changes || changes_range(finder, &record)) add_write(finder, record, hit->cpu);
    return false;
}

static void before_action(void *context, const action_t *action) {
    finder_t *finder = context;
    const write_search_t *search = finder->search;
    machine_t *machine = finder->shadow->machine;
    for (uint32_t i = 0; i < search->length; i++) {
        finder->before[i] = machine_peek(machine, finder->memory, search->first + i);
        /* A loaded state replaces all of RAM: whoever wrote there before is no longer the writer. */
        finder->aimed_at[i] = action->kind == ACTION_JUMP && !finder->memory->read_only;
    }
    for (size_t i = 0; (action->kind == ACTION_POKE || action->kind == ACTION_BUS_WRITE) && i < action->size; i++) {
        uint32_t index = machine_place(&machine->memories[action->target], action->address + i) -
                         place_make(finder->memory->index, search->first);
        if (index < search->length) finder->aimed_at[index] = true;
    }
}

const char *last_writes_tool_name(const action_t *action) {
    if (action->kind == ACTION_JUMP) return action->value ? "powerCycle" : "stateLoad";
    if (action->by_script) return "script";
    return action->kind == ACTION_CHEATS ? "cheat" : action->kind == ACTION_RESET ? "reset" : "write";
}

static void after_action(void *context, const action_t *action) {
    finder_t *finder = context;
    const write_search_t *search = finder->search;
    processor_t *cpu = finder->shadow->machine->processors;
    for (uint32_t i = 0; i < search->length; i++) {
        uint32_t address = search->first + i;
        uint8_t value = machine_peek(cpu->machine, finder->memory, address);
        bool changed = finder->memory->bytes && value != finder->before[i];
        if (!changed && (!finder->aimed_at[i] || search->only_changes)) continue;
        hit_record_t record = hit_record(
            &(hit_t){HOOK_WRITE, cpu, finder->memory, address, .place = machine_place(finder->memory, address)});
        record.value = value;
        record.old_value = finder->before[i];
        if (!action->access.inside) record.pc = processor_pc(cpu);
        record.pc_place = bus_place(cpu->bus, record.pc);
        add_write(finder, record, cpu)->tool = last_writes_tool_name(action);
    }
}

static void arm(void *context, player_t *shadow) {
    finder_t *finder = shadow->context = context;
    const write_search_t *search = finder->search;
    shadow->before_action = before_action;
    shadow->after_action = after_action;
    finder->shadow = shadow;
    finder->memory = &shadow->machine->memories[search->memory->index];
    finder->seen = 0;
    hooks_add(&shadow->hooks, (hook_t){HOOK_WRITE, finder->memory, search->first, search->first + search->length - 1,
                                       ANY_PROCESSOR, .function = on_write, .context = finder});
}

static bool take_stretch(void *context, player_t *shadow) {
    (void)shadow;
    finder_t *finder = context;
    write_search_t *search = finder->search;
    while (finder->seen && search->writes.count < search->wanted)
        LIST_ADD(&search->writes, finder->ring[--finder->seen % search->wanted]);
    return search->writes.count == search->wanted;
}

stop_reason_t last_writes_find(slot_t *slot, write_search_t *search, control_t *control) {
    finder_t finder = {search, .now_frames = player_frames(&slot->player),
                       .ring = alloc_zeroed(search->wanted * sizeof(found_write_t)),
                       .before = alloc_zeroed(search->length), .aimed_at = alloc_zeroed(search->length)};
    history_search_t history = {arm, NULL, take_stretch, &finder, .most_frames = search->most_frames};
    stop_reason_t reason = history_search(slot, &history, control);
    search->frames_searched = history.frames_searched;
    free(finder.ring);
    free(finder.before);
    free(finder.aimed_at);
    return reason;
}
