/* Counts the instructions of each hook. docs/reference/performance.md explains the table. */
#include "target/ports/common/image.h"
#include "target/ports/cortex-m/startup.h"
#include "tests/bench/firmware/console.h"
#include "tests/bench/firmware/masking.h"
#include "tests/bench/firmware/stopwatch.h"
#include "tests/bench/firmware/tasks.h"

#include <stddef.h>
#include <vpmt/port.h>

/* A ring holds about 5,500 pairs of words. */
enum { PAIRS_TO_FILL = 5900, PAIRS_MEASURED = 32000, FLOOR_WORDS = 16 };

/* Only one of the two is set. */
struct hook {
    void (*plain)(vpmt_monitor *monitor);
    void (*with_bits)(vpmt_monitor *monitor, vpmt_lanes bits);
};

struct tally {
    uint32_t calls, instructions, common, longest;
};

enum { FLOOR, RUNNING, IDLE, LINK_BEGIN, LINK_END, TICK, ROWS };

extern uint32_t vpmt_reserve[]; /* from sections.ld */

static vpmt_monitor *node;
static struct tally tallies[ROWS];

static void empty(vpmt_monitor *monitor)
{
    (void)monitor;
}

static void empty_with_bits(vpmt_monitor *monitor, vpmt_lanes bits)
{
    (void)monitor;
    (void)bits;
}

static void ten_instructions(vpmt_monitor *monitor)
{
    (void)monitor;
    __asm__ volatile(".rept 10\n nop\n .endr");
}

/* The least that any recorder does. */
static void record_bare(vpmt_monitor *monitor)
{
    static uint32_t words[FLOOR_WORDS];
    static struct {
        volatile uint32_t *head, *end;
    } bare = {words, words + FLOOR_WORDS};
    const uint32_t saved = vpmt_port_lock();
    if (__builtin_expect(bare.head != bare.end, 1)) {
        *bare.head = vpmt_port_clock(monitor);
        bare.head++;
    }
    vpmt_port_unlock(saved);
}

static const struct {
    const char *name;
    struct hook hook;
} rows[ROWS] = {
    [FLOOR] = {"  floor     ", {record_bare, NULL}},
    [RUNNING] = {"  running   ", {vpmt_monitor_running, NULL}},
    [IDLE] = {"  idle      ", {vpmt_monitor_idle, NULL}},
    [LINK_BEGIN] = {"  link_begin", {NULL, vpmt_monitor_link_begin}},
    [LINK_END] = {"  link_end  ", {NULL, vpmt_monitor_link_end}},
    [TICK] = {"  tick      ", {vpmt_monitor_tick, NULL}},
};

/* `hook` is volatile so that no call can be inlined. */
static __attribute__((noinline)) uint32_t time_call(const volatile struct hook *hook,
                                                    vpmt_lanes bits)
{
    const uint32_t before = STOPWATCH->value;
    if (hook->plain)
        hook->plain(node);
    else
        hook->with_bits(node, bits);
    return instructions_in(before - STOPWATCH->value);
}

static uint32_t net_cost(const struct hook *hook, vpmt_lanes bits)
{
    static const struct hook empties[] = {{empty, NULL}, {NULL, empty_with_bits}};
    return time_call(hook, bits) - time_call(&empties[!hook->plain], bits);
}

static uint32_t bytes_in(const volatile struct vpmt_log *log)
{
    return log->laps * (log->layout.end - log->layout.start) + log->head - log->layout.start;
}

static uint32_t bytes_logged(void)
{
    return bytes_in(&node->processor.log) + bytes_in(&node->first_bank.log);
}

/* Changes with each checkpoint, and each period of the peak. */
static uint32_t rare_work(void)
{
    return node->processor.log.count + node->first_bank.log.count + node->period_start;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void measure(int row, vpmt_lanes bits)
{
    struct tally *tally = &tallies[row];
    const uint32_t before = rare_work(), marker = node->first_bank.log.marker,
                   cost = net_cost(&rows[row].hook, bits);
    tally->calls++;
    tally->instructions += cost;
    tally->longest = larger(tally->longest, cost);
    if (rare_work() == before && node->first_bank.log.marker == marker)
        tally->common = larger(tally->common, cost);
}

static void fill_rings(void)
{
    for (int pair = 0; pair < PAIRS_TO_FILL; pair++) {
        vpmt_monitor_running(node);
        vpmt_monitor_link_begin(node, VPMT_INPUT(0));
        vpmt_monitor_idle(node);
        vpmt_monitor_link_end(node, VPMT_INPUT(0));
        vpmt_monitor_tick(node);
    }
    if (!node->processor.log.laps || !node->first_bank.log.laps)
        console_exit("the rings are not full; raise PAIRS_TO_FILL\n");
}

/* One link at a time, and each of the eight bits in turn. Returns the bytes logged. */
static uint32_t run_usual_load(void)
{
    fill_rings();
    const uint32_t before = bytes_logged();
    for (uint32_t pair = 0; pair < PAIRS_MEASURED; pair++) {
        const vpmt_lanes bit =
            pair / VPMT_LINKS % 2 ? VPMT_INPUT(pair % VPMT_LINKS) : VPMT_OUTPUT(pair % VPMT_LINKS);
        measure(RUNNING, 0);
        measure(LINK_BEGIN, bit);
        measure(IDLE, 0);
        measure(LINK_END, bit);
        if (pair % 16 == 0)
            measure(TICK, 0);
    }
    return bytes_logged() - before;
}

void vpmt_fault_handler(void)
{
    console_exit("the processor took a fault\n");
}

int main(void)
{
    static const struct vpmt_config config = {.size = VPMT_DEFAULT_RESERVE, .clock_hz = 25000000};
    static const struct hook known = {ten_instructions, NULL};
    STOPWATCH->reload = UINT32_MAX;
    STOPWATCH->enabled = 1;
    node = vpmt_monitor_open(vpmt_reserve, &config);
    if (net_cost(&known, 0) != 10)
        console_exit("the timer does not count instructions; run with -icount shift=10\n");

    for (int word = 0; word < FLOOR_WORDS; word++)
        measure(FLOOR, 0);
    const uint32_t bytes = run_usual_load();

    console_text("Instructions, " BUILD_NAME "\n               common     mean  longest\n");
    for (int row = 0; row < ROWS; row++) {
        console_text(rows[row].name);
        console_number(tallies[row].common);
        console_ratio(tallies[row].instructions, tallies[row].calls);
        console_number(tallies[row].longest);
        console_text("\n");
    }
    console_text("  bytes an event     ");
    console_ratio(bytes, 4 * PAIRS_MEASURED);
    console_text("\n\n");
    tasks_report(vpmt_reserve);
    masking_report(vpmt_reserve);
    snapshot_report(vpmt_reserve);
    console_exit(NULL);
}
