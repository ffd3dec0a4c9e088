#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/fake_node.h"

#include <sys/mman.h>

static volatile uint32_t lock_depth;
volatile uint32_t *fake_lock_depth = &lock_depth;

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    const struct fake_node *node =
        (const void *)((const char *)monitor - offsetof(struct fake_node, memory));
    if (*fake_lock_depth == 0)
        fail_msg("the clock was read outside the lock");
    return (uint32_t)node->time + node->clock_offset;
}

uint32_t vpmt_port_lock(void)
{
    return (*fake_lock_depth)++;
}

void vpmt_port_unlock(uint32_t saved)
{
    *fake_lock_depth = saved;
}

struct fake_node *fake_node_open(struct vpmt_config config, uint32_t clock_offset)
{
    struct fake_node *node = calloc(1, sizeof *node);
    assert_non_null(node);
    uint64_t seed = clock_offset;
    for (size_t i = 0; i < COUNT_OF(node->memory); i++)
        node->memory[i] = (uint32_t)random_next(&seed);
    config.size = config.size ? config.size : VPMT_DEFAULT_RESERVE;
    config.clock_hz = config.clock_hz ? config.clock_hz : 1000000;
    config.links = config.links ? config.links : 1;
    node->config = config;
    node->clock_offset = clock_offset;
    node->monitor = vpmt_monitor_open(node->memory, &config);
    return node;
}

struct fake_node *fake_node_start(struct vpmt_config config, uint32_t clock_offset)
{
    struct fake_node *node = fake_node_open(config, clock_offset);
    vpmt_monitor_start(node->monitor);
    fake_node_become(node, 1U << TRUTH_RUNNING_BIT);
    return node;
}

void fake_node_free(struct fake_node *node)
{
    assert_int_equal(*fake_lock_depth, 0);
    free(node->truth.items);
    free(node);
}

void fake_node_pass(struct fake_node *node, int64_t us)
{
    const int64_t end = node->time + us;
    for (int64_t tick = node->time / FAKE_TICK_PERIOD + 1; tick * FAKE_TICK_PERIOD <= end; tick++) {
        node->time = tick * FAKE_TICK_PERIOD;
        vpmt_tasks_tick(node->monitor);
    }
    node->time = end;
}

void fake_node_become(struct fake_node *node, uint32_t state)
{
    node->state = state;
    truth_add(&node->truth, node->time * NS_PER_US, state);
    (state >> TRUTH_RUNNING_BIT ? vpmt_monitor_running : vpmt_monitor_idle)(node->monitor);
    for (uint32_t bank = 0; bank < VPMT_MOST_BANKS; bank++) {
        const uint32_t first = bank * VPMT_BANK_LINKS, shift = bank * VPMT_BANK_LANES;
        if (bank > 0 && !(node->config.links >> first & 1))
            continue;
        vpmt_monitor_link_end(node->monitor, (vpmt_lanes)(~state & 0xFF) << shift);
        vpmt_monitor_link_begin(node->monitor, (vpmt_lanes)(state & 0xFF) << shift);
        if (node->config.buses >> first & 1) {
            vpmt_monitor_bus(node->monitor, first,
                             state >> LANE_HOLDS_LINE(0) & 1 ? VPMT_BUS_SENDING : VPMT_BUS_UNUSED);
            vpmt_monitor_bus(node->monitor, first + 1,
                             state >> LANE_AWAITS_LINE(1) & 1 ? VPMT_BUS_WAITING : VPMT_BUS_UNUSED);
        }
    }
}

void fake_node_churn(struct fake_node *node, uint64_t *seed, int count, int64_t longest_us)
{
    for (int i = 0; i < count; i++) {
        fake_node_pass(node, (int64_t)random_below(seed, (uint64_t)longest_us + 1));
        const uint64_t bit = random_below(seed, 2 * TRUTH_RUNNING_BIT);
        fake_node_become(node, node->state ^ 1U << MIN(bit, TRUTH_RUNNING_BIT));
    }
}

struct trace *fake_node_collect(const struct fake_node *node, struct buffer *said)
{
    const struct warnings warnings = {keep_warning, said};
    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, said ? &warnings : NULL);
    assert_ok(
        raw_regions_scan(&raw, (const uint8_t *)node->memory, node->config.size, "fake", &error));
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    return trace;
}

static void assert_true_span(const struct span *span, enum track track, const truth *changes)
{
    for (int lane = 0; lane < (track == TRACK_PROCESSOR ? 1 : TRACK_LANES); lane++) {
        const int bit = track == TRACK_PROCESSOR ? TRUTH_RUNNING_BIT : lane;
        const bool is_used =
            track < TRACK_BUSES || lane == LANE_HOLDS_LINE(0) || lane == LANE_AWAITS_LINE(1);
        const int64_t claimed = span->value == SPAN_OVERVIEW
                                    ? span->totals[lane]
                                    : (span->value >> lane & 1) * (span->end - span->start);
        assert_near(claimed, is_used ? truth_between(changes, bit, span->start, span->end).time : 0,
                    0);
    }
}

void assert_true_part(const struct trace *trace, const truth *changes)
{
    for (enum track track = TRACK_PROCESSOR; track < TRACK_COUNT; track++) {
        struct span_cursor cursor = trace_seek(trace, 0, track, 0);
        truth rest = *changes; /* keeps the comparison linear */
        for (struct span span; trace_next_span(&cursor, &span);) {
            for (; rest.count > 1 && rest.items[1].time <= span.start; rest.count--)
                rest.items++;
            /* A call or a gap of under a tick is given 1 ns; see host/collect/output/calls.h. */
            const bool is_gap = track != TRACK_PROCESSOR && span.end - span.start == 1;
            if (span.value != SPAN_UNKNOWN && !is_gap)
                assert_true_span(&span, track, &rest);
        }
    }
}

void assert_all_known(const struct trace *trace, const struct vpmt_config *config)
{
    const int64_t end = trace_run(trace)->duration;
    assert_int_equal(trace_usage(trace, 0, 0, end).known, end);
    for (uint32_t bank = 0; bank < NET_BANKS; bank++) {
        if (config->links >> bank * NET_BANK_LINKS & 1)
            assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS + bank, 0, end).known, end);
        if (config->buses >> bank * NET_BANK_LINKS & 1)
            assert_int_equal(trace_link_usage(trace, 0, TRACK_BUSES + bank, 0, end).known, end);
    }
}

void *fake_low_page(void)
{
    enum { LOW_ADDRESS = 0x10000000, PAGE_BYTES = 4096 };
    static void *page;
    if (!page)
        page = mmap((void *)LOW_ADDRESS, PAGE_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_equal(page, LOW_ADDRESS);
    return memset(page, 0, PAGE_BYTES);
}

const struct vpmt_stack *fake_node_stack(const struct fake_node *node, uint32_t task)
{
    const uint32_t section = node->monitor->directory[VPMT_SECTION_STACKS];
    assert_true(section);
    return (const struct vpmt_stack *)((const struct vpmt_stacks *)&node->memory[section / 4] + 1) +
           task;
}
