/* High links and buses, from the description to the report. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/simulation.h"

#define REPORT(...) run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__)
#define DRIVES source_path("examples/drives/drives.net")

/* Gives the report. */
static const char *run_program(const char *description, const char *source, const char *until)
{
    write_text("app.net", description);
    write_program("p.c", source);
    return unwrapped(run_expecting(0, "vpmt-run", "app.net", "--until", until));
}

/* A figure from that node's row in the JSON of --buses. */
static double figure_of(const char *json, const char *node, const char *key)
{
    char *name = string_printf("\"node\": \"%s\"", node);
    const char *buses = strstr(json, "\"buses\": [");
    assert_non_null(buses);
    const char *row = strstr(buses, name);
    free(name);
    assert_non_null(row);
    return json_figure(row, key);
}

/* A byte takes 8 us, and each transfer 20 us more. A cycle has six commands of 8 bytes, and answers
 * of 32: ten from drive[2], and one from each of the others. Each figure may be off by rounding. */
TEST(the_drives_hold_the_line_as_long_as_their_bytes_need)
{
    enum { CYCLES = 100, COMMAND_NS = 84000, ANSWER_NS = 276000, ROUNDING_NS = 10000 };
    assert_contains(run_expecting(0, "vpmt-run", DRIVES), "every drive followed for 100 cycles");
    const char *json = REPORT("--buses", "--json");
    assert_near(figure_of(json, "controller", "holding_ns"), CYCLES * 6 * COMMAND_NS, ROUNDING_NS);
    assert_near(figure_of(json, "drive[0]", "holding_ns"), CYCLES * ANSWER_NS, ROUNDING_NS);
    assert_near(figure_of(json, "drive[2]", "holding_ns"), CYCLES * 10 * ANSWER_NS, ROUNDING_NS);
    assert_near(json_figure(strstr(json, "\"buses\": ["), "load"),
                (6 * COMMAND_NS + 15 * ANSWER_NS) / 1e7, 0.001);
    assert_true(figure_of(json, "controller", "waiting_ns") > 0);
    run_expecting(0, "vpmt-run", DRIVES, "--events", "-o", "events.vpmt");
    run_expecting(0, "vpmt-report", "events.vpmt", "--fail-on", "faults");
}

TEST(greedy_pairs_share_a_full_bus_evenly_and_alike_in_every_run)
{
    static const char net[] = "node n[6] program=p.c\nbus b n.30 speed=1M\nmonitor reserve=4K";
    static const char source[] = "char data[50]; void vpmt_main(void) { for (;;)\n"
                                 "  if (vpmt_id() < 3) vpmt_send(30, vpmt_id() + 3, data, 50);\n"
                                 "  else vpmt_receive(30, data, 50); }";
    assert_contains(run_program(net, source, "3s"), "Still running after");
    const char *json = REPORT("--buses", "--json");
    for (const char *const *node = (const char *[]){"n[0]", "n[1]", "n[2]", NULL}; *node; node++) {
        assert_near(figure_of(json, *node, "holding_ns"), NS_PER_S, NS_PER_MS);
        assert_near(figure_of(json, *node, "waiting_ns"), 2 * NS_PER_S, 10 * NS_PER_MS);
    }
    run_expecting(0, "mv", "run.vpmt", "first.vpmt");
    run_program(net, source, "3s");
    run_expecting(0, "cmp", "first.vpmt", "run.vpmt");
}

static void assert_hang(const char *description, const char *body, const char *verdict,
                        const char *cause)
{
    char *source =
        string_printf("char c[2]; void vpmt_main(void) { int id = vpmt_id();\n%s }", body);
    const char *report = run_program(description, source, "1s");
    free(source);
    assert_contains(report, verdict);
    assert_contains(report, cause);
    assert_contains(report, "p.c:2");
    assert_null(strstr(report, "warning"));
}

TEST(a_hang_on_a_high_link_is_named)
{
    static const char star[] = "star s 33 program=p.c";
    assert_hang(star, "if (id % 32 == 0) vpmt_out(id ? 0 : 31, c, 1);", "Deadlock", "link 31");
    assert_hang(star, "if (id == 0) vpmt_out(17, c, 1);", "Stuck", "s[18]");
    assert_hang(star, "if (id == 5) vpmt_in(22, c, 1);", "unwired", "link 22");
}

TEST(a_hang_on_a_bus_is_named)
{
    static const char bus[] = "node n[4] program=p.c\nbus field n.9";
    assert_hang(bus, "if (id) vpmt_send(9, id % 3 + 1, c, 1);", "Deadlock", "n[3]");
    assert_hang(bus, "vpmt_receive(9, c, 1);", "Deadlock", "field");
    assert_hang(bus, "if (id == 1) vpmt_send(9, 2, c, 1);", "Stuck", "n[2]");
    /* n[0] has half of a message from n[1], so n[2], which goes on for ever, cannot help it. */
    assert_hang(bus,
                "if (id == 1) vpmt_send(9, 0, c, 1); while (id == 2) vpmt_sleep(900); "
                "if (id < 2) vpmt_receive(9, c, 2); else if (id == 3) vpmt_send(9, 1, c, 1), "
                "vpmt_sleep(900), vpmt_send(9, 0, c, 1);",
                "Deadlock", "n[3]");
}

TEST(a_reserve_too_small_for_a_nodes_logs_is_refused_with_one_that_works)
{
    write_program("p.c", "void vpmt_main(void) {}");
    write_text("app.net", "star s 33 program=p.c\nmonitor reserve=4K");
    const char *refusal = run_expecting(1, "vpmt-run", "app.net");
    assert_contains(refusal, "'s[0]'");
    assert_contains(refusal, "reserve=9K");
    write_text("app.net", "star s 33 program=p.c\nmonitor reserve=4K\nset s[0] reserve=9K");
    assert_contains(run_expecting(0, "vpmt-run", "app.net"), "33 nodes finished");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_drives_hold_the_line_as_long_as_their_bytes_need),
        cmocka_unit_test(greedy_pairs_share_a_full_bus_evenly_and_alike_in_every_run),
        cmocka_unit_test(a_hang_on_a_high_link_is_named),
        cmocka_unit_test(a_hang_on_a_bus_is_named),
        cmocka_unit_test(a_reserve_too_small_for_a_nodes_logs_is_refused_with_one_that_works),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
