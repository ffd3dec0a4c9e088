/* The tooltips of nodes and wires. */
#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/view/network/network.h"

#include <string.h>

enum { MOST_WIRES = 4, LINE_BYTES = 52 };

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
    return end.link < NET_BANK_LINKS ? phrase("link %u", end.link) : phrase("port");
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

static void add_links(struct view *view, uint32_t node, struct flow_source source)
{
    const struct run *run = view->run;
    size_t count = 0;
    if (run->host.node == node)
        tooltip_add(&view->tooltip, phrase("%s to the host", port_name(run->host).text).text, "");
    for (uint32_t link = 0; link <= NET_BANK_LINKS; link++)
        for (size_t i = 0; i < 2 * run->wires.count; i++) {
            const struct net_wire *wire = &run->wires.items[i / 2];
            const struct net_end near = i % 2 ? wire->b : wire->a, far = i % 2 ? wire->a : wire->b;
            if (near.node != node || MIN(near.link, NET_BANK_LINKS) != link ||
                count++ >= MOST_WIRES)
                continue;
            enum flow flows[2];
            flow_read(&source, wire, flows);
            tooltip_add(
                &view->tooltip,
                phrase("%s to %s", port_name(near).text, run->nodes.items[far.node].name).text,
                end_words(flows[i % 2], flows[1 - i % 2]).text);
        }
    if (count > MOST_WIRES)
        tooltip_add(&view->tooltip, phrase("and %zu more", count - MOST_WIRES).text, "");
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
    struct buffer ending = {0};
    buffer_add_text(&ending, "At the end: ");
    word_ending(&ending, run, node);
    add_paragraph(tooltip, buffer_text(&ending));
    buffer_free(&ending);
}

static void add_share(struct view *view, struct net_end end, bool is_output)
{
    const struct range window = moment_window(view->playhead, view->window_length);
    const struct link_usage usage =
        trace_link_usage(view->trace, end.node, TRACK_LINKS, window.from, window.to);
    double share = NAN;
    if (end.link < NET_BANK_LINKS && usage.known > 0)
        share = (double)usage.busy[is_output ? LANE_OUTPUT(end.link) : LANE_INPUT(end.link)] /
                (double)usage.known;
    tooltip_add(
        &view->tooltip,
        phrase("    time in %s, %s", is_output ? "sends" : "receives", view_window_text(view).text)
            .text,
        exact_percent(share).text);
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
    if (wire->bits_per_second > 0)
        tooltip_add(&view->tooltip, "speed",
                    phrase("%g Mbit/s", (double)wire->bits_per_second / 1e6).text);
    for (int i = 0; i < 2; i++) {
        tooltip_add(&view->tooltip, phrase("from %s to %s", names[i], names[1 - i]).text,
                    flow_name(flows[i]));
        add_share(view, ends[i], true);
        add_share(view, ends[1 - i], false);
    }
}
