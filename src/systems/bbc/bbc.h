/* Acorn's BBC Micro model B, Master 128 and Master Compact. */
#pragma once

#include "machine/system.h"

extern const system_t bbc_b_system, bbc_master_system, bbc_mos35_system, bbc_compact_system;
