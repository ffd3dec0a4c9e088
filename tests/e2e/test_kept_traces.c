/* A trace that cannot be made again outlives the command that takes its name, and no other does. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/output.h"
#include "tests/support/background.h"
#include "tests/support/fake_node.h"
#include "tests/support/trace_builder.h"

#include <sys/xattr.h>

static struct error error;

static void save_measured(const char *path, int64_t duration)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", duration);
    builder_load(&builder, 0, 100, 50);
    builder_save(&builder, path);
}

static void dump_board(const char *path, uint32_t id, int64_t us)
{
    struct fake_node *node = fake_node_start((struct vpmt_config){.id = id}, 0);
    fake_node_pass(node, us);
    vpmt_monitor_finish(node->monitor);
    assert_ok(output_write_file(path, node->memory, sizeof node->memory, &error));
    fake_node_free(node);
}

static int set_up(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    write_text("a.net", "let W = 10\npipe p 2 program=p.c work=W\nmonitor\n");
    write_text("p.c", "#include <vpmt/node.h>\n"
                      "void vpmt_main(void) { vpmt_work(vpmt_param(\"work\", 0)); }\n");
    run_expecting(0, "vpmt-sim", "a.net", "-o", "memory");
    save_measured("board.vpmt", 7000);
    return 0;
}

static int empty_out(void **state)
{
    (void)state;
    run_expecting(0, "sh", "-ec", "rm -rf out; mkdir out");
    return 0;
}

static void assert_out_holds(const char *names)
{
    assert_string_equal(run_expecting(0, "sh", "-c", "echo $(LC_ALL=C ls -A out)"), names);
}

static void need_attributes(void)
{
    if (setxattr("out", "user.test", "", 0, 0) != 0)
        skip(); /* such a file system keeps every trace */
}

TEST(each_command_keeps_a_measured_trace_under_the_next_free_number)
{
    static const char *const commands[] = {"vpmt-run a.net -q -o out/night.vpmt",
                                           "vpmt-collect -q memory -o out/night.vpmt",
                                           "vpmt-convert board.vpmt out/night.vpmt --to 1us"};
    static const char *const kept[] = {"out/night.1.vpmt", "out/night.3.vpmt", "out/night.4.vpmt"};
    write_text("out/night.2.vpmt", "taken");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        run_expecting(0, "cp", "board.vpmt", "out/night.vpmt");
        const char *said = run_expecting(0, "sh", "-c", commands[i]);
        assert_contains(said, kept[i]);
        run_expecting(0, "cmp", "board.vpmt", kept[i]);
        run_expecting(1, "cmp", "board.vpmt", "out/night.vpmt");
    }
    assert_string_equal(read_text("out/night.2.vpmt"), "taken");
}

TEST(a_second_rearm_keeps_the_first_run)
{
    pid_t server =
        start_logged((const char *[]){"vpmt-sim", "a.net", "--serve", "port", NULL}, "log");
    wait_for_logged(PATIENCE_SECONDS, "log", "serving on");
    run_expecting(0, "vpmt-collect", "port", "--baud", "921600", "--rearm", "-o", "out/run.vpmt");
    run_expecting(0, "cp", "out/run.vpmt", "first.vpmt");
    run_expecting(0, "vpmt-collect", "port", "--baud", "921600", "--rearm", "-o", "out/run.vpmt");
    stop_process(&server, SIGINT);
    run_expecting(0, "cmp", "first.vpmt", "out/run.1.vpmt");
}

TEST(simulations_empty_files_and_equal_bytes_leave_no_copy)
{
    dump_board("b0.bin", 0, 100);
    run_expecting(0, "sh", "-ec",
                  "touch out/run.vpmt; for w in 20 30; do "
                  "vpmt-run a.net -D W=$w -o out/run.vpmt; vpmt-collect memory -o out/run.vpmt; "
                  "vpmt-collect b0.bin -o out/b0.vpmt; done");
    assert_out_holds("b0.vpmt run.vpmt\n");
}

TEST(what_cannot_be_read_whole_is_kept)
{
    run_expecting(0, "sh", "-ec",
                  "vpmt-collect memory -o out/run.vpmt; truncate -s -1 out/run.vpmt; "
                  "vpmt-collect memory -o out/run.vpmt; printf '\\211VPMT later' >out/run.vpmt; "
                  "vpmt-collect memory -o out/run.vpmt");
    assert_out_holds("run.1.vpmt run.2.vpmt run.vpmt\n");
    assert_string_equal(read_text("out/run.2.vpmt"), "\211VPMT later");
}

TEST(a_conversion_is_kept_only_once_its_source_is_gone)
{
    need_attributes();
    save_measured("other.vpmt", 9000);
    run_expecting(0, "sh", "-ec",
                  "vpmt-convert board.vpmt out/part.vpmt; "
                  "vpmt-convert board.vpmt out/part.vpmt --to 1us; "
                  "vpmt-convert other.vpmt out/part.vpmt");
    assert_out_holds("part.vpmt\n");
    run_expecting(0, "mv", "other.vpmt", "moved.vpmt");
    run_expecting(0, "vpmt-convert", "board.vpmt", "out/part.vpmt");
    run_expecting(0, "cmp", "moved.vpmt", "out/part.1.vpmt");
}

TEST(appending_keeps_a_trace_only_if_the_folder_does_not)
{
    need_attributes();
    run_expecting(0, "cp", "board.vpmt", "out/run.vpmt");
    dump_board("b0.bin", 0, 100);
    dump_board("b1.bin", 1, 200);
    run_expecting(0, "vpmt-collect", "b0.bin", "--append", "-o", "out/run.vpmt");
    run_expecting(0, "vpmt-collect", "b1.bin", "--append", "-o", "out/run.vpmt");
    assert_out_holds("run.1.vpmt run.vpmt run.vpmt.memory\n");
    run_expecting(0, "cp", "out/run.vpmt", "both.vpmt");
    dump_board("b1.bin", 1, 300);
    run_expecting(0, "vpmt-collect", "b1.bin", "--append", "-o", "out/run.vpmt");
    run_expecting(0, "cmp", "both.vpmt", "out/run.2.vpmt");
}

TEST(another_tools_prv_is_kept_with_its_labels)
{
    static const char recorded[] = "#Paraver (x):9_ns:0:1:1(1:1)\n1:0:1:1:1:0:9:1\n";
    write_text("out/app.prv", recorded);
    write_text("out/app.pcf", "STATES\n");
    write_text("out/app.1.pcf", "taken");
    for (int time = 0; time < 2; time++)
        run_expecting(0, "vpmt-convert", "board.vpmt", "out/app.prv");
    assert_out_holds("app.1.pcf app.2.pcf app.2.prv app.pcf app.prv app.row\n");
    assert_string_equal(read_text("out/app.2.prv"), recorded);
    assert_string_equal(read_text("out/app.2.pcf"), "STATES\n");
}

TEST(a_failure_or_a_slip_leaves_the_trace_in_its_place)
{
    run_expecting(0, "sh", "-ec", "cp board.vpmt out/run.vpmt; cp board.vpmt out/run.json");
    run_expecting(1, "vpmt-collect", "absent.bin", "-o", "out/run.vpmt");
    run_expecting(1, "vpmt-net", "instrument", "a.net", "-o", "out/run.vpmt");
    run_expecting(1, "vpmt-convert", "board.vpmt", "out/run.json");
    assert_out_holds("run.json run.vpmt\n");
    run_expecting(0, "sh", "-ec", "cmp board.vpmt out/run.vpmt; cmp board.vpmt out/run.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_command_keeps_a_measured_trace_under_the_next_free_number,
                               empty_out),
        cmocka_unit_test_setup(a_second_rearm_keeps_the_first_run, empty_out),
        cmocka_unit_test_setup(simulations_empty_files_and_equal_bytes_leave_no_copy, empty_out),
        cmocka_unit_test_setup(what_cannot_be_read_whole_is_kept, empty_out),
        cmocka_unit_test_setup(a_conversion_is_kept_only_once_its_source_is_gone, empty_out),
        cmocka_unit_test_setup(appending_keeps_a_trace_only_if_the_folder_does_not, empty_out),
        cmocka_unit_test_setup(another_tools_prv_is_kept_with_its_labels, empty_out),
        cmocka_unit_test_setup(a_failure_or_a_slip_leaves_the_trace_in_its_place, empty_out),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
