/* A stray write may make a part of a node unknown. It must never give a wrong figure. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/fake_node.h"

enum { SIZE = 16 << 10, MESSAGES = 5, LAST_LINK = 28 };

static const struct vpmt_config config = {SIZE, .links = 1 | 1U << LAST_LINK,
                                          .options = VPMT_COUNTS_TRAFFIC, .name = "pump"};

static void run_first_half(struct fake_node *node)
{
    uint64_t seed = 1;
    fake_node_churn(node, &seed, 9000, 2000);
    for (int i = 0; i < MESSAGES; i++)
        vpmt_monitor_count(node->monitor, VPMT_SENT, 10);
}

static void run_second_half(struct fake_node *node, bool freezes)
{
    uint64_t seed = 2;
    fake_node_churn(node, &seed, 3000, 2000);
    fake_node_become(node, 1U << TRUTH_RUNNING_BIT);
    fake_node_pass(node, 10);
    fake_node_become(node, 0);
    vpmt_monitor_wait_on(node->monitor, VPMT_INPUT(LAST_LINK), VPMT_WAIT_TIMER, VPMT_NO_PEER,
                         0x1234);
    node->time += 700;
    vpmt_monitor_tick(node->monitor);
    if (freezes)
        vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, "enough");
}

static void assert_same_or_absent(const char *text, const char *right)
{
    if (*text)
        assert_string_equal(text, right);
}

/* A peak that is known is the one that the whole region gives for that time. */
static void assert_true_peaks(const struct trace *trace, const struct trace *whole)
{
    struct span_cursor cursor = trace_seek(trace, 0, TRACK_PROCESSOR, 0);
    for (struct span span; trace_next_span(&cursor, &span) && span.value == SPAN_OVERVIEW;) {
        const struct span right = span_at(whole, 0, TRACK_PROCESSOR, span.start);
        if (span.peak > 0 && right.value == SPAN_OVERVIEW)
            assert_true(span.end == right.end ? span.peak == right.peak : span.peak >= right.peak);
    }
}

static void assert_true_ending(const struct run *run, const struct fake_node *node)
{
    const struct run_node *pump = run->nodes.items;
    assert_string_equal(pump->name, "pump");
    assert_int_equal(pump->status, NODE_BLOCKED);
    assert_int_equal(pump->since, (node->time - 700) * NS_PER_US);
    assert_int_equal(pump->resets, 0);
    assert_same_or_absent(pump->reason, "enough");
    assert_true(pump->sent.messages == RUN_UNKNOWN ||
                (pump->sent.messages == MESSAGES && pump->sent.bytes == 10 * MESSAGES));
    assert_true(pump->received.messages <= 0 && pump->received.bytes <= 0);
    assert_same_or_absent(run->waits.items[0].source, "0x1234");
    if (run_waits_for(run, pump, WAIT_UNKNOWN))
        return;
    assert_int_equal(run->duration, node->time * NS_PER_US);
    assert_int_equal(pump->wait_count, 2);
    assert_true(run->waits.items[0].link == LAST_LINK && run->waits.items[1].kind == WAIT_TIMER);
}

/* Whether the node is still there. */
static bool assert_true_or_unknown(const struct fake_node *node, const struct trace *whole,
                                   struct buffer *said)
{
    struct raw_regions raw;
    struct error error;
    buffer_clear(said);
    raw_regions_init(&raw, &(struct warnings){keep_warning, said});
    assert_ok(raw_regions_scan(&raw, (const uint8_t *)node->memory, SIZE, "dump", &error));
    struct trace *trace = collected(&raw, &error);
    if (!trace)
        return false;
    assert_true_part(trace, &node->truth);
    assert_true_ending(trace_run(trace), node);
    assert_true_peaks(trace, whole);
    if (!trace_run(trace)->is_partial && said->size == 0)
        assert_all_known(trace, &node->config);
    trace_close(trace);
    return true;
}

static uint32_t stray_value(uint32_t right, uint64_t *seed)
{
    const uint32_t values[] = {0, UINT32_MAX, right ^ 1U << random_below(seed, 32),
                               right ^ 1U << random_below(seed, 8), (uint32_t)random_next(seed)};
    return values[random_below(seed, COUNT_OF(values))];
}

TEST(after_the_run)
{
    struct buffer said = {0};
    for (uint64_t seed = 3, freezes = 0; freezes < 2; freezes++) {
        struct fake_node *node = fake_node_start(config, 77);
        run_first_half(node);
        run_second_half(node, freezes);
        struct trace *whole = fake_node_collect(node, NULL);
        const uint32_t sections_end = node->monitor->processor.log.layout.start / 4;
        size_t kept = 0, tried = 0;
        for (uint32_t at = 0; at < SIZE / 4; at++) {
            const uint32_t right = node->memory[at];
            for (int i = 0; i < (at < sections_end ? 4 : at % 3 == freezes); i++, tried++) {
                node->memory[at] = stray_value(right, &seed);
                kept += assert_true_or_unknown(node, whole, &said);
            }
            node->memory[at] = right;
        }
        assert_true(kept > tried / 2);
        trace_close(whole);
        fake_node_free(node);
    }
    buffer_free(&said);
}

/* Later checkpoints and facts must not pass the damage on as sound. The words that say where the
 * monitor writes are left alone, since it would write there. */
TEST(during_the_run)
{
    static const struct {
        size_t from, to;
    } ranges[] = {
        {offsetof(struct vpmt_region, now), offsetof(struct vpmt_region, unlogged)},
        {offsetof(struct vpmt_region, period_start), offsetof(struct vpmt_region, reason)},
        {offsetof(struct vpmt_region, traffic), offsetof(struct vpmt_region, events)},
        {offsetof(struct vpmt_region, processor.log.state),
         offsetof(struct vpmt_region, first_bank)},
        {offsetof(struct vpmt_region, first_bank.log.state),
         offsetof(struct vpmt_region, first_bank.samples)},
    };
    struct buffer said = {0};
    struct fake_node *node = fake_node_start(config, 77);
    run_first_half(node);
    static struct fake_node halfway;
    halfway = *node;
    run_second_half(node, true);
    struct trace *whole = fake_node_collect(node, NULL);
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        for (size_t try = ranges[i].from; try < ranges[i].to; try++) {
            const size_t at = try / 4;
            halfway.truth.items = node->truth.items;
            halfway.truth.capacity = node->truth.capacity;
            *node = halfway;
            node->memory[at] = stray_value(node->memory[at], &seed);
            run_second_half(node, true);
            assert_true_or_unknown(node, whole, &said);
        }
    }
    trace_close(whole);
    fake_node_free(node);
    buffer_free(&said);
}

TEST(a_damaged_checkpoint_costs_only_resolution_and_peaks_and_is_reported)
{
    struct buffer said = {0};
    struct fake_node *node = fake_node_start(config, 77);
    run_first_half(node);
    run_second_half(node, true);
    const volatile struct vpmt_layout *layout = &node->monitor->processor.log.layout;
    const uint32_t overview = layout->checkpoints + layout->segments * layout->checkpoint_bytes;
    node->memory[(overview + sizeof(struct vpmt_checkpoint)) / 4] += 1;
    struct trace *trace = fake_node_collect(node, &said);
    assert_contains(buffer_text(&said),
                    "the region of pump was overwritten, which lost part of its overview");
    assert_true(trace_run(trace)->is_partial);
    assert_all_known(trace, &node->config);
    assert_true_part(trace, &node->truth);
    trace_close(trace);
    fake_node_free(node);
    buffer_free(&said);
}

TEST(a_stack_that_grows_into_the_top_costs_only_what_lies_there)
{
    static const struct {
        uint32_t options, bytes;
        const char *loss;
    } cases[] = {{0, 2048, "lost a log of its links or buses"}, {VPMT_EVENTS, 5000, "its events"}};
    struct buffer said = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        struct vpmt_config own = config;
        own.options |= cases[i / 2].options;
        struct fake_node *node = fake_node_start(own, 77);
        run_first_half(node);
        for (int event = 0; event < 500; event++)
            vpmt_monitor_event(node->monitor, &(struct vpmt_event){.what = VPMT_EVENT_MARK});
        vpmt_monitor_halt(node->monitor, "overflow", 0);
        memset((uint8_t *)node->memory + SIZE - cases[i / 2].bytes, i % 2 ? 0xFF : 0,
               cases[i / 2].bytes);
        buffer_clear(&said);
        struct trace *trace = fake_node_collect(node, &said);
        assert_contains(buffer_text(&said), cases[i / 2].loss);
        assert_string_equal(trace_run(trace)->nodes.items->reason, "overflow");
        assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).known, node->time * NS_PER_US);
        assert_true_part(trace, &node->truth);
        trace_close(trace);
        fake_node_free(node);
    }
    buffer_free(&said);
}

TEST(a_log_whose_time_is_damaged_is_not_continued)
{
    struct vpmt_config own = config;
    own.options |= VPMT_CONTINUE_ON_RESET;
    struct fake_node *node = fake_node_start(own, 77);
    node->monitor->now.high = UINT32_MAX;
    vpmt_monitor_continue(vpmt_monitor_open(node->memory, &node->config));
    assert_int_equal(node->monitor->frozen, VPMT_FROZEN_BY_RESET);
    fake_node_free(node);
}

TEST(damage_to_the_last_tick_is_not_taken_for_a_clock_or_a_tick_that_stopped)
{
    for (size_t word = 0; word < 2 * VPMT_NOW_WORDS; word++) {
        struct fake_node *node = fake_node_start((struct vpmt_config){.tick_hz = 100}, 77);
        for (int i = 0; i < 300; i++) {
            node->time += 10000;
            vpmt_monitor_tick(node->monitor);
        }
        vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
        node->memory[offsetof(struct vpmt_region, now) / 4 + word / 2] = word % 2 ? 1U << 28 : 1;
        struct buffer said = {0};
        struct trace *trace = fake_node_collect(node, &said);
        assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, node->time * NS_PER_US);
        assert_int_equal(said.size + trace_run(trace)->notes.count, 0);
        trace_close(trace);
        fake_node_free(node);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_the_run),
        cmocka_unit_test(during_the_run),
        cmocka_unit_test(a_damaged_checkpoint_costs_only_resolution_and_peaks_and_is_reported),
        cmocka_unit_test(a_stack_that_grows_into_the_top_costs_only_what_lies_there),
        cmocka_unit_test(a_log_whose_time_is_damaged_is_not_continued),
        cmocka_unit_test(damage_to_the_last_tick_is_not_taken_for_a_clock_or_a_tick_that_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
