/* One thread that is sampled, and what a sample of it leaves in its region. */
#ifndef VPMT_MPI_SAMPLER_THREAD_H
#define VPMT_MPI_SAMPLER_THREAD_H

#include "walk.h"

#include <stdatomic.h>
#include <time.h>
#include <vpmt/monitor.h>

/* It stays the same while the thread stays in one wait, or in one burst. */
struct moment {
    uint32_t wait_number;
    bool is_inside;
};

struct sampled_thread {
    vpmt_monitor *monitor;
    volatile struct vpmt_rank *facts;
    struct vpmt_rank_stacks *stacks;
    const void *const volatile *frame; /* its sampler_frame */
    pid_t id;
    clockid_t clock; /* of its processor time */
    timer_t timer;
    bool has_timer;
    atomic_bool is_wanted; /* the next sample is to be kept as a stack */
    uint64_t used;         /* its processor time at its last signal */
    uint64_t in_kernel;    /* of that, the kernel's */
    uint32_t napped_in;    /* the last wait in which it slept between two polls */

    /* The watcher's own. */
    struct moment seen;
    uint64_t asked_at, checked_at;
    bool is_armed;
    struct sampled_thread *next;

    /* These, the stacks and the profile are for whoever holds the thread. */
    atomic_bool is_held;
    bool has_ended;
    int pacer; /* a file of the watcher's, or -1; see timer.h */
    struct vpmt_rank_stack draft;
    struct code_book book;
};

/* False if it is held already. Nothing waits for it without a limit. */
static inline bool thread_hold(struct sampled_thread *thread)
{
    return !atomic_exchange_explicit(&thread->is_held, true, memory_order_acquire);
}

static inline void thread_release(struct sampled_thread *thread)
{
    atomic_store_explicit(&thread->is_held, false, memory_order_release);
}

static inline struct moment thread_moment(const struct sampled_thread *thread)
{
    return (struct moment){thread->facts->wait_number, thread->facts->is_inside};
}

static inline bool thread_is_running(const struct sampled_thread *thread)
{
    return ((volatile vpmt_monitor *)thread->monitor)->processor.log.head & VPMT_HEAD_RUNNING;
}

/* In ns; 0 if its thread has ended. */
static inline uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static inline uint64_t thread_used(const struct sampled_thread *thread)
{
    return read_clock(thread->clock);
}

/* Keeps the draft as the latest stack of that kind. */
void thread_keep(struct sampled_thread *thread, enum vpmt_stack_kind kind, uint32_t wait_number,
                 uint64_t now);

/* Adds the draft to the profile, for `length` ns. */
void thread_count(struct sampled_thread *thread, uint64_t length, uint64_t now);

#endif
