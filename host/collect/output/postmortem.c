#include "host/collect/output/postmortem.h"

#include "host/collect/output/profile.h"

#include <math.h>
#include <stdlib.h>

/* In ns. A log that stopped when it was full is taken to have gone on as it began. */
static double find_busy(const struct decoded_node *decoded)
{
    const struct region_log *log = &decoded->summary.processor.log;
    const uint64_t start = decoded->summary.start, end = decoded->summary.end;
    struct checkpoint cursor;
    if (!log_read_cursor(decoded->region, log, &cursor))
        return 0;
    struct log_reader reader = log_reader_at(decoded->region, log, &cursor);
    uint64_t busy = cursor.totals[0], time = reader.time;
    for (; log_next(&reader); time = reader.time)
        busy += reader.state ? 0 : reader.time - time;
    if (log->is_full)
        return (double)busy / fmax((double)(time - start), 1) * (double)(end - start) *
               decoded->boots->rate;
    const uint64_t last = decoded_has_stopped(decoded) ? decoded->since : end;
    const uint64_t from = reader.state ? time : decoded->busy_from;
    return (double)(busy + last - MIN(from, last)) * decoded->boots->rate;
}

static bool add_samples(struct run *run, const struct decoded_node *decoded,
                        struct node_profile *own)
{
    const struct postmortem *found = decoded->postmortem;
    for (size_t i = 0; i < found->samples.count; i++) {
        const int64_t time = decoded_time(decoded, found->samples.items[i].time);
        if (!array_push(&run->profile.samples,
                        (struct profile_sample){CLAMP(time, 0, run->duration),
                                                found->samples.items[i].entry}))
            return false;
        own->sample_count++;
    }
    profile_sort_samples(&run->profile, own);
    return true;
}

bool postmortem_describe_profile(struct run *run, uint32_t node, struct decoded_node *decoded,
                                 const stack_list *stacks)
{
    const struct postmortem *found = decoded->postmortem;
    struct profile *profile = &run->profile;
    if (!found->heaviest || decoded->boot_count == 0)
        return true;
    if (!profile->nodes && !(profile->nodes = calloc(run->nodes.count, sizeof *profile->nodes)))
        return false;
    double total = 0;
    for (size_t i = 0; i < found->weights.count; i++)
        total += (double)found->weights.items[i];
    const double busy = fmin(find_busy(decoded), (double)run->duration);
    const double rate = busy / fmax(total, 1);
    struct node_profile own = {profile->entries.count, profile->samples.count,
                               .period = llround(CLAMP(rate * (double)found->heaviest, 1, 0x1p62))};
    /* Work that was never sampled is all "other". */
    for (; own.entry_count < MAX(found->weights.count, busy > 0); own.entry_count++) {
        const double time = total > 0 ? rate * (double)found->weights.items[own.entry_count] : busy;
        const struct profile_entry entry = {NET_NONE, stack_list_get(stacks, own.entry_count),
                                            llround(time), .last = run->duration};
        if (!array_push(&profile->entries, entry))
            return false;
    }
    const bool ok = add_samples(run, decoded, &own);
    profile->nodes[node] = own;
    return ok;
}

void postmortem_write_wakes(struct trace_writer *writer, uint32_t node,
                            const struct decoded_node *decoded)
{
    const struct postmortem *found = decoded->postmortem;
    if (found->wakes_from == UINT64_MAX || decoded->tasks.count == 0)
        return;
    trace_write_task_events_known(
        writer, node, found->wakes_from ? decoded_time(decoded, found->wakes_from) : 0, INT64_MAX);
    for (size_t i = 0; i < found->wakes.count; i++)
        trace_write_task_event(
            writer, node,
            &(struct task_event){decoded_time(decoded, found->wakes.items[i]), .kind = TASK_DUE});
}
