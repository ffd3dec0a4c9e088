/* The numbers and the callbacks' parameters are those of OpenMP 5.1, chapter 4. */
#include "openmp.h"

#include "lives.h"
#include "openmp_locks.h"
#include "owners.h"

#include <stdlib.h>

enum event {
    ON_PARALLEL_BEGIN = 3,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_RELEASED = 17,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27
};

enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, TASK_COMPLETE = 1, SET_SOMETIMES = 3 };
enum { SYNC_TASKWAIT = 5, SYNC_TASKGROUP, SYNC_REDUCTION, SYNC_END_OF_REGION = 9 };

/* The runtime keeps a word for the tool with each region and each task. */
struct region {
    uint32_t fork; /* the signal, which also numbers the team; 0 if it is not known */
    uint16_t leader, level;
};

struct task {
    uint32_t birth; /* a signal, or 0 */
    uint32_t waits; /* 1 + the level of the wait in which it stands; or 0 */
};

#define MOST_WAITS 16U /* within one another, as tasks that are run in waits begin their own */

/* Each stands for all the teams that one thread leads at one level. */
static struct team {
    struct meeting meeting;
    const void *_Atomic code; /* of the latest region */
} teams[VPMT_RANK_MOST_THREADS][VPMT_TEAM_LEVELS];

static THREAD_LOCAL struct member *member;

struct member {
    struct local_wait waits[MOST_WAITS];
    struct local_wait *present; /* the one of `waits` in which the thread is idle, or NULL */
    uint32_t wait_count;
    struct region regions[VPMT_TEAM_LEVELS];
};

/* NULL unless the thread is in the program's code, or in a wait of ours. */
static struct thread_log *log_of_member(void)
{
    if (!member && rank_log.is_on)
        member = calloc(1, sizeof *member);
    struct thread_log *log = member ? log_of_thread() : NULL;
    return log && log->facts->local_wait && (!log->depth || member->present) ? log : NULL;
}

/* The innermost, or NULL if that is not known. */
static struct team *team_of(const struct thread_log *log)
{
    const uint32_t level = local_of(log)->level;
    if (level == 0 || level > VPMT_TEAM_LEVELS || !member->regions[level - 1].fork)
        return NULL;
    return &teams[member->regions[level - 1].leader][member->regions[level - 1].level];
}

static void go_idle(struct thread_log *log, struct local_wait *wait)
{
    if (member->present)
        return;
    local_enter(log, wait);
    if (!wait->caller)
        return;
    member->present = wait;
    wait->meeting->waiters++;
    if (wait->kind == VPMT_LOCAL_BARRIER && wait->object)
        local_arrive(log, wait);
}

static void go_on(struct thread_log *log, uint32_t cause)
{
    if (!member->present)
        return;
    member->present->meeting->waiters--;
    local_leave(log, member->present, cause);
    member->present = NULL;
}

static void on_parallel_begin(void *task, const void *frame, struct region *region,
                              unsigned team_size, int flags, const void *code)
{
    (void)task, (void)frame, (void)flags;
    struct thread_log *log = team_size > 1 ? log_of_member() : NULL;
    *region = (struct region){0};
    if (!log || log->number >= VPMT_RANK_MOST_THREADS || local_of(log)->level >= VPMT_TEAM_LEVELS)
        return;
    *region = (struct region){local_signal(log, local_new_serial()), (uint16_t)log->number,
                              (uint16_t)local_of(log)->level};
    atomic_store_explicit(&teams[region->leader][region->level].code, code, memory_order_relaxed);
}

/* A worker hears of a region's end only as the next begins, so its wait there lasts until then. */
static void end_pooling(struct thread_log *log, uint32_t fork)
{
    struct local_wait *wait = member->present;
    const struct caller *pool = site_of_call(log, "OpenMP idle", NULL, NULL);
    if (wait && pool && !log->is_paused) {
        wide_add(&wait->caller->total->count, UINT64_MAX);
        wide_add(&pool->total->count, 1);
        wait->caller = pool;
    }
    go_on(log, fork);
    member->wait_count = 0;
    local_of(log)->level = 0;
}

static void on_implicit_task(int scope, const struct region *region, struct task *task,
                             unsigned team_size, unsigned index, int flags)
{
    (void)team_size;
    const bool begins = scope == SCOPE_BEGIN;
    if (flags & TASK_INITIAL || (!begins && (index > 0 || !member)) || !rank_log.is_on)
        return;
    if (!own_log && index > 0 && threads->self())
        lives_wake(threads->self(), region->fork);
    struct thread_log *log = log_of_member();
    if (!log)
        return;
    volatile struct vpmt_local_wait *local = local_of(log);
    if (!begins) {
        local->level -= local->level > 0;
        if (local->level > 0 && local->level <= VPMT_TEAM_LEVELS)
            local->leader = member->regions[local->level - 1].leader;
        return;
    }
    *task = (struct task){0};
    if (index > 0)
        end_pooling(log, region->fork);
    local->leader = index > 0 ? region->leader : log->number;
    if (local->level < VPMT_TEAM_LEVELS) {
        member->regions[local->level] = *region;
        member->regions[local->level].leader = (uint16_t)local->leader;
        local->teams[local->level] = region->fork;
    }
    local->level++;
}

/* At the end of a region, a worker is not told where it is. */
static void begin_sync(struct thread_log *log, int kind, struct task *task, const void *code)
{
    const bool is_for_tasks = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP;
    if (member->wait_count == MOST_WAITS || member->present)
        return;
    static struct meeting strangers;
    struct team *team = team_of(log);
    struct local_wait *wait = &member->waits[member->wait_count++];
    task->waits = member->wait_count;
    *wait =
        (struct local_wait){.kind = is_for_tasks ? VPMT_LOCAL_TASKS : VPMT_LOCAL_BARRIER,
                            .object = team,
                            .return_address = owners_if_program(code || !team ? code : team->code),
                            .function = is_for_tasks ? "OpenMP taskwait" : "OpenMP barrier",
                            .meeting = team ? &team->meeting : &strangers};
    go_idle(log, wait);
}

static void end_sync(struct thread_log *log, struct task *task)
{
    if (task->waits == 0 || task->waits > member->wait_count)
        return;
    const struct local_wait *wait = &member->waits[task->waits - 1];
    member->wait_count = task->waits - 1;
    task->waits = 0;
    local_depart(wait);
    go_on(log, wait->kind == VPMT_LOCAL_BARRIER ? wait->serial
                                                : local_cause(wait->meeting, wait->object));
}

static void on_sync_wait(int kind, int scope, const struct region *region, struct task *task,
                         const void *code)
{
    const struct thread *thread = threads->self();
    const bool begins = scope == SCOPE_BEGIN, is_last = !region || kind == SYNC_END_OF_REGION;
    if (!threads->are_several || kind == SYNC_REDUCTION || !task || !thread)
        return;
    if (!begins && !own_log) {
        lives_wake(threads->self(), 0);
        return;
    }
    struct thread_log *log = log_of_member();
    if (log && begins)
        begin_sync(log, kind, task, code);
    else if (log && !(is_last && thread->owner == OWNER_OPENMP &&
                      (local_of(log)->level == 0 || local_of(log)->leader != log->number)))
        end_sync(log, task);
}

static uint32_t signal_team(struct thread_log *log)
{
    struct team *team = team_of(log);
    if (!team || !team->meeting.waiters || member->present)
        return 0;
    local_signal_meeting(log, &team->meeting, team);
    return team->meeting.signal;
}

static void on_task_create(void *parent, const void *frame, struct task *task, int flags,
                           int has_dependences, const void *code)
{
    (void)parent, (void)frame, (void)flags, (void)code;
    struct thread_log *log = threads->are_several && !has_dependences ? log_of_member() : NULL;
    *task = (struct task){log ? signal_team(log) : 0, 0};
}

/* A task that was made while nobody waited, or that needed others, follows the last one that ended.
 */
static void on_task_schedule(struct task *prior, int status, const struct task *next)
{
    struct thread_log *log = threads->are_several && next && member ? log_of_member() : NULL;
    (void)prior;
    if (!log)
        return;
    if (status == TASK_COMPLETE)
        signal_team(log);
    const struct local_wait *wait = member->present;
    if (next->waits > 0 && next->waits <= member->wait_count)
        go_idle(log, &member->waits[next->waits - 1]);
    else if (wait)
        go_on(log, next->birth ? next->birth : local_cause(wait->meeting, wait->object));
}

void openmp_start(ompt_lookup *lookup)
{
    typedef void callback(void);
    static const struct {
        enum event event;
        callback *function;
    } callbacks[] = {
        {ON_MUTEX_RELEASED, (callback *)openmp_release},
        {ON_MUTEX_ACQUIRED, (callback *)openmp_acquired},
        {ON_MUTEX_ACQUIRE, (callback *)openmp_acquire},
        {ON_TASK_SCHEDULE, (callback *)on_task_schedule},
        {ON_TASK_CREATE, (callback *)on_task_create},
        {ON_IMPLICIT_TASK, (callback *)on_implicit_task},
        {ON_PARALLEL_BEGIN, (callback *)on_parallel_begin},
        {ON_SYNC_REGION_WAIT, (callback *)on_sync_wait},
    };
    int (*set)(int event, callback *function) = (__typeof__(set))lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        if (!set || set((int)callbacks[i].event, callbacks[i].function) < SET_SOMETIMES)
            lives_note_unseen();
}
