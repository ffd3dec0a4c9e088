/* The log runs from the return of MPI_Init() until every rank is in MPI_Finalize(). At those two
 * moments, and no others, the ranks talk among themselves, on a communicator of their own. */
#include "calls.h"
#include "endings.h"
#include "folder.h"
#include "launch.h"
#include "map.h"
#include "say.h"
#include "sites.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SYNC_ROUNDS = 16, PATIENCE_SECONDS = 10 };

static MPI_Comm everyone, leaders; /* the second has each host's lowest rank */
static struct operation *finalizing;

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = map_key(hash, (uint8_t)*text);
    return hash;
}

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
    return hash_text(hash_text(hash_text(0, boot), space), getenv(LAUNCH_FAKE_HOST));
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
        log_update_time();
        vpmt_sync_answer(own_log.monitor, VPMT_NO_LINK, &sync);
        PMPI_Send(&sync, sizeof sync, MPI_BYTE, host, 0, leaders);
    }
    for (int i = 0; own > 0 && i < SYNC_ROUNDS; i++) {
        log_update_time();
        vpmt_sync_ask(own_log.monitor, &sync);
        PMPI_Sendrecv_replace(&sync, sizeof sync, MPI_BYTE, 0, 0, 0, 0, leaders, MPI_STATUS_IGNORE);
        log_update_time();
        vpmt_sync_take(own_log.monitor, 0, phase, &sync);
    }
}

/* MPI_Finalize() calls this after the program's own callbacks, while MPI still works. */
static int end_job(MPI_Comm self, int key, void *value, void *context)
{
    (void)self, (void)key, (void)value, (void)context;
    call_returned(PMPI_Barrier(everyone));
    operation_end(finalizing, MPI_SUCCESS, NULL);
    if (own_log.is_on)
        vpmt_monitor_finish(own_log.monitor);
    own_log.is_on = false;
    compare_clocks(VPMT_SYNC_AFTER);
    log_unlock();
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
    for (const double end = PMPI_Wtime() + PATIENCE_SECONDS; !has_met && PMPI_Wtime() < end;)
        PMPI_Test(&meeting, &has_met, MPI_STATUS_IGNORE);
    if (!has_met)
        say("rank %d has waited %d s in MPI_Init for the others; every rank must start through "
            "vpmt-mpi",
            rank, PATIENCE_SECONDS);
    PMPI_Wait(&meeting, MPI_STATUS_IGNORE);
}

static int begin_job(int result)
{
    MPI_Comm parent;
    if (result != MPI_SUCCESS || !getenv(LAUNCH_FOLDER) || own_log.monitor ||
        PMPI_Comm_get_parent(&parent) != MPI_SUCCESS || parent != MPI_COMM_NULL)
        return result;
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
    if (find_lowest(rank, hash_text(clock, getenv(LAUNCH_FOLDER))) == rank)
        folder_clear(began);
    /* After this, every folder has been cleared. */
    PMPI_Comm_split(everyone, leader == rank ? 0 : MPI_UNDEFINED, rank, &leaders);

    log_open((uint32_t)rank, (uint32_t)size, (uint32_t)leader, began);
    communicator_find(MPI_COMM_WORLD);
    communicator_find(MPI_COMM_SELF);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_job, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    int level;
    if (PMPI_Query_thread(&level) != MPI_SUCCESS || level == MPI_THREAD_MULTIPLE)
        own_log.has_threads = true;
    own_log.is_on = true;
    endings_watch();
    compare_clocks(VPMT_SYNC_BEFORE);
    PMPI_Barrier(everyone);
    log_update_time();
    vpmt_monitor_start(own_log.monitor);
    return result;
}

int MPI_Init(int *argc, char ***argv)
{
    return begin_job(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return begin_job(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void)
{
    if (ENTER()) {
        finalizing = operation_block(plan_collective(0, -1, MPI_COMM_WORLD));
        log_unlock();
    }
    return PMPI_Finalize();
}

/* An error handler may call this from within another call. */
int MPI_Abort(MPI_Comm comm, int code)
{
    if (own_log.is_on) {
        char reason[sizeof own_log.rank->ending];
        snprintf(reason, sizeof reason, "it called MPI_Abort with code %d", code);
        log_lock();
        endings_note(reason, site_of_call(__func__, __builtin_return_address(0)));
        log_unlock();
    }
    return PMPI_Abort(comm, code);
}
