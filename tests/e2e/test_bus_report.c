/* What the report makes of simulated buses, against what their programs must do. */
#include "tests/support/test.h"

#include "base/array.h"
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

/* n[0] polls three others, of which n[2] takes 3 ms to answer and the rest 100 us. */
static const char *poll(const char *bus_keys, const char *more, int cycles)
{
    write_text("poll.c",
               "#include <vpmt/node.h>\n"
               "void vpmt_main(void) {\n"
               "    int word = 0, id = vpmt_id();\n"
               "    for (long i = 0; i < vpmt_param(\"cycles\", 0) * (id ? 1 : 3); i++) {\n"
               "        if (id == 0) vpmt_send(0, 1 + i % 3, &word, 4);\n"
               "        vpmt_receive(0, &word, 4);\n"
               "        if (id > 0) vpmt_work(id == 2 ? 3000 : 100);\n"
               "        if (id > 0) vpmt_send(0, 0, &word, 4);\n"
               "    }\n"
               "}\n");
    write_text("poll.net", phrase("node n[4] program=poll.c cycles=%d\nbus b n.0 %s\n%s\n", cycles,
                                  bus_keys, more)
                               .text);
    return unwrapped(run_expecting(0, "vpmt-run", "poll.net"));
}

TEST(transfers_of_a_few_ticks_still_show_their_receivers)
{
    assert_contains(poll("", "", 100), "waiting for n[2] 93.");
}

TEST(no_pair_is_invented_where_a_senders_log_has_no_detail)
{
    static const char *const setups[] = {"set n[0] reserve=0", "set n[0] reserve=4K",
                                         "set n[0] reserve=4K\nmonitor mode=stop"};
    write_text("pairs.txt", "0 <-> 1\n0 <-> 2\n0 <-> 3\n");
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        poll("speed=1M", setups[i], 300);
        assert_null(
            strstr(run_expecting(0, "vpmt-report", "run.vpmt", "--expect", "pairs.txt", "--json"),
                   "unexpected_pair"));
    }
}

/* Each cycle has 3.2 ms of work and six transfers of 32 us, on one node of four at a time. */
TEST(time_with_no_detail_is_not_sleep_and_does_not_inflate_the_work)
{
    static const char *const setups[] = {"monitor reserve=16K\nset n[0] drift=1",
                                         "monitor reserve=16K mode=stop"};
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        const char *text = poll("speed=1M", setups[i], 2000);
        assert_near(strtod(strstr(text, " time ") + strlen(" time "), NULL), 23.6, 0.2);
        assert_contains(text, "idle time is divided as in the");
        assert_contains(text, " 0.0% sleep");
        text = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
        assert_true(json_figure(text, "sleep_ns") < 1e-3 * json_figure(text, "waiting_ns"));
    }
}

TEST(an_alt_on_a_bus_waits_for_the_sender)
{
    write_text("alt.c", "#include <vpmt/node.h>\n"
                        "void vpmt_main(void) {\n"
                        "    for (int i = 0, word = 0; i < 100; i++) {\n"
                        "        vpmt_work(vpmt_id() ? 5000 : 20);\n"
                        "        if (vpmt_id()) { vpmt_send(4, 0, &word, 4); continue; }\n"
                        "        vpmt_alt((int[]){4}, 1, VPMT_FOREVER);\n"
                        "        vpmt_receive(4, &word, 4);\n"
                        "    }\n"
                        "}\n");
    write_text("alt.net", "node n[2] program=alt.c\nbus b n.4 speed=1M\n");
    const char *text = unwrapped(run_expecting(0, "vpmt-run", "alt.net"));
    assert_contains(text, "waiting for n[1] 100.0%");
    assert_contains(text, "n[1]: its work is 99.");
}

/* The line is busy for all 40 ms, but the first sender's log ends after 1 ms of its 32. */
TEST(a_transfer_that_is_cut_short_leaves_the_rest_unknown)
{
    write_text("cut.c", "#include <vpmt/node.h>\n"
                        "static void fail(void *unused) { vpmt_sleep(1000); vpmt_halt(\"out\"); }\n"
                        "void vpmt_main(void) {\n"
                        "    static char data[4000];\n"
                        "    const int id = vpmt_id(), size = id < 2 ? 4000 : 1000;\n"
                        "    if (id == 0) vpmt_spawn(fail, 0);\n"
                        "    if (id == 2) vpmt_sleep(100);\n"
                        "    if (id % 2) vpmt_receive(0, data, size);\n"
                        "    else vpmt_send(0, id + 1, data, size);\n"
                        "}\n");
    write_text("cut.net", "node n[4] program=cut.c\nbus b n.0 speed=1M\n");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "cut.net")),
                    "load unknown, at least 22.5%; held by n[2] 20.0% and n[0] 2.5%");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "cut.net", "--until", "900us")),
                    "50.0% waiting, 22.2% waiting for a bus, 2.8% sleep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_link_logs_alone_show_who_talked_to_whom),
        cmocka_unit_test(a_saturated_bus_is_advice_and_no_fault),
        cmocka_unit_test(without_events_the_matrix_counts_pieces_and_says_so),
        cmocka_unit_test(half_an_answer_is_a_deadlock_and_no_lost_message),
        cmocka_unit_test(transfers_of_a_few_ticks_still_show_their_receivers),
        cmocka_unit_test(no_pair_is_invented_where_a_senders_log_has_no_detail),
        cmocka_unit_test(time_with_no_detail_is_not_sleep_and_does_not_inflate_the_work),
        cmocka_unit_test(an_alt_on_a_bus_waits_for_the_sender),
        cmocka_unit_test(a_transfer_that_is_cut_short_leaves_the_rest_unknown),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
