/* Files of each released format version, which every later version must read as they are.
 * Never write them again. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/file.h"
#include "base/output.h"
#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/loopback.h"
#include "tests/support/recorded_agents.h"

#include <sys/socket.h>
#include <vpmt/region.h>

#define assert_reports(path, ...) assert_reports_all(path, (const char *[]){__VA_ARGS__, NULL})

static void assert_reports_all(const char *path, const char *const *facts)
{
    const char *json = run_expecting(0, "vpmt-report", path, "--json");
    for (; *facts; facts++)
        assert_contains(json, *facts);
}

static void collect(const char *source)
{
    run_expecting(0, "vpmt-collect", source_path(source), "-o", "run.vpmt");
}

static void assert_is_the_run_of_version_1(const char *path)
{
    assert_reports(
        path, "\"messages\": 600", "\"bytes\": 2400",
        "\"name\": \"p[0]\", \"status\": \"halted\", \"busy_ns\": 30048000, \"unknown_ns\": 0",
        "\"reason\": \"worn out\", \"source\": \"v1.c:13\"",
        "\"name\": \"p[1]\", \"status\": \"blocked\", \"busy_ns\": 6007",
        "\"link\": 3, \"peer\": \"p[0]\", \"source\": \"v1.c:14\"",
        "\"name\": \"p[2]\", \"status\": \"finished\", \"busy_ns\": 9004",
        "v1.c:9" /* from the event log */);
}

TEST(regions_of_version_1_are_collected)
{
    collect("tests/released/regions-v1.bin");
    assert_is_the_run_of_version_1("run.vpmt");
}

TEST(a_trace_of_version_1_opens)
{
    assert_is_the_run_of_version_1(source_path("tests/released/run-v1.vpmt"));
}

/* It sent itself five messages, and aborted with a receive open. Its program is not kept. */
TEST(an_mpi_rank_of_version_1_is_collected)
{
    collect("tests/released/rank-v1.bin");
    assert_reports(
        "run.vpmt", "\"origin\": \"MPI\"", "\"messages\": 5,", "\"bytes\": 80,",
        "\"name\": \"rank0\", \"status\": \"halted\", \"busy_ns\": 10209, \"unknown_ns\": 0",
        "\"reason\": \"it called MPI_Abort with code 5\", \"source\": \"v1+0x12ba\"",
        "receive of 16 B from rank0 at v1+0x12a2", "\"MPI_Barrier\"");
}

/* In each round p[0] works for 100 us and sends a word to p[1], which works for 300 us. Then both
 * receive. */
static void assert_is_deadlock_after_20_rounds(void)
{
    assert_reports("run.vpmt", "\"duration_ns\": 6067000,", "\"messages\": 20,",
                   "\"name\": \"p[0]\", \"status\": \"blocked\", \"busy_ns\": 2003000,",
                   "\"name\": \"p[1]\", \"status\": \"blocked\", \"busy_ns\": 6003000,",
                   "\"link\": 1, \"peer\": \"p[1]\", \"source\": \"v1.c:12\"",
                   "\"kind\": \"deadlock\", \"nodes\": [\"p[0]\", \"p[1]\"]");
}

TEST(a_memory_folder_of_version_1_is_collected)
{
    unlink("run.vpmt");
    const char *said = run_expecting(0, "vpmt-collect", source_path("tests/released/memory-v1"));
    assert_null(strstr(said, "warning"));
    assert_is_deadlock_after_20_rounds();
}

TEST(agents_of_wire_version_1_are_collected)
{
    const struct listener listener = listen_on_loopback("tcp");
    const pid_t collector =
        start_logged((const char *[]){"vpmt-collect", listener.source, NULL}, "said");
    const int client = accept(listener.socket, NULL, NULL);
    recorded_agents_answer(source_path("tests/released/wire-v1.bin"), client);
    assert_int_equal(process_wait(collector), 0);
    close(client);
    close(listener.socket);
    assert_is_deadlock_after_20_rounds();
}

/* The same program, for 5,000 rounds in a reserve of 4 KB. */
TEST(wrapped_logs_of_version_1_keep_their_totals)
{
    collect("tests/released/wrapped-v1.bin");
    assert_reports("run.vpmt", "\"duration_ns\": 1516800000,", "\"messages\": 5000,",
                   "\"busy_ns\": 500800000, \"unknown_ns\": 0",
                   "\"busy_ns\": 1500800000, \"unknown_ns\": 0", "\"kind\": \"deadlock\"");
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt", "--nodes"),
                    "Only the overview survives on 2 nodes between 0 s and 1.473 s");
}

/* It ran for 3 ms in every 10, forty times, and otherwise waited to receive on link 1. */
TEST(a_sampled_transputer_of_version_1_is_collected)
{
    collect("tests/released/sampled-v1.bin");
    assert_reports("run.vpmt", "\"origin\": \"sampled\"", "\"duration_ns\": 393120000,",
                   "\"status\": \"blocked\", \"busy_ns\": 119700000, \"unknown_ns\": 0",
                   "\"process\": 0, \"any\": true, \"link\": 1");
}

/* One rank sends with tag 7, and the other receives with tag 8. On links, that would be a transfer.
 */
TEST(a_trace_of_version_1_has_the_capabilities_of_its_origin)
{
    assert_reports(source_path("tests/released/job-v1.vpmt"), "\"kind\": \"deadlock\"",
                   "with tags or communicators that differ");
}

/* With no C library, so a copy that the compiler makes a call of memcpy() fails too. */
TEST(firmware_written_for_the_first_release_builds_unchanged)
{
    static const char *const compilers[] = {"arm-none-eabi-gcc -mthumb -mcpu=cortex-m0",
                                            "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32"};
    static const char *const levels[] = {"-O0", "-Os", "-O2"};
    static const char script[] =
        "$1 $2 -std=c99 -pedantic -Wall -Wextra -Werror -ffreestanding -nostdlib -e main "
        "-I\"$0/target/include\" \"$0/tests/released/firmware-v1.c\" \"$0\"/target/monitor/*.c "
        "-lgcc";
    for (size_t i = 0; i < COUNT_OF(compilers) * COUNT_OF(levels); i++)
        run_expecting(0, "sh", "-c", script, source_path("."), compilers[i % COUNT_OF(compilers)],
                      levels[i / COUNT_OF(compilers)]);
}

TEST(a_newer_dump_gets_only_the_advice_to_upgrade)
{
    struct buffer dump = {0};
    struct error error;
    assert_ok(file_read(source_path("tests/released/rank-v1.bin"), SIZE_MAX, &dump, &error));
    dump.data[offsetof(struct vpmt_region, version)] = VPMT_REGION_VERSION + 1;
    assert_ok(output_write_file("newer.bin", dump.data, dump.size, &error));
    buffer_free(&dump);
    const char *said = run_expecting(1, "vpmt-collect", "newer.bin", "-o", "newer.vpmt");
    assert_contains(said,
                    "upgrade VPMT\nvpmt-collect: error: no region that was found can be used");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_of_version_1_are_collected),
        cmocka_unit_test(an_mpi_rank_of_version_1_is_collected),
        cmocka_unit_test(a_memory_folder_of_version_1_is_collected),
        cmocka_unit_test(agents_of_wire_version_1_are_collected),
        cmocka_unit_test(wrapped_logs_of_version_1_keep_their_totals),
        cmocka_unit_test(a_sampled_transputer_of_version_1_is_collected),
        cmocka_unit_test(a_trace_of_version_1_opens),
        cmocka_unit_test(a_trace_of_version_1_has_the_capabilities_of_its_origin),
        cmocka_unit_test(firmware_written_for_the_first_release_builds_unchanged),
        cmocka_unit_test(a_newer_dump_gets_only_the_advice_to_upgrade),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
