/* A window spreads work over frames and threads, and must end with a screenshot's picture. */
#include "tests/support/test.h"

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
    rig_open(rig, &builder);
    rig->view.timeline.visibility = TIMELINE_SHOWN;
    rig->view.choices.only_selected = true;
    selection_set(&rig->view.selection, 1);
    time_axis_show(&rig->view, (struct range){PERIOD, END});
}

static void draw_until_finished(struct view_rig *rig)
{
    rig->view.graph.is_gradual = true;
    do {
        rig->view.graph.is_unfinished = false;
        screen_draw(&rig->view, &rig->canvas);
    } while (rig->view.graph.is_unfinished && usleep(2000) == 0);
}

TEST(every_page_ends_as_it_is_drawn_at_once)
{
    struct view_rig plain, gradual;
    open_busy_pair(&plain);
    open_busy_pair(&gradual);
    for (int page = PAGE_HISTOGRAM; page >= PAGE_GRAPH; page--) {
        plain.view.graph.page = gradual.view.graph.page = page;
        screen_draw(&plain.view, &plain.canvas);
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
    rig.view.graph.is_gradual = true;
    screen_draw(&rig.view, &rig.canvas);
    assert_true(rig.view.graph.is_unfinished);
    rig.view.graph.is_gradual = rig.view.graph.is_unfinished = false;
    screen_draw(&rig.view, &rig.canvas);
    assert_false(rig.view.graph.is_unfinished);
    assert_int_equal(rig.view.replay.timeline.events.messages.list.count, ROUNDS / 3);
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
