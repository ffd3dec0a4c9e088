/* exit() and its like end only the node, and a node cannot close the shared output. */
#include "sim/native/libc.h"
#include "sim/native/node.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* <err.h> would clash with our own warn(). */
void vwarn(const char *format, va_list arguments);
void vwarnx(const char *format, va_list arguments);

struct exit_function {
    void (*function)(void *argument);
    void *argument;
    struct exit_function *next;
};

void libc_run_exit_functions(void)
{
    struct node *node = node_running();
    while (node && node->exit_functions) {
        const struct exit_function *entry = node->exit_functions;
        node->exit_functions = entry->next;
        entry->function(entry->argument);
    }
}

static _Noreturn void stop(const char *reason, const void *caller)
{
    if (!node_running()) { /* in a destructor, or in a thread that the program started */
        fprintf(stderr, "a program ended outside its node: %s\n", reason ? reason : "exit(0)");
        fflush(NULL);
        _exit(EXIT_FAILURE);
    }
    struct vpmt_runtime *runtime = vpmt_port_runtime();
    vpmt_runtime_stop(runtime, reason, vpmt_port_address(runtime, caller));
    vpmt_port_stop(runtime);
}

static _Noreturn void stop_with(int status, const void *caller)
{
    libc_run_exit_functions();
    char reason[32];
    snprintf(reason, sizeof reason, "exit(%d)", status);
    stop(status ? reason : NULL, caller);
}

static void own_exit(int status)
{
    stop_with(status, NODE_CALLER);
}

static void own_quick_exit(int status)
{
    if (node_running())
        node_running()->exit_functions = NULL;
    stop_with(status, NODE_CALLER);
}

static void own_abort(void)
{
    stop("abort()", NODE_CALLER);
}

static void own_assert_fail(const char *condition)
{
    char reason[128];
    snprintf(reason, sizeof reason, "assertion failed: %s", condition);
    stop(reason, NODE_CALLER);
}

static void own_verr(int status, const char *format, va_list arguments)
{
    vwarn(format, arguments);
    stop_with(status, NODE_CALLER);
}

static void own_verrx(int status, const char *format, va_list arguments)
{
    vwarnx(format, arguments);
    stop_with(status, NODE_CALLER);
}

static void own_err(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarn(format, arguments);
    va_end(arguments);
    stop_with(status, NODE_CALLER);
}

static void own_errx(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    stop_with(status, NODE_CALLER);
}

static void own_error(int status, int cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int saved_errno = errno;
    errno = cause;
    (cause ? vwarn : vwarnx)(format, arguments);
    errno = saved_errno;
    va_end(arguments);
    if (status)
        stop_with(status, NODE_CALLER);
}

static int own_atexit(void (*function)(void *), void *argument)
{
    struct node *node = node_running();
    if (!node)
        return -1;
    struct exit_function *entry = node_take_memory(sizeof *entry, sizeof(void *));
    *entry = (struct exit_function){function, argument, node->exit_functions};
    node->exit_functions = entry;
    return 0;
}

/* Stands in for registering a function that would run after the simulation, on no node. */
static int refuse(void)
{
    return -1;
}

static bool is_console(const FILE *stream)
{
    return stream == stdout || stream == stderr;
}

static int own_fclose(FILE *stream)
{
    return is_console(stream) ? fflush(stream) : fclose(stream);
}

/* All nodes print through the same streams, which must not keep a buffer of one of them. */
static int own_setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    return is_console(stream) ? 0 : setvbuf(stream, buffer, mode, size);
}

static void own_setbuf(FILE *stream, char *buffer)
{
    own_setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

const struct replacement libc_exit[] = {
    REPLACE(exit, own_exit),
    REPLACE(_exit, own_quick_exit),
    REPLACE(_Exit, own_quick_exit),
    REPLACE(quick_exit, own_quick_exit),
    REPLACE(abort, own_abort),
    REPLACE(__assert_fail, own_assert_fail),
    REPLACE(err, own_err),
    REPLACE(errx, own_errx),
    REPLACE(verr, own_verr),
    REPLACE(verrx, own_verrx),
    REPLACE(error, own_error),
    REPLACE(fclose, own_fclose),
    REPLACE(setvbuf, own_setvbuf),
    REPLACE(setbuf, own_setbuf),
    {0},
};

const struct replacement libc_atexit[] = {
    REPLACE(__cxa_atexit, own_atexit),
    REPLACE(__cxa_at_quick_exit, refuse),
    REPLACE(on_exit, refuse),
    {0},
};
