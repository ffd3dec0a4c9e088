/* Tasks are read back and cut, and each answer agrees with a count of every nanosecond. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/formats/cut.h"
#include "host/trace/task_sums.h"
#include "tests/support/random_trace.h"

#define assert_same(a, b, field) assert_int_equal((a)->field, (b)->field)

enum { NODE = 2, TASKS = 8 };

static struct trace *open_copy(const struct trace_builder *builder)
{
    struct buffer bytes = builder_bytes(builder);
    struct error error;
    struct trace *trace = trace_open_bytes(&bytes, "test", NULL, &error);
    assert_ok(trace);
    assert_false(trace_is_damaged(trace));
    return trace;
}

static void check_task(const struct run_task *task, const struct run_task *written)
{
    assert_string_equal(task->name, written->name);
    assert_same(task, written, instance);
    assert_same(task, written, kind);
    assert_same(task, written, status);
    assert_same(task, written, is_server);
    assert_same(task, written, polls);
    assert_same(task, written, has_asked);
    assert_same(task, written, reach);
    assert_string_equal(task->reason ? task->reason : "", written->reason ? written->reason : "");
    assert_same(task, written, priority);
    assert_same(task, written, waker);
    assert_memory_equal(&task->lanes, &written->lanes,
                        sizeof *task - offsetof(struct run_task, lanes));
}

static void check_lists(const struct run *run, const struct run *written)
{
    assert_same(run, written, lists.tasks.count);
    for (size_t i = 0; i < run->lists.tasks.count; i++)
        check_task(&run->lists.tasks.items[i], &written->lists.tasks.items[i]);
    assert_same(run, written, lists.objects.count);
    for (size_t i = 0; i < run->lists.objects.count; i++) {
        const struct run_object *a = &run->lists.objects.items[i];
        const struct run_object *b = &written->lists.objects.items[i];
        assert_string_equal(a->name, b->name);
        assert_true(a->kind == b->kind && a->holder == b->holder && a->is_one_off == b->is_one_off);
        assert_true(a->first_user == b->first_user && a->user_count == b->user_count);
    }
    assert_same(run, written, lists.users.count);
    for (size_t i = 0; i < run->lists.users.count; i++)
        assert_memory_equal(&run->lists.users.items[i], &written->lists.users.items[i],
                            offsetof(struct run_user, takes) + sizeof(bool));
    assert_same(run, written, lists.inversions.count);
    assert_memory_equal(run->lists.inversions.items, written->lists.inversions.items,
                        sizeof(struct run_inversion));
}

TEST(tasks_objects_and_inversions_are_read_back)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct trace_builder builder;
        builder_begin_random(&builder, seed, 10, 20);
        struct trace *trace = open_copy(&builder);
        check_lists(trace_run(trace), &builder.run);
        for (size_t node = 0; node < 3; node++)
            assert_memory_equal(&trace_run(trace)->nodes.items[node].tasks,
                                &builder.run.nodes.items[node].tasks, sizeof(struct node_tasks));
        trace_close(trace);
        builder_free(&builder);
    }
}

/* What each nanosecond of the run gave to whom. */
struct instant {
    double busy;
    uint32_t task; /* or TASKS */
    size_t turn;
};

static struct instant *list_instants(const struct trace_builder *builder, const struct trace *trace)
{
    struct instant *instants = calloc((size_t)builder->run.duration, sizeof *instants);
    assert_non_null(instants);
    for (int64_t time = 0; time < builder->run.duration; time++)
        instants[time].task = TASKS;
    for (size_t i = 0; i < builder->turns.count; i++) {
        const struct built_turn *built = &builder->turns.items[i];
        for (int64_t time = built->turn.start; built->node == NODE && time < built->turn.end;
             time++)
            instants[time] = (struct instant){0, built->turn.task, i + 1};
    }
    for (size_t i = 0; i < builder->spans.count; i++) {
        const struct built_span *built = &builder->spans.items[i];
        const struct span *span = &built->span;
        if (built->node != NODE || built->track != TRACK_PROCESSOR)
            continue;
        const bool is_overview = span->value == SPAN_OVERVIEW;
        const bool is_shared =
            is_overview && instants[span->start].turn != instants[span->end - 1].turn;
        for (int64_t time = span->start; time < span->end; time++) {
            instants[time].busy = is_overview
                                      ? (double)span->totals[0] / (double)(span->end - span->start)
                                      : trace_is_running(trace, span->value);
            if (is_shared || (is_overview && !instants[span->start].turn))
                instants[time].task = TASKS;
        }
    }
    return instants;
}

/* An edge inside an overview span is rounded. */
static void check_busy(const int64_t *busy, const struct instant *instants, int64_t from,
                       int64_t to)
{
    double expected[TASKS + 1] = {0};
    for (int64_t time = from; time < to; time++)
        expected[instants[time].task] += instants[time].busy;
    const bool is_rounded = fmod(instants[from].busy, 1) > 0 || fmod(instants[to - 1].busy, 1) > 0;
    for (size_t task = 0; task <= TASKS; task++)
        assert_near(busy[task], expected[task], is_rounded ? 2 : 0.001);
}

static void check_cut(const struct trace *trace, const struct instant *instants, int64_t from,
                      int64_t to)
{
    struct error error;
    const bool is_kept[] = {[NODE] = true};
    struct trace *part = cut_trace(trace, &(struct cut){from, to, is_kept}, NULL, &error);
    assert_ok(part);
    assert_int_equal(trace_run(part)->nodes.items->tasks.count, TASKS);
    struct turn_cursor cursor = trace_seek_turn(part, 0, 0);
    int64_t time = from;
    for (struct task_turn turn; trace_next_turn(&cursor, &turn);)
        for (; time < from + turn.end; time++)
            if (instants[time].task < TASKS)
                assert_int_equal(turn.task, instants[time].task);
    assert_int_equal(time, to);
    int64_t busy[TASKS + 1], sum = 0;
    trace_task_usage(part, 0, 0, to - from, busy);
    for (size_t task = 0; task <= TASKS; task++)
        sum += busy[task];
    assert_int_equal(sum, trace_usage(part, 0, 0, to - from).busy);
    trace_close(part);
}

static void check_windows(uint64_t seed, size_t span_count, unsigned length_bits)
{
    struct trace_builder builder;
    builder_begin_random(&builder, seed, span_count, length_bits);
    struct trace *trace = open_copy(&builder);
    struct instant *instants = list_instants(&builder, trace);
    struct task_sums sums;
    assert_true(task_sums_build(&sums, trace, NODE));
    for (int i = 0; i < 30; i++) {
        /* The last span and the last gap in the turns fill most of the run. */
        const uint64_t reach = (uint64_t)builder.run.duration / (i % 3 ? length_bits : 1) - 1;
        const int64_t a = 1 + (int64_t)random_below(&seed, MAX(reach, 1));
        const int64_t b = 1 + (int64_t)random_below(&seed, MAX(reach, 1));
        const int64_t from = MIN(a, b), to = MAX(a, b) + 1;
        int64_t busy[TASKS + 1];
        trace_task_usage(trace, NODE, from, to, busy);
        check_busy(busy, instants, from, to);
        task_sums_between(&sums, from, to, busy);
        check_busy(busy, instants, from, to);
        if (i < 3)
            check_cut(trace, instants, from, to);
    }
    task_sums_free(&sums);
    free(instants);
    trace_close(trace);
    builder_free(&builder);
}

TEST(windows_and_cuts_agree_with_a_count_of_every_nanosecond)
{
    for (uint64_t seed = 0; seed < 60; seed++)
        check_windows(seed, 4 + 5 * seed, 2 + (unsigned)seed % 5);
    check_windows(1, 20000, 4);
}

/* Tasks a and b take turns of 10 ns in the 1,000 for which the node runs, in a run of 2,000. */
static void begin_pair(struct trace_builder *builder, int64_t a, int64_t b)
{
    builder_begin_unwired(builder, 1, 2000);
    builder_task(builder, 0, (struct run_task){"a", .busy = a, .switches = 50, .longest_wait = 70});
    builder_task(builder, 0, (struct run_task){"b", .busy = b, .switches = 50, .longest_delay = 5});
    builder_task(builder, 0, (struct run_task){"other", .kind = TASK_OTHERS});
    for (int64_t time = 0; time < 1000; time += 10)
        builder_run_task(builder, 0, time, time + 10, time / 10 % 2);
}

static void check_whole_run(int64_t a, int64_t b, int64_t unsplit, int64_t known)
{
    struct trace_builder builder;
    begin_pair(&builder, a, b);
    struct trace *trace = builder_open(&builder);
    int64_t busy[4];
    assert_int_equal(trace_task_usage(trace, 0, 0, 2000, busy), known);
    assert_memory_equal(busy, ((int64_t[]){a, b, 0, unsplit}), sizeof busy);
    trace_close(trace);
}

TEST(the_whole_run_comes_from_the_totals_and_nothing_is_dropped)
{
    check_whole_run(501, 499, 0, 1000);
    check_whole_run(500, 499, 0, 1000);   /* rounding */
    check_whole_run(100, 200, 700, 1000); /* a reset */
    check_whole_run(900, 800, 0, 2000);   /* they outlasted the log */
}

static struct run_task *first_tasks(struct trace_builder *builder)
{
    builder->run.nodes.items->since = 1000;
    return builder->run.lists.tasks.items;
}

static void add_wait(struct trace_builder *builder, enum wait_kind kind, uint32_t task)
{
    builder_wait(builder, 0,
                 (struct run_wait){kind, .link = NET_NONE, .peer = NET_NONE, .task = task});
}

TEST(an_open_wait_counts_with_its_retries_and_a_sleep_does_not)
{
    struct trace_builder builder;
    begin_pair(&builder, 500, 500);
    struct run_task *tasks = first_tasks(&builder);
    add_wait(&builder, WAIT_TIMER, 1);
    add_wait(&builder, WAIT_TIMER, 2);
    add_wait(&builder, WAIT_LOCAL, 2);
    tasks[1].since = 990;
    assert_int_equal(task_longest_wait(&builder.run, 0, 0), 70);
    assert_int_equal(task_longest_wait(&builder.run, 0, 1), 1010);
    tasks[1].tries = 3;
    tasks[1].retry_since = 400;
    assert_int_equal(task_longest_wait(&builder.run, 0, 1), 1600);
    builder.run.nodes.items->log_end = 1500;
    assert_int_equal(task_longest_wait(&builder.run, 0, 1), 1100);

    assert_int_equal(task_longest_delay(&builder.run, 0, 1), 5);
    tasks[1].status = TASK_READY;
    tasks[1].ready_since = 1200;
    assert_int_equal(task_longest_delay(&builder.run, 0, 1), 300);
    builder_free(&builder);
}

TEST(a_sleeper_that_another_process_may_be_keeping_waiting_has_no_known_delay)
{
    struct trace_builder builder;
    begin_pair(&builder, 500, 500);
    struct run_task *sleeper = first_tasks(&builder);
    add_wait(&builder, WAIT_TIMER, 1);
    sleeper->kind = TASK_PROCESS;
    sleeper->status = TASK_BLOCKED;
    sleeper->longest_sleep = 100;
    sleeper->longest_delay = 5;
    sleeper->since = 1500;
    builder.run.nodes.items->status = NODE_BLOCKED;
    assert_int_equal(task_longest_delay(&builder.run, 0, 0), 5);
    builder.run.nodes.items->status = NODE_RUNNING;
    builder.run.nodes.items->since = RUN_UNKNOWN; /* or it would have frozen its log */
    assert_int_equal(task_longest_delay(&builder.run, 0, 0), RUN_UNKNOWN);
    sleeper->since = 1900;
    assert_int_equal(task_longest_delay(&builder.run, 0, 0), 5);
    sleeper->since = 1500;
    sleeper->kind = TASK_THREAD; /* a kernel's tick would have made it ready */
    assert_int_equal(task_longest_delay(&builder.run, 0, 0), 5);
    builder_free(&builder);
}

static struct trace *cut_pair(int64_t from, int64_t to)
{
    struct trace_builder builder;
    begin_pair(&builder, 500, 500);
    struct run_task *tasks = first_tasks(&builder);
    tasks[1].status = TASK_BLOCKED;
    tasks[1].since = 1000;
    add_wait(&builder, WAIT_LOCAL, 2);
    builder_inversion(&builder, 0, (struct run_inversion){4, 600, 50, 40, .holder = 1});
    struct trace *trace = builder_open(&builder);
    struct error error;
    struct trace *part = cut_trace(trace, &(struct cut){from, to, NULL}, NULL, &error);
    assert_ok(part);
    trace_close(trace);
    return part;
}

TEST(a_cut_keeps_what_is_true_of_its_part)
{
    struct trace *early = cut_pair(5, 500), *late = cut_pair(505, 2000);
    int64_t busy[4];
    trace_task_usage(early, 0, 0, 495, busy);
    assert_memory_equal(busy, ((int64_t[]){245, 250, 0, 0}), sizeof busy);
    const struct run *run = trace_run(early);
    assert_int_equal(task_count_shown(run, 0), 2);
    assert_int_equal(run_task_of(run, 0, 1)->status, TASK_UNKNOWN);
    assert_int_equal(run_waits_of(run, 0, 1).count, 0);
    assert_int_equal(run->nodes.items->tasks.inversion, 0);

    run = trace_run(late);
    assert_int_equal(run_task_of(run, 0, 1)->status, TASK_BLOCKED);
    assert_int_equal(task_open_wait(run, 0, 1), 1000);
    assert_int_equal(run->lists.inversions.items->time, 95);
    assert_int_equal(run_task_of(run, 0, 0)->switches, RUN_UNKNOWN);
    assert_int_equal(task_longest_wait(run, 0, 0), RUN_UNKNOWN);
    assert_int_equal(task_longest_delay(run, 0, 1), RUN_UNKNOWN);
    trace_close(early);
    trace_close(late);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_objects_and_inversions_are_read_back),
        cmocka_unit_test(windows_and_cuts_agree_with_a_count_of_every_nanosecond),
        cmocka_unit_test(the_whole_run_comes_from_the_totals_and_nothing_is_dropped),
        cmocka_unit_test(an_open_wait_counts_with_its_retries_and_a_sleep_does_not),
        cmocka_unit_test(a_sleeper_that_another_process_may_be_keeping_waiting_has_no_known_delay),
        cmocka_unit_test(a_cut_keeps_what_is_true_of_its_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
