#include "debug/cheat_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

cheat_list_t cheat_list_of(const machine_t *machine) {
    cheat_list_t list = {0};
    for (size_t i = 0; i < machine->cheats.count; i++) LIST_ADD(&list, machine->cheats.items[i]);
    return list;
}

size_t cheat_list_run(const cheat_list_t *list, size_t first) {
    size_t count = 1;
    while (first + count < list->count && list->items[first + count].id == list->items[first].id) count++;
    return count;
}

void cheat_list_codes(const cheat_list_t *list, size_t first, buffer_t *codes) {
    for (size_t i = 0, count = cheat_list_run(list, first); i < count && *list->items[first].code; i++)
        if (*list->items[first + i].code) buffer_printf(codes, "%s%s", i ? "+" : "", list->items[first + i].code);
}

void cheat_normalise(const char *codes, buffer_t *normal) {
    for (; *codes; codes++)
        if (!isspace((unsigned char)*codes)) buffer_add_le(normal, toupper((unsigned char)*codes), 1);
}

static bool on_same_bytes(const cheat_list_t *list, size_t first, const cheat_list_t *parts) {
    if (cheat_list_run(list, first) != parts->count) return false;
    for (size_t i = 0; i < parts->count; i++) {
        const cheat_t *old = &list->items[first + i], *part = &parts->items[i];
        if (old->place != part->place || old->compare != part->compare ||
            (old->place == PLACE_NONE && old->address != part->address))
            return false;
    }
    return true;
}

static bool add_parts(cheat_list_t *list, const cheat_list_t *parts, const char *description, failure_t *failure) {
    if (strlen(description) >= CHEAT_DESCRIPTION_SIZE)
        return FAIL(failure, "too_large", "A cheat's description has at most %d bytes. Shorten it.",
                    CHEAT_DESCRIPTION_SIZE - 1);
    size_t old = 0;
    while (old < list->count && !on_same_bytes(list, old, parts)) old += cheat_list_run(list, old);
    if (old == list->count && list->count + parts->count > MOST_CHEAT_BYTES)
        return FAIL(failure, "too_large", "Cheats change at most %d bytes in all. Remove some first.",
                    MOST_CHEAT_BYTES);
    int id = 1;
    for (size_t i = 0; i < list->count; i++) id = MAX(id, list->items[i].id + 1);
    if (old < list->count) {
        id = list->items[old].id;
        LIST_REMOVE(list, old, parts->count);
    }
    for (size_t i = 0; i < parts->count; i++) {
        cheat_t part = parts->items[i];
        part.id = id;
        snprintf(part.description, sizeof part.description, "%s", description);
        LIST_ADD(list, part);
    }
    return true;
}

static bool decode(const machine_t *machine, const char *code, cheat_t *cheat, failure_t *failure) {
    const cheat_format_t *formats = machine->system->cheat_formats;
    for (size_t i = 0; formats && formats[i].name; i++) {
        if (strlen(code) >= sizeof cheat->code || !formats[i].decode(machine, code, cheat)) continue;
        snprintf(cheat->code, sizeof cheat->code, "%s", code);
        return true;
    }
    buffer_t known = {0};
    for (size_t i = 0; formats && formats[i].name; i++)
        buffer_printf(&known, "%s (%s), ", formats[i].name, formats[i].example);
    failure_set(failure, "invalid_cheat", "'%.40s' is not a code for this game. Give %sor an `address` with a `value`.",
                code, buffer_text(&known));
    buffer_free(&known);
    return false;
}

bool cheat_list_add_codes(cheat_list_t *list, const machine_t *machine, const char *codes, const char *description,
                          failure_t *failure) {
    buffer_t normal = {0};
    cheat_normalise(codes, &normal);
    buffer_add_text(&normal, "+");
    cheat_list_t parts = {0};
    bool valid = true;
    for (char *code = (char *)normal.bytes, *end; valid && (end = strchr(code, '+')); code = end + 1) {
        *end = '\0';
        cheat_t part = {0};
        valid = decode(machine, code, &part, failure);
        LIST_ADD(&parts, part);
        cheat_t next = {part.place + 1, part.address + 1, .compare = -1};
        if (valid && machine->system->cheat_next_byte && machine->system->cheat_next_byte(code, &next.value))
            LIST_ADD(&parts, next);
    }
    valid = valid && add_parts(list, &parts, description, failure);
    free(parts.items);
    buffer_free(&normal);
    return valid;
}

bool cheat_list_add_freeze(cheat_list_t *list, const machine_t *machine, const location_t *location, int size,
                           int64_t value, const char *description, failure_t *failure) {
    int64_t span = (int64_t)1 << 8 * size;
    if (value >= span || value < -span / 2)
        return FAIL(failure, "invalid_argument", "%" PRId64 " does not fit in a `size` of %d. Give a larger one.",
                    value, size);
    if (!location_check_length(location, size, failure)) return false;
    cheat_t parts[sizeof(uint32_t)];
    for (int i = 0; i < size; i++) {
        place_t place = machine_place(location->memory, location->address + i);
        if (place == PLACE_NONE || !machine->memories[place_memory(place)].bytes)
            return FAIL(failure, "invalid_address", "$%X is neither RAM nor ROM, so it holds no value. Check it.",
                        location->address + i);
        int64_t address = location->memory->bus ? location->address + i : machine_address_of(machine, place);
        int shift = 8 * (machine->system->big_endian ? size - 1 - i : i);
        parts[i] = (cheat_t){place, MAX(address, 0), (uint8_t)((uint64_t)value >> shift), .compare = -1};
    }
    return add_parts(list, &(cheat_list_t){parts, .count = size}, description, failure);
}
