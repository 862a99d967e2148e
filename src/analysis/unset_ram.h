/* Follows which bytes of work RAM have been written since power-on, and who reads the others. */
#pragma once

#include "analysis/evidence.h"

typedef struct {
    const memory_t *ram; /* NULL while nothing is followed */
    uint8_t *at_power_on;
    const machine_config_t *config;
    access_sites_t *reads;
} unset_ram_t;

/* On a machine that has yet to run. Running into unset bytes is flagged, for a passive hook to hear of. */
void unset_ram_follow(unset_ram_t *unset, hooks_t *hooks, const machine_config_t *config, access_sites_t *reads);
bool unset_ram_holds(const unset_ram_t *unset, place_t place, uint32_t length);
void unset_ram_free(unset_ram_t *unset);
