#define M6502_IS_CMOS false
#include "systems/bbc/run.h"

void bbc_run_6502(machine_t *machine) { run(bbc_of(machine)); }
