#include "host/analysis/messages/matrix.h"

#include "host/trace/bus_transfers.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

static int by_pair(const void *first, const void *second)
{
    const struct matrix_cell *a = first, *b = second;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static void merge_cells(struct matrix *matrix)
{
    struct matrix_cell *cells = matrix->cells.items;
    size_t kept = 0;
    array_sort(&matrix->cells, by_pair);
    for (size_t i = 0; i < matrix->cells.count; i++) {
        if (kept == 0 || by_pair(&cells[kept - 1], &cells[i]) != 0) {
            cells[kept++] = cells[i];
            continue;
        }
        traffic_add(&cells[kept - 1].sent, cells[i].sent);
        traffic_add(&cells[kept - 1].received, cells[i].received);
    }
    matrix->cells.count = kept;
}

static bool add_cell(struct matrix *matrix, const struct filter *filter, struct matrix_cell cell)
{
    return cell.sent.messages + cell.received.messages == 0 ||
           !(filter_takes_node(filter, cell.from) || filter_takes_node(filter, cell.to)) ||
           array_push(&matrix->cells, cell);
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

static bool count_messages(struct matrix *matrix, const struct run *run,
                           const struct messages *messages, const struct filter *filter)
{
    for (size_t i = messages_first_after(messages, filter->from); i < messages->list.count; i++) {
        const struct message *message = &messages->list.items[i];
        const int64_t tag = message->send.exists ? message->send.tag : message->receive.tag;
        if (message_start(message) > filter->to)
            break;
        if (message->from < run->nodes.count && message->to < run->nodes.count &&
            !add_cell(matrix, filter,
                      (struct matrix_cell){message->from, message->to,
                                           count_call(&message->send, tag, filter),
                                           count_call(&message->receive, tag, filter)}))
            return false;
    }
    return true;
}

/* A transfer that is still on at `end` has not returned, and is not counted. */
static struct run_traffic count_lane(const interval_list *list, int64_t end)
{
    const bool is_cut = list->count > 0 && list->items[list->count - 1].end >= end;
    return (struct run_traffic){(int64_t)list->count - is_cut, RUN_UNKNOWN};
}

/* When transfers between the two are cut off, which is never if they are known to have ended. */
static int64_t cut_time(const struct lanes *lanes, uint32_t node, uint32_t peer)
{
    const struct run *run = trace_run(lanes->trace);
    const bool is_over = lanes->window.end >= run->duration &&
                         run->nodes.items[node].status == NODE_FINISHED &&
                         run->nodes.items[peer].status == NODE_FINISHED;
    return is_over ? INT64_MAX : MIN(lanes->window.end, run->duration);
}

static bool count_wires(struct matrix *matrix, const struct lanes *lanes,
                        const struct filter *filter)
{
    const struct run *run = trace_run(lanes->trace);
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        for_each_link (link, link_index_used(&run->links, node, LINK_WIRE)) {
            const struct bank *bank = lanes_bank(lanes, node, link_track(link));
            const struct net_end far = bank->far[link % NET_BANK_LINKS];
            if (far.node == NET_NONE)
                continue;
            const int64_t end = cut_time(lanes, node, far.node);
            struct matrix_cell cell = {
                node, far.node, count_lane(&bank->on[LANE_OUTPUT(link) % TRACK_LANES], end),
                count_lane(lanes_on(lanes, far.node, TRACK_LINKS, LANE_INPUT(far.link)), end)};
            /* Sampling often sees only the end that had to wait. */
            if (run->nodes.items[node].sample_period > 0 ||
                run->nodes.items[far.node].sample_period > 0)
                cell.sent.messages = cell.received.messages =
                    MAX(cell.sent.messages, cell.received.messages);
            if (!add_cell(matrix, filter, cell))
                return false;
        }
    }
    return true;
}

static bool count_buses(struct matrix *matrix, const struct lanes *lanes,
                        const struct filter *filter)
{
    const struct run_traffic one = {1, RUN_UNKNOWN};
    struct bus_transfers transfers;
    bool ok = bus_transfers_find(&transfers, lanes, &(struct messages){0});
    for (size_t i = 0; ok && i < transfers.sent.count; i++) {
        const struct bus_transfer *transfer = &transfers.sent.items[i];
        const uint32_t from = transfer->sender, to = transfer->receiver;
        if (transfer->end >= cut_time(lanes, from, to == NET_NONE ? from : to))
            continue;
        if (to == NET_NONE)
            matrix->untold_transfers += filter_takes_node(filter, from);
        else
            ok = add_cell(matrix, filter, (struct matrix_cell){from, to, one, one});
    }
    bus_transfers_free(&transfers);
    return ok;
}

static bool count_links(struct matrix *matrix, const struct trace *trace,
                        const struct filter *filter)
{
    struct lanes lanes;
    const bool ok = lanes_read(&lanes, trace, filter->from, filter->to) &&
                    count_wires(matrix, &lanes, filter) && count_buses(matrix, &lanes, filter);
    lanes_free(&lanes);
    return ok;
}

bool matrix_count(struct matrix *matrix, const struct trace *trace, const struct filter *filter,
                  struct error *error)
{
    *matrix =
        (struct matrix){.events = coverage_of_events(trace_run(trace), filter->from, filter->to)};
    struct messages messages = {0};
    const bool ok = matrix->events == EVENTS_NONE
                        ? count_links(matrix, trace, filter)
                        : messages_pair(&messages, trace, error) &&
                              count_messages(matrix, trace_run(trace), &messages, filter);
    messages_free(&messages);
    merge_cells(matrix);
    return ok || fail_memory(error);
}

void matrix_free(struct matrix *matrix)
{
    free(matrix->cells.items);
    *matrix = (struct matrix){0};
}
