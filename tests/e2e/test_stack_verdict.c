/* The callers in the verdict, its groups of equal stacks, and vpmt-report --stacks. */
#include "tests/support/test.h"

#include "tests/support/built_stacks.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#define REPORT(...) run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__)

#define USUAL "put@io.c:5|swap@io.c:17|vpmt_main@app.c:22"
#define USUAL_WORDS "at io.c:5 (in put, from swap at io.c:17, from vpmt_main at app.c:22)"
#define ODD "put@io.c:5|+log@io.c:31|vpmt_main@app.c:40"
#define ODD_WORDS "at io.c:5 (in put, from log at io.c:31, from vpmt_main at app.c:40)"

static size_t count_of(const char *part, const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *summary(void)
{
    return unwrapped(run_expecting(0, "vpmt-report", "run.vpmt"));
}

static void block(struct trace_builder *builder, uint32_t node, struct run_wait wait,
                  const char *frames)
{
    builder_wait(builder, node, wait);
    builder->run.nodes.items[node].stack = builder_stack(builder, frames);
}

/* Each node sends to the next, from io.c:5. */
static void begin_ring(struct trace_builder *builder, uint32_t count, const char *frames)
{
    char *description = string_printf("ring r %u", count);
    builder_begin(builder, description, 1000);
    free(description);
    for (uint32_t node = 0; node < count; node++)
        block(builder, node,
              (struct run_wait){WAIT_SEND, .link = 1, .peer = (node + 1) % count, "io.c:5"},
              frames);
}

static const char *verdict_of_ring(const char *frames)
{
    struct trace_builder builder;
    begin_ring(&builder, 3, frames);
    builder_save(&builder, "run.vpmt");
    return summary();
}

/* The last node has halted, and each of the others waits to receive from the next. */
static void begin_pipe(struct trace_builder *builder, uint32_t count, const char *halt)
{
    char *description = string_printf("pipe p %u", count);
    builder_begin(builder, description, 1000);
    free(description);
    struct run_node *last = &builder->run.nodes.items[count - 1];
    last->status = NODE_HALTED;
    last->source = "sum.c:9";
    last->stack = builder_stack(builder, halt);
}

static void receive(struct trace_builder *builder, uint32_t node, enum wait_role role,
                    const char *frames)
{
    block(builder, node, (struct run_wait){WAIT_RECEIVE, .link = 1, .peer = node + 1, "", role},
          frames);
}

TEST(two_uses_of_one_wrapper_are_told_apart)
{
    write_program("app.c", "static void put(int link, int value) { vpmt_out(link, &value, 4); }\n"
                           "static void get(int link) { int value; vpmt_in(link, &value, 4); }\n"
                           "static void trade(int link, int is_first) {\n"
                           "    if (is_first) put(link, 1);\n"
                           "    get(link);\n"
                           "    if (!is_first) put(link, 2); }\n"
                           "static void report(int link) { put(link, 3); vpmt_work(1); }\n"
                           "void vpmt_main(void) {\n"
                           "    if (vpmt_id() == 0) trade(1, 1);\n"
                           "    else report(3);\n"
                           "    vpmt_work(1); }\n");
    make_run("run.vpmt", "pipe p 2 program=app.c cflags=-O0\nmonitor");
    assert_contains(summary(), "p[0] waits to send to p[1] on link 1 at app.c:1 (in put, from "
                               "trade at app.c:4, from vpmt_main at app.c:9); p[1] waits to send "
                               "to p[0] on link 3 at app.c:1 (in put, from report at app.c:7, from "
                               "vpmt_main at app.c:10)\n\n");
}

TEST(callers_are_given_once_where_all_have_the_same)
{
    const char *text = verdict_of_ring(USUAL);
    assert_contains(text, USUAL_WORDS ", and each of the others waits for the next at the same "
                                      "place\n\n");
    assert_contains(verdict_of_ring("vpmt_main@io.c:5"), "at io.c:5, and each of the others");

    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", 1000);
    block(&builder, 0, (struct run_wait){WAIT_SEND, .link = 1, .peer = 1, "io.c:5"}, USUAL);
    block(&builder, 1, (struct run_wait){WAIT_SEND, .link = 3, .peer = 0, "io.c:5"}, USUAL);
    builder_save(&builder, "run.vpmt");
    assert_contains(summary(), USUAL_WORDS "; p[1] waits to send to p[0] on link 3 at io.c:5 (from "
                                           "the same callers)\n\n");
}

TEST(a_kernels_frames_and_the_start_up_code_are_only_in_the_whole_stack)
{
    const char *text = verdict_of_ring("vPortYield@port.c:90|xQueueSend@queue.c:900|put@io.c:5|"
                                       "main@app.c:22|reset@start.c:7|?no table");
    assert_contains(text, "link 1 at io.c:5 (in put, from main at app.c:22), and each");
    assert_null(strstr(text, "no table"));
    assert_contains(REPORT("--stacks"),
                    "count  status   tasks         function    at\n"
                    "    3  blocked  r[0] to r[2]  vPortYield  port.c:90\n"
                    "                              xQueueSend  queue.c:900\n"
                    "                              put         io.c:5\n"
                    "                              main        app.c:22\n"
                    "                              reset       start.c:7\n"
                    "                              -           -            no table\n");
}

TEST(recursion_is_folded)
{
    assert_contains(verdict_of_ring("walk@io.c:5|walk@io.c:8|walk@io.c:8|walk@io.c:8|f@a.c:2"),
                    "at io.c:5 (in walk, from walk at io.c:8 recursively, from f at a.c:2)");
    assert_contains(REPORT("--stacks"), "walk      io.c:8  3 times\n");
    assert_contains(verdict_of_ring("put@io.c:5|a@a.c:1|b@a.c:2|a@a.c:1|b@a.c:2|f@a.c:3"),
                    "from a at a.c:1 recursively, from b at a.c:2 recursively, from f at a.c:3)");
}

TEST(the_depth_of_a_recursion_makes_no_node_odd)
{
    struct trace_builder builder;
    begin_pipe(&builder, 4, "");
    receive(&builder, 0, ROLE_CLIENT, "ask@app.c:70");
    receive(&builder, 1, ROLE_CLIENT, "walk@a.c:5|walk@a.c:5|f@a.c:2");
    receive(&builder, 2, ROLE_CLIENT, "walk@a.c:5|walk@a.c:5|walk@a.c:5|f@a.c:2");
    builder_save(&builder, "run.vpmt");
    assert_contains(summary(), "1 blocked at app.c:70: p[0] 2 blocked at a.c:5 (in walk "
                               "recursively, from f at a.c:2): p[1] and p[2]\n");
    assert_contains(REPORT("--stacks"), "p[1]   walk      a.c:5     2 times\n");
}

TEST(a_deep_stack_loses_its_middle_but_for_the_call_that_makes_it_odd)
{
    struct trace_builder builder;
    begin_ring(&builder, 4, "a@io.c:5|b@x.c:2|c@x.c:3|d@x.c:4|e@x.c:5|f@x.c:6|g@x.c:7|h@x.c:8");
    builder.run.nodes.items[2].stack = builder_stack(
        &builder, "a@io.c:5|b@x.c:2|c@x.c:3|d@x.c:4|e@x.c:55|f@x.c:6|g@x.c:7|h@x.c:8");
    builder_save(&builder, "run.vpmt");
    const char *text = summary();
    assert_contains(text,
                    "from c at x.c:3, through 3 more, from g at x.c:7, from h at x.c:8), and");
    assert_contains(text, "1 blocked at io.c:5 (in a, from b at x.c:2, from c at x.c:3, through 1 "
                          "more, from e at x.c:55, through 1 more, from g at x.c:7, from h at "
                          "x.c:8): r[2]");
}

TEST(an_unwinding_that_stopped_is_explained_once)
{
    const char *text = verdict_of_ring("put@io.c:5|swap@io.c:17|?the stack is damaged");
    assert_contains(text, "at io.c:5 (in put, from swap at io.c:17, from unknown callers)");
    assert_contains(text, "stopped early for 3 tasks, such as r[0]: the stack is damaged\n");
    assert_int_equal(count_of("damaged", text), 1);
}

TEST(the_odd_one_of_65536_comes_first_in_a_few_lines)
{
    struct trace_builder builder;
    begin_ring(&builder, 65536, USUAL);
    builder.run.nodes.items[40000].stack = builder_stack(&builder, ODD);
    builder_save(&builder, "run.vpmt");
    const char *text = run_expecting(0, "vpmt-report", "run.vpmt");
    assert_in_range(count_of("\n", text), 8, 14);
    text = unwrapped(text);
    assert_contains(text, "r[40000] waits to send to r[40001] on link 1 " ODD_WORDS ", and each "
                          "of the others waits for the next at the same line, but");
    assert_contains(text, "stacks    1 blocked " ODD_WORDS ": r[40000] 65,535 blocked " USUAL_WORDS
                          ": r[0] to r[39999] and r[40001] to r[65535]\n");
}

TEST(a_halt_leads_the_groups_and_a_server_is_in_none)
{
    struct trace_builder builder;
    begin_pipe(&builder, 5, "memcpy@string.c:70|add@sum.c:9|vpmt_main@app.c:50");
    receive(&builder, 0, ROLE_SERVER, "serve@app.c:60");
    receive(&builder, 1, ROLE_CLIENT, "ask@app.c:70");
    receive(&builder, 2, ROLE_CLIENT, USUAL);
    receive(&builder, 3, ROLE_CLIENT, USUAL);
    builder_save(&builder, "run.vpmt");
    const char *text = summary();
    assert_contains(text, "at sum.c:9 (in add, from vpmt_main at app.c:50)\n");
    assert_contains(text,
                    "stacks    1 halted at sum.c:9 (in add, from vpmt_main at app.c:50): p[4] "
                    "1 blocked at app.c:70: p[1] 2 blocked " USUAL_WORDS ": p[2] and p[3]\n");
    assert_null(strstr(text, "app.c:60"));
    assert_contains(REPORT("--stacks"), "app.c:60");
    assert_null(strstr(REPORT("--stacks", "--node", "p[1]"), "app.c:60"));
}

TEST(of_many_groups_the_oddest_and_the_largest_are_shown_and_the_rest_counted)
{
    struct trace_builder builder;
    begin_pipe(&builder, 22, "");
    for (uint32_t size = 1, node = 0; size <= 6; size++) {
        char *frames = string_printf("f@app.c:%u", size);
        for (uint32_t i = 0; i < size; i++)
            receive(&builder, node++, ROLE_CLIENT, frames);
        free(frames);
    }
    builder_save(&builder, "run.vpmt");
    assert_contains(summary(), "1 blocked at app.c:1: p[0] 2 blocked at app.c:2: p[1] and p[2] "
                               "3 blocked at app.c:3: p[3] to p[5] 6 blocked at app.c:6: p[15] to "
                               "p[20] and 9 more, with 2 other stacks; --stacks lists them\n");
    assert_contains(REPORT("--stacks"), "1 blocked or halted task has no stack on record.");
}

TEST(the_json_has_each_frame_and_the_reason_for_a_gap)
{
    verdict_of_ring("+put@io.c:5|0x1a2c|?no table");
    const char *json = json_report("run.vpmt");
    assert_int_equal(
        count_of("\"stack\": [{\"function\": \"put\", \"file\": \"io.c\", \"line\": 5, "
                 "\"inlined\": true}, {\"function\": \"0x1a2c\", \"file\": null, "
                 "\"line\": null, \"inlined\": false}], \"stack_gap\": \"no table\"",
                 json),
        6); /* each node, and its one task */
    verdict_of_ring("");
    assert_contains(json_report("run.vpmt"), "\"stack\": [], \"stack_gap\": null");
}

TEST(a_functions_name_stays_text)
{
    assert_contains(verdict_of_ring("=p\033[2Jut@io.c:5|f@a\n.c:1"),
                    "(in =p?[2Jut, from f at a?.c:1)");
    assert_null(strchr(REPORT("--stacks"), '\033'));
    assert_contains(REPORT("--stacks", "--csv"), ",\"'=p?[2Jut\",\"io.c:5\",\n");
}

TEST(a_cut_keeps_the_stacks_of_the_nodes_that_have_stopped_by_its_end)
{
    struct trace_builder builder;
    begin_pipe(&builder, 2, "add@sum.c:9");
    receive(&builder, 0, ROLE_CLIENT, USUAL);
    builder.run.nodes.items[1].since = 300;
    builder_save(&builder, "whole.vpmt");
    run_expecting(0, "vpmt-convert", "whole.vpmt", "run.vpmt", "--from", "100ns");
    assert_contains(REPORT("--stacks"), "io.c:17");
    run_expecting(0, "vpmt-convert", "whole.vpmt", "early.vpmt", "--to", "500ns");
    const char *text = run_expecting(0, "vpmt-report", "early.vpmt", "--stacks", "--csv");
    assert_string_equal(text, "group,count,status,tasks,function,source,remark\n"
                              "1,1,\"halted\",\"p[1]\",\"add\",\"sum.c:9\",\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_uses_of_one_wrapper_are_told_apart),
        cmocka_unit_test(callers_are_given_once_where_all_have_the_same),
        cmocka_unit_test(a_kernels_frames_and_the_start_up_code_are_only_in_the_whole_stack),
        cmocka_unit_test(recursion_is_folded),
        cmocka_unit_test(the_depth_of_a_recursion_makes_no_node_odd),
        cmocka_unit_test(a_deep_stack_loses_its_middle_but_for_the_call_that_makes_it_odd),
        cmocka_unit_test(an_unwinding_that_stopped_is_explained_once),
        cmocka_unit_test(the_odd_one_of_65536_comes_first_in_a_few_lines),
        cmocka_unit_test(a_halt_leads_the_groups_and_a_server_is_in_none),
        cmocka_unit_test(of_many_groups_the_oddest_and_the_largest_are_shown_and_the_rest_counted),
        cmocka_unit_test(the_json_has_each_frame_and_the_reason_for_a_gap),
        cmocka_unit_test(a_functions_name_stays_text),
        cmocka_unit_test(a_cut_keeps_the_stacks_of_the_nodes_that_have_stopped_by_its_end),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
