/* vpmt-collect through a mock GDB server, and from raw dumps. */
#include "tests/support/test.h"

#include "base/output.h"
#include "base/process.h"
#include "base/random.h"
#include "base/units.h"
#include "tests/support/background.h"
#include "tests/support/fake_node.h"
#include "tests/support/gdb_server.h"

#include <unistd.h>

enum { RAM_BASE = 0x20000000, RAM_BYTES = 400 << 10, TOP = RAM_BYTES - VPMT_DEFAULT_RESERVE };

static uint32_t rams[2][RAM_BYTES / 4];
static struct gdb_server servers[2];
static uint32_t options; /* of the boards' monitors */

static void save(const char *path, const void *bytes, size_t size)
{
    struct error error;
    assert_ok(output_write_file(path, bytes, size, &error));
}

/* RAM full of noise, with a region at `offset`. The node changes state `changes` times. */
static struct vpmt_region *run_board(int board, size_t offset, uint32_t id, int changes)
{
    uint64_t seed = id + 1;
    for (size_t i = 0; i < COUNT_OF(rams[board]); i++)
        rams[board][i] = (uint32_t)random_next(&seed);
    struct fake_node *node =
        fake_node_start((struct vpmt_config){.id = id, .options = options}, 77);
    fake_node_churn(node, &seed, changes, 100);
    const uint32_t site = vpmt_monitor_site(node->monitor, "done", "app.c", 3);
    for (int i = 0; i < changes / 10; i++)
        vpmt_monitor_event(
            node->monitor,
            &(struct vpmt_event){.what = VPMT_EVENT_WHAT(VPMT_EVENT_MARK, site), .tag = i});
    vpmt_monitor_finish(node->monitor);
    struct vpmt_region *region = memcpy(&rams[board][offset / 4], node->memory, node->config.size);
    fake_node_free(node);
    save(board ? "1.bin" : "0.bin", region, region->config.size);
    servers[board] = (struct gdb_server){
        .memory = (uint8_t *)rams[board], .base = RAM_BASE, .size = RAM_BYTES, .packet_size = 4096};
    return region;
}

#define probe(exit_code, ...)                                                                      \
    finish(run_expecting(exit_code, "vpmt-collect", gdb_server_start(&servers[0]), __VA_ARGS__))
#define AT_BASE "--address", "0x20000000"

static const char *finish(const char *output)
{
    gdb_server_finish(&servers[0]);
    return output;
}

/* `second` may be NULL. */
static void assert_same_as_dumps(const char *first, const char *second)
{
    run_expecting(0, "vpmt-collect", "-o", "dumped.vpmt", first, second);
    run_expecting(0, "cmp", "dumped.vpmt", "run.vpmt");
}

TEST(a_probe_gives_what_a_dump_gives_and_the_target_runs_on)
{
    static const size_t packet_sizes[] = {0, 0x45, 0x4000};
    for (size_t i = 0; i < 2 * COUNT_OF(packet_sizes); i++) {
        run_board(0, 0, 0, i < 4 ? 500 : 100000);
        servers[0].packet_size = packet_sizes[i / 2];
        servers[0].is_awkward = i % 2;
        probe(0, AT_BASE);
        assert_false(servers[0].is_halted || servers[0].has_read_while_running);
        assert_same_as_dumps("0.bin", NULL);
    }
}

TEST(a_running_target_runs_on_with_every_server_even_after_a_failure)
{
    for (int i = 0; i < 2 * SERVER_KIND_COUNT; i++) {
        run_board(0, 0, 0, 100);
        servers[0].kind = i / 2;
        probe(i % 2, "--address", i % 2 ? "0x20000004" : "0x20000000");
        assert_false(servers[0].is_halted || servers[0].has_read_while_running);
        assert_false(servers[0].is_stuck);
    }
}

TEST(a_halted_target_stays_halted_where_the_server_shows_it)
{
    static const enum gdb_server_kind showing[] = {LIKE_OPENOCD, LIKE_QEMU_7, LIKE_PYOCD};
    for (size_t i = 0; i < 2 * COUNT_OF(showing); i++) {
        run_board(0, 0, 0, 100);
        servers[0].kind = showing[i / 2];
        servers[0].is_halted = servers[0].is_at_breakpoint = true;
        probe(i % 2, "--address", i % 2 ? "0x20000004" : "0x20000000");
        assert_true(servers[0].is_halted && servers[0].is_at_breakpoint);
    }
}

TEST(pyocd_is_read_in_the_pieces_that_it_offers)
{
    unsigned reads[2];
    for (int i = 0; i < 2; i++) {
        run_board(0, 0, 0, 5000);
        servers[0].kind = i ? LIKE_PYOCD : LIKE_OPENOCD;
        probe(0, AT_BASE);
        reads[i] = servers[0].reads;
    }
    assert_int_equal(reads[1], reads[0]);
}

static _Atomic pid_t collector;

static void press_ctrl_c(void)
{
    while (!collector)
        usleep(1000);
    kill(collector, SIGINT);
}

TEST(ctrl_c_ends_a_reading_or_a_search_and_the_target_runs_on)
{
    for (int is_search = 0; is_search <= 1; is_search++) {
        run_board(0, 0, 0, 5000);
        servers[0].kind = LIKE_OPENOCD;
        servers[0].slow_read = 3;
        servers[0].stall = press_ctrl_c;
        collector = 0;
        collector = start_logged((const char *[]){"vpmt-collect", gdb_server_start(&servers[0]),
                                                  is_search ? NULL : AT_BASE, NULL},
                                 "said");
        assert_int_equal(process_wait(collector), 1);
        assert_contains(finish(read_text("said")), "interrupted");
        assert_int_equal(servers[0].reads, is_search ? 3 : 4);
        assert_false(servers[0].is_halted);
    }
}

TEST(every_kind_of_log_is_read_whole)
{
    for (int i = 0; i < 8; i++) {
        options = (i & 1 ? VPMT_EVENTS : 0) | (i & 2 ? VPMT_MODE_STOP : 0);
        run_board(0, 0, 0, i & 4 ? 300 : 60000);
        probe(0, AT_BASE);
        assert_same_as_dumps("0.bin", NULL);
    }
    options = 0;
}

TEST(only_what_is_in_use_is_read)
{
    run_board(0, 0, 0, 100);
    probe(0, AT_BASE);
    assert_in_range(servers[0].bytes_read, 2 * sizeof(struct vpmt_region), 8000);
}

TEST(wrong_data_from_a_sleeping_chip_is_read_again)
{
    for (unsigned every = 3; every <= 5; every++) {
        run_board(0, 0, 0, 5000);
        servers[0].wrong_every = every;
        probe(0, AT_BASE);
        assert_same_as_dumps("0.bin", NULL);
    }
}

TEST(data_that_keeps_changing_or_is_all_zero_is_refused)
{
    run_board(0, 0, 0, 100);
    servers[0].wrong_every = 1;
    assert_contains(probe(1, AT_BASE, "-o", "none.vpmt"), "differs each time");
    assert_false(servers[0].is_halted);
    memset(run_board(0, 0, 0, 100), 0, RAM_BYTES);
    assert_contains(probe(1, AT_BASE, "-o", "none.vpmt"), "asleep");
    assert_int_not_equal(access("none.vpmt", F_OK), 0);
}

TEST(the_region_is_found_without_its_address)
{
    run_board(0, 0x1234 * 4, 0, 100);
    probe(0, "-q");
    assert_same_as_dumps("0.bin", NULL);
    run_board(0, (384 << 10) - VPMT_DEFAULT_RESERVE, 0, 100);
    probe(0, "-q");
    run_board(0, TOP, 0, 100);
    assert_contains(probe(1, "-q"), "give --elf");
    write_text("app.net", "node a memory=400K\nmonitor\n");
    probe(0, "--net", "app.net");
}

static void freeze_at_finish(struct vpmt_region *region)
{
    vpmt_guarded_store(&region->facts_check, &region->frozen_at.low, region->finished.low);
    vpmt_guarded_store(&region->facts_check, &region->frozen, VPMT_FROZEN_BY_PROGRAM);
}

TEST(a_frozen_log_is_marked_as_collected_and_no_other_is_touched)
{
    struct vpmt_region *region = run_board(0, 0, 0, 100);
    probe(0, AT_BASE);
    assert_int_equal(region->collected, 0);
    freeze_at_finish(region);
    probe(0, AT_BASE);
    assert_int_not_equal(region->collected, 0);
    assert_false(servers[0].is_halted);
}

TEST(a_log_is_not_marked_unless_the_trace_is_written)
{
    struct vpmt_region *region = run_board(0, 0, 0, 100);
    freeze_at_finish(region);
    assert_contains(probe(1, AT_BASE, "absent.bin"), "absent.bin");
    assert_contains(probe(1, AT_BASE, "-o", "/dev/full"), "No space");
    write_text("blocked.vpmt.memory", "not a folder");
    assert_contains(probe(1, AT_BASE, "--append", "-o", "blocked.vpmt"), "blocked.vpmt.memory");
    assert_int_equal(region->collected, 0);
    assert_false(servers[0].is_halted);
}

TEST(several_cores_make_one_trace_and_a_lost_one_costs_only_itself)
{
    for (int is_lost = 0; is_lost <= 1; is_lost++) {
        run_board(0, 0, 0, 100);
        run_board(1, 0, 1, 300);
        servers[0].most_reads = 3 * is_lost;
        assert_contains(probe(3 * is_lost, gdb_server_start(&servers[1]), AT_BASE),
                        is_lost ? "closed the connection" : "2 nodes finished");
        gdb_server_finish(&servers[1]);
        write_text("blank.bin", "no region"); /* which makes the trace as partial */
        run_expecting(3 * is_lost, "vpmt-collect", "-o", "dumped.vpmt", "1.bin",
                      is_lost ? "blank.bin" : "0.bin");
        run_expecting(0, "cmp", "dumped.vpmt", "run.vpmt");
    }
}

TEST(appending_adds_boards_and_only_a_sound_reading_replaces_one)
{
    run_board(0, 0, 1, 100);
    probe(0, AT_BASE, "--append");
    run_board(0, 0, 0, 200);
    assert_contains(probe(0, AT_BASE, "--append"), "2 nodes finished");
    run_expecting(0, "cp", "0.bin", "first.bin");
    run_board(0, 0, 1, 300);
    probe(0, AT_BASE, "--append");
    assert_same_as_dumps("first.bin", "0.bin");

    struct vpmt_region *region = run_board(0, 0, 1, 50);
    rams[0][region->processor.log.layout.start / 4] ^= 0x40000000;
    assert_contains(probe(1, AT_BASE, "--append"), "node 1 was not appended");
    assert_same_as_dumps("run.vpmt.memory", NULL);
}

TEST(each_mistake_is_named)
{
    run_board(0, 0, 0, 100);
    assert_contains(probe(1, "--address", "0x10000000"), "cannot read the memory at 0x10000000");
    assert_contains(probe(1, "--address", "0x20000004"), "no region at 0x20000004");
    assert_contains(probe(1, "--elf", "0.bin"), "not an ELF file");
    assert_contains(probe(1, "--rearm"), "needs the agent");
    assert_contains(run_expecting(1, "vpmt-collect", "0.bin", "--wait"), "--wait needs a serial");
    assert_contains(run_expecting(1, "vpmt-collect", ".", "--rearm"), "needs the agent");
    assert_contains(run_expecting(1, "vpmt-collect", "absent", "--wait"), "No such file");
    run_board(0, 0, 0, 100)->processor.log.layout.end = UINT32_MAX;
    assert_contains(probe(1, AT_BASE), "header is damaged");

    const struct listener silent = listen_on_loopback("gdb");
    assert_contains(run_expecting(1, "vpmt-collect", silent.source, "--timeout", "50ms"),
                    "no sound answer");
    assert_contains(run_expecting(1, "vpmt-collect", silent.source, "/dev/null", "--wait"),
                    "another kind of source");
    close(silent.socket);
}

TEST(a_dump_of_all_ram_may_hold_noise_and_the_monitors_constants)
{
    const struct vpmt_region *region = run_board(0, TOP, 0, 1000);
    rams[0][10] = rams[0][11] = rams[0][500] = rams[0][TOP / 4 - 1] = VPMT_MAGIC;
    rams[0][501] = VPMT_REGION_VERSION;
    memcpy(&rams[0][2000], &region->config, sizeof region->config);
    save("ram.img", rams[0], RAM_BYTES);
    run_expecting(0, "vpmt-collect", "ram.img");
    assert_same_as_dumps("0.bin", NULL);
}

TEST(hex_and_s_record_files_get_a_command_that_converts_them)
{
    static const char *const formats[] = {"ihex", "srec"};
    run_board(0, 0, 0, 100);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        run_expecting(0, "objcopy", "-I", "binary", "-O", formats[i], "0.bin", "my dump");
        const char *advice = strstr(run_expecting(1, "vpmt-collect", "my dump"), "objcopy");
        assert_non_null(advice);
        write_text("convert.sh", advice);
        run_expecting(0, "sh", "convert.sh");
        run_expecting(0, "cmp", "my dump.bin", "0.bin");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_gives_what_a_dump_gives_and_the_target_runs_on),
        cmocka_unit_test(a_running_target_runs_on_with_every_server_even_after_a_failure),
        cmocka_unit_test(a_halted_target_stays_halted_where_the_server_shows_it),
        cmocka_unit_test(pyocd_is_read_in_the_pieces_that_it_offers),
        cmocka_unit_test(ctrl_c_ends_a_reading_or_a_search_and_the_target_runs_on),
        cmocka_unit_test(every_kind_of_log_is_read_whole),
        cmocka_unit_test(only_what_is_in_use_is_read),
        cmocka_unit_test(wrong_data_from_a_sleeping_chip_is_read_again),
        cmocka_unit_test(data_that_keeps_changing_or_is_all_zero_is_refused),
        cmocka_unit_test(the_region_is_found_without_its_address),
        cmocka_unit_test(a_frozen_log_is_marked_as_collected_and_no_other_is_touched),
        cmocka_unit_test(a_log_is_not_marked_unless_the_trace_is_written),
        cmocka_unit_test(several_cores_make_one_trace_and_a_lost_one_costs_only_itself),
        cmocka_unit_test(appending_adds_boards_and_only_a_sound_reading_replaces_one),
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(a_dump_of_all_ram_may_hold_noise_and_the_monitors_constants),
        cmocka_unit_test(hex_and_s_record_files_get_a_command_that_converts_them),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
