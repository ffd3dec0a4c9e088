#include "host/collect/decode/mpi/rank.h"

#include "host/collect/decode/event_log.h"
#include "host/trace/model/mpi_names.h"

#include <stdlib.h>
#include <string.h>

static bool add_pause(struct decoded_node *node, uint64_t from, uint64_t to)
{
    if (node->pauses.count > 0)
        from = MAX(from, node->pauses.items[node->pauses.count - 1].to);
    return from >= to || array_push(&node->pauses, (struct pause){from, to});
}

/* A later one than those that are kept could lie anywhere before the oldest record of the ring. */
static bool read_pauses(const struct thread *thread)
{
    struct decoded_node *node = thread->node;
    const struct vpmt_rank *facts = &thread->facts;
    uint64_t left = vpmt_wide_get(&facts->paused), last = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < facts->pauses.count; i++) {
        struct vpmt_pause kept;
        ranks_read_item(node->region, facts->pauses, i, &kept);
        last = MAX(last, vpmt_wide_get(&kept.end));
        left -= MIN(left, vpmt_wide_get(&kept.end) - vpmt_wide_get(&kept.start));
        ok = add_pause(node, vpmt_wide_get(&kept.start), vpmt_wide_get(&kept.end));
    }
    if (left > 0 && node->events_from != TICKS_NONE && node->events_from > last) {
        node->maybe_paused = (struct pause){last, node->events_from};
        ok = ok && add_pause(node, last, node->events_from);
    }
    for (uint32_t i = 0; ok && left > 0 && i < thread->ring.count; i++) {
        const struct vpmt_call call = thread_record(thread, i);
        ok = call_kind(&call) != VPMT_CALL_PAUSE ||
             add_pause(node, call_start(&call), call_end(&call));
    }
    const uint64_t paused_at = vpmt_wide_get(&facts->paused_at);
    return ok && (!paused_at || add_pause(node, paused_at, TICKS_NONE));
}

static int by_channel(const void *first, const void *second)
{
    const struct vpmt_communicator *a = first, *b = second;
    return ORDER(a->channel, b->channel);
}

static bool read_shared(struct rank *rank)
{
    const struct region *region = rank->node->region;
    for (uint32_t i = 0; i < rank->facts.open.count; i++) {
        const struct vpmt_open_call open = ranks_read_slot(region, &rank->facts, i);
        if (call_kind(&open.call) >= VPMT_CALL_SEND && !array_push(&rank->open, open))
            return false;
    }
    const struct vpmt_array stored = rank->facts.communicators;
    if (!array_reserve(&rank->communicators, (size_t)stored.count + 1))
        return false;
    rank->communicators.count = stored.count;
    for (uint32_t i = 0; i < stored.count; i++)
        ranks_read_item(region, stored, i, &rank->communicators.items[i]);
    array_sort(&rank->communicators, by_channel);
    return true;
}

static bool read_thread(struct job *job, uint32_t index, struct error *error)
{
    struct decoded_node *node = &job->table->nodes.items[index];
    struct thread *thread = &job->threads[index];
    if (!ranks_read_facts(node->region, &thread->facts, error))
        return false;
    job->size = job->size ? job->size : thread->facts.job_size;
    thread->rank = node->id % job->size;
    thread->number = node->id / job->size;
    if (thread->number == 0 ? node->id != index : !job_rank(job, thread->rank)) {
        decoded_free(node);
        *node = (struct decoded_node){node->id, .problem = "its rank's first log is missing"};
        return true;
    }
    thread->node = node;
    for (size_t i = 0; i < 2 && !(node->config.options & VPMT_COUNTS_TRAFFIC); i++)
        node->traffic[i] = (struct run_traffic){
            (int64_t)MIN(vpmt_wide_get(&thread->facts.traffic[i].messages), LOG_LATEST_TIME),
            (int64_t)MIN(vpmt_wide_get(&thread->facts.traffic[i].bytes), LOG_LATEST_TIME)};
    thread->ring = ranks_call_ring(node->region);
    struct rank *rank = &job->ranks[thread->rank];
    if (thread->number == 0)
        *rank = (struct rank){node, thread->facts, .is_whole = true};
    const bool ok = array_push(&rank->threads, index) && read_pauses(thread) &&
                    (thread->number > 0 || read_shared(rank));
    rank->is_whole &= !thread_has_gap(thread, 0, TICKS_NONE);
    return ok || fail_memory(error);
}

bool job_read_ranks(struct job *job, struct error *error)
{
    const uint32_t count = (uint32_t)job->table->nodes.count;
    job->ranks = calloc(count + 1, sizeof *job->ranks);
    job->threads = calloc(count + 1, sizeof *job->threads);
    bool ok = (job->ranks && job->threads) || fail_memory(error);
    for (uint32_t node = 0; ok && node < count; node++)
        ok = job->table->nodes.items[node].boot_count == 0 || read_thread(job, node, error);
    for (uint32_t rank = 0; ok && rank < count; rank++)
        job->ranks[rank].is_whole &=
            job->ranks[rank].facts.threads <= job->ranks[rank].threads.count;
    return ok;
}

void job_free_ranks(struct job *job)
{
    for (size_t i = 0; job->ranks && i < job->table->nodes.count; i++) {
        free(job->ranks[i].threads.items);
        free(job->ranks[i].open.items);
        free(job->ranks[i].communicators.items);
        free(job->ranks[i].sites);
    }
    free(job->ranks);
    free(job->threads);
}

struct call_site rank_site(const struct rank *rank, uint32_t site)
{
    return rank->sites[site <= event_log_site_count(rank->node->region) ? site : 0];
}

const struct vpmt_communicator *rank_communicator(const struct rank *rank, uint32_t channel)
{
    const struct vpmt_communicator *items = rank->communicators.items;
    size_t at;
    array_bisect(at, 0, rank->communicators.count, items[at].channel < channel);
    return at < rank->communicators.count && items[at].channel == channel ? &items[at] : NULL;
}

struct members rank_members(const struct rank *rank, uint32_t offset)
{
    const struct region *region = rank->node->region;
    const uint64_t size = rank->node->config.size, first = (uint64_t)offset + 4;
    if (offset == 0 || offset % 4 != 0 || first > size)
        return (struct members){0};
    const uint32_t count = region_word(region, offset);
    return first + 4 * (uint64_t)count <= size
               ? (struct members){(const void *)(region->bytes + first), count}
               : (struct members){0};
}

struct members rank_needed_members(const struct rank *rank, const struct vpmt_call *collective)
{
    const struct vpmt_communicator *own = rank_communicator(rank, collective->event.channel);
    if (own && call_pattern(collective) == VPMT_NEEDS_NEIGHBOURS)
        return rank_members(rank, own->sources);
    if (!own || call_pattern(collective) != VPMT_NEEDS_EARLIER)
        return (struct members){0};
    const struct members all = rank_members(rank, own->own);
    struct members earlier = {all.ranks, 0};
    while (earlier.count < all.count && all.ranks[earlier.count] != rank->node->id)
        earlier.count++;
    return earlier;
}

bool thread_has_gap(const struct thread *thread, uint64_t from, uint64_t to)
{
    const struct decoded_node *node = thread->node;
    const struct pause *pause = decoded_next_pause(node, from);
    return (node->events_from != TICKS_NONE && from < node->events_from) ||
           (pause && pause->from < to);
}

uint64_t rank_polled_since(const struct rank *rank, const struct thread *thread, uint32_t earlier,
                           uint32_t site, uint64_t start, uint64_t end)
{
    enum { MOST_WORK_PART = 4 };
    if (!mpi_name_is_of_poll(rank_site(rank, site).name))
        return start;
    uint64_t since = start, work = 0;
    for (uint32_t i = earlier; i-- > 0;) {
        const struct vpmt_call loop = thread_record(thread, i);
        const struct vpmt_call before =
            i > 0 ? thread_record(thread, i - 1) : (struct vpmt_call){0};
        const bool found_nothing =
            call_kind(&loop) == VPMT_CALL_OTHER && call_end(&before) != call_end(&loop);
        if (!found_nothing || !mpi_name_is_of_poll(rank_site(rank, call_site(&loop)).name))
            break;
        work += start - call_end(&loop);
        start = call_start(&loop);
        if (work <= (end - start) / MOST_WORK_PART)
            since = start;
    }
    return since;
}
