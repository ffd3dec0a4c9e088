/* The regions of an MPI job, through to a trace. */
#include "sim/port.h"
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/steps.h"

#include <vpmt/rank.h>

enum { RANKS = 2, THREADS = 3, CALLS = 10, REGION_NODES = 4 }; /* the third thread is rank 0's */
enum { WORLD = 1, WINDOW };

/* All that a thread keeps after its link log. */
struct extras {
    struct vpmt_rank rank;
    struct vpmt_open_call open[3];
    struct vpmt_stream streams[1];
    struct vpmt_communicator communicators[2];
    struct vpmt_total totals[1];
    struct vpmt_pause pauses[1];
    struct vpmt_mistake mistakes[1];
    uint32_t group[1 + RANKS];
    struct vpmt_module module;
    char path[8];
    struct vpmt_call calls[CALLS + 1];
};

#define ARRAY_AT(at, field)                                                                        \
    {                                                                                              \
        (at) + offsetof(struct extras, field), COUNT_OF(((struct extras *)NULL)->field)            \
    }

static struct vpmt_call call(uint32_t what, uint32_t site, uint32_t peer, uint32_t order)
{
    const bool is_on_window = (what & 0xFF) >= VPMT_CALL_SIGNAL;
    const struct vpmt_event event = {.time = {100000 * order + 90000, 0},
                                     .what = VPMT_EVENT_WHAT(what, site),
                                     .peer = peer,
                                     .channel = is_on_window ? WINDOW : WORLD,
                                     .value = {64, 0}};
    return (struct vpmt_call){event, {100000 * order + 50000, 0}, .order = order};
}

static void add_calls(struct extras *extras, uint32_t id, uint32_t site)
{
    static const uint32_t kinds[CALLS] = {
        VPMT_CALL_PROBE,      VPMT_CALL_RECEIVE, VPMT_CALL_SEND | VPMT_CALL_NONBLOCKING,
        VPMT_CALL_COLLECTIVE, VPMT_CALL_OTHER,   VPMT_CALL_SIGNAL,
        VPMT_CALL_AWAIT,      VPMT_CALL_ACCESS,  VPMT_CALL_COLLECTIVE | VPMT_CALL_LOCAL,
        VPMT_CALL_PAUSE};
    for (uint32_t i = 0; i < CALLS; i++)
        extras->calls[i] = call(kinds[i], site, !(id % RANKS), i);
    extras->calls[3].event.peer = VPMT_NEEDS_EARLIER;
    extras->calls[7].event.tag = VPMT_ACCESS_UNLOCKS | VPMT_ACCESS_EXCLUSIVE;
    const uint32_t open[] = {id ? VPMT_CALL_RECEIVE : VPMT_CALL_COLLECTIVE, VPMT_CALL_ACCESS,
                             VPMT_CALL_RECEIVE | VPMT_CALL_NONBLOCKING};
    for (uint32_t i = 0; i < COUNT_OF(open); i++)
        extras->open[i] =
            (struct vpmt_open_call){call(open[i], site, i == 2 ? VPMT_NO_PEER : 0, CALLS),
                                    extras->communicators->own, 1 + i / 2, site, .owner = i / 2};
}

static void run_thread(uint8_t *bytes, uint32_t id)
{
    const uint32_t options = VPMT_EVENTS | VPMT_COUNTS_TRAFFIC | VPMT_MPI_RANK;
    port_set_clock(0);
    vpmt_monitor *monitor =
        vpmt_monitor_open(bytes, &(struct vpmt_config){REGION_NODES * NODE_BYTES, id, 7, 1000000000,
                                                       options, .name = "rank", .links = 1});
    const uint32_t at = monitor->directory[VPMT_SECTION_RANK] = monitor->events.start;
    const uint32_t group = at + offsetof(struct extras, group);
    char file[16];
    snprintf(file, sizeof file, "@%zu", at + offsetof(struct extras, module));
    const uint32_t site = vpmt_monitor_site(monitor, "MPI_Iprobe", file, 0x1234);
    struct extras extras = {
        .rank = {.alive = {200000000, 0},
                 .job_size = RANKS,
                 .open = ARRAY_AT(at, open),
                 .threads = id ? 1 : 2,
                 .last_site = site,
                 .has_place = 1,
                 .x = id,
                 .paused = {id, 0},
                 .is_inside = true,
                 .totals = ARRAY_AT(at, totals),
                 .streams = ARRAY_AT(at, streams),
                 .communicators = ARRAY_AT(at, communicators),
                 .mistakes = ARRAY_AT(at, mistakes),
                 .pauses = ARRAY_AT(at, pauses)},
        .streams = {{VPMT_CALL_SEND, !id, WORLD, .count = 3}},
        .communicators = {{WORLD, VPMT_COMMUNICATOR, group, group, group, .name = "all"},
                          {WINDOW, VPMT_WINDOW, group, group, .site = site}},
        .totals = {{{CALLS, 0}, {1000, 0}, "MPI_Iprobe"}},
        .mistakes = {{.site = site, .count = 1, .text = "is wrong"}},
        .group = {RANKS, 0, 1},
        .path = "/"};
    add_calls(&extras, id, site);
    vpmt_monitor_start(monitor);
    for (uint32_t i = 0; i <= CALLS; i++) {
        port_set_clock(100000 * i + 50000);
        vpmt_monitor_idle(monitor);
        port_set_clock(100000 * i + 90000);
        if (i < CALLS)
            vpmt_monitor_running(monitor);
    }
    require(at + sizeof extras <= monitor->events.end);
    memcpy(bytes + at, &extras, sizeof extras);
    monitor->events.record_bytes = sizeof(struct vpmt_call);
    monitor->events.start = at + offsetof(struct extras, calls);
    monitor->events.head = monitor->events.start + CALLS * sizeof(struct vpmt_call);
    monitor->run = 0; /* as `began` is; the checks are mended for every input */
}

void fuzz_sow(void)
{
    static struct node_memory job[THREADS][REGION_NODES];
    for (uint32_t id = 0; id < THREADS; id++)
        run_thread((uint8_t *)job[id], id);
    sow(job, sizeof job);
    sow(job[1], sizeof job[1]);
}

void fuzz_try(struct bytes input)
{
    try_trace(collect_dump(input, NULL));
}
