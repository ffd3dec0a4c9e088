#include "log.h"

#include "../../monitor/internal.h"
#include "clock.h"
#include "folder.h"
#include "launch.h"
#include "say.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NS_PER_S 1000000000U
#define LINK_LOG_BYTES 2040U  /* a quiet log takes a word in 19 hours */
#define WARM_BYTES (4U << 20) /* what the busiest rank writes between two heartbeats */

struct log own_log;
uint64_t log_now;
static struct vpmt_region fresh_header;

static long long number_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : 0;
}

/* A rank has no links, and a call takes six times more of the event log than of the processor's.
 * So the rings shrink, and the events and the rank's own tables take their place. */
static void lay_out(struct vpmt_region *region)
{
    uint8_t *bytes = (uint8_t *)region;
    uint32_t end = vpmt_lay_out_log(region, &region->processor.log, VPMT_CHECKPOINT_BYTES(1),
                                    sizeof *region, own_log.size / 6);
    end = vpmt_lay_out_log(region, &region->first_bank.log, VPMT_CHECKPOINT_BYTES(VPMT_BANK_LANES),
                           end, LINK_LOG_BYTES);

    region->directory[VPMT_SECTION_RANK] = end;
    own_log.rank = (struct vpmt_rank *)(bytes + end);
    own_log.rank->open.offset = end + (uint32_t)sizeof *own_log.rank;
    own_log.slots = (struct vpmt_open_call *)(bytes + own_log.rank->open.offset);
    own_log.slot_count = own_log.size >> 12 | 64;
    own_log.spare =
        own_log.rank->open.offset + own_log.slot_count * (uint32_t)sizeof *own_log.slots;
    own_log.spare_end = (own_log.spare + own_log.size / 128 + 4096) & ~7U;
    struct vpmt_event_log *events = &region->events;
    vpmt_guarded_store(&events->check, &events->start, own_log.spare_end);
    vpmt_guarded_store(&events->check, &events->head, own_log.spare_end);
    vpmt_guarded_store(&events->check, &events->record_bytes, sizeof(struct vpmt_call));
}

void log_open(uint32_t rank, uint32_t job_size, uint32_t host, uint64_t began)
{
    static uint64_t nowhere[LAUNCH_LEAST_RESERVE / sizeof(uint64_t)];
    const long long reserve = number_from(LAUNCH_RESERVE);
    own_log.size = reserve < LAUNCH_LEAST_RESERVE || reserve > VPMT_MAX_RESERVE
                       ? LAUNCH_LEAST_RESERVE
                       : (uint32_t)reserve;
    const char *folder = getenv(LAUNCH_FOLDER);
    void *memory = folder_map_draft(rank, began, own_log.size);
    if (memory == MAP_FAILED) {
        say("rank %u goes unrecorded, because its log cannot be made in %s: %s; free some space, "
            "or give a smaller --reserve or another folder",
            rank, folder, strerror(errno));
        memory = nowhere;
        own_log.size = sizeof nowhere;
    }
    struct vpmt_config config = {.size = own_log.size,
                                 .id = rank,
                                 .clock_hz = NS_PER_S,
                                 .options = VPMT_EVENTS | VPMT_COUNTS_TRAFFIC | VPMT_MPI_RANK};
    snprintf(config.name, sizeof config.name, "rank%u", rank);
    const uint64_t epoch = clock_start();
    own_log.monitor = vpmt_monitor_open(memory, &config);
    lay_out(memory);
    vpmt_set_fact(own_log.monitor, &own_log.monitor->run, (uint32_t)began);
    own_log.rank->epoch = wide(epoch + (uint64_t)number_from(LAUNCH_FAKE_OFFSET));
    own_log.rank->began = wide(began);
    own_log.rank->job_size = job_size;
    own_log.rank->host = host;
    fresh_header = *vpmt_header(own_log.monitor);
    log_warm();
    if (memory != nowhere && !folder_publish(rank, began))
        say("rank %u cannot name its log in %s: %s", rank, folder, strerror(errno));
}

/* Faults in the pages ahead of the head, up to `ready`, which wraps with the ring. */
static void warm_ring(uint32_t *ready, uint32_t head, uint32_t end, uint32_t ahead)
{
    const uint32_t page = (uint32_t)getpagesize(), wanted = end - head < ahead ? end : head + ahead;
    const uint32_t from = (*ready < head || *ready > wanted ? head : *ready) & ~(page - 1);
#ifdef MADV_POPULATE_WRITE
    if (wanted != *ready)
        madvise((uint8_t *)own_log.monitor + from, wanted - from, MADV_POPULATE_WRITE);
#endif
    *ready = wanted;
}

void log_warm(void)
{
    static uint32_t events_ready, words_ready;
    const vpmt_monitor *monitor = own_log.monitor;
    const volatile struct vpmt_log *words = &monitor->processor.log;
    warm_ring(&events_ready, monitor->events.head, monitor->events.end, WARM_BYTES);
    warm_ring(&words_ready, words->head, words->layout.end, WARM_BYTES / 6);
}

/* A call that is under way still follows the header's offsets, so no thread may find it blank. */
bool log_replace_page(const void *address)
{
    const size_t page = (size_t)getpagesize();
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)own_log.monitor;
    if (offset >= own_log.size)
        return false;
    own_log.is_on = false;
    void *spare = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (spare == MAP_FAILED)
        return false;
    if (offset < page)
        memcpy(spare, &fresh_header, sizeof fresh_header);
    return mremap(spare, page, page, MREMAP_MAYMOVE | MREMAP_FIXED,
                  vpmt_draft(own_log.monitor, (uint32_t)(offset & ~(page - 1)))) != MAP_FAILED;
}

void log_lock(void)
{
    if (!atomic_load_explicit(&own_log.has_threads, memory_order_relaxed))
        return;
    while (atomic_exchange_explicit(&own_log.is_locked, true, memory_order_acquire))
        sched_yield();
}

void log_unlock(void)
{
    atomic_store_explicit(&own_log.is_locked, false, memory_order_release);
}

static __attribute__((noinline, cold)) void catch_up(void)
{
    own_log.catch_up_at = vpmt_monitor_catch_up(own_log.monitor, log_now);
}

void log_update_time(void)
{
    const uint64_t now = clock_quick();
    log_now = now > log_now ? now : log_now;
    if (log_now >= own_log.catch_up_at)
        catch_up();
}

/* The record at the head is never read, so it may be half written. */
struct vpmt_call *log_draft(void)
{
    return (void *)((uint8_t *)own_log.monitor + own_log.monitor->events.head);
}

void log_commit(void)
{
    volatile struct vpmt_event_log *events = &own_log.monitor->events;
    log_draft()->event.time = wide(log_now);
    atomic_signal_fence(memory_order_seq_cst);
    const uint32_t next = events->head + (uint32_t)sizeof(struct vpmt_call);
    const bool fits = next + sizeof(struct vpmt_call) <= events->end;
    if (!fits)
        vpmt_guarded_store(&events->check, &events->full, true);
    vpmt_guarded_store(&events->check, &events->head, fits ? next : events->start);
}

uint32_t log_keep(const void *bytes, uint32_t size)
{
    const uint32_t offset = own_log.spare;
    if (size > own_log.spare_end - offset)
        return 0;
    memcpy((uint8_t *)own_log.monitor + offset, bytes, size);
    own_log.spare += (size + 3) & ~3U;
    return offset;
}
