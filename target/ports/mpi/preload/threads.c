#include "threads.h"

#include "../launch.h"
#include "../say.h"
#include "loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local __attribute__((tls_model("initial-exec"))) struct thread *own_thread;

static struct thread *self(void)
{
    return own_thread;
}

struct threads vpmt_mpi_threads = {.self = self};

static struct thread main_thread = {.owner = OWNER_PROGRAM};
static pthread_key_t ending; /* its destructor runs however a thread ends */
static bool has_key;

/* Asked for no version, an older C library gives the condition variables of 2002. But another
 * library that stands in for it, as a sanitizer does, must not be passed over. */
void *threads_find_next(const char *name)
{
    const int saved_errno = errno;
    void *found = loader_find_next(name);
    void *newer = strstr(name, "_cond_") ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : found;
    Dl_info one, other;
    if (!found) {
        say("the program called %s, which its libraries do not have", name);
        abort();
    }
    if (!newer)
        dlerror(); /* the program must not find ours */
    else if (newer != found && dladdr(found, &one) && dladdr(newer, &other) &&
             one.dli_fbase == other.dli_fbase)
        found = newer;
    errno = saved_errno;
    return found;
}

static void add_self(struct thread *thread)
{
    thread->handle = pthread_self();
    thread->id = (uint32_t)syscall(SYS_gettid);
    own_thread = thread;
    threads_lock(&vpmt_mpi_threads);
    thread->next = vpmt_mpi_threads.first;
    vpmt_mpi_threads.first = thread;
    threads_unlock(&vpmt_mpi_threads);
    pthread_setspecific(ending, thread);
}

static void end_thread(void *thread)
{
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->end(thread);
    own_thread = NULL;
    threads_lock(&vpmt_mpi_threads);
    struct thread **link = &vpmt_mpi_threads.first;
    while (*link != thread)
        link = &(*link)->next;
    *link = (*link)->next;
    threads_unlock(&vpmt_mpi_threads);
    if (thread != &main_thread)
        free(thread);
}

static void forget_others(void)
{
    vpmt_mpi_threads.hooks = NULL;
    vpmt_mpi_threads.are_several = vpmt_mpi_threads.is_locked = false;
    vpmt_mpi_threads.first = own_thread;
    if (own_thread) {
        own_thread->next = NULL;
        own_thread->id = (uint32_t)syscall(SYS_gettid);
    }
}

static void prepare(void)
{
    has_key = getenv(LAUNCH_FOLDER) && pthread_key_create(&ending, end_thread) == 0;
    if (!has_key)
        return;
    pthread_atfork(NULL, NULL, forget_others);
    add_self(&main_thread);
}

/* Another library's constructor may make threads before ours has run. */
__attribute__((constructor)) static void prepare_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
}

static void *run_thread(void *argument)
{
    struct thread *thread = argument;
    thread->is_waiting = true; /* until the recorder knows since when it runs */
    add_self(thread);
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->begin(thread);
    thread->is_waiting = false;
    return thread->start(thread->argument);
}

int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                   void *(*start)(void *), void *restrict argument)
{
    prepare_once();
    struct thread *thread = has_key ? malloc(sizeof *thread) : NULL;
    if (!thread)
        return NEXT(pthread_create)(handle, attributes, start, argument);
    const bool is_mpis =
        own_thread && (own_thread->starts_mpi || own_thread->owner == OWNER_SYSTEM);
    *thread = (struct thread){.start = start,
                              .argument = argument,
                              .creator = __builtin_return_address(0),
                              .owner = is_mpis ? OWNER_SYSTEM : OWNER_UNKNOWN};
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->create(thread);
    else if (!is_mpis)
        vpmt_mpi_threads.are_several = true;
    const int result = NEXT(pthread_create)(handle, attributes, run_thread, thread);
    if (result != 0)
        free(thread);
    return result;
}
