/* Requests carry their route. Replies need none: each node passes them to wherever the last
 * request that it forwarded came from. So a reply is as short from any depth. */
#include "agent_internal.h"
#include "internal.h"

#define SYNC_ROUNDS 8U
#define AT_PHASE 1U
#define AT_SYNC 2U
#define SYNC_BYTES (AT_SYNC + sizeof(struct vpmt_sync))
#define SPREAD_BYTES (VPMT_AT_TAG + 4U)

static VPMT_APART struct vpmt_agent_port *port_of(struct vpmt_agent *agent, uint32_t port)
{
    return port < VPMT_PORTS ? agent->ports[port] : NULL;
}

int vpmt_agent_queue(struct vpmt_agent *agent, uint32_t port, const void *bytes, size_t size)
{
    struct vpmt_agent_port *out = port_of(agent, port);
    if (!out || size > VPMT_QUEUE_BYTES - out->queued)
        return 0;
    for (size_t i = 0; i < size; i++) {
        const uint32_t at = (uint32_t)out->first + out->queued++;
        out->queue[at < VPMT_QUEUE_BYTES ? at : at - VPMT_QUEUE_BYTES] =
            ((const uint8_t *)bytes)[i];
    }
    return 1;
}

size_t vpmt_agent_poll(struct vpmt_agent *agent, uint32_t port, void *bytes, size_t room)
{
    struct vpmt_agent_port *out = port_of(agent, port);
    size_t size = 0;
    for (; out && out->queued > 0 && size < room; out->queued--) {
        ((uint8_t *)bytes)[size++] = out->queue[out->first];
        if (++out->first == VPMT_QUEUE_BYTES)
            out->first = 0;
    }
    return size;
}

void vpmt_agent_send(struct vpmt_agent *agent, uint32_t port, struct vpmt_frame *frame, size_t size)
{
    struct vpmt_agent_port *out = port_of(agent, port);
    if (out && (!out->admits || out->admits(out, VPMT_MESSAGE(frame), size)))
        vpmt_agent_queue(agent, port, frame->bytes, vpmt_frame_seal(frame, size));
}

/* It falls on a word boundary of the frame, so the monitor can work on it where it lies. */
static struct vpmt_sync *sync_in(struct vpmt_frame *frame)
{
    return (void *)(VPMT_MESSAGE(frame) + AT_SYNC);
}

/* The frame has its phase already. */
static void ask_time(struct vpmt_agent *agent, uint32_t link, struct vpmt_frame *frame)
{
    VPMT_MESSAGE(frame)[0] = VPMT_SYNC_ASK;
    vpmt_sync_ask(agent->monitor, sync_in(frame));
    vpmt_agent_send(agent, link, frame, SYNC_BYTES);
}

void vpmt_agent_sync(struct vpmt_agent *agent, uint32_t link, enum vpmt_sync_phase phase)
{
    if (link < VPMT_LINKS && agent->ports[link] && agent->monitor) {
        struct vpmt_frame frame;
        VPMT_MESSAGE(&frame)[AT_PHASE] = (uint8_t)phase;
        agent->ports[link]->sync_rounds = SYNC_ROUNDS;
        ask_time(agent, link, &frame);
    }
}

static void take_sync(struct vpmt_agent *agent, uint32_t link, struct vpmt_frame *frame)
{
    uint8_t *message = VPMT_MESSAGE(frame);
    if (message[0] == VPMT_SYNC_ASK) {
        message[0] = VPMT_SYNC_ANSWER;
        vpmt_sync_answer(agent->monitor, link, sync_in(frame));
        vpmt_agent_send(agent, link, frame, SYNC_BYTES);
    } else if (message[0] == VPMT_SYNC_ANSWER && agent->ports[link]->sync_rounds > 0) {
        vpmt_sync_take(agent->monitor, link, message[AT_PHASE] ? VPMT_SYNC_AFTER : VPMT_SYNC_BEFORE,
                       sync_in(frame));
        if (--agent->ports[link]->sync_rounds > 0)
            ask_time(agent, link, frame);
    }
}

/* Passing a freeze from neighbour to neighbour is far quicker than the host asking each node, so
 * the logs end at nearly one moment. */
static void freeze(struct vpmt_agent *agent, uint32_t from, uint32_t tag)
{
    vpmt_monitor_freeze(agent->monitor, VPMT_FROZEN_BY_HOST, NULL);
    for (uint32_t link = 0; link < VPMT_LINKS && tag != agent->freeze_tag; link++) {
        struct vpmt_frame frame;
        VPMT_MESSAGE(&frame)[0] = VPMT_SPREAD_FREEZE;
        vpmt_put32(VPMT_MESSAGE(&frame) + VPMT_AT_TAG, tag);
        if (link != from)
            vpmt_agent_send(agent, link, &frame, SPREAD_BYTES);
    }
    agent->freeze_tag = tag;
}

/* A request whose reply was lost comes again with the same tag, and must not drop the new log. */
static void rearm(struct vpmt_agent *agent, uint32_t tag)
{
    if (tag == agent->rearm_tag)
        return;
    agent->rearm_tag = tag;
    vpmt_monitor_rearm(agent->monitor);
    vpmt_monitor_start(agent->monitor);
    agent->was_rearmed = 1;
}

static size_t reply_data(vpmt_monitor *monitor, uint8_t *message)
{
    const uint32_t offset = vpmt_get32(message + VPMT_AT_OFFSET), size = monitor->config.size;
    const uint32_t count = message[VPMT_AT_COUNT];
    message[0] = VPMT_REPLY_DATA;
    if (count > VPMT_MOST_DATA || offset > size - count)
        return VPMT_AT_DATA;
    for (uint32_t i = 0; i < count; i++)
        message[VPMT_AT_DATA + i] = *(const volatile uint8_t *)vpmt_at(monitor, offset + i);
    return VPMT_AT_DATA + count;
}

static size_t reply_stack(struct vpmt_agent *agent, uint8_t *message)
{
    const uint32_t word = vpmt_get32(message + VPMT_AT_OFFSET), count = message[VPMT_AT_COUNT];
    const uint32_t stack = word >> VPMT_STACK_OFFSET_BITS;
    const uint32_t offset = word - (stack << VPMT_STACK_OFFSET_BITS);
    uint8_t *bytes = message + VPMT_AT_DATA;
    message[0] = VPMT_REPLY_STACK;
    const int is_served =
        count <= VPMT_MOST_DATA &&
        (agent->read_stack ? agent->read_stack(agent, stack, offset, bytes, count)
                           : vpmt_stack_calls->read(agent->monitor, stack, offset, bytes, count));
    return VPMT_AT_DATA + (is_served ? count : 0);
}

static int serves_stacks(const struct vpmt_agent *agent)
{
    return agent->read_stack || vpmt_stack_calls;
}

static size_t reply_status(struct vpmt_agent *agent, uint32_t port, uint8_t *message)
{
    uint32_t links = 0, buses = 0;
    for (uint32_t link = VPMT_LINKS; link-- > 0;) {
        const struct vpmt_agent_port *each = agent->ports[link];
        links <<= 1;
        buses <<= 1;
        if (each) {
            links++;
            buses += each->admits != NULL;
        }
    }
    message[0] = VPMT_REPLY_STATUS;
    vpmt_put32(message + VPMT_AT_ID, agent->monitor->config.id);
    message[VPMT_AT_VERSION] = VPMT_WIRE_VERSION;
    message[VPMT_AT_PORT] = (uint8_t)(port < VPMT_LINKS ? port : VPMT_NO_LINK);
    message[VPMT_AT_FIRST_BANK] = links % (1U << VPMT_BANK_LINKS);
    message[VPMT_AT_STATUS] = (uint8_t)agent->monitor->status;
    message[VPMT_AT_FROZEN] = (uint8_t)agent->monitor->frozen;
    vpmt_put32(message + VPMT_AT_LINKS, links);
    vpmt_put32(message + VPMT_AT_BUSES, buses);
    vpmt_put32(message + VPMT_AT_MARK, 0);
    message[VPMT_AT_CAPABILITIES] = serves_stacks(agent) ? VPMT_SERVES_STACKS : 0;
    return VPMT_STATUS_BYTES;
}

size_t vpmt_agent_answer(struct vpmt_agent *agent, uint32_t port, uint8_t *message)
{
    const uint32_t tag = vpmt_get32(message + VPMT_AT_TAG);
    switch (message[0]) {
    case VPMT_ASK_READ:
        return reply_data(agent->monitor, message);
    case VPMT_ASK_STACK:
        if (serves_stacks(agent))
            return reply_stack(agent, message);
        break;
    case VPMT_ASK_FREEZE:
        freeze(agent, port, tag);
        break;
    case VPMT_ASK_SYNC:
        for (uint32_t link = 0; link < VPMT_LINKS; link++)
            vpmt_agent_sync(agent, link, VPMT_SYNC_AFTER);
        break;
    case VPMT_ASK_COLLECTED:
        agent->monitor->collected = agent->monitor->frozen;
        break;
    case VPMT_ASK_REARM:
        rearm(agent, tag);
        break;
    default:
        break;
    }
    return reply_status(agent, port, message);
}

void vpmt_agent_take(struct vpmt_agent *agent, uint32_t port, struct vpmt_frame *frame, size_t size)
{
    uint8_t *message = VPMT_MESSAGE(frame);
    const uint32_t kind = message[0];
    if (kind >= VPMT_FIRST_USER_KIND) {
        if (agent->deliver)
            agent->deliver(agent, port, message, size);
    } else if (!agent->monitor) {
        return;
    } else if (VPMT_KIND_CLASS(kind) == VPMT_CLASS_REQUEST) {
        if (size == VPMT_AT_ROUTE) {
            vpmt_agent_send(agent, port, frame, vpmt_agent_answer(agent, port, message));
        } else if (size > VPMT_AT_ROUTE) {
            agent->upstream = port;
            vpmt_agent_send(agent, message[size - 1], frame, size - 1);
        }
    } else if (VPMT_KIND_CLASS(kind) == VPMT_CLASS_REPLY) {
        if (port != agent->upstream) /* or an echoing line would make it circle for ever */
            vpmt_agent_send(agent, agent->upstream, frame, size);
    } else if (kind == VPMT_SPREAD_FREEZE && size >= SPREAD_BYTES) {
        freeze(agent, port, vpmt_get32(message + VPMT_AT_TAG));
    } else if (size >= SYNC_BYTES) {
        take_sync(agent, port, frame);
    }
}

void vpmt_agent_feed(struct vpmt_agent *agent, uint32_t port, const void *bytes, size_t size)
{
    struct vpmt_agent_port *in = port_of(agent, port);
    for (size_t i = 0; in && i < size; i++) {
        const size_t message_size = vpmt_frame_feed(&in->incoming, ((const uint8_t *)bytes)[i]);
        if (message_size > 0)
            vpmt_agent_take(agent, port, &in->incoming, message_size);
    }
}
