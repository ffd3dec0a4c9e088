/* Builds the hardware, and powers up its monitors. */
#include "sim/network.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SMALL_BYTES (128 << 20)

/* What an observer's logs may take of the host's memory. */
#define OBSERVER_BYTES ((size_t)128 << 20)
#define OBSERVER_BYTES_PER_NODE ((size_t)4 << 20)

static uint32_t options_of(const struct net_monitor *monitor, const struct board *board)
{
    uint32_t options = VPMT_SIMULATED | VPMT_COUNTS_TRAFFIC | VPMT_PAIRED_TRANSFERS;
    for (uint32_t i = 0; i < board->link_count; i++)
        if (board->links[VPMT_SENT][i] && board->links[VPMT_SENT][i]->is_buffered)
            options &= ~(uint32_t)VPMT_PAIRED_TRANSFERS;
    return options | (monitor->stops_when_full ? VPMT_MODE_STOP : 0) |
           (monitor->logs_events ? VPMT_EVENTS : 0) |
           (monitor->continues_on_reset ? VPMT_CONTINUE_ON_RESET : 0);
}

static bool power_up(struct network *network, uint32_t id, enum network_watch watch)
{
    const struct net_settings *settings = net_settings_of(network->net, id);
    const char *name = network->net->nodes.items[id].name;
    struct board *board = &network->boards[id];
    board->crystal = crystal_make(settings, network->engine.now);
    struct vpmt_config config = {
        .size = (uint32_t)net_reserve(network->net, id),
        .id = id,
        .clock_hz = (uint32_t)settings->clock_hz,
        .options = options_of(&network->net->monitor, board),
        .links = net_links_in_use(network->net, id) | 1,
        .buses = link_index_used(&network->net->links, id, LINK_BUS),
    };
    if (watch == NETWORK_OBSERVED) { /* it takes none of the node's memory */
        const size_t share = OBSERVER_BYTES / network->net->nodes.count / NETWORK_PAGE;
        const size_t least = MIN(share * NETWORK_PAGE, OBSERVER_BYTES_PER_NODE);
        config.size = MAX(config.size, (uint32_t)MAX(least, VPMT_DEFAULT_RESERVE));
        config.options = (config.options & VPMT_MODE_STOP) | VPMT_SIMULATED | VPMT_OBSERVED;
    }
    if (config.size == 0 || watch == NETWORK_UNWATCHED)
        return true;
    memcpy(config.name, name, strnlen(name, sizeof config.name));
    char *region = arena_take(&network->memory, odd_pages(config.size + NETWORK_PAGE, NETWORK_PAGE),
                              NETWORK_PAGE);
    if (!region)
        return false;
    port_set_clock((uint32_t)crystal_ticks(&board->crystal, network->engine.now));
    board->monitor = vpmt_monitor_open(region + stagger(id), &config);
    board->region = (const uint8_t *)board->monitor;
    board->region_size = config.size;
    return true;
}

bool network_open(struct network *network, const struct net *net, enum network_watch watch,
                  struct error *error)
{
    *network = (struct network){.net = net};
    int64_t reserves = 0;
    for (uint32_t id = 0; id < net->nodes.count; id++)
        reserves += net_reserve(net, id);
    network->memory.is_small = watch == NETWORK_HOOKED && reserves <= MOST_SMALL_BYTES;
    network->boards = calloc(net->nodes.count + 1, sizeof *network->boards);
    network->links = calloc(2 * net->wires.count + 1, sizeof *network->links);
    network->states = calloc(net->nodes.count + 1, sizeof *network->states);
    network->buses = calloc(net->buses.count + 1, sizeof *network->buses);
    network->bus_ends = calloc(net->bus_ends.count + 1, sizeof *network->bus_ends);
    bool ok = network->boards && network->links && network->states && network->buses &&
              network->bus_ends && network_connect(network);
    for (uint32_t id = 0; ok && id < net->nodes.count; id++)
        ok = power_up(network, id, watch);
    return ok || fail_memory(error);
}

void network_free(struct network *network)
{
    for (size_t i = 0; i < network->link_count; i++)
        link_free(&network->links[i]);
    for (size_t i = 0; network->bus_ends && i < network->net->bus_ends.count; i++)
        bus_free_end(&network->bus_ends[i]);
    free(network->links);
    free(network->buses);
    free(network->bus_ends);
    for (size_t id = 0; network->boards && id < network->net->nodes.count; id++)
        free(network->boards[id].places);
    free(network->boards);
    free(network->states);
    engine_free(&network->engine);
    arena_free(&network->memory);
    buffer_free(&network->notes);
}
