#include "netdesc/language/write.h"

#include "base/file.h"
#include "netdesc/language/flags.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Whether the name needs no quotes: letters, then any subscripts as we would print them. */
static bool is_plain_name(const char *name, bool allows_subscripts)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    if (at == name || strcasecmp(name, "host") == 0)
        return false;
    for (int count = 0; allows_subscripts && count < 8 && *at == '['; count++) {
        const size_t digits = strspn(at + 1, "0123456789");
        if (digits == 0 || digits > 9 || at[1 + digits] != ']' || (at[1] == '0' && digits > 1))
            return false;
        at += digits + 2;
    }
    return !*at;
}

static void add_name(struct buffer *line, const char *name, bool allows_subscripts)
{
    if (is_plain_name(name, allows_subscripts))
        buffer_add_text(line, name);
    else
        scan_add_quoted(line, name);
}

const char *language_link_suffix(uint32_t link)
{
    static const char suffixes[NET_LINKS][4] = {
        ".0",  ".1",  ".2",  ".3",  ".4",  ".5",  ".6",  ".7",  ".8",  ".9",  ".10",
        ".11", ".12", ".13", ".14", ".15", ".16", ".17", ".18", ".19", ".20", ".21",
        ".22", ".23", ".24", ".25", ".26", ".27", ".28", ".29", ".30", ".31"};
    return link < NET_LINKS ? suffixes[link] : "";
}

static void add_end(struct buffer *line, const struct net *net, struct net_end end)
{
    buffer_add_text(line, " ");
    add_name(line, net->nodes.items[end.node].name, true);
    buffer_add_text(line, end.link == NET_NONE ? ".port" : language_link_suffix(end.link));
}

struct quantity language_amount(int64_t amount, int64_t step)
{
    static const char *const prefixes[] = {"", "K", "M", "G"};
    size_t power = 0;
    for (; amount != 0 && amount % step == 0 && power + 1 < COUNT_OF(prefixes); power++)
        amount /= step;
    struct quantity result;
    snprintf(result.text, sizeof result.text, "%" PRId64 "%s", amount, prefixes[power]);
    return result;
}

/* With the few digits that the user typed, if those give the same number. */
static void add_real(struct buffer *line, const char *before, double value, bool is_float)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) != value)
        snprintf(text, sizeof text, "%.*g", is_float ? 9 : 17, value);
    buffer_add_text(line, before);
    buffer_add_text(line, text);
}

/* `here` is the current folder, with a slash at its end. */
static void add_paths(struct buffer *line, const struct net_settings *settings, const char *here)
{
    for (size_t i = 0; i < settings->programs.count; i++) {
        char *path = path_beside(here, settings->programs.items[i]);
        buffer_add_text(line, i == 0 ? " program=" : ",");
        scan_add_text(line, path ? path : settings->programs.items[i]);
        free(path);
    }
    if (settings->cflags.count == 0)
        return;
    struct buffer flags = {0};
    for (size_t i = 0; i < settings->cflags.count; i++)
        flags_add(&flags, settings->cflags.items[i], here, &(bool){false});
    buffer_add_text(line, " cflags=");
    flags_write(line, &flags);
    buffer_free(&flags);
}

static void add_settings(struct buffer *line, const struct net_settings *settings, const char *here)
{
    const struct net_settings usual = net_default_settings();
    add_paths(line, settings, here);
    if (*settings->type)
        buffer_printf(line, " type=%s", settings->type);
    if (settings->is_memory_given || settings->memory != usual.memory)
        buffer_printf(line, " memory=%s", language_amount(settings->memory, 1024).text);
    if (settings->reserve != usual.reserve)
        buffer_printf(line, " reserve=%s", language_amount(settings->reserve, 1024).text);
    if (settings->stack != usual.stack)
        buffer_printf(line, " stack=%s", language_amount(settings->stack, 1024).text);
    if (settings->clock_hz != usual.clock_hz)
        buffer_printf(line, " clock=%sHz", language_amount(settings->clock_hz, 1000).text);
    if (settings->is_cpu_given || settings->cpu_hz != usual.cpu_hz)
        buffer_printf(line, " cpu=%sHz", language_amount(settings->cpu_hz, 1000).text);
    if (settings->offset_ns != 0)
        buffer_printf(line, " offset=%" PRId64 "ns", settings->offset_ns);
    if (settings->drift_ppm != 0)
        add_real(line, " drift=", settings->drift_ppm, false);
    for (size_t i = 0; i < settings->parameters.count; i++)
        buffer_printf(line, " %s=%" PRId64, settings->parameters.items[i].key,
                      settings->parameters.items[i].value);
}

static void end_line(struct buffer *line, FILE *stream)
{
    fputs(buffer_text(line), stream);
    fputc('\n', stream);
    buffer_clear(line);
}

static bool write_nodes(const struct net *net, struct buffer *line, FILE *stream)
{
    char *folder = getcwd(NULL, 0);
    struct buffer here = {0}, keys = {0};
    if (folder)
        buffer_printf(&here, "%s%s", folder, folder[1] ? "/" : "");
    for (uint32_t id = 0; id < net->nodes.count; id++) {
        const struct net_node *node = &net->nodes.items[id];
        if (id == 0 || node->settings != node[-1].settings) {
            buffer_clear(&keys);
            add_settings(&keys, net_settings_of(net, id), buffer_text(&here));
        }
        buffer_add_text(line, "node ");
        add_name(line, node->name, false);
        buffer_add_text(line, buffer_text(&keys));
        if (node->has_position) {
            add_real(line, " at=", node->position.x, true);
            add_real(line, ",", node->position.y, true);
        }
        end_line(line, stream);
    }
    const bool ok = !here.failed && !keys.failed;
    free(folder);
    buffer_free(&here);
    buffer_free(&keys);
    return ok;
}

static void add_timing(struct buffer *line, int64_t bits_per_second, int64_t latency_ns)
{
    if (bits_per_second != NET_DEFAULT_SPEED)
        buffer_printf(line, " speed=%s", language_amount(bits_per_second, 1000).text);
    if (latency_ns != 0)
        buffer_printf(line, " latency=%" PRId64 "ns", latency_ns);
}

static void write_links(const struct net *net, struct buffer *line, FILE *stream)
{
    if (net->nodes.count == 0)
        return;
    buffer_add_text(line, net->host.link == NET_NONE ? "host " : "link host");
    if (net->host.link == NET_NONE)
        add_name(line, net->nodes.items[net->host.node].name, true);
    else
        add_end(line, net, net->host);
    end_line(line, stream);
    for (size_t i = 0; i < net->wires.count; i++) {
        const struct net_wire *wire = &net->wires.items[i];
        buffer_add_text(line, "link");
        add_end(line, net, wire->a);
        add_end(line, net, wire->b);
        add_timing(line, wire->bits_per_second, wire->latency_ns);
        if (wire->is_buffered)
            buffer_add_text(line, " buffered");
        end_line(line, stream);
    }
}

static void write_buses(const struct net *net, struct buffer *line, FILE *stream)
{
    for (size_t i = 0; i < net->buses.count; i++) {
        const struct net_bus *bus = &net->buses.items[i];
        buffer_add_text(line, "bus ");
        add_name(line, bus->name, true);
        for (size_t j = 0; j < bus->end_count; j++)
            add_end(line, net, net->bus_ends.items[bus->first_end + j]);
        add_timing(line, bus->bits_per_second, bus->latency_ns);
        end_line(line, stream);
    }
}

void net_write_description(const struct net *net, FILE *stream)
{
    const struct net_monitor *monitor = &net->monitor;
    struct buffer line = {0};
    const bool ok = write_nodes(net, &line, stream);
    write_links(net, &line, stream);
    write_buses(net, &line, stream);
    if (monitor->is_on) {
        buffer_printf(
            &line, "monitor reserve=%s mode=%s%s%s%s", language_amount(monitor->reserve, 1024).text,
            monitor->stops_when_full ? "stop" : "ring", monitor->logs_events ? " events=on" : "",
            monitor->profiles ? " profile=on" : "",
            monitor->continues_on_reset ? " on_reset=continue" : "");
        end_line(&line, stream);
    }
    if (!ok || line.failed) /* a syntax error, so that the damaged file cannot load */
        fputs("incomplete: memory ran out while this file was being written\n", stream);
    buffer_free(&line);
}
