/* Finds a system's buttons by what users and movie files call them, and combines keys. */
#pragma once

#include "base/text.h"
#include "machine/system.h"

#include <strings.h>

/* By name or alias, without regard to case; NULL if the system has no such button. */
static inline const button_t *buttons_find(const system_t *system, const char *name) {
    for (const button_t *button = system->buttons; button->name; button++)
        if (!strcasecmp(button->name, name) || text_has_word(button->aliases, name)) return button;
    return NULL;
}

static inline void key_set_merge(key_set_t *keys, const key_set_t *more) {
    for (size_t i = 0; i < sizeof keys->bits; i++) keys->bits[i] |= more->bits[i];
}

static inline void key_set_remove(key_set_t *keys, const key_set_t *others) {
    for (size_t i = 0; i < sizeof keys->bits; i++) keys->bits[i] &= ~others->bits[i];
}
