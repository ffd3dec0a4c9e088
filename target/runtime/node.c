/* What a program asks about its node, and what it tells the user and the event log. */
#include "internal.h"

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
static uint32_t site_at(struct vpmt_runtime *runtime, const char *name, const char *file,
                        unsigned line)
{
    if (!name || !file || !vpmt_logs_events(runtime))
        return name ? vpmt_call_site(runtime, name) : 0;
    for (const char *letter = file; *letter; letter++)
        if (*letter == '/')
            file = letter + 1;
    return vpmt_monitor_site(runtime->monitor, name, file, line);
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
