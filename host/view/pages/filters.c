/* The keys that choose what the matrix and the histogram count. */
#include "base/units.h"
#include "host/view/pages/pages.h"
#include "host/view/widgets/prompt.h"

#include <string.h>

/* Turns to a page on which the change can be seen. */
static void show_counting_page(struct view *view)
{
    if (view->page != &histogram_page)
        view->page = &matrix_page;
}

static void switch_measure(struct key_press press)
{
    press.view->options.counts_time ^= press.view->page == &histogram_page;
    press.view->options.counts_messages ^= press.view->page == &matrix_page;
    show_counting_page(press.view);
}

static void toggle_selected(struct key_press press)
{
    press.view->options.only_selected ^= true;
    show_counting_page(press.view);
}

static bool accept_tag(struct view *view, const char *answer, struct error *error)
{
    int64_t tag = 0;
    if (*answer && !parse_integer(answer, &tag, error))
        return false;
    view->options.filter.has_tag = *answer;
    view->options.filter.tag = tag;
    return true;
}

static void ask_for_tag(struct key_press press)
{
    static const struct question question = {"Count only messages with this tag",
                                             "A whole number; leave it empty for every tag", NULL,
                                             accept_tag};
    press.view->page = &matrix_page;
    prompt_open(press.view, &question, "");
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
    struct filter *filter = &view->options.filter;
    filter->has_sizes = *first.text || *last;
    filter->least_bytes = least;
    filter->most_bytes = most;
    return true;
}

static void ask_for_sizes(struct key_press press)
{
    static const struct question question = {
        "Count only messages of these sizes",
        "Such as 512, 64..1K or 1K..; leave it empty for every size", NULL, accept_sizes};
    press.view->page = &matrix_page;
    prompt_open(press.view, &question, "");
}

static void clear_filters(struct key_press press)
{
    press.view->options.only_selected = false;
    press.view->options.filter = (struct filter){0};
}

const struct binding filter_keys[] = {
    {"b", switch_measure, 0, "By bytes or messages; by count or time"},
    {"n", toggle_selected, 0, "Count only the selected nodes"},
    {"#", ask_for_tag, 0, "Filter the matrix by tag or size"},
    {"B", ask_for_sizes, 0, NULL},
    {"x", clear_filters, 0, "Clear the filters"},
    {0},
};
