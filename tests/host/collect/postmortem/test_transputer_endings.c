/* How a transputer's program ended, from its memory: finished, stopped, or stuck. */
#include "tests/support/test.h"

#include "base/text.h"
#include "host/collect/decode/conflict.h"
#include "host/collect/postmortem/success.h"
#include "tests/support/stopped_net.h"

#define W1 0x80001E00U
#define W2 0x80001D00U
#define A 0x80001F00U
#define B 0x80001F04U
#define LOW 1U

static const char program[] = "@object app.tah app.occ\n"
                              "@proc app 1\n"
                              "@parameter mine 1\n"
                              "@line 2\n"
                              "send: ldl 1; ldc 0; outword; sent:\n"
                              "@line 3\n"
                              "ldlp 0; ldl 2; ldc 4; in; received: ldl 0; cj send\n"
                              "@line 4\n"
                              "ldl 3; cj raise; stopp; stopped:\n"
                              "@line 5\n"
                              "raise: ldl 3; cj fail; ldlp 0; adc 1; runp; stopp; lowered:\n"
                              "@line 6\n"
                              "fail: ldl 3; cj check; seterr; erred: stopp; failed:\n"
                              "@line 7\n"
                              "check: stoperr; checked: ldl 3; cj join\n"
                              "serve: ldlp 0; ldl 2; ldc 4; in; served:\n"
                              "ldl 1; ldc 0; outword; j serve\n"
                              "join: ldlp 0; ldl 2; ldc 4; in; joining: ldlp 4; endp\n"
                              "align; word 0; word 0; word 0; word 0; word 999999999\n";

/* It sends on `output`, and receives on `input`. */
static void park(uint32_t wptr, const char *label, uint32_t output, uint32_t input)
{
    node_poke(wptr + 4, output);
    node_poke(wptr + 8, input);
    chip_park(wptr | LOW, label, strcmp(label, "sent") == 0 ? output : input);
}

static const char *findings(enum host_state host)
{
    stopped_net_begin("node n\nlink host n.0\nmonitor\n");
    stopped_net_add(0, host);
    return stopped_net_findings();
}

static const struct run_node *ended(void)
{
    findings(HOST_NOT_TOLD);
    return &stopped_net_run()->nodes.items[0];
}

static const struct run_node *ended_at(const char *label, bool has_map)
{
    chip_build(program);
    chip_park(W1 | LOW, label, 0);
    node.program = has_map ? node.program : NULL;
    return ended();
}

TEST(stop_is_a_halt_at_its_line)
{
    assert_string_equal(ended_at("stopped", true)->source, "app.occ:4");
    assert_string_equal(ended_at("failed", true)->source, "app.occ:6");
    assert_string_equal(ended_at("checked", true)->source, "app.occ:7");
    assert_contains(findings(HOST_NOT_TOLD), RUN_MET_STOP);
}

TEST(the_end_of_a_pri_par_is_no_stop)
{
    assert_int_equal(ended_at("lowered", true)->status, NODE_FINISHED);
}

TEST(with_no_map_only_an_error_shows_a_stop_and_its_place_is_an_address)
{
    assert_int_equal(ended_at("stopped", false)->status, NODE_FINISHED);
    const struct run_node *result = ended_at("failed", false);
    assert_int_equal(result->status, NODE_HALTED);
    assert_string_equal(result->source, phrase("0x%x", node_label("failed") - 1).text);
}

/* A time slice that ends at a jump over the STOP leaves the same word. */
TEST(a_processor_that_halts_on_error_has_not_gone_past_seterr)
{
    chip_build(program);
    chip_park(W1 | LOW, "failed", 0);
    chip.state.halts_on_error = true;
    assert_int_equal(ended()->status, NODE_FINISHED);
}

TEST(a_halt_on_error_has_its_line_or_else_its_address)
{
    chip_build(program);
    chip.state.halts_on_error = true;
    chip.state.has_no_error = false;
    chip.state.descriptor = W1 | LOW;
    chip.state.iptr = node_label("erred") - 1 + VPMT_T_ERROR_OVERRUN;
    assert_string_equal(ended()->source, "app.occ:6");
    assert_string_equal(ended()->reason, VPMT_T_SET_ERROR);
    node.program = NULL;
    assert_string_equal(ended()->source, phrase("0x%x", node_label("erred") - 1).text);
}

TEST(a_deadlock_on_internal_channels_has_names_and_lines)
{
    chip_build(program);
    park(W1, "sent", A, B);
    park(W2, "sent", B, A);
    const char *text = findings(HOST_NOT_TOLD);
    assert_contains(text, "deadlock: n/app #1 and n/app #2 wait for each other");
    assert_contains(text, "n/app #1 waits to send on channel mine at app.occ:2");
}

TEST(a_host_in_mid_reply_is_the_cause)
{
    chip_build(program);
    park(W1, "sent", LINK_OUT(0), LINK_IN(0));
    assert_null(strstr(findings(HOST_NOT_TOLD), "deadlock"));
    assert_contains(findings(HOST_IN_REPLY), "deadlock: the host is stuck in mid-reply");
}

/* Each begins as its node is loaded, which shows most in a run that soon sticks. */
TEST(observed_logs_of_one_run_may_differ_in_length)
{
    struct decoded_node early = {.config.clock_hz = 1000000, .frozen_at = 1000000}, late = early;
    late.opened = 900000;
    assert_non_null(conflict_of_length(&early, &late));
    early.config.options = late.config.options = VPMT_OBSERVED;
    assert_null(conflict_of_length(&early, &late));
}

TEST(a_channel_in_the_list_of_a_semaphore_stands_for_it)
{
    chip_build("@object app.tah app.c\n@proc app 1\n@parameter lock->__tail->__post 1\n@line 2\n"
               "ldlp 0; ldl 1; ldc 4; in; received: ret\n");
    park(W1, "received", A, A);
    assert_contains(findings(HOST_NOT_TOLD), "waits for semaphore lock at app.c:2");
}

TEST(a_channel_is_named_by_the_caller_that_has_its_index)
{
    chip_build("@object app.tah app.occ\n@proc app 1\n@parameter c[3] 1\n@line 2\n"
               "call cell; called: ret\n@static cell 4\n@parameter left 1\n@line 5\n"
               "cell: ldlp 0; ldl 1; ldc 4; in; received: ret\n");
    park(W1, "received", A, A);
    node_poke(W1, node_label("called"));
    assert_contains(findings(HOST_NOT_TOLD), "on channel left at app.occ:5");
    node_poke(W1 + 20, A);
    assert_contains(findings(HOST_NOT_TOLD), "on channel c[3] at app.occ:5");
}

TEST(a_halt_is_put_down_to_all_that_its_instruction_checks)
{
    static const char *const cases[][2] = {{"div", "division by zero"},
                                           {"rem", "division by zero"},
                                           {"csub0", "conversion"},
                                           {"ccnt1", "ALT"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        chip_build(phrase("@object a.tah a.occ\n@proc a 1\n%s; erred: ret\n", cases[i][0]).text);
        chip.state.halts_on_error = true;
        chip.state.has_no_error = false;
        chip.state.descriptor = W1 | LOW;
        chip.state.iptr = node_label("erred") - 1 + VPMT_T_ERROR_OVERRUN;
        assert_contains(ended()->reason, cases[i][1]);
    }
}

static void build_aborting(void)
{
    chip_build("@object app.tco app.c\n@proc app 1\n@line 2\n"
               "call stub; aborted:\n@line 3\ncall fail; asserted:\n@line 4\n"
               "call other; returned: ldlp 0; ldl 2; ldc 4; in; received: ret\n"
               "stub: j abort\n"
               "@library libc.lib\n@proc abort%c 1\nabort: ret\n"
               "@library libc.lib\n@proc _IMS_assert_fail%c 1\n"
               "fail: ldlp 0; ldl 2; ldc 4; in; printing: ret\n"
               "@library libc.lib\n@proc other%c 1\nother: ret\n");
}

TEST(the_frame_that_abort_or_assert_leaves_is_a_halt_at_its_line)
{
    build_aborting();
    node_poke(W1, node_label("returned"));
    assert_int_equal(ended()->status, NODE_FINISHED);
    node_poke(W1, node_label("aborted"));
    assert_string_equal(ended()->source, "app.c:2");
    assert_string_equal(ended()->reason, "it called abort()");
    node_poke(W1, node_label("asserted"));
    park(W2, "received", B, A);
    assert_contains(findings(HOST_NOT_TOLD), "stopped at app.c:3: an assertion failed");
    assert_contains(findings(HOST_NOT_TOLD), "waits behind the halt of");
}

TEST(a_process_that_is_still_within_assert_is_found_once)
{
    build_aborting();
    node_poke(W1, node_label("asserted"));
    park(W1, "printing", B, A);
    assert_int_equal(ended()->tasks.count, 1);
}

static bool has_succeeded(void)
{
    findings(HOST_NOT_TOLD);
    return stopped_net_run()->host_state == HOST_TOLD_SUCCESS;
}

/* As the third parameter of a call. */
static void leave_status(uint32_t frame)
{
    node_poke(frame, node_label("send"));
    node_poke(frame + 12, SUCCESS_STATUS);
}

TEST(the_status_shows_success_only_outside_the_code)
{
    for (int has_map = 0; has_map < 2; has_map++) {
        chip_build(program);
        node.program = has_map ? node.program : NULL;
        assert_false(has_succeeded());
        leave_status(NODE_WORKSPACE);
        assert_true(has_succeeded());
    }
}

TEST(servers_may_be_left_on_a_root_that_has_succeeded)
{
    chip_build(program);
    park(W1, "served", LINK_OUT(1), A);
    assert_string_not_equal(findings(HOST_NOT_TOLD), "");
    leave_status(NODE_WORKSPACE);
    assert_true(has_succeeded());
    assert_string_equal(findings(HOST_NOT_TOLD), "");
}

/* The status may be in a variable, or be left from an earlier run. */
TEST(a_root_that_may_yet_use_the_host_or_has_stopped_has_not_succeeded)
{
    static const struct {
        const char *label;
        uint32_t output, input;
    } cases[] = {{"served", LINK_OUT(0), A},
                 {"served", A, LINK_IN(0)},
                 {"joining", A, B},
                 {"stopped", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        chip_build(program);
        leave_status(NODE_WORKSPACE);
        park(W1, cases[i].label, cases[i].output, cases[i].input);
        assert_false(has_succeeded());
    }
}

TEST(code_that_cannot_be_followed_is_no_matter_if_the_teller_has_ended)
{
    chip_build(program);
    const struct built_row rows[] = {{"n", "teller", &node.unit, NODE_CODE, NODE_WORKSPACE, W2},
                                     {"n", "server", &node.unit, NODE_CODE, W2, NODE_CODE}};
    build_map("app.map", rows, COUNT_OF(rows), "");
    assert_true(node_open());
    park(W1, "joining", A, B);
    leave_status(W2);
    assert_false(has_succeeded());
    leave_status(NODE_WORKSPACE);
    assert_true(has_succeeded());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stop_is_a_halt_at_its_line),
        cmocka_unit_test(the_end_of_a_pri_par_is_no_stop),
        cmocka_unit_test(with_no_map_only_an_error_shows_a_stop_and_its_place_is_an_address),
        cmocka_unit_test(a_processor_that_halts_on_error_has_not_gone_past_seterr),
        cmocka_unit_test(a_halt_on_error_has_its_line_or_else_its_address),
        cmocka_unit_test(a_deadlock_on_internal_channels_has_names_and_lines),
        cmocka_unit_test(a_host_in_mid_reply_is_the_cause),
        cmocka_unit_test(observed_logs_of_one_run_may_differ_in_length),
        cmocka_unit_test(a_channel_in_the_list_of_a_semaphore_stands_for_it),
        cmocka_unit_test(a_channel_is_named_by_the_caller_that_has_its_index),
        cmocka_unit_test(a_halt_is_put_down_to_all_that_its_instruction_checks),
        cmocka_unit_test(the_frame_that_abort_or_assert_leaves_is_a_halt_at_its_line),
        cmocka_unit_test(a_process_that_is_still_within_assert_is_found_once),
        cmocka_unit_test(the_status_shows_success_only_outside_the_code),
        cmocka_unit_test(servers_may_be_left_on_a_root_that_has_succeeded),
        cmocka_unit_test(a_root_that_may_yet_use_the_host_or_has_stopped_has_not_succeeded),
        cmocka_unit_test(code_that_cannot_be_followed_is_no_matter_if_the_teller_has_ended),
    };
    return cmocka_run_group_tests(tests, scratch_enter, stopped_net_tear_down);
}
