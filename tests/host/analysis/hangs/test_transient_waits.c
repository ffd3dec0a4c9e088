/* Two boards that each end up waiting to receive from the other, with only link bits to go by. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/collected.h"
#include "tests/support/trace_builder.h"

enum { A, B, LISTENS = 1U << LANE_INPUT(0), SENDS = 1U << LANE_OUTPUT(0) };

/* What an older trace knows of when the logs ended. */
#define NOT_STORED RUN_UNKNOWN

static struct trace_builder builder;
static int64_t drawn[2];

static void begin(int64_t ms)
{
    builder_begin(&builder, "node a\nnode b\nlink a.0 b.0", ms * NS_PER_MS);
    builder.run.capabilities.freezes_in_turn = true;
    drawn[A] = drawn[B] = 0;
}

static void until(uint32_t node, int64_t ms, uint32_t lanes)
{
    builder_span(&builder, node, TRACK_LINKS, drawn[node], ms * NS_PER_MS, lanes);
    builder_span(&builder, node, TRACK_PROCESSOR, drawn[node], ms * NS_PER_MS, lanes != LISTENS);
    drawn[node] = ms * NS_PER_MS;
}

static bool is_deadlock(int64_t log_end_ms)
{
    for (uint32_t node = A; node <= B; node++) {
        until(node, builder.run.duration / NS_PER_MS, LISTENS);
        builder_wait(&builder, node,
                     (struct run_wait){WAIT_RECEIVE, 0, true, 0, !node, .source = ""});
        builder.run.nodes.items[node].log_end =
            log_end_ms == NOT_STORED ? RUN_UNKNOWN : log_end_ms * NS_PER_MS;
    }
    struct trace *trace = builder_open(&builder);
    struct findings findings = findings_of_ending(trace);
    const bool found = findings_have(&findings, FINDING_DEADLOCK);
    assert_int_equal(findings.list.count, found);
    findings_free(&findings);
    trace_close(trace);
    return found;
}

/* One task of A listens for ever, and another sends every 100 ms up to then. */
static void talk_while_listening(int64_t last_ms)
{
    for (int64_t ms = 100; ms <= last_ms; ms += 100) {
        until(A, ms, LISTENS);
        until(A, ms + 1, LISTENS | SENDS);
        until(B, ms + 2, LISTENS);
        until(B, ms + 3, 0);
    }
}

/* A asks and B answers, every 10 ms for 1 s. Then A asks once more. */
static void ask_and_answer(void)
{
    for (int64_t ms = 0; ms < 1000; ms += 10) {
        until(A, ms + 1, SENDS);
        until(B, ms + 2, LISTENS);
        until(B, ms + 6, 0);
        until(B, ms + 7, SENDS);
        until(A, ms + 8, LISTENS);
        until(A, ms + 10, 0);
    }
    until(A, 1001, SENDS);
}

static void take_and_never_answer(int64_t ms)
{
    until(B, ms, LISTENS);
    until(B, ms + 1, 0);
}

TEST(a_board_that_sends_while_it_listens_is_not_stuck_until_it_stops)
{
    begin(1050);
    talk_while_listening(1000);
    assert_false(is_deadlock(1090));
    begin(1050);
    talk_while_listening(1000);
    assert_false(is_deadlock(NOT_STORED));
    begin(1050);
    talk_while_listening(1000);
    assert_true(is_deadlock(5000));
}

TEST(a_long_pause_that_is_long_past_excuses_no_silence)
{
    begin(31000);
    for (int64_t ms = 30000; ms < 31000; ms += 10) {
        until(A, ms, LISTENS);
        until(A, ms + 1, LISTENS | SENDS);
        take_and_never_answer(ms + 2);
    }
    assert_true(is_deadlock(60000));
}

TEST(an_answer_that_was_sent_after_the_askers_log_ended_is_no_cycle)
{
    begin(3000);
    ask_and_answer();
    take_and_never_answer(1002);
    until(B, 2999, 0);
    until(B, 3000, SENDS);
    assert_false(is_deadlock(NOT_STORED));
}

TEST(a_board_that_times_out_and_asks_again_is_not_stuck)
{
    begin(3300);
    ask_and_answer();
    take_and_never_answer(1002);
    for (int64_t ms = 1500; ms <= 3000; ms += 500) {
        until(A, ms, LISTENS);
        until(A, ms + 1, SENDS);
        take_and_never_answer(ms + 2);
    }
    assert_false(is_deadlock(3400));
}

TEST(a_byte_in_flight_is_no_cycle_but_one_that_never_came_is)
{
    static const int64_t log_ends[] = {1002, NOT_STORED, 5000};
    for (size_t i = 0; i < COUNT_OF(log_ends); i++) {
        begin(1002);
        ask_and_answer();
        assert_int_equal(is_deadlock(log_ends[i]), log_ends[i] == 5000);
    }
}

TEST(a_request_that_was_taken_and_never_answered_is_a_deadlock_at_once)
{
    static const int64_t log_ends[] = {1004, NOT_STORED};
    for (size_t i = 0; i < COUNT_OF(log_ends); i++) {
        begin(1004);
        ask_and_answer();
        take_and_never_answer(1002);
        assert_true(is_deadlock(log_ends[i]));
    }
}

TEST(boards_that_have_just_used_their_bus_are_not_stuck)
{
    for (int64_t quiet_ms = 10; quiet_ms <= 1000; quiet_ms *= 100) {
        builder_begin(&builder, "node a\nnode b\nbus line a.0 b.0", 20 * NS_PER_MS);
        builder.run.capabilities.freezes_in_turn = true;
        drawn[A] = drawn[B] = 0;
        until(A, 10, SENDS);
        until(B, 10, LISTENS);
        until(B, 11, 0);
        assert_int_equal(is_deadlock(10 + quiet_ms), quiet_ms == 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_board_that_sends_while_it_listens_is_not_stuck_until_it_stops),
        cmocka_unit_test(a_long_pause_that_is_long_past_excuses_no_silence),
        cmocka_unit_test(an_answer_that_was_sent_after_the_askers_log_ended_is_no_cycle),
        cmocka_unit_test(a_board_that_times_out_and_asks_again_is_not_stuck),
        cmocka_unit_test(a_byte_in_flight_is_no_cycle_but_one_that_never_came_is),
        cmocka_unit_test(a_request_that_was_taken_and_never_answered_is_a_deadlock_at_once),
        cmocka_unit_test(boards_that_have_just_used_their_bus_are_not_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
