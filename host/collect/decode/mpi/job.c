#include "host/collect/decode/mpi/job.h"

#include "base/text.h"
#include "base/units.h"
#include "host/collect/decode/endings.h"
#include "host/collect/decode/mpi/calls.h"
#include "host/collect/decode/mpi/fates.h"
#include "host/collect/decode/mpi/matching.h"
#include "host/collect/decode/mpi/misuse.h"
#include "host/collect/decode/mpi/open_calls.h"
#include "host/collect/decode/mpi/sites.h"
#include "host/collect/decode/mpi/stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vpmt/rank_threads.h>

enum { HOST_LINK = 1 }; /* the rank itself keeps samples only for link 0 */

static void free_job(struct call_reader *reader)
{
    struct job *job = (struct job *)reader;
    matching_free(job);
    job_free_ranks(job);
    if (job->channels)
        key_table_free(job->channels);
    free(job->channels);
    free(job);
}

static const char *place_of_site(const struct call_reader *reader, uint32_t node, uint32_t site)
{
    const struct rank *rank = job_rank((const struct job *)reader, node);
    return rank ? rank_site(rank, site).place : "";
}

/* ---- Clocks ---- */

/* Two samples, years apart, say that the clocks are one. */
static void tie(struct decoded_node *node, uint64_t own, const struct rank *first, uint32_t error)
{
    const uint64_t other = vpmt_wide_get(&first->facts.epoch);
    struct neighbour *neighbour = &node->neighbours[HOST_LINK];
    *neighbour = (struct neighbour){true, first->node->id, .link = NET_NONE};
    for (uint64_t i = 0; i < COUNT_OF(neighbour->samples); i++) {
        const uint64_t time = MAX(own, other) + error + (i << 56);
        neighbour->samples[i] = (struct clock_sample){2 * error, neighbour->id, NET_NONE,
                                                      time - own - error, time - other};
    }
}

/* A host goes by the number of its lowest rank, which is thus below the number of nodes. */
static bool tie_within_hosts(const struct job *job)
{
    const uint32_t count = (uint32_t)job->table->nodes.count;
    uint32_t *firsts = calloc(count + 1, sizeof *firsts); /* 1 + the lowest that has a log */
    for (uint32_t node = 0; firsts && node < count; node++) {
        const struct thread *thread = job_thread(job, node);
        if (!thread)
            continue;
        const struct rank *rank = &job->ranks[thread->rank];
        const uint64_t epoch = vpmt_wide_get(&rank->facts.epoch);
        uint32_t *first = &firsts[MIN(rank->facts.host, count)];
        if (thread->number > 0)
            tie(thread->node, epoch, rank, 1);
        else if (*first)
            tie(thread->node, epoch, &job->ranks[*first - 1], VPMT_RANK_CLOCK_ERROR);
        else
            *first = node + 1;
    }
    const bool ok = firsts;
    free(firsts);
    return ok;
}

/* ---- Groups and totals ---- */

static bool add_group(const struct job *job, const struct rank *rank)
{
    struct node_table *table = job->table;
    const bool has_unseen =
        rank->facts.unseen & VPMT_UNSEEN_CALLERS || rank->facts.threads > rank->threads.count;
    const bool is_group = rank->threads.count > 1;
    table->capabilities.hides_threads |= has_unseen || rank->facts.unseen;
    for (size_t i = 0; i < rank->threads.count; i++) {
        struct decoded_node *node = job->threads[rank->threads.items[i]].node;
        node->group = is_group ? (uint32_t)table->groups.count + 1 : 0;
        node->has_unseen_callers = has_unseen;
        node->makes_no_calls = i > 0 && rank->facts.is_funneled;
    }
    return !is_group ||
           array_push(&table->groups,
                      (struct run_group){.name = table->net->nodes.items[rank->node->id].name});
}

/* A function whose sites found no room has no state yet. */
static bool add_total(struct node_table *table, struct run_total total)
{
    size_t state = 0;
    while (state < table->states.count && table->states.items[state].name != total.name)
        state++;
    return array_push(&table->totals, total) &&
           (state < table->states.count ||
            array_push(&table->states, (struct run_state){total.name, false, NET_NONE}));
}

static bool add_totals(const struct job *job, uint32_t node, struct names *texts)
{
    const struct thread *thread = &job->threads[node];
    const struct vpmt_rank *facts = &thread->facts;
    bool ok = true;
    for (uint32_t i = 0; ok && i < facts->totals.count; i++) {
        struct vpmt_total total;
        ranks_read_item(thread->node->region, facts->totals, i, &total);
        const uint64_t count = vpmt_wide_get(&total.count), time = vpmt_wide_get(&total.time);
        ok = count == 0 ||
             add_total(job->table,
                       (struct run_total){TOTAL_OF_STATE, node,
                                          names_keep(texts, region_text(total.name).text),
                                          (int64_t)MIN(count, LOG_LATEST_TIME),
                                          .time = (int64_t)MIN(time, LOG_LATEST_TIME)});
    }
    if (facts->is_inside && !vpmt_wide_get(&facts->paused_at)) {
        thread->node->open_state = rank_site(&job->ranks[thread->rank], facts->last_site).name;
        thread->node->open_since = vpmt_wide_get(&facts->entered);
    }
    return ok;
}

static bool describe_threads(const struct job *job, struct names *texts)
{
    bool ok = true;
    for (uint32_t node = 0; ok && node < job->table->nodes.count; node++)
        ok = (!job_rank(job, node) || add_group(job, &job->ranks[node])) &&
             (!job_thread(job, node) || add_totals(job, node, texts));
    return ok && !texts->failed;
}

/* ---- The picture ---- */

/* A thread with no log has had no name of its own. */
static bool name_missing_threads(const struct job *job, struct raw_regions *raw)
{
    for (uint32_t node = 0; job->size > 0 && node < raw->net.nodes.count; node++) {
        const uint32_t id = job->table->nodes.items[node].id;
        if (id >= job->size && !job_thread(job, node))
            raw->net.nodes.items[node].name =
                names_keep(&raw->texts,
                           phrase("rank%" PRIu32 ".%" PRIu32, id % job->size, id / job->size).text);
    }
    return !raw->texts.failed;
}

static bool count_partners(const struct job *job)
{
    struct partners *partners = &job->table->partners;
    bool ok = true;
    for (uint32_t node = 0; ok && node < job->table->nodes.count; node++) {
        const struct thread *thread = job_thread(job, node);
        if (!thread)
            continue;
        for (uint32_t i = 0; ok && i < thread->ring.count; i++) {
            const struct vpmt_call call = thread_record(thread, i);
            if (call_kind(&call) == VPMT_CALL_SEND)
                ok = partners_add(partners, thread->rank, job_node(job, call.event.peer, 0),
                                  call_bytes(&call));
        }
        region_set_aside(thread->node->region);
    }
    return ok;
}

/* By the program's Cartesian communicator, or else by who talks to whom. Ranks that send nothing
 * form a square. groups_spread() places their threads. */
static bool lay_out(const struct job *job, struct net *net)
{
    bool has_places = true;
    for (uint32_t node = 0; has_places && node < net->nodes.count; node++)
        has_places = job_thread(job, node) && job->ranks[job->threads[node].rank].facts.has_place;
    const bool has_threads = net->nodes.count > job->size;
    uint32_t side = 1;
    while (side * side < job->size)
        side++;
    for (uint32_t node = 0; (has_places || has_threads) && node < net->nodes.count; node++) {
        const struct vpmt_rank *facts = &job->ranks[job->threads[node].rank].facts;
        const uint32_t x = has_places ? facts->x : node % side,
                       y = has_places ? facts->y : node / side;
        net->nodes.items[node].position = (struct net_position){(float)x, (float)y};
    }
    return has_places || count_partners(job);
}

/* ---- All together ---- */

static bool add_note(const struct job *job, struct raw_regions *raw, struct error *error)
{
    bool has_ranks = false, has_calls = false, has_halt = false;
    int64_t cut = RUN_UNKNOWN;
    for (uint32_t i = 0; i < job->table->nodes.count; i++) {
        const struct decoded_node *node = &job->table->nodes.items[i];
        if (!job_rank(job, i))
            continue;
        has_ranks = true;
        has_calls |= node->status != NODE_FINISHED || job->threads[i].ring.count > 1 ||
                     !job->ranks[i].is_whole || job->ranks[i].threads.count > 1;
        has_halt |= node->status == NODE_HALTED;
        if (!decoded_has_stopped(node))
            cut = MAX(cut, (int64_t)(node->summary.end - node->summary.start));
    }
    if (has_ranks && !has_calls)
        raw_regions_warn(raw, "no MPI call was seen between MPI_Init and MPI_Finalize; any that "
                              "went unrecorded count as running");
    if (cut == RUN_UNKNOWN || has_halt)
        return true;
    struct error note;
    error_format(&note, "the job was killed after %s, or was still going when it was collected",
                 format_time(cut).text);
    raw_regions_note(raw, note.text);
    return raw_regions_check(raw, error);
}

bool job_decode(struct node_table *table, struct raw_regions *raw, struct error *error)
{
    if (!node_table_make(table, raw, "rank", error))
        return false;
    table->origin = "MPI";
    table->capabilities = (struct capabilities){.matches_by_tag = true};
    raw->net.host = (struct net_end){NET_NONE, NET_NONE};
    struct job *job = malloc(sizeof *job);
    if (!job)
        return fail_memory(error);
    *job = (struct job){{calls_idle_state, calls_write, free_job, place_of_site},
                        table,
                        .channels = calloc(1, sizeof *job->channels)};
    table->calls = &job->reader; /* the table takes the job over */
    if (!job_read_ranks(job, error))
        return false;
    struct names *texts = &raw->texts;
    struct modules modules = {.resolver.warnings = raw->warnings};
    const bool ok = job->channels && tie_within_hosts(job) && endings_decode(table, texts) &&
                    sites_name(job, texts, &modules) && fates_find(job, texts) &&
                    rank_stacks_name(job, raw, &modules) && matching_make(job) &&
                    misuse_find(job, texts, &modules) && open_calls_find_waits(job, texts) &&
                    describe_threads(job, texts) &&
                    (raw->has_net || (name_missing_threads(job, raw) && lay_out(job, &raw->net)));
    modules_free(&modules);
    return ok ? add_note(job, raw, error) : fail_memory(error);
}
