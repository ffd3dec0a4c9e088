/* Unwinding, and naming channels. The code has the shapes that the INMOS compilers give it. */
#include "tests/support/test.h"

#include "tests/support/inmos_node.h"

#include <unistd.h>

/* The word that is so many below the first procedure's return address. */
#define BELOW(words) (0x80001F00U - 4U * (words))

static const char *unwind(const char *label, uint32_t depth)
{
    return node_unwind(node_label(label), BELOW(depth));
}

static const char *name_of(uint32_t channel)
{
    const char *name = inmos_program_name_channel(node.program, &node.memory, &node.stack, channel);
    return name ? name : "(none)";
}

static const char calls[] = "@object app.tah app.occ\n"
                            "@proc app 10\n"
                            "@parameter down.in 1\n"
                            "start: ajw -3\n"
                            "@channel local 3 2\n"
                            "@line 12\n"
                            "loop: call get; in_app: call other; after_other: j loop\n"
                            "@static get 2\n"
                            "@parameter from 1\n"
                            "get: ajw -1\n"
                            "@line 4\n"
                            "call stub; in_get: ajw 1; leaving: ret\n"
                            "@static other 7\n"
                            "other: ret\n"
                            "@stubs\n"
                            "stub: j input\n"
                            "@library virtual.lib\n"
                            "@proc VIRTUAL.IN% 1\n"
                            "input: ajw -2; wait: in; ajw 2; ret\n";

static void build_calls(void)
{
    node_build(calls);
    node_poke(BELOW(7), node_label("in_app"));
    node_poke(BELOW(12), node_label("in_get"));
}

TEST(a_blocked_process_is_unwound_through_a_library_and_a_stub)
{
    build_calls();
    assert_string_equal(unwind("wait", 14), "VIRTUAL.IN% < get app.occ:4 < app app.occ:12");
    assert_string_equal(node.stack.process, "app");
    assert_int_equal(node.stack.owner, INMOS_USER);
    assert_int_equal(node.stack.frames[1].wptr, BELOW(8));
    assert_int_equal(node.stack.frames[2].iptr, node_label("in_app") - 1);
    assert_string_equal(unwind("stub", 12), "app.tah < get app.occ:4 < app app.occ:12");
    assert_string_equal(unwind("get", 7), "get app.occ:2 < app app.occ:12");
    assert_string_equal(unwind("leaving", 7), "get app.occ:4 < app app.occ:12");
}

TEST(unwinding_needs_neither_objects_nor_the_linked_unit)
{
    build_calls();
    assert_int_equal(unlink("app.tah") | unlink("virtual.lib"), 0);
    assert_true(node_open());
    assert_string_equal(unwind("wait", 14), "virtual.lib(VIRTUAL.IN%) < app.tah < app");
    assert_int_equal(unlink("app.cah"), 0);
    assert_true(node_open());
    assert_string_equal(unwind("wait", 14), "app.cah < app.cah < app.cah");
}

TEST(a_return_address_must_follow_a_call_of_that_procedure)
{
    build_calls();
    const uint32_t wrong[] = {node_label("after_other"), node_label("loop"), NODE_WORKSPACE, 0};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        node_poke(BELOW(7), wrong[i]);
        assert_string_equal(unwind("wait", 14), "VIRTUAL.IN% < get app.occ:4 < ?");
        assert_contains(node.stack.gap, "return address");
        assert_string_equal(node.stack.process, "app_p");
    }
    node.lost = (struct address_range){BELOW(12), BELOW(11)};
    assert_string_equal(unwind("wait", 14), "VIRTUAL.IN% < ?");
    assert_contains(node.stack.gap, "not in the memory");
    assert_string_equal(node_unwind(0x1234, BELOW(0)), "0x1234 < ?");
}

TEST(the_innermost_frame_that_knows_a_channel_names_it)
{
    build_calls();
    unwind("wait", 14);
    node_poke(BELOW(0) + 4, 0x80000014);
    assert_string_equal(name_of(0x80000014), "down.in");
    assert_string_equal(name_of(BELOW(1)), "local");
    assert_string_equal(name_of(BELOW(2)), "(none)");
    node_poke(BELOW(6), 0x80003001); /* a virtual channel */
    assert_string_equal(name_of(0x80003000), "from");
    node_poke(BELOW(6), BELOW(1));
    assert_string_equal(name_of(BELOW(1)), "from");
}

TEST(the_configurers_code_calls_into_another_unit)
{
    build_calls();
    struct built_unit glue = build_unit("app.clu", "@object app.clu app.pgm\n"
                                                   "@proc n_p 0\n"
                                                   "ajw -1\n"
                                                   "@line 22\n"
                                                   "call stub; back: ajw 1; ret\n"
                                                   "stub: j 0 - 256\n");
    const struct built_row rows[] = {{"n", "n_p", &node.unit, NODE_CODE, 0, 0},
                                     {"n", "n_p", &glue, NODE_CODE + 256, 0, 0}};
    build_map("app.map", rows, COUNT_OF(rows), "");
    node_load(&glue, NODE_CODE + 256);
    node_poke(BELOW(0), NODE_CODE + 256 + built_label(&glue, "back"));
    assert_true(node_open());
    assert_string_equal(unwind("get", 7), "get app.occ:2 < app app.occ:12 < n_p app.pgm:22");
    assert_int_equal(node.stack.frames[2].owner, INMOS_SUPPORT);
    assert_string_equal(node.stack.process, "app");
    built_unit_free(&glue);
}

/* No branch ends, so no path from one reaches a ret. */
static const char branches[] =
    "@object app.tah app.occ\n"
    "@proc app 1\n"
    "call farm; in_app: ret\n"
    "@static farm 5\n"
    "farm: ajw -4\n"
    "@record 3 8 4 0\n"
    "@record 5 13 3 2 1 2 1 3 2 grid\n"
    "ldc 3; stl 1; ldc join - a; ldpi; a: stl 0\n"
    "ldc urgent - b; ldpi; b: stl -11; ldlp -10; runp\n"
    "ldc second - c; ldlp -20; startp; c: ajw -30\n"
    "ldc 5; stl 1; ldc joined - d; ldpi; d: stl 0; ldlp -6; stl 2\n"
    "spawn: ldlp 0; ldl 2; stnl 1; ldc copy - e; ldl 2; ldnlp -2; startp\n"
    "e: ldlp 3; ldc f - spawn; lend; f: ldlp 0; endp\n"
    "@record 3 3 3 34\n"
    "@record 5 0 2 0 1 mine\n"
    "@line 8\n"
    "copy: in; j copy\n"
    "@record 4\n"
    "@line 9\n"
    "joined: ldlp 30; endp\n"
    "@line 10\n"
    "second: in; j second\n"
    "@line 11\n"
    "urgent: in; j urgent\n"
    "@line 12\n"
    "join: in; j join\n";

static void build_branches(void)
{
    node_build(branches);
    node_poke(BELOW(4), node_label("in_app"));
    node_poke(BELOW(97), BELOW(38)); /* a copy at 100 points to its parent */
}

TEST(a_branch_of_a_par_goes_on_with_the_callers_of_that_par)
{
    build_branches();
    assert_string_equal(unwind("second", 28), "farm app.occ:10 < app app.occ:1");
    assert_string_equal(node.stack.process, "farm");
    assert_string_equal(unwind("urgent", 18), "farm app.occ:11 < app app.occ:1");
    assert_string_equal(node.stack.process, "farm");
    assert_string_equal(unwind("joined", 38), "farm app.occ:9 < app app.occ:1");
    assert_string_equal(node.stack.process, "farm");
    assert_string_equal(unwind("join", 8), "farm app.occ:12 < app app.occ:1");
    assert_string_equal(node.stack.process, "app");
}

TEST(a_copy_in_a_replicated_par_finds_its_parent_and_its_parents_channels)
{
    build_branches();
    assert_string_equal(unwind("copy", 100), "farm app.occ:8 < app app.occ:1");
    assert_string_equal(node.stack.process, "farm");
    assert_string_equal(name_of(BELOW(99)), "mine");
    node_poke(BELOW(6), 0x80003000);
    node_poke(0x80003000 + 4 * 5, 0x80003100);
    node_poke(0x80003000 + 4 * 6, 0x80003104);
    assert_string_equal(name_of(0x80003100), "grid[1][2]");
    assert_string_equal(name_of(0x80003104), "(none)");
    node_poke(BELOW(97), BELOW(200));
    assert_string_equal(unwind("copy", 100), "farm app.occ:8 < ?");
}

TEST(the_choices_of_an_alt_and_a_case_are_followed)
{
    node_build("@object app.tah app.occ\n"
               "@proc app 1\n"
               "call choose; in_app: ret\n"
               "@static choose 5\n"
               "choose: ajw -2\n"
               "@line 6\n"
               "alt\n"
               "@line 7\n"
               "ldl 3; ldc 1; enbc; wait: altwt; ldl 3; ldc 1; ldc guard - end; disc; altend\n"
               "end: ldl 0; ldc 2; ldpi; bsub; gcall; j zero; j one\n"
               "zero: in; j zero\n"
               "@line 8\n"
               "one: in; j one\n"
               "@line 9\n"
               "guard: in; j guard\n");
    node_poke(BELOW(4), node_label("in_app"));
    assert_string_equal(unwind("wait", 6), "choose app.occ:6 < app app.occ:1");
    assert_string_equal(unwind("one", 6), "choose app.occ:8 < app app.occ:1");
    assert_string_equal(unwind("guard", 6), "choose app.occ:9 < app app.occ:1");
}

#define C_PROGRAM(source)                                                                          \
    "@library centry.lib\n"                                                                        \
    "@proc C.ENTRY 1\n"                                                                            \
    "ldl 1; gajw; call main; in_start: gajw\n"                                                     \
    "@line 2\n"                                                                                    \
    "ret\n"                                                                                        \
    "@object app.tco " source "\n"                                                                 \
    "word 2\n"                                                                                     \
    "@record 22 50 Channel 35 0 0\n"                                                               \
    "@record 22 51 pointer 31 50 0\n"                                                              \
    "@record 22 52 array 30 51 3\n"                                                                \
    "@record 22 53 job 33 8 2\n"                                                                   \
    "@record 25 4 count 0 32\n"                                                                    \
    "@record 25 51 reply 32 32\n"                                                                  \
    "@record 22 54 pointer 31 53 0\n"                                                              \
    "@record 22 55 pointer 31 51 0\n"                                                              \
    "@record 5 52 6 0 1 results\n"                                                                 \
    "@proc main 3\n"                                                                               \
    "main: ajw -1; call through; in_main: ajw 1; ret\n"                                            \
    "@static worker 8\n"                                                                           \
    "@record 5 54 2 0 3 job\n"                                                                     \
    "@record 5 55 2 0 4 list\n"                                                                    \
    "worker: ajw -5\n"                                                                             \
    "@line 9\n"                                                                                    \
    "again: in; ldl 0; cj again; call worker; in_worker: ajw 5; ret\n"                             \
    "through: ldl 4; gcall\n"                                                                      \
    "@library libc.lib\n"                                                                          \
    "@proc ProcExit%c 1\n"                                                                         \
    "finish: ldc 0; ajw -5; ldl 3; ldnl 6; stopp\n"

TEST(c_calls_through_pointers_and_starts_processes_with_no_call)
{
    node_build(C_PROGRAM("app.c"));
    node_poke(BELOW(0), node_label("in_start"));
    node_poke(BELOW(5), node_label("in_main"));
    assert_string_equal(unwind("again", 10), "worker app.c:9 < main app.c:3 < C.ENTRY");
    assert_string_equal(node.stack.process, "app_p");
    node_poke(BELOW(5), node_label("finish"));
    assert_string_equal(unwind("again", 10), "worker app.c:9");
    assert_string_equal(node.stack.process, "worker");
}

TEST(code_that_no_known_entry_leads_to_is_followed_to_its_return)
{
    node_build(C_PROGRAM("--"));
    node_poke(BELOW(0), node_label("finish"));
    node_poke(BELOW(9), node_label("in_worker"));
    assert_string_equal(unwind("again", 14), "app.tco < app.tco");
    assert_int_equal(node.stack.frames[1].wptr, BELOW(5));
}

TEST(a_deep_stack_is_cut_but_its_process_is_still_known)
{
    node_build(C_PROGRAM("app.c"));
    node_poke(BELOW(0), node_label("in_start"));
    node_poke(BELOW(5), node_label("in_main"));
    for (uint32_t i = 1; i <= 100; i++)
        node_poke(BELOW(5 + 9 * i), node_label("in_worker"));
    unwind("again", 10 + 9 * 100);
    assert_int_equal(node.stack.count, INMOS_MOST_FRAMES);
    assert_contains(node.stack.gap, "too deep");
    assert_string_equal(node.stack.process, "app_p");
}

TEST(c_channels_are_found_in_statics_structs_and_lists)
{
    enum { TABLE = 0x3000, STATICS = 0x3100, JOB = 0x3200, LIST = 0x3300, CHANNELS = 0x3400 };
    const uint32_t base = 0x80000000U;
    node_build(C_PROGRAM("app.c"));
    node_poke(BELOW(5), node_label("finish"));
    node_poke(BELOW(4), base + TABLE);
    node_poke(base + TABLE + 4 * 2, base + STATICS);
    node_poke(base + STATICS + 4 * 3, base + CHANNELS);
    node_poke(BELOW(2), base + JOB);
    node_poke(base + JOB, base + CHANNELS + 16);
    node_poke(base + JOB + 4, base + CHANNELS + 4);
    node_poke(BELOW(1), base + LIST);
    node_poke(base + LIST, base + CHANNELS + 20);
    node_poke(base + LIST + 4, base + CHANNELS + 8);
    node_poke(base + LIST + 12, base + CHANNELS + 12);
    unwind("again", 10);
    assert_string_equal(name_of(base + CHANNELS), "results[2]");
    assert_string_equal(name_of(base + CHANNELS + 4), "job->reply");
    assert_string_equal(name_of(base + CHANNELS + 8), "list[1]");
    assert_string_equal(name_of(base + CHANNELS + 12), "(none)"); /* past the list's end */
    assert_string_equal(name_of(base + CHANNELS + 16), "(none)"); /* an int holds it */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_process_is_unwound_through_a_library_and_a_stub),
        cmocka_unit_test(unwinding_needs_neither_objects_nor_the_linked_unit),
        cmocka_unit_test(a_return_address_must_follow_a_call_of_that_procedure),
        cmocka_unit_test(the_innermost_frame_that_knows_a_channel_names_it),
        cmocka_unit_test(the_configurers_code_calls_into_another_unit),
        cmocka_unit_test(a_branch_of_a_par_goes_on_with_the_callers_of_that_par),
        cmocka_unit_test(a_copy_in_a_replicated_par_finds_its_parent_and_its_parents_channels),
        cmocka_unit_test(the_choices_of_an_alt_and_a_case_are_followed),
        cmocka_unit_test(c_calls_through_pointers_and_starts_processes_with_no_call),
        cmocka_unit_test(code_that_no_known_entry_leads_to_is_followed_to_its_return),
        cmocka_unit_test(a_deep_stack_is_cut_but_its_process_is_still_known),
        cmocka_unit_test(c_channels_are_found_in_statics_structs_and_lists),
    };
    return cmocka_run_group_tests(tests, scratch_enter, node_tear_down);
}
