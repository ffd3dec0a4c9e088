/* The nodes' efficiency, with a bar for each. */
#include "host/report/report.h"

#include "base/text.h"
#include "base/units.h"
#include "host/trace/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_EACH_END = 4, BAR_WIDTH = 20, WIDEST_NAME = 32 };

struct row {
    uint32_t node, first; /* of its group */
    double efficiency;
};

static void print_row(const struct report *report, uint32_t index, size_t name_width, FILE *stream)
{
    const struct run_node *node = &report->run->nodes.items[index];
    const struct usage usage = report->usages[index];
    const int64_t unknown = report->to - report->from - usage.known;
    const double efficiency = usage_efficiency(usage);
    const size_t width = text_width(node->name, strlen(node->name));
    text_print(stream, node->name);
    fprintf(stream, "%*s  %-8s  %9s  %9s  %10s", (int)(name_width - MIN(width, name_width)), "",
            node_status_name(node->status), usage.known > 0 ? format_time(usage.busy).text : "-",
            unknown > 0 ? format_time(unknown).text : "-", format_percent(efficiency).text);
    if (usage.known > 0) {
        fputs("  ", stream);
        for (long i = 0; i < BAR_WIDTH; i++)
            fputc(i < lround(efficiency * BAR_WIDTH) ? '#' : '.', stream);
    }
    fputs(node->only_listens ? "  only listens\n" : "\n", stream);
}

/* The busiest first, and last those that only listen, or of which nothing is known. */
static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return a->efficiency != b->efficiency ? ORDER(b->efficiency, a->efficiency)
                                          : ORDER(a->node, b->node);
}

static int by_group(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return a->first != b->first ? ORDER(a->first, b->first) : ORDER(a->node, b->node);
}

/* Keeps the busiest and the idlest, and gives how many rows that is. */
static size_t keep_extremes(struct row *rows, size_t count, size_t known_count)
{
    qsort(rows, count, sizeof *rows, compare_rows);
    const size_t end = MAX(known_count, 2 * ROWS_AT_EACH_END);
    memmove(rows + ROWS_AT_EACH_END, rows + end - ROWS_AT_EACH_END,
            ROWS_AT_EACH_END * sizeof *rows);
    return 2 * ROWS_AT_EACH_END;
}

bool report_print_bars(const struct report *report, size_t most_rows, FILE *stream,
                       struct error *error)
{
    const size_t count = report->run->nodes.count;
    struct row *rows = calloc(count, sizeof *rows);
    uint32_t *firsts = rows ? groups_find_firsts(report->run) : NULL;
    if (!firsts) {
        free(rows);
        return fail_memory(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct run_node *node = &report->run->nodes.items[i];
        rows[i] = (struct row){
            i, firsts[i], node->only_listens ? -1 : fmax(usage_efficiency(report->usages[i]), -1)};
    }
    free(firsts);
    if (report->run->groups.count > 0)
        qsort(rows, count, sizeof *rows, by_group);
    const size_t shown = count <= MAX(most_rows, 2 * ROWS_AT_EACH_END + 1)
                             ? count
                             : keep_extremes(rows, count, report->efficiency.known_nodes);
    size_t name_width = strlen("node");
    for (size_t i = 0; i < shown; i++) {
        const char *name = report->run->nodes.items[rows[i].node].name;
        const size_t width = text_width(name, strlen(name));
        name_width = CLAMP(width, name_width, WIDEST_NAME);
    }

    fprintf(stream, "%-*s  %-8s  %9s  %9s  %10s\n", (int)name_width, "node", "status", "running",
            "unknown", "efficiency");
    for (size_t i = 0; i < shown; i++) {
        if (shown < count && i == ROWS_AT_EACH_END)
            fprintf(stream,
                    "... %s more; these are the busiest and the idlest, and --nodes --all lists "
                    "every node\n",
                    format_count((int64_t)(count - shown)).text);
        print_row(report, rows[i].node, name_width, stream);
    }
    free(rows);
    return true;
}
