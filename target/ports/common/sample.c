/* Takes the profile's samples. Only an image with profile=on links this. */
#include "internal.h"

#include <vpmt/profile.h>

/* This takes under 0.5% of a Cortex-M3 at 48 MHz. */
#ifndef VPMT_SAMPLE_HZ
#define VPMT_SAMPLE_HZ 500U
#endif

static struct {
    uint32_t period, random;
    uint32_t due_at;
    int is_held; /* the last sample found the node idle */
    uint32_t held_at;
} timer;

static inline void set_timer(void)
{
    const uint32_t counts = vpmt_profile_jitter(&timer.random, timer.period);
    timer.due_at = vpmt_board_clock() + counts;
    vpmt_board_sample_after(counts);
}

/* What the runtime does for a process counts for the call that asked for it. */
static void count_for(const struct vpmt_process *process)
{
    vpmt_profile_sample_task(vpmt_this.runtime.monitor, process->task, process->address);
}

/* The log dates a process's turn back to the interrupt that woke it. */
static void count_held_sample(struct vpmt_process *woken)
{
    const uint32_t saved = vpmt_port_lock();
    if (timer.is_held && (int32_t)(timer.held_at - vpmt_this.runtime.woke_at) > 0)
        count_for(woken);
    timer.is_held = 0;
    vpmt_port_unlock(saved);
}

void vpmt_start_sampling(void)
{
    vpmt_this.runtime.on_wake = count_held_sample;
    timer.period = vpmt_board_clock_hz / VPMT_SAMPLE_HZ;
    timer.random = vpmt_this.setup->config.id;
    set_timer();
}

static int is_between(uint32_t address, const char *start, const char *end)
{
    return address >= (uintptr_t)start && address < (uintptr_t)end;
}

/* The program and the runtime both call the helpers, which call neither of them. */
static int is_in_runtime(uint32_t pc, uint32_t link_register)
{
    return is_between(pc, vpmt_helper_code, vpmt_program_code) &&
           (pc >= (uintptr_t)vpmt_runtime_code || vpmt_this.in_helpers ||
            is_between(link_register, vpmt_runtime_code, vpmt_program_code));
}

void vpmt_firmware_sample(uint32_t pc, uint32_t link_register)
{
    const struct vpmt_process *current = vpmt_this.runtime.current;
    const volatile struct vpmt_log *log = &vpmt_this.runtime.monitor->processor.log;
    const uint32_t due_at = timer.due_at;
    set_timer();
    /* The lock may have kept the sample waiting while the node went idle. */
    if (!(log->head & VPMT_HEAD_RUNNING) && (int32_t)(due_at - log->since) > 0) {
        timer.is_held = 1;
        timer.held_at = due_at;
    } else if (is_in_runtime(pc, link_register) && current && current->address) {
        count_for(current);
    } else {
        vpmt_profile_sample(vpmt_this.runtime.monitor, pc, link_register);
    }
}
