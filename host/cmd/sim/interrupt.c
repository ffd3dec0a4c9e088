#include "host/cmd/sim/interrupt.h"

#include "base/process.h"

static volatile sig_atomic_t is_interrupted;

const volatile sig_atomic_t *interrupt_flag(void)
{
    return &is_interrupted;
}

static void note(int signal_number)
{
    is_interrupted = signal_number;
}

void interrupt_forget_ctrl_c(void)
{
    if (is_interrupted == SIGINT)
        is_interrupted = 0;
}

void interrupt_catch(void)
{
    process_catch_stop_signals(note);
    signal(SIGPIPE, note);
}
