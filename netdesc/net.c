#include "netdesc/net.h"

#include "base/any_case.h"
#include "base/file.h"
#include "base/units.h"

#include <vpmt/region.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

void net_init(struct net *net)
{
    *net = (struct net){.host = {0, NET_NONE}, .monitor = {.reserve = VPMT_DEFAULT_RESERVE}};
}

void net_free_settings(struct net_settings *settings)
{
    free(settings->programs.items);
    free(settings->cflags.items);
    free(settings->parameters.items);
    *settings = net_default_settings();
}

void net_free(struct net *net)
{
    for (size_t i = 0; i < net->settings.count; i++)
        net_free_settings(&net->settings.items[i]);
    free(net->settings.items);
    free(net->nodes.items);
    free(net->wires.items);
    free(net->buses.items);
    free(net->bus_ends.items);
    link_index_free(&net->links);
    names_free(&net->node_names);
    names_free(&net->texts);
    net_init(net);
}

const char *const net_types[] = {"T212", "T222", "T225", "M212", "T400", "T414",
                                 "T425", "T426", "T800", "T801", "T805", NULL};

const char *net_known_type(const char *name)
{
    for (const char *const *type = net_types; *type; type++)
        if (strcasecmp(*type, name) == 0)
            return *type;
    return "";
}

bool net_is_16_bit(const char *type)
{
    return *type && strchr("TtMm", type[0]) && type[1] == '2';
}

struct net_settings net_default_settings(void)
{
    return (struct net_settings){
        .type = "", .memory = 1 << 20, .reserve = -1, .clock_hz = 1000000, .cpu_hz = 100000000};
}

bool net_add_node(struct net *net, const char *name, uint32_t settings, struct error *error)
{
    if (net->nodes.count == NET_MAX_NODES)
        return fail(error, "a network may have 1,048,576 nodes at most; use a smaller one");
    if (!*name)
        return fail(error, "a node's name is empty; give it one");
    if ((net->settings.count == 0 && !array_push(&net->settings, net_default_settings())) ||
        !array_reserve(&net->nodes, net->nodes.count + 1))
        return fail_memory(error);
    const uint32_t number = names_add(&net->node_names, name);
    if (number == 0)
        return fail_memory(error);
    if (number <= net->nodes.count)
        return fail(error, "there is already a node named '%s'; choose another name", name);
    net->nodes.items[net->nodes.count++] =
        (struct net_node){.name = names_text(&net->node_names, number), .settings = settings};
    return true;
}

static bool fail_in_use(const struct net *net, struct net_end end, struct error *error)
{
    const char *name = net->nodes.items[end.node].name;
    const struct net_end peer = net_peer(net, end.node, end.link);
    const struct net_bus *bus = net_bus_on(net, end.node, end.link);
    if (bus)
        error_format(error, "link %s.%u is already used: it is on bus %s", name, end.link,
                     bus->name);
    else if (peer.node == NET_NONE)
        error_format(error, "link %s.%u is already used: it leads to the host", name, end.link);
    else
        error_format(error, "link %s.%u is already used: it leads to %s", name, end.link,
                     net->nodes.items[peer.node].name);
    for (uint32_t link = 0; link < NET_LINKS; link++)
        if (net_is_free(net, end.node, link))
            return fail(error, "%s; %s.%u is free", error->text, name, link);
    return fail(error, "%s, and no link of %s is free; choose another node", error->text, name);
}

bool net_check_end(const struct net *net, struct net_end end, struct error *error)
{
    if (end.node >= net->nodes.count)
        return fail(error, "there is no node number %u; check the wiring", end.node);
    if (end.link == NET_NONE)
        return true;
    const struct net_node *node = &net->nodes.items[end.node];
    if (end.link >= NET_LINKS)
        return fail(error, "link number %u is out of range; %s has links 0 to 31", end.link,
                    node->name);
    return net_is_free(net, end.node, end.link) || fail_in_use(net, end, error);
}

static bool attach(struct net *net, struct net_end end, uint32_t wire)
{
    return end.link == NET_NONE || link_index_set(&net->links, end.node, end.link, LINK_WIRE, wire);
}

bool net_add_wire(struct net *net, struct net_wire wire, struct error *error)
{
    if (!net_check_end(net, wire.a, error) || !net_check_end(net, wire.b, error))
        return false;
    if (wire.a.node == wire.b.node && wire.a.link == wire.b.link && wire.a.link != NET_NONE)
        return fail(error, "link %s.%u is used twice, as both ends; choose another for one",
                    net->nodes.items[wire.a.node].name, wire.a.link);
    if (wire.bits_per_second == 0)
        wire.bits_per_second = NET_DEFAULT_SPEED;
    const uint32_t index = (uint32_t)net->wires.count;
    if (!array_push(&net->wires, wire))
        return fail_memory(error);
    return (attach(net, wire.a, index) && attach(net, wire.b, index)) || fail_memory(error);
}

bool net_add_bus(struct net *net, struct net_bus bus, struct error *error)
{
    bus.name = names_keep(&net->texts, bus.name);
    bus.first_end = net->bus_ends.count;
    bus.end_count = 0;
    if (bus.bits_per_second == 0)
        bus.bits_per_second = NET_DEFAULT_SPEED;
    return (!net->texts.failed && array_push(&net->buses, bus)) || fail_memory(error);
}

bool net_add_bus_end(struct net *net, uint32_t index, struct net_end end, struct error *error)
{
    struct net_bus *bus = &net->buses.items[index];
    if (!net_leads_to_host(net, end.node, end.link) && !net_check_end(net, end, error))
        return false;
    const char *name = net->nodes.items[end.node].name;
    if (end.link == NET_NONE)
        return fail(error, "a port cannot be on a bus; give one of the links of %s", name);
    for_each_link (link, link_index_used(&net->links, end.node, LINK_BUS))
        if (link_index_get(&net->links, end.node, link, LINK_BUS) == index)
            return fail(error, "%s is already on bus %s, by link %u; name it once", name, bus->name,
                        link);
    if (!array_push(&net->bus_ends, end) ||
        !link_index_set(&net->links, end.node, end.link, LINK_BUS, index))
        return fail_memory(error);
    bus->end_count++;
    return true;
}

bool net_gather_bus_ends(struct net *net)
{
    struct net_end *gathered = calloc(net->bus_ends.capacity + 1, sizeof *gathered);
    if (!gathered)
        return false;
    for (size_t i = 0, first = 0; i < net->buses.count; i++) {
        struct net_bus *bus = &net->buses.items[i];
        bus->first_end = first;
        first += bus->end_count;
        bus->end_count = 0;
    }
    for (size_t i = 0; i < net->bus_ends.count; i++) {
        const struct net_end end = net->bus_ends.items[i];
        struct net_bus *bus =
            &net->buses.items[link_index_get(&net->links, end.node, end.link, LINK_BUS)];
        gathered[bus->first_end + bus->end_count++] = end;
    }
    free(net->bus_ends.items);
    net->bus_ends.items = gathered;
    return true;
}

bool net_set_host(struct net *net, struct net_end end, struct error *error)
{
    if (!net_bus_on(net, end.node, end.link) && !net_check_end(net, end, error))
        return false;
    net->host = end;
    return true;
}

uint32_t net_find_node(const struct net *net, const char *name)
{
    const uint32_t number = any_form_find(&net->node_names, name);
    return number ? number - 1 : NET_NONE;
}

const struct net_wire *net_wire_on(const struct net *net, uint32_t node, uint32_t link)
{
    const uint32_t index = link_index_get(&net->links, node, link, LINK_WIRE);
    return index == NET_NONE ? NULL : &net->wires.items[index];
}

const struct net_bus *net_bus_on(const struct net *net, uint32_t node, uint32_t link)
{
    const uint32_t index = link_index_get(&net->links, node, link, LINK_BUS);
    return index == NET_NONE ? NULL : &net->buses.items[index];
}

uint32_t net_links_in_use(const struct net *net, uint32_t node)
{
    const bool has_host = net->host.node == node && net->host.link != NET_NONE;
    return link_index_used(&net->links, node, LINK_WIRE) |
           link_index_used(&net->links, node, LINK_BUS) | (has_host ? 1U << net->host.link : 0);
}

bool net_leads_to_host(const struct net *net, uint32_t node, uint32_t link)
{
    return net->host.node == node && net->host.link == link &&
           link_index_get(&net->links, node, link, LINK_BUS) == NET_NONE;
}

struct net_end net_far_end(const struct net_wire *wire, uint32_t node, uint32_t link)
{
    if (!wire)
        return (struct net_end){NET_NONE, NET_NONE};
    return wire->a.node == node && wire->a.link == link ? wire->b : wire->a;
}

struct net_end net_peer(const struct net *net, uint32_t node, uint32_t link)
{
    return net_far_end(net_wire_on(net, node, link), node, link);
}

const struct net_settings *net_settings_of(const struct net *net, uint32_t node)
{
    return &net->settings.items[net->nodes.items[node].settings];
}

int64_t net_reserve(const struct net *net, uint32_t node)
{
    const int64_t own = net_settings_of(net, node)->reserve;
    return !net->monitor.is_on ? 0 : own >= 0 ? own : net->monitor.reserve;
}

bool net_check_reserve_size(int64_t bytes, struct error *error)
{
    if (bytes != 0 && (bytes < VPMT_MIN_RESERVE || bytes > VPMT_MAX_RESERVE))
        return fail(error, "a reserve of %s is too %s; give %s to %s, or 0 for no monitor",
                    format_size(bytes).text, bytes < VPMT_MIN_RESERVE ? "small" : "large",
                    format_size(VPMT_MIN_RESERVE).text, format_size(VPMT_MAX_RESERVE).text);
    return bytes % 4 == 0 ||
           fail(error,
                "a reserve holds 32-bit words; round it to a multiple of 4 bytes, such as %s",
                format_count(bytes - bytes % 4).text);
}

static bool check_room_for_logs(const struct net *net, uint32_t node, struct error *error)
{
    const int64_t reserve = net_reserve(net, node);
    const int64_t least = vpmt_least_reserve(net_links_in_use(net, node) | 1,
                                             link_index_used(&net->links, node, LINK_BUS));
    return reserve == 0 || reserve >= least ||
           fail(error,
                "a reserve of %s is too small for node '%s', which keeps a log for each four links "
                "and for their buses; give it reserve=%dK or more",
                format_size(reserve).text, net->nodes.items[node].name,
                (int)((least + 1023) >> 10));
}

bool net_check_reserve(const struct net *net, uint32_t node, struct error *error)
{
    const int64_t reserve = net_reserve(net, node), memory = net_settings_of(net, node)->memory;
    if (reserve < memory)
        return check_room_for_logs(net, node, error);
    error_format(error, "the monitor's reserve of %s does not fit in node '%s', which has %s",
                 format_size(reserve).text, net->nodes.items[node].name, format_size(memory).text);
    if (memory <= VPMT_MIN_RESERVE)
        return fail(error, "%s; give it more memory=, or reserve=0 to leave it unmonitored",
                    error->text);
    return fail(error,
                "%s; give it a smaller reserve, such as reserve=%dK, or more memory=", error->text,
                (int)(MAX(memory / 4, VPMT_MIN_RESERVE) >> 10));
}

bool net_has_program(const struct net *net, const char *path)
{
    for (size_t i = 0; access(path, F_OK) == 0 && i < net->settings.count; i++)
        for (size_t j = 0; j < net->settings.items[i].programs.count; j++)
            if (file_is_same(path, net->settings.items[i].programs.items[j]))
                return true;
    return false;
}
