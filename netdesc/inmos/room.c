#include "netdesc/inmos/room.h"

#include "base/units.h"

#include <stdio.h>
#include <vpmt/region.h>

#define BOTTOM 0x80000000U

enum {
    K = 1 << 10,
    /* For what the configurer adds: its routers, and each process's parameters. */
    MOST_FOR_SYSTEM = 16 * K,
    FOR_A_PROCESS = K / 2,
    /* The guess at code and static data whose units are not known. */
    MOST_FOR_CODE = 256 * K,
};

/* The most that a monitor needs beside its reserve: code, stack, static data and heap. */
static const int64_t monitor_bytes[] = {[INMOS_OCCAM] = 4 << 10, [INMOS_C] = 12 << 10};

void inmos_add_code(struct inmos_load *load, const struct inmos_units *units, uint32_t unit)
{
    if (unit >= 64 || !inmos_unit(units, unit).is_known) {
        load->lacks_code = true;
    } else if (!(load->units >> unit & 1)) {
        load->units |= UINT64_C(1) << unit;
        load->bytes += inmos_unit(units, unit).code;
    }
}

int64_t inmos_shortfall(const struct net *net, uint32_t node, enum inmos_language language,
                        struct inmos_load load)
{
    const int64_t memory = net_settings_of(net, node)->memory;
    /* A program that never fitted is for icollect to refuse. */
    if (net_reserve(net, node) == 0 || load.bytes == 0 || load.bytes > memory)
        return 0;
    const int64_t unseen = MIN(memory / 16, MOST_FOR_SYSTEM) + load.processes * FOR_A_PROCESS +
                           (load.lacks_code ? MIN(memory / 4, MOST_FOR_CODE) : 0);
    const int64_t spare = MAX(memory - load.bytes - unseen, 0);
    const int64_t taken = memory - inmos_base(net, node) + monitor_bytes[language];
    return (MAX(taken - spare, 0) + K - 1) / K * K;
}

void inmos_note_crowding(struct inmos_crowding *crowding, const struct net *net, uint32_t node,
                         enum inmos_language language, struct inmos_load load,
                         struct inmos_place place)
{
    /* The guess at missing code makes a remedy safe, but is no ground for a complaint. */
    const int64_t shortfall = inmos_shortfall(net, node, language, load);
    load.lacks_code = false;
    if (inmos_shortfall(net, node, language, load) == 0)
        return;
    const bool is_first = crowding->shortfall == 0;
    const bool is_certain = load.bytes > inmos_base(net, node);
    const int64_t reserve =
        MIN(net_reserve(net, node) - shortfall, is_first ? INT64_MAX : crowding->reserve);
    if (is_certain != crowding->is_certain ? is_certain : shortfall > crowding->shortfall)
        *crowding = (struct inmos_crowding){node, place, load.bytes, shortfall, is_certain, 0};
    crowding->reserve = reserve;
}

struct remedy {
    char text[64];
};

/* Offers a smaller reserve, if a monitor can work in it. */
static struct remedy or_reserve(int64_t bytes)
{
    struct remedy remedy = {""};
    if (bytes >= VPMT_MIN_RESERVE)
        snprintf(remedy.text, sizeof remedy.text, ", or give --reserve %lldK",
                 (long long)(bytes / K));
    return remedy;
}

bool inmos_check_crowding(const struct inmos_crowding *crowding, const struct net *net,
                          const struct warnings *warnings, struct error *error)
{
    if (crowding->shortfall == 0)
        return true;
    const struct inmos_place place = crowding->place;
    char text[600];
    snprintf(text, sizeof text,
             "the program takes at least %s of the %s of node %.200s, which %s no room for the "
             "monitor and its reserve of %s; %smake it %lldK smaller%s",
             format_size(crowding->used).text,
             format_size(net_settings_of(net, crowding->node)->memory).text,
             net->nodes.items[crowding->node].name, crowding->is_certain ? "leaves" : "may leave",
             format_size(net_reserve(net, crowding->node)).text,
             crowding->is_certain ? "" : "if icollect finds too little memory, ",
             (long long)(crowding->shortfall / K), or_reserve(crowding->reserve).text);
    if (crowding->is_certain)
        return source_fail(place.source, place.at, error, "%s", text);
    source_warn(place.source, place.at, warnings, "%s", text);
    return true;
}

static unsigned reserve_address(const struct net *net, uint32_t node)
{
    return BOTTOM + (uint32_t)inmos_base(net, node);
}

/* The configurers take a location only in the `reserved` bytes, or past the end of the memory, as
 * for a second bank. The latter cannot meet the reserve. */
bool inmos_check_location(const struct net *net, uint32_t node, uint32_t address, int64_t bytes,
                          struct inmos_place place, struct error *error)
{
    const int64_t start = address ^ BOTTOM, end = start + MAX(bytes, 1);
    if (net_reserve(net, node) == 0 || end <= inmos_base(net, node) ||
        start >= net_settings_of(net, node)->memory)
        return true;
    return source_fail(place.source, place.at, error,
                       "what goes at 0x%08x %s the monitor's reserve, which starts at 0x%08x on "
                       "node %s; move it so that it ends below that",
                       (unsigned)address, start < inmos_base(net, node) ? "runs into" : "is in",
                       reserve_address(net, node), net->nodes.items[node].name);
}

bool inmos_check_reserved(const struct net *net, uint32_t node, int64_t bytes,
                          struct inmos_place place, struct error *error)
{
    if (net_reserve(net, node) == 0 || bytes < inmos_base(net, node))
        return true;
    const int64_t left = net_settings_of(net, node)->memory - bytes;
    return source_fail(place.source, place.at, error,
                       "the reserved memory of node %s reaches the monitor's reserve, which starts "
                       "at 0x%08x; make it well under %s%s",
                       net->nodes.items[node].name, reserve_address(net, node),
                       format_size(inmos_base(net, node)).text,
                       or_reserve(left - MOST_FOR_SYSTEM - monitor_bytes[INMOS_C]).text);
}

void inmos_warn_unchecked(const struct net *net, uint32_t node, struct inmos_place place,
                          const struct warnings *warnings)
{
    source_warn(place.source, place.at, warnings,
                "this cannot be worked out here; check that it keeps clear of the monitor's "
                "reserve, which starts at 0x%08x on node %s",
                reserve_address(net, node), net->nodes.items[node].name);
}
