/* The threads of real MPI jobs, against what they have timed themselves. */
#include "tests/support/test.h"

#include "base/text.h"
#include "tests/support/mpi.h"
#include "tests/support/reported.h"

#include <stdlib.h>

#define THREADS "tests/e2e/programs/mpi/threads.c"

#define report(...) unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__))

static const struct mpi *const open_mpi = &mpis[0], *const mpich = &mpis[1];

static const char *program_of(const struct mpi *mpi)
{
    return mpi == mpich ? "./mpich" : "./open_mpi";
}

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", true);
    setenv("OMP_WAIT_POLICY", "passive", true);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", true); /* ours are run with LD_PRELOAD too */
    char *headers = string_printf("-I%s/include", getenv("VPMT_BUILD"));
    char *libraries = string_printf("-L%s/lib", getenv("VPMT_BUILD"));
    for_each_mpi (mpi)
        run_expecting(0, mpi->c, "-g", "-fopenmp", headers, source_path(THREADS), libraries,
                      "-lvpmt-node", "-o", program_of(mpi));
    free(headers);
    free(libraries);
    return 0;
}

static void record(const struct mpi *mpi, const char *ranks, const char *job)
{
    assert_int_equal(mpi_record(mpi, ranks, program_of(mpi), job), 0);
}

/* The program is gcc's, as a user's would be who follows the report's advice. */
static void record_with_llvm(const struct mpi *mpi, const char *ranks, const char *job,
                             const char *hangs)
{
    setenv("LD_PRELOAD", "libomp.so.5", true);
    const int code = mpi_record(mpi, ranks, program_of(mpi), job, hangs);
    unsetenv("LD_PRELOAD");
    assert_int_equal(code != 0, hangs != NULL);
}

static const char *hang(const char *job)
{
    assert_int_not_equal(mpi_record(open_mpi, "2", program_of(open_mpi), job, "hangs"), 0);
    return report("--all");
}

static double rank_figure(const char *json, int rank, const char *key)
{
    return figure_after(json_from(json, "ranks"), phrase("\"name\": \"rank%d\"", rank).text, key);
}

/* A busy machine adds to the time between a wait and the work. Each job's waits are far longer. */
static const char *assert_work(int rank, int threads)
{
    const double worked = json_figure(read_text("job.log"), phrase("rank%d_ns", rank).text);
    const char *json = json_report("run.vpmt");
    assert_int_equal(rank_figure(json, rank, "threads"), threads);
    double busy = json_figure(json_node(json, phrase("rank%d", rank).text), "busy_ns");
    for (int i = 1; i < threads; i++)
        busy += json_figure(json_node(json, phrase("rank%d.%d", rank, i).text), "busy_ns");
    const double slack = 0.25 * json_figure(json, "duration_ns");
    assert_near(busy, worked + slack / 2 - MS, slack / 2);
    return json;
}

static void assert_waited(const char *json, const char *state, double ms)
{
    assert_true(figure_after(json, phrase("\"name\": \"%s\", \"kind\": \"state\"", state).text,
                             "time_ns") > ms * MS);
}

static void assert_most_to_blame(const char *json, const char *node)
{
    assert_true(figure_after(json, phrase("\"blame\": [\n    {\"node\": \"%s\"", node).text,
                             "share") > 0.4);
}

/* ---- POSIX threads ---- */

TEST(a_thread_from_before_mpi_init_is_a_node_and_an_unused_pool_is_not)
{
    for_each_mpi (mpi) {
        record(mpi, "1", "early");
        const char *json = assert_work(0, 2);
        assert_most_to_blame(json, "rank0.1");
        assert_waited(json, "pthread_barrier_wait", 100);
    }
}

TEST(waiting_for_a_lock_is_no_work)
{
    record(mpich, "1", "locks");
    assert_work(0, 2);
}

TEST(threads_that_take_turns_keep_their_rank_busy)
{
    record(open_mpi, "1", "queue");
    const char *json = assert_work(0, 2);
    assert_near(json_figure(json, "rank_efficiency"), 2 * json_figure(json, "efficiency"), 0.1);
    assert_most_to_blame(json, "rank0.1");
    assert_waited(json, "pthread_cond_wait", 50);
    assert_waited(json, "sem_wait", 100);
}

TEST(new_threads_take_over_the_logs_of_old_ones)
{
    record(mpich, "1", "steps");
    assert_waited(assert_work(0, 3), "pthread_join", 100);
}

TEST(a_listener_and_a_watchdog_change_no_figure)
{
    record(open_mpi, "1", "listener");
    const char *json = json_report("run.vpmt");
    assert_int_equal(rank_figure(json, 0, "listeners"), 2);
    assert_true(json_figure(json, "efficiency") > 0.8);
    assert_true(json_figure(json, "load_balance") > 0.99);
    assert_null(strstr(json, "Late sender"));
}

TEST(the_calls_return_what_they_would_have_and_a_free_lock_is_not_logged)
{
    for_each_mpi (mpi) {
        record(mpi, "1", "results");
        assert_contains(read_text("job.log"), "results are right");
        assert_true(figure_after(json_report("run.vpmt"), "{\"name\": \"pthread_mutex_lock\"",
                                 "count") == 1);
    }
}

TEST(the_waits_of_cpp_are_no_work)
{
    run_expecting(0, mpich->cxx, "-pthread", source_path("tests/e2e/programs/mpi/threads.cpp"),
                  "-o", "cpp");
    assert_int_equal(mpi_record(mpich, "1", "./cpp"), 0);
    const char *json = json_report("run.vpmt");
    assert_true(json_figure(json_node(json, "rank0.1"), "busy_ns") > 450 * MS);
    assert_true(json_figure(json_node(json, "rank0"), "busy_ns") < 120 * MS);
    assert_waited(json, "std::future", 30);
}

TEST(python_threads_take_turns_at_the_interpreter)
{
    write_text("spin.py", "import threading, time\n"
                          "from mpi4py import MPI\n"
                          "end = time.time() + 0.6\n"
                          "def spin():\n"
                          "    while time.time() < end: pass\n"
                          "threads = [threading.Thread(target=spin) for i in range(2)]\n"
                          "for thread in threads: thread.start()\n"
                          "for thread in threads: thread.join()\n");
    assert_int_equal(mpi_record(open_mpi, "1", "/usr/bin/python3", "spin.py"), 0);
    const char *json = json_report("run.vpmt");
    assert_true(json_figure(json, "efficiency") < 0.7);
    assert_true(json_figure(json_node(json, "rank0"), "efficiency") < 0.5);
}

TEST(locks_taken_in_turn_are_a_deadlock)
{
    const char *text = hang("crossed");
    const char *place = place_of(source_path(THREADS), "/* the other has it */");
    assert_contains(text, "Deadlock after");
    assert_contains(text, phrase("rank0 waits for rank0.1 at %s", place).text);
    assert_contains(text, phrase("rank0.1 waits for rank0 at %s", place).text);
}

TEST(a_rank_with_a_thread_at_work_is_not_stuck)
{
    const char *text = hang("working");
    assert_contains(text, "Still running after");
    assert_contains(text, "rank0.1 was still running");
}

TEST(unless_that_thread_may_not_call_mpi)
{
    assert_contains(hang("funneled"), "rank0 and rank1 wait for each other, both receiving");
}

/* ---- OpenMP ---- */

TEST(the_slow_worker_is_to_blame_whenever_openmp_starts)
{
    for_each_mpi (mpi) {
        record_with_llvm(mpi, "2", mpi == mpich ? "warm" : "regions", NULL);
        assert_work(0, 2);
        const char *json = assert_work(1, 2);
        assert_most_to_blame(json, "rank1.1");
        assert_true(rank_figure(json, 1, "busy_ns") > 350 * MS);
        assert_true(rank_figure(json, 0, "efficiency") < 0.7 * rank_figure(json, 1, "efficiency"));
        assert_contains(json, "\"hides_threads\": false");
    }
}

TEST(tasks_that_run_within_a_wait_are_work)
{
    record_with_llvm(mpich, "1", "tasks", NULL);
    assert_work(0, 2);
}

TEST(critical_sections_and_locks_are_waits_and_a_failed_test_is_none)
{
    record_with_llvm(mpich, "1", "critical", NULL);
    const char *json = assert_work(0, 2);
    assert_waited(json, "OpenMP critical", 10);
    assert_waited(json, "OpenMP lock", 10);
}

TEST(masters_that_wait_for_each_other_are_a_deadlock)
{
    record_with_llvm(open_mpi, "2", "masters", "hangs");
    const char *text = report("--all");
    assert_contains(text, "4 nodes blocked, 2 finished");
    assert_contains(text, "rank0 and rank1 wait for each other");
    assert_contains(text, "rank0.1 waits for rank0");
    assert_contains(hang("masters"), "deadlock  rank0 and rank1 wait for each other");
}

TEST(the_report_says_so_where_threads_cannot_be_seen)
{
    record(mpich, "2", "regions");
    const char *text = report("--nodes");
    assert_contains(text, "2 nodes finished");
    assert_contains(text, "the figures are of ranks alone");
    record(mpich, "1", "alone");
    assert_contains(json_report("run.vpmt"), "\"hides_threads\": false");
}

TEST(the_users_own_tool_goes_first)
{
    write_text("tool.c", "#include <stdio.h>\n"
                         "static int begin(void) { return puts(\"the tool began\"); }\n"
                         "static void end(void) {}\n"
                         "void *ompt_start_tool(void) {\n"
                         "    static void *result[3] = {begin, end};\n"
                         "    return result;\n"
                         "}\n");
    run_expecting(0, "cc", "-shared", "-fPIC", "tool.c", "-o", "tool.so");
    setenv("OMP_TOOL_LIBRARIES", "./tool.so", true);
    record_with_llvm(mpich, "1", "tasks", NULL);
    unsetenv("OMP_TOOL_LIBRARIES");
    assert_contains(read_text("job.log"), "the tool began");
    assert_contains(report("--nodes"), "the figures are of ranks alone");
}

/* ---- Checks ---- */

TEST(a_ranks_own_checks_outlast_its_log)
{
    for_each_mpi (mpi) {
        record(mpi, "2", "checks");
        run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "faults");
        const char *json = json_report("run.vpmt");
        assert_contains(json, "\"event_log\": \"partial\"");
        assert_int_equal(json_figure(json_node(json, "rank0"), "passes"), 200000);
        assert_int_equal(json_figure(json_node(json, "rank1"), "passes"), 199998);
        const char *finding = strstr(json, "\"kind\": \"unexpected_pair\"");
        assert_non_null(finding);
        assert_null(strstr(finding + 1, "\"kind\": \"unexpected_pair\""));
        assert_contains(finding, phrase("rank0 sent to rank1 at %s",
                                        place_of(source_path(THREADS), "/* unexpected */"))
                                     .text);
        assert_contains(
            finding,
            phrase("vpmt_expect() at %s", place_of(source_path(THREADS), "expects nobody")).text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_from_before_mpi_init_is_a_node_and_an_unused_pool_is_not),
        cmocka_unit_test(waiting_for_a_lock_is_no_work),
        cmocka_unit_test(threads_that_take_turns_keep_their_rank_busy),
        cmocka_unit_test(new_threads_take_over_the_logs_of_old_ones),
        cmocka_unit_test(a_listener_and_a_watchdog_change_no_figure),
        cmocka_unit_test(the_calls_return_what_they_would_have_and_a_free_lock_is_not_logged),
        cmocka_unit_test(the_waits_of_cpp_are_no_work),
        cmocka_unit_test(python_threads_take_turns_at_the_interpreter),
        cmocka_unit_test(locks_taken_in_turn_are_a_deadlock),
        cmocka_unit_test(a_rank_with_a_thread_at_work_is_not_stuck),
        cmocka_unit_test(unless_that_thread_may_not_call_mpi),
        cmocka_unit_test(the_slow_worker_is_to_blame_whenever_openmp_starts),
        cmocka_unit_test(tasks_that_run_within_a_wait_are_work),
        cmocka_unit_test(critical_sections_and_locks_are_waits_and_a_failed_test_is_none),
        cmocka_unit_test(masters_that_wait_for_each_other_are_a_deadlock),
        cmocka_unit_test(the_report_says_so_where_threads_cannot_be_seen),
        cmocka_unit_test(the_users_own_tool_goes_first),
        cmocka_unit_test(a_ranks_own_checks_outlast_its_log),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
