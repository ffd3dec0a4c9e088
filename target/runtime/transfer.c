/* Input and output, on links and on local channels. Channels are numbered after the links. */
#include "internal.h"

#include <limits.h>

static void check_link(struct vpmt_runtime *runtime, int link)
{
    if (link < 0 || (uint32_t)link >= VPMT_MOST_LINKS + runtime->channel_count)
        vpmt_end(runtime, "a link number is neither 0-31 nor from vpmt_channel()");
}

int vpmt_channel(void)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    if (runtime->channel_count == INT_MAX - VPMT_MOST_LINKS)
        vpmt_end(runtime, "vpmt_channel: too many channels");
    return (int)(VPMT_MOST_LINKS + runtime->channel_count++);
}

static void set_link_bit(struct vpmt_runtime *runtime, const struct vpmt_process *process, int on)
{
    const vpmt_lanes bit = process->lane;
    runtime->link_bits = on ? runtime->link_bits | bit : runtime->link_bits & ~bit;
    if (runtime->monitor)
        (on ? vpmt_monitor_link_begin : vpmt_monitor_link_end)(runtime->monitor, bit);
}

static void log_message(struct vpmt_runtime *runtime, const struct vpmt_process *process,
                        enum vpmt_event_kind kind)
{
    if (!vpmt_logs_events(runtime))
        return;
    const struct vpmt_event event = {
        .what = VPMT_EVENT_WHAT(kind, process->site),
        .peer = process->peer,
        .channel = (uint32_t)process->link,
        .serial = process->serial ? *process->serial : 0,
        .tag = process->tag,
        .value = {(uint32_t)process->size, (uint32_t)((uint64_t)process->size >> 32)},
    };
    vpmt_monitor_event(runtime->monitor, &event);
    if (runtime->check_message && (kind == VPMT_EVENT_SEND || kind == VPMT_EVENT_RECEIVED))
        runtime->check_message(runtime, process);
}

void vpmt_runtime_moved(struct vpmt_runtime *runtime, enum vpmt_direction direction, uint32_t link,
                        size_t bytes)
{
    if (runtime->status != VPMT_STARTED)
        return;
    struct vpmt_process *process = vpmt_holder(runtime, (int)link, direction);
    process->left -= bytes;
    /* The bit falls after each piece, so that the two ends pair up even if their sizes differ. */
    set_link_bit(runtime, process, 0);
    if (process->left) {
        set_link_bit(runtime, process, 1);
        return;
    }
    vpmt_log_wake(runtime, process, VPMT_OTHER_TASKS, 0);
    log_message(runtime, process, direction == VPMT_SENT ? VPMT_EVENT_SENT : VPMT_EVENT_RECEIVED);
    if (process->serial)
        ++*process->serial;
    if (runtime->monitor)
        vpmt_monitor_count(runtime->monitor, direction, (uint32_t)process->size);
}

static void start_on_link(struct vpmt_runtime *runtime, struct vpmt_process *self, const char *name)
{
    const uint32_t link = (uint32_t)self->link;
    const int is_output = self->direction == VPMT_SENT;
    const uint32_t far_end = vpmt_peer_on(runtime, self->link);
    if (far_end < VPMT_ON_BUS)
        self->serial = &runtime->links[link].serials[self->direction];
    else if (VPMT_BUSES && far_end == VPMT_ON_BUS && is_output && self->peer == VPMT_NO_PEER)
        vpmt_end(runtime, "vpmt_out: the link is on a bus; use vpmt_send");
    self->lane = vpmt_link_bit(self->link, self->direction);
    vpmt_log_wait(runtime, self);
    self->site = vpmt_call_site(runtime, name);
    log_message(runtime, self, is_output ? VPMT_EVENT_SEND : VPMT_EVENT_RECEIVE);
    /* Only the first bank is sure to have a log. The node's waits still name the link. */
    if (far_end == VPMT_NO_PEER && link >= VPMT_BANK_LINKS)
        return;
    if (runtime->process_count > 1)
        vpmt_log_event(runtime, VPMT_TASK_EVENT_CALLED, VPMT_LANE(self->direction, link), 0);
    const uint32_t saved = vpmt_port_lock();
    set_link_bit(runtime, self, 1);
    vpmt_port_unlock(saved);
    if (far_end == VPMT_NO_PEER)
        return;
    if (is_output)
        vpmt_port_output(runtime, link, self->data, self->size);
    else
        vpmt_port_input(runtime, link, self->data, self->size);
}

static void offer_on_channel(struct vpmt_runtime *runtime, const struct vpmt_process *self)
{
    for (struct vpmt_process *other = self->next; other != self; other = other->next)
        for (size_t i = 0; other->state == VPMT_PROCESS_CHOOSING && i < other->choice_count; i++)
            if (other->choices[i] == self->link)
                vpmt_log_wake(runtime, other, self->task, 0);
}

static void start_on_channel(struct vpmt_runtime *runtime, struct vpmt_process *self)
{
    struct vpmt_process *sender = vpmt_holder(runtime, self->link, VPMT_SENT);
    struct vpmt_process *receiver = vpmt_holder(runtime, self->link, VPMT_RECEIVED);
    self->turn = ++runtime->turn;
    vpmt_log_wait(runtime, self);
    if (sender && receiver) {
        receiver->source = sender;
        receiver->source_channel = self->link;
    }
    if (sender && receiver && sender->left && receiver->left)
        vpmt_log_event(runtime, VPMT_TASK_EVENT_MET, (sender == self ? receiver : sender)->task, 0);
    for (; sender && receiver && sender->left && receiver->left; sender->left--, receiver->left--)
        *receiver->data++ = *sender->data++;
    if (sender && !sender->left)
        vpmt_log_wake(runtime, sender, self->task, 0);
    if (receiver && !receiver->left)
        vpmt_log_wake(runtime, receiver, self->task, 0);
    if (!receiver)
        offer_on_channel(runtime, self);
}

/* Passes the link to the next process that queued for it, for which the others then wait. */
static void release(struct vpmt_runtime *runtime, struct vpmt_process *self)
{
    int is_passed = 0;
    self->state = VPMT_PROCESS_READY;
    for (struct vpmt_process *other = self->next; other != self; other = other->next) {
        if (other->state != VPMT_PROCESS_QUEUED || other->link != self->link ||
            other->direction != self->direction)
            continue;
        if (is_passed) {
            vpmt_log_wait(runtime, other);
        } else {
            other->state = VPMT_PROCESS_TRANSFERRING;
            vpmt_log_event(runtime, VPMT_TASK_EVENT_WOKE, other->task, 0);
            vpmt_log_wake(runtime, other, self->task, 0);
        }
        is_passed = 1;
    }
}

struct vpmt_runtime *vpmt_transfer(int link, void *data, size_t size, const void *return_address,
                                   const struct vpmt_transfer_call *call)
{
    struct vpmt_runtime *runtime =
        size > 0 && data ? vpmt_port_runtime_to_transfer(link) : vpmt_port_runtime();
    struct vpmt_process *self = runtime->current;
    self->address = vpmt_port_address(runtime, return_address);
    check_link(runtime, link);
    if (size == 0)
        return runtime;
    if (!data)
        vpmt_end(runtime, "a message's data is NULL");
    self->link = link;
    self->direction = call->direction;
    self->peer = VPMT_NO_PEER;
    self->serial = NULL;
    if (call->address)
        call->address(runtime, call);
    if (vpmt_holder(runtime, link, self->direction))
        vpmt_block(runtime, VPMT_PROCESS_QUEUED);
    const uint32_t saved = vpmt_port_lock();
    self->data = data;
    self->size = self->left = size;
    self->state = VPMT_PROCESS_TRANSFERRING;
    vpmt_port_unlock(saved);
    if (vpmt_is_link(link))
        start_on_link(runtime, self, call->name);
    else
        start_on_channel(runtime, self);
    vpmt_block(runtime, VPMT_PROCESS_TRANSFERRING);
    vpmt_log_use(runtime, link, self->direction);
    release(runtime, self);
    return runtime;
}

void vpmt_out(int link, const void *data, size_t n)
{
    static const struct vpmt_transfer_call call = {"vpmt_out", VPMT_SENT, NULL, 0};
    vpmt_transfer(link, (void *)data, n, __builtin_return_address(0), &call);
}

void vpmt_in(int link, void *data, size_t n)
{
    static const struct vpmt_transfer_call call = {"vpmt_in", VPMT_RECEIVED, NULL, 0};
    vpmt_transfer(link, data, n, __builtin_return_address(0), &call);
}

int vpmt_alt(const int *links, size_t count, uint32_t timeout_us)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    if (count > 0 && !links)
        vpmt_end(runtime, "vpmt_alt: the list of links is NULL");
    for (size_t i = 0; i < count; i++)
        check_link(runtime, links[i]);
    return vpmt_await(runtime, links, count, timeout_us);
}
