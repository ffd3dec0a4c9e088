/* The run that --save keeps, against really making the change in the simulator. */
#include "tests/support/test.h"

#include "base/text.h"
#include "host/trace/trace.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>
#include <unistd.h>

#define TOLERANCE 0.01 /* of the run's length */

/* Each program is a loop of 20 rounds. work() is twice as fast on a node that has haste=2. */
static void write_rounds(const char *helpers, const char *before, const char *round)
{
    char *source = string_printf(
        "static char b[200];\n"
        "static void work(int us) { vpmt_work(us / vpmt_param(\"haste\", 1)); }\n%s\n"
        "void vpmt_main(void) { int me = vpmt_id(); %s for (int i = 0; i < 20; i++) { %s } }\n",
        helpers, before, round);
    write_program("p.c", source);
    free(source);
}

/* Leaves run.vpmt, saved.vpmt and real.vpmt. */
static void hasten(const char *network, const char *node)
{
    char *description = string_printf("%sset %s haste=2 cpu=200MHz\n", network, node);
    char *change = string_printf("node:%s=2x", node);
    make_run("run.vpmt", network);
    make_run("real.vpmt", description);
    run_expecting(0, "vpmt-report", "run.vpmt", "--what-if", change, "--save", "saved.vpmt");
    free(description);
    free(change);
}

static struct trace *open_run(const char *path)
{
    struct error error;
    struct trace *trace;
    assert_ok(trace = trace_open(path, &(struct warnings){0}, &error));
    return trace;
}

/* In each half of the run, so that the order counts too. */
static void compare_node(const struct trace *saved, const struct trace *real, uint32_t node)
{
    const int64_t half = trace_run(real)->duration / 2;
    const double tolerance = TOLERANCE * 2 * (double)half;
    for (int64_t from = 0; from <= half; from += half) {
        assert_near(trace_usage(saved, node, from, from + half).busy,
                    trace_usage(real, node, from, from + half).busy, tolerance);
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
            assert_near(trace_lane_usage(saved, node, TRACK_LINKS, lane, from, from + half).busy,
                        trace_lane_usage(real, node, TRACK_LINKS, lane, from, from + half).busy,
                        tolerance);
            assert_near(trace_lane_usage(saved, node, TRACK_BUSES, lane, from, from + half).busy,
                        trace_lane_usage(real, node, TRACK_BUSES, lane, from, from + half).busy,
                        tolerance);
        }
    }
}

static void assert_like_the_real_change(void)
{
    static const char *const kinds[] = {"work_ns", "transfer_ns", "waiting_ns", "sleep_ns",
                                        "ended_ns"};
    struct trace *saved = open_run("saved.vpmt"), *real = open_run("real.vpmt");
    const struct run *run = trace_run(real);
    const double tolerance = TOLERANCE * (double)run->duration;
    assert_near(trace_run(saved)->duration, run->duration, tolerance);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        compare_node(saved, real, node);
    char *expected = strdup(json_from(json_report("real.vpmt"), "time"));
    const char *time = json_from(json_report("saved.vpmt"), "time");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_near(json_figure(time, kinds[i]), json_figure(expected, kinds[i]),
                    tolerance * (double)run->nodes.count);
    free(expected);
    trace_close(saved);
    trace_close(real);
}

static void hasten_buffered_receiver(void)
{
    write_rounds(
        "", "", "if (me) { vpmt_in(3, b, 4); work(1000); } else { work(800); vpmt_out(1, b, 4); }");
    hasten("pipe n 2 program=p.c buffered\nmonitor events=on\n", "n[1]");
}

TEST(a_receive_that_took_no_time_becomes_a_wait)
{
    hasten_buffered_receiver();
    assert_like_the_real_change();
    const char *report = json_report("saved.vpmt");
    assert_near(json_figure(json_node(report, "n[1]"), "busy_ns"), 10 * MS, 0.03 * MS);
    assert_contains(json_from(report, "bottleneck"), "\"node\": \"n[0]\"");
}

static bool sum_receives(void *sum, const struct event *event)
{
    *(int64_t *)sum += event->kind == EVENT_RECEIVE ? event->end - event->start : 0;
    return true;
}

TEST(a_message_moves_with_its_call)
{
    hasten_buffered_receiver();
    struct trace *saved = open_run("saved.vpmt");
    int64_t sum = 0;
    trace_visit_events(saved, 1, 0, INT64_MAX, sum_receives, &sum);
    assert_near(sum, (0.8 + 19 * 0.3) * MS, 0.1 * MS);
    trace_close(saved);
}

TEST(a_server_waits_in_its_alt_and_serves_in_the_new_order)
{
    static const char *const networks[] = {"star n 3 program=p.c latency=0us buffered\nmonitor\n",
                                           "star n 3 program=p.c latency=0us\nmonitor\n"};
    write_rounds("", "int links[] = {0, 1};",
                 "if (me) { work(me == 1 ? 1460 : 1000); vpmt_out(0, b, 4); vpmt_in(0, b, 4); }"
                 "else for (int j = 0; j < 2; j++) { int l = vpmt_alt(links, 2, VPMT_FOREVER);"
                 "vpmt_in(l, b, 4); work(100); vpmt_out(l, b, 4); }");
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        hasten(networks[i], "n[1]");
        assert_like_the_real_change();
    }
}

TEST(tasks_share_the_processor_and_wait_for_each_other)
{
    write_rounds("static int c;\n"
                 "static void reader(void *unused) { for (int i = 0; i < 20; i++) {"
                 "vpmt_in(3, b, 4); work(400); vpmt_out(c, b, 4); } }",
                 "if (me) { c = vpmt_channel(); vpmt_spawn(reader, 0); }",
                 "if (me) { vpmt_in(c, b, 4); work(800); } else { work(900); vpmt_out(1, b, 4); }");
    hasten("pipe n 2 program=p.c\nmonitor\n", "n[1]");
    assert_like_the_real_change();
    const char *task = strstr(json_node(json_report("saved.vpmt"), "n[1]"), "\"reader\"");
    assert_non_null(task);
    assert_near(json_figure(task, "busy_ns"), 4 * MS, 0.05 * MS);
}

TEST(senders_queue_for_a_bus_that_was_free)
{
    write_rounds("", "",
                 "if (me % 2) vpmt_receive(0, b, 100); else { work(me ? 100 : 1000); vpmt_send(0, "
                 "me + 1, b, 100); }");
    hasten("node n[4] program=p.c\nbus b n.0 speed=1M\nmonitor\n", "n[0]");
    assert_like_the_real_change();
}

TEST(a_poll_stays_as_busy_as_it_was)
{
    static const char *const pauses[] = {"vpmt_work(20)", "vpmt_sleep(20)"};
    for (size_t i = 0; i < COUNT_OF(pauses); i++) {
        char *round = string_printf(
            "if (me) { while (vpmt_alt(&link, 1, 0) < 0) %s; vpmt_in(3, b, 4); work(800); }"
            "else { work(1000); vpmt_out(1, b, 4); }",
            pauses[i]);
        write_rounds("", "int link = 3;", round);
        free(round);
        hasten("pipe n 2 program=p.c buffered\nmonitor\n", "n[1]");
        assert_like_the_real_change();
    }
}

TEST(a_heartbeat_stops_with_the_task_that_it_follows)
{
    write_rounds(
        "static int is_done;\n"
        "static void beat(void *unused) { while (!is_done) { vpmt_sleep(100); vpmt_work(2); } }",
        "if (me) vpmt_spawn(beat, 0); ",
        "if (me) { if (!i) vpmt_in(3, b, 4); work(400); vpmt_sleep(400); is_done = i == 19; }"
        "else { if (!i) { work(12000); vpmt_out(1, b, 4); } work(2400); }");
    hasten("pipe n 2 program=p.c\nmonitor\n", "n[0]");
    assert_like_the_real_change();
}

TEST(no_change_gives_back_every_track)
{
    hasten_buffered_receiver();
    run_expecting(0, "vpmt-report", "real.vpmt", "--what-if", "node:*=1x", "--save", "saved.vpmt");
    assert_like_the_real_change();
}

TEST(it_is_marked_as_predicted_wherever_it_is_shown)
{
    hasten_buffered_receiver();
    const char *output = unwrapped(run_expecting(0, "vpmt-report", "saved.vpmt"));
    assert_contains(output, "(predicted)");
    assert_contains(output, "node:n[1]=2x");
    output = json_report("saved.vpmt");
    assert_contains(output, "\"origin\": \"predicted\"");

    output = run_expecting(0, "vpmt-report", "run.vpmt", "saved.vpmt", "real.vpmt");
    assert_contains(output, "saved.vpmt  predicted");
    assert_contains(output, "real.vpmt   finished");
    output = json_from(json_report("run.vpmt", "saved.vpmt"), "origin");
    assert_memory_equal(output, "\"origin\": \"simulated\"", strlen("\"origin\": \"simulated\""));
    assert_contains(output, "\"origin\": \"predicted\"");
}

TEST(a_comparison_lists_only_the_nodes_that_changed)
{
    hasten_buffered_receiver();
    const char *output = run_expecting(0, "vpmt-report", "run.vpmt", "saved.vpmt", "real.vpmt");
    assert_contains(output, "n[1]");
    assert_null(strstr(output, "n[0]"));
    output = run_expecting(0, "vpmt-report", "run.vpmt", "saved.vpmt", "--all");
    assert_contains(output, "n[0]");
}

TEST(it_never_overwrites_its_source)
{
    static const char *const names[] = {"run.vpmt", "./run.vpmt", "alias.vpmt"};
    hasten_buffered_receiver();
    assert_int_equal(symlink("run.vpmt", "alias.vpmt"), 0);
    run_expecting(0, "cp", "run.vpmt", "copy.vpmt");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "links=2x", "--save", names[i]);
    run_expecting(0, "cmp", "run.vpmt", "copy.vpmt");
    run_expecting(1, "vpmt-report", "run.vpmt", "--what-if", "node:x=2x", "--save", "copy.vpmt");
    run_expecting(0, "cmp", "run.vpmt", "copy.vpmt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receive_that_took_no_time_becomes_a_wait),
        cmocka_unit_test(a_message_moves_with_its_call),
        cmocka_unit_test(a_server_waits_in_its_alt_and_serves_in_the_new_order),
        cmocka_unit_test(tasks_share_the_processor_and_wait_for_each_other),
        cmocka_unit_test(senders_queue_for_a_bus_that_was_free),
        cmocka_unit_test(a_poll_stays_as_busy_as_it_was),
        cmocka_unit_test(a_heartbeat_stops_with_the_task_that_it_follows),
        cmocka_unit_test(no_change_gives_back_every_track),
        cmocka_unit_test(it_is_marked_as_predicted_wherever_it_is_shown),
        cmocka_unit_test(a_comparison_lists_only_the_nodes_that_changed),
        cmocka_unit_test(it_never_overwrites_its_source),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
