/* Starting and ending processes and the node, and the calls that pass time. */
#include "internal.h"

struct vpmt_runtime *vpmt_enter(const void *return_address)
{
    struct vpmt_runtime *runtime = vpmt_port_runtime();
    runtime->current->address = vpmt_port_address(runtime, return_address);
    return runtime;
}

static void run_main(void *runtime)
{
    ((struct vpmt_runtime *)runtime)->config->main();
}

static void assign(struct vpmt_runtime *runtime, struct vpmt_process *process, void (*body)(void *),
                   void *argument)
{
    process->body = body;
    process->argument = argument;
    process->tag = 0;
    process->option_count = 0;
    process->source = NULL;
    process->role = body == run_main ? VPMT_WAIT_CLIENT : VPMT_WAIT_LISTENER;
    process->state = VPMT_PROCESS_READY;
    runtime->process_count++;
    /* A port makes an address within the function of one just after its first instruction. */
    const char *entry = (const char *)(uintptr_t)body;
    process->task = body == run_main
                        ? vpmt_task_make(runtime->monitor, VPMT_TASK_PROCESS, "vpmt_main", 0, 0)
                        : vpmt_task_make(runtime->monitor, VPMT_TASK_PROCESS, NULL,
                                         vpmt_port_address(runtime, entry + 2), 0);
    if (runtime->on_new_task)
        runtime->on_new_task(process);
}

struct vpmt_process *vpmt_runtime_start(struct vpmt_runtime *runtime)
{
#if VPMT_BANKS > 1
    static struct vpmt_link_state links[VPMT_LINKS];
    if (!runtime->links)
        runtime->links = links;
#endif
    runtime->status = VPMT_STARTED;
    runtime->is_running = 1;
    struct vpmt_process *first = vpmt_port_new_process(runtime);
    if (first) {
        runtime->current = first->next = first;
        assign(runtime, first, run_main, runtime);
        vpmt_task_switch(runtime->monitor, first->task);
    }
    if (runtime->monitor)
        vpmt_monitor_start(runtime->monitor);
    if (!first)
        vpmt_runtime_stop(runtime, "no room for a stack", 0);
    return first;
}

void vpmt_runtime_process(struct vpmt_runtime *runtime)
{
    for (;;) {
        runtime->current->body(runtime->current->argument);
        vpmt_port_runtime()->process_count--;
        vpmt_task_end(runtime->monitor, runtime->current->task);
        if (runtime->process_count == 0)
            vpmt_end(runtime, NULL);
        vpmt_block(runtime, VPMT_PROCESS_SPARE);
    }
}

void vpmt_runtime_stop(struct vpmt_runtime *runtime, const char *reason, uint32_t address)
{
    for (size_t i = 0; reason && reason[i] && i < sizeof runtime->reason - 1; i++)
        runtime->reason[i] = reason[i];
    runtime->halt_address = address;
    runtime->status = reason ? VPMT_HALTED : VPMT_FINISHED;
    if (runtime->monitor && reason) {
        vpmt_monitor_halt(runtime->monitor, runtime->reason, address);
    } else if (runtime->monitor) {
        vpmt_monitor_link_end(runtime->monitor, runtime->link_bits);
        vpmt_monitor_finish(runtime->monitor);
    }
    runtime->is_running = 0;
    runtime->link_bits = 0;
}

void vpmt_end(struct vpmt_runtime *runtime, const char *reason)
{
    vpmt_runtime_stop(runtime, reason, runtime->current->address);
    vpmt_port_stop(runtime);
}

void vpmt_halt(const char *reason)
{
    vpmt_end(VPMT_ENTER(), reason ? reason : "vpmt_halt");
}

/* A new process goes last in the circle, so that processes first run in the order of spawning. */
static struct vpmt_process *find_spare(struct vpmt_runtime *runtime)
{
    struct vpmt_process *last = runtime->current;
    for (; last->next != runtime->current; last = last->next)
        if (last->next->state == VPMT_PROCESS_SPARE)
            return last->next;
    struct vpmt_process *process = vpmt_port_new_process(runtime);
    if (!process)
        vpmt_end(runtime, "vpmt_spawn: no room for another process");
    const uint32_t saved = vpmt_port_lock();
    process->next = last->next;
    last->next = process;
    vpmt_port_unlock(saved);
    return process;
}

void vpmt_spawn(void (*process)(void *argument), void *argument)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    if (!process)
        vpmt_end(runtime, "vpmt_spawn: the function is NULL");
    struct vpmt_process *child = find_spare(runtime);
    assign(runtime, child, process, argument);
    vpmt_log_event(runtime, VPMT_TASK_EVENT_WOKE, child->task, 0);
}

void vpmt_yield(void)
{
    vpmt_block(VPMT_ENTER(), VPMT_PROCESS_READY);
}

void vpmt_server(void)
{
    const struct vpmt_runtime *runtime = VPMT_ENTER();
    runtime->current->role = VPMT_WAIT_SERVER;
    vpmt_task_server(runtime->monitor, runtime->current->task);
}

void vpmt_work(uint32_t us)
{
    vpmt_port_work(us, __builtin_return_address(0));
}

void vpmt_sleep(uint32_t us)
{
    vpmt_await(VPMT_ENTER(), NULL, 0, us);
}

uint64_t vpmt_time(void)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    vpmt_log_clock_reading(runtime);
    return vpmt_port_time(runtime);
}
