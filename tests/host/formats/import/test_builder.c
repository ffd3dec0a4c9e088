#include "tests/support/test.h"

#include "host/formats/import/builder.h"

static void begin(struct trace_builder *builder, size_t node_count, const struct warnings *warnings)
{
    struct error error;
    build_init(builder, "a test", warnings);
    for (size_t i = 0; i < node_count; i++)
        assert_int_equal(build_add_node(builder, "task", &error), i);
}

static struct trace *finish(struct trace_builder *builder)
{
    struct error error;
    struct trace *trace = build_finish(builder, "the trace", &error);
    assert_ok(trace);
    build_free(builder);
    return trace;
}

TEST(sorts_spans_and_fills_gaps_with_idle_time)
{
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    struct trace_builder builder;
    begin(&builder, 2, &warnings);
    const uint32_t work = build_add_state(&builder, "work", true, NET_NONE);
    const uint32_t wait = build_add_state(&builder, "wait", false, NET_NONE);
    build_span(&builder, 0, 60, 80, work);
    build_span(&builder, 0, 10, 30, work);
    build_span(&builder, 0, 25, 40, wait);
    build_span(&builder, 0, 65, 70, wait);
    build_event(&builder, 1, &(struct event){.kind = EVENT_MARK, .start = 100, .end = 100});
    struct trace *trace = finish(&builder);
    assert_int_equal(trace_run(trace)->duration, 100);
    assert_int_equal(trace_usage(trace, 0, 0, 100).busy, 40);
    assert_int_equal(trace_usage(trace, 0, 0, 100).known, 100);
    assert_int_equal(trace_usage(trace, 1, 0, 100).known, 0);
    assert_contains(said.data, "2 states began before");
    buffer_free(&said);
    trace_close(trace);
}

TEST(draws_a_grid_of_partners_as_a_grid)
{
    struct trace_builder builder;
    begin(&builder, 16, NULL);
    const struct event big = {.end = 1, .value = 5000}, small = {.end = 1, .value = 4};
    for (uint32_t node = 0; node < 16; node++) {
        if (node % 4 < 3)
            build_message(&builder, node, node + 1, big, big);
        if (node >= 4)
            build_message(&builder, node, node - 4, big, big);
        if (node != 3)
            build_message(&builder, node, 3, small, small);
    }
    struct trace *trace = finish(&builder);
    const struct run_node *nodes = trace_run(trace)->nodes.items;
    for (uint32_t node = 4; node < 16; node++)
        assert_near(hypotf(nodes[node].position.x - nodes[node - 4].position.x,
                           nodes[node].position.y - nodes[node - 4].position.y),
                    1, 0.01);
    assert_int_equal(nodes[5].sent.bytes, 10004);
    assert_int_equal(nodes[3].received.messages, 17);
    trace_close(trace);
}

TEST(an_input_that_changes_during_the_reading_is_an_error)
{
    struct trace_builder builder;
    struct error error;
    begin(&builder, 1, NULL);
    write_text("events", "1 2 3");
    build_add_input(&builder, "events");
    assert_ok(build_check_inputs(&builder, &error));
    write_text("events", "4 5");
    assert_false(build_check_inputs(&builder, &error));
    assert_contains(error.text, "events changed while it was being read");
    build_free(&builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_spans_and_fills_gaps_with_idle_time),
        cmocka_unit_test(draws_a_grid_of_partners_as_a_grid),
        cmocka_unit_test(an_input_that_changes_during_the_reading_is_an_error),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
