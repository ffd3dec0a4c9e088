/* A window spreads work over frames and threads, and must end with a screenshot's picture. */
#include "tests/support/test.h"

#include "host/view/pages/pages.h"
#include "host/view/widgets/time_axis.h"
#include "tests/support/view_rig.h"

#include <unistd.h>

enum { PERIOD = 100, ROUNDS = 30000, END = PERIOD * ROUNDS };

static void open_busy_pair(struct view_rig *rig)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", END);
    for (uint32_t node = 0; node < 2; node++) {
        builder.run.nodes.items[node].events_to = END;
        builder_load(&builder, node, PERIOD, 30 + 20 * node);
        for (uint32_t i = 0; i < ROUNDS; i += 3)
            builder_event(&builder, node,
                          (struct event){node ? EVENT_RECEIVE : EVENT_SEND,
                                         .start = i * PERIOD + 50, .end = i * PERIOD + 90,
                                         .peer = 1 - node, .channel = 1, .serial = i, .value = 8});
    }
    struct error error;
    rig_open(rig, &builder);
    assert_ok(canvas_resize(&rig->canvas, 1000, 900, 1, &error));
    rig->screen->timeline.settings.visibility = TIMELINE_SHOWN;
    rig->view->options.only_selected = true;
    assert_true(rig_box(rig, &card_panel).height > 0);
    selection_set(&rig->view->selection, 1);
    time_axis_show(rig->view, (struct range){PERIOD, END});
}

static void draw_until_finished(struct view_rig *rig)
{
    rig->view->is_gradual = true;
    do {
        rig->view->is_unfinished = false;
        layout_draw(rig->screen, &rig->canvas);
    } while (rig->view->is_unfinished && usleep(2000) == 0);
}

TEST(every_page_ends_as_it_is_drawn_at_once)
{
    struct view_rig plain, gradual;
    open_busy_pair(&plain);
    open_busy_pair(&gradual);
    static const struct page *const pages[] = {&histogram_page, &matrix_page, &findings_page,
                                               &graph_page};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        plain.view->page = gradual.view->page = pages[i];
        layout_draw(plain.screen, &plain.canvas);
        draw_until_finished(&gradual);
        assert_int_equal(memcmp(plain.canvas.pixels, gradual.canvas.pixels,
                                sizeof(uint32_t) * plain.canvas.width * plain.canvas.height),
                         0);
    }
    rig_close(&plain);
    rig_close(&gradual);
}

TEST(a_picture_waits_for_the_work_that_a_window_began)
{
    struct view_rig rig;
    open_busy_pair(&rig);
    rig.view->page = &matrix_page; /* it never counts in its first frame, however fast the jobs */
    rig.view->is_gradual = true;
    layout_draw(rig.screen, &rig.canvas);
    assert_true(rig.view->is_unfinished);
    rig.view->is_gradual = rig.view->is_unfinished = false;
    layout_draw(rig.screen, &rig.canvas);
    assert_false(rig.view->is_unfinished);
    assert_int_equal(rig.view->events->messages.list.count, ROUNDS / 3);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_page_ends_as_it_is_drawn_at_once),
        cmocka_unit_test(a_picture_waits_for_the_work_that_a_window_began),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
