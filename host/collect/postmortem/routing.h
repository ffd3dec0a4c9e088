/* Reads the tables of the routers with which the D7305 and D7314 toolsets share links among virtual
 * channels. It needs no map. */
#ifndef HOST_COLLECT_POSTMORTEM_ROUTING_H
#define HOST_COLLECT_POSTMORTEM_ROUTING_H

#include "host/collect/postmortem/processes.h"
#include "host/collect/region/postmortem.h"

/* It stays empty if the memory has no such tables. False if memory runs out. */
bool routing_find(struct postmortem_routing *routing, const struct stopped_chip *chip);

/* A process is raised to high priority while it waits on a virtual channel. */
bool routing_has_raised(const struct postmortem_routing *routing, const struct inmos_memory *memory,
                        const struct process *process, uint32_t channel);

#endif
