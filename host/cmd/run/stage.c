#include "host/cmd/run/stage.h"

#include "base/file.h"
#include "base/process.h"

#include <signal.h>
#include <stdlib.h>

static volatile sig_atomic_t stage, last_signal, fatal_signal;

/* A signal to our whole process group reaches the stage twice, which does no harm. */
static void pass_on(int signal_number)
{
    last_signal = signal_number;
    if (signal_number != SIGINT)
        fatal_signal = signal_number;
    if (stage)
        kill(stage, signal_number);
}

void stage_catch_signals(void)
{
    process_catch_stop_signals(pass_on);
}

int stage_fatal_signal(void)
{
    return fatal_signal;
}

static bool start_independent(const char *const *arguments, pid_t *process, struct error *error)
{
    return process_start(arguments, (int[]){-1, -1, -1}, process, error);
}

static int run(const struct command *command, const char **arguments,
               bool (*start)(const char *const *arguments, pid_t *process, struct error *error))
{
    struct error error;
    int exit_code = EXIT_FAILURE;
    char *program = path_in_prefix(arguments[0]);
    arguments[0] = program;
    pid_t process;
    if (program ? start(arguments, &process, &error) : fail_memory(&error)) {
        stage = process;
        if (last_signal)
            kill(process, last_signal);
        exit_code = process_wait(process);
        stage = 0;
    } else {
        command_failed(command, &error);
    }
    free(program);
    return exit_code <= EXIT_PARTIAL ? exit_code : EXIT_FAILURE;
}

int stage_run(const struct command *command, const char **arguments)
{
    return run(command, arguments, process_start_dependent);
}

/* The program inherits the blocked signals. Those that came meanwhile are not for the next one. */
int stage_run_to_end(const struct command *command, const char **arguments)
{
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGHUP);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    const int exit_code = run(command, arguments, start_independent);
    sigprocmask(SIG_SETMASK, &before, NULL);
    last_signal = 0;
    return exit_code;
}
