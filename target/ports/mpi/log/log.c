#include "log.h"

#include "../../../monitor/internal.h"
#include "../launch.h"
#include "../sampler/counters.h"
#include "../sampler/sampler.h"
#include "../say.h"
#include "folder.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <vpmt/memory.h>

#define NS_PER_S 1000000000U
#define LINK_LOG_BYTES 2040U  /* a quiet log takes a word in 19 hours */
#define WARM_BYTES (4U << 20) /* of the first thread's events, at the least */
#define THREADS_PART 4U       /* of the reserve, for each thread but the first */
#define BUSY_BYTES (1U << 20)

struct rank_log rank_log;
THREAD_LOCAL struct thread_log *own_log;
THREAD_LOCAL uint64_t log_now;

/* A log, with its header as it was at first. */
struct whole_log {
    struct thread_log log;
    struct vpmt_region fresh_header;
};

static atomic_bool is_locked;

static long long number_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : 0;
}

static uint32_t place_array(volatile struct vpmt_array *array, uint32_t offset, uint32_t most,
                            size_t size)
{
    array->offset = offset;
    return (offset + most * (uint32_t)size + 7) & ~7U;
}

static uint32_t lay_out_shared(const struct thread_log *log, uint32_t end)
{
    volatile struct vpmt_rank *facts = log->facts;
    rank_log.most_open = log->size >> 12 | 64;
    rank_log.most_streams = log->size >> 9;
    rank_log.most_communicators = log->size >> 14 | 16;
    rank_log.most_mistakes = MIN(log->size >> 14, 64);
    rank_log.most_buffers = MIN(log->size >> 12, 4096);
    end = place_array(&facts->buffers, end, rank_log.most_buffers, sizeof(struct vpmt_buffer));
    end = place_array(&facts->open, end, rank_log.most_open, sizeof(struct vpmt_open_call));
    end = place_array(&facts->streams, end, rank_log.most_streams, sizeof(struct vpmt_stream));
    end = place_array(&facts->communicators, end, rank_log.most_communicators,
                      sizeof(struct vpmt_communicator));
    return place_array(&facts->mistakes, end, rank_log.most_mistakes, sizeof(struct vpmt_mistake));
}

/* A rank has no links, and a call takes seven times more of the event log than of the processor's.
 * So the rings shrink, and the events and the rank's own tables take their place. */
static void lay_out(struct thread_log *log)
{
    struct vpmt_region *region = log_at(log, 0);
    uint32_t end = sampler_lay_out_profile(log->monitor);
    end = vpmt_lay_out_log(region, &region->processor.log, VPMT_CHECKPOINT_BYTES(1), end,
                           log->size / 6);
    end = vpmt_lay_out_log(region, &region->first_bank.log, VPMT_CHECKPOINT_BYTES(VPMT_BANK_LANES),
                           end, LINK_LOG_BYTES);
    end = (end + 7) & ~7U;
    region->directory[VPMT_SECTION_RANK] = end;
    log->facts = log_at(log, end);
    log->most_totals = MIN(log->size >> 10, 512);
    end = place_array(&log->facts->totals, end + (uint32_t)sizeof *log->facts, log->most_totals,
                      sizeof(struct vpmt_total));
    log->most_pauses = log->size >> 13;
    end = place_array(&log->facts->pauses, end, log->most_pauses, sizeof(struct vpmt_pause));
    end = sampler_lay_out(log->monitor, log->facts, end);
    log->spare = log->number ? end : lay_out_shared(log, end);
    log->spare_end = (log->spare + log->size / 128 + 4096) & ~7U;
    struct vpmt_event_log *events = &region->events;
    vpmt_guarded_store(&events->check, &events->start, log->spare_end);
    vpmt_guarded_store(&events->check, &events->head, log->spare_end);
    vpmt_guarded_store(&events->check, &events->record_bytes, sizeof(struct vpmt_call));
}

/* Every region is opened at tick 0, so that the rank's threads count alike. */
static void open_region(struct thread_log *log, void *memory, const char *name)
{
    struct vpmt_config config = {.size = log->size,
                                 .id = rank_log.rank + log->number * rank_log.job_size,
                                 .clock_hz = NS_PER_S,
                                 .options = VPMT_EVENTS | VPMT_MPI_RANK};
    snprintf(config.name, sizeof config.name, "rank%s", name);
    log_now = 0;
    log->monitor = vpmt_monitor_open(memory, &config);
    lay_out(log);
    vpmt_set_fact(log->monitor, &log->monitor->run, (uint32_t)rank_log.began);
    log->facts->epoch = wide(rank_log.epoch);
    log->facts->began = wide(rank_log.began);
    log->facts->job_size = rank_log.job_size;
    log->facts->host = rank_log.host;
    log->wait_number = log->facts->wait_number = 1;
    ((struct whole_log *)log)->fresh_header = *vpmt_header(log->monitor);
}

/* Where the file system can, a fault in a busy log brings 2 MB. A thread's log is opened while the
 * program runs, and may stay nearly empty, so at first a fault brings one page. */
static void advise(void *memory, uint32_t size, bool is_busy)
{
    madvise(memory, size, is_busy ? MADV_NORMAL : MADV_RANDOM);
    if (is_busy)
        madvise(memory, size, MADV_HUGEPAGE);
}

/* If there can be no file, the region goes in `nowhere`. */
static void make_log(struct thread_log *log, uint32_t number, uint32_t size, void *nowhere)
{
    char name[24], file[64];
    snprintf(name, sizeof name, number ? "%u.%u" : "%u", rank_log.rank, number);
    snprintf(file, sizeof file, VPMT_FOLDER_RANK "%s" VPMT_DUMP_EXTENSION, name);
    const bool has_file = number < VPMT_RANK_MOST_THREADS;
    void *memory = has_file ? folder_map_draft(file, rank_log.began, size) : MAP_FAILED;
    if (memory == MAP_FAILED && has_file)
        say("%s %s goes unrecorded, because its log cannot be made in %s: %s; free some space, or "
            "give a smaller --reserve or another folder",
            number ? "thread" : "rank", name, getenv(LAUNCH_FOLDER), strerror(errno));
    if (memory == MAP_FAILED && number)
        rank_log.first->facts->unseen = true;
    if (memory != MAP_FAILED)
        advise(memory, size, number == 0);
    log->number = number;
    log->size = memory == MAP_FAILED ? LAUNCH_LEAST_RESERVE : size;
    open_region(log, memory == MAP_FAILED ? nowhere : memory, name);
    if (memory != MAP_FAILED && !folder_publish(file, rank_log.began))
        say("rank %s cannot name its log in %s: %s", name, getenv(LAUNCH_FOLDER), strerror(errno));
}

void log_open(uint32_t rank, uint32_t job_size, uint32_t host, uint64_t began)
{
    static uint64_t nowhere[LAUNCH_LEAST_RESERVE / sizeof(uint64_t)];
    static struct whole_log first;
    rank_log.rank = rank;
    rank_log.job_size = job_size;
    rank_log.host = host;
    rank_log.began = began;
    rank_log.epoch = clock_start() + (uint64_t)number_from(LAUNCH_FAKE_OFFSET);
    const long long reserve = number_from(LAUNCH_RESERVE);
    make_log(&first.log, 0, (uint32_t)MIN(MAX(reserve, LAUNCH_LEAST_RESERVE), VPMT_MAX_RESERVE),
             nowhere);
    first.log.facts->threads = 1;
    rank_log.first = &first.log;
    own_log = &first.log;
    sampler_add_thread(sampler_own_seat(), own_log->monitor, own_log->facts);
    log_warm();
}

/* A host's first rank speaks for the others. */
static void start_counters(struct thread_log *log)
{
    struct counters *counters = log->counters = counters_open(rank_log.rank == rank_log.host);
    log_lock();
    for (uint32_t i = 0; counters && i < counters->count; i++)
        counters->items[i].site = vpmt_monitor_site(log->monitor, counters->items[i].name, NULL, 0);
    log_unlock();
    if (counters)
        counters_begin_burst(counters);
}

void log_start(struct thread_log *log)
{
    start_counters(log);
    log_set_time(log, log_read_clock(log));
    vpmt_monitor_start(log->monitor);
}

void log_adopt(struct thread_log *log)
{
    own_log = log;
    sampler_add_thread(sampler_own_seat(), log->monitor, log->facts);
    start_counters(log);
}

void log_leave(struct thread_log *log)
{
    if (log->counters) {
        log_count_burst(log);
        counters_close(log->counters);
    }
    log->counters = NULL;
    sampler_remove_thread();
    own_log = NULL;
}

/* A thread with no file still counts its messages, or the others' would be paired wrongly. */
struct thread_log *log_add_idle(uint64_t start)
{
    static atomic_uint count = 1;
    const uint32_t size = MAX(rank_log.first->size / THREADS_PART & ~7U, LAUNCH_LEAST_RESERVE);
    struct whole_log *made = calloc(1, sizeof *made + LAUNCH_LEAST_RESERVE);
    if (!made)
        return NULL;
    struct thread_log *log = &made->log;
    make_log(log, count++, size, made + 1);
    log_set_time(log, start);
    vpmt_monitor_start(log->monitor);
    vpmt_monitor_idle(log->monitor);
    log_lock();
    rank_log.first->facts->threads = MIN(count, VPMT_RANK_MOST_THREADS);
    log->next = rank_log.first->next;
    rank_log.first->next = log;
    log_unlock();
    return log;
}

/* Faults in the pages ahead of the head: enough for the next heartbeat, at the last one's pace. */
static void warm_ring(const struct thread_log *log, struct warm_ring *ring, uint32_t head,
                      uint32_t end, uint32_t least)
{
    const uint32_t ahead =
        MAX(least, ring->head && head > ring->head ? (head - ring->head) / 2 * 3 : 0);
    const uint32_t page = (uint32_t)getpagesize(), wanted = end - head < ahead ? end : head + ahead;
    const uint32_t ready = head < ring->head ? head : MAX(ring->ready, head),
                   from = ready & ~(page - 1);
#ifdef MADV_POPULATE_WRITE
    if (wanted > ready)
        madvise(log_at(log, from), wanted - from, MADV_POPULATE_WRITE);
#endif
    *ring = (struct warm_ring){head, MAX(ready, wanted)};
}

void log_warm(void)
{
    for (struct thread_log *log = rank_log.first; log; log = log->next) {
        const vpmt_monitor *monitor = log->monitor;
        const volatile struct vpmt_log *words = &monitor->processor.log;
        if (log->number && !log->is_busy &&
            monitor->events.head - monitor->events.start > BUSY_BYTES)
            advise(log_at(log, 0), log->size, log->is_busy = true);
        const uint32_t ahead = log->number ? WARM_BYTES / 16 : WARM_BYTES;
        warm_ring(log, &log->events, monitor->events.head, monitor->events.end, ahead);
        warm_ring(log, &log->words, words->head, words->layout.end, ahead / 6);
    }
}

/* A call that is under way still follows the header's offsets, so no thread may find it blank. */
bool log_replace_page(const void *address)
{
    const struct thread_log *log = rank_log.first;
    while (log && (uintptr_t)address - (uintptr_t)log->monitor >= log->size)
        log = log->next;
    if (!log)
        return false;
    const size_t page = (size_t)getpagesize();
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)log->monitor;
    rank_log.is_on = false;
    void *spare = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (spare == MAP_FAILED)
        return false;
    if (offset < page)
        memcpy(spare, &((const struct whole_log *)log)->fresh_header, sizeof(struct vpmt_region));
    return mremap(spare, page, page, MREMAP_MAYMOVE | MREMAP_FIXED,
                  log_at(log, (uint32_t)(offset & ~(page - 1)))) != MAP_FAILED;
}

void log_lock(void)
{
    while (atomic_exchange_explicit(&is_locked, true, memory_order_acquire))
        sched_yield();
}

void log_unlock(void)
{
    atomic_store_explicit(&is_locked, false, memory_order_release);
}

uint64_t log_read_clock(struct thread_log *log)
{
    const uint64_t now = clock_quick(&log->clock);
    return now > log_now ? now : log_now;
}

static SLOW void catch_up(struct thread_log *log)
{
    log->catch_up_at = vpmt_monitor_catch_up(log->monitor, log_now);
}

void log_set_time(struct thread_log *log, uint64_t time)
{
    log_now = time;
    if (unlikely(time >= log->catch_up_at))
        catch_up(log);
}

/* The record at the head is never read, so it may be half written. */
struct vpmt_call *log_draft(const struct thread_log *log)
{
    return log_at(log, log->monitor->events.head);
}

void log_commit(const struct thread_log *log)
{
    if (unlikely(log->is_paused))
        return;
    volatile struct vpmt_event_log *events = &log->monitor->events;
    log_draft(log)->event.time = wide(log_now);
    atomic_signal_fence(memory_order_seq_cst);
    const uint32_t next = events->head + (uint32_t)sizeof(struct vpmt_call);
    const bool fits = next + sizeof(struct vpmt_call) <= events->end;
    if (unlikely(!fits))
        vpmt_guarded_store(&events->check, &events->full, true);
    vpmt_guarded_store(&events->check, &events->head, fits ? next : events->start);
}

void log_name_time(const struct thread_log *log, enum vpmt_call_kind kind, uint32_t site,
                   uint64_t start)
{
    *log_draft(log) =
        (struct vpmt_call){.event.what = VPMT_EVENT_WHAT(kind, site), .start = wide(start)};
    log_commit(log);
}

SLOW void log_count_burst(const struct thread_log *log)
{
    const struct counters *counters = log->counters;
    if (!counters_end_burst(log->counters))
        return;
    for (const struct counter *each = counters->items; each < counters->items + counters->count;
         each++) {
        *log_draft(log) =
            (struct vpmt_call){.event = {.what = VPMT_EVENT_WHAT(VPMT_EVENT_COUNTER, each->site),
                                         .value = wide(each->increase)}};
        log_commit(log);
    }
}

uint32_t log_keep(struct thread_log *log, const void *bytes, uint32_t size)
{
    const uint32_t offset = log->spare;
    if (size > log->spare_end - offset)
        return 0;
    if (bytes)
        memcpy(log_at(log, offset), bytes, size);
    log->spare += (size + 7) & ~7U;
    return offset;
}

void *log_extend(const struct thread_log *log, volatile struct vpmt_array *array, uint32_t most,
                 size_t size)
{
    const uint32_t count = array->count;
    if (count >= most || !array->offset)
        return NULL;
    array->count = count + 1;
    return log_at(log, array->offset + count * (uint32_t)size);
}
