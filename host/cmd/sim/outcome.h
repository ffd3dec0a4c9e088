/* What vpmt-sim says of a run that has stopped. */
#ifndef HOST_CMD_SIM_OUTCOME_H
#define HOST_CMD_SIM_OUTCOME_H

#include "host/cmd/sim/request.h"
#include "sim/network.h"

/* Which of the nodes that have not finished are named. */
enum outcome_naming { OUTCOME_NAMES_ALL, OUTCOME_NAMES_UNLOGGED, OUTCOME_NAMES_UNLOGGED_FAULTS };

/* Appends what the simulator itself knows: "1 node halted, 2 finished; p[1] halted at p.c:3: ...".
 * It counts every node. */
void outcome_word_states(struct buffer *text, const struct network *network,
                         const struct sim_outcome *outcome, enum outcome_naming naming);

/* Gives the verdict on the nodes' logs. The simulator speaks only for nodes that have none.
 * `has_succeeded` is what a booted program has told the host. */
void outcome_say(const struct request *request, const struct network *network,
                 const struct sim_outcome *outcome, bool has_succeeded);

#endif
