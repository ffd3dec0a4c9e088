/* Groups, totals, misuses and the calls of waits are read back, and cut. */
#include "tests/support/test.h"

#include "host/analysis/verdict.h"
#include "host/formats/cut.h"

enum { NODES = 3, LENGTH = 1000 };

static struct trace *make_trace(void)
{
    struct run run = {LENGTH,
                      "MPI",
                      {.matches_by_tag = true, .hides_threads = true},
                      .host = {NET_NONE, NET_NONE}};
    static const char *const names[NODES] = {"rank0", "rank1", "rank1.1"};
    for (uint32_t i = 0; i < NODES; i++) {
        struct run_node node = run_missing_node(names[i]);
        node.status = i == 2 ? NODE_BLOCKED : NODE_FINISHED;
        node.since = LENGTH;
        node.group = i ? 2 : 0;
        node.only_listens = i == 2;
        node.has_unseen_callers = i == 0;
        node.wait_count = i == 2;
        assert_true(array_push(&run.nodes, node));
        assert_true(array_push(&run.totals,
                               (struct run_total){TOTAL_OF_STATE, i, "MPI_Test", 7 + i, 70, ""}));
    }
    assert_true(array_push(&run.groups, (struct run_group){"host", 0}));
    assert_true(array_push(&run.groups, (struct run_group){"rank1", 1}));
    assert_true(array_push(&run.waits, (struct run_wait){WAIT_SIGNAL, .link = NET_NONE,
                                                         .source = "", .call = "MPI_Win_test",
                                                         .call_detail = "tag 7", .polls = true}));
    assert_true(array_push(&run.misuses, (struct run_misuse){100, 1, 0, .text = "early"}));
    assert_true(array_push(&run.misuses, (struct run_misuse){900, 0, NET_NONE, .text = "late"}));
    struct error error;
    struct trace *trace = trace_of_run(&run, &error);
    assert_ok(trace);
    assert_false(trace_is_damaged(trace));
    run_free(&run);
    return trace;
}

static struct trace *make_cut(struct cut cut)
{
    struct error error;
    struct trace *whole = make_trace(), *part = cut_trace(whole, &cut, NULL, &error);
    assert_ok(part);
    assert_false(trace_is_damaged(part));
    trace_close(whole);
    return part;
}

TEST(all_of_them_are_read_back)
{
    struct trace *trace = make_trace();
    const struct run *run = trace_run(trace);
    const struct run_node *nodes = run->nodes.items;
    assert_true(run->capabilities.hides_threads);
    assert_true(nodes[0].group == 0 && nodes[0].has_unseen_callers && !nodes[0].only_listens);
    assert_true(nodes[2].group == 2 && !nodes[2].has_unseen_callers && nodes[2].only_listens);
    assert_int_equal(run->groups.count, 2);
    assert_string_equal(run->groups.items[1].name, "rank1");
    assert_int_equal(run->groups.items[1].parent, 1);
    assert_int_equal(run->totals.count, NODES);
    assert_true(run->totals.items[2].count == 9 && run->totals.items[2].time == 70);
    const struct run_wait *wait = run_waits_of(run, 2, NET_NONE).items;
    assert_true(wait->kind == WAIT_SIGNAL && wait->polls);
    assert_string_equal(wait->call, "MPI_Win_test");
    assert_string_equal(wait->call_detail, "tag 7");

    struct verdict verdict;
    struct error error;
    assert_ok(verdict_make(&verdict, trace, &error));
    assert_true(findings_have(&verdict.hangs.findings, FINDING_MISUSE));
    verdict_free(&verdict);
    trace_close(trace);
}

TEST(a_cut_in_time_has_no_totals_and_only_its_own_misuses)
{
    struct trace *trace = make_cut((struct cut){.from = 500, .to = LENGTH});
    const struct run *run = trace_run(trace);
    assert_int_equal(run->totals.count, 0);
    assert_int_equal(run->misuses.count, 1);
    assert_string_equal(run->misuses.items->text, "late");
    assert_int_equal(run->misuses.items->time, 400);
    trace_close(trace);
}

TEST(a_cut_of_nodes_numbers_them_anew)
{
    struct trace *trace =
        make_cut((struct cut){.to = LENGTH, .nodes = (bool[]){false, true, true}});
    const struct run *run = trace_run(trace);
    assert_int_equal(run->nodes.items[0].group, 2);
    assert_int_equal(run->totals.count, 2);
    assert_true(run->totals.items->node == 0 && run->totals.items->count == 8);
    assert_int_equal(run->misuses.count, 1);
    assert_true(run->misuses.items->node == 0 && run->misuses.items->other == NET_NONE);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_of_them_are_read_back),
        cmocka_unit_test(a_cut_in_time_has_no_totals_and_only_its_own_misuses),
        cmocka_unit_test(a_cut_of_nodes_numbers_them_anew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
