/* A bus in the network and in the timeline. */
#include "tests/support/test.h"

#include "host/view/timeline/scene.h"
#include "tests/support/view_rig.h"

static void assert_clear_of_nodes(const struct map *map, struct point from, struct point to,
                                  uint32_t own)
{
    for (uint32_t node = 0; node < map->run->nodes.count; node++)
        assert_true(node == own ||
                    point_distance_to_segment(map->positions[node], from, to) > 0.4 * map->spacing);
}

TEST(a_bus_passes_through_no_node_in_any_layout)
{
    static const char *const descriptions[] = {
        "node n[7]\nbus b n.0",
        "node n[40]\nbus b n.0\nbus c n.1",
        "node g\nnode a[4]\nnode b[3]\nbus left g.0 a.0\nbus right g.1 b.0",
        "mesh m 4x4\nbus b m.4",
        "ring r 9\nbus b r.31",
        "node a at=0,0\nnode b at=0,1\nnode c at=0,2\nnode d at=1,1\nbus x a.0 c.0",
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        struct trace_builder builder;
        struct view_rig rig;
        builder_begin(&builder, descriptions[i], 1000);
        rig_open(&rig, &builder);
        const struct map *map = &rig.screen->network.map;
        for (size_t bus = 0; bus < map->run->buses.count; bus++) {
            const struct net_bus *own = &map->run->buses.items[bus];
            const struct bar bar = map->bars.items[bus];
            assert_clear_of_nodes(map, bar.start, bar.end, NET_NONE);
            for (const struct bar *other = map->bars.items; other < map->bars.items + bus; other++)
                assert_true(point_distance_to_segment(bar.start, other->start, other->end) >
                            0.3 * map->spacing);
            for (size_t end = own->first_end; end < own->first_end + own->end_count; end++) {
                const struct stub stub = map->bars.stubs[end];
                const uint32_t node = map->run->bus_ends.items[end].node;
                assert_clear_of_nodes(map, map->positions[node], stub.bend, node);
                assert_clear_of_nodes(map, stub.bend, stub.foot, node);
                assert_near(point_distance_to_segment(stub.foot, bar.start, bar.end), 0, 1e-6);
            }
        }
        rig_close(&rig);
    }
}

/* Throughout, a sends for the first 600 while b waits for the line, and c waits for its peer. */
static void open_contest(struct view_rig *rig)
{
    struct trace_builder builder;
    builder_begin(&builder, "node a\nnode b\nnode c\nbus field a.5 b.5 c.5\nlink b.2 c.31", 1000);
    const uint32_t uses[] = {1U << LANE_HOLDS_LINE(1), 1U << LANE_AWAITS_LINE(1), 0};
    for (uint32_t node = 0; node < 3; node++) {
        builder_load(&builder, node, 1000, 0);
        builder_span(&builder, node, TRACK_LINKS + 1, 0, 1000, 1U << LANE_OUTPUT(1));
        builder_span(&builder, node, TRACK_BUSES + 1, 0, 600, uses[node]);
        builder_span(&builder, node, TRACK_BUSES + 1, 600, 1000, 0);
    }
    rig_open(rig, &builder);
    view_seek(rig->view, 300);
}

static const char *tip_value(const struct view *view, const char *name)
{
    for (size_t i = 0; i < view->tooltip.count; i++)
        if (strcmp(view->tooltip.names[i].text, name) == 0)
            return view->tooltip.values[i].text;
    return "";
}

TEST(the_network_shows_who_holds_the_line)
{
    static const enum flow expected[] = {FLOW_TRANSFERRING, FLOW_AWAITING_BUS, FLOW_SENDING};
    struct view_rig rig;
    open_contest(&rig);
    const struct flow_source source = network_flow_source(&rig.screen->network);
    for (uint32_t node = 0; node < 3; node++) {
        enum flow flows[2];
        flow_read_stub(&source, (struct net_end){node, 5}, flows);
        assert_int_equal(flows[0], expected[node]);
    }
    layout_draw(rig.screen, &rig.canvas);
    assert_true(
        pixels_with(&rig.canvas, rig_box(&rig, &network_panel), rig.view->theme->awaiting_bus) > 0);
    const struct camera camera = screen_camera(rig.screen, &rig.canvas);
    rig_point(&rig, POINTER_MOVE, map_bar(&rig.screen->network.map, &camera, 0).start);
    layout_draw(rig.screen, &rig.canvas);
    assert_string_equal(tip_value(rig.view, "held by"), "a");
    assert_string_equal(tip_value(rig.view, "load, whole run"), "60.0%");
    rig_close(&rig);
}

TEST(the_timeline_has_rows_for_links_in_use_and_for_the_line)
{
    struct view_rig rig;
    open_contest(&rig);
    struct timeline *timeline = &rig.screen->timeline;
    timeline->settings = (struct timeline_settings){TIMELINE_SHOWN, .height = 400};
    rows_toggle(&timeline->rows, (uint32_t[]){1, 2}, 2);
    layout_draw(rig.screen, &rig.canvas);
    assert_int_equal(timeline->rows.count, 3 + 2 * 3);
    const struct scene scene = scene_of(timeline, rig_box(&rig, &timeline_panel));
    for (size_t row = 0; row < timeline->rows.count; row++) {
        const struct box box = scene_row(&scene, scene.plot, row);
        assert_true(
            box_holds(box, box_centre(scene_lane_box(&scene, scene_lane(&scene, row, false)))));
        /* b's own row, and that of its line */
        assert_int_equal(pixels_with(&rig.canvas, box, rig.view->theme->awaiting_bus) > 0,
                         row == 1 || row == 4);
    }
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bus_passes_through_no_node_in_any_layout),
        cmocka_unit_test(the_network_shows_who_holds_the_line),
        cmocka_unit_test(the_timeline_has_rows_for_links_in_use_and_for_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
