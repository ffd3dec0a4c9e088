#include "host/collect/output/notes.h"

#include "base/units.h"
#include "host/collect/decode/waits.h"

enum { MOST_NODE_WARNINGS = 10 };

static struct quantity format_ticks(const struct decoded_node *decoded, uint64_t ticks)
{
    return format_time((int64_t)MIN((double)ticks * decoded->boots->rate, 0x1p61));
}

static void word_tick_gaps(struct buffer *text, const struct decoded_node *decoded,
                           const char *name)
{
    const struct tick_gaps *gaps = &decoded->summary.gaps;
    const bool has_lost_links =
        gaps->has_slipped && !gaps->link_slips.from && gaps->link_slips.to == UINT64_MAX;
    if (!gaps->missed && !gaps->at_end && !has_lost_links && !decoded->summary.has_lost_cursor)
        return;
    buffer_printf(text, "the tick of %s stopped: there was no tick for ", name);
    if (gaps->missed)
        buffer_printf(text, "%s%s", format_ticks(decoded, gaps->missed).text,
                      gaps->missed_count == 1 ? "" : " in all");
    if (gaps->missed_count > 0)
        buffer_printf(text, ", from about %s",
                      format_time(MAX(decoded_time(decoded, gaps->list.items->from), 0)).text);
    if (gaps->at_end)
        buffer_printf(text, "%s%s at the end of its log", gaps->missed ? ", and for " : "",
                      format_ticks(decoded, gaps->at_end).text);
    if (!gaps->missed && !gaps->at_end)
        buffer_add_text(text, "longer than its log allows");
    if (gaps->is_end_logged && !gaps->missed && !has_lost_links) {
        buffer_add_text(text, ". The log shows what ran meanwhile");
        return;
    }
    const bool is_placed = gaps->missed_count > 0 || (!gaps->missed && !has_lost_links);
    buffer_add_text(text, is_placed ? ". That time is unknown"
                                    : ". The log does not show when, so its figures include it");
    if (has_lost_links)
        buffer_add_text(text, ", and its links' times are unknown");
    buffer_add_text(text, ". Masked interrupts, deep sleep and a debugger's halt do this");
}

/* Nothing that a probe reads tells the time since the node's last word. */
static void word_standstill(struct buffer *text, const struct decoded_node *decoded,
                            const char *name)
{
    const struct summary *summary = &decoded->summary;
    if (!decoded->region->header.stands_still || summary->gaps.at_end)
        return;
    buffer_printf(text,
                  summary->gaps.is_lost ? "%sthe tick of %s has stopped"
                                        : "%s%s was asleep, with no tick, when it was read",
                  text->size ? "; also, " : "", name);
    buffer_printf(text,
                  ". Its log ends at %s; how long ago that was is not known, so its figures leave "
                  "that time out",
                  format_time(MAX(decoded_time(decoded, summary->end), 0)).text);
}

static void word_losses(struct buffer *text, const struct decoded_node *decoded, const char *name)
{
    static const char *const parts[] = {"part of its overview, and so its peaks",
                                        "some of its older changes, of which the totals remain",
                                        "what it waits for",
                                        "its counts of messages",
                                        "its events",
                                        "some of its clock samples",
                                        "a log of its links or buses",
                                        "its tasks",
                                        "its tasks' totals",
                                        "its profile"};
    if (decoded->summary.damage) {
        buffer_printf(text, "%sthe region of %s was overwritten, which lost ",
                      text->size ? "; also, " : "", name);
        for_each_link (bit, decoded->summary.damage)
            buffer_printf(text, "%s; ", parts[bit]);
        buffer_add_text(text, REGION_OVERWRITTEN);
    }
    if (decoded->has_unlogged)
        buffer_printf(
            text,
            "%s%s used a link or a bus for which it has no log; name it in vpmt_config's links or "
            "buses, build with VPMT_LINKS or VPMT_BUSES to match, and reserve 1 KB for each log",
            text->size ? "; also, " : "", name);
}

static void word_unlisted(struct buffer *text, const struct node_table *table,
                          const struct decoded_node *decoded, const char *name)
{
    const struct node_tasks *tasks = &decoded->tasks;
    const struct run_task *last =
        tasks->count ? &table->lists.tasks.items[tasks->first + tasks->count - 1] : NULL;
    if (last && last->kind == TASK_OTHERS && last->lives > 0)
        buffer_printf(text,
                      "%s%s has too many tasks for its table of %u, so %s more count together as "
                      "'other'; give it a larger reserve, or vpmt_tasks_open() a larger count",
                      text->size ? "; also, " : "", name, tasks->count - 1,
                      format_count(last->lives).text);
}

/* Adds nothing if all is well with the node. */
static void word_trouble(struct buffer *text, const struct decoded_node *decoded, const char *name)
{
    if (!decoded->region)
        buffer_printf(text, "%s is missing: %s", name, decoded->problem);
    else if (decoded->boot_count == 0)
        buffer_printf(
            text,
            "the clock of %s is stuck: it counted %s of the time, so the node's times are "
            "unknown; use a timer that is started and runs in sleep, and check clock_hz",
            name, format_percent(decoded->clock_share).text);
    else
        word_tick_gaps(text, decoded, name);
    if (decoded->region && decoded->boot_count > 0)
        word_standstill(text, decoded, name);
    word_losses(text, decoded, name);
}

static void word_earlier_halt(struct buffer *text, struct run *run,
                              const struct decoded_node *decoded, const char *name)
{
    const struct earlier_halt *halt =
        decoded->region ? &decoded->region->header.earlier_halt : NULL;
    if (!halt || !halt->reason[0])
        return;
    const char *place = place_text(&run->texts, &halt->place);
    buffer_printf(text, "%s%s halted before a reset%s%s: %s", text->size ? "; also, " : "", name,
                  *place ? ", at " : "", place, region_text(halt->reason).text);
}

static void word_lack_of_profile(struct buffer *text, const struct node_table *table,
                                 const struct decoded_node *decoded, const char *name)
{
    if (table->net->monitor.profiles && decoded->region && !decoded->region->header.profile &&
        !decoded->postmortem)
        buffer_printf(text,
                      "%s%s has no profile; give it a reserve of 16K or more, and build it again "
                      "with profile=on",
                      text->size ? "; also, " : "", name);
}

/* The trace tells of missing nodes by itself, so only the others need a note in it. */
static bool report_trouble(struct run *run, const struct node_table *table,
                           const struct raw_regions *raw)
{
    size_t count = 0;
    struct buffer trouble = {0};
    bool ok = true;
    run->is_partial = raw->is_partial;
    for (uint32_t node = 0; ok && node < table->nodes.count; node++) {
        const struct decoded_node *decoded = &table->nodes.items[node];
        if (node_table_is_unmonitored(table, node))
            continue;
        run->is_partial |=
            decoded->boot_count == 0 || decoded->summary.damage || decoded->has_unlogged;
        buffer_clear(&trouble);
        word_trouble(&trouble, decoded, run->nodes.items[node].name);
        word_unlisted(&trouble, table, decoded, run->nodes.items[node].name);
        word_earlier_halt(&trouble, run, decoded, run->nodes.items[node].name);
        word_lack_of_profile(&trouble, table, decoded, run->nodes.items[node].name);
        if (trouble.size > 0 && count++ < MOST_NODE_WARNINGS)
            warn(raw->warnings, "%s", trouble.data);
        if (trouble.size > 0 && decoded->region)
            ok = array_push(&run->notes, names_keep(&run->texts, trouble.data));
    }
    if (count > MOST_NODE_WARNINGS)
        warn(raw->warnings, "and %zu more; 'vpmt-report --all' lists them",
             count - MOST_NODE_WARNINGS);
    ok &= !trouble.failed;
    buffer_free(&trouble);
    return ok;
}

static bool note_unaligned(struct run *run, const struct raw_regions *raw)
{
    size_t count = 0;
    for (size_t i = 0; i < run->nodes.count; i++)
        count +=
            run->nodes.items[i].sample_period > 0 && run->nodes.items[i].clock_error == RUN_UNKNOWN;
    if (count == 0)
        return true;
    struct error note;
    error_format(&note, "%zu sampled node%s not aligned: %s", count, count == 1 ? " is" : "s are",
                 raw->has_net
                     ? "sampling left too little to align on; a node that Analyse did not stop "
                       "with the others needs a dozen long waits that end at uneven times"
                     : "the wiring is not known; collect again with --net and the description");
    warn(raw->warnings, "%s", note.text);
    return array_push(&run->notes, names_keep(&run->texts, note.text));
}

/* It is no trouble, so it gets no warning. */
static bool note_sleeps(struct run *run, const struct node_table *table)
{
    bool ok = true;
    for (uint32_t node = 0; ok && node < table->nodes.count; node++) {
        const struct decoded_node *decoded = &table->nodes.items[node];
        if (decoded->boot_count == 0 || !decoded->summary.gaps.slept)
            continue;
        struct error note;
        error_format(&note,
                     "%s slept for up to %s with no tick; such a sleep loses every whole %s, in "
                     "which its clock wraps%s",
                     run->nodes.items[node].name,
                     format_ticks(decoded, decoded->summary.gaps.slept).text,
                     format_ticks(decoded, UINT64_C(1) << 32).text,
                     decoded->summary.gaps.has_slipped
                         ? ". Its links' times are unknown from the first such sleep to the last"
                         : "");
        ok = array_push(&run->notes, names_keep(&run->texts, note.text));
    }
    return ok;
}

static bool copy_notes(struct run *run, const struct raw_regions *raw)
{
    bool ok = true;
    for (size_t i = 0; ok && i < raw->notes.count; i++)
        ok = array_push(&run->notes, names_keep(&run->texts, raw->notes.items[i]));
    return ok;
}

bool notes_add(struct run *run, const struct node_table *table, const struct raw_regions *raw,
               struct error *error)
{
    return (report_trouble(run, table, raw) && note_sleeps(run, table) &&
            note_unaligned(run, raw) && copy_notes(run, raw)) ||
           fail_memory(error);
}
