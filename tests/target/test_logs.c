/* The two logs, from the hooks to the trace. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/fake_node.h"

#define RUNNING (1U << TRUTH_RUNNING_BIT)
#define WRAP (INT64_C(1) << 32)

#define PROCESSOR_LOG (&node->monitor->processor.log)
#define LINK_LOG (&node->monitor->first_bank.log)

static uint32_t words_in(const volatile struct vpmt_log *log)
{
    assert_int_equal(log->laps, 0);
    return (log->head - log->layout.start) / 4;
}

static uint32_t word(const struct fake_node *node, const volatile struct vpmt_log *log,
                     uint32_t index)
{
    return node->memory[log->layout.start / 4 + index];
}

/* Ends the run, and checks that all of it comes back. */
static struct trace *collect_whole(struct fake_node *node)
{
    fake_node_become(node, RUNNING);
    fake_node_pass(node, 1);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    struct trace *trace = fake_node_collect(node, NULL);
    const int64_t end = node->time * NS_PER_US;
    assert_int_equal(trace_run(trace)->duration, end);
    assert_all_known(trace, &node->config);
    assert_int_equal(trace_usage(trace, 0, 0, end).busy,
                     truth_between(&node->truth, TRUTH_RUNNING_BIT, 0, end).time);
    assert_true_part(trace, &node->truth);
    return trace;
}

TEST(words_have_the_designed_form)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0xAB123400);
    fake_node_pass(node, 0x56);
    vpmt_monitor_idle(node->monitor);
    vpmt_monitor_link_begin(node->monitor, VPMT_OUTPUT(1));
    vpmt_monitor_link_begin(node->monitor, VPMT_INPUT(3));
    vpmt_monitor_link_end(node->monitor, VPMT_OUTPUT(1));
    assert_int_equal(word(node, PROCESSOR_LOG, 0), 0xAB123400);
    assert_int_equal(word(node, PROCESSOR_LOG, 1), 0xAB123456);
    assert_int_equal(word(node, LINK_LOG, 0), 0x02123456);
    assert_int_equal(word(node, LINK_LOG, 1), 0x82123456);
    assert_int_equal(word(node, LINK_LOG, 2), 0x80123456);
    fake_node_free(node);
}

TEST(a_repeated_or_missing_hook_does_not_flip_the_log)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0);
    for (int round = 0; round < 10; round++) {
        if (round != 3)
            vpmt_monitor_running(node->monitor);
        if (round == 5)
            vpmt_monitor_running(node->monitor);
        fake_node_pass(node, 30);
        vpmt_monitor_idle(node->monitor);
        fake_node_pass(node, 70);
    }
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_usage(trace, 0, 400000, 1000000).busy, 6 * 30000);
    trace_close(trace);
    fake_node_free(node);
}

TEST(a_hundred_overflows_and_two_wraps_keep_exact_totals)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0xFFFFF000);
    uint64_t seed = 1;
    fake_node_churn(node, &seed, 100 * VPMT_DEFAULT_RESERVE / 4, 100);
    const int64_t busy_until = node->time * NS_PER_US;
    fake_node_become(node, 1U << LANE_INPUT(2));
    fake_node_pass(node, 2 * WRAP + 12345);
    struct trace *trace = collect_whole(node);

    /* The graph has no coarse stretch longer than about a hundredth of the busy part. */
    struct span_cursor cursor = trace_seek(trace, 0, TRACK_PROCESSOR, 0);
    int overview_spans = 0;
    for (struct span span; trace_next_span(&cursor, &span) && span.value == SPAN_OVERVIEW;) {
        assert_true(span.end - span.start < busy_until / 90);
        overview_spans++;
    }
    assert_in_range(overview_spans, 100, PROCESSOR_LOG->layout.slots + 1);
    assert_int_equal(trace_usage(trace, 0, busy_until, busy_until + 2 * WRAP * NS_PER_US).busy, 0);
    trace_close(trace);
    fake_node_free(node);
}

TEST(gaps_of_every_length_decode_exactly)
{
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        const struct vpmt_config config = {.size = round % 2 ? VPMT_MIN_RESERVE : 4096 + 4 * round};
        struct fake_node *node = fake_node_start(config, (uint32_t)random_next(&seed));
        for (int burst = 0; burst < 60; burst++) {
            fake_node_churn(node, &seed, (int)random_below(&seed, 70), 3);
            const int64_t near_a_power = (INT64_C(1) << (20 + random_below(&seed, 14))) - 1;
            fake_node_pass(node, near_a_power + (int64_t)random_below(&seed, 3));
        }
        trace_close(collect_whole(node));
        fake_node_free(node);
    }
}

TEST(every_size_holds_the_logs_that_it_promises)
{
    for (uint64_t seed = 9, round = 0; round < 300; round++) {
        struct vpmt_config config = {.links = 1 | ((uint32_t)random_next(&seed) & 0x11111111),
                                     .options = round % 3 ? 0 : VPMT_EVENTS};
        config.buses = (config.links & (uint32_t)random_next(&seed)) * 3;
        config.links = round % 2 ? config.links : 1;
        config.buses = round % 2 ? config.buses : 0;
        config.size = vpmt_least_reserve(config.links, config.buses) +
                      (round < 40 ? 0 : 4 * (uint32_t)random_below(&seed, 5 * round));
        struct fake_node *node = fake_node_start(config, (uint32_t)random_next(&seed));
        const uint32_t beyond = node->memory[config.size / 4];
        for (int i = 0; i < 30; i++) {
            fake_node_churn(node, &seed, 100, 3000);
            vpmt_monitor_event(
                node->monitor,
                &(struct vpmt_event){
                    .what = VPMT_EVENT_WHAT(VPMT_EVENT_MARK,
                                            vpmt_monitor_site(node->monitor, "a", "b", i))});
        }
        trace_close(collect_whole(node));
        assert_int_equal(node->memory[config.size / 4], beyond);
        fake_node_free(node);
    }
}

TEST(each_hold_of_a_bus_shows_even_within_one_tick)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.links = 1, .buses = 1}, 0);
    fake_node_pass(node, 100);
    for (int i = 0; i < 2; i++) {
        vpmt_monitor_bus(node->monitor, 0, VPMT_BUS_SENDING);
        vpmt_monitor_bus(node->monitor, 0, VPMT_BUS_UNUSED);
    }
    fake_node_pass(node, 100);
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    for (int64_t ns = -1; ns < 5; ns++)
        assert_int_equal(span_at(trace, 0, TRACK_BUSES, 100 * NS_PER_US + ns).value,
                         ns == 0 || ns == 2 ? 1U << LANE_HOLDS_LINE(0) : 0);
    trace_close(trace);
    fake_node_free(node);
}

TEST(a_link_with_no_log_is_reported_and_taken_for_no_other)
{
    struct fake_node *node =
        fake_node_start((struct vpmt_config){VPMT_MIN_RESERVE, .links = 1U << 9}, 0);
    vpmt_monitor_link_begin(node->monitor, VPMT_INPUT(9));
    fake_node_pass(node, 100);
    fake_node_become(node, 0);
    struct buffer said = {0};
    struct trace *trace = fake_node_collect(node, &said);
    assert_contains(buffer_text(&said), "for which it has no log");
    assert_true(run_node_is_unknown(trace_run(trace), trace_run(trace)->nodes.items));
    assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS + 2, 0, INT64_MAX).known, 0);
    assert_true_part(trace, &node->truth);
    buffer_free(&said);
    trace_close(trace);
    fake_node_free(node);
}

TEST(a_whole_lap_between_ticks_is_not_taken_for_quiet)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.size = 4096}, 0);
    const volatile struct vpmt_log *log = LINK_LOG;
    for (int lap = 0; lap < 6; lap++) {
        for (uint32_t i = 0; i < (log->layout.end - log->layout.start) / 4; i++)
            fake_node_become(node, node->state ^ 1);
        fake_node_pass(node, FAKE_TICK_PERIOD);
    }
    trace_close(collect_whole(node));
    fake_node_free(node);
}

TEST(a_long_hang_erases_nothing)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.size = VPMT_MIN_RESERVE}, 0);
    fake_node_become(node, 1);
    fake_node_pass(node, 30 * 86400 * INT64_C(1000000));
    assert_int_equal(words_in(PROCESSOR_LOG), 2 + 2);
    assert_int_equal(words_in(LINK_LOG), 1 + 1);
    trace_close(collect_whole(node));
    fake_node_free(node);
}

TEST(a_wide_clock_needs_no_tick_and_a_full_marker_starts_another)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0);
    fake_node_become(node, 1);
    node->time = (INT64_C(1) << 46) + (INT64_C(1) << 40);
    vpmt_monitor_catch_up(node->monitor, (uint64_t)node->time);
    assert_int_equal(words_in(LINK_LOG), 1 + 2);
    fake_node_become(node, 0);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS, 0, INT64_MAX).busy[0],
                     node->time * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(stop_mode_keeps_the_start_and_the_live_status)
{
    struct fake_node *node =
        fake_node_start((struct vpmt_config){.size = 4096, .options = VPMT_MODE_STOP}, 7);
    uint64_t seed = 2;
    fake_node_churn(node, &seed, 5000, 100);
    fake_node_become(node, RUNNING);
    fake_node_pass(node, 10);
    fake_node_become(node, 1U << LANE_INPUT(1));
    vpmt_monitor_wait_on(node->monitor, VPMT_INPUT(1), 0, VPMT_NO_PEER, 0x1234);
    struct trace *trace = fake_node_collect(node, NULL);
    const struct run *run = trace_run(trace);
    assert_true_part(trace, &node->truth);
    assert_int_equal(run->duration, node->time * NS_PER_US);
    assert_in_range(span_at(trace, 0, TRACK_PROCESSOR, 0).value, SPAN_IDLE, SPAN_RUNNING);
    assert_int_equal(span_at(trace, 0, TRACK_PROCESSOR, run->duration / 2).value, SPAN_UNKNOWN);
    assert_int_equal(run->nodes.items[0].status, NODE_BLOCKED);
    assert_string_equal(run->waits.items[0].source, "0x1234");
    trace_close(trace);
    fake_node_free(node);
}

TEST(an_interrupt_counts_as_running_only_if_it_woke_a_process)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){0}, 0);
    fake_node_become(node, 0);
    for (int i = 0; i < 100000; i++) {
        node->time += 10;
        vpmt_monitor_tick(node->monitor);
    }
    assert_int_equal(words_in(PROCESSOR_LOG), 2);
    const uint32_t woke = (uint32_t)(node->time += 5);
    node->time += 40; /* the handler */
    vpmt_monitor_woke(node->monitor, woke);
    vpmt_monitor_idle(node->monitor);

    /* When the handler is the tick itself, the word may not go back past it. */
    const uint32_t before_tick = (uint32_t)(node->time += 5);
    node->time += 3;
    vpmt_monitor_tick(node->monitor);
    node->time += 2;
    vpmt_monitor_woke(node->monitor, before_tick);
    vpmt_monitor_finish(node->monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, 42 * NS_PER_US);
    trace_close(trace);
    fake_node_free(node);
}

TEST(a_16_bit_timer_is_extended)
{
    uint32_t clock = 0;
    for (uint32_t now = 0; now < 1000000; now += 65535)
        assert_int_equal(vpmt_extend_clock(&clock, (uint16_t)now), now);
}

TEST(a_clock_that_stops_is_reported_and_its_time_is_unknown)
{
    for (int64_t counted = 0; counted <= 50; counted += 50) {
        struct fake_node *node = fake_node_start((struct vpmt_config){.tick_hz = 1000}, 0);
        for (int i = 0; i < 100; i++) {
            node->time += counted;
            vpmt_monitor_tick(node->monitor);
        }
        struct buffer said = {0};
        struct trace *trace = fake_node_collect(node, &said);
        assert_contains(buffer_text(&said), "is stuck");
        assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).known, 0);
        buffer_free(&said);
        trace_close(trace);
        fake_node_free(node);
    }
}

/* On a board the clock runs on between the two words, and the report pairs the two by touch. */
TEST(a_wait_for_a_bus_lasts_until_the_transfer_has_begun)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.buses = 1}, 0);
    const uint32_t section = node->monitor->directory[VPMT_SECTION_LOGS + VPMT_BUS_LOG(0)];
    const struct vpmt_log *log = (const void *)&node->memory[section / 4];
    vpmt_monitor_bus(node->monitor, 0, VPMT_BUS_WAITING);
    vpmt_monitor_bus(node->monitor, 0, VPMT_BUS_SENDING);
    const uint32_t *words = &node->memory[log->head / 4 - 3];
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(words[i] >> VPMT_LINK_CLOCK_BITS, ((int[]){0x01, 0x11, 0x10})[i]);
    fake_node_free(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_have_the_designed_form),
        cmocka_unit_test(a_repeated_or_missing_hook_does_not_flip_the_log),
        cmocka_unit_test(a_hundred_overflows_and_two_wraps_keep_exact_totals),
        cmocka_unit_test(gaps_of_every_length_decode_exactly),
        cmocka_unit_test(every_size_holds_the_logs_that_it_promises),
        cmocka_unit_test(each_hold_of_a_bus_shows_even_within_one_tick),
        cmocka_unit_test(a_link_with_no_log_is_reported_and_taken_for_no_other),
        cmocka_unit_test(a_whole_lap_between_ticks_is_not_taken_for_quiet),
        cmocka_unit_test(a_long_hang_erases_nothing),
        cmocka_unit_test(a_wide_clock_needs_no_tick_and_a_full_marker_starts_another),
        cmocka_unit_test(stop_mode_keeps_the_start_and_the_live_status),
        cmocka_unit_test(an_interrupt_counts_as_running_only_if_it_woke_a_process),
        cmocka_unit_test(a_16_bit_timer_is_extended),
        cmocka_unit_test(a_clock_that_stops_is_reported_and_its_time_is_unknown),
        cmocka_unit_test(a_wait_for_a_bus_lasts_until_the_transfer_has_begun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
