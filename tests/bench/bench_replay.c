/* The replay beside SimGrid's, its memory as a run grows, and what advice adds to a report. The
 * runs are rings whose nodes compute, then send 64 bytes and receive: three operations a round. */
#include "tests/support/test.h"

#include "host/analysis/replay/prediction.h"
#include "tests/support/bench.h"
#include "tests/support/detail.h"
#include "tests/support/simulation.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

enum { RANKS = 64, ROUNDS = 5000, OPERATIONS = 3 * RANKS * ROUNDS };

/* With `relay`, a second process does the transfers, and a third some more work. */
static const char ring_program[] =
    "static int to_relay, to_logger;\n"
    "static long rounds;\n"
    "static void pass_on(void) {\n"
    "    char message[64] = {0};\n"
    "    if (vpmt_id() % 2) vpmt_in(3, message, sizeof message);\n"
    "    vpmt_out(1, message, sizeof message);\n"
    "    if (vpmt_id() % 2 == 0) vpmt_in(3, message, sizeof message);\n"
    "}\n"
    "static void relay(void *unused) {\n"
    "    for (long round = 0, word; round < rounds; round++) {\n"
    "        vpmt_in(to_relay, &word, sizeof word);\n"
    "        pass_on();\n"
    "        vpmt_out(to_logger, &word, sizeof word);\n"
    "    }\n"
    "}\n"
    "static void logger(void *unused) {\n"
    "    for (long round = 0, word; round < rounds; round++) {\n"
    "        vpmt_in(to_logger, &word, sizeof word);\n"
    "        vpmt_work(30);\n"
    "    }\n"
    "}\n"
    "void vpmt_main(void) {\n"
    "    const long has_relay = vpmt_param(\"relay\", 0), us = vpmt_param(\"us\", 100);\n"
    "    rounds = vpmt_param(\"rounds\", 0);\n"
    "    if (has_relay) {\n"
    "        to_relay = vpmt_channel();\n"
    "        to_logger = vpmt_channel();\n"
    "        vpmt_spawn(relay, NULL);\n"
    "        vpmt_spawn(logger, NULL);\n"
    "    }\n"
    "    for (long round = 0; round < rounds; round++) {\n"
    "        vpmt_work(us);\n"
    "        if (has_relay) vpmt_out(to_relay, &round, sizeof round);\n"
    "        else pass_on();\n"
    "    }\n"
    "}\n";

/* Leaves ring.vpmt, with a reserve that keeps every round. r[1] has twice the others' work. */
static void record_ring(int nodes, int rounds, bool has_relay)
{
    char *text = string_printf("ring r %d program=ring.c memory=1G rounds=%d relay=%d\n"
                               "set r[1] us=200\nmonitor reserve=%dK\n",
                               nodes, rounds, has_relay, 100 + rounds / (has_relay ? 2 : 8));
    write_text("ring.net", text);
    free(text);
    run_expecting(0, "vpmt-sim", "ring.net", "-o", "memory");
    run_expecting(0, "vpmt-collect", "memory", "-o", "ring.vpmt");
    run_expecting(0, "rm", "-r", "memory");
    assert_true(keeps_all_detail("ring.vpmt"));
}

static struct cost cost_of_replay(int rounds)
{
    const struct cost cost =
        cost_of(3, "vpmt-report", "ring.vpmt", "--what-if", "node:r[1]=2x", "--json");
    const char *report = read_text("printed.txt"), *what_if = strstr(report, "\"what_if\":");
    assert_non_null(what_if);
    const double gain_ns = json_figure(report, "duration_ns") - json_figure(what_if, "duration_ns");
    assert_near(json_figure(report, "messages"), RANKS * rounds, 0);
    assert_near(gain_ns, 100e3 * rounds, 5e3 * rounds);
    return cost;
}

static double size_of_trace(void)
{
    struct stat status;
    assert_int_equal(stat("ring.vpmt", &status), 0);
    return (double)status.st_size;
}

static double time_of_one_replay(void)
{
    enum { REPLAYS = 10 };
    struct error error;
    struct time_use use;
    struct speeds speeds;
    struct gain gain;
    struct trace *trace = trace_open("ring.vpmt", NULL, &error);
    assert_ok(trace && time_use_measure(&use, trace, 0, trace_run(trace)->duration, &error));
    assert_true(speeds_open(&speeds, &use.graph));
    speeds_scale_node(&speeds, &use.graph, 1, 0.5);
    struct predictor predictor = {.use = &use};
    const clock_t start = clock();
    for (int i = 0; i < REPLAYS; i++)
        assert_ok(predict(&predictor, &speeds, true, &gain, &error));
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC / REPLAYS;
    assert_near(gain.likely, 100e3 * ROUNDS, 5e3 * ROUNDS);
    predictor_free(&predictor);
    speeds_free(&speeds);
    time_use_free(&use);
    trace_close(trace);
    return seconds;
}

static void write_actions(const char *path, int rank)
{
    const int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS;
    struct buffer text = {0};
    buffer_printf(&text, "%d init\n", rank);
    for (int round = 0; round < ROUNDS; round++) {
        buffer_printf(&text, "%d compute 1e5\n", rank);
        if (rank % 2)
            buffer_printf(&text, "%d recv %d 0 64\n", rank, previous);
        buffer_printf(&text, "%d send %d 0 64\n", rank, next);
        if (rank % 2 == 0)
            buffer_printf(&text, "%d recv %d 0 64\n", rank, previous);
    }
    buffer_printf(&text, "%d finalize\n", rank);
    write_text(path, buffer_text(&text));
    buffer_free(&text);
}

/* A file for each rank, and a link for each host. */
static struct cost cost_of_simgrid(void)
{
    struct buffer files = {0}, hosts = {0};
    char text[256];
    for (int rank = 0; rank < RANKS; rank++) {
        snprintf(text, sizeof text, "rank%d.txt", rank);
        write_actions(text, rank);
        buffer_printf(&files, "%s\n", text);
        buffer_printf(&hosts, "n%d\n", rank + 1);
    }
    write_text("ranks.txt", buffer_text(&files));
    write_text("hosts.txt", buffer_text(&hosts));
    buffer_free(&files);
    buffer_free(&hosts);
    snprintf(text, sizeof text,
             "<?xml version='1.0'?>\n"
             "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
             "<platform version='4.1'><cluster id='ring' prefix='n' suffix='' speed='1Gf'\n"
             "radical='1-%d' bw='10Mbps' lat='0us'/></platform>\n",
             RANKS);
    write_text("platform.xml", text);
    snprintf(text, sizeof text, "%d", RANKS);
    const struct cost cost = cost_of(2, "smpirun", "-np", text, "-platform", "platform.xml",
                                     "-hostfile", "hosts.txt", "-replay", "ranks.txt");
    const char *length = strstr(read_text("printed.txt"), "Simulation time");
    assert_non_null(length);
    assert_true(strtod(length + strlen("Simulation time"), NULL) >= 100e-6 * ROUNDS);
    return cost;
}

static void measure_advice(const char *what)
{
    const double with = cost_of(3, "vpmt-report", "ring.vpmt").cpu;
    const double without = cost_of(3, "vpmt-report", "ring.vpmt", "--blame").cpu;
    bench_at_most(what, with / without, 4, "%.3f s and %.3f s", with, without);
}

int main(void)
{
    if (scratch_enter(NULL) != 0)
        return EXIT_FAILURE;
    write_program("ring.c", ring_program);
    puts("CPU time of the report with advice, over that of --blame");
    record_ring(4096, 80, false);
    measure_advice("a ring of 4,096 nodes");
    record_ring(RANKS, ROUNDS / 2, true);
    measure_advice("a ring of 64 nodes with three processes each");
    record_ring(RANKS, ROUNDS, false);
    measure_advice("a ring of 64 nodes");

    puts("Replaying 960,000 operations on a ring of 64 nodes, with the whole of vpmt-report");
    const double theirs = OPERATIONS / cost_of_simgrid().cpu;
    const struct cost cost = cost_of_replay(ROUNDS);
    const double ours = OPERATIONS / cost.cpu;
    bench_at_least("millions of operations a CPU second", ours / 1e6, 5, "%.3f s", cost.cpu);
    bench_at_least("operations a CPU second, over SimGrid's", ours / theirs, 30, "%.0f and %.0f",
                   ours, theirs);
    const double again = OPERATIONS / time_of_one_replay();
    bench_at_least("the same for each replay, once the run is read", again / theirs, 30,
                   "%.0f and %.0f", again, theirs);
    const double fewer = cost.bytes - size_of_trace();
    record_ring(RANKS, 10 * ROUNDS, false);
    const double more = cost_of_replay(10 * ROUNDS).bytes - size_of_trace();
    bench_at_most("memory beyond the trace's, with ten times as many", more / fewer, 1.5,
                  "%.1f MB and %.1f MB", more / 1e6, fewer / 1e6);
    return scratch_leave(NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
