#include "host/report/points.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 2, MOST_COUNTS = 3, MOST_NAMES = 3 };

enum { POINT, SOURCE, PASSES, NODE_COUNT, DIFFERS, NODES };

const struct column point_columns[] = {
    {"point", "point", COLUMN_TEXT},
    {"source", "source", COLUMN_TEXT},
    {"passes", "passes", COLUMN_COUNT},
    {"node_count", "nodes", COLUMN_COUNT},
    {"remark", "", COLUMN_TEXT},
    {"nodes", "which", COLUMN_TEXT},
    {0},
};

/* The nodes that passed a point equally often. */
struct peers {
    int64_t passes;
    size_t first, count; /* in a list of nodes */
};

struct grouping {
    const struct run *run;
    struct table *table;
    ARRAY(uint32_t) nodes;
    ARRAY(struct peers) groups;
};

bool points_are_known(const struct run *run)
{
    for (size_t i = 0; i < run->totals.count; i++)
        if (run->totals.items[i].kind == TOTAL_OF_POINT)
            return true;
    return false;
}

static int by_point(const struct run_total *a, const struct run_total *b)
{
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->source, b->source);
}

static int by_point_and_count(const void *first, const void *second)
{
    const struct run_total *a = first, *b = second;
    if (by_point(a, b))
        return by_point(a, b);
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->node, b->node);
}

static int commonest_first(const void *first, const void *second)
{
    const struct peers *a = first, *b = second;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(b->passes, a->passes);
}

static bool add_node(struct grouping *grouping, uint32_t node, int64_t passes)
{
    const size_t count = grouping->groups.count;
    if ((count == 0 || grouping->groups.items[count - 1].passes != passes) &&
        !array_push(&grouping->groups, (struct peers){passes, grouping->nodes.count, 0}))
        return false;
    grouping->groups.items[grouping->groups.count - 1].count++;
    return array_push(&grouping->nodes, node);
}

/* A node that never came to the point has no total. A rank's counts are its first thread's. */
static bool add_absent(struct grouping *grouping)
{
    const struct run *run = grouping->run;
    bool *is_seen = calloc(run->nodes.count + run->groups.count + 1, sizeof *is_seen);
    bool *has_group = is_seen + run->nodes.count, ok = is_seen;
    for (size_t i = 0; ok && i < grouping->nodes.count; i++)
        is_seen[grouping->nodes.items[i]] = true;
    for (uint32_t i = 0; ok && i < run->nodes.count; i++) {
        const struct run_node *node = &run->nodes.items[i];
        if (!is_seen[i] && !has_group[node->group] && node->events_to > 0)
            ok = add_node(grouping, i, 0);
        has_group[node->group] = node->group > 0;
    }
    free(is_seen);
    return ok;
}

static void add_row(struct grouping *grouping, const struct run_total *point, size_t index,
                    bool has_odd_count)
{
    const struct peers *peers = &grouping->groups.items[index];
    struct table *table = grouping->table;
    struct buffer names = {0};
    word_names(&names, grouping->run, &grouping->nodes.items[peers->first], peers->count,
               MOST_NAMES);
    table->failed |= names.failed;
    table_add_row(table, (struct table_row){has_odd_count,
                                            {{point->name},
                                             {*point->source ? point->source : NULL},
                                             {.amount = peers->passes},
                                             {.amount = (int64_t)peers->count},
                                             {has_odd_count && index > 0 ? "differs" : NULL},
                                             {table_keep(table, buffer_text(&names))}},
                                            .follows = index > 0});
    buffer_free(&names);
}

/* Where most nodes never come to a point, it is in code that is not theirs. */
static bool add_point(struct grouping *grouping, const struct run_total *totals, size_t count)
{
    bool ok = true;
    grouping->nodes.count = grouping->groups.count = 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_node(grouping, totals[i].node, totals[i].count);
    const size_t group_count = grouping->groups.count;
    ok = ok && add_absent(grouping);
    if (grouping->nodes.count >= 2 * count + 1)
        grouping->groups.count = group_count;
    array_sort(&grouping->groups, commonest_first);
    for (size_t i = 0; ok && i < grouping->groups.count; i++)
        add_row(grouping, totals, i, grouping->groups.count > 1);
    return ok;
}

void points_fill(struct table *table, const struct report *report)
{
    const struct run *run = report->run;
    struct grouping grouping = {run, .table = table};
    ARRAY(struct run_total) totals = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < run->totals.count; i++)
        ok = run->totals.items[i].kind != TOTAL_OF_POINT ||
             array_push(&totals, run->totals.items[i]);
    array_sort(&totals, by_point_and_count);
    for (size_t first = 0, end = 0; ok && first < totals.count; first = end) {
        while (end < totals.count && by_point(&totals.items[first], &totals.items[end]) == 0)
            end++;
        ok = add_point(&grouping, &totals.items[first], end - first);
    }
    table->failed |= !ok;
    table->shared_columns = PASSES;
    if (totals.count == 0)
        buffer_add_text(&table->remarks, "None. A program counts them with vpmt_pass(). ");
    else if (!report_is_whole_run(report))
        buffer_add_text(&table->remarks, "The counts are of the whole run. ");
    free(totals.items);
    free(grouping.nodes.items);
    free(grouping.groups.items);
}

static void word_point(struct buffer *text, const struct table_row *rows, size_t count)
{
    buffer_add_text(text, rows->cells[POINT].text);
    if (rows->cells[SOURCE].text)
        buffer_printf(text, " at %s", rows->cells[SOURCE].text);
    for (size_t i = 0; i < MIN(count, MOST_COUNTS); i++)
        buffer_printf(text, "%s%s on %s",
                      i == 0   ? ": "
                      : i == 1 ? "; but "
                               : "; ",
                      format_count(rows[i].cells[PASSES].amount).text, rows[i].cells[NODES].text);
    if (count > MOST_COUNTS)
        buffer_add_text(text, "; --points has the rest");
}

void points_print_summary(const struct report *report, struct prose *prose)
{
    struct table table = {.columns = point_columns};
    struct error error;
    points_fill(&table, report);
    const size_t row_count = table_finish(&table, &error) ? table.rows.count : 0;
    size_t point_count = 0;
    for (size_t first = 0, end = 1; first < row_count; first = end++) {
        while (end < row_count && table.rows.items[end].follows)
            end++;
        if (point_count++ >= MOST_POINTS)
            continue;
        word_point(&prose->text, &table.rows.items[first], end - first);
        prose_flush(prose, "passes");
    }
    if (point_count > MOST_POINTS) {
        buffer_printf(&prose->text, "and %s more; --points lists them",
                      format_count((int64_t)(point_count - MOST_POINTS)).text);
        prose_flush(prose, "");
    }
    prose->text.failed |= table.failed;
    table_free(&table);
}

void points_write_json(struct json *json, const struct run *run, uint32_t node)
{
    const struct run_total *totals = run->totals.items;
    size_t i;
    array_bisect(i, 0, run->totals.count, totals[i].node < node);
    json_begin_array(json, "points");
    for (; i < run->totals.count && totals[i].node == node; i++) {
        if (totals[i].kind != TOTAL_OF_POINT)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "point", totals[i].name);
        json_string(json, "source", *totals[i].source ? totals[i].source : NULL);
        json_integer(json, "passes", totals[i].count);
        json_end_object(json);
    }
    json_end_array(json);
}
