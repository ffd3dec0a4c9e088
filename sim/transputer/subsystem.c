#include "sim/transputer/subsystem.h"

#include "sim/transputer/boot.h"

void subsystem_drive(struct subsystem *subsystem, bool is_reset, bool is_analysed)
{
    const bool stops = is_reset > subsystem->is_reset || is_analysed > subsystem->is_analysed;
    const bool restarts = is_reset < subsystem->is_reset;
    for (struct cpu *cpu = subsystem->cpus; cpu < subsystem->cpus + subsystem->count; cpu++) {
        if (stops && cpu != subsystem->spared)
            boot_hold(cpu);
        if (restarts && cpu != subsystem->spared)
            boot_release(cpu, is_analysed);
    }
    subsystem->is_reset = is_reset;
    subsystem->is_analysed = is_analysed;
}

bool subsystem_has_error(const struct subsystem *subsystem)
{
    for (const struct cpu *cpu = subsystem->cpus; cpu < subsystem->cpus + subsystem->count; cpu++)
        if (cpu != subsystem->spared && cpu->flags.error)
            return true;
    return false;
}

bool subsystem_use_port(struct subsystem *subsystem, uint32_t address, uint32_t *word,
                        bool is_write)
{
    if (address == VPMT_T_SUBSYSTEM_RESET && !is_write)
        *word = subsystem_has_error(subsystem);
    else if (address == VPMT_T_SUBSYSTEM_RESET)
        subsystem_drive(subsystem, *word & 1, subsystem->is_analysed);
    else if (address == VPMT_T_SUBSYSTEM_ANALYSE && is_write)
        subsystem_drive(subsystem, subsystem->is_reset, *word & 1);
    else
        return false;
    return true;
}
