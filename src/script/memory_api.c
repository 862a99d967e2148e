/* Reading and writing memory, addresses and labels, the code/data log and cheats. */
#include "analysis/meter.h"
#include "debug/cheat_list.h"
#include "script/host.h"

#include <stdio.h>

enum { FIRST_COUNTED_FRAMES = 3600 };

static memory_t *main_bus(lua_State *lua) { return api_machine(lua)->processors[0].bus->memory; }

static uint32_t check_address(lua_State *lua, const memory_t *memory) {
    lua_Integer address = api_integer(lua, 1);
    if (address >= 0 && (uint64_t)address < memory->size) return (uint32_t)address;
    char text[120];
    snprintf(text, sizeof text, "%.40s has the addresses 0 to 0x%X", memory->name, (unsigned)(memory->size - 1));
    return luaL_argerror(lua, 1, text);
}

static unsigned shift_of(const machine_t *machine, int byte, int size) {
    return 8 * (machine->system->big_endian ? size - 1 - byte : byte);
}

static int read_bytes(lua_State *lua, int size) {
    const machine_t *machine = api_machine(lua);
    const memory_t *memory = api_memory(lua, 2, main_bus(lua));
    uint64_t address = check_address(lua, memory);
    lua_Integer value = 0, sign = (lua_Integer)1 << (8 * size - 1);
    for (int i = 0; i < size && address + i < memory->size; i++)
        value |= (lua_Integer)machine_peek(machine, memory, address + i) << shift_of(machine, i, size);
    lua_pushinteger(lua, lua_toboolean(lua, 3) ? (value ^ sign) - sign : value);
    return 1;
}

/* During an access only the processor's own plain memory is up to date: other chips lag by an amount that depends on
 * how the run is cut, so a replay could not repeat a write to them. */
static int owner_of(const memory_t *storage) {
    bool video = storage->role == MEMORY_VRAM || storage->role == MEMORY_PALETTE || storage->role == MEMORY_OAM ||
                 storage->role == MEMORY_CHR_ROM;
    bool plain = storage->processor || storage->role != MEMORY_OTHER;
    return storage->bytes && plain && !video ? storage->processor : AT_STOP_POINT;
}

static void write_byte(lua_State *lua, const memory_t *memory, uint32_t address, uint8_t value, bool side_effects) {
    host_t *host = api_host(lua);
    place_t place = machine_place(memory, address);
    const memory_t *storage = place == PLACE_NONE ? NULL : &host->slot->machine->memories[place_memory(place)];
    bool stored = storage && storage->bytes;
    action_t action = {ACTION_POKE, memory->index, .address = address, .data = &value, .size = 1};
    if (side_effects && memory->bus && (!stored || storage->read_only)) {
        action.kind = ACTION_BUS_WRITE;
        actions_submit(lua, action, AT_STOP_POINT);
    } else if (!stored) {
        if (!memory->bus) actions_submit(lua, action, AT_STOP_POINT);
    } else if (host_access(host) || storage->bytes[place_offset(place)] != value) {
        actions_submit(lua, action, owner_of(storage));
    }
}

static int write_bytes(lua_State *lua, int size) {
    const memory_t *memory = api_memory(lua, 3, main_bus(lua));
    uint64_t address = check_address(lua, memory), value = api_integer(lua, 2);
    bool side_effects = !(api_optional_integer(lua, 3, MEMORY_TYPE_DEBUG) & MEMORY_TYPE_DEBUG);
    for (int i = 0; i < size && address + i < memory->size; i++)
        write_byte(lua, memory, address + i, (uint8_t)(value >> shift_of(api_machine(lua), i, size)), side_effects);
    return 0;
}

static int read8(lua_State *lua) { return read_bytes(lua, 1); }
static int read16(lua_State *lua) { return read_bytes(lua, 2); }
static int read32(lua_State *lua) { return read_bytes(lua, 4); }
static int write8(lua_State *lua) { return write_bytes(lua, 1); }
static int write16(lua_State *lua) { return write_bytes(lua, 2); }
static int write32(lua_State *lua) { return write_bytes(lua, 4); }

static int get_memory_size(lua_State *lua) {
    const memory_t *memory = api_script(lua)->memories[api_enum(lua, 1, "memType") & ~MEMORY_TYPE_DEBUG];
    lua_pushinteger(lua, memory ? (lua_Integer)memory->size : 0);
    return 1;
}

/* Nil for an address below 0. */
static int push_address(lua_State *lua, const memory_t *memory, int64_t address) {
    if (address < 0) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    api_set_integer(lua, "address", address);
    api_set_integer(lua, "memType", api_memory_type(api_script(lua), memory));
    return 1;
}

static int push_place(lua_State *lua, place_t place) {
    if (place == PLACE_NONE) return push_address(lua, NULL, -1);
    return push_address(lua, &api_machine(lua)->memories[place_memory(place)], place_offset(place));
}

static int convert_address(lua_State *lua) {
    machine_t *machine = api_machine(lua);
    memory_t *bus = api_processor(lua, 3, machine->processors)->bus->memory;
    const memory_t *memory = lua_isnil(lua, 2) ? bus : api_memory(lua, 2, bus);
    place_t place = machine_place(memory, check_address(lua, memory));
    if (memory->bus) return push_place(lua, place);
    const processor_t *owner = &machine->processors[memory->processor], *cpu = api_processor(lua, 3, NULL);
    if (cpu && cpu != owner) return push_address(lua, cpu->bus->memory, bus_find_address(cpu->bus, place, 0));
    return push_address(lua, owner->bus->memory, machine_address_of(machine, place));
}

static int get_label_address(lua_State *lua) {
    const label_t *label = labels_find(&api_host(lua)->slot->debugger.labels, luaL_checkstring(lua, 1));
    if (!label || label->place != PLACE_NONE) return push_place(lua, label ? label->place : PLACE_NONE);
    return push_address(lua, api_machine(lua)->processors[label->processor].bus->memory,
                        label_address(api_machine(lua), label));
}

/* A table for each byte of a memory this large would not fit a script's memory, so there only indexing and `#` work. */
enum { LARGE_MEMORY = 8 << 20 };

/* The upvalues are the count and a string of the values, which may be empty. */
static int large_list_item(lua_State *lua) {
    size_t known;
    const char *bytes = lua_tolstring(lua, lua_upvalueindex(2), &known);
    int is_index;
    lua_Integer index = lua_tointegerx(lua, 2, &is_index);
    if (!is_index || index < 0 || index >= lua_tointeger(lua, lua_upvalueindex(1))) return 0;
    lua_pushinteger(lua, (size_t)index < known ? (uint8_t)bytes[index] : 0);
    return 1;
}

static int large_list_length(lua_State *lua) {
    lua_pushinteger(lua, lua_tointeger(lua, lua_upvalueindex(1)) - 1);
    return 1;
}

/* An empty table whose items, until they are set, are these bytes or else 0. */
static void push_large_list(lua_State *lua, size_t count, const uint8_t *bytes) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushinteger(lua, (lua_Integer)count);
    lua_pushlstring(lua, (const char *)bytes, bytes ? count : 0);
    lua_pushcclosure(lua, large_list_item, 2);
    lua_setfield(lua, -2, "__index");
    lua_pushinteger(lua, (lua_Integer)count);
    lua_pushcclosure(lua, large_list_length, 1);
    lua_setfield(lua, -2, "__len");
    lua_setmetatable(lua, -2);
}

static int get_cdl_data(lua_State *lua) {
    const memory_t *memory = api_memory(lua, 1, NULL);
    luaL_argcheck(lua, memory->log, 1, "an address space or a register has no code/data log; name a ROM or a RAM");
    if (memory->size >= LARGE_MEMORY) {
        push_large_list(lua, memory->size, memory->log);
        return 1;
    }
    lua_createtable(lua, (int)memory->size - 1, 1);
    for (uint32_t i = 0; memory->log && i < memory->size; i++) {
        lua_pushinteger(lua, memory->log[i]);
        lua_rawseti(lua, -2, i);
    }
    return 1;
}

static int reset_access_counters(lua_State *lua) {
    meter_start(api_host(lua)->slot, METER_ACCESSES);
    return 0;
}

/* Counters cost time, so they run only once somebody has asked; the first to ask gets the recent past by replay. */
static const access_counters_t *counters_of(const host_t *host) {
    slot_t *slot = host->slot;
    meter_t *meter = meter_find(slot, METER_ACCESSES);
    if (!meter && (host_access(host) || !slot->control)) meter = meter_start(slot, METER_ACCESSES);
    if (!meter)
        meter = meter_start_in_past(slot, METER_ACCESSES, FIRST_COUNTED_FRAMES, slot->control, &(stop_reason_t){0});
    return &meter->counters;
}

static int get_access_counters(lua_State *lua) {
    static const count_kind_t kinds[] = {COUNT_READ, COUNT_WRITE, COUNT_EXECUTE};
    const memory_t *memory = api_memory(lua, 1, NULL);
    size_t type = api_enum(lua, 2, "counterType");
    bool large = memory->size >= LARGE_MEMORY && !memory->bus;
    if (large)
        push_large_list(lua, memory->size, NULL);
    else
        lua_createtable(lua, (int)memory->size - 1, 1);
    const access_counters_t *counters = counters_of(api_host(lua));
    for (uint32_t i = 0; i < memory->size; i++) {
        place_t place = machine_place(memory, i);
        access_count_t count = {0};
        if (place != PLACE_NONE) count = access_counters_at(counters, place, kinds[type % COUNT_OF(kinds)]);
        if (large && !count.count) continue;
        lua_pushinteger(lua, (lua_Integer)(type < COUNT_OF(kinds) ? count.count : count.last_cycle));
        lua_rawseti(lua, -2, i);
    }
    return 1;
}

static int set_cheats(lua_State *lua, const buffer_t *cheats) {
    actions_submit(lua, (action_t){ACTION_CHEATS, .data = cheats->bytes, .size = cheats->size}, AT_STOP_POINT);
    return 0;
}

/* Cheats that an access has deferred count as made. */
static cheat_list_t latest_cheats(const host_t *host) {
    for (size_t i = host->deferred.count; i-- > 0;) {
        const action_t *action = &host->deferred.items[i];
        if (action->kind != ACTION_CHEATS) continue;
        cheat_list_t list = {0};
        for (size_t j = 0; j < action->size / sizeof(cheat_t); j++) LIST_ADD(&list, ((const cheat_t *)action->data)[j]);
        return list;
    }
    return cheat_list_of(host->slot->machine);
}

/* Mesen's manual has the type first and its program has the code first. The code's shape tells its format. */
static int add_cheat(lua_State *lua) {
    host_t *host = api_host(lua);
    int code_index = lua_type(lua, 1) == LUA_TSTRING ? 1 : 2;
    api_enum(lua, 3 - code_index, "cheatType");
    const char *code = luaL_checkstring(lua, code_index);
    failure_t failure;
    cheat_list_t list = latest_cheats(host);
    bool valid = cheat_list_add_codes(&list, host->slot->machine, code, "", &failure);
    buffer_truncate(&host->scratch, 0);
    if (list.count) buffer_add(&host->scratch, list.items, list.count * sizeof(cheat_t));
    free(list.items);
    return valid ? set_cheats(lua, &host->scratch) : luaL_argerror(lua, code_index, failure.message);
}

static int clear_cheats(lua_State *lua) { return set_cheats(lua, &(buffer_t){0}); }

const luaL_Reg memory_functions[] = {{"read", read8},
                                     {"read16", read16},
                                     {"readWord", read16},
                                     {"read32", read32},
                                     {"write", write8},
                                     {"write16", write16},
                                     {"writeWord", write16},
                                     {"write32", write32},
                                     {"getMemorySize", get_memory_size},
                                     {"convertAddress", convert_address},
                                     {"getLabelAddress", get_label_address},
                                     {"getCdlData", get_cdl_data},
                                     {"getAccessCounters", get_access_counters},
                                     {"resetAccessCounters", reset_access_counters},
                                     {"addCheat", add_cheat},
                                     {"clearCheats", clear_cheats},
                                     {0}};
