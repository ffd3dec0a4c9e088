/* Takes the profile's samples. Only an image with profile=on links this. */
#include "internal.h"

#include <vpmt/profile.h>

/* This takes under 0.5% of a Cortex-M3 at 48 MHz. */
#ifndef VPMT_SAMPLE_HZ
#define VPMT_SAMPLE_HZ 500U
#endif

static struct {
    uint32_t period, random;
} timer;

void vpmt_start_sampling(void)
{
    timer.period = vpmt_board_clock_hz / VPMT_SAMPLE_HZ;
    timer.random = vpmt_this.setup->config.id;
    vpmt_board_sample_after(timer.period + 1);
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

/* What the runtime does for a process counts for the call that asked for it. */
void vpmt_firmware_sample(uint32_t pc, uint32_t link_register)
{
    vpmt_board_sample_after(vpmt_profile_jitter(&timer.random, timer.period));
    const struct vpmt_process *current = vpmt_this.runtime.current;
    if (is_in_runtime(pc, link_register) && current && current->address) {
        pc = current->address;
        link_register = 0;
    }
    vpmt_profile_sample(vpmt_this.runtime.monitor, pc, link_register);
}
