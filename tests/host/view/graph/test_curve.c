/* Efficiency curves, against the exact values. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/analysis/time/efficiency.h"
#include "host/view/graph/plot.h"
#include "tests/support/view_rig.h"

static void add_random_spans(struct trace_builder *builder, uint32_t node, uint64_t *seed)
{
    const uint64_t longest = UINT64_C(4) << random_below(seed, 14);
    for (int64_t time = 0, end; time < builder->run.duration; time = end) {
        end = time + 1 + (int64_t)random_below(seed, longest);
        end = MIN(end, builder->run.duration);
        static const uint32_t values[] = {SPAN_RUNNING, SPAN_IDLE,    SPAN_RUNNING,
                                          SPAN_IDLE,    SPAN_UNKNOWN, SPAN_OVERVIEW};
        const uint32_t value = values[random_below(seed, node % 2 ? 6 : 4)];
        builder_add(
            builder, node, TRACK_PROCESSOR,
            (struct span){time, end, value, .totals = {value == SPAN_OVERVIEW ? end - time : 0}});
    }
}

static const struct curve *node_curve(const struct view_rig *rig, uint32_t node)
{
    selection_set(&rig->view->selection, node);
    return graph_line(rig->screen->graph, 0);
}

static void assert_same_value(double value, double expected)
{
    assert_int_equal(!isnan(value), !isnan(expected));
    if (!isnan(expected))
        assert_near(value, expected, 1e-6);
}

TEST(every_point_is_what_the_network_shows_at_its_time)
{
    for (uint64_t round = 0, seed = 1; round < 8; round++) {
        struct trace_builder builder;
        builder_begin(&builder, "pipe p 4", 200000);
        for (uint32_t node = 0; node < 4; node++)
            add_random_spans(&builder, node, &seed);
        struct view_rig rig;
        rig_open(&rig, &builder);
        if (round % 2)
            rig.view->range = (struct range){50000, 51000};
        const struct curve *mean = graph_range_mean(rig.screen->graph);
        const struct curve *one = node_curve(&rig, 1);
        for (size_t i = 0; i < mean->count; i++) {
            view_seek(rig.view, curve_time(mean, i));
            const struct moment *moment = view_moment(rig.view);
            assert_same_value(mean->points[i].window.value, moment->mean);
            assert_same_value(one->points[i].window.value, moment->readings[1].efficiency);
            const struct range window = moment_window(moment->time, moment->window_length);
            if (!isnan(moment->readings[1].efficiency + moment->readings[3].efficiency))
                assert_same_value(moment->mean,
                                  efficiency_measure(rig.trace, window.from, window.to, NULL).mean);
        }
        rig_close(&rig);
    }
}

TEST(one_percent_is_plain_whatever_the_length_of_a_round)
{
    static const int64_t periods[] = {1000, 7700, 23300, 41900};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        struct trace_builder builder;
        builder_begin(&builder, "pipe p 2", 1000000);
        builder_load(&builder, 0, periods[i], periods[i] * 50 / 100);
        builder_load(&builder, 1, periods[i], periods[i] * 51 / 100);
        struct view_rig rig;
        rig_open(&rig, &builder);
        const struct curve *curve = node_curve(&rig, 1);
        for (size_t point = 0; point < curve->count; point++)
            assert_near(curve->points[point].window.value, 0.51, 0.002);
        const struct plot plot = {.box.height = 100, .scale = graph_scale(rig.screen->graph)};
        assert_true(plot_y(&plot, 0.50) - plot_y(&plot, 0.51) >= 20);
        rig_close(&rig);
    }
}

TEST(unknown_time_is_a_gap_and_overview_time_is_marked)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", 8000);
    builder_add(&builder, 0, TRACK_PROCESSOR,
                (struct span){0, 2000, SPAN_OVERVIEW, .totals = {500}});
    builder_span(&builder, 0, TRACK_PROCESSOR, 4000, 8000, SPAN_RUNNING);
    struct view_rig rig;
    rig_open(&rig, &builder);
    const struct curve *curve = node_curve(&rig, 0);
    for (size_t i = 0; i < curve->count; i++) {
        const int64_t time = curve_time(curve, i);
        assert_int_equal(curve->points[i].is_overview, time < 2000);
        if (time > 2000 && time <= 4000)
            assert_true(isnan(curve->points[i].window.value));
        else
            assert_near(curve->points[i].window.value, time <= 2000 ? 0.25 : 1, 0.005);
    }
    rig_close(&rig);
}

TEST(extremes_are_those_of_every_stretch_in_the_column)
{
    enum { COLUMN = 20 };
    for (uint64_t round = 0, seed = 2; round < 8; round++) {
        struct trace_builder builder;
        builder_begin(&builder, "node a", (int64_t)COLUMN * (CURVE_MOST_POINTS - 1));
        add_random_spans(&builder, 0, &seed);
        struct view_rig rig;
        rig_open(&rig, &builder);
        const int64_t length = round % 2 ? COLUMN : (rig.view->window_length = 7);
        const struct curve *curve = node_curve(&rig, 0);
        for (size_t i = 2; i < curve->count; i++) {
            struct scale expected = {NAN, NAN};
            for (int64_t end = curve_time(curve, i - 1); end <= curve_time(curve, i); end++)
                expected = scale_include(
                    expected, usage_efficiency(trace_usage(rig.trace, 0, end - length, end)));
            assert_same_value(curve->points[i].extremes.low, expected.low);
            assert_same_value(curve->points[i].extremes.high, expected.high);
        }
        rig_close(&rig);
    }
}

TEST(a_gradual_mean_arrives_in_steps_and_ends_exact)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1000, 10000);
    for (uint32_t node = 0; node < 1000; node++)
        builder_span(&builder, node, TRACK_PROCESSOR, 0, 10000, node < 250);
    struct view_rig rig;
    rig_open(&rig, &builder);
    rig.view->is_gradual = true;
    int frames = 0;
    do {
        rig.view->is_unfinished = false;
        assert_near(graph_range_mean(rig.screen->graph)->points[600].window.value, 0.25, 0.03);
    } while (++frames < 100 && rig.view->is_unfinished);
    assert_in_range(frames, 2, 5);
    assert_near(graph_range_mean(rig.screen->graph)->points[600].window.value, 0.25, 1e-9);
    rig_close(&rig);
}

TEST(a_peak_shows_however_narrow_its_stretch_is)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin(&builder, "pipe p 2", 1000000);
    builder.run.nodes.items[1].peak_period = 10;
    builder_span(&builder, 1, TRACK_PROCESSOR, 0, 500100, SPAN_IDLE);
    builder_add(&builder, 1, TRACK_PROCESSOR,
                (struct span){500100, 500200, SPAN_OVERVIEW, {5}, 0.45});
    builder_span(&builder, 1, TRACK_PROCESSOR, 500200, 1000000, SPAN_IDLE);
    rig_open(&rig, &builder);
    assert_true(graph_scale(rig.screen->graph).high > 0.45);
    const struct curve *curve = node_curve(&rig, 1);
    for (size_t i = 1; i < curve->count; i++) {
        const bool holds_it = curve_time(curve, i - 1) < 500200 && curve_time(curve, i) > 500100;
        assert_same_value(curve->points[i].peak, holds_it ? 0.45 : NAN);
    }
    assert_int_equal(curve->longest_period, 10);
    assert_int_equal(node_curve(&rig, 0)->longest_period, 0);
    rig_close(&rig);
}

TEST(a_steady_node_hides_no_peak_of_another)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin(&builder, "pipe p 2", 1000000);
    builder.run.nodes.items[0].peak_period = builder.run.nodes.items[1].peak_period = 10;
    builder_add(&builder, 0, TRACK_PROCESSOR,
                (struct span){0, 1000000, SPAN_OVERVIEW, {600000}, 0.601});
    builder_add(&builder, 1, TRACK_PROCESSOR, (struct span){0, 1000000, SPAN_OVERVIEW, {5}, 0.45});
    rig_open(&rig, &builder);
    assert_in_range(100 * graph_scale(rig.screen->graph).high, 45, 55);
    assert_near(node_curve(&rig, 0)->points[1].peak, 0.601, 1e-3);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_point_is_what_the_network_shows_at_its_time),
        cmocka_unit_test(one_percent_is_plain_whatever_the_length_of_a_round),
        cmocka_unit_test(unknown_time_is_a_gap_and_overview_time_is_marked),
        cmocka_unit_test(extremes_are_those_of_every_stretch_in_the_column),
        cmocka_unit_test(a_gradual_mean_arrives_in_steps_and_ends_exact),
        cmocka_unit_test(a_peak_shows_however_narrow_its_stretch_is),
        cmocka_unit_test(a_steady_node_hides_no_peak_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
