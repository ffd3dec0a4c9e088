/* Playback, the layout, and keys and clicks on the whole screen. */
#include "tests/support/test.h"

#include "tests/support/view_rig.h"

static void open_loaded(struct view_rig *rig, const char *description, int64_t duration)
{
    struct trace_builder builder;
    builder_begin(&builder, description, duration);
    for (uint32_t node = 0; node < builder.run.nodes.count; node++)
        builder_span(&builder, node, TRACK_PROCESSOR, 0, duration, node % 2);
    rig_open(rig, &builder);
}

TEST(a_run_plays_in_twenty_seconds_however_short)
{
    static const int64_t durations[] = {100, INT64_C(86400000000000)};
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        struct view_rig rig;
        open_loaded(&rig, "node a", durations[i]);
        keys_press(rig.screen, "Space");
        int frames = 0;
        for (; rig.view->playback.is_playing && frames < 2000; frames++)
            playback_advance(rig.view, 0.02);
        assert_near(frames, 1000, 1);
        assert_int_equal(rig.view->playhead, durations[i]);
        keys_press(rig.screen, "L");
        keys_press(rig.screen, "Space");
        assert_int_equal(rig.view->playhead, 0);
        playback_advance(rig.view, 30);
        playback_advance(rig.view, 10);
        assert_true(rig.view->playback.is_playing);
        assert_int_equal(rig.view->playhead, durations[i] / 2);
        rig_close(&rig);
    }
}

TEST(keys_seek_and_change_speed)
{
    static const struct {
        const char *key;
        int64_t playhead;
    } steps[] = {{"Left", 0},     {"Right", 6000},   {"Shift+Left", 5400}, {".", 5500},
                 {"}", 5500},     {"Right", 17500},  {"Backspace", 17500}, {"Left", 11500},
                 {"End", 120000}, {"Right", 120000}, {"Home", 0}};
    struct view_rig rig;
    open_loaded(&rig, "node a", 120000);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_true(keys_press(rig.screen, steps[i].key));
        assert_int_equal(rig.view->playhead, steps[i].playhead);
    }
    assert_false(keys_press(rig.screen, "F9"));
    rig_close(&rig);
}

TEST(a_click_selects_the_node_under_it)
{
    static const char *const shapes[] = {"node a", "torus g 4x4", "ring r 40", "mesh g 100x100"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct view_rig rig;
        open_loaded(&rig, shapes[i], 1000);
        for (uint32_t node = 0; node < rig.view->run->nodes.count; node += 1 + node / 16) {
            rig_click(&rig, rig_node_point(&rig, node));
            assert_int_equal(selection_latest(&rig.view->selection), node);
        }
        const struct box graph = rig_box(&rig, &card_panel), box = rig_box(&rig, &network_panel);
        layout_draw(rig.screen, &rig.canvas);
        assert_true(pixels_with(&rig.canvas, graph, theme_dark.node_curve) > 200);
        rig_click(&rig, (struct point){box.x, box.y});
        layout_draw(rig.screen, &rig.canvas);
        assert_int_equal(pixels_with(&rig.canvas, graph, theme_dark.node_curve), 0);
        rig_close(&rig);
    }
}

TEST(the_pointer_drags_the_playhead_and_presses_buttons)
{
    struct view_rig rig;
    open_loaded(&rig, "pipe p 2", 1000);
    const struct point middle = box_centre(rig_box(&rig, &strip_panel));
    rig_point(&rig, POINTER_MOVE, middle);
    assert_int_equal(rig.view->playhead, 0);
    rig_point(&rig, POINTER_PRESS, middle);
    assert_int_equal(rig.view->playhead, 500);
    rig_point(&rig, POINTER_RELEASE, (struct point){5000, 0});
    rig_point(&rig, POINTER_MOVE, middle);
    assert_int_equal(rig.view->playhead, 1000);

    const struct box transport = rig_box(&rig, &transport_panel);
    const struct point play = {transport.x + 112, box_centre(transport).y};
    keys_press(rig.screen, "?");
    rig_click(&rig, play);
    assert_false(rig.screen->settings.shows_help || rig.view->playback.is_playing);
    rig_click(&rig, play);
    assert_true(rig.view->playback.is_playing);
    rig_close(&rig);
}

TEST(only_an_idle_node_looks_idle)
{
    static const char *const shapes[] = {"mesh g 3x3", "mesh g 100x100"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct trace_builder builder;
        builder_begin(&builder, shapes[i], 1000);
        struct run_node *nodes = builder.run.nodes.items;
        nodes[2].status = NODE_MISSING;
        nodes[4].since = nodes[8].since = 100;
        nodes[8].status = NODE_HALTED;
        for (uint32_t node = 0; node < 9; node++)
            if (node != 2)
                builder_span(&builder, node, TRACK_PROCESSOR, 0, 1000, node == 1);
        struct view_rig rig;
        rig_open(&rig, &builder);
        view_seek(rig.view, 500);
        layout_draw(rig.screen, &rig.canvas);
        const double size = screen_camera(rig.screen, &rig.canvas).node_size;
        const uint32_t colours[] = {[0] = theme_dark.ramp[0],
                                    [1] = theme_dark.ramp[THEME_RAMP_STOPS - 1],
                                    [2] = theme_dark.unknown,
                                    [4] = theme_dark.finished,
                                    [8] = theme_dark.halted};
        for (uint32_t node = 0; node < COUNT_OF(colours); node += MAX(node, 1)) {
            const struct box box = box_around(rig_node_point(&rig, node), size / 2, size / 2);
            assert_true(pixels_with(&rig.canvas, box, colours[node]) > 0);
            assert_int_equal(pixels_with(&rig.canvas, box, colours[0]) > 0, node == 0);
        }
        rig_close(&rig);
    }
}

TEST(links_show_who_waits_for_whom)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", 1000);
    builder_load(&builder, 0, 1000, 0);
    builder_load(&builder, 1, 1000, 0);
    builder_span(&builder, 0, TRACK_LINKS, 0, 200, 1U << LANE_OUTPUT(1));
    builder_span(&builder, 0, TRACK_LINKS, 200, 400, 0);
    builder_span(&builder, 1, TRACK_LINKS, 0, 100, 0);
    builder_span(&builder, 1, TRACK_LINKS, 100, 300, 1U << LANE_INPUT(3));
    builder_span(&builder, 1, TRACK_LINKS, 300, 1000, 0);
    builder_wait(&builder, 0, (struct run_wait){.kind = WAIT_SEND, .link = 1, .peer = 1});
    struct view_rig rig;
    rig_open(&rig, &builder);
    const struct {
        int64_t time;
        enum flow flow;
        uint32_t colour;
    } steps[] = {{50, FLOW_SENDING, theme_dark.sending},
                 {150, FLOW_TRANSFERRING, theme_dark.transferring},
                 {250, FLOW_RECEIVING, theme_dark.receiving},
                 {350, FLOW_QUIET, theme_dark.wire},
                 {450, FLOW_UNKNOWN, theme_dark.hatch},
                 {1000, FLOW_SENDING, theme_dark.sending}};
    const struct point a = rig_node_point(&rig, 0), b = rig_node_point(&rig, 1);
    const struct box gap = box_around((struct point){(a.x + b.x) / 2, (a.y + b.y) / 2}, 50, 50);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        view_seek(rig.view, steps[i].time);
        enum flow flows[2];
        const struct flow_source source = network_flow_source(&rig.screen->network);
        flow_read(&source, rig.view->run->wires.items, flows);
        assert_int_equal(flows[0], steps[i].flow);
        layout_draw(rig.screen, &rig.canvas);
        assert_true(pixels_with(&rig.canvas, gap, steps[i].colour) > 0);
    }
    moment_find_interesting(&rig.view->moment, rig.view->window_length);
    assert_int_equal(rig.view->moment.time, 1000);
    rig_close(&rig);
}

TEST(only_the_wires_round_the_back_are_wrapped)
{
    static const struct {
        const char *description;
        size_t wrapped;
    } shapes[] = {{"torus g 4x5", 9}, {"mesh g 4x5", 0}, {"ring r 4", 0}, {"ring r 12", 0}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct view_rig rig;
        open_loaded(&rig, shapes[i].description, 1000);
        size_t wrapped = 0;
        for (size_t wire = 0; wire < rig.view->run->wires.count; wire++)
            wrapped += rig.screen->network.map.routes[wire] == ROUTE_WRAPPED;
        assert_int_equal(wrapped, shapes[i].wrapped);
        rig_close(&rig);
    }
}

/* The sanitizers judge the drawing; a run of no length divides by zero if anything does. */
TEST(panels_share_a_screen_of_any_size)
{
    static const struct panel *const panels[] = {&header_panel, &transport_panel, &strip_panel,
                                                 &legend_panel, &card_panel,      &network_panel};
    static const int sizes[][2] = {{1, 1}, {50, 700}, {700, 50}, {800, 600}, {1920, 1080}};
    struct view_rig rig;
    struct error error;
    open_loaded(&rig, "torus g 2x3", 0);
    selection_set(&rig.view->selection, 1);
    rig.screen->settings.shows_help = true;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_ok(canvas_resize(&rig.canvas, sizes[i][0], sizes[i][1], 1, &error));
        layout_draw(rig.screen, &rig.canvas);
        for (size_t a = 0; a < COUNT_OF(panels); a++)
            for (size_t b = 0; b < a; b++) {
                const struct box p = rig_box(&rig, panels[a]), q = rig_box(&rig, panels[b]);
                assert_true(MIN(p.x + p.width, q.x + q.width) <= MAX(p.x, q.x) ||
                            MIN(p.y + p.height, q.y + q.height) <= MAX(p.y, q.y));
            }
    }
    rig_close(&rig);
}

TEST(a_node_that_waits_for_a_timer_is_not_drawn_as_blocked)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", 1000);
    builder_load(&builder, 0, 1000, 0);
    builder_wait(&builder, 0,
                 (struct run_wait){.kind = WAIT_TIMER, .link = NET_NONE, .peer = NET_NONE});
    struct view_rig rig;
    rig_open(&rig, &builder);
    view_seek(rig.view, 1000);
    assert_int_equal(view_moment(rig.view)->readings[0].condition, CONDITION_LIVE);
    rig_close(&rig);
}

TEST(a_picture_shows_a_time_that_has_a_record)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a", 100000);
    builder_span(&builder, 0, TRACK_PROCESSOR, 0, 1000, 1);
    struct view_rig rig;
    rig_open(&rig, &builder);
    moment_find_interesting(&rig.view->moment, rig.view->window_length);
    assert_near(rig.view->moment.mean, 1, 0);
    rig_close(&rig);
}

TEST(the_reason_and_place_of_a_halt_are_not_cut_off)
{
    static const char *const texts[][2] = {
        {"assertion failed: count < limit && count >= 0", "work.c:1"},
        {"assertion failed: count < limit && count >= 10", "work.c:1"},
        {"assertion failed: count < limit && count >= 10", "work.c:12"}};
    size_t before = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct trace_builder builder;
        builder_begin(&builder, "node a", 1000);
        builder_load(&builder, 0, 1000, 0);
        struct run_node *node = builder.run.nodes.items;
        node->status = NODE_HALTED;
        node->reason = names_keep(&builder.run.texts, texts[i][0]);
        node->source = names_keep(&builder.run.texts, texts[i][1]);
        struct view_rig rig;
        rig_open(&rig, &builder);
        selection_set(&rig.view->selection, 0);
        layout_draw(rig.screen, &rig.canvas);
        const size_t ink = pixels_with(&rig.canvas, rig_box(&rig, &card_panel), theme_dark.halted);
        assert_true(ink > before);
        before = ink;
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_plays_in_twenty_seconds_however_short),
        cmocka_unit_test(keys_seek_and_change_speed),
        cmocka_unit_test(a_click_selects_the_node_under_it),
        cmocka_unit_test(the_pointer_drags_the_playhead_and_presses_buttons),
        cmocka_unit_test(only_an_idle_node_looks_idle),
        cmocka_unit_test(links_show_who_waits_for_whom),
        cmocka_unit_test(only_the_wires_round_the_back_are_wrapped),
        cmocka_unit_test(panels_share_a_screen_of_any_size),
        cmocka_unit_test(a_node_that_waits_for_a_timer_is_not_drawn_as_blocked),
        cmocka_unit_test(a_picture_shows_a_time_that_has_a_record),
        cmocka_unit_test(the_reason_and_place_of_a_halt_are_not_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
