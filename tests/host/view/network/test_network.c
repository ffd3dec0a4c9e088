/* The network's zoom, selection, search, links and tooltips. */
#include "tests/support/test.h"

#include "base/any_case.h"
#include "host/view/network/search.h"
#include "tests/support/view_rig.h"

static void begin_busy(struct trace_builder *builder, const char *description)
{
    builder_begin(builder, description, 1000);
    for (uint32_t node = 0; node < builder->run.nodes.count; node++)
        builder_span(builder, node, TRACK_PROCESSOR, 0, 1000, SPAN_RUNNING);
}

static void open_busy(struct view_rig *rig, const char *description)
{
    struct trace_builder builder;
    begin_busy(&builder, description);
    rig_open(rig, &builder);
    layout_draw(rig->screen, &rig->canvas);
}

static struct camera camera_of(const struct view_rig *rig)
{
    return screen_camera(rig->screen, &rig->canvas);
}

static void feed(struct view_rig *rig, struct pointer_event event)
{
    layout_point(rig->screen, canvas_box(&rig->canvas), event);
}

static void drag(struct view_rig *rig, struct point from, struct point to, struct pointer_event how)
{
    static const enum pointer_action actions[] = {POINTER_PRESS, POINTER_MOVE, POINTER_RELEASE};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        how.action = actions[i];
        how.at = i == 0 ? from : to;
        feed(rig, how);
        layout_draw(rig->screen, &rig->canvas);
    }
}

static void drag_nodes(struct view_rig *rig, uint32_t from, uint32_t to, bool has_control)
{
    drag(rig, rig_node_point(rig, from), rig_node_point(rig, to),
         (struct pointer_event){.has_control = has_control});
}

static void search(struct view_rig *rig, const char *text)
{
    keys_type(rig->screen, "/");
    keys_type(rig->screen, text);
    keys_press(rig->screen, "Return");
    layout_draw(rig->screen, &rig->canvas);
}

static const char *tip(const struct view_rig *rig, const char *name)
{
    const struct tooltip *tooltip = &rig->view->tooltip;
    for (size_t i = 0; i < tooltip->count; i++)
        if (strstr(tooltip->names[i].text, name))
            return tooltip->values[i].text;
    return "(no such line)";
}

TEST(the_wheel_zooms_about_the_pointer_and_drags_pan)
{
    struct view_rig rig;
    open_busy(&rig, "mesh g 100x100");
    const struct point at = rig_node_point(&rig, 2030), to = {at.x + 30, at.y - 20};
    assert_true(camera_of(&rig).is_heat_map);
    feed(&rig, (struct pointer_event){POINTER_WHEEL, at, .wheel.y = 12});
    assert_false(camera_of(&rig).is_heat_map);
    assert_near(point_distance(rig_node_point(&rig, 2030), at), 0, 1e-6);
    drag(&rig, at, to, (struct pointer_event){.is_other_button = true});
    assert_near(point_distance(rig_node_point(&rig, 2030), to), 0, 1e-6);
    drag(&rig, to, at, (struct pointer_event){.has_shift = true});
    assert_near(point_distance(rig_node_point(&rig, 2030), at), 0, 1e-6);
    assert_int_equal(rig.view->selection.count, 0);

    drag(&rig, at, (struct point){1e6, 1e6}, (struct pointer_event){.has_shift = true});
    assert_true(box_holds(rig_box(&rig, &network_panel), rig_node_point(&rig, 0)));
    keys_press(rig.screen, "z");
    assert_near(point_distance(rig_node_point(&rig, 2030), at), 0, 1e-6);
    keys_press(rig.screen, "+");
    assert_false(network_is_fitted(&rig.screen->network));
    keys_press(rig.screen, "-");
    assert_true(network_is_fitted(&rig.screen->network));
    rig_close(&rig);
}

TEST(a_frame_reads_only_the_links_in_sight)
{
    struct view_rig rig;
    open_busy(&rig, "torus g 100x100");
    search(&rig, "g[50][50]");
    size_t read = 0;
    for (size_t node = 0; node < 10000; node++)
        read += rig.screen->network.lanes[node].track == TRACK_LINKS;
    assert_in_range(read, 9, 200);
    rig_close(&rig);
}

TEST(control_adds_and_removes_and_a_box_takes_what_it_touches)
{
    struct view_rig rig;
    open_busy(&rig, "mesh g 4x4");
    const struct selection *selection = &rig.view->selection;
    drag_nodes(&rig, 5, 0, false);
    assert_int_equal(selection->count, 4);
    assert_true(selection->has[0] && selection->has[1] && selection->has[4] && selection->has[5]);
    drag_nodes(&rig, 14, 15, true);
    assert_int_equal(selection->count, 6);
    drag_nodes(&rig, 15, 15, true);
    assert_int_equal(selection_latest(selection), 14);
    drag_nodes(&rig, 3, 3, true);
    assert_int_equal(selection->count, 6);
    drag_nodes(&rig, 8, 9, false);
    assert_int_equal(selection->count, 2);
    keys_press(rig.screen, "Ctrl+A");
    assert_int_equal(selection->count, 16);
    rig_close(&rig);
}

TEST(patterns_know_only_stars_and_question_marks)
{
    assert_true(any_case_matches("W[?]", "w[3]"));
    assert_true(any_case_matches("*a*b**", "caab"));
    assert_true(any_case_matches("É?", "é計"));
    assert_false(any_case_matches("w[34]", "w3"));
    assert_false(any_case_matches("*a", "ab"));
    assert_false(any_case_matches("a?", "a"));
}

TEST(a_search_selects_and_brings_into_sight)
{
    static const struct {
        const char *text;
        size_t count;
    } searches[] = {
        {"G[7][*]", 100}, {"g[?][?]", 100}, {"[99]", 199}, {"G[99][3]", 1}, {"g[0][0]", 1}};
    struct view_rig rig;
    open_busy(&rig, "mesh g 100x100");
    const struct selection *selection = &rig.view->selection;
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        search(&rig, searches[i].text);
        assert_int_equal(selection->count, searches[i].count);
        for (size_t k = 0; k < selection->count; k++)
            assert_true(box_holds(rig_box(&rig, &network_panel),
                                  rig_node_point(&rig, selection->nodes[k])));
    }
    assert_false(camera_of(&rig).is_heat_map);
    struct error error;
    assert_ok(search_select(rig.view, "g[1][?]", &error));
    assert_int_equal(selection->count, 11);
    search(&rig, "h[0][0]");
    assert_non_null(strstr(rig.view->prompt.error.text, "did you mean 'g[0][0]'"));
    assert_int_equal(selection->count, 11);
    rig_close(&rig);
}

TEST(the_window_steps_through_round_lengths_and_back)
{
    static const struct {
        const char *key;
        int64_t length;
    } steps[] = {{")", 100}, {")", 200}, {")", 500}, {")", 1000}, {")", 1000}, {"(", 500}};
    struct view_rig rig;
    open_busy(&rig, "node a");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        keys_press(rig.screen, steps[i].key);
        assert_int_equal(rig.view->window_length, steps[i].length);
    }
    for (int i = 0; i < 12; i++)
        keys_press(rig.screen, "(");
    assert_int_equal(rig.view->window_length, 1);
    rig_close(&rig);
}

/* In each 100 ns, the ends of the wire are at it for these stretches. */
static void open_pair(struct view_rig *rig, const char *description, struct range out,
                      struct range in)
{
    struct trace_builder builder;
    begin_busy(&builder, description);
    for (int64_t time = 0; time < 1000; time++) {
        const int64_t phase = time % 100;
        builder_span(&builder, 0, TRACK_LINKS, time, time + 1,
                     (uint32_t)(phase >= out.from && phase < out.to) << LANE_OUTPUT(1));
        builder_span(&builder, 1, TRACK_LINKS, time, time + 1,
                     (uint32_t)(phase >= in.from && phase < in.to) << LANE_INPUT(3));
    }
    rig_open(rig, &builder);
}

static enum flow flow_at(struct view_rig *rig, int64_t time, int64_t stretch)
{
    enum flow flows[2];
    view_seek(rig->view, time);
    const struct flow_source source = {view_moment(rig->view), rig->screen->network.lanes, stretch};
    flow_read(&source, rig->view->run->wires.items, flows);
    assert_int_equal(flows[1], FLOW_QUIET);
    return flows[0];
}

TEST(links_hold_steady_on_what_prevails)
{
    static const struct {
        const char *description;
        struct range out, in;
        enum flow flow;
    } cases[] = {{"pipe p 2", {0, 60}, {50, 60}, FLOW_SENDING},
                 {"pipe p 2", {50, 60}, {0, 60}, FLOW_RECEIVING},
                 {"pipe p 2", {0, 60}, {10, 60}, FLOW_TRANSFERRING},
                 {"pipe p 2", {0, 50}, {45, 90}, FLOW_SENDING},
                 {"pipe p 2", {0, 5}, {0, 5}, FLOW_QUIET},
                 {"pipe p 2 buffered", {0, 60}, {80, 81}, FLOW_TRANSFERRING}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct view_rig rig;
        open_pair(&rig, cases[i].description, cases[i].out, cases[i].in);
        for (int64_t time = 300; time < 400; time += 7)
            assert_int_equal(flow_at(&rig, time, 200), cases[i].flow);
        assert_int_equal(flow_at(&rig, 395, 0), FLOW_QUIET);
        rig_close(&rig);
    }
}

TEST(links_show_where_only_the_overview_survives)
{
    static const struct {
        int64_t sending, receiving;
        enum flow flow;
    } cases[] = {
        {100, 700, FLOW_RECEIVING}, {900, 900, FLOW_TRANSFERRING}, {450, 450, FLOW_UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace_builder builder;
        begin_busy(&builder, "pipe p 2");
        builder_add(
            &builder, 0, TRACK_LINKS,
            (struct span){0, 1000, SPAN_OVERVIEW, .totals = {[LANE_OUTPUT(1)] = cases[i].sending}});
        builder_add(&builder, 1, TRACK_LINKS,
                    (struct span){0, 1000, SPAN_OVERVIEW,
                                  .totals = {[LANE_INPUT(3)] = cases[i].receiving}});
        struct view_rig rig;
        rig_open(&rig, &builder);
        assert_int_equal(flow_at(&rig, 500, 0), cases[i].flow);
        assert_int_equal(flow_at(&rig, 500, 100), cases[i].flow);
        rig_close(&rig);
    }
}

TEST(hovering_gives_exact_values)
{
    struct view_rig rig;
    open_pair(&rig, "pipe p 2", (struct range){0, 60}, (struct range){50, 60});
    view_seek(rig.view, 510);
    rig.view->window_length = 200;
    const struct point a = rig_node_point(&rig, 0), b = rig_node_point(&rig, 1);
    rig_point(&rig, POINTER_MOVE, a);
    layout_draw(rig.screen, &rig.canvas);
    assert_string_equal(tip(&rig, "p[0]"), "running");
    assert_string_equal(tip(&rig, "whole run"), "100.00%");
    assert_string_equal(tip(&rig, "link 1 to p[1]"), "waiting to send");
    assert_string_equal(tip(&rig, "port to the host"), "");
    rig_point(&rig, POINTER_MOVE, (struct point){(a.x + b.x) / 2, a.y + 3});
    layout_draw(rig.screen, &rig.canvas);
    assert_string_equal(tip(&rig, "from p[0] to p[1]"), "waiting to send");
    assert_string_equal(tip(&rig, "sends"), "60.00%");
    assert_string_equal(tip(&rig, "receives"), "10.00%");
    assert_string_equal(tip(&rig, "from p[1] to p[0]"), "quiet");
    rig_close(&rig);
}

/* There are too many of each kind for rings. */
TEST(trouble_survives_in_a_shared_cell)
{
    struct trace_builder builder;
    builder_begin(&builder, "mesh g 256x256", 1000);
    struct run_node *nodes = builder.run.nodes.items;
    for (uint32_t node = 0; node < builder.run.nodes.count; node++) {
        if (node % 601 == 300)
            nodes[node].status = NODE_MISSING;
        else
            builder_span(&builder, node, TRACK_PROCESSOR, 0, 1000, SPAN_RUNNING);
        if (node % 601 == 100 || node % 601 == 200) {
            nodes[node].status = node % 601 == 100 ? NODE_BLOCKED : NODE_HALTED;
            nodes[node].since = 100;
        }
    }
    struct view_rig rig;
    rig_open(&rig, &builder);
    view_seek(rig.view, 500);
    layout_draw(rig.screen, &rig.canvas);
    assert_true(camera_of(&rig).pitch < 2);
    for (uint32_t node = 0; node < 30000; node += 601)
        for (uint32_t offset = 100; offset <= 300; offset += 100) {
            const struct point at = rig_node_point(&rig, node + offset);
            const uint32_t pixel = rig.canvas.pixels[(int)at.y * rig.canvas.width + (int)at.x];
            assert_int_not_equal(pixel, theme_efficiency(rig.view->theme, 1));
        }
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wheel_zooms_about_the_pointer_and_drags_pan),
        cmocka_unit_test(a_frame_reads_only_the_links_in_sight),
        cmocka_unit_test(control_adds_and_removes_and_a_box_takes_what_it_touches),
        cmocka_unit_test(patterns_know_only_stars_and_question_marks),
        cmocka_unit_test(a_search_selects_and_brings_into_sight),
        cmocka_unit_test(the_window_steps_through_round_lengths_and_back),
        cmocka_unit_test(links_hold_steady_on_what_prevails),
        cmocka_unit_test(links_show_where_only_the_overview_survives),
        cmocka_unit_test(hovering_gives_exact_values),
        cmocka_unit_test(trouble_survives_in_a_shared_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
