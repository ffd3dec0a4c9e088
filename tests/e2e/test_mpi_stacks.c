/* The stacks, profiles and counters of real MPI jobs. */
#include "tests/support/test.h"

#include "base/text.h"
#include "base/units.h"
#include "host/trace/trace.h"
#include "tests/support/mpi.h"

#include <stdlib.h>
#include <unistd.h>

#define PROGRAM "tests/e2e/programs/mpi/stacks.c"
#define LIBRARY "tests/e2e/programs/mpi/stacks_library.c"
#define TRACED "vpmt-mpi", "-o", "logs", "--reserve", "1M"

/* Launchers differ in the code that they exit with after a rank has died. */
#define run_job(ranks, ...)                                                                        \
    run_expecting(0, "sh", "-c", "\"$@\" || true", "sh", "mpirun", "-np", #ranks, TRACED,          \
                  __VA_ARGS__)

static struct trace *trace;
static const struct run *run;

static void compile(const char *program, const char *optimisation)
{
    run_expecting(0, "mpicc", "-g", optimisation, source_path(PROGRAM), "./library.so", "-pthread",
                  "-o", program);
}

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    run_expecting(0, "mpicc", "-g", "-shared", "-fPIC", source_path(LIBRARY), "-o", "library.so");
    compile("plain", "-O0");
    compile("fast", "-O2");
    return 0;
}

static int tear_down(void **state)
{
    if (trace)
        trace_close(trace);
    return scratch_leave(state);
}

static void collect(void)
{
    struct error error;
    if (trace)
        trace_close(trace);
    unlink("run.vpmt");
    run_expecting(0, "vpmt-collect", "-q", "logs");
    assert_ok(trace = trace_open("run.vpmt", NULL, &error));
    run = trace_run(trace);
}

/* Innermost first, as in "f g main". It lasts until the next call. */
static const char *functions_of(uint32_t node)
{
    static struct phrase text;
    text = phrase("%s", "");
    for_each_frame (frame, &run->lists.stacks, run->nodes.items[node].stack)
        text = phrase("%s%s%s", text.text, *text.text ? " " : "", frame->function);
    return text.text;
}

static void assert_line(uint32_t node, uint32_t depth, const char *source, const char *comment)
{
    const struct stack_frame *frame = stack_top(&run->lists.stacks, run->nodes.items[node].stack);
    while (frame && depth-- > 0)
        frame = stack_top(&run->lists.stacks, frame->caller);
    assert_non_null(frame);
    assert_string_equal(phrase("%s:%u", frame->file, frame->line).text,
                        place_of(source_path(source), comment));
}

TEST(a_killed_job_has_the_stacks_of_ranks_that_wait_sleep_and_run)
{
    run_job(4, "./plain", "hang");
    collect();
    assert_string_equal(functions_of(0), "library_receive exchange hang main");
    assert_line(0, 0, LIBRARY, "the receive");
    assert_line(0, 1, PROGRAM, "the exchange");
    assert_int_equal(run->nodes.items[1].stack, run->nodes.items[0].stack);
    assert_string_equal(functions_of(2), "read_input hang main");
    assert_line(2, 0, PROGRAM, "the read");
    assert_string_equal(functions_of(3), "spin hang main");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--stacks"), "rank0 and rank1");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--json"),
                    "\"function\": \"read_input\"");
}

TEST(each_thread_has_a_stack_of_its_own)
{
    run_job(1, "./plain", "join");
    collect();
    assert_int_equal(run->nodes.count, 2);
    assert_string_equal(functions_of(0), "join_spinner main");
    assert_line(0, 0, PROGRAM, "the join");
    assert_string_equal(functions_of(1), "spin spin_alongside");
    run_job(1, "./plain", "crash");
    collect();
    assert_string_equal(functions_of(1), "library_store store_alongside");
    assert_contains(run->nodes.items[1].reason, "SIGSEGV");
}

TEST(without_lines_calls_have_their_functions_and_without_symbols_their_addresses)
{
    run_expecting(0, "objcopy", "--strip-debug", "plain", "symbols");
    run_job(2, "./symbols", "polls");
    collect();
    assert_string_equal(functions_of(1), "poll_lazily polls main");
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")),
                    "at poll_lazily (from polls, from main)");
    run_expecting(0, "objcopy", "--strip-all", "plain", "bare");
    run_job(1, "./bare", "end", "store");
    collect();
    assert_contains(functions_of(0), "library_store bare+0x");
    unlink("bare");
    run_expecting(0, "touch", "-d", "2001-01-01", "library.so");
    collect();
    assert_true(text_starts_with(functions_of(0), "library.so+0x"));
}

TEST(the_stack_of_an_earlier_call_or_moment_is_not_given)
{
    run_job(2, "./fast", "move");
    collect();
    if (run->nodes.items[0].stack)
        assert_line(0, 0, PROGRAM, "the barrier");
    run_job(1, "./fast", "hide");
    collect();
    assert_int_equal(run->nodes.items[0].stack, 0);
}

TEST(an_ending_has_its_stack_and_the_programs_own_line)
{
    static const struct {
        const char *how, *source, *comment, *functions;
    } endings[] = {
        {"store", LIBRARY, "the store", "library_store end_by main"},
        {"call", PROGRAM, "the wild call", "end_by main"},
        {"abort", PROGRAM, "the abort", "end_by main"},
        {"exit", PROGRAM, "the exit", "end_by main"},
        {"error", LIBRARY, "the receive", "library_receive end_by main"},
        {"MPI_Abort", PROGRAM, "the MPI_Abort", "end_by main"},
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        run_job(1, "./fast", "end", endings[i].how);
        collect();
        assert_string_equal(functions_of(0), endings[i].functions);
        assert_string_equal(run->nodes.items[0].source,
                            place_of(source_path(endings[i].source), endings[i].comment));
    }
    run_job(1, "./fast", "end", "overflow");
    collect();
    assert_true(text_starts_with(functions_of(0), "descend descend "));
    assert_non_null(stack_gap(&run->lists.stacks, run->nodes.items[0].stack));
}

/* With `name` innermost, on that node. */
static double self_time(uint32_t node, const char *name)
{
    assert_non_null(run->profile.nodes);
    const struct node_profile *own = &run->profile.nodes[node];
    double sum = 0;
    for (uint32_t i = 0; i < own->entry_count; i++) {
        const struct profile_entry *entry = &run->profile.entries.items[own->first_entry + i];
        const struct stack_frame *top = stack_top(&run->lists.stacks, entry->stack);
        sum += top && strcmp(top->function, name) == 0 ? (double)entry->time : 0;
    }
    return sum;
}

static double busy_time(uint32_t node)
{
    return (double)trace_usage(trace, node, 0, run->duration).busy;
}

TEST(sampling_disturbs_no_sleep_file_or_signal_and_survives_wrong_tables)
{
    assert_string_equal(run_job(1, "--profile", "./fast", "awkward"),
                        "0 broken sleeps, 0 odd files, 1 SIGPROF\n");
    collect();
#ifdef __x86_64__
    assert_true(self_time(0, "lie") > 0);
#endif
    assert_string_equal(run_job(1, "--profile", "./fast", "sigwait"), "signal -1\n");
    collect();
    assert_true(self_time(0, "(not sampled)") > 0.8 * busy_time(0));
}

static double figure_of(const char *json, const char *function, const char *key)
{
    const char *profile = strstr(json, "\"profile\": [");
    assert_non_null(profile);
    const char *row = strstr(profile, phrase("\"function\": \"%s\"", function).text);
    assert_non_null(row);
    return json_figure(row, key);
}

TEST(a_profile_has_known_shares_and_finds_the_function_that_holds_the_job_up)
{
    const double asleep = json_figure(run_job(2, "--profile", "./fast", "uneven"), "asleep");
    collect();
    const double worked = busy_time(0) - asleep;
    assert_near(self_time(0, "nap"), asleep, 0.15 * asleep);
    assert_near(self_time(0, "common"), 0.3 * worked, 0.06 * worked);
    assert_near(self_time(0, "extra"), 0.7 * worked, 0.08 * worked);
    assert_near(self_time(1, "common"), busy_time(1), 0.06 * busy_time(1));
    const char *json = run_expecting(0, "vpmt-report", "run.vpmt", "--profile", "--json",
                                     "--what-if", "function:extra=2x");
    assert_true(figure_of(json, "extra", "critical_ns") > figure_of(json, "common", "critical_ns"));
    assert_near(figure_of(json, "main", "total_ns"), busy_time(0) + busy_time(1), 0.01 * worked);
    const double gain =
        (double)run->duration - json_figure(strstr(json, "\"what_if\""), "duration_ns");
    assert_near(gain, 0.35 * worked, 0.12 * worked);
}

TEST(work_between_polls_and_on_other_threads_is_in_the_profile)
{
    run_job(1, "--profile", "./fast", "between");
    collect();
    assert_near(self_time(0, "extra"), 0.5 * busy_time(0), 0.1 * busy_time(0));
    run_job(1, "--profile", "./fast", "thread");
    collect();
    assert_int_equal(run->nodes.count, 2);
    assert_true(self_time(1, "extra") > 0.9 * busy_time(1));
    assert_true(self_time(0, "common") >= 180 * NS_PER_MS);
    assert_true(self_time(0, "extra") == 0);
}

struct readings {
    const char *name;
    size_t count;
    struct event items[8];
};

static bool add_reading(void *context, const struct event *event)
{
    struct readings *readings = context;
    if (event->kind == EVENT_COUNTER && readings->count < COUNT_OF(readings->items) &&
        text_starts_with(names_text(&run->texts, event->name), readings->name))
        readings->items[readings->count++] = *event;
    return true;
}

/* Rank 0 has five bursts: up to a barrier, three that touch pages, and up to MPI_Finalize. */
TEST(counters_hold_each_bursts_own_increase_at_its_end)
{
    const char *said =
        run_job(2, "--counters", "page-faults,task-clock,rffffffffffffffff", "./fast", "pages");
    if (strstr(said, "page-faults is not counted, because this process may not read it"))
        skip();
    const char *lacking = strstr(said, "rffffffffffffffff is not counted");
    assert_true(!lacking || !strstr(lacking + 1, "rffffffffffffffff is not counted"));
    collect();
    struct readings faults = {.name = "page-faults"}, times = {.name = "task-clock"};
    trace_visit_events(trace, 0, 0, run->duration + 1, add_reading, &faults);
    trace_visit_events(trace, 0, 0, run->duration + 1, add_reading, &times);
    assert_int_equal(faults.count, 5);
    assert_int_equal(times.count, 5);
    for (int burst = 1; burst <= 3; burst++) {
        assert_in_range(faults.items[burst].value, 1000 * burst, 1000 * burst + 50);
        assert_in_range(times.items[burst].value, 19 * NS_PER_MS, 60 * NS_PER_MS);
        const int64_t time = faults.items[burst].start;
        assert_int_equal(trace_usage(trace, 0, time - 1000, time).busy, 1000);
        assert_int_equal(trace_usage(trace, 0, time, time + 1000).busy, 0);
    }
}

TEST(options_that_cannot_work_are_refused_at_once)
{
    const char *said =
        run_expecting(2, "vpmt-mpi", "-o", "new", "--counters", "cycles,cyc", "true");
    assert_contains(said, "there is no counter 'cyc'; choose from cycles, instructions");
    assert_contains(
        run_expecting(2, "vpmt-mpi", "-o", "new", "--counters", "faults,page-faults", "true"),
        "names page-faults twice");
    assert_contains(
        run_expecting(2, "vpmt-mpi", "-o", "new", "--profile", "--reserve", "64K", "true"),
        "with --profile");
    assert_int_not_equal(access("new", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_job_has_the_stacks_of_ranks_that_wait_sleep_and_run),
        cmocka_unit_test(each_thread_has_a_stack_of_its_own),
        cmocka_unit_test(
            without_lines_calls_have_their_functions_and_without_symbols_their_addresses),
        cmocka_unit_test(the_stack_of_an_earlier_call_or_moment_is_not_given),
        cmocka_unit_test(an_ending_has_its_stack_and_the_programs_own_line),
        cmocka_unit_test(sampling_disturbs_no_sleep_file_or_signal_and_survives_wrong_tables),
        cmocka_unit_test(a_profile_has_known_shares_and_finds_the_function_that_holds_the_job_up),
        cmocka_unit_test(work_between_polls_and_on_other_threads_is_in_the_profile),
        cmocka_unit_test(counters_hold_each_bursts_own_increase_at_its_end),
        cmocka_unit_test(options_that_cannot_work_are_refused_at_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
