/* --wait with the real verdict, on nodes that run on while they are read. All time is simulated. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/random.h"
#include "base/units.h"
#include "host/cmd/look.h"
#include "tests/support/serial_rig.h"

#include <vpmt/region_v1.h>

#define PIPE "pipe p 2\n"
#define RELAYED_BUS "node n[3]\nlink host n[2]\nbus b n.1\n"
#define NEVER INT64_MAX

static struct serial_rig rig;

static struct {
    uint64_t seed;
    void (*step)(void); /* of the programs, until `hangs_at` */
    void (*hang)(void);
    void (*heartbeat)(void); /* which outlasts the hang; may be NULL */
    int64_t longest_step, hangs_at, finishes_at;
    int64_t frozen_at;
    uint64_t received_by_hang, received_by_freeze;
    unsigned steps, suspicions;
    struct hang last;
} world;

static vpmt_monitor *monitor_of(uint32_t node)
{
    return serial_rig_monitor(&rig, node);
}

static struct hang count_suspicions(struct raw_regions *look)
{
    world.last = look_for_hang(look);
    world.suspicions += world.last.identity != 0;
    return world.last;
}

static void go_on(struct serial_rig *own)
{
    const int64_t now = lines_now(own->lines);
    if (monitor_of(0)->frozen) {
        world.frozen_at = now;
        world.received_by_freeze = own->received;
        return;
    }
    for (uint32_t node = 0; now >= world.finishes_at && node < own->network.net->nodes.count;
         node++)
        vpmt_monitor_finish(monitor_of(node));
    if (now < MIN(world.hangs_at, world.finishes_at)) {
        world.step();
        world.received_by_hang = own->received;
    } else if (now >= world.hangs_at && world.hang) {
        world.hang();
        world.hang = NULL;
    }
    if (world.heartbeat && now < world.finishes_at)
        world.heartbeat();
    world.steps++;
    own->act = go_on;
    own->act_at_time = now + 1 + (int64_t)random_below(&world.seed, (uint64_t)world.longest_step);
}

static void begin(const char *description, uint64_t seed)
{
    /* With no samples and no description, the verdict would at first know of no wire. */
    const bool is_unmet = seed % 8 >= 4;
    (is_unmet ? serial_rig_open_unsynced : serial_rig_open)(&rig, description);
    rig.options.waits = true;
    rig.options.find_hang = count_suspicions;
    rig.description = is_unmet ? NULL : "app.net";
    rig.act = go_on;
    memset(&world, 0, sizeof world);
    world.seed = seed;
    world.longest_step = (seed % 2 ? 4 : 100) * NS_PER_MS;
    world.hangs_at = NEVER;
    world.finishes_at = 600 * NS_PER_S;
}

static void collect(void)
{
    assert_true(serial_rig_collect(&rig));
    assert_int_equal(rig.region_count, rig.network.net->nodes.count);
}

/* The frozen regions, in the nodes' own memory, give the hang that ended the wait. */
static void assert_trace_names_the_hang(void)
{
    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, NULL);
    assert_ok(raw_regions_describe(&raw, "app.net", &error));
    for (size_t node = 0; node < rig.network.net->nodes.count; node++)
        assert_ok(raw_regions_scan(&raw, rig.network.boards[node].region,
                                   rig.network.boards[node].region_size, "memory", &error));
    const struct hang hang = look_for_hang(&raw);
    raw_regions_free(&raw);
    assert_int_not_equal(hang.identity, 0);
    assert_int_equal(hang.identity, world.last.identity);
    assert_near(hang.time, world.hangs_at, 3 * world.longest_step);
}

static double share_until_hang(void)
{
    return (double)world.received_by_hang * 10 / LINES_DEFAULT_BAUD /
           ((double)MIN(world.hangs_at, world.finishes_at) / 1e9);
}

/* ---- Two nodes with no tasks, which take turns ---- */

static uint32_t link_of(uint32_t node)
{
    return node == 1 && rig.network.net->buses.count == 0 ? 3 : 1;
}

static void await_turn(uint32_t node)
{
    const bool is_on_bus = rig.network.net->buses.count > 0;
    vpmt_monitor *monitor = monitor_of(node);
    vpmt_monitor_link_begin(monitor, VPMT_INPUT(link_of(node)));
    vpmt_monitor_wait_on(monitor, VPMT_INPUT(link_of(node)),
                         VPMT_WAIT_CLIENT | (is_on_bus ? VPMT_WAIT_RECEIVE : 0), !node, 0x100);
    vpmt_monitor_idle(monitor);
}

static void take_turn(void)
{
    const uint32_t node = world.steps % 2;
    vpmt_monitor_running(monitor_of(node));
    vpmt_monitor_clear_waits(monitor_of(node));
    vpmt_monitor_link_end(monitor_of(node), VPMT_INPUT(link_of(node)));
    await_turn(!node);
}

static void drop_turn(void)
{
    await_turn(!(world.steps % 2));
}

static void begin_turns(const char *network, const char *monitor, uint64_t seed)
{
    char *description = string_printf("%smonitor %s\n", network, monitor);
    begin(description, seed);
    free(description);
    world.step = take_turn;
    world.hang = drop_turn;
}

TEST(a_deadlock_ends_the_wait_and_nothing_before_it_does)
{
    static const char *const monitors[] = {"reserve=4K", "reserve=16K events=on",
                                           "reserve=8K mode=stop", ""};
    for (uint64_t seed = 0; seed < 4 * COUNT_OF(monitors); seed++) {
        begin_turns(seed & 2 ? RELAYED_BUS : PIPE, monitors[seed / 4], seed);
        rig.wires.noise = seed % 3 ? 0 : 0.0005;
        world.hangs_at = 10 * NS_PER_S + (int64_t)random_below(&world.seed, 20 * NS_PER_S);
        collect();
        assert_in_range(world.frozen_at - world.hangs_at, 0, (seed & 2 ? 120 : 30) * NS_PER_S);
        assert_trace_names_the_hang();
        serial_rig_close(&rig);
    }
}

TEST(nodes_that_only_seem_to_wait_for_each_other_are_left_alone)
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        begin_turns(PIPE, "", seed);
        world.finishes_at = 200 * NS_PER_S;
        collect();
        assert_true(world.frozen_at >= world.finishes_at);
        assert_true(world.suspicions >= 2);
        assert_true(share_until_hang() < 0.25);
        serial_rig_close(&rig);
    }
}

TEST(the_collection_does_not_read_again_what_the_last_look_read)
{
    begin_turns(PIPE, "", 1);
    world.hangs_at = 40 * NS_PER_S;
    collect();
    assert_true(monitor_of(1)->processor.log.laps > 0);
    assert_in_range(rig.received - world.received_by_freeze, 1, 2 * VPMT_DEFAULT_RESERVE / 5);
    serial_rig_close(&rig);
}

/* ---- A kernel's tasks ---- */

enum { AB = 1, BA, BLINK };

static void switch_to(uint32_t task)
{
    vpmt_task_wake(monitor_of(0), task, VPMT_OTHER_TASKS, 0);
    vpmt_task_switch(monitor_of(0), task);
}

static void block(uint32_t objects, uint32_t flags)
{
    vpmt_task_block(monitor_of(0), VPMT_CALLER,
                    &(struct vpmt_task_wait){.objects = objects, .flags = flags});
    vpmt_monitor_idle(monitor_of(0));
}

static uint32_t lock_of(uint32_t task)
{
    return vpmt_object(monitor_of(0), task, VPMT_OBJECT_MUTEX);
}

static void use_locks(void)
{
    switch_to(AB + world.steps % 2);
    for (int i = 0; i < 4; i++)
        vpmt_task_used(monitor_of(0), lock_of(AB + i % 2), i < 2 ? VPMT_RECEIVED : VPMT_SENT);
    block(0, VPMT_WAIT_TIMER);
}

static void cross_locks(void)
{
    for (uint32_t task = AB; task <= BA; task++) {
        switch_to(task);
        vpmt_task_used(monitor_of(0), lock_of(task), VPMT_RECEIVED);
        block(lock_of(AB + BA - task), 0);
    }
}

static void await_work(void)
{
    for (uint32_t task = AB; task <= BA; task++) {
        switch_to(task);
        block(vpmt_object(monitor_of(0), 100 + task, VPMT_OBJECT_QUEUE), 0);
    }
}

static void blink(void)
{
    switch_to(BLINK);
    block(0, VPMT_WAIT_TIMER);
}

static void begin_kernel(uint64_t seed, void (*hang)(void))
{
    begin(seed & 2 ? "node a\nmonitor\n" : "node a\nmonitor reserve=16K\n", seed);
    vpmt_tasks_open(monitor_of(0), 0);
    vpmt_monitor_start(monitor_of(0));
    static const char *const names[] = {"ab", "ba", "blink"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        vpmt_task_make(monitor_of(0), VPMT_TASK_THREAD, names[i], 0, 1);
    world.step = use_locks;
    world.hang = hang;
    world.heartbeat = blink;
    world.hangs_at = 20 * NS_PER_S;
}

TEST(a_heartbeat_does_not_hide_a_deadlock_of_two_tasks)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        begin_kernel(seed, cross_locks);
        collect();
        assert_in_range(world.frozen_at - world.hangs_at, 0, 30 * NS_PER_S);
        assert_trace_names_the_hang();
        serial_rig_close(&rig);
    }
}

TEST(an_idle_kernel_is_left_alone_and_looked_at_ever_less)
{
    begin_kernel(0, await_work);
    collect();
    assert_true(world.frozen_at >= world.finishes_at);
    assert_int_equal(world.suspicions, 0);
    assert_true(world.received_by_freeze * 10 < LINES_DEFAULT_BAUD * 600 / 10);
    serial_rig_close(&rig);
}

TEST(polling_many_nodes_takes_a_bounded_share_of_the_line)
{
    begin_turns("pipe p 40\n", "reserve=2K", 0);
    world.finishes_at = 300 * NS_PER_S;
    collect();
    assert_true(share_until_hang() < 0.25);
    serial_rig_close(&rig);
}

/* ---- Version 1: two agents that serve a released deadlock, as it was before its freeze ---- */

enum { OLD_SIZE = 4096 };

static struct {
    struct byte_line line;
    struct buffer frozen, replies;
    uint32_t regions[2][OLD_SIZE / 4];
    struct vpmt_frame request;
    int64_t now;
} old;

static void answer_as_version_1(size_t size)
{
    uint8_t *message = VPMT_MESSAGE(&old.request);
    const uint32_t node = (size - VPMT_AT_ROUTE) % 2, link = node ? 3 : 1;
    const struct vpmt_v1_region *region = (const void *)old.regions[node];
    if (message[0] == VPMT_ASK_FREEZE)
        memcpy(old.regions, old.frozen.data, sizeof old.regions);
    if (message[0] == VPMT_ASK_READ) {
        size = VPMT_AT_DATA + message[VPMT_AT_COUNT];
        memcpy(message + VPMT_AT_DATA, (const char *)region + vpmt_get32(message + VPMT_AT_OFFSET),
               size - VPMT_AT_DATA);
        message[0] = VPMT_REPLY_DATA;
    } else {
        const uint8_t status[] = {node,
                                  0,
                                  0,
                                  0,
                                  1,
                                  size > VPMT_AT_ROUTE ? link : VPMT_NO_LINK_V1,
                                  1 << link,
                                  region->status,
                                  region->frozen};
        memcpy(message + VPMT_AT_ID, status, sizeof status);
        size = VPMT_STATUS_BYTES_V1;
        message[0] = VPMT_REPLY_STATUS;
    }
    struct vpmt_frame reply = old.request;
    buffer_add(&old.replies, reply.bytes, vpmt_frame_seal(&reply, size));
}

static bool write_old(struct byte_line *line, const void *bytes, size_t size, struct error *error)
{
    for (size_t i = 0; i < size; i++) {
        const size_t message_size = vpmt_frame_feed(&old.request, ((const uint8_t *)bytes)[i]);
        if (message_size > 0)
            answer_as_version_1(message_size);
    }
    return old.now < 60 * NS_PER_S || fail(error, "%s waited for too long", line->name);
}

static bool read_old(struct byte_line *line, void *bytes, size_t room, int64_t deadline,
                     size_t *size, struct error *error)
{
    (void)error;
    *size = MIN(room, old.replies.size);
    memcpy(bytes, buffer_text(&old.replies), *size);
    if (*size > 0)
        memmove(old.replies.data, old.replies.data + *size, old.replies.size -= *size);
    old.now = *size > 0 ? old.now + (int64_t)*size * 10 * NS_PER_S / line->baud : deadline;
    return true;
}

static int64_t old_now(struct byte_line *line)
{
    (void)line;
    return old.now;
}

static void close_old(struct byte_line *line)
{
    (void)line;
    buffer_free(&old.replies);
    buffer_free(&old.frozen);
}

TEST(a_deadlock_in_regions_of_version_1_ends_the_wait)
{
    struct error error;
    assert_ok(
        file_read(source_path("tests/released/wrapped-v1.bin"), SIZE_MAX, &old.frozen, &error));
    memcpy(old.regions, old.frozen.data, sizeof old.regions);
    for (int node = 0; node < 2; node++)
        ((struct vpmt_v1_region *)old.regions[node])->frozen = VPMT_NOT_FROZEN;
    old.line = (struct byte_line){read_old, write_old, old_now, close_old, "it", 115200, false};
    const struct source_options options = {.timeout = NS_PER_S,
                                           .waits = true,
                                           .find_hang = count_suspicions,
                                           .output = "-",
                                           .interrupted = &(sig_atomic_t){0}};
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    assert_ok(serial_collect(&raw, &old.line, &options, &error));
    assert_int_not_equal(world.last.identity, 0);
    assert_int_equal(look_for_hang(&raw).identity, world.last.identity);
    raw_regions_free(&raw);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deadlock_ends_the_wait_and_nothing_before_it_does),
        cmocka_unit_test(nodes_that_only_seem_to_wait_for_each_other_are_left_alone),
        cmocka_unit_test(the_collection_does_not_read_again_what_the_last_look_read),
        cmocka_unit_test(a_heartbeat_does_not_hide_a_deadlock_of_two_tasks),
        cmocka_unit_test(an_idle_kernel_is_left_alone_and_looked_at_ever_less),
        cmocka_unit_test(polling_many_nodes_takes_a_bounded_share_of_the_line),
        cmocka_unit_test(a_deadlock_in_regions_of_version_1_ends_the_wait),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
