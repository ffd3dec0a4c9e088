/* A sender first queues for its receiver. Once an input has taken it, it queues for the line. Both
 * queues keep the order of arrival, so no sender is passed over. */
#include "sim/bus.h"

#include <string.h>

enum chain { FOR_RECEIVER, FOR_LINE };

static void add_last(struct bus_queue *queue, enum chain chain, struct bus_end *end)
{
    end->next[chain] = NULL;
    *(queue->first ? &queue->last->next[chain] : &queue->first) = end;
    queue->last = end;
}

static void add_first(struct bus_queue *queue, enum chain chain, struct bus_end *end)
{
    end->next[chain] = queue->first;
    queue->last = queue->first ? queue->last : end;
    queue->first = end;
}

static void remove_first(struct bus_queue *queue, enum chain chain)
{
    queue->first = queue->first->next[chain];
}

static void set_use(struct bus_end *sender, enum vpmt_bus_use use)
{
    if (sender->use == use)
        return;
    sender->use = use;
    sender->use_changed(sender->user->context, sender->number, use);
}

static void notify(const struct bus_end *end, enum vpmt_direction direction, size_t bytes)
{
    end->user->moved(end->user->context, direction, end->number, bytes);
}

/* Readies the receiver's first sender for the line, if an input can take its bytes. */
static void match(struct bus_end *receiver)
{
    while (!receiver->is_matched && receiver->senders.first &&
           !receiver->senders.first->output_left)
        remove_first(&receiver->senders, FOR_RECEIVER);
    struct bus_end *sender = receiver->senders.first;
    if (receiver->is_matched || !receiver->input_left || !sender ||
        (receiver->sender && receiver->sender != sender))
        return;
    receiver->is_matched = true;
    if (receiver->bus->ready.first)
        set_use(sender, VPMT_BUS_WAITING);
    add_last(&receiver->bus->ready, FOR_LINE, sender);
}

/* The first sender that was ready is done with the line. */
static struct bus_end *unmatch(struct bus *bus)
{
    struct bus_end *sender = bus->ready.first;
    remove_first(&bus->ready, FOR_LINE);
    sender->receiver->is_matched = false;
    set_use(sender, VPMT_BUS_UNUSED);
    return sender;
}

/* If the line is free, gives it to the first pair of which neither node has stopped. */
static void advance(struct bus *bus)
{
    while (!bus->crossing && bus->ready.first) {
        struct bus_end *sender = bus->ready.first;
        bus->crossing = MIN(sender->output_left, sender->receiver->input_left);
        if (!bus->crossing) {
            match(unmatch(bus)->receiver);
            continue;
        }
        set_use(sender, VPMT_BUS_SENDING);
        engine_set(bus->engine, &bus->timer,
                   bus->latency_ns + line_time(bus->bits_per_second, bus->crossing));
    }
}

static void arrive(struct timer *timer)
{
    struct bus *bus = (struct bus *)timer;
    struct bus_end *sender = unmatch(bus), *receiver = sender->receiver;
    const size_t bytes = bus->crossing;
    bus->crossing = 0;
    buffer_add(&receiver->input, sender->output.data + sender->output_sent, bytes);
    sender->output_sent += bytes;
    if (sender->output_left) {
        sender->output_left -= bytes;
        notify(sender, VPMT_SENT, bytes);
    }
    if (receiver->input_left) {
        receiver->input_left -= bytes;
        receiver->sender = sender;
        notify(receiver, VPMT_RECEIVED, bytes);
    }
    match(receiver);
    advance(bus);
}

bool bus_open(struct bus *bus)
{
    return engine_add(bus->engine, &bus->timer, arrive);
}

void bus_free_end(struct bus_end *end)
{
    buffer_free(&end->output);
    buffer_free(&end->input);
}

bool bus_send(struct bus_end *sender, struct bus_end *receiver, const void *data, size_t size)
{
    buffer_clear(&sender->output);
    buffer_add(&sender->output, data, size);
    if (sender->output.failed)
        return false;
    sender->output_sent = 0;
    sender->output_left = size;
    sender->receiver = receiver;
    const bool is_awaited = receiver->input_left && receiver->sender == sender;
    (is_awaited ? add_first : add_last)(&receiver->senders, FOR_RECEIVER, sender);
    match(receiver);
    advance(sender->bus);
    if (!receiver->input_left)
        notify(receiver, VPMT_RECEIVED, 0);
    return true;
}

void bus_receive(struct bus_end *receiver, size_t size)
{
    buffer_clear(&receiver->input);
    receiver->input_left = size;
    receiver->sender = NULL;
    match(receiver);
    advance(receiver->bus);
}

bool bus_take(struct bus_end *receiver, void *data)
{
    if (!receiver->input.failed)
        memcpy(data, receiver->input.data, receiver->input.size);
    return !receiver->input.failed;
}

bool bus_has_input(const struct bus_end *receiver)
{
    const struct bus_end *sender = receiver->senders.first;
    while (sender && !sender->output_left)
        sender = sender->next[FOR_RECEIVER];
    return sender;
}

void bus_withdraw(struct bus_end *end)
{
    end->output_left = end->input_left = 0;
    set_use(end, VPMT_BUS_UNUSED);
}
