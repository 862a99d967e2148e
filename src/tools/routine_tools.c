/* Calling a routine by itself. */
#include "analysis/routine_call.h"
#include "tools/byte_arguments.h"
#include "tools/register_arguments.h"

#include <string.h>

enum { USUAL_CYCLES = 10000000, USUAL_WRITES = 100, MOST_POKES = 1000 };

static bool read_registers(call_t *call, const processor_t *cpu, routine_call_t *routine) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(call->args, "registers"), name, value) {
        action_t action;
        if (!register_argument(call, cpu, name, value, &action)) return false;
        if (action.kind == ACTION_REGISTER) LIST_ADD(&routine->preparations, action);
    }
    return true;
}

static bool read_bytes(call_t *call, const json_t *item, buffer_t *bytes) {
    if (!arg_one_of(item, "hex data", true, &call->failure)) return false;
    const json_t *data = json_object_get(item, "data");
    for (size_t i = 0; i < json_array_size(data); i++)
        buffer_add_le(bytes, json_integer_value(json_array_get(data, i)), 1);
    return data || bytes_from_hex(arg_text(item, "hex", ""), bytes, NULL, &call->failure);
}

static bool read_poke(call_t *call, json_t *given, routine_call_t *routine) {
    const param_t poke = {"memory", ARG_OBJECT,
                          .members = PARAMS({"address", ARG_ADDRESS, .required = true}, {"hex", .type = ARG_TEXT},
                                            {"data", ARG_LIST, .item = ITEM(ARG_INT, .most = UINT8_MAX)},
                                            {"type", ARG_TEXT, .aliases = "memType"})};
    json_t *item = arguments_check_value(&poke, given, &call->failure);
    memory_t *memory = item ? call_memory(call, item, "type", NULL) : NULL;
    buffer_t bytes = {0};
    location_t location;
    bool sound = memory && call_location(call, item, "address", memory, &location) && read_bytes(call, item, &bytes) &&
                 location_check_length(&location, bytes.size, &call->failure);
    if (sound)
        LIST_ADD(&routine->preparations, (action_t){ACTION_POKE, location.memory->index, .address = location.address,
                                                    .data = bytes.bytes, .size = bytes.size});
    else
        buffer_free(&bytes);
    json_decref(item);
    return sound;
}

/* An item is a write as write_memory takes it, or has addresses as its keys: {"lives": 1, "$200": "01 02"}. */
static bool read_memory_item(call_t *call, json_t *item, routine_call_t *routine) {
    if (arg_given(item, "address")) return read_poke(call, item, routine);
    const char *address;
    json_t *value;
    json_object_foreach(item, address, value) {
        json_t *spelled = json_is_string(value)  ? json_pack("{ss sO}", "address", address, "hex", value)
                          : json_is_array(value) ? json_pack("{ss sO}", "address", address, "data", value)
                                                 : json_pack("{ss s[O]}", "address", address, "data", value);
        bool sound = read_poke(call, spelled, routine);
        json_decref(spelled);
        if (!sound) return false;
    }
    return true;
}

static bool read_routine(call_t *call, routine_call_t *routine) {
    const processor_t *cpu = call_processor(call);
    location_t location;
    if (!cpu || !call_location(call, call->args, "address", cpu->bus->memory, &location)) return false;
    if (location.names_place && bus_place(cpu->bus, location.bus_address) != location.place)
        return FAIL(&call->failure, "not_mapped",
                    "That routine is in a bank which is not paged in. Run to where it is, or page it in with "
                    "write_memory and sideEffects.");
    routine->processor = cpu->index;
    routine->address = location.bus_address;
    routine->most_cycles = arg_int(call->args, "maxCycles", USUAL_CYCLES);
    const json_t *items = json_object_get(call->args, "memory");
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!read_memory_item(call, json_array_get(items, i), routine)) return false;
    return read_registers(call, cpu, routine);
}

static json_t *describe_write(const debugger_t *debugger, const hit_record_t *write) {
    json_t *whole = reply_hit(debugger, write), *row = json_object();
    static const char *const keys[] = {"address", "addressHex", "absType", "absOffset", "label",  "size",
                                       "value",   "oldValue",   "pc",      "pcHex",     "pcLabel"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) json_object_set(row, keys[i], json_object_get(whole, keys[i]));
    if (write->traits & ACCESS_DMA) put_text(row, "source", "dma");
    json_decref(whole);
    return row;
}

static json_t *describe(call_t *call, const routine_call_t *routine, stop_reason_t reason) {
    json_t *reply = json_pack("{ss sb}", "stopReason", stop_reason_name(reason), "returned", routine->returned);
    put_int(reply, "cycles", (int64_t)routine->cycles);
    put_int(reply, "masterCycles", (int64_t)routine->master_cycles);
    put_int(reply, "instructions", (int64_t)routine->instructions);
    put_json(reply, "cpu", reply_cpu(call->debugger, &call->slot->shadow.machine->processors[routine->processor]));
    rows_t rows =
        rows_begin(reply, "writes", arg_int(call->args, "maxWrites", USUAL_WRITES), arg_given(call->args, "maxWrites"));
    for (size_t i = 0;
         i < routine->writes.count && rows_add(&rows, describe_write(call->debugger, &routine->writes.items[i]));)
        i++;
    put_int(reply, "writeCount", (int64_t)routine->write_count);
    put_bool(reply, "truncated", routine->write_count > json_array_size(rows.list));
    if (*routine->crash)
        put_format(reply, "message", "%s has stopped the processor.", routine->crash);
    else if (!routine->returned)
        put_text(reply, "message",
                 "It has not returned; `cpu` shows where it is. It may wait for an interrupt, which is masked, or need "
                 "a higher maxCycles.");
    return reply;
}

/* A state carries no ROM edits, so those go through the journal by themselves. */
static void keep(call_t *call, const routine_call_t *routine) {
    routine_restore_registers(call->slot, routine);
    machine_t *result = call->slot->shadow.machine;
    for (size_t i = call->machine->rom_edits.count; i < result->rom_edits.count; i++) {
        rom_edit_t edit = result->rom_edits.items[i];
        slot_poke(call->slot, &call->machine->memories[place_memory(edit.place)], place_offset(edit.place), &edit.after,
                  1);
    }
    slot_jump(call->slot, result);
}

static json_t *call_routine(call_t *call) {
    routine_call_t routine = {0};
    json_t *reply = NULL;
    bool keeps = arg_bool(call->args, "keep", false);
    if (read_routine(call, &routine)) {
        if (keeps) replay_picture(call->slot);
        reply = describe(call, &routine, routine_call(call->slot, &routine, &call->control));
        if (keeps && routine.returned) keep(call, &routine);
        put_bool(reply, "kept", keeps && routine.returned);
    }
    for (size_t i = 0; i < routine.preparations.count; i++) free((void *)routine.preparations.items[i].data);
    free(routine.preparations.items);
    free(routine.writes.items);
    free(routine.registers_before.items);
    return reply;
}

static const tool_t tools[] = {
    {"call_routine", TOOL_SLOW, call_routine,
     "Call a subroutine with chosen registers and memory, and get its results, cycles and writes: a unit test for "
     "assembly code. Interrupts are masked, breakpoints do not fire, and the machine is left as it was.",
     PARAMS({"address", ARG_ADDRESS, "Its first instruction", .required = true},
            {"registers", ARG_OBJECT, .description = "Such as {\"a\": 5, \"hl\": \"buffer\"}"},
            {"memory", ARG_LIST,
             "Bytes to set first: [{\"address\": \"lives\", \"hex\": \"01\"}], with an optional type",
             .most = MOST_POKES, .item = ITEM(ARG_OBJECT)},
            {"maxCycles", ARG_INT, "CPU cycles (default 10,000,000)", .least = 1, .most = INT64_MAX},
            {"maxWrites", ARG_INT, "To list (default 100); pushes are left out", .most = ROUTINE_MOST_WRITES},
            {"keep", ARG_BOOL,
             .description = "Keep what it wrote if it returns; the program goes on with its own registers"},
            CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t routine_tools = {"debugger", tools};
