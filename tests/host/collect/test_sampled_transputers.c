#include "tests/support/test.h"

#include "host/analysis/hangs/hangs.h"
#include "host/collect/sources/dump/samples.h"
#include "tests/support/collected.h"
#include "tests/support/matrix.h"
#include "tests/support/transputer.h"

#include <stdio.h>
#include <sys/stat.h>

enum { NODES = 4, PERIOD = 250, INPUT_3 = 1 << 7, OUTPUT_1 = 1 << 1, NOTHING = 1 << 16 };

/* A token goes round a ring, and each node works for as long as it holds it. Times are in us. */
struct ring {
    uint64_t seed;
    double shortest, longest; /* holds */
    double lost_at;           /* no hold begins after this, unless it is 0 */
    uint32_t once_lost;       /* what node 1 is then doing, if not waiting for the token */
    bool has_short_messages;  /* which no sample sees being sent */
    uint32_t halt_after_ms, size;
    double starts[NODES], drifts[NODES];
    ARRAY(double) handovers; /* the nth begins a hold of node n % NODES */
};

struct holder {
    const struct ring *ring;
    uint32_t id;
    size_t passed;
};

static double random_share(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) / 0x1p53;
}

static void plan(struct ring *ring)
{
    for (uint32_t i = 1; i < NODES; i++) {
        ring->starts[i] = random_share(&ring->seed) * 200e3;
        ring->drifts[i] = (random_share(&ring->seed) - 0.5) * 190e-6;
    }
    const double end = ring->lost_at > 0 ? ring->lost_at : ring->halt_after_ms * 1e3 + 1e6;
    for (double time = 250e3; time < end;) {
        assert_true(array_push(&ring->handovers, time));
        time += ring->shortest + random_share(&ring->seed) * (ring->longest - ring->shortest);
    }
}

static uint32_t state_at(void *context, uint64_t ticks)
{
    struct holder *holder = context;
    const struct ring *ring = holder->ring;
    const double time = ring->starts[holder->id] + (double)ticks * (1 + ring->drifts[holder->id]);
    const double *handovers = ring->handovers.items;
    while (holder->passed < ring->handovers.count && handovers[holder->passed] <= time)
        holder->passed++;
    if (holder->passed == ring->handovers.count)
        return holder->id == 1 && ring->once_lost ? ring->once_lost & ~NOTHING : INPUT_3;
    if (holder->passed == 0 || (holder->passed - 1) % NODES != holder->id)
        return INPUT_3;
    if (ring->has_short_messages)
        return TRANSPUTER_RUNNING;
    /* The last fifth of a hold is the transfer. */
    const double from = handovers[holder->passed - 1], to = handovers[holder->passed];
    return time < from + 0.8 * (to - from) ? TRANSPUTER_RUNNING : OUTPUT_1;
}

static void run_node(const struct ring *ring, uint32_t id, struct raw_regions *raw)
{
    struct holder holder = {ring, id, 0};
    transputer_run(&(struct transputer){id, ring->size ? ring->size : 102400, 0, PERIOD,
                                        ring->halt_after_ms, 0xFFF00000 * id, state_at, &holder},
                   raw);
}

static struct trace *run_ring(struct ring *ring)
{
    struct error error;
    struct raw_regions raw;
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    plan(ring);
    raw_regions_init(&raw, &warnings);
    write_text("ring.net", "ring r 4\nmonitor\n");
    assert_ok(raw_regions_describe(&raw, "ring.net", &error));
    for (uint32_t id = 0; id < NODES; id++)
        run_node(ring, id, &raw);
    struct maps maps = {0};
    samples_name_all(&raw, &maps);
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    buffer_free(&said);
    return trace;
}

static void finish(struct trace *trace, struct ring *ring)
{
    trace_close(trace);
    free(ring->handovers.items);
}

/* Every start of work that the log still holds lies where it truly was, to within half the
 * time between the samples on either side. */
static void check_bound(const struct trace *trace, const struct ring *ring, uint32_t id)
{
    const double half_step = 1.25 * PERIOD / 2;
    const double bound = (double)trace_run(trace)->nodes.items[id].clock_error / 1e3 + half_step;
    size_t checked = 0;
    for (size_t i = id; i < ring->handovers.count; i += NODES) {
        const double truth = ring->handovers.items[i];
        if (truth + bound > ring->halt_after_ms * 1e3)
            break;
        const int64_t inside = (int64_t)((truth + bound) * 1e3);
        const struct span span = span_at(trace, id, TRACK_PROCESSOR, inside);
        if (span.value == SPAN_OVERVIEW ||
            span_at(trace, id, TRACK_PROCESSOR, inside - (int64_t)(2e3 * bound) - 1).value ==
                SPAN_OVERVIEW)
            continue;
        const struct span work =
            span.value ? span : span_at(trace, id, TRACK_PROCESSOR, span.start - 1);
        assert_near((double)work.start / 1e3, truth, bound);
        checked++;
    }
    assert_true(checked > 50);
}

TEST(the_stated_error_holds_with_offsets_and_drift)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        struct ring ring = {.seed = seed,
                            .shortest = 2000,
                            .longest = 20000,
                            .halt_after_ms = seed % 3 ? 5000 : 60000,
                            .size = seed % 2 ? 0 : 12000};
        struct trace *trace = run_ring(&ring);
        for (uint32_t id = 0; id < NODES; id++) {
            const int64_t error = trace_run(trace)->nodes.items[id].clock_error;
            assert_in_range(error, 1, 30000000);
            if (error < 10000000) /* else the check could take one hold for another */
                check_bound(trace, &ring, id);
            assert_true(ring.size || error < 20 * PERIOD * 1000);
        }
        assert_int_equal(trace_run(trace)->notes.count, 0);
        finish(trace, &ring);
    }
}

TEST(too_little_to_align_on_is_said)
{
    struct ring rings[] = {
        {.shortest = 5000, .longest = 5000, .halt_after_ms = 2000},                    /* even */
        {.shortest = 20, .longest = 200, .halt_after_ms = 600},                        /* fast */
        {.shortest = 2000, .longest = 20000, .lost_at = 400e3, .halt_after_ms = 2000}, /* few */
    };
    for (struct ring *ring = rings; ring < rings + COUNT_OF(rings); ring++) {
        struct trace *trace = run_ring(ring);
        const struct run *run = trace_run(trace);
        for (uint32_t id = 0; id < NODES; id++)
            assert_int_equal(run->nodes.items[id].clock_error, RUN_UNKNOWN);
        assert_int_equal(run->notes.count, 1);
        assert_contains(run->notes.items[0], "4 sampled nodes are not aligned: sampling left too");
        finish(trace, ring);
    }
}

#define PAIR "node a\nnode b\nlink host a.0\nlink a.1 b.3\nmonitor\n"

/* A node that waits from its start, until the root has started and sent it work. */
struct first_wait {
    uint32_t state;
    uint64_t ticks;
};

static uint32_t first_wait_at(void *context, uint64_t ticks)
{
    const struct first_wait *wait = context;
    return ticks < wait->ticks ? wait->state : TRANSPUTER_RUNNING;
}

static struct trace *run_pair(struct first_wait wait)
{
    struct error error;
    struct raw_regions raw;
    struct maps maps = {0};
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    struct first_wait waits[] = {{0, 0}, wait};
    raw_regions_init(&raw, &warnings);
    write_text("pair.net", PAIR);
    assert_ok(raw_regions_describe(&raw, "pair.net", &error));
    for (uint32_t id = 0; id < COUNT_OF(waits); id++)
        transputer_run(
            &(struct transputer){id, 102400, 0, PERIOD, 1000, 777 * id, first_wait_at, &waits[id]},
            &raw);
    samples_name_all(&raw, &maps);
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    buffer_free(&said);
    return trace;
}

TEST(one_message_places_a_node_against_the_root)
{
    struct trace *trace = run_pair((struct first_wait){INPUT_3, 20000});
    const int64_t error = trace_run(trace)->nodes.items[1].clock_error;
    const int64_t root_start = span_at(trace, 0, TRACK_PROCESSOR, 0).end;
    assert_in_range(error, 1, 16000000);
    /* The root may have started at any time from the other's start to that message. */
    assert_near(root_start, 0, error);
    assert_near(root_start, 20000000, error);
    trace_close(trace);
}

TEST(a_wait_that_something_else_may_have_ended_places_nothing)
{
    static const struct first_wait waits[] = {
        {INPUT_3 | TRANSPUTER_LOW_TIMER, 20000}, {INPUT_3 | OUTPUT_1, 20000}, {INPUT_3, 300000}};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        struct trace *trace = run_pair(waits[i]);
        assert_int_equal(trace_run(trace)->nodes.items[1].clock_error, RUN_UNKNOWN);
        trace_close(trace);
    }
}

/* The first node is never seen to work. The second does for half a second. */
static uint32_t unseen_client_at(void *context, uint64_t ticks)
{
    const uint32_t *link = context;
    return *link == 3 && ticks < 500000 ? TRANSPUTER_RUNNING : 1U << (4 + *link);
}

static void add_analysed(struct raw_regions *raw, uint32_t id, uint32_t link)
{
    struct examiner examiner;
    struct buffer bytes = {0};
    transputer_run(&(struct transputer){id, 8192, 0, PERIOD, 1000, 0, unseen_client_at, &link},
                   raw);
    struct region *region = &raw->regions.items[id];
    struct postmortem *found = &examiner.found;
    examiner_open(&examiner, NULL);
    found->has_processes = true;
    found->stop = (struct postmortem_stop){region->header.now, STOPPED_BY_HOST, .latency = 200};
    assert_true(array_push(&found->processes,
                           (struct postmortem_process){"p", "", TASK_BLOCKED, .wait_count = 1}));
    assert_true(
        array_push(&found->waits, (struct postmortem_wait){WAIT_RECEIVE, link, .name = ""}));
    examiner_close(&examiner, &region->header, &bytes);
    raw_regions_give_places(raw, region, &bytes);
}

TEST(a_last_wait_dates_from_when_the_peer_came_to_rest)
{
    struct error error;
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    write_text("pair.net", PAIR);
    assert_ok(raw_regions_describe(&raw, "pair.net", &error));
    add_analysed(&raw, 0, 1);
    add_analysed(&raw, 1, 3);
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    assert_in_range(trace_run(trace)->nodes.items[1].clock_error, 1, 1000000);
    assert_near(trace_run(trace)->nodes.items[0].since, 500e6, 1e6);
    trace_close(trace);
}

static bool is_called_deadlock(struct ring ring)
{
    struct trace *trace = run_ring(&ring);
    struct findings findings = findings_of_ending(trace);
    const bool is_deadlock = findings_have(&findings, FINDING_DEADLOCK);
    findings_free(&findings);
    finish(trace, &ring);
    return is_deadlock;
}

TEST(a_ring_is_a_deadlock_only_if_nothing_else_could_end_its_waits)
{
    struct ring ring = {.shortest = 2000, .longest = 20000, .lost_at = 1e6, .halt_after_ms = 2000};
    assert_true(is_called_deadlock(ring));
    const uint32_t others[] = {TRANSPUTER_LOW_TIMER, TRANSPUTER_HIGH_TIMER, TRANSPUTER_EVENT};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ring.once_lost = INPUT_3 | others[i];
        assert_false(is_called_deadlock(ring));
    }
}

TEST(logs_that_end_at_different_times_make_no_deadlock)
{
    for (uint64_t seed = 1; seed <= 24; seed++)
        assert_false(is_called_deadlock((struct ring){.seed = seed,
                                                      .shortest = 2000,
                                                      .longest = seed % 2 ? 20000 : 150000,
                                                      .halt_after_ms = 2000}));
}

TEST(an_idle_node_is_not_called_running)
{
    struct ring ring = {.shortest = 2000,
                        .longest = 20000,
                        .lost_at = 1e6,
                        .once_lost = NOTHING,
                        .halt_after_ms = 2000};
    struct trace *trace = run_ring(&ring);
    const struct run *run = trace_run(trace);
    assert_true(run_waits_for(run, &run->nodes.items[1], WAIT_FOREVER));
    assert_true(run->duration < 1300000000);
    finish(trace, &ring);
}

TEST(a_send_that_only_the_receiver_saw_is_counted)
{
    struct ring ring = {.shortest = 2000,
                        .longest = 20000,
                        .lost_at = 1e6,
                        .has_short_messages = true,
                        .halt_after_ms = 2000};
    struct error error;
    struct matrix matrix;
    struct trace *trace = run_ring(&ring);
    const struct filter whole = {.to = trace_run(trace)->duration};
    assert_ok(matrix_count(&matrix, trace, &whole, &error));
    const struct matrix_cell *cell = matrix_find(&matrix, 0, 1);
    assert_non_null(cell);
    assert_int_equal(cell->sent.messages, (ring.handovers.count + 1) / NODES);
    matrix_free(&matrix);
    finish(trace, &ring);
}

static void write_dump(const struct ring *ring, uint32_t id)
{
    char path[32];
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    run_node(ring, id, &raw);
    snprintf(path, sizeof path, "t4/%u", NODES - id);
    assert_int_equal(mkdir(path, 0777), 0);
    snprintf(path, sizeof path, "t4/%u/dump", NODES - id);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fseek(file, 0x7000, SEEK_SET), 0);
    assert_int_equal(fwrite(raw.regions.items->bytes, ring->size, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    raw_regions_free(&raw);
}

TEST(folders_of_t4_dumps_are_collected_and_reported_as_sampled)
{
    struct ring ring = {
        .shortest = 2000, .longest = 20000, .lost_at = 30e6, .halt_after_ms = 31000, .size = 8192};
    plan(&ring);
    write_text("ring.net", "ring r 4\nmonitor\n");
    assert_int_equal(mkdir("t4", 0777), 0);
    assert_int_equal(mkdir("t4/sources", 0777), 0);
    for (uint32_t id = 0; id < NODES; id++)
        write_dump(&ring, id);
    free(ring.handovers.items);

    assert_contains(run_expecting(0, "vpmt-collect", "t4", "-o", "run.vpmt"), "with --net");
    assert_contains(run_expecting(3, "vpmt-collect", "t4/1", "t4/2/dump", "t4/3", "--net",
                                  "ring.net", "-o", "run.vpmt"),
                    "r[0] is missing");
    run_expecting(0, "vpmt-collect", "t4", "--net", "ring.net", "-o", "run.vpmt");
    const char *report = run_expecting(0, "vpmt-report", "run.vpmt");
    assert_contains(report, "(sampled): 4 nodes blocked");
    assert_contains(report, "a cycle of 4 nodes");
    assert_contains(report, "the totals cover every sample");
    assert_null(strstr(report, "messages sent"));
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--json", "--from", "29s"),
                    "\"messages\": null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stated_error_holds_with_offsets_and_drift),
        cmocka_unit_test(too_little_to_align_on_is_said),
        cmocka_unit_test(one_message_places_a_node_against_the_root),
        cmocka_unit_test(a_wait_that_something_else_may_have_ended_places_nothing),
        cmocka_unit_test(a_last_wait_dates_from_when_the_peer_came_to_rest),
        cmocka_unit_test(a_ring_is_a_deadlock_only_if_nothing_else_could_end_its_waits),
        cmocka_unit_test(logs_that_end_at_different_times_make_no_deadlock),
        cmocka_unit_test(an_idle_node_is_not_called_running),
        cmocka_unit_test(a_send_that_only_the_receiver_saw_is_counted),
        cmocka_unit_test(folders_of_t4_dumps_are_collected_and_reported_as_sampled),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
