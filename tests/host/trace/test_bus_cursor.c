/* A schedule that takes several slices is drawn as tracks, and must be found again. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/trace/bus_cursor.h"
#include "tests/support/trace_builder.h"

/* The first three talk all the time. The fourth waits for the line for most of the run, and the
 * last two have another bus, and one transfer nearly as long as the run. */
enum { TALKERS = 3, STARVED = 3, SLOW = 4, NODES = 6, TRANSFERS = 50000, PERIOD = 1000 };
enum { END = (TRANSFERS + 1) * PERIOD, LONG_START = 1234, LONG_END = END / 4 * 3 + 77 };

static struct bus_transfer plan[TRANSFERS];

static void draw(struct trace_builder *builder, uint32_t node, enum track track, int64_t start,
                 int64_t end, uint32_t lane)
{
    builder_span(builder, node, track, 0, start, 0); /* the writer cuts it to what is left */
    builder_span(builder, node, track, start, end, 1U << lane);
}

static void draw_transfer(struct trace_builder *builder, struct bus_transfer at)
{
    draw(builder, at.sender, TRACK_LINKS, at.ready, at.end, LANE_OUTPUT(0));
    draw(builder, at.sender, TRACK_BUSES, at.ready, at.start, LANE_AWAITS_LINE(0));
    draw(builder, at.sender, TRACK_BUSES, at.start, at.end, LANE_HOLDS_LINE(0));
    draw(builder, at.receiver, TRACK_LINKS, at.start - 10, at.end, LANE_INPUT(0));
}

/* The clocks claim to be poor, so only the survey of all the slices lets them be trusted. */
static struct trace *open_plan(void)
{
    struct trace_builder builder;
    builder_begin(&builder, "node n[6]\nbus a n[0].0 n[1].0 n[2].0 n[3].0\nbus b n[4].0 n[5].0",
                  END);
    uint64_t seed = 1;
    for (int64_t i = 0; i < TRANSFERS; i++) {
        const uint32_t from = (uint32_t)random_below(&seed, TALKERS);
        const uint32_t to = (from + 1 + (uint32_t)random_below(&seed, TALKERS - 1)) % TALKERS;
        const int64_t start = i * PERIOD + 100,
                      end = start + 500 + (int64_t)random_below(&seed, 300);
        plan[i] = i == TRANSFERS - 1 ? (struct bus_transfer){0, STARVED, to, 5, start, end}
                                     : (struct bus_transfer){0, from, to, start - 50, start, end};
        draw_transfer(&builder, plan[i]);
    }
    draw_transfer(&builder, (struct bus_transfer){1, SLOW, SLOW + 1, 1000, LONG_START, LONG_END});
    for (uint32_t node = 0; node < NODES; node++) {
        builder_span(&builder, node, TRACK_LINKS, 0, END, 0);
        builder_span(&builder, node, TRACK_BUSES, 0, END, 0);
        builder.run.nodes.items[node].clock_error = 5 * PERIOD;
    }
    return builder_open(&builder);
}

TEST(slices_give_each_transfer_once_whole_and_in_order)
{
    struct trace *trace = open_plan();
    struct bus_cursor cursor;
    size_t counts[2] = {0, 0};
    int64_t last = 0;
    bus_cursor_open(&cursor, trace, 0, END);
    for (struct bus_transfer found; bus_cursor_next(&cursor, &found); counts[found.bus]++) {
        const struct bus_transfer slow = {1, SLOW, SLOW + 1, 1000, LONG_START, LONG_END};
        assert_true(counts[0] < TRANSFERS);
        const struct bus_transfer *planned = found.bus ? &slow : &plan[counts[0]];
        assert_int_equal(found.sender, planned->sender);
        assert_int_equal(found.receiver, planned->receiver);
        assert_int_equal(found.ready, planned->ready);
        assert_int_equal(found.start, planned->start);
        assert_int_equal(found.end, planned->end);
        assert_true(bus_transfer_middle(&found) >= last);
        last = bus_transfer_middle(&found);
    }
    assert_false(cursor.failed);
    assert_non_null(cursor.clocks); /* there were several slices */
    assert_int_equal(counts[0], TRANSFERS);
    assert_int_equal(counts[1], 1);
    bus_cursor_close(&cursor);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_give_each_transfer_once_whole_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
