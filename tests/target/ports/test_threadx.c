/* The ThreadX hooks, called in the order in which the kernel calls them. */
#include "tests/support/test.h"

#include "base/units.h"
#include "target/ports/threadx/vpmt_threadx.c" /* NOLINT(bugprone-suspicious-include) */
#include "tests/support/task_text.h"

#define EVENT(name) TX_TRACE_IN_LINE_INSERT(TX_TRACE_##name, unknown, to, the, hooks, 0)
#define assert_task(name, text) assert_string_equal(task_text(node, name), text)

enum { TIMED_OUT = 7 };

TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;
uint32_t _tx_thread_system_state, _tx_timer_system_clock;

/* One of each kind of object, by the names that the kernel's functions have for them. */
static struct objects {
    TX_THREAD *tx_mutex_owner;
    uint32_t tx_mutex_ownership_count, tx_semaphore_count, tx_queue_enqueued,
        tx_queue_available_storage, tx_event_flags_group_current, tx_block_pool_available;
} objects[5], *const mutex_ptr = &objects[0], *const semaphore_ptr = &objects[1],
                     *const queue_ptr = &objects[2], *const group_ptr = &objects[3],
                     *const pool_ptr = &objects[4];

static uint32_t wait_option;
static TX_THREAD high, low;
static struct fake_node *node;

static void change(TX_THREAD *thread, unsigned state)
{
    thread->tx_thread_state = state;
    TX_THREAD_STATE_CHANGE(thread, state)
}

static void create(TX_THREAD *thread_ptr, const char *name, unsigned priority)
{
    *thread_ptr = (TX_THREAD){name, priority, .tx_thread_state = TX_SUSPENDED};
    EVENT(THREAD_CREATE)
    change(thread_ptr, TX_READY);
}

static void switch_to(TX_THREAD *thread)
{
    _tx_thread_execute_ptr = thread;
    _tx_execution_thread_exit();
    _tx_thread_current_ptr = thread;
    if (thread)
        _tx_execution_thread_enter();
}

static void suspend_on(void *object, unsigned state)
{
    _tx_thread_current_ptr->tx_thread_suspend_control_block = object;
    change(_tx_thread_current_ptr, state);
}

static void resume(TX_THREAD *thread, unsigned status)
{
    thread->tx_thread_suspend_status = status;
    change(thread, TX_READY);
}

/* `low` is made before the monitor is there. */
static int start(void **state)
{
    (void)state;
    node = fake_node_start((struct vpmt_config){.tick_hz = 1000}, 0xFFFF0000);
    node->config.build++; /* or the log that is there would be kept */
    memset(objects, 0, sizeof objects);
    handlers = (struct vpmt_handlers){0};
    vpmt_threadx_monitor = NULL;
    _tx_thread_current_ptr = NULL;
    has_started = 0;
    wait_option = TX_WAIT_FOREVER;
    create(&low, "low", 20);
    EVENT(SEMAPHORE_PUT)
    vpmt_threadx_start(node->memory, &node->config);
    create(&high, "high", 3);
    _tx_execution_initialize();
    switch_to(&high);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    fake_node_free(node);
    return 0;
}

TEST(threads_and_handlers_have_their_time_and_each_tick_is_counted_once)
{
    for (uint32_t new_time = 0; new_time < 50; new_time++) {
        node->time += 100;
        switch_to(&low);
        node->time += 200;
        switch_to(NULL);
        node->time += 500;
        _tx_execution_isr_enter();
        _tx_timer_system_clock++;
        node->time += 200;
        _tx_execution_isr_exit();
        switch_to(&high);
        EVENT(TIME_SET)
        _tx_timer_system_clock = new_time;
    }
    assert_int_equal(node->monitor->ticks, 50);
    assert_int_equal(task_named(node, "high").busy, 50 * 100 * NS_PER_US);
    assert_int_equal(task_named(node, "low").busy, 50 * 200 * NS_PER_US);
    assert_int_equal(task_named(node, "interrupts").busy, 50 * 200 * NS_PER_US);
}

TEST(the_lower_number_is_the_more_urgent)
{
    TX_THREAD *thread_ptr = &low;
    const unsigned new_priority = 0;
    switch_to(&low);
    assert_true(task_named(node, "high").priority > task_named(node, "low").priority);
    EVENT(THREAD_PRIORITY_CHANGE)
    change(&low, TX_PRIORITY_CHANGE);
    assert_task("low", "running");
    assert_true(task_named(node, "high").priority < task_named(node, "low").priority);
}

TEST(a_mutex_passes_to_its_waiter_at_the_owners_last_put)
{
    const char *name_ptr = "bus";
    EVENT(MUTEX_CREATE)
    switch_to(&low);
    EVENT(MUTEX_GET)
    *mutex_ptr = (struct objects){&low, .tx_mutex_ownership_count = 2};
    EVENT(MUTEX_PUT)
    switch_to(&high);
    EVENT(MUTEX_GET)
    suspend_on(mutex_ptr, TX_MUTEX_SUSP);
    assert_task("high", "blocked, takes mutex bus held by low");
    switch_to(&low);
    mutex_ptr->tx_mutex_ownership_count = 1;
    EVENT(MUTEX_PUT)
    mutex_ptr->tx_mutex_owner = &high;
    resume(&high, TX_SUCCESS);
    EVENT(MUTEX_GET)
    suspend_on(mutex_ptr, TX_MUTEX_SUSP);
    assert_task("low", "blocked, takes mutex bus held by high from low");
}

TEST(timeouts_and_polls_are_one_wait_until_a_handler_gives)
{
    wait_option = 5;
    EVENT(SEMAPHORE_GET)
    suspend_on(semaphore_ptr, TX_SEMAPHORE_SUSP);
    switch_to(NULL);
    resume(&high, TIMED_OUT);
    switch_to(&high);
    wait_option = TX_NO_WAIT;
    EVENT(SEMAPHORE_GET)
    _tx_thread_system_state = 1;
    EVENT(SEMAPHORE_CEILING_PUT)
    _tx_thread_system_state = 0;
    assert_task("high", "running, takes semaphore from interrupts, timer, 2 tries");
    semaphore_ptr->tx_semaphore_count = 1;
    EVENT(SEMAPHORE_GET)
    assert_task("high", "running");
}

TEST(queues_flags_pools_and_links_are_waited_for)
{
    const uint32_t requested_flags = 3, get_option = TX_AND;
    EVENT(QUEUE_SEND)
    suspend_on(queue_ptr, TX_QUEUE_SUSP);
    assert_task("high", "blocked, gives queue from high");
    resume(&high, TX_SUCCESS);
    group_ptr->tx_event_flags_group_current = 1;
    EVENT(EVENT_FLAGS_GET)
    suspend_on(group_ptr, TX_EVENT_FLAG);
    assert_task("high", "blocked, takes event group");
    resume(&high, TX_SUCCESS);
    EVENT(BLOCK_ALLOCATE)
    suspend_on(pool_ptr, TX_BLOCK_MEMORY);
    assert_task("high", "blocked, takes pool");
    resume(&high, TX_SUCCESS);
    assert_int_equal(task_named(node, "high").uses, 3);
    vpmt_threadx_link_begin(VPMT_INPUT(1));
    EVENT(QUEUE_RECEIVE)
    suspend_on(queue_ptr, TX_QUEUE_SUSP);
    assert_task("high", "blocked, link 1");
}

TEST(a_thread_sleeps_ends_and_is_reset)
{
    change(&high, TX_SLEEP);
    assert_task("high", "blocked, timer");
    switch_to(&low);
    change(&high, TX_TERMINATED);
    change(&high, TX_TERMINATED);
    assert_task("high", "finished");
    change(&high, TX_READY);
    assert_task("high", "ready");
    assert_int_equal(task_named(node, "high").lives, 2);
}

TEST(a_thread_has_its_stack_while_it_lives)
{
    TX_THREAD *thread_ptr = fake_low_page();
    char *bytes = (char *)thread_ptr + 1024;
    *thread_ptr = (TX_THREAD){"third", .tx_thread_state = TX_SUSPENDED,
                              .tx_thread_stack_start = bytes, .tx_thread_stack_end = bytes + 511};
    EVENT(THREAD_CREATE)
    const struct vpmt_stack *stack = fake_node_stack(node, task_of(thread_ptr));
    assert_int_equal(stack->pointer_at, VPMT_KEY(&thread_ptr->tx_thread_stack_ptr));
    assert_int_equal(stack->bottom, VPMT_KEY(bytes));
    assert_int_equal(stack->top, VPMT_KEY(bytes + 512));
    change(thread_ptr, TX_TERMINATED);
    assert_int_equal(stack->top, 0);
    change(thread_ptr, TX_READY);
    assert_int_equal(stack->top, VPMT_KEY(bytes + 512));
}

static void assert_events(const char *expected)
{
    node->time += 10;
    vpmt_monitor_finish(node->monitor);
    assert_string_equal(task_events_of(node), expected);
}

TEST(a_thread_takes_what_it_was_handed_once_it_runs)
{
    static TX_THREAD third;
    create(&third, "third", 25);
    wait_option = TX_NO_WAIT;
    EVENT(SEMAPHORE_GET)
    wait_option = 5;
    EVENT(SEMAPHORE_GET)
    suspend_on(semaphore_ptr, TX_SEMAPHORE_SUSP);
    switch_to(&low);
    EVENT(SEMAPHORE_PUT)
    resume(&high, TX_SUCCESS);
    EVENT(QUEUE_SEND)
    suspend_on(queue_ptr, TX_QUEUE_SUSP);
    switch_to(&high);
    queue_ptr->tx_queue_enqueued = 1;
    EVENT(QUEUE_RECEIVE)
    resume(&low, TX_SUCCESS);
    switch_to(&low);
    assert_events("high woke third, high timed out, low gave #, low supplied high, "
                  "high chose 32, high took #, high took #, high woke low, low gave #");
}

TEST(what_the_timer_thread_ends_by_a_timeout_is_due)
{
    static TX_THREAD timers;
    create(&timers, "timers", 0);
    timers.tx_thread_entry_parameter = TX_TIMER_ID;
    wait_option = 5;
    EVENT(SEMAPHORE_GET)
    suspend_on(semaphore_ptr, TX_SEMAPHORE_SUSP);
    switch_to(&low);
    change(&low, TX_SUSPENDED);
    switch_to(&timers);
    resume(&high, TIMED_OUT);
    resume(&low, TX_SUCCESS);
    switch_to(&high);
    assert_events("high woke timers, high due, timers woke low, high timed out");
}

#define WITH_KERNEL(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_KERNEL(threads_and_handlers_have_their_time_and_each_tick_is_counted_once),
        WITH_KERNEL(the_lower_number_is_the_more_urgent),
        WITH_KERNEL(a_mutex_passes_to_its_waiter_at_the_owners_last_put),
        WITH_KERNEL(timeouts_and_polls_are_one_wait_until_a_handler_gives),
        WITH_KERNEL(queues_flags_pools_and_links_are_waited_for),
        WITH_KERNEL(a_thread_sleeps_ends_and_is_reset),
        WITH_KERNEL(a_thread_has_its_stack_while_it_lives),
        WITH_KERNEL(a_thread_takes_what_it_was_handed_once_it_runs),
        WITH_KERNEL(what_the_timer_thread_ends_by_a_timeout_is_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
