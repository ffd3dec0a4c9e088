/* What the verdict says of the processes of node programs, and what it must not say. */
#include "tests/support/test.h"

#include "tests/support/simulation.h"

#define PAIR "pipe p 2 program=p.c\n"
#define ALONE "node a program=p.c\n"

static const char prelude[] = "static int x, c;\n"
                              "static void blink(void *unused) { for (;;) vpmt_sleep(50000); }\n"
                              "static void talk(int rounds) { while (rounds--) { vpmt_work(100);\n"
                              "  if (vpmt_id()) vpmt_in(3, &x, 4), vpmt_out(3, &x, 4); else "
                              "vpmt_out(1, &x, 4), vpmt_in(1, &x, 4); } }\n";

static const char *report_until(const char *limit, const char *description, const char *program)
{
    char *text = string_printf("%s%s", prelude, program);
    write_program("p.c", text);
    free(text);
    write_text("app.net", description);
    run_expecting(0, "vpmt-run", "app.net", "--until", limit, "-q");
    return unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
}

static const char *report_of(const char *description, const char *program)
{
    return report_until("2s", description, program);
}

static void assert_passes(void)
{
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults");
}

TEST(a_heartbeat_does_not_hide_a_hang_or_date_it)
{
    const char *report =
        report_of(PAIR, "void vpmt_main(void) { if (vpmt_id()) vpmt_spawn(blink, 0); talk(20);\n"
                        "  vpmt_in(vpmt_id() ? 3 : 1, &x, 4); }");
    assert_contains(report, "Stalled after 2 s");
    assert_contains(report,
                    "p[0] and p[1]/vpmt_main wait for each other, both receiving, since 2.");
    assert_contains(report, "has waited 1.998 s, and never before over ");
    assert_contains(report, "only p[1]/blink still runs, and it has never used link 3");
    const char *json =
        run_expecting(1, "vpmt-report", "run.vpmt", "--json", "--fail-on", "stalled");
    const char *finding = strstr(json, "\"kind\": \"stalled\"");
    assert_non_null(finding);
    assert_near(json_figure(finding, "time_ns"), 2.2e6, 0.2e6);
    char *tasks = strndup(finding, (size_t)(strstr(finding, "\"time_ns\"") - finding));
    assert_contains(tasks, "\"task\": \"vpmt_main\"");
    assert_null(strstr(tasks, "blink"));
    free(tasks);
}

TEST(a_heartbeat_on_another_node_leaves_a_deadlock_certain)
{
    assert_contains(report_of(PAIR "node led program=p.c\n",
                              "void vpmt_main(void) { if (vpmt_id() == 2) blink(0);\n"
                              "  vpmt_out(vpmt_id() ? 3 : 1, &x, 4); }"),
                    "deadlock  p[0] and p[1] wait for each other, both sending");
}

TEST(a_request_that_is_repeated_in_vain_is_one_long_wait)
{
    const char *report = report_of(
        PAIR, "void vpmt_main(void) { talk(20); if (vpmt_id()) for (;;) vpmt_in(3, &x, 4);\n"
              "  do vpmt_out(1, &x, 4); while (vpmt_alt((int[]){1}, 1, 100000) < 0); }");
    assert_contains(report, "stalled   p[0] waits to receive from p[1] on link 1 or for a timer");
    assert_contains(report, "timing out 19 times and asking again every 100 ms");
    assert_contains(report, "p[1] still runs, but has stopped answering");
    assert_null(strstr(report, "starved"));
}

#define BUSY_PAIR                                                                                  \
    "static int d;\n"                                                                              \
    "static void feed(void *unused) { for (;;) vpmt_sleep(5000), vpmt_out(d, &x, 4); }\n"          \
    "static void eat(void *unused) { for (;;) vpmt_in(d, &x, 4), vpmt_work(100); }\n"              \
    "static void help(void *unused) { for (int i = 0; i < 49; i++)\n"                              \
    "  vpmt_sleep(1000), vpmt_out(c, &x, 4); }\n"                                                  \
    "static void start(void) { c = vpmt_channel(), d = vpmt_channel();\n"                          \
    "  vpmt_spawn(blink, 0), vpmt_spawn(feed, 0), vpmt_spawn(eat, 0), vpmt_spawn(help, 0); }\n"

TEST(processes_at_other_work_do_not_hide_a_lost_message)
{
    const char *report =
        report_of(ALONE, BUSY_PAIR "void vpmt_main(void) { start(); for (;;) vpmt_in(c, &x, 4); }");
    assert_contains(report, "stalled   a/vpmt_main waits to receive on channel");
    assert_contains(report, "but a/help finished");
}

TEST(a_long_wait_that_may_be_for_results_is_no_finding_but_comes_first)
{
    const char *report =
        report_of(ALONE, BUSY_PAIR "static void last(void *unused) { for (int i = 0; i < 49; i++)\n"
                                   "  vpmt_in(c, &x, 4); vpmt_in(vpmt_channel(), &x, 4); }\n"
                                   "void vpmt_main(void) { start(); vpmt_spawn(last, 0); }");
    assert_contains(report, "a/last waits to receive on channel");
    assert_contains(report, ", and has for 1.95");
    assert_passes();
}

TEST(keepalives_on_the_same_link_do_not_hide_a_lost_reply)
{
    const char *report = report_until(
        "10s", PAIR,
        "static void alive(void *unused) { for (int m = 0;;) vpmt_sleep(100000), vpmt_out(3, &m, "
        "4); }\n"
        "static void pass(void *unused) { for (int m;;) { vpmt_in(1, &m, 4);\n"
        "  if (m) vpmt_out(c, &m, 4); } }\n"
        "void vpmt_main(void) { c = vpmt_channel(); vpmt_spawn(vpmt_id() ? alive : pass, 0);\n"
        "  if (vpmt_id()) for (vpmt_server();;) { vpmt_in(3, &x, 4); if (x != 50) vpmt_out(3, &x, "
        "4); }\n"
        "  for (int i = 1, m;; i++) vpmt_out(1, &i, 4), vpmt_in(c, &m, 4), vpmt_sleep(10000); }");
    assert_contains(report, "stalled   p[0]/vpmt_main waits to receive on channel");
    assert_contains(report, "p[0]/pass still runs");
}

TEST(a_listener_whose_sender_has_gone_quiet_is_told_of_vpmt_server)
{
    assert_contains(report_of(PAIR,
                              "void vpmt_main(void) { if (vpmt_id()) for (;;) vpmt_in(3, &x, 4);\n"
                              "  for (int i = 0;; i++) { if (i < 20) vpmt_out(1, &x, 4);\n"
                              "    vpmt_sleep(10000); } }"),
                    "has stopped sending; if that is meant, the waiter should call vpmt_server()");
}

TEST(a_short_pause_is_no_hang_however_short_the_run)
{
    report_until("40ms", PAIR,
                 "void vpmt_main(void) { talk(20); if (vpmt_id()) vpmt_in(3, &x, 4);\n"
                 "  else { for (int i = 0; i < 50; i++) vpmt_sleep(1000);\n"
                 "    vpmt_out(1, &x, 4); } }");
    assert_passes();
}

TEST(a_look_for_commands_between_other_work_is_no_wait)
{
    report_of(PAIR, "void vpmt_main(void) { if (vpmt_id()) for (;;) vpmt_in(3, &x, 4);\n"
                    "  for (;;) vpmt_out(1, &x, 4), vpmt_alt((int[]){1}, 1, 10000); }");
    assert_passes();
}

TEST(a_first_wait_for_a_process_that_is_still_at_work_is_no_hang)
{
    static const char *const bodies[] = {
        "vpmt_sleep(9000000);", "vpmt_work(9000000);",
        "for (int i = 0; i < 9000; i++) vpmt_work(1000), vpmt_yield();"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char *program = string_printf(
            "static void slow(void *unused) { %s vpmt_out(c, &x, 4); }\n"
            "static void quick(void *unused) { vpmt_out(c, &x, 4); }\n"
            "void vpmt_main(void) { c = vpmt_channel(); vpmt_spawn(blink, 0); vpmt_spawn(quick, "
            "0);\n"
            "  vpmt_sleep(10); vpmt_spawn(slow, 0); vpmt_in(c, &x, 4); vpmt_in(c, &x, 4); }",
            bodies[i]);
        assert_contains(report_of(ALONE, program), "Still running");
        assert_passes();
        free(program);
    }
}

TEST(only_a_declared_server_may_wait_for_work_beside_a_heartbeat)
{
    static const char program[] =
        "static void logger(void *is_server) { if (is_server) vpmt_server(); for (;;) vpmt_in(c, "
        "&x, 4); }\n"
        "void vpmt_main(void) { c = vpmt_channel(); vpmt_spawn(blink, 0);\n"
        "  vpmt_spawn(logger, vpmt_param(\"server\", 0) ? &x : 0);\n"
        "  for (int i = 0; i < 10; i++) vpmt_work(100), vpmt_out(c, &i, 4); }";
    assert_contains(
        report_of(ALONE, program),
        "a/logger waits to receive on channel 32 at p.c:5, but a/vpmt_main finished after");
    report_of("node a program=p.c server=1\n", program);
    assert_passes();
}

TEST(a_spinning_process_is_named_with_those_that_it_starves)
{
    const char *report = report_of(
        ALONE, "static void loop(void *unused) { for (int i = 0; i < 9; i++) vpmt_sleep(30000);\n"
               "  for (;;) vpmt_work(100); }\n"
               "void vpmt_main(void) { vpmt_spawn(blink, 0); vpmt_spawn(loop, 0); }");
    assert_contains(report, "spinning  a/loop may be in an endless loop at p.c:6: from 270 ms on");
    assert_contains(report, "a/blink waits behind the busy task a/loop");
}

TEST(a_process_that_waits_its_turn_on_a_link_is_behind_the_one_that_holds_it)
{
    const char *report = report_of(
        PAIR, "static void send(void *unused) { vpmt_out(1, &x, 4); }\n"
              "void vpmt_main(void) { if (!vpmt_id()) vpmt_spawn(send, 0), vpmt_spawn(send, 0); }");
    assert_contains(report, "p[0]/send #1 waits to send to p[1] (finished) on link 1");
    assert_contains(report, "p[0]/send #2 waits for its turn after send #1");
}

TEST(input_that_has_come_for_an_alt_is_no_wait_while_another_process_computes)
{
    report_of(
        "node a program=p.c\nnode b program=p.c\nlink a.0 b.0 buffered\n",
        "static void listen(void *unused) { vpmt_alt((int[]){0}, 1, VPMT_FOREVER); }\n"
        "void vpmt_main(void) { if (vpmt_id()) { vpmt_sleep(500); vpmt_out(0, &x, 4); return; }\n"
        "  vpmt_spawn(listen, 0); vpmt_yield(); vpmt_work(9000000); }");
    assert_passes();
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--json"), "\"status\": \"ready\"");
}

TEST(a_bystander_that_has_finished_does_not_hide_a_deadlock_on_its_bus)
{
    assert_contains(
        report_of(
            "node a program=p.c\nnode b program=p.c\nnode c program=p.c\nbus line a.0 b.0 c.0\n",
            "void vpmt_main(void) { if (vpmt_id() == 2) return;\n"
            "  if (vpmt_id()) vpmt_receive(0, &x, 4); else vpmt_send(0, 1, &x, 4);\n"
            "  vpmt_receive(0, &x, 4); }"),
        "deadlock  no node is left to send on bus line");
}

TEST(processes_beyond_the_table_are_said_and_still_deadlock)
{
    static const char program[] =
        "static void idle(void *unused) { vpmt_server(); vpmt_in(vpmt_channel(), &x, 4); }\n"
        "static void send(void *unused) { vpmt_out(vpmt_id() ? 3 : 1, &x, 4); }\n"
        "void vpmt_main(void) { for (int i = 0; i < 3; i++) vpmt_spawn(idle, 0); vpmt_spawn(send, "
        "0); }";
    const char *report = report_of(PAIR "monitor reserve=4K\n", program);
    assert_contains(report, "p[0]/other and p[1]/other wait for each other, both sending");
    assert_contains(report, "too many tasks for its table of 4, so 1 more count together");
    assert_contains(report_of(PAIR "monitor reserve=2K\n", program), "Deadlock");
}

TEST(the_cycle_of_the_philosophers_goes_round_the_table)
{
    const char *report = report_of(
        ALONE,
        "static int take[3], give[3];\n"
        "static void lend(void *at) { vpmt_server(); for (;;) vpmt_out(take[(long)at], &x, 4), "
        "vpmt_in(give[(long)at], &x, 4); }\n"
        "static void dine(void *at) { const long i = (long)at, j = (i + 1) % 3;\n"
        "  for (int meal = 0;; meal++) { vpmt_sleep(1000 - vpmt_time() % 1000 + (meal < 5) * i * "
        "99);\n"
        "    vpmt_in(take[i], &x, 4); vpmt_sleep(9); vpmt_in(take[j], &x, 4);\n"
        "    vpmt_out(give[i], &x, 4); vpmt_out(give[j], &x, 4); } }\n"
        "void vpmt_main(void) { for (long i = 0; i < 3; i++) { take[i] = vpmt_channel();\n"
        "  give[i] = vpmt_channel(); vpmt_spawn(lend, (void *)i); vpmt_spawn(dine, (void *)i); } "
        "}");
    assert_contains(report,
                    "deadlock  a cycle of 6 tasks, a/lend #1 -> a/dine #1 -> a/lend #2 -> ");
}

TEST(a_halt_names_its_process)
{
    assert_contains(report_of(ALONE, "static void fail(void *unused) { vpmt_halt(\"no\"); }\n"
                                     "void vpmt_main(void) { vpmt_work(5); vpmt_spawn(fail, 0); }"),
                    " in fail at p.c:5: no");
}

TEST(a_process_is_named_as_its_source_spells_it)
{
    write_text("p.cpp", "#include <vpmt/node.h>\n"
                        "namespace app { static void pump(void *) { vpmt_work(5); } }\n"
                        "void vpmt_main() { vpmt_spawn(app::pump, nullptr); }\n");
    write_text("app.net", "node a program=p.cpp\n");
    run_expecting(0, "vpmt-run", "app.net", "-q");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--json"), "\"name\": \"pump\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heartbeat_does_not_hide_a_hang_or_date_it),
        cmocka_unit_test(a_heartbeat_on_another_node_leaves_a_deadlock_certain),
        cmocka_unit_test(a_request_that_is_repeated_in_vain_is_one_long_wait),
        cmocka_unit_test(processes_at_other_work_do_not_hide_a_lost_message),
        cmocka_unit_test(a_long_wait_that_may_be_for_results_is_no_finding_but_comes_first),
        cmocka_unit_test(keepalives_on_the_same_link_do_not_hide_a_lost_reply),
        cmocka_unit_test(a_listener_whose_sender_has_gone_quiet_is_told_of_vpmt_server),
        cmocka_unit_test(a_short_pause_is_no_hang_however_short_the_run),
        cmocka_unit_test(a_look_for_commands_between_other_work_is_no_wait),
        cmocka_unit_test(a_first_wait_for_a_process_that_is_still_at_work_is_no_hang),
        cmocka_unit_test(only_a_declared_server_may_wait_for_work_beside_a_heartbeat),
        cmocka_unit_test(a_spinning_process_is_named_with_those_that_it_starves),
        cmocka_unit_test(a_process_that_waits_its_turn_on_a_link_is_behind_the_one_that_holds_it),
        cmocka_unit_test(input_that_has_come_for_an_alt_is_no_wait_while_another_process_computes),
        cmocka_unit_test(a_bystander_that_has_finished_does_not_hide_a_deadlock_on_its_bus),
        cmocka_unit_test(processes_beyond_the_table_are_said_and_still_deadlock),
        cmocka_unit_test(the_cycle_of_the_philosophers_goes_round_the_table),
        cmocka_unit_test(a_halt_names_its_process),
        cmocka_unit_test(a_process_is_named_as_its_source_spells_it),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
