/* Shapes, labels and axes. */
#include "tests/support/test.h"

#include "base/random.h"
#include "tests/support/view_rig.h"

enum { WHITE = 0xFFFFFF };

static struct canvas black_canvas(double scale, struct glyphs *glyphs)
{
    struct canvas canvas = {.glyphs = glyphs};
    struct error error;
    assert_ok(canvas_resize(&canvas, 100, 100, scale, &error));
    return canvas;
}

/* The area in pixels of what was drawn in white. Wipes the canvas. */
static double take_ink(struct canvas *canvas)
{
    double ink = 0;
    for (int i = 0; i < canvas->width * canvas->height; i++)
        ink += (canvas->pixels[i] & 0xFF) / 255.0;
    canvas_fill(canvas, canvas_box(canvas), 0);
    return ink;
}

TEST(shapes_cover_their_area_at_any_scale)
{
    for (int scale = 1; scale <= 2; scale++) {
        struct canvas canvas = black_canvas(scale, NULL);
        const struct box box = {5, 5, 30, 20};
        canvas_fill(&canvas, box, WHITE);
        assert_near(take_ink(&canvas) / scale / scale, 600, 0);
        canvas_fill(&canvas, box, colour_fade(WHITE, 0.5));
        assert_near(take_ink(&canvas) / scale / scale, 300, 4);
        canvas_round(&canvas, box, 8, WHITE);
        assert_near(take_ink(&canvas) / scale / scale, 600 - (4 - M_PI) * 64, 2);
        canvas_outline(&canvas, box, 0, 2, WHITE);
        assert_near(take_ink(&canvas) / scale / scale, 600 - 26 * 16, 0);
        canvas_line(&canvas, (struct point){5, 5}, (struct point){35, 45}, 2, WHITE);
        assert_near(take_ink(&canvas) / scale / scale, 100 + M_PI, 2);
        canvas_arrowhead(&canvas, (struct point){25, 25}, (struct point){0.6, 0.8}, 20, WHITE);
        assert_near(take_ink(&canvas) / scale / scale, 200, 3);
        canvas_free(&canvas);
    }
}

static double wild_number(uint64_t *seed)
{
    return ((double)random_below(seed, 300) - 100) * (random_below(seed, 8) ? 1 : 1e12);
}

TEST(nothing_is_drawn_outside_the_clip)
{
    struct glyphs glyphs = {.draw = draw_block_glyph};
    struct canvas canvas = black_canvas(1, &glyphs);
    const struct box clip = {30, 40, 20, 10};
    canvas_clip(&canvas, clip);
    uint64_t seed = 7;
    for (int i = 0; i < 2000; i++) {
        struct point points[2];
        for (int end = 0; end < 2; end++) {
            points[end].x = wild_number(&seed);
            points[end].y = wild_number(&seed);
        }
        const struct box box = {points[0].x, points[0].y, points[1].x, points[1].y};
        canvas_line(&canvas, points[0], points[1], 3, WHITE);
        canvas_arrowhead(&canvas, points[0], point_direction(points[0], points[1]), 9, WHITE);
        canvas_hatch(&canvas, box, WHITE);
        canvas_round(&canvas, box, 5, WHITE);
        canvas_image(&canvas, box, (struct image){(uint32_t[]){WHITE, WHITE}, 2, 1});
        label_draw(&canvas, (struct box){i % 100, i % 70, 90, 10}, STYLE(12, WHITE), "text");
    }
    assert_int_equal(pixels_with(&canvas, canvas_box(&canvas), 0), 100 * 100 - 20 * 10);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
}

TEST(text_is_aligned_and_cut_to_its_box)
{
    int calls = 0;
    struct glyphs glyphs = {.draw = draw_block_glyph, .context = &calls};
    struct canvas canvas = black_canvas(1, &glyphs);
    assert_near(label_width(&canvas, STYLE(10, WHITE), "a\u8a08a\xff"), 20, 0);
    assert_int_equal(calls, 3);

    label_draw(&canvas, (struct box){10, 10, 50, 20}, STYLE(10, WHITE, .align = ALIGN_RIGHT), "aa");
    assert_int_equal(pixels_with(&canvas, (struct box){50, 10, 10, 20}, WHITE), 100);
    assert_near(take_ink(&canvas), 100, 0);
    label_draw(&canvas, (struct box){10, 10, 23, 20}, STYLE(10, WHITE), "aaaaaaaaaa");
    assert_near(take_ink(&canvas), 200, 0);

    for (uint32_t code = 0; code < 20000; code++)
        assert_int_equal(glyphs_get(&glyphs, (struct glyph_key){code, 2, false}).key.code_point,
                         code);
    canvas_free(&canvas);
    glyphs_free(&glyphs);
}

TEST(times_are_written_in_one_unit_with_enough_digits)
{
    assert_string_equal(axis_time_text(200000000, 1230000000, 1e8).text, "0.2 s");
    assert_string_equal(axis_time_text(1500, 900000, 50).text, "1.50 us");
    assert_string_equal(axis_time_text(0, 0, 0).text, "0 ns");
    assert_string_equal(axis_length_text(49234567).text, "49.2 ms");
    assert_string_equal(axis_length_text(999900).text, "1000 us");
    assert_near(axis_round_step(0.011), 0.02, 1e-12);
    assert_near(axis_round_step(500), 500, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_cover_their_area_at_any_scale),
        cmocka_unit_test(nothing_is_drawn_outside_the_clip),
        cmocka_unit_test(text_is_aligned_and_cut_to_its_box),
        cmocka_unit_test(times_are_written_in_one_unit_with_enough_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
