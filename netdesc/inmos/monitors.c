#include "netdesc/inmos/monitors.h"

#include "base/text.h"
#include "base/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <vpmt/region.h>

enum {
    DEFAULT_RESERVE = 100 << 10,
    SHARE = 8, /* a small node gives up one part in this many */
    LEAST_MEMORY = SHARE * VPMT_MIN_RESERVE,
    /* Long enough to cost about 1%. */
    DEFAULT_PERIOD_US = 1200,
    LEAST_PERIOD_US = 50,
    MOST_PERIOD_US = 1000000,
};

/* A requested size is granted if it leaves the program as much as the smallest monitored node
 * has. */
static int64_t choose_reserve(const struct net_settings *node, int64_t asked)
{
    if (net_is_16_bit(node->type) || node->memory < LEAST_MEMORY)
        return 0;
    if (asked >= 0 && node->memory - asked >= LEAST_MEMORY - VPMT_MIN_RESERVE)
        return asked;
    return MIN(node->memory / SHARE >> 10 << 10, asked >= 0 ? asked : DEFAULT_RESERVE);
}

/* Nodes that get less than was wanted, for the same reason. */
struct group {
    uint32_t first, count;
};

static uint32_t number_reason(struct names *reasons, const struct net_settings *node)
{
    char reason[128];
    if (net_is_16_bit(node->type))
        snprintf(reason, sizeof reason, "no monitor, as a %.16s has 16-bit words", node->type);
    else if (node->reserve == 0)
        snprintf(reason, sizeof reason, "no monitor, as %s of memory is too little; it needs %s",
                 format_size(node->memory).text, format_size(LEAST_MEMORY).text);
    else
        snprintf(reason, sizeof reason, "a reserve of only %s, out of %s of memory",
                 format_size(node->reserve).text, format_size(node->memory).text);
    return names_add(reasons, reason);
}

/* False if memory runs out. */
static bool give_notices(const struct net *net, int64_t wanted, const struct warnings *warnings)
{
    struct names reasons = {0};
    ARRAY(struct group) groups = {0}; /* by the reason's number */
    bool ok = true;
    for (uint32_t node = 0; ok && node < net->nodes.count; node++) {
        if (net_reserve(net, node) == wanted)
            continue;
        const uint32_t number = number_reason(&reasons, net_settings_of(net, node));
        ok = number && (number <= groups.count || array_push(&groups, (struct group){node, 0}));
        if (ok)
            groups.items[number - 1].count++;
    }
    for (uint32_t i = 0; ok && i < groups.count; i++) {
        const char *name = net->nodes.items[groups.items[i].first].name;
        if (groups.items[i].count == 1)
            warn(warnings, "node %s gets %s", name, names_text(&reasons, i + 1));
        else
            warn(warnings, "node %s and %s like it get %s", name,
                 format_count(groups.items[i].count - 1).text, names_text(&reasons, i + 1));
    }
    names_free(&reasons);
    free(groups.items);
    return ok;
}

/* A setting that is not requested keeps its value. */
static bool apply_request(struct inmos_plan *plan, const struct net_request *request,
                          struct error *error)
{
    const int64_t period_ns = request->period_ns ? request->period_ns : plan->period_us * NS_PER_US;
    const int64_t halt_ns =
        request->halt_after_ns ? request->halt_after_ns : plan->halt_after_ms * NS_PER_MS;
    plan->reserve = request->reserve >= 0 ? request->reserve : plan->reserve;
    plan->stop_mode = request->stops_when_full == NET_ON ||
                      (request->stops_when_full == NET_AS_IT_IS && plan->stop_mode);
    plan->period_us = period_ns ? period_ns / NS_PER_US : DEFAULT_PERIOD_US;
    plan->halt_after_ms = halt_ns > 0 ? (halt_ns - 1) / NS_PER_MS + 1 : 0;
    if (plan->period_us < LEAST_PERIOD_US || plan->period_us > MOST_PERIOD_US)
        return fail(error, "a transputer cannot be sampled every %s; give --period 50us to 1s",
                    format_time(period_ns).text);
    if (plan->halt_after_ms > INT32_MAX)
        return fail(error, "the monitor counts up to 24 days; give a shorter --halt-after");
    return plan->reserve < 0 || net_check_reserve_size(plan->reserve, error);
}

bool inmos_add_monitors(struct net *net, struct inmos_plan *plan, const struct net_request *request,
                        const struct warnings *warnings, struct error *error)
{
    if (!apply_request(plan, request, error))
        return false;
    for (size_t i = 0; i < net->settings.count; i++)
        net->settings.items[i].reserve = choose_reserve(&net->settings.items[i], plan->reserve);
    net->monitor.is_on = true;
    return give_notices(net, plan->reserve >= 0 ? plan->reserve : DEFAULT_RESERVE, warnings) ||
           fail_memory(error);
}

bool inmos_finish_loading(struct net *net, const struct net_options *options, struct error *error)
{
    return !options->add_monitor || net->monitor.is_on ||
           inmos_add_monitors(net, &(struct inmos_plan){.reserve = -1},
                              &(struct net_request){.reserve = -1}, options->warnings, error);
}

int64_t inmos_base(const struct net *net, uint32_t node)
{
    return (net_settings_of(net, node)->memory - net_reserve(net, node)) / 4 * 4;
}
