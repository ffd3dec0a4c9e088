/* Keys, clicks, drags and resizes at random, on real runs: the viewer's state stays sound. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/view/app/app.h"
#include "tests/support/view_rig.h"

static void press_any_key(struct app *app, uint64_t *seed)
{
    static const char *const texts[] = {"*", "2ms", "r[1]", "64..1K", "\u00e9"};
    const char *key = NULL;
    size_t count = 0;
    for (const struct key_table *table = key_tables; table->rows; table++)
        for (const struct binding *row = table->rows; row->key; row++)
            if (random_below(seed, ++count) == 0)
                key = row->key;
    if (app_view(app)->prompt.question) {
        app_type(app, texts[random_below(seed, COUNT_OF(texts))]);
        app_press(app, "Return");
        app_press(app, "Escape");
    } else if (key && strcmp(key, "Ctrl+W") != 0) {
        app_press(app, key);
    }
}

static void point_anywhere(struct app *app, struct box screen, uint64_t *seed)
{
    static const enum pointer_action actions[] = {POINTER_MOVE,    POINTER_MOVE,    POINTER_PRESS,
                                                  POINTER_RELEASE, POINTER_RELEASE, POINTER_WHEEL};
    const struct pointer_event event = {
        actions[random_below(seed, COUNT_OF(actions))],
        {(double)random_below(seed, 1040) / 1000 * screen.width - 10,
         (double)random_below(seed, 1040) / 1000 * screen.height - 10},
        .wheel = {0, (double)random_below(seed, 13) - 4},
        .has_control = random_below(seed, 6) == 0,
        .has_shift = random_below(seed, 6) == 0,
        .is_other_button = random_below(seed, 6) == 0,
        .is_double = random_below(seed, 6) == 0};
    app_point(app, screen, event);
}

static void assert_sound(const struct view *view)
{
    const int64_t end = view_whole_run(view).to;
    assert_in_range(view->playhead, 0, end);
    assert_in_range(view->range.from, 0, end);
    assert_in_range(view->range.to, view->range.from, end);
    assert_true(view->window_length > 0);
    assert_true(view->selection.count <= view->run->nodes.count);
}

static void use_at_random(const char *path, const char *other, uint64_t seed)
{
    static struct app app;
    struct glyphs glyphs = {.draw = draw_block_glyph};
    struct canvas canvas = {.glyphs = &glyphs};
    struct error error;
    app_init(&app, false, false);
    assert_ok(app_open(&app, path, false, &error) &&
              (!other || app_open(&app, other, true, &error)));
    for (int step = 0; step < 1500; step++) {
        if (step % 150 == 0)
            assert_ok(canvas_resize(&canvas, 200 + (int)random_below(&seed, 700),
                                    200 + (int)random_below(&seed, 400),
                                    0.5 + 0.25 * (double)random_below(&seed, 3), &error));
        if (random_below(&seed, 3) == 0)
            press_any_key(&app, &seed);
        else
            point_anywhere(&app, canvas_box(&canvas), &seed);
        app_advance(&app, 0.2);
        if (step % 5 == 0)
            app_draw(&app, &canvas);
        assert_sound(app_view(&app));
    }
    app_free(&app);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
}

TEST(no_input_breaks_the_viewer)
{
    run_expecting(0, "vpmt-run", source_path("examples/deadlock/deadlock.net"), "--events", "-o",
                  "a.vpmt");
    run_expecting(0, "vpmt-run", source_path("examples/mandelbrot/mandelbrot.net"), "--events",
                  "-o", "b.vpmt");
    use_at_random("a.vpmt", NULL, 1);
    use_at_random("b.vpmt", NULL, 2);
    use_at_random("a.vpmt", "b.vpmt", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_input_breaks_the_viewer)};
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
