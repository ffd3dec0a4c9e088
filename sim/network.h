/* The hardware that every kind of node shares: time, wires, buses, clocks and monitors. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "sim/arena.h"
#include "sim/bus.h"
#include "sim/crystal.h"
#include "sim/outcome.h"
#include "sim/port.h"

#include <vpmt/tasks.h>

#define NETWORK_PAGE 4096U

struct board {
    struct crystal crystal;
    vpmt_monitor *monitor; /* NULL unless the simulator keeps its region */
    uint64_t catch_up_at;  /* see vpmt_monitor_catch_up() */
    const uint8_t *region; /* the monitor's, or one that the node kept; NULL if there is none */
    uint32_t region_size;  /* it is padded to whole pages */
    uint8_t *places;       /* from malloc(): bytes that name the region's stacks; or NULL */
    size_t places_size;
    uint32_t link_count;       /* up to the end of the last bank that is in use */
    struct link **links[2];    /* by enum vpmt_direction and number; NULL unless it is on a wire */
    struct bus_end **bus_ends; /* by number; NULL itself if none is on a bus */
    struct link_user user;     /* set by whatever runs on the board */
};

struct network {
    const struct net *net;
    struct engine engine;
    struct board *boards;
    struct link *links;
    size_t link_count;
    struct bus *buses; /* these two as in the net */
    struct bus_end *bus_ends;
    struct arena memory;
    struct sim_state *states; /* by node, once the run has stopped */
    struct buffer notes;      /* on the run, a line each, for the report */
};

/* Who calls the monitors: the nodes' runtime, if the description has a monitor line; the simulator,
 * from outside; or nobody, as the nodes bring their own. */
enum network_watch { NETWORK_HOOKED, NETWORK_OBSERVED, NETWORK_UNWATCHED };

/* Powers up early enough for one network_sync() before time 0. Free it even after a failure. */
bool network_open(struct network *network, const struct net *net, enum network_watch watch,
                  struct error *error);
void network_free(struct network *network);

/* A step of network_open(). False if memory runs out. */
bool network_connect(struct network *network);

/* NULL unless the link, which may have any number, is on a bus. */
static inline struct bus_end *board_bus_end(const struct board *board, uint32_t number)
{
    return board->bus_ends && number < board->link_count ? board->bus_ends[number] : NULL;
}

/* Brings the board's monitor up to that time. Do so before calling any of its hooks. */
static inline void board_catch_up(struct board *board, int64_t ns)
{
    if (!board->monitor)
        return;
    const uint64_t ticks = crystal_ticks(&board->crystal, ns);
    port_set_clock((uint32_t)ticks);
    if (ticks >= board->catch_up_at)
        board->catch_up_at = vpmt_tasks_catch_up(board->monitor, ticks);
}

/* How long a message of the clock sync takes one way. */
static inline int64_t network_sync_time(int64_t bits_per_second, int64_t latency_ns)
{
    return latency_ns + line_time(bits_per_second, sizeof(struct vpmt_sync));
}

/* Every node compares clocks over each of its links, which takes some of the engine's time. */
bool network_sync(struct network *network, enum vpmt_sync_phase phase, struct error *error);

void network_freeze(const struct network *network);

bool network_has_logs(const struct network *network);

/* Writes the folder that <vpmt/memory.h> describes. */
bool network_save(const struct network *network, const char *folder, struct error *error);

#endif
