/* Tasks in the timeline's rows, the graph and the node's tooltip. */
#include "tests/support/test.h"

#include "host/view/timeline/details.h"
#include "host/view/timeline/scene.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/built_stacks.h"
#include "tests/support/random_trace.h"
#include "tests/support/view_rig.h"

#include <unistd.h>

enum { PERIOD = 1000, ROUNDS = 10, END = PERIOD * ROUNDS };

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
    struct error error;
    rig_open(rig, builder);
    assert_ok(canvas_resize(&rig->canvas, 1200, 1000, 1, &error));
    rig->screen->timeline.settings.visibility = TIMELINE_SHOWN;
    rig->view->page = &graph_page;
    rig->view->window_length = PERIOD;
    redraw(rig);
}

/* In each period p[0] runs `uart` for 100 ns, `filter` for 400 and, until it blocks for good at
 * 6,700, `logger` for 200. The first two periods have no turns, and the third has no record. */
static void open_board(struct view_rig *rig)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", END);
    builder_task(&builder, 0,
                 (struct run_task){"uart", .kind = TASK_INTERRUPT, TASK_IDLE, .busy = 900});
    builder_task(&builder, 0, (struct run_task){"filter", .status = TASK_RUNNING, .busy = 3600});
    builder_task(
        &builder, 0,
        (struct run_task){"logger", .status = TASK_BLOCKED, .busy = 1200, .since = 6700,
                          .stack = builder_stack(&builder, "lock@spi.c:8|log@app.c:30|?no table")});
    builder_task(&builder, 0, (struct run_task){"other", .kind = TASK_OTHERS});
    builder_task(&builder, 1, (struct run_task){"alone", .busy = END / 2});
    builder_object(&builder, 0, (struct run_object){"spi", OBJECT_MUTEX, .holder = 2});
    builder_wait(
        &builder, 0,
        (struct run_wait){WAIT_LOCAL, .link = NET_NONE, .peer = NET_NONE, .task = 3, .object = 1});
    builder.run.nodes.items->status = NODE_RUNNING;
    builder.run.nodes.items->since = RUN_UNKNOWN;
    for (int64_t time = 0; time < END; time += PERIOD) {
        const int64_t stop = time + (time < 7000 ? 700 : 500);
        if (time == 2000)
            continue;
        builder_span(&builder, 0, TRACK_PROCESSOR, time, stop, SPAN_RUNNING);
        builder_span(&builder, 0, TRACK_PROCESSOR, stop, time + PERIOD, SPAN_IDLE);
        if (time < 2000)
            continue;
        builder_turn(&builder, 0, time, time + 100, 0);
        builder_turn(&builder, 0, time + 100, time + 500, 1);
        builder_turn(&builder, 0, time + 500, time + PERIOD, 2);
    }
    builder_load(&builder, 1, PERIOD, PERIOD / 2);
    open_shown(rig, &builder);
}

static struct box task_box(struct view_rig *rig, uint32_t task, int64_t from, int64_t to)
{
    const struct scene now = scene(rig);
    return scene_stretch(&now, scene_lane_box(&now, (struct lane){0, TRACK_OF_TASK, task}),
                         (struct range){from, to});
}

static double share_with(struct view_rig *rig, struct box box, uint32_t colour)
{
    return (double)pixels_with(&rig->canvas, box, colour) / (box.width * box.height);
}

static uint32_t colour_of(struct view_rig *rig, uint32_t task)
{
    return task_colour(rig->view->theme, view_tasks(rig->view, 0), task);
}

/* As "name=value;" for each line. */
static struct phrase tip_at(struct view_rig *rig, struct point at)
{
    const struct tooltip *lines = &rig->view->tooltip;
    struct phrase all = {""};
    rig_point(rig, POINTER_MOVE, at);
    redraw(rig);
    for (size_t i = 0; i < lines->count; i++)
        all = phrase("%s%s=%s;", all.text, lines->names[i].text, lines->values[i].text);
    return all;
}

#define assert_tip(rig, at, part)                                                                  \
    do {                                                                                           \
        const struct phrase tip = tip_at(rig, at);                                                 \
        assert_contains(tip.text, part);                                                           \
    } while (0)

TEST(a_row_opens_to_its_tasks_unless_it_has_but_one)
{
    struct view_rig rig;
    open_board(&rig);
    const struct rows *rows = &rig.screen->timeline.rows;
    const struct scene closed = scene(&rig);
    rig_click(&rig, box_centre(scene_expander(&closed, 0)));
    assert_int_equal(rows->task_count, 3);
    assert_int_equal(rows->items[3].track, TRACK_OF_TASK);
    assert_int_equal(rows->items[4].track, TRACK_LINKS);
    selection_set(&rig.view->selection, 1);
    keys_press(rig.screen, "e");
    assert_true(rows->nodes[1].is_open);
    assert_int_equal(rows->task_count, 3);
    rig_close(&rig);
}

TEST(a_row_shows_when_its_task_ran_and_what_is_not_known)
{
    struct view_rig rig;
    open_board(&rig);
    const struct theme *theme = rig.view->theme;
    rows_open_tasks(&rig.screen->timeline.rows, NULL);
    redraw(&rig);
    assert_near(share_with(&rig, task_box(&rig, 0, 3000, END), colour_of(&rig, 0)), 0.1, 0.02);
    assert_near(share_with(&rig, task_box(&rig, 1, 3000, END), colour_of(&rig, 1)), 0.4, 0.02);
    assert_near(share_with(&rig, task_box(&rig, 1, 0, 3000), colour_of(&rig, 1)), 0, 0);
    assert_true(share_with(&rig, task_box(&rig, 1, 50, 650), theme->finished) > 0.4);
    assert_near(share_with(&rig, task_box(&rig, 1, 750, 950), theme_running(theme, 0)), 1, 0.05);
    assert_true(share_with(&rig, task_box(&rig, 1, 2050, 2950), theme->unknown) > 0.4);
    assert_true(share_with(&rig, task_box(&rig, 2, 6800, END), theme->blocked) > 0.1);
    assert_near(share_with(&rig, task_box(&rig, 2, 0, 6600), theme->blocked), 0, 0);
    rig_close(&rig);
}

TEST(pointing_at_a_row_gives_exact_times)
{
    struct view_rig rig;
    open_board(&rig);
    rows_open_tasks(&rig.screen->timeline.rows, NULL);
    assert_tip(&rig, box_centre(task_box(&rig, 1, 4100, 4500)),
               "filter on p[0]: running=;start=4.1 us;end=4.5 us;length=400 ns;");
    assert_tip(&rig, box_centre(task_box(&rig, 1, 4500, 5100)),
               "filter on p[0]: not running=;start=4.5 us;end=5.1 us;");
    assert_tip(&rig, box_centre(task_box(&rig, 1, 1000, 1700)),
               "which task ran is not known=;start=1 us;end=1.7 us;");
    assert_tip(&rig, box_centre(task_box(&rig, 2, 8000, 9000)),
               "at the end=waits for mutex spi, which filter holds (3.3 us);    in lock=spi.c:8;"
               "    from log=app.c:30;    from unknown callers=;");
    const struct scene now = scene(&rig);
    assert_tip(&rig, box_centre(scene_row(&now, now.names, 2)), "share, whole run=40.0%;");
    rig_close(&rig);
}

static struct box graph_box(struct view_rig *rig, int64_t from, int64_t to)
{
    const struct box page = card_page_box(rig_box(rig, &card_panel));
    struct box box = graph_parts_of(rig->screen->graph, page).plot;
    const double left = axis_x(rig->view->range, box, from);
    box.width = axis_x(rig->view->range, box, to) - left;
    box.x = left;
    return box;
}

TEST(the_graph_stacks_the_tasks_in_the_colours_of_their_rows)
{
    struct view_rig rig;
    open_board(&rig);
    selection_set(&rig.view->selection, 0);
    rig.screen->graph->scale = (struct scale){0, 1};
    redraw(&rig);
    assert_near(share_with(&rig, graph_box(&rig, 4000, 7000), colour_of(&rig, 1)), 0, 0);
    keys_press(rig.screen, "k");
    redraw(&rig);
    const double shares[] = {0.1, 0.4, 0.2};
    for (uint32_t task = 0; task < 3; task++) {
        assert_near(share_with(&rig, graph_box(&rig, 4000, 7000), colour_of(&rig, task)),
                    shares[task], 0.015);
        assert_near(share_with(&rig, graph_box(&rig, 0, 2900), colour_of(&rig, task)), 0, 0);
    }
    assert_true(share_with(&rig, graph_box(&rig, 1000, 2000), rig.view->theme->finished) > 0.3);
    assert_tip(&rig, box_centre(graph_box(&rig, 5000, 6000)),
               "logger=20.0%;    filter=40.0%;    uart=10.0%;");
    assert_tip(&rig, box_centre(graph_box(&rig, 1000, 2000)), "not split=70.0%;    logger=?;");
    selection_set(&rig.view->selection, 1);
    assert_false(graph_can_split(rig.screen->graph));
    rig_close(&rig);
}

TEST(the_tooltip_says_what_each_task_was_doing_at_the_end)
{
    struct view_rig rig;
    open_board(&rig);
    assert_tip(&rig, rig_node_point(&rig, 0),
               "filter=running;    logger=waits for mutex spi, which filter holds (3.3 us);    "
               "uart=idle;");
    const struct phrase lone = tip_at(&rig, rig_node_point(&rig, 1));
    assert_contains(lone.text, "At the end");
    assert_null(strstr(lone.text, "alone"));
    rig_close(&rig);
}

/* On each node, task n runs for n + 1 ns in its turn. */
static void open_crowd(struct view_rig *rig, size_t nodes, uint32_t tasks, int64_t end)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, nodes, end);
    for (uint32_t node = 0; node < nodes; node++) {
        for (uint32_t task = 0; task < tasks; task++)
            builder_task(&builder, node, (struct run_task){"t", task + 1, .busy = RUN_UNKNOWN});
        for (int64_t time = 0, turn = 0; time < end; time += 1 + turn++ % tasks)
            builder_run_task(&builder, node, time, time + 1 + turn % tasks, (uint32_t)turn % tasks);
    }
    open_shown(rig, &builder);
    rows_open_tasks(&rig->screen->timeline.rows, NULL);
    selection_set(&rig->view->selection, 0);
    rig->view->options.splits_by_task = true;
}

TEST(a_node_is_not_said_to_have_blocked_at_its_last_heartbeat)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", END);
    for (uint32_t node = 0; node < 2; node++) {
        builder.run.nodes.items[node].status = NODE_BLOCKED;
        builder.run.nodes.items[node].since = 9000;
        builder_wait(&builder, node, (struct run_wait){WAIT_SEND, .link = 1, .peer = 1 - node});
    }
    builder_wait(&builder, 1, (struct run_wait){WAIT_TIMER, .link = NET_NONE, .peer = NET_NONE});
    const struct last_state stuck = node_last_state(&builder.run, &builder.run.nodes.items[0]);
    const struct last_state blinking = node_last_state(&builder.run, &builder.run.nodes.items[1]);
    assert_string_equal(stuck.name, "blocked");
    assert_int_equal(stuck.time, 9000);
    assert_string_equal(blinking.name, "waiting on a timer at the end");
    assert_int_equal(blinking.time, RUN_UNKNOWN);
    builder_free(&builder);
}

TEST(the_tasks_that_run_least_share_a_colour_and_a_layer)
{
    struct view_rig rig;
    open_crowd(&rig, 1, 10, 55 * 2000);
    rig.view->window_length = 55 * 20;
    redraw(&rig);
    assert_int_equal(colour_of(&rig, 0), colour_of(&rig, 2));
    for (uint32_t task = 3; task < 10; task++)
        for (uint32_t other = 0; other < task; other++)
            assert_int_not_equal(colour_of(&rig, task), colour_of(&rig, other));
    assert_tip(&rig, box_centre(graph_box(&rig, 0, 55 * 2000)), "3 more=10.9%;    t #10=18.2%;");
    rig_close(&rig);
}

TEST(a_window_ends_with_the_picture_that_is_drawn_at_once)
{
    struct view_rig plain, gradual;
    open_crowd(&plain, 2, 3, 600000);
    open_crowd(&gradual, 2, 3, 600000);
    redraw(&plain);
    gradual.view->is_gradual = true;
    do {
        gradual.view->is_unfinished = false;
        redraw(&gradual);
    } while (gradual.view->is_unfinished && usleep(2000) == 0);
    assert_memory_equal(plain.canvas.pixels, gradual.canvas.pixels, sizeof(uint32_t) * 1200 * 1000);
    rig_close(&plain);
    rig_close(&gradual);
}

TEST(more_nodes_than_the_cache_holds_can_be_scrolled_through)
{
    struct view_rig rig;
    open_crowd(&rig, TASK_CACHE_SIZE + 40, 2, 30);
    for (uint32_t node = 0; node < TASK_CACHE_SIZE + 40; node++)
        assert_int_equal(view_tasks(rig.view, node)->node, node);
    redraw(&rig);
    assert_near(share_with(&rig, task_box(&rig, 1, 0, 30), colour_of(&rig, 1)), 2.0 / 3, 0.03);
    rig_close(&rig);
}

TEST(every_row_of_a_random_run_has_details_at_any_zoom)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct trace_builder builder;
        struct view_rig rig;
        builder_begin_random(&builder, seed, 200, 10 * (unsigned)seed);
        open_shown(&rig, &builder);
        rig.screen->timeline.settings.height = 600;
        rig.screen->timeline.settings.hides_messages = true;
        rig.view->options.splits_by_task = true;
        selection_set(&rig.view->selection, 1);
        rows_open_tasks(&rig.screen->timeline.rows, NULL);
        redraw(&rig);
        rig.screen->timeline.scroll = rig.screen->timeline.rows.nodes[2].row;
        time_axis_show(rig.view, (struct range){0, rig.view->run->duration >> seed % 3 * 3});
        const struct scene now = scene(&rig);
        for (uint32_t task = 0; task < 7; task++) {
            const struct lane lane = {2, TRACK_OF_TASK, task};
            const struct item item = {ITEM_SPAN, lane, rig.view->range.to / 8 * task, NULL};
            const struct span span = details_span(rig.view, item);
            assert_in_range(item.time, span.start, span.end - 1);
            assert_tip(&rig, box_centre(scene_lane_box(&now, lane)), "length=");
        }
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_opens_to_its_tasks_unless_it_has_but_one),
        cmocka_unit_test(a_row_shows_when_its_task_ran_and_what_is_not_known),
        cmocka_unit_test(pointing_at_a_row_gives_exact_times),
        cmocka_unit_test(the_graph_stacks_the_tasks_in_the_colours_of_their_rows),
        cmocka_unit_test(the_tooltip_says_what_each_task_was_doing_at_the_end),
        cmocka_unit_test(the_tasks_that_run_least_share_a_colour_and_a_layer),
        cmocka_unit_test(a_node_is_not_said_to_have_blocked_at_its_last_heartbeat),
        cmocka_unit_test(a_window_ends_with_the_picture_that_is_drawn_at_once),
        cmocka_unit_test(more_nodes_than_the_cache_holds_can_be_scrolled_through),
        cmocka_unit_test(every_row_of_a_random_run_has_details_at_any_zoom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
