#include "host/formats/export/paraver/plan.h"

#include "host/formats/export/writer.h"
#include "host/formats/import/paraver/paraver.h"

#include <inttypes.h>
#include <stdlib.h>

uint32_t prv_links_type(enum track track)
{
    return track == TRACK_LINKS ? TYPE_LINKS : TYPE_MORE_LINKS + track;
}

static bool add_point(struct prv_plan *plan, uint32_t node, int64_t time, uint32_t type,
                      int64_t value)
{
    const struct point point = {time, value, plan->points.count, node, type};
    return array_push(&plan->points, point);
}

static uint32_t number_of(const struct prv_plan *plan, struct names *names,
                          const struct event *event)
{
    const char *name = names_text(&trace_run(plan->trace)->texts, event->name);
    return names_add(names, *name ? name : export_kind_name(event->kind));
}

static bool add_event(struct prv_plan *plan, uint32_t node, const struct lane_event *item)
{
    const struct event *event = &item->event;
    if (event->kind == EVENT_COUNTER)
        return add_point(plan, node, event->start,
                         TYPE_FIRST_COUNTER + number_of(plan, &plan->counters, event),
                         event->value);
    if (event->kind == EVENT_MARK)
        return add_point(plan, node, event->start, TYPE_MARK, number_of(plan, &plan->marks, event));
    const uint32_t type = TYPE_FIRST_PHASE + item->lane;
    plan->phase_lanes = MAX(plan->phase_lanes, item->lane + 1);
    return add_point(plan, node, event->start, type, number_of(plan, &plan->phases, event)) &&
           add_point(plan, node, event->end, type, 0);
}

/* A collective call that is also a phase, as those read from Paraver are, is written once. */
static bool is_repeat(const struct lane_event *item, const struct lane_event *before)
{
    return item->event.kind == EVENT_COLLECTIVE && before->event.kind == EVENT_PHASE &&
           item->event.start == before->event.start && item->event.end == before->event.end &&
           item->event.name == before->event.name;
}

static bool add_events(struct prv_plan *plan, uint32_t node, lane_events *events)
{
    static const unsigned groups[] = {KIND_BIT(EVENT_PHASE) | KIND_BIT(EVENT_COLLECTIVE),
                                      KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_MARK)};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(groups); i++) {
        ok = export_assign_lanes(events, plan->trace, node, groups[i]);
        for (size_t j = 0; ok && j < events->count; j++)
            ok = (j > 0 && is_repeat(&events->items[j], &events->items[j - 1])) ||
                 add_event(plan, node, &events->items[j]);
    }
    return ok;
}

static bool add_lone_call(struct prv_plan *plan, const struct message *message, bool is_send)
{
    const struct call *call = is_send ? &message->send : &message->receive;
    if (!call->exists)
        return true;
    const char *peer =
        export_peer_name(trace_run(plan->trace), is_send ? message->to : message->from);
    char *name = string_printf("%s%s of %" PRId64 " bytes%s%s",
                               call->flags & EVENT_UNFINISHED ? "unfinished " : "",
                               is_send ? "send" : "receive", call->bytes,
                               !*peer    ? ""
                               : is_send ? " to "
                                         : " from ",
                               peer);
    const bool ok = name && add_point(plan, is_send ? message->from : message->to, call->start,
                                      TYPE_MARK, names_add(&plan->marks, name));
    plan->lone_calls++;
    free(name);
    return ok;
}

static int by_departure(const void *left, const void *right)
{
    const struct message *a = left, *b = right;
    return a->send.end != b->send.end ? ORDER(a->send.end, b->send.end)
           : a->from != b->from       ? ORDER(a->from, b->from)
                                      : ORDER(a->serial, b->serial);
}

static bool keep_complete_messages(struct prv_plan *plan)
{
    struct message *items = plan->messages.list.items;
    size_t kept = 0;
    for (size_t i = 0; i < plan->messages.list.count; i++)
        if (message_is_complete(&items[i]))
            items[kept++] = items[i];
        else if (!add_lone_call(plan, &items[i], true) || !add_lone_call(plan, &items[i], false))
            return false;
    plan->messages.list.count = kept;
    array_sort(&plan->messages.list, by_departure);
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->order, b->order);
}

bool prv_plan_make(struct prv_plan *plan, const struct trace *trace, struct error *error)
{
    *plan = (struct prv_plan){.trace = trace};
    lane_events events = {0};
    bool ok = messages_pair(&plan->messages, trace, error) && keep_complete_messages(plan);
    for (uint32_t node = 0; ok && node < trace_run(trace)->nodes.count; node++)
        ok = add_events(plan, node, &events);
    free(events.items);
    array_sort(&plan->points, earliest_first);
    return (ok && !plan->phases.failed && !plan->marks.failed && !plan->counters.failed) ||
           fail_memory(error);
}

void prv_plan_free(struct prv_plan *plan)
{
    free(plan->points.items);
    messages_free(&plan->messages);
    names_free(&plan->phases);
    names_free(&plan->marks);
    names_free(&plan->counters);
}
