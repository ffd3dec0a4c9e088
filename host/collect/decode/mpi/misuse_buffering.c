/* The calls are replayed in each rank's order: once with no buffers for sends, and once with every
 * collective a barrier. Where all are stuck, a call that did not really wait is let through, so
 * every state is one that some MPI could reach. A cycle counts only if no wildcard or poll could
 * have let one of its ranks go another way. */
#include "host/collect/decode/mpi/misuse_buffering.h"

#include "host/trace/time_queue.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_IN_CYCLE = 3, RECENT_COLLECTIVES = 256 };

/* Never both. Programs as well tried as HPCC need one or the other to go through. */
enum strictness { HOLDS_SENDS, HOLDS_COLLECTIVES };

struct player {
    uint32_t posted, count; /* of its calls */
    time_queue incomplete;  /* by their real ends; `what` is 1 for a wild receive */
    uint64_t last_start;    /* of those posted */
    uint32_t wild_receives; /* among the incomplete */
    uint32_t blocker;       /* the rank whose post it needs, or NET_NONE */
    uint32_t needed;        /* the number of that call */
    uint32_t first_waiter, next_waiter;
    size_t visit;
};

/* How many of a collective's members are known to have come, so that each is asked once. */
struct arrivals {
    uint32_t channel, serial, group, count;
};

struct replay {
    struct misuse_list *list;
    const struct job *job;
    enum strictness strictness;
    struct player *players;
    uint32_t player_count;
    ARRAY(uint32_t) ready;
    struct arrivals recent[RECENT_COLLECTIVES];
    size_t visits;
};

static bool is_posted(const struct replay *replay, struct match match)
{
    return match.presence != CALL_FOUND || match.number < replay->players[match.rank].posted;
}

static struct match first_absent(struct replay *replay, const struct job_call *call,
                                 struct members members, uint32_t *count)
{
    const struct vpmt_event *event = &call->record.event;
    for (; *count < members.count; ++*count) {
        const struct match match =
            match_collective(replay->job, members.ranks[*count], event->channel, event->serial);
        if (!is_posted(replay, match))
            return match;
    }
    return (struct match){.presence = CALL_ABSENT};
}

static struct match find_member(struct replay *replay, const struct job_call *call)
{
    const struct rank *rank = &replay->job->ranks[call->rank];
    const struct vpmt_event *event = &call->record.event;
    const struct vpmt_communicator *communicator = rank_communicator(rank, event->channel);
    const enum vpmt_pattern pattern = call_pattern(&call->record);
    const bool needs_all = replay->strictness == HOLDS_COLLECTIVES
                               ? pattern != VPMT_NEEDS_NONE && pattern != VPMT_NEEDS_NEIGHBOURS
                               : pattern == VPMT_NEEDS_ALL ||
                                     (pattern == VPMT_ROOT_NEEDS_ALL && event->tag == call->rank);
    if (!needs_all && pattern == VPMT_NEEDS_ROOT)
        return first_absent(replay, call, (struct members){&event->tag, 1}, &(uint32_t){0});
    if (!communicator || !needs_all)
        return first_absent(replay, call, rank_needed_members(rank, &call->record), &(uint32_t){0});
    const struct members members = rank_members(rank, communicator->peers);
    const uint32_t group = members.count ? members.ranks[0] : 0;
    struct arrivals *known = &replay->recent[(event->channel + group) % RECENT_COLLECTIVES];
    if (known->channel != event->channel || known->serial != event->serial || known->group != group)
        *known = (struct arrivals){event->channel, event->serial, group, 0};
    return first_absent(replay, call, members, &known->count);
}

static struct match find_needed(struct replay *replay, const struct job_call *call)
{
    const struct vpmt_call *record = &call->record;
    if (call_is(record, VPMT_CALL_LOCAL) ||
        (call_kind(record) == VPMT_CALL_SEND &&
         (call_is(record, VPMT_CALL_OPTIONAL) || replay->strictness != HOLDS_SENDS)))
        return (struct match){.presence = CALL_ABSENT};
    if (call_kind(record) == VPMT_CALL_COLLECTIVE)
        return find_member(replay, call);
    return call_is_message(record) ? match_partner(replay->job, call)
                                   : (struct match){.presence = CALL_ABSENT};
}

static void complete_first(struct player *player)
{
    player->wild_receives -= (uint32_t)player->incomplete.items->what;
    time_queue_remove_first(&player->incomplete);
}

static struct job_call first_incomplete(const struct replay *replay, uint32_t rank)
{
    return job_call(replay->job, rank, (uint32_t)replay->players[rank].incomplete.items->order);
}

static void post(struct replay *replay, struct player *player, const struct job_call *call)
{
    const bool is_wild =
        call_kind(&call->record) == VPMT_CALL_RECEIVE && call_is(&call->record, VPMT_CALL_WILD);
    player->posted++;
    player->last_start = call_start(&call->record);
    player->wild_receives += is_wild;
    const uint64_t end = MIN(call_end(&call->record), LOG_LATEST_TIME);
    if (!call->open && !call_is(&call->record, VPMT_CALL_FREED))
        replay->list->failed |=
            !time_queue_add(&player->incomplete, (struct due){(int64_t)end, call->number, is_wild});
}

static void wake_waiters(struct replay *replay, uint32_t rank)
{
    struct player *player = &replay->players[rank];
    for (uint32_t *link = &player->first_waiter; *link != NET_NONE;) {
        struct player *waiter = &replay->players[*link];
        if (waiter->needed >= player->posted) {
            link = &waiter->next_waiter;
            continue;
        }
        replay->list->failed |= !array_push(&replay->ready, *link);
        waiter->blocker = NET_NONE;
        *link = waiter->next_waiter;
    }
}

/* Calls that began together are all posted before any of them is waited for. */
static void advance(struct replay *replay, uint32_t rank)
{
    struct player *player = &replay->players[rank];
    while (!replay->list->failed && player->posted < player->count) {
        const struct job_call next = job_call(replay->job, rank, player->posted);
        const uint64_t start = call_start(&next.record);
        while (player->incomplete.count > 0 && start > player->last_start &&
               (uint64_t)player->incomplete.items->time <= start) {
            const struct job_call call = first_incomplete(replay, rank);
            const struct match needed = find_needed(replay, &call);
            if (!is_posted(replay, needed)) {
                player->blocker = needed.rank;
                player->needed = needed.number;
                player->next_waiter = replay->players[needed.rank].first_waiter;
                replay->players[needed.rank].first_waiter = rank;
                return;
            }
            complete_first(player);
        }
        post(replay, player, &next);
    }
}

/* Whether it would wait for just that, whatever else came. */
static bool is_bound(const struct replay *replay, const struct job_call *call)
{
    const struct job *job = replay->job;
    const struct player *player = &replay->players[call->rank];
    if (call_is(&call->record, VPMT_CALL_WILD | VPMT_CALL_OPTIONAL))
        return false;
    if (call_kind(&call->record) == VPMT_CALL_RECEIVE)
        return match_probe(job, call->rank, call_key_of(&call->record), call->number).presence !=
               CALL_FOUND;
    return call_kind(&call->record) != VPMT_CALL_SEND ||
           replay->players[player->blocker].wild_receives == 0;
}

/* The call that `first` waits in is the one that MPI let through. */
static void add_cycle(struct replay *replay, uint32_t first)
{
    const struct job *job = replay->job;
    const struct job_call own = first_incomplete(replay, first);
    uint32_t rank = replay->players[first].blocker;
    const struct job_call next = first_incomplete(replay, rank);
    struct buffer *text = misuse_add(replay->list, MISUSE_OF_BUFFERING, &own, &next, 1);
    if (!text)
        return;
    const bool is_send = call_kind(&own.record) == VPMT_CALL_SEND;
    if (is_send)
        buffer_printf(text, " to rank%" PRIu32, rank);
    misuse_word_arguments(text, job, &own);
    buffer_printf(text,
                  " ended only because MPI %s, and may hang with a larger message or another MPI: ",
                  is_send ? "buffered it" : "did not wait for all its members");
    if (!is_send)
        buffer_printf(text, "rank%" PRIu32 " joins it only after ", rank);
    else
        buffer_add_text(text, rank == first ? "the rank receives it only afterwards"
                                            : "the receive comes only after ");
    for (int count = 0; rank != first && count < MOST_IN_CYCLE; count++) {
        const struct job_call call = first_incomplete(replay, rank);
        buffer_add_text(text, count > 0 ? ", in " : "");
        misuse_word_call(text, job, &call);
        rank = replay->players[rank].blocker;
        buffer_printf(text, ", which waits for rank%" PRIu32, rank);
    }
    if (rank != first)
        buffer_printf(text, ", and so on round to rank%" PRIu32, first);
}

static bool is_sending(const struct replay *replay, uint32_t rank)
{
    const struct job_call call = first_incomplete(replay, rank);
    return call_kind(&call.record) == VPMT_CALL_SEND;
}

/* Whether the first is the likelier to have been let through: a send, or else a collective; and of
 * two such, the one that ended first. The ranks' clocks start near enough together for that. */
static bool passes_sooner(const struct replay *replay, uint32_t first, uint32_t second)
{
    int likelihood[2];
    for (size_t i = 0; i < 2; i++) {
        const struct job_call call = first_incomplete(replay, i ? second : first);
        likelihood[i] = call_kind(&call.record) == VPMT_CALL_SEND
                            ? 2
                            : call_kind(&call.record) == VPMT_CALL_COLLECTIVE;
    }
    return likelihood[0] != likelihood[1] ? likelihood[0] > likelihood[1]
                                          : replay->players[first].incomplete.items->time <
                                                replay->players[second].incomplete.items->time;
}

/* Follows the blockers from a rank, and tells of a cycle that it is the first to come to. Of
 * several sends it names the lowest rank's, so that each run reads the same. */
static void find_cycle(struct replay *replay, uint32_t rank, size_t first_visit)
{
    const size_t visit = ++replay->visits;
    struct player *players = replay->players;
    for (; players[rank].blocker != NET_NONE && players[rank].visit < first_visit;
         rank = players[rank].blocker)
        players[rank].visit = visit;
    if (players[rank].visit != visit)
        return;
    uint32_t first = rank, at = rank;
    do {
        const struct job_call call = first_incomplete(replay, at);
        if (!is_bound(replay, &call))
            return;
        const bool are_sends =
            call_kind(&call.record) == VPMT_CALL_SEND && is_sending(replay, first);
        first = (are_sends ? at < first : passes_sooner(replay, at, first)) ? at : first;
        at = players[at].blocker;
    } while (at != rank);
    const struct job_call call = first_incomplete(replay, first);
    if (call_kind(&call.record) ==
        (replay->strictness == HOLDS_SENDS ? VPMT_CALL_SEND : VPMT_CALL_COLLECTIVE))
        add_cycle(replay, first);
}

/* False if no rank is blocked. */
static bool let_one_through(struct replay *replay)
{
    const size_t first_visit = replay->visits + 1;
    uint32_t chosen = NET_NONE;
    for (uint32_t rank = 0; rank < replay->player_count; rank++) {
        if (replay->players[rank].blocker == NET_NONE)
            continue;
        find_cycle(replay, rank, first_visit);
        if (chosen == NET_NONE || passes_sooner(replay, rank, chosen))
            chosen = rank;
    }
    if (chosen == NET_NONE)
        return false;
    struct player *player = &replay->players[chosen];
    player->needed = 0;
    complete_first(player);
    wake_waiters(replay, player->blocker);
    return true;
}

/* The order among a rank's threads is not fixed, so one with several never blocks. */
static bool has_one_order(const struct job *job, uint32_t rank)
{
    for (uint32_t i = 0; job->ranks[rank].threads.count > 1 && i < job_call_count(job, rank); i++) {
        const struct job_call call = job_call(job, rank, i);
        if (call.node != rank && !call_is(&call.record, VPMT_CALL_LOCAL))
            return false;
    }
    return true;
}

static void replay_calls(struct misuse_list *list, enum strictness strictness)
{
    const struct job *job = list->job;
    const uint32_t count = (uint32_t)MIN(job->size, job->table->nodes.count);
    struct replay replay = {list, job, strictness, calloc(count + 1, sizeof *replay.players),
                            .player_count = count};
    list->failed |= !replay.players;
    for (uint32_t rank = 0; !list->failed && rank < count; rank++) {
        const uint32_t calls = job_call_count(job, rank);
        replay.players[rank] = (struct player){calls && has_one_order(job, rank) ? 0 : calls, calls,
                                               .blocker = NET_NONE, .first_waiter = NET_NONE};
        list->failed |= !array_push(&replay.ready, rank);
    }
    while (!list->failed && (replay.ready.count > 0 || let_one_through(&replay))) {
        const uint32_t rank = replay.ready.items[--replay.ready.count];
        advance(&replay, rank);
        wake_waiters(&replay, rank);
    }
    for (uint32_t rank = 0; replay.players && rank < count; rank++)
        free(replay.players[rank].incomplete.items);
    free(replay.players);
    free(replay.ready.items);
}

void misuse_check_buffering(struct misuse_list *list)
{
    replay_calls(list, HOLDS_SENDS);
    replay_calls(list, HOLDS_COLLECTIVES);
}
