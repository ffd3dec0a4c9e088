/* Whom the ranks of real MPI jobs waited for: in runs that ended, and in runs that hung. */
#include "tests/support/test.h"

#include "base/text.h"
#include "base/units.h"
#include "host/trace/messages.h"
#include "tests/support/mpi.h"

#define WAITS "tests/e2e/programs/mpi/waits.c"
#define LATE (300.0 * NS_PER_MS) /* as in the program */

#define report(...) unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__))

static const struct mpi *mpi = mpis;

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    for (const struct mpi *each = mpis; each < mpis + COUNT_OF(mpis); each++)
        run_expecting(0, each->c, "-g", "-pthread", source_path(WAITS), "-o", each->name);
    return 0;
}

static int take_mpich(void **state)
{
    (void)state;
    mpi = &mpis[1];
    return 0;
}

/* Leaves the trace in run.vpmt, and what the job printed in job.log. */
static void record(const char *ranks, const char *manner, const char *job, bool ends_well)
{
    assert_int_equal(mpi_record(mpi, ranks, phrase("./%s", mpi->name).text, manner, job) == 0,
                     ends_well);
}

static void finish(const char *ranks, const char *job)
{
    record(ranks, job, NULL, true);
}

static const char *hang(const char *ranks, const char *job)
{
    record(ranks, "hang", job, false);
    return report("--all");
}

/* Ranks leave MPI_Init() one by one, and are idle until they have. */
static double time_before_starts(void)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    double sum = 0;
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++) {
        struct span_cursor cursor = trace_seek(trace, node, TRACK_PROCESSOR, 0);
        struct span first;
        if (trace_next_span(&cursor, &first) && first.value == SPAN_IDLE)
            sum += (double)first.end;
    }
    trace_close(trace);
    return sum;
}

static void assert_rank1_was_late(void)
{
    const char *json = report("--json");
    assert_contains(json, "\"bottleneck\": { \"node\": \"rank1\"");
    assert_true(figure_after(json, "{\"node\": \"rank1\", \"caused_ns\"", "caused_ns") >
                0.7 * LATE);
    assert_true(json_figure(json, "sleep_ns") - time_before_starts() < 0.05 * LATE);
}

TEST(a_probe_or_a_loop_of_polls_waits_for_its_sender)
{
    static const char *const jobs[] = {"iprobe", "nap", "test", "probe"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        finish("2", jobs[i]);
        assert_rank1_was_late();
        assert_contains(report("--problems"), "Late sender");
    }
    assert_with_place(WAITS, report("--problems"), "to rank0 at ", "/* the probe */", "");
}

TEST(an_epoch_waits_for_its_origin_and_a_lock_for_its_holder)
{
    finish("2", "epoch");
    assert_rank1_was_late();
    finish("3", "lock");
    assert_rank1_was_late();
}

/* Rank 1 would then go on at once, and not only when rank 2 had come, at two thirds. */
TEST(a_member_needs_only_those_that_its_collective_names)
{
    static const char *const jobs[] = {"broadcast", "scan", "neighbours"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        finish("3", jobs[i]);
        const char *json = report("--json", "--what-if", "node:rank0=1000x");
        const double gain =
            json_figure(json, "duration_ns") - figure_after(json, "\"what_if\"", "duration_ns");
        assert_near(gain, LATE, 0.3 * LATE);
    }
}

TEST(counts_and_times_outlast_the_ring)
{
    finish("2", "wraps");
    const double waited = json_figure(read_text("job.log"), "waited");
    const char *json = report("--json");
    assert_contains(json, "\"event_log\": \"partial\"");
    assert_near(figure_after(json, "{\"name\": \"MPI_Bcast\"", "count"), 2 * 10000, 0);
    assert_near(figure_after(json, "{\"name\": \"MPI_Allreduce\"", "count"), 2 * 20, 0);
    run_expecting(0, "vpmt-convert", "run.vpmt", "one.vpmt", "--nodes", "rank0");
    json = run_expecting(0, "vpmt-report", "one.vpmt", "--json");
    assert_near(figure_after(json, "{\"name\": \"MPI_Allreduce\"", "time_ns"), waited,
                0.1 * waited);
    assert_contains(report("--states", "--to", "100ms"), "Part of this time has no detail");
}

static size_t count_pairs(void (*check)(const struct message *message))
{
    struct error error;
    struct messages messages;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace && messages_pair(&messages, trace, &error));
    size_t count = 0;
    for (size_t i = 0; i < messages.list.count; i++) {
        const struct message *message = &messages.list.items[i];
        assert_false(message_is_unmatched(message, trace_run(trace)));
        if (message_is_complete(message)) {
            check(message);
            count++;
        }
    }
    messages_free(&messages);
    trace_close(trace);
    return count;
}

static void check_ends_agree(const struct message *message)
{
    assert_int_equal(message->send.bytes, message->receive.bytes);
    assert_true(message->receive.end >= message->send.start);
}

/* Rank 0 never waits for long, so all that is known of it is work. */
static void assert_pause_is_unknown(void)
{
    const char *json = report("--json");
    assert_true(json_figure(json, "unknown_ns") >= LATE);
    assert_true(json_figure(json, "busy_ns") >= 50 * NS_PER_MS);
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "misuse");
    assert_null(strstr(report("--all"), "was never"));
}

TEST(a_pause_is_unknown_and_leaves_no_message_unmatched)
{
    finish("2", "pauses");
    assert_pause_is_unknown();
    assert_int_equal(count_pairs(check_ends_agree), 5);
    finish("2", "long-pauses");
    assert_pause_is_unknown();
}

TEST(a_freed_receive_takes_after_its_send)
{
    finish("2", "freed");
    assert_int_equal(count_pairs(check_ends_agree), 1);
    assert_null(strstr(report("--problems"), "Late sender"));
}

TEST(ranks_behind_a_slow_one_are_in_no_deadlock)
{
    const char *text = hang("4", "neighbours");
    assert_contains(text, "Still running");
    assert_contains(text, "rank2 waits in a collective for rank3 (running) at");
    assert_contains(report("--nodes"), "): rank1 and rank2");
    assert_contains(report("--json"), "\"blame\": [ {\"node\": \"rank3\"");
    text = hang("3", "root");
    assert_contains(text, "Still running");
}

TEST(any_source_is_any_member_of_the_communicator)
{
    const char *text = hang("4", "any");
    assert_contains(text, "Deadlock");
    assert_contains(text, "rank0 waits to receive from rank1 or rank2 at");
    assert_with_place(WAITS, text,
                      "in MPI_Recv (any source, tag 7, the communicator from MPI_Comm_split at ",
                      "/* the split */", ")");
}

TEST(one_message_answers_only_one_wildcard)
{
    const char *text = hang("2", "many");
    assert_contains(text, "Deadlock");
    assert_with_place(WAITS, text, "in MPI_Waitall (MPI_Irecv at ", "/* the post */",
                      ", any source, tag 3, MPI_COMM_WORLD)");
    const char *json = report("--json");
    assert_contains(json, "\"call\": \"MPI_Waitall\"");
    assert_contains(json, "rank0's receive of 4 B at"); /* the other has its sender */
    assert_null(strstr(json, "receive of 4 B from rank1"));
}

TEST(a_fence_and_a_lock_close_cycles)
{
    const char *text = hang("2", "fence");
    assert_contains(text, "Deadlock");
    assert_contains(text, "in MPI_Barrier (MPI_COMM_WORLD)");
    assert_with_place(WAITS, text, "in MPI_Win_fence (the window from MPI_Win_allocate at ",
                      "/* the window */", ")");
    text = hang("3", "lock");
    assert_contains(text, "Deadlock");
    assert_contains(text, "rank0 waits for rank1 at");
    assert_contains(text, "locked by rank1");
}

TEST(sizes_that_differ_are_no_transfer)
{
    const char *text = hang("2", "sizes");
    assert_contains(text, "Deadlock");
    assert_contains(text, "with 4 B where rank1 has 1 B");
}

TEST(a_cycle_through_polls_is_a_stall_until_they_stop)
{
    const char *text = hang("2", "polls");
    assert_contains(text, "Stalled");
    assert_contains(text, "polling with MPI_Test");
    text = hang("2", "gives-up");
    assert_contains(text, "rank0 was still running");
    const char *json = report("--json");
    assert_true(json_figure(json, "busy_ns") > LATE);
    assert_true(json_figure(json, "waiting_ns") > LATE);
}

TEST(any_thread_of_a_rank_may_answer)
{
    const char *text = hang("2", "threads");
    assert_contains(text, "Deadlock");
    text = hang("2", "busy-thread");
    assert_contains(text, "Still running");
}

TEST(a_fatal_error_halts_one_rank)
{
    record("3", "error", NULL, false);
    const char *text = report("--all");
    assert_contains(text, "1 node halted");
    assert_contains(text, "rank1 halted");
    assert_contains(text, "MPI_Send failed with MPI_ERR_RANK");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_or_a_loop_of_polls_waits_for_its_sender),
        cmocka_unit_test(an_epoch_waits_for_its_origin_and_a_lock_for_its_holder),
        cmocka_unit_test(a_member_needs_only_those_that_its_collective_names),
        cmocka_unit_test(counts_and_times_outlast_the_ring),
        cmocka_unit_test(a_pause_is_unknown_and_leaves_no_message_unmatched),
        cmocka_unit_test(a_freed_receive_takes_after_its_send),
        cmocka_unit_test(ranks_behind_a_slow_one_are_in_no_deadlock),
        cmocka_unit_test(any_source_is_any_member_of_the_communicator),
        cmocka_unit_test(one_message_answers_only_one_wildcard),
        cmocka_unit_test(a_fence_and_a_lock_close_cycles),
        cmocka_unit_test(sizes_that_differ_are_no_transfer),
        cmocka_unit_test(a_cycle_through_polls_is_a_stall_until_they_stop),
        cmocka_unit_test(any_thread_of_a_rank_may_answer),
        cmocka_unit_test(a_fatal_error_halts_one_rank),
        /* The MPIs differ most in which call of a window or a loop of polls does the waiting. */
        cmocka_unit_test_setup(a_probe_or_a_loop_of_polls_waits_for_its_sender, take_mpich),
        cmocka_unit_test_setup(an_epoch_waits_for_its_origin_and_a_lock_for_its_holder, take_mpich),
        cmocka_unit_test_setup(a_fence_and_a_lock_close_cycles, take_mpich),
        cmocka_unit_test_setup(a_cycle_through_polls_is_a_stall_until_they_stop, take_mpich),
        cmocka_unit_test_setup(a_fatal_error_halts_one_rank, take_mpich),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
