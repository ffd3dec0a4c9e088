/* The communication matrix and the histogram. */
#include "tests/support/test.h"

#include "host/analysis/time/histogram.h"
#include "tests/support/matrix.h"
#include "tests/support/trace_builder.h"

static struct matrix count(const struct trace *trace, struct filter filter)
{
    struct matrix matrix;
    struct error error;
    assert_ok(matrix_count(&matrix, trace, &filter, &error));
    return matrix;
}

static void assert_sent(const struct trace *trace, struct filter filter, int64_t messages,
                        int64_t bytes)
{
    struct matrix matrix = count(trace, filter);
    const struct matrix_cell *cell = matrix_find(&matrix, 0, 1);
    assert_int_equal(cell ? cell->sent.messages : 0, messages);
    assert_int_equal(cell ? cell->sent.bytes : 0, bytes);
    assert_int_equal(cell ? cell->received.messages : 0, messages);
    assert_null(matrix_find(&matrix, 1, 0));
    matrix_free(&matrix);
}

TEST(messages_are_filtered_by_time_node_tag_and_size)
{
    struct trace_builder builder;
    builder_begin(&builder, "node n[3]", 100);
    for (uint32_t i = 0; i < 3; i++)
        builder.run.nodes.items[i].events_to = 100;
    for (uint32_t i = 0; i < 4; i++) {
        struct event event = {EVENT_SEND, 0,           20 * i,       20 * i + 5,
                              .peer = 1,  .serial = i, .tag = i % 2, .value = 1 << i};
        builder_event(&builder, 0, event);
        event.kind = EVENT_RECEIVE;
        event.peer = event.tag = 0;
        builder_event(&builder, 1, event);
    }
    struct trace *trace = builder_open(&builder);
    assert_sent(trace, (struct filter){.to = 100}, 4, 15);
    assert_sent(trace, (struct filter){.from = 10, .to = 50}, 2, 6);
    assert_sent(trace, (struct filter){.to = 100, .has_tag = true, .tag = 1}, 2, 10);
    assert_sent(trace,
                (struct filter){.to = 100, .has_sizes = true, .least_bytes = 4, .most_bytes = 8}, 2,
                12);
    assert_sent(trace, (struct filter){.to = 100, .nodes = (bool[]){false, true, false}}, 4, 15);
    assert_sent(trace, (struct filter){.to = 100, .nodes = (bool[]){false, false, true}}, 0, 0);
    trace_close(trace);
}

TEST(without_events_transfers_are_counted_and_bytes_are_unknown)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", 100);
    for (int64_t start = 0; start < 100; start += 10) {
        builder_span(&builder, 0, TRACK_LINKS, start, start + 10,
                     start % 20 ? 1U << LANE_OUTPUT(1) : 0);
        builder_span(&builder, 1, TRACK_LINKS, start, start + 10,
                     start % 20 ? 1U << LANE_INPUT(3) : 0);
    }
    struct trace *trace = builder_open(&builder);
    assert_sent(trace, (struct filter){.to = 100}, 5, RUN_UNKNOWN);
    assert_sent(trace, (struct filter){.to = 55}, 2, RUN_UNKNOWN);
    trace_close(trace);
}

TEST(lengths_fall_into_round_bins)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", 10000);
    builder_load(&builder, 0, 1000, 200);
    builder.run.nodes.items[0].since = 9200;
    struct trace *trace = builder_open(&builder);
    const struct histogram histogram = histogram_count(trace, &(struct filter){.to = 10000});
    assert_int_equal(histogram_bin_start(histogram.first), 200);
    assert_int_equal(histogram_bin_start(histogram.end), 1000);
    assert_int_equal(histogram.running[histogram.first].count, 10);
    assert_int_equal(histogram.waiting[histogram.end - 1].count, 9);
    assert_near(histogram.waiting[histogram.end - 1].time, 7200, 0);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_filtered_by_time_node_tag_and_size),
        cmocka_unit_test(without_events_transfers_are_counted_and_bytes_are_unknown),
        cmocka_unit_test(lengths_fall_into_round_bins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
