/* Processes' stacks, and time. The stacks lie at the bottom of RAM. Each lies below the one before,
 * so that an overflow is likely to run into one that is unused, and its callers can be told. */
#include "internal.h"

#include <vpmt/stacks.h>

#define GUARD 0x57AC6A2DU
#define GUARD_WORDS 8U

static uint32_t made;

/* The `stack` of the process that is not switched out. Like those, it outlives a reset. */
static uint32_t **volatile running __attribute__((section(".noinit")));

static uint32_t *stack_top(uint32_t index)
{
    return vpmt_ram + (size_t)(vpmt_firmware.process_count - index) * vpmt_firmware.stack_words;
}

static uint32_t *stack_bottom(uint32_t index)
{
    return stack_top(index + 1);
}

struct vpmt_runtime *vpmt_port_runtime(void)
{
    return &vpmt_this.runtime;
}

struct vpmt_runtime *vpmt_port_runtime_to_transfer(int link)
{
    (void)link;
    return &vpmt_this.runtime;
}

static void begin_process(void)
{
    vpmt_runtime_process(&vpmt_this.runtime);
}

static struct vpmt_firmware_process *on_board(struct vpmt_process *process)
{
    return (struct vpmt_firmware_process *)process;
}

static uint32_t index_of(struct vpmt_process *process)
{
    return (uint32_t)(on_board(process) - vpmt_firmware.processes);
}

static void give_stack_from(struct vpmt_process *process, const uint32_t *bottom)
{
    vpmt_stack_give(vpmt_this.runtime.monitor, process->task, &on_board(process)->stack, bottom,
                    stack_top(index_of(process)));
}

static void give_stack(struct vpmt_process *process)
{
    give_stack_from(process, stack_bottom(index_of(process)));
}

void vpmt_open_stacks(vpmt_monitor *monitor)
{
    if (vpmt_this.keeps_log) {
        vpmt_stacks_keep(monitor);
        return;
    }
    running = NULL;
    vpmt_stacks_open(monitor, NULL, NULL);
    vpmt_stack_give_main(monitor, vpmt_chip_trapped_stack, vpmt_variables_end, vpmt_stack_top);
    vpmt_stacks_describe(monitor, &running, 0, vpmt_chip_saved);
    vpmt_this.runtime.on_new_task = give_stack;
}

void vpmt_widen_stack(struct vpmt_process *process)
{
    for (uint32_t index = index_of(process) + 1; index < made; index++)
        vpmt_stack_give(vpmt_this.runtime.monitor, vpmt_firmware.processes[index].process.task,
                        NULL, NULL, NULL);
    give_stack_from(process, vpmt_ram);
}

struct vpmt_process *vpmt_port_new_process(struct vpmt_runtime *runtime)
{
    (void)runtime;
    if (made == vpmt_firmware.process_count)
        return NULL;
    struct vpmt_firmware_process *process = &vpmt_firmware.processes[made];
    for (uint32_t i = 0; i < GUARD_WORDS; i++)
        stack_bottom(made)[i] = GUARD;
    *process = (struct vpmt_firmware_process){
        .stack = vpmt_chip_new_stack(stack_top(made), begin_process)};
    made++;
    return &process->process;
}

static int has_lost_guard(struct vpmt_process *process)
{
    const uint32_t *guard = stack_bottom(index_of(process));
    for (uint32_t i = 0; i < GUARD_WORDS; i++)
        if (guard[i] != GUARD)
            return 1;
    return 0;
}

/* During a switch the pointer is still another process's, which may well lie lower. */
int vpmt_firmware_has_overflowed(uintptr_t stack)
{
    struct vpmt_process *current = vpmt_this.runtime.current;
    return current && (stack < (uintptr_t)stack_top(made) || has_lost_guard(current));
}

/* The next interrupt makes the report, on a stack that has room for it. */
static void check_own_stack(struct vpmt_process *self)
{
    uint32_t *guard = stack_bottom(index_of(self));
    if ((uintptr_t)&guard < (uintptr_t)guard || has_lost_guard(self)) {
        *guard = ~GUARD;
        vpmt_this.runtime.current = self;
        for (;;)
            vpmt_pause();
    }
}

void vpmt_enter_process(struct vpmt_process *first)
{
    running = &on_board(first)->stack;
    vpmt_chip_enter(on_board(first)->stack);
}

void vpmt_port_switch(struct vpmt_process *from, struct vpmt_process *to)
{
    check_own_stack(from);
    running = &on_board(to)->stack;
    vpmt_chip_switch(&on_board(from)->stack, on_board(to)->stack);
}

void vpmt_port_stop(struct vpmt_runtime *runtime)
{
    check_own_stack(runtime->current);
    if (runtime->status == VPMT_HALTED)
        vpmt_say("vpmt: halted: %s\n", runtime->reason);
    for (;;)
        vpmt_pause();
}

uint64_t vpmt_port_time(struct vpmt_runtime *runtime)
{
    (void)runtime;
    return vpmt_uptime() - vpmt_this.began;
}

void vpmt_port_work(uint32_t us, const void *return_address)
{
    struct vpmt_runtime *runtime = vpmt_enter(return_address);
    const uint64_t end = vpmt_port_time(runtime) + us;
    while (vpmt_port_time(runtime) < end)
        continue;
}

/* The tick is the only timer, so the last part of a sleep is spent watching the clock. */
void vpmt_port_idle(struct vpmt_runtime *runtime, uint64_t until)
{
    if (until == VPMT_NEVER || until > vpmt_port_time(runtime) + 1000000 / vpmt_board_tick_hz)
        vpmt_chip_sleep();
    runtime->woke_at = vpmt_port_clock(runtime->monitor);
    runtime->knows_woke_at = 1;
}

/* Within the call, and without the bit that marks Thumb code. */
uint32_t vpmt_port_address(struct vpmt_runtime *runtime, const void *return_address)
{
    (void)runtime;
    return ((uint32_t)(uintptr_t)return_address & ~1U) - 2;
}

uint32_t vpmt_port_site(struct vpmt_runtime *runtime, const char *name, uint32_t address)
{
    (void)address;
    return vpmt_monitor_site(runtime->monitor, name, NULL, 0);
}
