/* What the monitor's files share. The caller holds the lock. */
#ifndef VPMT_MONITOR_INTERNAL_H
#define VPMT_MONITOR_INTERNAL_H

#include <vpmt/port.h>

typedef volatile struct vpmt_log vpmt_live_log;

/* For a function that a build for size keeps once, and a build for speed may inline. */
#ifdef __OPTIMIZE_SIZE__
#define VPMT_IS_SMALL_BUILD 1
#define VPMT_SHARED __attribute__((noinline))
#else
#define VPMT_IS_SMALL_BUILD 0
#define VPMT_SHARED inline __attribute__((always_inline))
#endif

static inline volatile void *vpmt_at(vpmt_monitor *monitor, uint32_t offset)
{
    return (volatile uint8_t *)monitor + offset;
}

static inline volatile uint32_t *vpmt_word(vpmt_monitor *monitor, uint32_t offset)
{
    return vpmt_at(monitor, offset);
}

/* Bytes that no reader trusts yet need no order among their stores, which makes for shorter code.
 * Call vpmt_fence() before and after. */
static inline void *vpmt_draft(vpmt_monitor *monitor, uint32_t offset)
{
    return (uint8_t *)monitor + offset;
}

static inline void vpmt_fence(void)
{
    __asm__ volatile("" ::: "memory");
}

static inline void vpmt_wide_set(volatile struct vpmt_wide *wide, uint64_t value)
{
    wide->low = (uint32_t)value;
    wide->high = (uint32_t)(value >> 32);
}

static inline int vpmt_is_link_log(vpmt_monitor *monitor, vpmt_live_log *log)
{
    return log != monitor->logs;
}

/* Copies whole words. The first is 0 until the rest are there. */
void vpmt_copy_record(volatile void *to, const volatile void *from, uint32_t size);

void vpmt_log_append(vpmt_monitor *monitor, vpmt_live_log *log, uint32_t word);

/* The head has reached the end of a block: makes the next one free. */
void vpmt_log_end_block(vpmt_monitor *monitor, vpmt_live_log *log);

/* Moves `now` on to `clock`, which is at most half a wrap ahead, and marks quiet time. */
void vpmt_advance(vpmt_monitor *monitor, uint32_t clock);

/* Stores the present time. */
void vpmt_stamp(vpmt_monitor *monitor, volatile struct vpmt_wide *time);

/* Freezes as of `frozen_at`. */
void vpmt_close_logs(vpmt_monitor *monitor, enum vpmt_freeze_cause cause);

/* Fills a text field, as far as it goes. `text` may be NULL. */
void vpmt_copy_text(volatile char *field, uint32_t size, const char *text);

/* The same, but a long text loses its start instead of its end. */
void vpmt_copy_text_end(volatile char *field, uint32_t size, const char *text);

#endif
