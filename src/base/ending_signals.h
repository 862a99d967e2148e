/* SIGINT, SIGTERM and SIGHUP as a descriptor to poll. For one caller in the process. */
#pragma once

#include <stdbool.h>

/* Returns the descriptor, which is readable once one has come. `respect_nohup` leaves an ignored SIGHUP ignored. */
int ending_signals_catch(bool respect_nohup);
/* Makes it readable as a signal would. */
void ending_signals_wake(int signal_number);
