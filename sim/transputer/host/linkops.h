/* An adapter's side of <vpmt/linkops.h>, from bytes to bytes. Timeouts are in simulated time. */
#ifndef SIM_TRANSPUTER_HOST_LINKOPS_H
#define SIM_TRANSPUTER_HOST_LINKOPS_H

#include "sim/transputer/machine.h"

enum linkops_state { LINKOPS_NEW, LINKOPS_OPEN, LINKOPS_CLOSED, LINKOPS_BAD_PACKET };

/* One client's connection. Set `machine`. Hang up once it is closed or has had a bad packet. */
struct linkops {
    struct machine *machine;
    enum linkops_state state;
};

/* Carries out the first packet in `bytes`, appends any reply, and gives the packet's size.
 * 0 if it is not all there yet, or if it is no packet, which sets LINKOPS_BAD_PACKET. */
size_t linkops_answer(struct linkops *linkops, const uint8_t *bytes, size_t size,
                      struct buffer *reply);

#endif
