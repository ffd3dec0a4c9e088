/* Finds the tasks that may hand out work to whoever is free, from how others ask them for it. */
#ifndef HOST_ANALYSIS_GRAPH_FARMS_H
#define HOST_ANALYSIS_GRAPH_FARMS_H

#include "host/analysis/graph/builder.h"

/* For each transfer that the actor ends. */
void farm_count_transfer(struct builder *builder, struct actor *actor, struct actor *peer,
                         bool is_send);

void farms_judge(struct builder *builder);

#endif
