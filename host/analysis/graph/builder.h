/* The state of the pass that makes the graph. For this folder only. */
#ifndef HOST_ANALYSIS_GRAPH_BUILDER_H
#define HOST_ANALYSIS_GRAPH_BUILDER_H

#include "base/units.h"
#include "host/analysis/graph/graph.h"
#include "host/analysis/graph/timers.h"
#include "host/analysis/graph/transit.h"
#include "host/trace/bus_match.h"
#include "host/trace/event_edges.h"
#include "host/trace/task_events.h"
#include "host/trace/tasks.h"

#define NEVER INT64_MAX
#define WAKING_TIME (20 * NS_PER_US) /* at most, from waking to the end of the call that slept */

/* A step before it is stored. */
struct new_step {
    int64_t end, flight;
    uint32_t previous, cause;
    union {
        uint32_t argument, latency;
    };
    float waited;
    uint32_t offerer, task;
    enum step_kind kind;
    enum step_peer peer;
};

/* Tries and pauses that will count as one wait, if the thing that they were for turns up. */
struct poll {
    uint32_t from; /* the step before them, or 0 */
    uint32_t tries;
    bool is_logged;      /* by the monitor, and not just guessed */
    int64_t work, slept; /* in them; the second is its node's idle time */
    bool was_due;        /* a timer has ended a pause in it */
};

/* Where that timed out. */
struct first_try {
    uint32_t step;
    int64_t at, slept, work;
};

/* How a task chooses among its peers; see choices.h. */
struct session {
    uint32_t offers;    /* its resource for those, or 0 until it has chosen */
    uint32_t peer;      /* that it chose last */
    uint32_t resources; /* the first of that peer's, or 0 once the session is over */
    uint32_t peer_count;
    uint32_t chosen; /* 1 + the link or TASK_CHOSE_LOCAL, until it takes the input; or 0 */
    int64_t chosen_at;
    uint32_t manner; /* enum task_choice */
};

/* A transfer's part in a session. */
struct meeting {
    uint32_t resources; /* the first of the peer's, or 0 if it has no such part */
    uint32_t offers;    /* the chooser's, if this is the transfer that it chose; else 0 */
    bool is_in_round;   /* it chose among those that it had not heard yet */
    bool is_answer;     /* the chooser sends */
};

/* How a task asks another for something, and gets an answer. */
struct requests {
    uint32_t last_sender, last_client; /* as the one that answers; 1 more than each task */
    uint32_t reorders;
    uint32_t server, successor; /* as the one that asks; likewise */
    int64_t count, last_at, longest;
    bool has_other_servers;
};

/* What is building one chain: a task, or a node whose tasks cannot be told apart. */
struct actor {
    struct node *node;
    uint32_t task;
    uint32_t last;
    int64_t time; /* the last step's end */
    uint32_t phase, open_calls;
    uint32_t main_work;    /* its latest step of work that was longer than all since */
    uint32_t supplied;     /* its wait for an object that it has not taken yet */
    struct poll poll, gap; /* the second would be the poll if it began with the latest pause */
    struct first_try first_try;
    int64_t poll_period;    /* of its latest, if it was not woken in between */
    int64_t poll_work;      /* in that */
    bool polls_busily;      /* with no sleep */
    int64_t turn_start;     /* of its latest turn */
    int64_t held;           /* for so long at the end of that, another task was ready */
    int64_t longest_period; /* from one turn to the next */
    int64_t turns, unmatched;
    uint32_t held_object; /* 1 + the one that it has taken last, and not given back */
    bool has_read_clock, has_phases, has_peers, is_in_call, is_at_point, is_closed;
    struct timer_record timer, timer_before; /* its latest sleep, which may yet prove a wait */
    uint32_t before_sleep;
    int64_t read_clock_at;
    struct session session;
    struct requests requests;
    struct actor *awaited; /* as the window ends */
    enum time_kind
        left_in; /* or else how it waits then, for nobody known; TIME_WORK if it does not */
};

/* One use of a lane. */
struct lane_call {
    int64_t start, end;
    uint32_t post; /* the step at whose end it began */
    struct meeting meeting;
    struct actor *owner;
    bool is_matched, has_input; /* the second: a choice has waited for the sender already */
};

/* A send on a buffered wire. */
struct sent {
    uint32_t post;
    struct meeting meeting;
    struct actor *owner;
};

struct lane {
    struct lane_call now, last;
    struct actor *caller; /* that has said that it is about to use it, or NULL */
    bool is_open;
    bool is_one_sided; /* it has sent with no receive there, as a serial port does */
    uint32_t number;
    struct net_end far;
    const struct net_wire *wire;
    uint32_t bus; /* or NET_NONE */
    int64_t transferring;

    /* Its latest transfer that ended while a pooled node worked, until that work ends: */
    struct overlap {
        uint32_t posts[2]; /* of both sides; the first is 0 if there is none */
        int64_t length;
    } overlap;

    /* The transfer on a bus that the present call is part of: */
    struct hold {
        bool is_known;
        uint32_t peer_post; /* or 0 */
        int64_t ready, start, end;
    } hold;

    /* For the output to a buffered wire: */
    ARRAY(struct sent) unreceived;
    size_t first_unreceived;
    struct sent last_received;
    uint32_t arrival; /* the latest step of the wire's own chain */
    uint32_t answer;  /* likewise, of the chain that takes a chooser's answers onto it */
    int64_t line_time;
    double sends_a_receive, sends_due;
    int64_t paired_from; /* the receives of earlier sends may not be on record */

    /* For the input from one: */
    bool knows_backlog;
    int64_t backlog_end; /* until then it takes what no send in the graph gave */
};

struct bank_reader {
    struct span_cursor cursor;
    int64_t end; /* of the span that it is in */
    uint32_t value, first_lane;
    struct lane *lanes[TRACK_LANES]; /* each is made when it is first used */
};

/* What only a node with tasks or events needs. */
struct node_logs {
    struct turn_cursor turns;
    struct task_turn turn;
    struct task_event_cursor task_events;
    struct task_event task_event; /* the next; its time may be NEVER */
    int64_t alone_from;           /* it has but one task left */
    struct event_edges events;
    struct event_edge edge; /* likewise */
    ARRAY(uint32_t) phases; /* those that are open */
    bool moves_data;        /* in the calls that are ending */
    ARRAY(uint32_t) causes; /* for which the calls that are ending waited; one may be 0 */
};

struct node {
    uint32_t id;
    const struct run_node *facts;
    struct node_time *result;
    int64_t time, next_time;
    struct span_cursor spans;
    int64_t span_end;
    uint32_t span_value;
    uint32_t bank_count;
    struct bank_reader *banks;
    struct node_logs *logs; /* or NULL */
    struct interval tasks_known;

    struct actor *running; /* NULL while it is idle, or serves an interrupt from idle */
    struct actor *last_runner, *last_resumed; /* the second may have run for under a tick */
    uint32_t working;                         /* the task to which that work belongs */
    int64_t unclaimed;                        /* idle time for which no wait has accounted yet */
    int64_t transferred; /* idle time that went to transfers, since it last did more than wake */
    int64_t idle_end;    /* when it was last idle */
    bool is_busy, is_blind, is_split, uses_events, has_stopped, is_advancing;
    bool has_hole, has_any_detail;
    bool is_sampled; /* and pooled, with only plain wires; see sampled.h */
    int64_t woke;    /* when such a node last did */
};

struct object_use {
    uint32_t resource, last_gift;
    int64_t count, stocked_at; /* since then it has not been empty */
};

struct due_transfer {
    struct bus_transfer transfer;
    bool is_joined;
};

struct builder {
    struct event_graph *graph;
    struct error *error;
    bool failed;
    uint32_t room; /* for steps */
    struct node *nodes;
    struct actor *actors; /* by task */
    struct transit messages, collectives;
    struct id_map peers;   /* by chooser and peer: the first of their resources */
    struct id_map objects; /* by node and number: an index into the next */
    ARRAY(struct object_use) object_uses;
    ARRAY(struct due_transfer) transfers; /* on the buses, a little ahead of the nodes */
    size_t next_transfer;

    /* Clocks disagree a little, so a node may have to go ahead of its turn to reach a call that has
     * been answered already. This takes it through its next moment, unless that is after `limit` or
     * it cannot go on now. */
    bool (*bring_forward)(struct builder *builder, struct node *node, int64_t limit);
    unsigned depth;
};

static inline void builder_check_memory(struct builder *builder, bool is_there)
{
    if (!is_there && !builder->failed)
        builder->failed = !fail_memory(builder->error);
}

/* It holds only until a step is added. */
static inline struct step *step_at(const struct builder *builder, uint32_t step)
{
    return &builder->graph->steps[step];
}

static inline int64_t end_of(const struct builder *builder, uint32_t step)
{
    return step_at(builder, step)->end;
}

/* How far apart two nodes may have timed one moment. */
static inline int64_t slack_between(const struct node *a, const struct node *b)
{
    const int64_t most = INT64_C(1) << 40;
    return CLAMP(a->facts->clock_error, 0, most) + CLAMP(b->facts->clock_error, 0, most) +
           CLAMP(MAX(a->facts->tick, b->facts->tick), 0, most);
}

/* How far a change in its tracks may lie from the truth, by its own clock. That is half of the time
 * between two samples, which may be over a period apart. */
static inline int64_t blur_of(const struct node *node)
{
    return CLAMP(node->facts->sample_period, 0, INT64_C(1) << 40) * 3 / 4;
}

/* How finely its sleeps are timed. */
static inline int64_t resolution_of(const struct node *node)
{
    return node->is_sampled ? MAX(node->facts->tick, blur_of(node)) : node->facts->tick;
}

static inline uint32_t latency_of(int64_t latency)
{
    return (uint32_t)CLAMP(latency, 0, UINT32_MAX);
}

#endif
