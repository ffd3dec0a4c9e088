/* What the search for hangs reads of a node's links, against the lists of lanes_read(). */
#include "tests/support/test.h"

#include "host/analysis/hangs/link_uses.h"
#include "tests/support/fake_node.h"

static void assert_same_lane(const struct link_uses *uses, const struct lanes *lanes, uint32_t lane)
{
    const struct bank *bank = lanes_bank(lanes, 0, link_track(lane_link(lane)));
    const struct bank_end *end = link_uses_bank(uses, 0, lane_link(lane));
    const interval_list *list = &bank->on[lane % TRACK_LANES];
    assert_memory_equal(&end->detail, &bank->detail, sizeof bank->detail);
    assert_int_equal(end->has_overview, bank->has_overview);

    struct use_cursor cursor = link_uses_seek(uses, 0, lane);
    int64_t time = 0;
    for (size_t i = 0; i < list->count; time = list->items[i++].end) {
        const struct interval *use = link_use_after(&cursor, time);
        assert_non_null(use);
        assert_memory_equal(use, &list->items[i], sizeof *use);
    }
    assert_null(link_use_after(&cursor, time));

    const size_t ended =
        list->count - (lane_is_on(lane, bank->still_on) && list->count && time == bank->detail.end);
    const struct interval last = ended ? list->items[ended - 1] : (struct interval){0, 0};
    assert_int_equal(end->ended[lane % TRACK_LANES], ended);
    assert_memory_equal(&end->last[lane % TRACK_LANES], &last, sizeof last);
}

TEST(they_agree_however_the_log_filled_and_the_run_ended)
{
    for (uint64_t seed = 3, round = 0; round < 60; round++) {
        struct fake_node *node =
            fake_node_start((struct vpmt_config){8 << 10, .links = 1 | 1U << 28,
                                                 .options = round % 2 ? VPMT_MODE_STOP : 0},
                            0);
        fake_node_churn(node, &seed, (int)(round * round), 20);
        fake_node_become(node, node->state & 0xFF);
        fake_node_pass(node, 100);
        if (round % 3)
            vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_PROGRAM, NULL);
        else
            vpmt_monitor_finish(node->monitor);
        struct trace *trace = fake_node_collect(node, NULL);
        struct lanes lanes;
        struct link_uses uses;
        assert_true(lanes_read(&lanes, trace, 0, trace_run(trace)->duration));
        assert_true(link_uses_read(&uses, trace));
        for (uint32_t lane = 0; lane < 2 * NET_LINKS; lane++)
            assert_same_lane(&uses, &lanes, lane);
        link_uses_free(&uses);
        lanes_free(&lanes);
        trace_close(trace);
        fake_node_free(node);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_agree_however_the_log_filled_and_the_run_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
