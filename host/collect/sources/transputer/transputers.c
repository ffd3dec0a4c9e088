#include "host/collect/sources/transputer/transputers.h"

#include "host/collect/sources/transputer/device.h"
#include "host/collect/sources/transputer/fetch.h"
#include "host/collect/sources/transputer/linkops.h"

#include <string.h>

bool transputers_is_linkops(const char *source)
{
    return strncmp(source, LINKOPS_PREFIX, strlen(LINKOPS_PREFIX)) == 0;
}

bool transputers_is_device(const char *source)
{
    return strncmp(source, LINK_DEVICE_PREFIX, strlen(LINK_DEVICE_PREFIX)) == 0;
}

bool transputers_is_source(const char *source)
{
    return transputers_is_linkops(source) || transputers_is_device(source);
}

struct adapter *transputers_connect(const char *source, int64_t timeout, struct error *error)
{
    if (transputers_is_linkops(source))
        return linkops_connect(source, source + strlen(LINKOPS_PREFIX), timeout, error);
    return device_open(source + strlen(LINK_DEVICE_PREFIX), &device_system_calls, error);
}

static bool fetch_all(struct raw_regions *raw, struct worm *worm, struct error *error)
{
    const struct net *net = &raw->net;
    bool ok = true;
    for (uint32_t node = net->host.node; ok && node != NET_NONE; node = worm_advance(worm))
        if (!net->monitor.is_on || net_reserve(net, node) > 0)
            ok = fetch_region(raw, worm, node, error);
    for (uint32_t node = 0; ok && node < net->nodes.count; node++)
        if (worm->nodes[node].contact != BOOTED)
            ok = raw_regions_lose(raw, node, worm_failure(worm, node), error);
    return ok;
}

/* Warns of errors on nodes that have no region, which the trace therefore cannot show. */
static void warn_of_errors(const struct raw_regions *raw, const struct worm *worm, bool has_error)
{
    const struct net *net = &raw->net;
    for (uint32_t node = 0; node < net->nodes.count; node++) {
        const struct saved_state *saved = &worm->nodes[node].saved;
        bool has_region = false;
        for (size_t i = 0; saved->is_halted && i < raw->regions.count; i++)
            has_region |= raw->regions.items[i].header.config.id == node;
        if (saved->is_halted && !has_region)
            warn(raw->warnings, "%s halted on an error at 0x%x", net->nodes.items[node].name,
                 saved->iptr);
        has_error &= !saved->has_error;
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
