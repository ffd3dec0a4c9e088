/* The graph page and the strip. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/view/timeline/scene.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/view_rig.h"

#define HOUR (3600 * NS_PER_S)

/* Node n runs for n tenths of the time. Node 1 logs a counter, and node 2 halts. */
static void open_ramp(struct view_rig *rig)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 8", 120000);
    for (uint32_t node = 0; node < 8; node++)
        builder_load(&builder, node, 100, (int64_t)node * 10);
    const uint32_t name = names_add(&builder.run.texts, "queue");
    static const int64_t steps[][2] = {{30000, 5}, {60010, 900}, {60020, 7}};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        builder_event(
            &builder, 1,
            (struct event){EVENT_COUNTER, 0, steps[i][0], steps[i][0], name, .value = steps[i][1]});
    builder.run.nodes.items[1].events_to = 90000;
    builder.run.nodes.items[2].status = NODE_HALTED;
    builder.run.nodes.items[2].since = 30000;
    rig_open(rig, &builder);
}

static struct graph_parts parts_of(struct view_rig *rig)
{
    return graph_parts_of(rig->screen->graph, card_page_box(rig_box(rig, &card_panel)));
}

static void drag_by(struct view_rig *rig, struct point from, double x, double y)
{
    rig_point(rig, POINTER_PRESS, from);
    rig_point(rig, POINTER_MOVE, (struct point){from.x + x, from.y + y});
    rig_point(rig, POINTER_RELEASE, (struct point){from.x + x, from.y + y});
}

TEST(a_dip_far_narrower_than_a_column_shows_in_an_hour)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", HOUR);
    const int64_t dip = HOUR / 2 - 15 * NS_PER_MS, dip_end = dip + 30 * NS_PER_MS;
    builder_span(&builder, 0, TRACK_PROCESSOR, 0, dip, SPAN_RUNNING);
    builder_span(&builder, 0, TRACK_PROCESSOR, dip, dip_end, SPAN_IDLE);
    builder_span(&builder, 0, TRACK_PROCESSOR, dip_end, HOUR, SPAN_RUNNING);
    struct view_rig rig;
    rig_open(&rig, &builder);
    selection_set(&rig.view->selection, 0);
    assert_near(curve_nearest(graph_line(rig.screen->graph, 0), dip + 3 * NS_PER_S)->extremes.low,
                0.99, 1e-9);
    layout_draw(rig.screen, &rig.canvas);
    const struct box plot = parts_of(&rig).plot;
    const struct box below = {box_centre(plot).x - 4, plot.y + 6, 8, plot.height / 4 - 8};
    const uint32_t *row =
        rig.canvas.pixels + (size_t)box_centre(below).y * (size_t)rig.canvas.width;
    uint32_t reddest = 0;
    for (int x = (int)below.x; x < below.x + below.width; x++)
        reddest = MAX(reddest, row[x] >> 16);
    assert_true(reddest > 180);
    rig_close(&rig);
}

TEST(the_rounds_of_a_program_do_not_shade_the_whole_plot)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", 120000);
    builder_load(&builder, 0, 700, 350);
    struct view_rig rig;
    rig_open(&rig, &builder);
    selection_set(&rig.view->selection, 0);
    rig.screen->graph->scale = (struct scale){0.48, 0.52};
    rig.view->window_length = 7000;
    layout_draw(rig.screen, &rig.canvas);
    const struct box plot = parts_of(&rig).plot;
    assert_true(pixels_with(&rig.canvas, plot, theme_dark.card) > 0.8 * plot.width * plot.height);
    rig_close(&rig);
}

TEST(the_graph_shares_the_time_axis_of_the_timeline_below_it)
{
    struct view_rig rig;
    struct error error;
    open_ramp(&rig);
    assert_ok(canvas_resize(&rig.canvas, 1000, 1000, 1, &error));
    for (int i = 0; i < 2; i++) {
        layout_draw(rig.screen, &rig.canvas);
        const struct box times =
            scene_of(&rig.screen->timeline, rig_box(&rig, &timeline_panel)).plot;
        assert_near(parts_of(&rig).plot.x, times.x, 1e-9);
        assert_near(parts_of(&rig).plot.width, times.width, 1e-9);
        keys_press(rig.screen, "c");
    }
    rig_close(&rig);
}

TEST(only_a_run_with_counters_has_their_button)
{
    struct view_rig with, without;
    struct trace_builder builder;
    open_ramp(&with);
    builder_begin(&builder, "pipe p 8", 120000);
    rig_open(&without, &builder);
    assert_true(parts_of(&without).buttons.width < parts_of(&with).buttons.width);
    rig_close(&with);
    rig_close(&without);
}

TEST(a_few_nodes_get_a_line_each_and_many_get_a_band)
{
    struct view_rig rig;
    open_ramp(&rig);
    for (uint32_t node = 1; node < 8; node++) {
        selection_add(&rig.view->selection, node);
        layout_draw(rig.screen, &rig.canvas);
        const size_t second = pixels_with(&rig.canvas, parts_of(&rig).plot, theme_dark.series[0]);
        assert_int_equal(second > 100, node > 1 && node < 7);
    }
    const struct curve_point *point = curve_nearest(graph_line(rig.screen->graph, 0), 60000);
    assert_near(point->window.value, 0.4, 0.005);
    assert_near(point->spread.low, 0.1, 0.005);
    assert_near(point->spread.high, 0.7, 0.005);
    rig_close(&rig);
}

TEST(the_vertical_axis_zooms_pans_and_fits)
{
    struct view_rig rig;
    open_ramp(&rig);
    selection_set(&rig.view->selection, 7);
    const struct scale fitted = graph_scale(rig.screen->graph);
    const struct graph_parts parts = parts_of(&rig);
    const struct point top = {parts.levels.x + 5, parts.plot.y};
    layout_point(rig.screen, canvas_box(&rig.canvas),
                 (struct pointer_event){POINTER_WHEEL, top, .wheel = {0, 3}});
    assert_near(graph_scale(rig.screen->graph).high, fitted.high, 1e-9);
    assert_true(graph_scale(rig.screen->graph).low > fitted.low + 0.1);
    for (int i = 0; i < 4; i++)
        keys_press(rig.screen, "Up");
    const struct scale close = graph_scale(rig.screen->graph);
    assert_true(close.low < 0.7 && 0.7 < close.high && close.high - close.low < 0.02);
    drag_by(&rig, top, 0, parts.plot.height);
    assert_near(graph_scale(rig.screen->graph).low, close.high, 1e-9);
    keys_press(rig.screen, "0");
    assert_near(graph_scale(rig.screen->graph).low, fitted.low, 0);
    rig_close(&rig);
}

TEST(a_counter_keeps_its_spikes_and_is_unknown_outside_its_log)
{
    struct view_rig rig;
    struct error error;
    open_ramp(&rig);
    keys_press(rig.screen, "c");
    const struct counters *counters = graph_counters(rig.screen->graph);
    const struct counter *counter = counters->items;
    assert_true(counters->count == 1 && counter->node == 1);
    assert_true(isnan(counter->lasts[200]) && isnan(counter->lasts[1000]));
    assert_true(counter->lasts[599] == 5 && counter->spans[600].high == 900 &&
                counter->lasts[600] == 7);
    time_axis_show(rig.view, (struct range){70000, 71000});
    assert_near(graph_counters(rig.screen->graph)->items[0].lasts[0], 7, 0);
    layout_draw(rig.screen, &rig.canvas);
    assert_true(pixels_with(&rig.canvas, parts_of(&rig).plot, theme_dark.series[0]) > 100);
    keys_press(rig.screen, "c");
    assert_int_equal(graph_counters(rig.screen->graph)->count, 0);
    assert_false(graph_choose_counter(rig.screen->graph, "que", &error));
    assert_ok(graph_choose_counter(rig.screen->graph, "queue", &error));
    selection_set(&rig.view->selection, 3);
    assert_int_equal(graph_counters(rig.screen->graph)->count, 0);
    rig_close(&rig);
}

TEST(the_strip_resizes_and_moves_the_range_and_marks_halts)
{
    struct view_rig rig;
    open_ramp(&rig);
    const struct box track = box_inset(rig_box(&rig, &strip_panel), PANEL_MARGIN, 0);
    const double quarter = track.width / 4, y = box_centre(track).y;
    drag_by(&rig, (struct point){track.x + track.width, y}, -2 * quarter, 0);
    assert_true(rig.view->range.from == 0 && rig.view->range.to == 60000);
    drag_by(&rig, (struct point){track.x + quarter, y}, quarter, 0);
    assert_true(rig.view->range.from == 30000 && rig.view->range.to == 90000);
    assert_int_equal(rig.view->playhead, 0);
    rig_click(&rig, box_centre(track));
    assert_int_equal(rig.view->playhead, 60000);
    layout_draw(rig.screen, &rig.canvas);
    assert_true(pixels_with(&rig.canvas,
                            box_around((struct point){track.x + quarter, y}, 12, track.height),
                            theme_dark.halted) > 20);
    rig_close(&rig);
}

TEST(playback_reverses_loops_from_a_to_b_and_suits_the_range)
{
    struct view_rig rig;
    open_ramp(&rig);
    struct view *view = rig.view;
    keys_press(rig.screen, "r");
    playback_advance(view, 5);
    assert_int_equal(view->playhead, 90000);
    keys_press(rig.screen, "l");
    playback_advance(view, 5);
    keys_press(rig.screen, "l");
    assert_true(view->marked.from == 60000 && view->marked.to == 90000);
    playback_advance(view, 1);
    assert_int_equal(view->playhead, 84000);
    keys_press(rig.screen, "r");
    playback_advance(view, 9);
    playback_advance(view, 1);
    assert_int_equal(view->playhead, 66000);
    keys_press(rig.screen, "l");
    time_axis_show(view, (struct range){65000, 67000});
    playback_advance(view, 1);
    assert_int_equal(view->playhead, 66100);
    keys_press(rig.screen, "r");
    playback_advance(view, 1000);
    assert_true(view->playhead == 0 && !view->playback.is_playing);
    rig_close(&rig);
}

TEST(times_stay_short_in_microseconds_of_a_long_run)
{
    const int64_t from = 2 * HOUR + 63 * NS_PER_S + 456789000;
    const struct ticks ticks = axis_ticks((struct range){from, from + 50000}, 400);
    assert_string_equal(ticks.base_text.text, "2:01:03.4567");
    assert_int_equal(from - ticks.base, 89000);
    assert_int_equal(ticks.step, 10000);
    assert_int_equal(axis_ticks((struct range){0, 3 * HOUR}, 700).step, HOUR / 2);
}

TEST(a_button_names_its_key)
{
    struct view_rig rig;
    open_ramp(&rig);
    const struct box transport = rig_box(&rig, &transport_panel);
    rig_point(&rig, POINTER_MOVE, (struct point){transport.x + 75, box_centre(transport).y});
    layout_draw(rig.screen, &rig.canvas);
    assert_string_equal(rig.view->tooltip.names[0].text, "One frame back");
    assert_string_equal(rig.view->tooltip.values[1].text, ",");
    keys_press(rig.screen, "?");
    layout_draw(rig.screen, &rig.canvas);
    assert_int_equal(rig.view->tooltip.count, 0);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dip_far_narrower_than_a_column_shows_in_an_hour),
        cmocka_unit_test(the_rounds_of_a_program_do_not_shade_the_whole_plot),
        cmocka_unit_test(the_graph_shares_the_time_axis_of_the_timeline_below_it),
        cmocka_unit_test(only_a_run_with_counters_has_their_button),
        cmocka_unit_test(a_few_nodes_get_a_line_each_and_many_get_a_band),
        cmocka_unit_test(the_vertical_axis_zooms_pans_and_fits),
        cmocka_unit_test(a_counter_keeps_its_spikes_and_is_unknown_outside_its_log),
        cmocka_unit_test(the_strip_resizes_and_moves_the_range_and_marks_halts),
        cmocka_unit_test(playback_reverses_loops_from_a_to_b_and_suits_the_range),
        cmocka_unit_test(times_stay_short_in_microseconds_of_a_long_run),
        cmocka_unit_test(a_button_names_its_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
