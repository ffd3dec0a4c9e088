/* The command line of --what-if, on a run whose answers can be worked out by hand. */
#include "tests/support/test.h"

#include "tests/support/reported.h"
#include "tests/support/simulation.h"

/* Nothing overlaps. Each of w[0] and w[1] works 8 ms in the phase "load" and 4 ms in the task
 * "helper". Then a node with a Japanese name works 2 ms in a phase with an odd one. Each of the two
 * transfers between them takes 5 ms. */
#define WHOLE_MS 36
#define LAST "\u51FA\u529B"

static const char program[] = "static char data[625];\n"
                              "static int done;\n"
                              "static void helper(void *unused)\n"
                              "{ vpmt_work(4000); vpmt_out(done, data, 1); }\n"
                              "void vpmt_main(void) {\n"
                              "    if (vpmt_wired(0)) vpmt_in(0, data, sizeof data);\n"
                              "    vpmt_phase(vpmt_wired(1) ? \"load\" : \"i/o a=b, c\");\n"
                              "    vpmt_work(vpmt_wired(1) ? 8000 : 2000);\n"
                              "    vpmt_phase(0);\n"
                              "    if (!vpmt_wired(1)) return;\n"
                              "    done = vpmt_channel();\n"
                              "    vpmt_spawn(helper, 0);\n"
                              "    vpmt_in(done, data, 1);\n"
                              "    vpmt_out(1, data, sizeof data);\n"
                              "}\n";

#define NETWORK                                                                                    \
    "node w[2] program=p.c\nnode " LAST " program=p.c\n"                                           \
    "link w[0].1 w[1].0 speed=1M latency=0us\nlink w[1].1 " LAST ".0 speed=1M latency=0us\n"

static double predicted_ms(const char *report)
{
    return json_figure(json_from(report, "what_if"), "duration_ns") / MS;
}

TEST(each_change_saves_what_it_should)
{
    static const struct {
        const char *change;
        double saved_ms;
    } cases[] = {
        {"node:w[0]=2x", 6},
        {"node:w[0]=0.5x", -12},
        {"node:w[0]=ideal", 12},
        {"node:w[*]=4x", 18},
        {"node:w[?]=2x", 12},
        {"node:*=2x", 13},
        {"node:" LAST "=2x", 1},
        {"node:w[1], " LAST "=2x", 7},
        {"task:helper=2x", 4},
        {"task:w[1]/helper=2x", 2},
        {"task:w*/vpmt_main=2x", 8},
        {"task:h*=4x", 6},
        {"phase:load=2x", 8},
        {"phase:w[0]/load=2x", 4},
        {"phase:i/o a=b, c=2x", 1},
        {"phase:" LAST "/i/o*=2x", 1},
        {"links=2x", 5},
        {"links=ideal", 10},
        {" Node : W[0] = 2 X\r", 6},
        {"node:w[0]=1.5\u00D7", 4},
        {"LINKS=Ideal", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double ms = predicted_ms(json_report("run.vpmt", "--what-if", cases[i].change));
        if (fabs(WHOLE_MS - ms - cases[i].saved_ms) > 0.1)
            fail_msg("%s saves %g ms, not %g", cases[i].change, WHOLE_MS - ms, cases[i].saved_ms);
    }
}

TEST(no_change_gives_back_the_run)
{
    const char *report = json_report("run.vpmt", "--what-if", "node:*=1x", "links=1x");
    assert_near(predicted_ms(report), json_figure(report, "duration_ns") / MS, 0);
    assert_near(predicted_ms(report), WHOLE_MS, 0.1);
}

TEST(changes_combine_however_they_are_listed)
{
    const double ms =
        predicted_ms(json_report("run.vpmt", "--what-if", "node:w[0]=2x", "--what-if", "links=2x"));
    assert_near(ms, WHOLE_MS - 11, 0.1);
    assert_near(predicted_ms(json_report("run.vpmt", "--what-if", "node:w[0]=2x", "links=2x")), ms,
                0);
    assert_near(predicted_ms(json_report("--what-if=node:w[0]=2x", "links=2x", "run.vpmt")), ms, 0);
    /* The 8 ms become 2, and the helper's 4 become 2. */
    assert_near(
        predicted_ms(json_report("run.vpmt", "--what-if", "node:w[0]=2x", "phase:w[0]/load=2x")),
        WHOLE_MS - 8, 0.1);
}

TEST(a_run_may_be_named_like_a_change)
{
    run_expecting(0, "cp", "run.vpmt", "links=2x");
    assert_near(predicted_ms(json_report("--what-if", "node:w[0]=2x", "links=2x")), WHOLE_MS - 6,
                0.1);
    run_expecting(0, "rm", "links=2x");
    assert_contains(run_expecting(1, "vpmt-report", "--what-if", "links=2x", "n=4.vpmt"),
                    "n=4.vpmt");
}

TEST(a_wrong_change_is_refused_with_a_remedy)
{
    static const struct {
        int exit_code;
        const char *change, *remedy;
    } cases[] = {
        {2, "", "node:NAME=2x"},
        {2, "node:w[0]", "no speed; write it like node:NAME=2x"},
        {2, "node=2x", "names nothing"},
        {2, "w[0]=2x", "node:NAME=2x"},
        {2, "nodes:w[0]=2x", "did you mean 'node'"},
        {2, "links:a=2x", "links take no name"},
        {2, "links=2", "write 2x"},
        {2, "links=50%", "write 2x"},
        {2, "links=1,5x", "0.5x"},
        {2, "links=0x", "between"},
        {2, "links=-2x", "between"},
        {2, "links=nanx", "between"},
        {2, "links=2x node:w[0]=2x", "argument of its own"},
        {1, "node:w[0]=2x,links=2x", "argument of its own"},
        {1, "node:w=2x", "'w[*]'"},
        {1, "node:w[2]=2x", "try a name like 'w["},
        {1, "node:w[0],x=2x", "no node 'x'"},
        {1, "task:helpr=2x", "did you mean 'helper'"},
        {1, "task:zzzzzz=2x", "--tasks"},
        {1, "task:w/helper=2x", "no node 'w'"},
        {1, "task:" LAST "/helper=2x", "no task"},
        {1, "phase:lod=2x", "did you mean 'load'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *output = run_expecting(cases[i].exit_code, "vpmt-report", "run.vpmt",
                                           "--what-if", cases[i].change);
        assert_contains(output, cases[i].remedy);
    }
    make_run("plain.vpmt", NETWORK "monitor\n");
    const char *output =
        run_expecting(1, "vpmt-report", "plain.vpmt", "--what-if", "phase:load=2x");
    assert_contains(output, "events=on");
}

TEST(options_that_do_not_go_together_are_refused)
{
    static const struct {
        const char *words[6], *remedy;
    } cases[] = {
        {{"run.vpmt", "--what-if"}, "needs a CHANGE"},
        {{"--what-if", "links=2x", "node:*=2x"}, "name a run"},
        {{"run.vpmt", "--what-if", "links=2x", "node:w[0]"}, "no speed"},
        {{"run.vpmt", "run.vpmt", "--what-if", "links=2x"}, "--save keeps a run to compare"},
        {{"run.vpmt", "--what-if", "links=2x", "--csv"}, "text or JSON"},
        {{"run.vpmt", "--save", "p.vpmt"}, "with --what-if"},
        {{"run.vpmt", "--what-if", "links=2x", "--save", "p.json"}, ".vpmt"},
        {{"run.vpmt", "--what-if", "links=2x", "--save=p.vpmt", "--to=1ms"}, "vpmt-convert"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].words;
        const char *output =
            run_expecting(2, "vpmt-report", words[0], words[1], words[2], words[3], words[4]);
        assert_contains(output, cases[i].remedy);
    }
}

static int set_up(void **state)
{
    const int result = scratch_enter(state);
    write_program("p.c", program);
    make_run("run.vpmt", NETWORK "monitor events=on\n");
    return result;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_saves_what_it_should),
        cmocka_unit_test(no_change_gives_back_the_run),
        cmocka_unit_test(changes_combine_however_they_are_listed),
        cmocka_unit_test(a_run_may_be_named_like_a_change),
        cmocka_unit_test(a_wrong_change_is_refused_with_a_remedy),
        cmocka_unit_test(options_that_do_not_go_together_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
