/* Sinclair's and Amstrad's ZX Spectrums. */
#pragma once

#include "machine/system.h"

extern const system_t spectrum_48k_system, spectrum_16k_system, spectrum_128k_system, spectrum_plus2_system,
    spectrum_plus2a_system, spectrum_plus3_system;
