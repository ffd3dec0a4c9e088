#include "host/analysis/messages/matrix.h"

#include "base/id_map.h"
#include "host/trace/bus_cursor.h"
#include "host/trace/message_stream.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

enum { CALLS_AT_ONCE = 4096 };

struct counter {
    struct matrix *matrix;
    const struct trace *trace;
    const struct run *run;
    const struct filter *filter;
    struct id_map cell_of; /* by pair */
    uint32_t node;         /* whose events are being read */
};

static int by_pair(const void *first, const void *second)
{
    const struct matrix_cell *a = first, *b = second;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static bool add_cell(struct counter *counter, struct matrix_cell cell)
{
    if (cell.sent.messages + cell.received.messages == 0 ||
        !(filter_takes_node(counter->filter, cell.from) ||
          filter_takes_node(counter->filter, cell.to)))
        return true;
    struct matrix *matrix = counter->matrix;
    const uint64_t pair = (uint64_t)cell.from << 32 | cell.to;
    const uint32_t known = id_map_get(&counter->cell_of, pair);
    if (known == ID_ABSENT)
        return id_map_set(&counter->cell_of, pair, (uint32_t)matrix->cells.count) &&
               array_push(&matrix->cells, cell);
    traffic_add(&matrix->cells.items[known].sent, cell.sent);
    traffic_add(&matrix->cells.items[known].received, cell.received);
    return true;
}

static struct run_traffic count_call(const struct call *call, int64_t tag,
                                     const struct filter *filter)
{
    const bool passes = call->exists && !(call->flags & EVENT_UNFINISHED) &&
                        call->end >= filter->from && call->end <= filter->to &&
                        (!filter->has_tag || tag == filter->tag) &&
                        (!filter->has_sizes ||
                         (call->bytes >= filter->least_bytes && call->bytes <= filter->most_bytes));
    return (struct run_traffic){passes, passes ? MAX(call->bytes, 0) : 0};
}

static bool count_message(struct counter *counter, const struct message *message)
{
    const int64_t tag = message->send.exists ? message->send.tag : message->receive.tag;
    return message->from >= counter->run->nodes.count || message->to >= counter->run->nodes.count ||
           add_cell(counter,
                    (struct matrix_cell){message->from, message->to,
                                         count_call(&message->send, tag, counter->filter),
                                         count_call(&message->receive, tag, counter->filter)});
}

static bool count_event(void *context, const struct event *event)
{
    struct counter *counter = context;
    if (!event_is_call(event))
        return true;
    const struct message call = message_of_call(counter->node, event);
    return count_message(counter, &call);
}

static bool count_calls(struct counter *counter)
{
    for (counter->node = 0; counter->node < counter->run->nodes.count; counter->node++)
        if (!trace_visit_events(counter->trace, counter->node, counter->filter->from,
                                counter->filter->to, count_event, counter))
            return false;
    return true;
}

/* A receive has the tag of its send, so to filter by that they must be paired. */
static bool count_paired_calls(struct counter *counter)
{
    struct message_stream stream;
    message_list read = {0};
    bool ok = true;
    message_stream_open(&stream, counter->trace, counter->run->duration, MESSAGE_STREAM_LONE);
    while (ok && message_stream_read(&stream, CALLS_AT_ONCE, &read))
        for (size_t i = 0; ok && i < read.count; i++)
            ok = count_message(counter, &read.items[i]);
    ok = ok && !stream.failed;
    message_stream_close(&stream);
    free(read.items);
    return ok;
}

/* When transfers between the two are cut off, which is never if they are known to have ended. */
static int64_t cut_time(const struct counter *counter, uint32_t node, uint32_t peer)
{
    const struct run *run = counter->run;
    const bool is_over = counter->filter->to >= run->duration &&
                         run->nodes.items[node].status == NODE_FINISHED &&
                         run->nodes.items[peer].status == NODE_FINISHED;
    return is_over ? INT64_MAX : MIN(counter->filter->to, run->duration);
}

static struct lane_uses count_bank(const struct counter *counter, struct net_end end)
{
    return lanes_count_uses(counter->trace, end.node, link_track(end.link),
                            (struct interval){counter->filter->from, counter->filter->to});
}

/* A transfer that is still on at `end` has not returned, and is not counted. */
static int64_t count_lane(const struct lane_uses *uses, uint32_t lane, int64_t end)
{
    const int64_t count = uses->count[lane % TRACK_LANES];
    return count - (count > 0 && uses->last_end[lane % TRACK_LANES] >= end);
}

/* Adds what one end of a wire sent and received. `uses` are those of its bank. */
static bool count_wire_end(struct counter *counter, struct net_end own,
                           const struct lane_uses *uses)
{
    const struct run *run = counter->run;
    const struct net_end far = lanes_far_end(run, own.node, own.link);
    if (far.node == NET_NONE)
        return true;
    const int64_t end = cut_time(counter, own.node, far.node);
    const struct run_traffic none = {0, RUN_UNKNOWN};
    struct run_traffic sent = {count_lane(uses, LANE_OUTPUT(own.link), end), RUN_UNKNOWN};
    struct run_traffic received = {count_lane(uses, LANE_INPUT(own.link), end), RUN_UNKNOWN};
    /* Sampling often sees only the end that had to wait. */
    if (run->nodes.items[own.node].sample_period > 0 ||
        run->nodes.items[far.node].sample_period > 0) {
        const struct lane_uses facing = count_bank(counter, far);
        sent.messages = MAX(sent.messages, count_lane(&facing, LANE_INPUT(far.link), end));
        received.messages = MAX(received.messages, count_lane(&facing, LANE_OUTPUT(far.link), end));
    }
    return add_cell(counter, (struct matrix_cell){own.node, far.node, sent, none}) &&
           add_cell(counter, (struct matrix_cell){far.node, own.node, none, received});
}

static bool count_wires(struct counter *counter)
{
    for (uint32_t node = 0; node < counter->run->nodes.count; node++) {
        enum track counted = TRACK_PROCESSOR;
        struct lane_uses uses = {0};
        for_each_link (link, link_index_used(&counter->run->links, node, LINK_WIRE)) {
            if (link_track(link) != counted)
                uses = count_bank(counter, (struct net_end){node, link});
            counted = link_track(link);
            if (!count_wire_end(counter, (struct net_end){node, link}, &uses))
                return false;
        }
    }
    return true;
}

static bool count_buses(struct counter *counter)
{
    const struct run_traffic one = {1, RUN_UNKNOWN};
    struct bus_cursor cursor;
    bool ok = true;
    bus_cursor_open(&cursor, counter->trace, counter->filter->from, counter->filter->to);
    for (struct bus_transfer transfer; ok && bus_cursor_next(&cursor, &transfer);) {
        const uint32_t from = transfer.sender, to = transfer.receiver;
        if (transfer.end >= cut_time(counter, from, to == NET_NONE ? from : to))
            continue;
        if (to == NET_NONE)
            counter->matrix->untold_transfers += filter_takes_node(counter->filter, from);
        else
            ok = add_cell(counter, (struct matrix_cell){from, to, one, one});
    }
    ok = ok && !cursor.failed;
    bus_cursor_close(&cursor);
    return ok;
}

bool matrix_count(struct matrix *matrix, const struct trace *trace, const struct filter *filter,
                  struct error *error)
{
    struct counter counter = {matrix, trace, trace_run(trace), .filter = filter};
    *matrix = (struct matrix){.events = coverage_of_events(counter.run, filter->from, filter->to)};
    const bool ok = matrix->events == EVENTS_NONE ? count_wires(&counter) && count_buses(&counter)
                    : filter->has_tag             ? count_paired_calls(&counter)
                                                  : count_calls(&counter);
    array_sort(&matrix->cells, by_pair);
    id_map_free(&counter.cell_of);
    return ok || fail_memory(error);
}

void matrix_free(struct matrix *matrix)
{
    free(matrix->cells.items);
    *matrix = (struct matrix){0};
}
