/* Nodes whose processes share one chain, as on a transputer. Each program is written once, and is
 * read both exactly and through samples. Times are in microseconds. */
#include "tests/support/test.h"

#include "host/analysis/replay/advice.h"
#include "host/analysis/replay/change.h"
#include "tests/support/built_stacks.h"
#include "tests/support/reported.h"

/* In a pipe, link 1 leads to the next node and link 3 to the one before. */
enum {
    SEND_ON = 1 << LANE_OUTPUT(1),
    HEAR_NEXT = 1 << LANE_INPUT(1),
    SEND_BACK = 1 << LANE_OUTPUT(3),
    HEAR_LAST = 1 << LANE_INPUT(3),
    WORK = 1 << 8,
    DUE = 1 << 9,  /* a timer ends it */
    ALT = 1 << 10, /* only samples show its lanes */
};

enum { MOST_NODES = 4, US = 1000, PERIOD = 1000, MESSAGE = 5 };
enum reading { EXACT, SAMPLED };

struct stretch {
    int64_t end;
    uint32_t state;
};

static ARRAY(struct stretch) scripts[MOST_NODES];
static struct trace_builder builder;
static struct trace *trace;
static struct time_use use;
static struct advice advice;
static uint64_t seed;

static int64_t random_below(int64_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(seed >> 33) % limit;
}

static void until(uint32_t node, int64_t end, uint32_t state)
{
    assert_true(array_push(&scripts[node], (struct stretch){end, state}));
}

static void add_state(uint32_t node, int64_t start, int64_t end, uint32_t state)
{
    end = MIN(end, builder.run.duration);
    if (start >= end)
        return;
    builder_span(&builder, node, TRACK_PROCESSOR, start, end, !!(state & WORK));
    builder_span(&builder, node, TRACK_LINKS, start, end, state & UINT8_MAX);
}

static int64_t write_exact(uint32_t node)
{
    int64_t start = 0;
    for (size_t i = 0; i < scripts[node].count; start = scripts[node].items[i++].end * US) {
        const struct stretch own = scripts[node].items[i];
        add_state(node, start, own.end * US, own.state & ALT ? own.state & WORK : own.state);
    }
    return start;
}

/* Samples come at uneven times, and each change is put midway between two. */
static int64_t write_sampled(uint32_t node, int64_t offset)
{
    int64_t start = 0, time = random_below(PERIOD);
    for (size_t i = 0;;) {
        while (i < scripts[node].count && scripts[node].items[i].end <= time)
            i++;
        if (i == scripts[node].count)
            return start;
        const int64_t next = time + PERIOD * 3 / 4 + random_below(PERIOD / 2);
        const int64_t end = MAX(((time + next) / 2 + offset) * US, start);
        add_state(node, start, end, scripts[node].items[i].state);
        start = end;
        time = next;
    }
}

/* The clocks of every other node are out by `offset`. */
static void write_run(const char *description, enum reading reading, int64_t offset)
{
    int64_t duration = 0;
    for (uint32_t node = 0; node < MOST_NODES && scripts[node].count; node++)
        duration = MAX(duration, scripts[node].items[scripts[node].count - 1].end);
    builder_begin(&builder, description, (duration + 2 * PERIOD + llabs(offset)) * US);
    for (uint32_t node = 0; node < builder.run.nodes.count; node++) {
        struct run_node *facts = &builder.run.nodes.items[node];
        const int64_t shift = reading == SAMPLED ? node % 2 * offset : 0;
        facts->since = reading == SAMPLED ? write_sampled(node, shift) : write_exact(node);
        facts->sample_period = reading == SAMPLED ? PERIOD * US : 0;
        facts->clock_error = llabs(shift) * US;
        facts->tick = US;
        add_state(node, facts->since, builder.run.duration, 0);
        for (uint32_t i = 0; i <= node % 2; i++)
            builder_task(&builder, node,
                         (struct run_task){"process", i + node % 2, TASK_PROCESS, TASK_FINISHED,
                                           .busy = RUN_UNKNOWN, .wakes = RUN_UNKNOWN,
                                           .since = RUN_UNKNOWN});
        builder_task_events_known(&builder, node, 0, builder.run.duration);
        for (size_t i = 0; i < scripts[node].count; i++)
            if (scripts[node].items[i].state & DUE)
                builder_task_event(&builder, node,
                                   (struct task_event){(scripts[node].items[i].end + shift) * US,
                                                       .kind = TASK_DUE});
    }
}

static void forget_results(void)
{
    advice_free(&advice);
    time_use_free(&use);
    trace_close(trace);
    trace = NULL;
}

static void analyse(struct trace *opened, int64_t from, int64_t to)
{
    struct error error;
    forget_results();
    trace = opened;
    assert_ok(time_use_measure(&use, trace, from, MIN(to, trace_run(trace)->duration), &error));
    struct predictor predictor = {.use = &use};
    assert_ok(advice_find(&advice, &predictor, &error));
    predictor_free(&predictor);

    int64_t path = 0;
    double blame = use.blame.transfers + use.blame.unseen + use.blame.unaligned;
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        path += use.path.totals[kind];
    for (size_t node = 0; node < use.graph.run->nodes.count; node++)
        blame += use.blame.nodes[node];
    assert_int_equal(path, use.path.to - use.path.from);
    assert_near(blame, use.blame.total, use.blame.total * 1e-6);
    assert_true(use.path.is_refused || use.path.from == from);
}

static void measure(void)
{
    analyse(builder_open(&builder), 0, INT64_MAX);
}

static int clean_up(void **state)
{
    (void)state;
    forget_results();
    for (uint32_t node = 0; node < MOST_NODES; node++)
        free(scripts[node].items);
    memset(scripts, 0, sizeof scripts);
    seed = 0;
    return 0;
}

static double of_path(int64_t time)
{
    return (double)time / (double)(use.path.to - use.path.from);
}

static double of_run(double time)
{
    return time / (double)(use.graph.window.end - use.graph.window.start);
}

static double blamed(uint32_t node)
{
    return use.blame.nodes[node] / use.blame.total;
}

#define for_each_reading(reading)                                                                  \
    for (enum reading reading = EXACT; (reading) <= SAMPLED; (reading)++)

/* The first node sleeps while it also listens. Then a word goes down the pipe and back. */
static void script_nap(void)
{
    const int64_t due = 1000000;
    until(0, 10000, WORK | HEAR_NEXT);
    until(0, due, HEAR_NEXT | DUE);
    until(0, due + 2, WORK | HEAR_NEXT);
    until(0, due + 7, SEND_ON | HEAR_NEXT);
    until(0, due + 28, HEAR_NEXT);
    until(0, due + 30, WORK);
    until(1, due + 7, HEAR_LAST | HEAR_NEXT);
    until(1, due + 9, WORK | HEAR_NEXT);
    until(1, due + 14, SEND_ON | HEAR_NEXT);
    until(1, due + 21, HEAR_NEXT);
    until(1, due + 23, WORK);
    until(1, due + 28, SEND_BACK);
    until(2, due + 14, HEAR_LAST);
    until(2, due + 16, WORK);
    until(2, due + 21, SEND_BACK);
}

TEST(a_node_that_sleeps_while_it_listens_is_asleep)
{
    script_nap();
    for (int64_t offset = -3000; offset <= 3000; offset += 10) {
        write_run("pipe p 3", offset ? SAMPLED : EXACT, offset);
        measure();
        assert_near(of_path(use.path.totals[TIME_SLEEP]), 0.99, 0.006);
        assert_near(blamed(0), 1, 0.006);
        assert_int_equal(use.graph.nodes[0].totals[TIME_NO_DETAIL], 0);
        assert_false(use.graph.nodes[1].is_shared || use.overview.is_needed);
    }
}

TEST(a_window_that_ends_in_the_sleep_looks_ahead_to_what_ends_it)
{
    script_nap();
    for_each_reading(reading)
    {
        write_run("pipe p 3", reading, 0);
        analyse(builder_open(&builder), 0, 500000 * US);
        assert_near(blamed(0), 1, 0.006);
        assert_near(of_run((double)use.graph.nodes[0].totals[TIME_SLEEP]), 0.98, 0.006);
    }
}

TEST(with_no_record_of_timers_a_sampled_nap_is_unknown)
{
    script_nap();
    write_run("pipe p 3", SAMPLED, 0);
    builder.known.count = builder.task_events.count = 0;
    measure();
    assert_true(of_path(use.path.totals[TIME_NO_DETAIL]) > 0.98);
    assert_true(use.blame.unseen > 0.98 * use.blame.total);
    assert_int_equal(advice.bottleneck.obstacle, OBSTACLE_SAMPLING);
    assert_false(use.overview.is_needed);
}

TEST(a_lane_that_ends_during_later_work_is_not_what_the_sleep_was_for)
{
    until(0, 800000, HEAR_NEXT | DUE);
    until(0, 900000, WORK | HEAR_NEXT);
    until(0, 1000000, WORK);
    until(1, 900000 - MESSAGE, WORK);
    until(1, 900000, SEND_BACK);
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 0);
        measure();
        assert_near(of_path(use.path.totals[TIME_SLEEP]), 0.8, 0.002);
        assert_near(of_path(use.path.nodes[0].work), 0.2, 0.002);
        assert_int_equal(use.graph.nodes[0].totals[TIME_WAIT], 0);
    }
}

/* Two nodes take turns, and trade words that no sample sees. */
static void script_turns(int64_t first, int64_t second, uint32_t listening)
{
    for (int64_t time = 0; time < 2000000;) {
        until(0, time += first + random_below(first / 8), WORK);
        until(1, time, HEAR_LAST | listening);
        until(1, time + 1, listening & ALT ? WORK : HEAR_LAST);
        until(0, time += MESSAGE, SEND_ON);
        until(1, time, HEAR_LAST);
        until(1, time += second + random_below(second / 8), WORK);
        until(1, time += MESSAGE, SEND_BACK);
        until(0, time, HEAR_NEXT);
    }
}

static void check_turns(void)
{
    assert_int_equal(advice.bottleneck.node, 0);
    assert_near(of_run(advice.bottleneck.twice.gain.likely), 0.455, 0.02);
    assert_near(of_path(use.path.nodes[0].work), 0.91, 0.025);
    assert_near(of_path(use.path.nodes[1].work), 0.09, 0.025);
    assert_near(of_path(use.path.totals[TIME_TRANSFER]), 0, 0.005);
    assert_near(blamed(0), 0.91, 0.025);
}

TEST(short_messages_are_no_transfers_whatever_the_clocks)
{
    script_turns(10000, 1000, 0);
    for (int64_t offset = -3000; offset <= 3000; offset += 500) {
        write_run("pipe p 2", offset ? SAMPLED : EXACT, offset);
        measure();
        check_turns();
    }
}

TEST(an_alt_waits_for_its_sender_though_timers_are_on_record)
{
    script_turns(10000, 1000, ALT);
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 0);
        measure();
        check_turns();
        assert_near(of_run((double)use.graph.nodes[1].totals[TIME_SLEEP]), 0, 0.005);
    }
}

TEST(a_timer_that_a_message_cancels_is_no_sleep)
{
    script_turns(10000, 1000, DUE);
    write_run("pipe p 2", SAMPLED, 0);
    measure();
    assert_int_equal(advice.bottleneck.node, 0);
    assert_near(of_path(use.path.totals[TIME_SLEEP]), 0, 0.02);
    assert_true(blamed(0) > 0.85);
}

TEST(turns_that_are_shorter_than_the_period_name_no_bottleneck)
{
    for (int64_t length = 20; length < PERIOD; length *= 2) {
        script_turns(length, length * 3 / 4, 0);
        write_run("pipe p 2", SAMPLED, 0);
        measure();
        assert_int_equal(advice.bottleneck.obstacle, OBSTACLE_SAMPLING);
        assert_int_equal(advice.changes.count, 0);
        clean_up(NULL);
    }
}

TEST(long_transfers_show_in_the_samples)
{
    for (int64_t time = 0; time < 2000000;) {
        until(0, time += 20000 + random_below(2000), WORK);
        until(0, time += 9000, SEND_ON);
        until(1, time, HEAR_LAST);
        until(1, time + 5000, WORK);
    }
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 300);
        measure();
        assert_near(of_path(use.path.totals[TIME_TRANSFER]), 0.3, 0.015);
        assert_near(use.links.items[0].transferring, 0.3, 0.015);
    }
}

/* p[1] passes each word from p[0] to p[2], and listens on both its links again at once. */
static void script_relay(void)
{
    for (int64_t time = 0; time < 1000000;) {
        until(0, time += 20000 + random_below(2000), WORK);
        until(0, time += MESSAGE, SEND_ON);
        until(1, time, HEAR_LAST | HEAR_NEXT);
        until(1, time + 2, WORK | HEAR_NEXT);
        until(1, time + 2 + MESSAGE, SEND_ON | HEAR_NEXT);
        until(2, time + 2 + MESSAGE, HEAR_LAST);
        until(2, time + 5000, WORK);
    }
}

TEST(a_wait_goes_back_through_a_node_that_is_never_seen_to_work)
{
    script_relay();
    for_each_reading(reading)
    {
        write_run("pipe p 3", reading, 400);
        measure();
        assert_int_equal(advice.bottleneck.node, 0);
        assert_near(of_path(use.path.nodes[0].work), 0.99, 0.01);
        assert_near(blamed(0), 1, 0.02);
    }
}

TEST(a_brief_call_to_a_node_that_only_answers_does_not_lose_the_path)
{
    until(0, 1000000, HEAR_NEXT);
    until(1, 900000, WORK);
    until(1, 901300, HEAR_LAST);
    until(1, 1100000, WORK);
    write_run("pipe p 2", SAMPLED, 0);
    builder.known.count = 0;
    measure();
    assert_int_equal(advice.bottleneck.node, 1);
    assert_near(of_path(use.path.nodes[1].work), 1, 0.003);
}

TEST(a_wake_that_either_of_two_busy_nodes_may_have_caused_is_unknown)
{
    until(0, 500000, WORK);
    until(2, 500000, WORK);
    until(1, 300000, HEAR_LAST | HEAR_NEXT);
    until(1, 1000000, WORK | HEAR_LAST | HEAR_NEXT);
    write_run("pipe p 3", SAMPLED, 0);
    measure();
    assert_near(use.blame.unseen, use.blame.total, 1);
    assert_near(of_path(use.path.totals[TIME_NO_DETAIL]), 0.3, 0.002);
    const struct gain gain = advice.bottleneck.twice.gain;
    assert_near(of_run(gain.most - gain.likely), 0.3, 0.002);
    assert_int_equal(gain.doubts, 1U << DOUBT_WAKES);
}

static struct gain range_of(const char *change)
{
    struct error error;
    struct speeds speeds;
    struct outcome outcome;
    struct predictor predictor = {.use = &use};
    assert_true(speeds_open(&speeds, &use.graph));
    assert_ok(change_apply(change, &speeds, &use, &error) &&
              outcome_find(&outcome, &predictor, &speeds, true, &error));
    speeds_free(&speeds);
    predictor_free(&predictor);
    return outcome.gain;
}

static double gain_of(const char *change)
{
    return of_run(range_of(change).likely);
}

TEST(a_message_that_comes_during_work_holds_up_only_the_end_of_that_work)
{
    until(0, 600000, WORK);
    until(0, 600000 + MESSAGE, SEND_ON);
    until(1, 600000 + MESSAGE, WORK | HEAR_LAST);
    until(1, 1000000, WORK);
    write_run("pipe p 2", EXACT, 0);
    measure();
    assert_near(gain_of("node:p[1]=2x"), 0.4, 0.002);
    assert_near(gain_of("node:p[0]=0.8x"), 0, 0.002);
    assert_near(gain_of("node:p[0]=0.5x"), -0.2, 0.002);
}

/* The middle node takes all the jobs of one neighbour before any of the other's. Twice as fast, it
 * would take both in turn, and the run would be half as long. */
TEST(a_hub_that_starves_a_neighbour_is_the_bottleneck)
{
    enum { JOBS = 50, MAKING = 9500, TAKING = 10000 };
    until(0, MAKING, WORK);
    until(1, MAKING, HEAR_LAST);
    until(2, MAKING, WORK);
    for (int64_t job = 0; job < 2 * JOBS; job++) {
        const bool is_early = job < JOBS;
        const int64_t taken = MAKING + job * TAKING + MESSAGE;
        until(is_early ? 0 : 2, taken, is_early ? SEND_ON : SEND_BACK);
        if (job % JOBS < JOBS - 1)
            until(is_early ? 0 : 2, taken + MAKING, WORK);
        until(1, taken, is_early ? HEAR_LAST : HEAR_NEXT);
        until(1, taken - MESSAGE + TAKING, WORK);
    }
    for_each_reading(reading)
    {
        write_run("pipe p 3", reading, 0);
        measure();
        assert_true(advice.bottleneck.is_clear);
        assert_int_equal(advice.bottleneck.node, 1);
        assert_near(of_run(advice.bottleneck.twice.gain.most), 0.5, 0.03);
    }
}

TEST(a_heartbeat_does_not_hide_what_a_faster_peer_would_gain)
{
    until(0, 1005000, WORK);
    until(0, 1005000 + MESSAGE, SEND_ON);
    for (int64_t time = 10000; time <= 1000000; time += 10000) {
        until(1, time, HEAR_LAST | DUE);
        until(1, time + 100, HEAR_LAST | WORK);
    }
    until(1, 1005000 + MESSAGE, HEAR_LAST);
    until(1, 1100000, WORK);
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 0);
        measure();
        assert_int_equal(advice.bottleneck.node, 0);
        assert_near(of_run(advice.bottleneck.twice.gain.likely), 0.456, 0.005);
    }
}

static void check_totals(void)
{
    const struct event_graph *graph = &use.graph;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        int64_t sum = 0;
        for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++) {
            assert_true(graph->nodes[node].totals[kind] >= 0 && use.path.totals[kind] >= 0);
            sum += graph->nodes[node].totals[kind];
        }
        assert_int_equal(sum, graph->window.end - graph->window.start);
    }
    for (uint32_t i = 1; i < graph->step_count; i++)
        assert_true(graph->steps[i].cause < i && graph->steps[i].end <= graph->window.end);
}

TEST(the_parts_add_up_even_for_tracks_that_make_no_sense)
{
    for (uint64_t round = 0; round < 400; round++) {
        seed = round;
        for (uint32_t node = 0; node < MOST_NODES; node++)
            for (int64_t time = 0; time < 100000;)
                until(node, time += 1 + random_below(6000),
                      (uint32_t)random_below(ALT) & (uint32_t)(random_below(ALT) | WORK));
        write_run(round % 2 ? "ring p 4" : "pipe p 4", round % 3 ? SAMPLED : EXACT,
                  random_below(3000));
        if (round % 7 == 0)
            builder.run.nodes.items[1].sample_period = 0;
        if (round % 11 == 0)
            builder.run.nodes.items[2].clock_error = RUN_UNKNOWN;
        const int64_t from = round % 5 ? 0 : random_below(40000) * US;
        analyse(builder_open(&builder), from, (50000 + random_below(100000)) * US);
        check_totals();
        clean_up(NULL);
    }
}

TEST(functions_have_critical_time_and_tasks_cannot_be_changed)
{
    script_turns(10000, 1000, 0);
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 0);
        builder_profile(&builder, 0, NET_NONE, "burn@p.occ:5", 1820000 * US);
        builder_profile(&builder, 1, NET_NONE, "echo@p.occ:25", 182000 * US);
        builder_save(&builder, "run.vpmt");
        const char *json = json_report("run.vpmt", "--profile");
        assert_near(json_function_figure(json, "burn", "critical_ns"), 1820 * MS, 40 * MS);
        assert_near(json_function_figure(json, "echo", "critical_ns"), 182 * MS, 40 * MS);
        assert_contains(json, "function:burn=2x");
        assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "task:process=2x"),
                        "does not show when each task of");
    }
}

TEST(a_saved_prediction_keeps_the_timers)
{
    script_nap();
    for_each_reading(reading)
    {
        struct error error;
        write_run("pipe p 3", reading, 0);
        builder_save(&builder, "run.vpmt");
        run_expecting(0, "vpmt-report", "run.vpmt", "--what-if", "node:p[0]=0.1x", "--save",
                      "slow.vpmt");
        analyse(trace_open("slow.vpmt", NULL, &error), 0, INT64_MAX);
        assert_near(of_path(use.path.totals[TIME_SLEEP]), 0.908, 0.01);
        assert_near(blamed(0), 1, 0.006);
    }
}

TEST(a_path_that_needs_an_unaligned_node_is_refused)
{
    script_turns(10000, 1000, 0);
    for_each_reading(reading)
    {
        write_run("pipe p 2", reading, 0);
        builder.run.nodes.items[1].clock_error = RUN_UNKNOWN;
        struct buffer bytes = builder_bytes(&builder);
        builder_save(&builder, "run.vpmt");
        analyse(trace_open_bytes(&bytes, "run", NULL, &(struct error){0}), 0, INT64_MAX);
        assert_true(use.path.is_refused && advice.changes.count == 0);
        assert_near(use.blame.unaligned, use.blame.total, 1);
        assert_near(of_run((double)use.graph.nodes[1].totals[TIME_WORK]), 0.09, 0.01);

        const char *text = unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
        assert_contains(text,
                        "waiting for unknown 100.0%. 100.0% of the waiting is for or by nodes "
                        "whose clocks are not aligned");
        assert_contains(text, "not known: the critical path would have to pass through nodes");
        assert_null(strstr(text, "ideal links"));
        const char *json = json_report("run.vpmt");
        assert_contains(json, "\"refused\": \"the critical path would");
        assert_contains(json_from(json, "remark"), "are not aligned");
        assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "node:p[0]=2x"),
                        "cannot tell, as the critical path would have to pass");
    }
}

TEST(a_path_that_can_do_without_an_unaligned_node_does)
{
    script_relay();
    for_each_reading(reading)
    {
        write_run("pipe p 3", reading, 0);
        builder.run.nodes.items[2].clock_error = RUN_UNKNOWN;
        struct buffer bytes = builder_bytes(&builder);
        builder_save(&builder, "run.vpmt");
        analyse(trace_open_bytes(&bytes, "run", NULL, &(struct error){0}), 0, INT64_MAX);
        assert_int_equal(advice.bottleneck.node, 0);
        assert_int_equal(use.path.nodes[2].time, 0);
        assert_near(blamed(2), 0, 0);
        assert_true(use.blame.unaligned > 0.4 * use.blame.total);
        assert_true(advice.bottleneck.twice.gain.doubts >> DOUBT_UNALIGNED & 1);
        assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "node:p[2]=2x"),
                        "the clock of 'p[2]' is not aligned");
    }
}

/* Takes the spans of a track away, outside that time. */
static void keep_record(uint32_t node, enum track track, int64_t from, int64_t to)
{
    size_t kept = 0;
    for (size_t i = 0; i < builder.spans.count; i++) {
        struct built_span own = builder.spans.items[i];
        if (own.node == node && own.track == track) {
            own.span.start = MAX(own.span.start, from * US);
            own.span.end = MIN(own.span.end, to * US);
        }
        if (own.span.start < own.span.end)
            builder.spans.items[kept++] = own;
    }
    builder.spans.count = kept;
}

/* A sample finds the node idle, and on no link, as each of its first few jobs ends. */
static void script_breaks(uint32_t node, int count, int64_t end)
{
    for (int64_t time = 40000; time <= 40000 * count; time += 40000) {
        until(node, time, WORK);
        until(node, time + 1500, 0);
    }
    until(node, end, WORK);
}

TEST(a_pause_with_no_timer_on_record_is_no_sleep)
{
    until(0, 1000000, HEAR_NEXT);
    script_breaks(1, 3, 1000000);
    write_run("pipe p 2", SAMPLED, 0);
    measure();
    assert_int_equal(use.path.totals[TIME_SLEEP], 0);
    assert_int_equal(advice.bottleneck.node, 1);
    assert_near(of_path(use.path.nodes[1].work), 0.995, 0.004);
}

TEST(a_busy_node_is_no_heartbeat_though_its_messages_are_unseen)
{
    until(0, 1000000, HEAR_NEXT);
    for (int64_t time = 100000; time <= 900000; time += 100000) {
        until(1, time, WORK);
        until(1, time + 3000, DUE);
    }
    until(1, 1010000, WORK);
    write_run("pipe p 2", SAMPLED, 0);
    keep_record(1, TRACK_PROCESSOR, 0, 1005000);
    builder.run.nodes.items[1].status = NODE_RUNNING;
    builder.run.nodes.items[1].since = RUN_UNKNOWN;
    builder.run.nodes.items[0].status = NODE_BLOCKED;
    builder.run.nodes.items[0].since = 0;
    keep_record(0, TRACK_LINKS, 0, 900000);
    measure();
    assert_true(use.graph.tasks[1].sets_end);
    assert_int_equal(advice.bottleneck.node, 1);
}

TEST(work_still_counts_after_the_last_record_of_a_sampled_link)
{
    until(0, 1000000, HEAR_NEXT);
    until(0, 1010000, WORK);
    until(1, 1005000, WORK);
    write_run("pipe p 2", SAMPLED, 0);
    keep_record(0, TRACK_LINKS, 0, 1002000);
    keep_record(1, TRACK_LINKS, 0, 700000);
    measure();
    assert_false(use.overview.is_needed);
    assert_near(advice.bottleneck.share, 0.99, 0.005);
    assert_near(gain_of("node:p[1]=2x"), 0.494, 0.005);
}

TEST(work_that_outlasts_the_detail_is_on_the_path)
{
    until(0, 1000000, HEAR_NEXT);
    until(1, 1000000, WORK);
    write_run("pipe p 2", SAMPLED, 0);
    keep_record(0, TRACK_LINKS, 0, 800000);
    measure();
    assert_int_equal(use.path.to, 800000 * US);
    assert_near(of_path(use.path.nodes[1].work), 1, 0.002);
}

TEST(a_wait_of_unknown_cause_that_becomes_the_limit_widens_the_range)
{
    until(0, 1000000, WORK);
    until(1, 800000, HEAR_LAST | HEAR_NEXT);
    until(1, 810000, WORK | HEAR_LAST | HEAR_NEXT);
    until(1, 820000, SEND_ON);
    until(2, 810000, WORK);
    until(2, 820000, HEAR_LAST);
    write_run("ring p 3", SAMPLED, 0);
    measure();
    const struct gain gain = range_of("node:*=2x");
    assert_true(of_run(gain.likely) < 0.2 && gain.doubts >> DOUBT_WAKES & 1);
    assert_near(of_run(gain.most), 0.5, 0.005);
}

/* p[1] hands out jobs, and no sample sees one go. */
static void script_farm(int64_t first, int64_t second)
{
    until(0, first, WORK);
    until(1, MAX(first, second), HEAR_LAST | HEAR_NEXT);
    until(2, second, WORK);
}

TEST(equally_busy_nodes_whose_messages_are_unseen_may_be_a_farm)
{
    script_farm(1000000, 990000);
    write_run("pipe p 3", SAMPLED, 0);
    measure();
    assert_int_equal(advice.bottleneck.obstacle, OBSTACLE_UNSEEN_FARM);
    assert_string_equal(advice.changes.items->change, "node:p[*]=2x");
    const struct gain faster = range_of("node:p[2]=2x"), slower = range_of("node:p[2]=0.5x");
    assert_int_equal(faster.doubts, 1U << DOUBT_FARM);
    assert_true(faster.least <= 0 && of_run(faster.most) > 1.0 / 3);
    assert_true(of_run(slower.least) < -0.9 && of_run(slower.most) > -1.0 / 3);
    assert_int_equal(range_of("node:p[1]=2x").doubts, 0);

    write_run("pipe p 3", EXACT, 0);
    measure();
    assert_int_equal(advice.bottleneck.obstacle, OBSTACLE_NONE);
    assert_int_equal(range_of("node:p[2]=2x").doubts, 0);
}

TEST(unequally_busy_nodes_are_no_farm)
{
    script_farm(1000000, 500000);
    write_run("pipe p 3", SAMPLED, 0);
    measure();
    assert_int_equal(advice.bottleneck.node, 0);
    assert_int_equal(range_of("node:p[2]=2x").doubts, 0);
}

TEST(a_run_that_is_mostly_loading_says_so)
{
    script_turns(10000, 1000, 0);
    write_run("pipe p 2", EXACT, 0);
    keep_record(0, TRACK_PROCESSOR, 1500000, 3000000);
    keep_record(0, TRACK_LINKS, 1500000, 3000000);
    builder_save(&builder, "run.vpmt");
    const char *text = unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
    assert_contains(text, "not known: nodes were still being loaded until 1.5 s");
    assert_null(strstr(text, "reserve="));
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--from", "1.5s"),
                    "bottleneck  p[0]");

    write_run("pipe p 2", EXACT, 0);
    keep_record(0, TRACK_PROCESSOR, 1000, 500000);
    builder_save(&builder, "run.vpmt");
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), "larger reserve=");
}

/* p[0] is left waiting for p[1], which has a process of that priority running, and another. */
static const char *report_busy_end(enum reading reading, int breaks, int64_t end, uint32_t priority,
                                   enum task_status other)
{
    clean_up(NULL);
    until(0, end, HEAR_NEXT);
    script_breaks(1, breaks, end);
    write_run("pipe p 2", reading, 0);
    struct run_node *nodes = builder.run.nodes.items;
    struct run_task *tasks = builder.run.lists.tasks.items;
    for (uint32_t node = 0; node < 2; node++) {
        keep_record(node, TRACK_PROCESSOR, 0, end - PERIOD);
        keep_record(node, TRACK_LINKS, 0, end - PERIOD);
    }
    builder_wait(&builder, 0, (struct run_wait){WAIT_RECEIVE, .link = 1, .peer = 1, .task = 1});
    nodes[0].since = tasks[0].since = 0;
    tasks[0].status = TASK_BLOCKED;
    nodes[1].status = NODE_RUNNING;
    nodes[1].since = RUN_UNKNOWN;
    tasks[1].status = TASK_RUNNING;
    tasks[1].priority = priority;
    tasks[2].status = other;
    builder_save(&builder, "run.vpmt");
    return unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
}

TEST(a_sampled_spin_is_set_against_the_few_breaks_that_were_seen)
{
    const char *text = report_busy_end(SAMPLED, 1, 2000000, 0, TASK_FINISHED);
    assert_contains(text, "Possibly spinning");
    assert_contains(text, "no break and no message that a sample saw");
    assert_contains(report_busy_end(SAMPLED, 1, 900000, 0, TASK_FINISHED), "Still running");
    assert_contains(report_busy_end(SAMPLED, 0, 9000000, 0, TASK_FINISHED), "Still running");
    assert_contains(report_busy_end(EXACT, 1, 2000000, 0, TASK_FINISHED), "Still running");
}

TEST(processes_that_an_urgent_spin_keeps_ready_do_not_hide_it)
{
    for_each_reading(reading)
    {
        const char *text = report_busy_end(reading, 5, 2000000, 1, TASK_READY);
        assert_contains(text, "Possibly spinning");
        assert_null(strstr(text, "since 0 s"));
        assert_contains(report_busy_end(reading, 5, 500000, 1, TASK_READY), "Still running");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_node_that_sleeps_while_it_listens_is_asleep, clean_up),
        cmocka_unit_test_teardown(a_window_that_ends_in_the_sleep_looks_ahead_to_what_ends_it,
                                  clean_up),
        cmocka_unit_test_teardown(with_no_record_of_timers_a_sampled_nap_is_unknown, clean_up),
        cmocka_unit_test_teardown(a_lane_that_ends_during_later_work_is_not_what_the_sleep_was_for,
                                  clean_up),
        cmocka_unit_test_teardown(short_messages_are_no_transfers_whatever_the_clocks, clean_up),
        cmocka_unit_test_teardown(an_alt_waits_for_its_sender_though_timers_are_on_record,
                                  clean_up),
        cmocka_unit_test_teardown(a_timer_that_a_message_cancels_is_no_sleep, clean_up),
        cmocka_unit_test_teardown(turns_that_are_shorter_than_the_period_name_no_bottleneck,
                                  clean_up),
        cmocka_unit_test_teardown(long_transfers_show_in_the_samples, clean_up),
        cmocka_unit_test_teardown(a_wait_goes_back_through_a_node_that_is_never_seen_to_work,
                                  clean_up),
        cmocka_unit_test_teardown(a_brief_call_to_a_node_that_only_answers_does_not_lose_the_path,
                                  clean_up),
        cmocka_unit_test_teardown(a_wake_that_either_of_two_busy_nodes_may_have_caused_is_unknown,
                                  clean_up),
        cmocka_unit_test_teardown(
            a_message_that_comes_during_work_holds_up_only_the_end_of_that_work, clean_up),
        cmocka_unit_test_teardown(a_hub_that_starves_a_neighbour_is_the_bottleneck, clean_up),
        cmocka_unit_test_teardown(a_heartbeat_does_not_hide_what_a_faster_peer_would_gain,
                                  clean_up),
        cmocka_unit_test_teardown(the_parts_add_up_even_for_tracks_that_make_no_sense, clean_up),
        cmocka_unit_test_teardown(functions_have_critical_time_and_tasks_cannot_be_changed,
                                  clean_up),
        cmocka_unit_test_teardown(a_saved_prediction_keeps_the_timers, clean_up),
        cmocka_unit_test_teardown(a_path_that_needs_an_unaligned_node_is_refused, clean_up),
        cmocka_unit_test_teardown(a_path_that_can_do_without_an_unaligned_node_does, clean_up),
        cmocka_unit_test_teardown(a_pause_with_no_timer_on_record_is_no_sleep, clean_up),
        cmocka_unit_test_teardown(a_busy_node_is_no_heartbeat_though_its_messages_are_unseen,
                                  clean_up),
        cmocka_unit_test_teardown(work_still_counts_after_the_last_record_of_a_sampled_link,
                                  clean_up),
        cmocka_unit_test_teardown(work_that_outlasts_the_detail_is_on_the_path, clean_up),
        cmocka_unit_test_teardown(a_wait_of_unknown_cause_that_becomes_the_limit_widens_the_range,
                                  clean_up),
        cmocka_unit_test_teardown(equally_busy_nodes_whose_messages_are_unseen_may_be_a_farm,
                                  clean_up),
        cmocka_unit_test_teardown(unequally_busy_nodes_are_no_farm, clean_up),
        cmocka_unit_test_teardown(a_run_that_is_mostly_loading_says_so, clean_up),
        cmocka_unit_test_teardown(a_sampled_spin_is_set_against_the_few_breaks_that_were_seen,
                                  clean_up),
        cmocka_unit_test_teardown(processes_that_an_urgent_spin_keeps_ready_do_not_hide_it,
                                  clean_up),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
