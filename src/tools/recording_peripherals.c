#include "tools/recording_peripherals.h"

#include "tools/recording_file.h"

#include <string.h>
#include <zstd.h>

static void describe_medium(const action_t *action, json_t *row) {
    medium_t medium = action_medium(action);
    if (medium.contents.size) {
        put_format(row, "name", "%.*s", MEDIUM_NAME_SIZE, medium.name);
        put_bool(row, "writeable", medium.writeable);
        put_json(row, "data",
                 reply_base64((const uint8_t *)action->data + sizeof medium, action->size - sizeof medium));
    }
    buffer_free(&medium.contents);
}

void recording_peripheral_describe(const action_t *action, const system_t *system, json_t *row) {
    if (action->kind == ACTION_MEDIUM || action->kind == ACTION_BOOT)
        put_text(row, "drive", system->drives->drives[action->target].name);
    if (action->kind == ACTION_MEDIUM) describe_medium(action, row);
    if (action->kind == ACTION_MACHINE) put_text(row, "name", system->actions[action->target].name);
    if (action->kind != ACTION_OPTION) return;
    put_text(row, "name", system->options[action->target].name);
    put_text(row, "choice", system->options[action->target].choices[action->value]);
}

static bool unpack_contents(const char *base64, buffer_t *contents, failure_t *failure) {
    buffer_t packed = {0};
    bool whole = recording_decode_base64(base64, &packed, failure);
    size_t size = whole ? ZSTD_getFrameContentSize(packed.bytes, packed.size) : 0;
    whole = whole && size <= LARGEST_MEDIUM &&
            ZSTD_decompress(buffer_extend(contents, size), size, packed.bytes, packed.size) == size;
    buffer_free(&packed);
    return whole || FAIL(failure, "invalid_recording", "its `data` is damaged. Use another copy.");
}

/* The board knows which contents are sound, and tells as it would after a state load. */
static bool fits_drive(call_t *call, int drive, medium_t *medium) {
    machine_t *machine = game_start_again(call->slot->game);
    medium_t own = machine->media[drive];
    machine->media[drive] = (medium_t){0};
    machine->system->drives->changed(machine, drive);
    machine->media[drive] = *medium;
    bool fits = machine_state_changed(machine);
    machine->media[drive] = own;
    machine_destroy(machine);
    return fits || FAIL(&call->failure, "invalid_recording", "its `data` does not fit that drive. Use another copy.");
}

static bool parse_medium(call_t *call, const json_t *row, int drive, buffer_t *data) {
    medium_t medium = {.writeable = arg_bool(row, "writeable", false)};
    snprintf(medium.name, sizeof medium.name, "%s", arg_text(row, "name", ""));
    bool parsed =
        !arg_given(row, "data") || (unpack_contents(arg_text(row, "data", ""), &medium.contents, &call->failure) &&
                                    fits_drive(call, drive, &medium));
    if (parsed) *data = action_medium_data(&medium);
    buffer_free(&medium.contents);
    return parsed;
}

static bool parse_drive_event(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    const drive_service_t *service = call->machine->system->drives;
    for (int i = 0; service && service->drives[i].name; i++) {
        if (!arg_is(row, "drive", service->drives[i].name)) continue;
        *action = (action_t){arg_is(row, "type", "boot") ? ACTION_BOOT : ACTION_MEDIUM, .target = i};
        return action->kind == ACTION_BOOT || parse_medium(call, row, i, data);
    }
    return FAIL(&call->failure, "invalid_recording", "`drive` is not a drive of %s.", call->machine->system->name);
}

static bool parse_option(call_t *call, const json_t *row, action_t *action) {
    const system_t *system = call->machine->system;
    int option = game_find_option(system, arg_text(row, "name", ""), &call->failure);
    int choice = option < 0 ? -1 : game_find_choice(system, option, arg_text(row, "choice", ""), &call->failure);
    *action = (action_t){ACTION_OPTION, option, .value = choice};
    return choice >= 0 && (system->options[option].live || FAIL(&call->failure, "invalid_recording",
                                                                "that option cannot change while the machine runs."));
}

bool recording_peripheral_parse(call_t *call, const json_t *row, action_t *action, buffer_t *data) {
    const system_t *system = call->machine->system;
    if (arg_is(row, "type", "option")) return parse_option(call, row, action);
    if (!arg_is(row, "type", "action")) return parse_drive_event(call, row, action, data);
    for (int i = 0; system->actions && system->actions[i].name; i++) {
        *action = (action_t){ACTION_MACHINE, .target = i};
        if (arg_is(row, "name", system->actions[i].name)) return true;
    }
    return FAIL(&call->failure, "invalid_recording", "`name` is not an action of %s.", system->name);
}
