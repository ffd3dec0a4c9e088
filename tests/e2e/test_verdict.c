/* Every command gives the same verdict, and a hung run gets its hang once. */
#include "tests/support/test.h"

#include "tests/support/simulation.h"

#include <stdio.h>

#define REPORT(...) run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__)

static void write_pipe(const char *settings, const char *body)
{
    char *text = string_printf("void vpmt_main(void) { int x = 0; vpmt_work(50);\n%s }", body);
    write_program("p.c", text);
    free(text);
    text = string_printf("pipe p 2 program=p.c\n%s\n", settings);
    write_text("app.net", text);
    free(text);
}

static size_t count_of(const char *part, const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The value of the first key, which holds no escape but \n. The caller frees it. */
static char *json_verdict(void)
{
    static const char start[] = "{\n  \"verdict\": \"";
    const char *json = REPORT("--json");
    assert_memory_equal(json, start, strlen(start));
    struct buffer text = {0};
    for (const char *at = json + strlen(start); *at != '"'; at += *at == '\\' ? 2 : 1)
        buffer_add(&text, *at == '\\' ? "\n" : at, 1);
    buffer_add_text(&text, "\n");
    return text.data;
}

static void assert_ends_with(const char *text, const char *end)
{
    assert_contains(text, end);
    assert_string_equal(text + strlen(text) - strlen(end), end);
}

TEST(the_simulator_the_collector_the_report_and_its_json_use_the_same_words)
{
    static const char *const cases[][2] = {
        {"", "Finished after "},
        {"vpmt_in(vpmt_id() ? 3 : 1, &x, 1);", "Deadlock after "},
        {"if (vpmt_id()) vpmt_in(3, &x, 1);", "Left waiting after "},
        {"vpmt_server(); if (vpmt_id()) vpmt_in(3, &x, 1);", "Finished after "},
        {"if (vpmt_id()) vpmt_out(3, &x, 1);", "Stuck after "},
        {"vpmt_assert(vpmt_id()); vpmt_in(3, &x, 1);", "Halted after "},
        {"for (;;) vpmt_sleep(100);", "Still running after "},
        {"for (; x < 9; x++) vpmt_sleep(5), vpmt_work(5); if (vpmt_id()) vpmt_in(3, &x, 1); for "
         "(;;);",
         "Possibly spinning after "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_pipe("set p[0] drift=900\nmonitor", cases[i][0]);
        char *simulated =
            strdup(run_expecting(0, "vpmt-sim", "app.net", "-o", "memory", "--until", "10ms"));
        char *collected = strdup(run_expecting(0, "vpmt-collect", "memory"));
        char *verdict = json_verdict();
        assert_non_null(simulated);
        assert_non_null(collected);
        assert_memory_equal(verdict, cases[i][1], strlen(cases[i][1]));
        assert_ends_with(simulated, verdict);
        assert_ends_with(collected, verdict);
        assert_memory_equal(run_expecting(0, "vpmt-report", "run.vpmt"), verdict, strlen(verdict));
        assert_int_equal(
            count_of(cases[i][1], run_expecting(0, "vpmt-run", "app.net", "--until", "10ms")), 1);
        free(simulated);
        free(collected);
        free(verdict);
    }
}

TEST(the_deadlock_example_is_told_once_in_a_dozen_lines)
{
    const char *text =
        run_expecting(0, "vpmt-run", source_path("examples/deadlock/deadlock.net"), "--events");
    assert_in_range(count_of("\n", text), 4, 12);
    assert_int_equal(count_of("sum.c:12", text), 1);
    assert_int_equal(count_of("sum.c:26", text), 1); /* its caller */
    assert_int_equal(count_of("sum.c:", text), 2);
    assert_null(strstr(text, "problem"));
    assert_null(strstr(text, "bottleneck"));
    assert_null(strstr(REPORT("--all"), "Twice as fast"));
    assert_contains(REPORT("--json"), "\"bottleneck\": null");
    assert_contains(REPORT("--json"), "was never received\", \"severity\": null, \"cause\": 0}");
    run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "unmatched");
}

TEST(a_problem_that_adds_to_the_hang_is_shown)
{
    write_pipe("", "if (vpmt_id()) vpmt_in(3, &x, 2); else vpmt_out(1, &x, 4);");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "app.net", "--events")),
                    "problem     p[0]'s send of 4 B to p[1] at p.c:2 was never received in full");
}

TEST(the_simulator_tells_of_a_halt_or_a_wait_that_no_log_holds)
{
    write_pipe("set p[1] reserve=0", "vpmt_assert(vpmt_id() == 0);");
    assert_contains(run_expecting(0, "vpmt-run", "app.net"), "p[1] halted at p.c:2: assertion");
    assert_contains(run_expecting(0, "vpmt-sim", "app.net", "-o", "memory"),
                    "p[1] halted at p.c:2: assertion");
    write_pipe("set p[1] reserve=0", "vpmt_out(vpmt_id() ? 3 : 1, &x, 1);");
    assert_contains(run_expecting(0, "vpmt-run", "app.net"),
                    "2 nodes blocked; p[1] is blocked at p.c:2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_simulator_the_collector_the_report_and_its_json_use_the_same_words),
        cmocka_unit_test(the_deadlock_example_is_told_once_in_a_dozen_lines),
        cmocka_unit_test(a_problem_that_adds_to_the_hang_is_shown),
        cmocka_unit_test(the_simulator_tells_of_a_halt_or_a_wait_that_no_log_holds),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
