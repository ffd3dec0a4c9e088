/* Writes the nodes' configuration as C, and the table of wires. */
#include "netdesc/generate/plan.h"

#include <inttypes.h>
#include <string.h>

/* Octal escapes have a fixed length, unlike hexadecimal ones. Escaping ? prevents trigraphs. */
static void add_string(struct buffer *text, const char *string)
{
    buffer_add_text(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        buffer_printf(text, *at < ' ' || *at > '~' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    buffer_add_text(text, "\"");
}

static void add_parameters(const struct plan *plan, uint32_t index, struct buffer *text)
{
    const struct net_settings *settings = &plan->net->settings.items[index];
    if (!plan->program_of[index] || settings->parameters.count == 0)
        return;
    buffer_printf(text, "\nstatic const struct vpmt_parameter parameters_%u[] = {\n", index);
    for (size_t i = 0; i < settings->parameters.count; i++) {
        buffer_add_text(text, "    {");
        add_string(text, settings->parameters.items[i].key);
        buffer_printf(text, ", %" PRId64 "},\n", settings->parameters.items[i].value);
    }
    buffer_add_text(text, "};\n");
}

static void add_item(struct buffer *text, uint32_t index, uint32_t value, const char *none)
{
    buffer_add_text(text, index ? ", " : "");
    if (value == NET_NONE)
        buffer_add_text(text, none);
    else
        buffer_printf(text, "%u", value);
}

/* The far end of a link that a program can use. */
static uint32_t peer_of(const struct net *net, uint32_t node, uint32_t link)
{
    const struct net_end peer = net_peer(net, node, link);
    return peer.link == NET_NONE ? NET_NONE : peer.node;
}

static uint32_t buses_of(const struct net *net, uint32_t node)
{
    return link_index_used(&net->links, node, LINK_BUS);
}

static int by_number(const void *first, const void *second)
{
    return ORDER(*(const uint32_t *)first, *(const uint32_t *)second);
}

static void add_members(const struct plan *plan, size_t index, struct buffer *text)
{
    const struct net_bus *bus = &plan->net->buses.items[index];
    uint32_t ids[PLAN_MOST_MEMBERS];
    bool is_used = false;
    if (bus->end_count > PLAN_MOST_MEMBERS) /* so none of the image's nodes is on it */
        return;
    for (size_t i = 0; i < bus->end_count; i++) {
        ids[i] = plan->net->bus_ends.items[bus->first_end + i].node;
        is_used |= ids[i] >= plan->first && ids[i] < plan->end;
    }
    if (!is_used)
        return;
    array_qsort(ids, bus->end_count, sizeof *ids, by_number);
    buffer_printf(text, "\nstatic const uint32_t members_%zu[] = {", index);
    for (uint32_t i = 0; i < bus->end_count; i++)
        add_item(text, i, ids[i], "");
    buffer_add_text(text, "};\n");
}

static void add_buses(const struct plan *plan, uint32_t id, struct buffer *text)
{
    const struct net *net = plan->net;
    uint32_t count = 0;
    buffer_add_text(text, "                .buses = (const struct vpmt_bus[]){");
    for_each_link (link, buses_of(net, id)) {
        const struct net_bus *bus = net_bus_on(net, id, link);
        buffer_printf(text, "{%u, %zu, members_%td, ", link, bus->end_count,
                      bus - net->buses.items);
        buffer_printf(text, net->monitor.logs_events ? "serials[%u]}, " : "NULL}, ", count++);
    }
    buffer_add_text(text, "},\n");
}

static void add_node(const struct plan *plan, uint32_t id, struct buffer *text)
{
    const struct net *net = plan->net;
    const struct net_node *node = &net->nodes.items[id];
    const struct net_settings *settings = net_settings_of(net, id);
    buffer_add_text(text, "    {.config = {.name = ");
    add_string(text, node->name);
    buffer_printf(text, ", .id = %u, .node_count = %zu, .main = vpmt_main_%u,\n", id,
                  net->nodes.count, plan->program_of[node->settings]);
    if (settings->parameters.count > 0)
        buffer_printf(text,
                      "                .parameters = parameters_%u, .parameter_count = %zu,\n",
                      node->settings, settings->parameters.count);
    if (buses_of(net, id))
        add_buses(plan, id, text);
    buffer_add_text(text, "                .peers = {");
    for (uint32_t link = 0; link < plan->link_count; link++)
        add_item(text, link, peer_of(net, id, link),
                 net_bus_on(net, id, link) ? "VPMT_ON_BUS" : "VPMT_NO_PEER");
    buffer_printf(text, "}},\n     .memory = %" PRId64 ", .reserve = %" PRId64 ", .console = %u,\n",
                  settings->memory, net_reserve(net, id), plan_console(plan, id));
    buffer_add_text(text, "     .uarts = {");
    for (uint32_t port = 0; port <= plan->link_count; port++)
        add_item(text, port, plan_opens(plan, id, port) ? plan_uart(plan, id, port) : NET_NONE,
                 "VPMT_NO_UART");
    buffer_add_text(text, "}},\n");
}

void plan_write_nodes(const struct plan *plan, struct buffer *text)
{
    const struct net_monitor *monitor = &plan->net->monitor;
    buffer_add_text(text, "/* Written by vpmt-net generate. */\n#include <common/firmware.h>\n\n");
    for (uint32_t number = 1; number <= plan->programs.texts.count; number++)
        buffer_printf(text, "void vpmt_main_%u(void);\n", number);
    for (uint32_t index = 0; index < plan->net->settings.count; index++)
        add_parameters(plan, index, text);
    for (size_t index = 0; index < plan->net->buses.count; index++)
        add_members(plan, index, text);
    if (plan->bus_count > 0 && monitor->logs_events)
        buffer_add_text(text, "\nstatic uint32_t serials[VPMT_NODE_BUSES][VPMT_BUS_MEMBERS][2];\n");
    buffer_add_text(text, "\nstatic const struct vpmt_firmware_node nodes[] = {\n");
    for (uint32_t id = plan->first; id < plan->end; id++)
        add_node(plan, id, text);
    buffer_printf(text,
                  "};\n\n"
                  "static struct vpmt_agent_port ports[%u];\n"
                  "static struct vpmt_firmware_process processes[%" PRId64 "]\n"
                  "    __attribute__((section(\".noinit\")));\n\n"
                  "const struct vpmt_firmware vpmt_firmware = {\n"
                  "    .nodes = nodes,\n"
                  "    .node_count = %u,\n"
                  "    .options = 0%s%s%s,\n"
                  "    .ports = ports,\n"
                  "    .processes = processes,\n"
                  "    .process_count = sizeof processes / sizeof *processes,\n"
                  "    .stack_words = %" PRId64 ",\n"
                  "};\n",
                  MAX(plan->wired_uarts, 1), plan->request->processes, plan->end - plan->first,
                  monitor->stops_when_full ? " | VPMT_MODE_STOP" : "",
                  monitor->logs_events ? " | VPMT_EVENTS" : "",
                  monitor->continues_on_reset ? " | VPMT_CONTINUE_ON_RESET" : "", plan->stack / 4);
}

void plan_write_wiring(const struct plan *plan, struct buffer *text)
{
    const struct net_end host = plan->net->host;
    const struct net_bus *host_bus = net_bus_on(plan->net, host.node, host.link);
    buffer_add_text(text, "# node id, its UART, and where that leads: a node's id and UART, the "
                          "host, a bus and its number, a console or nothing\n");
    for (uint32_t id = plan->first; id < plan->end; id++) {
        for (uint32_t port = 0; port <= plan->link_count; port++) {
            if (plan_uart(plan, id, port) == NET_NONE)
                continue;
            buffer_printf(text, "%u %u ", id, plan_uart(plan, id, port));
            const struct net_bus *bus = net_bus_on(plan->net, id, port);
            if (bus) {
                buffer_printf(text, "bus %td%s\n", bus - plan->net->buses.items,
                              bus == host_bus ? " host" : "");
            } else if (port == plan_console(plan, id)) {
                buffer_add_text(text, id == host.node && !host_bus ? "host\n" : "console\n");
            } else if (peer_of(plan->net, id, port) == NET_NONE) {
                buffer_add_text(text, "nothing\n");
            } else {
                const struct net_end peer = net_peer(plan->net, id, port);
                buffer_printf(text, "%u %u\n", peer.node, plan_uart(plan, peer.node, peer.link));
            }
        }
    }
}
