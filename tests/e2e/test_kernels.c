/* The verdict on regions that FreeRTOS V11.3.0 and ThreadX 6.4.2 left on QEMU's mps2-an385. Each
 * file in tests/kernels/ has one run's regions of 16 KB. A planted fault begins just after 1 s. */
#include "tests/support/test.h"

#include "host/trace/task_events.h"
#include "tests/support/task_text.h"

static void collect(const char *name)
{
    run_expecting(0, "sh", "-ec", "rm -f run.vpmt; gzip -dc \"$1/$2.bin.gz\" >regions.bin", "sh",
                  source_path("tests/kernels"), name);
    run_expecting(0, "vpmt-collect", "regions.bin");
}

static const char *report_of(const char *name, bool has_fault)
{
    collect(name);
    return unwrapped(run_expecting(has_fault, "vpmt-report", "run.vpmt", "--fail-on", "faults"));
}

/* The report has these parts, in this order. */
#define assert_fault(name, ...)                                                                    \
    assert_parts(report_of(name, true), (const char *[]){__VA_ARGS__, NULL})
#define assert_well(name, ...)                                                                     \
    assert_parts(report_of(name, false), (const char *[]){"Still running", __VA_ARGS__, NULL})

static void assert_parts(const char *report, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(report, *parts);
        report = strstr(report, *parts);
    }
}

static double share_of(const char *name)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    const struct run *run = trace_run(trace);
    const double share = (double)task_in_run(run, name)->busy / (double)run->duration;
    trace_close(trace);
    return share;
}

/* The task is busy for 3 ms in every 10 by the clock, and so through some of the ticks. */
TEST(a_known_load_is_shared_between_its_task_and_the_tick)
{
    static const char *const names[] = {"freertos-load", "threadx-load"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_well(names[i], "Efficiency 32.");
        assert_near(share_of("sampler") + 0.3 * share_of("SysTick"), 0.3, 0.005);
    }
}

TEST(a_monitor_that_logged_no_events_of_tasks_is_not_taken_to_have_had_none)
{
    collect("freertos-objects");
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    assert_true(trace_run(trace)->nodes.items[0].tasks.count > 1);
    assert_int_equal(trace_task_events_known(trace, 0).end, 0);
    trace_close(trace);
}

TEST(tasks_that_use_every_kind_of_object_or_wait_for_work_have_no_finding)
{
    assert_well("freertos-objects", "producer waits for semaphore");
    assert_well("threadx-objects", "producer waits for semaphore pulse");
    assert_well("freertos-idle", "producer waits for semaphore");
}

TEST(boards_that_send_to_the_end_have_no_finding)
{
    assert_well("freertos-healthy", "boardA/listener waits to receive from boardB on link 0");
}

TEST(a_slow_third_board_is_the_bottleneck_and_no_hang)
{
    assert_well("freertos-slowpeer", "bottleneck  boardC");
}

/* It works for 1 s at 30%, and then stops the tick and sleeps for 5 s. */
TEST(a_deep_sleep_counts_as_idle)
{
    assert_well("freertos-deepsleep", "after 5.9", "Efficiency 5.");
}

TEST(two_mutexes_in_opposite_orders_are_a_deadlock)
{
    assert_fault("freertos-mutex",
                 "deadlock  boardA/ab and boardA/ba wait for each other since 1.0",
                 "which ba holds", "which ab holds");
    assert_fault("threadx-mutex", "deadlock  boardA/ab and boardA/ba wait for each other since 1.0",
                 "mutex b, which ba holds", "mutex a, which ab holds");
}

TEST(a_server_that_takes_its_mutex_twice_starves_its_client)
{
    assert_fault("freertos-noreply", "deadlock  boardB/server waits for itself since 1.0",
                 "starved   boardA/client waits behind the deadlock");
}

TEST(a_lost_byte_is_dated_at_the_loss_and_not_at_the_last_blink)
{
    assert_fault("freertos-lostbyte", "stalled   boardA/client and boardB/server", "since 1.0",
                 "only boardB/Tmr Svc still runs");
}

/* Its timeout is 500 ms, and it sleeps for 10 between tries. */
TEST(a_client_that_keeps_asking_is_stalled)
{
    assert_fault("freertos-retry", "stalled   boardA/client", "asking again every 51",
                 "boardB/server still runs, but has stopped answering");
}

/* Nothing has ever given the semaphore, so it might be an interrupt's. */
TEST(a_thread_that_waits_under_a_lock_stalls_those_that_want_the_lock)
{
    static const char *const names[] = {"freertos-stuck", "threadx-stuck"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_fault(names[i], "stalled   boardA/consumer waits for semaphore never",
                     "it holds a lock", "starved", "which consumer holds");
}

TEST(a_spinning_task_starves_its_neighbours_on_the_board_and_across_a_link)
{
    assert_fault("freertos-spin", "spinning  boardA/spinner", "from 1.0",
                 "starved   boardA/Tmr Svc and boardA/sampler");
    assert_fault("freertos-peerspin", "spinning  boardB/server", "from 1.0",
                 "starved   boardA/client");
}

TEST(a_semaphore_that_is_used_as_a_lock_inverts_priorities)
{
    assert_fault("freertos-inversion", "inversion boardA/high", "its holder low", "by mid");
}

/* The handler takes 80 us in every 100. In the second run, it never clears its cause. */
TEST(a_storm_is_named_with_its_interrupt)
{
    assert_fault("freertos-storm", "Still running",
                 "storm     the interrupt boardA/IRQ 8 has taken 8", "since about 99");
    assert_fault("freertos-stormall", "Stalled", "storm     the interrupt boardA/IRQ 8",
                 "since about 99", "has starved the tick");
}

/* This region is as the collector kept it from a probe. */
TEST(a_task_that_spins_with_interrupts_masked_is_named_with_its_line)
{
    assert_fault("freertos-masked",
                 "stalled   boardA/sampler seems stuck with interrupts masked at app.c:19");
}

/* The watchdog waits for 500 ms. */
TEST(a_reset_and_a_fault_name_the_task_that_was_running)
{
    assert_fault("freertos-watchdog",
                 "it was reset; sampler was running then, and had been for 49");
    assert_fault("freertos-hardfault", "boardA halted after 1.0", "in sampler", "HardFault");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_load_is_shared_between_its_task_and_the_tick),
        cmocka_unit_test(a_monitor_that_logged_no_events_of_tasks_is_not_taken_to_have_had_none),
        cmocka_unit_test(tasks_that_use_every_kind_of_object_or_wait_for_work_have_no_finding),
        cmocka_unit_test(boards_that_send_to_the_end_have_no_finding),
        cmocka_unit_test(a_slow_third_board_is_the_bottleneck_and_no_hang),
        cmocka_unit_test(a_deep_sleep_counts_as_idle),
        cmocka_unit_test(two_mutexes_in_opposite_orders_are_a_deadlock),
        cmocka_unit_test(a_server_that_takes_its_mutex_twice_starves_its_client),
        cmocka_unit_test(a_lost_byte_is_dated_at_the_loss_and_not_at_the_last_blink),
        cmocka_unit_test(a_client_that_keeps_asking_is_stalled),
        cmocka_unit_test(a_thread_that_waits_under_a_lock_stalls_those_that_want_the_lock),
        cmocka_unit_test(a_spinning_task_starves_its_neighbours_on_the_board_and_across_a_link),
        cmocka_unit_test(a_semaphore_that_is_used_as_a_lock_inverts_priorities),
        cmocka_unit_test(a_storm_is_named_with_its_interrupt),
        cmocka_unit_test(a_task_that_spins_with_interrupts_masked_is_named_with_its_line),
        cmocka_unit_test(a_reset_and_a_fault_name_the_task_that_was_running),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
