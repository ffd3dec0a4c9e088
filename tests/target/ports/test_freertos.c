/* The FreeRTOS hooks, called in the order in which the kernel calls them. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/task_text.h"

#define configUSE_QUEUE_SETS 1
#include "target/ports/freertos/vpmt_freertos.h"

/* What the hooks use of the kernel. */
#define configTICK_RATE_HZ 1000
#define configUSE_TIMERS 1
#define configIDLE_TASK_NAME "IDLE"
#define configMAX_TASK_NAME_LEN 8
#define INCLUDE_vTaskSuspend 1
#define portMAX_DELAY UINT32_MAX
#define portUSING_MPU_WRAPPERS 0
#define taskNOTIFICATION_RECEIVED 2
#define tskKERNEL_VERSION_MAJOR 10
#define xTaskGetIdleTaskHandle() (&idle)
typedef uint32_t TickType_t, UBaseType_t;

typedef struct {
    const char *pcTaskName;
    UBaseType_t uxPriority, uxTaskNumber;
    uint32_t *pxTopOfStack, *pxStack, *pxEndOfStack;
    uint32_t ulNotifiedValue[2];
    uint8_t ucNotifyState[2];
} TCB_t;

typedef struct queue {
    void *pcHead;
    UBaseType_t uxItemSize;
    struct queue *pxQueueSetContainer;
} Queue_t;

static TCB_t idle, timers, first, second, *pxCurrentTCB;
static Queue_t mutex, semaphore = {&semaphore, 0, NULL}, queue = {&queue, 4, NULL};
static int uxSchedulerSuspended, xSchedulerRunning, tskKERNEL_VERSION_MINOR;
static TickType_t xTickCount, xTicksToWait;

struct vpmt_freertos vpmt_freertos;
static struct fake_node *node;

#define assert_task(name, text) assert_string_equal(task_text(node, name), text)

static void create(TCB_t *task, const char *name, UBaseType_t priority)
{
    *task = (TCB_t){name, priority, .uxTaskNumber = 0xA5A5A5A5};
    if (!xSchedulerRunning && (!pxCurrentTCB || pxCurrentTCB->uxPriority <= priority))
        pxCurrentTCB = task;
    traceTASK_CREATE(task);
    traceMOVED_TASK_TO_READY_STATE(task);
}

static void switch_to(TCB_t *task)
{
    pxCurrentTCB = task;
    traceTASK_SWITCHED_IN();
}

static void wake_and_run(TCB_t *task)
{
    traceMOVED_TASK_TO_READY_STATE(task);
    switch_to(task);
}

/* Time passes after it. */
static void tick(int64_t us)
{
    traceTASK_INCREMENT_TICK(0);
    node->time += us;
}

static void open_monitor(void)
{
    node->config.build++; /* or the log that is there would be kept */
    vpmt_freertos_start(node->memory, &node->config);
}

static void make_own_tasks(void)
{
    create(&idle, "IDLE", 0);
    create(&timers, "Tmr Svc", 1);
    xSchedulerRunning = 1;
}

static int reset(void **state)
{
    (void)state;
    vpmt_freertos = (struct vpmt_freertos){0};
    pxCurrentTCB = NULL;
    xSchedulerRunning = 0;
    tskKERNEL_VERSION_MINOR = 4;
    xTicksToWait = portMAX_DELAY;
    node = fake_node_start((struct vpmt_config){.tick_hz = configTICK_RATE_HZ}, 0xFFFF0000);
    return 0;
}

static int start(void **state)
{
    reset(state);
    open_monitor();
    create(&first, "first", 3);
    create(&second, "second", 2);
    make_own_tasks();
    switch_to(&timers);
    traceTASK_DELAY_UNTIL(xTickCount + portMAX_DELAY);
    switch_to(&idle);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    fake_node_free(node);
    return 0;
}

static void assert_totals(int64_t busy_us, int64_t input_us)
{
    vpmt_monitor_finish(vpmt_freertos.monitor);
    struct trace *trace = fake_node_collect(node, NULL);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).known, node->time * NS_PER_US);
    assert_int_equal(trace_usage(trace, 0, 0, INT64_MAX).busy, busy_us * NS_PER_US);
    assert_int_equal(trace_link_usage(trace, 0, TRACK_LINKS, 0, INT64_MAX).busy[LANE_INPUT(2)],
                     input_us * NS_PER_US);
    trace_close(trace);
}

TEST(each_task_and_the_handlers_have_their_time_and_the_idle_task_is_none)
{
    for (int round = 0; round < 50; round++) {
        traceISR_ENTER(7);
        tick(200);
        traceISR_EXIT_TO_SCHEDULER();
        switch_to(&first);
        node->time += 200;
        switch_to(&second);
        node->time += 90;
        switch_to(&idle);
        node->time += 510;
    }
    assert_totals(50 * 490, 0);
    assert_int_equal(task_named(node, "first").busy, 50 * 200 * NS_PER_US);
    assert_int_equal(task_named(node, "second").busy, 50 * 90 * NS_PER_US);
    assert_int_equal(task_named(node, "interrupts").busy, 50 * 200 * NS_PER_US);
    assert_task("IDLE", "none");
}

TEST(a_handler_may_leave_out_either_of_its_calls)
{
    traceISR_EXIT();
    traceISR_ENTER();
    traceISR_ENTER();
    node->time += 300;
    traceISR_EXIT();
    node->time += 200;
    switch_to(&first);
    traceISR_EXIT();
    node->time += 40;
    assert_totals(540, 0);
    assert_int_equal(task_named(node, "interrupts").busy, 500 * NS_PER_US);
}

TEST(hooks_before_the_start_do_nothing_and_earlier_tasks_get_a_record_as_they_run)
{
    create(&first, "first", 3);
    traceQUEUE_SEND(&mutex);
    traceQUEUE_SEND_FROM_ISR(&queue);
    traceQUEUE_RECEIVE_FAILED(&queue);
    traceISR_ENTER();
    tick(0);
    traceISR_EXIT();
    vpmt_freertos_link_begin(VPMT_INPUT(2));
    vpmt_freertos_link_end(VPMT_INPUT(2));
    open_monitor();
    make_own_tasks();
    assert_task("first", "none");
    switch_to(&first);
    assert_task("first", "running");
    assert_int_equal(task_named(node, "first").priority, 3);
}

TEST(the_oldest_kernel_does_not_say_which_task_runs_first)
{
    tskKERNEL_VERSION_MINOR = 0;
    open_monitor();
    create(&first, "first", 3);
    make_own_tasks();
    traceTASK_DELAY();
    assert_task("first", "blocked, timer");
}

TEST(a_task_is_made_changed_suspended_and_deleted)
{
    switch_to(&first);
    traceTASK_PRIORITY_SET(&second, 7);
    traceTASK_SUSPEND(&second);
    assert_task("second", "blocked, another task");
    traceTASK_RESUME(&second);
    traceMOVED_TASK_TO_READY_STATE(&second);
    assert_task("second", "ready");
    assert_int_equal(task_named(node, "second").waker, 1);
    assert_int_equal(task_named(node, "second").priority, 7);
    traceTASK_DELETE(&second);
    assert_task("second", "finished");
    create(&second, "second", 2);
    assert_int_equal(task_named(node, "second").lives, 2);
}

TEST(a_number_of_the_firmwares_own_makes_a_task_one_of_the_others)
{
    first.uxTaskNumber = 5000;
    switch_to(&first);
    node->time += 70;
    assert_totals(70, 0);
    assert_int_equal(task_named(node, "other").busy, 70 * NS_PER_US);
}

TEST(a_mutex_has_its_holder_and_its_name)
{
    traceQUEUE_REGISTRY_ADD(&mutex, "bus");
    switch_to(&second);
    traceQUEUE_RECEIVE(&mutex);
    switch_to(&first);
    traceTAKE_MUTEX_RECURSIVE(&mutex);
    traceBLOCKING_ON_QUEUE_RECEIVE(&mutex);
    assert_task("first", "blocked, takes mutex bus held by second");
}

TEST(timeouts_and_polls_are_one_wait_until_one_succeeds)
{
    switch_to(&first);
    xTicksToWait = 5;
    traceBLOCKING_ON_QUEUE_RECEIVE(&queue);
    switch_to(&idle);
    node->time += 5000;
    wake_and_run(&first);
    traceQUEUE_RECEIVE_FAILED(&queue);
    traceQUEUE_PEEK_FAILED(&queue);
    assert_task("first", "running, takes queue, timer, 2 tries");
    traceQUEUE_RECEIVE(&queue);
    traceQUEUE_SEND_FAILED(&semaphore);
    assert_task("first", "running");
    assert_int_equal(task_named(node, "first").longest_wait, 5000 * NS_PER_US);
}

TEST(what_a_handler_or_the_idle_hook_does_is_not_the_last_tasks_doing)
{
    Queue_t set = {&set, 4, NULL}, member = {&member, 4, &set};
    switch_to(&first);
    traceBLOCKING_ON_QUEUE_RECEIVE(&set);
    switch_to(&idle);
    traceQUEUE_SEND_FROM_ISR(&member);
    traceQUEUE_SEND(&member);
    traceQUEUE_RECEIVE_FAILED(&queue);
    vpmt_freertos_link_begin(VPMT_OUTPUT(1));
    vpmt_freertos_link_end(VPMT_OUTPUT(1));
    assert_task("first", "blocked, takes queue from interrupts other");
    assert_int_equal(task_named(node, "first").uses, 0);
}

TEST(a_wait_within_a_driver_is_for_its_link_until_a_handler_ends_that)
{
    switch_to(&first);
    vpmt_freertos_link_begin(VPMT_INPUT(2));
    traceBLOCKING_ON_QUEUE_RECEIVE(&queue);
    assert_task("first", "blocked, link 2");
    traceISR_ENTER();
    vpmt_freertos_link_end(VPMT_INPUT(2));
    traceISR_EXIT();
    wake_and_run(&first);
    traceBLOCKING_ON_QUEUE_SEND(&queue);
    assert_task("first", "blocked, gives queue from first");
}

TEST(the_timer_task_serves_and_its_empty_queue_is_no_wait)
{
    wake_and_run(&timers);
    traceQUEUE_RECEIVE_FAILED(&queue);
    traceTASK_DELAY_UNTIL(xTickCount + 10);
    assert_task("Tmr Svc", "blocked, timer");
    assert_true(task_named(node, "Tmr Svc").is_server);
}

TEST(notifications_are_an_object_with_the_tasks_name)
{
    TCB_t *pxTCB = &first;
    switch_to(&second);
    traceTASK_NOTIFY(1);
    first.ulNotifiedValue[1] = 1;
    switch_to(&first);
    traceTASK_NOTIFY_TAKE(1);
    assert_task("first", "running");
    traceTASK_NOTIFY_WAIT();
    traceTASK_NOTIFY_GIVE_FROM_ISR();
    assert_task("first",
                "running, takes notification first from second interrupts, timer, 1 tries");
}

TEST(a_stream_is_waited_for_and_not_the_notification_beneath_it)
{
    static int stream;
    TCB_t *pxTCB = &first;
    switch_to(&first);
    traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(&stream);
    traceTASK_NOTIFY_WAIT_BLOCK(0);
    switch_to(&second);
    traceSTREAM_BUFFER_SEND(&stream, 1);
    traceTASK_NOTIFY(0);
    assert_task("first", "blocked, takes stream buffer from second");
    wake_and_run(&first);
    traceTASK_NOTIFY_WAIT(0);
    traceSTREAM_BUFFER_RECEIVE(&stream, 1);
    assert_task("first", "running");
    assert_int_equal(task_named(node, "second").uses, 1);
}

TEST(an_event_group_is_given_to_by_whoever_sets_its_bits)
{
    static int group;
    traceEVENT_GROUP_SET_BITS_FROM_ISR(&group, 1);
    switch_to(&first);
    traceEVENT_GROUP_WAIT_BITS_END(&group, 2, 1);
    traceEVENT_GROUP_SYNC_END(&group, 0, 1, 0);
    traceEVENT_GROUP_WAIT_BITS_BLOCK(&group, 2);
    assert_task("first", "blocked, takes event group from interrupts");
}

TEST(an_idle_node_is_idle_again_after_it_is_rearmed)
{
    vpmt_monitor_rearm(vpmt_freertos.monitor);
    vpmt_monitor_start(vpmt_freertos.monitor);
    for (int count = 0; count < 10; count++)
        tick(1000);
    assert_totals(0, 0);
}

TEST(tickless_sleep_is_idle_and_loses_no_wrap)
{
    vpmt_freertos_link_begin(VPMT_INPUT(2));
    for (int sleep = 0; sleep < 2000; sleep++) {
        TickType_t ticks = UINT32_MAX;
        configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(ticks);
        assert_in_range(ticks * 1000, VPMT_TICK_LIMIT / 4, VPMT_TICK_LIMIT);
        node->time += ticks * 1000;
        traceINCREASE_TICK_COUNT(ticks);
    }
    vpmt_freertos_link_end(VPMT_INPUT(2));
    assert_totals(0, node->time);
}

TEST(replayed_ticks_and_cut_sleeps_do_not_make_the_clock_look_slow)
{
    for (int count = 0; count < 100; count++) {
        uxSchedulerSuspended = 1;
        traceINCREASE_TICK_COUNT(0);
        tick(1000);
        uxSchedulerSuspended = 0;
        traceTASK_INCREMENT_TICK(0);
    }
    assert_int_equal(node->monitor->ticks, 100);
    assert_totals(0, 0);
}

TEST(a_clock_that_stops_in_tickless_sleep_is_noticed)
{
    for (int round = 0; round < 20; round++) {
        switch_to(&first);
        for (int count = 0; count < 30; count++)
            tick(1000);
        switch_to(&idle);
        traceINCREASE_TICK_COUNT(70);
    }
    struct buffer said = {0};
    trace_close(fake_node_collect(node, &said));
    assert_contains(buffer_text(&said), "is stuck: it counted 30.0% of the time");
    buffer_free(&said);
}

TEST(tasks_log_how_they_make_supply_and_wake_each_other)
{
    static TCB_t third;
    switch_to(&first);
    create(&third, "third", 1);
    traceBLOCKING_ON_QUEUE_RECEIVE(&queue);
    switch_to(&second);
    traceQUEUE_SEND(&queue);
    traceMOVED_TASK_TO_READY_STATE(&first);
    traceBLOCKING_ON_QUEUE_SEND(&queue);
    switch_to(&first);
    traceQUEUE_RECEIVE(&queue);
    traceMOVED_TASK_TO_READY_STATE(&second);
    traceTASK_SUSPEND(&third);
    traceTASK_RESUME(&third);
    traceMOVED_TASK_TO_READY_STATE(&third);
    tick(10);
    assert_totals(10, 0);
    assert_string_equal(task_events_of(node),
                        "first woke third, second gave #, second supplied first, first took #, "
                        "first woke second, first woke third");
}

TEST(a_task_is_due_only_while_another_runs_and_not_within_a_driver)
{
    switch_to(&first);
    traceTASK_DELAY();
    switch_to(&idle);
    tick(10);
    wake_and_run(&first);
    traceTASK_DELAY();
    switch_to(&second);
    tick(10);
    wake_and_run(&first);
    for (int in_driver = 0; in_driver < 2; in_driver++) {
        if (in_driver)
            vpmt_freertos_link_begin(VPMT_INPUT(2));
        traceBLOCKING_ON_QUEUE_RECEIVE(&semaphore);
        switch_to(&second);
        traceQUEUE_SEND_FROM_ISR(&semaphore);
        wake_and_run(&first);
        traceQUEUE_RECEIVE(&semaphore);
    }
    tick(10);
    assert_totals(20, 10);
    assert_string_equal(task_events_of(node), "first due, first due, first took #");
}

TEST(a_poll_logs_two_tries_and_how_it_ended)
{
    switch_to(&first);
    for (int i = 0; i < 5; i++)
        traceQUEUE_RECEIVE_FAILED(&queue);
    traceQUEUE_SEND(&semaphore);
    traceQUEUE_RECEIVE_FAILED(&queue);
    traceQUEUE_RECEIVE(&queue);
    traceQUEUE_RECEIVE_FAILED(&queue);
    traceBLOCKING_ON_QUEUE_RECEIVE(&queue);
    traceMOVED_TASK_TO_READY_STATE(&first);
    traceQUEUE_RECEIVE(&queue);
    tick(10);
    assert_totals(10, 0);
    assert_string_equal(task_events_of(node),
                        "first timed out, first timed out, first gave #, first timed out, "
                        "first chose 32, first took #, first timed out, first gave up, "
                        "first took #");
}

TEST(a_task_has_its_stack_from_its_making_to_its_end)
{
    TCB_t *task = fake_low_page();
    uint32_t *words = (uint32_t *)task + 100;
    *task =
        (TCB_t){"third", .pxTopOfStack = words + 40, .pxStack = words, .pxEndOfStack = words + 59};
    traceTASK_CREATE(task);
    const struct vpmt_stack *stack = fake_node_stack(node, VPMT_TASK_OF(task));
    assert_int_equal(stack->pointer_at, VPMT_KEY(task));
    assert_int_equal(stack->bottom, VPMT_KEY(words));
    assert_int_equal(stack->top, VPMT_KEY(words + 60));
    traceTASK_DELETE(task);
    assert_int_equal(stack->top, 0);
}

/* Counts the words that a switched-out task has, up to the first such item. */
static int place_of_item(const char *saved, int item)
{
    int words = 0;
    assert_non_null(saved);
    for (; *saved != item; saved++) {
        assert_int_not_equal(*saved, VPMT_SAVED_END);
        words += *saved != VPMT_SAVED_FPU;
    }
    return words;
}

/* A new task's stack, with its xPSR and any EXC_RETURN at those places. */
static const char *saved_on_cortex_m(int xpsr, int exc_return)
{
    uint32_t words[24];
    memset(words, 0xA5, sizeof words);
    words[exc_return] = 0xFFFFFFFD;
    words[xpsr] = 0x01000000;
    return vpmt_freertos_saved_on_cortex_m(words);
}

TEST(a_new_stack_shows_what_the_port_saves)
{
    static const struct {
        int xpsr, exc_return, r7;
    } ports[] = {{15, 15, 3}, {16, 8, 3}, {16, 0, 4}, {17, 1, 5}};
    for (size_t i = 0; i < COUNT_OF(ports); i++) {
        const char *saved = saved_on_cortex_m(ports[i].xpsr, ports[i].exc_return);
        assert_int_equal(place_of_item(saved, 7), ports[i].r7);
        assert_int_equal(place_of_item(saved, VPMT_SAVED_EXCEPTION_FRAME), ports[i].xpsr - 7);
        if (i > 0)
            assert_int_equal(place_of_item(saved, VPMT_SAVED_EXC_RETURN), ports[i].exc_return);
    }
    assert_null(saved_on_cortex_m(18, 2)); /* TrustZone */
    assert_null(saved_on_cortex_m(21, 5)); /* pointer authentication */
}

#define FROM(set_up, test) cmocka_unit_test_setup_teardown(test, set_up, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FROM(start, each_task_and_the_handlers_have_their_time_and_the_idle_task_is_none),
        FROM(start, a_handler_may_leave_out_either_of_its_calls),
        FROM(reset, hooks_before_the_start_do_nothing_and_earlier_tasks_get_a_record_as_they_run),
        FROM(reset, the_oldest_kernel_does_not_say_which_task_runs_first),
        FROM(start, a_task_has_its_stack_from_its_making_to_its_end),
        cmocka_unit_test(a_new_stack_shows_what_the_port_saves),
        FROM(start, a_task_is_made_changed_suspended_and_deleted),
        FROM(start, a_number_of_the_firmwares_own_makes_a_task_one_of_the_others),
        FROM(start, a_mutex_has_its_holder_and_its_name),
        FROM(start, timeouts_and_polls_are_one_wait_until_one_succeeds),
        FROM(start, what_a_handler_or_the_idle_hook_does_is_not_the_last_tasks_doing),
        FROM(start, a_wait_within_a_driver_is_for_its_link_until_a_handler_ends_that),
        FROM(start, the_timer_task_serves_and_its_empty_queue_is_no_wait),
        FROM(start, notifications_are_an_object_with_the_tasks_name),
        FROM(start, a_stream_is_waited_for_and_not_the_notification_beneath_it),
        FROM(start, an_event_group_is_given_to_by_whoever_sets_its_bits),
        FROM(start, an_idle_node_is_idle_again_after_it_is_rearmed),
        FROM(start, tickless_sleep_is_idle_and_loses_no_wrap),
        FROM(start, replayed_ticks_and_cut_sleeps_do_not_make_the_clock_look_slow),
        FROM(start, a_clock_that_stops_in_tickless_sleep_is_noticed),
        FROM(start, tasks_log_how_they_make_supply_and_wake_each_other),
        FROM(start, a_task_is_due_only_while_another_runs_and_not_within_a_driver),
        FROM(start, a_poll_logs_two_tries_and_how_it_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
