#include "host/report/profile_text.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"

#include <string.h>

enum { MOST_IN_SUMMARY = 3, WIDEST_NAME = 32 };

/* Of the window: less than this is not worth a sentence. */
#define LEAST_DOUBT 0.005
#define LEAST_CRITICAL 0.01

static double of_window(const struct report *report, int64_t time)
{
    return (double)time / (double)MAX(report->to - report->from, 1);
}

static double of_running_time(const struct report *report, int64_t time)
{
    return (double)time / (double)MAX(report->functions.busy, 1);
}

static bool is_filtered(const struct report *report)
{
    return report->filter.nodes || report->chosen_tasks;
}

/* ---- The function that holds the run up ---- */

static void word_function(struct buffer *text, const struct function_time *function)
{
    buffer_add_text(text, function->name);
    if (*function->file)
        buffer_printf(text, " (%s)", source_text(function->file, function->line).text);
}

/* NULL if no function with a name has enough of the path to be worth naming. */
static const struct function_time *find_most_critical(const struct report *report)
{
    const struct functions *functions = &report->functions;
    for (size_t i = 0; i < functions->list.count; i++)
        if (!functions->list.items[i].is_other)
            return of_window(report, functions->list.items[i].critical) >= LEAST_CRITICAL
                       ? &functions->list.items[i]
                       : NULL;
    return NULL;
}

static void word_most_critical(struct buffer *text, const struct report *report,
                               const struct function_time *first)
{
    buffer_add_text(text, is_filtered(report) ? "Of those chosen, " : "");
    word_function(text, first);
    buffer_printf(text, " holds the run up most, with %s on the critical path, or %s of the %s",
                  format_time(first->critical).text,
                  format_percent(of_window(report, first->critical)).text,
                  report_is_whole_run(report) ? "run" : "window");
    if (report->run->nodes.count > 1)
        buffer_printf(text, "; %s has the largest part", report_name(report, first->node));
    buffer_add_text(text, ". ");
}

/* One that leads by less than the sampling's error may not be the hotter. */
static bool is_clearly_hotter(const struct function_time *one, const struct function_time *other)
{
    return (double)(one->self - other->self) > hypot((double)one->error, (double)other->error);
}

/* What takes more of the path than the function does, and is no function. */
static void word_rest_of_path(struct buffer *text, const struct report *report,
                              const struct function_time *first)
{
    const struct function_time *top = report->functions.list.items;
    const struct critical_path *path = &report->diagnosis.time_use.path;
    const int64_t *totals = path->totals;
    const double idle = of_window(report, totals[TIME_TRANSFER]) +
                        of_window(report, totals[TIME_BUS_WAIT]) +
                        of_window(report, totals[TIME_SLEEP]);
    if (top->is_other && of_window(report, top->critical) >= LEAST_CRITICAL)
        buffer_printf(text, "More of the path, %s, is in \"" FUNCTION_OTHER "\". ",
                      format_time(top->critical).text);
    if (path->paced > (path->to - path->from) / 2)
        buffer_add_text(text, "A task that keeps to a period sets the pace, so faster code would "
                              "only sleep longer. ");
    else if (idle > 0.5)
        buffer_printf(text,
                      first ? "But %s of the path is transfers and sleep, and in no function. "
                            : "%s of the path is transfers and sleep, and in no function. ",
                      format_percent(idle).text);
}

void profile_word_lead(struct buffer *text, const struct report *report)
{
    const struct function_time *first = find_most_critical(report);
    const struct function_time *hottest = functions_hottest(&report->functions);
    if (!hottest)
        return;
    if (first)
        word_most_critical(text, report, first);
    else
        buffer_printf(text, "%s is known to have 1%% of the critical path. ",
                      is_filtered(report) ? "None of these functions" : "No function");
    if (!first || is_clearly_hotter(hottest, first)) {
        buffer_add_text(text, first ? "It is not the hottest: that is " : "The hottest is ");
        word_function(text, hottest);
        buffer_printf(text, ", with %s of the running time",
                      format_percent(of_running_time(report, hottest->self)).text);
        if (first)
            buffer_printf(text, " but %s on the path",
                          hottest->critical ? format_time(hottest->critical).text : "none");
        buffer_add_text(text, ". ");
    }
    word_rest_of_path(text, report, first);
    const int64_t unexplained = report->diagnosis.time_use.attribution.unexplained;
    if (of_window(report, unexplained) >= LEAST_DOUBT)
        buffer_printf(text, "For %s, nothing shows what held the run up. ",
                      format_time(unexplained).text);
}

/* ---- What the figures lack ---- */

static bool lacks_profile(const struct report *report, uint32_t node)
{
    return filter_takes_node(&report->filter, node) && !report->run->profile.nodes[node].period &&
           (report->usages[node].busy > 0 || report->usages[node].known == 0);
}

size_t profile_count_lacking(const struct report *report)
{
    size_t count = 0;
    for (uint32_t node = 0; node < report->run->nodes.count; node++)
        count += lacks_profile(report, node);
    return count;
}

static void word_lacking(struct buffer *text, const struct report *report)
{
    const size_t count = profile_count_lacking(report);
    uint32_t first = NET_NONE;
    int64_t work = 0;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        if (!lacks_profile(report, node))
            continue;
        first = MIN(first, node);
        work = time_after(work, report->diagnosis.time_use.path.nodes[node].work);
    }
    if (count == 0)
        return;
    buffer_add_text(text, report_name(report, first));
    if (count > 1)
        buffer_printf(text, " and %s more", format_count((int64_t)count - 1).text);
    buffer_add_text(text, count > 1 ? " have no profile, and are left out"
                                    : " has no profile, and is left out");
    if (work > 0)
        buffer_printf(text, ", with %s of work on the critical path", format_time(work).text);
    buffer_add_text(text, ". ");
}

static void word_other(struct buffer *text, const struct report *report)
{
    const struct functions *functions = &report->functions;
    int64_t other = 0;
    for (size_t i = 0; i < functions->list.count; i++)
        other = functions->list.items[i].is_other ? functions->list.items[i].self : other;
    if (functions->spilled > 0)
        buffer_printf(text,
                      "A node's table was full, so %s of the running time is in \"" FUNCTION_OTHER
                      "\"; a larger reserve= has room for more. ",
                      format_percent(of_running_time(report, functions->spilled)).text);
    if (other > functions->spilled)
        buffer_printf(text, "\"" FUNCTION_OTHER "\" has %s of tasks that no sample met. ",
                      format_time(other - functions->spilled).text);
}

static void word_addresses(struct buffer *text, const struct report *report)
{
    int64_t bare = 0;
    for (size_t i = 0; i < report->functions.list.count; i++)
        if (report->functions.list.items[i].is_address)
            bare = time_after(bare, report->functions.list.items[i].self);
    if (bare > 0 && report->run->capabilities.matches_by_tag)
        buffer_printf(text,
                      "%s of the running time is at bare addresses, in functions that have no "
                      "symbols; install their debugging files, and collect the logs again. ",
                      format_percent(of_running_time(report, bare)).text);
    else if (bare > 0)
        buffer_printf(text,
                      "%s of the running time is at bare addresses, which no image names; give "
                      "vpmt-collect the one that the node runs, with --elf, or a "
                      "transputer program's map with --map. ",
                      format_percent(of_running_time(report, bare)).text);
}

static void word_path_doubts(struct buffer *text, const struct report *report)
{
    const struct attribution *attribution = &report->diagnosis.time_use.attribution;
    if (of_window(report, attribution->from_totals) >= LEAST_DOUBT)
        buffer_printf(text,
                      "%s of critical time lies where the logs have no detail, and is estimated "
                      "from the totals. ",
                      format_time(attribution->from_totals).text);
}

void profile_word_limits(struct buffer *text, const struct report *report)
{
    word_lacking(text, report);
    word_other(text, report);
    word_addresses(text, report);
    if (report->functions.without_callers > 0)
        buffer_printf(
            text,
            "For %s of the running time not all callers are known, so a total is the "
            "least that it can be. ",
            format_percent(of_running_time(report, report->functions.without_callers)).text);
    word_path_doubts(text, report);
    if (!report_is_whole_run(report) && report->functions.busy > 0)
        buffer_add_text(text, "Only some samples have their times, so in a window the shares are "
                              "estimates, and may be out by more than +/-. ");
}

/* ---- The summary ---- */

static size_t name_width(const struct function_time *function)
{
    return MIN(text_width(function->name, strlen(function->name)), WIDEST_NAME);
}

static void print_first_few(const struct report *report, struct prose *prose)
{
    const struct functions *functions = &report->functions;
    const struct function_time *shown[MOST_IN_SUMMARY + 1], *hottest = functions_hottest(functions);
    size_t count = 0, width = 0;
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct function_time *each = &functions->list.items[i];
        if (each == hottest ||
            (i < MOST_IN_SUMMARY && (of_window(report, each->critical) >= LEAST_SHARE ||
                                     of_running_time(report, each->self) >= LEAST_SHARE))) {
            shown[count++] = each;
            width = MAX(width, name_width(each));
        }
    }
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&prose->text, "%s%*s  %9s critical, %6s of the running time", shown[i]->name,
                      (int)(width - name_width(shown[i])), "", format_time(shown[i]->critical).text,
                      format_percent(of_running_time(report, shown[i]->self)).text);
        if (i + 1 == count)
            buffer_add_text(&prose->text, "; --profile lists all");
        prose_flush(prose, "");
    }
}

void profile_print_summary(const struct report *report, struct prose *prose)
{
    if (!report->run->profile.nodes)
        return;
    profile_word_lead(&prose->text, report);
    word_lacking(&prose->text, report);
    if (!functions_hottest(&report->functions))
        buffer_add_text(&prose->text, "No sample met a function; let the run go on for longer. ");
    prose_flush(prose, "profile");
    print_first_few(report, prose);
}
