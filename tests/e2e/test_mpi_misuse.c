/* Real jobs that break the rules of MPI, under both MPIs, and jobs that do not. */
#include "tests/support/test.h"

#include "base/text.h"
#include "tests/support/mpi.h"

#define MISTAKES "tests/e2e/programs/mpi/mistakes.c"

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    for_each_mpi (mpi)
        run_expecting(0, mpi->c, "-g", source_path(MISTAKES), "-o", mpi->name);
    return 0;
}

static const char *program_for(const struct mpi *mpi)
{
    return mpi == mpis ? "./openmpi" : "./mpich";
}

static const char *report_failing_on(const char *kind)
{
    return unwrapped(run_expecting(1, "vpmt-report", "run.vpmt", "--all", "--fail-on", kind));
}

#define misuse(mpi, ...)                                                                           \
    (assert_int_equal(mpi_record(mpi, "2", program_for(mpi), __VA_ARGS__), 0),                     \
     report_failing_on("misuse"))

TEST(collectives_must_agree_in_their_arguments)
{
    for_each_mpi (mpi) {
        const char *text = misuse(mpi, "roots", "operations", "sizes", "counts");
        assert_contains(text, "on MPI_COMM_WORLD has the root rank0, but rank1's MPI_Bcast");
        assert_contains(text, "on MPI_COMM_WORLD has MPI_SUM, but rank1's MPI_Allreduce");
        assert_contains(text, " has MPI_MAX");
        assert_contains(text, "has 8 B of MPI_INT, but rank1's MPI_Gather");
        assert_contains(text, "has counts that disagree");
    }
}

TEST(all_members_must_call_the_same_collectives)
{
    for_each_mpi (mpi) {
        const char *text = misuse(mpi, "lonely", "kinds");
        assert_with_place(MISTAKES, text, "on the communicator from MPI_Comm_dup at ",
                          "/* the copy */", " is a collective that rank1 never calls");
        assert_with_place(MISTAKES, text, "rank0's MPI_Bcast at ", "/* the broadcast */", " on ");
        assert_with_place(MISTAKES, text, "is met by rank1's MPI_Reduce at ", "/* the reduction */",
                          ";");
    }
}

TEST(a_collective_that_differed_is_known_after_the_ring_has_lost_it)
{
    assert_contains(misuse(mpis, "forgotten"), "differ in their collectives on MPI_COMM_WORLD");
}

TEST(types_must_match_each_other_and_their_buffers)
{
    for_each_mpi (mpi) {
        const char *text = misuse(mpi, "types", "overruns", "variables");
        assert_with_place(MISTAKES, text,
                          "(tag 3, MPI_COMM_WORLD) sends 8 B of MPI_INT, but rank1's MPI_Recv at ",
                          "/* the typed receive */", " takes it as 8 B of MPI_FLOAT");
        assert_contains(text,
                        "16 B of MPI_INT, but the variable 'few' has only 12 B from there on");
        assert_contains(text, "4 B of MPI_INT, but the variable 'ratio' is of type float");
        assert_contains(misuse(mpi, "structures"), "sends 16 B of a mixture of types");
    }
}

TEST(requests_must_complete_and_sends_need_no_buffer)
{
    for_each_mpi (mpi) {
        const char *text = misuse(mpi, "leaks", "head_on", "barred", "crossed");
        assert_contains(text, "did not wait for all its members");
        assert_with_place(MISTAKES, text, "rank0's MPI_Isend at ", "/* the leak */",
                          " (tag 5, MPI_COMM_WORLD) made a request that was never completed");
        assert_with_place(MISTAKES, text, "rank0's MPI_Send at ", "/* head on */",
                          " to rank1 (tag 4, MPI_COMM_WORLD) ended only because MPI buffered it");
        assert_with_place(MISTAKES, text, "the receive comes only after rank1's MPI_Barrier at ",
                          "/* the bar */", ", which waits for rank0");
    }
}

TEST(correct_jobs_raise_no_alarm)
{
    for_each_mpi (mpi) {
        assert_int_equal(mpi_record(mpi, "2", program_for(mpi), "exchanges", "layouts",
                                    "ignored_arguments", "callbacks", "handlers", "newer_calls"),
                         0);
        assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults"),
                        "Finished");
    }
}

TEST(nor_do_their_variables_once_optimised)
{
    static const char *const builds[][2] = {{"OMPI_CC=gcc", "-Os"}, {"OMPI_CC=clang", "-O2"}};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        run_expecting(0, "env", builds[i][0], mpis->c, "-g", builds[i][1], source_path(MISTAKES),
                      "-o", "optimised");
        assert_int_equal(mpi_record(mpis, "2", "./optimised", "variables_that_fit"), 0);
        run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults");
    }
}

TEST(a_fatal_error_is_a_halt_and_ends_the_job_as_it_would_have)
{
    static const struct {
        const char *job, *line, *reason;
    } cases[] = {
        {"truncates", "/* the typed receive */", ": MPI_Recv failed with MPI_ERR_TRUNCATE"},
        {"misses", "/* no such rank */", ": MPI_Send failed with MPI_ERR_RANK"},
        {"locally", "/* no such communicator */", ": MPI_Comm_size failed with MPI_ERR_COMM"},
        {"vanishes", "/* the sudden exit */", ": it exited without calling MPI_Finalize"},
        {"early", "/* too early */", ": it called MPI_Comm_rank before MPI_Init"},
        {"late", "/* too late */", ": it called MPI_Barrier after MPI_Finalize"},
    };
    for_each_mpi (mpi) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const int exit_code = mpi_record(mpi, "2", program_for(mpi), cases[i].job);
            assert_int_not_equal(exit_code, 0);
            const char *text = report_failing_on("halted");
            assert_with_place(MISTAKES, text, " at ", cases[i].line, "");
            assert_contains(text, cases[i].reason);
            if (mpi == mpis && i < 2) /* MPICH's code is that of whichever rank ends first */
                assert_int_equal(mpi_run(mpi, "2", program_for(mpi), cases[i].job), exit_code);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collectives_must_agree_in_their_arguments),
        cmocka_unit_test(all_members_must_call_the_same_collectives),
        cmocka_unit_test(a_collective_that_differed_is_known_after_the_ring_has_lost_it),
        cmocka_unit_test(types_must_match_each_other_and_their_buffers),
        cmocka_unit_test(requests_must_complete_and_sends_need_no_buffer),
        cmocka_unit_test(correct_jobs_raise_no_alarm),
        cmocka_unit_test(nor_do_their_variables_once_optimised),
        cmocka_unit_test(a_fatal_error_is_a_halt_and_ends_the_job_as_it_would_have),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
