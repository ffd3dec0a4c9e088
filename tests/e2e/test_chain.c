/* The commands, chained as a user chains them. */
#include "tests/support/test.h"

#include <stdio.h>
#include <unistd.h>
#include <vpmt/memory.h>
#include <vpmt/region.h>

#define DUMP ("memory/" VPMT_FOLDER_DUMP)

static void simulate_pipeline(void)
{
    run_expecting(0, "vpmt-net", "instrument", source_path("examples/pipeline/pipeline.net"), "-o",
                  "app.mon.net");
    run_expecting(0, "vpmt-sim", "app.mon.net", "-o", "memory");
}

/* Writes app.net, whose nodes all have this body for vpmt_main. */
static void write_pipe(const char *more_description, const char *body)
{
    struct buffer text = {0};
    buffer_printf(
        &text, "#include <vpmt/node.h>\nvoid vpmt_main(void) { int x = 0; (void)x; %s }\n", body);
    write_text("app.c", buffer_text(&text));
    buffer_clear(&text);
    buffer_printf(&text, "pipe p 2 program=app.c\n%s\n", more_description);
    write_text("app.net", buffer_text(&text));
    buffer_free(&text);
}

TEST(the_four_commands_end_in_a_picture)
{
    simulate_pipeline();
    assert_contains(run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt"),
                    "8 nodes finished");
    run_expecting(0, "vpmt-view", "run.vpmt", "--select", "stage[5]", "--screenshot", "run.png");
    assert_memory_equal(read_text("run.png"), "\x89PNG", 4);
}

TEST(each_example_checks_its_own_answer)
{
    static const struct {
        const char *net, *says, *verdict;
    } examples[] = {
        {"examples/mandelbrot/mandelbrot.net", "the picture is right", "13 nodes finished"},
        {"examples/stencil/stencil.net", "the tile is right", "256 nodes finished"},
        {"examples/pipeline/pipeline.net", "all 300 blocks are right", "8 nodes finished"},
        {"examples/deadlock/deadlock.net", "sum.c:12", "Deadlock"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *output = run_expecting(0, "vpmt-run", source_path(examples[i].net), "--events");
        assert_contains(output, examples[i].says);
        assert_contains(output, examples[i].verdict);
    }
    assert_contains(
        run_expecting(0, "vpmt-run", source_path("examples/deadlock/deadlock.net"), "-D", "SLIP=0"),
        "all 60 sums are right");
}

TEST(the_same_input_gives_the_same_bytes)
{
    const char *net = source_path("examples/mandelbrot/mandelbrot.net");
    run_expecting(0, "vpmt-run", net, "--events", "-o", "first.vpmt");
    run_expecting(0, "vpmt-run", net, "--events", "-o", "second.vpmt");
    run_expecting(0, "cmp", "first.vpmt", "second.vpmt");
}

TEST(a_run_that_is_cut_off_lasts_until_then)
{
    run_expecting(0, "vpmt-run", source_path("examples/pipeline/pipeline.net"), "--until", "100ms");
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_near(json_figure(json, "duration_ns"), 1e8, 1e4);
    assert_null(strstr(json, "deadlock"));
    int whole_nodes = 0;
    for (const char *at = json; (at = strstr(at, "\"unknown_ns\": 0, \"efficiency\"")); at++)
        whole_nodes++;
    assert_int_equal(whole_nodes, 8);
}

TEST(without_a_monitor_line_collection_says_how_to_add_it)
{
    simulate_pipeline();
    run_expecting(0, "vpmt-sim", source_path("examples/pipeline/pipeline.net"), "-o", "memory");
    const char *output = run_expecting(1, "vpmt-collect", "memory", "-o", "none.vpmt");
    assert_contains(output, "nothing was monitored");
    assert_contains(output, "vpmt-net instrument");
    assert_int_not_equal(access("none.vpmt", F_OK), 0);
}

TEST(a_damaged_region_gives_a_partial_trace_and_exit_3)
{
    simulate_pipeline();
    FILE *dump = fopen(DUMP, "r+b");
    assert_non_null(dump);
    fseek(dump, 2 * VPMT_DEFAULT_RESERVE, SEEK_SET);
    fputs("scribbled by a wild pointer", dump);
    fclose(dump);
    assert_contains(run_expecting(3, "vpmt-collect", "memory", "-o", "run.vpmt"),
                    "stage[2] is missing");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), "1 node missing, 7 finished");
}

TEST(a_failed_collection_leaves_the_old_trace_and_the_input_alone)
{
    simulate_pipeline();
    write_text("old.vpmt", "precious");
    assert_contains(run_expecting(1, "vpmt-collect", "nowhere", "-o", "old.vpmt"), "nowhere");
    assert_string_equal(read_text("old.vpmt"), "precious");
    assert_contains(run_expecting(1, "vpmt-collect", "memory", "-o", DUMP), "is an input");
    assert_contains(run_expecting(1, "vpmt-collect", "memory", "-o", "/dev/full"), "space");
    run_expecting(0, "vpmt-collect", DUMP, "-o", "alone.vpmt");
    assert_contains(run_expecting(2, "vpmt-run", "app.mon.net", "-o", "app.mon.net"),
                    "another name");
}

TEST(a_node_that_sleeps_for_ever_is_blocked_and_starves_its_senders)
{
    write_pipe("", "if (vpmt_id()) vpmt_sleep(VPMT_FOREVER);");
    assert_contains(run_expecting(0, "vpmt-run", "app.net"),
                    "blocked   p[1] waits for ever at app.c:2");
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    assert_contains(json, "\"forever\"");
    assert_contains(json, "\"findings\": []");
    write_pipe("", "if (vpmt_id()) vpmt_sleep(VPMT_FOREVER); vpmt_out(1, &x, 1);");
    assert_contains(run_expecting(0, "vpmt-run", "app.net"), "starved   p[0] waits to send");
}

TEST(a_frozen_log_is_not_taken_for_a_node_that_still_runs)
{
    write_pipe("", "vpmt_work(1000); if (!vpmt_id()) vpmt_freeze(\"odd\"); vpmt_work(1000);");
    const char *output = run_expecting(0, "vpmt-run", "app.net");
    assert_contains(output, "Frozen after 2 ms");
    assert_contains(output, "p[0] froze its log after 1 ms, and is unknown from then on: odd");
}

TEST(a_run_that_is_cut_off_while_all_wait_is_not_called_stuck)
{
    static const char *const bodies[] = {"for (;;) vpmt_sleep(900);",
                                         "static char big[100000]; if (vpmt_id()) vpmt_in(3, big, "
                                         "sizeof big); else vpmt_out(1, big, sizeof big);"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        write_pipe("", bodies[i]);
        assert_contains(run_expecting(0, "vpmt-run", "app.net", "--until", "10ms"),
                        "Still running after 10 ms");
    }
}

TEST(a_slip_with_a_link_gets_a_hint)
{
    write_pipe("", "if (vpmt_id()) vpmt_in(0, &x, 1); else vpmt_out(1, &x, 1);");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "app.net")),
                    "did it mean link 3, where p[0] is sending?");
    write_pipe("", "vpmt_work(50); if (vpmt_id()) vpmt_in(3, &x, 1);");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "app.net")),
                    "p[0] has no send on record");
    write_pipe("", "if (!vpmt_id()) vpmt_out(1, &x, 1); else for (;;) vpmt_in(3, &x, 1);");
    assert_null(strstr(unwrapped(run_expecting(0, "vpmt-run", "app.net")), "no send on record"));
}

TEST(a_node_that_is_unmonitored_on_purpose_is_no_loss)
{
    write_pipe("set p[1] reserve=0", "vpmt_work(100);");
    const char *output = run_expecting(0, "vpmt-run", "app.net");
    assert_contains(output, "p[1] is missing: it is not monitored (reserve=0)");
    assert_null(strstr(output, "warning"));
    write_pipe("monitor reserve=0", "vpmt_work(100);");
    assert_contains(run_expecting(1, "vpmt-run", "app.net"), "every node has reserve=0");
}

TEST(vpmt_run_refuses_a_bad_request_before_it_simulates)
{
    static const struct {
        const char *option, *value, *says;
        int exit_code;
    } requests[] = {
        {"-o", "no/folder.vpmt", "cannot write", 1}, {"-o", "-", "must name a file", 2},
        {"-o", ".", "must name a file", 2},          {"--until", "50", "needs a unit", 2},
        {"--until", "0", "later time", 2},           {"--seed", "x", "--seed", 2}};
    write_pipe("", "vpmt_printf(\"hello\\n\");");
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        const char *output = run_expecting(requests[i].exit_code, "vpmt-run", "app.net",
                                           requests[i].option, requests[i].value);
        assert_contains(output, requests[i].says);
        assert_null(strstr(output, "vpmt-sim"));
    }
    assert_contains(run_expecting(0, "vpmt-run", "app.net"), "hello");
    assert_null(strstr(run_expecting(0, "vpmt-run", "app.net", "-q"), "hello"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_four_commands_end_in_a_picture),
        cmocka_unit_test(each_example_checks_its_own_answer),
        cmocka_unit_test(the_same_input_gives_the_same_bytes),
        cmocka_unit_test(a_run_that_is_cut_off_lasts_until_then),
        cmocka_unit_test(without_a_monitor_line_collection_says_how_to_add_it),
        cmocka_unit_test(a_damaged_region_gives_a_partial_trace_and_exit_3),
        cmocka_unit_test(a_failed_collection_leaves_the_old_trace_and_the_input_alone),
        cmocka_unit_test(a_node_that_sleeps_for_ever_is_blocked_and_starves_its_senders),
        cmocka_unit_test(a_frozen_log_is_not_taken_for_a_node_that_still_runs),
        cmocka_unit_test(a_run_that_is_cut_off_while_all_wait_is_not_called_stuck),
        cmocka_unit_test(a_slip_with_a_link_gets_a_hint),
        cmocka_unit_test(a_node_that_is_unmonitored_on_purpose_is_no_loss),
        cmocka_unit_test(vpmt_run_refuses_a_bad_request_before_it_simulates),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
