#include "host/collect/decode/mpi/misuse_collectives.h"

#include "host/collect/decode/mpi/call_words.h"

#include <inttypes.h>
#include <string.h>

/* The collectives of one rank on one communicator. */
struct comparison {
    struct misuse_list *list;
    const struct job *job;
    uint32_t rank, first; /* the second is the member that all are compared with */
    const struct vpmt_communicator *communicator;
    struct members groups[2]; /* the second has none, unless it is an intercommunicator */
    bool has_differed;
};

static uint32_t op_of(const struct vpmt_call *call)
{
    return call->event.peer >> 8 & 0xFF;
}

static const char *op_name(uint32_t op)
{
    static const char *const names[] = {
        [VPMT_OP_MAX] = "MPI_MAX",       [VPMT_OP_MIN] = "MPI_MIN",
        [VPMT_OP_SUM] = "MPI_SUM",       [VPMT_OP_PROD] = "MPI_PROD",
        [VPMT_OP_LAND] = "MPI_LAND",     [VPMT_OP_BAND] = "MPI_BAND",
        [VPMT_OP_LOR] = "MPI_LOR",       [VPMT_OP_BOR] = "MPI_BOR",
        [VPMT_OP_LXOR] = "MPI_LXOR",     [VPMT_OP_BXOR] = "MPI_BXOR",
        [VPMT_OP_MINLOC] = "MPI_MINLOC", [VPMT_OP_MAXLOC] = "MPI_MAXLOC"};
    return op < COUNT_OF(names) && names[op] ? names[op] : "an operation of its own";
}

/* NULL if such a difference has been told of. */
static struct buffer *add(struct comparison *comparison, const struct job_call *call,
                          const struct job_call *other)
{
    comparison->has_differed = true;
    struct buffer *text = misuse_add(comparison->list, MISUSE_OF_COLLECTIVE, call, other, 1);
    if (text) {
        buffer_add_text(text, " on ");
        word_communicator(text, &comparison->job->ranks[call->rank], call->record.event.channel);
    }
    return text;
}

/* That rank never made the call. */
static void add_lonely(struct comparison *comparison, const struct job_call *call, uint32_t rank)
{
    struct buffer *text = add(comparison, call, NULL);
    if (text)
        buffer_printf(text, " is a collective that rank%" PRIu32 " never calls", rank);
}

static void add_other_function(struct comparison *comparison, const struct job_call *own,
                               const struct job_call *first)
{
    const struct job *job = comparison->job;
    const bool has_own_ended = strcmp(job_call_site(job, own).name, "MPI_Finalize") == 0;
    if (has_own_ended || strcmp(job_call_site(job, first).name, "MPI_Finalize") == 0) {
        add_lonely(comparison, has_own_ended ? first : own, (has_own_ended ? own : first)->rank);
        return;
    }
    struct buffer *text = add(comparison, first, own);
    if (!text)
        return;
    buffer_add_text(text, " is met by ");
    misuse_word_call(text, job, own);
    buffer_add_text(text, "; all members must call the same collectives, in the same order");
}

enum difference { DIFFERS_IN_NOTHING, DIFFERS_IN_ROOT, DIFFERS_IN_OP, DIFFERS_IN_DATA };

static enum difference find_difference(const struct job *job, const struct job_call *own,
                                       const struct job_call *first)
{
    const struct vpmt_call *a = &own->record, *b = &first->record;
    if (call_pattern(a) == VPMT_NEEDS_NONE || call_pattern(b) == VPMT_NEEDS_NONE)
        return DIFFERS_IN_NOTHING;
    if (a->event.tag != b->event.tag && a->event.tag != VPMT_NO_PEER &&
        b->event.tag != VPMT_NO_PEER)
        return DIFFERS_IN_ROOT;
    if (op_of(a) != op_of(b))
        return DIFFERS_IN_OP;
    return !((a->event.peer | b->event.peer) & VPMT_UNEVEN) &&
                   (vpmt_wide_get(&a->event.value) != vpmt_wide_get(&b->event.value) ||
                    misuse_types_differ(job, own, first))
               ? DIFFERS_IN_DATA
               : DIFFERS_IN_NOTHING;
}

static void word_argument(struct buffer *text, const struct job *job, const struct job_call *call,
                          enum difference difference)
{
    buffer_add_text(text, " has ");
    if (difference == DIFFERS_IN_ROOT)
        buffer_printf(text, "the root rank%" PRIu32, call->record.event.tag);
    else if (difference == DIFFERS_IN_OP)
        buffer_add_text(text, op_name(op_of(&call->record)));
    else
        misuse_word_data(text, job, call);
}

/* False if they are different functions, after which nothing lines up. */
static bool compare(struct comparison *comparison, const struct job_call *own,
                    const struct job_call *first)
{
    const struct job *job = comparison->job;
    const char *name = job_call_site(job, own).name, *first_name = job_call_site(job, first).name;
    if (name != first_name && *name && *first_name) {
        add_other_function(comparison, own, first);
        return false;
    }
    const enum difference difference = find_difference(job, own, first);
    struct buffer *text = difference ? add(comparison, first, own) : NULL;
    if (text) {
        word_argument(text, job, first, difference);
        buffer_add_text(text, ", but ");
        misuse_word_call(text, job, own);
        word_argument(text, job, own, difference);
    }
    return true;
}

/* The first member adds up the shares of all. */
static void check_balance(struct comparison *comparison, const struct job_call *call)
{
    const struct job *job = comparison->job;
    const struct vpmt_event *event = &call->record.event;
    uint32_t balance = 0;
    for (const struct members *group = comparison->groups; group < comparison->groups + 2;
         group++) {
        for (uint32_t i = 0; i < group->count; i++) {
            const struct match match =
                match_collective(job, group->ranks[i], event->channel, event->serial);
            if (match.presence != CALL_FOUND)
                return;
            const struct job_call other = job_call(job, match.rank, match.number);
            if (job_call_site(job, &other).name != job_call_site(job, call).name ||
                !(other.record.event.peer & VPMT_UNEVEN) || find_difference(job, &other, call))
                return;
            balance += other.record.signature;
        }
    }
    struct buffer *text = balance ? add(comparison, call, NULL) : NULL;
    if (text)
        buffer_add_text(text, " has counts that disagree: some member sends another more or less "
                              "than that one expects");
}

static bool compare_calls(struct comparison *comparison)
{
    const struct job *job = comparison->job;
    const uint32_t channel = comparison->communicator->channel;
    const struct stream stream = job_stream(
        job, comparison->rank, (struct call_key){VPMT_CALL_COLLECTIVE, .channel = channel});
    for (uint32_t i = 0; i < stream.count; i++) {
        const struct job_call own = job_call(
            job, comparison->rank, job->lists[comparison->rank].by_stream[stream.first + i]);
        if (comparison->rank == comparison->first) {
            if (own.record.event.peer & VPMT_UNEVEN)
                check_balance(comparison, &own);
            continue;
        }
        const struct match match =
            match_collective(job, comparison->first, channel, own.record.event.serial);
        if (match.presence != CALL_FOUND)
            continue;
        const struct job_call first = job_call(job, match.rank, match.number);
        if (!compare(comparison, &own, &first))
            return false;
    }
    return true;
}

/* The counts and the hashes are of the whole run, however little of it the logs still hold. */
static void compare_totals(struct comparison *comparison)
{
    const struct job *job = comparison->job;
    const struct vpmt_communicator *own = comparison->communicator;
    const struct vpmt_communicator *first =
        rank_communicator(&job->ranks[comparison->first], own->channel);
    if (!first || job->ranks[comparison->first].node->status != NODE_FINISHED ||
        job->ranks[comparison->rank].node->status != NODE_FINISHED ||
        (own->collectives == first->collectives &&
         (own->history == first->history || comparison->has_differed)))
        return;
    const bool has_more = serial_is_before(first->collectives, own->collectives);
    const uint32_t ahead = has_more ? comparison->rank : comparison->first;
    const uint32_t behind = has_more ? comparison->first : comparison->rank;
    const struct match extra =
        match_collective(job, ahead, own->channel, (has_more ? first : own)->collectives);
    if (extra.presence == CALL_FOUND) {
        const struct job_call call = job_call(job, extra.rank, extra.number);
        add_lonely(comparison, &call, behind);
        return;
    }
    const struct job_call none = {
        .record.event.channel = own->channel, .rank = ahead, .node = ahead};
    struct buffer *text = misuse_add(comparison->list, MISUSE_OF_COLLECTIVE, &none, NULL, 1);
    if (!text)
        return;
    buffer_free(text);
    buffer_printf(text, "rank%" PRIu32 " and rank%" PRIu32 " differ in their collectives on ",
                  ahead, behind);
    word_communicator(text, &job->ranks[comparison->rank], own->channel);
    buffer_add_text(text,
                    ", at a call that the logs no longer hold; a larger --reserve shows which");
}

void misuse_check_collectives(struct misuse_list *list, uint32_t rank)
{
    const struct rank *own = &list->job->ranks[rank];
    for (size_t i = 0; i < own->communicators.count; i++) {
        const struct vpmt_communicator *each = &own->communicators.items[i];
        struct comparison comparison = {list, list->job, rank,
                                        rank, each,      .groups = {rank_members(own, each->own)}};
        if (each->peers != each->own)
            comparison.groups[1] = rank_members(own, each->peers);
        const bool is_known =
            comparison.groups[0].ranks && (each->peers == each->own || comparison.groups[1].ranks);
        for (size_t side = 0; is_known && side < 2; side++)
            for (uint32_t j = 0; j < comparison.groups[side].count; j++)
                if (job_rank(list->job, comparison.groups[side].ranks[j]))
                    comparison.first = MIN(comparison.first, comparison.groups[side].ranks[j]);
        if (is_known && compare_calls(&comparison))
            compare_totals(&comparison);
    }
}
