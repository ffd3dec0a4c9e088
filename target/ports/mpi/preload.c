/* Tells the user when the library was loaded into a program that it cannot record. */
#include "launch.h"
#include "log.h"
#include "say.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <vpmt/memory.h>

static bool has_spoken;
static struct timespec started; /* by the clock that dates files */

/* Only the first rank prints messages. Where the launcher gives no rank, every process does. */
static bool is_first_rank(void)
{
    const char *rank = getenv("PMIX_RANK") ? getenv("PMIX_RANK") : getenv("PMI_RANK");
    return !rank || strcmp(rank, "0") == 0;
}

static const char *file_of(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : "";
}

/* Two MPIs differ even in the size of a handle, so the program starts again without us. */
static void leave_other_mpi(char **argv)
{
    void *self = dlopen(file_of(&has_spoken), RTLD_LAZY | RTLD_NOLOAD);
    const void *ours = self ? dlsym(self, "PMPI_Init") : NULL;
    const void *theirs = dlsym(RTLD_DEFAULT, "PMPI_Init");
    if (!ours || ours == theirs)
        return;
    if (is_first_rank())
        say("nothing is recorded, because the program uses %s and VPMT was built for %s; build "
            "VPMT again with 'make MPICC=' and the path of the program's mpicc",
            file_of(theirs), file_of(ours));
    const char *before = getenv(LAUNCH_PRELOAD);
    setenv("LD_PRELOAD", before ? before : "", true);
    unsetenv(LAUNCH_FOLDER);
    execv("/proc/self/exe", argv);
}

__attribute__((constructor)) static void check_program(int argc, char **argv)
{
    (void)argc;
    if (!getenv(LAUNCH_FOLDER))
        return;
    clock_gettime(CLOCK_REALTIME_COARSE, &started);
    leave_other_mpi(argv);
#ifdef OPEN_MPI
    has_spoken = dlsym(RTLD_DEFAULT, "pmpi_init_") || dlsym(RTLD_DEFAULT, "pmpi_init_f08_");
    if (has_spoken && is_first_rank())
        say("the program has Open MPI's Fortran bindings, which go round VPMT: calls from Fortran "
            "are not recorded, and nothing is unless MPI_Init is called from C");
#endif
    dlerror(); /* the program must not find ours */
}

static bool is_new_log(DIR *folder, const char *name)
{
    struct stat status;
    return fnmatch(VPMT_FOLDER_RANKS, name, 0) == 0 &&
           fstatat(dirfd(folder), name, &status, 0) == 0 &&
           (status.st_ctim.tv_sec != started.tv_sec ? status.st_ctim.tv_sec > started.tv_sec
                                                    : status.st_ctim.tv_nsec > started.tv_nsec);
}

static bool has_a_new_log(const char *path)
{
    DIR *folder = opendir(path);
    bool found = false;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = is_new_log(folder, entry->d_name);
    if (folder)
        closedir(folder);
    return found;
}

/* The process may have been a script, and left MPI to a child. */
__attribute__((destructor)) static void check_for_log(void)
{
    const char *process = getenv(LAUNCH_PROCESS), *folder = getenv(LAUNCH_FOLDER);
    if (!own_log.monitor && !has_spoken && process && folder &&
        strtol(process, NULL, 10) == getpid() && is_first_rank() && !has_a_new_log(folder))
        say("nothing was recorded, because the program made no MPI call that VPMT could see; it "
            "must call MPI_Init, and link MPI as a shared library");
}
