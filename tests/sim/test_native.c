/* C programs as nodes: what each has of its own, and how it fails alone. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/simulation.h"

#define RING "ring r 3 program=p.c\nmonitor\n"

static void check_halt(const char *statement, const char *reason)
{
    char *source = string_printf(
        "char *volatile null; volatile int zero, big = 3 << 20; void (*volatile wild)(void);\n"
        "#define FUNCTION __attribute__((noinline)) int\n"
        "FUNCTION deep(int n) { volatile char a[99]; a[0] = n; return n < 0 ? 0 : deep(n + 1) + "
        "a[0]; }"
        "FUNCTION huge(void) { volatile char a[300 << 20]; a[zero] = 1; return a[0]; }"
        "FUNCTION fill(void) { char a[big]; memset(a, 1, big); return a[zero]; }"
        "FUNCTION fault(void) { %s; return 0; }\n"
        "void vpmt_main(void) { volatile int mine = 42; vpmt_work(10);\n"
        "  if (vpmt_id() == 1) zero = fault();\n"
        "  vpmt_work(10); printf(\"%%d\", mine); }",
        statement);
    const struct simulation run = simulate_program(RING, source);
    free(source);
    assert_int_equal(run.status, SIM_HALTED);
    assert_contains(run.states, "1 node halted, 2 finished; r[1] halted at p.c:3: ");
    assert_contains(run.states, reason);
    assert_contains(run.output, "r[0]: 42\n");
    assert_contains(run.output, "r[2]: 42\n");
    const struct vpmt_region *region = saved_region(1);
    assert_int_equal(region->status, VPMT_HALTED);
    assert_contains(region->reason, reason);
    assert_string_equal(region->halt.text, "p.c:3");
}

TEST(a_crash_halts_one_node_at_its_line)
{
    check_halt("*null = 1", "NULL pointer");
    check_halt("return strlen(null)", "NULL pointer");
    check_halt("return atoi(null)", "NULL pointer");
    check_halt("wild()", "NULL pointer");
    check_halt("__builtin_trap()", "instruction");
    check_halt("abort()", "abort()");
    check_halt("assert(zero == 1)", "assertion failed: zero == 1");
    check_halt("exit(3)", "exit(3)");
    check_halt("vpmt_out(1, null + 8, 4)", "NULL pointer");
#ifdef __x86_64__
    check_halt("return big / zero", "division by zero");
#endif
}

TEST(a_stack_overrun_harms_no_other_node)
{
    check_halt("return deep(0)", "stack overrun");
    check_halt("return huge()", "stack overrun");
    check_halt("return fill()", "stack overrun");
}

TEST(misuse_halts_with_the_reason)
{
    check_halt("vpmt_assert(zero)", "assertion failed: zero");
    check_halt("vpmt_out(32, \"x\", 1)", "link number");
    check_halt("vpmt_alt((int[]){-1}, 1, 0)", "link number");
    check_halt("vpmt_peer(32)", "link number");
    check_halt("vpmt_in(0, NULL, 1)", "data is NULL");
    check_halt("for (;;) vpmt_spawn(free, NULL)", "1,024 processes at most");
}

TEST(exit_0_finishes_one_node)
{
    const struct simulation run =
        simulate_program(RING, "void vpmt_main(void) { if (vpmt_id() != 1) exit(0); usleep(5); "
                               "fclose(stdout); puts(\"on\"); }");
    assert_int_equal(run.status, SIM_FINISHED);
    assert_string_equal(run.output, "r[1]: on\n");
    assert_int_equal(saved_region(0)->status, VPMT_FINISHED);
}

TEST(globals_small_or_large_are_each_nodes_own)
{
    write_program("p.c", "static int data[SIZE] = {7}, *last = &data[SIZE - 1];\n"
                         "void vpmt_main(void) { vpmt_assert(data[0]++ == 7 && !*last);\n"
                         "  *last = vpmt_id(); vpmt_work(5);\n"
                         "  vpmt_assert(data[0] == 8 && data[SIZE - 1] == vpmt_id()); }");
    const char *nets[] = {"node n[9] program=p.c cflags=-DSIZE=2\n",
                          "node n[9] program=p.c cflags=-DSIZE=99999\n",
                          "node n[4200] program=p.c cflags=-DSIZE=2000\n"};
    for (size_t i = 0; i < COUNT_OF(nets); i++)
        assert_int_equal(simulate_with(nets[i], (struct sim_options){0}).status, SIM_FINISHED);
}

TEST(plain_c_takes_time_by_the_processors_speed)
{
    write_program("p.c", "void vpmt_main(void) { for (volatile int i = 0; i < 100000; i++); }");
    const struct sim_options none = {0};
    const int64_t usual = simulate_with("node a program=p.c\n", none).end_ns;
    assert_in_range(usual, 4 * NS_PER_MS, 13 * NS_PER_MS);
    assert_int_equal(simulate_with("node a program=p.c cpu=10MHz\n", none).end_ns, 10 * usual);
}

/* Node a reaches its transfer after some 50 us of plain C, which it runs ahead of the engine. */
#define PAIR "node a program=p.c\nnode b program=p.c\nlink a.0 b.0\nmonitor\n"
#define COMPUTE "char c; void compute(void) { for (volatile int i = 0; i < 1200; i++); }\n"

TEST(an_output_is_not_seen_before_its_time)
{
    const struct simulation run = simulate_program(
        PAIR, COMPUTE "void vpmt_main(void) {\n"
                      "  if (vpmt_id() == 0) { compute(); vpmt_out(0, &c, 1); return; }\n"
                      "  vpmt_assert(vpmt_alt((int[]){0}, 1, 20) == VPMT_TIMEOUT);\n"
                      "  vpmt_assert(vpmt_alt((int[]){0}, 1, VPMT_FOREVER) == 0);\n"
                      "  vpmt_assert(vpmt_time() >= 48); vpmt_in(0, &c, 1); }");
    assert_contains(run.states, "2 nodes finished");
}

TEST(a_receiver_that_halts_before_the_sender_comes_takes_nothing)
{
    const struct simulation run = simulate_program(
        PAIR, COMPUTE "void fail(void *unused) { vpmt_sleep(20); abort(); }\n"
                      "void vpmt_main(void) {\n"
                      "  if (vpmt_id() == 0) { compute(); vpmt_out(0, &c, 1); return; }\n"
                      "  vpmt_spawn(fail, NULL); vpmt_in(0, &c, 1); }");
    assert_true(run.end_ns >= 48 * NS_PER_US);
    assert_int_equal(saved_region(0)->status, VPMT_STARTED);
    assert_int_equal(vpmt_wide_get(&saved_task(0, 1)->wait.lanes), VPMT_OUTPUT(0));
    assert_int_equal(saved_task(0, 1)->wait.flags, VPMT_WAIT_CLIENT);
}

static void interrupt_on_waiting(void *flag, uint32_t node, int64_t ns, bool running,
                                 vpmt_lanes bits)
{
    (void)node, (void)ns, (void)running;
    *(sig_atomic_t *)flag |= bits != 0;
}

TEST(a_run_never_ends_before_what_a_node_has_logged)
{
    write_program("p.c", COMPUTE "void vpmt_main(void) { vpmt_work(1);\n"
                                 "  if (vpmt_id() == 0) { compute(); vpmt_in(0, &c, 1); }\n"
                                 "  while (vpmt_param(\"busy\", 0)) vpmt_work(1); }");
    assert_true(simulate_with(PAIR, (struct sim_options){0}).end_ns >= 49 * NS_PER_US);

    simulate_with(PAIR, (struct sim_options){.until_ns = 20 * NS_PER_US});
    assert_int_equal(saved_region(0)->wait_count, 0);

    sig_atomic_t flag = 0;
    const struct sim_options options = {.interrupted = &flag,
                                        .observer = {interrupt_on_waiting, &flag}};
    const struct simulation run =
        simulate_with("node a program=p.c\nnode b program=p.c busy=1\nlink a.0 b.0\n", options);
    assert_int_equal(run.stop, SIM_INTERRUPTED);
    assert_in_range(run.end_ns, 49 * NS_PER_US, 100 * NS_PER_US);
}

TEST(endless_loops_yield_to_the_limit_and_to_other_nodes)
{
    write_program("p.c", "volatile int never;\n"
                         "void vpmt_main(void) { if (vpmt_id() == 0) for (;;);\n"
                         "  while (vpmt_id() == 1 && !never);\n"
                         "  vpmt_sleep(900); printf(\"awake\"); vpmt_sleep(VPMT_FOREVER); }");
    const struct simulation run = simulate_with(RING, (struct sim_options){.until_ns = NS_PER_MS});
    assert_string_equal(run.output, "r[2]: awake\n");
    assert_int_equal(run.stop, SIM_UNTIL);
    assert_int_equal(run.end_ns, NS_PER_MS);
    assert_string_equal(run.states, "1 node blocked, 2 running; r[2] is blocked at p.c:4; r[0] was "
                                    "still running at p.c:2; r[1] was still running at p.c:3");
    assert_int_equal(saved_region(0)->frozen, VPMT_FROZEN_BY_HOST);
    assert_int_equal(saved_region(0)->frozen_at.low, 1000);
}

TEST(lines_stay_whole_and_stay_text)
{
    const struct simulation run = simulate_program(
        "node n[2] program=p.c\n",
        "void vpmt_main(void) { printf(\"%u\", vpmt_id()); vpmt_work(1); putchar('\\033');\n"
        "  fputs(\"x\\ny\", stdout); vpmt_work(1 + 9 * vpmt_id()); fprintf(stderr, \"%.0f\\r\\n\", "
        "sqrt(vpmt_id() "
        "* 9)); }");
    assert_string_equal(run.output, "n[0]: 0?x\nn[1]: 1?x\nn[0]: 0\nn[0]: y\nn[1]: 3\nn[1]: y\n");
}

TEST(clocks_are_compared_before_and_after_even_with_a_halted_node)
{
    simulate_program("node a program=p.c offset=1s\nnode b program=p.c offset=3s drift=100\n"
                     "link a.1 b.2 speed=1M\nmonitor\n",
                     "void vpmt_main(void) { vpmt_assert(!vpmt_id()); sleep(10); }");
    for (int phase = VPMT_SYNC_BEFORE; phase <= VPMT_SYNC_AFTER; phase++) {
        const struct vpmt_sample *sample = &saved_region(0)->first_bank.samples[1][phase];
        assert_int_equal(sample->id, 1);
        assert_int_equal(sample->link, 2);
        assert_int_equal(sample->round_trip, 2 * 24 * 8 + 1);
        assert_near(sample->remote.low - sample->local.low, 2000300 + 24 * 8 + 1000 * phase, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_halts_one_node_at_its_line),
        cmocka_unit_test(a_stack_overrun_harms_no_other_node),
        cmocka_unit_test(misuse_halts_with_the_reason),
        cmocka_unit_test(exit_0_finishes_one_node),
        cmocka_unit_test(globals_small_or_large_are_each_nodes_own),
        cmocka_unit_test(plain_c_takes_time_by_the_processors_speed),
        cmocka_unit_test(an_output_is_not_seen_before_its_time),
        cmocka_unit_test(a_receiver_that_halts_before_the_sender_comes_takes_nothing),
        cmocka_unit_test(a_run_never_ends_before_what_a_node_has_logged),
        cmocka_unit_test(endless_loops_yield_to_the_limit_and_to_other_nodes),
        cmocka_unit_test(lines_stay_whole_and_stay_text),
        cmocka_unit_test(clocks_are_compared_before_and_after_even_with_a_halted_node),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
