#include "host/analysis/hangs/search.h"

#include "host/analysis/findings/wording.h"

const struct task_ref *search_refs(struct search *search, const uint32_t *vertices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        search->refs[i] = search->graph.vertices[vertices[i]].ref;
    return search->refs;
}

int64_t search_last_to_stop(const struct search *search, const uint32_t *vertices, size_t count)
{
    int64_t time = RUN_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        time = MAX(time, search->graph.vertices[vertices[i]].since);
    return time;
}

size_t search_spread_from(struct search *search, size_t first)
{
    struct wait_graph *graph = &search->graph;
    wait_graph_spread(graph, false);
    size_t kept = first;
    for (size_t i = first; i < graph->released_count; i++)
        if (wait_graph_is_task(graph, graph->released[i]))
            graph->released[kept++] = graph->released[i];
    graph->released_count = graph->spread_count = kept;
    return kept - first;
}

void search_add(struct search *search, enum finding_id id, const uint32_t *vertices, size_t count,
                int64_t time)
{
    findings_add_tasks(search->findings, id, search_refs(search, vertices, count), count, time,
                       &search->text);
}

void search_add_cause(struct search *search, enum finding_id id, const uint32_t *vertices,
                      size_t count, int64_t time)
{
    struct findings *findings = search->findings;
    const size_t cause = findings->list.count;
    search_add(search, id, vertices, count, time);
    for (size_t i = 0; i < count; i++)
        wait_graph_release(&search->graph, vertices[i]);

    const size_t first = search->graph.released_count;
    const size_t starved_count = search_spread_from(search, first);
    if (starved_count == 0 || findings->failed)
        return;
    const uint32_t *starved = search->graph.released + first;
    word_starved(&search->text, search->run, search_refs(search, starved, starved_count),
                 starved_count, &findings->list.items[cause],
                 !wait_graph_edge(&search->graph, starved[0], 0)->wait);
    search_add(search, FINDING_STARVED, starved, starved_count,
               search_last_to_stop(search, starved, starved_count));
    if (!findings->failed)
        findings->list.items[cause + 1].cause = cause;
}
