#include "host/cmd/sim/interrupt.h"

#include "base/array.h"

static volatile sig_atomic_t is_interrupted;

const volatile sig_atomic_t *interrupt_flag(void)
{
    return &is_interrupted;
}

static void note(int signal)
{
    is_interrupted = signal;
}

void interrupt_forget_ctrl_c(void)
{
    if (is_interrupted == SIGINT)
        is_interrupted = 0;
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        sigaction(signals[i], &action, &old);
        if (signals[i] == SIGHUP && old.sa_handler == SIG_IGN) /* under nohup */
            sigaction(SIGHUP, &old, NULL);
    }
}
