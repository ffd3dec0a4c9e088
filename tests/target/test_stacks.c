/* The snapshot of stacks, and what the agent serves of them. Each stack has a page that cannot be
 * read on either side, so a read beyond one ends the test. */
#include "tests/support/test.h"

#include "tests/support/fake_tasks.h"

#include <sys/mman.h>
#include <unistd.h>
#include <vpmt/agent.h>
#include <vpmt/stacks.h>

enum { STACK_BYTES = 4096, KEPT_BYTES = 2048, LOW_ADDRESS = 0x20000000 };

static struct fake_node *node;
static uint8_t *memory;
static size_t page;

/* A kernel's variables, which the region can name only at a low address. */
static struct kernel {
    uint32_t current, pointers[1 + FAKE_TASKS];
} * kernel;

static uint8_t *top_of(uint32_t task)
{
    return memory + (2 * task + 1) * page;
}

static uint32_t address_of(const void *pointer)
{
    return (uint32_t)(uintptr_t)pointer;
}

static void use(uint32_t task, uint32_t bytes)
{
    kernel->pointers[task] = address_of(top_of(task) - bytes);
}

static void give(uint32_t task)
{
    vpmt_stack_give(node->monitor, task, &kernel->pointers[task], top_of(task) - STACK_BYTES,
                    top_of(task));
}

static void boot(void)
{
    node->monitor = vpmt_monitor_open(node->memory, &node->config);
    vpmt_tasks_open(node->monitor, FAKE_TASKS);
}

static int start(__attribute__((unused)) void **state)
{
    page = (size_t)sysconf(_SC_PAGESIZE);
    memory = mmap((void *)LOW_ADDRESS, (2 * FAKE_TASKS + 2) * page, PROT_NONE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_equal(memory, LOW_ADDRESS);
    for (uint32_t task = 0; task <= FAKE_TASKS; task++) {
        assert_int_equal(mprotect(top_of(task) - page, page, PROT_READ | PROT_WRITE), 0);
        for (int at = 1; task > 0 && at <= STACK_BYTES; at++)
            top_of(task)[-at] = (uint8_t)(at * 7 + at / 256 + task);
    }
    kernel = (struct kernel *)memory;
    node = fake_node_open((struct vpmt_config){.size = 8 * KEPT_BYTES}, 0);
    vpmt_tasks_open(node->monitor, FAKE_TASKS);
    vpmt_stacks_open(node->monitor, NULL, NULL);
    vpmt_stacks_describe(node->monitor, &kernel->current, 0, VPMT_RETURN_WORD);
    for (uint32_t task = 1; task <= FAKE_TASKS; task++) {
        give(vpmt_task_make(node->monitor, VPMT_TASK_THREAD, NULL, task, 0));
        use(task, 100);
    }
    vpmt_monitor_start(node->monitor);
    return 0;
}

static int stop(__attribute__((unused)) void **state)
{
    fake_node_free(node);
    return munmap(memory, (2 * FAKE_TASKS + 2) * page);
}

static void freeze(void)
{
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_HOST, NULL);
}

static void *at(uint32_t offset)
{
    return (uint8_t *)node->memory + offset;
}

static struct vpmt_stacks *section(void)
{
    return at(node->monitor->directory[VPMT_SECTION_STACKS]);
}

/* NULL if there is none. */
static const struct vpmt_snapshot *snapshot(void)
{
    const struct vpmt_stack_layout *layout = &section()->layout;
    const struct vpmt_snapshot *found = at(layout->snapshot);
    if (!node->monitor->frozen ||
        found->stamp != vpmt_snapshot_stamp(node->monitor->processor.log.layout.salt,
                                            node->monitor->frozen_at.low))
        return NULL;
    assert_true(found->end <= layout->end);
    assert_int_equal(found->hash,
                     vpmt_hash_words(&found->stamp, (found->end - layout->snapshot) / 4 - 1));
    return found;
}

static void assert_copy(uint32_t task, uint32_t size, uint32_t kept)
{
    assert_non_null(snapshot());
    const struct vpmt_stack_copy *copy = (const struct vpmt_stack_copy *)(snapshot() + 1) + task;
    assert_int_equal(copy->size, size);
    assert_int_equal(copy->kept, kept);
    if (size == 0)
        return;
    const uint8_t *pointer = top_of(task) - size;
    assert_int_equal(copy->pointer, address_of(pointer));
    assert_memory_equal(at(copy->offset), pointer, kept);
    assert_int_equal(copy->rest_hash, vpmt_hash_words(pointer + kept, (size - kept) / 4));
}

/* Gives the size of the reply, and the reply. */
static size_t ask(uint8_t kind, uint32_t offset, uint8_t count, const uint8_t **reply)
{
    static struct vpmt_frame frame;
    struct vpmt_agent_port port = {0};
    struct vpmt_agent agent = {node->monitor, .ports[VPMT_HOST_PORT] = &port};
    uint8_t *message = VPMT_MESSAGE(&frame), byte;
    message[0] = kind;
    vpmt_put32(message + VPMT_AT_TAG, 1);
    vpmt_put32(message + VPMT_AT_OFFSET, offset);
    message[VPMT_AT_COUNT] = count;
    vpmt_agent_feed(&agent, VPMT_HOST_PORT, frame.bytes, vpmt_frame_seal(&frame, VPMT_AT_ROUTE));
    size_t size = frame.fill = 0;
    while (size == 0 && vpmt_agent_poll(&agent, VPMT_HOST_PORT, &byte, 1))
        size = vpmt_frame_feed(&frame, byte);
    *reply = message;
    return size;
}

static bool is_served(uint32_t task, uint32_t offset, uint8_t count)
{
    const uint8_t *reply;
    const size_t size = ask(VPMT_ASK_STACK, task << VPMT_STACK_OFFSET_BITS | offset, count, &reply);
    assert_int_equal(reply[0], VPMT_REPLY_STACK);
    if (size == VPMT_AT_DATA)
        return false;
    assert_int_equal(size, VPMT_AT_DATA + count);
    assert_memory_equal(reply + VPMT_AT_DATA, (uint8_t *)(uintptr_t)kernel->pointers[task] + offset,
                        count);
    return true;
}

TEST(a_deep_stack_gets_what_the_others_leave)
{
    use(1, STACK_BYTES);
    freeze();
    assert_copy(1, STACK_BYTES, KEPT_BYTES - 200);
    assert_copy(2, 100, 100);
    assert_copy(3, 100, 100);
}

TEST(deep_stacks_share_alike)
{
    use(1, 48);
    use(2, 3000);
    use(3, 2000);
    vpmt_monitor_halt(node->monitor, "the end", 0);
    assert_copy(1, 48, 48);
    assert_copy(2, 3000, 1000);
    assert_copy(3, 2000, 1000);
}

TEST(the_pointer_that_a_running_task_once_saved_is_not_used)
{
    kernel->current = address_of(&kernel->pointers[2]);
    freeze();
    assert_int_equal(snapshot()->running, 2);
    assert_copy(1, 100, 100);
    assert_copy(2, 0, 0);
}

TEST(a_wild_pointer_is_not_followed)
{
    const uint32_t top = address_of(top_of(1));
    const uint32_t wild[] = {
        0, top, top + 4, top - STACK_BYTES - 4, top - 2, 0xFFFFFFFC, kernel->pointers[2]};
    for (size_t i = 0; i < COUNT_OF(wild); i++) {
        vpmt_monitor_rearm(node->monitor);
        kernel->pointers[1] = wild[i];
        freeze();
        assert_copy(1, 0, 0);
        assert_copy(2, 100, 100);
        assert_false(is_served(1, 0, 4));
    }
}

TEST(nor_is_a_record_that_was_overwritten)
{
    struct vpmt_stack *stacks = (struct vpmt_stack *)(section() + 1);
    stacks[1].pointer_at = address_of(top_of(1));
    stacks[2].top += STACK_BYTES;
    freeze();
    assert_copy(1, 0, 0);
    assert_copy(2, 0, 0);
    assert_copy(3, 100, 100);
    vpmt_monitor_rearm(node->monitor);
    section()->kernel.current_at = address_of(top_of(1));
    freeze();
    assert_copy(3, 0, 0);
}

TEST(the_agent_serves_only_the_used_part_of_a_stack_that_it_was_given)
{
    const uint8_t *status;
    use(1, STACK_BYTES);
    assert_int_equal(ask(VPMT_ASK_STATUS, 0, 0, &status), VPMT_STATUS_BYTES);
    assert_int_equal(status[VPMT_AT_CAPABILITIES], VPMT_SERVES_STACKS);
    assert_false(is_served(1, 0, 4));
    freeze();
    assert_true(is_served(1, 0, VPMT_MOST_DATA));
    assert_true(is_served(1, STACK_BYTES - 5, 5));
    assert_false(is_served(1, 0, VPMT_MOST_DATA + 1));
    assert_false(is_served(1, STACK_BYTES - 5, 6));
    assert_false(is_served(1, STACK_BYTES + 1, 1));
    assert_false(is_served(1, 0xFFFFFF, 2));
    assert_false(is_served(2, 100, 1));
    for (uint32_t task = 0; task < 256; task++)
        assert_int_equal(is_served(task, 0, 4), task >= 1 && task <= FAKE_TASKS);
}

TEST(a_task_that_has_ended_has_no_stack)
{
    vpmt_task_end(node->monitor, 1);
    freeze();
    assert_copy(1, 0, 0);
    assert_true(is_served(2, 0, 4));
    vpmt_task_end(node->monitor, 2);
    assert_copy(2, 100, 100);
    assert_false(is_served(2, 0, 4));
}

TEST(only_the_first_freeze_counts_and_rearming_voids_it)
{
    freeze();
    use(1, 200);
    freeze();
    assert_copy(1, 100, 100);
    vpmt_monitor_rearm(node->monitor);
    assert_false(is_served(2, 0, 4));
    boot(); /* which freezes, at the very same time */
    assert_null(snapshot());
}

TEST(a_halt_after_a_freeze_has_none_of_the_tasks_that_have_run_on)
{
    vpmt_monitor_freeze(node->monitor, VPMT_FROZEN_BY_PROGRAM, "look");
    vpmt_monitor_halt(node->monitor, "the end", 0);
    assert_copy(1, 0, 0);
}

TEST(it_outlives_a_reset_after_which_no_stack_is_served)
{
    vpmt_monitor_halt(node->monitor, "the end", 0);
    boot();
    vpmt_stacks_open(node->monitor, NULL, NULL);
    vpmt_monitor_halt(node->monitor, "again", 0);
    assert_copy(1, 100, 100);
    assert_false(is_served(1, 0, 4));
}

TEST(stacks_that_are_kept_get_a_snapshot_after_a_reset)
{
    kernel->current = address_of(&kernel->pointers[3]);
    boot();
    vpmt_stacks_keep(node->monitor);
    assert_int_equal(snapshot()->running, 3);
    assert_copy(1, 100, 100);
    assert_copy(3, 0, 0);
    assert_true(is_served(1, 0, 100));
}

TEST(a_small_region_does_without)
{
    struct fake_node *small = fake_node_open((struct vpmt_config){.size = VPMT_MIN_RESERVE}, 0);
    vpmt_stacks_open(small->monitor, memory, top_of(0));
    vpmt_monitor_halt(small->monitor, "the end", 0);
    assert_int_equal(small->monitor->directory[VPMT_SECTION_STACKS], 0);
    assert_int_equal(small->monitor->status, VPMT_HALTED);
    fake_node_free(small);
}

#define ON_NODE(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_NODE(a_deep_stack_gets_what_the_others_leave),
        ON_NODE(deep_stacks_share_alike),
        ON_NODE(the_pointer_that_a_running_task_once_saved_is_not_used),
        ON_NODE(a_wild_pointer_is_not_followed),
        ON_NODE(nor_is_a_record_that_was_overwritten),
        ON_NODE(the_agent_serves_only_the_used_part_of_a_stack_that_it_was_given),
        ON_NODE(a_task_that_has_ended_has_no_stack),
        ON_NODE(only_the_first_freeze_counts_and_rearming_voids_it),
        ON_NODE(a_halt_after_a_freeze_has_none_of_the_tasks_that_have_run_on),
        ON_NODE(it_outlives_a_reset_after_which_no_stack_is_served),
        ON_NODE(stacks_that_are_kept_get_a_snapshot_after_a_reset),
        ON_NODE(a_small_region_does_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
