/* The report's advice, and its other figures from the event graph, on programs that can be worked
 * out by hand. */
#include "tests/support/test.h"

#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

struct advice {
    size_t count;
    char changes[8][64];
    double gains[8];
};

/* It also checks that the best comes first, and that --what-if finds the same gain for each. */
static struct advice read_advice(void)
{
    struct advice advice = {0};
    const char *report = json_report("run.vpmt");
    const double length = json_figure(report, "duration_ns");
    for (const char *at = json_from(report, "advice"); (at = strstr(at + 1, "\"change\":"));
         advice.count++) {
        assert_true(advice.count < COUNT_OF(advice.gains));
        assert_int_equal(sscanf(at, "\"change\": \"%63[^\"]", advice.changes[advice.count]), 1);
        advice.gains[advice.count] = json_figure(at, "gain_ns");
    }
    for (size_t i = 0; i < advice.count; i++) {
        report = json_report("run.vpmt", "--what-if", advice.changes[i]);
        assert_near(length - json_figure(json_from(report, "what_if"), "duration_ns"),
                    advice.gains[i], 1);
        assert_true(i == 0 || advice.gains[i] <= advice.gains[i - 1]);
    }
    return advice;
}

/* NaN if it is not listed. */
static double gain_ms(const struct advice *advice, const char *start)
{
    for (size_t i = 0; i < advice->count; i++)
        if (strncmp(advice->changes[i], start, strlen(start)) == 0)
            return advice->gains[i] / MS;
    return NAN;
}

/* n[0] is the busiest, with 10 ms, but the run ends with the 12 ms of n[1] and then n[2]. */
TEST(the_best_node_need_not_be_the_busiest)
{
    write_program("p.c", "void vpmt_main(void) { char c = 0; int me = vpmt_id();\n"
                         "    if (me == 0) vpmt_work(10000);\n"
                         "    if (me == 1) { vpmt_work(9000); vpmt_out(1, &c, 1); }\n"
                         "    if (me == 2) { vpmt_in(3, &c, 1); vpmt_work(3000); } }\n");
    make_run("run.vpmt", "pipe n 3 program=p.c\nmonitor\n");
    const struct advice advice = read_advice();
    assert_near(gain_ms(&advice, "node:n[1]="), 2, 0.05);
    assert_true(isnan(gain_ms(&advice, "node:n[0]=")));
}

/* n[0] works 4 ms in a phase and 2 ms in a task. Then n[1] works 1 ms and 2 ms in the same. */
TEST(tasks_and_phases_are_advised_in_words_that_can_be_given_back)
{
    write_program("p.c",
                  "static char c; static int done;\n"
                  "static void helper(void *unused) { vpmt_work(2000); vpmt_out(done, &c, 1); }\n"
                  "void vpmt_main(void) { int me = vpmt_id();\n"
                  "    if (me) vpmt_in(3, &c, 1);\n"
                  "    vpmt_phase(\"a/b=c d\"); vpmt_work(me ? 1000 : 4000); vpmt_phase(0);\n"
                  "    done = vpmt_channel(); vpmt_spawn(helper, 0); vpmt_in(done, &c, 1);\n"
                  "    if (!me) vpmt_out(1, &c, 1); }\n");
    make_run("run.vpmt", "pipe n 2 program=p.c\nmonitor events=on\n");
    const struct advice advice = read_advice();
    assert_near(gain_ms(&advice, "node:n[0]="), 3, 0.05);
    assert_near(gain_ms(&advice, "task:n[0]/vpmt_main="), 2, 0.05);
    assert_near(gain_ms(&advice, "phase:n[0]/a/b=c d="), 2, 0.05);
}

TEST(when_no_single_node_helps_a_group_is_tried_and_the_best_node_is_still_listed)
{
    write_program("p.c", "void vpmt_main(void) { char c = 0;\n"
                         "    for (int i = 0; i < 10; i++) { vpmt_work(1000);\n"
                         "        if (vpmt_id() % 2) { vpmt_in(3, &c, 1); vpmt_out(1, &c, 1); }\n"
                         "        else { vpmt_out(1, &c, 1); vpmt_in(3, &c, 1); } } }\n");
    make_run("run.vpmt", "ring n 4 program=p.c\nmonitor\n");
    const struct advice advice = read_advice();
    assert_string_equal(advice.changes[0], "node:n[*]=2x");
    assert_near(advice.gains[0], 5 * MS, 0.05 * MS);
    size_t singles = 0;
    for (size_t i = 0; i < advice.count; i++)
        singles += strncmp(advice.changes[i], "node:", 5) == 0 && !strchr(advice.changes[i], '*');
    assert_int_equal(singles, 1);
}

TEST(no_range_saves_more_than_the_whole_run)
{
    run_expecting(0, "vpmt-run", "-q", source_path("examples/mandelbrot/mandelbrot.net"));
    const char *report = json_report("run.vpmt");
    const double length = json_figure(report, "duration_ns");
    for (const char *at = json_from(report, "most_gain_ns"); at;
         at = strstr(at + 1, "\"most_gain_ns\""))
        assert_true(json_figure(at, "most_gain_ns") <= length);
}

TEST(a_run_that_hung_gets_none)
{
    write_program("p.c", "void vpmt_main(void) { char c; vpmt_work(1000); vpmt_in(3, &c, 1); }\n");
    make_run("run.vpmt", "ring n 3 program=p.c\nmonitor\n");
    assert_int_equal(read_advice().count, 0);
}

/* n[1] listens for 10 ms, and so waits, unless its other task sleeps through that time. */
TEST(a_node_that_sleeps_while_another_of_its_tasks_listens_does_not_wait)
{
    write_program("p.c", "static void napper(void *unused)\n"
                         "{ for (int i = 0; i < vpmt_param(\"naps\", 0); i++) { vpmt_sleep(990); "
                         "vpmt_work(10); } }\n"
                         "void vpmt_main(void) { char c = 0;\n"
                         "    if (vpmt_id()) { vpmt_spawn(napper, 0); vpmt_in(3, &c, 1); }\n"
                         "    else { vpmt_work(10100); vpmt_out(1, &c, 1); } }\n");
    make_run("run.vpmt", "pipe n 2 program=p.c naps=0\nmonitor\n");
    assert_near(json_figure(json_from(json_report("run.vpmt"), "time"), "waiting_ns"), 10 * MS,
                0.2 * MS);
    make_run("run.vpmt", "pipe n 2 program=p.c naps=10\nmonitor\n");
    const char *time = json_from(json_report("run.vpmt"), "time");
    assert_near(json_figure(time, "waiting_ns"), 0, 0.2 * MS);
    assert_near(json_figure(time, "sleep_ns"), 9.9 * MS, 0.2 * MS);
}

/* 6 ms of work, 2 ms on the link and 2 ms of work follow each other. Ideal links leave 8 of the
 * 10 ms, and the busiest node works for 6 of those. */
TEST(serialisation_and_transfer_efficiency_are_as_worked_out_by_hand)
{
    write_program("p.c", "void vpmt_main(void) { static char data[250];\n"
                         "    if (vpmt_id()) { vpmt_in(3, data, 250); vpmt_work(2000); }\n"
                         "    else { vpmt_work(6000); vpmt_out(1, data, 250); } }\n");
    make_run("run.vpmt", "pipe n 2 program=p.c speed=1M latency=0us\nmonitor\n");
    for (size_t is_comparison = 0; is_comparison < 2; is_comparison++) {
        const char *report = json_report("run.vpmt", is_comparison ? "run.vpmt" : NULL);
        assert_near(json_figure(report, "transfer_efficiency"), 0.8, 0.005);
        assert_near(json_figure(report, "serialisation_efficiency"), 0.75, 0.005);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_node_need_not_be_the_busiest),
        cmocka_unit_test(tasks_and_phases_are_advised_in_words_that_can_be_given_back),
        cmocka_unit_test(
            when_no_single_node_helps_a_group_is_tried_and_the_best_node_is_still_listed),
        cmocka_unit_test(no_range_saves_more_than_the_whole_run),
        cmocka_unit_test(a_run_that_hung_gets_none),
        cmocka_unit_test(a_node_that_sleeps_while_another_of_its_tasks_listens_does_not_wait),
        cmocka_unit_test(serialisation_and_transfer_efficiency_are_as_worked_out_by_hand),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
