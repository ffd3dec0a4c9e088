/* Eight tasks take turns to wait for a queue, and an interrupt ends each turn after 100 us. */
#include "tests/bench/firmware/tasks.h"

#include "tests/bench/firmware/console.h"
#include "tests/bench/firmware/stopwatch.h"

#include <vpmt/stacks.h>
#include <vpmt/tasks.h>

#define CLOCK (*(volatile uint32_t *)VPMT_CLOCK_REGISTER)

/* The clock is said to run 64 times as fast as it does, so that an instruction takes 16 ns by it,
 * and as many handlers are brief as on a chip. */
#define CLOCK_HZ (64 * 25000000U)

enum { TASKS = 8, TURNS = 16000, FIRST_KEY = 0x20001000, KEY_STEP = 80 };
enum { SWITCH, SWITCH_FROM_IDLE, OBJECT, BLOCK, WAKE, USED, ENTER, LEAVE, TICK, ROWS };

/* Every hook's arguments are words, and go in the same registers. */
typedef void hook(void);
typedef uint32_t hook_with_words(vpmt_monitor *monitor, uintptr_t a, uint32_t b, uint32_t c);

static struct {
    const char *name;
    hook *call;
    uint32_t calls, instructions, longest;
} rows[ROWS] = {
    [SWITCH] = {.name = "  task_switch          ", (hook *)vpmt_task_switch},
    [SWITCH_FROM_IDLE] = {.name = "  task_switch from idle", (hook *)vpmt_task_switch},
    [OBJECT] = {.name = "  object               ", (hook *)vpmt_object},
    [BLOCK] = {.name = "  task_block           ", (hook *)vpmt_task_block},
    [WAKE] = {.name = "  task_wake            ", (hook *)vpmt_task_wake},
    [USED] = {.name = "  task_used            ", (hook *)vpmt_task_used},
    [ENTER] = {.name = "  interrupt begins     ", (hook *)vpmt_interrupt_switch},
    [LEAVE] = {.name = "  interrupt ends       ", (hook *)vpmt_interrupt_switch},
    [TICK] = {.name = "  tasks_tick           ", (hook *)vpmt_tasks_tick},
};

static vpmt_monitor *node;
static uint32_t result;

static void empty(void)
{
}

/* `call` is volatile so that nothing can be inlined. */
static __attribute__((noinline)) uint32_t time_call(hook *volatile call, uintptr_t a, uint32_t b)
{
    hook_with_words *with_words = (hook_with_words *)call;
    const uint32_t before = STOPWATCH->value;
    result = with_words(node, a, b, 0);
    return instructions_in(before - STOPWATCH->value);
}

static uint32_t measure(int row, uintptr_t a, uint32_t b)
{
    const uint32_t overhead = time_call(empty, a, b);
    const uint32_t cost = time_call(rows[row].call, a, b) - overhead;
    rows[row].calls++;
    rows[row].instructions += cost;
    if (rows[row].longest < cost)
        rows[row].longest = cost;
    return result;
}

static void take_turn(uint32_t turn, uint32_t interrupt)
{
    const uint32_t task = 1 + turn % TASKS, next = 1 + (turn + 1) % TASKS;
    const int goes_idle = turn % 3 == 0;
    const uint32_t queue = measure(OBJECT, FIRST_KEY + task * KEY_STEP, VPMT_OBJECT_QUEUE);
    static struct vpmt_task_wait wait = {.peer = VPMT_NO_PEER, .address = 1};
    wait.objects = queue;
    measure(USED, queue, VPMT_RECEIVED);
    measure(BLOCK, task, (uint32_t)(uintptr_t)&wait);
    if (goes_idle)
        vpmt_monitor_idle(node);
    CLOCK += CLOCK_HZ / 10000;
    measure(LEAVE, measure(ENTER, interrupt, 0), 0);
    measure(WAKE, next, interrupt);
    measure(goes_idle ? SWITCH_FROM_IDLE : SWITCH, next, 0);
    if (turn % 8 == 0)
        measure(TICK, 0, 0);
}

void tasks_report(void *reserve)
{
    static const struct vpmt_config config = {.size = VPMT_DEFAULT_RESERVE, .clock_hz = CLOCK_HZ};
    node = vpmt_monitor_open(reserve, &config);
    vpmt_tasks_open(node, 0);
    for (uint32_t task = 1; task <= TASKS; task++)
        vpmt_task_make(node, VPMT_TASK_THREAD, "task", task, task);
    const uint32_t interrupt = vpmt_task_make(node, VPMT_TASK_INTERRUPT, "interrupt", 0, 0);
    vpmt_task_switch(node, 1);
    for (uint32_t turn = 0; turn < TURNS; turn++)
        take_turn(turn, interrupt);

    console_text("                            mean  longest\n");
    for (int row = 0; row < ROWS; row++) {
        console_text(rows[row].name);
        console_ratio(rows[row].instructions, rows[row].calls);
        console_number(rows[row].longest);
        console_text("\n");
    }
    console_text("\n");
}

/* The tasks' stacks just fill the snapshot. */
void snapshot_report(void *reserve)
{
    static const struct vpmt_config config = {.size = VPMT_DEFAULT_RESERVE, .clock_hz = 1};
    static uint32_t stacks[TASKS][128], *pointers[TASKS], current;
    node = vpmt_monitor_open(reserve, &config);
    vpmt_tasks_open(node, TASKS);
    vpmt_stacks_open(node, 0, 0);
    vpmt_stacks_describe(node, &current, 0, VPMT_RETURN_WORD);
    for (uint32_t i = 0; i < TASKS; i++) {
        pointers[i] = stacks[i];
        vpmt_stack_give(node, vpmt_task_make(node, VPMT_TASK_THREAD, "task", i, 0), &pointers[i],
                        stacks[i], stacks[i] + 128);
    }
    console_text("  freeze, with 4 KB of stacks");
    console_number(time_call((hook *)vpmt_monitor_freeze, VPMT_FROZEN_BY_HOST, 0));
    console_text("\n\n");
}
