/* vpmt-collect through a mock GDB server, on a node that goes on whenever it is resumed. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/fake_node.h"
#include "tests/support/gdb_server.h"

#include <unistd.h>
#include <vpmt/tasks.h>

enum { TICK_HZ = 100, PERIOD_US = 1000000 / TICK_HZ, PC = 0x80001234, RAM_BASE = 0x20000000 };

static struct fake_node *node;
static struct gdb_server server;
static uint32_t worker;

static void tick(void)
{
    node->time += PERIOD_US;
    vpmt_tasks_tick(node->monitor);
}

static void sleep_worker(void)
{
    vpmt_task_block(node->monitor, worker, &(struct vpmt_task_wait){.flags = VPMT_WAIT_TIMER});
    vpmt_monitor_idle(node->monitor);
}

static void wake_worker(void)
{
    vpmt_task_wake(node->monitor, worker, VPMT_OTHER_TASKS, 0);
    vpmt_task_switch(node->monitor, worker);
}

/* Its task has worked for one tick in every ten, for a second, and has just woken again. */
static void boot(enum gdb_server_kind kind, void (*run)(void))
{
    node = fake_node_start((struct vpmt_config){.size = 8192, .tick_hz = TICK_HZ}, 5);
    vpmt_tasks_open(node->monitor, 2);
    vpmt_monitor_start(node->monitor);
    worker = vpmt_task_make(node->monitor, VPMT_TASK_THREAD, "worker", 0, 1);
    for (int i = 0; i < TICK_HZ; i++) {
        (i % 10 == 0 ? wake_worker : sleep_worker)();
        tick();
    }
    wake_worker();
    server = (struct gdb_server){.kind = kind,
                                 .memory = (uint8_t *)node->memory,
                                 .base = RAM_BASE,
                                 .size = sizeof node->memory,
                                 .run = run,
                                 .pc = PC};
}

/* Gives what the collector said, and how the node ended. */
static const char *probe(const char *option, struct run_node *ended, const char *source)
{
    struct error error;
    unlink("run.vpmt");
    const char *said = unwrapped(run_expecting(0, "vpmt-collect", gdb_server_start(&server),
                                               "--address", "0x20000000", option));
    gdb_server_finish(&server);
    fake_node_free(node);
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    *ended = trace_run(trace)->nodes.items[0];
    assert_string_equal(ended->source, source);
    trace_close(trace);
    assert_false(server.has_read_while_running || server.is_stuck);
    return said;
}

TEST(a_node_that_ticks_has_its_place_after_one_short_run)
{
    static const enum gdb_server_kind kinds[] = {LIKE_OPENOCD, LIKE_QEMU_7, LIKE_PYOCD};
    for (size_t i = 0; i < 4 * COUNT_OF(kinds); i++) {
        struct run_node ended;
        boot(kinds[i / 4], tick);
        server.is_risc_v = i & 1;
        server.lacks_p = i & 2;
        assert_null(strstr(probe(NULL, &ended, "0x80001234"), "warning"));
        assert_false(ended.has_lost_tick || server.is_halted);
        assert_int_equal(server.resumes, 2);
    }
}

TEST(a_server_that_describes_no_registers_gives_no_place)
{
    struct run_node ended;
    boot(LIKE_OPENOCD, tick);
    server.pc = 0;
    probe(NULL, &ended, "");
    assert_int_equal(ended.status, NODE_RUNNING);
}

/* --append decodes the copy that it has written, so that must keep what the probe saw. */
TEST(a_node_at_work_with_no_tick_has_its_interrupts_masked)
{
    struct run_node ended;
    boot(LIKE_QEMU_7, NULL);
    const char *said = probe("--append", &ended, "0x80001234");
    assert_true(ended.has_lost_tick && !server.is_halted);
    assert_contains(said, "ends at 1 s; how long ago that was is not known");
    assert_contains(said, "masked");
}

TEST(a_node_asleep_with_no_tick_is_no_fault_but_its_time_is_in_doubt)
{
    struct run_node ended;
    boot(LIKE_PYOCD, NULL);
    sleep_worker();
    assert_contains(probe(NULL, &ended, ""), "was asleep, with no tick");
    assert_false(ended.has_lost_tick || server.is_halted);
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults");
}

TEST(a_target_at_a_breakpoint_is_not_run_and_has_lost_no_tick)
{
    struct run_node ended;
    boot(LIKE_OPENOCD, NULL);
    server.is_halted = server.is_at_breakpoint = true;
    probe(NULL, &ended, "0x80001234");
    assert_false(ended.has_lost_tick);
    assert_int_equal(server.resumes, 0);
}

enum { HEALTHY_RESUMES = 2 }; /* of the first look */

static void spin_after_first_look(void)
{
    if (server.resumes <= HEALTHY_RESUMES) {
        sleep_worker();
        tick();
        wake_worker();
        return;
    }
    node->time += 1;
}

TEST(a_wait_ends_once_two_looks_have_seen_the_hang)
{
    struct run_node ended;
    boot(LIKE_QEMU_8, spin_after_first_look);
    server.is_persistent = true;
    assert_contains(probe("--wait", &ended, "0x80001234"), "masked");
    assert_false(server.is_halted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_that_ticks_has_its_place_after_one_short_run),
        cmocka_unit_test(a_server_that_describes_no_registers_gives_no_place),
        cmocka_unit_test(a_node_at_work_with_no_tick_has_its_interrupts_masked),
        cmocka_unit_test(a_node_asleep_with_no_tick_is_no_fault_but_its_time_is_in_doubt),
        cmocka_unit_test(a_target_at_a_breakpoint_is_not_run_and_has_lost_no_tick),
        cmocka_unit_test(a_wait_ends_once_two_looks_have_seen_the_hang),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
