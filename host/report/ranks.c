#include "host/report/ranks.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"

#include <stdlib.h>

const struct column rank_columns[] = {
    {"name", "rank", COLUMN_TEXT},
    {"threads", "threads", COLUMN_COUNT},
    {"listeners", "only listen", COLUMN_COUNT},
    {"busy_ns", "any running", COLUMN_TIME},
    {"efficiency", "by rank", COLUMN_SHARE},
    {"thread_efficiency", "by thread", COLUMN_SHARE},
    {0},
};

bool ranks_have_threads(const struct run *run)
{
    return run->groups.count > 0;
}

void ranks_fill(struct table *table, const struct report *report)
{
    for (size_t i = 0; i < report->ranks.list.count; i++) {
        const struct rank_use *use = &report->ranks.list.items[i];
        table_add(table, 0, {use->name}, {.amount = use->thread_count},
                  {.amount = use->listener_count}, {.amount = use->usage.busy},
                  {.real = usage_efficiency(use->usage)}, {.real = use->thread_efficiency});
    }
    if (!ranks_have_threads(report->run))
        buffer_add_text(&table->remarks,
                        "None. They are listed if some rank has several threads. ");
    if (report->ranks.is_estimated)
        buffer_add_text(&table->remarks, "Where only the overview survives, how far a rank's "
                                         "threads ran together is estimated. ");
}

static void word_listeners(struct buffer *text, const struct run *run)
{
    ARRAY(uint32_t) nodes = {0};
    for (uint32_t i = 0; i < run->nodes.count; i++)
        text->failed |= run->nodes.items[i].only_listens && !array_push(&nodes, i);
    if (nodes.count > 0) {
        buffer_add_text(text, ", without ");
        word_names(text, run, nodes.items, nodes.count, WORD_MOST_NAMES - 1);
        buffer_printf(text, ", which only listen%s", nodes.count == 1 ? "s" : "");
    }
    free(nodes.items);
}

void ranks_print_efficiency(const struct report *report, struct prose *prose)
{
    struct buffer *text = &prose->text;
    const struct efficiency by_rank = report->ranks.efficiency;
    if (ranks_have_threads(report->run)) {
        buffer_add_text(text, "That is by thread");
        word_listeners(text, report->run);
        buffer_printf(text,
                      ". By rank, which works while any of its threads does, it is %s%s: load "
                      "balance %s, communication efficiency %s.",
                      report->ranks.is_estimated ? "about " : "", format_percent(by_rank.mean).text,
                      format_percent(by_rank.load_balance).text,
                      format_percent(by_rank.communication).text);
        prose_flush(prose, NULL);
    }
    if (report->run->capabilities.hides_threads) {
        buffer_printf(text,
                      "Some threads could not be seen, so the figures %s. To see OpenMP's, build "
                      "with clang, or run with LLVM's runtime in place of gcc's: "
                      "LD_PRELOAD=libomp.so.5.",
                      ranks_have_threads(report->run) ? "leave them out" : "are of ranks alone");
        prose_flush(prose, NULL);
    }
}

void ranks_write_json(const struct report *report, struct json *json)
{
    const struct efficiency by_rank =
        ranks_have_threads(report->run) ? report->ranks.efficiency : report->efficiency;
    json_real(json, "rank_efficiency", by_rank.mean);
    json_real(json, "rank_load_balance", by_rank.load_balance);
    json_real(json, "rank_communication_efficiency", by_rank.communication);
    json_bool(json, "hides_threads", report->run->capabilities.hides_threads);
}
