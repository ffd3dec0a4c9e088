/* What --what-if says where the logs have wrapped, stopped or are absent, against really making the
 * change. Gains are in points: hundredths of the unchanged run's length.
 *
 *   VPMT_SEED, VPMT_TRIALS   the first seed, and how many of each family */
#include "tests/support/test.h"

#include "tests/support/detail.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"
#include "tests/support/workload.h"

#include <stdio.h>

#define TOLERANCE 2 /* points */

static const char stages[] = "void vpmt_main(void) {\n"
                             "    char data[40];\n"
                             "    for (int i = 0; i < vpmt_param(\"rounds\", 0); i++) {\n"
                             "        if (vpmt_wired(3)) vpmt_in(3, data, sizeof data);\n"
                             "        vpmt_phase(\"calc\");\n"
                             "        vpmt_work(vpmt_param(\"calc\", 0));\n"
                             "        vpmt_phase(\"rest\");\n"
                             "        vpmt_work(100);\n"
                             "        if (vpmt_wired(1)) vpmt_out(1, data, sizeof data);\n"
                             "    }\n"
                             "}\n";

/* Each node hands its children a job, does its own, and answers once they have. */
static const char tree[] = "void vpmt_main(void) {\n"
                           "    char data[8];\n"
                           "    for (int i = 0; i < 20; i++) {\n"
                           "        if (vpmt_id()) vpmt_in(0, data, sizeof data);\n"
                           "        for (int link = 1; link < 3; link++)\n"
                           "            if (vpmt_wired(link)) vpmt_out(link, data, sizeof data);\n"
                           "        vpmt_work(vpmt_param(\"work\", 0) * (1 + vpmt_id() % 3));\n"
                           "        for (int link = 1; link < 3; link++)\n"
                           "            if (vpmt_wired(link)) vpmt_in(link, data, sizeof data);\n"
                           "        if (vpmt_id()) vpmt_out(0, data, sizeof data);\n"
                           "    }\n"
                           "}\n";

struct prediction {
    double gain, least, most;
};

static double run_ns;

static double length_of(const char *description)
{
    const struct simulation run = simulate_with(description, (struct sim_options){0});
    assert_int_not_equal(run.status, SIM_HALTED);
    return (double)run.end_ns;
}

/* Into run.vpmt. */
static void record(const char *description)
{
    run_ns = length_of(description);
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
}

static double real_gain(const char *description)
{
    return 100 * (1 - length_of(description) / run_ns);
}

static struct prediction read_prediction(const char *report)
{
    const char *what_if = strstr(report, "\"what_if\":");
    const double length = json_figure(report, "duration_ns");
    assert_non_null(what_if);
    return (struct prediction){100 * (1 - json_figure(what_if, "duration_ns") / length),
                               100 * (1 - json_figure(what_if, "most_ns") / length),
                               100 * (1 - json_figure(what_if, "least_ns") / length)};
}

static struct prediction predict(const char *change)
{
    return read_prediction(json_report("run.vpmt", "--what-if", change));
}

static bool says(const char *change, const char *words)
{
    char *text = strdup(run_expecting(0, "vpmt-report", "run.vpmt", "--what-if", change));
    assert_non_null(text);
    for (char *at = strchr(text, '\n'); at; at = strchr(at, '\n'))
        *at = ' ';
    const bool has_words = strstr(text, words);
    free(text);
    return has_words;
}

static bool holds(struct prediction prediction, double real)
{
    return prediction.least - TOLERANCE <= real && real <= prediction.most + TOLERANCE;
}

static void assert_predicts(const char *change, double real, double widest)
{
    const struct prediction prediction = predict(change);
    assert_near(prediction.gain, real, TOLERANCE);
    assert_true(holds(prediction, real));
    assert_near(prediction.most, prediction.least, widest);
}

#define LONE_NODE "node n program=p.c rounds=2000 calc=900\nmonitor reserve=16K events=on\n"

TEST(a_phase_is_scaled_where_its_events_are_lost)
{
    write_program("p.c", stages);
    record(LONE_NODE);
    assert_predicts("phase:calc=2x", real_gain(LONE_NODE "set n calc=450\n"), 50);
    assert_true(predict("phase:calc=2x").least < 10); /* the lost events may have been others */
    assert_true(says("phase:calc=2x", "The event log does not cover all the work"));
}

#define PIPE "pipe n 3 program=p.c rounds=1000 calc=100\nset n[1] calc=800\n"
#define FASTER_MIDDLE "set n[1] calc=350 cpu=200MHz\n"

TEST(time_after_a_log_stops_is_unknown_and_not_idle)
{
    write_program("p.c", stages);
    record(PIPE "monitor reserve=2K mode=stop\n");
    assert_predicts("node:n[1]=2x", real_gain(PIPE FASTER_MIDDLE), 51);
    assert_true(says("node:n[1]=2x", "most of the rest has no record at all"));
}

TEST(a_window_with_no_detail_is_judged_by_its_totals)
{
    write_program("p.c", stages);
    record(PIPE "monitor reserve=4K\n");
    const struct prediction prediction = read_prediction(
        json_report("run.vpmt", "--from", "0.1s", "--to", "0.5s", "--what-if", "node:n[1]=2x"));
    const double real = real_gain(PIPE FASTER_MIDDLE);
    assert_near(prediction.gain, real, 2 * TOLERANCE);
    assert_true(holds(prediction, real));
}

TEST(a_node_with_no_record_is_refused_or_widens_the_range)
{
    write_program("p.c", stages);
    record(PIPE "monitor\nset n[1] reserve=0\n");
    assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "node:n[1]=2x"),
                    "no record of the work of 'n[1]': it is not monitored");
    assert_true(holds(predict("node:*=2x"), real_gain(PIPE "set n calc=0\n" FASTER_MIDDLE)));
    assert_true(holds(predict("node:n[2]=2x"), real_gain(PIPE "set n[2] calc=0\n")));
    assert_true(says("node:*=2x", "A node has no record"));
    assert_false(says("node:*=2x", "did not finish"));
}

#define TREE(speed)                                                                                \
    "tree n 7 program=p.c work=8 speed=" speed " latency=30us buffered\nmonitor reserve=4K\n"

TEST(buffered_calls_stay_paired_where_the_logs_begin_at_different_times)
{
    write_program("p.c", tree);
    record(TREE("100M"));
    assert_false(keeps_all_detail("run.vpmt"));
    assert_predicts("links=2x", real_gain(TREE("200M")), 5);
    assert_predicts("node:*=2x", real_gain(TREE("100M") "set n work=4 cpu=200MHz\n"), 5);
}

#define RUNNING_AHEAD                                                                              \
    "pipe n 3 program=p.c rounds=300 calc=100 buffered\nset n[2] calc=500\nmonitor reserve=4K\n"

TEST(a_node_that_runs_ahead_has_time_to_spare)
{
    write_program("p.c", stages);
    record(RUNNING_AHEAD);
    assert_predicts("node:n[2]=2x", real_gain(RUNNING_AHEAD "set n[2] calc=200\n"), 20);
    assert_predicts("node:n[0]=0.5x", real_gain(RUNNING_AHEAD "set n[0] calc=300\n"), 40);
}

struct score {
    size_t cases, close, outside;
    double widths;
};

/* The caller frees it. */
static char *describe(const struct workload *load, const char *change)
{
    workload_write(load, change, "app.net");
    const char *text = read_text("app.net"), *options = strstr(text, " events=");
    assert_non_null(options);
    return string_printf("%.*s reserve=12K%s", (int)(options - text), text, options);
}

static void judge(struct score *score, const struct workload *load, uint64_t seed,
                  const char *change)
{
    char *description = describe(load, change);
    const double real = real_gain(description);
    const struct prediction prediction = predict(change);
    free(description);
    score->cases++;
    score->close += fabs(prediction.gain - real) <= TOLERANCE;
    score->outside += !holds(prediction, real);
    score->widths += prediction.most - prediction.least;
    if (!holds(prediction, real))
        print_message("MISS %s %d  %-12s real %6.2f predicted %6.2f (%.2f to %.2f)\n",
                      load->family == FAMILY_FIXED ? "fixed" : "mixed", (int)seed, change, real,
                      prediction.gain, prediction.least, prediction.most);
}

static void try_workload(struct score *score, enum family family, uint64_t seed)
{
    static struct workload load;
    workload_make(&load, family, seed);
    char *description = describe(&load, "");
    record(description);
    free(description);
    if (keeps_all_detail("run.vpmt"))
        return;
    for (unsigned id = 0; id < load.node_count; id++) {
        char change[32];
        snprintf(change, sizeof change, "node:n%u=2x", id);
        judge(score, &load, seed, change);
    }
    judge(score, &load, seed, "links=2x");
}

TEST(the_range_holds_the_truth_19_times_of_20)
{
    struct score score = {0};
    const uint64_t first = test_setting("VPMT_SEED", 0), count = test_setting("VPMT_TRIALS", 24);
    run_expecting(0, "cp", source_path("tests/e2e/programs/scripted.c"), ".");
    run_expecting(0, "cp", source_path("tests/e2e/programs/script.h"), ".");
    for (uint64_t seed = first; seed < first + count; seed++) {
        try_workload(&score, FAMILY_FIXED, seed);
        try_workload(&score, FAMILY_MIXED, seed);
    }
    print_message("of %zu predictions, %zu were close and %zu outside their range, which was %.1f "
                  "points wide on average\n",
                  score.cases, score.close, score.outside, score.widths / (double)score.cases);
    assert_true(score.cases >= count);
    assert_true(20 * score.outside <= score.cases);
    assert_true(3 * score.close >= 2 * score.cases);
    assert_true(score.widths <= 12 * (double)score.cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phase_is_scaled_where_its_events_are_lost),
        cmocka_unit_test(time_after_a_log_stops_is_unknown_and_not_idle),
        cmocka_unit_test(a_window_with_no_detail_is_judged_by_its_totals),
        cmocka_unit_test(a_node_with_no_record_is_refused_or_widens_the_range),
        cmocka_unit_test(buffered_calls_stay_paired_where_the_logs_begin_at_different_times),
        cmocka_unit_test(a_node_that_runs_ahead_has_time_to_spare),
        cmocka_unit_test(the_range_holds_the_truth_19_times_of_20),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
