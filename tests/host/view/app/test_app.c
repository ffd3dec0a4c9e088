/* Opening, reloading and comparing runs. */
#include "tests/support/test.h"

#include "base/file.h"
#include "host/view/app/app.h"
#include "host/view/network/search.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/view_rig.h"

#include <stdio.h>
#include <unistd.h>

static struct app app;
static struct glyphs glyphs = {.draw = draw_block_glyph};
static struct canvas canvas;
static struct error error;

static void save_run(const char *path, const char *description, int64_t duration)
{
    struct trace_builder builder;
    builder_begin(&builder, description, duration);
    for (uint32_t node = 0; node < builder.run.nodes.count; node++)
        builder_load(&builder, node, 1000, 500);
    builder_save(&builder, path);
}

static int begin(__attribute__((unused)) void **state)
{
    save_run("long.vpmt", "pipe w 3", 2000000);
    save_run("short.vpmt", "node extra\npipe w 2\nlink extra.0 w[0].0", 1000000);
    app_init(&app, false, false);
    canvas.glyphs = &glyphs;
    return canvas_resize(&canvas, 1200, 700, 1, &error) ? 0 : -1;
}

static int end(__attribute__((unused)) void **state)
{
    app_free(&app);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
    return 0;
}

static void open_both(void)
{
    assert_ok(app_open(&app, "long.vpmt", true, &error));
    assert_ok(app_open(&app, "short.vpmt", true, &error));
}

static void click(struct point at)
{
    app_draw(&app, &canvas);
    app_point(&app, canvas_box(&canvas), (struct pointer_event){POINTER_PRESS, .at = at});
    app_point(&app, canvas_box(&canvas), (struct pointer_event){POINTER_RELEASE, .at = at});
}

static struct box box_of(size_t run, const struct panel *panel)
{
    return layout_box(&app.runs[run]->screen, canvas_box(&canvas), panel);
}

static const char *selected_name(const struct view *view)
{
    assert_int_equal(view->selection.count, 1);
    return view->run->nodes.items[view->selection.nodes[0]].name;
}

/* Finds the button by its tooltip, as a user would. */
static void click_tool(const char *name)
{
    const struct box header = box_of(0, &header_panel);
    for (int x = 0; x < canvas.width; x += 10) {
        const struct point at = {x, box_centre(header).y};
        app_point(&app, canvas_box(&canvas), (struct pointer_event){POINTER_MOVE, .at = at});
        app_draw(&app, &canvas);
        const struct tooltip *tooltip = &app_view(&app)->tooltip;
        if (tooltip->count > 0 && strstr(tooltip->names[0].text, name)) {
            click(at);
            return;
        }
    }
    fail_msg("no button says \"%s\"", name);
}

TEST(the_toolbar_changes_the_efficiency_window)
{
    assert_ok(app_open(&app, "long.vpmt", false, &error));
    const int64_t first = app_view(&app)->window_length;
    click_tool("less time");
    const int64_t shorter = app_view(&app)->window_length;
    assert_true(shorter < first);
    click_tool("more time");
    assert_true(app_view(&app)->window_length > shorter);
}

TEST(an_empty_app_offers_to_open_and_ignores_the_keys_of_a_run)
{
    app_press(&app, "Space");
    app_type(&app, "/");
    app_press(&app, "Ctrl+W");
    assert_null(app_view(&app)->prompt.question);
    click(box_centre(canvas_box(&canvas)));
    app_draw(&app, &canvas);
    assert_int_equal(app_view(&app)->prompt.choice_count, 2);
    app_paste(&app, "short.vpmt\nmore");
    app_press(&app, "Return");
    assert_string_equal(app_title(&app).text, "short.vpmt - VPMT");
    assert_true(app_view(&app)->playback.is_playing);
    app_press(&app, "Ctrl+W");
    assert_string_equal(app_title(&app).text, "VPMT");
}

TEST(the_prompt_completes_folders_and_runs)
{
    assert_ok(file_make_folder("old runs", &error));
    save_run("old runs/first.vpmt", "pipe w 2", 1000);
    write_text("old runs/first.txt", "");
    assert_ok(app_open(&app, "long.vpmt", false, &error));
    app_press(&app, "Ctrl+Shift+O");
    app_type(&app, "O");
    app_press(&app, "Tab");
    assert_string_equal(app_view(&app)->prompt.text.text, "old runs/");
    assert_int_equal(app_view(&app)->prompt.choice_count, 1);
    app_press(&app, "Down");
    app_press(&app, "Return");
    assert_string_equal(app_title(&app).text, "long.vpmt and first.vpmt - VPMT");
}

TEST(a_reload_keeps_what_still_fits)
{
    assert_ok(app_open(&app, "long.vpmt", false, &error));
    assert_ok(search_select(app_view(&app), "w[1]", &error));
    app_press(&app, "Space");
    app_press(&app, "Ctrl+T");
    view_seek(app_view(&app), 700000);
    time_axis_show(app_view(&app), (struct range){600000, 800000});
    assert_false(app_refresh(&app));

    assert_int_equal(rename("short.vpmt", "long.vpmt"), 0);
    assert_true(app_refresh(&app));
    const struct view *view = app_view(&app);
    assert_int_equal(view->run->duration, 1000000);
    assert_string_equal(selected_name(view), "w[1]");
    assert_int_equal(view->playhead, 700000);
    assert_int_equal(view->range.from, 600000);
    assert_false(view->playback.is_playing);
    assert_int_equal(view->theme->background, theme_choose(true, false).background);

    save_run("long.vpmt", "pipe other 2", 5000);
    assert_true(app_refresh(&app));
    view = app_view(&app);
    assert_int_equal(view->selection.count, 0);
    assert_int_equal(view->playhead, 5000);
    assert_int_equal(view->range.to - view->range.from, 5000);
    assert_int_equal(app.notice.kind, NOTICE_INFO);
    app_advance(&app, 60);
    assert_int_equal(app.notice.kind, NOTICE_NONE);
}

TEST(a_reload_keeps_the_networks_zoom_unless_its_shape_changed)
{
    save_run("app.vpmt", "mesh g 8x8", 5000);
    assert_ok(app_open(&app, "app.vpmt", false, &error));
    app_screen(&app)->network.zoom = (struct zoom){.pitch = 400, .shift = {1, 2}};
    save_run("app.vpmt", "mesh g 8x8", 900000);
    assert_true(app_refresh(&app));
    assert_near(app_screen(&app)->network.zoom.pitch, 400, 0);
    assert_near(app_screen(&app)->network.zoom.shift.y, 2, 0);
    save_run("app.vpmt", "mesh g 2x2", 5000);
    assert_true(app_refresh(&app));
    assert_near(app_screen(&app)->network.zoom.pitch, 0, 0);
}

TEST(a_file_that_is_spoiled_in_place_leaves_the_run_as_it_was)
{
    assert_ok(app_open(&app, "long.vpmt", false, &error));
    const struct view *view = app_view(&app);
    for (off_t size = app.runs[0]->seen.size; size > 0;) {
        size = size > 100 ? size / 2 : 0;
        assert_int_equal(truncate("long.vpmt", size), 0);
        assert_true(app_refresh(&app));
        assert_ptr_equal(app_view(&app), view);
        assert_int_equal(app.notice.kind, NOTICE_ERROR);
        assert_contains(app.notice.message.text, "still the earlier run");
        assert_int_equal(trace_usage(view->trace, 2, 0, 2000000).busy, 1000000);
    }
    app_advance(&app, 60);
    app_draw(&app, &canvas);
    const struct box bottom_middle = {0, 560, 1200, 80};
    assert_true(pixels_with(&canvas, bottom_middle, app.theme.halted) > 0);
    assert_false(app_open(&app, "absent.vpmt", false, &error));
    assert_ptr_equal(app_view(&app), view);
}

TEST(a_large_run_is_closed_once_its_file_is_written_to)
{
    save_run("large.vpmt", "mesh g 2x2", 5000);
    assert_int_equal(truncate("large.vpmt", 257 << 20), 0);
    assert_ok(app_open(&app, "large.vpmt", false, &error));
    assert_false(app_close_overwritten(&app));
    assert_int_equal(truncate("large.vpmt", 0), 0);
    assert_true(app_refresh(&app));
    assert_int_equal(app.count, 0);
    assert_contains(app.notice.message.text, "large.vpmt changed while it was being read");
}

TEST(two_runs_share_one_playhead_and_the_shorter_rests_at_its_end)
{
    open_both();
    struct view *left = &app.runs[0]->screen.view, *right = &app.runs[1]->screen.view;
    assert_ptr_equal(app_view(&app), right);
    app_advance(&app, VIEW_PLAY_SECONDS * 0.75);
    assert_int_equal(left->playhead, 1500000);
    assert_int_equal(view_moment(right)->time, 1000000);
    assert_true(left->playback.is_playing);
    app_type(&app, "w");
    app_type(&app, ">");
    assert_true(left->range.from > 0);
    assert_memory_equal(&left->range, &right->range, sizeof left->range);
    assert_int_equal(left->window_length, right->window_length);
    click(box_centre(box_of(0, &strip_panel)));
    assert_near(right->playhead, 1000000, 5000);
}

TEST(each_run_has_its_half_and_the_selection_goes_by_name)
{
    open_both();
    struct view *right = &app.runs[1]->screen.view;
    app_draw(&app, &canvas);
    const struct box network = box_of(0, &network_panel);
    assert_true(network.x + network.width <= 600 && box_of(1, &network_panel).x >= 600);
    const struct camera camera = screen_camera(&app.runs[0]->screen, &canvas);
    click(map_node_point(&app.runs[0]->screen.network.map, &camera, 1));
    assert_string_equal(selected_name(right), "w[1]");
    assert_int_equal(right->selection.nodes[0], 2);

    app_press(&app, "End");
    app_press(&app, "Ctrl+W");
    assert_string_equal(app_title(&app).text, "short.vpmt - VPMT");
    assert_null(right->partner);
    assert_int_equal(right->playhead, 1000000);
    assert_int_equal(right->range.to, 1000000);
}

static bool feed_the_pipe(void *calls, const struct load_status *status)
{
    assert_string_equal(status->path, "slow.vef");
    if ((*(int *)calls)++ == 0)
        write_text("slow.vef", "VEF3 2 9 0 0 0 0 1000\n0 0 1 8 0 500 -1\n");
    return true;
}

TEST(a_slow_load_calls_the_observer_and_keeps_its_options_and_warnings)
{
    int calls = 0;
    assert_int_equal(mkfifo("slow.vef", 0600), 0);
    app.observer = (struct load_observer){feed_the_pipe, &calls};
    app.reading = (struct read_options){.latency_ns = 70, .bits_per_second = 8000000000};
    assert_ok(app_open(&app, "slow.vef", false, &error));
    assert_true(calls > 0);
    assert_int_equal(app_view(&app)->run->duration, 578);
    assert_contains(app.notice.message.text, "cut short");
    assert_false(app_refresh(&app));
    assert_false(app_open(&app, "absent.vef", false, &error));
    assert_contains(error.text, "absent.vef");
}

TEST(the_bar_is_as_long_as_the_part_that_is_done)
{
    size_t pixels[2];
    for (int i = 0; i < 2; i++) {
        app.loading = (struct load_status){"big.prv", "reading", i ? 1 : 0.25, 0};
        app_draw(&app, &canvas);
        pixels[i] = pixels_with(&canvas, canvas_box(&canvas), app.theme.accent);
    }
    assert_near((double)pixels[0] / (double)pixels[1], 0.25, 0.02);
}

TEST(a_folder_reloads_when_its_trace_changes)
{
    assert_ok(file_make_folder("raw", &error));
    write_text("raw/0.veft", "aaaaaaaabaaaaaaa0123456789abcdefgh");
    assert_ok(app_open(&app, "raw/", false, &error));
    assert_string_equal(app_title(&app).text, "raw - VPMT");
    write_text("raw/notes.txt", "");
    assert_false(app_refresh(&app));
    write_text("raw/0.veft", "aaaaaaaadaaaaaaa0123456789abcdefghij");
    assert_true(app_refresh(&app));
    assert_int_equal(app_view(&app)->run->duration, 3);
}

TEST(a_picture_never_replaces_a_file)
{
    open_both();
    assert_string_equal(app_picture_name(&app).text, "long-1.png");
    write_text("long-1.png", "");
    assert_string_equal(app_picture_name(&app).text, "long-2.png");
}

TEST(accents_join_their_letters)
{
    const char *text = "E\u0301e\u0323\u0302\u304b\u3099q\u0301";
    static const uint32_t expected[] = {0xC9, 0x1EC7, 0x304C, 'q', 0x301};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(label_next(&text), expected[i]);
    assert_string_equal(text, "");
}

/* Two nodes, of which the second ends so. If it is blocked, it is a server that waits for the
 * first. */
static struct verdict verdict_of(int64_t duration, enum node_status second)
{
    struct trace_builder builder;
    struct verdict verdict;
    struct error error;
    builder_begin(&builder, "pipe p 2", duration);
    builder.run.nodes.items[1].status = second;
    if (second == NODE_BLOCKED)
        builder_wait(&builder, 1, (struct run_wait){WAIT_RECEIVE, .link = 3, .role = ROLE_SERVER});
    assert_ok(verdict_make(&verdict, builder_open(&builder), &error));
    return verdict;
}

static void free_with_trace(struct verdict *verdict)
{
    verdict_free(verdict);
    trace_close((struct trace *)verdict->trace);
}

TEST(only_finished_runs_have_a_speed_up)
{
    struct verdict slow = verdict_of(2000, NODE_FINISHED);
    for (enum node_status status = NODE_MISSING; status <= NODE_HALTED; status++) {
        struct verdict fast = verdict_of(1000, status);
        if (status == NODE_FINISHED || status == NODE_BLOCKED) {
            assert_contains(comparison_text(&slow, &fast).text, "Speed-up 2.00");
        } else {
            assert_contains(comparison_text(&slow, &fast).text, "right run did not finish");
            assert_contains(comparison_text(&fast, &slow).text, "left run did not finish");
            assert_contains(comparison_text(&fast, &fast).text, "neither run finished");
        }
        free_with_trace(&fast);
    }
    free_with_trace(&slow);
}

#define APP_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_toolbar_changes_the_efficiency_window, begin, end),
        APP_TEST(an_empty_app_offers_to_open_and_ignores_the_keys_of_a_run),
        APP_TEST(the_prompt_completes_folders_and_runs),
        APP_TEST(a_reload_keeps_what_still_fits),
        APP_TEST(a_reload_keeps_the_networks_zoom_unless_its_shape_changed),
        APP_TEST(a_file_that_is_spoiled_in_place_leaves_the_run_as_it_was),
        APP_TEST(a_large_run_is_closed_once_its_file_is_written_to),
        APP_TEST(two_runs_share_one_playhead_and_the_shorter_rests_at_its_end),
        APP_TEST(each_run_has_its_half_and_the_selection_goes_by_name),
        APP_TEST(a_slow_load_calls_the_observer_and_keeps_its_options_and_warnings),
        APP_TEST(the_bar_is_as_long_as_the_part_that_is_done),
        APP_TEST(a_folder_reloads_when_its_trace_changes),
        APP_TEST(a_picture_never_replaces_a_file),
        cmocka_unit_test(only_finished_runs_have_a_speed_up),
        cmocka_unit_test(accents_join_their_letters),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
