/* Real mpirun jobs, through vpmt-mpi and the collector. */
#include "tests/support/test.h"

#include "base/process.h"
#include "base/units.h"
#include "host/analysis/time/states.h"
#include "host/trace/messages.h"
#include "tests/support/background.h"
#include "tests/support/mpi.h"

#include <signal.h>
#include <unistd.h>

#define JOBS "tests/e2e/programs/mpi/jobs.c"
#define TRACED "vpmt-mpi", "-o", "logs", "--reserve", "1M"
#define run_job(exit_code, name)                                                                   \
    run_expecting(exit_code, "mpirun", "-np", "4", TRACED, "./jobs", name)

enum { RANKS = 4 };

static struct trace *trace;
static const struct run *run;

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    mpi_compile(JOBS, "jobs");
    return 0;
}

static int tear_down(void **state)
{
    if (trace)
        trace_close(trace);
    return scratch_leave(state);
}

/* Opens run.vpmt, and gives its report. */
static const char *report(void)
{
    struct error error;
    if (trace)
        trace_close(trace);
    assert_ok(trace = trace_open("run.vpmt", NULL, &error));
    run = trace_run(trace);
    return unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
}

/* The earlier trace would be kept, with a warning. */
static const char *collect(void)
{
    unlink("run.vpmt");
    assert_string_equal(run_expecting(0, "vpmt-collect", "-q", "logs"), "");
    return report();
}

static const char *line_of(const char *comment)
{
    return place_of(source_path(JOBS), comment);
}

/* Checks every pair, and gives how many there are. Only a wrapped log may leave calls alone. */
static size_t count_pairs(void)
{
    struct messages messages;
    struct error error;
    assert_ok(messages_pair(&messages, trace, &error));
    size_t count = 0;
    for (size_t i = 0; i < messages.list.count; i++) {
        const struct message *message = &messages.list.items[i];
        assert_false(message_is_unmatched(message, run));
        if (!message_is_complete(message))
            continue;
        count++;
        assert_int_equal(message->send.bytes, message->receive.bytes);
        assert_int_equal(message->send.tag, message->receive.tag);
        assert_true(message->receive.end + run->nodes.items[message->to].clock_error >=
                    message->send.start - run->nodes.items[message->from].clock_error);
    }
    messages_free(&messages);
    return count;
}

struct tally {
    enum event_kind kind;
    size_t count;
    struct event last;
};

static bool add_to_tally(void *context, const struct event *event)
{
    struct tally *tally = context;
    if (event->kind == tally->kind)
        *tally = (struct tally){tally->kind, tally->count + 1, *event};
    return true;
}

static struct tally tally(uint32_t node, enum event_kind kind)
{
    struct tally result = {.kind = kind};
    trace_visit_events(trace, node, 0, run->duration, add_to_tally, &result);
    return result;
}

static struct named_time time_in(const char *name)
{
    named_times times;
    struct error error;
    struct named_time found = {0};
    assert_ok(states_measure(&times, trace, 0, run->duration, &error));
    for (size_t i = 0; i < times.count; i++)
        if (strcmp(times.items[i].name, name) == 0)
            found = times.items[i];
    free(times.items);
    return found;
}

TEST(a_known_imbalance_is_measured_and_blamed)
{
    run_job(0, "imbalance");
    assert_contains(collect(), "bottleneck  rank3");
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const struct event worked = tally(rank, EVENT_COUNTER).last;
        assert_true(worked.value >= 90 * NS_PER_MS * (rank + 1));
        assert_near(trace_usage(trace, rank, 0, run->duration).busy, worked.value,
                    0.01 * (double)run->duration);
        assert_int_equal(tally(rank, EVENT_COLLECTIVE).count, 4); /* with MPI_Finalize */
        assert_string_equal(names_text(&run->texts, tally(rank, EVENT_MARK).last.name), "done");
    }
    assert_int_equal(time_in("work").count, 3 * RANKS);
    assert_int_equal(time_in("MPI_Barrier").count, 3 * RANKS);
}

TEST(a_late_sender_is_named_with_its_line)
{
    run_job(0, "late");
    const char *text = collect();
    assert_contains(text, "Late sender");
    assert_contains(text, line_of("/* the receive */"));
}

TEST(a_wait_and_an_exchange_have_late_senders_too)
{
    static const char *const jobs[] = {"wait", "exchange"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        run_job(0, jobs[i]);
        const char *text = collect();
        assert_contains(text, "Late sender");
        assert_contains(text, "the worst from rank0");
        assert_null(strstr(text, "Late receiver"));
    }
}

TEST(every_kind_of_message_finds_its_partner)
{
    run_job(0, "pairs");
    collect();
    assert_int_equal(count_pairs(), RANKS * (24 + 10 + 4));
}

TEST(threads_share_a_log)
{
    run_job(0, "threads");
    collect();
    assert_int_equal(count_pairs(), RANKS * 3 * 200);
}

TEST(a_long_run_keeps_its_end_and_its_totals)
{
    run_expecting(0, "mpirun", "-np", "2", "vpmt-mpi", "--reserve=64K", "-ologs", "./jobs", "long");
    collect();
    assert_int_equal(run->nodes.count, 2);    /* the four logs before are gone */
    assert_in_range(count_pairs(), 300, 420); /* each ring has about 420 records, two a message */
    for (uint32_t rank = 0; rank < 2; rank++) {
        const struct run_node *node = &run->nodes.items[rank];
        assert_true(node->events_from > 0);
        assert_int_equal(node->sent.messages, 6000);
        assert_int_equal(trace_usage(trace, rank, run->duration / 2, run->duration).known,
                         run->duration - run->duration / 2);
    }
}

TEST(messages_that_a_wrapped_log_cannot_number_are_not_paired)
{
    run_expecting(0, "mpirun", "-np", "2", "vpmt-mpi", "--reserve=64K", "-ologs", "./jobs", "tags");
    collect();
    assert_int_equal(run->nodes.items[0].sent.messages, (1 << 19) + 2000);
    assert_int_equal(count_pairs(), 0);
}

/* Lets the job hang, and kills every rank; `first` well before the others, if it is a rank. */
static const char *hang(const char *name, int first)
{
    run_expecting(0, "rm", "-f", "pid0", "pid1", "pid2", "pid3");
    const pid_t launcher = start_logged(
        (const char *[]){"mpirun", "-np", "4", TRACED, "./jobs", name, NULL}, "mpirun.log");
    pid_t ranks[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        const char path[] = {'p', 'i', 'd', (char)('0' + rank), '\0'};
        wait_until(access(path, F_OK) == 0 && *read_text(path));
        ranks[rank] = (pid_t)strtol(read_text(path), NULL, 10);
        assert_true(ranks[rank] > 1);
    }
    usleep(500000);
    kill(launcher, SIGSTOP); /* so that it kills nobody itself */
    if (first >= 0) {
        kill(ranks[first], SIGKILL);
        usleep(700000);
    }
    for (int rank = 0; rank < RANKS; rank++)
        kill(ranks[rank], SIGKILL);
    kill(launcher, SIGCONT);
    assert_int_not_equal(process_wait(launcher), 0);
    return collect();
}

TEST(a_killed_cycle_of_receives_is_a_deadlock)
{
    const char *text = hang("cycle", -1);
    assert_contains(text, "a cycle of 4 nodes");
    assert_contains(text, "rank0 waits to receive from rank1 at jobs.c:");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--all"),
                    "rank3 waits to receive from rank0 at jobs.c:");
    assert_contains(text, "the job was killed after");
    assert_true(run->duration < 500 * NS_PER_MS);
}

TEST(three_in_a_collective_wait_for_a_fourth_in_a_receive)
{
    assert_contains(hang("absent", -1), "Deadlock");
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const struct run_node *node = &run->nodes.items[rank];
        assert_int_equal(node->wait_count, 1);
        const struct run_wait *wait = &run->waits.items[node->first_wait];
        assert_int_equal(wait->kind, rank == 3 ? WAIT_RECEIVE : WAIT_COLLECTIVE);
        assert_int_equal(wait->peer, rank == 3 ? 0 : 3);
        assert_string_equal(wait->source,
                            line_of(rank == 3 ? "/* the receive */" : "/* the barrier */"));
    }
}

TEST(a_wrong_tag_is_no_transfer)
{
    assert_contains(hang("tag", -1), "with tags or communicators that differ");
}

TEST(a_rank_that_dies_alone_ran_until_then)
{
    assert_contains(hang("spins", 2), "it was killed");
    assert_int_equal(run->nodes.items[2].status, NODE_HALTED);
    assert_true(trace_usage(trace, 2, 0, run->duration).busy > 300 * NS_PER_MS);
}

TEST(an_abort_a_crash_and_an_exit_say_so)
{
    static const struct {
        const char *job;
        int exit_code;
        const char *reason, *line;
    } cases[] = {{"abort", 7, "it called MPI_Abort with code 7", "/* the abort */"},
                 {"crash", 128 + SIGSEGV, "segmentation fault (SIGSEGV)", "the crash */"},
                 {"exit", 1, "it exited without calling MPI_Finalize", "/* the exit */"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_job(cases[i].exit_code, cases[i].job);
        assert_contains(collect(), "wait behind the halt of rank2");
        assert_string_equal(run->nodes.items[2].reason, cases[i].reason);
        assert_string_equal(run->nodes.items[2].source, line_of(cases[i].line));
    }
}

TEST(two_hosts_are_aligned_and_their_folders_joined)
{
    run_expecting(0, "mpirun", "-np", "5", "vpmt-mpi", "-o", "old", "--reserve", "64K", "./jobs",
                  "late");
    run_expecting(0, "mpirun", "-np", "2", TRACED, "./jobs", "pairs", ":", "-np", "2", "env",
                  "VPMT_MPI_FAKE_HOST=far", "VPMT_MPI_FAKE_OFFSET=3600000000000", "vpmt-mpi", "-o",
                  "far", "./jobs", "pairs");
    assert_contains(run_expecting(3, "vpmt-collect", "logs"), "rank2 is missing");
    assert_contains(run_expecting(0, "vpmt-collect", "old", "far", "logs"),
                    "left out 5 logs of an earlier MPI job");
    report();
    assert_int_equal(run->nodes.count, RANKS);
    assert_int_equal(count_pairs(), RANKS * 38);
    assert_in_range(run->nodes.items[1].clock_error, 1, NS_PER_US);
    assert_in_range(run->nodes.items[3].clock_error, run->nodes.items[1].clock_error + 1, NS_PER_S);
}

TEST(a_log_that_cannot_be_written_does_not_stop_the_job)
{
    assert_contains(run_expecting(0, "mpirun", "-np", "2", "prlimit", "--fsize=33554432",
                                  "vpmt-mpi", "-o", "logs", "./jobs", "late"),
                    "rank 1 goes unrecorded");
    static const char *const jobs[] = {"lose", "cut"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        run_job(0, jobs[i]);
        assert_contains(run_expecting(3, "vpmt-collect", "logs"), "rank1 is missing");
        run_expecting(0, "rm", "-r", "logs"); /* the next job would keep them, and say so */
    }
}

TEST(what_is_not_recorded_gets_a_warning)
{
    write_text("count.c", "int main(int argc, char **argv) { return argc; }\n");
    run_expecting(0, "cc", "count.c", "-o", "count");
    assert_contains(run_expecting(4, TRACED, "./count", "-o", "x", "--help"), "made no MPI call");
    run_job(0, "nothing");
    assert_contains(run_expecting(0, "vpmt-collect", "logs"), "no MPI call was seen");

    write_text("other.c", "int PMPI_Init(void) { return 42; }\n"
                          "int MPI_Init(void) { return PMPI_Init(); }\n");
    write_text("main.c", "int MPI_Init(void);\nint main(void) { return MPI_Init(); }\n");
    run_expecting(0, "cc", "-shared", "-fPIC", "other.c", "-o", "other.so");
    run_expecting(0, "cc", "main.c", "./other.so", "-o", "other");
    assert_contains(run_expecting(42, TRACED, "./other"), "the program uses ./other.so");
}

TEST(the_example_runs_alike_with_and_without_and_is_drawn_as_its_grid)
{
    mpi_compile("examples/mpi/heat.c", "heat");
    char *plain = strdup(run_expecting(0, "mpirun", "-np", "6", "./heat"));
    assert_contains(plain, "units of heat");
    assert_string_equal(run_expecting(0, "mpirun", "-np", "6", TRACED, "./heat"), plain);
    free(plain);
    collect();
    assert_int_equal(run->host.node, NET_NONE);
    for (uint32_t rank = 0; rank < 6; rank++) {
        const struct net_position place = run->nodes.items[rank].position;
        assert_int_equal(place.x + 2 * place.y, rank);
    }
    unlink("heat");
    assert_contains(run_expecting(0, "vpmt-collect", "logs"), "heat is gone or has changed");
    report();
    assert_contains(names_text(&run->texts, tally(0, EVENT_SEND).last.source), "heat+0x");
}

TEST(hpcc_passes_its_checks_and_every_message_is_matched)
{
    /* It skips two lines, and then reads the first word of each: a 2 x 2 grid and a small matrix.
     */
    write_text("hpccinf.txt", "-\n-\nHPL.out\n8\n1\n100\n1\n20\n0\n1\n2\n2\n16.0\n1\n2\n1\n4\n1\n"
                              "2\n1\n1\n1\n1\n1\n1\n2\n64\n0\n0\n1\n8\n-\n0\n0\n0\n0\n");
    run_expecting(0, "mpirun", "-np", "4", "vpmt-mpi", "-o", "logs", "hpcc");
    assert_contains(read_text("hpccoutf.txt"), "Success=1");
    collect();
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults");
    int64_t sent = 0, received = 0;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sent += run->nodes.items[rank].sent.messages;
        received += run->nodes.items[rank].received.messages;
    }
    assert_true(sent > 1000);
    assert_int_equal(received, sent);
    assert_int_equal(count_pairs(), sent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_imbalance_is_measured_and_blamed),
        cmocka_unit_test(a_late_sender_is_named_with_its_line),
        cmocka_unit_test(a_wait_and_an_exchange_have_late_senders_too),
        cmocka_unit_test(every_kind_of_message_finds_its_partner),
        cmocka_unit_test(threads_share_a_log),
        cmocka_unit_test(a_long_run_keeps_its_end_and_its_totals),
        cmocka_unit_test(messages_that_a_wrapped_log_cannot_number_are_not_paired),
        cmocka_unit_test(a_killed_cycle_of_receives_is_a_deadlock),
        cmocka_unit_test(three_in_a_collective_wait_for_a_fourth_in_a_receive),
        cmocka_unit_test(a_wrong_tag_is_no_transfer),
        cmocka_unit_test(a_rank_that_dies_alone_ran_until_then),
        cmocka_unit_test(an_abort_a_crash_and_an_exit_say_so),
        cmocka_unit_test(two_hosts_are_aligned_and_their_folders_joined),
        cmocka_unit_test(a_log_that_cannot_be_written_does_not_stop_the_job),
        cmocka_unit_test(what_is_not_recorded_gets_a_warning),
        cmocka_unit_test(the_example_runs_alike_with_and_without_and_is_drawn_as_its_grid),
        cmocka_unit_test(hpcc_passes_its_checks_and_every_message_is_matched),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
