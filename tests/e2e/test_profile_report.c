/* vpmt-report --profile, the comparison by function, and folded stacks, of made-up runs. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/built_stacks.h"
#include "tests/support/reported.h"

#include <unistd.h>

#define REPORT(...) run_expecting(0, "vpmt-report", "run.vpmt", __VA_ARGS__)
#define CONVERT(...) run_expecting(0, "vpmt-convert", "run.vpmt", __VA_ARGS__)

static void work_until(struct trace_builder *builder, uint32_t node, int64_t end)
{
    builder_span(builder, node, TRACK_PROCESSOR, 0, end, SPAN_RUNNING);
    if (end < builder->run.duration)
        builder_span(builder, node, TRACK_PROCESSOR, end, builder->run.duration, SPAN_IDLE);
    builder->run.nodes.items[node].since = end;
}

static void add(struct trace_builder *builder, uint32_t node, const char *frames, int64_t ms)
{
    builder_profile(builder, node, NET_NONE, frames, ms * NS_PER_MS);
}

/* n0 works for all of the 1 s, so it alone is on the critical path. n1 and n2 stop at 0.5 s. */
static void begin_run(struct trace_builder *builder, size_t node_count)
{
    builder_begin_unwired(builder, node_count, NS_PER_S);
    for (uint32_t node = 0; node < node_count; node++)
        work_until(builder, node, node == 0 ? NS_PER_S : NS_PER_S / 2);
}

static void save_run(void)
{
    struct trace_builder builder;
    begin_run(&builder, 3);
    add(&builder, 0, "pack@io.c:12|main@app.c:3", 200);
    add(&builder, 0, "pack@io.c:15|main@app.c:3", 500);
    add(&builder, 0, "crunch@sum.c:21|main@app.c:4", 300);
    add(&builder, 1, "crunch@sum.c:21|main@app.c:4", 500);
    add(&builder, 2, "crunch@sum.c:21|main@app.c:4", 400);
    add(&builder, 2, "main@app.c:5", 100);
    builder_save(&builder, "run.vpmt");
}

static const char *json_function(const char *json, const char *name)
{
    char *entry = string_printf("\"function\": \"%s\"", name);
    assert_contains(json_from(json, "profile"), entry);
    const char *found = strstr(json_from(json, "profile"), entry);
    free(entry);
    return found;
}

TEST(the_report_leads_with_the_function_that_holds_the_run_up_and_not_the_hottest)
{
    save_run();
    const char *lead = "pack (io.c:10) holds the run up most, with 700 ms on the critical path, or "
                       "70.0% of the run; n0 has the largest part. It is not the hottest: that is "
                       "crunch (sum.c:20), with 60.0% of the running time but 300 ms on the path.";
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), lead);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"),
                    "  pack       700 ms critical,  35.0% of the running time\n");
    const char *text = REPORT("--profile");
    assert_contains(text, "\npack (io.c:10) holds the run up most");
    assert_contains(
        text, "function  critical    self  share   +/-   total  defined at  hot line  most on\n"
              "pack        700 ms  700 ms  35.0%  0.5%  700 ms  io.c:10           15  n0\n"
              "crunch      300 ms   1.2 s  60.0%  0.5%   1.2 s  sum.c:20          21  n0\n"
              "main           0 s  100 ms   5.0%  0.3%     2 s  app.c:1            5  n2\n");
}

TEST(the_json_and_the_csv_have_the_same_figures)
{
    save_run();
    const char *json = json_report("run.vpmt", "--profile");
    const char *pack = json_function(json, "pack");
    assert_true(pack < json_function(json, "crunch"));
    assert_contains(pack, "\"pack\", \"file\": \"io.c\", \"line\": 10, \"critical_ns\": 700000000, "
                          "\"self_ns\": 700000000");
    /* Of 10,000 samples of 100 us, each with a chance of 0.7. */
    assert_near(json_figure(pack, "error_ns"), 2 * sqrt(10000 * 0.7 * 0.3) * 1e5, 1);
    assert_near(json_figure(json_function(json, "main"), "total_ns"), 2e9, 0);
    assert_contains(REPORT("--profile", "--csv"),
                    "\n,,\"crunch\",\"sum.c\",20,300000000,1200000000,0.6,");
}

TEST(nodes_can_be_chosen_or_listed_one_by_one)
{
    save_run();
    assert_contains(
        REPORT("--profile", "--node", "n2"),
        "None of these functions is known to have 1% of the critical path. The hottest is "
        "crunch (sum.c:20),\nwith 80.0% of the running time.");
    const char *text = REPORT("--by-node");
    assert_contains(text, "\nn0    pack        700 ms  700 ms   70.0%");
    assert_contains(text, "\n      crunch      300 ms  300 ms   30.0%");
    assert_contains(text, "\nn1    crunch         0 s  500 ms  100.0%");
    assert_contains(REPORT("--by-node", "--csv"),
                    "\n\"n2\",,\"main\",\"app.c\",1,0,100000000,0.2,");
    run_expecting(2, "vpmt-report", "run.vpmt", "--by-node", "--links");
}

static void save_tasks(void)
{
    static const char *const names[] = {"reader", "writer"};
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1, NS_PER_S);
    for (uint32_t task = 0; task < 2; task++) {
        builder_task(&builder, 0,
                     (struct run_task){names[task], .kind = TASK_THREAD, TASK_FINISHED,
                                       .busy = NS_PER_S / 2});
        builder_run_task(&builder, 0, task * NS_PER_S / 2, (task + 1) * NS_PER_S / 2, task);
    }
    builder_profile(&builder, 0, 0, "copy@io.c:12", 500 * NS_PER_MS);
    builder_profile(&builder, 0, 1, "copy@io.c:12", 100 * NS_PER_MS);
    builder_profile(&builder, 0, 1, "flush@io.c:22", 400 * NS_PER_MS);
    builder_save(&builder, "run.vpmt");
}

TEST(tasks_can_be_chosen_or_listed_one_by_one)
{
    save_tasks();
    const char *json = json_report("run.vpmt", "--task", "wr*");
    assert_near(json_figure(json_function(json, "copy"), "self_ns"), 100 * MS, 0);
    json = json_report("run.vpmt", "--by-task");
    assert_near(json_figure(strstr(json, "\"task\": \"reader\", \"function\": \"copy\""), "share"),
                1, 0);
    assert_near(json_figure(strstr(json, "\"task\": \"writer\", \"function\": \"copy\""), "share"),
                0.2, 1e-9);
    assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--task", "writr"),
                    "has no task 'writr'; did you mean 'writer'?");
}

TEST(what_the_profile_lacks_is_said)
{
    struct trace_builder builder;
    begin_run(&builder, 3);
    add(&builder, 1, "0x1a2c|?not sampled", 100);
    add(&builder, 1, "pack@io.c:12|?not sampled", 150);
    add(&builder, 1, "", 250);
    builder.run.profile.nodes[1].spilled = 200 * NS_PER_MS;
    builder_save(&builder, "run.vpmt");
    char *text = strdup(REPORT("--profile"));
    assert_non_null(text);
    assert_contains(text, "\nother          0 s  250 ms  50.0%");
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = ' ';
    assert_contains(text, "n0 and 1 more have no profile, and are left out, with 1 s of work on");
    assert_contains(text, "full, so 40.0% of the running time is in \"other\"; a larger reserve=");
    assert_contains(text, "\"other\" has 50 ms of tasks that no sample met.");
    assert_contains(text, "20.0% of the running time is at bare addresses");
    assert_contains(text, "For 50.0% of the running time not all callers are known");
    assert_contains(text, "The hottest is pack");
    free(text);
}

TEST(critical_time_that_the_detail_does_not_show_is_marked)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 1, NS_PER_S);
    const int64_t lost = 600 * NS_PER_MS;
    builder_add(&builder, 0, TRACK_PROCESSOR,
                (struct span){0, lost, SPAN_OVERVIEW, .totals = {lost}});
    builder_span(&builder, 0, TRACK_PROCESSOR, lost, NS_PER_S, SPAN_RUNNING);
    add(&builder, 0, "pack@io.c:12", 1000);
    builder_save(&builder, "run.vpmt");
    assert_contains(REPORT("--profile"),
                    "\n600 ms of critical time lies where the logs have no detail");
    assert_null(strstr(REPORT("--profile"), "in a window"));
    const char *text = REPORT("--profile", "--from", "700ms");
    assert_contains(text, "with 300 ms on the critical path, or 100.0% of the window");
    assert_contains(text, "in a window the shares are estimates");
    assert_null(strstr(text, "of critical time lies"));
}

TEST(a_failed_run_gets_no_profile_unasked)
{
    struct trace_builder builder;
    begin_run(&builder, 1);
    add(&builder, 0, "pack@io.c:12", 1000);
    builder.run.nodes.items->status = NODE_HALTED;
    builder_save(&builder, "run.vpmt");
    assert_null(strstr(run_expecting(0, "vpmt-report", "run.vpmt"), "pack"));
    assert_contains(REPORT("--profile"), "\npack  ");
}

TEST(a_run_with_no_profile_says_how_to_get_one)
{
    struct trace_builder builder;
    begin_run(&builder, 1);
    builder_save(&builder, "run.vpmt");
    assert_contains(REPORT("--profile"), "no profile; make one with vpmt-run --profile");
    assert_contains(REPORT("--profile", "--json"), "\"profile\": []");
    assert_contains(REPORT("--profile", "--csv"), "vpmt-run --profile");
    assert_contains(REPORT("run.vpmt", "--profile"), "run.vpmt has no profile");
    assert_null(strstr(REPORT("--all"), "profile"));
    assert_contains(run_expecting(1, "vpmt-convert", "run.vpmt", "none.folded"),
                    "vpmt-run --profile");
    assert_int_equal(access("none.folded", F_OK), -1);
}

TEST(a_comparison_matches_functions_whose_lines_have_moved)
{
    save_run();
    struct trace_builder builder;
    begin_run(&builder, 3);
    add(&builder, 0, "pack@io.c:42|main@app.c:3", 450);
    add(&builder, 0, "pack@zip.c:12|main@app.c:3", 249);
    add(&builder, 0, "crunch@sum.c:71|main@app.c:4", 301);
    add(&builder, 1, "crunch@sum.c:71|main@app.c:4", 500);
    add(&builder, 2, "crunch@sum.c:71|main@app.c:4", 400);
    add(&builder, 2, "tidy@app.c:15", 100);
    builder_save(&builder, "new.vpmt");
    assert_contains(
        REPORT("new.vpmt", "--profile"),
        "function  file   critical     now   change    self      now   change\n"
        "pack      io.c     700 ms  450 ms  -250 ms  700 ms   450 ms  -250 ms  less\n"
        "pack      zip.c       0 s  249 ms  +249 ms     0 s   249 ms  +249 ms  more\n"
        "main      app.c       0 s     0 s      0 s  100 ms      0 s  -100 ms  less\n"
        "tidy      app.c       0 s     0 s      0 s     0 s   100 ms  +100 ms  more\n"
        "crunch    sum.c    300 ms  301 ms    +1 ms   1.2 s  1.201 s    +1 ms  within error\n");
    assert_contains(REPORT("new.vpmt", "--profile", "--csv"),
                    "\n\"new.vpmt\",\"pack\",\"io.c\",700000000,450000000,-250000000,");
    const char *json = json_report("run.vpmt", "new.vpmt", "--profile", "--node", "n0");
    assert_near(json_figure(json_function(json, "crunch"), "self_before_ns"), 300 * MS, 0);
    assert_near(json_figure(json_function(json, "pack"), "self_change_ns"), -250 * MS, 0);
}

TEST(folded_stacks_are_summed_and_sorted)
{
    save_run();
    CONVERT("run.folded");
    assert_string_equal(read_text("run.folded"),
                        "main 100000000\nmain;crunch 1200000000\nmain;pack 700000000\n");
    CONVERT("run.folded", "--nodes", "n1,n2", "--by-node");
    assert_string_equal(read_text("run.folded"), "n1;main;crunch 500000000\nn2;main 100000000\n"
                                                 "n2;main;crunch 400000000\n");
    save_tasks();
    CONVERT("run.folded", "--by-task");
    assert_string_equal(read_text("run.folded"), "reader;copy 500000000\nwriter;copy 100000000\n"
                                                 "writer;flush 400000000\n");
    run_expecting(2, "vpmt-convert", "run.vpmt", "run.folded", "--to", "1ms");
    run_expecting(2, "vpmt-convert", "run.vpmt", "run.csv", "--by-task");
}

TEST(no_name_can_break_a_line_or_drive_a_terminal)
{
    struct trace_builder builder;
    begin_run(&builder, 1);
    add(&builder, 0, "=a;b 12@io.c:2|c\nd\033\xff\u00e9@io.c:3|?not sampled", 900);
    add(&builder, 0, "", 100);
    builder_save(&builder, "run.vpmt");
    CONVERT("run.folded");
    assert_string_equal(read_text("run.folded"),
                        "[unknown];c_d__\u00e9;=a_b_12 900000000\nother 100000000\n");
    assert_contains(REPORT("--profile"), "\nc?d??\u00e9  ");
    assert_contains(REPORT("--profile", "--csv"), "\"'=a;b 12\"");
}

TEST(a_cut_keeps_the_profile_of_its_nodes_or_says_that_it_is_left_out)
{
    save_run();
    CONVERT("part.vpmt", "--nodes", "n2");
    run_expecting(0, "vpmt-convert", "part.vpmt", "part.folded");
    assert_string_equal(read_text("part.folded"), "main 100000000\nmain;crunch 400000000\n");
    assert_contains(CONVERT("late.vpmt", "--from", "1ms"), "left out the profile");
    const char *json = json_report("late.vpmt");
    assert_contains(json, "\"profile\": []");
    assert_contains(json, "its profile is left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_report_leads_with_the_function_that_holds_the_run_up_and_not_the_hottest),
        cmocka_unit_test(the_json_and_the_csv_have_the_same_figures),
        cmocka_unit_test(nodes_can_be_chosen_or_listed_one_by_one),
        cmocka_unit_test(tasks_can_be_chosen_or_listed_one_by_one),
        cmocka_unit_test(what_the_profile_lacks_is_said),
        cmocka_unit_test(critical_time_that_the_detail_does_not_show_is_marked),
        cmocka_unit_test(a_failed_run_gets_no_profile_unasked),
        cmocka_unit_test(a_run_with_no_profile_says_how_to_get_one),
        cmocka_unit_test(a_comparison_matches_functions_whose_lines_have_moved),
        cmocka_unit_test(folded_stacks_are_summed_and_sorted),
        cmocka_unit_test(no_name_can_break_a_line_or_drive_a_terminal),
        cmocka_unit_test(a_cut_keeps_the_profile_of_its_nodes_or_says_that_it_is_left_out),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
