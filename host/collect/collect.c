#include "host/collect/collect.h"

#include "base/units.h"
#include "host/collect/clocks/align.h"
#include "host/collect/decode/mpi/calls.h"
#include "host/collect/decode/one_run.h"
#include "host/collect/output/events.h"
#include "host/collect/output/run_description.h"
#include "host/collect/output/tracks.h"

#include <stdatomic.h>

enum { MOST_NODE_WARNINGS = 10 };

static bool check_not_empty(const struct raw_regions *raw, struct error *error)
{
    if (raw->regions.count + raw->losses.count == 0 && raw->unreadable_count > 0)
        return fail(error, "no region that was found can be used; the warnings say why");
    const bool is_unmonitored = raw->has_net && !raw->net.monitor.is_on;
    if (raw->regions.count + raw->losses.count > 0 || (raw->has_net && !is_unmonitored))
        return true;
    if (is_unmonitored)
        return fail(error, "nothing was monitored, because the description has no 'monitor' line.\n"
                           "Add it with 'vpmt-net instrument app.net -o app.mon.net', then run "
                           "app.mon.net and collect again.");
    return fail(error,
                "found no monitor's region; name the folder that 'vpmt-sim -o' wrote, or "
                "dumps of the nodes' memory.\nThe folder of 'vpmt-mpi -o' is empty if it saw "
                "no MPI call; see what it printed.");
}

static struct quantity format_ticks(const struct member *member, uint64_t ticks)
{
    return format_time((int64_t)MIN((double)ticks * member->boots->rate, 0x1p61));
}

static void word_tick_gaps(struct buffer *text, const struct member *member, const char *name)
{
    const struct tick_gaps *gaps = &member->summary.gaps;
    const bool has_lost_cursor = log_cursor_is_lost(member->region, VPMT_PROCESSOR_LOG);
    if (!gaps->missed && !gaps->at_end && !gaps->link_shift && !has_lost_cursor)
        return;
    buffer_printf(text, "the tick of %s stopped: there was no tick for ", name);
    if (gaps->missed)
        buffer_printf(text, "%s%s", format_ticks(member, gaps->missed).text,
                      gaps->missed_count == 1 ? "" : " in all");
    if (gaps->missed_count > 0)
        buffer_printf(text, ", from about %s",
                      format_time(MAX(member_time(member, gaps->list.items->from), 0)).text);
    if (gaps->at_end)
        buffer_printf(text, "%s%s at the end of its log", gaps->missed ? ", and for " : "",
                      format_ticks(member, gaps->at_end).text);
    if (!gaps->missed && !gaps->at_end)
        buffer_add_text(text, "longer than its log allows");
    const bool is_placed = gaps->missed_count > 0 || (!gaps->missed && !gaps->link_shift);
    buffer_add_text(text, is_placed ? ". That time is unknown"
                                    : ". The log does not show when, so its figures include it");
    if (gaps->link_shift && !is_placed)
        buffer_add_text(text, ", and its links' times are unknown");
    buffer_add_text(text, ". Masked interrupts, deep sleep and a debugger's halt do this");
}

/* Adds nothing if all is well with the node. */
static void word_trouble(struct buffer *text, const struct member *member, const char *name)
{
    if (!member->region)
        buffer_printf(text, "%s is missing: %s", name, member->problem);
    else if (member->boot_count == 0)
        buffer_printf(
            text,
            "the clock of %s is stuck: it counted %s of the time, so the node's times are "
            "unknown; use a timer that is started and runs in sleep, and check clock_hz",
            name, format_percent(summary_clock_share(&member->region->header)).text);
    else
        word_tick_gaps(text, member, name);
}

/* The trace tells of missing nodes by itself, so only the others need a note in it. */
static bool report_trouble(struct run *run, const struct node_table *table,
                           const struct raw_regions *raw, struct collection *collection)
{
    size_t count = 0;
    struct buffer trouble = {0};
    bool ok = true;
    run->is_partial = raw->is_partial;
    for (uint32_t node = 0; ok && node < table->members.count; node++) {
        const struct member *member = &table->members.items[node];
        collection->with_status[run->nodes.items[node].status]++;
        if (node_table_is_unmonitored(table, node))
            continue;
        run->is_partial |= member->boot_count == 0;
        buffer_clear(&trouble);
        word_trouble(&trouble, member, run->nodes.items[node].name);
        if (trouble.size > 0 && count++ < MOST_NODE_WARNINGS)
            warn(raw->warnings, "%s", trouble.data);
        if (trouble.size > 0 && member->region)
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
                     ? "sampling left too little to align on; that takes transfers at uneven "
                       "times, each longer than the sampling period"
                     : "the wiring is not known; collect again with --net and the description");
    warn(raw->warnings, "%s", note.text);
    return array_push(&run->notes, names_keep(&run->texts, note.text));
}

static bool copy_notes(struct run *run, const struct raw_regions *raw)
{
    bool ok = true;
    for (size_t i = 0; ok && i < raw->notes.count; i++)
        ok = array_push(&run->notes, names_keep(&run->texts, raw->notes.items[i]));
    return ok;
}

static bool fail_no_region(const struct node_table *table, struct error *error)
{
    for (uint32_t node = 0; node < table->members.count; node++)
        if (!node_table_is_unmonitored(table, node))
            return fail(
                error,
                "no node's region could be read, so there is no trace; run and collect again");
    return fail(error, "nothing was monitored, because every node has reserve=0; give some a "
                       "reserve, such as reserve=100K");
}

struct writing {
    struct trace_writer *writer;
    struct run *run;
    const struct node_table *table;
    struct job *job;
    int64_t slack;
    atomic_bool has_failed;
    struct error *error;
    struct site_reader sites;
};

static void write_tracks(void *context, uint32_t node)
{
    struct writing *writing = context;
    const struct member *member = &writing->table->members.items[node];
    struct error why;
    if (member->boot_count > 0 &&
        !tracks_write(writing->writer, node, member, job_rank(writing->job, node),
                      writing->run->duration, writing->slack, &why) &&
        !atomic_exchange(&writing->has_failed, true))
        *writing->error = why;
}

static bool write_batch(struct writing *writing, uint32_t first, uint32_t count)
{
    trace_write_tracks(writing->writer, first, count, write_tracks, writing);
    bool ok = !writing->has_failed;
    for (uint32_t node = first; ok && node < first + count; node++) {
        const struct member *member = &writing->table->members.items[node];
        ok = member->boot_count == 0 ||
             (events_write(writing->writer, writing->run, &writing->sites, node, writing->error) &&
              calls_write(writing->writer, writing->job, writing->run, node, writing->error));
        trace_writer_end_node(writing->writer, node);
        if (member->region)
            region_set_aside(member->region);
    }
    return ok;
}

static bool write_trace(struct run *run, const struct node_table *table, struct job *job,
                        FILE *stream, struct progress *progress, struct error *error)
{
    const uint32_t count = (uint32_t)run->nodes.count;
    int64_t worst_error = 0;
    for (size_t node = 0; node < count; node++)
        worst_error =
            MAX(worst_error, MAX(run->nodes.items[node].clock_error, run->nodes.items[node].tick));
    struct writing writing = {
        trace_writer_begin(stream, run, error), run, table, job, 2 * worst_error, false, error,
        {.table = table, .texts = &run->texts}};
    if (!writing.writer)
        return false;
    bool ok = true;
    progress_begin(progress, "writing the trace");
    for (uint32_t first = 0; ok && first < count; first += TRACE_BATCH) {
        ok = write_batch(&writing, first, MIN(count - first, TRACE_BATCH));
        progress_update(progress, first, count);
    }
    progress_end(progress);
    site_reader_free(&writing.sites);
    struct error unused;
    return trace_writer_finish(writing.writer, ok ? error : &unused) && ok;
}

bool collect_trace(struct raw_regions *raw, FILE *stream, struct progress *progress,
                   struct collection *collection, struct error *error)
{
    struct node_table table = {0};
    struct run run = {0};
    struct job job = {0};
    *collection = (struct collection){0};
    const bool ok = check_not_empty(raw, error) && job_gather(&job, raw, error) &&
                    node_table_make(&table, raw, error) && one_run_keep(&table, raw, error) &&
                    job_settle(&job, &table, error) && align_clocks(&table, error) &&
                    outcome_describe(&run, &table, error) && job_describe(&job, &run, raw, error) &&
                    (report_trouble(&run, &table, raw, collection) || fail_memory(error)) &&
                    ((note_unaligned(&run, raw) && copy_notes(&run, raw)) || fail_memory(error)) &&
                    (collection->with_status[NODE_MISSING] < run.nodes.count ||
                     fail_no_region(&table, error)) &&
                    write_trace(&run, &table, &job, stream, progress, error);
    collection->duration = run.duration;
    collection->node_count = run.nodes.count;
    collection->is_partial = run.is_partial;
    job_free(&job);
    run_free(&run);
    node_table_free(&table);
    return ok;
}
