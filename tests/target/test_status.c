/* The header: status, waits, freezing and resets. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/fake_node.h"

#define RUNNING (1U << TRUTH_RUNNING_BIT)

static const struct run_node *only_node(const struct trace *trace)
{
    return &trace_run(trace)->nodes.items[0];
}

/* The clock starts again from 0. */
static void reset(struct fake_node *node)
{
    node->clock_offset = (uint32_t)-node->time;
    vpmt_monitor_open(node->memory, &node->config);
}

TEST(a_halt_keeps_its_reason_and_place_and_later_calls_change_nothing)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.name = "pump"}, 0);
    fake_node_pass(node, 500);
    vpmt_monitor_halt(node->monitor, "HardFault", 0x8001234);
    vpmt_monitor_name_place(&node->monitor->halt,
                            "a/very/long/path/that/does/not/fit/in/the/field/pump.c:42");
    uint64_t seed = 3;
    fake_node_churn(node, &seed, 100, 10000000);
    vpmt_monitor_halt(node->monitor, "another", 1);
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_string_equal(only_node(trace)->name, "pump");
    assert_int_equal(only_node(trace)->status, NODE_HALTED);
    assert_string_equal(only_node(trace)->reason, "HardFault");
    assert_contains(only_node(trace)->source, "field/pump.c:42");
    assert_int_equal(trace_run(trace)->duration, 500 * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(waits_come_back_by_process_and_the_run_ends_when_the_node_blocked)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0);
    fake_node_pass(node, 100);
    fake_node_become(node, 0);
    vpmt_monitor_wait_on(node->monitor, 0, VPMT_WAIT_TIMER, VPMT_NO_PEER, 0);
    vpmt_monitor_clear_waits(node->monitor);
    vpmt_monitor_wait_on(node->monitor, VPMT_INPUT(0) | VPMT_INPUT(2), VPMT_WAIT_ANY, VPMT_NO_PEER,
                         0);
    for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++)
        vpmt_monitor_wait_on(node->monitor, VPMT_OUTPUT(link), 0, VPMT_NO_PEER, 0);
    fake_node_pass(node, 60000000);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    struct trace *trace = fake_node_collect(node, NULL);
    const struct run_wait *waits = trace_run(trace)->waits.items;
    assert_int_equal(trace_run(trace)->duration, 100 * NS_PER_US);
    assert_int_equal(only_node(trace)->status, NODE_BLOCKED);
    assert_int_equal(only_node(trace)->wait_count, 6);
    assert_true(waits[1].kind == WAIT_RECEIVE && waits[1].link == 2 && waits[1].is_any);
    assert_true(waits[2].kind == WAIT_SEND && waits[2].process == 1 && !waits[2].is_any);
    assert_true(waits[5].link == 3 && waits[5].process == waits[4].process && waits[5].is_any);
    trace_close(trace);
    fake_node_free(node);
}

TEST(a_log_survives_resets_until_it_is_collected)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 99);
    uint64_t seed = 4;
    fake_node_churn(node, &seed, 300, 1000);
    const truth before = node->truth;
    const int64_t last_word = node->time * NS_PER_US;
    node->truth = (truth){0};
    for (int i = 0; i < 6; i++) {
        reset(node);
        vpmt_monitor_start(node->monitor);
        fake_node_churn(node, &seed, 300, 100000);
    }
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(only_node(trace)->status, NODE_HALTED);
    assert_string_equal(only_node(trace)->reason, "it was reset");
    assert_int_equal(only_node(trace)->resets, 6);
    assert_int_equal(trace_run(trace)->duration, last_word);
    assert_true_part(trace, &before);
    trace_close(trace);
    free(before.items);

    node->monitor->collected = 1;
    reset(node);
    assert_int_equal(node->monitor->frozen, VPMT_NOT_FROZEN);
    fake_node_free(node);
}

TEST(another_build_or_image_starts_afresh)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.build = 1}, 0);
    node->config.build = 2;
    reset(node);
    assert_int_equal(node->monitor->frozen, VPMT_NOT_FROZEN);
    assert_int_equal(node->monitor->status, VPMT_BOOTING);
    static const char code[] = "another image";
    node->config.image = vpmt_image_of(code, code + sizeof code);
    reset(node);
    assert_int_equal(node->monitor->frozen, VPMT_NOT_FROZEN);
    fake_node_free(node);
}

TEST(rearming_begins_a_new_run)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.size = 4096}, 0);
    uint64_t seed = 5;
    fake_node_churn(node, &seed, 3000, 5000000);
    vpmt_monitor_halt(node->monitor, "old", 0);
    vpmt_monitor_rearm(node->monitor);
    vpmt_monitor_start(node->monitor);
    fake_node_pass(node, 250);
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(only_node(trace)->status, NODE_FINISHED);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, 250 * NS_PER_US);
    assert_int_equal(trace_run(trace)->duration, 250 * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(continuing_logs_on_after_each_reset)
{
    for (int resets = 1; resets <= 6; resets++) {
        struct fake_node *node =
            fake_node_start((struct vpmt_config){.options = VPMT_CONTINUE_ON_RESET}, 12345);
        for (int boot = 0; boot <= resets; boot++) {
            if (boot > 0) {
                reset(node);
                vpmt_monitor_continue(node->monitor);
                vpmt_monitor_start(node->monitor);
            }
            fake_node_pass(node, 300);
            fake_node_become(node, 1);
            fake_node_pass(node, 700);
            fake_node_become(node, RUNNING | 2);
        }
        vpmt_monitor_finish(node->monitor);
        struct trace *trace = fake_node_collect(node, NULL);
        const int64_t boots = resets > (int)VPMT_RESETS ? (int)VPMT_RESETS : resets + 1;
        assert_int_equal(only_node(trace)->status, NODE_FINISHED);
        assert_int_equal(only_node(trace)->resets, resets);
        assert_int_equal(only_node(trace)->clock_error, RUN_UNKNOWN);
        assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, boots * 300 * NS_PER_US);
        /* The call that begins as the run ends takes the last 1 ns. */
        assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS, 0, INT64_MAX).busy[0],
                         boots * 700 * NS_PER_US - 1);
        trace_close(trace);
        fake_node_free(node);
    }
}

TEST(a_node_that_is_reset_over_and_over_keeps_a_sound_log)
{
    struct fake_node *node = fake_node_start(
        (struct vpmt_config){VPMT_MIN_RESERVE, .options = VPMT_CONTINUE_ON_RESET}, 5);
    for (int boot = 0; boot < 300; boot++) {
        reset(node);
        vpmt_monitor_continue(node->monitor);
        vpmt_monitor_start(node->monitor);
        node->time += 400;
        vpmt_monitor_tick(node->monitor);
    }
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_false(trace_run(trace)->is_partial);
    assert_int_equal(only_node(trace)->resets, 300);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, VPMT_RESETS * 400 * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(each_run_has_an_identity_of_its_own)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0);
    const uint32_t first = node->monitor->run;
    reset(node);
    assert_int_equal(node->monitor->run, first);
    node->monitor->collected = 1;
    reset(node);
    const uint32_t second = node->monitor->run;
    fake_node_pass(node, 100);
    vpmt_monitor_rearm(node->monitor);
    assert_int_not_equal(first, second);
    assert_int_equal(node->monitor->run, second + 1); /* whatever the time, as on the others */
    fake_node_free(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_halt_keeps_its_reason_and_place_and_later_calls_change_nothing),
        cmocka_unit_test(waits_come_back_by_process_and_the_run_ends_when_the_node_blocked),
        cmocka_unit_test(a_log_survives_resets_until_it_is_collected),
        cmocka_unit_test(another_build_or_image_starts_afresh),
        cmocka_unit_test(rearming_begins_a_new_run),
        cmocka_unit_test(a_node_that_is_reset_over_and_over_keeps_a_sound_log),
        cmocka_unit_test(each_run_has_an_identity_of_its_own),
        cmocka_unit_test(continuing_logs_on_after_each_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
