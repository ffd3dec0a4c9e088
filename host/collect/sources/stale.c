#include "host/collect/sources/stale.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LISTED = 4 };

void stale_add(struct candidates *candidates, uint64_t address, const struct region_header *header)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (region_headers_match(&candidates->items[i].header, header) &&
            candidates->items[i].header.now == header->now)
            return;
    if (candidates->count < STALE_MOST_CANDIDATES)
        candidates->items[candidates->count++] = (struct candidate){address, *header, false};
}

/* Whether the description gives the node a reserve of that size. `net` may have no nodes. */
static bool is_described(const struct net *net, const struct vpmt_config *config)
{
    return net->monitor.is_on && config->id < net->nodes.count &&
           net_reserve(net, config->id) == config->size;
}

static bool is_within(uint64_t offset, uint64_t from, uint64_t to)
{
    return offset >= from && offset < to;
}

/* Whether the monitor has ever stored a word of its logs there. */
static bool has_written(const struct region_header *header, uint64_t offset)
{
    const struct vpmt_event_log *events = &header->events;
    bool found = is_within(offset, events->start, events->full ? events->end : events->head) ||
                 is_within(offset, events->sites,
                           events->sites + events->site_count * sizeof(struct vpmt_site));
    for (size_t i = 0; i < COUNT_OF(header->first_logs); i++) {
        const struct region_log *log = &header->first_logs[i];
        found |= is_within(offset, log->start,
                           log->is_full || log->has_wrapped ? log->end : log->head) ||
                 is_within(offset, log->overview.offset, log->overview.offset + log->overview.size);
    }
    return found;
}

/* If an intact header lies where this region has written, that one is the newer. */
static bool is_overwritten(const struct candidates *candidates, const struct candidate *old)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].address > old->address &&
            has_written(&old->header, candidates->items[i].address - old->address))
            return true;
    return false;
}

/* The stronger the evidence that it is current, the greater. */
static int weigh(const struct candidates *candidates, const struct candidate *candidate,
                 const struct net *net)
{
    if (is_overwritten(candidates, candidate))
        return 0;
    return candidate->is_in_use ? 3 : 1 + is_described(net, &candidate->header.config);
}

static void list_candidates(const struct candidates *candidates, struct error *why)
{
    struct phrase list = {""};
    for (size_t i = 0; i < MIN(candidates->count, MOST_LISTED); i++)
        list = phrase("%s%s%s at 0x%" PRIx64, list.text, i ? ", " : "",
                      format_size(candidates->items[i].header.config.size).text,
                      candidates->items[i].address);
    error_format(why, "%zu regions (%s), and nothing shows which is this run's", candidates->count,
                 list.text);
}

const struct candidate *stale_choose(const struct candidates *candidates, const struct net *net,
                                     struct error *why)
{
    size_t best = 0;
    bool is_tied = false;
    int most = -1;
    for (size_t i = 0; i < candidates->count; i++) {
        const int weight = weigh(candidates, &candidates->items[i], net);
        if (weight < most)
            continue;
        is_tied = weight == most;
        most = weight;
        best = i;
    }
    if (!is_tied)
        return &candidates->items[best];
    list_candidates(candidates, why);
    return NULL;
}
