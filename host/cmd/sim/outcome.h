/* What vpmt-sim says of a run that has stopped. */
#ifndef HOST_CMD_SIM_OUTCOME_H
#define HOST_CMD_SIM_OUTCOME_H

#include "host/cmd/sim/request.h"
#include "sim/network.h"

/* Appends what the simulator itself knows: "1 node halted, 2 finished; p[1] halted at p.c:3: ...".
 * It counts every node, but may name only those with no log. */
void outcome_word_states(struct buffer *text, const struct network *network,
                         const struct sim_outcome *outcome, bool skips_logged);

/* Gives the verdict on the nodes' logs. The simulator speaks only for nodes that have none. */
void outcome_say(const struct request *request, const struct network *network,
                 const struct sim_outcome *outcome);

#endif
