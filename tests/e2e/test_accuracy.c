/* The collected trace against the simulator's exact record. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/collect/sources/dump/dump.h"
#include "netdesc/formats/load.h"
#include "sim/native/sim.h"
#include "tests/support/collected.h"
#include "tests/support/simulation.h"
#include "tests/support/truth.h"

enum { MOST_NODES = 33 };

struct trial {
    truth truths[MOST_NODES][TRACK_COUNT]; /* with a bit for each lane of the track */
    double root_rate;                      /* the global clock is the root's */
    struct trace *trace;
};

static uint32_t last_state(const truth *changes)
{
    return changes->count ? changes->items[changes->count - 1].state : 0;
}

static void note(const struct trial *trial, truth *changes, int64_t ns, uint32_t state)
{
    if (state != last_state(changes))
        truth_add(changes, llround((double)ns * trial->root_rate), state);
}

static void observe(void *context, uint32_t node, int64_t ns, bool running, vpmt_lanes lanes)
{
    struct trial *trial = context;
    note(trial, &trial->truths[node][TRACK_PROCESSOR], ns, running);
    for (uint32_t bank = 0; bank < NET_BANKS; bank++)
        note(trial, &trial->truths[node][TRACK_LINKS + bank], ns, (uint8_t)(lanes >> 8 * bank));
}

static void observe_bus(void *context, uint32_t node, int64_t ns, uint32_t link,
                        enum vpmt_bus_use use)
{
    static const uint32_t lanes[] = {[VPMT_BUS_WAITING] = 0x01, [VPMT_BUS_SENDING] = 0x10};
    struct trial *trial = context;
    truth *changes = &trial->truths[node][TRACK_BUSES + link / 4];
    note(trial, changes, ns, (last_state(changes) & ~(0x11U << link % 4)) | lanes[use] << link % 4);
}

static void run_trial(struct trial *trial, const char *description, uint64_t seed)
{
    struct error error;
    struct net net;
    write_text("trial.net", description);
    assert_ok(net_load(&net, "trial.net", NULL, &error));
    *trial = (struct trial){.root_rate = 1 + net_settings_of(&net, 0)->drift_ppm * 1e-6};
    const struct sim_options options = {.seed = seed,
                                        .headers = source_path("target/include"),
                                        .observer = {observe, trial},
                                        .bus_observer = {observe_bus, trial}};
    struct sim *sim = sim_create(&net, &options, &error);
    struct sim_outcome outcome;
    assert_ok(sim && sim_run(sim, &outcome, &error) &&
              network_save(sim_network(sim), "memory", &error));
    assert_int_equal(overall_status(&outcome, sim_network(sim)), SIM_FINISHED);
    sim_free(sim);
    net_free(&net);

    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    assert_ok(dump_collect_folder(&raw, "memory", NULL, &error));
    assert_ok(trial->trace = collected(&raw, &error));
    assert_false(trace_run(trial->trace)->is_partial);
}

static void free_trial(struct trial *trial)
{
    for (size_t node = 0; node < MOST_NODES; node++)
        for (enum track track = 0; track < TRACK_COUNT; track++)
            free(trial->truths[node][track].items);
    trace_close(trial->trace);
}

static int64_t between(uint64_t *seed, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(seed, (uint64_t)(high - low + 1));
}

static void describe_nodes(struct buffer *text, int count, const char *reserve, uint64_t *seed)
{
    static const char *const clocks[] = {"1MHz", "25MHz", "1MHz", "3.2768MHz"};
    const int rounds = (int)between(seed, 5, 400);
    buffer_printf(text, "monitor reserve=%s\n", reserve);
    for (int i = 0; i < count; i++)
        buffer_printf(text, "node n%d program=random.c rounds=%d clock=%s drift=%d offset=%ldus\n",
                      i, rounds, clocks[between(seed, 0, 3)], (int)between(seed, -100, 100),
                      (long)between(seed, 0, 5000000000));
}

static void describe_wire(struct buffer *text, int wire, int a, int a_link, int b, int b_link,
                          uint64_t *seed)
{
    buffer_printf(text, "link n%d.%d n%d.%d speed=%dM", a, a_link, b, b_link,
                  (int)between(seed, 1, 20));
    buffer_printf(text, " latency=%dus", between(seed, 0, 1) ? (int)between(seed, 1, 20) : 0);
    buffer_printf(text, " %s\n", between(seed, 0, 7) ? "" : "buffered");
    buffer_printf(text, "set n%d wire%d=%d\nset n%d wire%d=%d\n", a, a_link, wire, b, b_link, wire);
}

/* Mostly a random tree, so that all are connected, then a few more wires. */
static void describe_mesh(struct buffer *text, uint64_t *seed)
{
    const int count = (int)between(seed, 2, 14);
    describe_nodes(text, count, between(seed, 0, 2) ? "100K" : "4K", seed);
    int used[MOST_NODES] = {0};
    for (int wire = 1; wire < 2 * count; wire++) {
        const int a = wire < count ? wire : (int)between(seed, 1, count - 1);
        int b = (int)between(seed, 0, a - 1);
        if (wire < count && used[b] == 4)
            b = a - 1;
        if (used[a] == 4 || used[b] == 4)
            continue;
        describe_wire(text, wire, a, used[a]++, b, used[b]++, seed);
    }
}

/* The hub is any node. An odd step takes it through all its links before any comes again. */
static void describe_star(struct buffer *text, uint64_t *seed)
{
    const int count = (int)between(seed, 6, MOST_NODES + 8), spokes = MIN(count, MOST_NODES) - 1;
    const int hub = (int)between(seed, 0, spokes), step = 2 * (int)between(seed, 0, 15) + 1;
    describe_nodes(text, spokes + 1, between(seed, 0, 1) ? "100K" : "10K", seed);
    for (int i = 1; i <= spokes; i++)
        describe_wire(text, i, hub, i * step % 32, (hub + i) % (spokes + 1),
                      (int)between(seed, 0, 31), seed);
}

/* All are on the bus, by an even link, and a few are also wired to the next. */
static void describe_bus(struct buffer *text, uint64_t *seed)
{
    const int count = (int)between(seed, 2, 20), first = (int)between(seed, 0, count - 1);
    describe_nodes(text, count, between(seed, 0, 1) ? "100K" : "6K", seed);
    buffer_printf(text, "bus b speed=%dM", (int)between(seed, 1, 20));
    buffer_printf(text, " latency=%dus\n", (int)between(seed, 0, 20));
    for (int i = 0; i < count; i++) {
        const int node = (first + i) % count, link = 2 * (int)between(seed, 0, 15);
        buffer_printf(text, "bus b n%d.%d\nset n%d bus=%d\n", node, link, node, link);
        if (node + 1 < count && between(seed, 0, 3) == 0)
            describe_wire(text, node, node, 1, node + 1, 5, seed);
    }
}

/* Time 0 is itself known only within the nodes' errors. The root's finish tells where it lies. */
static int64_t align_truths(struct trial *trial)
{
    const struct run *run = trace_run(trial->trace);
    const truth *root = &trial->truths[0][TRACK_PROCESSOR];
    const int64_t shift = run->nodes.items[0].since - root->items[root->count - 1].time;
    int64_t worst = 0;
    for (size_t node = 0; node < run->nodes.count; node++) {
        worst = MAX(worst, run->nodes.items[node].clock_error);
        for (enum track track = 0; track < TRACK_COUNT; track++)
            for (size_t i = 0; i < trial->truths[node][track].count; i++)
                trial->truths[node][track].items[i].time += shift;
    }
    assert_near(shift, 0, worst + run->nodes.items[0].tick);
    return run->nodes.items[0].tick;
}

/* Every change in the trace is a true one, within the node's stated error. */
static void assert_true_changes(const struct trial *trial, uint32_t node, enum track track,
                                int64_t error)
{
    truth rest = trial->truths[node][track];
    struct span_cursor cursor = trace_seek(trial->trace, node, track, 0);
    uint32_t before = SPAN_OVERVIEW;
    for (struct span span; trace_next_span(&cursor, &span); before = span.value) {
        assert_int_not_equal(span.value, SPAN_UNKNOWN);
        for (; rest.count > 2 && rest.items[2].time < span.start - error; rest.count--)
            rest.items++;
        if (before == SPAN_OVERVIEW || span.value == SPAN_OVERVIEW)
            continue;
        const int lane = __builtin_ctz(span.value ^ before);
        assert_true(truth_between(&rest, lane, span.start - error, span.start + error).edges > 0);
    }
}

/* Each change within the window may be off by a tick, and each end by the clock's error. */
static void assert_true_window(const struct trial *trial, uint32_t node, int64_t from, int64_t to,
                               int64_t error)
{
    const struct truth_total exact =
        truth_between(&trial->truths[node][TRACK_PROCESSOR], 0, from, to);
    const struct usage usage = trace_usage(trial->trace, node, from, to);
    assert_int_equal(usage.known, to - from);
    const int64_t tolerance =
        2 * error + (exact.edges + 1) / 2 * trace_run(trial->trace)->nodes.items[node].tick;
    assert_near(usage.busy, exact.time, tolerance);
}

static void assert_true_lanes(const struct trial *trial, uint32_t node, enum track track,
                              int64_t error)
{
    const struct run *run = trace_run(trial->trace);
    const struct link_usage usage = trace_link_usage(trial->trace, node, track, 0, run->duration);
    assert_int_equal(usage.known, run->duration);
    assert_true_changes(trial, node, track, error);
    for (int lane = 0; lane < TRACK_LANES; lane++) {
        const struct truth_total exact =
            truth_between(&trial->truths[node][track], lane, 0, run->duration);
        const int64_t tolerance = 2 * error + (exact.edges + 1) / 2 * run->nodes.items[node].tick;
        assert_near(usage.busy[lane], exact.time, tolerance);
    }
}

static void assert_true_node(const struct trial *trial, uint32_t node, int64_t error,
                             uint64_t *seed)
{
    const int64_t duration = trace_run(trial->trace)->duration;
    assert_true_changes(trial, node, TRACK_PROCESSOR, error);
    for (enum track track = TRACK_LINKS; track < TRACK_COUNT; track++)
        if (track == TRACK_LINKS || trial->truths[node][track].count > 0)
            assert_true_lanes(trial, node, track, error);
    assert_true_window(trial, node, 0, duration, error);
    int64_t detail_from = 0;
    struct span_cursor cursor = trace_seek(trial->trace, node, TRACK_PROCESSOR, 0);
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_OVERVIEW) {
            assert_true_window(trial, node, span.start, span.end, error);
            detail_from = span.end;
        }
    }
    for (int i = 0; i < 100; i++) {
        const int64_t from = between(seed, detail_from, duration);
        const int64_t length = between(seed, 0, duration - from) >> between(seed, 0, 10);
        assert_true_window(trial, node, from, from + length, error);
    }
}

/* Gives a bit for each track that had come round on some node. */
static uint32_t assert_true_networks(void (*describe)(struct buffer *, uint64_t *), uint64_t count)
{
    uint32_t wrapped = 0;
    for (uint64_t number = 0; number < count; number++) {
        uint64_t seed = number;
        struct buffer description = {0};
        struct trial trial;
        describe(&description, &seed);
        run_trial(&trial, description.data, number);
        const int64_t shift_error = align_truths(&trial);
        const struct run *run = trace_run(trial.trace);
        for (uint32_t node = 0; node < run->nodes.count; node++) {
            assert_in_range(run->nodes.items[node].clock_error, 1, NS_PER_MS);
            assert_true_node(&trial, node, run->nodes.items[node].clock_error + shift_error, &seed);
            for_each_track (track, trace_tracks(trial.trace, node))
                if (span_at(trial.trace, node, track, run->duration / 10).value == SPAN_OVERVIEW)
                    wrapped |= 1U << track;
        }
        free_trial(&trial);
        buffer_free(&description);
    }
    return wrapped;
}

TEST(random_networks_agree_with_the_exact_record)
{
    assert_int_equal(assert_true_networks(describe_mesh, 60), 3);
}

TEST(random_stars_agree_with_the_exact_record)
{
    assert_int_equal(assert_true_networks(describe_star, 15), (1U << TRACK_BUSES) - 1);
}

TEST(random_buses_agree_with_the_exact_record)
{
    assert_int_equal(assert_true_networks(describe_bus, 20), (1U << TRACK_COUNT) - 1);
}

TEST(transfers_refine_what_a_slow_link_can_sync)
{
    static const char pair[] = "monitor\n"
                               "node a program=random.c rounds=100 wire0=0 drift=-100\n"
                               "node b program=random.c rounds=100 wire0=0 drift=100 offset=3s\n"
                               "link a.0 b.0 speed=115200";
    struct trial trial;
    run_trial(&trial, pair, 1);
    assert_in_range(trace_run(trial.trace)->nodes.items[1].clock_error, 1, 4 * NS_PER_US);
    free_trial(&trial);

    char *buffered = string_printf("%s buffered", pair);
    run_trial(&trial, buffered, 1);
    assert_true(trace_run(trial.trace)->nodes.items[1].clock_error > NS_PER_MS);
    free_trial(&trial);
    free(buffered);
}

TEST(rounding_does_not_add_up_along_a_chain)
{
    struct trial trial;
    run_trial(&trial, "monitor\npipe p 14 program=load.c rounds=1", 0);
    const struct run *run = trace_run(trial.trace);
    assert_near(run->nodes.items[13].since, run->nodes.items[0].since, NS_PER_US);
    free_trial(&trial);
}

TEST(loads_of_50_and_51_percent_come_back_as_such)
{
    struct trial trial;
    run_trial(&trial,
              "monitor\n"
              "node a program=load.c percent=50 drift=-100\n"
              "node b program=load.c percent=51 drift=100 offset=4294.9s\n"
              "link a.0 b.0",
              0);
    for (int64_t from = 0; from < 900 * NS_PER_MS; from += 100 * NS_PER_MS) {
        const int64_t to = from + 100 * NS_PER_MS;
        assert_near(usage_efficiency(trace_usage(trial.trace, 0, from, to)), 0.50, 0.0005);
        assert_near(usage_efficiency(trace_usage(trial.trace, 1, from, to)), 0.51, 0.0005);
    }
    free_trial(&trial);
}

TEST(a_hundred_overflows_then_two_wraps_leave_exact_totals_and_a_whole_graph)
{
    enum { ROUNDS = 50 * VPMT_DEFAULT_RESERVE / 4 };
    char *description =
        string_printf("monitor\nnode a program=load.c percent=30 rounds=%d idle_hours=3", ROUNDS);
    struct trial trial;
    run_trial(&trial, description, 0);
    const int64_t duration = trace_run(trial.trace)->duration, busy_end = ROUNDS * 10 * NS_PER_MS;
    assert_true(duration - busy_end > (NS_PER_US << 33));
    int64_t ticks = 0; /* the exact record, as the node's clock reads it */
    const truth *exact = &trial.truths[0][TRACK_PROCESSOR];
    for (size_t i = 0; i + 1 < exact->count; i++)
        if (exact->items[i].state)
            ticks += exact->items[i + 1].time / NS_PER_US - exact->items[i].time / NS_PER_US;
    assert_int_equal(trace_usage(trial.trace, 0, 0, duration).busy, ticks * NS_PER_US);
    for (int64_t step = duration / 200, from = 0; from + step <= duration; from += step) {
        const double efficiency = usage_efficiency(trace_usage(trial.trace, 0, from, from + step));
        if (from + step < busy_end || from > busy_end + NS_PER_S)
            assert_near(efficiency, from < busy_end ? 0.30 : 0, 0.001);
    }
    free_trial(&trial);
    free(description);
}

TEST(short_bursts_on_a_timer_are_not_all_rounded_down)
{
    write_text("loop.c", "#include <vpmt/node.h>\n"
                         "void vpmt_main(void) { const long steps = vpmt_param(\"steps\", 0);\n"
                         "  for (unsigned due = 10; due <= 10000; due += 10) {\n"
                         "    for (volatile int i = 0; i < steps; i++);\n"
                         "    vpmt_sleep(due - vpmt_time()); vpmt_assert(vpmt_time() == due); } }");
    struct trial trial;
    run_trial(&trial,
              "monitor\npipe p 3 program=loop.c\n"
              "set p[0] steps=15\nset p[1] steps=40 drift=70\nset p[2] steps=66 offset=300ns",
              0);
    const int64_t duration = trace_run(trial.trace)->duration;
    for (uint32_t node = 0; node < 3; node++)
        assert_near(trace_usage(trial.trace, node, 0, duration).busy,
                    truth_between(&trial.truths[node][TRACK_PROCESSOR], 0, 0, duration).time,
                    0.002 * (double)duration);
    free_trial(&trial);
}

static int set_up(void **state)
{
    const int result = scratch_enter(state);
    run_expecting(0, "cp", source_path("tests/e2e/programs/random.c"), ".");
    run_expecting(0, "cp", source_path("tests/e2e/programs/load.c"), ".");
    return result;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_networks_agree_with_the_exact_record),
        cmocka_unit_test(random_stars_agree_with_the_exact_record),
        cmocka_unit_test(random_buses_agree_with_the_exact_record),
        cmocka_unit_test(transfers_refine_what_a_slow_link_can_sync),
        cmocka_unit_test(rounding_does_not_add_up_along_a_chain),
        cmocka_unit_test(loads_of_50_and_51_percent_come_back_as_such),
        cmocka_unit_test(a_hundred_overflows_then_two_wraps_leave_exact_totals_and_a_whole_graph),
        cmocka_unit_test(short_bursts_on_a_timer_are_not_all_rounded_down),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
