#include "host/analysis/verdict_text.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/history.h"
#include "host/analysis/verdict_stacks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 3, MOST_OF_A_STATUS = 2, USUAL_LINE_BYTES = 86 };

struct composer {
    struct verdict_text *text;
    const struct verdict *verdict;
    const struct run *run;
    bool shows_all;
    const struct finding **finding_of; /* for each node, one that says how it ended; or NULL */
    uint32_t *chosen;                  /* room for every node */
    struct buffer next;                /* the paragraph that is being worded */
    size_t line_count;
    bool failed;
};

static size_t estimate_lines(const char *text)
{
    return 1 + strlen(text) / USUAL_LINE_BYTES;
}

static void end_paragraph(struct composer *composer, const char *label,
                          const struct finding *finding)
{
    struct buffer *next = &composer->next;
    composer->line_count += estimate_lines(buffer_text(next));
    if (!next->failed &&
        array_push(&composer->text->paragraphs,
                   (struct verdict_paragraph){label, next->data, .finding = finding}))
        *next = (struct buffer){0};
    else
        composer->failed = true;
}

static void word_headline(struct buffer *text, const struct verdict *verdict)
{
    static const char *const endings[] = {
        [ENDING_HALTED] = "Halted",
        [ENDING_DEADLOCK] = "Deadlock",
        [ENDING_SPINNING] = "Possibly spinning",
        [ENDING_STALLED] = "Stalled",
        [ENDING_STUCK] = "Stuck",
        [ENDING_RUNNING] = "Still running",
        [ENDING_FROZEN] = "Frozen",
        [ENDING_UNKNOWN] = "Cannot tell",
        [ENDING_LEFT_WAITING] = "Left waiting",
        [ENDING_INCOMPLETE] = "Incomplete",
        [ENDING_FINISHED] = "Finished",
    };
    const char *ending = endings[verdict->ending];
    if (verdict->ending == ENDING_FINISHED && verdict->run->misuses.count > 0)
        ending = findings_have(&verdict->hangs.findings, FINDING_MISUSE)
                     ? "Misused MPI, but finished"
                     : "Had unexpected messages, but finished";
    buffer_printf(text, "%s after %s", ending, format_time(verdict->run->duration).text);
    if (*verdict->run->origin)
        buffer_printf(text, " (%s)", verdict->run->origin);
    buffer_add_text(text, ": ");
    word_statuses(text, verdict->run);
    buffer_add_text(text, ".");
}

static bool leads_group(const struct finding *finding)
{
    return finding->cause == FINDING_NO_CAUSE && finding->id != FINDING_INCOMPLETE;
}

static struct task_place place_of(const struct run *run, const struct finding *finding)
{
    return place_of_task(run, finding->task_count > 0
                                  ? finding->tasks[0]
                                  : (struct task_ref){finding->nodes[0], NET_NONE});
}

static const char *task_name_of(const struct run *run, const struct finding *finding)
{
    const bool is_named = finding->task_count > 0 && finding->tasks->task != NET_NONE;
    return is_named ? run_task(run, *finding->tasks)->name : "";
}

static bool are_alike(const struct run *run, const struct finding *a, const struct finding *b)
{
    if (a->id == FINDING_MISUSE || a->id == FINDING_UNEXPECTED_PAIR)
        return a == b;
    const struct run_node *first = &run->nodes.items[a->nodes[0]];
    const struct run_node *second = &run->nodes.items[b->nodes[0]];
    const struct task_place here = place_of(run, a), there = place_of(run, b);
    return a->id == b->id && strcmp(first->reason, second->reason) == 0 &&
           here.stack == there.stack && strcmp(here.source, there.source) == 0 &&
           strcmp(task_name_of(run, a), task_name_of(run, b)) == 0;
}

/* The nodes of `incomplete` are listed later, as missing. */
static void add_finding(struct composer *composer, const struct finding *finding)
{
    buffer_add_text(&composer->next, finding->text);
    end_paragraph(composer, finding->kind, finding);
    if (!composer->shows_all || finding->task_count <= 1 || finding_is_incident(finding))
        return;
    for (size_t i = 0; i < finding->task_count; i++) {
        word_task_ending(&composer->next, composer->run, finding->tasks[i]);
        end_paragraph(composer, "", finding);
    }
}

/* Adds a cause with the nodes behind it, names the causes like it, and counts them all. */
static size_t add_group(struct composer *composer, const struct findings *findings, size_t index)
{
    const struct finding *items = findings->list.items;
    add_finding(composer, &items[index]);
    size_t count = 0, nodes = 0;
    for (size_t i = index + 1; i < findings->list.count; i++) {
        if (items[i].cause == index) {
            add_finding(composer, &items[i]);
        } else if (leads_group(&items[i]) && are_alike(composer->run, &items[index], &items[i])) {
            count++;
            const bool is_new = nodes == 0 || composer->chosen[nodes - 1] != items[i].nodes[0];
            if (is_new && nodes < composer->run->nodes.count)
                composer->chosen[nodes++] = items[i].nodes[0];
        }
    }
    if (count > 0) {
        buffer_printf(&composer->next, "%s more like it, at ", format_count((int64_t)count).text);
        word_names(&composer->next, composer->run, composer->chosen, nodes, WORD_MOST_NAMES);
        end_paragraph(composer, items[index].kind, &items[index]);
    }
    return count + 1;
}

static void add_groups(struct composer *composer, const struct findings *findings)
{
    const struct finding *shown[MOST_GROUPS], *left_out = NULL;
    size_t shown_count = 0, cause_count = 0, covered_count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (!leads_group(finding))
            continue;
        cause_count++;
        bool is_due = shown_count < MOST_GROUPS && composer->line_count < VERDICT_ROOMY_LINES;
        for (size_t j = 0; is_due && j < shown_count; j++)
            is_due = !are_alike(composer->run, shown[j], finding);
        if (is_due) {
            shown[shown_count++] = finding;
            covered_count += add_group(composer, findings, i);
        } else {
            left_out = finding;
        }
    }
    if (cause_count > covered_count) {
        word_left_out(&composer->next, cause_count - covered_count, "cause");
        end_paragraph(composer, "", left_out);
    }
}

static void add_findings(struct composer *composer, const struct findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (composer->shows_all || finding->id == FINDING_INCOMPLETE)
            add_finding(composer, finding);
        /* The finding of a reset does not say how the node ended. */
        const bool tells_ending = finding->id != FINDING_HALTED && !finding_is_incident(finding) &&
                                  finding->id != FINDING_INCOMPLETE;
        for (size_t j = 0; tells_ending && j < finding->node_count; j++)
            composer->finding_of[finding->nodes[j]] = finding;
    }
    if (!composer->shows_all)
        add_groups(composer, findings);
}

static void add_stacks(struct composer *composer)
{
    verdict_paragraphs *paragraphs = &composer->text->paragraphs;
    const size_t first = paragraphs->count;
    composer->failed |= !verdict_add_stacks(paragraphs, composer->verdict, composer->shows_all);
    for (size_t i = first; i < paragraphs->count; i++)
        composer->line_count += estimate_lines(paragraphs->items[i].text);
}

/* It may be a server that was not needed, so this is no finding. */
static void add_silent_peers(struct composer *composer)
{
    for (uint32_t node = 0; node < composer->run->nodes.count; node++) {
        const uint32_t peer =
            composer->finding_of[node]
                ? NET_NONE
                : history_silent_peer(composer->verdict->trace, (struct task_ref){node, NET_NONE});
        if (peer == NET_NONE)
            continue;
        word_silent_peer(&composer->next, composer->run, node, peer);
        end_paragraph(composer, "check", NULL);
        if (!composer->shows_all)
            return;
    }
}

/* Nodes with a timer come first, since the others may be waiting for them. */
static void add_endings(struct composer *composer, enum node_status status)
{
    const struct run *run = composer->run;
    size_t count = 0;
    for (int has_timer = 1; has_timer >= 0; has_timer--)
        for (uint32_t i = 0; i < run->nodes.count; i++)
            if (run->nodes.items[i].status == status && !composer->finding_of[i] &&
                run_waits_for(run, &run->nodes.items[i], WAIT_TIMER) == has_timer)
                composer->chosen[count++] = i;
    const bool has_room = composer->line_count < VERDICT_ROOMY_LINES;
    const bool tells_why =
        status == NODE_BLOCKED && composer->verdict->hangs.findings.list.count == 0;
    const size_t most = has_room ? MOST_OF_A_STATUS : tells_why;
    /* One more takes no more room than the line that would name it. */
    const size_t shown = composer->shows_all || count <= most + 1 ? count : most;
    for (size_t i = 0; i < shown; i++) {
        word_ending(&composer->next, run, composer->chosen[i]);
        end_paragraph(composer, node_status_name(status), NULL);
    }
    if (shown < count) {
        buffer_add_text(&composer->next, shown > 0 ? "also " : "");
        word_names(&composer->next, run, composer->chosen + shown, count - shown, WORD_MOST_NAMES);
        end_paragraph(composer, shown > 0 ? "" : node_status_name(status), NULL);
    }
}

bool verdict_text_make(struct verdict_text *text, const struct verdict *verdict, bool shows_all,
                       struct error *error)
{
    const size_t count = verdict->run->nodes.count;
    struct composer composer = {text,
                                verdict,
                                verdict->run,
                                shows_all,
                                .finding_of = calloc(count, sizeof(void *)),
                                .chosen = calloc(count, sizeof *composer.chosen)};
    const bool has_room = composer.finding_of && composer.chosen;
    *text = (struct verdict_text){0};
    if (has_room) {
        word_headline(&text->headline, verdict);
        composer.line_count = estimate_lines(buffer_text(&text->headline));
        add_findings(&composer, &verdict->hangs.findings);
        add_stacks(&composer);
        add_endings(&composer, NODE_BLOCKED);
        add_silent_peers(&composer);
        add_endings(&composer, NODE_RUNNING);
        add_endings(&composer, NODE_MISSING);
    }
    free((void *)composer.finding_of);
    free(composer.chosen);
    buffer_free(&composer.next);
    return (has_room && !composer.failed && !text->headline.failed) || fail_memory(error);
}

void verdict_text_free(struct verdict_text *text)
{
    buffer_free(&text->headline);
    for (size_t i = 0; i < text->paragraphs.count; i++) {
        free(text->paragraphs.items[i].text);
        free(text->paragraphs.items[i].nodes.items);
    }
    free(text->paragraphs.items);
    *text = (struct verdict_text){0};
}
