#include "sim/link.h"

#include "base/units.h"

#include <string.h>

struct buffered_message {
    size_t size;
    int64_t sent_at;
};

static size_t queue_size(const struct byte_queue *queue)
{
    return queue->bytes.size - queue->taken;
}

static void queue_take(struct byte_queue *queue, void *data, size_t size)
{
    memcpy(data, queue->bytes.data + queue->taken, size);
    queue->taken += size;
    const size_t rest = queue_size(queue);
    if (rest <= queue->taken) {
        memcpy(queue->bytes.data, queue->bytes.data + queue->taken, rest);
        queue->bytes.size = rest;
        queue->taken = 0;
    }
}

int64_t line_time(int64_t bits_per_second, size_t bytes)
{
    const uint64_t speed = (uint64_t)bits_per_second;
    const __uint128_t scaled = (__uint128_t)bytes * 8 * NS_PER_S + speed - 1;
    const __uint128_t ns = scaled >> 64 ? scaled / speed : (uint64_t)scaled / speed;
    return (int64_t)MIN(ns, ENGINE_END_OF_TIME / 16);
}

static void notify(struct link *link, enum vpmt_direction direction, size_t bytes)
{
    struct link_end *end = &link->ends[direction];
    if (bytes > end->left)
        return; /* it has withdrawn */
    end->left -= bytes;
    end->user->moved(end->user->context, direction, end->number, bytes);
}

static void serve_buffer(struct link *link)
{
    const size_t offered = link->ends[VPMT_SENT].left, wanted = link->ends[VPMT_RECEIVED].left;
    if (offered &&
        queue_size(&link->data) - MIN(wanted, queue_size(&link->data)) <= LINK_BUFFER_BYTES)
        notify(link, VPMT_SENT, offered);
    if (wanted && link->arrived >= wanted) {
        link->arrived -= wanted;
        notify(link, VPMT_RECEIVED, wanted);
    }
}

/* How long until both ends have started, since a node may run ahead of the engine. */
static int64_t time_to_start(const struct link *link)
{
    const int64_t from = MAX(link->ends[VPMT_SENT].from, link->ends[VPMT_RECEIVED].from);
    return MAX(from - link->engine->now, 0);
}

static void cross(struct link *link, size_t bytes, int64_t delay_ns)
{
    link->crossing = bytes;
    engine_set(link->engine, &link->timer, delay_ns + line_time(link->bits_per_second, bytes));
}

/* A message's latency has been passing since it was sent, so that latencies overlap. */
static void advance_buffered(struct link *link)
{
    serve_buffer(link);
    if (link->crossing || !queue_size(&link->messages))
        return;
    struct buffered_message message;
    queue_take(&link->messages, &message, sizeof message);
    cross(link, message.size, MAX(message.sent_at + link->latency_ns - link->engine->now, 0));
}

/* Puts the next bytes on the wire if it is free. */
static inline void advance(struct link *link)
{
    const size_t bytes = MIN(link->ends[VPMT_SENT].left, link->ends[VPMT_RECEIVED].left);
    if (link->is_buffered)
        advance_buffered(link);
    else if (bytes && !link->crossing)
        cross(link, bytes, time_to_start(link) + link->latency_ns);
}

static void notify_of_input(struct link *link)
{
    const struct link_end *sender = &link->ends[VPMT_SENT];
    if (link->ends[VPMT_RECEIVED].left)
        return;
    if (link_has_input(link))
        notify(link, VPMT_RECEIVED, 0);
    else if (sender->left && !link->is_buffered) /* call again when the sender starts */
        engine_set(link->engine, &link->timer, sender->from - link->engine->now);
}

static void arrive(struct timer *timer)
{
    struct link *link = (struct link *)timer;
    const size_t bytes = link->crossing;
    link->crossing = 0;
    if (link->is_buffered) {
        link->arrived += bytes;
    } else if (bytes > 0) {
        notify(link, VPMT_SENT, bytes);
        notify(link, VPMT_RECEIVED, bytes);
    }
    advance(link);
    notify_of_input(link);
}

bool link_open(struct link *link)
{
    return engine_add(link->engine, &link->timer, arrive);
}

void link_free(struct link *link)
{
    buffer_free(&link->data.bytes);
    buffer_free(&link->messages.bytes);
}

bool link_send(struct link *link, const void *data, size_t size)
{
    buffer_add(&link->data.bytes, data, size);
    if (link->is_buffered && !link->data.bytes.failed)
        buffer_add(&link->messages.bytes, &(struct buffered_message){size, link->engine->now},
                   sizeof(struct buffered_message));
    if (link->data.bytes.failed || link->messages.bytes.failed)
        return false;
    link->ends[VPMT_SENT].left = size;
    advance(link);
    notify_of_input(link);
    return true;
}

void link_receive(struct link *link, size_t size)
{
    link->ends[VPMT_RECEIVED].left = size;
    advance(link);
}

void link_take(struct link *link, void *data, size_t size)
{
    queue_take(&link->data, data, size);
    advance(link);
}

bool link_has_input(const struct link *link)
{
    const struct link_end *sender = &link->ends[VPMT_SENT];
    return link->is_buffered ? link->arrived > 0
                             : sender->left > 0 && sender->from <= link->engine->now;
}

static void stop_crossing(struct link *link)
{
    engine_cancel(link->engine, &link->timer);
    link->crossing = 0;
}

void link_withdraw(struct link *link, enum vpmt_direction direction)
{
    link->ends[direction].left = 0;
    if (time_to_start(link) > 0)
        stop_crossing(link);
}

void link_abort(struct link *link, enum vpmt_direction direction)
{
    link_withdraw(link, direction);
    stop_crossing(link);
    if (direction == VPMT_SENT)
        link->data.bytes.size = link->data.taken = 0;
}
