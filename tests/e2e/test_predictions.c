/* What --what-if and the advice promise, against really making the change in the simulator.
 * Gains are in points: hundredths of the unchanged run's length.
 *
 *   VPMT_SEED, VPMT_TRIALS   the first seed, and how many of each kind; either prints every case
 *   VPMT_KEEP                an absolute path, below which each seed leaves its files and traces */
#include "tests/support/test.h"

#include "base/process.h"
#include "base/random.h"
#include "tests/support/detail.h"
#include "tests/support/simulation.h"
#include "tests/support/workload.h"

#include <ctype.h>
#include <stdio.h>

struct change {
    char text[128]; /* one or two, with a space between */
};

/* An unchanged run, which is in run.vpmt. */
struct trial {
    const char *kind;
    uint64_t seed;
    char *summary;
    double real_ns, traced_ns; /* its length by the simulator, and by the report */
    struct change advice;      /* the first; empty if there is none */
};

struct score {
    size_t cases, misses, gainful, fruitless, bad_advice;
};

static bool is_verbose(void)
{
    return getenv("VPMT_SEED") || getenv("VPMT_TRIALS");
}

static PRINTF_LIKE(1) struct change change_of(const char *format, ...)
{
    struct change change;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(change.text, sizeof change.text, format, arguments);
    va_end(arguments);
    return change;
}

static void keep(const struct trial *trial, const char *change)
{
    if (!getenv("VPMT_KEEP"))
        return;
    struct change name = change_of("%s", *change ? change : "run");
    for (char *at = name.text; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    char *folder = string_printf("%s/%s-%d", getenv("VPMT_KEEP"), trial->kind, (int)trial->seed);
    char *net = string_printf("%s/%s.net", folder, name.text);
    char *trace = string_printf("%s/%s.vpmt", folder, name.text);
    run_expecting(0, "mkdir", "-p", folder);
    run_expecting(0, "cp", "scripted.c", "script.h", "farm.c", folder);
    run_expecting(0, "cp", "app.net", net);
    run_expecting(0, "vpmt-run", net, "-o", trace);
    free(folder);
    free(net);
    free(trace);
}

/* Simulates app.net, in which that change has been made. */
static double real_length(const struct trial *trial, const char *change)
{
    const struct simulation run = simulate_with(read_text("app.net"), (struct sim_options){0});
    assert_int_not_equal(run.status, SIM_HALTED);
    keep(trial, change);
    return (double)run.end_ns;
}

static struct change first_advice(const char *report)
{
    struct change first = {""};
    const char *advice = strstr(report, "\"advice\":");
    const char *key = advice ? strstr(advice, "\"change\":") : NULL;
    if (key && key < strchr(advice, ']'))
        assert_int_equal(sscanf(key, "\"change\": \"%127[^\"]", first.text), 1);
    return first;
}

static void run_unchanged(struct trial *trial)
{
    trial->real_ns = real_length(trial, "");
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    const char *report = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_contains(report, "\"verdict\": \"Finished");
    trial->traced_ns = json_figure(report, "duration_ns");
    trial->advice = first_advice(report);
    assert_near(trial->traced_ns, trial->real_ns, trial->real_ns / 500);
}

struct prediction {
    double gain, least, most; /* not numbers, if the report refused */
};

static double predicted_gain(const struct trial *trial, const char *what_if, const char *key)
{
    const double length = json_figure(what_if, strstr(what_if, key) ? key : "duration_ns");
    return 100 * (1 - length / trial->traced_ns);
}

static struct prediction predict(const struct trial *trial, struct change change)
{
    const char *arguments[8] = {"vpmt-report", "run.vpmt", "--json", "--what-if", change.text};
    char *space = strchr(change.text, ' ');
    if (space) {
        *space = '\0';
        arguments[5] = "--what-if";
        arguments[6] = space + 1;
    }
    struct buffer output = {0};
    struct error error;
    struct prediction prediction = {NAN, NAN, NAN};
    int exit_code;
    assert_ok(process_run(arguments, &output, &exit_code, &error));
    const char *what_if = strstr(buffer_text(&output), "\"what_if\":");
    if (exit_code == 0 && what_if)
        prediction = (struct prediction){predicted_gain(trial, what_if, "duration_ns"),
                                         predicted_gain(trial, what_if, "most_ns"),
                                         predicted_gain(trial, what_if, "least_ns")};
    buffer_free(&output);
    return prediction;
}

static void record(struct score *score, const struct trial *trial, struct change change,
                   double real, struct prediction prediction, bool is_right)
{
    score->cases++;
    score->misses += !is_right;
    score->gainful += real >= 5;
    score->fruitless += real < 1;
    if (is_verbose() || !is_right)
        print_message("%-4s %s %d  %-22s real %6.2f predicted %6.2f (%.2f to %.2f)  %s\n",
                      is_right ? "ok" : "MISS", trial->kind, (int)trial->seed, change.text, real,
                      prediction.gain, prediction.least, prediction.most, trial->summary);
}

static double real_gain(const struct trial *trial, const struct workload *load,
                        struct change change)
{
    workload_write(load, change.text, "app.net");
    return 100 * (1 - real_length(trial, change.text) / trial->real_ns);
}

static void judge(struct score *score, const struct trial *trial, const struct workload *load,
                  struct change change)
{
    const double real = real_gain(trial, load, change);
    const struct prediction prediction = predict(trial, change);
    record(score, trial, change, real, prediction,
           fabs(prediction.gain - real) <= (load->family == FAMILY_FIXED ? 1 : 2));
}

/* Gives the node that gains most. */
static unsigned judge_advice(struct score *score, const struct trial *trial,
                             const struct workload *load)
{
    unsigned best = 0;
    double most = -INFINITY;
    for (unsigned id = 0; id < load->node_count; id++) {
        const double gain = real_gain(trial, load, change_of("node:n%u=2x", id));
        best = gain > most ? id : best;
        most = fmax(most, gain);
    }
    const double real = *trial->advice.text ? real_gain(trial, load, trial->advice) : 0;
    const bool is_good = real >= most - 2;
    score->bad_advice += !is_good;
    if (is_verbose() || !is_good)
        print_message("%-4s %s %d  advice '%s' gains %.2f, and n%u gains %.2f  %s\n",
                      is_good ? "ok" : "POOR", trial->kind, (int)trial->seed, trial->advice.text,
                      real, best, most, trial->summary);
    return best;
}

/* One of the phases that the node enters, or NULL. */
static const char *some_phase(const struct workload_node *node, uint64_t *random)
{
    const char *name = NULL;
    unsigned count = 0;
    for (const struct workload_step *at = node->steps; at < node->steps + node->step_count; at++)
        if (at->kind == STEP_WORK && at->c > 0 && random_below(random, ++count) == 0)
            name = phase_names[at->c - 1];
    return name;
}

static void try_workload(struct score *score, enum family family, uint64_t seed)
{
    static struct workload load;
    workload_make(&load, family, seed);
    struct trial trial = {.kind = family == FAMILY_FIXED ? "fixed" : "mixed", .seed = seed};
    for (;; workload_halve_rounds(&load)) {
        workload_write(&load, "", "app.net");
        run_unchanged(&trial);
        if (keeps_all_detail("run.vpmt"))
            break;
    }
    trial.summary = workload_summary(&load);
    if (load.node_count < 2)
        fail_msg("there is no other node to change");
    uint64_t random = load.random;
    const unsigned best = judge_advice(score, &trial, &load);
    const unsigned other =
        (best + 1 + (unsigned)random_below(&random, load.node_count - 1)) % load.node_count;
    const struct workload_node *node = &load.nodes[best];
    const enum role role = node->processes[random_below(&random, node->process_count)].role;
    const char *phase = some_phase(node, &random);
    judge(score, &trial, &load, change_of("node:n%u=2x", best));
    judge(score, &trial, &load, change_of("node:n%u=2x", other));
    judge(score, &trial, &load, change_of("task:%s=2x", role_names[role]));
    if (phase)
        judge(score, &trial, &load, change_of("phase:%s=2x", phase));
    judge(score, &trial, &load, change_of("links=%s", random_below(&random, 3) ? "2x" : "ideal"));
    if (random_below(&random, 2))
        judge(score, &trial, &load, change_of("node:n%u=2x node:n%u=2x", best, other));
    else
        judge(score, &trial, &load, change_of("node:n%u=2x links=2x", best));
    free(trial.summary);
}

static struct score try_family(enum family family, uint64_t usual_count)
{
    struct score score = {0};
    const uint64_t first = test_setting("VPMT_SEED", 0),
                   count = test_setting("VPMT_TRIALS", usual_count);
    for (uint64_t seed = first; seed < first + count; seed++)
        try_workload(&score, family, seed);
    print_message("%zu of %zu predictions missed, and %zu of %d first pieces of advice; "
                  "%zu changes gained 5 points or more, and %zu less than 1\n",
                  score.misses, score.cases, score.bad_advice, (int)count, score.gainful,
                  score.fruitless);
    return score;
}

TEST(with_fixed_communication_every_prediction_is_within_a_point)
{
    const struct score score = try_family(FAMILY_FIXED, 24);
    assert_int_equal(score.misses, 0);
    assert_int_equal(score.bad_advice, 0);
}

TEST(with_choices_and_timers_19_predictions_of_20_are_within_two_points)
{
    const struct score score = try_family(FAMILY_MIXED, 44);
    assert_true(20 * score.misses <= score.cases);
    assert_int_equal(score.bad_advice, 0);
}

struct farm {
    unsigned nodes, jobs, spread, handling_us, slowness; /* the last is that of worker n1 */
};

/* `hasty` is the node that is twice as fast, if there is such a node. */
static void write_farm(const struct farm *farm, uint64_t seed, unsigned hasty, unsigned link_speed)
{
    struct buffer text = {0};
    buffer_printf(&text, "monitor\nfor i in 0..%u node n[i] program=farm.c\n", farm->nodes - 1);
    buffer_printf(&text, "for i in 1..%u link n[0].(i-1) n[i].0 speed=%uM\n", farm->nodes - 1,
                  10 * link_speed);
    buffer_printf(&text, "set n[0] seed=%d jobs=%u spread=%u handling=%u\nset n[1] slowness=%u\n",
                  (int)seed, farm->jobs, farm->spread, farm->handling_us, farm->slowness);
    if (hasty < farm->nodes)
        buffer_printf(&text, "set n[%u] haste=2 cpu=200MHz\n", hasty);
    write_text("app.net", buffer_text(&text));
    buffer_free(&text);
}

static void try_farm(struct score *score, uint64_t seed)
{
    uint64_t random = seed;
    struct farm farm;
    farm.nodes = 3 + (unsigned)random_below(&random, 7);
    farm.jobs = 40 + (unsigned)random_below(&random, 200);
    farm.spread = 1 + (unsigned)random_below(&random, 8);
    farm.handling_us = 20 + (unsigned)random_below(&random, 600);
    farm.slowness = 1 + (unsigned)random_below(&random, 3);
    struct trial trial = {.kind = "farm",
                          .seed = seed,
                          .summary =
                              string_printf("%u workers, %u jobs", farm.nodes - 1, farm.jobs)};
    write_farm(&farm, seed, farm.nodes, 1);
    run_unchanged(&trial);
    assert_true(keeps_all_detail("run.vpmt"));
    for (unsigned id = 0; id <= 3; id++) {
        const bool is_node = id < 3;
        const struct change change =
            is_node ? change_of("node:n[%u]=2x", id) : change_of("links=2x");
        write_farm(&farm, seed, is_node ? id : farm.nodes, is_node ? 1 : 2);
        const double real = 100 * (1 - real_length(&trial, change.text) / trial.real_ns);
        const struct prediction prediction = predict(&trial, change);
        record(score, &trial, change, real, prediction,
               real >= prediction.least - 1 && real <= prediction.most + 1);
    }
    free(trial.summary);
}

TEST(a_farm_really_gains_something_within_the_range)
{
    struct score score = {0};
    const uint64_t first = test_setting("VPMT_SEED", 0), count = test_setting("VPMT_TRIALS", 10);
    for (uint64_t seed = first; seed < first + count; seed++)
        try_farm(&score, seed);
    assert_int_equal(score.misses, 0);
}

/* Leaves the trace of a file in tests/kernels/ in run.vpmt. */
static double kernel_length(const char *name)
{
    run_expecting(0, "sh", "-ec", "gzip -dc \"$1/$2.bin.gz\" >regions.bin", "sh",
                  source_path("tests/kernels"), name);
    run_expecting(0, "vpmt-collect", "regions.bin", "-o", "run.vpmt");
    return json_figure(run_expecting(0, "vpmt-report", "run.vpmt", "--json"), "duration_ns");
}

/* The regions are from FreeRTOS on QEMU's mps2-an385, with -icount. For 40 samples, sensor
 * (priority 3) sleeps 4 ticks and works, filter (1) works, and logger (2) works and sleeps 3 ticks.
 * Queues of 4 and 2 items join them. The other two runs had one task's work halved. */
TEST(a_prediction_for_tasks_that_preempt_each_other_is_within_5_percent)
{
    static const char *const tasks[] = {"filter", "logger"};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        const double real_ns = kernel_length(change_of("freertos-stages-%s", tasks[i]).text);
        const struct trial trial = {.traced_ns = kernel_length("freertos-stages")};
        const double gain = predict(&trial, change_of("task:%s=2x", tasks[i])).gain;
        assert_near(trial.traced_ns * (1 - gain / 100), real_ns, real_ns / 20);
    }
}

static int set_up(void **state)
{
    const int result = scratch_enter(state);
    run_expecting(0, "cp", source_path("tests/e2e/programs/scripted.c"), ".");
    run_expecting(0, "cp", source_path("tests/e2e/programs/script.h"), ".");
    run_expecting(0, "cp", source_path("tests/e2e/programs/farm.c"), ".");
    return result;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_fixed_communication_every_prediction_is_within_a_point),
        cmocka_unit_test(with_choices_and_timers_19_predictions_of_20_are_within_two_points),
        cmocka_unit_test(a_farm_really_gains_something_within_the_range),
        cmocka_unit_test(a_prediction_for_tasks_that_preempt_each_other_is_within_5_percent),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
