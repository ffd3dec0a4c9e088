/* Waiting, its causes and the critical path, on runs small enough to work out on paper. */
#include "tests/support/test.h"

#include "host/analysis/replay/advice.h"
#include "host/analysis/time/histogram.h"
#include "host/trace/messages.h"
#include "tests/support/trace_builder.h"

#define OUT (1U << LANE_OUTPUT(1))
#define IN (1U << LANE_INPUT(3))

struct stretch {
    int64_t end;
    uint32_t lanes; /* or one of these: */
};

#define WORK 0x100U
#define IDLE 0U

static struct trace_builder builder;
static struct trace *trace;
static struct messages messages;
static struct time_use use;
static struct advice advice;

static void script(uint32_t node, const struct stretch *steps)
{
    int64_t start = 0;
    for (; steps->end; start = steps++->end) {
        builder_span(&builder, node, TRACK_PROCESSOR, start, steps->end, steps->lanes == WORK);
        builder_span(&builder, node, TRACK_LINKS, start, steps->end, steps->lanes & ~WORK);
    }
    builder_span(&builder, node, TRACK_PROCESSOR, start, builder.run.duration, SPAN_IDLE);
    builder_span(&builder, node, TRACK_LINKS, start, builder.run.duration, 0);
    builder.run.nodes.items[node].since = start;
}

#define SCRIPT(node, ...) script(node, (struct stretch[]){__VA_ARGS__, {0}})

static void measure(int64_t from, int64_t to)
{
    struct error error;
    trace = builder_open(&builder);
    assert_ok(messages_pair(&messages, trace, &error));
    assert_ok(time_use_measure(&use, trace, from, to, &error));
    struct predictor predictor = {.use = &use};
    assert_ok(advice_find(&advice, &predictor, &error));
    predictor_free(&predictor);
}

static int clean_up(void **state)
{
    (void)state;
    advice_free(&advice);
    time_use_free(&use);
    messages_free(&messages);
    trace_close(trace);
    return 0;
}

static void build_chain(void)
{
    builder_begin(&builder, "pipe p 3", 170);
    SCRIPT(0, {100, WORK}, {110, OUT});
    SCRIPT(1, {110, IN}, {130, WORK}, {140, OUT});
    SCRIPT(2, {140, IN}, {170, WORK});
}

TEST(waiting_goes_back_along_the_chain_to_its_cause)
{
    build_chain();
    measure(0, 170);
    assert_int_equal(use.graph.nodes[2].totals[TIME_WAIT], 130);
    assert_int_equal(use.graph.nodes[2].totals[TIME_TRANSFER], 10);
    assert_int_equal(use.graph.nodes[0].totals[TIME_ENDED], 60);
    assert_near(use.blame.nodes[0], 200, 1e-9);
    assert_near(use.blame.nodes[1], 20, 1e-9);
    assert_near(use.blame.transfers, 10, 1e-9);
    assert_near(use.links.items[0].transferring, 10.0 / 170, 1e-9);
    assert_near(use.links.items[0].receiving, 110.0 / 170, 1e-9);
}

TEST(the_critical_path_crosses_at_each_wait)
{
    build_chain();
    measure(0, 170);
    for (uint32_t node = 0; node < 3; node++) {
        assert_int_equal(use.path.nodes[node].visits, 1);
        assert_int_equal(use.path.nodes[node].time, ((int[]){100, 30, 40})[node]);
    }
    assert_int_equal(use.path.totals[TIME_WORK], 150);
    assert_int_equal(use.path.totals[TIME_TRANSFER], 20);
    assert_int_equal(advice.bottleneck.node, 0);
    assert_int_equal(advice.bottleneck.twice.gain.likely, 50);
}

TEST(a_window_that_ends_during_the_waits_still_finds_their_cause)
{
    build_chain();
    measure(20, 60);
    assert_near(use.blame.nodes[0], 80, 1e-9);
    assert_true(use.path.from == 20 && use.path.to == 60 && advice.bottleneck.node == 0);
}

TEST(an_alt_waits_for_the_sender_that_ends_it_and_a_sleep_for_nobody)
{
    builder_begin(&builder, "pipe p 2", 200);
    SCRIPT(0, {50, WORK}, {60, OUT}, {70, WORK}, {160, OUT});
    SCRIPT(1, {50, IDLE}, {52, WORK}, {60, IN}, {61, WORK}, {150, IDLE}, {152, WORK}, {160, IN});
    measure(0, 200);
    assert_int_equal(use.graph.nodes[1].totals[TIME_WAIT], 50);
    assert_int_equal(use.graph.nodes[1].totals[TIME_SLEEP], 89);
}

TEST(the_largest_times_and_clock_errors_do_not_overflow)
{
    const int64_t late = INT64_MAX - 100;
    builder_begin(&builder, "pipe p 3", INT64_MAX);
    SCRIPT(0, {late, WORK}, {late + 15, OUT});
    SCRIPT(1, {50, IDLE}, {late, WORK}, {late + 20, IN}, {late + 30, WORK});
    SCRIPT(2, {late, WORK}, {late + 1, IDLE});
    for (uint32_t node = 0; node < 3; node++)
        builder.run.nodes.items[node].clock_error = builder.run.nodes.items[node].tick = INT64_MAX;
    measure(0, INT64_MAX);
    assert_near(use.totals[TIME_WORK] / (double)INT64_MAX, 3, 1e-9);
    assert_int_equal(use.graph.nodes[1].totals[TIME_TRANSFER], 20);
    assert_int_equal(use.graph.nodes[1].totals[TIME_SLEEP], 50);

    /* The last node's wait is within a tick of its end, and so is none. */
    const struct filter last = {0, INT64_MAX, .nodes = (bool[]){false, false, true}};
    assert_int_equal(histogram_count(trace, &last).waiting[0].count, 0);
}

TEST(what_a_missing_peer_did_is_unseen)
{
    builder_begin(&builder, "pipe p 2", 100);
    SCRIPT(1, {90, IN}, {100, WORK});
    measure(0, 100);
    assert_int_equal(use.graph.nodes[1].totals[TIME_NO_DETAIL], 90);
    assert_near(use.blame.nodes[0], 0, 0);
    assert_int_equal(use.path.from, 90);
}

TEST(messages_stand_in_where_there_are_no_wires)
{
    builder_begin(&builder, "node a\nnode b", 100);
    SCRIPT(0, {70, WORK}, {72, IDLE});
    SCRIPT(1, {10, WORK}, {80, IDLE}, {100, WORK});
    builder_event(&builder, 0,
                  (struct event){EVENT_SEND, .start = 70, .end = 72, .peer = 1, .value = 8});
    builder_event(&builder, 1,
                  (struct event){EVENT_RECEIVE, .start = 10, .end = 80, .peer = 0, .value = 8});
    builder_event(&builder, 1, (struct event){EVENT_SEND, .start = 99, .end = 99, .peer = 0});
    builder.run.nodes.items[0].events_to = builder.run.nodes.items[1].events_to = 100;
    measure(0, 100);
    assert_int_equal(messages.list.count, 2);
    assert_true(message_is_complete(&messages.list.items[0]));
    assert_true(message_is_unmatched(&messages.list.items[1], trace_run(trace)));
    assert_int_equal(messages_first_after(&messages, 81), 1);
    assert_near(use.blame.nodes[0], 60, 1e-9);
    assert_int_equal(use.path.nodes[0].work, 70);
}

TEST(a_quiet_end_adds_nothing_to_the_gain)
{
    builder_begin(&builder, "pipe p 2", 100000);
    SCRIPT(0, {100, WORK}, {110, OUT});
    SCRIPT(1, {110, IN}, {130, WORK});
    measure(0, 100000);
    assert_int_equal(use.path.quiet, 100000 - 130);
    assert_int_equal(advice.bottleneck.twice.gain.likely, 50);
    assert_int_equal(advice.bottleneck.utmost.gain.likely, 100);
    assert_false(advice.bottleneck.is_clear);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(waiting_goes_back_along_the_chain_to_its_cause, clean_up),
        cmocka_unit_test_teardown(the_critical_path_crosses_at_each_wait, clean_up),
        cmocka_unit_test_teardown(a_window_that_ends_during_the_waits_still_finds_their_cause,
                                  clean_up),
        cmocka_unit_test_teardown(an_alt_waits_for_the_sender_that_ends_it_and_a_sleep_for_nobody,
                                  clean_up),
        cmocka_unit_test_teardown(a_quiet_end_adds_nothing_to_the_gain, clean_up),
        cmocka_unit_test_teardown(the_largest_times_and_clock_errors_do_not_overflow, clean_up),
        cmocka_unit_test_teardown(what_a_missing_peer_did_is_unseen, clean_up),
        cmocka_unit_test_teardown(messages_stand_in_where_there_are_no_wires, clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
