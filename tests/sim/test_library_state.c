/* The C library's hidden state, its clocks and its endings are each node's own. */
#include "tests/support/test.h"

#include "tests/support/simulation.h"

#define NODES "node n[3] program=p.c cflags=\"-w -D_GNU_SOURCE\"\nmonitor\n"

/* Every node does the first part, and only then does any check the condition. */
static void check_kept(const char *globals, const char *statements, const char *condition)
{
    char *source = string_printf("%s\nvoid vpmt_main(void) { const int id = vpmt_id(); %s;\n"
                                 "  vpmt_sleep(999); vpmt_assert(%s); }",
                                 globals, statements, condition);
    assert_contains(simulate_program(NODES, source).states, "3 nodes finished");
    assert_string_equal(saved_notes(), "");
    free(source);
}

TEST(hidden_state_is_the_nodes_own)
{
    check_kept("", "char text[] = {'x', ' ', 'a' + id, 0}; strtok(text, \" \")",
               "*strtok(NULL, \" \") == 'a' + id");
    check_kept("#include <errno.h>", "puts(\"\"); errno = id + 1", "errno == id + 1");
    check_kept("", "struct tm *t = gmtime(&(time_t){id}); char *text = asctime(t)",
               "t->tm_sec == id && text[18] == '0' + id");
    check_kept("", "struct tm *t = localtime(&(time_t){id}); char *text = ctime(&(time_t){id})",
               "t->tm_sec == id && text[18] == '0' + id");
    check_kept("", "srand48(id); long first = mrand48(); srand48(id)", "mrand48() == first");
    check_kept("#include <search.h>", "hcreate(9); hsearch((ENTRY){\"k\", (int *)&id}, ENTER)",
               "hsearch((ENTRY){\"k\"}, FIND)->data == &id");
    check_kept("#include <fenv.h>", "if (id == 1) fesetround(FE_UPWARD)",
               "(fegetround() == FE_UPWARD) == (id == 1)");
    check_kept("char *words[] = {\"p\", \"-a\", \"-b\", NULL};",
               "int first = getopt(3, words, \"ab\")",
               "first == 'a' && getopt(3, words, \"ab\") == 'b'");
#ifdef __x86_64__
    check_kept("_Thread_local int five = 5, zero;", "five += id; zero += id",
               "five == 5 + id && zero == id");
#endif
}

TEST(constructors_run_on_each_node)
{
    check_kept(
        "int *block; __attribute__((constructor)) void make(void) {\n"
        "  block = malloc(4); *block = vpmt_id(); }\n"
        "__attribute__((destructor)) void unmake(void) { *block = time(NULL); free(block); }",
        "++*block", "*block == id + 1");
}

TEST(a_node_ends_alone_and_runs_what_it_gave_to_atexit)
{
    struct simulation run = simulate_program(
        NODES, "#include <err.h>\nvoid bye(void) { printf(\"bye %u\", vpmt_id()); }\n"
               "void vpmt_main(void) { atexit(bye); vpmt_sleep(99 * vpmt_id());\n"
               "  if (vpmt_id() == 1) errx(4, NULL);\n  if (vpmt_id() == 2) _exit(0); }");
    assert_contains(run.states, "1 node halted, 2 finished; n[1] halted at p.c:4: exit(4)");
    assert_contains(run.output, "n[0]: bye 0\n");
    assert_contains(run.output, "n[1]: bye 1\n");
    assert_null(strstr(run.output, "bye 2"));
    assert_string_equal(saved_notes(), "");
    simulate_program(NODES, "void no(void) {}\n"
                            "void vpmt_main(void) { atexit(no); vpmt_spawn(free, NULL); }");
    assert_contains(saved_notes(), "On n[0] (and 2 more), what was given to atexit() did not run");
}

#define TIME_HEADERS                                                                               \
    "#include <poll.h>\n#include <sys/resource.h>\n#include <sys/select.h>\n"                      \
    "#include <sys/time.h>\n#include <sys/times.h>\n#include <threads.h>\n#line 1\n"

TEST(every_clock_reads_simulated_time)
{
    const struct simulation run = simulate_program(
        "node a program=p.c\n", TIME_HEADERS
        "long us(clockid_t clock) { struct timespec t; clock_gettime(clock, &t);\n"
        "  return t.tv_sec * 1000000 + t.tv_nsec / 1000; }\n"
        "void vpmt_main(void) { struct timeval day; struct timespec utc; struct tms used;\n"
        "  struct rusage usage; vpmt_sleep(3000000); vpmt_work(250000);\n"
        "  gettimeofday(&day, NULL); timespec_get(&utc, TIME_UTC);\n"
        "  long real = us(CLOCK_REALTIME), raw = us(CLOCK_MONOTONIC_RAW);\n"
        "  long cpu = us(CLOCK_THREAD_CPUTIME_ID), ticks = times(&used);\n"
        "  getrusage(RUSAGE_SELF, &usage);\n"
        "  printf(\"%ld.%ld %ld.%ld %ld %ld %ld %ld %ld %ld\", day.tv_sec, day.tv_usec, "
        "utc.tv_sec,\n"
        "    utc.tv_nsec, real, raw, cpu, ticks, used.tms_utime, usage.ru_utime.tv_usec); }");
    assert_string_equal(run.output,
                        "a: 3.250000 3.250000000 3250000 3250000 250000 325 25 250000\n");
    assert_string_equal(saved_notes(), "");
}

TEST(every_sleep_takes_simulated_time_at_the_programs_line)
{
    const struct simulation run = simulate_program(
        "node a program=p.c\n", TIME_HEADERS
        "#define SHOW(call) call; printf(\"%lu \", vpmt_time() / 1000000);\n"
        "void vpmt_main(void) { const struct timespec hour = {3600, 0}; int ends[2];\n"
        "  SHOW(nanosleep(&(struct timespec){9000, 0}, NULL))\n"
        "  SHOW(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){10000}, NULL))\n"
        "  SHOW(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &hour, NULL))\n"
        "  SHOW(thrd_sleep(&hour, NULL))\n"
        "  SHOW(select(0, NULL, NULL, NULL, &(struct timeval){400, 0}))\n"
        "  SHOW(poll(NULL, 0, 1000000))\n"
        "  vpmt_assert(!pipe(ends)); SHOW(poll(&(struct pollfd){ends[0], POLLIN}, 1, 1000000))\n"
        "  SHOW(poll(&(struct pollfd){ends[1], POLLOUT}, 1, 1000000))\n"
        "  pause(); }");
    assert_string_equal(run.output, "a: 9000 10000 10000 13600 14000 15000 16000 16000 \n");
    assert_contains(run.states, "1 node blocked; a is blocked at p.c:11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hidden_state_is_the_nodes_own),
        cmocka_unit_test(constructors_run_on_each_node),
        cmocka_unit_test(a_node_ends_alone_and_runs_what_it_gave_to_atexit),
        cmocka_unit_test(every_clock_reads_simulated_time),
        cmocka_unit_test(every_sleep_takes_simulated_time_at_the_programs_line),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
