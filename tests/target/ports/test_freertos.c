/* The FreeRTOS hooks, called in the order in which the kernel calls them. */
#include "tests/support/test.h"

#include "base/units.h"
#include "target/ports/freertos/vpmt_freertos.h"
#include "tests/support/fake_node.h"

/* What the hooks use of the kernel. */
#define configTICK_RATE_HZ 1000
#define xTaskGetIdleTaskHandle() IDLE_TASK
typedef uint32_t TickType_t;
static enum task { IDLE_TASK, FIRST_TASK, SECOND_TASK } pxCurrentTCB;
static int uxSchedulerSuspended, xPendedTicks;

struct vpmt_freertos vpmt_freertos;
static struct fake_node *node;

static void switch_to(enum task task)
{
    pxCurrentTCB = task;
    traceTASK_SWITCHED_IN();
}

static void tick_interrupt(int64_t us)
{
    traceISR_ENTER();
    traceTASK_INCREMENT_TICK(0);
    node->time += us;
}

static int start(void **state)
{
    (void)state;
    node = fake_node_start((struct vpmt_config){.tick_hz = configTICK_RATE_HZ}, 0xFFFF0000);
    node->config.build++; /* or the log that is there would be kept */
    vpmt_freertos_start(node->memory, &node->config);
    switch_to(IDLE_TASK);
    return 0;
}

static void assert_totals(int64_t busy_us, int64_t input_us)
{
    vpmt_monitor_finish(vpmt_freertos.monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).known, node->time * NS_PER_US);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, busy_us * NS_PER_US);
    assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS, 0, INT64_MAX).busy[LANE_INPUT(2)],
                     input_us * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(tasks_and_the_interrupt_that_woke_them_count_as_running)
{
    for (int round = 0; round < 50; round++) {
        tick_interrupt(10);
        switch_to(FIRST_TASK);
        vpmt_freertos_link_end(VPMT_INPUT(2));
        node->time += 200;
        vpmt_freertos_link_begin(VPMT_INPUT(2));
        switch_to(SECOND_TASK);
        node->time += 90;
        switch_to(IDLE_TASK);
        node->time += 700;
    }
    assert_totals(50 * 300, 50 * 800 - 10);
}

TEST(ticks_that_wake_no_task_write_nothing)
{
    const uint32_t head = node->monitor->processor.log.head;
    for (int tick = 0; tick < 1000; tick++) {
        tick_interrupt(10);
        traceISR_EXIT();
        node->time += 990;
    }
    assert_int_equal(node->monitor->processor.log.head, head);
    switch_to(FIRST_TASK);
    node->time += 5;
    assert_totals(5, 0);
}

TEST(tickless_sleep_is_idle_and_loses_no_wrap)
{
    vpmt_freertos_link_begin(VPMT_INPUT(2));
    for (int sleep = 0; sleep < 2000; sleep++) {
        TickType_t ticks = UINT32_MAX;
        configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(ticks);
        assert_in_range(ticks * 1000, VPMT_TICK_LIMIT / 4, VPMT_TICK_LIMIT);
        node->time += ticks * 1000;
        traceINCREASE_TICK_COUNT(ticks);
    }
    vpmt_freertos_link_end(VPMT_INPUT(2));
    assert_totals(0, node->time);
}

TEST(replayed_ticks_and_cut_sleeps_do_not_make_the_clock_look_slow)
{
    for (int tick = 0; tick < 100; tick++) {
        uxSchedulerSuspended = 1;
        traceINCREASE_TICK_COUNT(0);
        tick_interrupt(1000);
        traceISR_EXIT();
        uxSchedulerSuspended = 0;
        xPendedTicks = 1;
        traceTASK_INCREMENT_TICK(0);
        xPendedTicks = 0;
    }
    assert_int_equal(node->monitor->ticks, 100);
    assert_totals(0, 0);
}

TEST(a_clock_that_stops_in_tickless_sleep_is_noticed)
{
    for (int round = 0; round < 20; round++) {
        switch_to(FIRST_TASK);
        for (int tick = 0; tick < 30; tick++)
            tick_interrupt(1000);
        switch_to(IDLE_TASK);
        traceINCREASE_TICK_COUNT(70);
    }
    struct buffer said = {0};
    trace_close(fake_node_collect(node, &said));
    assert_contains(buffer_text(&said), "is stuck: it counted 30.0% of the time");
    buffer_free(&said);
    fake_node_free(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(tasks_and_the_interrupt_that_woke_them_count_as_running, start),
        cmocka_unit_test_setup(ticks_that_wake_no_task_write_nothing, start),
        cmocka_unit_test_setup(tickless_sleep_is_idle_and_loses_no_wrap, start),
        cmocka_unit_test_setup(a_clock_that_stops_in_tickless_sleep_is_noticed, start),
        cmocka_unit_test_setup(replayed_ticks_and_cut_sleeps_do_not_make_the_clock_look_slow,
                               start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
