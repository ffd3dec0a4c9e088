#include "host/analysis/verdict_stacks.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/stack_groups.h"
#include "host/analysis/findings/wording.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 4, MOST_NAMES = 3 };

struct stuck {
    const struct run *run;
    struct stack_groups groups;
    const struct stack_group *largest;
    verdict_paragraphs *paragraphs;
    struct buffer next; /* the paragraph that is being worded */
    const char *label;  /* and its label */
    bool failed;
};

/* ---- Which tasks count ---- */

/* A halt is taken from its node instead, since a reset has the same kind of finding. */
static bool tells_of_waits_or_loops(const struct finding *finding)
{
    return finding->id != FINDING_HALTED &&
           (finding_is_cause(finding) || finding->id == FINDING_STARVED);
}

static bool only_serves(const struct run *run, struct task_ref ref)
{
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        if (wait->role != ROLE_SERVER || wait->kind == WAIT_SEND || wait->gives)
            return false;
    return waits.count > 0;
}

/* The ranks of a job run one program, so the odd one out tells much even if it is only slow. */
static void add_ranks(struct stuck *stuck)
{
    const struct run *run = stuck->run;
    for (struct task_ref ref = {0, NET_NONE}; ref.node < run->nodes.count; ref.node++) {
        const struct run_node *node = &run->nodes.items[ref.node];
        if (node->status != NODE_FINISHED && node->status != NODE_MISSING &&
            strcmp(node->reason, RUN_HALTED_WITH_GROUP) != 0)
            stack_groups_add(&stuck->groups, run, ref, place_of_task(run, ref).stack);
    }
}

static void add_tasks(struct stuck *stuck, const struct findings *findings)
{
    const struct run *run = stuck->run;
    struct stack_groups *groups = &stuck->groups;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (run->nodes.items[node].status == NODE_HALTED)
            stack_groups_add(groups, run, (struct task_ref){node, run_task_at_work(run, node)},
                             place_of_task(run, (struct task_ref){node, NET_NONE}).stack);
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        for (size_t j = 0; tells_of_waits_or_loops(finding) && j < finding->task_count; j++)
            if (finding_is_cause(finding) || !only_serves(run, finding->tasks[j]))
                stack_groups_add(groups, run, finding->tasks[j],
                                 place_of_task(run, finding->tasks[j]).stack);
    }
}

static void gather(struct stuck *stuck, const struct findings *findings)
{
    struct stack_groups *groups = &stuck->groups;
    if (stuck->run->capabilities.matches_by_tag)
        add_ranks(stuck);
    else
        add_tasks(stuck, findings);
    stack_groups_sort(groups);
    for (size_t i = 0; i < groups->list.count; i++)
        if (i == 0 || groups->list.items[i].tasks.count >= stuck->largest->tasks.count)
            stuck->largest = &groups->list.items[i];
}

/* ---- Their words ---- */

/* The outermost frame in which a stack differs from another; or 0. */
static uint32_t find_fork(const struct stack_table *stacks, uint32_t stack, uint32_t other)
{
    const struct stack_frame *frames = stacks->frames.items;
    uint32_t fork = 0;
    while (stack && stack != other) {
        if (other && frames[other - 1].depth > frames[stack - 1].depth) {
            other = frames[other - 1].caller;
        } else {
            fork = stack;
            stack = frames[stack - 1].caller;
        }
    }
    return fork;
}

static void word_group_place(struct stuck *stuck, const struct stack_group *group)
{
    const struct stack_group *other =
        group == stuck->largest ? stuck->groups.list.items : stuck->largest;
    word_place(&stuck->next, stuck->run, (struct task_place){"", group->stack},
               find_fork(&stuck->run->lists.stacks, group->stack, other->stack));
}

static bool is_told(const verdict_paragraphs *paragraphs, const struct buffer *place)
{
    for (size_t i = 0; place->size > 0 && i < paragraphs->count; i++)
        for (const char *at = paragraphs->items[i].text; (at = strstr(at, place->data)); at++)
            if (!isxdigit((unsigned char)at[place->size]))
                return true;
    return false;
}

/* The findings do not give some group's place, or do not say how many are at each. */
static bool are_news(struct stuck *stuck, const struct findings *findings)
{
    const struct stack_groups *groups = &stuck->groups;
    const size_t most_told = stuck->run->capabilities.matches_by_tag ? 1 : WORD_MOST_NAMES;
    bool is_news = stuck->largest->tasks.count > most_told &&
                   (groups->list.count > 1 || findings_have(findings, FINDING_STARVED));
    for (size_t i = 0; !is_news && i < groups->list.count; i++) {
        word_group_place(stuck, &groups->list.items[i]);
        is_news = !is_told(stuck->paragraphs, &stuck->next);
        buffer_clear(&stuck->next);
    }
    return is_news;
}

static void end_paragraph(struct stuck *stuck, const struct stack_group *group)
{
    struct verdict_paragraph paragraph = {stuck->label, .text = stuck->next.data};
    bool ok = !stuck->next.failed;
    for (size_t i = 0; ok && group && i < group->tasks.count; i++)
        ok = array_push(&paragraph.nodes, group->tasks.items[i].node);
    if (ok && array_push(stuck->paragraphs, paragraph)) {
        stuck->next = (struct buffer){0};
    } else {
        free(paragraph.nodes.items);
        stuck->failed = true;
    }
    stuck->label = "";
}

static void add_group(struct stuck *stuck, const struct stack_group *group)
{
    buffer_printf(&stuck->next, "%s %s", format_count((int64_t)group->tasks.count).text,
                  task_status_name(group->status));
    word_group_place(stuck, group);
    buffer_add_text(&stuck->next, ": ");
    word_group_tasks(&stuck->next, stuck->run, group, MOST_NAMES);
    end_paragraph(stuck, group);
}

/* The oddest, and the largest, which is what they differ from. */
static void add_groups(struct stuck *stuck)
{
    size_t room = MOST_GROUPS - 1, left_out = 0, tasks_left_out = 0;
    for (size_t i = 0; i < stuck->groups.list.count; i++) {
        const struct stack_group *group = &stuck->groups.list.items[i];
        if (group == stuck->largest || room > 0) {
            room -= group != stuck->largest;
            add_group(stuck, group);
        } else {
            left_out++;
            tasks_left_out += group->tasks.count;
        }
    }
    if (left_out == 0)
        return;
    buffer_printf(&stuck->next, "and %s more, with %s other stack%s; --stacks lists them",
                  format_count((int64_t)tasks_left_out).text, format_count((int64_t)left_out).text,
                  plural(left_out));
    end_paragraph(stuck, NULL);
}

static void add_gaps(struct stuck *stuck)
{
    const struct stack_group *first = NULL;
    const char *reason = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stuck->groups.list.count; i++) {
        const struct stack_group *group = &stuck->groups.list.items[i];
        const char *gap = place_gap(stuck->run, (struct task_place){"", group->stack});
        count += gap ? group->tasks.count : 0;
        if (gap && !first)
            first = group, reason = gap;
    }
    if (!first)
        return;
    buffer_add_text(&stuck->next, "the unwinding stopped early for ");
    if (count > 1)
        buffer_printf(&stuck->next, "%s tasks, such as ", format_count((int64_t)count).text);
    word_task(&stuck->next, stuck->run, first->tasks.items[0]);
    buffer_printf(&stuck->next, ": %s", reason);
    end_paragraph(stuck, NULL);
}

bool verdict_add_stacks(verdict_paragraphs *paragraphs, const struct verdict *verdict,
                        bool lists_every_task)
{
    const struct findings *findings = &verdict->hangs.findings;
    struct stuck stuck = {verdict->run, .groups.ignores_depth = true, .paragraphs = paragraphs,
                          .label = "stacks"};
    gather(&stuck, findings);
    if (stuck.largest && !stuck.groups.failed) {
        if (!lists_every_task && are_news(&stuck, findings))
            add_groups(&stuck);
        add_gaps(&stuck);
    }
    const bool ok = !stuck.failed && !stuck.groups.failed && !stuck.next.failed;
    stack_groups_free(&stuck.groups);
    buffer_free(&stuck.next);
    return ok;
}
