#include "untimely.h"

#include "../log/calls.h"
#include "../log/endings.h"
#include "../log/folder.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool is_allowed;

void untimely_allow(void)
{
    is_allowed = true;
}

static uint32_t from_launcher(const char *variable, const char *other, uint32_t fallback)
{
    const char *text = getenv(variable) ? getenv(variable) : getenv(other);
    return text ? (uint32_t)strtoul(text, NULL, 10) : fallback;
}

/* The ranks cannot talk, so they date the job by the process that started them. */
static void open_log_alone(void)
{
    char parent[32];
    struct stat status = {0};
    snprintf(parent, sizeof parent, "/proc/%ld", (long)getppid());
    stat(parent, &status);
    const uint64_t began =
        (uint64_t)status.st_ctim.tv_sec * 1000000000U + (uint64_t)status.st_ctim.tv_nsec;
    const uint32_t rank = from_launcher("PMIX_RANK", "PMI_RANK", 0);
    folder_clear(began);
    log_open(rank, from_launcher("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", rank + 1), 0, began);
    calls_set_time(own_log);
    vpmt_monitor_start(own_log->monitor);
}

static SLOW void check(const char *name, const void *return_address)
{
    int has_begun = true, has_ended = false;
    PMPI_Initialized(&has_begun);
    PMPI_Finalized(&has_ended);
    if (has_ended ? !rank_log.first : has_begun)
        return;
    const enum module_kind kind = module_kind(module_at(return_address));
    if (kind == MODULE_OF_MPI || kind == MODULE_OF_VPMT || atomic_exchange(&is_allowed, true))
        return;
    if (!has_ended)
        open_log_alone();
    char reason[sizeof own_log->facts->ending];
    snprintf(reason, sizeof reason, "it called %.32s %s", name,
             has_ended ? "after MPI_Finalize" : "before MPI_Init");
    endings_note(reason, site_of_stack(false));
}

void untimely_check(const char *name, const void *return_address)
{
    if (unlikely(!rank_log.is_on) && !is_allowed)
        check(name, return_address);
}
