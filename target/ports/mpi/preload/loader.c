#include "loader.h"

#include "../checks.h"
#include "../launch.h"
#include "../say.h"
#include "silence.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct checks vpmt_mpi_checks;
const struct recorder *recorder;
static const void *mpi_base;

static Dl_info module_of(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? info : (Dl_info){.dli_fname = ""};
}

/* Python, for one, keeps MPI in a private scope. */
void *loader_find_next(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    for (const struct link_map *each = _r_debug.r_map; each && !found; each = each->l_next) {
        void *module = *each->l_name ? dlopen(each->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!module)
            continue;
        found = dlsym(module, name);
        if (module_of(found).dli_fbase == module_of(&mpi_base).dli_fbase)
            found = NULL;
        dlclose(module);
    }
    return found;
}

/* The MPIs of one family agree in their handles and constants, and all have a certain symbol. */
static const char *family_of(void *mpi)
{
    return dlsym(mpi, "ompi_mpi_comm_world") ? "openmpi"
           : dlsym(mpi, "MPIR_Dup_fn")       ? "mpich"
                                             : "other";
}

/* The recorder links to no MPI, so it takes the symbols of the one that is made global here. */
static void load_recorder(void)
{
    const Dl_info library = module_of(loader_find_next("PMPI_Init"));
    void *mpi = library.dli_fbase && getenv(LAUNCH_FOLDER)
                    ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL)
                    : NULL;
    if (!mpi)
        return;
    const char *own = module_of(&mpi_base).dli_fname;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s-%s.so", (int)(strlen(own) - strlen(".so")), own,
             family_of(mpi));
    void *loaded = dlopen(path, RTLD_LAZY);
    const struct recorder *found = loaded ? dlsym(loaded, RECORDER_SYMBOL) : NULL;
    if (!found) {
        silence_explain(library.dli_fname, access(path, F_OK) == 0 ? dlerror() : NULL);
        return;
    }
    found->attach(mpi);
    mpi_base = library.dli_fbase;
    recorder = found;
}

/* Another tool's MPI_ function goes first, and reaches the recorder through PMPI_. */
void *loader_find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int saved_errno = errno;
    pthread_once(&once, load_recorder);
    void *next = loader_find_next(name);
    if (!next) {
        say("the program called %s, which its MPI does not have", name);
        abort();
    }
    void *wrapper = recorder && module_of(next).dli_fbase == mpi_base
                        ? recorder->find_wrapper(name + (*name == 'P'))
                        : NULL;
    dlerror(); /* the program must not find ours */
    errno = saved_errno;
    return wrapper ? wrapper : next;
}

static void note(enum vpmt_event_kind kind, const char *name, const char *file, unsigned line,
                 long value)
{
    if (recorder)
        recorder->note(kind, name, file, line, value);
}

note_function *vpmt_mpi_notes(void)
{
    return note;
}

__attribute__((destructor)) static void check_for_log(void)
{
    if (!recorder || !recorder->has_log())
        silence_check();
}
