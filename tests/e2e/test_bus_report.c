/* What the report makes of simulated buses, against what their programs must do. */
#include "tests/support/test.h"

#include "base/text.h"

/* In the example, the controller takes one answer straight after another, and the clocks' stated
 * error is longer than a transfer. */
TEST(the_link_logs_alone_show_who_talked_to_whom)
{
    run_expecting(0, "vpmt-run", source_path("examples/drives/drives.net"), "-D", "SAMPLES=0");
    const char *text = run_expecting(0, "vpmt-report", "run.vpmt", "--matrix", "--csv");
    for (int drive = 0; drive < 6; drive++) {
        assert_contains(text, phrase("\n\"controller\",\"drive[%d]\",100,100,", drive).text);
        assert_contains(text, phrase("\n\"drive[%d]\",\"controller\",100,100,", drive).text);
    }
    text = run_expecting(0, "vpmt-report", "run.vpmt", "--blame", "--csv");
    assert_contains(text, "bus_wait_ns\n\"controller\",");
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults,saturated_bus,unexpected_pair",
                  "--expect", source_path("examples/drives/drives.net"));
}

/* Three pairs each want the line all the time, for 100, 200 and 300 bytes at a turn. */
TEST(a_saturated_bus_is_advice_and_no_fault)
{
    write_text("pairs.c", "#include <vpmt/node.h>\n"
                          "void vpmt_main(void) {\n"
                          "    static char data[300];\n"
                          "    const unsigned id = vpmt_id(), size = 100 * (id / 2 + 1);\n"
                          "    for (int i = 0; i < 50; i++)\n"
                          "        if (id % 2) vpmt_receive(7, data, size);\n"
                          "        else vpmt_send(7, id + 1, data, size);\n"
                          "}\n");
    write_text("pairs.net", "node n[6] program=pairs.c\nbus can n.7 speed=1M\n");
    run_expecting(0, "vpmt-run", "pairs.net", "--events");
    const char *text =
        unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults"));
    assert_contains(text, "can: load 100.0%; held by n[4] 50.0%, n[2] 33.3% and n[0] 16.7%");
    assert_contains(text, "Saturated bus: can");
    run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "saturated_bus");

    /* Each pair waits through the other two's turns. */
    write_text("line.rules", "problem \"Line\" find a type point_to_point\n"
                             "severity (a.send_bus_wait_time + a.receive_bus_wait_time)\n"
                             "  / total_communication_time;\n");
    text = run_expecting(0, "vpmt-report", "run.vpmt", "--rules", "line.rules", "--json");
    assert_contains(text, "\"kind\": \"line\"");
    assert_near(json_figure(strstr(text, "\"kind\": \"line\""), "severity"), 2.0 / 3, 0.01);
}

TEST(without_events_the_matrix_counts_pieces_and_says_so)
{
    write_text("split.c", "#include <vpmt/node.h>\n"
                          "void vpmt_main(void) {\n"
                          "    static char data[200];\n"
                          "    for (int i = 0; i < 10 && vpmt_id() == 0; i++)\n"
                          "        vpmt_send(0, 1, data, 200);\n"
                          "    for (int i = 0; i < 20 && vpmt_id() == 1; i++)\n"
                          "        vpmt_receive(0, data, 100);\n"
                          "}\n");
    write_text("split.net", "node n[3] program=split.c\nbus field n.0\n");
    run_expecting(0, "vpmt-run", "split.net");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--matrix", "--csv"),
                    "\"n[0]\",\"n[1]\",20,20,");
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", "--matrix")),
                    "counts once for each");
}

TEST(half_an_answer_is_a_deadlock_and_no_lost_message)
{
    write_text("half.c", "#include <vpmt/node.h>\n"
                         "void vpmt_main(void) {\n"
                         "    int value = 0;\n"
                         "    if (vpmt_id() == 1) vpmt_send(0, 0, &value, 2);\n"
                         "    vpmt_receive(0, &value, 4);\n"
                         "}\n");
    write_text("half.net", "node n[3] program=half.c\nbus field n.0\n");
    const char *text = unwrapped(run_expecting(0, "vpmt-run", "half.net", "--events"));
    assert_contains(text, "n[0] waits to receive from n[1] on bus field at half.c:5");
    assert_contains(text, "Deadlock");
    assert_null(strstr(text, "never received"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_link_logs_alone_show_who_talked_to_whom),
        cmocka_unit_test(a_saturated_bus_is_advice_and_no_fault),
        cmocka_unit_test(without_events_the_matrix_counts_pieces_and_says_so),
        cmocka_unit_test(half_an_answer_is_a_deadlock_and_no_lost_message),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
