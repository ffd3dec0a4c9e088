/* Where the job's events go, for the files that make them. */
#ifndef HOST_COLLECT_DECODE_MPI_EVENT_OUTPUT_H
#define HOST_COLLECT_DECODE_MPI_EVENT_OUTPUT_H

#include "host/collect/decode/mpi/matching.h"
#include "host/trace/lanes.h"

struct event_output {
    const struct job *job;
    struct trace_writer *writer;
    struct run *run;
    bool failed; /* memory ran out; it sticks */
};

/* The kinds of key that stand for a channel of the trace. */
enum channel_kind {
    CHANNEL_OF_MESSAGES,    /* by communicator and tag */
    CHANNEL_OF_COLLECTIVES, /* by communicator */
    CHANNEL_OF_MEMBER,      /* one rank's joining those */
    CHANNEL_OF_THREADS,     /* by rank, and its own number for it */
    CHANNEL_OF_LOCKS,       /* by window */
    CHANNEL_OF_SIGNALS,     /* + the rank that gives them; by receiver, window and tag */
};

/* The numbers begin above the links'. */
static inline uint32_t output_channel(struct event_output *output, struct call_key key)
{
    const uint32_t number = key_table_get(output->job->channels, key);
    output->failed |= number == KEY_ABSENT;
    return NET_BANK_LINKS + 1 + number;
}

/* When it began and ended in the run. One that is open lasts until its node's record ends. */
static inline struct interval output_time(const struct event_output *output,
                                          const struct job_call *call)
{
    const struct decoded_node *decoded = output->job->threads[call->node].node;
    const struct run_node *node = &output->run->nodes.items[call->node];
    return (struct interval){decoded_time(decoded, job_call_waited_since(output->job, call)),
                             !call->open ? decoded_time(decoded, call_end(&call->record))
                             : decoded_has_stopped(decoded) ? node->since
                                                            : node->events_to};
}

/* From that time, the waits with that channel and serial can end. */
static inline struct event implied_signal(uint32_t channel, uint32_t serial, int64_t time)
{
    return (struct event){EVENT_COLLECTIVE,
                          EVENT_IMPLIED | EVENT_NEEDS_NONE,
                          time,
                          time,
                          .peer = NET_NONE,
                          .channel = channel,
                          .serial = serial};
}

static inline struct event implied_wait(uint32_t channel, uint32_t serial, struct interval time)
{
    return (struct event){EVENT_COLLECTIVE, EVENT_IMPLIED | EVENT_NOT_NEEDED,
                          time.start,       time.end,
                          .peer = NET_NONE, .channel = channel,
                          .serial = serial};
}

#endif
