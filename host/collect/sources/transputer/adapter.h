/* What joins the host to the root transputer: one link, and the Reset, Analyse and Error lines. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_ADAPTER_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_ADAPTER_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Each is false only if the adapter itself fails. When the transputer is silent for `timeout` ns,
 * *done is short. */
struct adapter {
    bool (*reset)(struct adapter *adapter, bool with_analyse, struct error *error);
    bool (*test_error)(struct adapter *adapter, bool *is_set, struct error *error);
    bool (*write)(struct adapter *adapter, const uint8_t *bytes, size_t size, int64_t timeout,
                  size_t *done, struct error *error);
    bool (*read)(struct adapter *adapter, uint8_t *bytes, size_t size, int64_t timeout,
                 size_t *done, struct error *error);
    void (*close)(struct adapter *adapter);
    const char *name; /* for messages */
};

#endif
