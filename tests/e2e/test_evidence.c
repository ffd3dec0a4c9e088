/* Gates and advice, on runs of which part is missing, stopped early or left waiting. */
#include "tests/support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#define REPORT(exit_code, ...)                                                                     \
    unwrapped(run_expecting(exit_code, "vpmt-report", "run.vpmt", __VA_ARGS__))
#define RUN(...) unwrapped(run_expecting(0, "vpmt-run", "app.net", __VA_ARGS__))

/* `body` is that of vpmt_main(), and may use x, id, channel and the processes above it. */
static void write_app(const char *description, const char *body)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "#include <vpmt/node.h>\n"
                  "int x, channel;\n"
                  "void listen(void *is_server) {\n"
                  "    if (is_server) vpmt_server();\n"
                  "    for (int y;;) vpmt_in(channel, &y, 4);\n"
                  "}\n"
                  "void feed(void *unused) { vpmt_out(channel, &x, 4); } "
                  "void echo(void *asks) { int y; if (asks) vpmt_out(channel, &y, 4); "
                  "    for (int i = 0;; i++) { vpmt_in(channel + !!asks, &y, 4); "
                  "        if (i < 3) vpmt_out(channel + !asks, &y, 4); } } "
                  "void toil(void *unused) { for (int i = 0; i < 70000; i++) { vpmt_work(10); "
                  "vpmt_yield(); } } "
                  "void vpmt_main(void) { const unsigned id = vpmt_id(); (void)id; %s }\n",
                  body);
    write_text("app.c", buffer_text(&text));
    write_text("app.net", description);
    buffer_free(&text);
}

static double figure(const char *key)
{
    return json_figure(run_expecting(0, "vpmt-report", "run.vpmt", "--json"), key);
}

#define PIPELINE(work)                                                                             \
    "for (int i = 0; i < 2000; i++) { if (id) vpmt_in(3, &x, 4); " work ";"                        \
    "if (vpmt_wired(1)) vpmt_out(1, &x, 4); }"

TEST(a_missing_node_fails_every_gate)
{
    write_app("pipe p 3 program=app.c\nmonitor\n", "vpmt_work(100);");
    run_expecting(0, "vpmt-sim", "app.net", "-o", "memory");
    assert_int_equal(truncate("memory/vpmt-memory.bin", 110000), 0);
    run_expecting(3, "vpmt-collect", "memory");
    assert_contains(REPORT(0, "--json"),
                    "{\"kind\": \"incomplete\", \"nodes\": [\"p[1]\", \"p[2]\"]");
    static const char *const kinds[] = {"any", "faults", "incomplete", "deadlock", "halted"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_contains(REPORT(1, "--fail-on", kinds[i]), "p[1] and p[2] are missing");
    assert_contains(REPORT(1, "--fail-under", "80"), "fails --fail-under 80: incomplete");

    write_app("pipe p 3 program=app.c\nset p[1] reserve=0\n", "vpmt_work(100);");
    RUN("-q");
    REPORT(0, "--fail-on", "any", "--fail-under", "80");
}

TEST(a_cut_file_and_its_copies_fail_every_gate_and_blame_nobody)
{
    write_app("pipe p 4 program=app.c\n", PIPELINE("vpmt_work(100)"));
    RUN("-q");
    struct stat whole;
    assert_int_equal(stat("run.vpmt", &whole), 0);
    assert_int_equal(truncate("run.vpmt", whole.st_size / 2), 0);
    assert_contains(REPORT(1, "--fail-on", "faults"), "Incomplete after");
    assert_contains(REPORT(0, "--json"), "\"bottleneck\": null");
    run_expecting(0, "vpmt-convert", "run.vpmt", "copy.vpmt", "--to", "100ms");
    run_expecting(1, "vpmt-report", "copy.vpmt", "--fail-under", "0");
}

TEST(faults_leaves_out_the_tuning_rules)
{
    write_app("pipe p 2 program=app.c\n", PIPELINE("vpmt_work(id ? 10 : 100)"));
    RUN("--events");
    assert_contains(REPORT(1, "--fail-on", "any"), "late_sender");
    REPORT(0, "--fail-on", "faults");
    RUN("-q");
    REPORT(0, "--fail-on", "faults,unfinished", "--memory", "1K");
    RUN("--until", "10ms");
    REPORT(0, "--fail-on", "faults");
    assert_contains(REPORT(1, "--fail-on", "unfinished"), "stopped before its end");
    assert_contains(REPORT(1, "--fail-on", "any"), "stopped before its end");
}

TEST(what_cannot_be_told_fails_a_gate_on_hangs)
{
    write_app("pipe p 2 program=app.c\nset p[0] reserve=0\n", "vpmt_in(id ? 3 : 1, &x, 4);");
    RUN("-q");
    assert_contains(REPORT(1, "--fail-on", "deadlock"), "deadlock: cannot tell whether p[1]");
    write_app("pipe p 2 program=app.c\n", "vpmt_freeze(\"now\"); vpmt_in(id ? 3 : 1, &x, 4);");
    RUN("-q");
    assert_contains(REPORT(1, "--fail-on", "deadlock"), "cannot tell how it ended");
}

TEST(a_halt_after_a_freeze_is_kept)
{
    write_app("node a program=app.c\n",
              "vpmt_work(1000); vpmt_freeze(\"odd\"); vpmt_work(2000); vpmt_halt(\"worse\");");
    assert_contains(RUN("-q"), "a halted after 3 ms at app.c:7: worse");
    assert_near(figure("busy_ns"), 1e6, 2000);
    assert_near(figure("unknown_ns"), 2e6, 2000);
    REPORT(1, "--fail-on", "halted");
}

TEST(a_node_that_waits_for_a_finished_one_is_left_waiting_unless_it_is_a_server)
{
    write_app("pipe p 2 program=app.c\n",
              PIPELINE("vpmt_work(id ? 10 : 100)") "if (id) vpmt_in(3, &x, 4);");
    const char *text = RUN("--events");
    assert_contains(text, "left_waiting p[1] waits to receive from p[0] (finished)");
    assert_contains(text, "bottleneck  p[0]");
    REPORT(1, "--fail-on", "faults");
    REPORT(0, "--fail-on", "deadlock,starved,unmatched");

    static const char *const servers[] = {"vpmt_in(3, &x, 4);", "vpmt_out(3, &x, 4);"};
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        struct buffer body = {0};
        buffer_printf(&body, "vpmt_work(5); if (id) { vpmt_server(); %s }", servers[i]);
        write_app("pipe p 2 program=app.c\n", body.data);
        buffer_free(&body);
        assert_contains(RUN("--events"), "Finished after");
        REPORT(0, "--fail-on", "faults,unfinished");
    }
}

TEST(a_server_on_a_local_channel_is_no_deadlock)
{
    write_app("node a program=app.c\n",
              "channel = vpmt_channel(); vpmt_spawn(listen, 0); vpmt_out(channel, &x, 4);");
    assert_contains(RUN("-q"), "Left waiting after");
    REPORT(0, "--fail-on", "deadlock");
    REPORT(1, "--fail-on", "left_waiting");
    write_app("node a program=app.c\n",
              "channel = vpmt_channel(); vpmt_spawn(listen, &x); vpmt_out(channel, &x, 4);");
    RUN("-q");
    REPORT(0, "--fail-on", "faults");
    write_app("node a program=app.c\n",
              "channel = vpmt_channel(); vpmt_spawn(listen, &x); vpmt_in(vpmt_channel(), &x, 4);");
    assert_contains(RUN("-q"), "deadlock  a/vpmt_main and a/listen wait for each other");
}

TEST(the_bottleneck_is_that_of_the_whole_run_and_not_of_its_last_detail)
{
    static const char *const descriptions[] = {
        "pipe p 4 program=app.c slow=400\nmonitor reserve=4K\n",
        "pipe p 4 program=app.c slow=200\nmonitor reserve=4K\n"};
    const char *const body = PIPELINE(
        "vpmt_work(i < 1800 ? (id == 1 ? vpmt_param(\"slow\", 0) : 40) : id == 2 ? 400 : 40)");
    write_app(descriptions[1], body);
    RUN("-q");
    const double faster = figure("duration_ns");
    write_app(descriptions[0], body);
    const char *text = RUN("-q");
    assert_contains(text, "waiting for p[1]");
    assert_contains(text, "bottleneck  p[1]:");
    assert_near(figure("gain_ns"), figure("duration_ns") - faster, faster / 20);
    const double caused = figure("caused_ns");
    write_app("pipe p 4 program=app.c slow=400\n", body);
    RUN("-q");
    assert_near(caused, figure("caused_ns"), caused / 20);
}

#define RING(work)                                                                                 \
    "for (int i = 0; i < 2000; i++) { if (!id) vpmt_out(1, &x, 4); vpmt_in(3, &x, 4);" work        \
    "; if (id) vpmt_out(1, &x, 4); }"

TEST(nodes_that_take_turns_are_judged_by_their_own_work)
{
    write_app("ring r 4 program=app.c\nmonitor reserve=4K\n",
              RING("vpmt_work(id == (i < 1800 ? 1 : 2) ? 250 : 100)"));
    assert_contains(RUN("-q"), "bottleneck  r[1]:");
    assert_near(figure("gain_ns"), (1800 * 125 + 200 * 50) * 1e3, 10e6);
    /* A job that runs while its node waits makes that node the busiest, and holds nobody up. */
    write_app(
        "ring r 4 program=app.c\nmonitor reserve=4K\n",
        "if (id == 3) vpmt_spawn(toil, 0);" RING("vpmt_work(id == (i < 1800 ? 1 : 2) ? 400 : 20)"));
    assert_null(strstr(RUN("-q"), "bottleneck  r[3]:"));
}

/* A timer sets the pace, and the loads of most of the run are not those of the detail. */
TEST(totals_that_single_out_no_node_name_nobody)
{
    write_app("pipe p 4 program=app.c\nmonitor reserve=4K\n",
              PIPELINE("if (!id) vpmt_sleep(1000); else vpmt_work(i < 1800 ? 600 : 10)"));
    assert_contains(RUN("-q"), "bottleneck  not known");
    assert_contains(REPORT(0, "--json"), "\"bottleneck\": null");
}

TEST(an_efficiency_of_the_start_alone_passes_no_gate)
{
    write_app("pipe p 2 program=app.c\nmonitor reserve=4K mode=stop\n", PIPELINE("vpmt_work(100)"));
    RUN("-q");
    assert_contains(REPORT(1, "--fail-under", "50"), "time is unknown");
    REPORT(0, "--fail-under", "50", "--to", "5ms");
}

TEST(processes_that_need_an_answer_on_a_local_channel_are_stuck)
{
    write_app("node a program=app.c\n", "vpmt_out(vpmt_channel(), &x, 4);");
    assert_contains(RUN("-q"), "but it has no other");
    REPORT(1, "--fail-on", "starved");
    write_app(
        "node a program=app.c\n",
        "channel = vpmt_channel(); vpmt_channel(); vpmt_spawn(echo, 0); vpmt_spawn(echo, &x);");
    assert_contains(RUN("-q"), "Deadlock");
    write_app("node a program=app.c\n",
              "channel = vpmt_channel(); vpmt_spawn(feed, 0); for (;;) vpmt_in(channel, &x, 4);");
    assert_contains(RUN("-q"), "left_waiting a/vpmt_main waits");
}

TEST(an_alt_under_another_clock_does_not_break_the_critical_path)
{
    static const char *const descriptions[] = {"ring r 4 program=app.c\nset r[1] drift=35\n",
                                               "ring r 4 program=app.c\nset r[1] clock=24MHz\n"};
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        write_app(descriptions[i], "for (int i = 0; i < 200; i++) { if (!id) vpmt_out(1, &x, 4);"
                                   "vpmt_alt((int[]){3}, 1, VPMT_FOREVER); vpmt_in(3, &x, 4);"
                                   "vpmt_work(id == 3 ? 2000 : 0); if (id) vpmt_out(1, &x, 4); }");
        assert_contains(RUN("-q"), "bottleneck  r[3]:");
        assert_near(figure("gain_ns"), 200e6, 2e6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_node_fails_every_gate),
        cmocka_unit_test(a_cut_file_and_its_copies_fail_every_gate_and_blame_nobody),
        cmocka_unit_test(faults_leaves_out_the_tuning_rules),
        cmocka_unit_test(what_cannot_be_told_fails_a_gate_on_hangs),
        cmocka_unit_test(a_halt_after_a_freeze_is_kept),
        cmocka_unit_test(
            a_node_that_waits_for_a_finished_one_is_left_waiting_unless_it_is_a_server),
        cmocka_unit_test(a_server_on_a_local_channel_is_no_deadlock),
        cmocka_unit_test(the_bottleneck_is_that_of_the_whole_run_and_not_of_its_last_detail),
        cmocka_unit_test(nodes_that_take_turns_are_judged_by_their_own_work),
        cmocka_unit_test(an_efficiency_of_the_start_alone_passes_no_gate),
        cmocka_unit_test(processes_that_need_an_answer_on_a_local_channel_are_stuck),
        cmocka_unit_test(totals_that_single_out_no_node_name_nobody),
        cmocka_unit_test(an_alt_under_another_clock_does_not_break_the_critical_path),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
