#include "host/report/print.h"

#include "host/report/stacks.h"
#include "host/report/what_if.h"

#include <ctype.h>

enum { SCREEN_LINES = 40 };

size_t layout_section_count(const struct layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        count += layout->wants[i];
    return count;
}

static bool print_csv(const struct report *report, const struct layout *layout, FILE *stream,
                      struct error *error)
{
    enum section_id chosen = SECTION_NODES;
    for (enum section_id id = 0; id < SECTION_COUNT; id++)
        if (layout->wants[id])
            chosen = id;
    struct table table;
    const bool ok = section_fill(&table, chosen, report, error);
    if (ok)
        table_print_csv(&table, stream);
    table_free(&table);
    return ok;
}

/* Counts its lines, so that the table can take what is left of the screen. */
static bool print_opening(const struct report *report, bool shows_all, bool has_summary,
                          FILE *stream, size_t *line_count, struct error *error)
{
    struct prose prose = {.stream = stream};
    bool ok = verdict_print(&report->verdict, shows_all, &prose, error);
    report_print_caveats(report, shows_all, &prose);
    prose_say(&prose, NULL, "");
    report_print_efficiency(report, &prose);
    if (has_summary)
        report_print_summary(report, &prose);
    what_if_print(report, &prose);
    *line_count += prose.line_count;
    ok = ok && (!prose.text.failed || fail_memory(error));
    buffer_free(&prose.text);
    return ok;
}

static bool print_section(const struct report *report, enum section_id id, size_t most_rows,
                          FILE *stream, struct error *error)
{
    fputc('\n', stream);
    if (id == SECTION_NODES)
        return report_print_bars(report, most_rows, stream, error);
    const char *title = sections[id].title;
    fprintf(stream, "%c%s:\n", toupper((unsigned char)*title), title + 1);
    struct table table;
    const bool ok = section_fill(&table, id, report, error);
    if (ok)
        table_print_text(&table, id == SECTION_HISTOGRAM ? SIZE_MAX : most_rows, stream);
    table_free(&table);
    return ok;
}

static bool print_text(const struct report *report, const struct layout *layout, FILE *stream,
                       struct error *error)
{
    const bool has_choice = layout_section_count(layout) > 0 || report->changes.size > 0;
    size_t lines = 2; /* the table's heading, and the gap above it */
    bool ok =
        print_opening(report, layout->shows_all && !has_choice, !has_choice, stream, &lines, error);
    if (!has_choice && !layout->shows_all && verdict_has_failed(&report->verdict)) {
        fprintf(stream, "--nodes lists the nodes, %sand --all gives every wait and every table.\n",
                stacks_are_known(report->run) ? "--stacks the whole stacks, " : "");
        return ok;
    }
    if (!has_choice && !layout->shows_all)
        return ok && print_section(report, SECTION_NODES,
                                   MIN(TABLE_MOST_ROWS, SCREEN_LINES - MIN(lines, SCREEN_LINES)),
                                   stream, error);
    for (enum section_id id = 0; ok && id < SECTION_COUNT; id++)
        if ((!has_choice && (!sections[id].applies || sections[id].applies(report->run))) ||
            layout->wants[id] || (id == SECTION_UNMATCHED && layout->wants[SECTION_CHECKS]))
            ok = print_section(report, id, layout->shows_all ? SIZE_MAX : TABLE_MOST_ROWS, stream,
                               error);
    return ok;
}

bool print_report(const struct report *report, const struct layout *layout, FILE *stream,
                  struct error *error)
{
    if (layout->is_json)
        return report_print_json(report, stream, error);
    return (layout->is_csv ? print_csv : print_text)(report, layout, stream, error);
}
