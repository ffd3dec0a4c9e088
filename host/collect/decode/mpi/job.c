#include "host/collect/decode/mpi/job.h"

#include "base/units.h"
#include "host/collect/decode/endings.h"
#include "host/collect/decode/mpi/calls.h"
#include "host/collect/decode/mpi/open_calls.h"
#include "host/collect/decode/mpi/sites.h"

#include <stdlib.h>

/* For this long after a fatal signal, other threads may still make calls. */
#define DYING_NS (100 * NS_PER_MS)

/* A launcher ends the ranks of one host together. One that fell silent this much sooner died. */
#define SILENCE_NS (300 * NS_PER_MS)

enum { HOST_LINK = 1 }; /* the rank itself keeps samples only for link 0 */

/* The ranks that share a clock. */
struct host {
    const struct rank *first;
    uint64_t last_heartbeat; /* on the host's clock */
};

static void free_job(struct call_reader *reader)
{
    struct job *job = (struct job *)reader;
    for (size_t node = 0; job->ranks && node < job->table->nodes.count; node++)
        rank_free(&job->ranks[node]);
    free(job->ranks);
    names_free(&job->channels);
    free(job);
}

/* The table takes the job over. */
static bool read_ranks(struct job *job, struct node_table *table, struct error *error)
{
    *job = (struct job){{calls_idle_state, calls_write, free_job},
                        table,
                        .ranks = calloc(table->nodes.count + 1, sizeof *job->ranks)};
    table->calls = &job->reader;
    bool ok = job->ranks || fail_memory(error);
    for (size_t node = 0; ok && node < table->nodes.count; node++)
        ok = table->nodes.items[node].boot_count == 0 ||
             rank_read(&job->ranks[node], &table->nodes.items[node], error);
    return ok;
}

/* Two samples, years apart, say that the clocks are one. */
static void tie_to_host(const struct rank *rank, const struct rank *first)
{
    const uint64_t own = vpmt_wide_get(&rank->facts.epoch);
    const uint64_t other = vpmt_wide_get(&first->facts.epoch);
    const uint32_t error = VPMT_RANK_CLOCK_ERROR;
    struct neighbour *neighbour = &rank->node->neighbours[HOST_LINK];
    *neighbour = (struct neighbour){true, first->node->id, .link = NET_NONE};
    for (uint64_t i = 0; i < COUNT_OF(neighbour->samples); i++) {
        const uint64_t time = MAX(own, other) + error + (i << 56);
        neighbour->samples[i] = (struct clock_sample){2 * error, neighbour->id, NET_NONE,
                                                      time - own - error, time - other};
    }
}

static void halt(const struct rank *rank, uint64_t time, const char *reason, uint32_t site)
{
    struct decoded_node *node = rank->node;
    node->status = NODE_HALTED;
    node->reason = reason;
    node->place = rank_site(rank, site).place;
    node->since = node->summary.last_event = MAX(node->summary.last_event, time);
    node->summary.end = MAX(node->summary.end, time);
}

/* A rank that is killed writes nothing more, so the others' heartbeats tell how it ended. */
static void find_ending(const struct rank *rank, const struct host *host, struct names *texts)
{
    struct decoded_node *node = rank->node;
    struct summary *summary = &node->summary;
    const struct vpmt_rank *facts = &rank->facts;
    const uint64_t ending_time = vpmt_wide_get(&facts->ending_time);
    summary->end = MAX(summary->end, vpmt_wide_get(&facts->alive));
    if (facts->has_ending && ending_time + DYING_NS >= summary->last_event)
        halt(rank, ending_time,
             names_keep(texts, region_text_of(facts->ending, sizeof facts->ending - 1).text),
             facts->ending_site);
    else if (vpmt_wide_get(&facts->epoch) + summary->end + SILENCE_NS >= host->last_heartbeat)
        node->status = summary->is_running ? NODE_RUNNING : NODE_BLOCKED;
    else if (summary->is_running)
        halt(rank, summary->end, "it was killed", 0);
    else
        halt(rank, summary->end, "it was killed, or an error in MPI ended it", facts->last_site);
    node->boots[node->boot_count - 1].to = summary->end;
}

/* A host goes by the number of its lowest rank, which is thus below the number of nodes. */
static bool compare_within_hosts(const struct job *job, struct names *texts)
{
    const uint32_t count = (uint32_t)job->table->nodes.count;
    struct host *hosts = calloc(count + 1, sizeof *hosts);
    for (uint32_t node = 0; hosts && node < count; node++) {
        const struct rank *rank = job_rank(job, node);
        if (!rank)
            continue;
        struct host *host = &hosts[MIN(rank->facts.host, count)];
        const uint64_t heartbeat =
            vpmt_wide_get(&rank->facts.epoch) + vpmt_wide_get(&rank->facts.alive);
        host->last_heartbeat = MAX(host->last_heartbeat, heartbeat);
        if (host->first)
            tie_to_host(rank, host->first);
        else
            host->first = rank;
    }
    for (uint32_t node = 0; hosts && node < count; node++) {
        const struct rank *rank = job_rank(job, node);
        if (rank && !decoded_has_stopped(rank->node))
            find_ending(rank, &hosts[MIN(rank->facts.host, count)], texts);
    }
    const bool ok = hosts && !texts->failed;
    free(hosts);
    return ok;
}

static bool count_partners(const struct job *job)
{
    bool ok = true;
    for (uint32_t node = 0; node < job->table->nodes.count; node++) {
        const struct rank *rank = job_rank(job, node);
        for (uint32_t i = 0; ok && rank && i < rank_call_count(rank); i++) {
            const struct vpmt_call call = rank_call(rank, i);
            if (call_kind(&call) == VPMT_CALL_SEND)
                ok = partners_add(&job->table->partners, node,
                                  node_table_find(job->table, call.event.peer),
                                  (int64_t)vpmt_wide_get(&call.event.value));
        }
    }
    return ok;
}

/* By the program's Cartesian communicator, or else by who talks to whom. */
static bool lay_out(const struct job *job, struct net *net)
{
    for (uint32_t node = 0; node < net->nodes.count; node++)
        if (!job_rank(job, node) || !job->ranks[node].facts.has_place)
            return count_partners(job);
    for (uint32_t node = 0; node < net->nodes.count; node++) {
        const struct vpmt_rank *facts = &job->ranks[node].facts;
        net->nodes.items[node].position = (struct net_position){(float)facts->x, (float)facts->y};
    }
    return true;
}

static bool add_note(const struct job *job, struct raw_regions *raw, struct error *error)
{
    bool has_ranks = false, has_calls = false, has_halt = false;
    int64_t cut = RUN_UNKNOWN;
    for (uint32_t i = 0; i < job->table->nodes.count; i++) {
        const struct decoded_node *node = &job->table->nodes.items[i];
        if (!job_rank(job, i))
            continue;
        has_ranks = true;
        has_calls |= node->status != NODE_FINISHED || rank_call_count(&job->ranks[i]) > 1;
        has_halt |= node->status == NODE_HALTED;
        if (!decoded_has_stopped(node))
            cut = MAX(cut, (int64_t)(node->summary.end - node->summary.start));
    }
    if (has_ranks && !has_calls)
        raw_regions_warn(raw, "no MPI call was seen between MPI_Init and MPI_Finalize; calls from "
                              "Fortran or straight to PMPI go unrecorded, and count as running");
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
    return read_ranks(job, table, error) &&
           ((endings_decode(table, &raw->texts) && sites_name(job, &raw->texts, raw->warnings) &&
             compare_within_hosts(job, &raw->texts) && open_calls_find_waits(job) &&
             (raw->has_net || lay_out(job, &raw->net))) ||
            fail_memory(error)) &&
           add_note(job, raw, error);
}
