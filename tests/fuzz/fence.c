/* The linker puts these in place of the real functions, so that no input reaches a file outside the
 * scratch folder, a socket or another program, and that no time goes on waiting. */
#include "tests/fuzz/fuzz.h"

#include "tests/fuzz/peer.h"

#include <time.h>

char *__real_any_case_path(const char *path);

/* Every path that an input names is looked up here. */
char *__wrap_any_case_path(const char *path)
{
    return *path == '/' || *path == '\\' || strstr(path, "..") ? NULL : __real_any_case_path(path);
}

/* The monitors' sources, which instrumenting copies. */
char *__wrap_path_in_prefix(const char *relative)
{
    return strdup(source_path(relative + strlen("share/vpmt/")));
}

struct byte_line *__wrap_line_open_tcp(const char *name, const char *address, int64_t timeout,
                                       struct error *error)
{
    (void)name, (void)address, (void)timeout, (void)error;
    return peer_line();
}

void __wrap_parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    for (size_t i = 0; i < count; i++)
        work(context, i);
}

int __wrap_fsync(int file)
{
    (void)file;
    return 0;
}

int __wrap_nanosleep(const struct timespec *time, struct timespec *left)
{
    (void)time, (void)left;
    return 0;
}
