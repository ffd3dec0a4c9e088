#include "host/report/profile.h"

#include "host/analysis/time/functions.h"

const struct column profile_columns[] = {
    {"function", "function", COLUMN_TEXT}, {"file", "file", COLUMN_TEXT},
    {"line", "line", COLUMN_COUNT},        {"critical_ns", "critical", COLUMN_TIME},
    {"self_ns", "self", COLUMN_TIME},      {"share", "share", COLUMN_SHARE},
    {"error", "+/-", COLUMN_SHARE},        {"error_ns", NULL, COLUMN_TIME},
    {"total_ns", "total", COLUMN_TIME},    {0},
};

void profile_fill(struct table *table, const struct report *report)
{
    struct functions functions;
    table->failed |=
        !functions_sum(&functions, report->run, &report->diagnosis.time_use.attribution,
                       (struct function_filter){0, (uint32_t)report->run->nodes.count,
                                                .nodes = report->filter.nodes});
    for (size_t i = 0; i < functions.list.count; i++) {
        const struct function_time *each = &functions.list.items[i];
        table_add(table, 0, {each->name}, {*each->file ? each->file : NULL},
                  {.amount = each->line ? (int64_t)each->line : RUN_UNKNOWN},
                  {.amount = each->critical}, {.amount = each->self},
                  {.real = (double)each->self / (double)functions.busy},
                  {.real = (double)each->error / (double)functions.busy}, {.amount = each->error},
                  {.amount = each->total});
    }
    functions_free(&functions);
}
