/* The runtime does not say whether a lock is free, so its users are counted here. */
#include "openmp_locks.h"

#include "lives.h"
#include "owners.h"

#include <dlfcn.h>
#include <string.h>

enum { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5, MUTEX_ATOMIC, MUTEX_ORDERED };

#define MOST_HELD 8U
#define LONGEST_RACE 20000U /* in ns */

/* Stands for all those whose addresses have one hash. */
static struct lock {
    _Alignas(64) atomic_uint users; /* that hold it, or ask for it */
    atomic_uint holder;
    /* A release is reported too late for the next holder, so its signal is numbered ahead. */
    atomic_uint release;
} locks[MEETINGS];

static THREAD_LOCAL struct {
    struct local_wait wait;
    bool has_asked;
    bool only_tests; /* does the runtime's code at `asker` */
    const void *asker;
    uint32_t held_count;
    struct held {
        uint32_t lock, release;
    } held[MOST_HELD];
} own;

static struct lock *lock_of(uint64_t lock)
{
    return &locks[meeting_of((const void *)(uintptr_t)lock)];
}

static struct held *find_held(uint64_t lock)
{
    for (struct held *each = own.held; each < own.held + own.held_count; each++)
        if (each->lock == (uint32_t)lock)
            return each;
    return NULL;
}

/* LLVM before 17 reports a test of a lock as a wait, and no end of it if the test fails. */
static bool only_tests(const void *asker)
{
    Dl_info info;
    if (own.asker != asker)
        own.only_tests =
            !dladdr(asker, &info) || (info.dli_sname && strstr(info.dli_sname, "test"));
    own.asker = asker;
    return own.only_tests;
}

static const char *function_of(int kind)
{
    return kind == MUTEX_CRITICAL                          ? "OpenMP critical"
           : kind == MUTEX_ORDERED                         ? "OpenMP ordered"
           : kind == MUTEX_LOCK || kind == MUTEX_NEST_LOCK ? "OpenMP lock"
                                                           : NULL;
}

static struct thread_log *log_of_user(int kind)
{
    struct thread_log *log = kind == MUTEX_ATOMIC ? NULL : log_of_thread();
    return log && log->facts->local_wait ? log : NULL;
}

/* The first to ask logs no wait, so the others let it have the lock before they go for it. */
void openmp_acquire(int kind, unsigned hint, unsigned method, uint64_t lock, const void *code)
{
    (void)hint, (void)method;
    struct thread_log *log = function_of(kind) ? log_of_user(kind) : NULL;
    if (!log || own.wait.caller || find_held(lock) ||
        (kind < MUTEX_CRITICAL && only_tests(__builtin_return_address(0))))
        return;
    struct lock *state = lock_of(lock);
    own.has_asked = true;
    if ((state->users++ == 0 && kind != MUTEX_ORDERED) || !threads->are_several)
        return;
    own.wait = (struct local_wait){.kind = VPMT_LOCAL_LOCK,
                                   .object = (const void *)(uintptr_t)lock,
                                   .return_address = owners_if_program(code),
                                   .function = function_of(kind),
                                   .holder = (const volatile int *)&state->holder};
    local_enter(log, &own.wait);
    while (own.wait.caller && kind != MUTEX_ORDERED && !state->holder &&
           log_read_clock(log) < own.wait.start + LONGEST_RACE)
        continue;
}

void openmp_acquired(int kind, uint64_t lock, const void *code)
{
    (void)code;
    struct thread_log *log = log_of_user(kind);
    if (!log)
        return;
    struct lock *state = lock_of(lock);
    const uint32_t cause = state->release, release = local_new_serial(), id = local_of(log)->id;
    const bool has_room = own.held_count < MOST_HELD;
    if (has_room != own.has_asked)
        state->users += has_room ? 1 : UINT32_MAX;
    own.has_asked = false;
    if (has_room)
        own.held[own.held_count++] = (struct held){(uint32_t)lock, release};
    atomic_store_explicit(&state->release, release, memory_order_relaxed);
    state->holder = has_room ? id : 0;
    if (state->users > 1)
        local_hold((const void *)(uintptr_t)lock, id);
    if (own.wait.caller)
        local_leave(log, &own.wait, cause);
}

void openmp_release(int kind, uint64_t lock, const void *code)
{
    (void)code;
    struct held *held = find_held(lock);
    struct thread_log *log = held ? log_of_user(kind) : NULL;
    if (!log)
        return;
    struct lock *state = lock_of(lock);
    uint32_t id = local_of(log)->id;
    if (state->users > 1 && threads->are_several)
        local_signal(log, held->release);
    atomic_compare_exchange_strong(&state->holder, &id, 0);
    state->users--;
    *held = own.held[--own.held_count];
}
