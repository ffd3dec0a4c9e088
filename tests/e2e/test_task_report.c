/* vpmt-report --tasks, the tasks in its JSON and its summary, and their export. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/trace_builder.h"

/* In each 100 ms, n0 spends `handling` in an interrupt, and 10 and 5 ms in two workers. Its turns
 * survive only for the second half. n1 has no tasks. */
static void save_board(const char *name, int64_t handling)
{
    const int64_t lengths[] = {handling, 10 * NS_PER_MS, 5 * NS_PER_MS};
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, NS_PER_S);
    builder_task(&builder, 0,
                 (struct run_task){name, .kind = TASK_INTERRUPT, TASK_IDLE, .busy = 10 * handling,
                                   .switches = 10, .longest_delay = RUN_UNKNOWN});
    builder_task(&builder, 0,
                 (struct run_task){"worker", 1, TASK_THREAD, TASK_RUNNING, .priority = 2,
                                   .waker = 1, .busy = 100 * NS_PER_MS, .switches = 11,
                                   .longest_wait = 2000, .longest_delay = 3000});
    builder_task(&builder, 0,
                 (struct run_task){"worker", 2, TASK_THREAD, TASK_BLOCKED, .busy = 50 * NS_PER_MS,
                                   .switches = 12, .since = 990 * NS_PER_MS, .longest_wait = 4000});
    builder_task(&builder, 0, (struct run_task){"other", .kind = TASK_OTHERS, TASK_IDLE});
    const uint32_t lock =
        builder_object(&builder, 0, (struct run_object){"spi", OBJECT_MUTEX, .holder = 2});
    builder_wait(&builder, 0,
                 (struct run_wait){WAIT_LOCAL, .link = NET_NONE, .peer = NET_NONE, .task = 3,
                                   .object = lock});
    builder.run.nodes.items->status = NODE_RUNNING;
    builder.run.nodes.items->since = RUN_UNKNOWN;
    builder_load(&builder, 0, 100 * NS_PER_MS, handling + 15 * NS_PER_MS);
    builder_load(&builder, 1, 100 * NS_PER_MS, 50 * NS_PER_MS);
    for (int64_t period = 5; period < 10; period++) {
        int64_t time = period * 100 * NS_PER_MS;
        for (uint32_t task = 0; task < 3; time += lengths[task++])
            builder_turn(&builder, 0, time, time + lengths[task], task);
    }
    builder_save(&builder, "board.vpmt");
}

TEST(the_table_has_each_task_and_counts_a_wait_that_is_open)
{
    save_board("uart", 74 * NS_PER_MS);
    const char *table =
        "node  task       kind       running  share  switches  longest wait  longest delay\n"
        "n0    uart       interrupt   740 ms  74.0%        10             -              -\n"
        "n0    worker #1  thread      100 ms  10.0%        11          2 us           3 us\n"
        "n0    worker #2  thread       50 ms   5.0%        12         10 ms            0 s\n"
        "1 node recorded no tasks; --nodes gives its time.\n";
    const char *text = run_expecting(0, "vpmt-report", "board.vpmt", "--tasks");
    assert_contains(text, table);
    text = run_expecting(0, "vpmt-report", "board.vpmt", "--all");
    assert_contains(text, table);
    text = run_expecting(0, "vpmt-report", "board.vpmt", "--tasks", "--node", "n1");
    assert_null(strstr(text, "worker #1  thread"));
    run_expecting(2, "vpmt-report", "board.vpmt", "--tasks", "--tag", "1");
}

TEST(a_window_says_what_it_cannot_split_and_has_no_figures_of_the_whole_run)
{
    save_board("uart", 74 * NS_PER_MS);
    assert_string_equal(run_expecting(0, "vpmt-report", "board.vpmt", "--tasks", "--csv", "--from",
                                      "400ms", "--to", "600ms"),
                        "node,task,kind,busy_ns,share,switches,longest_wait_ns,longest_delay_ns\n"
                        "\"n0\",\"(not split)\",\"unsplit\",89000000,0.445,,,\n"
                        "\"n0\",\"uart\",\"interrupt\",74000000,0.37,,,\n"
                        "\"n0\",\"worker #1\",\"thread\",10000000,0.05,,,\n"
                        "\"n0\",\"worker #2\",\"thread\",5000000,0.025,,,\n");
    const char *text =
        unwrapped(run_expecting(0, "vpmt-report", "board.vpmt", "--tasks", "--from", "400ms"));
    assert_contains(text, "each task of that node may have had more");
    assert_null(strstr(text, "longest wait"));
    const char *json = run_expecting(0, "vpmt-report", "board.vpmt", "--json", "--from", "400ms");
    assert_near(json_figure(json, "unsplit_ns"), 89e6, 0);
    assert_null(strstr(json, "\"switches\": 1"));
}

TEST(each_node_in_the_json_has_its_tasks)
{
    save_board("uart", 74 * NS_PER_MS);
    const char *json = run_expecting(0, "vpmt-report", "board.vpmt", "--json");
    const char *first = strstr(json, "\"label\": \"worker #1\"");
    assert_non_null(first);
    assert_near(json_figure(first, "busy_ns"), 100e6, 0);
    assert_near(json_figure(first, "priority"), 2, 0);
    assert_contains(first, "\"woken_by\": \"uart\"");
    const char *second = strstr(first, "\"label\": \"worker #2\"");
    assert_non_null(second);
    assert_near(json_figure(second, "waited_ns"), 10e6, 0);
    assert_contains(second, "\"name\": \"spi\"");
    assert_contains(second, "\"holder\": \"worker #1\"");
    const char *plain = strstr(second, "\"label\": \"n1\"");
    assert_non_null(plain);
    assert_near(json_figure(plain, "busy_ns"), 500e6, 0);
    assert_null(strstr(json, "\"other\""));
}

TEST(the_summary_names_the_tasks_that_take_most)
{
    save_board("uart", 74 * NS_PER_MS);
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "board.vpmt")),
                    "tasks       n0 runs mostly in interrupts: 74.0% in interrupt uart, 10.0% in "
                    "worker #1, 5.0% in worker #2; --tasks lists all");
    save_board("uart", NS_PER_MS);
    assert_contains(
        unwrapped(run_expecting(0, "vpmt-report", "board.vpmt")),
        "tasks       n0: 10.0% in worker #1, 5.0% in worker #2, 1.0% in interrupt uart");
}

TEST(a_name_is_only_text)
{
    save_board("=\033[2J\"%s\xff", 74 * NS_PER_MS);
    const char *const forms[][2] = {
        {"--all", "=?[2J\"%s?"}, {"--csv", "\"'=?[2J\"\"%s?\""}, {"--json", "=\\u001b[2J\\\"%s"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *text = run_expecting(0, "vpmt-report", "board.vpmt", "--tasks", forms[i][0]);
        assert_contains(text, forms[i][1]);
        assert_null(strpbrk(text, "\033\xff"));
    }
    assert_null(strpbrk(run_expecting(0, "vpmt-report", "board.vpmt"), "\033\xff"));
}

static size_t count_parts(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(perfetto_gets_a_thread_for_each_task)
{
    save_board("uart", 74 * NS_PER_MS);
    run_expecting(0, "vpmt-convert", "board.vpmt", "board.json");
    const char *json = read_text("board.json");
    assert_int_equal(count_parts(json, "\"worker #2\""), 1 + 5);
    assert_int_equal(count_parts(json, "\"interrupt\""), 5);
    assert_int_equal(count_parts(json, "\"not split\""), 1 + 5);
    assert_int_equal(count_parts(json, "\"other\""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_each_task_and_counts_a_wait_that_is_open),
        cmocka_unit_test(a_window_says_what_it_cannot_split_and_has_no_figures_of_the_whole_run),
        cmocka_unit_test(each_node_in_the_json_has_its_tasks),
        cmocka_unit_test(the_summary_names_the_tasks_that_take_most),
        cmocka_unit_test(a_name_is_only_text),
        cmocka_unit_test(perfetto_gets_a_thread_for_each_task),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
