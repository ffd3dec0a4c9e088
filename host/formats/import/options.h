/* Options for importing another tool's trace. */
#ifndef HOST_FORMATS_IMPORT_OPTIONS_H
#define HOST_FORMATS_IMPORT_OPTIONS_H

#include "base/error.h"
#include "base/progress.h"

/* Any of these may be 0. */
struct read_options {
    const struct warnings *warnings;
    struct progress *progress;
    int64_t latency_ns, bits_per_second; /* of the network that a .vef is replayed on */
};

/* The defaults, used if both are 0. Commands start from them, so that --latency 0 can be given. */
#define REPLAY_LATENCY_NS 1000
#define REPLAY_BANDWIDTH INT64_C(10000000000)
/* clang-format off */
#define READ_DEFAULTS {.latency_ns = REPLAY_LATENCY_NS, .bits_per_second = REPLAY_BANDWIDTH}
#define READ_OPTION_ROWS(options)                                                                  \
    {0, "latency", "TIME", OPTION_TIME, &(options).latency_ns,                                     \
     "replay a .vef with this latency (1us)"},                                                     \
    {0, "bandwidth", "RATE", OPTION_RATE, &(options).bits_per_second,                              \
     "replay a .vef at this many bits a second (10G)"}
/* clang-format on */

#endif
