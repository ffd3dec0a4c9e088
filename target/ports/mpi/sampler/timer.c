#include "timer.h"

#include "proc.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define PERIOD_NS 1000000 /* or the kernel's tick, if that is longer */
#define PACE_NS 1987000   /* no round number, which a program might keep to */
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

/* Ignoring a signal discards those that are pending. */
void timers_withdraw(void)
{
    struct sigaction action;
    if (sigaction(TIMER_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == own_handler &&
        sigaction(TIMER_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, &action) == 0)
        sigaction(TIMER_SIGNAL, &action, NULL);
}

/* It fires only between two instructions of the thread's own. -1 if it is not allowed. */
static int open_pacer(pid_t thread)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = PACE_NS,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    const int file =
        (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0 || (fcntl(file, F_SETSIG, TIMER_SIGNAL) == 0 &&
                     fcntl(file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) == 0 &&
                     fcntl(file, F_SETFL, O_ASYNC) == 0))
        return file;
    close(file);
    return -1;
}

/* Two clocks lie beside that of a thread's processor time: with the kernel's part, and without. */
static uint64_t time_in_kernel(const struct sampled_thread *thread)
{
    const clockid_t whole = thread->clock & ~3, own = whole | 1;
    const uint64_t own_time = read_clock(own);
    return read_clock(whole) - own_time;
}

void timer_set(struct sampled_thread *thread, enum timer_setting setting)
{
    const struct itimerspec times = {.it_interval.tv_nsec = setting == TIMER_OFTEN ? PERIOD_NS : 0,
                                     .it_value.tv_nsec = setting == TIMER_OFF ? 0 : PERIOD_NS};
    if (thread->pacer >= 0)
        close(thread->pacer);
    thread->pacer = thread->has_timer && setting == TIMER_OFTEN ? open_pacer(thread->id) : -1;
    if (thread->pacer >= 0)
        thread->in_kernel = time_in_kernel(thread);
    if (thread->has_timer)
        timer_settime(thread->timer, 0, &times, NULL);
}

uint64_t timer_weigh(struct sampled_thread *thread, const siginfo_t *info)
{
    const uint64_t used = thread->used, in_kernel = thread->in_kernel;
    if (info->si_code != SI_TIMER)
        return thread->pacer >= 0 ? PACE_NS : 0;
    thread->used = thread_used(thread);
    if (thread->pacer < 0)
        return thread->used - used;
    thread->in_kernel = MAX(time_in_kernel(thread), in_kernel);
    return thread->in_kernel - in_kernel;
}
