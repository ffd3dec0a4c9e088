#include "tests/support/test.h"

#include "host/analysis/time/ranks.h"
#include "tests/support/trace_builder.h"

enum { NODES = 4 };

static struct trace_builder builder;
static struct efficiency by_thread;

/* Node 1 is a rank by itself, and the others are the threads of one. */
static void begin(void)
{
    builder_begin_unwired(&builder, NODES, 1000);
    assert_true(array_push(&builder.run.groups, (struct run_group){.name = "rank"}));
    for (uint32_t node = 0; node < NODES; node++)
        builder.run.nodes.items[node].group = node != 1;
    builder_load(&builder, 1, 100, 100);
}

static void run_between(uint32_t node, int64_t from, int64_t start, int64_t end)
{
    builder_span(&builder, node, TRACK_PROCESSOR, from, start, SPAN_IDLE);
    builder_span(&builder, node, TRACK_PROCESSOR, start, end, SPAN_RUNNING);
    builder_span(&builder, node, TRACK_PROCESSOR, end, 1000, SPAN_IDLE);
}

static struct rank_use measure(int64_t from, int64_t to)
{
    struct trace *trace = builder_open(&builder);
    struct usage usages[NODES];
    struct rank_uses uses;
    by_thread = efficiency_measure(trace, from, to, usages);
    assert_true(ranks_measure(&uses, trace, from, to, usages));
    assert_int_equal(uses.list.count, 2);
    assert_int_equal(uses.list.items[1].usage.busy, to - from);
    const struct rank_use use = uses.list.items[0];
    free(uses.list.items);
    trace_close(trace);
    return use;
}

TEST(a_rank_works_while_any_thread_does)
{
    for (int64_t from = 0; from <= 200; from += 200) {
        begin();
        run_between(0, 0, 100, 400);
        run_between(2, 0, 300, 500);
        run_between(3, 0, 800, 900);
        const struct rank_use use = measure(from, 1000);
        assert_int_equal(use.usage.busy, from ? 400 : 500);
        assert_false(use.is_estimated);
    }
}

TEST(listeners_are_no_part_of_the_means_and_sleepers_do_no_work)
{
    begin();
    run_between(0, 0, 100, 600);
    run_between(2, 0, 700, 710);
    run_between(3, 0, 0, 1000);
    builder.run.nodes.items[2].only_listens = builder.run.nodes.items[3].only_listens = true;
    const struct rank_use use = measure(0, 1000);
    assert_int_equal(use.usage.busy, 510);
    assert_near(use.thread_efficiency, 0.5, 1e-9);
    assert_near(by_thread.mean, 0.75, 1e-9);
}

/* The second half repeats the first, which has kept only its totals. */
TEST(threads_are_taken_to_overlap_in_the_overview_as_they_do_elsewhere)
{
    static const struct {
        uint32_t node;
        int64_t start, end;
    } threads[] = {{0, 500, 700}, {2, 650, 750}, {3, 500, 500}};
    begin();
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        builder_add(
            &builder, threads[i].node, TRACK_PROCESSOR,
            (struct span){0, 500, SPAN_OVERVIEW, .totals = {threads[i].end - threads[i].start}});
        run_between(threads[i].node, 500, threads[i].start, threads[i].end);
    }
    const struct rank_use use = measure(0, 1000);
    assert_int_equal(use.usage.busy, 500);
    assert_true(use.is_estimated);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_works_while_any_thread_does),
        cmocka_unit_test(listeners_are_no_part_of_the_means_and_sleepers_do_no_work),
        cmocka_unit_test(threads_are_taken_to_overlap_in_the_overview_as_they_do_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
