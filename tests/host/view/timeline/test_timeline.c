/* The timeline's rows, spans, events and details. */
#include "base/random.h"
#include "host/view/timeline/details.h"
#include "host/view/timeline/shapes.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/test.h"
#include "tests/support/view_rig.h"

enum { END = 10000 };

static void redraw(struct view_rig *rig)
{
    layout_draw(rig->screen, &rig->canvas);
}

static struct scene scene(struct view_rig *rig)
{
    return scene_of(&rig->screen->timeline, rig_box(rig, &timeline_panel));
}

static void open_shown(struct view_rig *rig, struct trace_builder *builder)
{
    rig_open(rig, builder);
    rig->screen->timeline.settings.visibility = TIMELINE_SHOWN;
    redraw(rig);
}

/* Node n runs for the first n + 1 tenths of every 1000, in a cycle of nine. */
static void begin_loaded(struct trace_builder *builder, const char *description)
{
    builder_begin(builder, description, END);
    for (uint32_t node = 0; node < builder->run.nodes.count; node++) {
        builder_load(builder, node, 1000, 100 * (int64_t)(node % 9 + 1));
        builder->run.nodes.items[node].events_to = END;
    }
}

static void add_message(struct trace_builder *builder, uint32_t serial, int64_t start, int64_t end)
{
    struct event event = {EVENT_SEND,       .start = start, .end = end,   .peer = 1,
                          .serial = serial, .tag = 7,       .value = 4096};
    event.source = names_add(&builder->run.texts, "a.c:3");
    builder_event(builder, 0, event);
    event.kind = EVENT_RECEIVE;
    event.peer = 0;
    builder_event(builder, 1, event);
}

static struct point on_node(struct view_rig *rig, uint32_t node, int64_t time)
{
    const struct scene now = scene(rig);
    return (struct point){
        scene_x(&now, time),
        box_centre(scene_lane_box(&now, (struct lane){node, TRACK_PROCESSOR, 0})).y};
}

static uint32_t colour_at(const struct view_rig *rig, struct point at)
{
    return rig->canvas.pixels[(size_t)at.y * (size_t)rig->canvas.width + (size_t)at.x];
}

static void drag(struct view_rig *rig, struct point from, struct point to)
{
    rig_point(rig, POINTER_PRESS, from);
    rig_point(rig, POINTER_MOVE, to);
    rig_point(rig, POINTER_RELEASE, to);
}

/* The pinned item's details or else the marked range's, as "name=value;" for each line. */
static struct phrase details(struct view_rig *rig)
{
    struct tooltip lines = {0};
    struct phrase all = {""};
    details_of_item(&lines, &rig->screen->timeline, rig->screen->timeline.pinned);
    if (lines.count == 0)
        details_of_marked(&lines, &rig->screen->timeline);
    for (size_t i = 0; i < lines.count; i++)
        all = phrase("%s%s=%s;", all.text, lines.names[i].text, lines.values[i].text);
    return all;
}

static void resize(struct view_rig *rig, int width, int height)
{
    struct error error;
    assert_true(canvas_resize(&rig->canvas, width, height, 1, &error));
    redraw(rig);
}

TEST(it_shows_in_a_tall_window_and_replaces_the_graph_in_a_small_one)
{
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 16");
    rig_open(&rig, &builder);
    resize(&rig, 1280, 800);
    const struct box box = rig_box(&rig, &timeline_panel);
    assert_true(box.height > 0 && rig_box(&rig, &card_panel).height > 0);
    drag(&rig, (struct point){300, box.y + 4}, (struct point){300, box.y - 26});
    assert_near(rig_box(&rig, &timeline_panel).height, box.height + 30, 0.5);
    keys_press(rig.screen, "t");
    resize(&rig, 800, 600);
    assert_true(rig_box(&rig, &timeline_panel).height == 0);
    keys_press(rig.screen, "t");
    assert_true(rig_box(&rig, &timeline_panel).height > 0);
    assert_true(rig_box(&rig, &card_panel).height == 0);
    resize(&rig, 200, 200);
    rig_close(&rig);
}

TEST(the_rows_follow_a_change_of_colours)
{
    struct trace_builder builder;
    struct view_rig rig;
    struct theme theme = theme_choose(false, false);
    begin_loaded(&builder, "ring r 4");
    open_shown(&rig, &builder);
    rig.view->theme = &theme;
    redraw(&rig);
    const uint32_t running = theme_running(&theme, 1);
    assert_true(pixels_with(&rig.canvas, scene(&rig).plot, running) > 1000);
    theme = theme_choose(false, true);
    redraw(&rig);
    assert_int_equal(pixels_with(&rig.canvas, scene(&rig).plot, running), 0);
    rig_close(&rig);
}

TEST(rows_open_sort_scroll_and_follow_the_selection)
{
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 100");
    open_shown(&rig, &builder);
    struct scene now = scene(&rig);
    const struct rows *rows = &now.state->rows;
    rig_click(&rig, box_centre(scene_expander(&now, 1)));
    assert_int_equal(rows->count, 102);
    assert_int_equal(rows->nodes[2].row, 4);
    assert_int_equal(rig.view->selection.count, 0);
    rig_click(&rig, box_centre(scene_row(&now, now.names, 4)));
    assert_int_equal(selection_latest(&rig.view->selection), 2);

    layout_point(rig.screen, canvas_box(&rig.canvas),
                 (struct pointer_event){POINTER_WHEEL, box_centre(now.names), .wheel = {0, -2}});
    assert_int_equal(scene(&rig).first_row, 6);
    keys_press(rig.screen, "PageUp");
    keys_press(rig.screen, "PageUp");
    assert_int_equal(scene(&rig).first_row, 0);
    drag(&rig, box_centre(scene_thumb(&now)), (struct point){0, 5000});
    assert_int_equal(scene(&rig).end_row, 102);
    selection_set(&rig.view->selection, 50);
    now = scene(&rig);
    assert_true(scene_shows_node(&now, 50));

    keys_press(rig.screen, "o");
    assert_int_equal(scene(&rig).state->rows.items[0].node, 8);
    time_axis_show(rig.view, (struct range){0, 300});
    assert_int_equal(scene(&rig).state->rows.items[0].node, 2);
    keys_press(rig.screen, "o");
    assert_int_equal(scene(&rig).state->rows.items[0].node, 0);
    rig_close(&rig);
}

TEST(every_column_has_the_exact_shade_and_every_span_its_true_ends)
{
    struct trace_builder builder;
    static bool is_on[END];
    uint64_t seed = 4;
    builder_begin(&builder, "ring r 3", END);
    for (int64_t time = 0, end; time < END; time = end) {
        const uint64_t bits = random_next(&seed);
        const uint32_t value = (bits >> 8 & 1) | (bits >> 16 & 7 ? 0 : 2);
        end = MIN(time + 1 + (int64_t)(bits % 5), END);
        builder_span(&builder, 0, TRACK_PROCESSOR, time, end, value & 1);
        builder_span(&builder, 0, TRACK_LINKS, time, end, value);
        while (time < end)
            is_on[time++] = value & 2;
    }
    struct trace *trace = builder_open(&builder);
    struct band band = {0};
    for (int64_t step = 1; step <= 1000; step *= 10) {
        band_update(&band,
                    (struct band_source){trace, &theme_dark, {0}, {0, END}, (size_t)(END / step)});
        for (int64_t x = 0; x < END / step; x++)
            assert_int_equal(band.columns.items[x].colour,
                             theme_running(&theme_dark, usage_efficiency(trace_usage(
                                                            trace, 0, x * step, (x + 1) * step))));
    }
    for (int64_t time = 0, end = 0; time < END; time = end) {
        while (end < END && is_on[end] == is_on[time])
            end++;
        const struct span span =
            lane_span(trace, (struct lane){0, TRACK_LINKS, 1}, (time + end) / 2);
        assert_int_equal(span.start, time);
        assert_int_equal(span.end, end);
    }
    free(band.columns.items);
    trace_close(trace);
}

TEST(each_kind_of_time_has_its_own_look_and_name)
{
    static const uint32_t values[] = {SPAN_IDLE,    SPAN_RUNNING,  SPAN_FIRST_STATE,
                                      SPAN_UNKNOWN, SPAN_OVERVIEW, SPAN_FIRST_STATE + 1};
    static const char *const names[] = {"idle",          "running", "own",    "no record",
                                        "overview only", "chosen",  "halted", "finished"};
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin_unwired(&builder, 2, END);
    assert_true(array_push(&builder.run.states, (struct run_state){"own", true, 0x123456}));
    assert_true(array_push(&builder.run.states, (struct run_state){"chosen", false, NET_NONE}));
    for (int64_t i = 0; i < 6; i++)
        builder_span(&builder, 0, TRACK_PROCESSOR, i * 1000, i * 1000 + 1000, values[i]);
    builder.run.nodes.items[0].status = NODE_HALTED;
    builder.run.nodes.items[0].since = builder.run.nodes.items[1].since = 6000;
    open_shown(&rig, &builder);
    const struct theme *theme = rig.view->theme;
    const uint32_t colours[] = {
        theme_running(theme, 0), theme_running(theme, 1),        0x123456,      theme->hatch,
        theme->overview,         band_category_colour(theme, 1), theme->halted, theme->finished};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct point at = on_node(&rig, i == 7, (int64_t)i * 1000 + 800);
        for (size_t other = 0; other < COUNT_OF(colours); other++)
            if (other == i || other > 0)
                assert_int_equal(pixels_with(&rig.canvas, box_around(at, 8, 30), colours[other]) >
                                     0,
                                 other == i);
        rig_click(&rig, at);
        assert_contains(details(&rig).text, phrase(": %s=", names[i]).text);
    }
    rig_close(&rig);
}

TEST(a_click_pins_a_span_an_arrow_a_mark_or_an_unanswered_call)
{
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 3");
    add_message(&builder, 0, 2000, 3000);
    builder_event(&builder, 2,
                  (struct event){EVENT_MARK, .start = 5000, .end = 5000,
                                 .name = names_add(&builder.run.texts, "here")});
    builder_event(&builder, 2,
                  (struct event){EVENT_RECEIVE, EVENT_UNFINISHED, 8000, END, .peer = 1});
    open_shown(&rig, &builder);
    assert_int_equal(colour_at(&rig, on_node(&rig, 2, 9000)), rig.view->theme->halted);
    rig_click(&rig, on_node(&rig, 1, 6500));
    assert_string_equal(details(&rig).text, "r[1]: idle=;start=6.2 us;end=7 us;length=800 ns;");
    assert_int_equal(selection_latest(&rig.view->selection), 1);
    rig_click(&rig, on_node(&rig, 0, 2000));
    assert_string_equal(details(&rig).text, "r[0] \u2192 r[1]=;start=2 us;end=3 us;length=1 us;"
                                            "bytes=4,096;tag=7;send=a.c:3;receive=a.c:3;");
    rig_click(&rig, on_node(&rig, 2, 5000));
    assert_string_equal(details(&rig).text, "r[2]: mark=;name=here;time=5 us;");
    rig_click(&rig, on_node(&rig, 2, 9000));
    assert_contains(details(&rig).text, "the receive=never returned;");
    keys_press(rig.screen, "Escape");
    assert_int_equal(rig.screen->timeline.pinned.kind, ITEM_NONE);
    rig_close(&rig);
}

static void count_shape(void *count, struct shape shape)
{
    *(size_t *)count += shape.ref->kind == REF_SEND || shape.ref->kind == REF_RECEIVE;
}

static size_t arrows_within(struct view_rig *rig, struct range range)
{
    size_t count = 0;
    time_axis_show(rig->view, range);
    const struct scene now = scene(rig);
    shapes_visit(&now, count_shape, &count);
    return count;
}

TEST(dense_arrows_are_thinned_and_each_is_drawn_once)
{
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 3");
    for (uint32_t i = 0; i < 900; i++)
        add_message(&builder, i, 10 * (int64_t)i, 10 * (int64_t)i + 5);
    add_message(&builder, 900, 9000, END);
    open_shown(&rig, &builder);
    assert_in_range(arrows_within(&rig, (struct range){0, END}), 5, 90);
    assert_int_equal(arrows_within(&rig, (struct range){102, 202}), 11);
    assert_int_equal(arrows_within(&rig, (struct range){9400, 9500}), 1);
    keys_press(rig.screen, "m");
    assert_int_equal(arrows_within(&rig, (struct range){102, 202}), 0);
    rig_close(&rig);
}

TEST(a_drag_marks_a_range_whose_ends_move)
{
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 3");
    add_message(&builder, 0, 2500, 2600);
    add_message(&builder, 1, 7500, 7600);
    open_shown(&rig, &builder);
    selection_set(&rig.view->selection, 2);
    drag(&rig, on_node(&rig, 0, 4000), on_node(&rig, 1, 2000));
    assert_int_equal(rig.view->marked.to, 4000);
    drag(&rig, on_node(&rig, 0, 4000), on_node(&rig, 0, 6000));
    assert_string_equal(details(&rig).text,
                        "Marked range=;start=2 us;end=6 us;length=4 us;"
                        "network's efficiency=20.0%;r[2]=30.0%;load balance=66.7%;"
                        "messages sent=1;");
    rig_close(&rig);
}

TEST(the_ruler_and_the_keys_move_the_playhead)
{
    static const struct {
        const char *key;
        int64_t time;
    } steps[] = {{">", 5000}, {">", 5200}, {"<", 5000}, {"<", 4200}};
    struct trace_builder builder;
    struct view_rig rig;
    begin_loaded(&builder, "ring r 3");
    open_shown(&rig, &builder);
    const struct scene now = scene(&rig);
    rig_click(&rig, (struct point){scene_x(&now, 4500), box_centre(now.ruler).y});
    assert_int_equal(rig.view->playhead, 4500);
    selection_set(&rig.view->selection, 1);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        keys_press(rig.screen, steps[i].key);
        assert_int_equal(rig.view->playhead, steps[i].time);
    }
    rig_close(&rig);
}

TEST(a_range_is_read_from_text)
{
    static const char *const wrong[] = {"2ms", "3ms..2ms", "1..2", "-1ms..2ms", "1ms..2ms..3ms"};
    struct range range;
    struct error error;
    assert_true(range_parse("1.5us..2ms", &range, &error));
    assert_true(range.from == 1500 && range.to == 2000000);
    assert_true(range_parse("..1us", &range, &error) && range.from == 0);
    assert_true(range_parse("1us..", &range, &error) && range.to == INT64_MAX);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(range_parse(wrong[i], &range, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_in_a_tall_window_and_replaces_the_graph_in_a_small_one),
        cmocka_unit_test(the_rows_follow_a_change_of_colours),
        cmocka_unit_test(rows_open_sort_scroll_and_follow_the_selection),
        cmocka_unit_test(every_column_has_the_exact_shade_and_every_span_its_true_ends),
        cmocka_unit_test(each_kind_of_time_has_its_own_look_and_name),
        cmocka_unit_test(a_click_pins_a_span_an_arrow_a_mark_or_an_unanswered_call),
        cmocka_unit_test(dense_arrows_are_thinned_and_each_is_drawn_once),
        cmocka_unit_test(a_drag_marks_a_range_whose_ends_move),
        cmocka_unit_test(the_ruler_and_the_keys_move_the_playhead),
        cmocka_unit_test(a_range_is_read_from_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
