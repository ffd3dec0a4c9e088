#include "tests/support/test.h"

#include "base/random.h"
#include "host/trace/event_edges.h"
#include "tests/support/trace_builder.h"

enum { DURATION = 30000, COUNT = 20000, KINDS = 1 << EVENT_SEND | 1 << EVENT_PHASE };

/* Written as they end, with many ties, and a few that reach back over several chunks. */
static void add_events(struct trace_builder *builder)
{
    uint64_t seed = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        const int64_t end = (int64_t)i * DURATION / COUNT / 4 * 4;
        const int64_t length = (int64_t)random_below(&seed, i % 4000 == 3999 ? 9000 : 9);
        builder_event(builder, 0,
                      (struct event){random_below(&seed, 3), 0, MAX(end - length, 0), end,
                                     .serial = i, .value = i});
    }
}

static void check_edges(const struct trace *trace, const struct trace_builder *builder,
                        int64_t from, int64_t to)
{
    static uint8_t seen[COUNT];
    memset(seen, 0, sizeof seen);
    struct event_edges edges;
    event_edges_open(&edges, trace, 0, from, to, KINDS);
    int64_t last = -1;
    for (struct event_edge edge; event_edges_next(&edges, &edge);) {
        const struct event *event = edge.event;
        const int rank = !edge.is_end ? 1 : event->start < event->end ? 0 : 2;
        const int64_t place = (edge.time * 3 + rank) * COUNT + event->serial;
        assert_true(place > last);
        last = place;
        assert_int_equal(edge.time, edge.is_end ? event->end : event->start);
        assert_int_equal(event->value, event->serial);
        assert_int_equal(seen[event->serial]++, edge.is_end);
    }
    assert_false(edges.failed);
    event_edges_close(&edges);
    for (size_t i = 0; i < COUNT; i++) {
        const struct event *event = &builder->events.items[i].event;
        const bool is_wanted = KINDS >> event->kind & 1 && event->end >= from && event->start <= to;
        assert_int_equal(seen[i], 2 * is_wanted);
    }
}

TEST(each_event_starts_and_ends_in_order)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1, DURATION);
    add_events(&builder);
    struct buffer bytes = builder_bytes(&builder);
    struct error error;
    struct trace *trace = trace_open_bytes(&bytes, "test", NULL, &error);
    assert_ok(trace);
    check_edges(trace, &builder, 0, DURATION);
    check_edges(trace, &builder, 10000, 17000);
    check_edges(trace, &builder, 400, 400);
    trace_close(trace);
    builder_free(&builder);
}

TEST(a_cursor_of_zeros_has_no_edges)
{
    struct event_edges edges = {0};
    assert_false(event_edges_next(&edges, &(struct event_edge){0}));
    event_edges_close(&edges);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_starts_and_ends_in_order),
        cmocka_unit_test(a_cursor_of_zeros_has_no_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
