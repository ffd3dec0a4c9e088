#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/tasks.h"
#include "tests/support/fake_tasks.h"

void fake_tasks_begin(struct fake_node *node)
{
    static const char *const names[FAKE_TASKS] = {"t1", "t2", "t3"};
    for (uint32_t i = 0; i < FAKE_TASKS; i++)
        assert_int_equal(vpmt_task_make(node->monitor, VPMT_TASK_THREAD, names[i], 0, i), i + 1);
    vpmt_monitor_start(node->monitor);
    fake_tasks_run(node, 1);
}

struct fake_node *fake_tasks_start(struct vpmt_config config, uint32_t clock_offset)
{
    struct fake_node *node = fake_node_open(config, clock_offset);
    vpmt_tasks_open(node->monitor, 0);
    fake_tasks_begin(node);
    return node;
}

void fake_tasks_run(struct fake_node *node, uint32_t task)
{
    static const struct vpmt_task_wait sleep = {.flags = VPMT_WAIT_TIMER, .peer = VPMT_NO_PEER};
    if (node->state)
        vpmt_task_block(node->monitor, VPMT_CALLER, &sleep);
    node->state = task ? 1U << TRUTH_RUNNING_BIT | 1U << (task - 1) : 0;
    truth_add(&node->truth, node->time * NS_PER_US, node->state);
    vpmt_task_wake(node->monitor, task, VPMT_OTHER_TASKS, 0);
    if (task)
        vpmt_task_switch(node->monitor, task);
    else
        vpmt_monitor_idle(node->monitor);
}

void fake_tasks_churn(struct fake_node *node, uint64_t *seed, int count, int64_t longest_us)
{
    for (int i = 0; i < count; i++) {
        fake_node_pass(node, (int64_t)random_below(seed, (uint64_t)longest_us + 1));
        fake_tasks_run(node, (uint32_t)random_below(seed, FAKE_TASKS + 1));
    }
}

/* Only the changes that matter, since a truth is read from its start. */
static truth from_time(const truth *changes, int64_t time)
{
    size_t after;
    array_bisect(after, 0, changes->count, changes->items[after].time <= time);
    after = MAX(after, 1) - 1;
    return (truth){.items = changes->items + after, .count = changes->count - after};
}

int64_t assert_true_tasks(const struct trace *trace, const truth *changes)
{
    const struct run *run = trace_run(trace);
    int64_t unknown = 0;
    for (uint32_t task = 0; task < MIN(run->nodes.items->tasks.count, FAKE_TASKS); task++)
        if (run_task_of(run, 0, task)->busy != RUN_UNKNOWN)
            assert_int_equal(run_task_of(run, 0, task)->busy,
                             truth_between(changes, (int)task, 0, run->duration).time);
    struct task_cursor cursor = trace_seek_task_span(trace, 0, 0);
    for (struct task_span span; trace_next_task_span(&cursor, run->duration, &span);) {
        const truth rest = from_time(changes, span.start);
        if (span.task == SPAN_UNKNOWN)
            unknown += span.busy;
        else
            assert_int_equal(span.busy,
                             truth_between(&rest, (int)span.task, span.start, span.end).time);
    }
    return unknown;
}
