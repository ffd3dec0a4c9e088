/* A lock may be taken by any call up to the one that releases it, as the library chooses. So each
 * call is set against the releases by other ranks that came late in it. */
#include "host/collect/decode/mpi/accesses.h"

#include "base/units.h"

#include <stdlib.h>

#define SHORTEST_WAIT (10 * NS_PER_US) /* for each target; a briefer call waited for nobody */

enum { MOST_RELEASES_TRIED = 4096 };

/* The start or the end of a call, which is an unlock if it is in the list of releases. */
struct moment {
    int64_t time;
    uint32_t channel, rank, number;
};

typedef ARRAY(struct moment) moments;

struct linker {
    struct event_output *output;
    moments waits, releases;
    uint32_t serial;
};

static int by_window_then_time(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    if (a->channel != b->channel)
        return ORDER(a->channel, b->channel);
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->number, b->number);
}

static void add_moment(struct linker *linker, moments *list, const struct job_call *call,
                       int64_t time)
{
    linker->output->failed |= !array_push(
        list, (struct moment){time, call->record.event.channel, call->rank, call->number});
}

static bool has_window(const struct rank *rank)
{
    for (size_t i = 0; i < rank->communicators.count; i++)
        if (rank->communicators.items[i].kind == VPMT_WINDOW)
            return true;
    return false;
}

static void list_accesses(struct linker *linker, uint32_t rank)
{
    const struct job *job = linker->output->job;
    for (uint32_t i = 0; i < job_call_count(job, rank); i++) {
        const struct job_call call = job_call(job, rank, i);
        if (call_kind(&call.record) != VPMT_CALL_ACCESS || call.open)
            continue;
        const struct interval time = output_time(linker->output, &call);
        if (time.end - time.start >= SHORTEST_WAIT)
            add_moment(linker, &linker->waits, &call, time.end);
        if (call.record.event.tag & VPMT_ACCESS_UNLOCKS) {
            add_moment(linker, &linker->releases, &call, time.start);
            add_moment(linker, &linker->releases, &call, time.end);
        }
    }
}

/* The last in the later half of the call that could have let it go on; or NULL. The start of an
 * unlock that outlasts the call counts last, since that may only have queued behind it. */
static const struct moment *find_release(const struct linker *linker, const struct job_call *call,
                                         struct interval time)
{
    const struct moment *items = linker->releases.items, *begun = NULL;
    const struct moment end = {time.end, call->record.event.channel, NET_NONE, NET_NONE};
    size_t at;
    array_bisect(at, 0, linker->releases.count, by_window_then_time(&items[at], &end) < 0);
    for (size_t tries = 0; at-- > 0 && tries < MOST_RELEASES_TRIED; tries++) {
        const struct moment *release = &items[at];
        if (release->channel != end.channel ||
            release->time - time.start <= time.end - release->time)
            break;
        const struct job_call other = job_call(linker->output->job, release->rank, release->number);
        if (release->rank == call->rank ||
            !accesses_conflict(&other.record.event, &call->record.event))
            continue;
        if (output_time(linker->output, &other).end <= time.end)
            return release;
        begun = begun ? begun : release;
    }
    return begun;
}

/* A target may have had to enter MPI, which the analysis can tell from its track. */
static void write_targets(const struct linker *linker, const struct job_call *call,
                          struct event wait)
{
    const struct job *job = linker->output->job;
    const struct vpmt_event *record = &call->record.event;
    const struct vpmt_communicator *window =
        rank_communicator(&job->ranks[call->rank], record->channel);
    const struct members targets = record->peer != VPMT_NO_PEER ? (struct members){&record->peer, 1}
                                   : window ? rank_members(&job->ranks[call->rank], window->peers)
                                            : (struct members){0};
    for (uint32_t i = 0;
         i < targets.count && (wait.end - wait.start) / SHORTEST_WAIT >= targets.count; i++) {
        wait.peer = targets.ranks[i];
        if (wait.peer != call->rank && job_rank(job, wait.peer))
            trace_write_event(linker->output->writer, call->node, &wait);
    }
}

static void write_wait(struct linker *linker, const struct moment *end)
{
    struct event_output *output = linker->output;
    const struct job_call call = job_call(output->job, end->rank, end->number);
    const struct interval time = output_time(output, &call);
    const uint32_t channel =
        output_channel(output, (struct call_key){CHANNEL_OF_LOCKS, .channel = end->channel});
    const struct event wait = implied_wait(channel, linker->serial++, time);
    const struct moment *release = find_release(linker, &call, time);
    if (release) {
        const struct event signal = implied_signal(channel, wait.serial, release->time);
        trace_write_event(output->writer,
                          job_call_node(output->job, release->rank, release->number), &signal);
        trace_write_event(output->writer, call.node, &wait);
    }
    write_targets(linker, &call, wait);
}

void accesses_write(struct event_output *output)
{
    struct linker linker = {.output = output};
    for (uint32_t rank = 0; rank < output->job->table->nodes.count; rank++)
        if (has_window(&output->job->ranks[rank]))
            list_accesses(&linker, rank);
    array_sort(&linker.waits, by_window_then_time);
    array_sort(&linker.releases, by_window_then_time);
    for (size_t i = 0; i < linker.waits.count; i++)
        write_wait(&linker, &linker.waits.items[i]);
    free(linker.waits.items);
    free(linker.releases.items);
}
