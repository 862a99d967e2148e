#include "session/edited_file.h"

#include "debug/rom_changes.h"

#include <string.h>

static void put_byte(buffer_t *file, size_t offset, uint8_t value) {
    size_t growth = offset < file->size ? 0 : offset + 1 - file->size;
    memset(buffer_extend(file, growth), 0, growth);
    file->bytes[offset] = value;
}

/* An edit in the padding of a short image makes all of the padding part of the file. */
static void put_whole_rom(const game_t *game, const machine_t *machine, const memory_t *rom, buffer_t *file) {
    for (uint32_t at = 0; at < rom->size; at++) {
        int64_t offset = game->system->file_offset(machine, &game->config, place_make(rom->index, at));
        if (offset >= 0) put_byte(file, offset, rom->bytes[at]);
    }
}

edited_file_t edited_file_make(const game_t *game, const machine_t *machine) {
    const system_t *system = game->system;
    edited_file_t file = {0};
    buffer_add(&file.bytes, game->media.bytes, game->media.size);
    rom_changes_t changes = rom_changes_of(machine);
    for (size_t i = 0; i < changes.count; i++) {
        const rom_edit_t *change = &changes.items[i];
        const memory_t *rom = &machine->memories[place_memory(change->place)];
        int64_t offset = system->file_offset(machine, &game->config, change->place);
        if (offset < 0)
            file.firmware = rom;
        else if ((size_t)offset < file.bytes.size)
            file.bytes.bytes[offset] = change->after;
        else
            put_whole_rom(game, machine, rom, &file.bytes);
        file.edit_count += offset >= 0;
    }
    free(changes.items);
    if (system->mend_checksum) file.checksum = system->mend_checksum(file.bytes.bytes, file.bytes.size);
    return file;
}
