/* Whether a root had told the host that it succeeded. The host that was told has gone, but the root
 * still holds what it said. */
#ifndef HOST_COLLECT_POSTMORTEM_SUCCESS_H
#define HOST_COLLECT_POSTMORTEM_SUCCESS_H

#include "host/collect/postmortem/examiner.h"
#include "host/collect/postmortem/stopped.h"

/* What the INMOS libraries give the host's exit request for success. */
#define SUCCESS_STATUS 999999999U

/* Call it after ending_examine(). `find` is given the memory's context, and gives the first address
 * from there on that holds the word, or `top`. */
bool success_was_told(const struct examiner *examiner, const struct stopped_chip *chip,
                      uint32_t host_link,
                      uint32_t (*find)(void *context, uint32_t address, uint32_t top,
                                       uint32_t word));

#endif
