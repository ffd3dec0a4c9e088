#include "host/report/compare_profiles.h"

#include "base/units.h"
#include "host/report/profile_text.h"

#include <stdlib.h>

enum { RUN };

static const struct column columns[] = {
    [RUN] = {"run", "run", COLUMN_TEXT},
    {"function", "function", COLUMN_TEXT},
    {"file", "file", COLUMN_TEXT},
    {"critical_before_ns", "critical", COLUMN_TIME},
    {"critical_ns", "now", COLUMN_TIME},
    {"critical_change_ns", "change", COLUMN_CHANGE},
    {"self_before_ns", "self", COLUMN_TIME},
    {"self_ns", "now", COLUMN_TIME},
    {"self_change_ns", "change", COLUMN_CHANGE},
    {"error_ns", NULL, COLUMN_TIME},
    {"judgement", "", COLUMN_TEXT},
    {0},
};

struct times {
    int64_t before, after;
    double variance; /* of their difference, in the measure of a function's `error` */
};

struct pair {
    const char *name, *file;
    struct times self, critical;
};

struct pairs {
    ARRAY(struct pair) list;
    struct names keys;
};

/* Lines move between builds, so only the name and the file count. NULL if memory runs out. */
static struct pair *find_pair(struct pairs *pairs, const struct function_time *function)
{
    char *key = string_printf("%s/%s", function->file, function->name);
    const uint32_t number = key ? names_add(&pairs->keys, key) : 0;
    free(key);
    if (number > pairs->list.count &&
        !array_push(&pairs->list, (struct pair){function->name, .file = function->file}))
        return NULL;
    return number ? &pairs->list.items[number - 1] : NULL;
}

static void add_time(struct times *times, bool is_after, int64_t time, double variance)
{
    int64_t *sum = is_after ? &times->after : &times->before;
    *sum = time_after(*sum, time);
    times->variance += variance;
}

/* The critical time rests on a like part of the samples. */
static bool add_functions(struct pairs *pairs, const struct functions *functions, bool is_after)
{
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct function_time *each = &functions->list.items[i];
        if (each->self == 0)
            continue;
        struct pair *pair = find_pair(pairs, each);
        if (!pair)
            return false;
        const double variance = (double)each->error * (double)each->error;
        add_time(&pair->self, is_after, each->self, variance);
        add_time(&pair->critical, is_after, each->critical,
                 variance * (double)each->critical / (double)each->self);
    }
    return true;
}

static int64_t change_of(struct times times)
{
    return times.after - times.before;
}

static bool is_clear(struct times times)
{
    return fabs((double)change_of(times)) > sqrt(times.variance);
}

static const char *judge(const struct pair *pair)
{
    if (is_clear(pair->self))
        return change_of(pair->self) > 0 ? "more" : "less";
    if (is_clear(pair->critical))
        return change_of(pair->critical) > 0 ? "more critical" : "less critical";
    return "within error";
}

static void add_run(struct table *table, const struct report *first, const struct report *report)
{
    struct pairs pairs = {0};
    table->failed |= !add_functions(&pairs, &first->functions, false) ||
                     !add_functions(&pairs, &report->functions, true);
    for (size_t i = 0; i < pairs.list.count; i++) {
        const struct pair *pair = &pairs.list.items[i];
        const struct times self = pair->self, critical = pair->critical;
        table_add(table, MAX(llabs(change_of(self)), llabs(change_of(critical))), {report->path},
                  {pair->name}, {*pair->file ? pair->file : NULL}, {.amount = critical.before},
                  {.amount = critical.after}, {.amount = change_of(critical)},
                  {.amount = self.before}, {.amount = self.after}, {.amount = change_of(self)},
                  {.amount = llround(fmin(sqrt(self.variance), 0x1p62))}, {judge(pair)});
    }
    free(pairs.list.items);
    names_free(&pairs.keys);
}

static bool has_bare_addresses(const struct functions *functions)
{
    for (size_t i = 0; i < functions->list.count; i++)
        if (functions->list.items[i].is_address && functions->list.items[i].self > 0)
            return true;
    return false;
}

/* What would make a change seem larger or smaller than it is. */
static void word_limits(struct buffer *text, const struct report *report)
{
    if (!report->run->profile.nodes) {
        buffer_printf(text, "%s has no profile; " PROFILE_REMEDY ". ", report->path);
        return;
    }
    const size_t lacking = profile_count_lacking(report);
    if (lacking > 0)
        buffer_printf(text, "%s has no profile of %s node%s. ", report->path,
                      format_count((int64_t)lacking).text, plural(lacking));
    if (report->functions.spilled > 0)
        buffer_printf(text, "A table of %s was full, so its \"" FUNCTION_OTHER "\" hides %s. ",
                      report->path, format_time(report->functions.spilled).text);
    if (has_bare_addresses(&report->functions))
        buffer_printf(text, "%s has bare addresses, which match only in the same build. ",
                      report->path);
}

void compare_profiles(struct table *table, const struct report *reports, size_t count)
{
    table->columns = columns;
    table->hidden_columns = count == 2 ? 1U << RUN : 0;
    for (size_t i = 0; i < count; i++) {
        word_limits(&table->remarks, &reports[i]);
        if (i > 0 && reports->run->profile.nodes && reports[i].run->profile.nodes)
            add_run(table, reports, &reports[i]);
    }
}
