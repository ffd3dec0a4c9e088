/* Collecting 4,096 full regions from a memory folder, beside copying their bytes. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/trace.h"
#include "sim/network.h"
#include "tests/support/bench.h"
#include "tests/support/description.h"

#include <stdio.h>

#define ROUNDS 6500
#define ROUND_US 1000

/* In each round a node computes for a while, and then sends or receives until the round's end.
 * Gives its running time. */
static int64_t fill_logs(struct board *board, uint32_t id)
{
    uint64_t seed = id;
    int64_t busy = 0;
    board_catch_up(board, 0);
    vpmt_monitor_start(board->monitor);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const int64_t work = (100 + (int64_t)random_below(&seed, 800)) * NS_PER_US;
        const vpmt_lanes bit = (id + round) % 2 ? VPMT_OUTPUT(1) : VPMT_INPUT(3);
        board_catch_up(board, round * ROUND_US * NS_PER_US + work);
        vpmt_monitor_link_begin(board->monitor, bit);
        vpmt_monitor_idle(board->monitor);
        board_catch_up(board, (round + 1) * ROUND_US * NS_PER_US);
        vpmt_monitor_link_end(board->monitor, bit);
        vpmt_monitor_running(board->monitor);
        busy += work;
    }
    vpmt_monitor_finish(board->monitor);
    assert_true(board->monitor->first_bank.log.laps > 0);
    return busy;
}

static int64_t make_folder(void)
{
    struct network network;
    struct error error;
    int64_t busy = 0;
    assert_ok(network_open(&network, described("torus t 64x64\nmonitor"), NETWORK_HOOKED, &error));
    assert_ok(network_sync(&network, VPMT_SYNC_BEFORE, &error));
    for (uint32_t id = 0; id < network.net->nodes.count; id++)
        busy += fill_logs(&network.boards[id], id);
    network.engine.now = ROUNDS * ROUND_US * NS_PER_US;
    network_freeze(&network);
    assert_ok(network_sync(&network, VPMT_SYNC_AFTER, &error));
    assert_ok(network_save(&network, "memory", &error));
    network_free(&network);
    return busy;
}

/* Gives the number of spans, and checks their running time. */
static double count_changes(int64_t busy)
{
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    double changes = 0;
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++) {
        busy -= trace_usage(trace, node, 0, INT64_MAX).busy;
        for_each_track (track, trace_tracks(trace, node)) {
            struct span_cursor cursor = trace_seek(trace, node, track, 0);
            for (struct span span; trace_next_span(&cursor, &span);)
                changes++;
        }
    }
    assert_int_equal(busy, 0);
    trace_close(trace);
    return changes;
}

int main(void)
{
    if (scratch_enter(NULL) != 0)
        return EXIT_FAILURE;
    puts("Collecting 4,096 full 100 KB logs from a memory folder");
    const int64_t busy = make_folder();
    const struct cost copy =
        cost_of(3, "dd", "if=memory/vpmt-memory.bin", "of=copy", "bs=1M", "conv=fsync");
    const struct cost ours = cost_of(3, "vpmt-collect", "memory", "-o", "run.vpmt");
    const double size = file_bytes("run.vpmt");
    bench_at_most("time, over that of copying and syncing the logs", ours.wall / copy.wall, 5,
                  "%.2f s and %.2f s; of CPU, %.2f s and %.2f s", ours.wall, copy.wall, ours.cpu,
                  copy.cpu);
    bench_at_most("memory, over the trace's size", ours.bytes / size, 0.5, "%.0f MB and %.0f MB",
                  ours.bytes / 1e6, size / 1e6);
    bench_at_most("bytes a processor or link change", size / count_changes(busy), 5,
                  "index included");
    return scratch_leave(NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
