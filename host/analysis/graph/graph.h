/* A window of a run as steps of work and waiting, joined by what each depended on. A task's steps
 * form a chain. All steps lie in one list, in the order in which they ended, so a step comes after
 * its cause. A long list is kept in a temporary file. */
#ifndef HOST_ANALYSIS_GRAPH_GRAPH_H
#define HOST_ANALYSIS_GRAPH_GRAPH_H

#include "base/spool.h"
#include "host/trace/lanes.h"

enum time_kind {
    TIME_WORK,
    TIME_TRANSFER,  /* both ends are ready, and bytes cross */
    TIME_WAIT,      /* for a peer to get ready */
    TIME_BUS_WAIT,  /* both ends are ready, and another sender has the line */
    TIME_SLEEP,     /* idle, and no other node is the reason */
    TIME_ENDED,     /* it has finished or halted */
    TIME_NO_DETAIL, /* there is no record, or only totals */
    TIME_KIND_COUNT
};

enum step_kind {
    STEP_WORK,    /* `argument` is the phase's name, or 0 */
    STEP_READY,   /* `task` had the processor meanwhile */
    STEP_SLEEP,   /* `argument` is an enum sleep_kind; the timer ran out `flight` after its end */
    STEP_WAIT,    /* until `flight` after the cause, and the rest is a transfer; see `latency` */
    STEP_POLL,    /* tries follow the cause, `flight` apart, of which `argument` is work */
    STEP_QUEUE,   /* for the line of a bus */
    STEP_ACQUIRE, /* one of the resource `argument`, which the cause had provided */
    STEP_RELEASE, /* one of that resource, once any cause has ended */
    STEP_UNSEEN,  /* nothing tells what it was for */
    STEP_WOKEN,   /* by the cause, which the samples put `flight` before its end; that may be < 0 */
    STEP_UNTOLD,  /* there is detail, but the samples do not tell what ended it */
    STEP_UNALIGNED, /* a wait for or by a node whose times cannot be set against others' */
};

/* Whose resource a STEP_ACQUIRE or a STEP_RELEASE is for. */
enum step_peer {
    PEER_AS_IT_WAS,
    PEER_CHOSEN,  /* the one in the same place, of whichever peer was chosen last */
    PEER_UNHEARD, /* an offer, of none that was chosen since the last step without this */
};

enum sleep_kind {
    SLEEP_PLAIN,
    SLEEP_ON_TIMER,
    SLEEP_AFTER_READING, /* like that, and the task had just read the clock */
    SLEEP_TIMED_OUT,
    SLEEP_IF_EARLY, /* it took no time, since the task read the clock and was late */
    SLEEP_NEVER,    /* the task read the clock, for no purpose that shows */
};

/* It begins where the previous one ends. Step 0 is none, and ends as the window begins. */
struct step {
    int64_t end;
    uint32_t previous, cause;
    float flight; /* rounded down */
    union {
        uint32_t argument;
        uint32_t latency; /* the part of its flight, or else of its transfer, that is not bytes */
    };
    union {
        float waited;     /* for so long at the end of its waiting, it kept its node idle */
        uint32_t offerer; /* for a STEP_RELEASE to a chooser: the first of that peer's resources */
    };
    uint32_t task : 26, kind : 4, peer : 2;
};

#define GRAPH_MOST_TASKS (1U << 26)

/* First comes one for each node, for what cannot be split, and then all those of the run. */
struct graph_task {
    uint32_t node, index;   /* its index in the node, or NET_NONE */
    uint32_t first;         /* the step with which a node's own chain begins */
    uint32_t last, left_in; /* its last act, and the wait in which it was left; or 0 */
    bool sets_end;          /* it does not merely go on for as long as the others do */
    bool follows;           /* it did, and stopped after those of its node */
    bool is_periodic;       /* its timer wakes it at set times, however long it has worked */
    bool may_be_periodic;
    int64_t quantum;     /* a process that yields was seen to do so within this time; else 0 */
    uint32_t farmer;     /* 1 + the task that may hand it work whenever it is free, or 0 */
    int64_t jobs;        /* that it got from that one */
    bool is_farm;        /* it is such a task, and its workers' unequal shares show that it does */
    bool is_surely_farm; /* for they ended together all the same */
};

/* A chooser has one resource for the offers among which it chooses, and these for each peer. Each
 * of the three is there for either direction. */
enum { PLACE_OF_OFFER = 0, PLACE_OF_ACCEPTANCE = 2, PLACE_OF_DONE = 4, PEER_RESOURCES = 6 };

/* A bus's line, an object of a kernel, or the offers among which a task chooses. */
struct resource {
    int64_t count; /* at the start */
    bool is_free;  /* the first to come is served first; else the order stays as it was */
    bool is_used, is_in_order_of_arrival; /* the second is for offers */
    uint32_t offers, place; /* if it is a chooser's: that of its offers, and which of a peer's */
    bool is_a_choice;       /* so the other order is possible too */
    bool is_local;          /* that peer is on the chooser's node */
};

struct node_time {
    int64_t totals[TIME_KIND_COUNT];
    struct interval unseen;     /* holds all of its time with no detail */
    int64_t blind_since;        /* the start of the last stretch of that */
    struct interval links_seen; /* its link tracks have every change in here */
    bool is_shared;             /* several chains need its processor */
    bool is_pooled;             /* it may run several processes, but nothing tells them apart */
    bool is_unaligned;          /* and the run has other nodes */
};

/* For how long both ends of a wire were ready, in one direction. */
struct wire_time {
    struct net_end from;
    int64_t transferring;
};

struct event_graph {
    const struct trace *trace;
    const struct run *run;
    struct interval window;
    struct interval detail; /* the longest part in which no node lacks it */
    struct spool spool;
    struct step *steps;
    uint32_t step_count;
    uint32_t last_acts; /* the steps from here on are the waits in which tasks were left */
    struct graph_task *tasks;
    uint32_t task_count;
    ARRAY(struct resource) resources; /* the buses come first */
    struct id_map phases; /* a node in the high half of each id, and a name in the low */
    uint32_t farmer;      /* 1 + the one of the farm that ends last, or 0 if there may be none */
    bool has_busy_polls;  /* on a shared processor */
    int64_t unmatched;    /* the most that any task waited for a peer which the logs do not show */
    int64_t longest_job;  /* between two answers to a farm's worker */
    struct node_time *nodes;
    uint32_t unaligned_count;
    int64_t unaligned_end;         /* the last act of any of those, by its own clock */
    ARRAY(struct wire_time) wires; /* by sender and link; only those that were used */
};

/* It stops at the end of time. */
static inline int64_t time_after(int64_t time, int64_t length)
{
    int64_t sum;
    return __builtin_add_overflow(time, length, &sum) ? INT64_MAX : sum;
}

static inline int64_t scale_time(int64_t length, double factor)
{
    return factor == 1 ? length : (int64_t)fmin((double)length * factor + 0.5, 0x1p62);
}

static inline uint32_t graph_node_of(const struct event_graph *graph, const struct step *step)
{
    return graph->tasks[step->task].node;
}

static inline bool graph_is_unaligned(const struct event_graph *graph, const struct step *step)
{
    return graph->unaligned_count > 0 && graph->nodes[graph_node_of(graph, step)].is_unaligned;
}

static inline uint32_t graph_task_of(const struct event_graph *graph, uint32_t node, uint32_t index)
{
    return (uint32_t)graph->run->nodes.count + graph->run->nodes.items[node].tasks.first + index;
}

/* NULL for one that stands for a node. */
static inline const struct run_task *graph_run_task(const struct event_graph *graph, uint32_t task)
{
    const struct graph_task *own = &graph->tasks[task];
    return own->index == NET_NONE ? NULL : run_task_of(graph->run, own->node, own->index);
}

/* That it got from a task which hands them to whoever is free. */
static inline int64_t graph_farm_jobs(const struct event_graph *graph, uint32_t node)
{
    if (!graph->farmer || !graph->tasks[graph->farmer - 1].is_farm)
        return 0;
    int64_t jobs = graph->tasks[node].jobs;
    for (uint32_t i = 0; i < graph->run->nodes.items[node].tasks.count; i++)
        jobs += graph->tasks[graph_task_of(graph, node, i)].jobs;
    return jobs;
}

static inline bool step_has_awaited_cause(const struct step *step)
{
    return step->cause && step->kind != STEP_POLL;
}

/* It does if its task keeps to a period. */
static inline bool step_wakes_at_set_time(const struct step *step)
{
    return step->kind == STEP_SLEEP &&
           (step->argument == SLEEP_ON_TIMER || step->argument == SLEEP_AFTER_READING ||
            step->argument == SLEEP_IF_EARLY);
}

static inline double step_waited(const struct step *step)
{
    return step->kind == STEP_RELEASE ? 0 : step->waited;
}

#define GRAPH_STEPS_AT_HAND (1U << 19)

/* Every pass over the steps calls this with its count so far, to keep few of them in memory. */
static inline bool graph_sets_aside(const struct event_graph *graph, uint64_t count)
{
    if (count % GRAPH_STEPS_AT_HAND != 0)
        return false;
    spool_set_aside(&graph->spool);
    return true;
}

#endif
