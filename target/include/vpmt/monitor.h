/* The monitor's hooks: all that firmware with its own scheduler needs.
 *
 * Each call is safe from an interrupt, takes bounded time, and leaves the region valid after every
 * store. All state is in the region. Once it is frozen, the calls that record do nothing. */
#ifndef VPMT_MONITOR_H
#define VPMT_MONITOR_H

#include <vpmt/region.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef volatile struct vpmt_region vpmt_monitor;

/* `memory` is config->size bytes, at least VPMT_MIN_RESERVE, aligned to 4 and not cleared by a
 * reset. If it holds an uncollected log of this very config, that log is kept, frozen. Otherwise a
 * new one begins, with the node idle. */
vpmt_monitor *vpmt_monitor_open(void *memory, const struct vpmt_config *config);

/* For config.image, given the start and the end of the firmware's code and constants. With it, a
 * new image begins a new log, and vpmt-collect can tell whether --elf names this one. */
static inline struct vpmt_image vpmt_image_of(const void *start, const void *end)
{
    const uint32_t size = (uint32_t)((uintptr_t)end - (uintptr_t)start);
    const struct vpmt_image image = {(uint32_t)(uintptr_t)start, size, vpmt_hash(start, size)};
    return image;
}

/* After vpmt_monitor_open(): if a log was kept, go on with it after a boot marker. */
void vpmt_monitor_continue(vpmt_monitor *monitor);

/* Drops the log and begins a new one. The clock runs on; the last samples become the first. */
void vpmt_monitor_rearm(vpmt_monitor *monitor);

/* Call these as the program begins and ends. It begins as running. Once it has finished, the
 * hooks of <vpmt/tasks.h> record no more of its tasks. */
void vpmt_monitor_start(vpmt_monitor *monitor);
void vpmt_monitor_finish(vpmt_monitor *monitor);

/* The processor has work, or has none. A repeated call does nothing. */
void vpmt_monitor_running(vpmt_monitor *monitor);
void vpmt_monitor_idle(vpmt_monitor *monitor);

/* Running since `clock`, which was read on waking and before the interrupt was served. An idle
 * loop calls this only if the interrupt made work, so other interrupts write nothing. */
void vpmt_monitor_woke(vpmt_monitor *monitor, uint32_t clock);

/* A process begins or ceases to wait or transfer. `lanes` are VPMT_OUTPUT(n) and VPMT_INPUT(n). */
void vpmt_monitor_link_begin(vpmt_monitor *monitor, vpmt_lanes lanes);
void vpmt_monitor_link_end(vpmt_monitor *monitor, vpmt_lanes lanes);

enum vpmt_bus_use {
    VPMT_BUS_UNUSED,
    VPMT_BUS_WAITING, /* a transfer could start, but the line is taken */
    VPMT_BUS_SENDING  /* the node holds the line */
};

/* How the node uses the bus that a link is on, from now on. These come between the link's
 * vpmt_monitor_link_begin() and _end() of an output, whose other time is a wait for the peer. */
void vpmt_monitor_bus(vpmt_monitor *monitor, uint32_t link, enum vpmt_bus_use use);

/* Call at least once in VPMT_TICK_LIMIT clock ticks, frozen or not, so that no wrap is missed. */
void vpmt_monitor_tick(vpmt_monitor *monitor);

/* For a port with a 64-bit clock and no periodic call. Call this before the first hook, and again
 * before any other once the clock has reached the time that it returned. The low word of `now` must
 * be what vpmt_port_clock() returns meanwhile. Ticks count from the wrap in which the monitor was
 * opened. */
uint64_t vpmt_monitor_catch_up(vpmt_monitor *monitor, uint64_t now);

/* On going idle, say what each blocked process waits for: lanes, and enum vpmt_wait_flag.
 * On waking, withdraw them all. Without these calls, the link bits stand for the waits. */
void vpmt_monitor_wait_on(vpmt_monitor *monitor, vpmt_lanes lanes, uint32_t flags, uint32_t peer,
                          uint32_t address);
void vpmt_monitor_clear_waits(vpmt_monitor *monitor);

#if VPMT_BANKS == 1
/* The lanes of one bank leave room for the flags beside them. */
void vpmt_monitor_wait(vpmt_monitor *monitor, uint32_t what, uint32_t peer, uint32_t address);
#endif

/* Stops the logs, the status and the waits. Only the first call counts. `reason` may be NULL.
 * With <vpmt/stacks.h> it also copies the stacks, and so takes far longer than the other calls. */
void vpmt_monitor_freeze(vpmt_monitor *monitor, enum vpmt_freeze_cause cause, const char *reason);

/* The node will never run again: a fault, or a failed assertion. Freezes. It is recorded even
 * after the program has frozen the logs. */
void vpmt_monitor_halt(vpmt_monitor *monitor, const char *reason, uint32_t address);

/* Puts "file.c:12" beside the address of the halt or of a wait. Works while frozen. A long text
 * loses its start. */
void vpmt_monitor_name_place(volatile struct vpmt_place *place, const char *text);

/* A message has been sent or received. Needs VPMT_COUNTS_TRAFFIC. */
void vpmt_monitor_count(vpmt_monitor *monitor, enum vpmt_direction direction, uint32_t bytes);

/* The event log. Without VPMT_EVENTS these do nothing, and firmware that never calls them does
 * not link them. A site is 0 if there is no room for it; `name` and `file` may be NULL. */
uint32_t vpmt_monitor_site(vpmt_monitor *monitor, const char *name, const char *file,
                           uint32_t line);

/* Logs a copy of the event, with the present time in place of its own. */
void vpmt_monitor_event(vpmt_monitor *monitor, const struct vpmt_event *event);

#define VPMT_EVENT_WHAT(kind, site) ((uint32_t)(kind) | (uint32_t)(site) << 16)

/* Clock sync with the neighbour on a link: ask, have the neighbour answer, take the answer. The
 * message travels there and back, and the quickest exchange of each phase is kept. */
struct vpmt_sync {
    struct vpmt_wide asked, answered;
    uint32_t id, link; /* of the node that answered */
};

void vpmt_sync_ask(vpmt_monitor *monitor, struct vpmt_sync *message);
void vpmt_sync_answer(vpmt_monitor *monitor, uint32_t link, struct vpmt_sync *message);
void vpmt_sync_take(vpmt_monitor *monitor, uint32_t link, enum vpmt_sync_phase phase,
                    const struct vpmt_sync *message);

#ifdef __cplusplus
}
#endif

#endif
