#include "job.h"

#include "../launch.h"
#include "../log/calls.h"
#include "../log/endings.h"
#include "../log/folder.h"
#include "../log/tallies.h"
#include "../sampler/sampler.h"
#include "../say.h"
#include "../threads/threads.h"
#include "collectives.h"
#include "errors.h"
#include "wrapper.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SYNC_ROUNDS = 16, PATIENCE_SECONDS = 10 };

static MPI_Comm everyone, leaders; /* the second has each host's lowest rank */
static struct caller *finalizer;
static const void *finalizer_frame;

/* Processes share a clock if they share a boot of the kernel and a time namespace. */
static uint64_t identify_clock(void)
{
    char boot[64] = "", space[64] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || !fgets(boot, sizeof boot, file))
        gethostname(boot, sizeof boot - 1);
    if (file)
        fclose(file);
    if (readlink("/proc/self/ns/time", space, sizeof space - 1) < 0)
        space[0] = '\0';
    return map_key_of_text(map_key_of_text(map_key_of_text(0, boot), space),
                           getenv(LAUNCH_FAKE_HOST));
}

/* The lowest rank with our key. A colour has 31 bits, so it takes two splits to use 62. */
static int find_lowest(int rank, uint64_t key)
{
    MPI_Comm similar, same;
    PMPI_Comm_split(everyone, (int)(key >> 33), rank, &similar);
    PMPI_Comm_split(similar, (int)(key & INT32_MAX), rank, &same);
    PMPI_Bcast(&rank, 1, MPI_INT, 0, same);
    PMPI_Comm_free(&same);
    PMPI_Comm_free(&similar);
    return rank;
}

/* Each host compares its clock with the first's. The samples name no link, so make no wire. */
static void compare_clocks(enum vpmt_sync_phase phase)
{
    if (leaders == MPI_COMM_NULL)
        return;
    int own, count;
    PMPI_Comm_rank(leaders, &own);
    PMPI_Comm_size(leaders, &count);
    struct vpmt_sync sync;
    for (int i = 0; own == 0 && i < (count - 1) * SYNC_ROUNDS; i++) {
        const int host = 1 + i / SYNC_ROUNDS;
        PMPI_Recv(&sync, sizeof sync, MPI_BYTE, host, 0, leaders, MPI_STATUS_IGNORE);
        calls_set_time(own_log);
        vpmt_sync_answer(own_log->monitor, VPMT_NO_LINK, &sync);
        PMPI_Send(&sync, sizeof sync, MPI_BYTE, host, 0, leaders);
    }
    for (int i = 0; own > 0 && i < SYNC_ROUNDS; i++) {
        calls_set_time(own_log);
        vpmt_sync_ask(own_log->monitor, &sync);
        PMPI_Sendrecv_replace(&sync, sizeof sync, MPI_BYTE, 0, 0, 0, 0, leaders, MPI_STATUS_IGNORE);
        calls_set_time(own_log);
        vpmt_sync_take(own_log->monitor, 0, phase, &sync);
    }
}

/* MPI_Finalize() calls this after the program's own callbacks, while MPI still works. */
static int end_job(MPI_Comm self, int key, void *value, void *context)
{
    (void)self, (void)key, (void)value, (void)context;
    if (rank_log.is_on && finalizer) {
        struct call call;
        sampler_frame = finalizer_frame;
        call_begin_at(&call, own_log, finalizer, FORM_BLOCKING);
        plan_barrier(&call, communicator_of(MPI_COMM_WORLD), VPMT_NEEDS_ALL);
        call_unlock();
        PMPI_Barrier(everyone);
        call_resume(&call);
        call_end(&call, MPI_SUCCESS);
        calls_pause(false);
        vpmt_monitor_finish(own_log->monitor);
    } else {
        PMPI_Barrier(everyone);
    }
    rank_log.is_on = false;
    own_log = rank_log.first; /* even if MPI lets another thread finalize */
    compare_clocks(VPMT_SYNC_AFTER);
    if (leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&leaders);
    return PMPI_Comm_free(&everyone);
}

/* A rank that did not start through vpmt-mpi never joins, and MPI cannot cancel the wait. */
static void meet_everyone(void)
{
    MPI_Request meeting;
    int rank, has_met = false;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_idup(MPI_COMM_WORLD, &everyone, &meeting);
    for (const time_t end = time(NULL) + PATIENCE_SECONDS; !has_met && time(NULL) <= end;)
        PMPI_Test(&meeting, &has_met, MPI_STATUS_IGNORE);
    if (!has_met)
        say("rank %d has waited %d s in MPI_Init for the others; every rank must start through "
            "vpmt-mpi",
            rank, PATIENCE_SECONDS);
    PMPI_Wait(&meeting, MPI_STATUS_IGNORE);
}

void job_prepare(void)
{
    threads_prepare();
}

void job_begin(void)
{
    MPI_Comm parent;
    if (rank_log.first || PMPI_Comm_get_parent(&parent) != MPI_SUCCESS || parent != MPI_COMM_NULL)
        return;
    int rank, size, key;
    meet_everyone();
    PMPI_Comm_rank(everyone, &rank);
    PMPI_Comm_size(everyone, &size);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t began = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    PMPI_Bcast(&began, 1, MPI_UINT64_T, 0, everyone);
    const uint64_t clock = identify_clock();
    const int leader = find_lowest(rank, clock);
    if (find_lowest(rank, map_key_of_text(clock, getenv(LAUNCH_FOLDER))) == rank)
        folder_clear(began);
    /* After this, every folder has been cleared. */
    PMPI_Comm_split(everyone, leader == rank ? 0 : MPI_UNDEFINED, rank, &leaders);

    log_open((uint32_t)rank, (uint32_t)size, (uint32_t)leader, began);
    communicator_name(communicator_of(MPI_COMM_WORLD), "MPI_COMM_WORLD");
    communicator_name(communicator_of(MPI_COMM_SELF), "MPI_COMM_SELF");
    errors_watch();
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_job, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    int level = MPI_THREAD_MULTIPLE;
    calls_lock.is_needed = PMPI_Query_thread(&level) != MPI_SUCCESS || level == MPI_THREAD_MULTIPLE;
    rank_log.is_on = true;
    endings_watch();
    sampler_start((struct sampled_rank){&rank_log.is_on, clock_exact, calls_have_left_polls});
    compare_clocks(VPMT_SYNC_BEFORE);
    PMPI_Barrier(everyone);
    log_start(own_log);
    rank_log.first->facts->is_funneled = level <= MPI_THREAD_FUNNELED;
    threads_start(level > MPI_THREAD_FUNNELED);
    tallies_start();
}

/* The call is taken to begin only after the program's own callbacks. */
void job_finalize(const void *return_address, const void *frame)
{
    struct thread_log *log = log_of_thread();
    finalizer_frame = frame;
    finalizer = log ? site_of_call(log, "MPI_Finalize", return_address, frame) : NULL;
}

void job_abort(int code)
{
    char reason[sizeof own_log->facts->ending];
    snprintf(reason, sizeof reason, "it called MPI_Abort with code %d", code);
    if (rank_log.is_on)
        endings_note(reason, site_of_stack(false));
}

/* The standard gives level 2 to flushing, which a mapped file does not need. */
void job_control(int level)
{
    if (level == 0 || level == 1)
        calls_pause(level == 0);
}
