/* One node's region, decoded. The later stages read this, and never the region's header. */
#ifndef HOST_COLLECT_DECODE_NODE_H
#define HOST_COLLECT_DECODE_NODE_H

#include "host/collect/decode/summary.h"
#include "host/collect/region/postmortem.h"

#define TICKS_NONE UINT64_MAX

struct neighbour {
    bool was_met;
    uint32_t id, link;              /* as in the later sample; the link is NET_NONE for a port */
    struct clock_sample samples[2]; /* by enum vpmt_sync_phase */
};

/* A stretch of a node's clock with no reset in it. Alignment fills in where it lies in the run. */
struct boot {
    uint64_t from, to;
    double origin; /* ns at tick `from` */
    double rate;   /* ns a tick */
    double error;  /* ns, not counting the tick itself */
    bool is_aligned;
};

/* While the program had turned its log off. The processor's log shows it as idle. */
struct pause {
    uint64_t from, to;
};

/* Times are ticks of the node's own clock. */
struct decoded_node {
    uint32_t id, run;
    const struct region *region; /* for the readers of its logs; NULL if the node is missing */
    const char *problem;         /* why it is missing */
    struct vpmt_config config;
    struct neighbour *neighbours; /* by link; see decoded_neighbour() */
    uint32_t link_count;
    bool has_peaks, has_events;
    bool has_unlogged; /* it used a link or a bus that has no log */
    uint32_t checks;   /* the other bits of enum vpmt_unlogged */

    uint64_t opened, started, finished, frozen_at;
    double clock_share; /* of real time that its clock counted: near 1, or near 0 if it is stuck */
    uint32_t reset_count;
    struct boot boots[VPMT_RESETS + 1];
    uint32_t boot_count; /* 0 if its clock is of no use */

    struct summary summary;
    /* TICKS_NONE where the event log reaches that end of the run. */
    uint64_t events_from, events_to;
    struct run_traffic traffic[2]; /* by enum vpmt_direction */

    enum node_status status;
    enum vpmt_freeze_cause frozen;
    bool halted_late;           /* it froze its log, went on, and halted */
    uint64_t since;             /* when it stopped, or began to wait */
    const char *reason, *place; /* as in a struct run_node */
    size_t first_wait, wait_count;
    struct node_tasks tasks;
    struct postmortem *postmortem; /* of a transputer; or NULL */
    uint64_t busy_from; /* it ran from then to its end, which its logs do not show; or TICKS_NONE */
    uint32_t idle_state; /* the value of the idle span in which its log ends */
    uint32_t group;      /* these three are as in a struct run_node */
    bool only_listens, has_unseen_callers, makes_no_calls;
    ARRAY(struct pause) pauses; /* in order */
    struct pause maybe_paused;  /* one of those, which stands for some that are lost; or zeros */
    const char *open_state;     /* whose total lacks the time from `open_since`; or NULL */
    uint64_t open_since;
};

/* Fills in all but the texts and the waits, and may run on any thread. False, with the reason, if
 * the region is damaged. Call decoded_free() whatever the result. */
bool decoded_read(struct decoded_node *node, const struct region *region, struct error *error);

void decoded_free(struct decoded_node *node);

/* Its index among nodes whose ids rise, or NET_NONE. */
uint32_t decoded_find(const struct decoded_node *nodes, size_t count, uint32_t id);

static inline bool decoded_is_on_bus(const struct decoded_node *node, uint32_t link)
{
    return link < NET_LINKS && node->config.buses >> link & 1;
}

/* At the far end of a wire. The link may have any number. */
const struct neighbour *decoded_neighbour(const struct decoded_node *node, uint32_t link);

static inline int64_t boot_time(const struct boot *boot, uint64_t ticks)
{
    const double limit = 0x1p61; /* 73 years */
    const double ns = boot->origin + (double)(int64_t)(ticks - boot->from) * boot->rate + 0.5;
    return (int64_t)CLAMP(ns, -limit, limit);
}

/* The run's time, by whichever boot holds the ticks, or else the one before. It must have one. */
int64_t decoded_time(const struct decoded_node *node, uint64_t ticks);

/* The first that ends after that time, or NULL. */
const struct pause *decoded_next_pause(const struct decoded_node *node, uint64_t ticks);

/* Finished, halted or reset for good: the time after `since` is known, and not running. */
static inline bool decoded_has_stopped(const struct decoded_node *node)
{
    return node->status == NODE_FINISHED || node->status == NODE_HALTED;
}

#endif
