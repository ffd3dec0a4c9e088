/* The tooltips of nodes, wires and buses. */
#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/time/buses.h"
#include "host/view/network/network.h"

#include <string.h>

enum { MOST_WIRES = 4, MOST_USERS = 5, MOST_TASKS = 10, LINE_BYTES = 52 };

static struct phrase exact_percent(double part)
{
    return isnan(part) ? phrase("unknown") : phrase("%.2f%%", part * 100);
}

static const char *state_now(struct view *view, uint32_t node)
{
    const enum condition condition = view_moment(view)->readings[node].condition;
    const struct span span = moment_span(view->trace, node, TRACK_PROCESSOR, view->playhead);
    return condition == CONDITION_LIVE ? span_state_name(view->run, span.value)
                                       : condition_name(condition);
}

static struct phrase port_name(struct net_end end)
{
    return end.link != NET_NONE ? phrase("link %u", end.link) : phrase("port");
}

/* What one end does, given the flows that leave and enter it. */
static struct phrase end_words(enum flow out, enum flow in)
{
    const char *sends = out == FLOW_SENDING        ? flow_name(out)
                        : out == FLOW_TRANSFERRING ? "sending"
                                                   : "";
    const char *receives = in == FLOW_RECEIVING      ? flow_name(in)
                           : in == FLOW_TRANSFERRING ? "receiving"
                                                     : "";
    if (*sends || *receives)
        return phrase("%s%s%s", sends, *sends && *receives ? ", " : "", receives);
    if (out == FLOW_RECEIVING || in == FLOW_SENDING)
        return phrase("the other end waits");
    return phrase("%s", flow_name(MAX(out, in)));
}

static struct phrase stub_words(const struct flow_source *source, struct net_end end)
{
    enum flow flows[2];
    flow_read_stub(source, end, flows);
    const char *sends = flows[0] == FLOW_TRANSFERRING ? "holds the line" : flow_name(flows[0]);
    if (flows[1] == FLOW_QUIET)
        return phrase("%s", sends);
    return flows[0] == FLOW_QUIET ? phrase("in a receive") : phrase("%s, in a receive", sends);
}

static void add_wire(struct view *view, const struct flow_source *source,
                     const struct net_wire *wire, bool is_b)
{
    const struct net_end near = is_b ? wire->b : wire->a, far = is_b ? wire->a : wire->b;
    enum flow flows[2];
    flow_read(source, wire, flows);
    tooltip_add(
        &view->tooltip,
        phrase("%s to %s", port_name(near).text, view->run->nodes.items[far.node].name).text,
        end_words(flows[is_b], flows[!is_b]).text);
}

/* Of too many to list, those that are in use come first. */
static uint32_t choose_links(const struct run *run, const struct flow_source *source, uint32_t node)
{
    const uint32_t wired = link_index_used(&run->links, node, LINK_WIRE);
    uint32_t active = link_index_used(&run->links, node, LINK_BUS), chosen = 0;
    for_each_link (link, wired) {
        enum flow flows[2];
        flow_read(source, run_wire_on(run, node, link), flows);
        const bool is_b = run_wire_on(run, node, link)->a.node != node;
        active |= (uint32_t)(flows[is_b] == FLOW_SENDING || flows[!is_b] == FLOW_RECEIVING ||
                             flows[0] == FLOW_TRANSFERRING || flows[1] == FLOW_TRANSFERRING)
                  << link;
    }
    for (int pass = 0; pass < 2; pass++)
        for_each_link (link, pass == 0 ? active : wired)
            chosen |= (uint32_t)(__builtin_popcount(chosen) < MOST_WIRES) << link;
    return chosen;
}

static void add_links(struct view *view, uint32_t node, struct flow_source source)
{
    const struct run *run = view->run;
    if (run->host.node == node && !run_bus_on(run, node, run->host.link))
        tooltip_add(&view->tooltip, phrase("%s to the host", port_name(run->host).text).text, "");
    const uint32_t chosen = choose_links(run, &source, node);
    for_each_link (link, chosen) {
        const struct net_wire *wire = run_wire_on(run, node, link);
        if (wire)
            add_wire(view, &source, wire, wire->a.node != node || wire->a.link != link);
        else
            tooltip_add(&view->tooltip,
                        phrase("link %u on bus %s", link, run_bus_on(run, node, link)->name).text,
                        stub_words(&source, (struct net_end){node, link}).text);
    }
    for (size_t i = 0; i < 2 * run->wires.count; i++) {
        const struct net_wire *wire = &run->wires.items[i / 2];
        const struct net_end near = i % 2 ? wire->b : wire->a;
        if (near.node == node && near.link == NET_NONE)
            add_wire(view, &source, wire, i % 2);
    }
    const uint32_t rest = (link_index_used(&run->links, node, LINK_WIRE) |
                           link_index_used(&run->links, node, LINK_BUS)) &
                          ~chosen;
    if (rest)
        tooltip_add(&view->tooltip, phrase("and %d more", __builtin_popcount(rest)).text, "");
}

/* Breaks at spaces. The last line that there is room for takes all the rest. */
static void add_paragraph(struct tooltip *tooltip, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");
        while (text[length] && (tooltip->count + 1 >= TOOLTIP_MOST_LINES ||
                                length + strcspn(text + length + 1, " ") < LINE_BYTES))
            length += 1 + strcspn(text + length + 1, " ");
        tooltip_add(tooltip, phrase("%.*s", (int)length, text).text, "");
        text += length + (text[length] == ' ');
    }
}

/* Of too many to list, those that were neither finished nor between turns come first. */
static void add_tasks(struct tooltip *tooltip, const struct run *run, uint32_t node)
{
    const uint32_t count = task_count_shown(run, node);
    uint32_t listed = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const struct run_task *task = run_task_of(run, node, i);
            const bool is_quiet = task->status == TASK_FINISHED || task->status == TASK_IDLE;
            if (is_quiet != (pass == 1) || listed == MOST_TASKS ||
                tooltip->count + 1 >= TOOLTIP_MOST_LINES)
                continue;
            tooltip_add(tooltip, phrase("    %s", task_label(task).text).text,
                        task_ending_text(run, node, i).text);
            listed++;
        }
    }
    if (listed < count)
        tooltip_add(tooltip, phrase("    and %u more", count - listed).text, "");
}

static void add_ending(struct tooltip *tooltip, const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    const bool lists_tasks = task_count_shown(run, node) > 1 && ended->status != NODE_FINISHED;
    struct buffer ending = {0};
    buffer_add_text(&ending, "At the end: ");
    if (!lists_tasks || ended->status != NODE_BLOCKED)
        word_ending(&ending, run, node);
    add_paragraph(tooltip, buffer_text(&ending));
    buffer_free(&ending);
    if (lists_tasks)
        add_tasks(tooltip, run, node);
}

void network_tip_node(struct network *network, uint32_t node)
{
    struct view *view = network->view;
    const struct run *run = view->run;
    struct tooltip *tooltip = &view->tooltip;
    const struct usage whole = trace_usage(view->trace, node, 0, run->duration);
    tooltip_add(tooltip, run->nodes.items[node].name, state_now(view, node));
    tooltip_add(tooltip, phrase("efficiency, %s", view_window_text(view).text).text,
                exact_percent(view_moment(view)->readings[node].efficiency).text);
    tooltip_add(tooltip, "efficiency, whole run", exact_percent(usage_efficiency(whole)).text);
    if (whole.known > 0)
        tooltip_add(tooltip, "running time",
                    phrase("%s of %s%s", format_time(whole.busy).text,
                           format_time(whole.known).text,
                           whole.known < run->duration ? " recorded" : "")
                        .text);
    add_links(view, node, network_flow_source(network));
    add_ending(tooltip, run, node);
}

static void add_share(struct view *view, struct net_end end, bool is_output)
{
    const struct range window = moment_window(view->playhead, view->window_length);
    const uint32_t lane = is_output ? LANE_OUTPUT(end.link) : LANE_INPUT(end.link);
    const double share = end.link == NET_NONE
                             ? NAN
                             : usage_efficiency(trace_lane_usage(view->trace, end.node, TRACK_LINKS,
                                                                 lane, window.from, window.to));
    tooltip_add(
        &view->tooltip,
        phrase("    time in %s, %s", is_output ? "sends" : "receives", view_window_text(view).text)
            .text,
        exact_percent(share).text);
}

static void add_speed(struct tooltip *tooltip, int64_t bits_per_second, int64_t latency)
{
    if (bits_per_second > 0)
        tooltip_add(tooltip, "speed", phrase("%g Mbit/s", (double)bits_per_second / 1e6).text);
    if (latency > 0)
        tooltip_add(tooltip, "latency", format_time(latency).text);
}

void network_tip_wire(struct network *network, const struct net_wire *wire)
{
    struct view *view = network->view;
    const struct flow_source source = network_flow_source(network);
    const struct run_node *nodes = view->run->nodes.items;
    const struct net_end ends[2] = {wire->a, wire->b};
    const char *names[2] = {nodes[wire->a.node].name, nodes[wire->b.node].name};
    enum flow flows[2];
    flow_read(&source, wire, flows);
    tooltip_add(&view->tooltip,
                phrase("%s %s \u2013 %s %s", names[0], port_name(wire->a).text, names[1],
                       port_name(wire->b).text)
                    .text,
                wire->is_buffered ? "buffered" : "");
    add_speed(&view->tooltip, wire->bits_per_second, wire->latency_ns);
    for (int i = 0; i < 2; i++) {
        tooltip_add(&view->tooltip, phrase("from %s to %s", names[i], names[1 - i]).text,
                    flow_name(flows[i]));
        add_share(view, ends[i], true);
        add_share(view, ends[1 - i], false);
    }
}

static void add_holder(struct network *network, const struct net_bus *bus)
{
    struct view *view = network->view;
    const struct flow_source source = network_flow_source(network);
    size_t waiting = 0;
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct net_end end = run_bus_ends(view->run, bus)[i];
        enum flow flows[2];
        flow_read_stub(&source, end, flows);
        waiting += flows[0] == FLOW_AWAITING_BUS;
        if (flows[0] == FLOW_TRANSFERRING)
            tooltip_add(&view->tooltip, "held by", view->run->nodes.items[end.node].name);
    }
    if (waiting > 0)
        tooltip_add(&view->tooltip, "waiting for it",
                    phrase("%zu sender%s", waiting, plural(waiting)).text);
}

void network_tip_bus(struct network *network, const struct net_bus *bus)
{
    struct view *view = network->view;
    struct tooltip *tooltip = &view->tooltip;
    const int64_t end = view->run->duration;
    const struct range window = moment_window(view_moment(view)->time, view->window_length);
    tooltip_add(tooltip, phrase("bus %s", bus->name).text,
                phrase("%zu node%s", bus->end_count, plural(bus->end_count)).text);
    add_speed(tooltip, bus->bits_per_second, bus->latency_ns);
    add_holder(network, bus);
    tooltip_add(
        tooltip, phrase("load, %s", view_window_text(view).text).text,
        buses_word_load(bus_measure_load(view->trace, bus, window.from, MIN(window.to, end))).text);
    tooltip_add(tooltip, "load, whole run",
                buses_word_load(bus_measure_load(view->trace, bus, 0, end)).text);
    struct bus_user users[MOST_USERS];
    const size_t count = bus_find_heaviest(view->trace, bus, 0, end, users, MOST_USERS);
    for (size_t i = 0; i < count; i++)
        tooltip_add(tooltip, phrase("    %s", view->run->nodes.items[users[i].end.node].name).text,
                    phrase("%s, waited %s", format_percent(users[i].share).text,
                           format_time(users[i].waiting).text)
                        .text);
}
