/* A node may stop after any store. A child process runs the compiled monitor one machine
 * instruction at a time, and its region is collected whenever a byte of it has changed. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/trace/task_events.h"
#include "tests/support/fake_tasks.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vpmt/profile.h>
#include <vpmt/stacks.h>

enum { MESSAGE_BYTES = 7, LONG_QUIET_US = (1 << 30) + 2 * FAKE_TICK_PERIOD };

struct shared {
    uint32_t lock_depth;
    struct fake_node node;
};

static bool has_tasks(const struct fake_node *node)
{
    return ((const struct vpmt_region *)node->memory)->directory[VPMT_SECTION_TASKS];
}

/* So that each event says when it was. */
static uint32_t lateness_at(int64_t us)
{
    return 1 + (uint32_t)(us % 997);
}

/* Events of three words, two and one, and a poll. */
static void log_task_events(struct fake_node *node)
{
    static const struct vpmt_task_wait wait = {.objects = VPMT_UNLISTED_OBJECT,
                                               .flags = VPMT_WAIT_TIMER};
    for (int i = 0; i < 4; i++) {
        fake_node_pass(node, i % 2 ? 10 : 5000);
        vpmt_task_event(node->monitor, VPMT_TASK_EVENT_DUE, 3, lateness_at(node->time));
    }
    fake_tasks_run(node, 1);
    vpmt_task_block(node->monitor, 1, &wait);
    vpmt_task_wake(node->monitor, 1, VPMT_OTHER_TASKS, 0);
    vpmt_task_timed_out(node->monitor);
    vpmt_task_used(node->monitor, VPMT_UNLISTED_OBJECT, VPMT_RECEIVED);
}

/* All but the late ones come as their task begins to run. */
static void assert_true_task_events(const struct trace *trace, const truth *changes)
{
    struct task_event_cursor cursor = trace_seek_task_event(trace, 0, 0);
    for (struct task_event event; trace_next_task_event(&cursor, &event);) {
        bool is_true = event.kind == TASK_DUE && event.task == 2 &&
                       event.value == lateness_at(event.time / NS_PER_US) * NS_PER_US;
        for (size_t i = 0; event.value == 0 && i < changes->count; i++)
            is_true |=
                changes->items[i].time == event.time && changes->items[i].state >> event.task & 1;
        if (!is_true)
            fail_msg("task %u had no event of kind %d and value %lld at %lld ns", event.task,
                     event.kind, (long long)event.value, (long long)event.time);
    }
}

/* At more addresses than a small table has room for. */
static void take_samples(struct fake_node *node, uint32_t count)
{
    fake_tasks_run(node, 2);
    for (uint32_t i = 0; i < count; i++)
        vpmt_profile_sample(node->monitor, 2 * (i % 2 ? (uint32_t)node->time + i : 1), 0);
}

static void switch_tasks(struct fake_node *node, int64_t quiet_us)
{
    uint64_t seed = 6;
    fake_tasks_churn(node, &seed, 70, 50);
    log_task_events(node);
    take_samples(node, 24);
    fake_node_pass(node, quiet_us);
    fake_tasks_churn(node, &seed, 30, 50);
    vpmt_monitor_halt(node->monitor, "the end", 2);
}

/* Crosses segments, the rings' ends, peaks' periods and markers. A long quiet wraps the clock. */
static void act(struct fake_node *node, int64_t quiet_us)
{
    uint64_t seed = 6;
    struct vpmt_sync message;
    if (has_tasks(node)) {
        switch_tasks(node, quiet_us);
        return;
    }
    fake_node_churn(node, &seed, 90, 50);
    vpmt_monitor_count(node->monitor, VPMT_SENT, MESSAGE_BYTES);
    vpmt_sync_ask(node->monitor, &message);
    vpmt_sync_answer(node->monitor, 1, &message);
    vpmt_sync_take(node->monitor, 0, VPMT_SYNC_AFTER, &message);
    vpmt_monitor_wait_on(node->monitor, 0, VPMT_WAIT_TIMER, VPMT_NO_PEER, 1);
    fake_node_pass(node, quiet_us);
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
    const struct run_traffic sent = trace_run(trace)->nodes.items[0].sent;
    assert_false(trace_run(trace)->is_partial);
    if (stopped->config.options & VPMT_COUNTS_TRAFFIC)
        assert_true(sent.messages >= 0 && sent.messages <= 1 &&
                    (sent.bytes == 0 || sent.bytes == MESSAGE_BYTES));
    assert_true(duration <= stopped->time * NS_PER_US);
    if (!(stopped->config.options & VPMT_MODE_STOP))
        assert_all_known(trace, &stopped->config);
    if (has_tasks(stopped))
        assert_true_tasks(trace, changes);
    else
        assert_true_part(trace, changes);
    assert_true_task_events(trace, changes);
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
    assert_false(trace_run(trace)->is_partial);
    assert_int_equal(trace_usage(trace, 0, end - 20 * NS_PER_S, end).busy, 20 * NS_PER_S);
    assert_int_equal(trace_run(trace)->nodes.items[0].status, NODE_FINISHED);
    trace_close(trace);
}

static pid_t start_stepped_child(struct shared *shared, int64_t quiet_us)
{
    const pid_t child = fork();
    if (child == 0) {
        fake_lock_depth = &shared->lock_depth;
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(1);
        raise(SIGSTOP);
        act(&shared->node, quiet_us);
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

static struct fake_node *churned(struct vpmt_config config, int changes)
{
    struct fake_node *node = fake_node_start(config, 0xE0000000);
    uint64_t seed = 7;
    fake_node_churn(node, &seed, changes, 50);
    return node;
}

static void stop_after_every_store(struct fake_node *whole, int64_t quiet_us)
{
    const struct vpmt_config config = whole->config;
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    shared->node = *whole;
    shared->node.monitor = (vpmt_monitor *)shared->node.memory;
    const pid_t child = start_stepped_child(shared, quiet_us);
    act(whole, quiet_us);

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
    assert_true(whole->monitor->processor.log.laps &&
                (whole->monitor->first_bank.log.laps || has_tasks(whole)));
    munmap(shared, sizeof *shared);
}

TEST(in_ring_mode_with_events)
{
    struct fake_node *node = churned(
        (struct vpmt_config){VPMT_MIN_RESERVE, .options = VPMT_EVENTS | VPMT_CONTINUE_ON_RESET},
        170);
    stop_after_every_store(node, LONG_QUIET_US);
    fake_node_free(node);
}

TEST(in_stop_mode)
{
    struct fake_node *node =
        churned((struct vpmt_config){VPMT_MIN_RESERVE, .options = VPMT_MODE_STOP}, 60);
    stop_after_every_store(node, LONG_QUIET_US);
    fake_node_free(node);
}

TEST(with_tasks)
{
    uint64_t seed = 7;
    struct fake_node *node = fake_tasks_start((struct vpmt_config){.size = 4 << 10}, 0xE0000000);
    fake_tasks_churn(node, &seed, 200, 50);
    stop_after_every_store(node, 3 * FAKE_TICK_PERIOD);
    fake_node_free(node);
}

TEST(with_stacks_and_a_profile)
{
    uint64_t seed = 7;
    struct fake_node *node = fake_node_open((struct vpmt_config){.size = 8 << 10}, 0xE0000000);
    vpmt_tasks_open(node->monitor, FAKE_TASKS);
    vpmt_stacks_open(node->monitor, NULL, NULL);
    vpmt_profile_open(node->monitor, VPMT_PROFILE_OF_REGISTERS);
    fake_tasks_begin(node);
    assert_true(node->monitor->directory[VPMT_SECTION_STACKS] &&
                node->monitor->directory[VPMT_SECTION_PROFILE]);
    take_samples(node, 3000);
    fake_tasks_churn(node, &seed, 500, 50);
    stop_after_every_store(node, FAKE_TICK_PERIOD);
    fake_node_free(node);
}

/* The next checkpoint of the log is the one that doubles its stride, and is a few words away. */
static bool is_about_to_thin(const volatile struct vpmt_log *log)
{
    return log->stride == 2 && log->count + 1 == 2 * log->layout.slots &&
           log->limit - log->head <= 16;
}

TEST(in_every_kind_of_log_while_the_overview_thins)
{
    const struct vpmt_config config = {20 << 10, .links = 1 | 1U << 28, .buses = 3U << 28,
                                       .options = VPMT_CONTINUE_ON_RESET | VPMT_COUNTS_TRAFFIC};
    const uint32_t indexes[] = {VPMT_PROCESSOR_LOG, VPMT_LINK_LOG(7), VPMT_BUS_LOG(7)};
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        struct fake_node *node = churned(config, 0);
        const struct vpmt_log *log =
            (const void *)&node
                ->memory[node->monitor->directory[VPMT_SECTION_LOGS + indexes[i]] / 4];
        assert_true(log->layout.slots > 0);
        for (uint64_t seed = i; !is_about_to_thin(log);)
            fake_node_churn(node, &seed, 1, 5000);
        stop_after_every_store(node, FAKE_TICK_PERIOD);
        assert_int_equal(log->stride, 4);
        fake_node_free(node);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_ring_mode_with_events),
        cmocka_unit_test(in_stop_mode),
        cmocka_unit_test(with_tasks),
        cmocka_unit_test(with_stacks_and_a_profile),
        cmocka_unit_test(in_every_kind_of_log_while_the_overview_thins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
