/* What a case of `vblank test` may expect. Each check is true if it holds now, or was not asked for. */
#include "base/canvas.h"
#include "base/picture_comparison.h"
#include "base/text.h"
#include "cli/test_trial.h"
#include "tools/pictures.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    HIDDEN_ROWS = 8, /* a video chip may show a few rows fewer than the frame buffer that its author saved */
    FRAMES_BETWEEN_READINGS = 50,
    ALIVE_LOOKS = 20,
    FRAMES_BETWEEN_LOOKS = 17,
    SHOWN_TEXT = 120,
};

#define UNMET(...) FAIL(&trial->fault, "unmet", __VA_ARGS__)

static int item(const json_t *list, size_t index) { return (int)json_integer_value(json_array_get(list, index)); }

bool trial_picture(trial_t *trial, picture_t *picture) {
    const json_t *crop = json_object_get(trial->expect, "crop");
    pictures_screen(trial->slot, picture);
    if (!crop) return true;
    if (!item(crop, 2) || !item(crop, 3) || item(crop, 0) + item(crop, 2) > picture->width ||
        item(crop, 1) + item(crop, 3) > picture->height)
        return UNMET("`crop` does not lie inside the picture, which is %dx%d.", picture->width, picture->height);
    canvas_crop(picture, item(crop, 0), item(crop, 1), item(crop, 2), item(crop, 3));
    return true;
}

static json_t *screen_size(trial_t *trial) {
    picture_t screen = {0};
    pictures_screen(trial->slot, &screen);
    json_t *size = json_pack("[ii]", screen.width, screen.height);
    picture_free(&screen);
    return size;
}

static bool explain_shape(trial_t *trial, const shape_t *shape) {
    const char *first = json_string_value(json_array_get(json_object_get(trial->expect, "shapes"), 0));
    json_t *size = screen_size(trial), *wanted = json_object_get(trial->expect, "size");
    failure_t failure;
    if (!trial->expected.pixels)
        picture_read_png(test_case_shape_path(trial->test, first).text, &trial->expected, &failure);
    failure_set(&trial->fault, "unmet", "The picture's shape is %s, not %s.", shape->hex, first);
    if (wanted && !json_equal(size, wanted))
        failure_prefix(&trial->fault, "The screen is %dx%d, not %dx%d. ", item(size, 0), item(size, 1), item(wanted, 0),
                       item(wanted, 1));
    json_decref(size);
    return false;
}

static bool check_shape(trial_t *trial, const picture_t *picture, bool record) {
    const json_t *shapes = json_object_get(trial->expect, "shapes");
    if (!shapes) return true;
    shape_t shape = picture_shape(picture);
    bool known = false;
    for (size_t i = 0; i < json_array_size(shapes); i++)
        known |= !strcasecmp(json_string_value(json_array_get(shapes, i)), shape.hex);
    if (!known && !record) return explain_shape(trial, &shape);
    if (!known) {
        put_text(trial->test->new_values, "shape", shape.hex);
        put_json(trial->test->new_values, "size", screen_size(trial));
    }
    path_t kept = test_case_shape_path(trial->test, shape.hex);
    return !trial->updating || path_exists(kept.text) || picture_write_png(kept.text, picture, &trial->fault);
}

static bool matches_reference(trial_t *trial, const picture_t *picture, const char *path) {
    picture_t *reference = &trial->expected;
    if (!path_exists(path)) return UNMET("There is no picture %s. --update makes it.", path);
    if (!reference->pixels && !picture_read_png(path, reference, &trial->fault)) return false;
    if (picture->width != reference->width || abs(picture->height - reference->height) > HIDDEN_ROWS)
        return UNMET("The picture is %dx%d, not %dx%d.", picture->width, picture->height, reference->width,
                     reference->height);
    double match = picture_match(picture, reference), least = arg_number(trial->expect, "min_match", 1);
    return match >= least || UNMET("%.4f%% of the pixels match, and %g%% must.", match * 100, least * 100);
}

static bool check_reference(trial_t *trial, const picture_t *picture, bool record) {
    if (!arg_given(trial->expect, "picture")) return true;
    path_t path = test_case_path(trial->test, arg_text(trial->expect, "picture", ""));
    if (matches_reference(trial, picture, path.text)) return true;
    return record && !strcmp(trial->fault.code, "unmet") && picture_write_png(path.text, picture, &trial->fault);
}

static bool check_screen(trial_t *trial, bool record) {
    if (!arg_given(trial->expect, "shapes") && !arg_given(trial->expect, "picture")) return true;
    picture_t picture = {0};
    bool holds = trial_picture(trial, &picture) && check_reference(trial, &picture, record) &&
                 check_shape(trial, &picture, record);
    picture_free(&picture);
    return holds;
}

static bool check_bytes(trial_t *trial, const json_t *place, json_t *recorded) {
    buffer_t wanted = {0}, seen = {0};
    for (const char *digit = arg_text(place, "hex", ""); *digit; digit++)
        if (*digit != ' ') buffer_printf(&wanted, "%c", tolower((unsigned char)*digit));
    json_t *reply =
        trial_call(trial, "read_memory",
                   json_pack("{sO sO* sI ss}", "address", json_object_get(place, "address"), "type",
                             json_object_get(place, "type"), "length", (json_int_t)wanted.size / 2, "format", "bytes"));
    const json_t *bytes = json_object_get(reply, "bytes");
    for (size_t i = 0; i < json_array_size(bytes); i++) buffer_printf(&seen, "%02x", item(bytes, i));
    if (recorded) json_array_append_new(recorded, json_string(buffer_text(&seen)));
    bool holds = reply && (recorded || !strcmp(buffer_text(&seen), buffer_text(&wanted)) ||
                           UNMET("Memory at %s holds %.512s, not %.512s.", arg_text(place, "address", ""),
                                 buffer_text(&seen), buffer_text(&wanted)));
    json_decref(reply);
    buffer_free(&wanted);
    buffer_free(&seen);
    return holds;
}

static bool check_memory(trial_t *trial, bool record) {
    const json_t *places = json_object_get(trial->expect, "memory");
    json_t *recorded = record ? put_json(trial->test->new_values, "memory", json_array()) : NULL;
    for (size_t i = 0; i < json_array_size(places); i++)
        if (!check_bytes(trial, json_array_get(places, i), recorded)) return false;
    return true;
}

static bool check_expressions(trial_t *trial) {
    json_t *expressions = json_object_get(trial->expect, "expression");
    if (!expressions) return true;
    json_t *reply = trial_call(trial, "evaluate", json_pack("{sO}", "expressions", expressions));
    bool holds = reply;
    for (size_t i = 0; holds && i < json_array_size(expressions); i++) {
        const json_t *value = json_array_get(json_object_get(reply, "values"), i);
        holds = json_integer_value(value) || json_is_string(value) ||
                UNMET("The expression %.300s is false.", json_string_value(json_array_get(expressions, i)));
    }
    json_decref(reply);
    return holds;
}

/* A text is tried as an expression first, and then as a chunk. */
static json_t *lua_arguments(const trial_t *trial, const char *lua) {
    if (text_ends_with(lua, ".lua") && !strchr(lua, '('))
        return json_pack("{so si}", "path", json_string_nocheck(test_case_path(trial->test, lua).text), "frames", 0);
    buffer_t code = {0};
    buffer_add_text(&code, "local text = '");
    for (; *lua; lua++) buffer_printf(&code, "\\x%02X", (unsigned char)*lua);
    buffer_add_text(&code, "' return (load('return ' .. text, '=lua') or assert(load(text, '=lua')))()");
    json_t *arguments = json_pack("{ss si}", "code", buffer_text(&code), "frames", 0);
    buffer_free(&code);
    return arguments;
}

static bool check_lua(trial_t *trial) {
    if (!arg_given(trial->expect, "lua")) return true;
    json_t *reply = trial_call(trial, "run_script", lua_arguments(trial, arg_text(trial->expect, "lua", "")));
    /* A failed `assert` is an expectation that does not hold. */
    if (!reply && !strcmp(trial->fault.code, "script_error")) trial->fault.code = "unmet";
    if (!reply) return false;
    const json_t *result = json_object_get(reply, "result");
    const char *error = arg_text(reply, "scriptError", NULL);
    bool holds = !error && result && !json_is_false(result) && !json_is_null(result);
    if (error)
        failure_set(&trial->fault, "unmet", "%s", error);
    else if (!holds)
        failure_set(&trial->fault, "unmet", "The Lua returned %s.", json_is_false(result) ? "false" : "nothing");
    json_decref(reply);
    return holds;
}

static bool check_log(trial_t *trial) {
    const char *wanted = arg_text(trial->expect, "log", NULL), *last = "";
    const text_log_t *log = &trial->slot->debugger.log;
    for (uint64_t number = text_log_first(log); wanted && number <= log->last; number++)
        if (strstr(last = text_log_line(log, number)->text, wanted)) return true;
    return !wanted || UNMET("The log lacks \"%.200s\". It ends \"%.200s\".", wanted, last);
}

static bool explain_text(trial_t *trial, const char *wanted, const char *screen) {
    buffer_t words = {0};
    for (; *screen; screen++)
        if (!isspace((unsigned char)*screen))
            buffer_printf(&words, "%c%s", *screen, isspace((unsigned char)screen[1]) ? " " : "");
    const char *end = buffer_text(&words) + words.size - MIN(words.size, SHOWN_TEXT);
    while ((*end & 0xC0) == 0x80) end++;
    failure_set(&trial->fault, "unmet", "The screen lacks \"%.200s\". It ends \"%s\".", wanted, end);
    buffer_free(&words);
    return false;
}

static bool check_text(trial_t *trial) {
    const char *wanted = arg_text(trial->expect, "text", NULL), *key = arg_text(trial->expect, "key", NULL);
    if (!wanted) return true;
    json_t *reply = trial_call(trial, "read_screen_text", json_object());
    if (!reply) return false;
    const char *screen = arg_text(reply, "text", "");
    bool holds = strstr(screen, wanted);
    if (!holds && (!key || !strstr(screen, "scroll?") || trial_type(trial, key))) explain_text(trial, wanted, screen);
    json_decref(reply);
    return holds;
}

static bool check_alive(trial_t *trial) {
    if (!arg_given(trial->expect, "alive")) return true;
    shape_t first = {0};
    for (int look = 0; look < ALIVE_LOOKS; look++) {
        picture_t picture = {0};
        pictures_screen(trial->slot, &picture);
        size_t size = sizeof *picture.pixels * (picture.width * picture.height - 1);
        bool blank = !memcmp(picture.pixels, picture.pixels + 1, size);
        shape_t shape = picture_shape(&picture);
        picture_free(&picture);
        if (!blank && !*first.hex) first = shape;
        if (!blank && strcmp(first.hex, shape.hex) != 0) return true;
        if (!trial_advance(trial, FRAMES_BETWEEN_LOOKS)) return false;
    }
    return FAIL(&trial->fault, "failed", "The picture is %s.", *first.hex ? "frozen" : "blank");
}

static bool all_hold(trial_t *trial, bool record) {
    return check_log(trial) && check_text(trial) && check_expressions(trial) && check_lua(trial) &&
           check_memory(trial, record) && check_screen(trial, record);
}

/* Text stays for a while and is slow to read; anything else may hold for one frame only. */
static int64_t frames_between_checks(const json_t *expect) {
    static const char *const fleeting[] = {"shapes", "picture", "memory", "expression", "lua"};
    for (size_t i = 0; i < COUNT_OF(fleeting); i++)
        if (arg_given(expect, fleeting[i])) return 1;
    return arg_given(expect, "text") ? FRAMES_BETWEEN_READINGS : 1;
}

bool trial_check(trial_t *trial, bool record) {
    int64_t left = arg_int(trial->expect, "within", 0), stride = frames_between_checks(trial->expect);
    for (; !all_hold(trial, record); left -= stride)
        if (left <= 0 || strcmp(trial->fault.code, "unmet") != 0 || !trial_advance(trial, MIN(stride, left)))
            return false;
    return check_alive(trial);
}
