#include "host/collect/output/write.h"

#include "host/collect/output/events.h"
#include "host/collect/output/postmortem.h"
#include "host/collect/output/tasks.h"
#include "host/collect/output/tracks.h"

#include <stdatomic.h>

struct writing {
    struct trace_writer *writer;
    struct run *run;
    const struct node_table *table;
    int64_t slack;
    atomic_bool has_failed;
    struct error *error;
    struct site_reader sites;
};

static void write_tracks(void *context, uint32_t node)
{
    struct writing *writing = context;
    struct error why;
    if (writing->table->nodes.items[node].boot_count > 0 &&
        !tracks_write(writing->writer, writing->table, node, writing->run->duration, writing->slack,
                      &why) &&
        !atomic_exchange(&writing->has_failed, true))
        *writing->error = why;
}

static bool write_events(struct writing *writing, uint32_t node)
{
    struct call_reader *calls = writing->table->calls;
    return events_write(writing->writer, writing->run, &writing->sites, node, writing->error) &&
           (!calls || calls->write_events(calls, writing->writer, writing->run, node) ||
            fail_memory(writing->error));
}

static bool write_batch(struct writing *writing, uint32_t first, uint32_t count)
{
    trace_write_tracks(writing->writer, first, count, write_tracks, writing);
    bool ok = !writing->has_failed;
    for (uint32_t node = first; ok && node < first + count; node++) {
        const struct decoded_node *decoded = &writing->table->nodes.items[node];
        ok = decoded->boot_count == 0 || write_events(writing, node);
        if (decoded->boot_count > 0 && decoded->postmortem)
            postmortem_write_wakes(writing->writer, node, decoded);
        else if (decoded->boot_count > 0)
            tasks_write_ring(writing->writer, node, decoded);
        trace_writer_end_node(writing->writer, node);
        if (decoded->region)
            region_set_aside(decoded->region);
    }
    return ok;
}

bool write_collected(struct run *run, const struct node_table *table, FILE *stream,
                     struct progress *progress, struct error *error)
{
    const uint32_t count = (uint32_t)run->nodes.count;
    int64_t worst_error = 0;
    for (size_t node = 0; node < count; node++)
        worst_error =
            MAX(worst_error, MAX(run->nodes.items[node].clock_error, run->nodes.items[node].tick));
    struct writing writing = {.writer = trace_writer_begin(stream, run, error),
                              .run = run,
                              .table = table,
                              .slack = 2 * worst_error,
                              .error = error,
                              .sites = {.table = table, .texts = &run->texts}};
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
