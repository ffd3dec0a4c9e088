/* An interrupt falls due again one instruction after each time that it returns. The longest gap
 * between two of them is then the longest time for which the code masked it. */
#include "tests/bench/firmware/masking.h"

#include "target/ports/cortex-m/startup.h"
#include "tests/bench/firmware/console.h"
#include "tests/bench/firmware/stopwatch.h"

#include <vpmt/port.h>
#include <vpmt/tasks.h>

#define CLOCK (*(volatile uint32_t *)VPMT_CLOCK_REGISTER)
#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100)

enum {
    CALLS = 6000,
    CALLS_IN_A_RUN = 1500,
    ALARM_ON = 9,
    ALARM_TICKS = 64,
    KNOWN_LENGTH = 50,
    CALIBRATIONS = 16,
    TASK_BYTES = 4096,
    TASKS = 4,
    HANDLER = TASKS + 1
};

static volatile uint32_t left_at, longest_gap, interrupts;
static vpmt_monitor *node;
static uint32_t seed;

void vpmt_interrupt_handler(void)
{
    const uint32_t gap = left_at - STOPWATCH->value;
    if (interrupts++ > 0 && gap > longest_gap)
        longest_gap = gap;
    ALARM->clear = 1;
    left_at = STOPWATCH->value;
    ALARM->value = ALARM_TICKS;
}

static uint32_t longest_gap_in(void (*call)(void))
{
    longest_gap = interrupts = 0;
    ALARM->value = 1;
    ALARM->enabled = ALARM_ON;
    while (interrupts < 2)
        continue;
    call();
    ALARM->enabled = 0;
    return instructions_in(longest_gap);
}

static uint32_t random_below(uint32_t limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

static vpmt_lanes random_lanes(void)
{
    const uint32_t link = random_below(VPMT_LINKS);
    return random_below(2) ? VPMT_OUTPUT(link) : VPMT_INPUT(link) | VPMT_OUTPUT(0) | VPMT_INPUT(1);
}

static void mask_nothing(void)
{
}

static void mask_known_length(void)
{
    __asm__ volatile("cpsid i\n .rept %c0\n nop\n .endr\n cpsie i" ::"i"(KNOWN_LENGTH - 1));
}

static void switch_processor(void)
{
    vpmt_monitor_idle(node);
    if (random_below(2))
        vpmt_monitor_running(node);
    else
        vpmt_monitor_woke(node, CLOCK);
}

static void change_links(void)
{
    vpmt_monitor_link_begin(node, random_lanes());
    vpmt_monitor_link_end(node, random_lanes());
}

static void use_bus(void)
{
    vpmt_monitor_bus(node, 0, (enum vpmt_bus_use)random_below(VPMT_BUS_SENDING + 1));
}

static void tick(void)
{
    vpmt_monitor_tick(node);
}

static void wait_and_count(void)
{
    vpmt_monitor_wait_on(node, random_lanes(), VPMT_WAIT_TIMER, VPMT_NO_PEER, 1);
    if (random_below(6) == 0)
        vpmt_monitor_clear_waits(node);
    vpmt_monitor_count(node, VPMT_SENT, UINT32_MAX);
}

static void log_event(void)
{
    static struct vpmt_event event;
    event.what =
        VPMT_EVENT_WHAT(VPMT_EVENT_MARK, vpmt_monitor_site(node, "mark", "a.c", random_below(9)));
    vpmt_monitor_event(node, &event);
}

static void start_and_stop(void)
{
    vpmt_monitor_start(node);
    vpmt_monitor_finish(node);
    if (random_below(2))
        vpmt_monitor_freeze(node, VPMT_FROZEN_BY_PROGRAM, "frozen");
    vpmt_monitor_halt(node, "halted", 1);
}

static uint32_t random_task(void)
{
    return 1 + random_below(TASKS);
}

static uint32_t random_object(void)
{
    const uint32_t key = 1 + random_below(3);
    return vpmt_object(node, key, key == 1 ? VPMT_OBJECT_QUEUE : VPMT_OBJECT_MUTEX);
}

static void tick_tasks(void)
{
    vpmt_tasks_tick(node);
}

static void switch_task(void)
{
    if (random_below(2))
        vpmt_monitor_idle(node);
    if (random_below(2))
        vpmt_task_switch(node, random_task());
    else
        vpmt_task_woke(node, random_task(), CLOCK);
}

static void block_and_wake(void)
{
    static struct vpmt_task_wait wait = {.flags = VPMT_WAIT_TIMER};
    wait.objects = random_object();
    vpmt_task_block(node, random_task(), &wait);
    vpmt_task_wake(node, random_task(), VPMT_CALLER, random_below(2));
}

static void end_call(void)
{
    vpmt_task_timed_out(node);
    vpmt_task_used(node, random_object(), (enum vpmt_direction)random_below(2));
    vpmt_task_transferred(node, random_lanes());
}

static void change_tasks_links(void)
{
    vpmt_task_link_begin(node, random_lanes());
    vpmt_task_link_end(node, (vpmt_lanes)0xFF << VPMT_FIRST_LANE_BIT);
}

static void interrupt_twice(void)
{
    const uint32_t outer = vpmt_interrupt_switch(node, HANDLER);
    vpmt_interrupt_switch(node, vpmt_interrupt_switch(node, HANDLER + 1));
    vpmt_interrupt_switch(node, outer);
}

static void make_again(void)
{
    const uint32_t task = random_task();
    vpmt_task_end(node, task);
    vpmt_task_make(node, VPMT_TASK_THREAD, "task", task, task);
    vpmt_object_delete(node, random_object());
}

enum { TICK, TASKS_TICK, ENDING, FIRST_RANDOM_ROW, TASK_ROWS = 6 };

static struct {
    const char *name;
    void (*call)(void);
    uint32_t longest;
} rows[] = {
    [TICK] = {"  tick                       ", tick, 0},
    [TASKS_TICK] = {"  tasks_tick                 ", tick_tasks, 0},
    [ENDING] = {"  start, finish, freeze, halt", start_and_stop, 0},
    {"  running, idle, woke        ", switch_processor, 0},
    {"  link_begin, link_end       ", change_links, 0},
    {"  bus                        ", use_bus, 0},
    {"  wait_on, clear_waits, count", wait_and_count, 0},
    {"  site, event                ", log_event, 0},
    {"  task_switch, task_woke     ", switch_task, 0},
    {"  task_block, task_wake      ", block_and_wake, 0},
    {"  used, transferred, timeout ", end_call, 0},
    {"  task_link_begin, _end      ", change_tasks_links, 0},
    {"  interrupt_switch           ", interrupt_twice, 0},
    {"  task_make, task_end        ", make_again, 0},
};

enum { ROWS = sizeof rows / sizeof *rows };

static void measure(uint32_t row)
{
    const uint32_t gap = longest_gap_in(rows[row].call);
    if (gap > rows[row].longest)
        rows[row].longest = gap;
}

/* Both kinds of log get markers, and periods of the peak end with and without a switch in them. */
static void leap(uint32_t row)
{
    const uint32_t is_long = random_below(8) == 0;
    for (uint32_t i = 0; is_long && i < (1U << VPMT_PROCESSOR_STEP_BITS) / VPMT_TICK_LIMIT - 1;
         i++) {
        CLOCK += VPMT_TICK_LIMIT - (1U << 16);
        rows[row].call();
    }
    for (uint32_t i = 0; i < (is_long ? 4 : 1); i++) {
        CLOCK += random_below(VPMT_TICK_LIMIT / 2) + is_long * VPMT_TICK_LIMIT / 3;
        measure(row);
    }
}

static void add_tasks(void)
{
    vpmt_tasks_open(node, HANDLER + 1);
    for (uint32_t task = 1; task <= HANDLER + 1; task++)
        vpmt_task_make(node, task < HANDLER ? VPMT_TASK_THREAD : VPMT_TASK_INTERRUPT, "task", task,
                       task);
}

/* The rings are short, so their ends often meet checkpoints, markers and the overview's thinning.
 */
static void call_at_random(void *reserve, uint32_t has_tasks)
{
    static struct vpmt_config config = {
        .clock_hz = 25000000, .buses = 1, .options = VPMT_COUNTS_TRAFFIC};
    const uint32_t first = has_tasks ? ROWS - TASK_ROWS : FIRST_RANDOM_ROW,
                   end = has_tasks ? ROWS : ROWS - TASK_ROWS;
    for (uint32_t call = 0; call < CALLS; call++) {
        if (call % CALLS_IN_A_RUN == 0) {
            config.size = vpmt_least_reserve(0, 1) * (call / CALLS_IN_A_RUN % 2 ? 9 : 2) +
                          has_tasks * TASK_BYTES;
            config.options ^= call == CALLS / 2 ? VPMT_EVENTS : 0;
            node = vpmt_monitor_open(reserve, &config);
            if (has_tasks)
                add_tasks();
        }
        for (uint32_t i = random_below(20); i > 0; i--) {
            (has_tasks ? switch_task : switch_processor)();
            change_links();
            use_bus();
        }
        for (uint32_t i = 0; i < 2; i++)
            measure(first + random_below(end - first));
        if (random_below(4) == 0)
            leap(has_tasks ? TASKS_TICK : TICK);
        if ((call + 1) % CALLS_IN_A_RUN == 0)
            measure(ENDING);
    }
}

/* Now and then the timer's phase lets one more instruction by, so a result may be 1 too high. */
static uint32_t measure_overhead(void)
{
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < CALIBRATIONS; i++) {
        const uint32_t gap = longest_gap_in(mask_known_length) - KNOWN_LENGTH;
        least = gap < least ? gap : least;
    }
    if (longest_gap_in(mask_nothing) - least > 1)
        console_exit("the alarm does not come after each instruction\n");
    return least;
}

void masking_report(void *reserve)
{
    ALARM->reload = UINT32_MAX;
    NVIC_ENABLE = 1U << ALARM_INTERRUPT;
    const uint32_t overhead = measure_overhead();
    call_at_random(reserve, 0);
    call_at_random(reserve, 1);
    console_text("  longest with interrupts masked\n");
    for (uint32_t row = 0; row < ROWS; row++) {
        if (rows[row].call == use_bus && !VPMT_BUSES)
            continue;
        console_text(rows[row].name);
        console_number(rows[row].longest - overhead);
        console_text("\n");
    }
    console_text("\n");
}
