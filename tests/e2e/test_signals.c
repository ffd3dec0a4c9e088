/* However a run is ended, its trace is written and no simulator stays behind. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/process.h"
#include "tests/support/background.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>

/* The node tells us the simulator's process id once it has worked for a while. */
static const char program[] = "#include <stdio.h>\n#include <unistd.h>\n#include <vpmt/node.h>\n"
                              "void vpmt_main(void) {\n"
                              "    vpmt_work(100);\n"
                              "    FILE *file = fopen(\"simulator\", \"w\");\n"
                              "    fprintf(file, \"%d\\n\", getpid());\n"
                              "    fclose(file);\n"
                              "    for (;; vpmt_work(100))\n"
                              "        if (vpmt_param(\"talks\", 0)) vpmt_printf(\"hello\\n\");\n"
                              "}\n";

static pid_t simulator;

static int set_up(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    setenv("TMPDIR", "tmp", true);
    write_text("a.net", "let TALKS = 0\nnode n program=p.c talks=TALKS\n");
    write_text("p.c", program);
    return 0;
}

/* vpmt-run leads a process group of its own. */
static pid_t start_run(const char *command)
{
    run_expecting(0, "sh", "-ec", "rm -rf tmp out; mkdir tmp out; : >simulator");
    char *script = string_printf("exec setsid vpmt-run a.net -o out/run.vpmt %s", command);
    const pid_t run = start_logged((const char *[]){"sh", "-c", script, NULL}, "log");
    free(script);
    wait_for_logged(PATIENCE_SECONDS, "simulator", "\n");
    simulator = (pid_t)strtol(read_text("simulator"), NULL, 10);
    return run;
}

static void assert_collected(void)
{
    assert_true(json_figure(run_expecting(0, "vpmt-report", "out/run.vpmt", "--json"), "busy_ns") >
                0);
    assert_string_equal(run_expecting(0, "ls", "-A", "tmp"), "");
}

TEST(a_signal_to_vpmt_run_alone_ends_the_run_and_collects_it)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const pid_t run = start_run("");
        kill(run, signals[i]);
        assert_int_equal(process_wait(run), signals[i] == SIGINT ? 0 : 128 + signals[i]);
        assert_contains(read_text("log"), "wrote out/run.vpmt");
        assert_collected();
    }
}

TEST(signals_to_the_whole_group_spare_the_collector)
{
    const pid_t run = start_run("");
    wait_until(access("out/run.vpmt", F_OK) == 0 || (kill(-run, SIGTERM), false));
    assert_int_equal(process_wait(run), 128 + SIGTERM);
    assert_collected();
}

TEST(a_run_that_can_no_longer_print_is_collected)
{
    const pid_t run = start_run("-D TALKS=1 >/dev/full 2>&1");
    kill(-run, SIGHUP);
    assert_int_equal(process_wait(run), 128 + SIGHUP);
    assert_collected();
}

TEST(the_simulator_dies_with_vpmt_run)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that we can wait for it */
    pid_t run = start_run("");
    stop_process(&run, SIGKILL);
    wait_until(strstr(run_expecting(0, "sh", "-c", "cat /proc/$(cat simulator)/stat"), ") Z"));
    assert_int_equal(process_wait(simulator), 128 + SIGKILL);
}

TEST(memory_that_could_not_be_collected_is_kept)
{
    const pid_t run = start_run("");
    assert_int_equal(rmdir("out"), 0);
    kill(run, SIGINT);
    assert_int_equal(process_wait(run), EXIT_FAILURE);
    assert_contains(read_text("log"), "run: vpmt-collect tmp/vpmt-");
    run_expecting(0, "sh", "-c", "vpmt-collect tmp/*");
}

/* The pipe holds the collector until both signals have come. */
TEST(the_collector_outlives_a_hangup_that_comes_twice)
{
    run_expecting(0, "vpmt-sim", "a.net", "--monitor", "--until", "1ms", "-o", "memory");
    assert_int_equal(mkfifo("late.net", 0600), 0);
    const pid_t collector = start_logged(
        (const char *[]){"vpmt-collect", "memory", "--net", "late.net", "-o", "late.vpmt", NULL},
        "log");
    const int description = open("late.net", O_WRONLY | O_CLOEXEC);
    for (int time = 0; time < 2; time++) {
        kill(collector, SIGHUP);
        kill(collector, SIGTERM);
    }
    dprintf(description, "node n\nmonitor\n");
    close(description);
    assert_int_equal(process_wait(collector), 0);
    run_expecting(0, "vpmt-report", "late.vpmt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_to_vpmt_run_alone_ends_the_run_and_collects_it),
        cmocka_unit_test(signals_to_the_whole_group_spare_the_collector),
        cmocka_unit_test(a_run_that_can_no_longer_print_is_collected),
        cmocka_unit_test(the_simulator_dies_with_vpmt_run),
        cmocka_unit_test(memory_that_could_not_be_collected_is_kept),
        cmocka_unit_test(the_collector_outlives_a_hangup_that_comes_twice),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
