#define M6502_IS_CMOS true
#include "systems/bbc/run.h"

void bbc_run_65c12(machine_t *machine) { run(bbc_of(machine)); }
