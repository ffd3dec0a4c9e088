/* _exit() runs no destructor, and a launcher may kill the other ranks too soon after it for their
 * heartbeats to tell who went first. */
#include "loader.h"
#include "threads.h"

#include <stdlib.h>
#include <unistd.h>

typedef void exit_function(int code);

static exit_function *find_exit(void)
{
    return NEXT(_exit);
}

/* A signal handler could not look it up. */
__attribute__((constructor)) static void prepare_exit(void)
{
    find_exit();
}

static __attribute__((noreturn)) void leave(int code, const void *return_address)
{
    if (recorder)
        recorder->note_exit(return_address);
    find_exit()(code);
    __builtin_unreachable();
}

void _exit(int code)
{
    leave(code, __builtin_return_address(0));
}

void _Exit(int code)
{
    leave(code, __builtin_return_address(0));
}
