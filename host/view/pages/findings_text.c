#include "host/view/pages/findings_text.h"

#include "base/units.h"
#include "host/analysis/time/buses.h"

#include <stdlib.h>

enum { MOST_FINDINGS = 100, MOST_UNMATCHED = 10, MOST_BUSES = 10 };

#define LEAST_BLAME 0.01

bool findings_text_init(void *state, struct error *error)
{
    struct findings_page *page = state;
    const struct verdict *verdict = &page->view->verdict;
    const struct findings *findings = &verdict->hangs.findings;
    for (size_t i = 0; i < findings->list.count; i++)
        page->cause_count += finding_is_cause(&findings->list.items[i]);
    return verdict_text_make(&page->verdict, verdict, false, error);
}

static void clear_entries(struct findings_page *page)
{
    page->entries.count = 0;
    names_free(&page->texts);
    page->lacks_memory = false;
}

void findings_text_free(void *state)
{
    struct findings_page *page = state;
    query_free(&page->query);
    clear_entries(page);
    free(page->entries.items);
    verdict_text_free(&page->verdict);
    advice_free(&page->advice);
    diagnosis_free(&page->diagnosis);
}

static void add(struct findings_page *page, struct entry entry, const char *text)
{
    entry.text = names_keep(&page->texts, text);
    page->lacks_memory |= page->texts.failed || !array_push(&page->entries, entry);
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

static void add_left_out(struct findings_page *page, size_t count, size_t most)
{
    if (count > most)
        say(page, ENTRY_REMARK,
            phrase("And %s more; vpmt-report --all lists them.",
                   format_count((int64_t)(count - most)).text)
                .text);
}

/* The list scrolls, so it has room for each finding where a report would count some. */
static void add_verdict(struct findings_page *page, const struct verdict *verdict)
{
    const struct findings *findings = &verdict->hangs.findings;
    say(page, ENTRY_HEADING, buffer_text(&page->verdict.headline));
    for (size_t i = 0; i < MIN(findings->list.count, MOST_FINDINGS); i++) {
        const struct finding *finding = &findings->list.items[i];
        add_finding(page,
                    finding_is_cause(finding)            ? ENTRY_CAUSE
                    : finding->cause == FINDING_NO_CAUSE ? ENTRY_WARNING
                                                         : ENTRY_EFFECT,
                    finding);
    }
    add_left_out(page, findings->list.count, MOST_FINDINGS);
    for (size_t i = 0; i < page->verdict.paragraphs.count; i++) {
        const struct verdict_paragraph *paragraph = &page->verdict.paragraphs.items[i];
        const struct node_set group = {paragraph->nodes.items, paragraph->nodes.count};
        if (group.count > 0)
            add(page,
                (struct entry){ENTRY_WARNING, .label = "stack", .about = group,
                               .time = RUN_UNKNOWN},
                paragraph->text);
        else if (!paragraph->finding)
            say(page, ENTRY_REMARK, paragraph->text);
    }
}

static void add_bottleneck(struct findings_page *page)
{
    const struct bottleneck *bottleneck = &page->advice.bottleneck;
    const struct time_use *use = &page->diagnosis.time_use;
    struct buffer text = {0};
    buffer_add_text(&text, "The bottleneck is ");
    if (!advice_word_bottleneck(&text, &page->advice, use))
        say(page, ENTRY_REMARK, "The logs show no node that held the others up.");
    else if (bottleneck->is_clear)
        add_share(page, &bottleneck->node, bottleneck->share, buffer_text(&text));
    else
        say(page, ENTRY_REMARK, buffer_text(&text));
    for (size_t i = 0; i < page->advice.changes.count; i++) {
        const struct advised *advised = &page->advice.changes.items[i];
        if (advised->node == bottleneck->node || advice_is_told_already(&page->advice, advised))
            continue;
        text.size = 0;
        advice_word_change(&text, advised->change, &advised->outcome, use);
        buffer_add_text(&text, ".");
        say(page, ENTRY_REMARK, buffer_text(&text));
    }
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
    if (blame->buses > total * LEAST_BLAME)
        say(page, ENTRY_REMARK,
            phrase("Waiting for %.200s was %s of the waiting.", buses_name(run).text,
                   format_percent(blame->buses / total).text)
                .text);
    if (blame->unseen > total * LEAST_BLAME)
        say(page, ENTRY_REMARK,
            phrase("The logs do not show what caused %s of the waiting.",
                   format_percent(blame->unseen / total).text)
                .text);
    if (blame->unaligned > total * LEAST_BLAME) {
        struct buffer text = {0};
        advice_word_unaligned(&text, blame);
        say(page, ENTRY_REMARK, buffer_text(&text));
        page->lacks_memory |= text.failed;
        buffer_free(&text);
    }
}

static void add_buses(struct findings_page *page, const struct run *run)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    if (run->buses.count > 0)
        say(page, ENTRY_HEADING, "Buses");
    for (size_t i = 0; i < page->built_in_count; i++)
        if (diagnosis->problems.list.items[i].id == FINDING_SATURATED_BUS)
            add_finding(page, ENTRY_SHARE, &diagnosis->problems.list.items[i]);
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(run->buses.count, MOST_BUSES); i++) {
        buffer_clear(&text);
        buses_word_use(&text, diagnosis->trace, &run->buses.items[i], diagnosis->from,
                       diagnosis->to);
        buffer_add_text(&text, ".");
        say(page, ENTRY_REMARK, buffer_text(&text));
    }
    add_left_out(page, run->buses.count, MOST_BUSES);
    page->lacks_memory |= text.failed;
    buffer_free(&text);
}

static void add_unmatched(struct findings_page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < page->built_in_count; i++) {
        const struct finding *problem = &page->diagnosis.problems.list.items[i];
        if (finding_is_advice(problem) || !diagnosis_is_news(&page->diagnosis, problem))
            continue;
        if (count == 0)
            say(page, ENTRY_HEADING, "Calls that were never answered, in the whole run");
        if (count++ < MOST_UNMATCHED)
            add_finding(page, ENTRY_CAUSE, problem);
    }
    add_left_out(page, count, MOST_UNMATCHED);
}

static void add_rules(struct findings_page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    const size_t first = page->built_in_count;
    const char *caveat = diagnosis_caveat(diagnosis);
    say(page, ENTRY_HEADING, "Problems, by share of the time in sends and receives");
    if (caveat)
        say(page, ENTRY_REMARK, caveat);
    if (!page->has_applied_rules)
        say(page, ENTRY_REMARK, page->error.text);
    else if (!caveat && diagnosis->problems.list.count == first)
        say(page, ENTRY_REMARK,
            diagnosis->checks.has_calls ? "The rules found none."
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
    advice_free(&page->advice);
    diagnosis_free(diagnosis);
    if (window->from == window->to)
        page->is_diagnosed = fail(&page->error, QUERY_ENDED_TEXT);
    else
        page->is_diagnosed =
            diagnosis_make(diagnosis, &page->view->verdict, window->from, window->to, &page->error);
    struct predictor predictor = {.use = &diagnosis->time_use};
    if (page->is_diagnosed && !verdict_has_failed(&page->view->verdict))
        page->is_diagnosed = advice_find(&page->advice, &predictor, &page->error);
    predictor_free(&predictor);
    page->built_in_count = diagnosis->problems.list.count;
    page->has_applied_rules =
        page->is_diagnosed &&
        (!query->rules ||
         diagnosis_apply_rules(diagnosis, query->rules, RULES_DEFAULT_MEMORY, &page->error));
}

/* Below a hang, blame would read as its cause, so there it is only for a range that the user marks.
 */
static bool shows_time(const struct view *view)
{
    return !verdict_has_failed(&view->verdict) || view_has_marked(view);
}

static void add_performance(struct findings_page *page, const struct run *run)
{
    if (!page->is_diagnosed) {
        say(page, ENTRY_REMARK, page->error.text);
        return;
    }
    const bool gives_advice = !verdict_has_failed(&page->view->verdict);
    if (gives_advice)
        add_bottleneck(page);
    if (shows_time(page->view)) {
        add_blame(page, run);
        add_buses(page, run);
    }
    add_unmatched(page);
    if (gives_advice)
        add_rules(page);
}

void findings_text_refresh(struct findings_page *page)
{
    struct view *view = page->view;
    struct query *query = &page->query;
    const struct scope scope = scope_of_time(view, view_whole_run(view));
    if (query_is_due(query, view, scope)) {
        clear_entries(page); /* they point into the old diagnosis */
        query_run(query, view, diagnose, page);
    }
    if (page->entries.count > 0 && page->has_diagnosis_text == query_is_done(query))
        return;
    page->has_diagnosis_text = query_is_done(query);
    clear_entries(page);
    add_verdict(page, &view->verdict);
    const struct filter *window = page->has_diagnosis_text ? &query->counted.filter : &scope.filter;
    if (shows_time(view))
        say(page, ENTRY_HEADING,
            phrase("Where the time went: %s", scope_time_text(view, window).text).text);
    if (page->has_diagnosis_text)
        add_performance(page, view->run);
    else
        say(page, ENTRY_REMARK, QUERY_WAIT_TEXT);
}
