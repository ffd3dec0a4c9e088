/* The regions of an MPI job, through to a trace. */
#include "sim/port.h"
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/steps.h"

#include <vpmt/rank.h>

enum { RANKS = 2, CALLS = 4 };

/* All that a rank keeps after its link log. */
struct extras {
    struct vpmt_rank rank;
    struct vpmt_open_call open[2];
    uint32_t group[1 + RANKS];
    struct vpmt_module module;
    char path[8];
    struct vpmt_call calls[CALLS + 1];
};

static struct vpmt_call call(enum vpmt_call_kind kind, uint32_t site, uint32_t peer, uint32_t order)
{
    const struct vpmt_event event = {.time = {1000 * order + 900, 0},
                                     .what = VPMT_EVENT_WHAT(kind, site),
                                     .peer = peer,
                                     .value = {64, 0}};
    return (struct vpmt_call){event, {1000 * order + 500, 0}, order};
}

static void run_rank(uint8_t *bytes, uint32_t id)
{
    const uint32_t options = VPMT_EVENTS | VPMT_COUNTS_TRAFFIC | VPMT_MPI_RANK;
    port_set_clock(0);
    vpmt_monitor *monitor =
        vpmt_monitor_open(bytes, &(struct vpmt_config){2 * NODE_BYTES, id, 7, 1000000000, options,
                                                       .name = "rank", .links = 1});
    const uint32_t at = monitor->directory[VPMT_SECTION_RANK] = monitor->events.start;
    char file[16];
    snprintf(file, sizeof file, "@%zu", at + offsetof(struct extras, module));
    const uint32_t site = vpmt_monitor_site(monitor, "MPI_Call", file, 0x1234);
    struct extras extras = {.rank = {.alive = {9000, 0},
                                     .job_size = RANKS,
                                     .open.offset = at + offsetof(struct extras, open),
                                     .open.count = 2,
                                     .threads = 1,
                                     .last_site = site,
                                     .has_place = 1,
                                     .x = id},
                            .group = {RANKS, 0, 1},
                            .path = "/"};
    vpmt_monitor_start(monitor);
    for (uint32_t i = 0; i <= CALLS; i++) {
        port_set_clock(1000 * i + 500);
        vpmt_monitor_idle(monitor);
        port_set_clock(1000 * i + 900);
        if (i < CALLS)
            vpmt_monitor_running(monitor);
        extras.calls[i] = call(VPMT_CALL_SEND + (i < 2 ? i ^ id : i), site, !id, i);
    }
    extras.open[0] =
        (struct vpmt_open_call){call(id ? VPMT_CALL_RECEIVE : VPMT_CALL_COLLECTIVE, site, 0, CALLS),
                                at + offsetof(struct extras, group), 1, site, 0};
    require(at + sizeof extras <= monitor->events.end);
    memcpy(bytes + at, &extras, sizeof extras);
    monitor->events.record_bytes = sizeof(struct vpmt_call);
    monitor->events.start = at + offsetof(struct extras, calls);
    monitor->events.head = monitor->events.start + CALLS * sizeof(struct vpmt_call);
    monitor->run = 0; /* as `began` is; the checks are mended for every input */
}

void fuzz_sow(void)
{
    static struct node_memory job[RANKS][2];
    for (uint32_t id = 0; id < RANKS; id++)
        run_rank((uint8_t *)job[id], id);
    sow(job, sizeof job);
    sow(job[1], sizeof job[1]);
}

void fuzz_try(struct bytes input)
{
    try_trace(collect_dump(input, NULL));
}
