#include "tools/typist.h"

#include "base/text.h"
#include "base/unicode.h"
#include "tools/buttons.h"

enum {
    LONGEST_WAIT_FRAMES = 3000, /* a minute, for a disc or for the command on the line before */
    FRAMES_UNSEEN = PICTURE_FRAMES + 1,
    KEY_FRAMES = 5,
    MOST_MENU_MOVES = 8,
};

bool system_has_keyboard(const system_t *system) { return system->keyboard; }

static bool no_key_for(call_t *call, const typing_t *typing) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < typing->at; i++) {
        line += typing->text[i] == '\n';
        column = typing->text[i] == '\n' ? 1 : column + 1;
    }
    uint32_t character = typing->text[typing->at];
    buffer_t shown = {0};
    if (character >= ' ') unicode_append(&shown, character);
    put_text(call_details(call), "character", buffer_text(&shown));
    put_int(call_details(call), "position", (int64_t)typing->at);
    failure_set(&call->failure, "unsupported_character",
                "%s has no key for '%s' (U+%04X) in line %zu, column %zu, so nothing was typed. Take it out; "
                "press_keys has the keys that type no character.",
                call->machine->system->name, buffer_text(&shown), character, line, column);
    buffer_free(&shown);
    return false;
}

bool typist_prepare(typist_t *typist, call_t *call, const char *text, bool raw) {
    *typist = (typist_t){.call = call};
    buffer_t plain = {0};
    unicode_simplify(text, &plain);
    for (const char *rest = buffer_text(&plain); *rest;) LIST_ADD(&typist->text, unicode_next(&rest));
    buffer_free(&plain);
    typist->typing = (typing_t){typist->text.items, typist->text.count, 0, raw};
    keystroke_t strokes[KEYBOARD_MOST_STROKES];
    for (typing_t trial = typist->typing; trial.at < trial.length;) {
        typing_t before = trial;
        if (!call->machine->system->keyboard->strokes(call->machine, &trial, strokes)) return no_key_for(call, &before);
    }
    return true;
}

void typist_free(typist_t *typist) { free(typist->text.items); }

static stop_reason_t run_frames(call_t *call, run_t run, bool more_to_run) {
    run.frames_before = stepping_frames_done(call);
    run.frames_after = more_to_run ? FRAMES_UNSEEN : 0;
    return run.frames ? stepping_run(call, &run) : STOP_DONE;
}

static stop_reason_t strike(call_t *call, keystroke_t stroke, bool more_to_run, bool *cut_short) {
    port_input_t before = call->machine->input[0], pressed = before;
    key_set_merge(&pressed.keys, &stroke.keys);
    slot_set_input(call->slot, 0, pressed, true);
    /* A key that goes down in the middle of a frame must not lose the rest of it. */
    run_t hold = {.frames = stroke.hold_frames + !call->slot->player.at_frame_start};
    stop_reason_t reason = run_frames(call, hold, more_to_run || stroke.rest_frames >= PICTURE_FRAMES);
    slot_set_input(call->slot, 0, before, false);
    *cut_short = reason != STOP_DONE;
    return *cut_short ? reason : run_frames(call, (run_t){.frames = stroke.rest_frames}, more_to_run);
}

stop_reason_t typist_head_for_prompt(call_t *call) {
    stop_reason_t reason = STOP_DONE;
    word_t word = {.text = call->machine->system->basic->keys_to_prompt(call->machine)};
    while (reason == STOP_DONE && text_next_word(&word)) {
        keystroke_t stroke = {.hold_frames = KEY_FRAMES, .rest_frames = 2 * KEY_FRAMES};
        keys_add(call, path_format("%.*s", (int)word.length, word.text).text, &stroke.keys);
        bool cut_short;
        reason = strike(call, stroke, true, &cut_short);
    }
    return reason;
}

static bool must_wait(const machine_t *machine, bool for_program) {
    keyboard_readiness_t readiness = machine->system->keyboard->readiness(machine);
    return readiness == KEYBOARD_BUSY || (readiness == KEYBOARD_PROGRAM && for_program);
}

static stop_reason_t check_readiness(void *for_program, slot_t *slot, bool frame_ended) {
    if (!frame_ended) return STOP_NONE;
    machine_catch_up(slot->machine);
    return must_wait(slot->machine, *(bool *)for_program) ? STOP_NONE : STOP_DONE;
}

static stop_reason_t await(call_t *call, bool for_program) {
    if (!must_wait(call->machine, for_program)) return STOP_DONE;
    return run_frames(call, (run_t){LONGEST_WAIT_FRAMES, .check = check_readiness, .context = &for_program}, true);
}

/* A start-up menu would ignore the text, and take its ENTER for a choice. */
static stop_reason_t leave_menu(call_t *call) {
    const basic_service_t *basic = call->machine->system->basic;
    stop_reason_t reason = STOP_DONE;
    for (int move = 0; basic && move < MOST_MENU_MOVES && reason == STOP_DONE; move++) {
        if (basic->status(call->machine) != BASIC_AT_MENU) break;
        reason = typist_head_for_prompt(call);
        if (reason == STOP_DONE) reason = await(call, true);
    }
    return reason;
}

stop_reason_t typist_type(typist_t *typist) {
    call_t *call = typist->call;
    const keyboard_service_t *keyboard = call->machine->system->keyboard;
    typing_t *typing = &typist->typing;
    stop_reason_t reason = STOP_DONE;
    /* Once the firmware has taken a key, the rest is meant for it too, however long a command takes. */
    bool firmware_listened = false;
    while (reason == STOP_DONE && typing->at < typing->length) {
        if (!typist->gave_up) reason = await(call, firmware_listened);
        if (reason == STOP_DONE && !typing->at && !typing->raw && typing->text[0] != '\n') reason = leave_menu(call);
        if (reason != STOP_DONE) break;
        typist->gave_up |= must_wait(call->machine, firmware_listened);
        firmware_listened |= keyboard->readiness(call->machine) == KEYBOARD_READY;
        keystroke_t strokes[KEYBOARD_MOST_STROKES];
        int count = keyboard->strokes(call->machine, typing, strokes);
        typist->gave_up |= !count;
        if (!count) break;
        for (int i = 0; i < count && reason == STOP_DONE; i++) {
            bool last = i + 1 == count;
            if (i && !typist->gave_up) reason = await(call, firmware_listened);
            if (reason != STOP_DONE) break;
            if (last) typist->typed = typing->at;
            bool cut_short;
            reason = strike(call, strokes[i], typist->more_to_run || !last || typing->at < typing->length, &cut_short);
            typist->cut_short = cut_short && last;
        }
    }
    return reason;
}
