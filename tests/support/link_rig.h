/* Networks of simulated transputers that run a few lines of assembly, and an adapter for them. */
#ifndef TESTS_SUPPORT_LINK_RIG_H
#define TESTS_SUPPORT_LINK_RIG_H

#include "host/collect/sources/transputer/adapter.h"
#include "sim/transputer/machine.h"

/* A body may use `out0` to `in3` for the links' channels, `body` for its own start, and `spare`
 * for a workspace far above its own. */
#define RECEIVE(link) "ldlp 1; ldc in" #link "; ldc 4; in\n"
#define SEND(link) "ldlp 1; ldc out" #link "; ldc 4; out\n"

/* Two processes send on internal channels. One lies where the agent will, and one far above. */
#define RIG_INNER_WAITS                                                                            \
    "ldc 0x80000800 + far; ldc 0x8000A000; stnl -1; ldc 0x8000A001; runp\n"                        \
    "mint; stl 2; ldlp 1; ldlp 2; ldc 4; out\n"                                                    \
    "far: mint; stl 2; ldlp 1; ldlp 2; ldc 4; out\n"

#define RIG_BODY 0x80000800U /* where each body lies */
#define RIG_BUSY_MS(node) (10 + (node))

/* A 3x3 mesh whose rim waits in a cycle, clockwise, while its middle sends to the top. */
#define RIG_MESH "mesh g 3x3 memory=64K\nlink host g[0][0].0\n"
#define RIG_MONITOR "monitor reserve=8K\n"
extern const char *const link_rig_deadlock[9];

/* The bytes that boot the net from its host link. Each node that has a reserve gets a region that
 * the transputer's monitor wrote, and a process that sleeps as that monitor does. The bodies start
 * once all have been booted. */
void link_rig_stream(const struct net *net, const char *const *bodies, struct buffer *stream);

struct link_rig {
    struct adapter adapter;
    struct machine *machine;
    size_t reads; /* so far */
    void (*before_read)(struct link_rig *rig);
};

/* Boots the bodies, and lets them run for a second. Close the adapter when done. */
struct link_rig *link_rig_run(const struct net *net, const char *const *bodies, bool has_subsystem);

#endif
