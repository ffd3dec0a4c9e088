/* The keys that choose what the matrix and the histogram count. */
#include "base/units.h"
#include "host/view/pages/pages.h"
#include "host/view/widgets/prompt.h"

#include <string.h>

/* A filter must not change out of sight. */
static void show_counting_page(struct view *view)
{
    if (view->graph.page != PAGE_HISTOGRAM)
        view->graph.page = PAGE_MATRIX;
}

void pages_switch_measure(struct view *view, double unused)
{
    (void)unused;
    view->choices.counts_time ^= view->graph.page == PAGE_HISTOGRAM;
    view->choices.counts_messages ^= view->graph.page == PAGE_MATRIX;
    show_counting_page(view);
}

void pages_toggle_selected(struct view *view, double unused)
{
    (void)unused;
    view->choices.only_selected = !view->choices.only_selected;
    show_counting_page(view);
}

static bool accept_tag(struct view *view, const char *answer, struct error *error)
{
    int64_t tag = 0;
    if (*answer && !parse_integer(answer, &tag, error))
        return false;
    view->choices.filter.has_tag = *answer;
    view->choices.filter.tag = tag;
    return true;
}

void pages_ask_for_tag(struct view *view, double unused)
{
    static const struct question question = {"Count only messages with this tag",
                                             "A whole number; leave it empty for every tag", NULL,
                                             accept_tag};
    (void)unused;
    view->graph.page = PAGE_MATRIX;
    prompt_open(view, &question, "");
}

static bool accept_sizes(struct view *view, const char *answer, struct error *error)
{
    const char *dots = strstr(answer, "..");
    const struct phrase first =
        phrase("%.*s", (int)(dots ? (size_t)(dots - answer) : strlen(answer)), answer);
    const char *last = dots ? dots + 2 : answer;
    int64_t least = 0, most = INT64_MAX;
    if ((*first.text && !parse_size(first.text, &least, error)) ||
        (*last && !parse_size(last, &most, error)))
        return false;
    if (least > most)
        return fail(error, "put the smaller size first, as in 64..1K");
    struct filter *filter = &view->choices.filter;
    filter->has_sizes = *first.text || *last;
    filter->least_bytes = least;
    filter->most_bytes = most;
    return true;
}

void pages_ask_for_sizes(struct view *view, double unused)
{
    static const struct question question = {
        "Count only messages of these sizes",
        "Such as 512, 64..1K or 1K..; leave it empty for every size", NULL, accept_sizes};
    (void)unused;
    view->graph.page = PAGE_MATRIX;
    prompt_open(view, &question, "");
}

void pages_clear_filters(struct view *view, double unused)
{
    (void)unused;
    view->choices.only_selected = false;
    view->choices.filter = (struct filter){0};
}
