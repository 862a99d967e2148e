/* A computer's keyboard. */
#include "base/unicode.h"
#include "tools/buttons.h"
#include "tools/screen_text.h"
#include "tools/typist.h"

#include <string.h>

enum { LONGEST_TEXT = 65536, TAP_FRAMES = 5, LONGEST_REMAINDER = 4000 };

static void describe_typing(json_t *reply, const typist_t *typist) {
    put_int(reply, "charactersTyped", (int64_t)typist->typed);
    if (typist->typed < typist->text.count) {
        buffer_t rest = {0};
        for (size_t i = typist->typed; i < MIN(typist->text.count, typist->typed + LONGEST_REMAINDER); i++)
            unicode_append(&rest, typist->text.items[i]);
        put_text(reply, "remaining", buffer_text(&rest));
        put_bool(reply, "truncated", typist->text.count > typist->typed + LONGEST_REMAINDER);
        buffer_free(&rest);
    }
    if (typist->cut_short)
        reply_warn(reply, "The machine stopped while the last key was down, and may not have read it yet.");
    if (typist->gave_up)
        reply_warn(reply, "The machine was still busy after a minute of its time, so later keys may have been lost. "
                          "Wait with run_until, and type those again.");
}

static json_t *type_text(call_t *call) {
    if (!call->machine->system->keyboard) return call_unsupported(call, "keyboard", system_has_keyboard);
    const char *text = arg_text(call->args, "text", "");
    if (strlen(text) > LONGEST_TEXT)
        return REFUSE(call, "too_large", "`text` may have %d bytes. Type it in parts, or use run_basic.", LONGEST_TEXT);
    typist_t typist;
    json_t *reply = NULL;
    if (typist_prepare(&typist, call, text, arg_bool(call->args, "raw", false))) {
        slot_pause(call->slot);
        reply = stepping_reply(call, typist_type(&typist));
        describe_typing(reply, &typist);
        put_screen_text(reply, call->machine);
    }
    typist_free(&typist);
    return reply;
}

static stop_reason_t tap(call_t *call, key_set_t keys) {
    port_input_t input = call->machine->input[0];
    key_set_merge(&input.keys, &keys);
    slot_set_input(call->slot, 0, input, true);
    uint64_t frames = MAX(arg_int(call->args, "frames", TAP_FRAMES), 1);
    stop_reason_t reason = stepping_run(call, &(run_t){frames, .frames_after = TAP_FRAMES});
    key_set_remove(&input.keys, &keys);
    slot_set_input(call->slot, 0, input, false);
    /* The firmware must see the key up before it takes the same one again. */
    return reason == STOP_DONE ? stepping_run(call, &(run_t){TAP_FRAMES, .frames_before = frames}) : reason;
}

static stop_reason_t move_keys(call_t *call, key_set_t keys, bool down) {
    port_input_t input = call->machine->input[0];
    (down ? key_set_merge : key_set_remove)(&input.keys, &keys);
    slot_set_input(call->slot, 0, input, false);
    uint64_t frames = arg_int(call->args, "frames", 0);
    return frames ? stepping_run(call, &(run_t){.frames = frames}) : STOP_DONE;
}

static json_t *press_keys(call_t *call) {
    if (!call->machine->system->keyboard) return call_unsupported(call, "keyboard", system_has_keyboard);
    const json_t *names = json_object_get(call->args, "keys");
    bool down = arg_is(call->args, "action", "down"), up = arg_is(call->args, "action", "up");
    key_set_t keys;
    if (!keys_parse(call, names, &keys)) return NULL;
    if (!json_array_size(names) && !up)
        return REFUSE(call, "missing_argument", "Name the `keys`, such as [\"shift\", \"6\"].");
    if (!json_array_size(names)) keys = call->machine->input[0].keys;
    json_t *reply = stepping_reply(call, down || up ? move_keys(call, keys, down) : tap(call, keys));
    input_describe_extras(reply, call->machine->system, &call->machine->input[0]);
    return reply;
}

static const tool_t tools[] = {
    {"type_text", TOOL_CORE | TOOL_RUNS, type_text,
     "Type on a computer's keyboard, and get the screen as `text`. It waits for the machine to boot and to finish each "
     "command, and keeps letter case. For a whole program, run_basic is quicker.",
     PARAMS({"text", ARG_TEXT, "A newline presses ENTER", .required = true},
            {"raw", ARG_BOOL,
             .description = "One key a character. Without it, BASIC words become their single keys on the 48K"})},
    {"press_keys", TOOL_RUNS, press_keys,
     "Press a computer's keys together. The reply's `keys` are those that stay down.",
     PARAMS({"keys", ARG_LIST, "Such as enter, escape, f0, break or shift+6", .most = KEYBOARD_MOST_KEYS,
             .aliases = "key", .item = ITEM(ARG_TEXT)},
            {"action", ARG_TEXT,
             "tap (default) holds them, lets go and runs 5 frames more; down keeps them held; up lets go, of all if "
             "none is named",
             .choices = "tap down up"},
            {"frames", ARG_INT, "To hold a tap (default 5), or to run after down or up (default 0)",
             .most = MOST_FRAMES_PER_CALL})},
    {0},
};

const tool_family_t keyboard_tools = {"computer", tools};
