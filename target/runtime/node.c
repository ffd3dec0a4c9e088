/* What a program asks about its node, what it tells the user and the event log, and the checks that
 * it makes of itself. */
#include "internal.h"

#include <vpmt/checks.h>

unsigned vpmt_id(void)
{
    return VPMT_ENTER()->config->id;
}

unsigned vpmt_node_count(void)
{
    return VPMT_ENTER()->config->node_count;
}

const char *vpmt_name(void)
{
    return VPMT_ENTER()->config->name;
}

static int is_key(const char *typed, const char *lower_case)
{
    for (; *typed; typed++, lower_case++)
        if ((*typed >= 'A' && *typed <= 'Z' ? *typed - 'A' + 'a' : *typed) != *lower_case)
            return 0;
    return !*lower_case;
}

long vpmt_param(const char *key, long fallback)
{
    const struct vpmt_node_config *config = VPMT_ENTER()->config;
    for (size_t i = 0; key && i < config->parameter_count; i++)
        if (is_key(key, config->parameters[i].key))
            return config->parameters[i].value;
    return fallback;
}

static uint32_t peer_of(struct vpmt_runtime *runtime, int link)
{
    if (!vpmt_is_link(link))
        vpmt_end(runtime, "a link number is not 0-31");
    return vpmt_peer_on(runtime, link);
}

long vpmt_peer(int link)
{
    const uint32_t peer = peer_of(VPMT_ENTER(), link);
    return peer < VPMT_ON_BUS ? (long)peer : -1;
}

int vpmt_wired(int link)
{
    return peer_of(VPMT_ENTER(), link) != VPMT_NO_PEER;
}

void vpmt_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vpmt_port_print(VPMT_ENTER(), format, arguments);
    va_end(arguments);
}

void vpmt_freeze(const char *reason)
{
    vpmt_monitor *monitor = VPMT_ENTER()->monitor;
    if (monitor)
        vpmt_monitor_freeze(monitor, VPMT_FROZEN_BY_PROGRAM, reason);
}

void vpmt_tag(unsigned tag)
{
    VPMT_ENTER()->current->tag = tag;
}

uint32_t vpmt_call_site(struct vpmt_runtime *runtime, const char *name)
{
    return vpmt_logs_events(runtime) ? vpmt_port_site(runtime, name, runtime->current->address) : 0;
}

/* Folders are left out, so that the log does not depend on where the program was built. */
static const char *file_name(const char *path)
{
    for (const char *letter = path; letter && *letter; letter++)
        if (*letter == '/')
            path = letter + 1;
    return path;
}

static uint32_t site_at(struct vpmt_runtime *runtime, const char *name, const char *file,
                        unsigned line)
{
    if (!name || !file || !vpmt_logs_events(runtime))
        return name ? vpmt_call_site(runtime, name) : 0;
    return vpmt_monitor_site(runtime->monitor, name, file_name(file), line);
}

static void log_note(struct vpmt_runtime *runtime, enum vpmt_event_kind kind, uint32_t site,
                     int64_t value)
{
    const struct vpmt_event event = {
        .what = VPMT_EVENT_WHAT(kind, site),
        .peer = VPMT_NO_PEER,
        .value = {(uint32_t)value, (uint32_t)((uint64_t)value >> 32)},
    };
    if (vpmt_logs_events(runtime))
        vpmt_monitor_event(runtime->monitor, &event);
}

void vpmt_phase_at(const char *name, const char *file, unsigned line)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    log_note(runtime, VPMT_EVENT_PHASE, site_at(runtime, name, file, line), 0);
}

void vpmt_mark_at(const char *name, const char *file, unsigned line)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    log_note(runtime, VPMT_EVENT_MARK, site_at(runtime, name, file, line), 0);
}

void vpmt_counter(const char *name, long value)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    log_note(runtime, VPMT_EVENT_COUNTER, vpmt_call_site(runtime, name), value);
}

void vpmt_pass_at(struct vpmt_point *point)
{
    vpmt_monitor *monitor = VPMT_ENTER()->monitor;
    if (!monitor)
        return;
    if (!point->tally || point->run != monitor->run) {
        point->run = monitor->run;
        point->tally =
            vpmt_monitor_point(monitor, point->name, file_name(point->file), point->line);
    }
    vpmt_monitor_pass(monitor, point->tally);
}

static void check_message(struct vpmt_runtime *runtime, const struct vpmt_process *process)
{
    const uint32_t far_end = vpmt_peer_on(runtime, process->link);
    const uint32_t peer = far_end == VPMT_ON_BUS ? process->peer : far_end;
    if (peer != VPMT_NO_PEER)
        vpmt_monitor_check_peer(runtime->monitor, process->site, process->direction, peer);
}

void vpmt_expect_at(const long *peers, size_t count, const char *file, unsigned line)
{
    struct vpmt_runtime *runtime = VPMT_ENTER();
    for (size_t i = 0; peers && i < count; i++)
        if (peers[i] >= (long)runtime->config->node_count)
            vpmt_end(runtime, "vpmt_expect: no node has one of those ids");
    if (!runtime->monitor)
        return;
    const uint32_t site = vpmt_monitor_site(runtime->monitor, "vpmt_expect", file_name(file), line);
    vpmt_monitor_expect(runtime->monitor, site, peers, count);
    runtime->check_message = peers ? check_message : NULL;
}
