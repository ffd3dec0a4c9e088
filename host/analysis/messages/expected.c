#include "host/analysis/messages/expected.h"

#include "host/analysis/messages/channels.h"

#include <stdlib.h>

static int by_ends_then_ways(const void *first, const void *second)
{
    const struct pair *a = first, *b = second;
    if (a->from != b->from)
        return ORDER(a->from, b->from);
    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->is_two_way, b->is_two_way);
}

static void sort_without_repeats(pair_list *pairs)
{
    array_sort(pairs, by_ends_then_ways);
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (kept == 0 || by_ends_then_ways(&pairs->items[kept - 1], &pairs->items[i]) != 0)
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

static bool holds(const pair_list *pairs, struct pair key)
{
    return pairs->count > 0 &&
           bsearch(&key, pairs->items, pairs->count, sizeof key, by_ends_then_ways);
}

/* Link totals still show traffic from the start of a run whose events were overwritten. */
static bool add_if_used(pair_list *talked, const struct trace *trace, struct net_end from,
                        struct net_end to)
{
    const int64_t end = trace_run(trace)->duration;
    return from.link >= NET_LINKS || to.link >= NET_LINKS ||
           trace_lane_usage(trace, from.node, TRACK_LINKS, LANE_OUTPUT(from.link), 0, end).busy ==
               0 ||
           array_push(talked, (struct pair){from.node, to.node, false});
}

static bool list_talkers(pair_list *talked, const struct trace *trace, const struct matrix *matrix)
{
    const struct run *run = trace_run(trace);
    bool ok = true;
    for (size_t i = 0; ok && i < matrix->cells.count; i++) {
        const struct matrix_cell *cell = &matrix->cells.items[i];
        ok = array_push(talked, (struct pair){cell->from, cell->to, false});
    }
    for (size_t i = 0; ok && i < run->wires.count; i++) {
        const struct net_wire *wire = &run->wires.items[i];
        ok = add_if_used(talked, trace, wire->a, wire->b) &&
             add_if_used(talked, trace, wire->b, wire->a);
    }
    sort_without_repeats(talked);
    return ok;
}

static struct pair both_ways(struct pair pair)
{
    return (struct pair){MIN(pair.from, pair.to), MAX(pair.from, pair.to), true};
}

static bool list_wanted(pair_list *wanted, const pair_list *expected)
{
    bool ok = true;
    for (size_t i = 0; ok && i < expected->count; i++) {
        const struct pair pair = expected->items[i];
        ok = array_push(wanted, pair.is_two_way ? both_ways(pair) : pair);
    }
    sort_without_repeats(wanted);
    return ok;
}

static bool share_a_bus(const struct link_index *links, struct pair pair)
{
    for_each_link (first, link_index_used(links, pair.from, LINK_BUS))
        for_each_link (second, link_index_used(links, pair.to, LINK_BUS))
            if (link_index_get(links, pair.from, first, LINK_BUS) ==
                link_index_get(links, pair.to, second, LINK_BUS))
                return true;
    return false;
}

static int64_t count_sends(const struct matrix *matrix, uint32_t node)
{
    const struct matrix_cell *cells = matrix->cells.items;
    int64_t count = 0;
    size_t i;
    array_bisect(i, 0, matrix->cells.count, cells[i].from < node);
    for (; i < matrix->cells.count && cells[i].from == node; i++)
        count += cells[i].sent.messages;
    return count;
}

/* A bus's totals do not show who received. */
static bool shows_every_send(const struct trace *trace, const struct matrix *matrix,
                             struct pair pair)
{
    const struct run *run = trace_run(trace);
    const int64_t sent = run->nodes.items[pair.from].sent.messages;
    if (channels_have_all_calls(trace, pair.from) || sent == 0)
        return true;
    if (share_a_bus(&run->links, pair))
        return count_sends(matrix, pair.from) == sent;
    for_each_track (track, trace_link_tracks(trace, pair.from))
        if (trace_link_usage(trace, pair.from, track, 0, run->duration).known < run->duration)
            return false;
    return true;
}

static void add_finding(struct findings *findings, const struct run *run, enum finding_id kind,
                        struct pair pair, const char *between, const char *after)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s %s %s%s", run->nodes.items[pair.from].name, between,
                  run->nodes.items[pair.to].name, after);
    findings_add(findings, kind, (uint32_t[]){pair.from, pair.to}, pair.from == pair.to ? 1 : 2,
                 RUN_UNKNOWN, &text);
}

bool expected_compare(const struct expected *expected, const struct trace *trace,
                      const struct matrix *matrix, struct findings *findings, size_t *untold,
                      struct error *error)
{
    const struct run *run = trace_run(trace);
    pair_list talked = {0}, wanted = {0};
    const bool ok = list_talkers(&talked, trace, matrix) && list_wanted(&wanted, &expected->pairs);
    *untold = 0;
    for (size_t i = 0; ok && i < talked.count; i++)
        if (!holds(&wanted, talked.items[i]) && !holds(&wanted, both_ways(talked.items[i])) &&
            !share_a_bus(&expected->buses, talked.items[i]))
            add_finding(findings, run, FINDING_UNEXPECTED_PAIR, talked.items[i], "sent to",
                        ", which was not expected");
    for (size_t i = 0; ok && i < wanted.count; i++) {
        const struct pair pair = wanted.items[i], back = {pair.to, pair.from, false};
        if (holds(&talked, (struct pair){pair.from, pair.to, false}) ||
            (pair.is_two_way && holds(&talked, back)))
            continue;
        if (!shows_every_send(trace, matrix, pair) ||
            (pair.is_two_way && !shows_every_send(trace, matrix, back)))
            ++*untold;
        else if (pair.is_two_way)
            add_finding(findings, run, FINDING_SILENT_PAIR, pair, "and",
                        " were expected to talk, and never did");
        else
            add_finding(findings, run, FINDING_SILENT_PAIR, pair, "was expected to send to",
                        ", and never did");
    }
    free(talked.items);
    free(wanted.items);
    return (ok && !findings->failed) || fail_memory(error);
}
