/* The stacks of simulated processes, in programs whose calls can be read off the page. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/trace/trace.h"
#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

#define APART "__attribute__((noinline)) "

/* Such as "inner:3 outer:5", and then "?" and the reason if there is a gap. With NET_NONE for the
 * task, the node's. It lasts until the next call. */
static const char *stack_text(uint32_t node, uint32_t task)
{
    static char text[8192];
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_non_null(trace);
    const struct run *run = trace_run(trace);
    const uint32_t stack =
        task == NET_NONE ? run_node_stack(run, node) : run_task_of(run, node, task)->stack;
    int length = 0;
    text[0] = '\0';
    for_each_frame (frame, &run->lists.stacks, stack)
        length +=
            sprintf(text + length, "%s%s:%u", length ? " " : "", frame->function, frame->line);
    if (stack_gap(&run->lists.stacks, stack))
        sprintf(text + length, " ? %s", stack_gap(&run->lists.stacks, stack));
    trace_close(trace);
    return text;
}

static const char *stack_of_one(const char *source, int64_t until_ns)
{
    write_program("p.c", source);
    simulate_with("node a program=p.c\nmonitor\n", (struct sim_options){.until_ns = until_ns});
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    return stack_text(0, NET_NONE);
}

TEST(a_blocked_process_has_its_callers_whatever_the_compiler_and_its_level)
{
    static const char *const compilers[] = {"gcc", "clang"}, *const levels[] = {"0", "2", "s"};
    write_program("p.c", "static inline void get(char *c) { vpmt_in(3, c, 1); }\n" APART
                         "int vary(int n) { char room[n]; get(room); return room[0]; }\n" APART
                         "int big(int n) { volatile char room[9000]; room[n] = 1;\n"
                         "    return vary(n) + room[n]; }\n"
                         "void vpmt_main(void) { vpmt_work(big(100 + vpmt_id())); }\n");
    for (size_t i = 0; i < COUNT_OF(compilers) * COUNT_OF(levels); i++) {
        char description[100];
        snprintf(description, sizeof description, "ring n 2 program=p.c cflags=-O%s\nmonitor\n",
                 levels[i % COUNT_OF(levels)]);
        setenv("CC", compilers[i / COUNT_OF(levels)], 1);
        make_run("run.vpmt", description);
        unsetenv("CC");
        assert_string_equal(stack_text(1, 0), "get:1 vary:2 big:4 vpmt_main:5");
    }
}

TEST(each_process_has_its_own_and_one_that_has_ended_has_none)
{
    write_program("p.c", "static int channel;\n" APART
                         "void take(void) { char c; vpmt_in(channel, &c, 1); }\n"
                         "static void brief(void *unused) { vpmt_work(1); }\n"
                         "static void listener(void *unused) { take(); }\n"
                         "void vpmt_main(void) { channel = vpmt_channel(); char c;\n"
                         "    vpmt_spawn(brief, 0); vpmt_spawn(listener, 0);\n"
                         "    vpmt_in(vpmt_channel(), &c, 1); }\n");
    make_run("run.vpmt", "node a program=p.c\nmonitor\n");
    assert_string_equal(stack_text(0, 0), "vpmt_main:7");
    assert_string_equal(stack_text(0, 1), "");
    assert_string_equal(stack_text(0, 2), "take:2 listener:4");
    assert_string_equal(stack_text(0, NET_NONE), "vpmt_main:7");
}

TEST(a_region_too_small_for_tasks_still_has_the_nodes_stack)
{
    write_program("p.c", APART "void take(void) { char c; vpmt_in(3, &c, 1); }\n"
                               "void vpmt_main(void) { take(); }\n");
    make_run("run.vpmt", "ring n 2 program=p.c\nmonitor reserve=2K\n");
    assert_string_equal(stack_text(1, NET_NONE), "take:1 vpmt_main:2");
}

TEST(a_call_back_from_a_library_has_the_callers_of_the_library)
{
    assert_string_equal(
        stack_of_one("static int order(const void *a, const void *b) { vpmt_halt(\"no\"); }\n" APART
                     "void sort(void) { int v[9] = {0}; qsort(v, 9, sizeof *v, order); }\n"
                     "void vpmt_main(void) { sort(); }\n",
                     0),
        "order:1 sort:2 vpmt_main:3");
}

TEST(a_crash_has_its_callers_in_the_program_in_a_library_and_at_no_code_at_all)
{
    static const char *const crashes[] = {"*(volatile int *)p = 1", "vpmt_work(strlen(p))",
                                          "((void (*)(void))p)()", "assert(p)", "free(p + 64)"};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        char source[300];
        snprintf(source, sizeof source,
                 APART "void fail(char *p) { %s; }\n" APART "void outer(char *p) { fail(p); }\n"
                       "void vpmt_main(void) { outer((char *)vpmt_param(\"p\", 0)); }\n",
                 crashes[i]);
        assert_string_equal(stack_of_one(source, 0), "fail:1 outer:2 vpmt_main:3");
    }
}

TEST(a_process_that_spins_has_its_callers)
{
    static const char *const loops[] = {"for (;;);", "while (!flag);", "for (;;) vpmt_work(7);"};
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        char source[300];
        snprintf(source, sizeof source,
                 "volatile int flag;\n" APART "void spin(void) { %s }\n"
                 "void vpmt_main(void) { spin(); }\n",
                 loops[i]);
        assert_string_equal(stack_of_one(source, 5 * NS_PER_MS), "spin:2 vpmt_main:3");
    }
}

TEST(an_overwritten_stack_ends_in_a_gap_and_has_no_made_up_frame)
{
    for (int byte = 0; byte <= 0x41; byte += 0x41) {
        char source[400];
        snprintf(source, sizeof source,
                 APART "void smash(void) { char *frame = __builtin_frame_address(0), c;\n"
                       "    memset(frame, %d, 16); vpmt_in(vpmt_channel(), &c, 1); }\n"
                       "void vpmt_main(void) { smash(); }\n",
                 byte);
        assert_string_equal(stack_of_one(source, 0), "smash:2 ? the stack is overwritten there");
    }
}

TEST(an_endless_recursion_is_cut_short)
{
    const char *text = stack_of_one(APART "int down(int n) { return down(n + 1) * vpmt_id(); }\n"
                                          "void vpmt_main(void) { down(0); }\n",
                                    0);
    assert_contains(text, "down:1 down:1 ? the stack is over 200 calls deep");
    assert_null(strstr(text, "vpmt_main"));
}

TEST(a_program_that_went_on_after_freezing_its_log_has_no_stack_of_a_later_wait)
{
    assert_string_equal(stack_of_one("void vpmt_main(void) { char c; vpmt_freeze(\"here\");\n"
                                     "    vpmt_in(vpmt_channel(), &c, 1); }\n",
                                     0),
                        "");
}

TEST(places_that_are_damaged_or_of_another_run_are_not_used)
{
    stack_of_one(APART "void old(void) { vpmt_halt(\"\"); }\nvoid vpmt_main(void) { old(); }\n", 0);
    run_expecting(0, "cp", "memory/vpmt-memory.places", "old.places");
    stack_of_one("void vpmt_main(void) { vpmt_work(9); vpmt_halt(\"\"); }\n", 0);
    run_expecting(0, "cp", "old.places", "memory/vpmt-memory.places");
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    assert_null(strstr(stack_text(0, NET_NONE), "old"));
    run_expecting(0, "truncate", "-s", "-1", "memory/vpmt-memory.places");
    assert_contains(run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt"),
                    "vpmt-memory.places is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_process_has_its_callers_whatever_the_compiler_and_its_level),
        cmocka_unit_test(each_process_has_its_own_and_one_that_has_ended_has_none),
        cmocka_unit_test(a_region_too_small_for_tasks_still_has_the_nodes_stack),
        cmocka_unit_test(a_call_back_from_a_library_has_the_callers_of_the_library),
        cmocka_unit_test(a_crash_has_its_callers_in_the_program_in_a_library_and_at_no_code_at_all),
        cmocka_unit_test(a_process_that_spins_has_its_callers),
        cmocka_unit_test(an_overwritten_stack_ends_in_a_gap_and_has_no_made_up_frame),
        cmocka_unit_test(an_endless_recursion_is_cut_short),
        cmocka_unit_test(
            a_program_that_went_on_after_freezing_its_log_has_no_stack_of_a_later_wait),
        cmocka_unit_test(places_that_are_damaged_or_of_another_run_are_not_used),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
