#pragma once

#include "chips/rdp/rdp.h"

/* Load Tile, Load Block or Load TLUT. Returns the cycles taken. */
uint32_t rdp_load(rdp_t *rdp, uint64_t command);
