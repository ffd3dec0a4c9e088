#include "host/formats/cut.h"

#include "base/units.h"
#include "host/trace/file/writer.h"
#include "host/trace/messages.h"
#include "host/trace/task_events.h"
#include "host/trace/tasks.h"

#include <stdlib.h>
#include <string.h>

struct cutter {
    const struct trace *trace;
    const struct run *old;
    struct cut cut;
    const struct warnings *warnings;
    bool cuts_time;

    struct run run; /* its strings are mostly the old one's */
    uint32_t *ids;  /* for each old node, its new id or NET_HOST */
    struct messages messages;
    struct trace_writer *writer;
    uint32_t node; /* being written, by its new id */
};

static uint32_t new_id(const struct cutter *cutter, uint32_t node)
{
    return node < cutter->old->nodes.count ? cutter->ids[node] : node;
}

static int64_t new_time(const struct cutter *cutter, int64_t time)
{
    return CLAMP(time, cutter->cut.from, cutter->cut.to) - cutter->cut.from;
}

/* What is counted over the whole run is not known of a part. */
static void cut_task(const struct cutter *cutter, struct run_task *task, bool ends_later)
{
    int64_t *const times[] = {&task->since, &task->retry_since, &task->ready_since,
                              &task->progress};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] =
            ends_later || *times[i] == RUN_UNKNOWN ? RUN_UNKNOWN : new_time(cutter, *times[i]);
    task->busy = task->busy == 0 ? 0 : RUN_UNKNOWN;
    task->switches = task->longest_delay = RUN_UNKNOWN;
    if (ends_later) {
        task->status = TASK_UNKNOWN;
        task->tries = 0;
        task->stack = 0;
        task->longest_wait = task->longest_sleep = task->longest_run = RUN_UNKNOWN;
    }
}

static void cut_tasks(struct cutter *cutter, struct node_tasks *tasks, bool ends_later)
{
    struct task_lists *lists = &cutter->run.lists;
    for (uint32_t i = 0; i < tasks->count; i++)
        cut_task(cutter, &lists->tasks.items[tasks->first + i], ends_later);
    tasks->reset_at = tasks->reset_at ? new_time(cutter, tasks->reset_at) : 0;
    if (!tasks->inversion)
        return;
    struct run_inversion *inversion = &lists->inversions.items[tasks->inversion - 1];
    if (inversion->time < cutter->cut.from || inversion->time > cutter->cut.to)
        tasks->inversion = 0;
    inversion->time = new_time(cutter, inversion->time);
    inversion->count = 1;
}

static bool copy_node(struct cutter *cutter, struct run_node node)
{
    struct run *run = &cutter->run;
    const bool ends_later = cutter->cut.to < cutter->old->duration &&
                            (node.since == RUN_UNKNOWN || node.since > cutter->cut.to);
    if (ends_later && node.status != NODE_MISSING) {
        node.status = NODE_RUNNING;
        node.since = RUN_UNKNOWN;
        node.reason = "the trace was cut here";
        node.source = "";
        node.stack = 0;
        node.wait_count = 0;
        node.has_lost_tick = false;
    }
    if (cutter->cuts_time)
        cut_tasks(cutter, &node.tasks, ends_later);
    if (node.log_end != RUN_UNKNOWN)
        node.log_end = MAX(node.log_end - cutter->cut.from, 0);
    if (node.since != RUN_UNKNOWN)
        node.since = new_time(cutter, node.since);
    node.events_from = new_time(cutter, node.events_from);
    node.events_to = new_time(cutter, node.events_to);
    if (trace_is_damaged(cutter->trace)) /* its events are not all there */
        node.events_from = MIN(MAX(node.events_from, 1), node.events_to);
    if (cutter->cuts_time)
        node.sent = node.received = (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    const size_t first_wait = run->waits.count;
    for (size_t i = 0; i < node.wait_count; i++) {
        struct run_wait wait = cutter->old->waits.items[node.first_wait + i];
        wait.peer = new_id(cutter, wait.peer);
        if (!array_push(&run->waits, wait))
            return false;
    }
    node.first_wait = first_wait;
    return array_push(&run->nodes, node);
}

/* A bus keeps the ends whose nodes stay. */
static bool copy_bus(struct cutter *cutter, const struct net_bus *old)
{
    struct run *run = &cutter->run;
    struct net_bus bus = *old;
    bus.first_end = run->bus_ends.count;
    for (size_t i = 0; i < old->end_count; i++) {
        struct net_end end = cutter->old->bus_ends.items[old->first_end + i];
        end.node = new_id(cutter, end.node);
        if (end.node != NET_HOST && !array_push(&run->bus_ends, end))
            return false;
    }
    bus.end_count = run->bus_ends.count - bus.first_end;
    bus.lacks_ends |= bus.end_count < old->end_count;
    return bus.end_count == 0 || array_push(&run->buses, bus);
}

static bool copy_network(struct cutter *cutter)
{
    const struct run *old = cutter->old;
    struct run *run = &cutter->run;
    uint32_t count = 0;
    for (size_t i = 0; i < old->nodes.count; i++)
        cutter->ids[i] = !cutter->cut.nodes || cutter->cut.nodes[i] ? count++ : NET_HOST;
    bool ok = true;
    for (size_t i = 0; ok && i < old->nodes.count; i++)
        ok = cutter->ids[i] == NET_HOST || copy_node(cutter, old->nodes.items[i]);
    for (size_t i = 0; ok && i < old->wires.count; i++) {
        struct net_wire wire = old->wires.items[i];
        wire.a.node = new_id(cutter, wire.a.node);
        wire.b.node = new_id(cutter, wire.b.node);
        ok = wire.a.node >= count || wire.b.node >= count || array_push(&run->wires, wire);
    }
    for (size_t i = 0; ok && i < old->buses.count; i++)
        ok = copy_bus(cutter, &old->buses.items[i]);
    run->host = (struct net_end){new_id(cutter, old->host.node), old->host.link};
    if (run->host.node >= count)
        run->host = (struct net_end){NET_NONE, NET_NONE};
    return ok;
}

/* It is of the whole run, so it does not hold for a part of the time. */
static bool copy_profile(struct cutter *cutter)
{
    const struct profile *old = &cutter->old->profile;
    struct profile *profile = &cutter->run.profile;
    if (!old->nodes || cutter->cuts_time)
        return true;
    profile->nodes = calloc(cutter->run.nodes.count, sizeof *profile->nodes);
    for (size_t i = 0; profile->nodes && i < cutter->old->nodes.count; i++)
        if (cutter->ids[i] != NET_HOST)
            profile->nodes[cutter->ids[i]] = old->nodes[i];
    return profile->nodes && array_copy(&profile->entries, &old->entries) &&
           array_copy(&profile->samples, &old->samples);
}

/* So are these. */
static bool copy_totals(struct cutter *cutter)
{
    bool ok = true;
    for (size_t i = 0; ok && !cutter->cuts_time && i < cutter->old->totals.count; i++) {
        struct run_total total = cutter->old->totals.items[i];
        total.node = new_id(cutter, total.node);
        ok = total.node == NET_HOST || array_push(&cutter->run.totals, total);
    }
    return ok;
}

static bool copy_misuses(struct cutter *cutter)
{
    bool ok = true;
    for (size_t i = 0; ok && i < cutter->old->misuses.count; i++) {
        struct run_misuse misuse = cutter->old->misuses.items[i];
        if (misuse.time != RUN_UNKNOWN) {
            if (misuse.time < cutter->cut.from || misuse.time > cutter->cut.to)
                continue;
            misuse.time = new_time(cutter, misuse.time);
        }
        misuse.node = new_id(cutter, misuse.node);
        misuse.other = new_id(cutter, misuse.other);
        misuse.other = misuse.other == NET_HOST ? NET_NONE : misuse.other;
        ok = misuse.node == NET_HOST || array_push(&cutter->run.misuses, misuse);
    }
    return ok;
}

/* An interval that only touches the range is outside it, unless it is an instant. */
static bool is_within(const struct cutter *cutter, int64_t start, int64_t end)
{
    const struct cut *cut = &cutter->cut;
    return start == end ? cut->from <= start && end <= cut->to : start < cut->to && end > cut->from;
}

static bool keeps_call(const struct cutter *cutter, const struct call *call, uint32_t node)
{
    return call->exists && new_id(cutter, node) != NET_HOST &&
           is_within(cutter, call->start, call->end);
}

/* Whether the cut keeps only one end, which would look like a lost message. */
static bool is_split(const struct cutter *cutter, const struct message *message)
{
    return message->send.exists && message->receive.exists &&
           new_id(cutter, message->from) != NET_HOST && new_id(cutter, message->to) != NET_HOST &&
           keeps_call(cutter, &message->send, message->from) !=
               keeps_call(cutter, &message->receive, message->to);
}

static bool note_losses(struct cutter *cutter)
{
    const struct run *old = cutter->old;
    size_t split = 0;
    for (size_t i = 0; i < cutter->messages.list.count; i++)
        split += is_split(cutter, &cutter->messages.list.items[i]);
    struct buffer note = {0};
    if (trace_is_damaged(cutter->trace))
        buffer_add_text(&note, "copied from a damaged file");
    if (cutter->cuts_time)
        buffer_printf(&note, "%scut from %s to %s of a longer run", note.size ? "; " : "",
                      format_time(cutter->cut.from).text, format_time(cutter->cut.to).text);
    if (split > 0) {
        buffer_printf(&note, ", without %zu message%s across its edges", split, plural(split));
        warn(cutter->warnings, "left out %zu message%s with one end outside the range", split,
             plural(split));
    }
    if (cutter->cuts_time && old->profile.nodes)
        buffer_add_text(&note, "; its profile is left out");
    if (cutter->run.nodes.count < old->nodes.count)
        buffer_printf(&note, "%scut to %zu of %zu nodes, and the others count as the host",
                      note.size ? "; " : "", cutter->run.nodes.count, old->nodes.count);
    const char *text = names_keep(&cutter->run.texts, buffer_text(&note));
    const bool ok = !note.failed && (!*text || array_push(&cutter->run.notes, text));
    buffer_free(&note);
    return ok;
}

static bool copy_run(struct cutter *cutter)
{
    const struct run *old = cutter->old;
    struct run *run = &cutter->run;
    *run = (struct run){cutter->cut.to - cutter->cut.from, .origin = old->origin,
                        .capabilities = old->capabilities,
                        .is_partial = old->is_partial || trace_is_damaged(cutter->trace)};
    run->capabilities.is_reproducible = false;          /* no simulation makes this part again */
    for (size_t i = 0; i < old->texts.texts.count; i++) /* so that their numbers hold */
        names_add(&run->texts, old->texts.texts.items[i]);
    bool ok = task_lists_copy(&run->lists, &old->lists) && copy_network(cutter) &&
              copy_profile(cutter) && array_copy(&run->groups, &old->groups) &&
              copy_totals(cutter) && copy_misuses(cutter);
    for (size_t i = 0; ok && i < old->states.count; i++)
        ok = array_push(&run->states, old->states.items[i]);
    for (size_t i = 0; ok && i < old->notes.count; i++)
        ok = array_push(&run->notes, old->notes.items[i]);
    return ok && note_losses(cutter) && !run->texts.failed;
}

static void write_event(const struct cutter *cutter, uint32_t node, struct event event)
{
    event.start = new_time(cutter, event.start);
    event.end = new_time(cutter, event.end);
    if (event_is_call(&event) || event.flags & EVENT_IMPLIED)
        event.peer = new_id(cutter, event.peer);
    trace_write_event(cutter->writer, node, &event);
}

static bool copy_event(void *context, const struct event *event)
{
    const struct cutter *cutter = context;
    if (!cutter->cuts_time ||
        (!event_is_call(event) && is_within(cutter, event->start, event->end)))
        write_event(cutter, cutter->node, *event);
    return true;
}

static void copy_call(const struct cutter *cutter, const struct message *message, bool is_send)
{
    const struct call *call = is_send ? &message->send : &message->receive;
    const uint32_t node = is_send ? message->from : message->to;
    if (keeps_call(cutter, call, node) && !is_split(cutter, message))
        write_event(cutter, new_id(cutter, node),
                    (struct event){is_send ? EVENT_SEND : EVENT_RECEIVE, call->flags, call->start,
                                   call->end, call->name, call->source,
                                   is_send ? message->to : message->from, message->channel,
                                   message->serial, call->tag, call->bytes});
}

static void copy_task_events(const struct cutter *cutter, uint32_t node)
{
    const struct cut *cut = &cutter->cut;
    const struct interval known = trace_task_events_known(cutter->trace, node);
    trace_write_task_events_known(cutter->writer, cutter->node, known.start - cut->from,
                                  known.end - cut->from);
    struct task_event_cursor cursor = trace_seek_task_event(cutter->trace, node, cut->from);
    for (struct task_event event;
         trace_next_task_event(&cursor, &event) && event.time <= cut->to;) {
        event.time -= cut->from;
        if (event.kind == TASK_DUE)
            event.value = MIN(event.value, event.time);
        trace_write_task_event(cutter->writer, cutter->node, &event);
    }
}

static void copy_timeline(struct cutter *cutter, uint32_t node)
{
    const struct cut *cut = &cutter->cut;
    cutter->node = cutter->ids[node];
    for_each_track (track, trace_tracks(cutter->trace, node)) {
        struct span_cursor cursor = trace_seek(cutter->trace, node, track, cut->from);
        for (struct span span; trace_next_span(&cursor, &span) && span.start < cut->to;) {
            if (span.start < cut->from || span.end > cut->to)
                span.peak = 0;       /* it may lie in the part that goes */
            span.start -= cut->from; /* the writer trims it, and an overview's totals with it */
            span.end -= cut->from;
            trace_write_span(cutter->writer, cutter->node, track, &span);
        }
    }
    struct turn_cursor turns = trace_seek_turn(cutter->trace, node, cut->from);
    for (struct task_turn turn; trace_next_turn(&turns, &turn) && turn.start < cut->to;)
        trace_write_turn(cutter->writer, cutter->node, turn.start - cut->from, turn.end - cut->from,
                         turn.task);
    copy_task_events(cutter, node);
    trace_visit_events(cutter->trace, node, cut->from, cut->to, copy_event, cutter);
    if (cutter->messages.list.count == 0)
        trace_writer_end_node(cutter->writer, cutter->node);
}

static bool write_cut(FILE *stream, void *context, struct error *error)
{
    struct cutter *cutter = context;
    const struct run *old = cutter->old = trace_run(cutter->trace);
    cutter->cuts_time = cutter->cut.to - cutter->cut.from < old->duration;
    cutter->ids = calloc(old->nodes.count, sizeof *cutter->ids);
    bool ok = (!cutter->cuts_time || messages_pair(&cutter->messages, cutter->trace, error)) &&
              ((cutter->ids && copy_run(cutter)) || fail_memory(error));
    cutter->writer = ok ? trace_writer_begin(stream, &cutter->run, error) : NULL;
    for (uint32_t node = 0; cutter->writer && node < old->nodes.count; node++)
        if (cutter->ids[node] != NET_HOST)
            copy_timeline(cutter, node);
    for (size_t i = 0; cutter->writer && i < cutter->messages.list.count; i++) {
        copy_call(cutter, &cutter->messages.list.items[i], true);
        copy_call(cutter, &cutter->messages.list.items[i], false);
    }
    ok = cutter->writer && trace_writer_finish(cutter->writer, error);
    messages_free(&cutter->messages);
    run_free(&cutter->run);
    free(cutter->ids);
    return ok;
}

struct trace *cut_trace(const struct trace *trace, const struct cut *cut,
                        const struct warnings *warnings, struct error *error)
{
    struct cutter cutter = {trace, .cut = *cut, .warnings = warnings};
    struct trace *part = trace_make(write_cut, &cutter, "the cut", error);
    if (trace_check_file(trace, error))
        return part;
    trace_close(part);
    return NULL;
}

bool cut_write_whole(const struct trace *trace, FILE *stream, struct error *error)
{
    size_t size;
    const uint8_t *bytes = trace_bytes(trace, &size);
    if (!trace_is_damaged(trace))
        return fwrite(bytes, 1, size, stream) == size ||
               fail_errno(error, "cannot write the trace");
    return write_cut(stream, &(struct cutter){trace, .cut.to = trace_run(trace)->duration}, error);
}
