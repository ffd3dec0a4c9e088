#include "silence.h"

#include "../launch.h"
#include "../say.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdbool.h>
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

__attribute__((constructor)) static void note_start(void)
{
    clock_gettime(CLOCK_REALTIME_COARSE, &started);
}

void silence_explain(const char *mpi, const char *failure)
{
    has_spoken = true;
    if (is_first_rank() && failure)
        say("nothing is recorded, because the recorder for %s cannot be loaded: %s", mpi, failure);
    else if (is_first_rank())
        say("nothing is recorded, because the program uses %s and VPMT was not built for that MPI; "
            "build VPMT again with 'make MPICC=' and the path of the program's mpicc",
            mpi);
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
void silence_check(void)
{
    const char *process = getenv(LAUNCH_PROCESS), *folder = getenv(LAUNCH_FOLDER);
    if (!has_spoken && process && folder && strtol(process, NULL, 10) == getpid() &&
        is_first_rank() && !has_a_new_log(folder))
        say("nothing was recorded, because the program made no MPI call that VPMT could see; it "
            "must call MPI_Init, and link MPI as a shared library");
}
