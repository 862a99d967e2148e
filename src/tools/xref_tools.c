/* Who uses an address. */
#include "analysis/cross_references.h"
#include "tools/call.h"

enum { LONGEST_RANGE = 65536, USUAL_ROWS = 20 };

static int by_count(const void *first, const void *second) {
    const reference_t *a = first, *b = second;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return a->hit.pc_place < b->hit.pc_place ? -1 : a->hit.pc_place > b->hit.pc_place;
}

static json_t *describe(const debugger_t *debugger, const reference_t *reference, bool of_range) {
    const hit_record_t *hit = &reference->hit;
    const processor_t *cpu = &debugger->machine->processors[hit->processor];
    json_t *row = json_object();
    if (!(hit->kind & (HOOK_IRQ | HOOK_NMI))) {
        put_code_address(row, "pc", debugger, cpu, hit->pc, hit->pc_place);
        put_hit_disassembly(row, debugger, hit);
    }
    if (hit->processor) put_text(row, "cpuType", cpu->name);
    put_text(row, "via", reference->how);
    put_int(row, "count", (int64_t)reference->count);
    put_int(row, "firstFrame", (int64_t)reference->first_frame);
    put_int(row, "lastFrame", (int64_t)hit->frame);
    if (hit->kind & HOOKS_ACCESS) put_int(row, "lastValue", (int64_t)hit->value);
    if (of_range && reference->kind != XREF_TARGET)
        put_json(row, "offsets", json_pack("[ii]", (int)reference->lowest, (int)reference->highest));
    return row;
}

static void put_references(call_t *call, json_t *reply, reference_search_t *search) {
    static const char *const keys[XREF_KINDS] = {"callers", "jumpers", "readers", "writers", "targets"};
    if (search->references.count)
        qsort(search->references.items, search->references.count, sizeof(reference_t), by_count);
    bool truncated = search->full;
    size_t room = 0;
    for (int kind = 0; kind < XREF_KINDS; kind++) {
        rows_t rows =
            rows_begin(reply, keys[kind], arg_int(call->args, "max", USUAL_ROWS), arg_given(call->args, "max"));
        if (kind) rows.room = room;
        for (size_t i = 0; i < search->references.count && !rows.full; i++)
            if ((int)search->references.items[i].kind == kind)
                rows_add(&rows, describe(call->debugger, &search->references.items[i], search->length > 1));
        room = rows.room;
        truncated |= rows.full;
    }
    put_bool(reply, "truncated", truncated);
}

static json_t *get_xrefs(call_t *call) {
    memory_t *memory = call_memory(call, call->args, "type", NULL);
    location_t location;
    if (!memory || !call_location(call, call->args, "address", memory, &location)) return NULL;
    json_t *reply = json_object();
    put_address(reply, "address", memory->bus ? location.bus_address : location.address);
    put_place(reply, "", call->debugger, location.place);
    if (location.place != PLACE_NONE) {
        location.memory = &call->machine->memories[place_memory(location.place)];
        location.address = place_offset(location.place);
    }
    reference_search_t search = {location.memory, location.address, arg_int(call->args, "length", 1),
                                 .most_frames = arg_int(call->args, "maxFrames", 0)};
    if (!location_check_length(&location, search.length, &call->failure)) {
        json_decref(reply);
        return NULL;
    }
    put_text(reply, "stopReason", stop_reason_name(cross_references_find(call->slot, &search, &call->control)));
    put_references(call, reply, &search);
    put_int(reply, "executions", (int64_t)search.executions);
    put_int(reply, "framesSearched", (int64_t)search.frames_searched);
    free(search.references.items);
    return reply;
}

static const tool_t tools[] = {
    {"get_xrefs", TOOL_READ_ONLY | TOOL_SLOW, get_xrefs,
     "Find the instructions that have really called, jumped to, read or written an address, through pointers and jump "
     "tables too, most frequent first. For an indirect jump it also gives its `targets`. It replays history, so "
     "nothing has to be switched on first.",
     PARAMS({"address", ARG_ADDRESS, "Every mirror of it counts", .required = true},
            {"type", ARG_TEXT, "cpu (default), prgRom, workRam, vram, io ...", .aliases = "memType memoryType"},
            {"length", ARG_INT, "Bytes from the address, for a table or a routine (default 1)", .least = 1,
             .most = LONGEST_RANGE},
            {"maxFrames", ARG_INT, "How far back to look (default: all of history)", .least = 1},
            {"max", ARG_INT, "Rows in each list (default 20)", .least = 1, .most = MOST_REFERENCES}, CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t xref_tools = {"debugger", tools};
