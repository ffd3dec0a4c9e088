/* A transputer's post-mortem: what its memory and registers told once it had stopped, in words. It
 * goes with the region's places. Times are ticks of the region's clock. */
#ifndef HOST_COLLECT_REGION_POSTMORTEM_H
#define HOST_COLLECT_REGION_POSTMORTEM_H

#include "host/collect/region/region.h"
#include "host/trace/file/bytes.h"
#include "host/trace/model/run.h"

/* Nodes that have the same one, other than the first, were stopped by one signal. */
enum stop_signal { STOPPED_ALONE, STOPPED_BY_HOST, STOPPED_BY_ROOT };

struct postmortem_stop {
    uint64_t time; /* 0 if it is not known */
    enum stop_signal signal;
    uint32_t latency; /* the most that it can have run on after that signal */
    bool was_overdue; /* a process of high priority was holding up a sample */
};

struct postmortem_wait {
    enum wait_kind kind;
    uint32_t link;    /* or NET_NONE */
    uint32_t channel; /* its address, or 0 */
    const char *name; /* of that; may be empty */
    bool gives;
    bool is_semaphore; /* it is in the queue of one */
};

/* A channel that a process's code can go on to use. */
struct postmortem_use {
    uint32_t channel;
    bool gives;
};

/* Its stack is that of the task whose number is 1 more than its index. */
struct postmortem_process {
    const char *name, *source;
    enum task_status status; /* TASK_HALTED also if it has met STOP, and the node has not halted */
    bool is_high, is_alt;
    uint32_t wait_count, use_count; /* theirs follow those of the processes before */
    enum task_reach reach;
    const char *reason; /* as in struct run_task */
};

#define MOST_VIRTUAL_LINKS 16384U

/* One end of a pair of virtual channels, one each way, that routers carry between two nodes. */
struct virtual_link {
    uint32_t input, output;            /* the channels' addresses */
    uint32_t link;                     /* by which its packets leave */
    uint32_t header_size, header_tail; /* of those; the tail is the last two bytes */
    bool is_sending;
    bool was_asked;    /* for a packet, which it has not sent */
    bool holds_packet; /* that no process has asked for */
};

struct postmortem_routing {
    ARRAY(struct virtual_link) links;
    uint32_t host_replies, host_requests; /* the channels of a relay to the host, or 0 */
};

struct postmortem_sample {
    uint64_t time;
    uint32_t entry;
};

/* It starts as zeros. */
struct postmortem {
    enum host_state host; /* only the root knows it */
    struct postmortem_stop stop;
    bool has_processes;      /* else the monitor's own account of the end stands */
    const char *halt_reason; /* NULL unless the processor halted, or the program failed */
    ARRAY(struct postmortem_process) processes;
    ARRAY(struct postmortem_wait) waits;
    ARRAY(struct postmortem_use) uses;
    struct postmortem_routing routing;
    bool has_map; /* else any of the processes may be a router */

    ARRAY(uint64_t) weights; /* of the profile's entries, whose stacks are the places' */
    uint64_t heaviest;       /* the weight of one sample */
    ARRAY(struct postmortem_sample) samples;

    ARRAY(uint64_t) wakes; /* at which a timer woke the idle node, in order */
    uint64_t wakes_from;   /* since when those are all there; UINT64_MAX if none is kept */
};

void postmortem_write(struct buffer *bytes, const struct postmortem *postmortem);

/* If the bytes are not sound, they are marked as failed. False if memory runs out. */
bool postmortem_read(struct postmortem *postmortem, struct input *bytes, struct names *texts);

void postmortem_free(struct postmortem *postmortem);

/* The index of the link that has that channel, or NET_NONE. */
uint32_t postmortem_find_virtual(const struct postmortem_routing *routing, uint32_t channel);

static inline bool postmortem_is_relayed(const struct postmortem_routing *routing, uint32_t channel)
{
    return channel && (channel == routing->host_replies || channel == routing->host_requests);
}

#endif
