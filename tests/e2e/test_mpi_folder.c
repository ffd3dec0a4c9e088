/* Several MPI jobs that use one folder. */
#include "tests/support/test.h"

#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/mpi.h"

#include <glob.h>
#include <sys/stat.h>

#define TRACED "vpmt-mpi", "-o", "logs", "--reserve", "4M"
#define run_job(ranks) run_expecting(0, "mpirun", "-np", ranks, TRACED, "./jobs", "nothing")

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    mpi_compile("tests/e2e/programs/mpi/jobs.c", "jobs");
    return 0;
}

static int remove_logs(void **state)
{
    (void)state;
    run_expecting(0, "rm", "-rf", "logs");
    return 0;
}

static const char *shell(const char *script)
{
    return run_expecting(0, "sh", "-ec", script);
}

TEST(a_launch_that_starts_no_job_changes_nothing)
{
    assert_contains(run_expecting(1, TRACED, "no-such-program"), "cannot run");
    assert_int_not_equal(access("logs", F_OK), 0);
    run_job("2");
    shell("cksum logs/* >before");
    run_expecting(1, TRACED, "./job");
    write_text("usage.c", "int main(void) { return 5; }\n");
    run_expecting(0, "cc", "usage.c", "-o", "usage");
    assert_contains(run_expecting(5, TRACED, "./usage"), "nothing was recorded");
    shell("cksum logs/* | cmp - before");
}

TEST(collected_logs_make_way)
{
    run_job("3");
    run_expecting(0, "vpmt-collect", "logs");
    assert_string_equal(run_job("2"), "");
    assert_string_equal(shell("echo logs/*"),
                        "logs/vpmt-collected logs/vpmt-rank-0.bin logs/vpmt-rank-1.bin\n");
}

TEST(logs_that_no_file_holds_are_kept_and_take_little_room)
{
    run_job("3");
    shell("vpmt-collect logs -o - >piped.vpmt");
    const char *said = run_job("2");
    assert_contains(said, "a job that was not collected are kept in");
    said = run_expecting(0, "vpmt-collect", "logs");
    assert_contains(said, "also holds 1 uncollected job");
    assert_contains(said, "2 nodes finished");
    shell("vpmt-collect logs/vpmt-job-* -o kept.vpmt; cmp kept.vpmt piped.vpmt");
    said = run_expecting(0, "vpmt-collect", "logs");
    assert_null(strstr(said, "uncollected"));

    glob_t kept;
    struct stat status;
    assert_int_equal(glob("logs/vpmt-job-*/vpmt-rank-2.bin", 0, NULL, &kept), 0);
    assert_int_equal(stat(kept.gl_pathv[0], &status), 0);
    globfree(&kept);
    assert_true(status.st_blocks * S_BLKSIZE <
                status.st_size / 8); /* the sites take half of that */
}

TEST(the_ranks_of_a_job_of_version_1_are_kept_together)
{
    run_expecting(0, "cp", source_path("tests/released/rank-v1.bin"), "old");
    shell("mkdir logs; cd logs; cp ../old vpmt-rank-0.bin; cp ../old vpmt-rank-1.bin");
    shell("touch -d @0 logs/vpmt-rank-0.bin");
    run_job("2");
    assert_string_equal(shell("ls logs/vpmt-job-*"), "vpmt-rank-0.bin\nvpmt-rank-1.bin\n");
}

static pid_t start_job(const char *name)
{
    shell("rm -f pid0 pid1");
    const pid_t launcher = start_logged(
        (const char *[]){"mpirun", "-np", "2", TRACED, "./jobs", name, NULL}, "mpirun.log");
    wait_until(access("pid0", F_OK) == 0 && access("pid1", F_OK) == 0);
    return launcher;
}

TEST(a_live_job_keeps_its_logs_though_they_were_collected)
{
    pid_t launcher = start_job("cycle");
    run_expecting(0, "vpmt-collect", "logs");
    shell("stat -c %i logs/*.bin >before");
    char *said = strdup(run_job("1"));
    stop_process(&launcher, SIGTERM);
    assert_contains(said, "a job that is still running are kept in");
    free(said);
    shell("stat -c %i logs/vpmt-job-*/*.bin | cmp - before");
    assert_contains(shell("vpmt-collect logs/vpmt-job-*"), "2 nodes blocked");
}

TEST(a_wait_ends_on_a_hang_and_on_a_job_that_is_gone)
{
    pid_t launcher = start_job("cycle");
    char *said = strdup(run_expecting(0, "vpmt-collect", "logs", "--wait"));
    stop_process(&launcher, SIGTERM);
    assert_contains(said, "Deadlock");
    free(said);
    run_job("2");
    assert_contains(run_expecting(0, "vpmt-collect", "logs", "--wait"), "2 nodes finished");
}

TEST(a_simulation_is_neither_removed_nor_mixed_in)
{
    write_text("a.net", "pipe p 3 program=p.c\nmonitor\n");
    write_text("p.c", "#include <vpmt/node.h>\nvoid vpmt_main(void) { vpmt_work(5); }\n");
    shell("vpmt-sim a.net -o logs; vpmt-collect logs -o simulated.vpmt");
    run_job("2");
    assert_contains(run_expecting(1, "vpmt-collect", "logs"), "vpmt-collect logs/vpmt-rank-*.bin");
    assert_contains(run_expecting(1, "sh", "-c", "vpmt-collect logs/*.bin"), "two runs");
    assert_contains(shell("vpmt-collect logs/vpmt-rank-*.bin"), "2 nodes finished");
    shell("vpmt-collect logs/vpmt-memory.bin --net logs/vpmt-network.net; "
          "cmp run.vpmt simulated.vpmt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_launch_that_starts_no_job_changes_nothing, remove_logs),
        cmocka_unit_test_setup(collected_logs_make_way, remove_logs),
        cmocka_unit_test_setup(logs_that_no_file_holds_are_kept_and_take_little_room, remove_logs),
        cmocka_unit_test_setup(the_ranks_of_a_job_of_version_1_are_kept_together, remove_logs),
        cmocka_unit_test_setup(a_live_job_keeps_its_logs_though_they_were_collected, remove_logs),
        cmocka_unit_test_setup(a_wait_ends_on_a_hang_and_on_a_job_that_is_gone, remove_logs),
        cmocka_unit_test_setup(a_simulation_is_neither_removed_nor_mixed_in, remove_logs),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
