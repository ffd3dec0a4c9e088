/* How a stopped transputer's program ended: its processes, with their stacks and waits. */
#ifndef HOST_COLLECT_POSTMORTEM_ENDING_H
#define HOST_COLLECT_POSTMORTEM_ENDING_H

#include "host/collect/postmortem/examiner.h"
#include "host/collect/postmortem/stopped.h"

/* `monitor` is the header of the one on the chip, or NULL; its processes are left out. False if it
 * should have had some, and has none, so that its log is of an earlier run. */
bool ending_examine(struct examiner *examiner, const struct stopped_chip *chip,
                    const struct region_header *monitor, enum stop_signal signal);

#endif
