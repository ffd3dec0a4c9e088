#include "host/collect/sources/serial/route.h"

#include <vpmt/wire.h>

void route_follow(struct route *route)
{
    const struct route *via = route->via;
    route->depth = via ? via->depth + 1 : 0;
    route->length = (via ? via->length + 1 : 0) + (route->is_addressed ? VPMT_ADDRESS_BYTES : 0);
    route->is_shared = route->ends_on_bus || (via && via->is_shared);
}

/* Asking again too soon would spoil a reply on a bus, so what is known of its speed is kept. */
static struct route begin(struct route route)
{
    route_follow(&route);
    if (route.via && route.via->is_shared && route.byte_ns <= 0)
        route.byte_ns = route.via->byte_ns;
    return route;
}

struct route route_over_wire(const struct route *via, uint32_t link)
{
    return begin((struct route){.via = via, .link = link});
}

struct route route_onto_bus(const struct route *via, uint32_t link)
{
    return begin((struct route){.via = via, .link = link, .ends_on_bus = true});
}

struct route route_to_member(const struct route *onto_bus, uint32_t id)
{
    return begin((struct route){.via = onto_bus->via,
                                .link = onto_bus->link,
                                .ends_on_bus = true,
                                .is_addressed = true,
                                .member = id,
                                .byte_ns = onto_bus->byte_ns});
}

bool route_fits(const struct route *route)
{
    return route->length <= VPMT_MOST_HOPS;
}

size_t route_write(const struct route *route, uint8_t *bytes)
{
    size_t size = 0;
    for (const struct route *hop = route; hop; hop = hop->via) {
        if (hop->is_addressed) {
            vpmt_put32(bytes + size, hop->member);
            size += VPMT_ADDRESS_BYTES;
        }
        if (hop->via)
            bytes[size++] = (uint8_t)hop->link;
    }
    return size;
}
