/* Each thread's region, in a mapped file. Only that thread writes to it, except for what the rank's
 * threads share in the first. */
#ifndef VPMT_MPI_LOG_LOG_H
#define VPMT_MPI_LOG_LOG_H

#include "clock.h"
#include "map.h"

#include <stdatomic.h>
#include <vpmt/port.h>
#include <vpmt/rank.h>

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define SLOW __attribute__((noinline, cold))

/* A loop of polls that is under way. */
struct poll_loop {
    uint64_t start, left; /* when it began, and when its last poll returned; 0 if there is none */
    uint64_t steady_since;
    uint64_t used, used_at; /* the thread's processor time, and when that was read */
    uint32_t site;
};

struct warm_ring {
    uint32_t head;  /* at the last heartbeat */
    uint32_t ready; /* the pages up to there have been touched */
};

struct thread_log {
    vpmt_monitor *monitor;
    volatile struct vpmt_rank *facts;
    struct quick_clock clock;
    uint64_t catch_up_at; /* the monitor's own time */
    uint64_t entered;     /* as in the facts */
    uint32_t number;
    uint32_t depth; /* of the calls that it is in */
    uint32_t wait_number;
    bool is_paused;
    struct counters *counters; /* NULL without --counters */
    struct map callers;        /* see sites.h */
    struct poll_loop loop;
    uint32_t size, spare, spare_end;
    uint32_t most_totals, most_pauses;
    bool is_busy; /* as the heartbeat has found */
    struct warm_ring events, words;
    struct thread_log *_Atomic next;
};

struct rank_log {
    atomic_bool is_on, is_paused;
    struct thread_log *first; /* the others follow it, and none is ever freed */
    uint32_t rank, job_size, host;
    uint64_t began, epoch;
    uint32_t most_open, most_streams, most_communicators, most_mistakes, most_buffers;
    struct thread_log *(*find_log)(void); /* for a thread that has none */
    void (*look_at_threads)(void);        /* at each heartbeat */
};

extern struct rank_log rank_log;
extern THREAD_LOCAL struct thread_log *own_log;

/* Makes the calling thread's log, as the first. Without room for the file it says so, and makes a
 * log that nobody will read. */
void log_open(uint32_t rank, uint32_t job_size, uint32_t host, uint64_t began);

/* The calling thread runs from now on. */
void log_start(struct thread_log *log);

/* A further log, for no thread yet, which is idle from `start`; or NULL. It changes log_now. */
struct thread_log *log_add_idle(uint64_t start);

/* Makes it the calling thread's; and no longer, so that another may take it. */
void log_adopt(struct thread_log *log);
void log_leave(struct thread_log *log);

/* A thread's first use makes its log, in which it runs from now on. NULL if the rank is not being
 * recorded. */
static inline struct thread_log *log_of_thread(void)
{
    if (unlikely(!atomic_load_explicit(&rank_log.is_on, memory_order_relaxed)))
        return NULL;
    return unlikely(!own_log) ? rank_log.find_log() : own_log;
}

/* Takes the page faults that writing would soon meet. Any thread may call it. */
void log_warm(void);

/* A log's pages can vanish if its file is cut short, or if a disk that copies on write is full.
 * This ends the recording, and gives the store that failed another page. False if the address is in
 * no log. A signal handler may call it. */
bool log_replace_page(const void *address);

/* For the rare changes to what the threads share: sites, modules and kept bytes. */
void log_lock(void);
void log_unlock(void);

/* The time, which never steps back. */
uint64_t log_read_clock(struct thread_log *log);

/* Sets log_now, which is the time of all that the thread writes until the next call. */
void log_set_time(struct thread_log *log, uint64_t time);

/* Fill in the next record, but for its time, and then commit it. A paused log drops it. */
struct vpmt_call *log_draft(const struct thread_log *log);
void log_commit(const struct thread_log *log);

/* A record that only names the time from `start` until now. */
void log_name_time(const struct thread_log *log, enum vpmt_call_kind kind, uint32_t site,
                   uint64_t start);

/* The burst ends now. This logs what the counters, which it must have, have counted in it. */
void log_count_burst(const struct thread_log *log);

/* Copies the bytes into the region for good; NULL stands for zeros. Gives their offset, or 0 if
 * there is no room. Hold the lock, if the log is the first. */
uint32_t log_keep(struct thread_log *log, const void *bytes, uint32_t size);

static inline void *log_at(const struct thread_log *log, uint32_t offset)
{
    return (uint8_t *)log->monitor + offset;
}

/* A further item of an array of the region, all zeros; or NULL if it has `most` already. */
void *log_extend(const struct thread_log *log, volatile struct vpmt_array *array, uint32_t most,
                 size_t size);

static inline struct vpmt_wide wide(uint64_t value)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ /* one store */
    return (union {
               uint64_t value;
               struct vpmt_wide wide;
           }){value}
        .wide;
#else
    return (struct vpmt_wide){(uint32_t)value, (uint32_t)(value >> 32)};
#endif
}

/* One load, unlike vpmt_wide_get(). */
static inline uint64_t wide_get(const struct vpmt_wide *wide)
{
    return (uint64_t)wide->high << 32 | wide->low;
}

static inline void wide_add(struct vpmt_wide *sum, uint64_t amount)
{
    *sum = wide(wide_get(sum) + amount);
}

#endif
