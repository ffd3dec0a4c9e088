/* The first lines of a report: how the run ended, and how far its record can be trusted. */
#include "host/report/report.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/history.h"

#include <stdlib.h>
#include <string.h>

enum { STATUS_COUNT = NODE_HALTED + 1, MOST_GROUPS = 3, MOST_OF_A_KIND = 2, MOST_NAMES = 4 };

/* After so many lines, what is left is only summed up. */
enum { ROOMY_LINES = 7 };

/* And after so many, good news is left out. */
enum { CROWDED_LINES = 11 };

enum { LABEL_WIDTH = 9 };

struct verdict {
    const struct report *report;
    const struct run *run;
    bool shows_all;
    struct prose *prose;
    struct buffer *line;               /* the prose's */
    const struct finding **finding_of; /* for each node, one that says how it ended; or NULL */
    uint32_t *chosen;                  /* room for every node */
};

/* A single item is shown in place of the line that would say that it is left out. */
static size_t shown_of(const struct verdict *verdict, size_t count)
{
    const size_t most = verdict->prose->line_count < ROOMY_LINES ? MOST_OF_A_KIND : 0;
    return verdict->shows_all || count <= most + 1 ? count : most;
}

static void print_left_out(struct verdict *verdict, size_t count, const char *thing)
{
    if (count == 0)
        return;
    buffer_printf(verdict->line, "and %s more %s%s; --all lists them",
                  format_count((int64_t)count).text, thing, plural(count));
    prose_flush(verdict->prose, "");
}

static const char *headline(const struct report *report, const size_t *counts)
{
    const struct findings *findings = &report->findings;
    if (counts[NODE_HALTED] > 0)
        return "Halted";
    if (findings_have(findings, FINDING_DEADLOCK))
        return "Deadlock";
    if (findings_have(findings, FINDING_SPINNING))
        return "Possibly spinning";
    if (findings_have(findings, FINDING_STARVED) || findings_have(findings, FINDING_UNWIRED))
        return "Stuck";
    if (report_is_still_running(report))
        return "Still running";
    if (report_first_frozen(report))
        return "Frozen";
    if (findings_have(findings, FINDING_UNKNOWN))
        return "Cannot tell";
    for (size_t i = 0; i < report->run->waits.count; i++)
        if (report->run->waits.items[i].role != ROLE_SERVER)
            return "Left waiting";
    return counts[NODE_MISSING] > 0 || findings_have(findings, FINDING_INCOMPLETE) ? "Incomplete"
                                                                                   : "Finished";
}

static void print_headline(const struct verdict *verdict)
{
    static const enum node_status order[] = {NODE_HALTED, NODE_BLOCKED, NODE_RUNNING, NODE_MISSING,
                                             NODE_FINISHED};
    const struct run *run = verdict->run;
    size_t counts[STATUS_COUNT] = {0};
    for (size_t i = 0; i < run->nodes.count; i++)
        counts[run->nodes.items[i].status]++;
    buffer_printf(verdict->line, "%s after %s", headline(verdict->report, counts),
                  format_time(run->duration).text);
    if (*run->origin)
        buffer_printf(verdict->line, " (%s)", run->origin);
    bool is_first = true;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const size_t count = counts[order[i]];
        if (count == 0)
            continue;
        buffer_printf(verdict->line, "%s %s", is_first ? ":" : ",",
                      format_count((int64_t)count).text);
        if (is_first)
            buffer_printf(verdict->line, " node%s", plural(count));
        buffer_printf(verdict->line, " %s", node_status_name(order[i]));
        is_first = false;
    }
    buffer_add_text(verdict->line, ".");
    prose_flush(verdict->prose, NULL);
}

static bool leads_group(const struct finding *finding)
{
    return finding->cause == FINDING_NO_CAUSE && finding->id != FINDING_INCOMPLETE;
}

static const char *place_of(const struct run *run, const struct run_node *node)
{
    return node->wait_count > 0 ? run->waits.items[node->first_wait].source : node->source;
}

static bool are_alike(const struct run *run, const struct finding *a, const struct finding *b)
{
    const struct run_node *first = &run->nodes.items[a->nodes[0]];
    const struct run_node *second = &run->nodes.items[b->nodes[0]];
    return a->id == b->id && strcmp(first->reason, second->reason) == 0 &&
           strcmp(place_of(run, first), place_of(run, second)) == 0;
}

static void print_finding(struct verdict *verdict, const struct finding *finding)
{
    prose_say(verdict->prose, finding->kind, finding->text);
    if (!verdict->shows_all || finding->node_count == 1)
        return;
    for (size_t i = 0; i < finding->node_count; i++) {
        word_ending(verdict->line, verdict->run, finding->nodes[i]);
        prose_flush(verdict->prose, "");
    }
}

/* Prints a cause with the nodes behind it, names the causes like it, and counts them all. */
static size_t print_group(struct verdict *verdict, const struct findings *findings, size_t index)
{
    const struct finding *items = findings->list.items;
    print_finding(verdict, &items[index]);
    size_t count = 0;
    for (size_t i = index + 1; i < findings->list.count; i++) {
        if (items[i].cause == index)
            print_finding(verdict, &items[i]);
        else if (leads_group(&items[i]) && are_alike(verdict->run, &items[index], &items[i]) &&
                 count < verdict->run->nodes.count)
            verdict->chosen[count++] = items[i].nodes[0];
    }
    if (count > 0) {
        buffer_printf(verdict->line, "%s more like it, at ", format_count((int64_t)count).text);
        word_names(verdict->line, verdict->run, verdict->chosen, count, MOST_NAMES);
        prose_flush(verdict->prose, items[index].kind);
    }
    return count + 1;
}

static void print_groups(struct verdict *verdict, const struct findings *findings)
{
    const struct finding *shown[MOST_GROUPS];
    size_t shown_count = 0, cause_count = 0, covered_count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (!leads_group(finding))
            continue;
        cause_count++;
        bool is_due = shown_count < MOST_GROUPS && verdict->prose->line_count < ROOMY_LINES;
        for (size_t j = 0; is_due && j < shown_count; j++)
            is_due = !are_alike(verdict->run, shown[j], finding);
        if (is_due) {
            shown[shown_count++] = finding;
            covered_count += print_group(verdict, findings, i);
        }
    }
    print_left_out(verdict, cause_count - covered_count, "cause");
}

static void print_findings(struct verdict *verdict)
{
    const struct findings *findings = &verdict->report->findings;
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (finding->id == FINDING_INCOMPLETE) { /* its nodes are listed as missing */
            prose_say(verdict->prose, finding->kind, finding->text);
            continue;
        }
        if (verdict->shows_all)
            print_finding(verdict, finding);
        /* The finding of a reset does not say how the node ended. */
        for (size_t j = 0; finding->id != FINDING_HALTED && j < finding->node_count; j++)
            verdict->finding_of[finding->nodes[j]] = finding;
    }
    if (!verdict->shows_all)
        print_groups(verdict, findings);
}

/* It may be a server that was not needed, so this is no finding. */
static void print_doubts(struct verdict *verdict)
{
    const struct run *run = verdict->run;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct finding *finding = verdict->finding_of[node];
        const uint32_t peer = finding && finding->id != FINDING_LEFT_WAITING
                                  ? NET_NONE
                                  : history_silent_peer(verdict->report->trace, node);
        if (peer == NET_NONE)
            continue;
        buffer_printf(verdict->line,
                      "%s waits for %s, which finished with no send on record on that link; "
                      "is a send missing, or the link wrong?",
                      run->nodes.items[node].name, run->nodes.items[peer].name);
        prose_flush(verdict->prose, "check");
        if (!verdict->shows_all)
            return;
    }
}

/* Nodes with a timer come first, since the others may be waiting for them. */
static void print_endings(struct verdict *verdict, enum node_status status)
{
    const struct run *run = verdict->run;
    size_t count = 0;
    for (int has_timer = 1; has_timer >= 0; has_timer--)
        for (uint32_t i = 0; i < run->nodes.count; i++)
            if (run->nodes.items[i].status == status && !verdict->finding_of[i] &&
                run_waits_for(run, &run->nodes.items[i], WAIT_TIMER) == has_timer)
                verdict->chosen[count++] = i;
    const size_t shown = shown_of(verdict, count);
    for (size_t i = 0; i < shown; i++) {
        word_ending(verdict->line, verdict->run, verdict->chosen[i]);
        prose_flush(verdict->prose, node_status_name(status));
    }
    if (shown < count) {
        buffer_add_text(verdict->line, shown > 0 ? "also " : "");
        word_names(verdict->line, verdict->run, verdict->chosen + shown, count - shown, MOST_NAMES);
        prose_flush(verdict->prose, shown > 0 ? "" : node_status_name(status));
    }
}

static bool is_sampled(const struct run_node *node)
{
    return node->sample_period > 0;
}

static void print_names(struct verdict *verdict, const char *label,
                        bool (*is_chosen)(const struct run_node *), const char *remark)
{
    size_t count = 0;
    for (uint32_t i = 0; i < verdict->run->nodes.count; i++)
        if (is_chosen(&verdict->run->nodes.items[i]))
            verdict->chosen[count++] = i;
    if (count == 0)
        return;
    word_names(verdict->line, verdict->run, verdict->chosen, count,
               verdict->shows_all ? count : MOST_NAMES);
    buffer_printf(verdict->line, ": %s", remark);
    prose_flush(verdict->prose, label);
}

static void print_notes(struct verdict *verdict)
{
    const struct run *run = verdict->run;
    const size_t shown = shown_of(verdict, run->notes.count);
    for (size_t i = 0; i < shown; i++)
        prose_say(verdict->prose, "note", run->notes.items[i]);
    print_left_out(verdict, run->notes.count - shown, "note");
}

static void print_clocks(struct verdict *verdict)
{
    int64_t worst = RUN_UNKNOWN;
    for (size_t i = 0; i < verdict->run->nodes.count; i++)
        worst = MAX(worst, verdict->run->nodes.items[i].clock_error);
    if (worst > 0 && (verdict->shows_all || verdict->prose->line_count < CROWDED_LINES)) {
        buffer_printf(verdict->line, "aligned to within %s", format_time(worst).text);
        prose_flush(verdict->prose, "clocks");
    }
    print_names(verdict, "unaligned", run_node_is_unaligned,
                "times may be shifted against other nodes'");
    print_names(verdict, "sampled", is_sampled, "running times are estimates");
}

bool report_print_verdict(const struct report *report, bool shows_all, struct prose *prose,
                          struct error *error)
{
    const size_t count = report->run->nodes.count;
    struct verdict verdict = {report,
                              report->run,
                              shows_all,
                              prose,
                              &prose->text,
                              .finding_of = calloc(count, sizeof(void *)),
                              .chosen = calloc(count, sizeof *verdict.chosen)};
    const bool ok = verdict.finding_of && verdict.chosen;
    prose->label_width = LABEL_WIDTH;
    if (ok) {
        print_headline(&verdict);
        print_findings(&verdict);
        print_endings(&verdict, NODE_BLOCKED);
        print_doubts(&verdict);
        print_endings(&verdict, NODE_RUNNING);
        print_endings(&verdict, NODE_MISSING);
        print_notes(&verdict);
        print_clocks(&verdict);
    }
    free((void *)verdict.finding_of);
    free(verdict.chosen);
    return ok || fail_memory(error);
}
