/* Real images on meshes of QEMU machines, collected through the root's serial port. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/process.h"
#include "host/trace/task_events.h"
#include "tests/support/background.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define MESH "mesh g 2x2 program=mishap.c\n"
#define PASSED ":  -5|7  |0bee|-01|x% passed\n"

static pid_t mesh;

static void describe(const char *text)
{
    run_expecting(0, "cp", source_path("tests/e2e/programs/mishap.c"), ".");
    run_expecting(0, "cp", source_path("examples/pipeline/stage.c"), ".");
    write_text("app.net", text);
    run_expecting(0, "vpmt-net", "instrument", "app.net");
}

static void start_mesh(void)
{
    struct error error;
    run_expecting(0, "make", "-C", "fw", "-f", "vpmt.mk");
    run_expecting(0, "find", "fw", "-name", "console-*", "-delete");
    assert_ok(process_start((const char *[]){source_path("scripts/qemu-mesh"), "fw", NULL},
                            (const int[]){-1, -1, -1}, &mesh, &error));
}

static void start(const char *target, const char *description)
{
    describe(description);
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", target, "-o", "fw");
    start_mesh();
}

static int stop_mesh(__attribute__((unused)) void **state)
{
    stop_process(&mesh, SIGTERM);
    return unsetenv("LATE");
}

/* The root's console also holds frames, and so zeros. */
static int count_said(int node, const char *text)
{
    char path[32];
    struct buffer said = {0};
    struct error not_yet;
    int count = 0;
    snprintf(path, sizeof path, "fw/console-%d.txt", node);
    if (file_read(path, SIZE_MAX / 2, &said, &not_yet))
        for (size_t at = 0; at < said.size; at++)
            count += strncmp(said.data + at, text, strlen(text)) == 0;
    buffer_free(&said);
    return count;
}

static void await(int node, const char *text, int count)
{
    wait_or_say(120, count_said(node, text) >= count && access("fw/host", F_OK) == 0,
                "node %d never said \"%s\"", node, text);
}

static void await_all(int count)
{
    for (int node = 0; node < 4; node++)
        await(node, PASSED, count);
}

#define collect(...)                                                                               \
    (run_expecting(0, "vpmt-collect", "fw/host", "-o", "run.vpmt", "--net", __VA_ARGS__),          \
     unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")))

static void assert_json(const char *part, int expected)
{
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--json");
    int count = 0;
    for (const char *at = json; (at = strstr(at, part)); at++)
        count++;
    if (count != expected)
        fail_msg("%s is there %d times, not %d:\n%s", part, count, expected, json);
}

TEST(a_run_with_a_late_node_finishes_and_runs_again_when_rearmed)
{
    setenv("LATE", "3:2", 1);
    start("cortex-m", MESH);
    for (int run = 1; run <= 2; run++) {
        await_all(run);
        assert_contains(collect("app.net", "--wait", "--rearm"), "4 nodes finished");
        assert_json("\"messages\": 20,", 1);
        assert_json("\"bytes\": 6000,", 1);
        assert_json("\"busy_ns\": 0,", 0);
    }
}

/* No event names the point, and the log has long lost the first message. */
TEST(a_programs_own_checks_are_collected)
{
    write_text("checks.c", "#include <vpmt/node.h>\n"
                           "void vpmt_main(void) {\n"
                           "    const long peer = 1 - vpmt_id();\n"
                           "    char byte = 0;\n"
                           "    for (int i = 0; i < 200; i++) {\n"
                           "        vpmt_expect(&peer, i > 0 || peer);\n"
                           "        if (peer) vpmt_out(0, &byte, 1); else vpmt_in(0, &byte, 1);\n"
                           "        vpmt_pass(\"step\");\n"
                           "    }\n"
                           "}\n");
    start("cortex-m",
          "monitor events=on reserve=16K\nnode n[2] program=checks.c\nlink n[0].0 n[1].0\n");
    wait_until(access("fw/host", F_OK) == 0);
    const char *text = collect("app.net", "--wait");
    assert_contains(text, "step at checks.c:8: 200 on n[0] and n[1]");
    assert_contains(text, "n[1] received from n[0] after");
    assert_contains(text, "vpmt_expect() at checks.c:6 does not allow");
    assert_json("\"event_log\": \"partial\"", 1);
}

TEST(a_deadlock_ends_a_wait_over_lines_that_lose_bytes)
{
    char *board = string_printf("#define vpmt_board_receive receive\n"
                                "#include \"%s\"\n"
                                "#undef vpmt_board_receive\n"
                                "int vpmt_board_receive(uint32_t uart) {\n"
                                "    static uint32_t seed;\n"
                                "    const int byte = receive(uart);\n"
                                "    if (byte >= 0) seed = seed * 1664525 + 1013904223;\n"
                                "    return byte >= 0 && seed >> 22 == 0 ? receive(uart) : byte;\n"
                                "}\n",
                                source_path("target/ports/cortex-m/mps2-an385.c"));
    assert_non_null(board);
    write_text("lossy.c", board);
    free(board);
    run_expecting(0, "cp", source_path("target/ports/cortex-m/mps2-an385.ld"), "lossy.ld");
    describe(MESH "set g mishap=1\n");
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", "cortex-m", "--board",
                  "lossy.c", "--uarts", "5", "-o", "fw");
    start_mesh();
    wait_until(access("fw/host", F_OK) == 0);
    assert_contains(collect("app.net", "--wait"), "Deadlock");
    assert_json("\"status\": \"blocked\", \"busy_ns\"", 4);
    assert_json("\"bytes\": 6000,", 1);
}

TEST(a_faulted_node_and_a_spinning_one_answer_and_forward)
{
    start("mps2-an385", MESH "set g[0][1] mishap=3\nset g[1][0] mishap=2\nset g[1][1] mishap=1\n");
    await_all(1);
    await(1, "halted", 1);
    assert_contains(collect("app.net", "--wait"), "HardFault: bus error at 0xf0000000");
    assert_json("\"status\": \"halted\", \"busy_ns\"", 1);
    assert_json("\"status\": \"running\", \"busy_ns\"", 1);
    assert_json("\"status\": \"blocked\", \"busy_ns\"", 1);
}

TEST(stack_overflows_are_named_in_an_m0_build)
{
    start("cortex-m0", MESH "set g stack=4K\nset g[0][1] mishap=4\nset g[1][1] mishap=6\n");
    await(1, "halted: stack overflow", 1);
    await(3, "halted: stack overflow", 1);
    assert_contains(collect("app.net"), "stack overflow");
    assert_json("\"status\": \"halted\", \"busy_ns\"", 2);
}

TEST(a_log_outlives_a_watchdog_reset)
{
    start("cortex-m", MESH "set g[1][1] mishap=5\n");
    await_all(1);
    await(3, "is kept", 1);
    assert_contains(collect("app.net", "--wait"), "reset");
    assert_json("\"bytes\": 6000,", 1);
    assert_int_equal(count_said(3, PASSED), 1);
}

TEST(a_program_starts_again_after_a_reset_if_asked_to)
{
    write_text("again.c", "#include <vpmt/node.h>\n"
                          "void vpmt_board_reset(void);\n"
                          "void vpmt_main(void) {\n"
                          "    static int runs __attribute__((section(\".noinit\")));\n"
                          "    char byte = 'a' + runs++;\n"
                          "    for (; vpmt_id() == 0; vpmt_printf(\"got %c\\n\", byte))\n"
                          "        vpmt_in(1, &byte, 1);\n"
                          "    vpmt_out(3, &byte, 1);\n"
                          "    while (runs < 3) vpmt_board_reset();\n"
                          "}\n");
    start("riscv", "pipe p 2 program=again.c\nmonitor on_reset=continue\n");
    await(0, "got a\ngot b\ngot c\n", 1);
    collect("app.net");
    assert_json("\"messages\": 3,", 1);
}

TEST(a_risc_v_pipeline_checks_its_blocks)
{
    start("riscv", "pipe stage 2 program=stage.c blocks=20\n");
    await(1, "all 20 blocks are right", 1);
    assert_contains(collect("app.net", "--wait"), "2 nodes finished");
    assert_json("\"bytes\": 1280,", 1);
}

/* Each node sends 300 bytes to node 0, which takes them in two parts. Node 0 is the only one with
 * a wire, on link 9, to node 3. Node 2 falls dead at the end if it is told to. */
static void write_bus_program(void)
{
    write_text("bus.c",
               "#include <vpmt/node.h>\n"
               "void vpmt_main(void) {\n"
               "    unsigned char bytes[300];\n"
               "    long from;\n"
               "    for (int i = 0; i < 300; i++) bytes[i] = i * vpmt_id();\n"
               "    if (vpmt_id() > 0) vpmt_send(0, 0, bytes, 300);\n"
               "    for (int n = 0; vpmt_id() == 0 && n < 3; n++) {\n"
               "        const int link = n < 2 ? 0 : 9;\n"
               "        vpmt_assert(vpmt_alt(&link, 1, VPMT_FOREVER) == 0);\n"
               "        from = vpmt_receive(link, bytes, 100);\n"
               "        vpmt_assert(vpmt_receive(link, bytes + 100, 200) == from);\n"
               "        for (int i = 0; i < 300; i++) vpmt_assert(bytes[i] == (i * from & 255));\n"
               "    }\n"
               "    vpmt_printf(\"done\\n\");\n"
               "    if (vpmt_param(\"dies\", 0)) *(volatile int *)0x40004008 = 0;\n"
               "}\n");
}

#define BUS "node n[4] program=bus.c\nlink n[0].9 n[3].0\nbus field n[0].0 n[1].0 n[2].0"

TEST(the_cable_is_on_a_bus_with_a_dead_member)
{
    write_bus_program();
    start("cortex-m", BUS " host\nset n[2] dies=1\n");
    for (int node = 0; node < 4; node++)
        await(node, "done", 1);
    assert_contains(unwrapped(run_expecting(3, "vpmt-collect", "fw/host", "--net", "app.net")),
                    "n[2] is missing: it does not answer on bus field");
    assert_json("\"status\": \"finished\", \"busy_ns\"", 3);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), "aligned to within");
}

TEST(a_controller_relays_onto_a_bus_and_all_run_again_when_rearmed)
{
    write_bus_program();
    start("cortex-m0", BUS "\nlink host n[0]\nmonitor events=on\n");
    await(0, "done", 1);
    assert_contains(collect("app.net", "--rearm"), "4 nodes finished");
    assert_json("\"bytes\": 900,", 1);
    for (int node = 0; node < 4; node++)
        await(node, "done", 2);
}

TEST(a_lone_process_keeps_the_events_of_its_alts)
{
    write_text("p.c", "#include <vpmt/node.h>\nint link; char x;\n"
                      "void vpmt_main(void) { for (int i = 0; i < 50; i++) {\n"
                      "  if (vpmt_id()) vpmt_out(0, &x, 1);\n"
                      "  else { vpmt_alt(&link, 1, VPMT_FOREVER); vpmt_in(0, &x, 1); } }\n"
                      "  vpmt_printf(\"done\\n\"); }\n");
    describe("node n[2] program=p.c\nlink n[0].0 n[1].0\n");
    run_expecting(0, "vpmt-net", "generate", "app.net", "--target", "cortex-m", "--processes", "1",
                  "-o", "fw");
    start_mesh();
    await(0, "done", 1);
    assert_contains(collect("app.net", "--wait"), "2 nodes finished");
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    struct task_event_cursor cursor = trace_seek_task_event(trace, 0, 0);
    int choices = 0;
    for (struct task_event event; trace_next_task_event(&cursor, &event);)
        choices += event.kind == TASK_CHOSE;
    assert_int_equal(choices, 50);
    trace_close(trace);
}

#define ON_QEMU(test) cmocka_unit_test_teardown(test, stop_mesh)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QEMU(a_run_with_a_late_node_finishes_and_runs_again_when_rearmed),
        ON_QEMU(a_programs_own_checks_are_collected),
        ON_QEMU(a_deadlock_ends_a_wait_over_lines_that_lose_bytes),
        ON_QEMU(a_faulted_node_and_a_spinning_one_answer_and_forward),
        ON_QEMU(stack_overflows_are_named_in_an_m0_build),
        ON_QEMU(a_log_outlives_a_watchdog_reset),
        ON_QEMU(a_program_starts_again_after_a_reset_if_asked_to),
        ON_QEMU(the_cable_is_on_a_bus_with_a_dead_member),
        ON_QEMU(a_controller_relays_onto_a_bus_and_all_run_again_when_rearmed),
        ON_QEMU(a_lone_process_keeps_the_events_of_its_alts),
        ON_QEMU(a_risc_v_pipeline_checks_its_blocks),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
