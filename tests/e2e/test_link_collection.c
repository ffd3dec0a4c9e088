/* Transputers in vpmt-sim hang, and vpmt-collect reads them over linkops on loopback. */
#include "tests/support/test.h"

#include "base/output.h"
#include "tests/support/background.h"
#include "tests/support/description.h"
#include "tests/support/link_rig.h"
#include "tests/support/loopback.h"

#include <stdio.h>
#include <unistd.h>

static pid_t simulator;
static char source[64];

#define serve(bodies, ...)                                                                         \
    serve_list(bodies, (const char *[]){"vpmt-sim", "app.net", "--boot", "app.btl", "--linkops",   \
                                        "0", __VA_ARGS__, NULL})
#define collect(exit_code, ...)                                                                    \
    run_expecting(exit_code, "vpmt-collect", source, "--net", "app.net", __VA_ARGS__)
#define report(...) run_expecting(0, "vpmt-report", __VA_ARGS__)

static void serve_list(const char *const *bodies, const char *const *arguments)
{
    struct error error;
    struct buffer stream = {0};
    link_rig_stream(described(RIG_MESH RIG_MONITOR), bodies, &stream);
    assert_ok(output_write_file("app.btl", stream.data, stream.size, &error));
    buffer_free(&stream);

    simulator = start_logged(arguments, "sim.log");
    wait_for_logged(PATIENCE_SECONDS, "sim.log", "until Ctrl+C");
    assert_int_equal(sscanf(strstr(read_text("sim.log"), "linkops:"), "%63s", source), 1);
}

static int stop_serving(void **state)
{
    (void)state;
    stop_process(&simulator, SIGINT);
    return 0;
}

/* The first finding, from its kind up to its text, with no white space. */
static const char *finding(void)
{
    static struct buffer text;
    const char *all = strstr(report("run.vpmt", "--json"), "\"findings\"");
    assert_non_null(all);
    buffer_clear(&text);
    for (const char *at = all; *at && strncmp(at, "\"text\"", 6) != 0; at++)
        if (!strchr(" \n\"", *at))
            buffer_add(&text, at, 1);
    return buffer_text(&text);
}

static void assert_cycle_named(void)
{
    assert_contains(finding(), "kind:deadlock");
    assert_contains(finding(), "[g[0][0],g[0][1],g[0][2],g[1][2],g[2][2],g[2][1],g[2][0],g[1][0]]");
}

TEST(a_deadlocked_mesh_is_collected_twice_and_its_cycle_named)
{
    serve(link_rig_deadlock, "-q");
    assert_contains(collect(0, "-o", "run.vpmt"), "9 nodes blocked");
    assert_cycle_named();
    collect(0, "-o", "again.vpmt");
    run_expecting(0, "cmp", "run.vpmt", "again.vpmt");

    const char *checked = collect(0, "--check");
    assert_contains(checked, "resetting the network");
    assert_contains(checked, "9 of 9 nodes and 12 of 12 wires");
}

/* Every node's list of waits, with their tasks, channels and places. The caller frees it. */
static char *waits_of(const char *path)
{
    struct buffer text = {0};
    const char *at = report(path, "--json");
    for (const char *end; (at = strstr(at, "\"waits\"")) && (end = strstr(at, "\"stack\""));
         at = end)
        buffer_add(&text, at, (size_t)(end - at));
    return text.data;
}

TEST(a_link_shows_what_the_simulator_does_on_either_board)
{
    static const char *const boards[] = {"-q", "--subsystem"};
    const char *bodies[9];
    memcpy(bodies, link_rig_deadlock, sizeof bodies);
    bodies[4] = RIG_INNER_WAITS;
    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        serve(bodies, "-o", "memory", boards[i]);
        run_expecting(0, "vpmt-collect", "memory", "-o", "folder.vpmt");
        char *expected = waits_of("folder.vpmt");
        assert_contains(expected, "0x8000a008");
        assert_contains(expected, "0x80000308");
        assert_contains(collect(0, "-o", "run.vpmt"), "9 nodes blocked");
        char *found = waits_of("run.vpmt");
        assert_string_equal(found, expected);
        assert_contains(finding(), "kind:starved,nodes:[g[1][1]]");
        collect(0, "-o", "again.vpmt");
        run_expecting(0, "cmp", "run.vpmt", "again.vpmt");
        free(expected);
        free(found);
        stop_serving(NULL);
    }
}

TEST(a_dead_node_in_a_subsystem_makes_the_collection_partial)
{
    serve(link_rig_deadlock, "--subsystem", "--dead", "g[1][1]");
    assert_contains(collect(3, "--subsystem"), "g[1][1] is missing: it does not answer");
    assert_cycle_named();
    assert_contains(collect(1, "--subsystem", "--check"), "g[1][1]: it does not answer");
}

TEST(the_subsystem_port_can_be_left_alone)
{
    serve(link_rig_deadlock, "--subsystem");
    assert_contains(collect(3, "--no-subsystem"), "leave out --no-subsystem");
}

TEST(a_halt_or_a_timer_in_the_cycle_is_no_deadlock)
{
    const char *bodies[9];
    memcpy(bodies, link_rig_deadlock, sizeof bodies);
    bodies[8] = "sethalterr; seterr";
    serve(bodies, "-q");
    assert_contains(collect(0, "-o", "run.vpmt"), "1 node halted, 8 blocked");
    assert_contains(finding(), "kind:halted,nodes:[g[2][2]");
    assert_contains(report("run.vpmt"), "0x8000080");
    stop_serving(NULL);

    bodies[8] = "talt; ldc in3; ldc 1; enbc; ldtimer; adc 100000000; ldc 1; enbt; taltwt";
    serve(bodies, "--until", "2s");
    collect(0, "-o", "run.vpmt");
    assert_null(strstr(report("run.vpmt", "--json"), "\"deadlock\""));
}

TEST(what_cannot_work_is_refused_with_the_reason)
{
    described(RIG_MESH);
    const struct listener silent = listen_on_loopback("linkops");
    snprintf(source, sizeof source, "%s", silent.source);
    assert_contains(collect(1, "--timeout", "100ms"), "does not reply");
    assert_contains(run_expecting(1, "vpmt-collect", source), "add --net");
    assert_contains(run_expecting(2, "vpmt-collect", source, "--check"), "add --net");
    assert_contains(collect(1, "--wait"), "leave it out");
    close(silent.socket);
    assert_contains(collect(1, "--check"), "refused the connection");

    write_text("plain", "text");
    assert_contains(run_expecting(2, "vpmt-collect", "plain", "--subsystem"), "linkops: or link:");
    snprintf(source, sizeof source, "link:plain");
    assert_contains(collect(1, "-q"), "plain is not a transputer link");
    assert_string_equal(read_text("plain"), "text");
    snprintf(source, sizeof source, "link:absent");
    assert_contains(collect(1, "-q"), "there is no link device absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_deadlocked_mesh_is_collected_twice_and_its_cycle_named,
                                  stop_serving),
        cmocka_unit_test_teardown(a_link_shows_what_the_simulator_does_on_either_board,
                                  stop_serving),
        cmocka_unit_test_teardown(a_dead_node_in_a_subsystem_makes_the_collection_partial,
                                  stop_serving),
        cmocka_unit_test_teardown(the_subsystem_port_can_be_left_alone, stop_serving),
        cmocka_unit_test_teardown(a_halt_or_a_timer_in_the_cycle_is_no_deadlock, stop_serving),
        cmocka_unit_test(what_cannot_work_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
