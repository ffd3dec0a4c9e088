#include "timer.h"

#include "proc.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#define PERIOD_NS 1000000 /* or the kernel's tick, if that is longer */
#define SIGNAL_STACK_BYTES (1U << 17)

/* Before these versions of Linux, the signal may come as a thread is about to sleep. */
#ifdef __x86_64__
#define LEAST_KERNEL 510
#else
#define LEAST_KERNEL 516
#endif

static timer_handler *own_handler;

static long kernel_version(void)
{
    struct utsname system;
    char *rest = NULL;
    const long major = uname(&system) == 0 ? strtol(system.release, &rest, 10) : 0;
    return major * 100 + (rest && *rest ? strtol(rest + 1, NULL, 10) : 0);
}

const char *timers_start(timer_handler *handler)
{
    struct sigaction action;
    if (kernel_version() < LEAST_KERNEL)
        return "this kernel's timers would cut the program's sleeps short";
    if (sigaction(TIMER_SIGNAL, NULL, &action) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN))
        return "the program handles SIGURG, which takes the samples";
    action = (struct sigaction){.sa_sigaction = handler,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask); /* a handler of the program's might never return to this one */
    sigdelset(&action.sa_mask, SIGBUS);
    sigaction(TIMER_SIGNAL, &action, NULL);
    own_handler = handler;
    return NULL;
}

void *timer_add_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return NULL;
    void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    return memory;
}

void timer_open(struct sampled_thread *thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL};
    event._sigev_un._tid = thread->id;
    thread->has_timer = timer_create(thread->clock, &event, &thread->timer) == 0;
}

void timer_close(struct sampled_thread *thread)
{
    if (thread->has_timer)
        timer_delete(thread->timer);
    thread->has_timer = false;
}

void timer_remove_stack(void *memory)
{
    stack_t stack;
    if (memory && sigaltstack(NULL, &stack) == 0 && stack.ss_sp == memory &&
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(memory, SIGNAL_STACK_BYTES);
}

bool timer_check(const struct sampled_thread *thread, bool *is_harmless)
{
    struct sigaction action;
    unsigned long blocked;
    *is_harmless = false;
    if (!own_handler || sigaction(TIMER_SIGNAL, NULL, &action) != 0 ||
        action.sa_sigaction != own_handler)
        return true;
    if (!proc_find_blocked(thread->id, &blocked))
        return false;
    *is_harmless = !(blocked >> (TIMER_SIGNAL - 1) & 1);
    return true;
}

void timer_set(const struct sampled_thread *thread, enum timer_setting setting)
{
    const struct itimerspec times = {.it_interval.tv_nsec = setting == TIMER_OFTEN ? PERIOD_NS : 0,
                                     .it_value.tv_nsec = setting == TIMER_OFF ? 0 : PERIOD_NS};
    if (thread->has_timer)
        timer_settime(thread->timer, 0, &times, NULL);
}
