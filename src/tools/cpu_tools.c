/* The machine's state at a glance, and setting registers. */
#include "base/text.h"
#include "tools/drives.h"
#include "tools/machine_report.h"
#include "tools/register_arguments.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static json_t *get_timing_info(call_t *call) {
    const processor_t *cpu = call_processor(call);
    json_t *reply = cpu ? machine_report_timing(call->machine, cpu) : NULL;
    if (!reply) return NULL;
    put_int(reply, "frame", (int64_t)call->machine->frame);
    put_int(reply, "cycle", (int64_t)call->machine->cycle);
    return reply;
}

static json_t *get_emulator_state(call_t *call) {
    static const char *const activities[] = {"running", "waiting", "stopped", "dma"};
    machine_t *machine = call->machine;
    const processor_t *cpu = call_processor(call);
    if (!cpu) return NULL;
    json_t *reply =
        json_pack("{ss ss sI sI sb}", "system", machine->system->name, "cpuType", cpu->name, "frame",
                  (json_int_t)machine->frame, "cycle", (json_int_t)machine->cycle, "paused", !call->slot->running);
    put_state_hash(reply, "stateHash", machine);
    put_json(reply, "cpu", reply_cpu(call->debugger, cpu));
    put_text(reply, "cpuActivity", activities[machine_timing(machine).activity[cpu->index]]);
    const device_t *video = machine_report_device(machine->system, DEVICE_VIDEO);
    if (video) put_json(reply, "ppu", reply_report_summary(machine, video->describe));
    put_json(reply, "timing", machine_report_timing(machine, cpu));
    put_json(reply, "paging", machine_report_paging(cpu->bus));
    put_drives(reply, call->slot);
    if (player_pending(&call->slot->player)) put_bool(reply, "inPast", true);
    return reply;
}

typedef LIST(action_t) changes_t;

static bool plan_register(call_t *call, const processor_t *cpu, const char *name, json_t *given, changes_t *changes) {
    action_t action;
    if (!register_argument(call, cpu, name, given, &action)) return false;
    if (action.kind == ACTION_REGISTER && action.value != cpu->model->get(cpu->core, (int)action.address))
        LIST_ADD(changes, action);
    return true;
}

/* bgMode is the field bg_mode. */
static bool same_field_name(const char *field, const char *given) {
    for (;; field++, given++) {
        field += strspn(field, "_");
        given += strspn(given, "_");
        if (tolower((unsigned char)*field) != tolower((unsigned char)*given)) return false;
        if (!*field) return true;
    }
}

static bool plan_video_field(call_t *call, const char *name, json_t *given, changes_t *changes) {
    const device_t *video = machine_report_device(call->machine->system, DEVICE_VIDEO);
    const state_t *state = &call->machine->state;
    size_t prefix = video ? strlen(video->name) + 1 : 0;
    buffer_t names = {0};
    const state_entry_t *entry = NULL;
    for (size_t i = 0; video && i < state->count && !entry; i++) {
        const state_entry_t *field = &state->items[i];
        if (!text_starts_with(field->name, video->name) || field->kind != STATE_HARDWARE ||
            field->size != field->element_size)
            continue;
        if (same_field_name(field->name + prefix, name)) entry = field;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", field->name + prefix);
    }
    if (!entry)
        failure_set(
            &call->failure, "invalid_argument",
            "The video chip has no field '%.40s'. Write its registers with write_memory and sideEffects, or use: %s",
            name, buffer_text(&names));
    buffer_free(&names);
    uint64_t value;
    if (!entry || !register_value(call, name, given, call->machine->processors, &value)) return false;
    uint64_t most = entry->maximum ? entry->maximum : UINT64_MAX >> (64 - 8 * entry->size);
    if (value > most) return FAIL(&call->failure, "out_of_range", "`%.40s` takes 0 to %" PRIu64 ".", name, most);
    LIST_ADD(changes, (action_t){ACTION_FIELD, .address = entry - state->items, .value = value, .size = entry->size});
    return true;
}

static bool plan_changes(call_t *call, const processor_t *cpu, changes_t *changes) {
    const char *key, *name;
    json_t *value, *member;
    json_object_foreach(json_object_get(call->args, "state"), key, value) {
        bool video = text_has_word("ppu vdp", key);
        if (!json_is_object(value) && !plan_register(call, cpu, key, value, changes)) return false;
        if (!json_is_object(value)) continue;
        const processor_t *owner =
            video || text_has_word("cpu", key) ? cpu : location_processor(call->machine, key, &call->failure);
        if (!owner) return false;
        json_object_foreach(value, name, member) {
            if (!(video ? plan_video_field(call, name, member, changes)
                        : plan_register(call, owner, name, member, changes)))
                return false;
        }
    }
    for (size_t i = 0; i < changes->count; i++) changes->items[i].data = &changes->items[i].value;
    return true;
}

/* Tries the fields on a copy, because a chip's counters must agree with the rest of the machine. */
static bool fields_make_sense(call_t *call, const changes_t *changes) {
    machine_t *copy = NULL;
    bool sensible = true;
    for (size_t i = 0; i < changes->count && sensible; i++) {
        const action_t *change = &changes->items[i];
        if (change->kind != ACTION_FIELD) continue;
        if (!copy) {
            copy = game_start_again(call->slot->game);
            state_copy(&copy->state, &call->machine->state, STATE_EVERYTHING);
        }
        memcpy(copy->state.items[change->address].bytes, change->data, change->size);
        sensible = machine_state_changed(copy);
    }
    machine_destroy(copy);
    return sensible || FAIL(&call->failure, "invalid_argument",
                            "Those `ppu` values contradict the rest of the machine. Leave its counters alone.");
}

static json_t *set_cpu_state(call_t *call) {
    const processor_t *cpu = call_processor(call);
    changes_t changes = {0};
    bool valid = cpu && plan_changes(call, cpu, &changes) && fields_make_sense(call, &changes);
    /* Twice, since one register may narrow another: the order in the object then does not matter. */
    for (size_t i = 0; valid && i < 2 * changes.count; i++)
        slot_act(call->slot, changes.items[i % changes.count], NULL);
    free(changes.items);
    if (!valid) return NULL;
    /* Hooks that have heard of the old instruction at this point must hear of the new one. */
    hooks_forget_position(call->debugger->hooks);
    return json_pack("{ss so}", "cpuType", cpu->name, "cpu", reply_cpu(call->debugger, cpu));
}

static const tool_t tools[] = {
    {"get_emulator_state", TOOL_CORE | TOOL_READ_ONLY, get_emulator_state,
     "Get the registers, frame, cycle, what is paged where, and `stateHash`, which is equal for equal machines.",
     PARAMS(CPU_TYPE_PARAM)},
    {"set_cpu_state", TOOL_CORE, set_cpu_state, "Set CPU registers or fields of the video chip.",
     PARAMS({"state", ARG_OBJECT, "Such as {\"cpu\": {\"a\": 5, \"pc\": \"main_loop\"}, \"ppu\": {\"bgMode\": 1}}",
             .required = true},
            CPU_TYPE_PARAM)},
    {"get_timing_info", TOOL_READ_ONLY, get_timing_info, "Get the frame rate, the clocks and the beam's position.",
     PARAMS(CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t cpu_tools = {"debugger", tools};
