/* Options for reading a description, and for instrumenting it. */
#ifndef NETDESC_OPTIONS_H
#define NETDESC_OPTIONS_H

#include "base/buffer.h"
#include "netdesc/net.h"

#define NET_MAX_DESCRIPTION ((size_t)64 << 20)

struct net_options {
    const char *const *defines; /* "NAME=VALUE", from -D */
    size_t define_count;
    const char *const *include_folders; /* from -I */
    size_t include_folder_count;
    bool add_monitor; /* read it as if `vpmt-net instrument` had been run on it */
    const struct warnings *warnings;
};

enum net_choice { NET_AS_IT_IS, NET_OFF, NET_ON };

#define NET_NEVER (-1)

/* How to instrument. A setting that is not requested keeps its value, or takes its default. */
struct net_request {
    int64_t reserve; /* or -1 */
    enum net_choice stops_when_full, logs_events, profiles;

    /* For transputers. */
    int64_t period_ns, halt_after_ns; /* 0 if not asked for; a halt of NET_NEVER is none */
    bool wants_lf;                    /* in the output, whatever the input's line ends */
    enum net_choice is_for_dos;       /* the toolset; by default, its linked units tell */
    struct buffer *advice;            /* gets lines for the user to read; may be NULL */
};

#endif
