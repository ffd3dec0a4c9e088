/* How a thread of an MPI rank waits for the rank's other threads; see <vpmt/rank.h>.
 *
 * Its records are VPMT_CALL_LOCAL signals and awaits, all on one channel. Each serial is used once
 * in the rank, except that all who come to a barrier signal and await the same. */
#ifndef VPMT_RANK_THREADS_H
#define VPMT_RANK_THREADS_H

#include <vpmt/region.h>

#define VPMT_TEAM_LEVELS 4U

/* The bits of `unseen` in a struct vpmt_rank. The second is for threads that may not call MPI. */
enum vpmt_unseen { VPMT_UNSEEN_CALLERS = 1, VPMT_UNSEEN_WORKERS = 2 };

enum vpmt_local_kind {
    VPMT_LOCAL_NONE,
    VPMT_LOCAL_VACANT,  /* the thread has ended, and the next one may take its log */
    VPMT_LOCAL_BARRIER, /* in a team that its leader has left, this is a wait for the next */
    VPMT_LOCAL_TASKS,
    VPMT_LOCAL_LOCK,
    VPMT_LOCAL_JOIN,
    VPMT_LOCAL_INPUT /* a condition variable or a semaphore */
};

enum vpmt_local_flag {
    VPMT_LOCAL_TIMED = 1,
    VPMT_LOCAL_SHARED = 2 /* another process may end it */
};

enum vpmt_thread_trait {
    VPMT_THREAD_IN_TEAM = 1, /* it has met others at a barrier */
    VPMT_THREAD_BLIND = 2    /* it belongs to a runtime whose waits cannot be seen */
};

/* At the offset `local_wait` of a struct vpmt_rank. */
struct vpmt_local_wait {
    uint32_t kind;   /* enum vpmt_local_kind; stored last */
    uint32_t flags;  /* enum vpmt_local_flag */
    uint32_t object; /* the low word of its address; of a join, the other's `handle` */
    uint32_t holder; /* the `id` of the thread that has the lock, or 0 */

    uint32_t id, handle; /* from the kernel, and from the C library */
    uint32_t traits;     /* enum vpmt_thread_trait */
    uint32_t lives;      /* how many threads have had this log */
    uint32_t used_ms;    /* the processor time of the last of them, as of the last heartbeat */

    /* The OpenMP teams that it is in, from the outermost. One that is not known is 0. */
    uint32_t level;
    uint32_t teams[VPMT_TEAM_LEVELS];
    uint32_t leader; /* the number of the thread that made the innermost */
};

#endif
