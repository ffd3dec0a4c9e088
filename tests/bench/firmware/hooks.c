/* Counts the instructions of each hook. Under -icount shift=10 an instruction takes 1,024 ns,
 * which is 25.6 ticks of the board's timers. docs/reference/performance.md explains the table. */
#include "target/ports/common/image.h"
#include "target/ports/cortex-m/startup.h"
#include "tests/bench/firmware/console.h"

#include <stddef.h>
#include <vpmt/port.h>

#define CLOCK (*(volatile uint32_t *)VPMT_CLOCK_REGISTER)
#define STOPWATCH ((volatile struct timer *)0x40000000)
#define ALL_LINK_BITS (~VPMT_LINK_CLOCK_MASK)

/* A ring holds about 5,800 pairs of words. */
enum { PAIRS_TO_FILL = 5900, PAIRS_MEASURED = 32000, FLOOR_WORDS = 16 };

struct timer {
    uint32_t enabled, value, reload; /* counts down */
};

/* Only one of the two is set. */
struct hook {
    void (*plain)(vpmt_monitor *monitor);
    void (*with_bits)(vpmt_monitor *monitor, uint32_t bits);
};

struct tally {
    uint32_t calls, instructions, common, longest, worst;
};

enum { FLOOR, RUNNING, IDLE, LINK_BEGIN, LINK_END, TICK, ROWS };

extern uint32_t vpmt_reserve[]; /* from sections.ld */

static vpmt_monitor *node;
static struct tally tallies[ROWS];

static void empty(vpmt_monitor *monitor)
{
    (void)monitor;
}

static void empty_with_bits(vpmt_monitor *monitor, uint32_t bits)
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
static __attribute__((noinline)) uint32_t time_call(const volatile struct hook *hook, uint32_t bits)
{
    const uint32_t before = STOPWATCH->value;
    if (hook->plain)
        hook->plain(node);
    else
        hook->with_bits(node, bits);
    return ((before - STOPWATCH->value) * 10 + 128) / 256;
}

static uint32_t net_cost(const struct hook *hook, uint32_t bits)
{
    static const struct hook empties[] = {{empty, NULL}, {NULL, empty_with_bits}};
    return time_call(hook, bits) - time_call(&empties[!hook->plain], bits);
}

static uint32_t bytes_logged(enum vpmt_log_index index)
{
    const volatile struct vpmt_log *log = &node->logs[index];
    const uint32_t tail = ((const volatile uint32_t *)node)[log->cursor / 4];
    return log->blocks * VPMT_BLOCK_BYTES + vpmt_log_used(log, tail);
}

static uint32_t blocks_filled(void)
{
    return bytes_logged(VPMT_PROCESSOR_LOG) / VPMT_BLOCK_BYTES +
           bytes_logged(VPMT_LINK_LOG) / VPMT_BLOCK_BYTES;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t measure_worst(int row, uint32_t bits)
{
    const uint32_t cost = net_cost(&rows[row].hook, bits);
    tallies[row].worst = larger(tallies[row].worst, cost);
    return cost;
}

static void measure(int row, uint32_t bits)
{
    struct tally *tally = &tallies[row];
    const uint32_t blocks = blocks_filled(), cost = measure_worst(row, bits);
    tally->calls++;
    tally->instructions += cost;
    tally->longest = larger(tally->longest, cost);
    if (blocks_filled() == blocks)
        tally->common = larger(tally->common, cost);
}

/* Begins a new log, and fills both rings, so that every further block costs a fold. */
static void fill_rings(uint32_t bits)
{
    vpmt_monitor_rearm(node);
    for (int pair = 0; pair < PAIRS_TO_FILL; pair++) {
        vpmt_monitor_running(node);
        vpmt_monitor_link_begin(node, bits);
        vpmt_monitor_idle(node);
        vpmt_monitor_link_end(node, bits);
        vpmt_monitor_tick(node);
    }
    if (!node->logs[VPMT_PROCESSOR_LOG].blocks || !node->logs[VPMT_LINK_LOG].blocks)
        console_exit("the rings are not full; raise PAIRS_TO_FILL\n");
}

/* One link at a time, and each of the eight bits in turn. Returns the bytes logged. */
static uint32_t run_usual_load(void)
{
    fill_rings(VPMT_INPUT(0));
    const uint32_t before = bytes_logged(VPMT_PROCESSOR_LOG) + bytes_logged(VPMT_LINK_LOG);
    for (uint32_t pair = 0; pair < PAIRS_MEASURED; pair++) {
        const uint32_t bit = VPMT_OUTPUT(pair % (2 * VPMT_BANK_LINKS));
        measure(RUNNING, 0);
        measure(LINK_BEGIN, bit);
        measure(IDLE, 0);
        measure(LINK_END, bit);
        if (pair % 16 == 0)
            measure(TICK, 0);
    }
    return bytes_logged(VPMT_PROCESSOR_LOG) + bytes_logged(VPMT_LINK_LOG) - before;
}

static int is_room_in_block(enum vpmt_log_index index, uint32_t words)
{
    return node->logs[index].head % VPMT_BLOCK_BYTES + 4 * words < VPMT_BLOCK_BYTES;
}

static void flip_all_links(void)
{
    measure_worst(node->logs[VPMT_LINK_LOG].state ? LINK_END : LINK_BEGIN, ALL_LINK_BITS);
}

/* Every link word changes all eight bits, and every fold is kept in the overview. Then one tick
 * finds both logs quiet, and its markers end a block in each. */
static void run_worst_load(void)
{
    fill_rings(ALL_LINK_BITS);
    for (int word = 0; word < 32; word++)
        flip_all_links();
    while (is_room_in_block(VPMT_PROCESSOR_LOG, 2)) {
        vpmt_monitor_running(node);
        vpmt_monitor_idle(node);
    }
    const uint32_t last_word = CLOCK, leap = VPMT_TICK_LIMIT * 3 / 4;
    while (CLOCK - last_word < (1U << VPMT_PROCESSOR_STEP_BITS) - leap) {
        CLOCK += leap / 2;
        vpmt_monitor_tick(node);
    }
    /* The marker has made the count of words odd, so now the other hook ends the blocks. */
    for (int word = 0; word < 16 || is_room_in_block(VPMT_LINK_LOG, 1); word++)
        flip_all_links();
    const uint32_t blocks = blocks_filled();
    CLOCK += leap;
    measure_worst(TICK, 0);
    if (blocks_filled() != blocks + 2 || node->logs[VPMT_LINK_LOG].stride != 1)
        console_exit("the worst tick did not fold and keep a block of each log\n");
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
    run_worst_load();

    console_text("Instructions, " BUILD_NAME
                 "\n               common     mean  longest    worst\n");
    for (int row = 0; row < ROWS; row++) {
        console_text(rows[row].name);
        console_number(tallies[row].common);
        console_ratio(tallies[row].instructions, tallies[row].calls);
        console_number(tallies[row].longest);
        console_number(tallies[row].worst);
        console_text("\n");
    }
    console_text("  bytes an event     ");
    console_ratio(bytes, 4 * PAIRS_MEASURED);
    console_text("\n\n");
    console_exit(NULL);
}
