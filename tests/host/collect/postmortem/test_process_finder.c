/* Finding processes in a transputer's memory, and the channels that they would go on to use. */
#include "tests/support/test.h"

#include "host/collect/postmortem/uses.h"
#include "tests/support/stopped_net.h"

#define W1 0x80001E00U
#define W2 0x80001D00U
#define W3 0x80001C00U
#define CHANNEL 0x80001F00U
#define LOW 1U
#define APP "@object app.tah app.occ\n@proc app 1\n"

static struct buffer text;

/* Such as "1e00 blocked in 1f00; 1d00 ready". */
static const char *found(void)
{
    static const char *const states[] = {"current", "interrupted", "ready",
                                         "blocked", "error",       "stopped"};
    struct processes all = {0};
    processes_find(&all, &chip);
    buffer_clear(&text);
    for (size_t i = 0; i < all.list.count; i++) {
        const struct process *process = &all.list.items[i];
        buffer_printf(&text, "%s%x %s%s%s%s", i ? "; " : "", process->wptr & 0xFFFF,
                      states[process->state], process->is_high ? " high" : "",
                      process->is_alt ? " alt" : "", process->sleeps ? " sleeps" : "");
        for (size_t j = 0; j < all.waits.count; j++) {
            const struct channel_wait *wait = &all.waits.items[j];
            if (wait->wptr == process->wptr)
                buffer_printf(&text, " %s %x",
                              wait->is_semaphore ? "semaphore"
                              : wait->gives      ? "out"
                                                 : "in",
                              wait->channel & 0xFFFF);
        }
    }
    processes_free(&all);
    return buffer_text(&text);
}

TEST(queues_and_link_words_lead_to_processes)
{
    chip_build(APP "in; here: ret\n");
    assert_string_equal(found(), "");
    chip_park(W1 | LOW, "here", LINK_IN(2));
    chip.state.low_front = chip.state.low_back = W2;
    node_poke(VPMT_T_TIMER_QUEUES, W3);
    assert_string_equal(found(), "1e00 blocked in 18; 1d00 ready; 1c00 blocked high sleeps");
}

TEST(a_queue_that_loops_is_followed_once)
{
    chip_build(APP "ret\n");
    chip.state.low_front = W1;
    node_poke(W1 + (uint32_t)VPMT_T_SLOT_NEXT, W2);
    node_poke(W2 + (uint32_t)VPMT_T_SLOT_NEXT, W1);
    assert_string_equal(found(), "1e00 ready; 1d00 ready");
}

TEST(only_the_channel_that_its_code_names_shows_that_a_process_waits)
{
    chip_build(APP "ldlp 0; ldl 1; ldc 4; out; sent: ret\n");
    node_poke(W1 + 4, CHANNEL);
    chip_park(W1 | LOW, "sent", CHANNEL + 4);
    assert_string_equal(found(), "");
    node_poke(CHANNEL, W1 | LOW);
    assert_string_equal(found(), "1e00 blocked out 1f00");
}

TEST(an_alt_waits_on_each_of_its_guards)
{
    chip_build(APP "altwt; woken: ret\n");
    chip_park(W1 | LOW, "woken", CHANNEL);
    node_poke(CHANNEL + 8, W1 | LOW);
    assert_string_equal(found(), "");
    node_poke(W1 + (uint32_t)VPMT_T_SLOT_STATE, VPMT_T_WAITING);
    assert_string_equal(found(), "1e00 blocked alt in 1f00 in 1f08");
}

TEST(a_semaphore_holds_only_the_processes_in_its_queue)
{
    const uint32_t count = CHANNEL, back = CHANNEL + 4, front = CHANNEL + 8;
    chip_build(APP "stnl 0; stopp; parked: ret\n");
    for (uint32_t wptr = W3; wptr <= W1; wptr += W1 - W2) {
        chip_park(wptr | LOW, "parked", wptr);
        node_poke(wptr + 4, count);
        node_poke(wptr + 8, back);
        node_poke(wptr + 12, front);
    }
    node_poke(front, W1 | LOW);
    node_poke(W1 + (uint32_t)VPMT_T_SLOT_NEXT, W2 | LOW);
    node_poke(back, W2 | LOW);
    assert_string_equal(found(), "1e00 stopped; 1d00 stopped; 1c00 stopped");
    node_poke(count, (uint32_t)-2);
    assert_string_equal(found(),
                        "1e00 blocked semaphore 1f00; 1d00 blocked semaphore 1f00; 1c00 stopped");
}

static const char *found_after_if(uint32_t x, uint32_t y)
{
    node_poke(W1, x);
    node_poke(W1 + 4, y);
    chip_park(W1 | LOW, "after", 0);
    return found();
}

/* The guards are "x < 5", "(x = 7) AND (y = 1)" and "x = 9". */
TEST(a_time_slice_at_the_end_of_a_branch_is_not_the_stop_of_its_if)
{
    chip_build(APP "start: ldc 5; ldl 0; gt; cj second; ldc 0; stl 2; j after\n"
                   "second: ldl 0; eqc 7; cj third; ldl 1; eqc 1; cj third; j after\n"
                   "third: ldl 0; eqc 9; cj none; j after\n"
                   "none: stopp; after: ret\n");
    assert_string_equal(found_after_if(4, 0), "");
    assert_string_equal(found_after_if(7, 1), "");
    assert_string_equal(found_after_if(9, 0), "");
    assert_string_equal(found_after_if(7, 0), "1e00 stopped");
    assert_string_equal(found_after_if(6, 1), "1e00 stopped");
}

TEST(a_part_of_a_guard_does_not_show_that_it_is_true)
{
    chip_build(APP "start: call start; cj none; ldl 1; cj none; j after\n"
                   "none: seterr; stopp; after: ret\n");
    assert_string_equal(found_after_if(0, 1), "1e00 error");
}

static void note_use(void *context, uint32_t channel, bool gives)
{
    buffer_printf(context, "%s %x ", gives ? "out" : "in", channel & 0xFFFF);
}

/* Locals 1 and 2 point to channels, and local 3 to a virtual one. */
static const char *uses_of(const char *code)
{
    buffer_clear(&text);
    buffer_printf(&text, APP "start: %s\n", code);
    chip_build(text.data);
    node_poke(W1 + 4, CHANNEL);
    node_poke(W1 + 8, CHANNEL + 4);
    node_poke(W1 + 12, (CHANNEL + 8) | 1);
    buffer_clear(&text);
    const struct process process = {W1, .iptr = node_label("start")};
    const struct uses_result result = uses_find(&chip.memory, &process, note_use, &text);
    buffer_add_text(&text, result.has_gap || result.join ? "some" : "all");
    return buffer_text(&text);
}

TEST(uses_are_found_along_both_ways_of_a_choice_and_in_calls)
{
    assert_string_equal(uses_of("ldl 0; cj else; ldl 1; ldc 0; outword; j start\n"
                                "else: ldl 2; call get; j start\n"
                                "get: ldlp 0; ldl 1; ldc 4; in; ret"),
                        "out 1f00 in 1f04 all");
}

TEST(a_constant_condition_goes_only_one_way)
{
    assert_string_equal(uses_of("ldc 1; cj end; ldc 0; cj start; end: ldl 1; ldc 0; outword; endp"),
                        "all");
}

#define SEND                                                                                       \
    "call send; j start\nsend: ldl 1; ldc 1; and; cj plain; ldl 1; ldnl 1; gcall\n"                \
    "plain: ldl 1; ldc 0; outword; ret"

TEST(only_a_virtual_channel_goes_into_the_router)
{
    assert_string_equal(uses_of("ldl 1; " SEND), "out 1f00 all");
    assert_string_equal(uses_of("ldl 3; " SEND), "out 1f08 some");
}

TEST(code_that_cannot_be_followed_may_use_anything)
{
    assert_string_equal(uses_of("ldlp 4; endp"), "some");
    assert_string_equal(uses_of("ldl 4; gcall; ret"), "some");
    assert_string_equal(uses_of("ldtimer; ldc 0; outword; j start"), "some");
    assert_string_equal(uses_of("call start; j start"), "some");
}

static int tear_down(void **state)
{
    buffer_free(&text);
    return stopped_net_tear_down(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queues_and_link_words_lead_to_processes),
        cmocka_unit_test(a_queue_that_loops_is_followed_once),
        cmocka_unit_test(only_the_channel_that_its_code_names_shows_that_a_process_waits),
        cmocka_unit_test(an_alt_waits_on_each_of_its_guards),
        cmocka_unit_test(a_semaphore_holds_only_the_processes_in_its_queue),
        cmocka_unit_test(a_time_slice_at_the_end_of_a_branch_is_not_the_stop_of_its_if),
        cmocka_unit_test(a_part_of_a_guard_does_not_show_that_it_is_true),
        cmocka_unit_test(uses_are_found_along_both_ways_of_a_choice_and_in_calls),
        cmocka_unit_test(a_constant_condition_goes_only_one_way),
        cmocka_unit_test(only_a_virtual_channel_goes_into_the_router),
        cmocka_unit_test(code_that_cannot_be_followed_may_use_anything),
    };
    return cmocka_run_group_tests(tests, scratch_enter, tear_down);
}
