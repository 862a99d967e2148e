#include "cli/run_options.h"

#include "base/text.h"
#include "tools/arguments.h"

#include <string.h>

/* ares-mcp's flags. On a system without the option they have no effect. */
static const struct {
    const char *flag, *option;
} switches[] = {{"expansion", "expansionPak"}, {"homebrew", "homebrew"}, {"interpreter", "interpreter"}};

bool run_options_check(const flags_t *flags) {
    const json_t *pairs = json_object_get(flags->given, "option");
    for (size_t i = 0; i < json_array_size(pairs); i++)
        if (!strchr(json_string_value(json_array_get(pairs, i)), '='))
            return flags_wrong_usage("--option takes NAME=CHOICE. `vblank call list_systems` names them.");
    return true;
}

/* The choice that switches an option on; NULL if the system has no such option. */
static const char *choice_for_on(const system_t *system, const char *name) {
    for (const system_option_t *option = system->options; option->name; option++)
        for (const char *const *choice = option->choices; *choice && !strcmp(option->name, name); choice++)
            if (text_has_word("on true yes", *choice)) return *choice;
    return NULL;
}

/* NULL if the game cannot be read, which load_rom will then explain. */
static const system_t *system_of(const settings_t *settings, const json_t *arguments) {
    game_request_t request = {.path = arg_text(arguments, "path", NULL),
                              .patch = arg_text(arguments, "patch", NULL),
                              .system = arg_text(arguments, "system", NULL)};
    failure_t failure;
    game_t *game = game_load(settings, &request, &failure);
    const system_t *system = game ? game->system : NULL;
    game_release(game);
    return system;
}

json_t *run_options(const flags_t *flags, const settings_t *settings, const json_t *arguments) {
    json_t *options = json_pack("{sO*}", "region", json_object_get(flags->given, "region"));
    const system_t *system = NULL;
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (!arg_given(flags->given, switches[i].flag)) continue;
        if (!system) system = system_of(settings, arguments);
        const char *choice = system ? choice_for_on(system, switches[i].option) : NULL;
        if (choice) json_object_set_new(options, switches[i].option, json_string(choice));
    }
    const json_t *pairs = json_object_get(flags->given, "option");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const char *pair = json_string_value(json_array_get(pairs, i));
        int length = (int)strcspn(pair, "=");
        json_object_set_new_nocheck(options, path_format("%.*s", length, pair).text,
                                    json_string_nocheck(pair + length + 1));
    }
    return options;
}
