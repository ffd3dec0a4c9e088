/* A node may stop after any store. A child process runs the compiled monitor one machine
 * instruction at a time, and its region is collected whenever a byte of it has changed. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/fake_node.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

struct shared {
    uint32_t lock_depth;
    struct fake_node node;
};

/* Crosses blocks, the rings' ends, a doubling of the stride, markers and a wrap of the clock. */
static void act(struct fake_node *node)
{
    uint64_t seed = 6;
    fake_node_churn(node, &seed, 90, 50);
    vpmt_monitor_wait_on(node->monitor, 0, VPMT_WAIT_TIMER, VPMT_NO_PEER, 1);
    fake_node_pass(node, (1 << 30) + 2 * FAKE_TICK_PERIOD);
    vpmt_monitor_clear_waits(node->monitor);
    for (uint32_t i = 0; i < 6; i++) {
        const uint32_t site = vpmt_monitor_site(node->monitor, "step", "act.c", 1);
        vpmt_monitor_event(node->monitor,
                           &(struct vpmt_event){.what = VPMT_EVENT_WHAT(VPMT_EVENT_COUNTER, site),
                                                .value = {(uint32_t)node->time, 0}});
        fake_node_churn(node, &seed, 5, 50);
    }
    vpmt_monitor_halt(node->monitor, "the end", 2);
}

static bool assert_true_event(void *context, const struct event *event)
{
    assert_string_equal(names_text(&trace_run(context)->texts, event->name), "step");
    assert_int_equal(event->start, MIN(event->value * NS_PER_US, trace_run(context)->duration));
    return true;
}

static void assert_true_region(const struct fake_node *stopped, const truth *changes)
{
    struct trace *trace = fake_node_collect(stopped, NULL);
    const int64_t duration = trace_run(trace)->duration;
    assert_true(duration <= stopped->time * NS_PER_US);
    if (!(stopped->config.options & VPMT_MODE_STOP))
        assert_int_equal(trace_usage(trace, 0, 0, duration).known, duration);
    assert_true_part(trace, changes);
    trace_visit_events(trace, 0, 0, duration, assert_true_event, trace);
    trace_close(trace);
}

/* With on_reset=continue, a reset at that store must leave a log that can go on. */
static void assert_continues(const struct fake_node *stopped)
{
    static struct fake_node node;
    memcpy(&node, stopped, offsetof(struct fake_node, memory) + stopped->config.size);
    *fake_lock_depth = 0;
    node.monitor = vpmt_monitor_open(node.memory, &node.config);
    vpmt_monitor_continue(node.monitor);
    vpmt_monitor_start(node.monitor);
    fake_node_pass(&node, 20000000);
    vpmt_monitor_finish(node.monitor);
    struct trace *trace = fake_node_collect(&node, NULL);
    const int64_t end = trace_run(trace)->duration;
    assert_int_equal(trace_usage(trace, 0, end - 20 * NS_PER_S, end).busy, 20 * NS_PER_S);
    assert_int_equal(trace_run(trace)->nodes.items[0].status, NODE_FINISHED);
    trace_close(trace);
}

static pid_t start_stepped_child(struct shared *shared)
{
    const pid_t child = fork();
    if (child == 0) {
        fake_lock_depth = &shared->lock_depth;
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(1);
        raise(SIGSTOP);
        act(&shared->node);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!WIFSTOPPED(status))
        fail_msg("this test needs ptrace, which is not allowed here");
    return child;
}

/* Texts are long, so they are copied outside the lock. */
static bool differs_only_in_text(const uint32_t *before, const struct fake_node *node)
{
    const struct vpmt_region *region = (const void *)node->memory;
    for (size_t at = 0; at < node->config.size; at += 4)
        if (before[at / 4] != node->memory[at / 4] &&
            (at < offsetof(struct vpmt_region, reason) ||
             at > offsetof(struct vpmt_region, reason_check)) &&
            (!region->events.sites || at < region->events.sites))
            return false;
    return true;
}

static void stop_after_every_store(struct vpmt_config config, int churn_before)
{
    struct fake_node *whole = fake_node_start(config, 0xE0000000);
    uint64_t seed = 7;
    fake_node_churn(whole, &seed, churn_before, 50);
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    shared->node = *whole;
    shared->node.monitor = (vpmt_monitor *)shared->node.memory;
    const pid_t child = start_stepped_child(shared);
    act(whole);

    static uint32_t last[VPMT_DEFAULT_RESERVE / 4];
    const size_t size = config.size;
    memcpy(last, shared->node.memory, size);
    int status = 0, stores = 0;
    while (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 &&
           waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        if (memcmp(last, shared->node.memory, size) == 0)
            continue;
        /* No interrupt can come between stores. */
        assert_true(shared->lock_depth > 0 || differs_only_in_text(last, &shared->node));
        memcpy(last, shared->node.memory, size);
        assert_true_region(&shared->node, &whole->truth);
        if (config.options & VPMT_CONTINUE_ON_RESET)
            assert_continues(&shared->node);
        stores++;
    }
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 0);
    assert_memory_equal(last, whole->memory, size);
    assert_true(stores > 2 * 120); /* a word and a head for each change that act() makes */
    assert_true(whole->monitor->processor.log.laps && whole->monitor->first_bank.log.laps);
    munmap(shared, sizeof *shared);
    fake_node_free(whole);
}

TEST(in_ring_mode_with_events)
{
    stop_after_every_store(
        (struct vpmt_config){VPMT_MIN_RESERVE, .options = VPMT_EVENTS | VPMT_CONTINUE_ON_RESET},
        170);
}

TEST(in_stop_mode)
{
    stop_after_every_store((struct vpmt_config){VPMT_MIN_RESERVE, .options = VPMT_MODE_STOP}, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_ring_mode_with_events),
        cmocka_unit_test(in_stop_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
