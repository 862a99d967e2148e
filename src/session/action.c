#include "session/action.h"

#include <assert.h>
#include <string.h>
#include <zstd.h>

buffer_t action_jump_data(machine_t *machine) {
    size_t size = state_size(&machine->state, STATE_EVERYTHING);
    uint8_t *snapshot = alloc_resize(NULL, size);
    machine_capture(machine, STATE_EVERYTHING, snapshot);
    buffer_t data = {0};
    size_t bound = ZSTD_compressBound(size);
    buffer_truncate(&data, ZSTD_compress(buffer_extend(&data, bound), bound, snapshot, size, 1));
    free(snapshot);
    return data;
}

static void jump(const action_t *action, machine_t *machine) {
    size_t size = state_size(&machine->state, STATE_EVERYTHING);
    uint8_t *snapshot = alloc_resize(NULL, size);
    size_t unpacked = ZSTD_decompress(snapshot, size, action->data, action->size);
    assert(unpacked == size);
    machine_restore(machine, STATE_EVERYTHING, snapshot);
    free(snapshot);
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
    case ACTION_REPLACE:
        if (access) access->value = action->value;
        break;
    }
}
