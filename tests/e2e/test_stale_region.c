/* RAM that still holds the region of earlier firmware, in a dump and through a probe. */
#include "tests/support/test.h"

#include "base/output.h"
#include "host/trace/trace.h"
#include "tests/support/fake_node.h"
#include "tests/support/gdb_server.h"

#include <unistd.h>

enum {
    RAM_BYTES = 512 << 10,
    LARGE = VPMT_DEFAULT_RESERVE,
    SMALL = 16 << 10,
    OLD_US = 5000,
    NEW_US = 200
};

static uint32_t ram[RAM_BYTES / 4];
static struct gdb_server server;

static int clear_ram(void **state)
{
    (void)state;
    memset(ram, 0, sizeof ram);
    server = (struct gdb_server){.kind = LIKE_OPENOCD,
                                 .memory = (uint8_t *)ram,
                                 .base = 0x20000000,
                                 .size = RAM_BYTES,
                                 .packet_size = 4096};
    return 0;
}

/* A run of that length, whose region ends at `top`. It stores only what a monitor would. */
static struct vpmt_region *run(size_t top, struct vpmt_config config, int64_t us, int changes)
{
    uint32_t *region = &ram[(top - config.size) / 4];
    struct fake_node *node = fake_node_start(config, 0);
    memcpy(node->memory, region, config.size);
    node->config.build = (uint32_t)us;
    vpmt_monitor_start(vpmt_monitor_open(node->memory, &node->config));
    fake_node_pass(node, us);
    for (int i = 0; i < changes; i++)
        fake_node_become(node, node->state ^ 1);
    vpmt_monitor_finish(node->monitor);
    memcpy(region, node->memory, config.size);
    fake_node_free(node);
    return (struct vpmt_region *)region;
}

#define sized(bytes) ((struct vpmt_config){.size = (bytes)})

static void assert_is_new_run(void)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    assert_int_equal(trace_run(trace)->duration, NEW_US * 1000);
    trace_close(trace);
}

static const char *probe(int exit_code, const char *description)
{
    unlink("run.vpmt");
    const char *said = run_expecting(exit_code, "vpmt-collect", "-q", gdb_server_start(&server),
                                     description ? "--net" : NULL, description);
    gdb_server_finish(&server);
    assert_false(server.is_halted);
    return said;
}

static const char *dump(int exit_code, const char *description)
{
    struct error error;
    unlink("run.vpmt");
    assert_ok(output_write_file("ram.bin", ram, sizeof ram, &error));
    return run_expecting(exit_code, "vpmt-collect", "-q", "ram.bin", description ? "--net" : NULL,
                         description);
}

static const char *(*const ways[])(int exit_code, const char *description) = {dump, probe};

TEST(two_regions_are_refused_unless_the_description_tells_them_apart)
{
    static const struct {
        size_t old_top, old_size, new_top, new_size;
    } cases[] = {{RAM_BYTES, LARGE, RAM_BYTES, SMALL},
                 {RAM_BYTES, SMALL, RAM_BYTES, LARGE},
                 {SMALL, SMALL, RAM_BYTES, LARGE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        clear_ram(NULL);
        run(cases[i].old_top, sized(cases[i].old_size), OLD_US, 0);
        run(cases[i].new_top, sized(cases[i].new_size), NEW_US, 0);
        write_text("app.net", cases[i].new_size == SMALL
                                  ? "node a memory=512K\nmonitor reserve=16K\n"
                                  : "node a memory=512K\nmonitor\n");
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            assert_contains(ways[way](1, NULL), "nothing shows which is this run's");
            assert_string_equal(ways[way](0, "app.net"), "");
            assert_is_new_run();
        }
    }
}

TEST(a_header_among_the_words_of_another_region_is_the_newer)
{
    run(RAM_BYTES, sized(LARGE), OLD_US, 12000);
    run(RAM_BYTES, sized(SMALL), NEW_US, 0);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        assert_string_equal(ways[way](0, NULL), "");
        assert_is_new_run();
    }
}

TEST(a_mirror_of_the_ram_is_no_second_region)
{
    memcpy(ram, run(RAM_BYTES, sized(LARGE), NEW_US, 0), LARGE);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        assert_string_equal(ways[way](0, NULL), "");
        assert_is_new_run();
    }
}

TEST(a_probe_takes_the_region_that_ticks_and_doubts_one_that_does_not)
{
    run(RAM_BYTES, (struct vpmt_config){.size = LARGE}, OLD_US, 0);
    struct vpmt_region *new =
        run(RAM_BYTES, (struct vpmt_config){.size = SMALL, .tick_hz = 100}, NEW_US, 0);
    server.ticking = new;
    assert_string_equal(probe(0, NULL), "");
    assert_is_new_run();

    clear_ram(NULL);
    run(RAM_BYTES, (struct vpmt_config){.size = LARGE, .tick_hz = 100}, OLD_US, 0);
    assert_contains(probe(0, NULL), "may be left from earlier firmware");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_regions_are_refused_unless_the_description_tells_them_apart),
        cmocka_unit_test_setup(a_header_among_the_words_of_another_region_is_the_newer, clear_ram),
        cmocka_unit_test_setup(a_mirror_of_the_ram_is_no_second_region, clear_ram),
        cmocka_unit_test_setup(a_probe_takes_the_region_that_ticks_and_doubts_one_that_does_not,
                               clear_ram),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
