#include "base/ending_signals.h"

#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int wake_pipe[2];

void ending_signals_wake(int signal_number) {
    int saved = errno;
    ssize_t written = write(wake_pipe[1], &(char){(char)signal_number}, 1);
    (void)written; /* a full pipe has woken the reader already */
    errno = saved;
}

int ending_signals_catch(bool respect_nohup) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    if (pipe(wake_pipe) != 0) abort();
    fcntl(wake_pipe[1], F_SETFL, O_NONBLOCK);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction old;
        sigaction(endings[i], NULL, &old);
        if (respect_nohup && endings[i] == SIGHUP && old.sa_handler == SIG_IGN) continue;
        sigaction(endings[i], &(struct sigaction){.sa_handler = ending_signals_wake, .sa_flags = SA_RESTART}, NULL);
    }
    return wake_pipe[0];
}
