/* Efficiency and traffic in a window. */
#include "tests/support/test.h"

#include "host/analysis/time/efficiency.h"
#include "host/trace/traffic.h"
#include "tests/support/trace_builder.h"

TEST(unknown_time_and_unknown_nodes_are_left_out)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 3, 1000);
    builder_load(&builder, 0, 100, 20);
    builder_span(&builder, 1, TRACK_PROCESSOR, 0, 400, SPAN_RUNNING);
    builder_span(&builder, 1, TRACK_PROCESSOR, 400, 500, SPAN_IDLE);
    struct trace *trace = builder_open(&builder);

    struct efficiency efficiency = efficiency_measure(trace, 0, 1000, NULL);
    assert_int_equal(efficiency.known_nodes, 2);
    assert_near(efficiency.mean, 0.5, 1e-12);
    assert_near(efficiency.load_balance, 0.625, 1e-12);
    assert_near(efficiency.communication, 0.8, 1e-12);

    efficiency = efficiency_measure(trace, 450, 500, NULL);
    assert_true(efficiency.mean == 0 && isnan(efficiency.load_balance));
    assert_true(isnan(efficiency_measure(trace, 1000, 2000, NULL).mean));
    trace_close(trace);
}

static void assert_traffic(const struct trace *trace, int64_t from, int64_t to, int64_t messages,
                           int64_t bytes)
{
    const struct run_traffic traffic = traffic_measure(trace, from, to);
    assert_int_equal(traffic.messages, messages);
    assert_int_equal(traffic.bytes, bytes);
}

TEST(traffic_comes_from_totals_then_events_then_links)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1, 1000);
    struct run_node *node = &builder.run.nodes.items[0];
    node->sent = (struct run_traffic){10, 80};
    node->events_from = 500;
    node->events_to = 1000;
    builder_add(&builder, 0, TRACK_LINKS, (struct span){0, 200, SPAN_OVERVIEW, .totals = {20}});
    for (int64_t time = 200; time < 1000; time += 100) {
        builder_span(&builder, 0, TRACK_LINKS, time, time + 90, 1U << LANE_INPUT(0));
        builder_span(&builder, 0, TRACK_LINKS, time + 90, time + 100, 1U << LANE_OUTPUT(1));
        builder_event(&builder, 0,
                      (struct event){EVENT_SEND, 0, time + 90, time + 100, .value = 8});
    }
    builder_event(&builder, 0, (struct event){EVENT_SEND, EVENT_UNFINISHED, 995, 1000, .value = 8});
    struct trace *trace = builder_open(&builder);
    assert_traffic(trace, 0, 1000, 10, 80);
    assert_traffic(trace, 500, 700, 2, 16);
    assert_traffic(trace, 700, 1000, 3, 24);
    assert_traffic(trace, 300, 700, 4, RUN_UNKNOWN);
    assert_traffic(trace, 300, 1000, 7, RUN_UNKNOWN);
    assert_traffic(trace, 100, 700, RUN_UNKNOWN, RUN_UNKNOWN);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_time_and_unknown_nodes_are_left_out),
        cmocka_unit_test(traffic_comes_from_totals_then_events_then_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
