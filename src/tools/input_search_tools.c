/* Finding the input that leads somewhere. */
#include "analysis/input_search.h"
#include "base/text.h"
#include "tools/buttons.h"

#include <inttypes.h>
#include <string.h>

enum {
    USUAL_HOLD_FRAMES = 8,
    USUAL_FRAMES = 240,
    MOST_FRAMES = 36000,
    MOST_WIDTH = 4096,
    DIRECTIONS = BUTTON_UP | BUTTON_DOWN | BUTTON_LEFT | BUTTON_RIGHT,
};

static void add_choice(input_search_t *search, port_input_t choice) {
    for (size_t i = 0; i < search->choice_count; i++)
        if (!memcmp(&search->choices[i], &choice, sizeof choice)) return;
    if (search->choice_count < SEARCH_MOST_CHOICES) search->choices[search->choice_count++] = choice;
}

/* A thumb holds a direction together with a button, or with the direction next to it. */
static void add_pairs(input_search_t *search) {
    for (size_t i = 1, singles = search->choice_count; i < singles; i++) {
        for (size_t j = 1; j < singles && (search->choices[i].buttons & DIRECTIONS); j++) {
            port_input_t pair = search->choices[j];
            pair.buttons |= search->choices[i].buttons;
            bool opposite = pair.buttons == (BUTTON_UP | BUTTON_DOWN) || pair.buttons == (BUTTON_LEFT | BUTTON_RIGHT);
            if (!opposite && !(pair.buttons & (BUTTON_START | BUTTON_SELECT))) add_choice(search, pair);
        }
    }
}

static bool parse_choice(call_t *call, const char *text, int port, port_input_t *choice) {
    json_t *names = json_array();
    do {
        size_t length = *text ? 1 + strcspn(text + 1, "+") : 0;
        json_array_append_new(names, reply_string(path_format("%.*s", (int)length, text).text));
        text += length;
    } while (*text++);
    bool known = input_parse_held(call, names, port, choice);
    json_decref(names);
    return known;
}

static bool read_choices(call_t *call, input_search_t *search) {
    const json_t *names = json_object_get(call->args, "buttons");
    bool combined = false;
    add_choice(search, (port_input_t){0});
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *text = json_string_value(json_array_get(names, i));
        port_input_t choice = {0};
        if (!parse_choice(call, text, search->port, &choice)) return false;
        add_choice(search, choice);
        combined |= *text && strchr(text + 1, '+');
    }
    for (const button_t *button = call->machine->system->buttons; !json_array_size(names) && button->name; button++)
        if (button->mask & (DIRECTIONS | BUTTON_A | BUTTON_B | BUTTON_START))
            add_choice(search, (port_input_t){.buttons = button->mask});
    if (!combined && json_array_size(names)) add_pairs(search);
    return true;
}

static json_t *describe_segment(const system_t *system, const input_search_t *search, size_t choice, uint32_t frames) {
    json_t *segment = json_pack("{si}", "frames", (int)frames), *extras = json_object();
    json_t *names = put_json(segment, "buttons", buttons_names(system, search->choices[choice].buttons));
    input_describe_extras(extras, system, &search->choices[choice]);
    json_array_extend(names, json_object_get(extras, "keys"));
    json_decref(extras);
    if (search->port) put_int(segment, "port", search->port);
    return segment;
}

static json_t *describe_sequence(const system_t *system, const input_search_t *search) {
    json_t *sequence = json_array();
    const uint8_t *choices = search->sequence.items;
    for (size_t first = 0, end = 0; first < search->sequence.count; first = end) {
        while (end < search->sequence.count && choices[end] == choices[first]) end++;
        uint32_t frames = MIN(end * search->hold_frames, search->frames) - first * search->hold_frames;
        json_array_append_new(sequence, describe_segment(system, search, choices[first], frames));
    }
    return sequence;
}

static json_t *describe(call_t *call, const input_search_t *search, stop_reason_t reason) {
    json_t *reply = json_pack("{ss sb}", "stopReason", stop_reason_name(reason), "found", search->found);
    put_json(reply, "sequence", describe_sequence(call->machine->system, search));
    put_int(reply, "frames", search->frames);
    if (search->maximize && search->frames) put_int(reply, "value", search->best_value);
    if (search->frames) put_format(reply, "stateHash", "%016" PRIx64, search->end_hash);
    put_int(reply, "framesTried", (int64_t)search->frames_tried);
    put_int(reply, "duplicatesDropped", (int64_t)search->duplicates);
    put_int(reply, "width", (int64_t)search->widest);
    put_int(reply, "threads", (int64_t)search->threads);
    put_real(reply, "elapsedMs", clock_ms_since(call->started_ns));
    if (!search->found)
        put_format(reply, "message", "%s `sequence` is the one that came nearest.",
                   search->exhausted ? "No sequence of these buttons and this length meets the goal."
                                     : "The goal was not met. Name fewer buttons, a nearer goal or something to "
                                       "maximize, or raise maxFrames or timeoutMs.");
    return reply;
}

static bool read_expression(call_t *call, const char *name, expression_t **expression) {
    if (!arg_given(call->args, name)) return true;
    *expression = call_expression(call, arg_text(call->args, name, ""), call->machine->processors);
    return *expression;
}

static json_t *search_inputs(call_t *call) {
    input_search_t search = {.port = (int)arg_int(call->args, "port", 0),
                             .hold_frames = arg_int(call->args, "holdFrames", USUAL_HOLD_FRAMES),
                             .most_frames = arg_int(call->args, "maxFrames", USUAL_FRAMES),
                             .seed = arg_int(call->args, "seed", 0),
                             .width = arg_int(call->args, "width", 0)};
    if (!arg_given(call->args, "goal") && !arg_given(call->args, "maximize"))
        return REFUSE(call, "missing_argument", "Give a `goal`, such as [level] == 2, or something to `maximize`.");
    if (call->slot->partner)
        return REFUSE(call, "linked", "Copies of this machine would lack its cable. Unplug it with link_slots first.");
    expression_t *goal = NULL, *maximize = NULL;
    json_t *reply = NULL;
    if (buttons_check_port(call, search.port) && read_choices(call, &search) && read_expression(call, "goal", &goal) &&
        read_expression(call, "maximize", &maximize)) {
        search.goal = goal;
        search.maximize = maximize;
        expression_context_t now = hit_context_at_rest(call->machine->processors);
        search.found = goal && expression_evaluate(goal, &now);
        reply =
            describe(call, &search, search.found ? STOP_DONE : input_search_run(call->slot, &search, &call->control));
    }
    if (goal) expression_free(goal);
    if (maximize) expression_free(maximize);
    free(search.sequence.items);
    return reply;
}

static const tool_t tools[] = {
    {"search_inputs", TOOL_READ_ONLY | TOOL_SLOW, search_inputs,
     "Find the button presses that lead from here to a goal, by trying them on copies of the machine. The `sequence` "
     "is for play_input, and replays exactly. Time does not move.",
     PARAMS(
         {"goal", ARG_TEXT, .description = "An expression, asked after each frame: [player_x] > 200 && [lives] == 3"},
         {"maximize", ARG_TEXT, .description = "An expression that guides the search; alone, it is what is sought"},
         {"buttons", ARG_LIST,
          "What may be pressed; directions are also paired with the rest, unless you list pairs such as right+a. "
          "Default: each of the directions, a, b and start",
          .most = SEARCH_MOST_CHOICES - 1, .item = ITEM(ARG_TEXT)},
         {"holdFrames", ARG_INT, "How long each choice is held (default 8)", .least = 1, .most = MOST_FRAMES},
         {"maxFrames", ARG_INT, "The longest sequence (default 240)", .least = 1, .most = MOST_FRAMES},
         {"seed", ARG_INT, "The same seed gives the same answer", .most = INT64_MAX},
         {"width", ARG_INT, "States kept at each step (default: 4, then more until the goal is met)", .least = 1,
          .most = MOST_WIDTH},
         {"port", ARG_INT, .description = "Default 0"})},
    {0},
};

const tool_family_t input_search_tools = {"input", tools};
