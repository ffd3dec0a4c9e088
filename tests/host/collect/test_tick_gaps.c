/* Nodes whose tick stops, and headers with a wrong bit, against what really happened. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/tasks.h"
#include "tests/support/fake_node.h"

#include <vpmt/tasks.h>

enum { TICK_HZ = 100, PERIOD_US = 1000000 / TICK_HZ, RUNNING = 1U << TRUTH_RUNNING_BIT };
#define LISTENING (1U << LANE_INPUT(0))
#define US_PER_S INT64_C(1000000)

static struct buffer said;

static struct fake_node *start(uint32_t size, uint32_t tick_hz, uint32_t options, uint64_t *seed)
{
    buffer_clear(&said);
    const struct vpmt_config config = {.size = size, .tick_hz = tick_hz, .options = options};
    return fake_node_start(config, (uint32_t)random_next(seed));
}

static void pass_with_ticks(struct fake_node *node, int periods)
{
    for (int i = 0; i < periods; i++) {
        node->time += PERIOD_US;
        vpmt_tasks_tick(node->monitor);
    }
}

/* It works for 30 ms in every 100, and listens for the rest. */
static void work(struct fake_node *node, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        fake_node_become(node, RUNNING);
        pass_with_ticks(node, 3);
        fake_node_become(node, LISTENING);
        pass_with_ticks(node, 7);
    }
}

static int64_t unknown_us(const struct trace *trace)
{
    return (trace_run(trace)->duration - trace_usage(trace, 0, 0, INT64_MAX).known) / NS_PER_US;
}

static void finish_with(struct fake_node *node, struct trace *trace)
{
    assert_true_part(trace, &node->truth);
    trace_close(trace);
    fake_node_free(node);
}

/* From under a wrap of the link words' clock to over half a wrap of the processor words'. */
static int64_t random_gap(uint64_t *seed)
{
    const uint64_t longest = random_below(seed, 4) ? 100 * US_PER_S : 4000 * US_PER_S;
    return US_PER_S + (int64_t)random_below(seed, longest);
}

TEST(a_gap_within_the_run_is_unknown_and_the_rest_is_true)
{
    for (uint64_t seed = 0, trial = 0; trial < 300; trial++) {
        struct fake_node *node = start(VPMT_DEFAULT_RESERVE, TICK_HZ, 0, &seed);
        const int64_t gap = random_gap(&seed);
        work(node, 5 + (int)random_below(&seed, 200));
        fake_node_become(node, trial % 2 ? RUNNING | LISTENING : LISTENING);
        node->time += gap;
        fake_node_become(node, trial % 2 ? 0 : RUNNING); /* before the tick is back */
        pass_with_ticks(node, 1);
        work(node, 20);
        if (trial % 3)
            vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        struct trace *trace = fake_node_collect(node, &said);
        assert_near(trace_run(trace)->duration, node->time * NS_PER_US, 70 * NS_PER_MS);
        assert_near(unknown_us(trace), gap, PERIOD_US);
        const int64_t end = trace_run(trace)->duration;
        assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS, end - NS_PER_S, end).known,
                         NS_PER_S);
        assert_contains(buffer_text(&said), "no tick for");
        assert_string_equal(trace_run(trace)->notes.items[0], strtok(said.data, "\n"));
        finish_with(node, trace);
    }
}

TEST(a_tick_that_never_comes_back_leaves_the_log_and_says_so)
{
    for (uint64_t seed = 1, trial = 0; trial < 200; trial++) {
        struct fake_node *node = start(VPMT_MIN_RESERVE, trial % 2 ? TICK_HZ : 0, 0, &seed);
        const int64_t gap = random_gap(&seed) + (trial % 2 ? 0 : VPMT_TICK_LIMIT);
        work(node, 100);
        node->time += gap;
        if (trial % 3)
            vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        else
            vpmt_monitor_halt(node->monitor, "watchdog", 0);
        struct trace *trace = fake_node_collect(node, &said);
        assert_int_equal(trace_run(trace)->duration, node->time * NS_PER_US);
        assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, 3 * NS_PER_S);
        assert_near(unknown_us(trace), gap, PERIOD_US);
        assert_int_equal(trace_run(trace)->nodes.items[0].has_lost_tick, trial % 3 != 0);
        assert_contains(buffer_text(&said), "at the end of its log");
        finish_with(node, trace);
    }
}

TEST(comparing_clocks_after_the_freeze_does_not_hide_the_gap)
{
    uint64_t seed = 2;
    struct fake_node *node = start(VPMT_MIN_RESERVE, TICK_HZ, 0, &seed);
    work(node, 100);
    node->time += 30 * US_PER_S;
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    node->time += 3 * US_PER_S;
    vpmt_sync_ask(node->monitor, &(struct vpmt_sync){0});
    struct trace *trace = fake_node_collect(node, &said);
    assert_near(unknown_us(trace), 30 * US_PER_S, PERIOD_US);
    finish_with(node, trace);
}

TEST(a_gap_that_has_left_the_ring_costs_only_what_it_spoiled)
{
    for (uint64_t seed = 3, trial = 0; trial < 40; trial++) {
        struct fake_node *node = start(VPMT_MIN_RESERVE, TICK_HZ, 0, &seed);
        work(node, 50);
        node->time += trial % 2 ? 3000 * US_PER_S : random_gap(&seed) + 200 * US_PER_S;
        work(node, 200);
        vpmt_monitor_finish(node->monitor);
        struct trace *trace = fake_node_collect(node, &said);
        const int64_t end = node->time * NS_PER_US;
        assert_int_equal(trace_run(trace)->duration, end);
        assert_int_equal(trace_usage(trace, 0, end - NS_PER_S, end).busy, 300 * NS_PER_MS);
        if (trial % 2)
            assert_contains(buffer_text(&said), "stopped");
        trace_close(trace);
        fake_node_free(node);
    }
}

TEST(a_tickless_kernel_that_counts_only_its_wakings_has_no_gap)
{
    for (uint64_t seed = 4, trial = 0; trial < 100; trial++) {
        struct fake_node *node = start(VPMT_DEFAULT_RESERVE, TICK_HZ, 0, &seed);
        for (uint64_t rounds = 1 + random_below(&seed, 6); rounds > 0; rounds--) {
            fake_node_become(node, RUNNING);
            pass_with_ticks(node, 1 + (int)random_below(&seed, 30));
            fake_node_become(node, LISTENING);
            for (uint64_t sleeps = 1 + random_below(&seed, 5); sleeps > 0; sleeps--) {
                node->time += (int64_t)random_below(&seed, VPMT_TICK_LIMIT / 2);
                pass_with_ticks(node, 2);
            }
        }
        struct trace *trace = fake_node_collect(node, &said);
        assert_int_equal(unknown_us(trace), 0);
        assert_string_equal(buffer_text(&said), "");
        finish_with(node, trace);
    }
}

TEST(a_gap_shows_among_pauses_that_are_too_short_to_sleep_through)
{
    for (uint64_t seed = 7, is_folded = 0; is_folded < 2; is_folded++) {
        struct fake_node *node = start(VPMT_MIN_RESERVE, TICK_HZ, 0, &seed);
        for (int round = 0; round < (is_folded ? 9000 : 40); round++) {
            fake_node_become(node, round % 2 ? 0 : RUNNING);
            node->time += round == 21 ? 40 * US_PER_S : 0;
            pass_with_ticks(node, 1);
        }
        struct trace *trace = fake_node_collect(node, &said);
        assert_contains(buffer_text(&said),
                        is_folded ? "no tick for 40 s in all" : "no tick for 40 s,");
        finish_with(node, trace);
    }
}

TEST(a_tick_whose_period_is_rounded_up_misses_nothing)
{
    buffer_clear(&said);
    struct fake_node *node =
        fake_node_start((struct vpmt_config){.clock_hz = 32768, .tick_hz = 1000}, 0);
    for (int tick = 0; tick < 300000; tick++) {
        fake_node_become(node, tick < 2000 || tick % 100 < 30 ? RUNNING : 0);
        node->time += 33;
        vpmt_monitor_tick(node->monitor);
    }
    trace_close(fake_node_collect(node, &said));
    assert_string_equal(buffer_text(&said), "");
    fake_node_free(node);
}

TEST(a_reset_names_the_wait_that_it_ended)
{
    uint64_t seed = 5;
    struct fake_node *node = start(VPMT_MIN_RESERVE, TICK_HZ, 0, &seed);
    work(node, 1);
    pass_with_ticks(node, 500);
    vpmt_monitor_open(node->memory, &node->config);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_string_equal(trace_run(trace)->nodes.items[0].reason,
                        "it was reset, and had waited to receive on link 0 since 30 ms");
    finish_with(node, trace);
}

/* Each gives the true length, or else the node is refused or a warning is given. */
TEST(no_wrong_bit_in_the_times_of_the_header_changes_the_length_in_silence)
{
    uint64_t seed = 6;
    struct fake_node *node = start(VPMT_MIN_RESERVE, TICK_HZ, VPMT_COUNTS_TRAFFIC, &seed);
    work(node, 4);
    fake_node_become(node, RUNNING);
    pass_with_ticks(node, 8);
    vpmt_monitor_finish(node->monitor);
    pass_with_ticks(node, 6000);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    size_t unchanged = 0;
    uint8_t *const bytes = (uint8_t *)node->memory;
    for (size_t bit = 8 * offsetof(struct vpmt_region, opened);
         bit < 8 * offsetof(struct vpmt_region, reason); bit++) {
        bytes[bit / 8] ^= 1U << bit % 8;
        struct raw_regions raw;
        struct error error;
        buffer_clear(&said);
        raw_regions_init(&raw, &(struct warnings){keep_warning, &said});
        assert_ok(raw_regions_scan(&raw, bytes, node->config.size, "dump", &error));
        struct trace *trace = collected(&raw, &error);
        if (trace && said.size == 0) {
            assert_near(trace_run(trace)->duration, 480 * NS_PER_MS, NS_PER_MS);
            unchanged++;
        }
        if (trace)
            trace_close(trace);
        bytes[bit / 8] ^= 1U << bit % 8;
    }
    assert_true(unchanged > 2 * 64); /* the words make `finished` and `waiting_since` needless */
    fake_node_free(node);
}

/* ---- Regions with tasks ---- */

enum { FIRST = 1, SECOND, HANDLER };

static struct fake_node *start_with_tasks(uint32_t size, uint64_t *seed)
{
    struct fake_node *node = start(size, TICK_HZ, 0, seed);
    vpmt_tasks_open(node->monitor, 3);
    vpmt_monitor_start(node->monitor);
    vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "first", 0, 1);
    vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "second", 0, 1);
    vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "handler", 0, 0);
    return node;
}

/* In each round the first works for 10 ms and the second for 20, and then they listen for 70. */
static void work_in_tasks(struct fake_node *node, int rounds, uint32_t listening)
{
    for (int round = 0; round < rounds; round++) {
        for (uint32_t task = FIRST; task <= SECOND; task++) {
            vpmt_task_switch(node->monitor, task);
            fake_node_become(node, RUNNING);
            pass_with_ticks(node, (int)task);
        }
        fake_node_become(node, listening);
        pass_with_ticks(node, 7);
    }
}

static void assert_tasks_worked(const struct trace *trace, int64_t from_us, int rounds)
{
    int64_t busy[RUN_MOST_TASKS + 1];
    const int64_t from = from_us * NS_PER_US;
    trace_task_usage(trace, 0, from, from + 100 * NS_PER_MS * rounds, busy);
    assert_int_equal(busy[FIRST - 1], 10 * NS_PER_MS * rounds);
    assert_int_equal(busy[SECOND - 1], 20 * NS_PER_MS * rounds);
}

TEST(with_tasks_any_number_of_sleeps_with_no_tick_are_known_idle_time)
{
    for (uint64_t seed = 8, trial = 0; trial < 200; trial++) {
        const bool has_links = trial % 2, ends_asleep = trial % 3;
        struct fake_node *node = start_with_tasks(VPMT_DEFAULT_RESERVE, &seed);
        int64_t woke = 0;
        work_in_tasks(node, 60, has_links ? LISTENING : 0);
        for (uint64_t sleeps = random_below(&seed, trial % 5 ? 3 : 40); sleeps > 0; sleeps--) {
            woke = node->time += random_gap(&seed) / 2;
            work_in_tasks(node, 10, has_links ? LISTENING : 0);
        }
        node->time += ends_asleep ? random_gap(&seed) / 2 : 0;
        vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        struct trace *trace = fake_node_collect(node, &said);
        assert_string_equal(buffer_text(&said), "");
        assert_int_equal(trace_run(trace)->duration, node->time * NS_PER_US);
        assert_int_equal(unknown_us(trace), 0);
        assert_false(trace_run(trace)->nodes.items[0].has_lost_tick);
        assert_tasks_worked(trace, 0, 10);
        assert_tasks_worked(trace, woke, 10);
        if (!has_links)
            assert_all_known(trace, &node->config);
        finish_with(node, trace);
    }
}

TEST(a_ring_of_task_words_that_has_wrapped_outlasts_a_last_sleep)
{
    for (uint64_t seed = 9, trial = 0; trial < 20; trial++) {
        struct fake_node *node = start_with_tasks(8192, &seed);
        work_in_tasks(node, 500, 0);
        node->time += random_gap(&seed) / 2;
        vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        struct trace *trace = fake_node_collect(node, &said);
        assert_tasks_worked(trace, 49 * US_PER_S, 10);
        finish_with(node, trace);
    }
}

TEST(an_interrupt_that_starves_the_tick_leaves_its_time_known)
{
    for (uint64_t seed = 10, trial = 0; trial < 8; trial++) {
        struct fake_node *node = start_with_tasks(VPMT_DEFAULT_RESERVE, &seed);
        work_in_tasks(node, 20, LISTENING);
        if (trial & 1)
            vpmt_task_switch(node->monitor, FIRST);
        for (int i = 0; i < (trial & 2 ? 40000 : 2000); i++) {
            node->time += 100;
            const uint32_t outer = vpmt_interrupt_switch(node->monitor, HANDLER);
            node->time += 900;
            vpmt_interrupt_switch(node->monitor, outer);
        }
        if (trial & 4)
            vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        struct trace *trace = fake_node_collect(node, &said);
        const int64_t end = node->time * NS_PER_US;
        int64_t busy[RUN_MOST_TASKS + 1];
        trace_task_usage(trace, 0, end - NS_PER_S, end, busy);
        assert_int_equal(trace_run(trace)->duration, end);
        assert_all_known(trace, &node->config);
        assert_int_equal(busy[HANDLER - 1], 900 * NS_PER_MS);
        assert_true(trace_run(trace)->nodes.items[0].has_lost_tick);
        assert_contains(buffer_text(&said), "The log shows what ran meanwhile");
        trace_close(trace);
        fake_node_free(node);
    }
}

TEST(after_a_sleep_only_the_time_at_work_counts_as_a_lost_tick)
{
    for (uint64_t seed = 11, is_handler = 0; is_handler < 2; is_handler++) {
        struct fake_node *node = start_with_tasks(VPMT_DEFAULT_RESERVE, &seed);
        work_in_tasks(node, 70, 0);
        node->time += 50 * US_PER_S;
        if (is_handler)
            vpmt_interrupt_switch(node->monitor, HANDLER);
        else
            vpmt_task_switch(node->monitor, FIRST);
        node->time += 3 * US_PER_S;
        vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        struct trace *trace = fake_node_collect(node, &said);
        assert_true(trace_run(trace)->nodes.items[0].has_lost_tick);
        assert_int_equal(unknown_us(trace), 3 * US_PER_S);
        assert_contains(buffer_text(&said), "no tick for 3 s at the end");
        assert_tasks_worked(trace, 0, 20);
        finish_with(node, trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_within_the_run_is_unknown_and_the_rest_is_true),
        cmocka_unit_test(a_tick_that_never_comes_back_leaves_the_log_and_says_so),
        cmocka_unit_test(comparing_clocks_after_the_freeze_does_not_hide_the_gap),
        cmocka_unit_test(a_gap_that_has_left_the_ring_costs_only_what_it_spoiled),
        cmocka_unit_test(a_tickless_kernel_that_counts_only_its_wakings_has_no_gap),
        cmocka_unit_test(a_gap_shows_among_pauses_that_are_too_short_to_sleep_through),
        cmocka_unit_test(a_tick_whose_period_is_rounded_up_misses_nothing),
        cmocka_unit_test(a_reset_names_the_wait_that_it_ended),
        cmocka_unit_test(no_wrong_bit_in_the_times_of_the_header_changes_the_length_in_silence),
        cmocka_unit_test(with_tasks_any_number_of_sleeps_with_no_tick_are_known_idle_time),
        cmocka_unit_test(a_ring_of_task_words_that_has_wrapped_outlasts_a_last_sleep),
        cmocka_unit_test(an_interrupt_that_starves_the_tick_leaves_its_time_known),
        cmocka_unit_test(after_a_sleep_only_the_time_at_work_counts_as_a_lost_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
