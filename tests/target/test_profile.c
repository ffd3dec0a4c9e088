/* The profile's table, as firmware's samples fill it. */
#include "tests/support/test.h"

#include "base/random.h"
#include "tests/support/fake_tasks.h"

#include <vpmt/profile.h>

enum { CODE = 0x1000, CODE_BYTES = 0x100000, PERIOD_US = 100 };

static struct fake_node *node;

static void open_all(void)
{
    vpmt_tasks_open(node->monitor, FAKE_TASKS + 1);
    vpmt_profile_open(node->monitor, VPMT_PROFILE_OF_REGISTERS);
    for (uint32_t i = 0; i < FAKE_TASKS; i++)
        vpmt_task_make(node->monitor, VPMT_TASK_THREAD, NULL, i, 0);
}

static int start(__attribute__((unused)) void **state)
{
    node = fake_node_open((struct vpmt_config){.size = 16 << 10, .image = {CODE, CODE_BYTES, 0}},
                          0xFFFF0000);
    open_all();
    vpmt_monitor_start(node->monitor);
    fake_tasks_run(node, 1);
    return 0;
}

static int stop(__attribute__((unused)) void **state)
{
    fake_node_free(node);
    return 0;
}

static const struct vpmt_profile *profile(void)
{
    assert_true(node->monitor->directory[VPMT_SECTION_PROFILE]);
    return (const void *)&node->memory[node->monitor->directory[VPMT_SECTION_PROFILE] / 4];
}

static const struct vpmt_profile_entry *entry(uint32_t number)
{
    return (const struct vpmt_profile_entry *)(profile() + 1) + number;
}

static uint32_t weight_at(uint32_t task, uint32_t pc, uint32_t caller)
{
    for (uint32_t i = profile()->layout.task_count; i < profile()->count; i++)
        if (entry(i)->task == task && entry(i)->address == pc && entry(i)->caller == caller)
            return entry(i)->weight.low;
    return 0;
}

static void sample(uint32_t pc, uint32_t link_register, int count)
{
    for (int i = 0; i < count; i++) {
        fake_node_pass(node, PERIOD_US);
        vpmt_profile_sample(node->monitor, pc, link_register);
    }
}

static void assert_total(uint32_t samples)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < profile()->count; i++)
        sum += entry(i)->weight.low;
    assert_int_equal(sum, samples);
    assert_int_equal(profile()->total.low, samples);
}

TEST(a_sample_counts_for_what_has_the_processor)
{
    const uint32_t handler = vpmt_task_make(node->monitor, VPMT_TASK_INTERRUPT, "uart", 0, 0);
    sample(CODE, 0, 3);
    fake_tasks_run(node, 2);
    sample(CODE, 0, 5);
    fake_tasks_run(node, 0);
    sample(CODE, 0, 100);
    const uint32_t outer = vpmt_interrupt_switch(node->monitor, handler);
    sample(CODE, 0, 1);
    vpmt_interrupt_switch(node->monitor, outer);
    assert_int_equal(weight_at(1, CODE, 0), 3);
    assert_int_equal(weight_at(2, CODE, 0), 5);
    assert_int_equal(weight_at(handler, CODE, 0), 1);
    assert_total(9);
}

TEST(a_link_register_that_is_no_return_address_makes_no_entry)
{
    const uint32_t others[] = {7, CODE + 1, CODE + CODE_BYTES, 0xFFFFFFFC};
    sample(CODE, CODE + 8, 2);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sample(CODE, others[i], 1);
    assert_int_equal(weight_at(1, CODE, CODE + 8), 2);
    assert_int_equal(weight_at(1, CODE, 0), COUNT_OF(others));
}

static uint32_t fill_table(int samples_each)
{
    uint32_t count = 0;
    for (; profile()->count < profile()->layout.capacity; count++)
        sample(CODE + 2 * count, 0, samples_each);
    return count * (uint32_t)samples_each;
}

TEST(a_full_table_spills_to_the_tasks_own_entry)
{
    const uint32_t before = fill_table(10);
    fake_tasks_run(node, 3);
    sample(CODE + 0x8000, 0, 50);
    assert_int_equal(entry(3)->weight.low, 50);
    assert_int_equal(weight_at(1, CODE, 0), 10);
    assert_total(before + 50);
}

TEST(start_up_code_gives_its_room_to_code_that_runs_later)
{
    sample(CODE + 0x9000, 0, 2000);
    const uint32_t before = 2000 + fill_table(1);
    for (uint32_t i = 0; i < 20; i++)
        sample(CODE + 0x8000 + 2 * i, 0, 100);
    for (uint32_t i = 0; i < 20; i++)
        assert_in_range(weight_at(1, CODE + 0x8000 + 2 * i, 0), 97, 100);
    assert_int_equal(weight_at(1, CODE + 0x9000, 0), 2000);
    assert_in_range(entry(1)->weight.low, 20, 20 * 4);
    assert_total(before + 2000);
}

TEST(no_sample_is_lost_however_often_entries_change)
{
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++) {
        fake_tasks_run(node, 1 + (uint32_t)random_below(&seed, FAKE_TASKS));
        sample(CODE + 2 * (uint32_t)random_below(&seed, 3000), 0, 1);
    }
    assert_total(30000);
}

TEST(a_freeze_ends_it_and_rearming_begins_it_anew)
{
    sample(CODE, 0, 4);
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
    sample(CODE, 0, 4);
    assert_total(4);
    vpmt_monitor_rearm(node->monitor);
    vpmt_monitor_start(node->monitor);
    assert_int_not_equal(profile()->salt, node->monitor->processor.log.layout.salt);
    sample(CODE + 2, 0, 1);
    assert_int_equal(profile()->salt, node->monitor->processor.log.layout.salt);
    assert_int_equal(profile()->kept, 1);
    assert_total(1);
}

TEST(it_outlives_a_reset_and_goes_on_with_the_log)
{
    sample(CODE, 0, 4);
    node->monitor = vpmt_monitor_open(node->memory, &node->config);
    open_all();
    sample(CODE, 0, 4);
    assert_total(4);
    vpmt_monitor_continue(node->monitor);
    vpmt_monitor_start(node->monitor);
    vpmt_task_switch(node->monitor, 1);
    sample(CODE, 0, 2);
    assert_int_equal(weight_at(1, CODE, 0), 6);
}

static int by_time(const void *first, const void *second)
{
    return ORDER(*(const int64_t *)first, *(const int64_t *)second);
}

/* The longest time with no sample that is kept, from `from` on. */
static int64_t longest_gap(int64_t from)
{
    const struct vpmt_profile_sample *kept =
        (const void *)&node->memory[profile()->layout.samples / 4];
    static int64_t times[VPMT_DEFAULT_RESERVE / sizeof *kept];
    const uint32_t count = profile()->kept;
    for (uint32_t i = 0; i < count; i++)
        times[i] = ((int64_t)kept[i].wraps << 32 | kept[i].time) - node->clock_offset;
    times[count] = node->time;
    qsort(times, count + 1, sizeof *times, by_time);
    int64_t longest = 0;
    for (uint32_t i = 0; i <= count; from = MAX(from, times[i]), i++)
        longest = MAX(longest, times[i] - from);
    return longest;
}

TEST(the_samples_that_are_kept_span_a_log_that_has_not_wrapped)
{
    for (int round = 0; round < 40; round++) {
        sample(CODE, 0, 997);
        assert_in_range(longest_gap(0), 1, 3 * node->time / profile()->layout.slots);
    }
}

TEST(and_only_the_end_of_the_run_once_it_has)
{
    for (int turn = 0; turn < 40000; turn++) {
        fake_tasks_run(node, 1);
        sample(CODE, 0, 1);
        fake_tasks_run(node, 0);
    }
    const volatile struct vpmt_layout *ring = &node->monitor->processor.log.layout;
    const int64_t span = (ring->end - ring->start) / 8 * PERIOD_US;
    assert_in_range(longest_gap(node->time - span / 2), 1, 4 * span / profile()->layout.slots);
}

#define ON_NODE(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_NODE(a_sample_counts_for_what_has_the_processor),
        ON_NODE(a_link_register_that_is_no_return_address_makes_no_entry),
        ON_NODE(a_full_table_spills_to_the_tasks_own_entry),
        ON_NODE(start_up_code_gives_its_room_to_code_that_runs_later),
        ON_NODE(no_sample_is_lost_however_often_entries_change),
        ON_NODE(a_freeze_ends_it_and_rearming_begins_it_anew),
        ON_NODE(it_outlives_a_reset_and_goes_on_with_the_log),
        ON_NODE(the_samples_that_are_kept_span_a_log_that_has_not_wrapped),
        ON_NODE(and_only_the_end_of_the_run_once_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
