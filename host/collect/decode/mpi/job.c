#include "host/collect/decode/mpi/job.h"

#include "base/units.h"
#include "host/collect/decode/mpi/open_calls.h"
#include "host/collect/decode/mpi/sites.h"
#include "host/collect/sources/mpi/folder.h"
#include "host/trace/partners.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* For this long after a fatal signal, other threads may still make calls. */
#define DYING_NS (100 * NS_PER_MS)

/* A launcher ends the ranks of one host together. One that fell silent this much sooner died. */
#define SILENCE_NS (300 * NS_PER_MS)

enum { HOST_LINK = 1 }; /* the rank itself keeps samples only for link 0 */

static bool is_rank(const struct region *region)
{
    return region->header.config.options & VPMT_MPI_RANK;
}

static uint32_t newest_job(struct raw_regions *raw)
{
    uint64_t newest = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct rank rank = {0};
        struct error unused;
        if (is_rank(&raw->regions.items[i]) && rank_read(&rank, &raw->regions.items[i], &unused))
            newest = MAX(newest, vpmt_wide_get(&rank.facts.began));
        rank_free(&rank);
    }
    return (uint32_t)newest;
}

static bool read_ranks(struct job *job, struct raw_regions *raw, struct error *error)
{
    const uint32_t newest = newest_job(raw);
    size_t kept = 0, stale = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[kept];
        *region = raw->regions.items[i];
        struct rank rank = {0};
        struct error why;
        bool ok = true;
        folder_allow_live_log(region);
        if (!is_rank(region)) {
            kept++;
        } else if (newest && region->header.config.build != newest) {
            stale++;
        } else if (!rank_read(&rank, region, &why)) {
            ok = raw_regions_lose(raw, region->header.config.id, why.text, error);
        } else if (array_push(&job->ranks, rank)) {
            kept++;
            continue;
        } else {
            ok = fail_memory(error);
        }
        rank_free(&rank);
        if (!ok)
            return false;
    }
    raw->regions.count = kept;
    if (stale > 0)
        warn(raw->warnings,
             "left out %zu log%s of an earlier MPI job, and took the newest; name each job's "
             "folders in a command of its own",
             stale, plural(stale));
    return job->ranks.count == 0 || job->ranks.count == kept ||
           fail(error, "the sources hold both an MPI job and other nodes, which are two runs; "
                       "collect each with a command of its own");
}

/* The node table drops the loss of a rank whose region it has. */
static bool expect_all_ranks(struct raw_regions *raw, uint32_t size, struct error *error)
{
    bool *is_lost = calloc(size, sizeof *is_lost);
    bool ok = is_lost || fail_memory(error);
    for (size_t i = 0; ok && i < raw->losses.count; i++)
        if (raw->losses.items[i].id < size)
            is_lost[raw->losses.items[i].id] = true;
    for (uint32_t id = 0; ok && id < size; id++)
        ok =
            is_lost[id] ||
            raw_regions_lose(raw, id,
                             "its log was not found; if it wrote to another host's disk, copy that "
                             "folder here and name it too",
                             error);
    free(is_lost);
    return ok;
}

static int by_host_then_id(const void *first, const void *second)
{
    const struct rank *a = first, *b = second;
    return a->facts.host != b->facts.host
               ? ORDER(a->facts.host, b->facts.host)
               : ORDER(a->region->header.config.id, b->region->header.config.id);
}

static struct vpmt_wide wide(uint64_t value)
{
    return (struct vpmt_wide){(uint32_t)value, (uint32_t)(value >> 32)};
}

/* Two samples, years apart, say that the clocks are one. */
static void tie_to_host(struct rank *rank, const struct rank *first)
{
    const uint64_t own = vpmt_wide_get(&rank->facts.epoch);
    const uint64_t other = vpmt_wide_get(&first->facts.epoch);
    const uint32_t error = VPMT_RANK_CLOCK_ERROR;
    struct vpmt_neighbour *neighbour = &rank->region->header.neighbours[HOST_LINK];
    *neighbour = (struct vpmt_neighbour){.id = first->region->header.config.id, .link = VPMT_LINKS};
    for (uint64_t i = 0; i < COUNT_OF(neighbour->samples); i++) {
        const uint64_t time = MAX(own, other) + error + (i << 56);
        neighbour->samples[i] =
            (struct vpmt_sample){2 * error, wide(time - own - error), wide(time - other)};
    }
}

bool job_gather(struct job *job, struct raw_regions *raw, struct error *error)
{
    *job = (struct job){0};
    if (!read_ranks(job, raw, error))
        return false;
    array_sort(&job->ranks, by_host_then_id);
    for (size_t i = 1, first = 0; i < job->ranks.count; i++) {
        if (job->ranks.items[i].facts.host != job->ranks.items[first].facts.host)
            first = i;
        else
            tie_to_host(&job->ranks.items[i], &job->ranks.items[first]);
    }
    return job->ranks.count == 0 || expect_all_ranks(raw, job->ranks.items->facts.job_size, error);
}

void job_free(struct job *job)
{
    for (size_t i = 0; i < job->ranks.count; i++)
        rank_free(&job->ranks.items[i]);
    free(job->ranks.items);
    free((void *)job->by_node);
    names_free(&job->channels);
}

/* On the host's clock. */
static uint64_t last_heartbeat(const struct rank *rank)
{
    return vpmt_wide_get(&rank->facts.epoch) + vpmt_wide_get(&rank->facts.alive);
}

static void halt(struct rank *rank, struct summary *summary, uint64_t time, const char *reason)
{
    struct vpmt_region *header = &rank->region->header;
    header->status = VPMT_HALTED;
    snprintf(header->reason, sizeof header->reason, "%.*s", (int)sizeof header->reason - 1, reason);
    summary->last_event = MAX(summary->last_event, time);
    summary->end = MAX(summary->end, time);
}

static void settle(struct rank *rank, struct member *member, uint64_t host_heartbeat)
{
    struct summary *summary = &member->summary;
    const struct vpmt_rank *facts = &rank->facts;
    if (member_has_stopped(member))
        return;
    summary->end = MAX(summary->end, vpmt_wide_get(&facts->alive));
    if (facts->has_ending && vpmt_wide_get(&facts->ending_time) + DYING_NS >= summary->last_event) {
        halt(rank, summary, vpmt_wide_get(&facts->ending_time), facts->ending);
        rank->last_site = facts->ending_site;
    } else if (vpmt_wide_get(&facts->epoch) + summary->end + SILENCE_NS < host_heartbeat) {
        halt(rank, summary, summary->end,
             summary->is_running ? "it was killed" : "it was killed, or an error in MPI ended it");
        rank->last_site = summary->is_running ? 0 : facts->last_site;
    } else if (!summary->is_running) {
        rank->region->header.wait_count = 1; /* it is blocked; waits_describe() says on what */
    }
    member->boots[member->boot_count - 1].to = summary->end;
}

bool job_settle(struct job *job, struct node_table *table, struct error *error)
{
    if (job->ranks.count == 0)
        return true;
    job->table = table;
    job->by_node = calloc(table->members.count, sizeof(void *));
    if (!job->by_node)
        return fail_memory(error);
    struct rank *const end = job->ranks.items + job->ranks.count;
    for (struct rank *rank = job->ranks.items, *next_host = rank; rank < end;) {
        uint64_t heartbeat = 0;
        for (; next_host < end && next_host->facts.host == rank->facts.host; next_host++)
            heartbeat = MAX(heartbeat, last_heartbeat(next_host));
        for (; rank < next_host; rank++) {
            const uint32_t node = node_table_find(table, rank->region->header.config.id);
            struct member *member = node == NET_NONE ? NULL : &table->members.items[node];
            if (member && member->region == rank->region && member->boot_count > 0) {
                job->by_node[node] = rank;
                settle(rank, member, heartbeat);
            }
        }
    }
    return true;
}

static bool place_by_traffic(const struct job *job, struct run *run, struct error *error)
{
    struct partners partners = {0};
    bool ok = true;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct rank *rank = job_rank(job, node);
        for (uint32_t i = 0; ok && rank && i < rank_call_count(rank); i++) {
            const struct vpmt_call call = rank_call(rank, i);
            if (call_kind(&call) == VPMT_CALL_SEND)
                ok = partners_add(&partners, node, node_table_find(job->table, call.event.peer),
                                  (int64_t)vpmt_wide_get(&call.event.value));
        }
    }
    ok = ok ? partners_place(&partners, run, error) : fail_memory(error);
    free(partners.table.items);
    return ok;
}

static bool place(const struct job *job, struct run *run, struct error *error)
{
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct rank *rank = job_rank(job, node);
        if (!rank || !rank->facts.has_place)
            return place_by_traffic(job, run, error);
        run->nodes.items[node].position =
            (struct net_position){(float)rank->facts.x, (float)rank->facts.y};
    }
    return true;
}

static bool add_notes(const struct job *job, struct run *run, const struct warnings *warnings)
{
    bool has_calls = false, has_halt = false;
    int64_t cut = RUN_UNKNOWN;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct rank *rank = job_rank(job, node);
        if (!rank)
            continue;
        const struct member *member = &job->table->members.items[node];
        const bool has_finished = run->nodes.items[node].status == NODE_FINISHED;
        has_calls |= !has_finished || rank_call_count(rank) > 1;
        has_halt |= run->nodes.items[node].status == NODE_HALTED;
        if (!member_has_stopped(member))
            cut = MAX(cut, member_time(member, member->summary.end));
    }
    struct error note;
    if (cut != RUN_UNKNOWN && !has_halt) {
        error_format(&note, "the job was killed after %s, or was still going when it was collected",
                     format_time(cut).text);
    } else if (!has_calls) {
        error_format(&note, "no MPI call was seen between MPI_Init and MPI_Finalize; calls from "
                            "Fortran or straight to PMPI go unrecorded, and count as running");
        warn(warnings, "%s", note.text);
    } else {
        return true;
    }
    return array_push(&run->notes, names_keep(&run->texts, note.text));
}

bool job_describe(const struct job *job, struct run *run, const struct raw_regions *raw,
                  struct error *error)
{
    if (job->ranks.count == 0)
        return true;
    if (!sites_name(job, run, raw->warnings) || !waits_describe(job, run) ||
        !add_notes(job, run, raw->warnings))
        return fail_memory(error);
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct rank *rank = job_rank(job, node);
        struct run_node *result = &run->nodes.items[node];
        char name[24];
        snprintf(name, sizeof name, "rank%" PRIu32, job->table->members.items[node].id);
        if (rank && result->status == NODE_HALTED)
            result->source = names_text(&run->texts, rank_site(rank, rank->last_site).source);
        else if (result->status == NODE_MISSING && !raw->has_net)
            result->name = names_keep(&run->texts, name);
    }
    run->origin = names_keep(&run->texts, RUN_ORIGIN_MPI);
    run->host = (struct net_end){NET_NONE, NET_NONE};
    return (!run->texts.failed || fail_memory(error)) && (raw->has_net || place(job, run, error));
}
