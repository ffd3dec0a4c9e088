#include "host/collect/decode/mpi/misuse_list.h"

#include "host/collect/decode/mpi/call_words.h"

#include <inttypes.h>
#include <string.h>

/* Past this many places, more would tell nothing new. */
#define MOST_MISUSES 200

static uint32_t hash_of_site(const struct job *job, const struct job_call *call)
{
    const struct call_site site = job_call_site(job, call);
    return hash_of_text(site.name) * 31 + hash_of_text(site.place);
}

struct buffer *misuse_add(struct misuse_list *list, enum misuse_kind kind,
                          const struct job_call *call, const struct job_call *other, uint64_t count)
{
    const struct call_key key = {kind, hash_of_site(list->job, call),
                                 .channel = other ? hash_of_site(list->job, other) : 0};
    const uint32_t known = key_table_find(&list->keys, key);
    if (known < list->misuses.count)
        list->misuses.items[known].count += count;
    if (known != KEY_ABSENT || list->misuses.count == MOST_MISUSES)
        return NULL;
    const struct misuse misuse = {
        {(int64_t)MIN(call_start(&call->record), LOG_LATEST_TIME), call->node,
         other && other->node != call->node ? other->node : NET_NONE, .text = ""},
        .count = count};
    if (key_table_get(&list->keys, key) == KEY_ABSENT || !array_push(&list->misuses, misuse)) {
        list->failed = true;
        return NULL;
    }
    struct buffer *text = &list->misuses.items[list->misuses.count - 1].text;
    misuse_word_call(text, list->job, call);
    return text;
}

void misuse_word_call(struct buffer *text, const struct job *job, const struct job_call *call)
{
    buffer_printf(text, "rank%" PRIu32 "'s ", call->rank);
    word_site(text, job_call_site(job, call));
}

void misuse_word_arguments(struct buffer *text, const struct job *job, const struct job_call *call)
{
    struct buffer arguments = {0};
    word_arguments(&arguments, &job->ranks[call->rank], &call->record);
    if (arguments.size > 0)
        buffer_printf(text, " (%s)", buffer_text(&arguments));
    text->failed |= arguments.failed;
    buffer_free(&arguments);
}

/* Empty if the data has several types, or may have any. */
static const char *basic_type(const struct job *job, const struct job_call *call)
{
    const uint32_t signature = call->record.signature;
    return signature <= VPMT_LAST_BASIC_SIGNATURE
               ? rank_site(&job->ranks[call->rank], signature).name
               : "";
}

bool misuse_types_differ(const struct job *job, const struct job_call *a, const struct job_call *b)
{
    const uint32_t first = a->record.signature, second = b->record.signature;
    if (!first || !second)
        return false;
    if (MAX(first, second) <= VPMT_LAST_BASIC_SIGNATURE)
        return basic_type(job, a) != basic_type(job, b) &&
               strcmp(basic_type(job, a), basic_type(job, b)) != 0;
    return first != second &&
           vpmt_wide_get(&a->record.event.value) == vpmt_wide_get(&b->record.event.value);
}

void misuse_word_data(struct buffer *text, const struct job *job, const struct job_call *call)
{
    buffer_printf(text, "%" PRIu64 " B", vpmt_wide_get(&call->record.event.value));
    if (call->record.signature > VPMT_LAST_BASIC_SIGNATURE)
        buffer_add_text(text, " of a mixture of types");
    else if (*basic_type(job, call))
        buffer_printf(text, " of %s", basic_type(job, call));
}
