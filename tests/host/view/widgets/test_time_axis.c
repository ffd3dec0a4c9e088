/* Moving about in time, by wheel, drag, keys and a typed time. */
#include "tests/support/test.h"

#include "host/view/widgets/time_axis.h"
#include "tests/support/view_rig.h"

static const struct box plot = {100, 0, 1000, 100};
static struct view_rig rig;
static struct view *view;

static int open_run(void **state)
{
    (void)state;
    struct trace_builder builder;
    builder_begin(&builder, "node a", 1000000);
    builder_load(&builder, 0, 1000, 500);
    rig_open(&rig, &builder);
    view = rig.view;
    return 0;
}

static int close_run(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

TEST(the_wheel_keeps_the_time_under_the_pointer)
{
    const struct pointer_event in = {POINTER_WHEEL, {350, 50}, .wheel = {0, 5}};
    assert_true(time_axis_on_pointer(view, plot, in));
    assert_true(view->range.to - view->range.from < 300000);
    assert_near(axis_time(view->range, plot, 350), 250000, 1);
    for (int i = 0; i < 100; i++)
        keys_press(rig.screen, "w");
    assert_int_equal(view->range.to - view->range.from, 100);
    for (int i = 0; i < 100; i++)
        keys_press(rig.screen, "s");
    assert_true(view->range.from == 0 && view->range.to == 1000000);
}

TEST(panning_stops_at_the_ends_and_the_range_follows_the_playhead)
{
    time_axis_show(view, (struct range){900000, 950000});
    for (int i = 0; i < 10; i++)
        keys_press(rig.screen, "d");
    assert_true(view->range.from == 950000 && view->range.to == 1000000);
    view_seek(view, 400000);
    assert_in_range(400000, view->range.from, view->range.to);
    assert_int_equal(view->range.to - view->range.from, 50000);
}

TEST(f_fits_the_marked_range_and_then_the_run)
{
    view->marked = (struct range){2000, 7000};
    keys_press(rig.screen, "f");
    assert_true(view->range.from == 2000 && view->range.to == 7000);
    keys_press(rig.screen, "f");
    assert_true(view->range.from == 0 && view->range.to == 1000000);
}

TEST(a_typed_time_moves_the_playhead_and_a_bad_one_says_why)
{
    keys_type(rig.screen, "g");
    keys_type(rig.screen, "250");
    keys_press(rig.screen, "Return");
    assert_contains(view->prompt.error.text, "needs a unit");
    keys_type(rig.screen, "\u00b5");
    keys_press(rig.screen, "Backspace");
    keys_type(rig.screen, "us");
    layout_draw(rig.screen, &rig.canvas);
    keys_press(rig.screen, "Return");
    assert_null(view->prompt.question);
    assert_int_equal(view->playhead, 250000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_wheel_keeps_the_time_under_the_pointer, open_run,
                                        close_run),
        cmocka_unit_test_setup_teardown(
            panning_stops_at_the_ends_and_the_range_follows_the_playhead, open_run, close_run),
        cmocka_unit_test_setup_teardown(f_fits_the_marked_range_and_then_the_run, open_run,
                                        close_run),
        cmocka_unit_test_setup_teardown(a_typed_time_moves_the_playhead_and_a_bad_one_says_why,
                                        open_run, close_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
