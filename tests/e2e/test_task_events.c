/* What simulated processes log of how they depend on each other, and the calls on their links. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/collect/sources/dump/dump.h"
#include "host/trace/task_events.h"
#include "tests/support/collected.h"
#include "tests/support/simulation.h"
#include "tests/support/task_event_text.h"

/* So fast that only vpmt_work() and waits take time. */
#define FAST "program=p.c cpu=100GHz drift=0 offset=0"
#define ALONE "monitor\nnode a " FAST
#define PAIR ALONE "\nnode b " FAST "\nlink a.2 b.2 buffered"

static struct trace *trace_of(const char *description, const char *source)
{
    assert_int_equal(simulate_program(description, source).status, SIM_FINISHED);
    struct error error;
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    assert_ok(dump_collect_folder(&raw, "memory", NULL, &error));
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    return trace;
}

static void assert_events(const char *description, const char *source, const char *expected)
{
    struct trace *trace = trace_of(description, source);
    assert_string_equal(task_events_text(trace, 0, true), expected);
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++) {
        assert_int_equal(trace_task_events_known(trace, node).start, 0);
        assert_int_equal(trace_task_events_known(trace, node).end, trace_run(trace)->duration);
    }
    trace_close(trace);
}

TEST(whoever_comes_second_meets_the_other_once_for_each_piece)
{
    assert_events(
        ALONE,
        "int c; char x[2];\n"
        "void child(void *a) { vpmt_in(c, x, 1); vpmt_work(9000); vpmt_in(c, x, 1);\n"
        "  vpmt_in(c, x, 1); }\n"
        "void vpmt_main(void) { c = vpmt_channel(); vpmt_spawn(child, 0); vpmt_work(10);\n"
        "  vpmt_out(c, \"ab\", 2); vpmt_work(5); vpmt_out(c, \"c\", 1); }",
        "0 vpmt_main woke child, 10 child met vpmt_main, 9010 child met vpmt_main, "
        "9010 vpmt_main ran, 9015 child met vpmt_main, 9015 vpmt_main ran, 9015 child ran");
}

TEST(a_record_that_is_used_again_is_woken_again)
{
    assert_events(ALONE,
                  "void child(void *a) {}\n"
                  "void vpmt_main(void) { vpmt_spawn(child, 0); vpmt_yield(); vpmt_work(7);\n"
                  "  vpmt_spawn(child, 0); }",
                  "0 vpmt_main woke child, 0 child ran, 0 vpmt_main ran, "
                  "7 vpmt_main woke child, 7 child ran");
}

TEST(passing_a_channel_on_wakes_the_next_in_its_queue)
{
    assert_events(ALONE,
                  "int c; char x;\n"
                  "void one(void *a) { vpmt_out(c, \"1\", 1); }\n"
                  "void two(void *a) { vpmt_out(c, \"2\", 1); }\n"
                  "void vpmt_main(void) { c = vpmt_channel(); vpmt_spawn(one, 0);\n"
                  "  vpmt_spawn(two, 0); vpmt_sleep(20); vpmt_in(c, &x, 1); vpmt_in(c, &x, 1); }",
                  "0 vpmt_main woke one, 0 vpmt_main woke two, 0 one ran, 0 two ran, "
                  "20 vpmt_main due, 20 vpmt_main met one, 20 one woke two, 20 two ran, "
                  "20 vpmt_main met two, 20 two ran, 20 vpmt_main ran");
}

TEST(a_sleep_is_due_only_if_the_process_is_not_alone)
{
    assert_events(ALONE,
                  "void child(void *a) { vpmt_work(100); vpmt_yield(); vpmt_work(5); }\n"
                  "void vpmt_main(void) { vpmt_sleep(10); vpmt_spawn(child, 0); vpmt_sleep(30);\n"
                  "  vpmt_sleep(0); vpmt_sleep(50); }",
                  "0 vpmt_main ran, 10 vpmt_main woke child, 10 child ran, "
                  "110 vpmt_main due 70 us ago, 110 child ran, 115 vpmt_main ran");
}

/* The child has no "ran", since the next word after its switch says that it is due. */
TEST(a_sleep_is_due_on_an_idle_processor_too)
{
    assert_events(ALONE,
                  "void child(void *a) { vpmt_sleep(10); vpmt_sleep(10); }\n"
                  "void vpmt_main(void) { vpmt_spawn(child, 0); vpmt_sleep(50); }",
                  "0 vpmt_main woke child, 10 child due, 20 child due, "
                  "50 vpmt_main ran");
}

/* Lane 2 is output on link 2, and lane 6 is input. */
TEST(a_call_on_a_link_is_logged_only_if_the_process_is_not_alone)
{
    struct trace *trace = trace_of(
        PAIR, "char x, y; void child(void *a) { vpmt_out(2, &y, 1); }\n"
              "void vpmt_main(void) { if (vpmt_id()) { vpmt_in(2, &x, 1); vpmt_work(100);\n"
              "    vpmt_out(2, \"ab\", 2); return; }\n"
              "  vpmt_spawn(child, 0); vpmt_in(2, &x, 1); vpmt_in(2, &x, 1); }");
    assert_string_equal(task_events_text(trace, 0, false),
                        "vpmt_main woke child, vpmt_main called 6, child called 2, vpmt_main ran");
    assert_string_equal(task_events_text(trace, 1, false), "");
    trace_close(trace);
}

TEST(a_choice_says_what_it_was_among_and_whether_it_could_wait)
{
    assert_events(PAIR,
                  "int links[] = {2, 0, 1}; char x;\n"
                  "void vpmt_main(void) { if (vpmt_id()) { vpmt_out(2, &x, 1); return; }\n"
                  "  vpmt_work(100); for (int n = 3; n > 0; n--) vpmt_alt(links, n, 5);\n"
                  "  vpmt_alt(links, 1, VPMT_FOREVER);\n"
                  "  vpmt_alt(links, 3, 0); vpmt_alt(links, 2, 0); vpmt_in(2, &x, 1); }",
                  "100 vpmt_main chose 2 among several, 100 vpmt_main chose 2 among the rest, "
                  "100 vpmt_main chose 2 among the rest, 100 vpmt_main chose 2, "
                  "100 vpmt_main chose 2 among several at once, "
                  "100 vpmt_main chose 2 among the rest at once");
}

TEST(an_offer_to_an_alt_is_logged_only_as_its_choice)
{
    assert_events(ALONE,
                  "int c[3]; char x;\n"
                  "void child(void *a) { vpmt_work(40); vpmt_out(c[1], \"1\", 1); }\n"
                  "void vpmt_main(void) { for (int i = 0; i < 3; i++) c[i] = vpmt_channel();\n"
                  "  vpmt_spawn(child, 0); vpmt_in(c[vpmt_alt(c, 3, 10)], &x, 1); }",
                  "0 vpmt_main woke child, 0 child ran, 40 vpmt_main chose 32 among several, "
                  "40 vpmt_main met child, 40 child ran, 40 vpmt_main ran");
}

TEST(a_poll_logs_two_tries_and_how_it_ended)
{
    assert_events(PAIR,
                  "int two = 2; char x;\n"
                  "void vpmt_main(void) { if (vpmt_id()) { for (int i = 0; i < 2; i++) {\n"
                  "    vpmt_work(1000); vpmt_out(2, &x, 1); } return; }\n"
                  "  while (vpmt_alt(&two, 1, 0) < 0) vpmt_work(300);\n"
                  "  vpmt_in(2, &x, 1); vpmt_alt(&two, 1, 50); vpmt_sleep(5); vpmt_in(2, &x, 1); }",
                  "0 vpmt_main timed out, 300 vpmt_main timed out, 1200 vpmt_main chose 2 at once, "
                  "1250 vpmt_main timed out, 1255 vpmt_main gave up");
}

TEST(a_program_with_neither_processes_nor_alts_is_known_to_have_no_events)
{
    assert_events(ALONE, "void vpmt_main(void) { vpmt_work(10); vpmt_sleep(60000000); }", "");
}

static void assert_calls(const struct trace *trace, uint32_t node, uint32_t lane, size_t count)
{
    struct lanes lanes;
    assert_true(lanes_read(&lanes, trace, 0, trace_run(trace)->duration));
    assert_int_equal(lanes_on(&lanes, node, TRACK_LINKS, lane)->count, count);
    lanes_free(&lanes);
}

/* There are more in one tick than are written at once. */
TEST(every_call_shows_even_at_the_ends_of_the_run)
{
    struct trace *trace = trace_of(
        PAIR " speed=1G",
        "char x; void vpmt_main(void) { if (vpmt_id()) vpmt_sleep(5000);\n"
        "  for (int i = 0; i < 700; i++) vpmt_id() ? vpmt_in(2, &x, 1) : vpmt_out(2, &x, 1);\n"
        "  if (vpmt_id()) vpmt_out(2, &x, 1); }");
    assert_calls(trace, 0, LANE_OUTPUT(2), 700);
    assert_calls(trace, 1, LANE_INPUT(2), 700);
    assert_calls(trace, 1, LANE_OUTPUT(2), 1);
    assert_int_equal(span_at(trace, 1, TRACK_LINKS, trace_run(trace)->duration - 1).value,
                     1U << LANE_OUTPUT(2));
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whoever_comes_second_meets_the_other_once_for_each_piece),
        cmocka_unit_test(a_record_that_is_used_again_is_woken_again),
        cmocka_unit_test(passing_a_channel_on_wakes_the_next_in_its_queue),
        cmocka_unit_test(a_sleep_is_due_only_if_the_process_is_not_alone),
        cmocka_unit_test(a_sleep_is_due_on_an_idle_processor_too),
        cmocka_unit_test(a_call_on_a_link_is_logged_only_if_the_process_is_not_alone),
        cmocka_unit_test(a_choice_says_what_it_was_among_and_whether_it_could_wait),
        cmocka_unit_test(an_offer_to_an_alt_is_logged_only_as_its_choice),
        cmocka_unit_test(a_poll_logs_two_tries_and_how_it_ended),
        cmocka_unit_test(a_program_with_neither_processes_nor_alts_is_known_to_have_no_events),
        cmocka_unit_test(every_call_shows_even_at_the_ends_of_the_run),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
