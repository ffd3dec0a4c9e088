/* The highest load over a short period, long after the detail has gone. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/fake_node.h"

enum { RUNNING = 1U << TRUTH_RUNNING_BIT, CYCLE_US = 10000 };

enum ticking { EVERY_MILLISECOND, ONLY_WHILE_RUNNING, BY_CATCHING_UP };

static enum ticking ticking;
static uint64_t catch_up_at;

static void stay(struct fake_node *node, uint32_t state, int64_t us)
{
    fake_node_become(node, state);
    const int64_t end = node->time + us;
    const bool ticks = ticking == EVERY_MILLISECOND || (ticking == ONLY_WHILE_RUNNING && state);
    while (ticks && (node->time / 1000 + 1) * 1000 <= end) {
        node->time = (node->time / 1000 + 1) * 1000;
        vpmt_monitor_tick(node->monitor);
    }
    node->time = end;
    if (ticking == ONLY_WHILE_RUNNING && !state)
        vpmt_monitor_tick(node->monitor);
    if (ticking == BY_CATCHING_UP && (uint64_t)end >= catch_up_at)
        catch_up_at = vpmt_monitor_catch_up(node->monitor, (uint64_t)end);
}

static void work(struct fake_node *node, int percent, int cycles)
{
    for (int i = 0; i < cycles; i++) {
        stay(node, RUNNING, CYCLE_US / 100 * percent);
        stay(node, 0, CYCLE_US / 100 * (100 - percent));
    }
}

static struct fake_node *start(uint32_t size)
{
    catch_up_at = 0;
    return fake_node_start((struct vpmt_config){.size = size}, 0);
}

static struct trace *finish(struct fake_node *node)
{
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_run(trace)->nodes.items[0].peak_period, 100 * NS_PER_MS);
    fake_node_free(node);
    return trace;
}

TEST(a_burst_survives_every_thinning_and_shows_nowhere_else)
{
    for (uint64_t seed = 1, trial = 0; trial < 18; trial++) {
        ticking = trial % 3;
        struct fake_node *node =
            start(trial == 0 ? VPMT_DEFAULT_RESERVE : VPMT_MIN_RESERVE << trial / 6);
        work(node, 2, (int)random_below(&seed, 20000));
        const int64_t from = node->time * NS_PER_US, to = from + 2 * NS_PER_S;
        work(node, 45, 200);
        work(node, 2, trial == 0 ? 70000 : 2000 + (int)random_below(&seed, 20000));
        struct trace *trace = finish(node);
        struct span_cursor cursor = trace_seek(trace, 0, TRACK_PROCESSOR, 0);
        double highest = 0;
        for (struct span span; trace_next_span(&cursor, &span) && span.value == SPAN_OVERVIEW;) {
            if (span.end < from || span.start > to + 100 * NS_PER_MS)
                assert_near(span.peak, 0.02, 0.002);
            highest = fmax(highest, span.peak);
        }
        assert_near(highest, 0.45, 0.01);
        trace_close(trace);
    }
}

TEST(long_sleeps_and_long_work_do_not_water_a_peak_down)
{
    for (ticking = EVERY_MILLISECOND; ticking <= BY_CATCHING_UP; ticking++) {
        for (int64_t us = 30000; us <= 3000000; us *= 100) {
            struct fake_node *node = start(VPMT_MIN_RESERVE);
            for (int i = 0; i < 100; i++) {
                stay(node, RUNNING, us);
                stay(node, 0, 4000000 - us);
            }
            struct trace *trace = finish(node);
            assert_near(span_at(trace, 0, TRACK_PROCESSOR, 0).peak, fmin((double)us / 100000, 1),
                        0.001);
            trace_close(trace);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_survives_every_thinning_and_shows_nowhere_else),
        cmocka_unit_test(long_sleeps_and_long_work_do_not_water_a_peak_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
