#include "host/view/pages/query.h"

#include "base/progress.h"
#include "base/units.h"
#include "host/view/draw/paragraph.h"

#include <stdlib.h>
#include <string.h>

#define DEBOUNCE_NS (150 * NS_PER_MS)

struct scope scope_of_time(const struct view *view, struct range otherwise)
{
    const struct range range = view_has_marked(view) ? view->marked : otherwise;
    const int64_t end = view->run->duration;
    return (struct scope){.filter = {.from = MIN(range.from, end), .to = MIN(range.to, end)}};
}

struct scope scope_of_nodes(const struct view *view)
{
    struct scope scope = scope_of_time(view, view->range);
    if (view->options.only_selected && view->selection.count > 0) {
        scope.filter.nodes = view->selection.has;
        scope.selection_hash = node_set_hash(selection_nodes(&view->selection));
    }
    return scope;
}

static bool is_same(const struct scope *one, const struct scope *other)
{
    const struct filter *a = &one->filter, *b = &other->filter;
    return one->selection_hash == other->selection_hash && a->from == b->from && a->to == b->to &&
           a->nodes == b->nodes && a->has_tag == b->has_tag && a->tag == b->tag &&
           a->has_sizes == b->has_sizes && a->least_bytes == b->least_bytes &&
           a->most_bytes == b->most_bytes;
}

bool query_is_due(struct query *query, struct view *view, struct scope scope)
{
    const bool is_new = query->wanted_since == 0 || !is_same(&scope, &query->wanted);
    if (is_new) {
        query->wanted = scope;
        query->wanted_since = monotonic_ns();
    }
    if (job_is_running(&query->job, view->is_gradual)) {
        view->is_unfinished = true;
        return false;
    }
    if (query->job.has_begun && is_same(&scope, &query->counted))
        return false;
    if (view->is_gradual) {
        if (view->is_dragging || (view->partner && view->partner->is_dragging))
            return false;
        if (is_new ||
            (query->job.has_begun && monotonic_ns() - query->wanted_since < DEBOUNCE_NS)) {
            view->is_unfinished = true;
            return false;
        }
    }
    return true;
}

void query_run(struct query *query, struct view *view, void (*count)(void *page), void *page)
{
    const size_t size = view->run->nodes.count * sizeof *query->nodes;
    query->counted = query->wanted;
    query->rules = view->options.rules;
    query->filter = query->counted.filter;
    if (query->filter.nodes && !query->nodes)
        query->nodes = malloc(size);
    if (query->filter.nodes && query->nodes)
        query->filter.nodes = memcpy(query->nodes, query->filter.nodes, size);
    /* With no copy of the selection, the count must end before that can change. */
    job_run(&query->job, count, page, view->is_gradual && (query->nodes || !query->filter.nodes));
    view->is_unfinished |= query->job.is_running;
}

void query_free(struct query *query)
{
    job_finish(&query->job);
    free(query->nodes);
}

bool query_is_done(const struct query *query)
{
    return query->job.has_begun && !query->job.is_running;
}

struct phrase scope_time_text(const struct view *view, const struct filter *filter)
{
    if (filter->from == 0 && filter->to == view->run->duration)
        return phrase("the whole run");
    if (filter->from == filter->to)
        return phrase("after the run");
    const double step = (double)(filter->to - filter->from) / 100;
    return phrase("%s to %s%s", axis_time_text(filter->from, filter->to, step).text,
                  axis_time_text(filter->to, filter->to, step).text,
                  view_has_marked(view) ? " (marked)" : "");
}

static struct phrase nodes_text(const struct view *view)
{
    const struct selection *selection = &view->selection;
    if (selection->count == 0)
        return phrase("all nodes, as none is selected");
    if (selection->count == 1)
        return phrase("only %.60s", view->run->nodes.items[selection->nodes[0]].name);
    return phrase("only %s selected nodes", format_count((int64_t)selection->count).text);
}

static struct phrase sizes_text(const struct filter *filter)
{
    const struct quantity least = format_size(filter->least_bytes);
    if (filter->most_bytes == INT64_MAX)
        return phrase("size %s or more", least.text);
    if (filter->most_bytes == filter->least_bytes)
        return phrase("size %s", least.text);
    return phrase("size %s to %s", least.text, format_size(filter->most_bytes).text);
}

void query_draw_scope(const struct query *query, const struct view *view, struct canvas *canvas,
                      struct box *rest)
{
    const struct filter *filter = &query->wanted.filter;
    struct phrase text = phrase("Time: %s", scope_time_text(view, filter).text);
    if (view->options.only_selected)
        text = phrase("%s \u00b7 %s", text.text, nodes_text(view).text);
    if (filter->has_tag)
        text = phrase("%s \u00b7 tag %lld", text.text, (long long)filter->tag);
    if (filter->has_sizes)
        text = phrase("%s \u00b7 %s", text.text, sizes_text(filter).text);
    const bool is_filtered = filter->nodes || filter->has_tag || filter->has_sizes;
    box_cut_top(rest, 4);
    paragraph_flow(canvas, rest,
                   STYLE(TEXT_SMALL + 1, is_filtered ? view->theme->accent : view->theme->muted),
                   text.text);
}

void query_draw_placeholder(const struct view *view, struct canvas *canvas, struct box box,
                            const char *text)
{
    box_cut_top(&box, box.height / 3);
    paragraph_flow(canvas, &box, STYLE(TEXT_NORMAL, view->theme->muted, .align = ALIGN_CENTRE),
                   text);
}
