/* This rank's region, in a mapped file, and its clock. Whoever writes to it holds the lock. */
#ifndef VPMT_MPI_LOG_H
#define VPMT_MPI_LOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <vpmt/port.h>
#include <vpmt/rank.h>

struct log {
    atomic_bool is_on, is_locked;
    atomic_bool has_threads; /* two may write at once; otherwise the lock is left out */
    atomic_bool has_cancels; /* until then, no status needs to be asked about one */
    vpmt_monitor *monitor;
    volatile struct vpmt_rank *rank;
    struct vpmt_open_call *slots;
    uint32_t slot_count;
    uint32_t size, spare, spare_end;
    uint64_t catch_up_at; /* the monitor's own time */
};

extern struct log own_log;

/* Without room for the file it says so, and makes a log that nobody will read. */
void log_open(uint32_t rank, uint32_t job_size, uint32_t host, uint64_t began);

/* Takes the page faults that writing would soon meet. It needs no lock. */
void log_warm(void);

/* The log's pages can vanish if its file is cut short, or if a disk that copies on write is full.
 * This ends the log, and gives the store that failed another page. False if the address is not in
 * the log. A signal handler may call it. */
bool log_replace_page(const void *address);

void log_lock(void);
void log_unlock(void);

/* Sets log_now, which is the time of all that is written until the next call. */
void log_update_time(void);

/* Fill in the next record, but for its time, and then commit it. */
struct vpmt_call *log_draft(void);
void log_commit(void);

/* Copies the bytes into the region for good. Gives their offset, or 0 if there is no room. */
uint32_t log_keep(const void *bytes, uint32_t size);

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

#endif
