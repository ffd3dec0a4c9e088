/* What the monitor's files share. The caller holds the lock, unless a comment says otherwise. */
#ifndef VPMT_MONITOR_INTERNAL_H
#define VPMT_MONITOR_INTERNAL_H

#include <vpmt/port.h>

#define VPMT_INLINE inline __attribute__((always_inline))

/* For a function that a build for size keeps once, and a build for speed may inline. */
#ifdef __OPTIMIZE_SIZE__
#define VPMT_IS_SMALL_BUILD 1
#define VPMT_SHARED __attribute__((noinline))
#define VPMT_APART __attribute__((noinline))
#else
#define VPMT_IS_SMALL_BUILD 0
#define VPMT_SHARED VPMT_INLINE
#define VPMT_APART
#endif

/* Keeps a pointer in a register, from which shorter instructions reach its fields. */
#define VPMT_HOLD(pointer) __asm__("" : "+r"(pointer))

#define VPMT_FIRST_OTHER_LOG VPMT_BUS_LOG(0)

static inline volatile void *vpmt_at(vpmt_monitor *monitor, uint32_t offset)
{
    return (volatile uint8_t *)monitor + offset;
}

static inline volatile uint32_t *vpmt_word(vpmt_monitor *monitor, uint32_t offset)
{
    return vpmt_at(monitor, offset);
}

/* Stores through this pointer may come in any order, which makes for shorter code. Call
 * vpmt_fence() where a reader depends on the order. */
static inline void *vpmt_draft(vpmt_monitor *monitor, uint32_t offset)
{
    return (uint8_t *)monitor + offset;
}

static inline struct vpmt_region *vpmt_header(vpmt_monitor *monitor)
{
    return vpmt_draft(monitor, 0);
}

static inline void vpmt_fence(void)
{
    __asm__ volatile("" ::: "memory");
}

/* These give NULL if the region has no log with that index. */
static inline struct vpmt_log *vpmt_look_up_log(vpmt_monitor *monitor, uint32_t index)
{
    const uint32_t offset = index < VPMT_LOGS ? monitor->directory[VPMT_SECTION_LOGS + index] : 0;
    return offset ? vpmt_draft(monitor, offset) : 0;
}

static inline struct vpmt_log *vpmt_find_log(vpmt_monitor *monitor, uint32_t index)
{
    if (index >= VPMT_FIRST_OTHER_LOG)
        return vpmt_look_up_log(monitor, index);
    return index ? &vpmt_header(monitor)->first_bank.log : &vpmt_header(monitor)->processor.log;
}

static inline struct vpmt_lane *vpmt_lanes_of(struct vpmt_log *log)
{
    return (struct vpmt_lane *)(log + 1);
}

/* The link's two, or NULL if its bank has no log. */
static inline volatile struct vpmt_sample *vpmt_samples_of(vpmt_monitor *monitor, uint32_t link)
{
    struct vpmt_bank *bank =
        (struct vpmt_bank *)vpmt_find_log(monitor, VPMT_LINK_LOG(link / VPMT_BANK_LINKS));
    return bank ? bank->samples[link % VPMT_BANK_LINKS] : 0;
}

static inline int vpmt_is_link_log(const struct vpmt_log *log)
{
    return log->layout.checkpoint_bytes > VPMT_CHECKPOINT_BYTES(1);
}

static inline uint32_t vpmt_lane_count(const struct vpmt_log *log)
{
    return vpmt_is_link_log(log) ? VPMT_BANK_LANES : 1;
}

/* The lanes that are on, from bit 0. */
static inline uint32_t vpmt_lanes_on(const struct vpmt_log *log)
{
    return vpmt_is_link_log(log) ? log->state >> VPMT_LINK_CLOCK_BITS : log->head / 4 % 2;
}

static inline struct vpmt_checkpoint *vpmt_checkpoint_at(vpmt_monitor *monitor,
                                                         const struct vpmt_log *log, uint32_t slot)
{
    return vpmt_draft(monitor, log->layout.checkpoints + slot * log->layout.checkpoint_bytes);
}

/* The high word of the time at a reading of the clock that is no older than the last tick. */
static inline uint32_t vpmt_wraps_at(vpmt_monitor *monitor, uint32_t clock)
{
    const struct vpmt_wide *now = &vpmt_header(monitor)->now;
    return now->high + (clock < now->low);
}

/* Of two readings of the clock that are less than half a wrap apart. */
static inline uint32_t vpmt_later(uint32_t a, uint32_t b)
{
    return (a - b) & VPMT_STEP_BACK ? b : a;
}

static inline void vpmt_wide_set(volatile struct vpmt_wide *wide, uint64_t value)
{
    wide->low = (uint32_t)value;
    wide->high = (uint32_t)(value >> 32);
}

static inline void vpmt_begin_period(struct vpmt_region *region, uint32_t clock, uint32_t busy)
{
    region->period_start = clock;
    region->period_busy = busy;
    region->period_check = clock + busy;
}

#define VPMT_HEAD_GUARD (VPMT_HEAD_FROZEN | VPMT_HEAD_RUNNING)

/* Returns the new head. */
static inline uint32_t vpmt_store_word(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t head,
                                       uint32_t word, uint32_t clock)
{
    *vpmt_word(monitor, head) = word;
    vpmt_fence();
    log->head = head += 4;
    log->since = clock;
    vpmt_fence();
    return head;
}

static inline uint32_t vpmt_store_switch(vpmt_monitor *monitor, struct vpmt_log *log,
                                         uint32_t clock, int falls)
{
    const uint32_t change = falls ? clock : -clock;
    const uint32_t head = vpmt_store_word(monitor, log, log->head, clock, clock);
    log->check += change;
    vpmt_lanes_of(log)->sum += change;
    return head;
}

/* vpmt_sum() and vpmt_guarded_store(), kept once. */
uint32_t vpmt_sum_of(const void *words, uint32_t count);
void vpmt_set_guarded(volatile struct vpmt_check *check, volatile uint32_t *word, uint32_t value);

/* Every change to the header's facts goes through one of these. */
void vpmt_set_fact(vpmt_monitor *monitor, volatile uint32_t *fact, uint32_t value);
void vpmt_set_time(vpmt_monitor *monitor, volatile struct vpmt_wide *time, uint32_t clock);
void vpmt_stamp(vpmt_monitor *monitor, volatile struct vpmt_wide *time);

void vpmt_set_now(vpmt_monitor *monitor, uint32_t clock);

/* A tick as of `clock`, which is at most half a wrap ahead. It is not counted. */
void vpmt_advance(vpmt_monitor *monitor, uint32_t clock);

/* Takes the head round if it is at the end of the ring. Returns 0 if stop mode prevents that. */
int vpmt_wrap(vpmt_monitor *monitor, struct vpmt_log *log);

/* For words that change no totals. The next hook takes any checkpoint that falls due. */
void vpmt_append(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t word);

/* A word has brought the head to the limit. This also unlocks. */
void vpmt_end_segment(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t saved);

/* Gives a log that is still empty its ring and its checkpoints, from that offset on. They take
 * `share` bytes more than two checkpoints do. Returns where they end. */
uint32_t vpmt_lay_out_log(vpmt_monitor *monitor, struct vpmt_log *log, uint32_t checkpoint_bytes,
                          uint32_t from, uint32_t share);

/* Where the next section would begin, and how many bytes the logs can spare for it. */
struct vpmt_room {
    uint32_t offset, size;
};

struct vpmt_room vpmt_find_room(vpmt_monitor *monitor);

/* Takes that room up to `end` from the logs, which begin anew. */
void vpmt_take_room(vpmt_monitor *monitor, struct vpmt_room room, uint32_t end);

void vpmt_clear(vpmt_monitor *monitor, uint32_t from, uint32_t to);

/* The number of the site with that hash and line, which is made if need be; or 0. */
uint32_t vpmt_find_site(vpmt_monitor *monitor, uint32_t hash, const char *name, const char *file,
                        uint32_t line);

/* Freezes as of that reading of the clock. */
void vpmt_close_logs(vpmt_monitor *monitor, enum vpmt_freeze_cause cause, uint32_t clock);

/* How the rest of the monitor reaches the code for stacks, so that firmware links that only if it
 * opens them. NULL until then. */
extern const struct vpmt_stack_calls {
    /* Takes the snapshot; of the running code alone if the logs were frozen earlier. It unlocks. */
    void (*take)(vpmt_monitor *monitor, int was_frozen, uint32_t saved);
    /* As an agent's `read_stack`. It needs no lock. */
    int (*read)(vpmt_monitor *monitor, uint32_t stack, uint32_t offset, uint8_t *bytes,
                uint32_t count);
} * vpmt_stack_calls;

/* The first word is stored last. */
void vpmt_copy_words(volatile void *to, const volatile void *from, uint32_t count);

/* Fills a text field, as far as it goes, and returns its vpmt_text_check(). `text` may be NULL.
 * These two need no lock. */
uint32_t vpmt_copy_text(volatile char *field, uint32_t size, const char *text);

/* The same, but a long text loses its start instead of its end. */
uint32_t vpmt_copy_text_end(volatile char *field, uint32_t size, const char *text);

#endif
