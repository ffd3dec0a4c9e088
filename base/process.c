#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_start(const char *const *arguments, const int streams[3], pid_t *process,
                   struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        if (streams[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    fflush(stdout);
    const int cause =
        posix_spawnp(process, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == ENOENT)
        return fail(error, "cannot find the program %s; install it, or add it to PATH",
                    arguments[0]);
    errno = cause;
    return cause == 0 || fail_errno(error, "cannot run %s", arguments[0]);
}

static void exec_dependent(const char *const *arguments, pid_t parent, int failure)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execvp(arguments[0], (char *const *)arguments);
    const int cause = errno;
    _exit(write(failure, &cause, sizeof cause) < 0 ? 126 : 127);
}

/* posix_spawn() cannot ask for a signal at the parent's death. */
bool process_start_dependent(const char *const *arguments, pid_t *process, struct error *error)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot run %s", arguments[0]);
    const pid_t parent = getpid();
    fflush(stdout);
    *process = fork();
    if (*process == 0)
        exec_dependent(arguments, parent, failure[1]);
    int cause = *process < 0 ? errno : 0;
    close(failure[1]);
    if (TEMP_FAILURE_RETRY(read(failure[0], &cause, sizeof cause)) > 0)
        process_wait(*process);
    close(failure[0]);
    errno = cause;
    return cause == 0 || fail_errno(error, "cannot run %s", arguments[0]);
}

int process_wait(pid_t process)
{
    int status = 0;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return 127;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void drain(int file, struct buffer *output)
{
    char piece[4096];
    ssize_t size;
    while ((size = read(file, piece, sizeof piece)) > 0 || (size < 0 && errno == EINTR))
        buffer_add(output, piece, size > 0 ? (size_t)size : 0);
}

bool process_run(const char *const *arguments, struct buffer *output, int *exit_code,
                 struct error *error)
{
    int ends[2] = {-1, -1};
    if (output && pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot run %s", arguments[0]);
    pid_t process;
    const bool started = process_start(arguments, (int[]){-1, ends[1], ends[1]}, &process, error);
    if (output) {
        close(ends[1]);
        drain(ends[0], output);
        close(ends[0]);
    }
    if (started)
        *exit_code = process_wait(process);
    return started;
}

void process_catch_stop_signals(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
    if (signal(SIGHUP, handler) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
}
