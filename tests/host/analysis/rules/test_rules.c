/* The shipped rules, and the language that they are written in. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/analysis/rules/rules.h"
#include "tests/support/trace_builder.h"

#define ONE "problem \"mine\" find a type point_to_point "
#define TWO ONE "find b type point_to_point "

struct passage {
    uint32_t from, to;
    int64_t send_start, send_end, receive_start, receive_end, bytes; /* times in us */
};

static ARRAY(struct passage) passages;
static ARRAY(struct built_span) spans; /* times in us */
static uint32_t flags;                 /* of every call */
static uint32_t unaligned;             /* a bit for each such node */
static struct rules rules;
static struct findings findings;
static struct error error;

static int clean_up(void **state)
{
    (void)state;
    rules_free(&rules);
    findings_free(&findings);
    passages.count = spans.count = flags = unaligned = 0;
    return 0;
}

static void add(struct passage passage)
{
    assert_true(array_push(&passages, passage));
}

static void add_span(uint32_t node, int64_t start, int64_t end, uint32_t value)
{
    assert_true(array_push(
        &spans, (struct built_span){node, TRACK_PROCESSOR, {start, end, .value = value}}));
}

static bool load(const char *text)
{
    rules_free(&rules);
    write_text("my.rules", text);
    return rules_load(&rules, "my.rules", &error);
}

static bool apply_within(int64_t memory)
{
    struct trace_builder builder;
    builder_begin(&builder, "node n[4]", 100 * NS_PER_S);
    for (uint32_t i = 0; i < passages.count; i++) {
        const struct passage *at = &passages.items[i];
        builder_event(&builder, at->from,
                      (struct event){EVENT_SEND, flags, at->send_start * NS_PER_US,
                                     at->send_end * NS_PER_US, .peer = at->to, .serial = i,
                                     .value = at->bytes});
        builder_event(&builder, at->to,
                      (struct event){EVENT_RECEIVE, flags, at->receive_start * NS_PER_US,
                                     at->receive_end * NS_PER_US, .peer = at->from, .serial = i,
                                     .value = at->bytes});
    }
    for (size_t i = 0; i < spans.count; i++) {
        const struct built_span *at = &spans.items[i];
        builder_span(&builder, at->node, at->track, at->span.start * NS_PER_US,
                     at->span.end * NS_PER_US, at->span.value);
    }
    for_each_link (node, unaligned)
        builder.run.nodes.items[node].clock_error = RUN_UNKNOWN;
    struct trace *trace = builder_open(&builder);
    findings_free(&findings);
    const bool ok = rules_apply(&rules, trace, 0, 100 * NS_PER_S, memory, &findings, &error);
    trace_close(trace);
    return ok;
}

static bool apply(void)
{
    return apply_within(RULES_DEFAULT_MEMORY);
}

static void apply_shipped(void)
{
    assert_ok(rules_load(&rules, source_path("assets/problems.rules"), &error) && apply());
}

static void assert_finding(size_t index, const char *kind, double severity)
{
    assert_true(index < findings.list.count);
    assert_string_equal(findings.list.items[index].kind, kind);
    assert_near(findings.list.items[index].severity, severity, 1e-9);
}

/* The published case. The second message makes up its 2.003309 s of communication. */
TEST(the_worked_case_is_a_late_receiver)
{
    add((struct passage){0, 1, 468719, 2470943, 2469516, 2469597, 1000});
    add((struct passage){1, 0, 2500000, 2500502, 2500000, 2500502, 1000});
    apply_shipped();
    assert_int_equal(findings.list.count, 1);
    assert_finding(0, "late_receiver", (2.469516 - 0.468719) / 2.003309);
    assert_contains(findings.list.items[0].text, "99.9% in 1 message, the worst from n[0] to n[1]");
}

TEST(problems_are_ranked_by_their_share)
{
    add((struct passage){0, 2, 300, 310, 100, 310, 1000});
    add((struct passage){1, 2, 50, 330, 320, 330, 1000});
    apply_shipped();
    assert_int_equal(findings.list.count, 3);
    assert_finding(0, "late_receiver", 270.0 / 510);
    assert_finding(1, "late_sender", 200.0 / 510);
    assert_finding(2, "wrong_order", 200.0 / 510);
}

/* Three receives are posted at once. Node 0 works until 100, and then waits for them all. */
TEST(a_wait_for_several_receives_counts_once_and_from_its_own_start)
{
    flags = EVENT_NONBLOCKING;
    add_span(0, 0, 100, SPAN_RUNNING);
    add_span(0, 100, 430, SPAN_IDLE);
    add((struct passage){1, 0, 50, 50, 0, 430, 1000});
    add((struct passage){2, 0, 400, 400, 1, 430, 1000});
    add((struct passage){3, 0, 150, 150, 2, 430, 1000});
    apply_shipped();
    assert_int_equal(findings.list.count, 1);
    assert_finding(0, "late_sender", 300.0 / 330);
    assert_contains(findings.list.items[0].text, "in 2 messages, the worst from n[2] to n[0]");
}

TEST(a_send_that_is_waited_for_has_a_late_receiver_and_one_that_overlaps_work_has_none)
{
    flags = EVENT_NONBLOCKING;
    add_span(0, 0, 100, SPAN_RUNNING);
    add_span(0, 100, 200, SPAN_IDLE);
    add_span(0, 200, 900, SPAN_RUNNING);
    add((struct passage){0, 1, 0, 200, 180, 180, 1000});
    add((struct passage){0, 1, 300, 800, 700, 700, 1000});
    apply_shipped();
    assert_int_equal(findings.list.count, 1);
    assert_finding(0, "late_receiver", 80.0 / 100);
}

/* As in MPI_Sendrecv: each node's send and receive are one call. */
TEST(an_exchange_with_a_late_peer_is_a_late_sender_only)
{
    add((struct passage){0, 1, 0, 110, 100, 110, 1000});
    add((struct passage){1, 0, 100, 110, 0, 110, 1000});
    apply_shipped();
    assert_int_equal(findings.list.count, 1);
    assert_finding(0, "late_sender", 100.0 / 120);
}

TEST(small_messages_count_only_if_there_are_many)
{
    for (int64_t i = 0; i < 199; i++)
        add((struct passage){i < 100, 2, 10 * i, 10 * i + 5, 10 * i, 10 * i + 5, 4});
    apply_shipped();
    assert_int_equal(findings.list.count, 1);
    assert_finding(0, "many_small_messages", 100.0 / 199);
}

TEST(expressions_have_units_precedence_and_free_form)
{
    add((struct passage){0, 1, 0, 10, 0, 20, 2048});
    assert_ok(
        load("\xEF\xBB\xBFPROBLEM \"My Own\"\r\n\tFIND A TYPE Point_To_Point # a comment\r\n"
             "WHERE A.send_bytes = 2K and not a.send_op_type ne \"blocking\" or 1 > 2\r\n"
             "  and a.send_op_name eq \"x\"\r\n"
             "SEVERITY -(1 - 2 * 3) / abs(-10) + a.receive_finish_time / 20us + 50% + 1 / 0;") &&
        apply());
    assert_finding(0, "my_own", 2);
}

TEST(a_rule_of_the_same_name_replaces_a_shipped_one)
{
    add((struct passage){0, 1, 0, 100, 90, 100, 1000});
    apply_shipped();
    write_text("my.rules",
               "problem \"late receiver\" find a type point_to_point severity 0 threshold 1;");
    assert_ok(rules_load(&rules, "my.rules", &error) && apply());
    assert_int_equal(findings.list.count, 0);
}

TEST(errors_point_at_their_cause)
{
    static const char *const cases[][2] = {
        {ONE "\nseverity a.send_strat_time;",
         "my.rules:2:12: error: 'send_strat_time' is not a field; did you mean 'send_start_time'?"},
        {ONE "\nseverity b.channel;", "severity b.channel;\n"},
        {ONE "severity b.channel;", "add 'find b type point_to_point'"},
        {ONE "where a.channel severity 1;", "is a number, but a condition is needed"},
        {ONE "where a.send_op_name < 3 severity 1;", "is a text, but a number is needed"},
        {ONE "where a.channel eq \"x\" severity 1;", "is a text, but a number is needed"},
        {ONE "severity 1", "the file ends where ';' should come"},
        {ONE "severity 3 parsecs;", "expected ';'"},
        {ONE "severity 3parsecs;", "is not a number"},
        {ONE "severity (1 + ;", "a value is missing"},
        {TWO "find c type point_to_point severity 1;", "one or two operations"},
        {ONE "find a type point_to_point severity 1;", "a name of its own"},
        {"problem \"open\nfind", "no closing quote"},
        {"problem \"Deadlock\" find", "1:9: error: 'deadlock' is a built-in finding"},
        {"problem \"x\" severity 1;", "expected 'find'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(load(cases[i][0]));
        assert_contains(error.text, cases[i][1]);
        assert_contains(error.text, "^");
    }
    struct buffer deep = {0};
    buffer_add_text(&deep, ONE "severity ");
    for (int i = 0; i < 100000; i++)
        buffer_add_text(&deep, "(");
    assert_false(load(deep.data));
    assert_contains(error.text, "nest 64 deep");
    buffer_free(&deep);
}

/* "or 1 > 2" hides the conditions from the planner, so that every pair is tried. */
TEST(the_quick_search_agrees_with_trying_every_pair)
{
    static const char *const fields[] = {"send_start_time", "receive_finish_time", "send_bytes",
                                         "receive_process_rank"};
    static const char *const signs[] = {"=", "<", ">", "<=", ">=", "=", "!="};
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        const int64_t start = (int64_t)random_below(&seed, 12);
        add((struct passage){0, (uint32_t)random_below(&seed, 4), start, start + 1, start,
                             start + (int64_t)random_below(&seed, 5),
                             (int64_t)random_below(&seed, 30)});
    }
    for (int round = 0; round < 400; round++) {
        struct buffer where = {0}, text = {0};
        for (uint64_t count = 1 + random_below(&seed, 4); count > 0; count--) {
            const char *field = fields[random_below(&seed, 4)];
            const bool swaps = random_below(&seed, 2);
            buffer_printf(&where, "%c.%s %s %c.%s%s", "ab"[swaps], field,
                          signs[random_below(&seed, 7)], "ba"[swaps], field,
                          count > 1 ? " and " : "");
        }
        const char *severity = (const char *[]){"a.send_bytes", "b.send_bytes",
                                                "a.send_bytes + b.send_bytes"}[round % 3];
        buffer_printf(&text, TWO "where %s severity %s;", where.data, severity);
        buffer_printf(&text,
                      "problem \"slow\" find a type point_to_point find b type point_to_point "
                      "where %s or 1 > 2 severity %s;",
                      where.data, severity);
        assert_ok(load(text.data) && apply());
        if (findings.list.count > 0)
            assert_finding(1, "slow", findings.list.items[0].severity);
        buffer_free(&where);
        buffer_free(&text);
    }
}

TEST(shipped_rules_take_many_messages_and_a_slow_rule_is_refused)
{
    for (int64_t i = 0; i < 100000; i++)
        add((struct passage){i % 2, 2, 10 * i + 5 - i % 2 * 17 + 20, 10 * i + 29, 10 * i + 20,
                             10 * i + 29, 100});
    apply_shipped();
    size_t found = 0;
    for (size_t i = 0; i < findings.list.count; i++)
        found += strcmp(findings.list.items[i].kind, "wrong_order") == 0;
    assert_int_equal(found, 1);
    assert_ok(load(TWO "where a.send_start_time + b.send_start_time > 1 severity 1;"));
    assert_false(apply());
    assert_contains(error.text, "would take too long: it must try 10,000,000,000 pairs");
}

TEST(a_file_with_no_rule_is_refused)
{
    assert_false(load(""));
    assert_contains(error.text, "my.rules holds no rule");
    assert_false(load("# Only a remark.\n\n"));
    assert_contains(error.text, "my.rules holds no rule");
}

static void assert_same_in_tiny_batches(size_t finding_count)
{
    assert_ok(rules_load(&rules, source_path("assets/problems.rules"), &error) && apply());
    struct findings whole = findings;
    findings = (struct findings){0};
    assert_ok(apply_within(1));
    assert_int_equal(whole.list.count, finding_count);
    assert_int_equal(findings.list.count, finding_count);
    for (size_t i = 0; i < finding_count; i++) {
        assert_string_equal(findings.list.items[i].text, whole.list.items[i].text);
        assert_near(findings.list.items[i].severity, whole.list.items[i].severity, 1e-15);
    }
    findings_free(&whole);
}

/* In each round node 0 waits for node 1, while node 2's message is ready. */
TEST(batches_lose_no_message_and_no_partner_nearby)
{
    uint64_t seed = 1;
    for (int64_t time = 0; time < 500000; time += 100) {
        const int64_t late = time + 20 + (int64_t)random_below(&seed, 40);
        add((struct passage){1, 0, late, late + 5, time + 10, late + 5, 8});
        add((struct passage){2, 0, time, late + 15, late + 10, late + 15, 8});
    }
    assert_same_in_tiny_batches(4);
    for (size_t i = 0; i < findings.list.count; i++)
        if (strcmp(findings.list.items[i].kind, "many_small_messages") != 0)
            assert_contains(findings.list.items[i].text, " 5,000 messages");
}

/* One call on node 0 completes many buffered sends, which are received over a long time. */
TEST(a_call_is_shared_out_once_however_far_apart_its_messages_are)
{
    flags = EVENT_NONBLOCKING;
    add_span(0, 0, 10, SPAN_RUNNING);
    add_span(0, 10, 9010, SPAN_IDLE);
    for (int64_t i = 0; i < 9000; i++)
        add((struct passage){0, 1, 5, 9010, 10000 + 10 * i, 10005 + 10 * i, 8});
    assert_ok(load(ONE "where a.send_transfer_time = 1us severity a.send_transfer_time;"));
    assert_ok(apply_within(1));
    assert_finding(0, "mine", 0.009);
}

TEST(no_side_of_a_message_is_late_by_a_clock_that_is_not_aligned)
{
    add((struct passage){0, 1, 900, 1000, 0, 1000, 100});
    assert_true(load(ONE "where a.receive_wait_time > 0 severity 1;") && apply());
    assert_int_equal(findings.list.count, 1);
    unaligned = 1 << 1;
    assert_ok(apply());
    assert_int_equal(findings.list.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_side_of_a_message_is_late_by_a_clock_that_is_not_aligned,
                                  clean_up),
        cmocka_unit_test_teardown(the_worked_case_is_a_late_receiver, clean_up),
        cmocka_unit_test_teardown(problems_are_ranked_by_their_share, clean_up),
        cmocka_unit_test_teardown(a_wait_for_several_receives_counts_once_and_from_its_own_start,
                                  clean_up),
        cmocka_unit_test_teardown(
            a_send_that_is_waited_for_has_a_late_receiver_and_one_that_overlaps_work_has_none,
            clean_up),
        cmocka_unit_test_teardown(an_exchange_with_a_late_peer_is_a_late_sender_only, clean_up),
        cmocka_unit_test_teardown(small_messages_count_only_if_there_are_many, clean_up),
        cmocka_unit_test_teardown(expressions_have_units_precedence_and_free_form, clean_up),
        cmocka_unit_test_teardown(a_rule_of_the_same_name_replaces_a_shipped_one, clean_up),
        cmocka_unit_test_teardown(a_file_with_no_rule_is_refused, clean_up),
        cmocka_unit_test_teardown(errors_point_at_their_cause, clean_up),
        cmocka_unit_test_teardown(the_quick_search_agrees_with_trying_every_pair, clean_up),
        cmocka_unit_test_teardown(shipped_rules_take_many_messages_and_a_slow_rule_is_refused,
                                  clean_up),
        cmocka_unit_test_teardown(batches_lose_no_message_and_no_partner_nearby, clean_up),
        cmocka_unit_test_teardown(a_call_is_shared_out_once_however_far_apart_its_messages_are,
                                  clean_up),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
