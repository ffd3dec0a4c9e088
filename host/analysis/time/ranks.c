#include "host/analysis/time/ranks.h"

#include "host/trace/groups.h"
#include "host/trace/lanes.h"

#include <stdlib.h>

struct member {
    uint32_t first, node; /* the first of its group */
    struct span_cursor cursor;
    struct span span;
    int64_t rest; /* of its running time, once that with detail has been taken off */
};

/* Running times in some stretch: of any thread, of the busiest, and of them all. */
struct overlap {
    double length, any, most, sum;
};

static int by_rank(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    return a->first != b->first ? ORDER(a->first, b->first) : ORDER(a->node, b->node);
}

static void move_to(struct member *member, int64_t time)
{
    while (member->span.end <= time)
        if (!trace_next_span(&member->cursor, &member->span))
            member->span = (struct span){time, INT64_MAX, .value = SPAN_UNKNOWN};
}

static bool is_running(const struct trace *trace, const struct member *member)
{
    return member->span.value < SPAN_OVERVIEW && trace_is_running(trace, member->span.value);
}

/* Goes through the time in which no thread has only an overview. While one runs, the changes of the
 * others make no difference, so the sweep leaps to its end. */
static struct overlap sweep(const struct trace *trace, struct member *members, size_t count,
                            int64_t from, int64_t to)
{
    struct overlap seen = {0};
    for (int64_t time = from, end; time < to; time = end) {
        int64_t next_change = to, running_until = time, hidden_until = time;
        for (struct member *each = members; each < members + count; each++) {
            move_to(each, time);
            next_change = MIN(next_change, each->span.end);
            if (each->span.value == SPAN_OVERVIEW)
                hidden_until = MAX(hidden_until, MIN(each->span.end, to));
            else if (is_running(trace, each))
                running_until = MAX(running_until, MIN(each->span.end, to));
        }
        end = hidden_until > time    ? hidden_until
              : running_until > time ? running_until
                                     : next_change;
        if (hidden_until > time)
            continue;
        seen.length += (double)(end - time);
        seen.any += running_until > time ? (double)(end - time) : 0;
        for (struct member *each = members; running_until > time && each < members + count; each++)
            for (int64_t at = time; at < end; at = each->span.end) {
                move_to(each, at);
                if (is_running(trace, each))
                    each->rest -= MIN(each->span.end, end) - at;
            }
    }
    return seen;
}

/* A rank runs for at least as long as its busiest thread, and at most as long as all in turn. */
static double room_in(struct overlap overlap)
{
    return fmax(fmin(overlap.sum, overlap.length) - overlap.most, 0);
}

/* Where there is no detail, it is taken to lie between those two as it does elsewhere. */
static void measure(struct rank_use *use, const struct trace *trace, struct member *members,
                    size_t count, struct interval window, const struct usage *usages)
{
    for (struct member *each = members; each < members + count; each++) {
        each->cursor = trace_seek(trace, each->node, TRACK_PROCESSOR, window.start);
        each->rest = usages[each->node].busy;
        use->usage.known = MAX(use->usage.known, usages[each->node].known);
    }
    struct overlap seen = sweep(trace, members, count, window.start, window.end);
    struct overlap rest = {.length = (double)(window.end - window.start) - seen.length};
    for (const struct member *each = members; each < members + count; each++) {
        seen.most = fmax(seen.most, (double)(usages[each->node].busy - each->rest));
        seen.sum += (double)(usages[each->node].busy - each->rest);
        rest.most = fmax(rest.most, (double)each->rest);
        rest.sum += (double)each->rest;
    }
    const double part = room_in(seen) > 0 ? (seen.any - seen.most) / room_in(seen) : 0.5;
    use->is_estimated = room_in(rest) > 0;
    use->usage.busy = MIN(llround(seen.any + rest.most + part * room_in(rest)), use->usage.known);
}

/* A listener that seems to run for most of the time sleeps in calls that are not seen. */
static struct rank_use use_of(const struct trace *trace, struct member *members, size_t count,
                              struct interval window, const struct usage *usages)
{
    const struct run *run = trace_run(trace);
    const struct run_node *first = &run->nodes.items[members->node];
    struct rank_use use = {first->group ? run->groups.items[first->group - 1].name : first->name,
                           .thread_count = (uint32_t)count};
    struct efficiency_sum workers = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = members[i].node;
        const bool listens = run->nodes.items[node].only_listens;
        use.listener_count += listens;
        if (!listens)
            efficiency_add(&workers, usages[node]);
        if (!listens || trace_usage(trace, node, 0, run->duration).busy < run->duration / 2)
            members[kept++] = members[i];
    }
    use.thread_efficiency = efficiency_of(workers).mean;
    if (kept == 1)
        use.usage = usages[members->node];
    else
        measure(&use, trace, members, kept, window, usages);
    return use;
}

bool ranks_measure(struct rank_uses *uses, const struct trace *trace, int64_t from, int64_t to,
                   const struct usage *usages)
{
    const struct run *run = trace_run(trace);
    const uint32_t count = run->groups.count > 0 ? (uint32_t)run->nodes.count : 0;
    struct member *members = calloc(count + 1, sizeof *members);
    uint32_t *firsts = groups_find_firsts(run);
    struct efficiency_sum sum = {0};
    bool ok = members && firsts;
    *uses = (struct rank_uses){0};
    for (uint32_t node = 0; ok && node < count; node++)
        members[node] = (struct member){firsts[node], .node = node};
    array_qsort(members, ok ? count : 0, sizeof *members, by_rank);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && members[end].first == members[first].first)
            end++;
        const struct rank_use use =
            use_of(trace, members + first, end - first, (struct interval){from, to}, usages);
        efficiency_add(&sum, use.usage);
        uses->is_estimated |= use.is_estimated;
        ok = array_push(&uses->list, use);
    }
    uses->efficiency = efficiency_of(sum);
    free(members);
    free(firsts);
    return ok;
}
