/* vpmt-report on the examples: the bottleneck, the sections, the checks, comparisons and gates. */
#include "tests/support/test.h"

#include "tests/support/trace_builder.h"

#define REPORT(exit_code, ...) run_expecting(exit_code, "vpmt-report", __VA_ARGS__)

static double number_in(const char *path, const char *key)
{
    return json_figure(REPORT(0, path, "--json"), key);
}

static void write_with_reserve(const char *path, const char *reserve)
{
    char *text = string_printf("%smonitor reserve=%s\n", read_text("pipe.net"), reserve);
    write_text(path, text);
    free(text);
}

static int run_examples(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    write_text("stage.c", read_text(source_path("examples/pipeline/stage.c")));
    write_text("pipe.net", read_text(source_path("examples/pipeline/pipeline.net")));
    write_with_reserve("short.net", "90K"); /* too little for all the events */
    run_expecting(0, "vpmt-run", "pipe.net", "-o", "slow.vpmt");
    run_expecting(0, "vpmt-run", "short.net", "-D", "SLOW=3", "--events", "-o", "fast.vpmt");
    run_expecting(0, "vpmt-run", "pipe.net", "--until", "100ms", "--events", "-o", "cut.vpmt");
    run_expecting(0, "vpmt-run", source_path("examples/deadlock/deadlock.net"), "--events", "-o",
                  "hung.vpmt");
    return 0;
}

TEST(tuning_the_bottleneck_gains_what_was_estimated)
{
    write_with_reserve("small.net", "2K");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "small.net", "-o", "small.vpmt")),
                    "the rest is judged by the nodes' totals");
    const double gain =
        number_in("slow.vpmt", "duration_ns") - number_in("fast.vpmt", "duration_ns");
    const char *const paths[] = {"slow.vpmt", "small.vpmt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_contains(REPORT(0, paths[i]), "bottleneck  stage[5]:");
        const double estimate = number_in(paths[i], "gain_ns");
        assert_near(estimate, gain, gain / 10);
    }
}

TEST(sections_and_filters_show_what_was_asked_for)
{
    assert_contains(REPORT(0, "slow.vpmt", "--blame", "--csv"), "sleep_ns\n\"stage[5]\",");
    assert_contains(REPORT(0, "slow.vpmt", "--path", "--csv"), "visits\n\"stage[5]\",");
    assert_contains(REPORT(0, "slow.vpmt", "--links", "--csv"), "\"stage[0]\",1,\"stage[1]\",3,");
    assert_contains(REPORT(0, "fast.vpmt", "--checks"), "2,100 receives of 134,400 bytes");
    assert_contains(REPORT(0, "fast.vpmt", "--states"), "and phases\nthere are not counted");
    assert_contains(REPORT(0, "slow.vpmt", "--unmatched"), "needs events=on");
    assert_string_equal(REPORT(0, "hung.vpmt", "--csv", "--node", "R?0*", "--max-size", "4"),
                        "from,to,sends,receives,bytes_sent,bytes_received\n"
                        "\"r[0]\",\"r[1]\",195,195,780,780\n\"r[5]\",\"r[0]\",195,195,780,780\n");
    assert_contains(REPORT(0, "hung.vpmt", "--min-size", "5"), "whom:\nNone.\n");
    assert_contains(REPORT(1, "hung.vpmt", "--node", "r[9]"), "has no node 'r[9]'");
    assert_contains(REPORT(2, "hung.vpmt", "--csv", "--path", "--links"), "one table");
    const char *const paths[] = {"slow.vpmt", "fast.vpmt", "hung.vpmt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *const whole = strdup(REPORT(0, paths[i], "--json"));
        assert_contains(whole, "\"too_large\": false");
        assert_string_equal(REPORT(0, paths[i], "--memory", "1K", "--json"), whole);
        free(whole);
    }
}

TEST(a_report_fits_a_screen_and_says_that_its_event_log_is_partial)
{
    const char *const paths[] = {"fast.vpmt", "hung.vpmt"};
    for (size_t i = 0; i < 2 * COUNT_OF(paths); i++) {
        const char *text = REPORT(0, paths[i / 2], i % 2 ? "--all" : NULL);
        assert_int_equal(strstr(text, "The event log is partial") != NULL, i / 2 == 0);
        size_t lines = 0;
        for (; *text; text += strcspn(text, "\n") + 1, lines++)
            assert_in_range(strcspn(text, "\n"), 0, 100);
        assert_true(i % 2 || lines <= 40);
    }
}

TEST(pairs_are_held_against_those_expected)
{
    REPORT(0, "slow.vpmt", "--expect", "pipe.net", "--fail-on", "unexpected_pair,silent_pair");
    write_text("pairs", "# a ring\nr[1] r[0]\n1,2\nR[2]->r[3]\n\"r[4]\" <- 3\n4;5\nr[0] -> r[5]\n");
    const char *text = REPORT(0, "hung.vpmt", "--expect", "pairs", "--problems");
    assert_contains(text, "r[5] sent to r[0], which was not expected\nsilent_pair ");
    assert_contains(text, "r[0] was expected to send to r[5], and never did\nlate_");
    assert_null(strstr(text, "r[0] sent to"));
    write_text("pairs", "sep=;\nsends;To;my note;from\n3;1;;0\n3;\"r[2]\";\"a;b\";r[1]\n");
    text = REPORT(0, "hung.vpmt", "--expect", "pairs", "--problems");
    assert_contains(text, "r[2] sent to r[3], which");
    assert_true(!strstr(text, "r[0] sent to") && !strstr(text, "r[1] sent to") &&
                !strstr(text, "silent_pair"));
    write_text("pairs", "from,sends,to,bytes\n0,3,,4\n");
    assert_contains(REPORT(1, "hung.vpmt", "--expect", "pairs"), "2:5: error: a node is missing");
    write_text("pairs", "0 1\n1 r[22]\n");
    assert_contains(REPORT(1, "hung.vpmt", "--expect", "pairs"),
                    "pairs:2:3: error: the run has no");
}

TEST(gates_fail_after_printing_and_say_why)
{
    REPORT(0, "fast.vpmt", "--fail-under", "60%", "--fail-on", "deadlock, unmatched");
    REPORT(0, "cut.vpmt", "--fail-on", "unmatched");
    const char *text = REPORT(1, "slow.vpmt", "--fail-under", "60");
    assert_contains(text, "Finished after");
    assert_contains(text, "slow.vpmt fails --fail-under 60: its efficiency is 38.");
    assert_contains(REPORT(1, "hung.vpmt", "--fail-on", "any"), "fails --fail-on any: deadlock");
    assert_contains(REPORT(1, "slow.vpmt", "--fail-on", "late_sender"), "cannot tell without");
    assert_contains(REPORT(2, "slow.vpmt", "--fail-on", "dedlock"), "did you mean 'deadlock'?");
    write_text("my.rules", "problem \"Any block\" find a type point_to_point severity 1;");
    assert_contains(
        REPORT(1, "fast.vpmt", "--rules", "my.rules", "--json", "--fail-on", "any_block"),
        "\"findings\": [\n    {\"kind\": \"any_block\"");
}

TEST(only_finished_runs_have_a_speed_up)
{
    const char *text = REPORT(0, "slow.vpmt", "fast.vpmt", "cut.vpmt", "hung.vpmt", "--json");
    assert_contains(text, "\"speed_up\": 1.86");
    assert_contains(text, "\"duration_ns\": 100000000, \"speed_up\": null");
    assert_contains(text, "\"hung.vpmt\", \"ending\": \"unfinished\"");
    assert_contains(REPORT(0, "slow.vpmt", "fast.vpmt", "--csv", "--nodes"),
                    "efficiency\n\"fast.vpmt\",\"stage[5]\",");
}

TEST(a_long_path_leaves_the_columns_in_line)
{
    const char *text = REPORT(0, "slow.vpmt", "././././././././././././././././fast.vpmt");
    const char *first = strstr(text, "\nslow.vpmt"), *second = strstr(text, "fast.vpmt\n");
    assert_true(first && second);
    second = strchr(second, '\n');
    assert_int_equal(strstr(first, "finished") - first, strstr(second, "finished") - second);
}

TEST(names_stay_text_and_the_unknown_does_not_pass)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1, 1000);
    builder_add_node(&builder, "=cmd(\"a,b\")");
    builder_add_node(&builder, "\t@x\033[2J\n");
    builder_save(&builder, "-odd.vpmt");
    const char *text = REPORT(0, "--csv", "--", "-odd.vpmt");
    assert_contains(text, "\n\"'=cmd(\"\"a,b\"\")\",\"missing\",0,1000,\n");
    assert_contains(text, "\n\"'?@x?[2J?\",");
    assert_contains(REPORT(0, "--csv", "--", "-odd.vpmt", "slow.vpmt"), "\n\"'-odd.vpmt\",");
    assert_null(strchr(REPORT(0, "--all", "--", "-odd.vpmt"), '\033'));
    assert_contains(REPORT(1, "--fail-under", "0", "--", "-odd.vpmt"), "efficiency is unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_the_bottleneck_gains_what_was_estimated),
        cmocka_unit_test(sections_and_filters_show_what_was_asked_for),
        cmocka_unit_test(a_report_fits_a_screen_and_says_that_its_event_log_is_partial),
        cmocka_unit_test(pairs_are_held_against_those_expected),
        cmocka_unit_test(gates_fail_after_printing_and_say_why),
        cmocka_unit_test(only_finished_runs_have_a_speed_up),
        cmocka_unit_test(a_long_path_leaves_the_columns_in_line),
        cmocka_unit_test(names_stay_text_and_the_unknown_does_not_pass),
    };
    return cmocka_run_group_tests(tests, run_examples, scratch_leave);
}
