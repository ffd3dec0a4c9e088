#include "host/analysis/time/critical_path.h"

#include <stdlib.h>
#include <string.h>

/* When the node last worked, transferred or woke from a sleep. */
static int64_t last_active_time(const struct activity *activity, uint32_t node)
{
    for (size_t i = activity->first[node + 1]; i-- > activity->first[node];) {
        const struct stretch *stretch = &activity->stretches.items[i];
        if (stretch->kind == TIME_WORK || stretch->kind == TIME_TRANSFER ||
            (stretch->kind == TIME_SLEEP && stretch->end < activity->to))
            return stretch->end;
    }
    return activity->from;
}

/* How long after `time` the logs still have detail. Nodes that have none at all are ignored. */
static int64_t quiet_after(const struct activity *activity, int64_t time)
{
    int64_t seen_until = activity->to;
    for (uint32_t node = 0; node < activity->node_count; node++) {
        size_t end = activity->first[node + 1];
        while (end > activity->first[node] &&
               activity->stretches.items[end - 1].kind == TIME_NO_DETAIL)
            end--;
        if (end > activity->first[node])
            seen_until = MIN(seen_until, activity->stretches.items[end - 1].end);
    }
    return MAX(seen_until - time, 0);
}

static bool add_step(struct critical_path *path, uint32_t node, int64_t start, enum time_kind kind)
{
    path->totals[kind] += path->from - start;
    if (kind == TIME_WORK)
        path->work[node] += path->from - start;
    const bool is_new_segment =
        path->segments.count == 0 || path->segments.items[path->segments.count - 1].node != node;
    if (is_new_segment &&
        !array_push(&path->segments, (struct path_segment){node, start, path->from}))
        return false;
    path->segments.items[path->segments.count - 1].start = path->from = start;
    return true;
}

/* A node and a time, on the way back through the window. */
struct walker {
    const struct activity *activity;
    int64_t *crossed_at; /* by node */
    uint32_t node;
    int64_t time;
};

/* Goes back as far as there is detail, and adds the steps to `path` unless that is NULL. */
static bool walk(struct walker *walker, struct critical_path *path)
{
    const struct activity *activity = walker->activity;
    for (int64_t start = activity->from; walker->time > activity->from;) {
        const size_t i = activity_find(activity, walker->node, walker->time - 1);
        const struct stretch *stretch = &activity->stretches.items[i];
        if (stretch_is_unexplained(stretch))
            break;
        /* Clock errors can make nodes seem to wait for each other. The path then stays on this
         * node, back to the latest start among those waits. */
        const int64_t own_start = activity_start(activity, walker->node, i);
        start = stretch->kind == TIME_WAIT ? MAX(start, own_start) : own_start;
        if (stretch->kind == TIME_WAIT && walker->crossed_at[walker->node] != walker->time) {
            walker->crossed_at[walker->node] = walker->time;
            walker->node = stretch->peer;
            continue;
        }
        walker->time = start;
        start = activity->from;
        if (path && !add_step(path, walker->node, walker->time, stretch->kind))
            return false;
    }
    return true;
}

/* Looks before the hole at `walker` for the longest piece of path that is longer than `length`, and
 * returns its end. If there is none, the time is the window's start. */
static struct walker find_longer_piece(struct walker walker, int64_t length)
{
    const struct activity *activity = walker.activity;
    struct walker best = {activity, walker.crossed_at, 0, activity->from};
    while (walker.time - activity->from > length) {
        const size_t hole = activity_find(activity, walker.node, walker.time - 1);
        walker.time = activity_start(activity, walker.node, hole);
        const struct walker start = walker;
        walk(&walker, NULL);
        if (start.time - walker.time > length)
            best = start, length = start.time - walker.time;
    }
    return best;
}

bool critical_path_find(struct critical_path *path, const struct activity *activity)
{
    const size_t size = (activity->node_count + 1) * sizeof(int64_t);
    struct walker walker = {activity, calloc(1, size), 0, activity->from};
    for (uint32_t node = 0; node < activity->node_count; node++) {
        const int64_t end = last_active_time(activity, node);
        if (end > walker.time)
            walker.node = node, walker.time = end;
    }
    *path = (struct critical_path){walker.time, walker.time, walker.time,
                                   quiet_after(activity, walker.time), .work = calloc(1, size)};
    bool ok = path->work && walker.crossed_at && walk(&walker, path);
    if (ok)
        walker = find_longer_piece(walker, path->to - path->from);
    if (ok && walker.time > activity->from) {
        path->from = path->to = walker.time;
        path->segments.count = 0;
        memset(path->totals, 0, sizeof path->totals);
        memset(path->work, 0, size);
        memset(walker.crossed_at, 0, size);
        ok = walk(&walker, path);
    }
    free(walker.crossed_at);
    return ok;
}

void critical_path_free(struct critical_path *path)
{
    free(path->segments.items);
    free(path->work);
    *path = (struct critical_path){0};
}
