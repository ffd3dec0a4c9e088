#include "host/view/pages/findings_text.h"

#include "base/units.h"
#include "host/analysis/hangs/hangs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STALLS = 100, MOST_UNMATCHED = 10 };

#define LEAST_BLAME 0.01

bool findings_text_init(void *state, struct error *error)
{
    struct findings_page *page = state;
    if (!hangs_find(page->view->trace, &page->stalls, error))
        return false;
    for (size_t i = 0; i < page->stalls.list.count; i++)
        page->cause_count += finding_is_cause(&page->stalls.list.items[i]);
    return true;
}

static void clear_entries(struct findings_page *page)
{
    while (page->entries.count > 0)
        free(page->entries.items[--page->entries.count].text);
    page->lacks_memory = false;
}

void findings_text_free(void *state)
{
    struct findings_page *page = state;
    query_free(&page->query);
    clear_entries(page);
    free(page->entries.items);
    findings_free(&page->stalls);
    diagnosis_free(&page->diagnosis);
}

static void add(struct findings_page *page, struct entry entry, const char *text)
{
    entry.text = strdup(text);
    if (entry.text && array_push(&page->entries, entry))
        return;
    free(entry.text);
    page->lacks_memory = true;
}

static void say(struct findings_page *page, enum entry_kind kind, const char *text)
{
    add(page, (struct entry){kind, .time = RUN_UNKNOWN}, text);
}

static void add_finding(struct findings_page *page, enum entry_kind kind,
                        const struct finding *finding)
{
    add(page,
        (struct entry){kind, .label = finding->kind, .share = finding->severity,
                       .about = {finding->nodes, finding->node_count}, .time = finding->time},
        finding->text);
}

static void add_share(struct findings_page *page, const uint32_t *node, double share,
                      const char *text)
{
    add(page, (struct entry){ENTRY_SHARE, .share = share, .about = {node, 1}, .time = RUN_UNKNOWN},
        text);
}

static struct phrase calm_text(const struct run *run)
{
    size_t counts[NODE_HALTED + 1] = {0};
    for (size_t i = 0; i < run->nodes.count; i++)
        counts[run->nodes.items[i].status]++;
    if (counts[NODE_FINISHED] == run->nodes.count)
        return phrase("Every node finished.");
    struct phrase text = phrase("No deadlock or crash was found. Nodes at the end:");
    const char *comma = "";
    for (enum node_status status = NODE_MISSING; status <= NODE_HALTED; status++) {
        if (counts[status] == 0)
            continue;
        text = phrase("%s%s %s %s", text.text, comma, format_count((int64_t)counts[status]).text,
                      node_status_name(status));
        comma = ",";
    }
    return phrase("%s.", text.text);
}

static void add_findings(struct findings_page *page, const struct findings *findings, size_t count,
                         size_t most)
{
    for (size_t i = 0; i < MIN(count, most); i++) {
        const struct finding *finding = &findings->list.items[i];
        add_finding(page,
                    finding_is_cause(finding)            ? ENTRY_CAUSE
                    : finding->cause == FINDING_NO_CAUSE ? ENTRY_WARNING
                                                         : ENTRY_EFFECT,
                    finding);
    }
    if (count > most)
        say(page, ENTRY_REMARK,
            phrase("And %s more; vpmt-report --all lists them.",
                   format_count((int64_t)(count - most)).text)
                .text);
}

static void add_stalls(struct findings_page *page, const struct run *run)
{
    say(page, ENTRY_HEADING, page->cause_count > 0 ? "Why it stopped" : "How it ended");
    if (page->stalls.list.count == 0)
        say(page, ENTRY_REMARK, calm_text(run).text);
    add_findings(page, &page->stalls, page->stalls.list.count, MOST_STALLS);
}

static void add_bottleneck(struct findings_page *page)
{
    const struct bottleneck *bottleneck = &page->diagnosis.time_use.bottleneck;
    struct buffer text = {0};
    buffer_add_text(&text, "The bottleneck is ");
    if (!diagnosis_word_bottleneck(&text, &page->diagnosis))
        say(page, ENTRY_REMARK, "The logs show no node that held the others up.");
    else if (bottleneck->is_clear)
        add_share(page, &bottleneck->node, bottleneck->share, buffer_text(&text));
    else
        say(page, ENTRY_REMARK, buffer_text(&text));
    page->lacks_memory |= text.failed;
    buffer_free(&text);
}

static void add_blame(struct findings_page *page, const struct run *run)
{
    const struct blame *blame = &page->diagnosis.time_use.blame;
    const double total = blame->total;
    uint32_t node = NET_NONE;
    for (size_t rank = 0; total > 0 && rank < FINDINGS_MOST_BLAMED; rank++) {
        node = page->blamed[rank] = blame_next(blame, run->nodes.count, node);
        if (node == NET_NONE || blame->nodes[node] < total * LEAST_BLAME)
            break;
        const double share = blame->nodes[node] / total;
        add_share(page, &page->blamed[rank], share,
                  phrase("%.200s caused %s of the waiting.", run->nodes.items[node].name,
                         format_percent(share).text)
                      .text);
    }
    if (blame->unseen > total * LEAST_BLAME)
        say(page, ENTRY_REMARK,
            phrase("The logs do not show what caused %s of the waiting.",
                   format_percent(blame->unseen / total).text)
                .text);
}

static void add_unmatched(struct findings_page *page)
{
    if (page->unmatched_count > 0)
        say(page, ENTRY_HEADING, "Calls that were never answered, in the whole run");
    add_findings(page, &page->diagnosis.problems, page->unmatched_count, MOST_UNMATCHED);
}

static void add_rules(struct findings_page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    const size_t first = page->unmatched_count;
    const char *caveat = diagnosis_caveat(diagnosis);
    say(page, ENTRY_HEADING, "Problems, by share of the time in sends and receives");
    if (caveat)
        say(page, ENTRY_REMARK, caveat);
    if (!page->has_applied_rules)
        say(page, ENTRY_REMARK, page->error.text);
    else if (!caveat && diagnosis->problems.list.count == first)
        say(page, ENTRY_REMARK,
            diagnosis->messages->list.count > 0 ? "The rules found none."
                                                : "None: the nodes sent no messages.");
    for (size_t i = first; i < diagnosis->problems.list.count; i++)
        add_finding(page, ENTRY_SHARE, &diagnosis->problems.list.items[i]);
}

static void diagnose(void *context)
{
    struct findings_page *page = context;
    const struct query *query = &page->query;
    const struct filter *window = &query->filter;
    struct diagnosis *diagnosis = &page->diagnosis;
    diagnosis_free(diagnosis);
    if (window->from == window->to)
        page->is_diagnosed = fail(&page->error, QUERY_ENDED_TEXT);
    else if (!query->messages)
        page->is_diagnosed = fail_memory(&page->error);
    else
        page->is_diagnosed = diagnosis_make(diagnosis, page->view->trace, query->messages,
                                            &page->stalls, window->from, window->to, &page->error);
    page->unmatched_count = diagnosis->problems.list.count;
    page->has_applied_rules =
        page->is_diagnosed &&
        (!query->rules || diagnosis_apply_rules(diagnosis, query->rules, &page->error));
}

static void add_performance(struct findings_page *page, const struct run *run)
{
    if (!page->is_diagnosed) {
        say(page, ENTRY_REMARK, page->error.text);
        return;
    }
    add_bottleneck(page);
    add_blame(page, run);
    add_unmatched(page);
    add_rules(page);
}

void findings_text_refresh(struct findings_page *page)
{
    struct view *view = page->view;
    struct query *query = &page->query;
    struct scope scope = scope_of_time(view, view_whole_run(view));
    scope.needs_messages = true;
    if (query_is_due(query, view, scope)) {
        clear_entries(page); /* they point into the old diagnosis */
        query_run(query, view, diagnose, page);
    }
    if (page->entries.count > 0 && page->has_diagnosis_text == query_is_done(query))
        return;
    page->has_diagnosis_text = query_is_done(query);
    clear_entries(page);
    add_stalls(page, view->run);
    const struct filter *window = page->has_diagnosis_text ? &query->counted.filter : &scope.filter;
    say(page, ENTRY_HEADING,
        phrase("Where the time went: %s", scope_time_text(view, window).text).text);
    if (page->has_diagnosis_text)
        add_performance(page, view->run);
    else
        say(page, ENTRY_REMARK, QUERY_WAIT_TEXT);
}
