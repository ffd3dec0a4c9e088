#include "sampler.h"

#include "../launch.h"
#include "../say.h"
#include "timer.h"
#include "watcher.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <vpmt/profile.h>

#define MOST_BOOK_BYTES 65536U
#define LEAST_NAP_NS 500000U
#define MOST_SPLITS 3U

/* How often, a millisecond apart, a thread tries to get itself back from the watcher. */
enum { MOST_TRIES = 200 };

_Thread_local const void *volatile sampler_frame __attribute__((tls_model("initial-exec")));
static _Thread_local struct sampled_thread *own __attribute__((tls_model("initial-exec")));
static _Thread_local struct sampler_seat {
    struct sampled_thread **own;
    const void *const volatile *frame;
    pid_t id;
    clockid_t clock;
    void *signal_stack;
} own_seat __attribute__((tls_model("initial-exec")));
static struct sampled_thread *first;
static struct sampled_rank rank;
static pthread_key_t ending_key;
static bool can_walk, takes_profile;

static uint32_t book_bytes(const vpmt_monitor *monitor)
{
    return MIN(monitor->config.size / 512 + 1024, MOST_BOOK_BYTES) & ~7U;
}

static void end_thread(void *unused);

static void prepare(void)
{
    const char *profile = getenv(LAUNCH_PROFILE);
    takes_profile = profile && strcmp(profile, "1") == 0;
    can_walk = CAN_WALK && functions_prepare() && pthread_key_create(&ending_key, end_thread) == 0;
}

uint32_t sampler_lay_out_profile(vpmt_monitor *monitor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    if (takes_profile && can_walk && monitor->config.size > LAUNCH_LEAST_RESERVE)
        vpmt_profile_open(monitor, VPMT_PROFILE_OF_STACKS);
    return (uint32_t)sizeof *monitor + monitor->more_bytes;
}

uint32_t sampler_lay_out(vpmt_monitor *monitor, volatile struct vpmt_rank *facts, uint32_t offset)
{
    if (!can_walk)
        return offset;
    struct vpmt_rank_stacks *stacks = (void *)((uint8_t *)monitor + offset);
    stacks->windows.offset = (offset + (uint32_t)sizeof *stacks + 7) & ~7U;
    facts->stacks = offset;
    return stacks->windows.offset + book_bytes(monitor);
}

static bool wait_to_hold(struct sampled_thread *thread)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (thread_hold(thread))
            return true;
        syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL); /* no cancellation point */
    }
    return false;
}

void sampler_remove_thread(void)
{
    struct sampled_thread *thread = own;
    if (!thread)
        return;
    const bool is_held = first && *rank.is_on && wait_to_hold(thread);
    own = NULL;
    thread->has_ended = true;
    if (!is_held) /* as in the child of a fork, which has no timers */
        return;
    timer_close(thread);
    thread_release(thread);
}

static void end_thread(void *unused)
{
    (void)unused;
    sampler_remove_thread();
    timer_remove_stack(own_seat.signal_stack);
    own_seat.own = NULL;
}

struct sampler_seat *sampler_own_seat(void)
{
    if (!own_seat.own && can_walk) {
        own_seat = (struct sampler_seat){&own, &sampler_frame, (pid_t)syscall(SYS_gettid),
                                         .signal_stack = timer_add_stack()};
        pthread_getcpuclockid(pthread_self(), &own_seat.clock);
        pthread_setspecific(ending_key, &own_seat);
    }
    return &own_seat;
}

static struct sampled_thread *make_thread(vpmt_monitor *monitor, volatile struct vpmt_rank *facts)
{
    struct sampled_thread *thread = facts->stacks ? calloc(1, sizeof *thread) : NULL;
    if (!thread)
        return NULL;
    thread->monitor = monitor;
    thread->facts = facts;
    thread->stacks = (void *)((uint8_t *)monitor + facts->stacks);
    thread->book.region = (uint8_t *)monitor;
    thread->book.windows = &thread->stacks->windows;
    thread->book.first_module = thread->stacks->windows.offset + book_bytes(monitor);
    thread->has_ended = true;
    thread->pacer = -1;
    watcher_add(thread);
    return thread;
}

/* A log that an earlier thread has had keeps its codes. */
void sampler_add_thread(const struct sampler_seat *seat, vpmt_monitor *monitor,
                        volatile struct vpmt_rank *facts)
{
    if (!seat->own || *seat->own)
        return;
    struct sampled_thread *thread = watcher_find(monitor);
    thread = thread ? thread : make_thread(monitor, facts);
    if (!thread || !wait_to_hold(thread))
        return;
    thread->frame = seat->frame;
    thread->id = seat->id;
    thread->clock = seat->clock;
    thread->used = thread_used(thread);
    thread->has_ended = thread->is_armed = false;
    timer_open(thread);
    *seat->own = thread;
    thread_release(thread);
}

static void sample(struct sampled_thread *thread, uint64_t length, const ucontext_t *context)
{
    const uint64_t now = rank.clock();
    const struct moment moment = thread_moment(thread);
    const bool counts = takes_profile && length > 0 && !moment.is_inside &&
                        (thread_is_running(thread) || rank.has_left_polls(now));
    const bool is_wanted = atomic_exchange(&thread->is_wanted, false);
    if (counts || is_wanted)
        walk(&thread->draft, frame_of_context(context), &thread->book);
    if (is_wanted)
        thread_keep(thread, moment.is_inside ? VPMT_STACK_IN_CALL : VPMT_STACK_OUTSIDE,
                    moment.wait_number, now);
    if (counts)
        thread_count(thread, length, now);
}

static void take_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const int saved_errno = errno;
    struct sampled_thread *thread = own;
    if (thread && *rank.is_on && thread_hold(thread)) {
        sample(thread, timer_weigh(thread, info), context);
        thread_release(thread);
    }
    errno = saved_errno;
}

void sampler_start(struct sampled_rank sampled)
{
    rank = sampled;
    first = own;
    const char *obstacle =
        can_walk ? timers_start(take_signal) : "stacks need glibc 2.35, on x86-64 or AArch64";
    if (obstacle && takes_profile && (!own || own->monitor->config.id == 0))
        say("no profile is taken, because %s", obstacle);
    takes_profile &= !obstacle;
    if (can_walk)
        watcher_start(&rank, takes_profile);
}

bool sampler_takes_profile(void)
{
    return takes_profile;
}

volatile struct vpmt_rank *sampler_own_facts(void)
{
    return own ? own->facts : NULL;
}

static __attribute__((noinline)) void keep_own_stack(struct sampled_thread *thread,
                                                     enum vpmt_stack_kind kind)
{
    const int saved_errno = errno;
    ucontext_t context = {0};
    getcontext(&context);
    walk(&thread->draft, frame_of_context(&context), &thread->book);
    thread_keep(thread, kind, thread->facts->wait_number, rank.clock());
    thread_release(thread);
    errno = saved_errno;
}

/* A slow waking may pass for work and begin another wait, which then needs a stack at once. */
void sampler_note_poll(uint64_t waited)
{
    struct sampled_thread *thread = own;
    if (!thread)
        return;
    const uint32_t wait = thread->facts->wait_number;
    if (vpmt_wide_get(&thread->facts->longest_poll_gap) >= LEAST_NAP_NS)
        thread->napped_in = wait;
    const bool is_due = waited >= WATCHER_PATIENCE ||
                        (thread->napped_in && wait - thread->napped_in <= MOST_SPLITS);
    if (is_due && thread->stacks->latest[VPMT_STACK_IN_CALL].wait_number != wait &&
        thread_hold(thread))
        keep_own_stack(thread, VPMT_STACK_IN_CALL);
}

/* As with the ending itself, the first log stands in for a thread that has none. */
void sampler_note_ending(void)
{
    struct sampled_thread *thread = own ? own : first;
    if (first && wait_to_hold(thread))
        keep_own_stack(thread, VPMT_STACK_OF_ENDING);
}
