#include "session/action.h"

#include <assert.h>
#include <string.h>
#include <zstd.h>

static void add_packed(buffer_t *data, const uint8_t *bytes, size_t size) {
    size_t before = data->size, bound = ZSTD_compressBound(size);
    buffer_truncate(data, before + ZSTD_compress(buffer_extend(data, bound), bound, bytes, size, 1));
}

static buffer_t unpack(const uint8_t *packed, size_t packed_size) {
    buffer_t bytes = {0};
    size_t size = ZSTD_getFrameContentSize(packed, packed_size);
    size_t unpacked = ZSTD_decompress(buffer_extend(&bytes, size), size, packed, packed_size);
    assert(unpacked == size);
    return bytes;
}

buffer_t action_jump_data(machine_t *machine) {
    machine_catch_up(machine);
    size_t size = state_size(&machine->state, STATE_EVERYTHING);
    uint8_t *snapshot = alloc_resize(NULL, size);
    machine_capture(machine, STATE_EVERYTHING, snapshot);
    buffer_t data = {0};
    add_packed(&data, snapshot, size);
    free(snapshot);
    return data;
}

buffer_t action_medium_data(const medium_t *medium) {
    medium_t description = *medium;
    description.contents = (buffer_t){0};
    buffer_t data = {0};
    buffer_add(&data, &description, sizeof description);
    add_packed(&data, medium->contents.bytes, medium->contents.size);
    return data;
}

medium_t action_medium(const action_t *action) {
    medium_t medium;
    memcpy(&medium, action->data, sizeof medium);
    medium.contents = unpack((const uint8_t *)action->data + sizeof medium, action->size - sizeof medium);
    return medium;
}

static void insert(const action_t *action, machine_t *machine) {
    medium_t medium = action_medium(action);
    machine_insert(machine, action->target, &medium);
    buffer_free(&medium.contents);
}

static void jump(const action_t *action, machine_t *machine) {
    buffer_t snapshot = unpack(action->data, action->size);
    machine_restore(machine, STATE_EVERYTHING, snapshot.bytes);
    buffer_free(&snapshot);
    /* Cheats outlast the jump, and those that hold RAM must write it again. */
    size_t count = machine->cheats.count;
    cheat_t *cheats = alloc_copy(machine->cheats.items, count * sizeof(cheat_t));
    machine_set_cheats(machine, cheats, count);
    free(cheats);
}

static void access_memory(const action_t *action, machine_t *machine, uint8_t *read) {
    const memory_t *memory = &machine->memories[action->target];
    const uint8_t *bytes = action->data;
    bool real = action->kind != ACTION_POKE && !memory->bytes;
    for (size_t i = 0; i < action->size; i++) {
        if (real)
            machine->system->write(machine, memory, action->address + i, bytes[i]);
        else
            machine_poke(machine, memory, action->address + i, bytes[i]);
    }
    for (size_t i = 0; action->kind == ACTION_BUS_READ && i < action->value; i++) {
        uint8_t value = real ? machine->system->read(machine, memory, action->address + i)
                             : machine_peek(machine, memory, action->address + i);
        if (read) read[i] = value;
    }
}

void action_apply(const action_t *action, machine_t *machine, access_t *access, uint8_t *read) {
    switch (action->kind) {
    case ACTION_INPUT: memcpy(&machine->input[action->target], action->data, sizeof(port_input_t)); break;
    case ACTION_POKE:
    case ACTION_BUS_WRITE:
    case ACTION_BUS_READ: access_memory(action, machine, read); break;
    case ACTION_REGISTER: {
        processor_t *cpu = &machine->processors[action->target];
        cpu->model->set(cpu->core, (int)action->address, action->value);
        break;
    }
    case ACTION_FIELD:
        memcpy(machine->state.items[action->address].bytes, action->data, action->size);
        machine_state_changed(machine);
        break;
    case ACTION_RESET: machine_reset(machine); break;
    case ACTION_JUMP: jump(action, machine); break;
    case ACTION_CHEATS: machine_set_cheats(machine, action->data, action->size / sizeof(cheat_t)); break;
    case ACTION_CABLE: machine->system->cable->connect(machine, action->value); break;
    case ACTION_CABLE_INPUT: machine->system->cable->input(machine, (uint32_t)action->value); break;
    case ACTION_MEDIUM: insert(action, machine); break;
    case ACTION_BOOT: machine->system->drives->boot(machine, action->target); break;
    case ACTION_OPTION:
        machine->options[action->target] = (uint8_t)action->value;
        machine_state_changed(machine);
        break;
    case ACTION_MACHINE: machine->system->actions[action->target].perform(machine); break;
    case ACTION_REPLACE:
        if (access) access->value = action->value;
        break;
    }
}
