#include "host/view/timeline/details.h"

#include "base/units.h"
#include "host/view/timeline/task_row.h"
#include "host/view/timeline/times.h"

#include <inttypes.h>

const char *details_peer_name(const struct run *run, uint32_t peer)
{
    if (peer < run->nodes.count)
        return run->nodes.items[peer].name;
    return peer == NET_HOST ? "host" : "no known node";
}

struct phrase details_far_name(const struct run *run, uint32_t node, uint32_t link)
{
    const struct net_bus *bus = run_bus_on(run, node, link);
    if (bus)
        return phrase("bus %s", bus->name);
    const bool is_host = run->host.node == node && run->host.link == link;
    return phrase("%s",
                  details_peer_name(run, is_host ? NET_HOST : run_far_end(run, node, link).node));
}

static void add_if_any(struct tooltip *lines, const char *name, const char *text)
{
    if (*text)
        tooltip_add(lines, name, text);
}

struct span details_span(struct view *view, struct item item)
{
    if (item.lane.track == TRACK_OF_TASK)
        return task_row_span(view, item.lane, item.time);
    struct span span = lane_span(view->trace, item.lane, item.time);
    const int64_t stop = node_stop_time(view->run, item.lane.node);
    if (item.lane.track != TRACK_PROCESSOR || stop == view->run->duration)
        return span;
    if (item.time >= stop)
        return (struct span){stop, view->run->duration, .value = SPAN_IDLE};
    span.end = MIN(span.end, stop);
    return span;
}

static const char *value_name(const struct run *run, struct lane lane, uint32_t value)
{
    if (lane.track == TRACK_PROCESSOR || value >= SPAN_OVERVIEW)
        return span_state_name(run, value);
    if (lane.track < TRACK_BUSES)
        return value == SPAN_IDLE ? "quiet" : "waiting or transferring";
    if (lane_is_input(lane.number))
        return value == SPAN_IDLE ? "not holding the line" : "holding the line";
    return value == SPAN_IDLE ? "not waiting for the bus" : "waiting for the bus";
}

static void add_link(struct tooltip *lines, const struct run *run, struct lane lane)
{
    const uint32_t link = link_of_lane(lane);
    const char *way = lane.track >= TRACK_BUSES    ? "on"
                      : lane_is_input(lane.number) ? "input from"
                                                   : "output to";
    tooltip_add(lines, phrase("link %u, %s", link, way).text,
                details_far_name(run, lane.node, link).text);
}

static void describe_span(struct tooltip *lines, const struct timeline *timeline, struct item item)
{
    struct view *view = timeline->view;
    const struct lane lane = item.lane;
    const struct run_node *node = &view->run->nodes.items[lane.node];
    const struct span span = details_span(view, item);
    const bool is_link = lane.track != TRACK_PROCESSOR;
    const bool has_stopped = !is_link && span.start >= node_stop_time(view->run, lane.node);
    const char *name = has_stopped ? condition_name(node_condition(view->run, lane.node, span.end))
                                   : value_name(view->run, lane, span.value);
    tooltip_add(lines, phrase("%s: %s", node->name, name).text, "");
    if (is_link)
        add_link(lines, view->run, lane);
    times_add_range(lines, span.start, span.end);
    if (span.value == SPAN_OVERVIEW)
        tooltip_add(lines, is_link ? "in use" : "running",
                    format_percent(usage_efficiency(lane_usage(
                                       view->trace, lane, (struct range){span.start, span.end})))
                        .text);
    if (span.value == SPAN_OVERVIEW && span.peak > 0)
        tooltip_add(lines, phrase("peak over %s", format_time(node->peak_period).text).text,
                    format_percent(span.peak).text);
    if (has_stopped) {
        add_if_any(lines, "at", node->source);
        add_if_any(lines, "reason", node->reason);
    }
}

static void describe_event(struct tooltip *lines, const struct run *run, uint32_t node,
                           const struct event *event)
{
    const char *kind = event->kind == EVENT_PHASE  ? "phase"
                       : event->kind == EVENT_MARK ? "mark"
                                                   : "collective call";
    tooltip_add(lines, phrase("%s: %s", run->nodes.items[node].name, kind).text, "");
    add_if_any(lines, "name", names_text(&run->texts, event->name));
    if (event->kind == EVENT_MARK)
        tooltip_add(lines, "time", times_exact(event->start).text);
    else
        times_add_range(lines, event->start, event->end);
    add_if_any(lines, "at", names_text(&run->texts, event->source));
}

static void add_call(struct tooltip *lines, const struct run *run, const char *what,
                     const struct call *call)
{
    const char *name = names_text(&run->texts, call->name);
    const char *source = names_text(&run->texts, call->source);
    if (call->exists)
        add_if_any(lines, what,
                   phrase("%s%s%s", name, *name && *source ? " at " : "", source).text);
}

static void describe_message(struct tooltip *lines, const struct run *run,
                             const struct message *message, const struct call *own)
{
    const bool is_complete = message_is_complete(message);
    const char *state = own->flags & EVENT_UNFINISHED        ? "never returned"
                        : message_is_unmatched(message, run) ? "has no partner"
                                                             : "other end not logged";
    const struct call *first = is_complete ? &message->send : own;
    const struct call *last = is_complete ? &message->receive : own;
    tooltip_add(lines,
                phrase("%s \u2192 %s", details_peer_name(run, message->from),
                       details_peer_name(run, message->to))
                    .text,
                "");
    if (!is_complete)
        tooltip_add(lines, own == &message->send ? "the send" : "the receive", state);
    /* Clocks that are not quite aligned can put a message's end before its start. */
    times_add_range(lines, MIN(first->start, last->end), MAX(first->start, last->end));
    tooltip_add(lines, "bytes", format_count(first->bytes).text);
    tooltip_add(lines, "tag", phrase("%" PRId64, first->tag).text);
    add_call(lines, run, "send", &message->send);
    add_call(lines, run, "receive", &message->receive);
}

void details_of_item(struct tooltip *lines, const struct timeline *timeline, struct item item)
{
    const struct event_index *events = timeline->view->events;
    if (item.kind == ITEM_SPAN && item.lane.track == TRACK_OF_TASK)
        task_row_describe(lines, timeline->view, item.lane, item.time);
    else if (item.kind == ITEM_SPAN)
        describe_span(lines, timeline, item);
    else if (item.kind == ITEM_EVENT && item.ref->kind <= REF_MARK)
        describe_event(lines, timeline->view->run, item.ref->node, ref_event(events, item.ref));
    else if (item.kind == ITEM_EVENT)
        describe_message(lines, timeline->view->run, ref_message(events, item.ref),
                         ref_call(events, item.ref));
}

static size_t count_sent(const struct messages *messages, struct range range)
{
    size_t count = 0;
    for (size_t i = messages_first_after(messages, range.from);
         i < messages->list.count && message_start(&messages->list.items[i]) < range.to; i++) {
        const struct call *send = &messages->list.items[i].send;
        count += send->exists && send->start >= range.from && send->start < range.to;
    }
    return count;
}

/* Does nothing if the range and the events are unchanged. */
static void update_statistics(struct statistics *statistics, const struct view *view)
{
    const struct range range = view->marked;
    if (range_equals(range, statistics->range) && statistics->events == view->events)
        return;
    statistics->range = range;
    statistics->events = view->events;
    statistics->efficiency =
        efficiency_measure(view->trace, range.from, range.to, statistics->usages);
    statistics->sent = view->events ? count_sent(&view->events->messages, range) : 0;
    statistics->logged_nodes = 0;
    for (size_t i = 0; view->events && i < view->run->nodes.count; i++)
        statistics->logged_nodes += view->run->nodes.items[i].events_from <= range.from &&
                                    view->run->nodes.items[i].events_to >= range.to;
}

static double selection_efficiency(const struct selection *selection, const struct usage *usages)
{
    double sum = 0, known = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (usages[selection->nodes[i]].known > 0) {
            sum += usage_efficiency(usages[selection->nodes[i]]);
            known++;
        }
    return known > 0 ? sum / known : NAN;
}

void details_of_marked(struct tooltip *lines, struct timeline *timeline)
{
    struct view *view = timeline->view;
    const struct run *run = view->run;
    const struct selection *selection = &view->selection;
    const bool has_events = view_read_events(view);
    const struct statistics *statistics = &timeline->statistics;
    update_statistics(&timeline->statistics, view);
    const bool is_all_logged = statistics->logged_nodes == run->nodes.count;
    tooltip_add(lines, "Marked range", "");
    times_add_range(lines, view->marked.from, view->marked.to);
    tooltip_add(lines, "network's efficiency", format_percent(statistics->efficiency.mean).text);
    if (selection->count > 0)
        tooltip_add(lines,
                    selection->count == 1
                        ? run->nodes.items[selection->nodes[0]].name
                        : phrase("%s selected", format_count((int64_t)selection->count).text).text,
                    format_percent(selection_efficiency(selection, statistics->usages)).text);
    tooltip_add(lines, "load balance", format_percent(statistics->efficiency.load_balance).text);
    tooltip_add(lines, "messages sent",
                !has_events ? "not counted yet"
                : !is_all_logged && statistics->sent == 0
                    ? "not logged"
                    : phrase("%s%s", is_all_logged ? "" : "at least ",
                             format_count((int64_t)statistics->sent).text)
                          .text);
}
