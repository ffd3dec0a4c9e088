/* The agent on a shared line. The host keeps one request under way there, so a node that sends only
 * what that request calls for never talks over another. */
#include "agent_internal.h"

#include <vpmt/bus.h>

#define ADDRESSED_BYTES (VPMT_AT_ROUTE + VPMT_ADDRESS_BYTES)

/* No two numbers give the same result, and near ones give unrelated results. */
static uint32_t scramble(uint32_t number)
{
    for (int round = 0; round < 3; round++)
        number = (number ^ number >> 15) * 2654435761U;
    return number;
}

static void note_relayed(struct vpmt_bus_port *bus, const uint8_t *request, size_t size)
{
    const uint32_t tag = vpmt_get32(request + VPMT_AT_TAG);
    bus->is_comparing = request[0] == VPMT_ASK_COMPARE && size == ADDRESSED_BYTES;
    /* The answer may be to any try of a repeated request, so the time counts from the first. */
    if (bus->is_comparing && tag != bus->relayed) {
        vpmt_sync_ask(bus->agent->monitor, &bus->sync);
        bus->sync.id = vpmt_get32(request + VPMT_AT_ROUTE);
        bus->phase = request[VPMT_AT_COUNT] ? VPMT_SYNC_AFTER : VPMT_SYNC_BEFORE;
    }
    bus->relayed = tag;
    bus->relayed_size = (uint32_t)size;
}

/* The host's requests pass, and one reply to the last request heard. No freeze or sync does. */
static int admits(struct vpmt_agent_port *port, const uint8_t *message, size_t size)
{
    struct vpmt_bus_port *bus = (void *)((char *)port - offsetof(struct vpmt_bus_port, port));
    if (VPMT_KIND_CLASS(message[0]) == VPMT_CLASS_REQUEST) {
        note_relayed(bus, message, size);
        return 1;
    }
    if (VPMT_KIND_CLASS(message[0]) != VPMT_CLASS_REPLY || size < VPMT_AT_DATA || !bus->asked ||
        vpmt_get32(message + VPMT_AT_TAG) != bus->asked)
        return 0;
    bus->asked = 0;
    return 1;
}

void vpmt_bus_join(struct vpmt_bus_port *bus, struct vpmt_agent *agent, uint32_t link)
{
    bus->agent = agent;
    bus->link = link;
    bus->port.admits = admits;
    agent->ports[link] = &bus->port;
}

static void answer(struct vpmt_bus_port *bus, uint8_t *message)
{
    const size_t size = vpmt_agent_answer(bus->agent, bus->link, message);
    if (message[0] == VPMT_REPLY_STATUS)
        vpmt_put32(message + VPMT_AT_MARK, bus->mark);
    vpmt_agent_send(bus->agent, bus->link, &bus->port.incoming, size);
}

/* Members reply by chance, so sooner or later each is the only one, whatever their ids are. */
static void hear_roll_call(struct vpmt_bus_port *bus, uint8_t *message)
{
    const uint32_t call = vpmt_get32(message + VPMT_AT_OFFSET), odds = message[VPMT_AT_COUNT];
    if (odds < VPMT_NO_REPLY) {
        bus->is_dismissed &= call == bus->call;
        bus->call = call;
        if (!bus->is_dismissed && scramble(bus->mark + bus->throws++) <= UINT32_MAX >> odds)
            bus->asked = vpmt_get32(message + VPMT_AT_TAG);
    }
    answer(bus, message);
}

static void tell_time(struct vpmt_bus_port *bus, uint8_t *message)
{
    struct vpmt_frame *frame = &bus->port.incoming;
    struct vpmt_sync sync;
    vpmt_sync_answer(bus->agent->monitor, bus->link, &sync);
    message[0] = VPMT_TELL_TIME;
    vpmt_put32(message + VPMT_AT_TIME, sync.answered.low);
    vpmt_put32(message + VPMT_AT_TIME + 4, sync.answered.high);
    message[VPMT_AT_LINK] = (uint8_t)bus->link;
    vpmt_agent_queue(bus->agent, bus->link, frame->bytes, vpmt_frame_seal(frame, VPMT_TIME_BYTES));
}

static void hear_time(struct vpmt_bus_port *bus, uint8_t *message)
{
    struct vpmt_agent *agent = bus->agent;
    bus->sync.answered.low = vpmt_get32(message + VPMT_AT_TIME);
    bus->sync.answered.high = vpmt_get32(message + VPMT_AT_TIME + 4);
    bus->sync.link = message[VPMT_AT_LINK];
    vpmt_sync_take(agent->monitor, bus->link, bus->phase, &bus->sync);
    message[0] = VPMT_ASK_STATUS;
    vpmt_agent_send(agent, agent->upstream, &bus->port.incoming,
                    vpmt_agent_answer(agent, agent->upstream, message));
}

static void hear_request(struct vpmt_bus_port *bus, uint8_t *message, size_t size)
{
    vpmt_monitor *monitor = bus->agent->monitor;
    const uint32_t kind = message[0];
    bus->asked = 0;   /* the host has moved on, and a late reply would collide */
    if (!bus->mark) { /* the clocks of two members with one id will hardly agree */
        struct vpmt_sync now;
        vpmt_sync_ask(monitor, &now);
        bus->mark = scramble(scramble(monitor->config.id) + now.asked.low) | 1;
    }
    if (size == VPMT_AT_ROUTE) {
        if (kind == VPMT_ASK_STATUS || kind == VPMT_ASK_FREEZE)
            hear_roll_call(bus, message);
        else if (kind == VPMT_ASK_DISMISS && vpmt_get32(message + VPMT_AT_OFFSET) == bus->mark)
            bus->is_dismissed = 1;
    } else if (size >= ADDRESSED_BYTES &&
               vpmt_get32(message + size - VPMT_ADDRESS_BYTES) == monitor->config.id) {
        bus->asked = vpmt_get32(message + VPMT_AT_TAG);
        if (size > ADDRESSED_BYTES)
            vpmt_agent_take(bus->agent, bus->link, &bus->port.incoming, size - VPMT_ADDRESS_BYTES);
        else if (kind == VPMT_ASK_COMPARE)
            tell_time(bus, message);
        else
            answer(bus, message);
    }
}

static void hear(struct vpmt_bus_port *bus, size_t size)
{
    uint8_t *message = VPMT_MESSAGE(&bus->port.incoming);
    const uint32_t kind = message[0];
    const int is_relayed =
        size >= VPMT_AT_DATA && bus->relayed && vpmt_get32(message + VPMT_AT_TAG) == bus->relayed;
    if (VPMT_KIND_CLASS(kind) == VPMT_CLASS_REQUEST) {
        const int is_echo = is_relayed && size == bus->relayed_size;
        if (!is_echo && bus->agent->monitor)
            hear_request(bus, message, size);
    } else if (kind == VPMT_TELL_TIME) {
        if (is_relayed && bus->is_comparing && size >= VPMT_TIME_BYTES)
            hear_time(bus, message);
    } else if (kind >= VPMT_FIRST_USER_KIND ||
               (is_relayed && VPMT_KIND_CLASS(kind) == VPMT_CLASS_REPLY)) {
        vpmt_agent_take(bus->agent, bus->link, &bus->port.incoming, size);
    }
}

uint32_t vpmt_bus_feed(struct vpmt_bus_port *bus, const void *bytes, size_t size)
{
    uint32_t kind = 0;
    for (size_t i = 0; i < size; i++) {
        const size_t heard = vpmt_frame_feed(&bus->port.incoming, ((const uint8_t *)bytes)[i]);
        if (heard > 0) {
            kind = *VPMT_MESSAGE(&bus->port.incoming);
            hear(bus, heard);
        }
    }
    return kind;
}

static void drive(struct vpmt_bus_port *bus, int is_on)
{
    bus->is_driving = (uint32_t)is_on;
    if (bus->drive)
        bus->drive(bus, is_on);
}

/* A spare zero goes first. It may be spoilt while the last sender lets go of the line. */
size_t vpmt_bus_poll(struct vpmt_bus_port *bus, void *bytes, size_t room)
{
    uint8_t *next = bytes;
    const size_t spare = !bus->is_driving && bus->port.queued > 0 && room > 0;
    if (spare) {
        drive(bus, 1);
        *next++ = 0;
    }
    return spare + vpmt_agent_poll(bus->agent, bus->link, next, room - spare);
}

void vpmt_bus_sent(struct vpmt_bus_port *bus)
{
    if (bus->is_driving && bus->port.queued == 0)
        drive(bus, 0);
}
