/* An interrupt that calls the hooks falls due just after each reading of the clock. Were it let in
 * before the word is stored, that word would step back, and look like a wrap. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/collected.h"

#include <vpmt/port.h>

enum { ROUNDS = 100, HANDLER_US = 10, WORK_US = 100 };

static uint32_t memory[VPMT_DEFAULT_RESERVE / 4];
static vpmt_monitor *watched;
static uint32_t now, is_masked, interrupts;
static bool is_enabled, is_due;

/* Takes HANDLER_US to receive on link 1. */
static void let_interrupt_in(void)
{
    if (!is_due || is_masked)
        return;
    is_due = is_enabled = false;
    interrupts++;
    vpmt_monitor_link_begin(watched, VPMT_INPUT(1));
    now += HANDLER_US;
    vpmt_monitor_link_end(watched, VPMT_INPUT(1));
    vpmt_monitor_tick(watched);
    is_enabled = true;
}

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    (void)monitor;
    const uint32_t reading = now;
    is_due = is_enabled;
    let_interrupt_in();
    return reading;
}

uint32_t vpmt_port_lock(void)
{
    return is_masked++;
}

void vpmt_port_unlock(uint32_t saved)
{
    is_masked = saved;
    let_interrupt_in();
}

TEST(an_interrupt_between_stamp_and_store_is_not_taken_for_a_wrap)
{
    watched = vpmt_monitor_open(memory,
                                &(struct vpmt_config){.size = sizeof memory, .clock_hz = 1000000});
    vpmt_monitor_start(watched);
    is_enabled = true;
    for (int round = 0; round < ROUNDS; round++) {
        vpmt_monitor_link_begin(watched, VPMT_OUTPUT(0));
        vpmt_monitor_idle(watched);
        vpmt_monitor_running(watched);
        vpmt_monitor_link_end(watched, VPMT_OUTPUT(0));
        now += WORK_US;
    }
    is_enabled = false;
    vpmt_monitor_finish(watched);
    assert_int_equal(interrupts, 4 * ROUNDS);

    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, NULL);
    assert_ok(raw_regions_scan(&raw, (const uint8_t *)memory, sizeof memory, "node", &error));
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    const struct link_usage links = trace_link_usage(trace, 0, TRACK_LINKS, 0, INT64_MAX);
    assert_int_equal(trace_run(trace)->duration, ROUNDS * (WORK_US + 4 * HANDLER_US) * NS_PER_US);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy,
                     ROUNDS * (WORK_US + 3 * HANDLER_US) * NS_PER_US);
    /* Three calls in four begin as the last one ends, and so are kept 1 ns from it. */
    assert_int_equal(links.busy[LANE_INPUT(1)], ROUNDS * (4 * HANDLER_US * NS_PER_US - 3));
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupt_between_stamp_and_store_is_not_taken_for_a_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
