#include "host/collect/sources/serial/roll_call.h"

#include <stdlib.h>

/* A round through all the odds hears nobody one time in five, if collisions are silent; more often
 * on a crowded bus, which it may be until the first is heard. */
#define LEAST_ROUNDS 6U
#define FIRST_ROUNDS 12U

/* In a row. A node that will not be dismissed must not hold us for ever. */
#define MOST_REPEATS 32U

struct call {
    struct exchange *exchange;
    member_list *members;
    uint32_t repeats;
};

struct request roll_call_first(const struct exchange *exchange, struct route *route,
                               enum vpmt_message_kind kind,
                               void (*take)(const struct request *request, const uint8_t *reply),
                               void *context)
{
    return (struct request){.route = route,
                            .kind = kind,
                            .offset = exchange->tag, /* a number that no earlier call had */
                            .calls = LEAST_ROUNDS * CALL_ODDS,
                            .take = take,
                            .context = context};
}

static void add(struct call *call, struct member member)
{
    for (size_t i = 0; i < call->members->count; i++) {
        const struct member *known = &call->members->items[i];
        if (known->status.id == member.status.id && known->status.mark == member.status.mark &&
            !known->is_relay) {
            call->repeats++;
            return;
        }
    }
    call->repeats = 0;
    exchange_check_memory(call->exchange, array_push(call->members, member));
}

static void take_named(const struct request *request, const uint8_t *reply)
{
    add(request->context, (struct member){.status = status_read(reply)});
}

/* A reply at long odds means that many are left, so the call goes on from there, and for longer. */
static void take_called(const struct request *request, const uint8_t *reply)
{
    struct call *call = request->context;
    struct request next = *request;
    next.calls = (LEAST_ROUNDS + 2 * request->detail) * CALL_ODDS;
    take_named(request, reply);
    exchange_add(call->exchange, (struct request){.route = request->route,
                                                  .kind = VPMT_ASK_DISMISS,
                                                  .offset = status_read(reply).mark});
    if (call->repeats < MOST_REPEATS)
        exchange_add(call->exchange, next);
}

static int by_id(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    return a->status.id != b->status.id ? ORDER(a->status.id, b->status.id)
                                        : ORDER(b->is_relay, a->is_relay);
}

/* Says whether every member is addressable. */
static bool sort_out(member_list *members)
{
    bool are_all = true;
    array_sort(members, by_id);
    for (size_t i = 0; i < members->count; i++) {
        struct member *member = &members->items[i];
        member->is_addressable =
            (member->status.mark || member->is_relay) &&
            (i == 0 || member[-1].status.id != member->status.id) &&
            (i + 1 == members->count || member[1].status.id != member->status.id);
        are_all &= member->is_addressable;
    }
    return are_all;
}

bool roll_call_has(const member_list *members, uint32_t id)
{
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i].status.id == id)
            return true;
    return false;
}

static const struct net_bus *described_on(const struct net *net, const struct member *member)
{
    return net_bus_on(net, member->status.id, member->status.port);
}

const struct net_bus *roll_call_match(const struct net *net, const member_list *members)
{
    const struct net_bus *best = NULL;
    for (size_t i = 0, most = 0; i < members->count && 2 * most <= members->count; i++) {
        const struct net_bus *bus = described_on(net, &members->items[i]);
        size_t count = 0;
        for (size_t j = 0; bus && j < members->count; j++)
            count += described_on(net, &members->items[j]) == bus;
        if (count > most) {
            most = count;
            best = bus;
        }
    }
    return best;
}

/* Heavy traffic can drown a member's few replies, and we must not call it dead for that. */
static void ask_by_id(struct call *call, const struct route *onto_bus, const struct net *net)
{
    const struct net_bus *bus = roll_call_match(net, call->members);
    struct route *routes = bus ? calloc(bus->end_count, sizeof *routes) : NULL;
    if (!bus || !exchange_check_memory(call->exchange, routes))
        return;
    for (size_t i = 0; i < bus->end_count; i++) {
        const uint32_t id = net->bus_ends.items[bus->first_end + i].node;
        routes[i] = route_to_member(onto_bus, id);
        if (!roll_call_has(call->members, id) && route_fits(&routes[i]))
            exchange_add(call->exchange, (struct request){.route = &routes[i],
                                                          .kind = VPMT_ASK_STATUS,
                                                          .is_urgent = true,
                                                          .take = take_named,
                                                          .context = call});
    }
    exchange_run(call->exchange, SILENCE_IS_SKIPPED);
    free(routes);
}

/* A member that resets meanwhile gets a new mark, and looks like two. A second call settles it. */
void roll_call(struct exchange *exchange, struct route *onto_bus, enum vpmt_message_kind kind,
               const struct net *net, struct net_end relay, member_list *members)
{
    struct call call = {exchange, members, 0};
    for (int attempt = 0; attempt == 0 || (attempt == 1 && !sort_out(members)); attempt++) {
        members->count = 0;
        if (relay.link != NET_NONE)
            add(&call, (struct member){{.id = relay.node, .port = relay.link}, .is_relay = true});
        struct request first = roll_call_first(exchange, onto_bus, kind, take_called, &call);
        first.calls = FIRST_ROUNDS * CALL_ODDS;
        exchange_add(exchange, first);
        exchange_run(exchange, SILENCE_IS_SKIPPED);
        onto_bus->is_silent = false;
    }
    ask_by_id(&call, onto_bus, net);
    sort_out(members);
}
