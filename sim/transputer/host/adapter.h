/* A linkops adapter on 127.0.0.1, wired to the machine's host link. */
#ifndef SIM_TRANSPUTER_HOST_ADAPTER_H
#define SIM_TRANSPUTER_HOST_ADAPTER_H

#include "sim/transputer/machine.h"

struct adapter {
    int socket;
    uint16_t port;
};

/* Takes the port, or a free one for 0, so that a clash shows before a long run. */
bool adapter_open(struct adapter *adapter, uint16_t port, struct error *error);

/* Clients are refused until this is called. */
bool adapter_listen(const struct adapter *adapter, struct error *error);

/* Serves one client after another until `interrupted` is set. */
void adapter_serve(const struct adapter *adapter, struct machine *machine,
                   const volatile sig_atomic_t *interrupted, const struct warnings *warnings);

void adapter_close(const struct adapter *adapter);

#endif
