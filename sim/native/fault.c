#include "sim/native/fault.h"

#include "base/units.h"
#include "sim/native/node.h"

#include <time.h>

#define NULL_PAGES 65536U

/* The compiler puts no hook in `for (;;);`, so a watchdog timer looks for that. If one node is in
 * such a loop, thousands may be, so the next check comes sooner. */
#define WATCHDOG_NS (10 * NS_PER_MS)
#define QUICK_WATCHDOG_NS (50 * NS_PER_US)
#define MOST_STUCK_CHECKS 30
#define WATCHDOG_SIGNAL SIGVTALRM /* gdb passes it on in silence */

static const struct {
    int signal;
    const char *reason;
} causes[] = {
    {SIGSEGV, "segmentation fault"},
    {SIGBUS, "bus error"},
    {SIGFPE, "arithmetic fault, such as division by zero"},
    {SIGILL, "illegal instruction"},
    {SIGTRAP, "trap instruction"},
    {SIGABRT, "aborted by the C library"},
    {WATCHDOG_SIGNAL, NULL},
};

/* Handlers belong to the whole process. */
static struct {
    struct sigaction old_actions[COUNT_OF(causes)];
    stack_t old_stack;
    timer_t timer;
    const struct node *stuck_node;
    int stuck_checks;
    _Alignas(max_align_t) char stack[1 << 17];
} handlers;

static void set_watchdog(int64_t ns)
{
    const struct itimerspec times = {{.tv_nsec = WATCHDOG_NS}, {.tv_nsec = ns}};
    timer_settime(handlers.timer, 0, &times, NULL);
}

/* Whether the node has kept the processor long after Ctrl+C, as it would in getchar(). */
static bool is_stuck(const struct node *node)
{
    if (!world_is_interrupted(node->world))
        return false;
    handlers.stuck_checks = node == handlers.stuck_node ? handlers.stuck_checks + 1 : 0;
    handlers.stuck_node = node;
    return handlers.stuck_checks > MOST_STUCK_CHECKS;
}

static void check_node(struct node *node, struct fiber_point point)
{
    const void *code = (const void *)point.code;
    const bool is_looping = instance_address(&node->instance, code) && fiber_is_empty_loop(code);
    if (is_looping)
        set_watchdog(QUICK_WATCHDOG_NS);
    if (is_looping || is_stuck(node)) {
        node->interrupted = point;
        node_spin();
    }
}

static const char *reason_for(size_t cause, const siginfo_t *details)
{
    const bool has_address = details->si_signo == SIGSEGV && details->si_code != SI_KERNEL;
    if (has_address && node_is_beyond_stack(details->si_addr))
        return NODE_STACK_OVERRUN;
    if (has_address && (uintptr_t)details->si_addr < NULL_PAGES)
        return "segmentation fault: NULL pointer";
    if (has_address && heap_holds(details->si_addr))
        return "segmentation fault: beyond a block from malloc";
    return causes[cause].reason;
}

static void handle(int signal, siginfo_t *details, void *context)
{
    struct node *node = node_running();
    size_t cause = 0;
    while (causes[cause].signal != signal)
        cause++;
    if (node && signal == WATCHDOG_SIGNAL) {
        check_node(node, fiber_interrupted_point(context));
    } else if (node) {
        node->interrupted = fiber_interrupted_point(context);
        node_crash(reason_for(cause, details));
    } else if (signal != WATCHDOG_SIGNAL) { /* the simulator itself has crashed */
        sigaction(signal, &handlers.old_actions[cause], NULL);
        raise(signal);
    }
}

bool fault_catch_signals(struct error *error)
{
    struct sigevent watchdog = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    if (timer_create(CLOCK_MONOTONIC, &watchdog, &handlers.timer) != 0)
        return fail_errno(error, "cannot make a timer");
    sigaltstack(&(stack_t){.ss_sp = handlers.stack, .ss_size = sizeof handlers.stack},
                &handlers.old_stack);
    /* A handler may never return, so it must block no signal. */
    const struct sigaction action = {.sa_sigaction = handle,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        sigaction(causes[i].signal, &action, &handlers.old_actions[i]);
    handlers.stuck_node = NULL;
    set_watchdog(WATCHDOG_NS);
    return true;
}

void fault_release_signals(void)
{
    timer_delete(handlers.timer);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        sigaction(causes[i].signal, &handlers.old_actions[i], NULL);
    sigaltstack(&handlers.old_stack, NULL);
}
