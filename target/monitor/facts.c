/* Changes guarded words, and their checks with them. */
#include "internal.h"

VPMT_APART void vpmt_set_guarded(volatile struct vpmt_check *check, volatile uint32_t *word,
                                 uint32_t value)
{
    vpmt_guarded_store(check, word, value);
}

VPMT_APART void vpmt_set_fact(vpmt_monitor *monitor, volatile uint32_t *fact, uint32_t value)
{
    vpmt_set_guarded(&monitor->facts_check, fact, value);
}

VPMT_APART void vpmt_set_time(vpmt_monitor *monitor, volatile struct vpmt_wide *time,
                              uint32_t clock)
{
    const uint32_t high = vpmt_wraps_at(monitor, clock);
    vpmt_set_fact(monitor, &time->low, clock);
    vpmt_set_fact(monitor, &time->high, high);
}

void vpmt_stamp(vpmt_monitor *monitor, volatile struct vpmt_wide *time)
{
    vpmt_set_time(monitor, time, vpmt_port_clock(monitor));
}

void vpmt_set_now(vpmt_monitor *monitor, uint32_t clock)
{
    const uint32_t high = vpmt_wraps_at(monitor, clock),
                   sum = VPMT_SUM_START + clock + high + monitor->ticks;
    monitor->now_check.after = sum;
    monitor->now.low = clock;
    monitor->now.high = high;
    monitor->now_check.before = sum;
}

uint32_t vpmt_sum_of(const void *words, uint32_t count)
{
    return vpmt_sum(words, count);
}
