/* The hooks for tasks, through the collector, against an exact record. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/tasks.h"
#include "tests/support/fake_tasks.h"

static struct trace *frozen(struct fake_node *node, struct buffer *said)
{
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    return fake_node_collect(node, said);
}

static const struct run_task *task_of(const struct trace *trace, uint32_t number)
{
    assert_in_range(number, 1, trace_run(trace)->nodes.items->tasks.count);
    return run_task_of(trace_run(trace), 0, number - 1);
}

static void finish(struct trace *trace, struct fake_node *node)
{
    trace_close(trace);
    fake_node_free(node);
}

static void block_on(struct fake_node *node, uint32_t object, uint32_t flags)
{
    const struct vpmt_task_wait wait = {.objects = object, .flags = flags, .peer = VPMT_NO_PEER};
    vpmt_task_block(node->monitor, VPMT_CALLER, &wait);
}

static void resume(struct fake_node *node, uint32_t task)
{
    vpmt_task_wake(node->monitor, task, VPMT_CALLER, 0);
    vpmt_task_switch(node->monitor, task);
}

TEST(totals_are_exact_for_a_run_of_any_length)
{
    static const uint32_t sizes[] = {4 << 10, 16 << 10, VPMT_DEFAULT_RESERVE};
    static const int64_t pauses[] = {3, 2000, 40000000, INT64_C(9000000000)};
    for (uint64_t trial = 0; trial < 48; trial++) {
        uint64_t seed = trial;
        const struct vpmt_config config = {sizes[trial % 3],
                                           .options = trial / 12 % 2 ? VPMT_MODE_STOP : 0};
        struct fake_node *node = fake_tasks_start(config, (uint32_t)random_next(&seed));
        const int count = trial < 24 ? 20 : trial % 4 == 3 ? 300 : 9000;
        fake_tasks_churn(node, &seed, count, pauses[trial % 4]);
        fake_node_pass(node, 5);
        struct trace *trace = frozen(node, NULL);
        const int64_t unknown = assert_true_tasks(trace, &node->truth);
        for (uint32_t task = 1; task <= FAKE_TASKS; task++)
            assert_int_not_equal(task_of(trace, task)->busy, RUN_UNKNOWN);
        assert_true(unknown == 0 || count > 20 || config.size == sizes[0]);
        assert_true(unknown < trace_usage(trace, 0, 0, INT64_MAX).busy);
        finish(trace, node);
    }
}

/* The handler is long, so its own words come after the clock that the idle loop read. */
TEST(waking_as_of_before_a_handler_leaves_the_words_in_order)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0xFFFFF000);
    const uint32_t handler = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "slow", 0, 0);
    for (uint32_t round = 0; round < 20; round++) {
        vpmt_monitor_idle(node->monitor);
        node->time += 400;
        const uint32_t woke = (uint32_t)node->time + node->clock_offset;
        const uint32_t outer = vpmt_interrupt_switch(node->monitor, handler);
        node->time += 500;
        vpmt_interrupt_switch(node->monitor, outer);
        if (round % 2)
            vpmt_monitor_woke(node->monitor, woke);
        else
            vpmt_task_woke(node->monitor, 2 + round / 2 % 2, woke);
        node->time += 100;
    }
    struct trace *trace = frozen(node, NULL);
    int64_t busy[FAKE_TASKS + 3];
    trace_task_usage(trace, 0, 1, 20000 * NS_PER_US, busy);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, 20 * 600 * NS_PER_US);
    assert_int_equal(busy[handler - 1], 20 * 500 * NS_PER_US);
    assert_int_equal(busy[1], 10 * 100 * NS_PER_US);
    assert_int_equal(task_of(trace, 2)->busy, busy[1]);
    finish(trace, node);
}

TEST(hooks_do_nothing_before_the_monitor_is_open)
{
    const struct vpmt_task_wait wait = {.objects = 1};
    vpmt_tasks_open(NULL, 0);
    vpmt_tasks_tick(NULL);
    assert_int_equal(vpmt_task_make(NULL, VPMT_TASK_THREAD, "early", 0, 0), VPMT_OTHER_TASKS);
    assert_int_equal(vpmt_object(NULL, 8, VPMT_OBJECT_QUEUE), VPMT_UNLISTED_OBJECT);
    vpmt_task_name(NULL, 1, "early");
    vpmt_task_set_priority(NULL, 1, 1);
    vpmt_task_server(NULL, 1);
    vpmt_task_switch(NULL, 1);
    vpmt_task_woke(NULL, 1, 0);
    vpmt_task_block(NULL, VPMT_CALLER, &wait);
    vpmt_task_wake(NULL, 1, VPMT_CALLER, 0);
    vpmt_task_used(NULL, 1, VPMT_SENT);
    vpmt_task_timed_out(NULL);
    vpmt_task_link_begin(NULL, VPMT_INPUT(0));
    vpmt_task_link_end(NULL, VPMT_INPUT(0));
    vpmt_interrupt_switch(NULL, vpmt_interrupt_switch(NULL, 1));
    vpmt_job_begin(NULL, 1);
    vpmt_job_end(NULL);
    vpmt_task_end(NULL, 1);
    assert_int_equal(*fake_lock_depth, 0);
}

TEST(the_least_region_has_no_table_and_still_logs_its_time)
{
    struct fake_node *node = fake_node_open((struct vpmt_config){.size = VPMT_MIN_RESERVE}, 0);
    vpmt_tasks_open(node->monitor, 0);
    vpmt_task_switch(node->monitor, vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "t", 0, 0));
    fake_node_pass(node, 70);
    struct trace *trace = frozen(node, NULL);
    assert_int_equal(trace_run(trace)->nodes.items->tasks.count, 0);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, 70 * NS_PER_US);
    finish(trace, node);
}

TEST(too_many_tasks_are_counted_apart_and_said)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){.size = 4 << 10}, 0);
    for (int i = 0; i < 6; i++) {
        vpmt_task_switch(node->monitor, vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "t", 0, 0));
        fake_node_pass(node, 10);
    }
    struct buffer said = {0};
    struct trace *trace = frozen(node, &said);
    assert_contains(buffer_text(&said), "too many tasks for its table of 4, so 5 more count");
    assert_int_equal(task_of(trace, 4)->busy, 10 * NS_PER_US);
    assert_int_equal(task_of(trace, 5)->kind, TASK_OTHERS);
    assert_int_equal(task_of(trace, 5)->busy, 50 * NS_PER_US);
    buffer_free(&said);
    finish(trace, node);
}

TEST(a_task_that_is_made_again_takes_its_old_record)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    for (int i = 0; i < 1000; i++) {
        const uint32_t task = vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "job", 0, 0);
        assert_int_equal(task, 4);
        vpmt_task_switch(node->monitor, task);
        fake_node_pass(node, 2);
        vpmt_task_end(node->monitor, task);
        vpmt_task_switch(node->monitor, 1);
    }
    struct trace *trace = frozen(node, NULL);
    assert_true(task_of(trace, 4)->lives == 1000 && task_of(trace, 4)->status == TASK_FINISHED);
    assert_int_equal(task_of(trace, 4)->busy, 2 * NS_PER_MS);
    finish(trace, node);
}

TEST(timeouts_that_are_retried_are_one_wait)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0xFFFFFF00);
    const uint32_t queue = vpmt_object(node->monitor, 0x2000, VPMT_OBJECT_QUEUE);
    for (int round = 0; round < 2; round++) {
        for (int try = 0; try < 5 + round; try++) {
            block_on(node, queue, VPMT_WAIT_TIMER);
            vpmt_monitor_idle(node->monitor);
            fake_node_pass(node, 100);
            resume(node, 1);
            vpmt_task_timed_out(node->monitor);
            block_on(node, 0, VPMT_WAIT_TIMER);
            fake_node_pass(node, 20);
            resume(node, 1);
        }
        if (round == 0)
            vpmt_task_used(node->monitor, queue, VPMT_RECEIVED);
    }
    struct trace *trace = frozen(node, NULL);
    assert_int_equal(task_of(trace, 1)->longest_wait, 600 * NS_PER_US);
    assert_int_equal(task_of(trace, 1)->tries, 6);
    assert_int_equal(task_waiting_since(task_of(trace, 1)), 600 * NS_PER_US);
    const struct wait_list waits = run_waits_of(trace_run(trace), 0, 0);
    assert_string_equal(run_object_of(trace_run(trace), 0, waits.items->object)->name, "0x2000");
    finish(trace, node);
}

TEST(a_task_knows_who_woke_it_and_how_long_it_was_kept_waiting)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    block_on(node, vpmt_object(node->monitor, 8, VPMT_OBJECT_QUEUE), 0);
    vpmt_task_switch(node->monitor, 2);
    fake_node_pass(node, 500);
    vpmt_task_wake(node->monitor, 1, VPMT_CALLER, 30);
    fake_node_pass(node, 40);
    vpmt_task_switch(node->monitor, 1);
    vpmt_task_used(node->monitor, 1, VPMT_RECEIVED);
    struct trace *trace = frozen(node, NULL);
    assert_int_equal(task_of(trace, 1)->waker, 2);
    assert_int_equal(task_of(trace, 1)->longest_wait, 470 * NS_PER_US);
    assert_int_equal(task_of(trace, 1)->longest_delay, 70 * NS_PER_US);
    assert_int_equal(task_of(trace, 1)->switches, 2);
    finish(trace, node);
}

static void interrupt_for(struct fake_node *node, uint32_t interrupt, int64_t us)
{
    const uint32_t outer = vpmt_interrupt_switch(node->monitor, interrupt);
    node->time += us;
    vpmt_interrupt_switch(node->monitor, outer);
}

/* A brief one comes each millisecond, and in every tenth a longer one has it nested. */
TEST(interrupts_count_as_running_and_do_not_flood_the_rings)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0xFFF00000);
    const uint32_t brief = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "brief", 0, 0);
    const uint32_t slow = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "slow", 0, 0);
    for (int ms = 0; ms < 10000; ms++) {
        if (ms == 5000)
            fake_tasks_run(node, 0);
        const uint32_t outer = ms % 10 ? 0 : vpmt_interrupt_switch(node->monitor, slow);
        node->time += 200;
        interrupt_for(node, brief, 10);
        if (outer)
            vpmt_interrupt_switch(node->monitor, outer);
        node->time += 790;
        vpmt_tasks_tick(node->monitor);
    }
    const volatile struct vpmt_log *log = &node->monitor->processor.log;
    assert_true(log->laps == 0 && log->head - log->layout.start < 4 * 2 * 560);
    struct trace *trace = frozen(node, NULL);
    assert_int_equal(task_of(trace, brief)->busy, 100 * NS_PER_MS);
    assert_int_equal(task_of(trace, brief)->switches, 10000);
    assert_int_equal(task_of(trace, slow)->busy, 200 * NS_PER_MS);
    assert_int_equal(task_of(trace, 1)->busy, 4850 * NS_PER_MS);
    assert_near(trace_usage(trace, 0, 0, INT64_MAX).busy, 5150 * NS_PER_MS, NS_PER_MS);
    int64_t busy[8];
    trace_task_usage(trace, 0, 4 * NS_PER_S, 6 * NS_PER_S, busy);
    assert_near(busy[brief - 1], 20 * NS_PER_MS, 2 * NS_PER_MS);
    assert_near(busy[slow - 1], 40 * NS_PER_MS, NS_PER_MS);
    finish(trace, node);
}

TEST(a_rearmed_log_keeps_who_is_who_and_nothing_else)
{
    uint64_t seed = 1;
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    fake_tasks_churn(node, &seed, 50, 100);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    const uint32_t late = vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "late", 0, 0);
    vpmt_task_switch(node->monitor, late);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(task_of(trace, 4)->kind, TASK_OTHERS);
    assert_true_tasks(trace, &node->truth);
    trace_close(trace);

    vpmt_monitor_rearm(node->monitor);
    vpmt_monitor_start(node->monitor);
    fake_node_pass(node, 300);
    vpmt_task_switch(node->monitor, 2);
    fake_node_pass(node, 50);
    trace = frozen(node, NULL);
    assert_string_equal(task_of(trace, late)->name, "late");
    assert_int_equal(task_of(trace, late)->busy, 300 * NS_PER_US);
    assert_int_equal(task_of(trace, 2)->busy, 50 * NS_PER_US);
    assert_true(task_of(trace, 1)->busy == 0 && task_of(trace, 1)->status == TASK_UNKNOWN);
    finish(trace, node);
}

static void reboot(struct fake_node *node)
{
    node->monitor = vpmt_monitor_open(node->memory, &node->config);
    vpmt_tasks_open(node->monitor, 0);
    if (node->config.options & VPMT_CONTINUE_ON_RESET)
        vpmt_monitor_continue(node->monitor);
    vpmt_monitor_start(node->monitor);
    assert_int_equal(vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "t3", 0, 0), 3);
    vpmt_task_switch(node->monitor, 3);
    fake_node_pass(node, 1000);
}

TEST(a_reset_names_the_task_that_had_hung)
{
    for (int continues = 0; continues < 2; continues++) {
        struct fake_node *node = fake_tasks_start(
            (struct vpmt_config){.options = continues ? VPMT_CONTINUE_ON_RESET : 0}, 0);
        for (uint32_t i = 0; i < 20; i++) {
            fake_node_pass(node, 1000);
            fake_tasks_run(node, i % 2 ? 2 : 0);
        }
        node->time += 500000;
        vpmt_tasks_tick(node->monitor);
        reboot(node);
        struct trace *trace = frozen(node, NULL);
        struct findings findings = findings_of_ending(trace);
        assert_int_equal(findings.list.items->id, FINDING_HALTED);
        assert_contains(
            findings.list.items->text,
            "t2 was running then, and had been for 500 ms, but never before for over 3 ms");
        assert_int_equal(findings.list.items->time, 20 * NS_PER_MS);
        assert_int_equal(findings.list.items->tasks->task, 1);
        assert_int_equal(task_of(trace, 2)->busy, 509 * NS_PER_MS);
        assert_int_equal(task_of(trace, 3)->busy, continues * NS_PER_MS);
        findings_free(&findings);
        finish(trace, node);
    }
}

/* t1 holds a lock that t3 wants, while `runner` has the processor. */
static struct findings findings_of_contention(enum vpmt_object_kind kind, uint32_t runner)
{
    struct fake_node *node = fake_tasks_start((struct vpmt_config){0}, 0);
    const uint32_t lock = vpmt_object(node->monitor, 8, kind);
    vpmt_object_name(node->monitor, lock, "spi");
    vpmt_task_used(node->monitor, lock, VPMT_RECEIVED);
    vpmt_task_used(node->monitor, lock, VPMT_SENT);
    vpmt_task_used(node->monitor, lock, VPMT_RECEIVED);
    vpmt_task_switch(node->monitor, 3);
    block_on(node, lock, 0);
    vpmt_task_switch(node->monitor, runner);
    fake_node_pass(node, 40000);
    vpmt_task_switch(node->monitor, 1);
    fake_node_pass(node, 2000);
    vpmt_task_used(node->monitor, lock, VPMT_SENT);
    resume(node, 3);
    vpmt_task_used(node->monitor, lock, VPMT_RECEIVED);
    struct trace *trace = frozen(node, NULL);
    const struct findings findings = findings_of_ending(trace);
    finish(trace, node);
    return findings;
}

TEST(an_inversion_needs_a_middling_task_that_keeps_the_holder_off)
{
    struct findings findings = findings_of_contention(VPMT_OBJECT_SEMAPHORE, 2);
    assert_true(findings.list.count == 1 && findings.list.items->id == FINDING_INVERSION);
    assert_contains(findings.list.items->text,
                    "t3 waited 42 ms for semaphore spi until 42 ms, because its holder t1 was kept "
                    "off the processor for 40 ms by t2");
    findings_free(&findings);
    findings = findings_of_contention(VPMT_OBJECT_MUTEX, 1);
    assert_int_equal(findings.list.count, 0);
}

TEST(a_stray_write_in_the_table_never_gives_a_wrong_total)
{
    uint64_t seed = 5;
    struct fake_node *node = fake_tasks_start((struct vpmt_config){.size = 8 << 10}, 9);
    fake_tasks_churn(node, &seed, 900, 300);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    const uint32_t first = node->monitor->directory[VPMT_SECTION_TASKS] / 4;
    for (uint32_t at = first; at < first + node->monitor->more_bytes / 4; at++) {
        const uint32_t right = node->memory[at];
        node->memory[at] = (uint32_t)random_next(&seed);
        struct trace *trace = fake_node_collect(node, NULL);
        const struct run *run = trace_run(trace);
        for (uint32_t task = 0; task < MIN(run->nodes.items->tasks.count, FAKE_TASKS); task++)
            if (task_of(trace, task + 1)->busy != RUN_UNKNOWN)
                assert_int_equal(task_of(trace, task + 1)->busy,
                                 truth_between(&node->truth, (int)task, 0, run->duration).time);
        struct findings findings = findings_of_ending(trace);
        assert_false(findings_have(&findings, FINDING_DEADLOCK));
        findings_free(&findings);
        trace_close(trace);
        node->memory[at] = right;
    }
    fake_node_free(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_exact_for_a_run_of_any_length),
        cmocka_unit_test(waking_as_of_before_a_handler_leaves_the_words_in_order),
        cmocka_unit_test(hooks_do_nothing_before_the_monitor_is_open),
        cmocka_unit_test(the_least_region_has_no_table_and_still_logs_its_time),
        cmocka_unit_test(too_many_tasks_are_counted_apart_and_said),
        cmocka_unit_test(a_task_that_is_made_again_takes_its_old_record),
        cmocka_unit_test(timeouts_that_are_retried_are_one_wait),
        cmocka_unit_test(a_task_knows_who_woke_it_and_how_long_it_was_kept_waiting),
        cmocka_unit_test(interrupts_count_as_running_and_do_not_flood_the_rings),
        cmocka_unit_test(a_rearmed_log_keeps_who_is_who_and_nothing_else),
        cmocka_unit_test(a_reset_names_the_task_that_had_hung),
        cmocka_unit_test(an_inversion_needs_a_middling_task_that_keeps_the_holder_off),
        cmocka_unit_test(a_stray_write_in_the_table_never_gives_a_wrong_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
