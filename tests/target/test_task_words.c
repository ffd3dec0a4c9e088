/* The events of tasks, from the monitor's words to the trace. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/trace/tasks.h"
#include "tests/support/fake_tasks.h"
#include "tests/support/task_event_text.h"

static struct vpmt_tasks *tasks_of(struct fake_node *node)
{
    return (void *)&node->memory[node->monitor->directory[VPMT_SECTION_TASKS] / 4];
}

static struct trace *finish(struct fake_node *node)
{
    fake_node_pass(node, 10);
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    fake_node_free(node);
    return trace;
}

static uint32_t words_for(struct fake_node *node, uint32_t kind, uint32_t subject, uint32_t late)
{
    const uint32_t before = tasks_of(node)->head;
    vpmt_task_event(node->monitor, kind, subject, late);
    return (tasks_of(node)->head - before) / 4;
}

TEST(an_event_takes_one_word_unless_it_is_late_or_long_after_a_switch)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0xFFFFF000);
    fake_node_pass(node, 4095);
    assert_int_equal(words_for(node, VPMT_TASK_EVENT_GAVE, 255, 0), 1);
    fake_node_pass(node, 1);
    const uint32_t last_kind = VPMT_TASK_EVENT_CHOSE + VPMT_TASK_AMONG_THE_REST + VPMT_TASK_AT_ONCE;
    assert_int_equal(words_for(node, last_kind, 31, 0), 2);
    assert_int_equal(words_for(node, VPMT_TASK_EVENT_DUE, 2, (1U << 23) - 1), 2);
    fake_node_pass(node, 100000000);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_DUE, 3, 1U << 30);
    fake_tasks_run(node, 2);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_MET, 1, 0);
    fake_tasks_run(node, 3);
    struct trace *trace = finish(node);
    assert_string_equal(task_events_text(trace, 0, true),
                        "4095 t1 gave 255, 4096 t1 chose 31 among the rest at once, "
                        "4096 t2 due 8388607 us ago, "
                        "100004096 t3 due 1073741824 us ago, 100004096 t2 met t1");
    struct turn_cursor cursor = trace_seek_turn(trace, 0, 0);
    struct task_turn turn;
    assert_true(trace_next_turn(&cursor, &turn));
    assert_int_equal(turn.end, 100004096 * NS_PER_US);
    trace_close(trace);
}

TEST(a_long_handler_that_wakes_a_task_keeps_its_turn)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    const uint32_t handler = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "h", 0, 0);
    fake_tasks_run(node, 2);
    fake_node_pass(node, 100);
    const uint32_t outer = vpmt_interrupt_switch(node->monitor, handler);
    node->time += 9000;
    vpmt_task_used(node->monitor, vpmt_object(node->monitor, 1, VPMT_OBJECT_QUEUE), VPMT_SENT);
    vpmt_task_wake(node->monitor, 1, VPMT_CALLER, 5);
    vpmt_interrupt_switch(node->monitor, outer);
    struct trace *trace = finish(node);
    assert_string_equal(task_events_text(trace, 0, true), "9100 t1 due 5 us ago");
    int64_t busy[8];
    trace_task_usage(trace, 0, 1, INT64_MAX, busy);
    assert_int_equal(busy[handler - 1], 9000 * NS_PER_US);
    trace_close(trace);
}

/* The hooks have a quick way of their own to log these, except at the ring's end. */
TEST(a_wake_and_a_use_are_dated_right_wherever_the_ring_ends)
{
    static const struct vpmt_task_wait sleep = {.flags = VPMT_WAIT_TIMER};
    for (uint32_t padding = 100; padding < 140; padding++) {
        struct fake_node *node = fake_tasks_start((struct vpmt_config){.size = 4 << 10}, 0);
        const uint32_t handler = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "h", 0, 0);
        vpmt_task_block(node->monitor, 3, &sleep);
        for (uint32_t i = padding; i > 0; i--)
            vpmt_task_switch(node->monitor, 2 - i % 2);
        fake_node_pass(node, 4095);
        vpmt_task_used(node->monitor, VPMT_UNLISTED_OBJECT, VPMT_SENT);
        fake_node_pass(node, 1);
        vpmt_task_used(node->monitor, VPMT_UNLISTED_OBJECT, VPMT_RECEIVED);
        const uint32_t outer = vpmt_interrupt_switch(node->monitor, handler);
        node->time += 9000;
        vpmt_task_wake(node->monitor, 3, VPMT_CALLER, 0);
        vpmt_interrupt_switch(node->monitor, outer);
        struct trace *trace = finish(node);
        assert_string_equal(task_events_text(trace, 0, true),
                            "4095 t1 gave 255, 4096 t1 took 255, 13096 t3 due");
        trace_close(trace);
    }
}

TEST(a_turn_of_a_process_is_an_event_unless_it_begins_with_one)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    const uint32_t process = vpmt_task_make(node->monitor, VPMT_TASK_PROCESS, "p", 0, 0);
    for (uint32_t ticks = 0; ticks < 3; ticks++) {
        fake_node_pass(node, 100);
        vpmt_task_switch(node->monitor, process);
        fake_node_pass(node, ticks % 2);
        if (ticks < 2)
            vpmt_task_event(node->monitor, VPMT_TASK_EVENT_CALLED, 63, 0);
        vpmt_task_switch(node->monitor, 1);
    }
    struct trace *trace = finish(node);
    assert_string_equal(task_events_text(trace, 0, true),
                        "100 p called 63, 200 p ran, 201 p called 63, 301 p ran");
    trace_close(trace);
}

enum { BURST = 3, PERIOD_US = 3000 };

/* Wherever the ring is cut, each moment that is known has all its events. */
static struct interval check_bursts(uint32_t options, int64_t bursts, uint32_t padding)
{
    struct fake_node *node =
        fake_tasks_start((struct vpmt_config){4 << 10, .options = options}, 0xFFFF0000);
    for (uint32_t i = 0; i < (options ? padding : 0); i++)
        vpmt_task_switch(node->monitor, 2 + i % 2);
    for (int64_t burst = 0; burst < bursts; burst++) {
        fake_node_pass(node, PERIOD_US);
        for (uint32_t i = 0; i < BURST; i++) {
            vpmt_task_switch(node->monitor, 1 + i);
            vpmt_task_event(node->monitor, VPMT_TASK_EVENT_TOOK, i, 0);
        }
    }
    for (uint32_t i = 0; i < (options ? 0 : padding); i++)
        vpmt_task_switch(node->monitor, 1 + i % 2);
    struct trace *trace = finish(node);
    const struct interval known = trace_task_events_known(trace, 0);
    struct task_event_cursor cursor = trace_seek_task_event(trace, 0, 0);
    struct task_event event;
    const int64_t period = PERIOD_US * NS_PER_US;
    for (int64_t time = period; time <= known.end; time += period) {
        for (uint32_t i = 0; i < BURST && time >= known.start; i++) {
            assert_true(trace_next_task_event(&cursor, &event));
            assert_int_equal(event.time, time);
            assert_true(event.task == i && event.subject == i);
        }
    }
    assert_false(trace_next_task_event(&cursor, &event));
    assert_true(known.end - known.start > 5 * period);
    trace_close(trace);
    return known;
}

TEST(a_ring_that_has_wrapped_or_stopped_is_known_for_its_part)
{
    const int64_t duration = (200 * PERIOD_US + 10) * NS_PER_US;
    for (uint32_t padding = 0; padding < 2 * BURST; padding++) {
        const struct interval late = check_bursts(0, 200, padding);
        assert_true(late.start > duration / 2 && late.end == duration);
        const struct interval early = check_bursts(VPMT_MODE_STOP, 200, padding);
        assert_true(early.start == 0 && early.end < duration / 2);
    }
}

TEST(nothing_is_known_of_a_monitor_that_does_not_say_that_it_logs_them)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    ((struct vpmt_task *)(tasks_of(node) + 1))->flags &= (uint8_t)~VPMT_TASK_HAS_EVENTS;
    struct trace *trace = finish(node);
    assert_int_equal(trace_task_events_known(trace, 0).end, 0);
    trace_close(trace);
}

TEST(a_word_that_names_no_task_is_left_out)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_MET, 200, 0);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_DUE, 200, 0);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_CHOSE, 200, 0);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_WOKE, VPMT_OTHER_TASKS, 0);
    struct trace *trace = finish(node);
    assert_string_equal(task_events_text(trace, 0, false), "t1 woke other");
    trace_close(trace);
}

static void serve(struct fake_node *node, uint32_t handler, int64_t us)
{
    const uint32_t outer = vpmt_interrupt_switch(node->monitor, handler);
    node->time += us;
    vpmt_interrupt_switch(node->monitor, outer);
}

TEST(a_kernel_that_goes_on_after_the_finish_adds_nothing_until_it_is_rearmed)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    const uint32_t handler = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "h", 0, 0);
    fake_node_pass(node, 600);
    serve(node, handler, 300);
    fake_node_pass(node, 100);
    vpmt_task_event(node->monitor, VPMT_TASK_EVENT_GAVE, 1, 0);
    vpmt_monitor_finish(node->monitor);
    for (uint32_t i = 0; i < 50; i++) { /* for over a wrap of the clock */
        fake_node_pass(node, 100000000);
        serve(node, handler, 50);
        fake_tasks_run(node, i % 3);
        vpmt_task_woke(node->monitor, 3, (uint32_t)node->time);
    }
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_run(trace)->duration, 1000 * NS_PER_US);
    static const int64_t totals[] = {700, 0, 0, 300};
    for (uint32_t task = 0; task < COUNT_OF(totals); task++)
        assert_int_equal(run_task_of(trace_run(trace), 0, task)->busy, totals[task] * NS_PER_US);
    assert_string_equal(task_events_text(trace, 0, true), "1000 t1 gave 1");
    trace_close(trace);

    vpmt_monitor_rearm(node->monitor);
    vpmt_monitor_start(node->monitor);
    serve(node, handler, 200);
    trace = finish(node);
    assert_int_equal(run_task_of(trace_run(trace), 0, handler - 1)->busy, 200 * NS_PER_US);
    trace_close(trace);
}

static uint32_t ring_words(uint32_t count)
{
    struct fake_node *node = fake_node_open((struct vpmt_config){0}, 0);
    vpmt_tasks_open(node->monitor, count);
    const uint32_t bytes = tasks_of(node)->layout.end - tasks_of(node)->layout.start;
    fake_node_free(node);
    return bytes / 4;
}

TEST(the_ring_has_a_quarter_of_the_region_or_for_one_task_an_eighth_or_next_to_nothing)
{
    assert_int_equal(ring_words(0), 6288);
    assert_int_equal(ring_words(1 | VPMT_WITH_RING), 3152);
    assert_int_equal(ring_words(1), 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_takes_one_word_unless_it_is_late_or_long_after_a_switch),
        cmocka_unit_test(a_long_handler_that_wakes_a_task_keeps_its_turn),
        cmocka_unit_test(a_wake_and_a_use_are_dated_right_wherever_the_ring_ends),
        cmocka_unit_test(a_turn_of_a_process_is_an_event_unless_it_begins_with_one),
        cmocka_unit_test(a_ring_that_has_wrapped_or_stopped_is_known_for_its_part),
        cmocka_unit_test(nothing_is_known_of_a_monitor_that_does_not_say_that_it_logs_them),
        cmocka_unit_test(a_word_that_names_no_task_is_left_out),
        cmocka_unit_test(a_kernel_that_goes_on_after_the_finish_adds_nothing_until_it_is_rearmed),
        cmocka_unit_test(
            the_ring_has_a_quarter_of_the_region_or_for_one_task_an_eighth_or_next_to_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
