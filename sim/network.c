#include "sim/network.h"

#include "sim/port.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MOST_SMALL_BYTES (128 << 20)

static bool add_link(struct mesh *mesh, const struct net_wire *wire, struct net_end from,
                     struct net_end to)
{
    struct board *sender = &mesh->boards[from.node], *receiver = &mesh->boards[to.node];
    struct link *link = &mesh->links[mesh->link_count++];
    *link = (struct link){
        .engine = &mesh->engine,
        .bits_per_second = wire->bits_per_second,
        .is_buffered = wire->is_buffered,
        .ends = {{.user = &sender->user, .number = from.link},
                 {.user = &receiver->user, .number = to.link}},
    };
    sender->links[VPMT_SENT][from.link] = receiver->links[VPMT_RECEIVED][to.link] = link;
    mesh->engine.now = MIN(mesh->engine.now, -2 * link_time(link, sizeof(struct vpmt_sync)));
    return link_open(link);
}

static bool add_wires(struct mesh *mesh)
{
    for (size_t i = 0; i < mesh->net->wires.count; i++) {
        const struct net_wire *wire = &mesh->net->wires.items[i];
        if (wire->a.link < VPMT_LINKS && wire->b.link < VPMT_LINKS &&
            !(add_link(mesh, wire, wire->a, wire->b) && add_link(mesh, wire, wire->b, wire->a)))
            return false;
    }
    return true;
}

static uint32_t options_of(const struct net_monitor *monitor, const struct board *board)
{
    uint32_t options = VPMT_SIMULATED | VPMT_COUNTS_TRAFFIC | VPMT_PAIRED_TRANSFERS;
    for (uint32_t i = 0; i < VPMT_LINKS; i++)
        if (board->links[VPMT_SENT][i] && board->links[VPMT_SENT][i]->is_buffered)
            options &= ~(uint32_t)VPMT_PAIRED_TRANSFERS;
    return options | (monitor->stops_when_full ? VPMT_MODE_STOP : 0) |
           (monitor->logs_events ? VPMT_EVENTS : 0) |
           (monitor->continues_on_reset ? VPMT_CONTINUE_ON_RESET : 0);
}

static bool power_up(struct mesh *mesh, uint32_t id, enum mesh_watch watch)
{
    const struct net_settings *settings = net_settings_of(mesh->net, id);
    const char *name = mesh->net->nodes.items[id].name;
    struct board *board = &mesh->boards[id];
    board->crystal = crystal_make(settings, mesh->engine.now);
    struct vpmt_config config = {
        .size = (uint32_t)net_reserve(mesh->net, id),
        .id = id,
        .clock_hz = (uint32_t)settings->clock_hz,
        .options = options_of(&mesh->net->monitor, board),
    };
    if (watch == MESH_OBSERVED) { /* it takes none of the node's memory */
        config.size = MAX(config.size, VPMT_DEFAULT_RESERVE);
        config.options = (config.options & VPMT_MODE_STOP) | VPMT_SIMULATED | VPMT_OBSERVED;
    }
    if (config.size == 0 || watch == MESH_UNWATCHED)
        return true;
    memcpy(config.name, name, strnlen(name, sizeof config.name));
    char *region =
        arena_take(&mesh->memory, odd_pages(config.size + MESH_PAGE, MESH_PAGE), MESH_PAGE);
    if (!region)
        return false;
    port_set_clock((uint32_t)crystal_ticks(&board->crystal, mesh->engine.now));
    board->monitor = vpmt_monitor_open(region + stagger(id), &config);
    return true;
}

bool mesh_open(struct mesh *mesh, const struct net *net, enum mesh_watch watch, struct error *error)
{
    *mesh = (struct mesh){.net = net};
    int64_t reserves = 0;
    for (uint32_t id = 0; id < net->nodes.count; id++)
        reserves += net_reserve(net, id);
    mesh->memory.is_small = watch == MESH_HOOKED && reserves <= MOST_SMALL_BYTES;
    mesh->boards = calloc(net->nodes.count + 1, sizeof *mesh->boards);
    mesh->links = calloc(2 * net->wires.count + 1, sizeof *mesh->links);
    bool ok = mesh->boards && mesh->links && add_wires(mesh);
    for (uint32_t id = 0; ok && id < net->nodes.count; id++)
        ok = power_up(mesh, id, watch);
    return ok || fail_memory(error);
}

void mesh_free(struct mesh *mesh)
{
    for (size_t i = 0; i < mesh->link_count; i++)
        link_free(&mesh->links[i]);
    free(mesh->links);
    free(mesh->boards);
    engine_free(&mesh->engine);
    arena_free(&mesh->memory);
    buffer_free(&mesh->notes);
}

/* The sender has long gone on, so nothing else in the regions shows that these waits will end. */
static void mark_arrivals(const struct board *board)
{
    for (uint32_t number = 0; number < VPMT_LINKS; number++) {
        const struct link *link = board->links[VPMT_RECEIVED][number];
        if (!link || !link->is_buffered || !link->crossing)
            continue;
        for (uint32_t i = 0; i < MIN(board->monitor->wait_count, VPMT_WAITS); i++)
            if (board->monitor->waits[i].what & VPMT_INPUT(number))
                board->monitor->waits[i].what |= VPMT_WAIT_ARRIVING;
    }
}

bool mesh_has_logs(const struct mesh *mesh)
{
    for (size_t id = 0; id < mesh->net->nodes.count; id++)
        if (mesh->boards[id].monitor)
            return true;
    return false;
}

/* A region has no number for its run, so `build` serves: it becomes a checksum of how all ended. */
static void number_run(const struct mesh *mesh)
{
    uLong sum = 0;
    for (size_t id = 0; id < mesh->net->nodes.count; id++)
        if (mesh->boards[id].monitor)
            sum = crc32(sum, (const Bytef *)mesh->boards[id].monitor, sizeof(struct vpmt_region));
    for (size_t id = 0; id < mesh->net->nodes.count; id++) {
        struct vpmt_region *region = (struct vpmt_region *)mesh->boards[id].monitor;
        if (region) {
            region->config.build = (uint32_t)sum;
            region->check = vpmt_config_check(&region->config);
        }
    }
}

void mesh_freeze(const struct mesh *mesh)
{
    for (size_t id = 0; id < mesh->net->nodes.count; id++) {
        const struct board *board = &mesh->boards[id];
        board_attend(board, mesh->engine.now);
        if (!board->monitor || board->monitor->frozen)
            continue;
        mark_arrivals(board);
        vpmt_monitor_freeze(board->monitor, VPMT_FROZEN_BY_HOST, NULL);
    }
    number_run(mesh);
}
