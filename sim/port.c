#include "sim/port.h"

#include <vpmt/port.h>

/* Only one node runs at a time, so one reading serves them all and nothing needs locking. */
static uint32_t reading;

void port_set_clock(uint32_t ticks)
{
    reading = ticks;
}

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    (void)monitor;
    return reading;
}

uint32_t vpmt_port_lock(void)
{
    return 0;
}

void vpmt_port_unlock(uint32_t saved)
{
    (void)saved;
}
