/* Becomes the tool of an OpenMP runtime that has OMPT. The recorder asks for its callbacks as soon
 * as both have started. */
#include "threads.h"

#include "../launch.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The specification's ompt_start_tool_result_t. */
struct tool {
    int (*initialize)(ompt_lookup *lookup, int device, void *data);
    void (*finalize)(void *data);
    uint64_t data;
};

struct tool *ompt_start_tool(unsigned version, const char *runtime);

static int initialize(ompt_lookup *lookup, int device, void *data)
{
    (void)device, (void)data;
    vpmt_mpi_threads.openmp = lookup;
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->start_openmp(lookup);
    return true;
}

static void finalize(void *data)
{
    (void)data;
    vpmt_mpi_threads.openmp = NULL;
}

/* A runtime has one tool, and the user's goes first. Under ThreadSanitizer, LLVM's loads its own.
 */
struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool own = {initialize, finalize, 0};
    __typeof__(ompt_start_tool) *next = (__typeof__(next))dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tool *other = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    const bool gives_way = other || (libraries && *libraries) || !getenv(LAUNCH_FOLDER) ||
                           dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror(); /* the program must not find ours */
    return gives_way ? other : &own;
}
