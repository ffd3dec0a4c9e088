#include "host/collect/collect.h"

#include "host/collect/clocks/align.h"
#include "host/collect/decode/monitors.h"
#include "host/collect/decode/mpi/job.h"
#include "host/collect/output/notes.h"
#include "host/collect/output/run_description.h"
#include "host/collect/output/write.h"
#include "host/collect/sources/mpi/ranks.h"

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
                "no MPI call; see what it printed, and let no script after it replace LD_PRELOAD.");
}

static bool fail_no_region(const struct node_table *table, struct error *error)
{
    for (uint32_t node = 0; node < table->nodes.count; node++)
        if (!node_table_is_unmonitored(table, node))
            return fail(
                error,
                "no node's region could be read, so there is no trace; run and collect again");
    return fail(error, "nothing was monitored, because every node has reserve=0; give some a "
                       "reserve, such as reserve=100K");
}

static bool decode(struct node_table *table, struct raw_regions *raw, struct error *error)
{
    for (size_t i = 0; i < raw->regions.count; i++)
        if (region_is_of_rank(&raw->regions.items[i]))
            return ranks_select(raw, error) && job_decode(table, raw, error);
    return monitors_decode(table, raw, error);
}

bool collect_trace(struct run *run, struct raw_regions *raw, FILE *stream,
                   struct progress *progress, struct error *error)
{
    struct node_table table = {0};
    *run = (struct run){0};
    const bool ok =
        raw_regions_check(raw, error) && check_not_empty(raw, error) &&
        decode(&table, raw, error) && raw_regions_check(raw, error) &&
        align_clocks(&table, error) && run_describe(run, &table, error) &&
        notes_add(run, &table, raw, error) &&
        (run_count_status(run, NODE_MISSING) < run->nodes.count || fail_no_region(&table, error)) &&
        (!stream || write_collected(run, &table, stream, progress, error));
    node_table_free(&table);
    return ok;
}

static bool write_trace(FILE *stream, void *raw, struct error *error)
{
    struct run run;
    const bool ok = collect_trace(&run, raw, stream, NULL, error);
    run_free(&run);
    return ok;
}

struct trace *collect_in_memory(struct raw_regions *raw, struct error *error)
{
    return trace_make(write_trace, raw, "the run", error);
}
