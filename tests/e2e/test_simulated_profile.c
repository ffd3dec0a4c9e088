/* Profiles of simulated programs whose functions take known times. A block takes 40 ns. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

#define APART "__attribute__((noinline)) "
#define ONE_NODE "node a program=p.c\nmonitor profile=on\n"

static char *report;

static void read_report(void)
{
    free(report);
    report = strdup(json_report("run.vpmt", "--profile"));
    assert_non_null(report);
}

static void profile(const char *description, const char *source)
{
    write_program("p.c", source);
    make_run("run.vpmt", description);
    read_report();
}

/* In hundredths of the run's length. */
static double points(const char *function, const char *key)
{
    return 100 * json_function_figure(report, function, key) / json_figure(report, "duration_ns");
}

static double gain_of(const char *change)
{
    const char *text = json_report("run.vpmt", "--what-if", change);
    return 100 - 100 * json_figure(json_from(text, "what_if"), "duration_ns") /
                     json_figure(text, "duration_ns");
}

TEST(known_shares_come_back_from_runs_of_any_length)
{
    for (int rounds = 1; rounds <= 10000; rounds *= 100) {
        char source[600];
        snprintf(source, sizeof source,
                 "volatile int sink;\n" APART "void loop(int n) { do sink++; while (--n); }\n" APART
                 "void declared(void) { vpmt_work(60); }\n" APART
                 "void outer(void) { vpmt_work(20); loop(1000); }\n"
                 "void vpmt_main(void) { for (int i = 0; i < %d; i++) {\n"
                 "    outer(); declared(); loop(2000); } }\n",
                 rounds);
        profile(ONE_NODE, source);
        assert_near(points("loop", "self_ns"), 60, 1);
        assert_near(points("declared", "self_ns"), 30, 1);
        assert_near(points("outer", "self_ns"), 10, 1);
        assert_near(points("outer", "total_ns"), 30, 1);
        assert_near(points("vpmt_main", "total_ns"), 100, 0.01);
        assert_near(points("loop", "critical_ns"), 60, 1);
        /* One round has only 5,000 blocks to be sampled. */
        assert_near(points("loop", "self_ns"), 60, points("loop", "error_ns"));
        assert_true(points("loop", "error_ns") < (rounds > 1 ? 1 : 2));
    }
}

TEST(functions_that_are_alike_or_inlined_stay_apart_at_any_level)
{
    static const char *const levels[] = {"0", "1", "2", "s"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        char description[80];
        snprintf(description, sizeof description,
                 "node a program=p.c cflags=-O%s\nmonitor profile=on\n", levels[i]);
        profile(description,
                "volatile unsigned sink;\n"
                "static void a(int n) { for (int i = 0; i < n; i++) sink += i; }\n"
                "static void b(int n) { for (int i = 0; i < n; i++) sink += i; }\n"
                "static " APART "void c(int n) { for (int i = 0; i < n; i++) sink += i; }\n"
                "static " APART "void d(int n) { for (int i = 0; i < n; i++) sink += i; }\n"
                "void vpmt_main(void) { const int n = vpmt_param(\"n\", 100);\n"
                "    for (int i = 0; i < 1000; i++) { a(n); b(2 * n); c(3 * n); d(4 * n); } }\n");
        for (int k = 0; k < 4; k++)
            assert_near(points((const char[]){(char)('a' + k), 0}, "self_ns"), 10 * (k + 1), 1);
    }
}

TEST(a_profile_changes_nothing_in_the_run)
{
    write_program("p.c",
                  "void vpmt_main(void) { double x = 0; char text[99];\n"
                  "    for (int i = 0; i < 3000; i++) { x += pow(sin(i), 2) + ldexp(1, -i);\n"
                  "        snprintf(text, 99, \"%f\", x); vpmt_work(rand() % 3);\n"
                  "        if (i % 500) continue;\n"
                  "        if (vpmt_id()) vpmt_in(3, &x, 8); else vpmt_out(1, &x, 8);\n"
                  "        printf(\"%s %d\\n\", text, (int)vpmt_time()); } }\n");
    const struct simulation plain =
        simulate_with("pipe n 2 program=p.c cpu=33MHz\nmonitor\n", (struct sim_options){0});
    char *output = strdup(plain.output);
    const struct simulation sampled = simulate_with(
        "pipe n 2 program=p.c cpu=33MHz\nmonitor profile=on\n", (struct sim_options){0});
    assert_int_equal(sampled.end_ns, plain.end_ns);
    assert_string_equal(sampled.output, output);
    free(output);
}

/* The truth is how much shorter the run is without each call. */
TEST(a_librarys_time_goes_to_its_caller_and_not_to_the_next_function)
{
    static const char *const names[] = {"copy", "sine"};
    static const char source[] =
        "static char room[2][4000]; volatile double x = 1; volatile int size = 4000;\n" APART
        "void copy(void) { memcpy(room[0], room[1], size); }\n" APART
        "void sine(void) { x = sin(x) + cos(x * 2) + exp(x / 9) + log(x + 9); }\n" APART
        "void next(void) { x = 1; }\n"
        "void vpmt_main(void) { const long skip = vpmt_param(\"skip\", 2);\n"
        "    for (int i = 0; i < 2000; i++) { if (skip != 0) copy();\n"
        "        next(); if (skip != 1) sine(); next(); } }\n";
    profile(ONE_NODE, source);
    for (int skip = 0; skip < 2; skip++) {
        char description[64];
        snprintf(description, sizeof description, "node a program=p.c skip=%d\n", skip);
        const double without = (double)simulate_with(description, (struct sim_options){0}).end_ns;
        assert_true(points(names[skip], "self_ns") > 10);
        assert_near(points(names[skip], "self_ns"),
                    100 - 100 * without / json_figure(report, "duration_ns"), 1.5);
    }
}

TEST(work_that_the_end_of_the_run_cuts_short_counts_as_far_as_it_went)
{
    write_program("p.c", APART "void first(void) { vpmt_work(3000); }\n" APART
                               "void second(void) { vpmt_work(1000000); }\n"
                               "void vpmt_main(void) { first(); second(); }\n");
    simulate_with(ONE_NODE, (struct sim_options){.until_ns = 10 * NS_PER_MS});
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    read_report();
    assert_near(points("first", "self_ns"), 30, 0.2);
    assert_near(points("second", "self_ns"), 70, 0.2);
}

TEST(a_recursion_with_many_paths_does_not_fill_the_table)
{
    profile(ONE_NODE, APART "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                            "void vpmt_main(void) { volatile int n = fib(25); }\n");
    assert_near(points("fib", "self_ns"), 100, 0.1);
    assert_near(points("fib", "total_ns"), 100, 0.1);
}

/* 512 paths of 1 us each come first. */
TEST(a_full_table_spills_to_other_and_still_takes_in_what_matters)
{
    struct buffer source = {0};
    buffer_add_text(&source, APART "void f0(void) { vpmt_work(1); }\n");
    for (int i = 1; i < 10; i++)
        buffer_printf(&source, APART "void f%d(void) { f%d();\n f%d(); }\n", i, i - 1, i - 1);
    buffer_add_text(&source, APART "void late(void) { vpmt_work(10); }\n"
                                   "void vpmt_main(void) { for (int i = 0; i < 10; i++) f9();\n"
                                   "    for (int i = 0; i < 2000; i++) late(); }\n");
    profile("node a program=p.c\nmonitor profile=on reserve=16K\n", buffer_text(&source));
    buffer_free(&source);
    assert_near(json_function_figure(report, "late", "self_ns"), 20.1 * MS, 0.25 * MS);
    assert_true(points("other", "self_ns") > 10);
    assert_near(points("other", "self_ns") + points("vpmt_main", "total_ns"), 100, 0.1);
}

/* The server prepares while the client thinks, and then answers while the client waits. */
#define SERVER                                                                                     \
    APART "void prepare(void) { vpmt_work(500); }\n" APART                                         \
          "void answer(void) { vpmt_work(400); }\n" APART                                          \
          "void think(void) { vpmt_work(600); }\n" APART "void call(void) { char c = 0;\n"         \
          "    if (vpmt_id()) { prepare(); vpmt_in(3, &c, 1); answer(); vpmt_out(3, &c, 1); }\n"   \
          "    else { think(); vpmt_out(1, &c, 1); vpmt_in(1, &c, 1); } }\n"
#define TWO_NODES "pipe n 2 program=p.c speed=1000M\nmonitor profile=on\n"

TEST(one_task_has_functions_on_the_path_and_off_it_also_when_the_logs_have_wrapped)
{
    for (int rounds = 10; rounds <= 100000; rounds *= 100) {
        char source[800];
        snprintf(source, sizeof source,
                 SERVER "void vpmt_main(void) { for (int i = 0; i < %d; i++) call(); }\n", rounds);
        profile(TWO_NODES, source);
        assert_near(points("prepare", "self_ns"), 50, 1);
        assert_near(points("prepare", "critical_ns"), 0, 1);
        assert_near(points("answer", "critical_ns"), 40, 1);
        assert_near(points("think", "critical_ns"), 60, 1);
        assert_near(gain_of("function:prepare=2x"), 0, 1);
        assert_near(gain_of("function:answer=2x"), 20, 1);
        assert_near(gain_of("function:think=2x"), 10, 1); /* prepare is then on the path */
        assert_contains(json_from(report, "advice"), "\"function:answer=2x\"");
        assert_null(strstr(json_from(report, "advice"), "function:prepare"));
    }
}

/* 10 s of calls, and then 2 s in which only short messages fill the logs. */
TEST(a_phase_that_has_left_the_logs_keeps_its_critical_times)
{
    profile(TWO_NODES, SERVER APART
            "void tail(void) { vpmt_work(100); }\n"
            "void vpmt_main(void) { char c = 0; for (int i = 0; i < 10000; i++) call();\n"
            "    for (int i = 0; i < 20000; i++)\n"
            "        if (vpmt_id()) vpmt_in(3, &c, 1); else { tail(); vpmt_out(1, &c, 1); } }\n");
    assert_near(points("prepare", "critical_ns"), 0, 2);
    assert_near(points("answer", "critical_ns"), 100 * 4 / 12.0, 2);
    assert_near(points("think", "critical_ns"), 100 * 6 / 12.0, 2);
    assert_near(points("tail", "critical_ns"), 100 * 2 / 12.0, 2);
    assert_near(gain_of("function:prepare=2x"), 0, 2);
    assert_near(gain_of("function:answer=2x"), 100 * 2 / 12.0, 2);
    assert_near(gain_of("function:tail=2x"), 100 * 1 / 12.0, 2);
}

/* The logs keep only the 2 s at the end, and no total tells the sleep before that from a wait. */
TEST(time_that_nothing_explains_is_told_with_the_lead)
{
    profile(TWO_NODES, APART
            "void brief(void) { vpmt_work(100); }\n"
            "void vpmt_main(void) { char c = 0;\n"
            "    for (int i = 0; i < 10000; i++) { brief(); vpmt_sleep(900); }\n"
            "    for (int i = 0; i < 20000; i++)\n"
            "        if (vpmt_id()) vpmt_in(3, &c, 1); else { brief(); vpmt_out(1, &c, 1); } }\n");
    const char *text = strstr(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), ". For ");
    double seconds = 0;
    assert_non_null(text);
    assert_int_equal(sscanf(text, ". For %lf s, nothing shows what held the run up", &seconds), 1);
    assert_near(seconds, 8.5, 1);
}

#define STAGES                                                                                     \
    APART "void make(void) { vpmt_work(500); }\n" APART "void use(void) { vpmt_work(700); }\n"     \
          "void vpmt_main(void) { char c = 0; const int period = vpmt_param(\"period\", 0);\n"     \
          "    for (int i = 1; i <= vpmt_param(\"rounds\", 0); i++) {\n"                           \
          "        if (vpmt_id()) { vpmt_in(3, &c, 1); use(); continue; }\n"                       \
          "        if (period) vpmt_sleep(i * period - vpmt_time());\n"                            \
          "        make(); vpmt_out(1, &c, 1); } }\n"

TEST(a_producer_that_runs_ahead_of_a_buffer_holds_nothing_up)
{
    profile("pipe n 2 program=p.c rounds=40000 buffered\nmonitor profile=on\n", STAGES);
    assert_near(points("make", "critical_ns"), 0, 1);
    assert_near(points("use", "critical_ns"), 100, 1);
    assert_near(gain_of("function:use=2x"), 100 * 2 / 7.0, 2);
}

TEST(work_before_a_wake_at_a_set_time_holds_nothing_up)
{
    profile("pipe n 2 program=p.c rounds=200 period=1000\nmonitor profile=on\n", STAGES);
    assert_near(points("make", "critical_ns"), 0.25, 0.05);
    assert_near(points("use", "critical_ns"), 0.35, 0.05);
    const char *text = unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
    assert_contains(text,
                    "No function is known to have 1% of the critical path. The hottest is use");
    assert_contains(text, "A task that keeps to a period sets the pace");
}

TEST(time_after_the_logs_were_full_is_taken_to_be_like_the_detail)
{
    profile("pipe n 2 program=p.c rounds=6000\nmonitor profile=on mode=stop reserve=16K\n", STAGES);
    assert_near(points("make", "critical_ns"), 0, 2);
    assert_near(points("use", "critical_ns"), 99, 2);
}

TEST(a_window_has_only_its_own_functions)
{
    profile(ONE_NODE, APART "void first(void) { vpmt_work(3000); }\n" APART
                            "void second(void) { vpmt_work(7000); }\n"
                            "void vpmt_main(void) { first(); second(); }\n");
    const char *text = json_report("run.vpmt", "--profile", "--from", "2ms", "--to", "6ms");
    assert_near(json_function_figure(text, "first", "self_ns"), 1 * MS, 0.04 * MS);
    assert_near(json_function_figure(text, "second", "critical_ns"), 3 * MS, 0.04 * MS);
}

TEST(a_change_is_to_a_functions_own_code_or_to_its_calls_on_all_nodes_or_some)
{
    profile(TWO_NODES,
            APART "void inner(void) { vpmt_work(3000); }\n" APART
                  "void Inner(void) { vpmt_work(1000); }\n" APART
                  "void outer(void) { vpmt_work(1000); inner(); }\n"
                  "void vpmt_main(void) { char c = 0; if (vpmt_id()) vpmt_in(3, &c, 1);\n"
                  "    outer(); Inner(); if (!vpmt_id()) vpmt_out(1, &c, 1); }\n");
    assert_near(gain_of("function:outer=2x"), 10, 0.2);
    assert_near(gain_of("call:outer=2x"), 40, 0.2);
    assert_near(gain_of("function:inner=2x"), 30, 0.2);
    assert_near(gain_of("function:INNER=2x"), 40, 0.2);
    assert_near(gain_of("function:n[1]/inner=ideal"), 30, 0.2);
    assert_near(gain_of("function:*=0.5x"), -100, 0.2);
    assert_contains(
        unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", "--what-if", "function:outer=2x")),
        "without what it calls; see call:NAME");
    assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "function:outr=2x"),
                    "outer");
    run_expecting(0, "vpmt-report", "run.vpmt", "--what-if", "call:outer=2x", "--save", "new.vpmt");
    assert_near(json_figure(json_report("new.vpmt"), "duration_ns"), 6 * MS, 0.02 * MS);
    make_run("run.vpmt", "pipe n 2 program=p.c\nmonitor\n");
    assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "function:outer=2x"),
                    "vpmt-run --profile");
}

TEST(advice_tells_apart_the_functions_of_two_programs_that_have_one_name)
{
    write_program("q.c", "void vpmt_main(void) { char c; vpmt_in(0, &c, 1); vpmt_work(1000); }\n");
    profile("node a program=p.c\nnode b program=q.c\nlink a.0 b.0\nmonitor profile=on\n",
            "void vpmt_main(void) { char c = 0; vpmt_work(3000); vpmt_out(0, &c, 1); }\n");
    const char *advice = strstr(report, "\"function:a/vpmt_main=2x\"");
    assert_non_null(advice);
    assert_near(json_figure(advice, "gain_ns"), 1.5 * MS, 0.01 * MS);
}

static int leave(void **state)
{
    free(report);
    return scratch_leave(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_shares_come_back_from_runs_of_any_length),
        cmocka_unit_test(functions_that_are_alike_or_inlined_stay_apart_at_any_level),
        cmocka_unit_test(a_profile_changes_nothing_in_the_run),
        cmocka_unit_test(a_librarys_time_goes_to_its_caller_and_not_to_the_next_function),
        cmocka_unit_test(work_that_the_end_of_the_run_cuts_short_counts_as_far_as_it_went),
        cmocka_unit_test(a_recursion_with_many_paths_does_not_fill_the_table),
        cmocka_unit_test(a_full_table_spills_to_other_and_still_takes_in_what_matters),
        cmocka_unit_test(
            one_task_has_functions_on_the_path_and_off_it_also_when_the_logs_have_wrapped),
        cmocka_unit_test(a_phase_that_has_left_the_logs_keeps_its_critical_times),
        cmocka_unit_test(time_that_nothing_explains_is_told_with_the_lead),
        cmocka_unit_test(a_producer_that_runs_ahead_of_a_buffer_holds_nothing_up),
        cmocka_unit_test(work_before_a_wake_at_a_set_time_holds_nothing_up),
        cmocka_unit_test(time_after_the_logs_were_full_is_taken_to_be_like_the_detail),
        cmocka_unit_test(a_window_has_only_its_own_functions),
        cmocka_unit_test(a_change_is_to_a_functions_own_code_or_to_its_calls_on_all_nodes_or_some),
        cmocka_unit_test(advice_tells_apart_the_functions_of_two_programs_that_have_one_name),
    };
    return cmocka_run_group_tests(tests, scratch_enter, leave);
}
