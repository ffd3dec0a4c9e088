#include "endings.h"

#include "../background.h"
#include "../sampler/sampler.h"
#include "clock.h"
#include "log.h"
#include "sites.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define EARLY_EXIT "it exited without calling MPI_Finalize"

static pid_t process; /* a child of vfork() shares the memory */

static struct fatal_signal {
    int number;
    const char *reason;
    struct sigaction before;
} fatal_signals[] = {
    {.number = SIGSEGV, .reason = "segmentation fault (SIGSEGV)"},
    {.number = SIGBUS, .reason = "bus error (SIGBUS)"},
    {.number = SIGFPE, .reason = "arithmetic fault (SIGFPE)"},
    {.number = SIGILL, .reason = "illegal instruction (SIGILL)"},
    {.number = SIGABRT, .reason = "it aborted (SIGABRT)"},
};

void endings_note(const char *reason, uint32_t site)
{
    volatile struct vpmt_rank *rank = own_log ? own_log->facts : sampler_own_facts();
    rank = rank ? rank : rank_log.first->facts;
    if (rank->has_ending && vpmt_wide_get(&rank->ending_time) >= log_now)
        return;
    rank->has_ending = false;
    for (size_t i = 0; i < sizeof rank->ending; i++)
        rank->ending[i] = (char)(*reason ? *reason++ : '\0');
    rank->ending_site = site;
    rank->ending_time = wide(clock_exact());
    rank->has_ending = true;
    sampler_note_ending();
}

/* Records the signal, and passes it on to the handler that was there before. */
static void note_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    const int saved_errno = errno;
    if (number != SIGBUS || info->si_code <= 0 || !log_replace_page(info->si_addr)) {
        const struct fatal_signal *fatal = fatal_signals;
        while (fatal->number != number)
            fatal++;
        sigaction(number, &fatal->before, NULL);
        if (rank_log.is_on) /* the stack gives the place too, and cannot crash on a wrong table */
            endings_note(fatal->reason, rank_log.first->facts->stacks ? 0 : site_of_stack(true));
        if (info->si_code <= 0) /* it was sent; a fault repeats by itself */
            raise(number);
    }
    errno = saved_errno;
}

static void catch_signals(void)
{
    static char stack[1 << 17]; /* for when the program's own has overflowed */
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_sigaction = note_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaction(fatal_signals[i].number, &action, &fatal_signals[i].before);
}

static void *beat(void *unused)
{
    while (rank_log.is_on) {
        atomic_store((volatile _Atomic uint64_t *)&rank_log.first->facts->alive, clock_exact());
        rank_log.look_at_threads();
        log_warm();
        nanosleep(&(struct timespec){0, VPMT_RANK_HEARTBEAT}, NULL);
    }
    return unused;
}

/* A child shares the mapping, and must leave it alone. */
static void leave_log(void)
{
    rank_log.is_on = false;
}

void endings_watch(void)
{
    process = getpid();
    sites_prepare();
    catch_signals();
    pthread_atfork(NULL, NULL, leave_log);
    background_start(beat);
}

void endings_note_exit(const void *return_address)
{
    if (rank_log.is_on && getpid() == process &&
        module_kind(module_at(return_address)) == MODULE_OF_PROGRAM)
        endings_note(EARLY_EXIT, 0);
}

__attribute__((destructor)) static void note_exit(void)
{
    if (rank_log.is_on)
        endings_note(EARLY_EXIT, 0);
}
