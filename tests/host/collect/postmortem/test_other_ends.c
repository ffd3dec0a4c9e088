/* Who could end a stopped transputer's waits, as its processes' code shows. */
#include "tests/support/test.h"

#include "tests/support/stopped_net.h"

#define JOIN 0x80001E80U
#define W1 0x80001E00U
#define W2 0x80001D00U
#define W3 0x80001C00U
#define SLEEPER 0x80001B00U
#define A 0x80001F00U
#define B 0x80001F04U
#define C 0x80001F08U
#define LOW 1U

#define FILL(tens)                                                                                 \
    "ldc 0; stl " #tens "0; ldc 0; stl " #tens "1; ldc 0; stl " #tens "2; ldc 0; stl " #tens       \
    "3; ldc 0; stl " #tens "4\n"

/* Local 1 is a process's output, and local 2 its input. */
static const char program[] =
    "@proc app 1\n"
    "@parameter right 1\n"
    "@parameter left 2\n"
    "@line 1\n"
    "ldl 0; cj choose; ldl 0; cj tick; ldl 0; cj count; ldl 0; cj beat\n"
    "ldl 0; cj deal; ldl 0; cj jump; ldl 0; cj fill\n"
    "@line 2\n"
    "pass: ldlp 0; ldl 2; ldc 4; in; received:\n"
    "@line 3\n"
    "ldl 1; ldc 0; outword; sent: j pass\n"
    "@line 4\n"
    "choose: altwt; choosing: j pass\n"
    "@line 5\n"
    "tick: ldtimer; tin; ticking: j tick\n"
    "count: ldtimer; tin; counting: ldl 0; cj count; ldl 3; endp\n"
    "beat: ldtimer; tin; beating: ldl 1; ldc 0; outword; j beat\n"
    "deal: ldtimer; tin; dealing: ldl 0; ldlp 1; wsub; ldnl 0; ldc 0; outword; j deal\n"
    "jump: ldtimer; tin; jumping: ldl 0; gcall; j jump\n"
    "fill: ldtimer; tin; filling: ldl 2; stl 1\n" FILL(1) FILL(2) FILL(3) FILL(4)
        FILL(5) "j beat\n";

static void build(const char *source)
{
    struct buffer text = {0};
    buffer_printf(&text, "@object app.tah %s\n%s", source, program);
    chip_build(buffer_text(&text));
    buffer_free(&text);
}

static void park(uint32_t wptr, const char *label, uint32_t input, uint32_t output)
{
    node_poke(wptr + 4, output);
    node_poke(wptr + 8, input);
    chip_park(wptr | LOW, label, strcmp(label, "sent") == 0 ? output : input);
}

static void add_sleeper(const char *label, uint32_t output)
{
    node_poke(SLEEPER + 4, output);
    node_poke(SLEEPER + 12, JOIN);
    node_poke(SLEEPER + (uint32_t)VPMT_T_SLOT_TIMER_NEXT, VPMT_T_MOST_NEGATIVE);
    chip_park(SLEEPER | LOW, label, VPMT_T_TIMER_QUEUES + 4);
}

static const char *findings(void)
{
    stopped_net_begin("node n\nlink host n.0\nmonitor\n");
    stopped_net_add(0, HOST_NOT_TOLD);
    return stopped_net_findings();
}

static void build_deadlock(const char *source, const char *sleeper, uint32_t output)
{
    build(source);
    park(W1, "sent", B, A);
    park(W2, "sent", A, B);
    add_sleeper(sleeper, output);
}

#define DEADLOCK "deadlock: n/app #1 and n/app #2 wait for each other"

TEST(a_sleeper_that_uses_neither_channel_does_not_hide_a_deadlock)
{
    build_deadlock("app.c", "ticking", 0);
    assert_contains(findings(), DEADLOCK);
    build_deadlock("app.occ", "beating", C);
    assert_contains(findings(), DEADLOCK);
}

TEST(what_follows_a_par_is_out_of_reach_until_its_other_branches_end)
{
    build_deadlock("app.occ", "counting", 0);
    node_poke(JOIN + 4, 3);
    assert_contains(findings(), DEADLOCK);
    node_poke(JOIN + 4, 1);
    assert_string_equal(findings(), "");
}

TEST(a_sleeper_whose_channels_may_change_may_end_any_wait)
{
    build_deadlock("app.occ", "dealing", C);
    assert_string_equal(findings(), "");
    build_deadlock("app.c", "beating", C);
    assert_string_equal(findings(), "");
    build_deadlock("app.occ", "jumping", C);
    assert_string_equal(findings(), "");
    build_deadlock("app.occ", "filling", C);
    assert_string_equal(findings(), "");
}

TEST(a_sleeper_keeps_those_that_it_feeds_going)
{
    build("app.occ");
    park(W1, "received", A, B);
    park(W2, "received", B, A);
    add_sleeper("beating", A);
    assert_string_equal(findings(), "");
}

TEST(beside_a_sleeper_a_listener_with_no_sender_is_at_rest_but_a_lone_sender_is_stuck)
{
    build("app.occ");
    add_sleeper("ticking", 0);
    park(W1, "received", A, B);
    assert_string_equal(findings(), "");
    park(W2, "received", B, C);
    assert_string_equal(findings(), "");
    build("app.occ");
    add_sleeper("ticking", 0);
    park(W1, "sent", A, B);
    assert_contains(findings(), "no remaining process is seen to receive on that channel");
}

TEST(a_sleeper_that_does_not_use_a_link_cannot_answer_on_it)
{
    stopped_net_begin("node n\nnode m\nlink host n.0\nlink n.1 m.1\nmonitor\n");
    build("app.occ");
    node.program = NULL;
    park(W1, "received", LINK_IN(1), LINK_OUT(1));
    stopped_net_add(0, HOST_NOT_TOLD);
    build_deadlock("app.occ", "ticking", 0);
    stopped_net_add(1, HOST_NOT_TOLD);
    assert_contains(stopped_net_findings(), "starved: n waits behind the deadlock of m/app #1");
}

TEST(a_pipeline_whose_reader_has_ended_is_no_cycle)
{
    build("app.occ");
    park(W1, "sent", LINK_IN(0), A);
    park(W2, "sent", A, B);
    park(W3, "received", C, LINK_OUT(0));
    const char *text = findings();
    assert_null(strstr(text, "deadlock"));
    assert_contains(text, "starved: n/app #2 waits to send on channel right at app.occ:3, but no "
                          "remaining process is seen to receive on that channel; likewise, "
                          "n/app #3 waits to receive on channel left at app.occ:2\n");
    assert_contains(text, "starved: n/app #1 waits behind the unanswered call of n/app #2");
}

static void park_alt(uint32_t wptr, uint32_t output, uint32_t first, uint32_t second)
{
    park(wptr, "choosing", first, output);
    node_poke(second, wptr | LOW);
    node_poke(wptr + (uint32_t)VPMT_T_SLOT_STATE, VPMT_T_WAITING);
}

TEST(a_guard_with_no_sender_is_the_cause_only_if_no_plain_wait_is)
{
    build("app.occ");
    park_alt(W1, A, B, C);
    park(W2, "received", A, B);
    assert_contains(findings(), "no remaining process is seen to send on channel");
    assert_contains(findings(), "n/app #2 waits behind the unanswered call of n/app #1");
    park(W3, "received", C + 4, C + 8);
    assert_contains(findings(), "behind the unanswered call of n/app #3");
    assert_null(strstr(findings(), "likewise"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sleeper_that_uses_neither_channel_does_not_hide_a_deadlock),
        cmocka_unit_test(what_follows_a_par_is_out_of_reach_until_its_other_branches_end),
        cmocka_unit_test(a_sleeper_whose_channels_may_change_may_end_any_wait),
        cmocka_unit_test(a_sleeper_keeps_those_that_it_feeds_going),
        cmocka_unit_test(
            beside_a_sleeper_a_listener_with_no_sender_is_at_rest_but_a_lone_sender_is_stuck),
        cmocka_unit_test(a_sleeper_that_does_not_use_a_link_cannot_answer_on_it),
        cmocka_unit_test(a_pipeline_whose_reader_has_ended_is_no_cycle),
        cmocka_unit_test(a_guard_with_no_sender_is_the_cause_only_if_no_plain_wait_is),
    };
    return cmocka_run_group_tests(tests, scratch_enter, stopped_net_tear_down);
}
