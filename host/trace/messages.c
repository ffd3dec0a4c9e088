#include "host/trace/messages.h"

#include "host/trace/message_stream.h"

#include <stdlib.h>

static int in_order(const void *a, const void *b)
{
    return message_order(a, b);
}

bool messages_pair(struct messages *messages, const struct trace *trace, struct error *error)
{
    *messages = (struct messages){0};
    struct message_stream stream;
    message_stream_open(&stream, trace, trace_run(trace)->duration, SIZE_MAX);
    message_stream_read(&stream, SIZE_MAX, &messages->list);
    const bool failed = stream.failed;
    message_stream_close(&stream);
    if (failed)
        return fail_memory(error);
    array_sort(&messages->list, in_order);
    messages->reach = calloc(messages->list.count + 1, sizeof *messages->reach);
    if (!messages->reach)
        return fail_memory(error);
    for (size_t i = 0; i < messages->list.count; i++)
        messages->reach[i] =
            MAX(message_end(&messages->list.items[i]), i ? messages->reach[i - 1] : 0);
    return true;
}

void messages_free(struct messages *messages)
{
    free(messages->list.items);
    free(messages->reach);
    *messages = (struct messages){0};
}

size_t messages_first_after(const struct messages *messages, int64_t time)
{
    size_t found;
    array_bisect(found, 0, messages->list.count, messages->reach[found] < time);
    return found;
}
