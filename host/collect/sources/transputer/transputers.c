#include "host/collect/sources/transputer/transputers.h"

#include "base/text.h"
#include "base/units.h"
#include "host/collect/postmortem/stopped.h"
#include "host/collect/region/read.h"
#include "host/collect/region/sampler.h"
#include "host/collect/sources/parts.h"
#include "host/collect/sources/stale.h"
#include "host/collect/sources/transputer/device.h"
#include "host/collect/sources/transputer/examine.h"
#include "host/collect/sources/transputer/linkops.h"
#include "host/collect/sources/transputer/worm.h"

#include <inttypes.h>
#include <string.h>

enum {
    UNDECLARED_MEMORY = 32 << 20,
    READ_STEP = 8 << 10 /* Ctrl+C is noticed after each */
};

/* The search for one node's region, and its reading. */
struct fetch {
    struct worm *worm;
    uint32_t node;
    struct candidates candidates;
    bool has_live_region; /* the region that the monitor writes to is among them */
    uint32_t base;        /* the region's address */
    struct error why;     /* the reason, if no region can be used */
};

bool transputers_is_source(const char *source)
{
    return text_starts_with(source, LINKOPS_PREFIX) || text_starts_with(source, LINK_DEVICE_PREFIX);
}

struct adapter *transputers_connect(const char *source, int64_t timeout, struct error *error)
{
    if (text_starts_with(source, LINKOPS_PREFIX))
        return linkops_connect(source, source + strlen(LINKOPS_PREFIX), timeout, error);
    return device_open(source + strlen(LINK_DEVICE_PREFIX), &device_system_calls, error);
}

static const struct saved_state *saved_state_of(const struct fetch *fetch)
{
    return &fetch->worm->nodes[fetch->node].saved;
}

/* Whether the monitor that writes to this region was asleep between two samples. */
static bool is_in_use(const struct fetch *fetch, const struct region_header *header)
{
    const struct saved_state *saved = saved_state_of(fetch);
    return saved_state_has_high_sleeper(saved) &&
           sampler_may_wake_at(header, saved->notes.high_alarm);
}

/* Gives the size of the region that is there, or 0. */
static uint32_t try_offset(struct fetch *fetch, int64_t offset)
{
    const uint32_t address = AGENT_BASE + ((uint32_t)offset & ~3U);
    uint32_t front[REGION_FRONT_BYTES / 4];
    struct region_header header;
    if (offset < AGENT_END ||
        !tree_read(&fetch->worm->tree, fetch->node, address, front, sizeof front))
        return 0;
    struct error why;
    const enum region_kind kind = region_read_header(&header, front, sizeof front, &why);
    if (kind == REGION_UNREADABLE)
        error_format(&fetch->why, "cannot use its region: %s", why.text);
    if (kind != REGION_FOUND)
        return 0;
    stale_add(&fetch->candidates, address, &header);
    fetch->has_live_region = is_in_use(fetch, &header);
    return header.config.size;
}

/* Every reserve ends at the top of memory. So if that is not known, the first region shows it. */
static void search(struct fetch *fetch, int64_t memory, bool is_declared)
{
    uint32_t end = (uint32_t)MAX(memory - VPMT_MIN_RESERVE + 4, 0) & ~3U;
    for (uint32_t at = AGENT_END;
         at < end && worm_can_go_on(fetch->worm) && !fetch->has_live_region;) {
        const uint32_t stop = AGENT_BASE + at + MIN(end - at, WORM_SEARCH_STEP);
        uint32_t address = AGENT_BASE + at;
        tree_search(&fetch->worm->tree, fetch->node, &address, stop, VPMT_MAGIC);
        at = address - AGENT_BASE;
        if (address == stop)
            continue;
        const uint32_t size = try_offset(fetch, at);
        if (size && !is_declared)
            end = MIN(end, at + ((size - VPMT_MIN_RESERVE + 4) & ~3U));
        at += 4;
    }
}

static void find_candidates(struct fetch *fetch)
{
    const struct net *net = fetch->worm->tree.net;
    int64_t memory = MIN(net_settings_of(net, fetch->node)->memory, INT32_MAX);
    const int64_t reserve =
        net->monitor.is_on ? net_reserve(net, fetch->node) : VPMT_DEFAULT_RESERVE;
    /* A map gives no sizes. */
    const bool is_declared = !net->is_renumbered || memory != net_default_settings().memory;
    memory = is_declared ? memory : UNDECLARED_MEMORY;
    error_format(&fetch->why,
                 "no region was found in its first %s; check that the instrumented program ran, "
                 "and the description's memory",
                 format_size(memory).text);
    const bool is_there = is_declared && try_offset(fetch, memory - reserve) == reserve;
    /* Only a sleeping monitor could show that the described region is an old one. */
    if (!is_there || !net->monitor.is_on || saved_state_has_high_sleeper(saved_state_of(fetch)))
        search(fetch, memory, is_declared);
    for (size_t i = 0; i < fetch->candidates.count; i++) {
        struct candidate *candidate = &fetch->candidates.items[i];
        candidate->is_in_use = is_in_use(fetch, &candidate->header);
    }
}

/* It chooses even after Ctrl+C, so that what the agent has overwritten can still be kept. */
static const struct candidate *choose(struct fetch *fetch)
{
    if (fetch->candidates.count == 0)
        return NULL;
    struct error why;
    const struct candidate *chosen = stale_choose(&fetch->candidates, fetch->worm->tree.net, &why);
    if (!chosen)
        error_format(&fetch->why, "its memory holds %s; give --net the instrumented description",
                     why.text);
    return chosen;
}

static bool read_part(void *context, uint8_t *bytes, struct part part)
{
    const struct fetch *fetch = context;
    struct worm *worm = fetch->worm;
    for (uint32_t at = part.offset, end = at + part.size; at < end; at += READ_STEP) {
        if (!worm_can_go_on(fetch->worm) || !tree_read(&worm->tree, fetch->node, fetch->base + at,
                                                       bytes + at, MIN(end - at, READ_STEP)))
            return false;
        progress_update(worm->options->progress, worm->order.count - 1,
                        worm->tree.net->nodes.count);
    }
    return true;
}

/* Adds the region to `raw`, or else the node to its losses. */
static void fetch_region(struct raw_regions *raw, struct worm *worm, uint32_t node)
{
    struct fetch fetch = {.worm = worm, .node = node};
    find_candidates(&fetch);
    const struct candidate *chosen = choose(&fetch);
    if (!chosen || !region_check_layout(&chosen->header, &fetch.why)) {
        raw_regions_lose(raw, node,
                         worm_can_go_on(worm) ? fetch.why.text : worm_failure(worm, node));
        return;
    }
    fetch.base = (uint32_t)chosen->address;
    struct region region = {.header = chosen->header};
    _Alignas(uint32_t) uint8_t front[REGION_FRONT_BYTES];
    const struct part spare = sampler_find_tables(&region.header).spare;
    if ((spare.size && !saved_state_keep(&worm->nodes[node].saved, &worm->tree, node,
                                         fetch.base + spare.offset)) ||
        !read_part(&fetch, front, (struct part){0, sizeof front}) ||
        !parts_read_all(raw, &region, front, read_part, &fetch)) {
        raw_regions_lose(raw, node, worm_failure(worm, node));
        return;
    }
    if (raw->net.is_renumbered)
        region.header.config.id = node;
    if (region.header.config.id != node)
        warn(raw->warnings,
             "the node that is wired as %s has id %" PRIu32 ", not %" PRIu32
             "; check the cables, and that the description is this run's",
             raw->net.nodes.items[node].name, region.header.config.id, node);
    if (examine_node(raw, worm, node, &region, fetch.base))
        raw->failed |= !array_push(&raw->regions, region);
    else
        raw_regions_lose(raw, node, worm_failure(worm, node));
}

static bool fetch_all(struct raw_regions *raw, struct worm *worm, struct error *error)
{
    const struct net *net = &raw->net;
    for (uint32_t node = net->host.node; node != NET_NONE; node = worm_advance(worm))
        if (!net->monitor.is_on || net_reserve(net, node) > 0)
            fetch_region(raw, worm, node);
    for (uint32_t node = 0; node < net->nodes.count; node++)
        if (worm->nodes[node].contact != BOOTED)
            raw_regions_lose(raw, node, worm_failure(worm, node));
    return raw_regions_check(raw, error);
}

/* Warns of errors on nodes that have no region, which the trace therefore cannot show. */
static void warn_of_errors(const struct raw_regions *raw, const struct worm *worm, bool has_error)
{
    const struct net *net = &raw->net;
    for (uint32_t node = 0; node < net->nodes.count; node++) {
        const struct saved_notes *notes = &worm->nodes[node].saved.notes;
        const bool has_halted = stopped_has_halted(&notes->state);
        bool has_region = false;
        for (size_t i = 0; has_halted && i < raw->regions.count; i++)
            has_region |= raw->regions.items[i].header.config.id == node;
        if (has_halted && !has_region)
            warn(raw->warnings, "%s halted on an error at 0x%x", net->nodes.items[node].name,
                 notes->state.iptr - VPMT_T_ERROR_OVERRUN);
        has_error &= !notes->is_known || notes->state.has_no_error;
    }
    if (has_error && worm->order.count < net->nodes.count)
        warn(raw->warnings, "the Error line was set, and by no node that could be read");
}

bool transputers_read_regions(struct raw_regions *raw, struct adapter *adapter,
                              const struct source_options *options, struct error *error)
{
    bool has_error;
    if (!adapter->test_error(adapter, &has_error, error))
        return false;
    struct worm worm;
    progress_begin(options->progress, "reading the nodes");
    const bool ok =
        worm_start(&worm, adapter, &raw->net, true, options, error) && fetch_all(raw, &worm, error);
    progress_end(options->progress);
    if (ok)
        warn_of_errors(raw, &worm, has_error);
    worm_free(&worm);
    return ok;
}

bool transputers_collect(struct raw_regions *raw, const char *source,
                         const struct source_options *options, struct error *error)
{
    if (!raw->has_net)
        return fail(error,
                    "%s follows only declared wires; add --net with the network's description or "
                    "its map",
                    source);
    struct adapter *adapter = transputers_connect(source, options->timeout, error);
    if (!adapter)
        return false;
    const bool ok = transputers_read_regions(raw, adapter, options, error);
    adapter->close(adapter);
    return ok;
}
