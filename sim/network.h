/* The hardware that every kind of node shares: time, wires, clocks and monitors. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "sim/arena.h"
#include "sim/crystal.h"
#include "sim/link.h"
#include "sim/outcome.h"
#include "sim/port.h"

#include <vpmt/monitor.h>

#define NETWORK_PAGE 4096U

struct board {
    struct crystal crystal;
    vpmt_monitor *monitor; /* NULL if it is not monitored; is padded to whole pages */
    struct link *links[2][VPMT_BANK_LINKS]; /* by enum vpmt_direction; NULL if unwired */
    struct link_user user;                  /* set by whatever runs on the board */
};

struct network {
    const struct net *net;
    struct engine engine;
    struct board *boards;
    struct link *links;
    size_t link_count;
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

/* Brings the board's monitor up to that time. Do so before calling any of its hooks. */
static inline void board_catch_up(const struct board *board, int64_t ns)
{
    if (!board->monitor)
        return;
    const uint64_t ticks = crystal_ticks(&board->crystal, ns);
    port_set_clock((uint32_t)ticks);
    if (ticks - vpmt_wide_get(&board->monitor->now) >= VPMT_TICK_LIMIT)
        vpmt_monitor_catch_up(board->monitor, ticks);
}

/* Every node compares clocks with each neighbour, which takes some of the engine's time. */
bool network_sync(struct network *network, enum vpmt_sync_phase phase, struct error *error);

void network_freeze(const struct network *network);

bool network_has_logs(const struct network *network);

/* Writes the folder that <vpmt/memory.h> describes. */
bool network_save(const struct network *network, const char *folder, struct error *error);

#endif
