/* A rank that is killed writes nothing more, so the others' heartbeats tell how it ended. */
#include "host/collect/decode/mpi/fates.h"

#include "host/collect/decode/mpi/threads.h"

#include <stdlib.h>

/* For this long after a fatal signal, other threads may still make calls. */
#define DYING_NS (100 * NS_PER_MS)

/* A launcher ends the ranks of one host together. One that fell silent this much sooner died. */
#define SILENCE_NS (300 * NS_PER_MS)

#define TOGETHER_NS (3 * VPMT_RANK_HEARTBEAT)

/* A thread that polls may be kept off its processor for so long. */
#define POLL_GAP_NS (50 * NS_PER_MS)

/* Polls that have gone on for less may be only a look for news, between two pieces of work. */
#define SHORTEST_LOOP_NS NS_PER_MS

/* The ranks that share a clock, by which these are timed. */
struct host {
    uint64_t first_silence, last_silence;
    uint64_t first_ending; /* of a rank that said why; 0 if there is none */
};

struct judge {
    const struct job *job;
    struct names *texts;
    struct host *hosts; /* each goes by the number of its lowest rank */
    bool has_ending;
};

static const struct thread *nth_thread(const struct job *job, const struct rank *rank, size_t index)
{
    return &job->threads[rank->threads.items[index]];
}

static uint64_t ending_time(const struct thread *thread)
{
    return vpmt_wide_get(&thread->facts.ending_time);
}

/* The first of its threads to have met a fatal end, or NULL. */
static const struct thread *find_ending(const struct job *job, const struct rank *rank)
{
    const struct thread *first = NULL;
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *thread = nth_thread(job, rank, i);
        if (thread->facts.has_ending &&
            ending_time(thread) + DYING_NS >= thread->node->summary.last_event &&
            (rank->node->status != NODE_FINISHED || ending_time(thread) > rank->node->finished) &&
            (!first || ending_time(thread) < ending_time(first)))
            first = thread;
    }
    return first;
}

static uint64_t last_sign(const struct job *job, const struct rank *rank)
{
    uint64_t time = vpmt_wide_get(&rank->facts.alive);
    for (size_t i = 0; i < rank->threads.count; i++)
        time = MAX(time, nth_thread(job, rank, i)->node->summary.end);
    return time;
}

static struct host *host_of(const struct judge *judge, const struct rank *rank)
{
    return &judge->hosts[MIN(rank->facts.host, judge->job->table->nodes.count)];
}

static uint64_t sooner(uint64_t known, uint64_t time)
{
    return known ? MIN(known, time) : time;
}

static void add_to_host(struct judge *judge, const struct rank *rank)
{
    struct host *host = host_of(judge, rank);
    const uint64_t epoch = vpmt_wide_get(&rank->facts.epoch);
    const struct thread *ended = find_ending(judge->job, rank);
    host->first_silence = sooner(host->first_silence, epoch + last_sign(judge->job, rank));
    host->last_silence = MAX(host->last_silence, epoch + last_sign(judge->job, rank));
    if (ended)
        host->first_ending = sooner(host->first_ending, epoch + ending_time(ended));
    judge->has_ending |= ended != NULL;
}

/* Once one rank has died, it is the launcher that kills the others, however unevenly. */
static bool died_first(const struct judge *judge, const struct rank *rank)
{
    const struct host *host = host_of(judge, rank);
    const uint64_t silence = vpmt_wide_get(&rank->facts.epoch) + last_sign(judge->job, rank);
    return silence + SILENCE_NS < host->last_silence &&
           silence <= host->first_silence + SILENCE_NS &&
           (!judge->has_ending || silence + DYING_NS < host->first_ending);
}

/* Heartbeats date a kill only roughly, so ranks that fell silent at about one time end together. */
static uint64_t killed_at(const struct judge *judge, const struct rank *rank)
{
    const uint64_t own = last_sign(judge->job, rank);
    const uint64_t last = host_of(judge, rank)->last_silence - vpmt_wide_get(&rank->facts.epoch);
    return last - own <= TOGETHER_NS ? last : own;
}

/* The processor's log stays idle after a poll, and throughout a pause. */
static void follow_until(const struct thread *thread, uint64_t end, bool has_died)
{
    struct decoded_node *node = thread->node;
    struct summary *summary = &node->summary;
    const struct vpmt_rank *facts = &thread->facts;
    end = node->boots[node->boot_count - 1].to = summary->end = MAX(summary->end, end);
    const uint64_t left = MIN(vpmt_wide_get(&facts->poll_left), end);
    const uint64_t longest_gap = MIN(vpmt_wide_get(&facts->longest_poll_gap), LOG_LATEST_TIME);
    const bool has_left = left && (has_died || left < summary->last_event + SHORTEST_LOOP_NS ||
                                   end - left > MAX(2 * longest_gap, POLL_GAP_NS));
    if (vpmt_wide_get(&facts->paused_at)) {
        summary->is_running = has_left || (!left && !facts->is_inside);
        summary->last_event = CLAMP(vpmt_wide_get(&facts->entered), summary->last_event, end);
    } else if (has_left && !summary->is_running) {
        summary->is_running = true;
        node->busy_from = summary->last_event = MAX(summary->last_event, left);
    }
    node->status = summary->is_running ? NODE_RUNNING : NODE_BLOCKED;
    node->since = summary->last_event;
}

static void stop(const struct thread *thread, enum node_status status, uint64_t time)
{
    struct decoded_node *node = thread->node;
    node->status = status;
    node->since = node->summary.last_event = MAX(node->summary.last_event, time);
}

static void halt(const struct rank *rank, const struct thread *thread, uint64_t time,
                 const char *reason, uint32_t site)
{
    stop(thread, NODE_HALTED, time);
    thread->node->reason = reason;
    thread->node->place = rank_site(rank, site).place;
}

static void judge_rank(const struct judge *judge, const struct rank *rank)
{
    const struct thread *ended = find_ending(judge->job, rank);
    const bool has_finished = !ended && rank->node->status == NODE_FINISHED;
    const bool was_killed = !has_finished && !ended && died_first(judge, rank);
    const uint64_t end = has_finished ? rank->node->since
                         : ended      ? ending_time(ended)
                                      : killed_at(judge, rank);
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *thread = nth_thread(judge->job, rank, i);
        const struct vpmt_rank *facts = &thread->facts;
        thread->node->idle_state = rank_site(rank, facts->last_site).state;
        if (decoded_has_stopped(thread->node) && thread != ended)
            continue;
        follow_until(thread, end, thread == ended);
        if (has_finished)
            stop(thread, NODE_FINISHED, end);
        else if (thread == ended)
            halt(rank, thread, end,
                 names_keep(judge->texts,
                            region_text_of(facts->ending, sizeof facts->ending - 1).text),
                 facts->ending_site);
        else if (was_killed && i == 0)
            halt(rank, thread, end, "it was killed",
                 thread->node->summary.is_running ? 0 : facts->last_site);
        else if (ended || was_killed)
            halt(rank, thread, end, RUN_HALTED_WITH_GROUP, 0);
    }
}

bool fates_find(const struct job *job, struct names *texts)
{
    const uint32_t count = (uint32_t)job->table->nodes.count;
    struct judge judge = {job, texts, .hosts = calloc(count + 1, sizeof *judge.hosts)};
    if (!judge.hosts)
        return false;
    threads_finish_idle(job);
    for (uint32_t rank = 0; rank < count; rank++)
        if (job_rank(job, rank))
            add_to_host(&judge, &job->ranks[rank]);
    for (uint32_t rank = 0; rank < count; rank++)
        if (job_rank(job, rank))
            judge_rank(&judge, &job->ranks[rank]);
    threads_find_listeners(job);
    free(judge.hosts);
    return !texts->failed;
}
