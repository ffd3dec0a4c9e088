/* Small programs that each need one part of the replay's model, against really making the change.
 * In each, W() is work that `m=1` halves. */
#include "tests/support/test.h"

#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

struct outcome {
    double real, predicted, width; /* in points: hundredths of the unchanged run's length */
};

static double length_of(const char *description)
{
    const struct simulation run = simulate_with(description, (struct sim_options){0});
    assert_int_not_equal(run.status, SIM_HALTED);
    return (double)run.end_ns;
}

static void write_body(const char *functions, const char *body)
{
    char *text =
        string_printf("static char b[64];\nstatic int me, m;\n"
                      "#define W(us) vpmt_work((us) * m / 2)\n%s\n"
                      "void vpmt_main(void) {\nme = vpmt_id(), m = vpmt_param(\"m\", 2);\n%s\n}\n",
                      functions, body);
    write_program("p.c", text);
    free(text);
}

/* Makes those nodes twice as fast, and leaves the unchanged run in run.vpmt. */
static struct outcome double_speed(const char *description, const char *nodes, const char *change)
{
    char *changed = string_printf("monitor\n%s\nset %s m=1 cpu=200MHz\n", description, nodes);
    char *unchanged = string_printf("monitor\n%s\n", description);
    const double after = length_of(changed), before = length_of(unchanged);
    free(changed);
    free(unchanged);
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    const char *what_if = strstr(json_report("run.vpmt", "--what-if", change), "\"what_if\":");
    assert_non_null(what_if);
    return (struct outcome){
        100 * (1 - after / before), 100 * (1 - json_figure(what_if, "duration_ns") / before),
        100 * (json_figure(what_if, "most_ns") - json_figure(what_if, "least_ns")) / before};
}

static void assert_gains(struct outcome outcome, double about)
{
    assert_near(outcome.real, about, 2);
    assert_near(outcome.predicted, outcome.real, 1);
}

TEST(a_bus_transfer_of_under_a_tick_still_joins_its_calls)
{
    write_body("", "for (int i = 0; i < 50; i++)\n"
                   "    if (me) { vpmt_receive(0, b, 2); W(1000); vpmt_send(0, 0, b, 2); }\n"
                   "    else for (int k = 1; k < 3; k++) {\n"
                   "        vpmt_send(0, k, b, 2); W(200); vpmt_receive(0, b, 2); }");
    assert_gains(double_speed("node n[3] program=p.c\nbus b n.0 speed=100M", "n", "node:*=2x"), 50);
    assert_gains(
        double_speed("node n[3] program=p.c clock=32768Hz\nbus b n.0 speed=1M", "n", "node:*=2x"),
        48);
}

TEST(a_heartbeat_that_stops_on_a_flag_does_not_set_the_length)
{
    write_body("static int done;\n"
               "static void beat(void *unused) { while (!done) { vpmt_sleep(2000); W(10); } }",
               "vpmt_spawn(beat, 0);\n"
               "for (int i = 0; i < 100; i++) { W(500); vpmt_yield(); }\n"
               "done = 1;");
    assert_gains(double_speed("node n program=p.c", "n", "node:n=2x"), 48);
}

TEST(a_period_is_told_from_a_delay)
{
    write_body("",
               "for (int i = 1; i <= 50; i++) { W(600); vpmt_sleep(i * 1000L - vpmt_time()); }");
    const struct outcome period = double_speed("node n program=p.c", "n", "node:n=2x");
    assert_gains(period, 0);
    assert_near(period.width, 0, 0);
    write_body("", "for (int i = 1; i <= 50; i++) { W(600); vpmt_sleep(400); }");
    assert_gains(double_speed("node n program=p.c", "n", "node:n=2x"), 30);
}

TEST(a_task_that_falls_behind_would_keep_to_its_period_again)
{
    write_body("", "for (int i = 1; i <= 50; i++) {\n"
                   "    W(i < 3 ? 200 : 1500); vpmt_yield();\n"
                   "    const long early = i * 1000L - (long)vpmt_time();\n"
                   "    if (early > 0) vpmt_sleep(early); }");
    assert_gains(double_speed("node n program=p.c", "n", "node:n=2x"), 32);
}

TEST(the_work_between_the_tries_of_a_poll_gets_faster_too)
{
    write_body("", "int link = 3;\n"
                   "for (int i = 0; i < 50; i++) {\n"
                   "    if (me) { while (vpmt_alt(&link, 1, 0) < 0) W(80); vpmt_in(3, b, 4); }\n"
                   "    W(me == 1 ? 240 : me ? 320 : 40);\n"
                   "    if (me < 2) vpmt_out(1, b, 4); }");
    assert_gains(double_speed("pipe n 3 program=p.c", "n[2]", "node:n[2]=2x"), 13);
}

TEST(an_alt_takes_the_local_sender_that_has_waited_longest)
{
    write_body("static int c[2];\n"
               "static void fast(void *unused) {\n"
               "    for (int i = 0; i < 20; i++) { W(400); vpmt_out(c[0], b, 4); } }\n"
               "static void slow(void *unused) {\n"
               "    for (int i = 0; i < 20; i++) { vpmt_sleep(600); vpmt_out(c[1], b, 4); } }",
               "c[0] = vpmt_channel(), c[1] = vpmt_channel();\n"
               "vpmt_spawn(fast, 0), vpmt_spawn(slow, 0);\n"
               "for (int i = 0; i < 40; i++) {\n"
               "    vpmt_in(c[vpmt_alt(c, 2, VPMT_FOREVER)], b, 4); W(200); }");
    assert_gains(double_speed("node n program=p.c", "n", "node:n=2x"), 27);
}

TEST(a_server_that_is_left_waiting_serves_in_the_new_order)
{
    write_body("",
               "int links[] = {0, 1, 2, 3, 4, 5};\n"
               "for (int i = 0; me && i < 20; i++) {\n"
               "    W(me == 6 ? 4000 : 600 + 100 * me); vpmt_out(0, b, 4); vpmt_in(0, b, 4); }\n"
               "if (!me) for (vpmt_server();;) {\n"
               "    const int link = vpmt_alt(links, 6, VPMT_FOREVER);\n"
               "    vpmt_in(link, b, 4); W(100); vpmt_out(link, b, 4); }");
    assert_gains(double_speed("star n 7 program=p.c", "n[6]", "node:n[6]=2x"), 48);
    assert_gains(double_speed("star n 7 program=p.c buffered", "n[6]", "node:n[6]=2x"), 48);
}

TEST(a_sleep_just_before_an_alt_is_not_its_wait)
{
    write_body(
        "", "int links[] = {0, 1};\n"
            "for (int i = 0; i < 30; i++) {\n"
            "    if (me) { W(1000); vpmt_out(0, b, 4); continue; }\n"
            "    W(2000); vpmt_sleep(2000);\n"
            "    for (int k = 0; k < 2; k++) vpmt_in(vpmt_alt(links, 2, VPMT_FOREVER), b, 4); }");
    assert_gains(double_speed("star n 3 program=p.c buffered", "n[0]", "node:n[0]=2x"), 25);
    assert_gains(double_speed("star n 3 program=p.c buffered", "n[1]", "node:n[1]=2x"), 0);
}

TEST(the_best_node_of_a_farm_is_the_one_that_does_most_jobs)
{
    write_body("", "int links[] = {0, 1, 2}, job = 0;\n"
                   "while (me) {\n"
                   "    vpmt_out(0, b, 4); vpmt_in(0, &job, 4);\n"
                   "    if (job < 0) return;\n"
                   "    W(me == 3 ? 1000 : 2600 + 200 * me); }\n"
                   "for (int i = 0; i < 203; i++) {\n"
                   "    const int link = vpmt_alt(links, 3, VPMT_FOREVER);\n"
                   "    vpmt_in(link, b, 4); job = i < 200 ? i : -1; vpmt_out(link, &job, 4); }");
    const struct outcome outcome = double_speed("star n 4 program=p.c", "n[3]", "node:n[3]=2x");
    assert_gains(outcome, 37);
    assert_near(outcome.width, 0, 6);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), "bottleneck  n[3]: it does");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bus_transfer_of_under_a_tick_still_joins_its_calls),
        cmocka_unit_test(a_heartbeat_that_stops_on_a_flag_does_not_set_the_length),
        cmocka_unit_test(a_period_is_told_from_a_delay),
        cmocka_unit_test(a_task_that_falls_behind_would_keep_to_its_period_again),
        cmocka_unit_test(the_work_between_the_tries_of_a_poll_gets_faster_too),
        cmocka_unit_test(an_alt_takes_the_local_sender_that_has_waited_longest),
        cmocka_unit_test(a_server_that_is_left_waiting_serves_in_the_new_order),
        cmocka_unit_test(a_sleep_just_before_an_alt_is_not_its_wait),
        cmocka_unit_test(the_best_node_of_a_farm_is_the_one_that_does_most_jobs),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
