#include "host/view/network/search.h"

#include "base/any_case.h"
#include "base/text.h"

#include <string.h>

static uint32_t next_match(const struct run *run, const char *pattern, uint32_t from)
{
    for (uint32_t node = from; node < run->nodes.count; node++)
        if (any_case_matches(pattern, run->nodes.items[node].name))
            return node;
    return NET_NONE;
}

static bool fail_to_find(const struct view *view, const char *typed, struct error *error)
{
    const struct run *run = view->run;
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < run->nodes.count; i++)
        suggestion_offer(&suggestion, run->nodes.items[i].name);
    if (suggestion.best)
        return fail(error, "%s has no node '%s'; did you mean '%s'?", view->title, typed,
                    suggestion.best);
    return fail(error, "%s has no node '%s'; its nodes have names like '%s'", view->title, typed,
                run->nodes.items[run->nodes.count - 1].name);
}

bool search_select(struct view *view, const char *pattern, struct error *error)
{
    const struct run *run = view->run;
    uint32_t node = run_find_node(run, pattern);
    if (node != NET_NONE) {
        selection_add(&view->selection, node);
        return true;
    }
    node = next_match(run, pattern, 0);
    if (node == NET_NONE)
        return fail_to_find(view, pattern, error);
    for (; node != NET_NONE; node = next_match(run, pattern, node + 1))
        selection_add(&view->selection, node);
    return true;
}

static struct phrase anywhere(const char *text)
{
    return phrase(strpbrk(text, "*?") ? "%s" : "*%s*", text);
}

static void suggest(struct view *view, const char *text)
{
    const struct run *run = view->run;
    const struct phrase pattern = anywhere(text);
    for (uint32_t node = next_match(run, pattern.text, 0); node != NET_NONE;
         node = next_match(run, pattern.text, node + 1))
        prompt_offer(&view->prompt, run->nodes.items[node].name);
}

static bool accept(struct view *view, const char *answer, struct error *error)
{
    const struct run *run = view->run;
    if (!*answer)
        return true;
    const bool is_whole = next_match(run, answer, 0) != NET_NONE;
    const struct phrase pattern = is_whole ? phrase("%s", answer) : anywhere(answer);
    if (next_match(run, pattern.text, 0) == NET_NONE)
        return fail_to_find(view, answer, error);
    selection_clear(&view->selection);
    view->reveals_selection = true;
    return search_select(view, pattern.text, error);
}

const struct question search_question = {
    "Find nodes", "Return selects the node, or all that match. * is any text, ? any character",
    suggest, accept};
