/* The lines after the verdict, on how far the run's record can be trusted. */
#include "host/report/report.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/verdict_text.h"

#include <stdlib.h>

enum { MOST_NOTES = 2 };

/* After so many lines, the one on the clocks' error is left out. */
enum { CROWDED_LINES = 11 };

static void print_notes(const struct run *run, bool shows_all, struct prose *prose)
{
    const size_t most = prose->line_count < VERDICT_ROOMY_LINES ? MOST_NOTES : 0;
    const size_t shown = shows_all || run->notes.count <= most + 1 ? run->notes.count : most;
    for (size_t i = 0; i < shown; i++)
        prose_say(prose, "note", run->notes.items[i]);
    if (shown < run->notes.count) {
        word_left_out(&prose->text, run->notes.count - shown, "note");
        prose_flush(prose, "");
    }
}

static void print_clock_error(const struct run *run, struct prose *prose)
{
    int64_t worst = RUN_UNKNOWN;
    for (size_t i = 0; i < run->nodes.count; i++)
        worst = MAX(worst, run->nodes.items[i].clock_error);
    if (worst > 0) {
        buffer_printf(&prose->text, "aligned to within %s", format_time(worst).text);
        prose_flush(prose, "clocks");
    }
}

static bool is_sampled(const struct run_node *node)
{
    return node->sample_period > 0;
}

static const struct caveat {
    const char *label, *remark;
    bool (*applies)(const struct run_node *node);
} caveats[] = {
    {"unaligned", "times may be shifted against other nodes'", run_node_is_unaligned},
    {"sampled", "running times are estimates", is_sampled},
};

static void print_caveat(const struct run *run, const struct caveat *caveat, bool shows_all,
                         struct prose *prose)
{
    ARRAY(uint32_t) nodes = {0};
    for (uint32_t i = 0; i < run->nodes.count; i++)
        prose->text.failed |= caveat->applies(&run->nodes.items[i]) && !array_push(&nodes, i);
    if (nodes.count > 0) {
        word_names(&prose->text, run, nodes.items, nodes.count,
                   shows_all ? nodes.count : WORD_MOST_NAMES);
        buffer_printf(&prose->text, ": %s", caveat->remark);
        prose_flush(prose, caveat->label);
    }
    free(nodes.items);
}

void report_print_caveats(const struct report *report, bool shows_all, struct prose *prose)
{
    print_notes(report->run, shows_all, prose);
    if (shows_all || (prose->line_count < CROWDED_LINES && !verdict_has_failed(&report->verdict)))
        print_clock_error(report->run, prose);
    for (size_t i = 0; i < COUNT_OF(caveats); i++)
        print_caveat(report->run, &caveats[i], shows_all, prose);
}
