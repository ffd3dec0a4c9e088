/* All of a window's transfers at once, as lists that can be searched. */
#include "host/trace/bus_transfers.h"

#include <stdlib.h>

static int compare(const struct bus_transfer *a, const struct bus_transfer *b, bool is_receive)
{
    const int order = is_receive ? ORDER(a->receiver, b->receiver) : ORDER(a->sender, b->sender);
    return order ? order : a->bus != b->bus ? ORDER(a->bus, b->bus) : ORDER(a->end, b->end);
}

static int by_sender(const void *a, const void *b)
{
    return compare(a, b, false);
}

static int by_receiver(const void *a, const void *b)
{
    return compare(a, b, true);
}

static int64_t find_detail_from(const struct lanes *lanes, const struct net_bus *bus)
{
    const struct net_end *ends = run_bus_ends(trace_run(lanes->trace), bus);
    int64_t from = 0;
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct bank *line = lanes_bank(lanes, ends[i].node, bus_track(ends[i].link));
        from = line->has_overview ? MAX(from, line->detail.start) : from;
    }
    return from;
}

bool bus_transfers_find(struct bus_transfers *transfers, const struct lanes *lanes,
                        __attribute__((unused)) const struct messages *messages)
{
    const struct run *run = trace_run(lanes->trace);
    *transfers = (struct bus_transfers){0};
    if (run->buses.count == 0)
        return true;
    transfers->detail_from = calloc(run->buses.count, sizeof *transfers->detail_from);
    bool ok = transfers->detail_from && bus_match(&transfers->sent, lanes, NULL);
    for (size_t i = 0; ok && i < run->buses.count; i++)
        transfers->detail_from[i] = find_detail_from(lanes, &run->buses.items[i]);
    for (size_t i = 0; ok && i < transfers->sent.count; i++)
        ok = array_push(&transfers->received, transfers->sent.items[i]);
    array_sort(&transfers->sent, by_sender);
    array_sort(&transfers->received, by_receiver);
    return ok;
}

void bus_transfers_free(struct bus_transfers *transfers)
{
    free(transfers->sent.items);
    free(transfers->received.items);
    free(transfers->detail_from);
    *transfers = (struct bus_transfers){0};
}

const struct bus_transfer *bus_transfer_after(const struct bus_transfers *transfers, uint32_t node,
                                              bool is_receive, uint32_t bus, int64_t time)
{
    const struct bus_transfer *items =
        (is_receive ? &transfers->received : &transfers->sent)->items;
    struct bus_transfer key = {bus, node, node, .end = time};
    size_t found;
    array_bisect(found, 0, transfers->sent.count, compare(&items[found], &key, is_receive) <= 0);
    key.end = INT64_MAX;
    return found < transfers->sent.count && compare(&items[found], &key, is_receive) <= 0
               ? &items[found]
               : NULL;
}
