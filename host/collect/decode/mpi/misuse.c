#include "host/collect/decode/mpi/misuse.h"

#include "base/units.h"
#include "host/collect/decode/mpi/misuse_buffering.h"
#include "host/collect/decode/mpi/misuse_buffers.h"
#include "host/collect/decode/mpi/misuse_collectives.h"
#include "host/collect/sources/mpi/ranks.h"

#include <stdlib.h>

static void add_own_mistakes(struct misuse_list *list, uint32_t number)
{
    const struct rank *rank = &list->job->ranks[number];
    for (uint32_t i = 0; i < rank->facts.mistakes.count; i++) {
        struct vpmt_mistake mistake;
        ranks_read_item(rank->node->region, rank->facts.mistakes, i, &mistake);
        const struct job_call call = {
            {.event.what = mistake.site << 16, .start = mistake.time}, number, .node = number};
        struct buffer *text = misuse_add(list, MISUSE_OF_OWN, &call, NULL, mistake.count);
        if (text)
            buffer_printf(text, " %s", region_text(mistake.text).text);
    }
}

static void check_type(struct misuse_list *list, const struct job_call *receive)
{
    const struct job *job = list->job;
    const struct match match = match_partner(job, receive);
    if (match.presence != CALL_FOUND)
        return;
    const struct job_call send = job_call(job, match.rank, match.number);
    struct buffer *text = misuse_types_differ(job, &send, receive)
                              ? misuse_add(list, MISUSE_OF_TYPE, &send, receive, 1)
                              : NULL;
    if (!text)
        return;
    misuse_word_arguments(text, job, &send);
    buffer_add_text(text, " sends ");
    misuse_word_data(text, job, &send);
    buffer_add_text(text, ", but ");
    misuse_word_call(text, job, receive);
    buffer_add_text(text, " takes it as ");
    misuse_word_data(text, job, receive);
    buffer_add_text(text, "; the types must match");
}

static void check_types(struct misuse_list *list, uint32_t rank)
{
    const struct call_list *calls = &list->job->lists[rank];
    for (size_t i = 0; i < calls->streams.count; i++) {
        const struct stream stream = calls->streams.items[i];
        for (uint32_t j = 0;
             calls->keys.keys.items[i].kind == VPMT_CALL_RECEIVE && j < stream.count; j++) {
            const struct job_call call =
                job_call(list->job, rank, calls->by_stream[stream.first + j]);
            if (call.record.signature && !call.open)
                check_type(list, &call);
        }
    }
}

static void check_requests(struct misuse_list *list, uint32_t number)
{
    const struct rank *rank = &list->job->ranks[number];
    for (size_t i = 0; rank->node->status == NODE_FINISHED && i < rank->open.count; i++) {
        const struct job_call call = {rank->open.items[i].call, number, .node = number};
        struct buffer *text = call_is(&call.record, VPMT_CALL_NONBLOCKING)
                                  ? misuse_add(list, MISUSE_OF_REQUEST, &call, NULL, 1)
                                  : NULL;
        if (!text)
            continue;
        misuse_word_arguments(text, list->job, &call);
        buffer_add_text(text, call_kind(&call.record) == VPMT_CALL_ACCESS &&
                                      call.record.event.tag & VPMT_ACCESS_HOLDS
                                  ? " took a lock that was never released"
                                  : " made a request that was never completed; wait for it, or "
                                    "test it until it is done, before MPI_Finalize");
    }
}

bool misuse_find(const struct job *job, struct names *texts, struct modules *modules)
{
    struct misuse_list list = {.job = job};
    bool has_finished = true;
    for (uint32_t number = 0; number < job->size; number++) {
        const struct rank *rank = job_rank(job, number);
        /* A log of version 1 has too little to judge by, and no totals. */
        const bool is_known = rank && rank->facts.totals.offset;
        has_finished &= is_known && rank->node->status == NODE_FINISHED;
        if (!is_known)
            continue;
        add_own_mistakes(&list, number);
        misuse_check_collectives(&list, number);
        misuse_check_buffers(&list, number, modules);
        check_types(&list, number);
        check_requests(&list, number);
    }
    if (has_finished)
        misuse_check_buffering(&list);
    for (size_t i = 0; i < list.misuses.count; i++) {
        struct misuse *misuse = &list.misuses.items[i];
        if (misuse->count > 1)
            buffer_printf(&misuse->text, " (%s times, on all ranks together)",
                          format_count((int64_t)MIN(misuse->count, INT64_MAX)).text);
        misuse->first.text = names_keep(texts, buffer_text(&misuse->text));
        list.failed |= misuse->text.failed || !array_push(&job->table->misuses, misuse->first);
        buffer_free(&misuse->text);
    }
    free(list.misuses.items);
    key_table_free(&list.keys);
    return !list.failed && !texts->failed;
}
