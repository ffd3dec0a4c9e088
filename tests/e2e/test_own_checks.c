/* vpmt_pass() and vpmt_expect() on the simulator. */
#include "tests/support/test.h"

#include "base/text.h"
#include "tests/support/reported.h"

/* Each step logs four events, so the default log wraps many times. */
static void write_ring(void)
{
    write_text("ring.c", "#include <vpmt/node.h>\n"
                         "void vpmt_main(void) {\n"
                         "    const long both[] = {vpmt_peer(1), vpmt_peer(3), -1};\n"
                         "    int token = 0, id = (int)vpmt_id();\n"
                         "    for (int step = 0; step < 5000; step++) {\n"
                         "        int is_strict = id == vpmt_param(\"strict\", -1) && step < 3;\n"
                         "        if (is_strict) vpmt_expect(&both[1], 1);\n"
                         "        else vpmt_expect(both, 3);\n"
                         "        vpmt_pass(\"step\");\n"
                         "        if (id != 2 || step != 7) vpmt_pass(\"checked\");\n"
                         "        if (id != 0) vpmt_in(3, &token, sizeof token);\n"
                         "        vpmt_out(1, &token, sizeof token);\n"
                         "        if (id == 0) vpmt_in(3, &token, sizeof token);\n"
                         "    }\n"
                         "}\n");
}

TEST(counts_are_exact_when_the_log_has_wrapped)
{
    write_ring();
    make_run("run.vpmt", "monitor events=on\nring r 4 program=ring.c\n");
    const char *text = unwrapped(
        run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults,unexpected_pair"));
    assert_contains(text, "checked at ring.c:10: 5,000 on r[0], r[1] and r[3]; but 4,999 on r[2]");
    assert_contains(text, "step at ring.c:9: 5,000 on r[0]");
    text = run_expecting(0, "vpmt-report", "run.vpmt", "--points", "--csv");
    assert_contains(text, "\"checked\",\"ring.c:10\",4999,1,\"differs\",\"r[2]\"");
    text = json_report("run.vpmt");
    assert_contains(text, "\"event_log\": \"partial\"");
    assert_int_equal(json_figure(json_node(text, "r[2]"), "passes"), 4999);
    assert_int_equal(json_figure(json_node(text, "r[3]"), "passes"), 5000);
}

TEST(an_early_breach_outlasts_the_log)
{
    write_ring();
    make_run("run.vpmt", "monitor events=on\nring r 4 program=ring.c strict=1\n");
    run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "faults");
    const char *text = json_report("run.vpmt");
    assert_contains(text, "r[1] sent to r[2] at ring.c:12 after ");
    assert_contains(text, ", and 2 times more, which its vpmt_expect() at ring.c:7 does not allow");
    const char *finding = strstr(text, "\"kind\": \"unexpected_pair\"");
    assert_null(strstr(finding + 1, "\"kind\": \"unexpected_pair\""));
    assert_true(json_figure(finding, "time_ns") < json_figure(text, "duration_ns") / 1000);
}

TEST(a_receive_on_a_bus_is_judged_by_its_sender)
{
    write_text("bus.c", "#include <vpmt/node.h>\n"
                        "void vpmt_main(void) {\n"
                        "    char byte = 0;\n"
                        "    const long id = vpmt_id();\n"
                        "    vpmt_sleep(1000 * id);\n"
                        "    if (id > 0) { vpmt_send(0, 0, &byte, 1); return; }\n"
                        "    for (long next = 1; next < 200; next++) {\n"
                        "        if (next == 199) vpmt_expect(NULL, 0);\n"
                        "        else vpmt_expect((long[]){next == 197 ? 5 : next, 0}, 2);\n"
                        "        vpmt_receive(0, &byte, 1);\n"
                        "    }\n"
                        "}\n");
    make_run("run.vpmt", "monitor events=on\nnode n[200] program=bus.c\nbus can n.0 speed=1M\n");
    const char *text = json_report("run.vpmt");
    assert_contains(text, "n[0] received from n[197] at bus.c:10 after 197");
    const char *finding = strstr(text, "\"kind\": \"unexpected_pair\"");
    assert_null(strstr(finding + 1, "\"kind\": \"unexpected_pair\""));
}

TEST(without_events_the_report_says_that_nothing_was_checked)
{
    write_ring();
    make_run("run.vpmt", "monitor\nring r 4 program=ring.c strict=1\n");
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")),
                    "r[0] and 3 more called vpmt_pass() or vpmt_expect(), which do nothing without "
                    "events=on");
    run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_when_the_log_has_wrapped),
        cmocka_unit_test(an_early_breach_outlasts_the_log),
        cmocka_unit_test(a_receive_on_a_bus_is_judged_by_its_sender),
        cmocka_unit_test(without_events_the_report_says_that_nothing_was_checked),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
