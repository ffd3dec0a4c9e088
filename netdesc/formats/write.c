#include "netdesc/formats/write.h"

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WIDEST_COLUMN = 24 };

static const char *suffix_of(struct net_end end)
{
    return language_link_suffix(end.link);
}

static const char *name_of(const struct net *net, struct net_end end)
{
    return net->nodes.items[end.node].name;
}

static void print_cell(FILE *stream, const char *text, const char *suffix, size_t width)
{
    const size_t used = text_width(text, strlen(text)) + strlen(suffix);
    text_print(stream, text);
    fprintf(stream, "%s%*s", suffix, (int)(width - MIN(used, width) + 2), "");
}

static void print_host(const struct net *net, FILE *stream)
{
    const struct net_bus *bus = net_host_bus(net);
    fputs(bus ? "\nhost: on bus " : "\nhost: ", stream);
    text_print(stream, bus ? bus->name : name_of(net, net->host));
    if (!bus)
        fputs(net->host.link == NET_NONE ? ", on a port of its own" : suffix_of(net->host), stream);
    fputc('\n', stream);
}

static void print_bus(const struct net_bus *bus, FILE *stream)
{
    fputs("bus ", stream);
    text_print(stream, bus->name);
    fprintf(stream, ": %s node%s, %s bits a second", format_count((int64_t)bus->end_count).text,
            plural(bus->end_count), format_count(bus->bits_per_second).text);
    if (bus->latency_ns != 0)
        fprintf(stream, ", latency %s", format_time(bus->latency_ns).text);
    fputc('\n', stream);
}

static void print_summary(const struct net *net, FILE *stream)
{
    const struct net_monitor *monitor = &net->monitor;
    fprintf(stream, "%s node%s, %s link%s", format_count((int64_t)net->nodes.count).text,
            plural(net->nodes.count), format_count((int64_t)net->wires.count).text,
            plural(net->wires.count));
    if (net->buses.count > 0)
        fprintf(stream, ", %s bus%s", format_count((int64_t)net->buses.count).text,
                net->buses.count == 1 ? "" : "es");
    print_host(net, stream);
    for (size_t i = 0; i < net->buses.count; i++)
        print_bus(&net->buses.items[i], stream);
    if (monitor->is_on)
        fprintf(stream, "monitor: %s reserved, keeps the %s of the run%s%s%s\n\n",
                format_size(monitor->reserve).text, monitor->stops_when_full ? "start" : "end",
                monitor->logs_events ? ", logs events" : "",
                monitor->profiles ? ", takes a profile" : "",
                monitor->continues_on_reset ? ", goes on after a reset" : "");
    else
        fputs("monitor: none; 'vpmt-net instrument' adds it\n\n", stream);
}

static void print_link(const struct net *net, uint32_t id, uint32_t link, size_t width,
                       FILE *stream)
{
    const struct net_end peer = net_peer(net, id, link);
    const struct net_bus *bus = net_bus_on(net, id, link);
    const char *other = bus ? bus->name : net_leads_to_host(net, id, link) ? "host" : "-";
    print_cell(stream, peer.node == NET_NONE ? other : name_of(net, peer), suffix_of(peer), width);
}

/* Each further bank that is in use has a line of its own, in the same columns. */
static void print_higher_banks(const struct net *net, uint32_t id, size_t width, FILE *stream)
{
    const uint32_t links = net_links_in_use(net, id);
    for (uint32_t first = NET_BANK_LINKS; first < NET_LINKS; first += NET_BANK_LINKS) {
        if ((links >> first) % (1U << NET_BANK_LINKS) == 0)
            continue;
        fprintf(stream, "%*s%2" PRIu32 " to %2" PRIu32 ":  ", (int)width + 9, "links ", first,
                first + NET_BANK_LINKS - 1);
        for (uint32_t link = first; link < first + NET_BANK_LINKS; link++)
            print_link(net, id, link, width + 2, stream);
        fputc('\n', stream);
    }
}

static void print_node(const struct net *net, uint32_t id, size_t width, FILE *stream)
{
    const struct net_node *node = &net->nodes.items[id];
    const struct net_settings *settings = net_settings_of(net, id);
    fprintf(stream, "%7" PRIu32 "  ", id);
    print_cell(stream, node->name, "", width);
    print_cell(stream, format_size(settings->memory).text, "", strlen("1023 KB"));
    for (uint32_t link = 0; link < NET_BANK_LINKS; link++)
        print_link(net, id, link, width + 2, stream);
    for (size_t i = 0; i < settings->programs.count; i++) {
        fputs(i > 0 ? "," : "", stream);
        text_print(stream, settings->programs.items[i]);
    }
    fputs(settings->programs.count ? "" : "-", stream);
    if (*settings->type)
        fprintf(stream, " type=%s", settings->type);
    if (settings->reserve >= 0)
        fprintf(stream, " reserve=%s", format_size(settings->reserve).text);
    for (size_t i = 0; i < settings->parameters.count; i++) {
        fputc(' ', stream);
        text_print(stream, settings->parameters.items[i].key);
        fprintf(stream, "=%" PRId64, settings->parameters.items[i].value);
    }
    fputc('\n', stream);
    print_higher_banks(net, id, width, stream);
}

void net_write_text(const struct net *net, FILE *stream)
{
    size_t width = strlen("name");
    for (uint32_t id = 0; id < net->nodes.count; id++) {
        const bool has_long_suffix = net_links_in_use(net, id) >> 10;
        const size_t wanted = text_width(net->nodes.items[id].name, SIZE_MAX) + has_long_suffix;
        width = CLAMP(wanted, width, WIDEST_COLUMN);
    }
    for (size_t i = 0; i < net->buses.count; i++) {
        const size_t wanted = text_width(net->buses.items[i].name, SIZE_MAX);
        width = CLAMP(wanted, width, WIDEST_COLUMN);
    }
    print_summary(net, stream);
    fprintf(stream, "     id  %-*s  memory   ", (int)width, "name");
    for (uint32_t link = 0; link < NET_BANK_LINKS; link++)
        fprintf(stream, "link %-*" PRIu32, (int)width - 1, link);
    fputs("program\n", stream);
    for (uint32_t id = 0; id < net->nodes.count; id++)
        print_node(net, id, width, stream);
}

static void write_texts(struct json *json, const char *key, const char *const *texts, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_string(json, NULL, texts[i]);
    json_end_array(json);
}

static void write_link_number(struct json *json, const char *key, struct net_end end)
{
    if (end.link == NET_NONE)
        json_null(json, key);
    else
        json_integer(json, key, end.link);
}

static void write_node(struct json *json, const struct net *net, uint32_t id)
{
    const struct net_node *node = &net->nodes.items[id];
    const struct net_settings *settings = net_settings_of(net, id);
    json_begin_object(json, NULL);
    json_string(json, "name", node->name);
    json_integer(json, "memory", settings->memory);
    json_integer(json, "reserve", net_reserve(net, id));
    json_string(json, "type", *settings->type ? settings->type : NULL);
    write_texts(json, "programs", settings->programs.items, settings->programs.count);
    write_texts(json, "cflags", settings->cflags.items, settings->cflags.count);
    json_integer(json, "stack", settings->stack);
    json_integer(json, "clock_hz", settings->clock_hz);
    json_integer(json, "cpu_hz", settings->cpu_hz);
    json_integer(json, "offset_ns", settings->offset_ns);
    json_real(json, "drift_ppm", settings->drift_ppm);
    json_begin_object(json, "parameters");
    for (size_t i = 0; i < settings->parameters.count; i++)
        json_integer(json, settings->parameters.items[i].key, settings->parameters.items[i].value);
    json_end_object(json);
    if (node->has_position) {
        json_real(json, "x", round(node->position.x * 1e4) / 1e4);
        json_real(json, "y", round(node->position.y * 1e4) / 1e4);
    }
    json_end_object(json);
}

static void write_wire(struct json *json, const struct net *net, const struct net_wire *wire)
{
    json_begin_object(json, NULL);
    json_string(json, "a", name_of(net, wire->a));
    write_link_number(json, "a_link", wire->a);
    json_string(json, "b", name_of(net, wire->b));
    write_link_number(json, "b_link", wire->b);
    json_integer(json, "speed", wire->bits_per_second);
    json_bool(json, "buffered", wire->is_buffered);
    json_integer(json, "latency_ns", wire->latency_ns);
    json_end_object(json);
}

static void write_bus(struct json *json, const struct net *net, const struct net_bus *bus)
{
    json_begin_object(json, NULL);
    json_string(json, "name", bus->name);
    json_begin_array(json, "ends");
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct net_end end = net->bus_ends.items[bus->first_end + i];
        json_begin_object(json, NULL);
        json_string(json, "node", name_of(net, end));
        json_integer(json, "link", end.link);
        json_end_object(json);
    }
    json_end_array(json);
    json_integer(json, "speed", bus->bits_per_second);
    json_integer(json, "latency_ns", bus->latency_ns);
    json_bool(json, "host", net_host_bus(net) == bus);
    json_end_object(json);
}

static void write_monitor(struct json *json, const struct net_monitor *monitor)
{
    if (!monitor->is_on) {
        json_null(json, "monitor");
        return;
    }
    json_begin_object(json, "monitor");
    json_integer(json, "reserve", monitor->reserve);
    json_string(json, "mode", monitor->stops_when_full ? "stop" : "ring");
    json_bool(json, "events", monitor->logs_events);
    json_bool(json, "profile", monitor->profiles);
    json_string(json, "on_reset", monitor->continues_on_reset ? "continue" : "freeze");
    json_end_object(json);
}

void net_write_json(const struct net *net, FILE *stream)
{
    struct json json = {.stream = stream};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "nodes");
    for (uint32_t id = 0; id < net->nodes.count; id++)
        write_node(&json, net, id);
    json_end_array(&json);
    json_begin_array(&json, "links");
    for (size_t i = 0; i < net->wires.count; i++)
        write_wire(&json, net, &net->wires.items[i]);
    json_end_array(&json);
    json_begin_array(&json, "buses");
    for (size_t i = 0; i < net->buses.count; i++)
        write_bus(&json, net, &net->buses.items[i]);
    json_end_array(&json);
    json_string(&json, "host", name_of(net, net->host));
    write_link_number(&json, "host_link", net->host);
    write_monitor(&json, &net->monitor);
    json_end_object(&json);
}

/* In a label, Graphviz gives a meaning to backslashes and to "&". */
static void print_dot_label(FILE *stream, const char *text)
{
    for (const char *sign; (sign = strpbrk(text, "\"\\&")); text = sign + 1) {
        text_print_part(stream, text, (size_t)(sign - text));
        fputs(*sign == '&' ? "&amp;" : *sign == '"' ? "\\\"" : "\\\\", stream);
    }
    text_print(stream, text);
}

static void print_dot_end(FILE *stream, const char *attribute, struct net_end end)
{
    fprintf(stream, "%s=\"%s\"", attribute, end.link == NET_NONE ? "" : suffix_of(end) + 1);
}

static void print_dot_bus(const struct net *net, size_t index, FILE *stream)
{
    const struct net_bus *bus = &net->buses.items[index];
    fprintf(stream, "  b%zu [shape=underline, label=\"", index);
    print_dot_label(stream, bus->name);
    fputs("\"];\n", stream);
    if (net_host_bus(net) == bus)
        fprintf(stream, "  host -- b%zu [style=dashed];\n", index);
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct net_end end = net->bus_ends.items[bus->first_end + i];
        fprintf(stream, "  b%zu -- n%" PRIu32 " [", index, end.node);
        print_dot_end(stream, "headlabel", end);
        fputs("];\n", stream);
    }
}

void net_write_dot(const struct net *net, FILE *stream)
{
    enum { INCHES_A_STEP = 2 };
    fputs("graph network {\n  node [shape=box];\n  host [shape=plaintext];\n", stream);
    for (uint32_t id = 0; id < net->nodes.count; id++) {
        const struct net_node *node = &net->nodes.items[id];
        fprintf(stream, "  n%" PRIu32 " [label=\"", id);
        print_dot_label(stream, node->name);
        if (node->has_position)
            fprintf(stream, "\", pos=\"%g,%g!", node->position.x * INCHES_A_STEP,
                    0 - node->position.y * INCHES_A_STEP);
        fputs("\"];\n", stream);
    }
    if (!net_host_bus(net)) {
        fprintf(stream, "  host -- n%" PRIu32 " [style=dashed, ", net->host.node);
        print_dot_end(stream, "headlabel", net->host);
        fputs("];\n", stream);
    }
    for (size_t i = 0; i < net->wires.count; i++) {
        const struct net_wire *wire = &net->wires.items[i];
        fprintf(stream, "  n%" PRIu32 " -- n%" PRIu32 " [", wire->a.node, wire->b.node);
        print_dot_end(stream, "taillabel", wire->a);
        print_dot_end(stream, ", headlabel", wire->b);
        fputs("];\n", stream);
    }
    for (size_t i = 0; i < net->buses.count; i++)
        print_dot_bus(net, i, stream);
    fputs("}\n", stream);
}
